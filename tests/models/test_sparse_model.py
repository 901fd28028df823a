"""A sparse model is a model like any other, and every view shows its sets."""

import json
import math
import pickle
import zlib
from itertools import product

import numpy as np
import pytest
from support import HOSTILE, outside

import contexttree as ct
from contexttree.storage.json_text import pieces

PAGES = ["home", "search", "cart", "pay", "help me"]


@pytest.fixture(scope="module")
def genome():
    return ct.read(ct.example())


@pytest.fixture(scope="module")
def phage(genome):
    return ct.fit(genome, ct.Sparse(), max_depth=3, boundary="condition")


def visits(rng, sessions=400):
    """After the cart, people pay if they came from home or from search, and otherwise mostly leave for home."""
    rows = []
    for _ in range(sessions):
        row = ["home"]
        for _ in range(rng.integers(3, 25)):
            if row[-1] != "cart":
                law = [0.1, 0.3, 0.4, 0.1, 0.1]
            else:
                law = [0.05, 0.05, 0.05, 0.8, 0.05] if row[-2] in ("home", "search") else [0.8] + [0.05] * 4
            row.append(PAGES[rng.choice(5, p=law)])
        rows.append(row)
    return rows


@pytest.fixture(scope="module")
def shop():
    return ct.fit(ct.Sequences(visits(np.random.default_rng(0))), ct.Sparse())


def words_of(context):
    return product(*(item if isinstance(item, frozenset) else [item] for item in context))


def test_a_context_pools_the_counts_of_its_words_and_each_word_follows_it(genome, phage):
    full = ct.fit(genome, ct.Markov(3), max_depth=3, boundary="condition")
    covered = 0
    for context in phage.contexts:
        words = list(words_of(context))
        counts = sum(full.counts[word] for word in words)
        assert np.array_equal(phage.counts[context], counts)
        for word in words:
            past = "TTT" + "".join(word)
            assert phage.context(past) == context
            assert np.allclose(phage.distribution(past), counts / counts.sum())
            assert np.allclose(
                phage.predict("A", past=past), phage.predict("A", past="TTT" + "".join(words[0]))
            )
        covered += len(words) * 4 ** (3 - len(context))
    assert covered == 64
    assert phage.log_probability(genome[0][3:], past=genome[0][:3]) == pytest.approx(phage.log_likelihood)


def test_smoothing_pools_a_group_and_leaves_nothing_impossible():
    rows = [[f"in{i}", "yes"] for i in range(30)] + [["other", "no"]] * 30
    model = ct.fit(ct.Sequences(rows), ct.Sparse(dimension="parameters"))
    assert len(model.context(["in7"])[-1]) == 30
    law = model.predict(["yes"], past=["in7"])[0]
    assert law.min() > 0 and law.sum() == pytest.approx(1)
    assert law[model.alphabet.index("yes")] > 0.85  # though in7 was seen once


def test_a_sample_gives_the_tree_back(shop):
    again = ct.fit(shop.sample(20_000, rng=0), ct.Sparse())
    assert (frozenset({"home", "search"}), "cart") in shop.leaves
    assert set(again.leaves) == set(shop.leaves) and len(shop.leaves) == 3
    assert shop.dimension == 4 * (3 + 1)  # the first page has a law of its own


def test_the_long_run_is_by_leaf(phage):
    shares, by_word = phage.stationary(), ct.Source(phage.laws, phage.alphabet).stationary()
    assert tuple(shares) == phage.leaves and sum(shares.values()) == pytest.approx(1)
    for leaf, share in shares.items():
        assert share == pytest.approx(sum(by_word[word] for word in words_of(leaf)))


def test_truncating_keeps_the_sets(phage):
    short = phage.truncate(2)
    assert set(short.leaves) == {leaf[-2:] for leaf in phage.leaves}
    assert phage.truncate(3) is phage and short.explain("A").kind == "internal"


def test_intervals_pay_for_the_choice_of_sets(genome, phage):
    plain = ct.fit(genome, max_depth=3, boundary="condition")
    shared = set(phage.contexts) & set(plain.contexts)
    assert shared
    for context in shared:
        assert (np.diff(phage.intervals()[context]) > np.diff(plain.intervals()[context])).all()


def test_every_view_shows_the_sets(shop, phage):
    for model, spelled in [(shop, "{home, search} cart"), (phage, "[AG]T")]:
        assert spelled in str(model) and spelled in model._repr_html_()
        assert spelled in model.table(internal=True)["context"]
        assert spelled.replace("]", "&#93;") in model.to_dot()
        assert spelled.split(" cart")[0].removesuffix("T") in ct.to_html(model)
        assert len(model.table()) == model.n_contexts
    for draw in (ct.plot.tree, ct.plot.active):
        assert "{home, search} cart" in [text.get_text() for text in draw(shop).texts]
    assert "search exact" in str(phage)
    assert "{home, search} cart" in shop.score(["home", "cart", "pay"]).by_position()["context"]


def test_a_context_is_found_as_printed_or_by_any_of_its_words(shop):
    context = (frozenset({"home", "search"}), "cart")
    for name in ["{home, search} cart", "search cart", ("home", "cart"), ({"search", "home"}, "cart")]:
        assert shop.explain(name).context == context
    for spelled in shop.table(internal=True)["context"]:
        assert shop.explain(spelled).children[0]["context"] == spelled


def test_explain_weighs_each_symbol_of_a_set(genome, phage):
    def nats(counts):
        return counts @ np.log(counts / counts.sum())

    full, price = ct.fit(genome, ct.Markov(3), max_depth=3, boundary="condition"), 1.5 * math.log2(phage.n)
    sets = [node for node in phage.counts if node and isinstance(node[0], frozenset)]
    assert {node in phage.internal_nodes for node in sets} == {True, False}
    for node in sets:
        explanation = phage.explain(node)
        leaves = [leaf for leaf in phage.leaves if leaf[-len(node) :] == node]
        assert {row["symbol"] for row in explanation.members} == node[0]
        for row in explanation.members:
            saving = 0
            for leaf in leaves:
                own = sum(full.counts[w] for w in words_of(leaf) if w[-len(node)] == row["symbol"])
                saving += nats(own) + nats(phage.counts[leaf] - own) - nats(phage.counts[leaf])
            assert row["saving"] == pytest.approx(saving / math.log(2))
            assert row["saving"] < row["price"] == pytest.approx(price * len(leaves))
        assert "no symbol repays" in str(explanation)
    root = phage.explain()
    assert root.leaves == phage.n_leaves
    assert root.margin * math.log(2) == pytest.approx(
        phage.criterion - nats(phage.counts[()]) + price * math.log(2)
    )


@pytest.mark.parametrize("dimension", ["complete", "leaves", "parameters"])
def test_every_node_of_a_log_with_ends_and_gaps_is_explained(dimension):
    log = ct.read(outside("receipt.xes.gz"))
    rows = [
        [None if (i + j) % 37 == 0 else a for j, a in enumerate(log[i].tolist())] for i in range(len(log))
    ]
    model = ct.fit(ct.Sequences(rows, ends=True), ct.Sparse(0.3, dimension))
    assert (
        not any(ct.END in next(words_of(leaf)) for leaf in model.leaves)
        and len(model.sample_many(5, rng=0)) == 5
    )
    assert sum(
        math.prod(len(item) / 27 if isinstance(item, frozenset) else 1 / 27 for item in leaf)
        for leaf in model.leaves
    ) == pytest.approx(1)
    for node in model.counts:
        assert model.explain(node).counts.sum() == model.counts[node].sum()


def test_responses_and_periods():
    rng = np.random.default_rng(0)
    stimuli = rng.choice(list("abc"), 3000)
    responses = np.append(0, (stimuli[:-1] == "c") ^ (rng.random(2999) < 0.1)).astype(int)
    model = ct.fit(ct.Sequences([stimuli], responses=[responses]), ct.Sparse())
    assert set(model.leaves) == {("c",), (frozenset("ab"),)} and model.dimension == 2
    periodic = ct.fit(ct.read(ct.example()), ct.Sparse(), max_depth=2, period=2)
    assert all(phase.shape.sets for phase in periodic.phases) and "[" in str(periodic)
    assert len(periodic.table()) == periodic.n_contexts


def test_it_is_saved_and_pickled_whole(shop, phage, tmp_path):
    for model in (shop, phage):
        ct.save(model, tmp_path / "model.json")
        for again in (ct.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
            assert again == model and str(again) == str(model)
        assert pickle.loads(pickle.dumps(model.leaves)) == model.leaves


@pytest.mark.parametrize("wrong", [[0, 0], [1, 0], [0, 9], [0], [0, 1, 2, 3], [-1, 0], [0.5, 1]])
def test_a_file_with_wrong_sets_is_refused(phage, tmp_path, wrong):
    ct.save(phage, path := tmp_path / "model.json")
    body = json.loads(path.read_text())
    del body["checksum"]
    body["sets"][0] = wrong
    path.write_text(json.dumps(body | {"checksum": zlib.crc32(b"".join(pieces(body)))}))
    with pytest.raises(ct.ModelError, match="damaged"):
        ct.load(path)


def test_hostile_symbols_stay_text():
    rows = [[symbol, "x,y"] for symbol in HOSTILE] * 20 + [["z", "}"]] * 200
    model = ct.fit(ct.Sequences(rows), ct.Sparse())
    assert model.shape.sets and all(line.isprintable() for line in str(model).splitlines())
    assert "<script" not in model._repr_html_() and "<script" not in model.to_dot()
    for spelled in model.table()["context"]:
        assert model.explain(spelled).children[0]["context"] == spelled


def naive_distance(one, other):
    k = len(one.alphabet)

    def entropy(leaves):
        masses = [math.prod(len(part) / k for part in leaf) for leaf in leaves]
        return -sum(mass * math.log(mass) for mass in masses if mass)

    depth = max(one.depth, other.depth)
    first, second = (
        [
            [set(one.alphabet)] * (depth - len(leaf)) + [s if isinstance(s, frozenset) else {s} for s in leaf]
            for leaf in model.leaves
        ]
        for model in (one, other)
    )
    joint = [[a & b for a, b in zip(x, y, strict=True)] for x in first for y in second]
    return 2 * entropy(joint) - entropy(first) - entropy(second)


def test_the_tree_distance_intersects_the_leaves(genome, phage):
    x = genome[0]
    models = [phage, ct.fit(x), ct.fit(x[:300], ct.Sparse(0.3, "parameters"), max_depth=4)]
    models += [ct.fit(x[start : start + 9000], ct.Sparse(search="merge")) for start in (0, 30_000)]
    matrix = ct.distances(models, "tree").matrix
    assert np.allclose(matrix, [[naive_distance(a, b) for a in models] for b in models])
    assert (matrix + np.eye(5) > 0).all()


def test_another_order_of_the_alphabet_is_the_same_model(genome, phage):
    reordered = ct.fit(genome, ct.Sparse(), max_depth=3, boundary="condition", alphabet="TGAC")
    assert ct.distance(phage, reordered, "tree") == 0
    assert ct.distance(phage, reordered, "kl") == pytest.approx(0, abs=1e-9)
