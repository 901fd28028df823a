"""The command line. Nothing heavy is imported until a command needs it, so that help is instant."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from cyclopts import App, CycloptsError, Parameter

from contexttree.cli.display import TerminalDisplay
from contexttree.cli.outputs import guarding
from contexttree.errors import ContextTreeError, OptionError
from contexttree.runtime import scratch

_STOPS = {"SIGINT": b"interrupted", "SIGTERM": b"terminated", "SIGHUP": b"hung up"}

app = App(
    name="contexttree",
    help="Learn how much of the past matters in a sequence of symbols.",
    help_epilogue="-o replaces only an earlier result of the same kind; with --force, any file but an input.",
    help_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
    exit_on_error=False,
    print_error=False,
)
for verb, purpose in {
    "fit": "Choose a context tree for some data.",
    "count": "Count data of any size, to add to later or to fit many times.",
    "show": "Print a saved model, or draw it.",
    "explain": "Say why a node of a saved model was split, or was not.",
    "contexts": "List the contexts of a saved model, with their counts and laws.",
    "sample": "Draw new sequences, or whole cases, from a saved model.",
    "score": "Measure how well a saved model predicts new data.",
    "goodness-of-fit": "Test a saved model against longer memory, and name the pasts that it gets wrong.",
    "predict": "Give the likeliest next symbols after a past.",
    "coefficients": "List the effects of the covariates in each context of a saved model, or draw them.",
    "covariate-test": "Test whether a covariate matters, given the context and the others.",
    "forecast": "Give the law of each of the next symbols after a past.",
    "impute": "Fill the gaps of some data from both sides.",
    "path": "List every tree that BIC chooses as its scale falls.",
    "compare": "Compare methods by their trees and their held-out log-loss.",
    "posterior": "List the likeliest trees, with their posterior probabilities.",
    "stability": "Show how often each split is found in half the data and confirmed by the rest.",
    "changes": "Find where each sequence changes its source, and its islands.",
    "classify": "Tell groups of sequences apart, with a model for each.",
    "cluster": "Find types of sequence, with a context tree for each.",
    "distance": "Measure the distance between every two files, and join them in a tree.",
    "test": "Test whether samples share one source.",
    "study": "Measure by simulation how often each method finds the true tree.",
    "deviation": "Follow how far a frequency strays from a model's law, as data comes in.",
    "compress": "Compress a file with a mixture of context trees.",
    "decompress": "Restore a file that compress made.",
}.items():
    module = verb.replace("-", "_")
    app.command(
        f"contexttree.cli.commands.{module}:{module}", name=verb, help=purpose, sort_key=len(list(app))
    )


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. Whatever a user can cause ends in one line."""
    words, force = _take_force(list(sys.argv[1:] if arguments is None else arguments))
    try:
        with guarding(force):
            app(words)
        sys.stdout.flush()
    except CycloptsError as error:
        return _fail(" ".join(str(error).split()), 2)
    except BrokenPipeError:  # the reader has seen enough, as with `| head`
        return 141
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except OptionError as error:
        return _fail(_as_typed(error, words))
    except (ContextTreeError, ImportError) as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("there is not enough memory: use less data, or set --max-depth")
    return 0


def run() -> None:
    """The process around `main`."""
    gc.disable()  # Numba's start-up makes many objects and little garbage; collecting doubles its time
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its own take time to start, and then fight ours
    TerminalDisplay.owns_process = True
    for stop in signal.Signals:
        if stop.name in _STOPS and signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, _stop)
    try:
        # Always buffered: under PYTHONUNBUFFERED a write may take only some of its bytes, and not say so.
        sys.stdout = open(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
    except OSError:
        sys.exit(_fail("standard output is closed"))
    if status := main():
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or output that failed would be tried again at exit
    gc.freeze()  # nor is any of it worth collecting at exit
    sys.exit(status)


def _take_force(words: list[str]) -> tuple[list[str], bool]:
    """--force belongs to every command, so none declares it."""
    end = words.index("--") if "--" in words else len(words)
    options = [word for word in words[:end] if word != "--force"]
    return options + words[end:], len(options) < end


def _as_typed(error: OptionError, words: Sequence[str]) -> str:
    """The library says max_depth where the user wrote --max-depth."""
    if error.option is not None:
        flags = {word.partition("=")[0] for word in words}
        name = error.option.replace("_", "-")
        for flag in (
            f"--markov-{name}",
            f"--{name}",
        ):  # --order is a table's column, so a chain's has a prefix
            if flag in flags:
                return str(error).replace(error.option, flag, 1)
    return str(error)


def _stop(number: int, _: object) -> None:
    """Stop at once, even inside the compiler, where an exception would be swallowed."""
    scratch.remove_all()
    with suppress(OSError):  # the terminal may be gone
        os.write(2, b"\n\x1b[?25h" if os.isatty(2) else b"")  # a progress bar hides the cursor
        os.write(2, b"contexttree: %s\n" % _STOPS[signal.Signals(number).name])
    os._exit(128 + number)


def _fail(message: str, status: int = 1) -> int:
    from contexttree.data.words import printable

    print(f"contexttree: {printable(message)}", file=sys.stderr)
    return status
