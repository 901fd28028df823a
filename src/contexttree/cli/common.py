"""What the commands share: their input files, reading options and output."""

import csv
import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import contexttree as ct
from contexttree.cli.display import TerminalDisplay
from contexttree.errors import OptionError
from contexttree.io.files import replacing
from contexttree.io.options import ReadOptions
from contexttree.runtime import progress


@dataclass(frozen=True, kw_only=True)
class ReadFlags(ReadOptions):
    """On the command line a list is one word with commas."""

    alphabet: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    missing: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    bins: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None  # type: ignore[assignment]
    columns: str | None = None

    def __post_init__(self) -> None:
        if self.separator in ("\\t", "tab"):  # a real one is hard to type
            object.__setattr__(self, "separator", "\t")
        super().__post_init__()


@dataclass(frozen=True, kw_only=True)
class CountFlags:
    """What to count.

    Args:
        example: Use the genome of phage lambda, which ships with the package.
        max_depth: The longest context allowed, or inf. By default the method's own limit, if it has one.
        boundary: start uses every symbol; condition skips the first max-depth of each sequence.
    """

    example: bool = False
    max_depth: float | None = None
    boundary: Literal["start", "condition"] | None = None


Counting = Annotated[CountFlags | None, Parameter(name="*")]
Output = Annotated[Path | None, Parameter(alias="-o")]
Json = Annotated[bool, Parameter(name="--json", help="Print JSON instead of text.")]
Reading = Annotated[ReadFlags | None, Parameter(name="*", group="Reading the data")]


def begin(inputs: Sequence[str], output: Path | None) -> None:
    """Before any work: show progress, and refuse an output that is doomed or would destroy an input."""
    progress.display = TerminalDisplay()
    if output is None:
        return
    if output.is_dir() or not output.resolve().parent.is_dir():
        raise OptionError(
            f"cannot write {output}: {'it is a folder' if output.is_dir() else 'its folder does not exist'}"
        )
    if output.is_file() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise OptionError(f"{output} is also an input, and would be lost: choose another output")


def read_data(files: Sequence[str], reading: ReadOptions | None, like: Any = None) -> Any:
    if not files and sys.stdin.isatty():
        raise OptionError("give one or more files, or pipe the data in")
    options = (reading or ReadOptions()).given()
    if "," in options.get("alphabet", ""):
        options["alphabet"] = _items(options["alphabet"])
    if "missing" in options:
        options["missing"] = _items(options["missing"])
    if bins := options.get("bins"):
        options["bins"] = int(bins) if bins.isdecimal() else bins.strip(",").split(",")
    return ct.read(list(files) or "-", like=like, **options)


def load_data(
    files: Sequence[str], output: Path | None, counting: CountFlags | None, reading: ReadOptions | None
) -> tuple[Any, dict[str, Any]]:
    """The data, and the options to count it with."""
    flags = counting or CountFlags()
    files = [*files, *[str(ct.example())] * flags.example]
    begin(files, output)
    depth = flags.max_depth
    options = {
        "max_depth": int(depth) if depth is not None and depth.is_integer() else depth,
        "boundary": flags.boundary,
    }
    return read_data(files, reading), {name: value for name, value in options.items() if value is not None}


def emit(result: str | bytes, output: Path | None = None) -> None:
    """Write to a file or to standard output, in UTF-8 wherever we run."""
    content = f"{result}\n".encode(errors="backslashreplace") if isinstance(result, str) else result
    if output is None:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    else:
        with replacing(output) as file:
            file.write(content)


def as_json(report: Any) -> str:
    return json.dumps(report, allow_nan=False)


def parse_past(text: str | None, source: Any) -> Any:
    """Characters where the symbols are such, and otherwise a list separated by commas or spaces."""
    if text is None:
        return None
    alphabet = source.alphabet
    options = source.fitting.data.origin.options if isinstance(source, ct.Model) else {}
    text = text.lower() if options.get("fold_case") else text
    text = text.upper() if options.get("molecule", "none") != "none" else text
    if options.get("symbols") == "bytes":
        return text.encode()
    if alphabet.edges:
        with suppress(ValueError):  # it may name the bins
            return list(map(float, text.replace(",", " ").split()))
    readings = [list(text)] * alphabet.is_characters + [text.split(), _items(text)]
    # If none is right, the one with the fewest strangers gives the most helpful error.
    return min(
        readings, key=lambda symbols: sum(alphabet.code(s) is None for s in symbols) / (len(symbols) or 1)
    )


def _items(text: str) -> list[str]:
    """A list separated by commas, in which an item may be quoted."""
    return next(csv.reader([text.replace("\n", " ")], skipinitialspace=True))
