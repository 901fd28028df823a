"""Every function and command on inputs that nothing was tuned to, at a size and at ten times that size.

    python benchmarks/sweep.py [functions] [commands] [SIZE]

A cell has the nanoseconds a symbol at the larger size, and how many times longer that took than the smaller.
"""

import pickle
import re
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import DOC, best

import contexttree as ct

SIZE = next((int(word) for word in sys.argv[1:] if word.isdigit()), 1_000_000)


def head(data, n):
    return data[: int(data.starts.searchsorted(n))]


def inputs(n):
    code = " ".join(
        path.read_text("latin-1")
        for path in sorted(Path(sysconfig.get_path("stdlib")).glob("**/*.py"))[:3000]
    )
    sessions = ct.random_source(8, 200, concentration=0.3, rng=0).sample(n, rng=0).reshape(-1, 10)
    deep = ct.Renewal(lambda gap: (gap == 300) / 2 + (gap <= 50) / 100).sample(n, rng=0)
    return {
        "Proteins": head(ct.read(DOC / "mmseqs2/example-data/DB.fasta.gz"), n),
        "FASTQ reads": head(ct.read(sorted(DOC.glob("bowtie2/examples/reads/*.fq.gz"))), n),
        "Sequences of 10": ct.Sequences(sessions),
        "Words of code": ct.Sequences([re.findall(r"\w+", code[: 15 * n])[:n]]),
        "Depth 300": ct.Sequences([deep]),
    }


def jobs(data, folder):
    n, saved, raw = data.summary.symbols, Path(folder, "model.json"), data.codes.tobytes()[: len(data.codes)]
    model, keys = ct.fit(data), np.random.default_rng(0).integers(2**63, size=n)
    one = ct.Sequences([np.concatenate(list(data)) if len(data) < 50_000 else data.codes], None)
    ct.save(model, saved)
    packed = ct.compress(raw)
    methods = (
        ct.BIC(),
        ct.Context(),
        ct.KT(),
        ct.MAP(),
        ct.Certified(),
        ct.Slope(),
        ct.CrossValidated(),
        ct.Markov(),
    )
    return {
        "Baseline: NumPy sorts as many keys": lambda: np.sort(keys),
        **{f"`fit`, `{method}`": lambda method=method: ct.fit(data, method) for method in methods},
        "`penalty_path` to 0.5": lambda: ct.penalty_path(data, min_scale=0.5),
        "`posterior`, `top(3)`": lambda: ct.posterior(data).top(3),
        "`stability` of BIC, 10 times": lambda: ct.stability(data, ct.BIC(), resamples=10, rng=0),
        "`change_point`": lambda: ct.change_point(one),
        "`CTW.update`": lambda: ct.CTW(data.alphabet).update(data),
        "`smoothed`": lambda: pickle.loads(pickle.dumps(model)).smoothed(),
        "`log_loss`": lambda: model.log_loss(data),
        "`score`, with accuracy": lambda: model.score(data).accuracy,
        "`predict`, top 3": lambda: model.predict(data, top=3),
        "`sample`": lambda: model.sample(n, rng=0),
        "`intervals`": model.intervals,
        "`entropy_rate`": lambda: pickle.loads(pickle.dumps(model)).entropy_rate(),
        "`print`": lambda: str(model),
        "`save`": lambda: ct.save(model, saved),
        "`load`": lambda: ct.load(saved),
        "`compress`": lambda: ct.compress(raw),
        "`decompress`": lambda: ct.decompress(packed),
    }


def timed(job):
    """None if the job is refused, as when it passes a limit."""
    try:
        first = best(job, 1)
        return first if first > 1 else min(first, best(job, 2))
    except ct.ContextTreeError as error:
        print(error, file=sys.stderr)


def functions():
    small, large, rows = inputs(SIZE // 10), inputs(SIZE), {}
    for name, data in large.items():
        with TemporaryDirectory() as one, TemporaryDirectory() as other:
            shorter = jobs(small[name], one)
            for title, job in jobs(data, other).items():
                before, after = timed(shorter[title]), timed(job)
                cell = (
                    f"{1e9 * after / data.summary.symbols:,.0f} ({after / before:.0f}x)"
                    if before and after
                    else "refused"
                )
                rows.setdefault(title, []).append(cell)
                print(name, title, cell, file=sys.stderr)
    for title, cells in {"": large, "---": ["---"] * len(large), **rows}.items():
        print("|", " | ".join([title, *cells]), "|")


if __name__ == "__main__":
    functions()
