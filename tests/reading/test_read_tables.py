"""Tables: wide, long, and one column."""

import gzip
import io
import subprocess
import sys
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from support import outside

import contexttree as ct
from contexttree.reading.tables.ordering import stable_order

LONG = {"id": "id", "order": "time", "symbol": "event"}
LOG = "id,time,event\n10,10,café\n2,5,b\n10,9,a\n2,5,a\n10,100,b\n"
EVENTS = [["b", "a"], ["a", "café", "b"]]


def lists(data):
    return [x.tolist() for x in data]


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return ct.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        LOG,
        *(LOG.replace(",", separator) for separator in (";", "\t", "|", ", ", " ,")),
        LOG.replace("\n", "\r\n").encode("utf-16"),
        LOG.encode("cp1252"),
        LOG.replace("\n", ",,\n"),
        LOG.replace("\n", ',""\n'),
        LOG.replace("\n10,9", "\n 10 ,9"),
        LOG.replace("\n", "\n\n,,\n"),
        "Events, by user\n\n" + LOG.replace("id,time,event", "ID,Time,EVENT"),
        LOG.replace("10,9", "id,time,event\n10,9"),
        LOG.replace(",10,", ',"9,5",'),
        LOG.replace("event", "event,note").replace("café", 'café,"two\n\nlines"'),
    ],
)
def test_a_log_however_it_is_saved(read, content):
    data = read(content, **LONG)
    assert (lists(data), data.names.tolist()) == (EVENTS, ["2", "10"])
    assert ct.fit(data) == ct.fit(EVENTS)


def test_frames_parquet_and_spreadsheets(tmp_path):
    frame = pd.read_csv(io.StringIO(LOG))
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_excel(tmp_path / "a.xlsx", index=False, startrow=2, startcol=1)
    dated = frame.assign(
        time=pd.to_datetime(frame.time, unit="D", utc=True), event=frame.event.astype("category")
    )
    as_text = frame.assign(time=frame.time.astype(str).astype("category"))
    polars = pl.read_csv(LOG.encode())
    for source in (frame, dated, as_text, polars, [frame[:2], frame[2:]], *tmp_path.iterdir()):
        assert lists(ct.read(source, **LONG)) == EVENTS


def test_tables_need_no_pyarrow_and_text_needs_no_polars(tmp_path):
    (tmp_path / "a.csv").write_text(LOG, "utf-8")
    (tmp_path / "a.txt").write_text("abba")
    script = f"""import os, sys
sys.modules["pyarrow"] = None
import contexttree as ct
ct.read("a.txt")
assert "polars" not in sys.modules
def check(source):
    assert [x.tolist() for x in ct.read(source, **{LONG})] == {EVENTS!a}
check("a.csv")
assert "pandas" not in sys.modules
import pandas, polars
check(polars.read_csv("a.csv"))
check(pandas.read_csv("a.csv"))
if hasattr(os, "fork"):
    if os.fork() == 0:  # where Polars would hang
        try:
            check("a.csv")
        except ct.DataError as error:
            os._exit("spawn" not in str(error))
    assert os.wait()[1] == 0"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=120)


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("9", "10"),
        ("-1.5", "-1.25"),
        ("1700000000000000001", "1700000000000000002"),
        ("2024-01-09", "2024-01-10 08:00"),
        ("2024-01-01T10:00:00+05:00", "2024-01-01T09:00:00Z"),
        ("31/01/2024", "01/02/2024"),
        ("12/31/23 9:00 PM", "1/2/24 8:00 AM"),
        ("9 Feb 2024", "1 Apr 2024"),
        ("9:30", "10:15"),
        ("2023.09", "2023.10"),
        ("2023.25", "2023.5"),
        ("2024-01-01T10:00:00.000000001Z", "2024-01-01T10:00:00.000000002Z"),
        ("2024-01-01 10:00:00.000000999", "2024-01-01 10:00:00.000001"),
        ("10:00:00.00000009", "10:00:00.0000001"),
        ("-2.5", "0.5"),
        ("99999999999999999998", "99999999999999999999"),
        ("1525-03-01 10:00:00", "9999-12-31 00:00:00"),
        ("2023-10-29 02:40:00 +0200", "2023-10-29 02:20:00 +0100"),
        ("2023-10-29T02:40:00.5+02", "2023-10-29T02:20-01:30"),
        ("2023-10-29T02:40+02:00[Europe/Paris]", "2023-10-29T02:20+01:00[Europe/Paris]"),
        ("2023-11-05 01:40:00 PDT", "2023-11-05 01:20:00 PST"),
        ("2023-11-05 01:40:00 CDT", "2023-11-05 01:20:00 CST"),
        ("2023-07-01 09:00 BST", "2023-07-01 10:00 BST"),
        ("Sun Oct 29 02:40:00 CEST 2023", "Sun Oct 29 02:20:00 CET 2023"),
        ("30/Sep/2023:23:00:00 -0700", "01/Oct/2023:07:00:00 +0000"),
        ('"2020-05-01 08:00:01,09"', '"2020-05-01 08:00:01,1"'),
        ("2023-07-01 10:00 Europe/Paris", "2023-07-01 09:30 Europe/London"),
        ("12:30 AM", "1:00 AM"),
        ("23:59:59", "100:00:00"),
        ("23:00:00", '"1 day, 0:30:00"'),
        ("-0:00:01.5", "-0:00:01.25"),
        ("9:30", "10:15:20"),
    ],
)
def test_order_is_never_textual(read, early, late):
    assert lists(read(f"id,time,event\n1,{late},b\n1,{early},a\n", **LONG)) == [["a", "b"]]


def test_ambiguous_dates_need_a_format(read):
    log = "id,time,event\n1,01/02/2024,a\n1,02/01/2024,b\n"
    with pytest.raises(ct.DataError, match=r"row 2, column 'time'.*'01/02/2024' is ambiguous.*--date-format"):
        read(log, **LONG)
    assert lists(read(log, date_format="%d/%m/%Y", **LONG)) == [["b", "a"]]


@pytest.mark.parametrize("bound", [1, 9, 2**63])
def test_the_sort_is_lexsort(bound):
    rng = np.random.default_rng(0)
    owners, (first, second) = rng.integers(5, size=5000), rng.integers(-bound, bound, size=(2, 5000))
    first = first[:50].repeat(100) | rng.integers(2, size=5000)  # ties, and neighbours in the last bit
    for keys in ([], [first], [first, second]):
        assert np.array_equal(stable_order(owners, keys), np.lexsort([*keys[::-1], owners]))


def test_rows_keep_their_order_when_threads_share_the_table():
    grid = np.random.default_rng(0).choice(list("abc"), size=(300_000, 3))
    assert np.array_equal(
        ct.read(pl.DataFrame(grid, list("xyz")), columns="x:z").codes, ct.Sequences(grid).codes
    )


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (
            "id,a,b,c\n1,x,y\n2,,x,\n3,x,,y\n",
            {"columns": "a:c"},
            [["x", "y", None], [None, "x", None], ["x", None, "y"]],
        ),
        ("a,b,c\n3,3.0,NA\n", {"columns": ":"}, [[3, 3, None]]),
        ("a,b,c\nx,z\xa0z,y\n", {"columns": "c,a:b"}, [["y", "x", "z z"]]),
        ("a,b,c\nx,NA,y\n", {"columns": "a:c"}, [["x", "NA", "y"]]),
        ("a,b\nx,NA\n", {"columns": "a:b"}, [["x", None]]),
        ("a,b\nx,NA\n", {"columns": "a:b", "alphabet": ["x", "NA"]}, [["x", "NA"]]),
        ('"a","b","c"\n"x",NA,"NA"\n', {"columns": "a:c"}, [["x", None, "NA"]]),
        ('a,b,c\n"x,y","""q""",it\'s; --\n', {"columns": ["a", "b", "c"]}, [["x,y", '"q"', "it's; --"]]),
        ('a,b\n"1,000",1\n', {"columns": "a:b"}, [["1,000", 1]]),
        ("08:00,09:00\nx,y\n", {"columns": "08:00:09:00"}, [["x", "y"]]),
        ("x,y\ny,x,x\n", {"columns": "2:", "no_header": True}, [["y", None], ["x", "x"]]),
        ("id   a  b\n 1  up  down\n", {"columns": "a:b", "separator": " "}, [["up", "down"]]),
        ("a,b\nUp,up\n", {"columns": "a:b", "fold_case": True}, [["up", "up"]]),
        ("a,b\nUp,up\n", {"columns": "a:b", "fold_case": False}, [["Up", "up"]]),
        ("id,x\n7,a\n007,b\n7,c\n", {"id": "id", "symbol": "x"}, [["b"], ["a", "c"]]),
        ("id,x\n3,a\n1,b\n3,c\n", {"id": "id", "symbol": "x"}, [["b"], ["a", "c"]]),
        ("state\nup\ndown\n", {}, [["up", "down"]]),
        ('a,b\n5" nail, "x,y" \n6" nail,z\n', {"columns": "a:b"}, [['5" nail', "x,y"], ['6" nail', "z"]]),
        ("a,b,c\n1,2\nx;y\nu;v\n", {"columns": ":", "skip_lines": 2}, [["u", "v"]]),
        ("by me\nx;y\nu;v\n", {"columns": ":", "skip_lines": 1, "no_header": True}, [["x", "y"], ["u", "v"]]),
        ("state\nup\nup;down\n", {}, [["up", "up;down"]]),
        ("x\na|b\nc|d\n", {"symbol": "x"}, [["a|b", "c|d"]]),
        ('"x"\n"1"\t"up"\n"2"\t"down"\n', {"symbol": "x"}, [["up", "down"]]),
        ('"x"\nNA\n"up"\n""\n"NA"\n\n', {}, [[None, "up", None, "NA"]]),
        ('"a","b"\n"x","y",\n', {"columns": "a:b"}, [["x", "y"]]),
        ("Title\na;b\n1,0;2,0\n", {"columns": ":"}, [[1, 2]]),
        ('"n"\t"x"\n"r1"\t5\t"up"\n"r2"\t5\tNA\n', {"id": "n", "symbol": "x"}, [["up", None]]),
        ('"n" "x"\n"1" 5 "go up"\n"2" 5 "NA"\n', {"id": "n", "symbol": "x"}, [["go up", "NA"]]),
        ('"x"\n"1" "up"\n"2" "down"\n', {"symbol": "x"}, [["up", "down"]]),
        ("a,b,c\nx,*,y\ny,%,%\n", {"columns": "a:c"}, [["x", None, "y"], ["y", None, None]]),
        ("a,b,c\nx,%,*\n", {"columns": "a:c"}, [["x", "%", "*"]]),
        ("a,b,c\nx,*,y\n", {"columns": "a:c", "missing": ""}, [["x", "*", "y"]]),
        ("up\ndown\nup\n", {}, [["up", "down", "up"]]),
        ("state\nup\n\ndown\n", {"missing": ""}, [["up", None, "down"]]),
        (
            "t;x\n1;-0,5\n2;\n3;9\n4;2\n",
            {"symbol": "x", "bins": [0], "missing": 9},
            [["(-inf,0]", None, None, "(0,inf)"]],
        ),
    ],
)
def test_layouts(read, content, options, expected):
    assert lists(read(content, **options)) == expected


def test_typed_cells(tmp_path):
    frame = pd.DataFrame({1993: [3, 1], 1994: [3.0, np.nan], 1995: ["3", "NA"]})
    assert lists(ct.read(frame, columns=frame.columns[:2])) == [[3, 3], [1, None]]
    assert lists(ct.read(frame, columns="1993:1995")) == [["3", "3", "3"], ["1", None, "NA"]]
    mixed = pd.DataFrame({"x": [1, 1.0, "a", *[1] * 5000]})
    assert ct.read(mixed)[0][:4].tolist() == ["1", "1", "a", "1"]
    with pytest.raises(ct.DataError, match=r"2\.5 is a real number"):
        ct.read(pd.DataFrame({"x": [1, 2.5, *[1] * 5000]}, dtype=object))
    months = pd.DataFrame(
        {"t": pd.period_range("2023-12", periods=2, freq="M"), "x": pd.cut([1, 9], [0, 5, 10])}
    )
    assert lists(ct.read(months[::-1], order="t", symbol="x")) == [["(0, 5]", "(5, 10]"]]
    with pytest.raises(ct.DataError, match="many values"):
        ct.read(pl.DataFrame({"x": [[1, 2], [3]]}))
    book = openpyxl.Workbook()
    for row in (["A title"], ["id", 1993, 1994], [7, "x,1.0,y", 2]):
        book.active.append(row)
    book.create_sheet("Read me", 0).append(["Notes"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ct.DataError, match=r"has the sheets \['Read me', 'Sheet'\]"):
        ct.read(tmp_path / "a.xlsx")
    data = ct.read(tmp_path / "a.xlsx", columns="1993:1994", id="id")
    assert (lists(data), data.names.tolist(), data.origin.skipped_rows) == ([["x,1.0,y", "2"]], ["7"], 1)


def test_weights_frequencies_and_labels(read):
    table = "n,sex,a,b\n3,f,x,x\n1,m,y,y\n"
    assert ct.fit(read(table, columns="a:b", weight="n")).counts[()].tolist() == [3, 1]
    model = ct.fit(read(table, columns="a:b", frequency="n"))
    assert model.counts[()].tolist() == [6, 2]
    assert read(table, "new", like=model).frequencies.tolist() == [3, 1]
    assert read("a,b\nx,y\n", like=model, frequency="").frequencies is None
    groups = read("id,g,x\n2,m,b\n1,f,a\n2,m,a\n", id="id", symbol="x", label="g").groups()
    assert {label: lists(group) for label, group in groups.items()} == {"f": [["a"]], "m": [["b", "a"]]}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (LOG, {}, "has the columns 'id', 'time', 'event'.*--columns FIRST:LAST"),
        (LOG, {"symbol": "evnt"}, "no column 'evnt': it has 'id'"),
        (LOG, {"columns": "id:event", "id": "id"}, "both the id and in the sequences"),
        (LOG, {**LONG, "weight": "time"}, "row 4, column 'time': sequence '10' has more than one weight"),
        (LOG + "\n,3,a\n", LONG, "row 8, column 'id': the id is missing"),
        (LOG + "1,soon,a\n", LONG, "row 7, column 'time': 'soon' is not a number"),
        (LOG + '1,"1,200",a\n', LONG, "row 7.*thousands separator"),
        (LOG + "1,1,a,b\n", LONG, "row 7: there are more cells than column names"),
        (LOG + '1,1,"a\n1,2,b\n', LONG, "row 7: a quotation mark"),
        (LOG + "1,1,CAFÉ\n1,2,café\n", LONG, "row 7.*'CAFÉ' and .* differ only in case"),
        ("id,time,event\n", LONG, "empty"),
        *(
            (f"{corner}x\n0{corner[-1]}a\n1{corner[-1]}b\n", {}, "has the columns '', 'x'")
            for corner in (",", ";", '"",')
        ),
        ("s\n" + "EM-EM-FE\n" * 3, {"sequence": "s"}, "could be words or characters"),
        (LOG, {**LONG, "sequence": "event"}, "takes the place of"),
        (LOG, {**LONG, "both_strands": True}, "does not apply"),
        ("id,a,b\n1,2,3\nTotal,2,3\n", {"columns": "a:b"}, "row 3.*totals"),
        ('state\nup\n"down\nup\n', {}, "quotation mark"),
        ("x,y,x\ny,y,x\n", {"columns": ":"}, "holds states, not names.*--no-header"),
        ("id,time,event\n1,1/13/69,a\n1,1/13/68,b\n", LONG, "'1/13/68' is of an unclear century"),
        ("", LONG, "empty"),
        ('x\n5" nail\n\nscrew\n', {}, "row 3 is empty"),
        ("a,b\nx,*\n", {"columns": "a:b"}, "could be a state or.*TraMineR"),
        ("x;1,5\ny;2,5\n", {"columns": ":", "no_header": True}, "two ways.*--separator ,.*--separator ';'"),
        ("n;a;b\n1.000;x;y\n", {"columns": "a:b", "frequency": "n"}, "row 2.*thousands separator"),
        ("n\tx\n1\t5\tup\n", {"symbol": "x"}, "more cells than column names.*--skip-lines.*--no-header"),
        ("id,time,event\n1,2024-01-01 9:00 GMT,a\n1,2024-06-01 9:00 BST,b\n", LONG, "row 3.*several zones"),
        ("id,time,event\n1,2024-01-01 9:00,a\n1,2024-01-01 9:00Z,b\n", LONG, "row 2.*has no zone"),
        ("id,time,event\n1,2024-01-01,a\n1,2024-02-30,b\n", LONG, "row 3.*not a number or a date"),
        ("state\nup\n\ndown\n", {}, "row 3 is empty"),
        ("a,a\nx,y\n", {"symbol": "a"}, "2 columns called 'a'"),
        (b"PK\3\4 cut", LONG, "no spreadsheet"),
        (b"PAR1\x15 cut", LONG, "data.csv cannot be read as a table"),
    ],
)
def test_refusals(read, content, options, message):
    with pytest.raises(ct.ContextTreeError, match=message):
        read(content, **options)


def test_several_files(tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    paths[0].write_text("id,time,event\n1,2,b\n")
    paths[1].write_text("event;id;time\na;1;1\n")
    assert lists(ct.read(paths, **LONG)) == [["a", "b"]]
    paths[1].write_text("event;id;time\na;;1\n")
    with pytest.raises(ct.DataError, match=r"b\.csv, row 2"):
        ct.read(paths, **LONG)


def test_public_tables_agree_with_pandas():
    careers, log = outside("mvad.csv"), outside("actcal_events.csv")
    assert (
        lists(ct.read(careers, columns="Jul.93:Jun.99"))
        == pd.read_csv(careers).iloc[:, 14:].to_numpy().tolist()
    )
    ordered = pd.read_csv(log).sort_values("time", kind="stable")
    assert lists(ct.read(log, **LONG)) == ordered.groupby("id").event.agg(list).tolist()


@pytest.mark.parametrize(
    ("months", "date_format"),
    [
        ("01.2023 02.2023 01.2024", "%m.%Y"),
        ("2023.1 2023.2 2023.11", "%Y.%m"),
        ("01.23 02.23 01.24", "%m.%y"),
    ],
)
def test_months_that_look_like_numbers_need_a_format(read, months, date_format):
    log = "id,time,event\n1,{2},c\n1,{0},a\n1,{1},b\n".format(*months.split())
    with pytest.raises(ct.DataError, match=f"month or a number.*--date-format {date_format}"):
        read(log, **LONG)
    assert lists(read(log, date_format=date_format, **LONG)) == [["a", "b", "c"]]
    if "Y" in date_format:
        for options in ({}, {"date_format": date_format}):
            with pytest.raises(ct.DataError, match="load the column as text"):
                ct.read(pd.read_csv(io.StringIO(log)), **LONG, **options)


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_typed_times_keep_their_nanoseconds(zone):
    frame = pd.DataFrame({"t": pd.to_datetime([2, 1], unit="ns").tz_localize(zone), "x": ["b", "a"]})
    for source in (frame, pl.from_pandas(frame)):
        assert lists(ct.read(source, order="t", symbol="x")) == [["a", "b"]]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["0110", "", " 01 "], {}, ["0110", "", "01"]),
        (["A-B-B", "", "C"], {}, ["ABB", "", "C"]),
        (["a cat", "NA"], {"missing": "NA"}, ["a cat", ""]),
        (["EM-FE", "EM"], {"symbols": "words"}, [["EM", "FE"], ["EM"]]),
        (["log-in pay", "log-in"], {"mark": " "}, [["log-in", "pay"], ["log-in"]]),
        (["at work > off"], {"symbols": "words"}, [["at work", "off"]]),
        (["ACGTacgt" * 20 + "NA"], {}, [[*"ACGT" * 40, None, "A"]]),
    ],
)
def test_a_cell_may_be_a_sequence(read, cells, options, expected):
    table = "id,seq\n" + "".join(f"{i},{cell}\n" for i, cell in enumerate(cells))
    data = read(table, sequence="seq", **options)
    assert lists(data) == lists(read(table, like=ct.fit(data))) == list(map(list, expected))
    assert lists(ct.read(pl.DataFrame({"seq": cells}), sequence="seq", **options)) == lists(data)


def test_reads_in_a_column(read):
    reads = list(map("".join, np.random.default_rng(0).choice(list("ACGT"), (20, 50))))
    table = "id,seq,y,n\n" + "".join(f"r{i},{x},{'ab'[i % 2]},{i}\n" for i, x in enumerate(reads))
    for options in ({"symbol": "seq"}, {"symbol": "seq", "id": "id"}, {"columns": "seq", "id": "id"}):
        with pytest.raises(ct.DataError, match=r"whole sequences.*--sequence seq"):
            read(table, **options)
    data = read(table, sequence="seq", id="id", label="y", frequency="n", both_strands=True)
    assert list(map("".join, data[:20])) == reads
    assert (data.names[-2], data.labels[-2], data.frequencies[-2]) == ("r1 (reverse)", "b", 1)


@pytest.mark.parametrize(
    ("early", "late", "date_format"),
    [
        ("02/01/2024 10:00", "01/02/2024 09:00", "%d/%m/%Y"),
        ("02/01/2024 10:00:00.5", "01/02/2024 09:00:00.1", "%d/%m/%Y %H:%M:%S.%f"),
        ("05.11.2023 01:40 EDT", "05.11.2023 01:20 EST", "%d.%m.%Y %H:%M %Z"),
        ("29102023 0240+0200", "29102023 0220+0100", "%d%m%Y %H%M%z"),
        ("31122023", "01012024", "%d%m%Y"),
        ("2/1/2024", "1/2/2024", "%-d/%-m/%Y"),
        ("45:00", "1:10:00", "%M:%S"),
        ("45:00.5", "1:10:00.5", "%M:%S.%f"),
        ("1:10:00", "45:00", "%H:%M"),
    ],
)
def test_a_date_format_settles_the_order(read, early, late, date_format):
    log = f"id,time,event\n1,{late},b\n1,{early},a\n"
    assert lists(read(log, date_format=date_format, **LONG)) == [["a", "b"]]


def test_minutes_beside_hours_have_two_readings(read):
    with pytest.raises(ct.DataError, match=r"row 3.*'45:00'.*--date-format %H:%M.*--date-format %M:%S"):
        read("id,time,event\n1,1:10:00,b\n1,45:00,a\n", **LONG)


@pytest.mark.parametrize("rows", ['"\tq\tP\nhi\thi\tW\n"\tq\tP\n', '"\t"\tP\nhi\thi\tW\n.\t.\tP\n'])
def test_a_quotation_mark_may_be_a_word(read, rows):
    with pytest.raises(ct.DataError, match=r"row 2.*--no-quoting=false.*--no-quoting"):
        read(f"word\tlemma\ttag\n{rows}", symbol="tag")
    assert lists(read(f"word\tlemma\ttag\n{rows}", symbol="tag", no_quoting=True)) == [["P", "W", "P"]]
    assert lists(read(f"word\tlemma\ttag\n{rows}", symbol="tag", no_quoting=False)) != [["P", "W", "P"]]


SPELLS = {"id": "id", "order": "from", "until": "to", "symbol": "x"}


@pytest.mark.parametrize(
    "steps",
    [
        [1, 2, 3, 4, 5],
        ["2024-02-27", "2024-02-28", "2024-02-29", "2024-03-01", "2024-03-02"],
        ["2023-11", "2023-12", "2024-01", "2024-02", "2024-03"],
        [date(2024, 1, day) for day in range(1, 6)],
    ],
)
def test_spells_include_both_ends(read, steps):
    spells = [(2, 3, 4, "b"), (1, 1, 2, "b"), (2, 0, 1, "a"), (1, 0, 0, "a")]
    rows = [(who, steps[first], steps[last], state) for who, first, last, state in spells]
    frame = pl.DataFrame(rows, ["id", "from", "to", "x"], orient="row")
    for data in (ct.read(frame, **SPELLS), read(frame.write_csv(), **SPELLS)):
        assert lists(data) == [["a", "b", "b"], ["a", "a", None, "b", "b"]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,1,3,a\n1,3,5,b", "row 3.*begins before the last is over"),
        ("1,3,1,a", "ends before it begins"),
        ("1,1,2.5,a", "no whole step"),
        ("1,1,,a", "missing"),
        ("1,1,1e15,a", "memory"),
    ],
)
def test_spells_that_make_no_sequence(read, rows, message):
    with pytest.raises(ct.DataError, match=message):
        read(f"id,from,to,x\n{rows}\n", **SPELLS)


def workbook(rows, *merged):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(file)
    return file.getvalue()


def test_merged_cells_hold_their_value_throughout(read):
    rows = [["Careers"], ["a", "b", "c"], ["x", None, "y"], ["z", "z", None]]
    data = read(workbook(rows, "A1:C1", "A3:B3", "C3:C4"), "a.xlsx", columns=":")
    assert lists(data) == [["x", "x", "y"], ["z", "z", "y"]]


def test_merged_cells_of_an_open_document(read):
    def cell(text, span=""):
        return (
            f'<table:table-cell office:value-type="string" {span}><text:p>{text}</text:p></table:table-cell>'
        )

    merged = cell("x", 'table:number-columns-spanned="2"') + "<table:covered-table-cell/>" + cell("y")
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in ("".join(map(cell, "abc")), merged))
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet = f'<table:table table:name="One">{rows}</table:table>'
        archive.writestr(
            "content.xml", f"<office:document-content {spaces}>{sheet}</office:document-content>"
        )
    assert lists(read(file.getvalue(), "a.ods", columns="a:c")) == [["x", "x", "y"]]


def test_cells_without_a_value_are_named(read):
    book = workbook([["a", "b", "c", "d"], [1, 2, 1, 1], [2, 1, "#N/A", "=A2"]])
    assert lists(read(book, "a.xlsx", columns="a:b")) == [[1, 2], [2, 1]]
    with pytest.raises(ct.DataError, match="row 3, column 'c': this is the error #N/A"):
        read(book, "a.xlsx", columns="a:c")
    assert lists(read(book, "a.xlsx", columns="b:c", missing="#N/A")) == [[2, 1], [1, None]]
    with pytest.raises(ct.DataError, match="row 3, column 'd': this formula has no value"):
        read(book, "a.xlsx", symbol="d")


def test_frames_keep_large_integers_and_may_have_odd_columns():
    large = [2**60, None, 2**60 + 1]
    frame = pd.DataFrame({"x": pd.array(large, "Int64"), "z": [1j, 2, 3], "o": [{}, [1], object()]})
    odd = pl.DataFrame({"x": large, "o": pl.Series([{}, [1], object()], dtype=pl.Object)})
    for source in (frame, odd):
        assert lists(ct.read(source, symbol="x")) == [large]
        with pytest.raises(ct.DataError, match="many values"):
            ct.read(source, symbol="o")


def xes(*cases):
    def attributes(values):
        return "".join(f'<string key="{key}" value="{value}"/>' for key, value in values.items())

    traces = (
        f"<trace>{attributes(case)}{''.join(f'<event>{attributes(event)}</event>' for event in events)}</trace>\n"
        for case, events in cases
    )
    globals_ = f'<global scope="event">{attributes({"concept:name": "none"})}</global>'
    return (
        f'<?xml version="1.0"?>\n<log xmlns="http://www.xes-standard.org/">{globals_}{"".join(traces)}</log>'
    )


def test_an_xes_log_is_a_long_table(read):
    first = [
        {"concept:name": "ask", "who": "Bo", "t": 2},
        {"concept:name": "pay &amp; go", "who": "Al", "t": 1},
    ]
    second = [{"concept:name": "ask", "who": "Al", "t": 3}]
    log = xes(({"concept:name": "z", "town": "Rome"}, first), ({}, []), ({"town": "Oslo"}, second))
    data = read(gzip.compress(log.encode()), "a.xes.gz")
    assert (lists(data), data.names.tolist()) == ([["ask", "pay & go"], [], ["ask"]], ["z", "2", "3"])
    assert lists(read(log, "a.xml", like=ct.fit(data))) == lists(data)
    assert lists(read(log, "a.xes", symbol="who", order="t")) == [["Al", "Bo"], [], ["Al"]]
    assert lists(read(log, "a.xes", id="who")) == [["pay & go", "ask"], ["ask"]]
    for label in ("town", "case:town"):
        assert read(log, "a.xes", label=label).labels.tolist() == ["Rome", None, "Oslo"]
    with pytest.raises(ct.DataError, match=r"no column 'what'.*'who'"):
        read(log, "a.xes", symbol="what")
    with pytest.raises(ct.DataError, match=r"cut short.*line"):
        read(log[:-20], "a.xes")


def test_an_xes_log_is_never_held_whole(read, monkeypatch):
    monkeypatch.setattr("contexttree.reading.files.MAX_BYTES", 100)
    monkeypatch.setattr("contexttree.reading.files._CHUNK", 7)
    log = xes(({}, [{"concept:name": "café"}] * 9))
    assert lists(read(log, "a.xes")) == lists(read(log, "a", format="xes")) == [["café"] * 9]
    with pytest.raises(ct.DataError, match="which is the limit"):
        read(log, "a.xes", format="text")


def test_an_activity_includes_its_step_if_there_are_several(read):
    events = [{"concept:name": "fix", "lifecycle:transition": step} for step in ("start", "COMPLETE")]
    assert lists(read(xes(({}, events)), "a.xes")) == [["fix+start", "fix+complete"]]
    assert lists(read(xes(({}, events)), "a.xes", symbol="concept:name")) == [["fix", "fix"]]
    assert lists(read(xes(({}, events[1:])), "a.xes")) == [["fix"]]


@pytest.mark.parametrize(
    ("name", "cases", "events", "activities"),
    [
        ("sepsis", 1050, 15_214, 16),
        ("helpdesk", 4580, 21_348, 14),
        ("receipt", 1434, 8577, 27),
        ("bpi2013_closed", 1487, 6660, 7),
    ],
)
def test_public_logs_have_their_published_sizes(name, cases, events, activities):
    data = ct.read(outside(f"{name}.xes.gz"))
    assert (len(data), data.size, len(data.alphabet)) == (cases, events, activities)
