"""From a data frame, a Parquet file, a spreadsheet or delimited text to a `Table`."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, repeat
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from contexttree.errors import DataError
from contexttree.io.files import Document
from contexttree.io.options import ReadOptions, flag
from contexttree.io.parsed import NUMBER
from contexttree.io.tables.table import Table
from contexttree.runtime import scratch

MAX_COLUMNS = 20_000
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")

_SEPARATORS = ",;\t|"
_SPARE = 4  # columns read beyond the header: spreadsheets leave empty ones, and anything else is a fault


@contextmanager
def open_table(sources: list[Any], options: ReadOptions) -> Iterator[Table]:
    """The rows of all the sources, which must have the same columns."""
    import duckdb

    name = sources[0].name if isinstance(sources[0], Document) else "the table"
    with scratch.temporary(Path(mkdtemp())) as folder:
        settings = {"temp_directory": str(folder), "autoinstall_known_extensions": False}
        try:
            with duckdb.connect(config=settings) as database:  # type: ignore[arg-type]
                database.execute("SET enable_progress_bar = false")
                table = _load(sources[0], database, "t", folder, options)
                for source in sources[1:]:
                    name = source.name if isinstance(source, Document) else name
                    _append(table, _load(source, database, "more", folder, options))
                yield table
        except (duckdb.Error, csv.Error) as error:
            lines = [
                line for line in str(error).splitlines() if line.strip() and not line.startswith("Original")
            ]
            cause = "; ".join(lines[:2]).replace(str(folder / "table"), name)
            raise DataError(f"{name} cannot be read as a table: {cause:.300}") from None


def _append(table: Table, more: Table) -> None:
    if sorted(more.headers) != sorted(table.headers) or more.is_spelled != table.is_spelled:
        raise DataError(f"{more.name} has other columns than {table.name}: {more.listing()}")
    order = range(len(more.headers)) if more.headers == table.headers else map(more.column, table.headers)
    chosen = ", ".join(f"c{i}" for i in order)
    table.database.execute(f"CREATE OR REPLACE TABLE t AS FROM t UNION ALL SELECT {chosen} FROM more")
    table.kinds = list(map(str, table.database.table("t").types))
    table.skipped_rows += more.skipped_rows
    table.decimal_comma |= more.decimal_comma


def _load(source: Any, database: Any, target: str, folder: Path, options: ReadOptions) -> Table:
    path = folder / "table"
    if not isinstance(source, Document):
        name = "the table"
        database.register("frame", source if hasattr(source, "iloc") else _ArrowStream(source))
        relation, headers = database.table("frame"), getattr(source, "column_names", source.columns)
    elif source.content[:4] == b"PAR1" or source.suffix in (".parquet", ".pq"):
        path.write_bytes(source.content)
        name, relation = source.name, database.read_parquet(str(path))
        headers = relation.columns
    else:
        is_sheet = source.suffix in SPREADSHEETS or source.content[:4] == b"PK\3\4"
        text = _sheet_as_text(source, options) if is_sheet else source.text
        return _load_text(source.name, text, database, target, path, options)
    names = ", ".join(f"c{i}" for i in range(len(headers)))
    relation.query("given", f"CREATE OR REPLACE TABLE {target} AS FROM given AS renamed({names})")
    return Table(name, database, list(map(str, headers)), list(map(str, relation.types)), is_spelled=False)


class _ArrowStream:
    """Shows DuckDB a frame's Arrow stream alone, or it would ask for PyArrow."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self.frame.__arrow_c_stream__(requested_schema)


def _sheet_as_text(document: Document, options: ReadOptions) -> str:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(document.content))
        sheets = {
            name: book.get_sheet_by_name(name) for name in book.sheet_names if options.sheet in (None, name)
        }
    except CalamineError as error:
        raise DataError(f"{document.name} is no spreadsheet, or is damaged: {error}") from None
    filled = [sheet for sheet in sheets.values() if sheet.height]
    if len(filled) != 1:
        raise DataError(
            f"{document.name} has the sheets {book.sheet_names}: name one with data as the {flag('sheet')}"
        )
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(filled[0].to_python())
    return Document(document.name, text.getvalue().encode()).text


def _load_text(name: str, text: str, database: Any, target: str, path: Path, options: ReadOptions) -> Table:
    text, blank = text.strip("\n") + "\n", 0
    if "\n\n" in text:
        text, blank = re.subn(r"\n(?=\n)", "", text)
    separator, headers, titles, start = _find_header(name, text, options)
    if len(headers) > MAX_COLUMNS:
        raise DataError(f"{name} has {len(headers):,} columns, and the limit is {MAX_COLUMNS:,}")
    path.write_text(text[start:], "utf-8", newline="\n")
    names = [f"c{i}" for i in range(len(headers) + _SPARE)]
    # R quotes every string, so there a bare NA is a missing value and a quoted one is a state.
    is_from_r = (
        options.missing is None and re.search(r'^"[^\n]*"\n\Z', text[:start], re.MULTILINE) is not None
    )
    database.execute(
        f"""CREATE OR REPLACE TABLE {target} AS FROM read_csv(?, columns = ?, delim = ?, nullstr = ?, parallel = ?,
        allow_quoted_nulls = false, auto_detect = false, header = false, quote = '"', escape = '"', null_padding = true)""",
        [str(path), dict.fromkeys(names, "VARCHAR"), separator, ["", "NA"][: 1 + is_from_r], '"' not in text],
    )
    beyond = f"SELECT min(rowid) FROM {target} WHERE trim(concat({', '.join(names[-_SPARE:])})) <> ''"
    if (row := database.execute(beyond).fetchone()[0]) is not None:
        raise DataError(
            f"{name}, data row {row + 1:,}: there are more cells than the {len(headers)} column names"
        )
    for spare in names[-_SPARE:]:
        database.execute(f"ALTER TABLE {target} DROP {spare}")
    if len(headers) > 1:
        is_blank = " AND ".join(f"coalesce(trim({column}), '') = ''" for column in names[:-_SPARE][:200])
        is_blank += f" AND trim(concat({', '.join(names[:-_SPARE])})) = ''" * (len(headers) > 200)
        blank += database.execute(f"DELETE FROM {target} WHERE {is_blank}").fetchone()[0]
    return Table(name, database, headers, ["VARCHAR"] * len(headers), True, titles + blank, separator != ",")


def _find_header(name: str, text: str, options: ReadOptions) -> tuple[str, list[str], int, int]:
    """The separator, the column names, the rows of titles above them, and where the data starts."""
    lines = text[: 1 << 22].split("\n", 100)[:100]
    named = [options.symbol, options.id, options.order]
    named += re.split("[,:]", options.columns) if isinstance(options.columns, str) else options.columns or []
    wanted = {str(name).strip().casefold() for name in named if name}

    def layout(separator: str) -> tuple[tuple[int, int], str, list[list[str]], int]:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator)]
        filled = [sum(map(bool, row)) for row in rows]
        matches = [len(wanted.intersection(map(str.casefold, row))) for row in rows]
        usual = sorted(filter(None, filled))[-1 - sum(map(bool, filled)) // 2] if any(filled) else 0
        # A title is a row that lacks the wanted names, or is much narrower than the table.
        top = (
            matches.index(max(matches))
            if any(matches)
            else next(i for i, n in enumerate(filled) if n >= min(usual, 2))
        )
        return (max(matches), min(usual, filled[top])), separator, rows, top

    if not text.strip():
        raise DataError(f"the data is empty: {name} holds no row")
    _, separator, rows, top = max(map(layout, options.separator or _SEPARATORS), key=lambda found: found[0])
    headers = rows[top]
    is_bare_series = (
        len(headers) == 1 and not wanted and (headers in rows[top + 1 :] or _is_number(headers[0]))
    )
    if options.no_header or is_bare_series:
        width = 1 + max(map(str.count, text.split("\n"), repeat(separator)))
        return separator, list(map(str, range(1, width + 1))), 0, 0
    reader = csv.reader(lines, delimiter=separator)
    list(islice(reader, top + 1))
    while (
        len(headers) > 1 and not headers[-1] and not any(any(row[len(headers) - 1 :]) for row in rows[top:])
    ):
        headers = headers[:-1]
    return separator, headers, top, sum(len(line) + 1 for line in lines[: reader.line_num])


def _is_number(cell: str) -> bool:
    return re.fullmatch(NUMBER, cell) is not None
