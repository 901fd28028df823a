"""Held-out log-loss beside Kneser–Ney and fixed-order chains, and the time to fit beside KenLM's.

    python -m benchmarks.methods.predicting [bible_text] [other_text] [unseen_text] [families] [small]
    python -m benchmarks.methods.predicting [kenlm] [kenlm_large] [memory] [long_runs] [saved_model]

The last tenth of each input is held out. `small` needs the environment variable DATA: a folder with pewee.txt and
sp500.txt from R's BCT, and mvad.csv from R's TraMineR. The `kenlm` sections need LMPLZ, the path of KenLM's `lmplz`,
built for orders up to 9.
"""

import os
import re
import sys
import sysconfig
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import contexttree as ct
from benchmarks.harness import (
    COMMAND,
    DATA,
    DOC,
    as_integers,
    best,
    bible,
    bible_letters,
    header,
    process,
    row,
)
from benchmarks.methods.kneser_ney import add_half, context_numbers, kneser_ney

LICENCES = Path("/usr/share/common-licenses")


def joined(folder, pattern, size):
    """So many bytes of these files, in the order of their names."""
    text = bytearray()
    for path in sorted(Path(folder).glob(pattern)):
        if len(text) < size and path.is_file():
            text += path.read_bytes()
    return bytes(text[:size])


def as_letters(text):
    return re.sub(rb"[^a-z]+", b" ", text.lower())


def as_words(text):
    return np.unique(re.findall(rb"[a-z\x80-\xff]+", text.lower()), return_inverse=True)[1]


def bible_words():
    return as_words(bible())


def spanish():
    return as_integers(joined("/usr/share/games/fortunes/es", "*.u8", 2_000_000))


def python_code():
    return as_integers(joined(sysconfig.get_path("stdlib"), "*.py", 2_000_000))


def proteins():
    codes = ct.read(DOC / "mmseqs2/example-data/DB.fasta.gz").codes
    return codes[codes < 20][:2_000_000].astype(int)


def against_kneser_ney(name, x, orders, max_nodes=None):
    k, cut = int(x.max()) + 1, len(x) * 9 // 10
    model = ct.fit(x[:cut], ct.CrossValidated(max_nodes=max_nodes), alphabet=range(k))
    ours = model.log_loss(x[cut:], past=x[:cut])
    positions = np.arange(len(x))
    contexts, cells = context_numbers(x, positions == 0, max(orders)), []
    for discounts in ([0.8, 0.9], [None]):
        (bits, size), order = min(
            (kneser_ney(x, k, positions < cut, contexts[: r + 1], discount), r)
            for r in orders
            for discount in discounts
        )
        cells.append(f"{bits:.3f} ({order}; {size:,})")
    print(f"| {name} | {ours:.3f} ({len(model.tree):,}) | {' | '.join(cells)} |", flush=True)


def bible_text():
    against_kneser_ney("Bible letters", bible_letters(), range(5, 10))
    against_kneser_ney("The same, with `max_nodes=10**7`", bible_letters(), [8], 10**7)
    against_kneser_ney("Bible words", bible_words(), range(1, 5))


def other_text():
    against_kneser_ney("Spanish quotations, bytes", spanish(), range(4, 11))
    against_kneser_ney("Python's library, bytes", python_code(), range(4, 17, 2))
    against_kneser_ney("A protein database", proteins(), [0, 1, 2, 4, 6, 8])
    against_kneser_ney("The GPL, bytes", as_integers((LICENCES / "GPL-3").read_bytes()), range(2, 9))
    manual = joined("/usr/share/perl", "5.*.0/pod/perldiag.pod", 1_000_000)
    against_kneser_ney("Perl's list of diagnostics, bytes", as_integers(manual), range(4, 17, 2))


def unseen_text():
    """Inputs on which nothing was tuned."""
    headers = joined("/usr/include/linux", "*.h", 1_000_000)
    against_kneser_ney("Linux's headers, bytes", as_integers(headers), range(4, 17, 2))
    modules = joined("/usr/share/perl", "5.*.0/*.pm", 1_000_000)
    against_kneser_ney("Perl's modules, bytes", as_integers(modules), range(4, 17, 2))
    manual = joined("/usr/share/perl", "5.*.0/pod/perldiag.pod", 1_000_000)
    against_kneser_ney("Perl's list of diagnostics, words", as_words(manual), range(1, 7))
    quotations = joined("/usr/share/games/fortunes/es", "*.u8", 2_000_000)
    against_kneser_ney("Spanish quotations, words", as_words(quotations), range(1, 7))


def families():
    """600 families of 10 proteins of 350 residues, a tenth of them mutated, and one more of each to predict."""
    rng = np.random.default_rng(0)
    x = np.repeat(rng.integers(20, size=(600, 350)), 11, 0)
    x = np.where(rng.random(x.shape) < 0.1, rng.integers(20, size=x.shape), x)
    for method in (ct.CrossValidated(), ct.CrossValidated(max_nodes=300_000), ct.Markov(5)):
        model = ct.fit(np.delete(x, np.s_[::11], 0), method)
        print(f"{method}: {model.log_loss(x[::11]):.3f} bits with {len(model.tree):,} nodes", flush=True)


def lmplz(path, order, repeats=3):
    """The time to estimate a model and write it nowhere."""
    options = ["-o", order, "-S", "2G", "--discount_fallback", "--text", path, "--arpa", os.devnull]
    return process(os.environ["LMPLZ"], *options, repeats=repeats)[0]


def as_tokens(letters):
    spaced = bytearray(b" " * 2 * len(letters))
    spaced[::2] = letters.replace(b" ", b"_")
    return bytes(spaced) + b"\n"


def kenlm():
    header()
    letters = as_letters(bible())
    with TemporaryDirectory() as folder:
        for name, x, text, order in [
            ("Bible letters", bible_letters(), as_tokens(letters), 9),
            ("Bible words", bible_words(), letters + b"\n", 5),
        ]:
            (path := Path(folder, "tokens.txt")).write_bytes(text)
            ours = best(lambda x=x: ct.fit(x, ct.CrossValidated()), 4)
            tracemalloc.start()
            ct.fit(x, ct.CrossValidated())
            room = tracemalloc.get_traced_memory()[1] / len(x)
            tracemalloc.stop()
            row(
                f"{name}, {room:.0f} bytes a symbol allocated",
                ours,
                f"lmplz -o {order}",
                lmplz(path, order),
                "2x",
            )


def large_text(has_lines=False):
    """Ten times the Bible's letters: the words of the Python packages that are installed, with their lines or not."""
    text = joined(Path(np.__file__).parents[1], "**/*.py", 100_000_000)
    if has_lines:
        text = re.sub(rb" ?\n[ \n]*", b"\n", re.sub(rb"[^a-z\n]+", b" ", text.lower()))
    return (text if has_lines else as_letters(text))[: 10 * len(bible_letters())]


def kenlm_large():
    """Whole commands."""
    header()
    with TemporaryDirectory() as folder:
        plain, tokens, saved = (Path(folder, name) for name in ("plain.txt", "tokens.txt", "model.json"))
        for layout, letters in {"one line": large_text(), "many lines": large_text(has_lines=True)}.items():
            plain.write_bytes(letters + b"\n")
            tokens.write_bytes(as_tokens(letters))
            for symbols, theirs, order in [("characters", tokens, 9), ("words", plain, 5)]:
                options = ["--symbols", symbols, "--method", "cross-validated", "-o", saved]
                ours = process(COMMAND, "fit", plain, *options)[0]
                name = f"{len(letters):,} letters in {layout}, as {symbols}"
                row(name, ours, f"lmplz -o {order}", lmplz(theirs, order), "2x")


def memory():
    """Bytes a symbol at the peak of the whole command, beyond the peak of `fit --example`."""
    base = process(COMMAND, "fit", "--example")[1]
    with TemporaryDirectory() as folder:
        for name, letters in {"The Bible": as_letters(bible()), "Ten times as much": large_text()}.items():
            (path := Path(folder, "plain.txt")).write_bytes(letters + b"\n")
            for symbols, size in {"characters": len(letters), "words": len(letters.split())}.items():
                peak = process(COMMAND, "fit", path, "--symbols", symbols, "--method", "cross-validated")[1]
                print(f"{name}, as {symbols}: {peak / 1e9:.2f} GB, {(peak - base) / size:.0f} bytes a symbol")


def long_runs():
    header()
    x = ("0" * 2000 + "1") * 5000
    models = [ct.fit(x) for _ in range(3)]  # a fresh one each time, so that its smoothing is timed too
    scoring = best(lambda: models.pop().score(x).accuracy, 3)
    row("Scoring runs of 2,000, with the accuracy", scoring, "the fit", best(lambda: ct.fit(x), 3), "1x")


def saved_model():
    """Load the model of the Bible's words, and score its last 100 kB."""
    header()
    letters = as_letters(bible())
    with TemporaryDirectory() as folder:
        whole, part, saved = (Path(folder, name) for name in ("whole.txt", "part.txt", "model.json"))
        whole.write_bytes(letters)
        part.write_bytes(letters[letters.index(b" ", -100_000) :])
        ct.save(ct.fit(ct.read(whole, symbols="words"), ct.CrossValidated()), saved)
        row(
            "`score` with the model of the Bible's words",
            process(COMMAND, "score", saved, part)[0],
            target="0.6 s",
        )


def small():
    print("| Data | Default | CrossValidated | Best chain, add-½ (order) | Default's tree, add-½ |")
    for name, options in [("pewee.txt", {}), ("mvad.csv", {"columns": "Jul.93:Jun.99"}), ("sp500.txt", {})]:
        data = ct.read(DATA / name, **options)
        k, rows = len(data.alphabet), data.codes.reshape(len(data), -1)[:, 1:].astype(int)
        cut = (len(rows) if len(rows) > 1 else rows.size) * 9 // 10
        training, held, past = (
            (rows[:cut], rows[cut:], None) if len(rows) > 1 else (rows[0, :cut], rows[0, cut:], rows[0, :cut])
        )
        x, positions = rows.ravel(), np.arange(rows.size)
        models = [ct.fit(training, method, alphabet=range(k)) for method in (None, ct.CrossValidated())]
        is_training, contexts = (
            positions < training.size,
            context_numbers(x, positions % rows.shape[1] == 0, 10),
        )
        chain, order = min((add_half(x, k, is_training, context), r) for r, context in enumerate(contexts))
        nodes = models[0].laws.walker.locate(data.codes, 0, len(data.codes))[data.codes < k].astype(int)
        ours = " | ".join(f"{model.log_loss(held, past=past):.4f}" for model in models)
        print(f"| {name} | {ours} | {chain:.4f} ({order}) | {add_half(x, k, is_training, nodes):.4f} |")


if __name__ == "__main__":
    losses = bible_text, other_text, unseen_text, families, small
    for section in (*losses, kenlm, kenlm_large, memory, long_runs, saved_model):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
