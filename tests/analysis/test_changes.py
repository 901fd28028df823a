import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp
from support import datasets, outside, slides, text_of

import contexttree as ct
from contexttree.analysis.changes.evidence import Evidence
from contexttree.cli import main
from contexttree.methods.bayes.sequential import Sequential
from contexttree.methods.bayes.weighting import Prior
from contexttree.runtime import threads

OTHER = ct.Source({"0": [0.8, 0.2], "1": [0.3, 0.7]})


def indices(found):
    return [change.index for change in found]


def bases(rng, n, law=(0.25, 0.25, 0.25, 0.25)):
    return "".join(rng.choice(list("ACGT"), n, p=law))


@pytest.fixture
def assembly(tmp_path):
    """An island after Ns, a record without a change, one of Ns alone, and a cut at a run of Ns."""
    rng, rich = np.random.default_rng(0), (0.45, 0.05, 0.05, 0.45)
    records = {
        "one": "N" * 100 + bases(rng, 4000) + "N" * 900 + bases(rng, 1000, rich).lower() + bases(rng, 3000),
        "plain": bases(rng, 2000),
        "void": "N" * 50,
        "two": bases(rng, 1000, rich) + "N" * 500 + bases(rng, 1500) + "NN",
    }
    (path := tmp_path / "assembly.fa").write_text("".join(f">{name} x\n{x}\n" for name, x in records.items()))
    return path


def test_a_single_change_equals_the_product_of_two_evidences():
    x = "".join(slides().sample(40, rng=0)) + "0101" * 6
    change = ct.change_point(x, max_depth=3, boundary="condition")

    def evidence(part):
        return ct.posterior(part, max_depth=3, boundary="condition", alphabet="01").log_evidence

    logs = np.array([evidence(x[:cut]) + evidence(x[cut - 3 :]) for cut in range(4, len(x))])
    assert change.probabilities == pytest.approx(np.append([0] * 4, np.exp(logs - logsumexp(logs))))
    assert change.log_bayes_factor == pytest.approx(logsumexp(logs) - math.log(len(logs)) - evidence(x))
    assert change.index == 4 + logs.argmax()


@settings(max_examples=40)
@given(datasets(), st.sampled_from([None, 0.3]), st.sampled_from(["start", "condition"]))
def test_evidence_from_counts_equals_that_learnt_symbol_by_symbol(dataset, beta, boundary):
    (x, *_), alphabet = dataset
    x = x + alphabet * 8 * len(alphabet) + [0] * 3  # every symbol is common enough to be in the tree
    counts = ct.count([x], max_depth=1, boundary=boundary, alphabet=alphabet)
    prior = Prior.of(beta, len(alphabet), 1)
    evidence = Evidence(counts, prior, 1 << 14)
    counted = np.flatnonzero(evidence.cells < evidence.size)
    assert len(counted) == counts.n

    def learnt(positions):
        return Sequential(len(alphabet), prior).learn(counts.codes, positions + 1).sum()

    cuts = np.arange(3, len(x) - 2, 7)
    expected = [learnt(counted[counted < cut]) + learnt(counted[counted >= cut]) for cut in cuts]
    sides = np.array([[evidence.count(0, cut), evidence.count(cut, len(x))] for cut in cuts])
    assert [evidence.of(pair).sum() for pair in sides] == pytest.approx(expected)
    logs = evidence.of_cuts(evidence.count(0, 3), evidence.count(len(x) - 2, len(x)), 3, len(x) - 2)
    assert logs[cuts - 3] == pytest.approx(expected)


def test_the_search_agrees_with_the_exact_posterior_of_one_change():
    x = np.append(slides().sample(100_000, rng=0), OTHER.sample(200_000, rng=1))
    (found,), exact = ct.change_points(x, max_depth=4), ct.change_point(x, max_depth=4)
    assert (found.index, found.interval()) == (exact.index, exact.interval())
    assert found.log_bayes_factor == pytest.approx(exact.log_bayes_factor, abs=1e-3)
    assert abs(found.probabilities - exact.probabilities).max() < 1e-5


@pytest.mark.parametrize("boundary", ["start", "condition"])
def test_the_change_in_sv40(boundary):
    assert ct.change_point(text_of("sv40"), max_depth=5, boundary=boundary).index + 1 == 2827


@pytest.mark.parametrize("boundary", ["start", "condition"])
def test_the_four_cuts_of_lambda(boundary):
    x, published = ct.read(ct.example())[0], [22606, 27831, 38339, 46730]
    found = ct.change_points(x, boundary=boundary)
    assert indices(found) == [22606, 27831, 37941, 46730]
    assert all(c.interval()[0] <= cut <= c.interval()[1] for c, cut in zip(found, published, strict=True))

    def evidence(cuts):
        parts = [x[max(start - 10, 0) : stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True)]
        return sum(ct.posterior(part, max_depth=10, boundary="condition").log_evidence for part in parts)

    assert evidence(published) - evidence(published[:2]) == pytest.approx(35.8, abs=0.05)
    assert evidence(indices(found)) > evidence(published)  # the third cut has two modes


def test_twenty_kilobases_of_another_genus_are_placed_in_a_genome():
    host, donor = (ct.read(outside(name))[0] for name in ("NC_008253.fna.gz", "COL.fasta.gz"))
    found = ct.change_points(np.concatenate([host[:1_700_000], donor[500_000:520_000], host[1_700_000:]]))
    islands = [(row["start"], row["end"]) for row in found.segments() if row["kind"] == "island"]
    assert pytest.approx((1_700_000, 1_720_000), abs=1000) in islands
    assert any(1_701_000 < index < 1_719_000 for index in indices(found))  # one row, though a mosaic


def test_a_genome_drawn_from_one_tree_has_no_island():
    assert ct.change_points(ct.fit(ct.read(outside("NC_008253.fna.gz"))).sample(2_000_000, rng=0)) == []


def test_there_is_no_cap_unless_one_is_given_and_then_it_speaks():
    x = np.concatenate([[slides(), OTHER][i % 2].sample(1500, rng=i) for i in range(30)])
    assert indices(ct.change_points(x, max_depth=5)) == pytest.approx(range(1500, len(x), 1500), abs=100)
    with pytest.warns(UserWarning, match="weaker changes are left out"):
        capped = ct.change_points(x, max_depth=5, max_changes=4)
    assert 0 < len(capped) <= 4 and len(capped) + capped.omitted == 29


@pytest.mark.parametrize("both_strands", [False, True])
def test_each_record_has_its_own_coordinates(assembly, both_strands):
    found = ct.change_points(ct.read(assembly, both_strands=both_strands))
    rows = found.segments()
    assert rows["sequence"] == ["one"] * 3 + ["plain", "void", "two", "two"]
    assert rows["kind"] == ["segment", "island"] + ["segment"] * 5
    assert rows["source"] == [1, 2, 1, 1, 1, 1, 2]
    assert rows["start"] == pytest.approx([0, 5000, 6000, 0, 0, 0, 1000], abs=30)
    assert rows["end"] == [*rows["start"][1:3], 9000, 2000, 50, rows["start"][6], 3002]
    assert [factor is None for factor in rows["log_bayes_factor"]] == [False] * 3 + [True] * 2 + [False] * 2
    assert [(change.sequence, len(change.probabilities)) for change in found] == [(0, 9000)] * 2 + [(3, 3002)]
    assert found.table()["segment_starts_at"] == [index + 1 for index in indices(found)]
    assert found[2].interval()[1] >= 1490  # the change may be anywhere among the Ns


def test_long_and_short_records_keep_their_order_on_threads(monkeypatch):
    halves, rng = [900, 5000, 700, 3000], np.random.default_rng(0)
    data = ct.Sequences([rng.binomial(1, np.repeat([0.1, 0.9], half)) for half in halves])
    monkeypatch.setenv("CONTEXTTREE_THREADS", "3")
    monkeypatch.setattr(threads, "WORTH_A_THREAD", 1000)
    assert indices(ct.change_points(data)) == pytest.approx(halves, abs=10)


def test_frequencies_count_as_copies_and_weights_are_refused():
    x = "".join(slides().sample(1500, rng=0)) + "".join(OTHER.sample(1500, rng=0))
    written, counted = ct.Sequences([x, x, x]), ct.Sequences([x], frequencies=[3])
    assert ct.change_points(written)[:1] == ct.change_points(counted) != []
    with pytest.raises(ct.OptionError, match="whole counts"):
        ct.change_points(ct.Sequences([x, x], weights=[1, 2]))


@settings(max_examples=40)
@given(datasets())
def test_segments_tile_any_data(dataset):
    data = ct.Sequences(*dataset)
    found, covered = ct.change_points(data, alpha=0.9), np.zeros(len(data), int)
    for row in found.segments():
        assert covered[row["sequence"] - 1] == row["start"] < row["end"]
        covered[row["sequence"] - 1] = row["end"]
    assert covered.tolist() == data.lengths.tolist()
    assert all(change.probabilities.sum() == pytest.approx(1) for change in found)


def test_the_command_writes_a_bed_file(assembly, capsys):
    bed = assembly.with_suffix(".bed")
    for _ in range(2):  # a second run may replace its own file
        assert main(["changes", str(assembly), "-o", str(bed)]) == 0
    rows = [line.split("\t") for line in bed.read_text().splitlines()]
    segments = ct.change_points(ct.read(assembly)).segments()
    assert [(name, int(start), int(end)) for name, start, end, *_ in rows] == [
        (row["sequence"], row["start"], row["end"]) for row in segments
    ]
    assert rows[1][3:] == ["island_2", str(round(segments[1]["log_bayes_factor"])), "."]
    assert rows[4] == ["void", "0", "50", "segment_1", "0", "."]
    assert main(["changes", str(assembly), "--segments", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == segments
    assert main(["changes", str(assembly), "--max-changes", "2"]) == 0
    assert "leaves out 1 weaker change" in capsys.readouterr().err


def test_the_picture_shows_records_and_islands_and_is_never_empty(assembly):
    found = ct.change_points(ct.read(assembly))
    ax = ct.plot.changes(found)
    assert ax.get_title("left") == "3 change points, 1 island"
    assert {"one", "plain", "two"} <= {text.get_text() for text in ax.texts}
    (bar,), island = ax.patches, found.segments()[1]
    assert (bar.get_x() - 0.5, bar.get_height()) == (island["start"], island["log_bayes_factor"])
    ax = ct.plot.changes(ct.change_points("01" * 50))
    assert len(ax.collections[0].get_paths()) == 1 and "No change" in ax.texts[0].get_text()
    with pytest.raises(ct.OptionError, match="several sequences"):
        ct.plot.changes(list(found))


def test_trying_long_stretches_first_finds_the_same_changes(monkeypatch):
    lengths = [8000, 600, 6000, 12_000]
    x = np.concatenate([[slides(), OTHER][i % 2].sample(n, rng=i) for i, n in enumerate(lengths)])
    expected = indices(ct.change_points(x))
    monkeypatch.setattr("contexttree.analysis.changes.search._MANY_BLOCKS", 40)
    assert indices(ct.change_points(x)) == expected == pytest.approx([8000, 8600, 14_600], abs=60)
