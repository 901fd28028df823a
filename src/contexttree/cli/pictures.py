"""Any command that can draw does so when its output is named like a picture."""

from pathlib import Path
from typing import TYPE_CHECKING

import contexttree as ct
from contexttree.cli.common import require_file
from contexttree.cli.outputs import suffix_of
from contexttree.errors import OptionError, needs_extra
from contexttree.views.plot.formats import PICTURES

if TYPE_CHECKING:
    from contexttree.views.plot.canvas import Axes, Figure


def wants_picture(output: Path | None, json: bool = False, width: float | None = None) -> bool:
    """Ask before any work: a missing matplotlib is then reported at once."""
    if suffix_of(output) not in PICTURES:
        if width is not None:
            raise OptionError("--width is that of a picture: give -o a .png, .svg or .pdf file")
        return False
    if json:
        raise OptionError(f"{output} is named like a picture, and --json asks for text: choose one")
    with needs_extra("plot", "drawing a picture"):
        import matplotlib
    matplotlib.use("agg")  # no window, whatever the user's settings
    require_file(output, "a picture")
    return True


def emit_picture(picture: Axes | Figure, output: Path | None) -> None:
    from contexttree.views.plot.canvas import figure_of, plt

    assert output is not None
    ct.plot.save(picture, output)
    plt.close(figure_of(picture))
