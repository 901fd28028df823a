"""Every `python` and `sh` block of the manual runs, page by page and in order, in an empty folder.

A `text` block is a stretch of what the block before it printed. Spacing is free, and `…` or `...` stands for any text.
A page may name any file in `support.PUBLIC`, and may run Debian's `bible`.
"""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from support import PUBLIC, ROOT, outside

import contexttree as ct

BLOCK = re.compile(r"^```(python|sh|text)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
    if BLOCK.search(page.read_text("utf-8"))
]


def shows(printed, quoted):
    """Whether the quoted text is in the output, beginning and ending with whole words."""
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    pattern = re.sub(r"\s*(…|\.\.\.)\s*", "...", quoted)
    return doctest.OutputChecker().check_output(f"^... {pattern} ...$", f"^ {printed} $", flags)


def provide_for(blocks):
    code = "\n".join(code for language, code in blocks if language != "text")
    for name in PUBLIC.keys() & set(re.findall(r"[\w.-]+", code)):
        shutil.copyfile(outside(name), name)
    if re.search(r"^bible ", code, re.MULTILINE) and not shutil.which("bible"):
        pytest.skip("bible is not here")
    if re.search(r"\.mid\b", code):
        pytest.importorskip("symusic")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setenv("COLUMNS", "100")
    blocks = BLOCK.findall(page.read_text("utf-8"))
    provide_for(blocks)
    names, printed = {"__name__": "example"}, ""
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            printed = capsys.readouterr().out
            plt.close("all")
        elif language == "sh":
            shell = subprocess.run(["bash", "-e", "-c", code], stdin=subprocess.DEVNULL, capture_output=True)
            assert shell.returncode == 0, f"{code}\n{shell.stderr.decode()}"
            printed = shell.stdout.decode(errors="replace")
        else:
            assert shows(printed, code), f"The page shows:\n{code}\nThe block before it printed:\n{printed}"


def test_a_quotation_must_be_true():
    printed = "Loss  1.25 bits\nε  12\nA  7\n"
    assert all(shows(printed, quoted) for quoted in (printed, "ε 12\n", "Loss 1.2... bits\n...\nA 7\n"))
    assert not any(
        shows(printed, quoted) for quoted in ("Loss 1.2\n", "2\n", "A 7\nε 12\n", "Loss 1.25 bits\nA 7\n")
    )


def test_no_test_file_imports_another():
    files = ROOT.glob("tests/**/*.py")
    assert not [
        file.name for file in files if re.search(r"^(from|import) test_", file.read_text("utf-8"), re.M)
    ]


def test_the_reference_lists_every_public_name():
    listed = set(
        re.findall(
            r"^::: contexttree\.(?:views\.)?(\S+)", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE
        )
    )
    public = {*ct.__all__, *(f"plot.{name}" for name in ct.plot.__all__)}
    assert public - listed == {"plot", "START", "GAP", "END"}


def test_every_public_signature_can_be_read():
    """Editors and notebooks evaluate the annotations, and a name that is imported only for mypy would stop them."""
    things = [getattr(module, name) for module in (ct, ct.plot) for name in module.__all__]
    members = [member for kind in filter(inspect.isclass, things) for _, member in inspect.getmembers(kind)]
    functions = list(filter(inspect.isfunction, things + members))
    assert {ct.save, ct.Table.to_pandas} <= set(functions)
    for function in functions:
        inspect.signature(function)
