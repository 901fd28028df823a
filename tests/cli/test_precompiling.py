"""The process that compiles the everyday kernels during a first command."""

import subprocess
import sys

from contexttree.cli import precompiling


def test_it_starts_once_and_only_with_a_spare_core(monkeypatch, tmp_path):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: "a process")
    monkeypatch.setenv("CONTEXTTREE_THREADS", "1")
    assert precompiling.start() is None
    monkeypatch.setenv("CONTEXTTREE_THREADS", "2")
    assert [precompiling.start(), precompiling.start()] == ["a process", None]


def test_after_it_everyday_commands_compile_nothing(monkeypatch, tmp_path):
    cache = tmp_path / "cache"
    monkeypatch.setattr("numba.config.CACHE_DIR", str(cache))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(cache))
    monkeypatch.setenv("CONTEXTTREE_THREADS", "2")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "numpy.py").write_text("raise SystemExit(3)")  # a user's own file is never imported
    assert precompiling.start().wait() == 0
    (tmp_path / "numpy.py").unlink()
    kernels = set(cache.rglob("*.nbc"))
    for line in [
        "fit --example -o model.json",
        "sample model.json 100000 -o new.fa",
        "score model.json new.fa",
        "path --example",
        "posterior --example",
        "compress new.fa -o new.ctz",
    ]:
        subprocess.run([sys.executable, "-m", "contexttree", *line.split()], check=True, capture_output=True)
        assert set(cache.rglob("*.nbc")) == kernels, line
