"""Every `python` and `sh` block of the manual runs, page by page and in order, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

import contexttree as ct

BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if BLOCK.search(page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"__name__": "example"}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            shell = subprocess.run(
                ["bash", "-e", "-c", code], stdin=subprocess.DEVNULL, capture_output=True, text=True
            )
            assert shell.returncode == 0, f"{code}\n{shell.stderr}"


def test_the_reference_lists_every_public_name():
    listed = set(
        re.findall(r"^::: contexttree\.(\S+)", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE)
    )
    public = {*ct.__all__, *(f"plot.{name}" for name in ct.plot.__all__)}
    assert public - listed == {"plot", "START", "GAP"}
