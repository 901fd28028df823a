"""What all pictures share: their axes, their handling of users' text, and their files."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from contexttree.errors import needs_extra, require_choice
from contexttree.io.files import Place, replacing
from contexttree.render.colours import GREY
from contexttree.render.words import printable

with needs_extra("plot", "drawing a picture"):
    import matplotlib.pyplot as plt
    from matplotlib import font_manager
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["Axes", "Figure", "plt"]

FORMATS = (".png", ".svg", ".pdf")
POINTS = 2000
"""The most that a curve needs: more would not show."""


def axes(ax: Axes | None, width: float = 6.4, height: float = 3.8) -> Axes:
    """The given axes, or new ones of this size in inches."""
    if ax is None:
        ax = plt.figure(figsize=(width, height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(which="both", color=GREY, labelsize=9)
    return ax


def title(ax: Axes, text: str, **style: Any) -> None:
    ax.set_title(literal(text), loc="left", fontsize=10.5, **style)


def literal(text: str) -> str:
    """Text that matplotlib draws as it is: no formula, and an escape for a character that the fonts lack."""
    known = _characters(tuple(plt.rcParams["font.family"]))
    return "".join(c if ord(c) in known else ascii(c)[1:-1] for c in printable(text)).replace("$", r"\$")


@cache
def _characters(families: tuple[str, ...]) -> frozenset[int]:
    files = (font_manager.findfont(font_manager.FontProperties(family=[name])) for name in families)
    return frozenset(point for file in files for point in font_manager.get_font(file).get_charmap())


def extremes(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The indices of the least and greatest value between each two edges: thinning that keeps every peak."""
    spans = [(low, values[low:high]) for low, high in zip(edges, edges[1:], strict=False) if low < high]
    return np.unique([low + end for low, span in spans for end in (span.argmin(), span.argmax())]).astype(int)


def save(picture: Axes | Figure, path: Place) -> None:
    """Write a picture as PNG, SVG or PDF, by the file's extension, whole or not at all."""
    suffix = Path(path).suffix.lower()
    require_choice("a picture's extension", suffix, FORMATS)
    figure: Any = picture.figure
    with replacing(path) as file:
        figure.figure.savefig(file, format=suffix[1:], dpi=150)
