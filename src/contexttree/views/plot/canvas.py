"""What all pictures share: their axes, their handling of users' text, and their files."""

import math
import textwrap
from collections.abc import Callable, Iterable
from functools import cache, wraps
from itertools import pairwise
from numbers import Real
from pathlib import Path
from types import UnionType
from typing import Any, cast

import numpy as np

from contexttree.data.words import printable
from contexttree.errors import OptionError, needs_extra, require_choice
from contexttree.reading.files import Place
from contexttree.runtime.writing import replacing
from contexttree.views.colours import GREY
from contexttree.views.plot.formats import PICTURES

with needs_extra("plot", "drawing a picture"):
    import matplotlib.pyplot as plt
    from matplotlib import font_manager
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection, PolyCollection
    from matplotlib.figure import Figure
    from matplotlib.patches import Rectangle
    from matplotlib.transforms import ScaledTranslation

__all__ = ["Axes", "Figure", "LineCollection", "PolyCollection", "Rectangle", "plt"]

PAGE = 180 / 25.4
"""Inches: the width of a journal's page, within its margins."""

POINTS = 2000
"""The most that a curve needs: more would not show."""


_FALLBACKS = (
    "Noto Sans CJK JP",
    "WenQuanYi Micro Hei",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Malgun Gothic",
)


def picture[**P, R](draw: Callable[P, R]) -> Callable[P, R]:
    """Draw with the fonts for other scripts that are installed, and never hand users' text to TeX."""

    @wraps(draw)
    def with_settings(*arguments: P.args, **options: P.kwargs) -> R:
        installed = {font.name for font in font_manager.fontManager.ttflist}
        families = [*plt.rcParams["font.family"], *(name for name in _FALLBACKS if name in installed)]
        plt.get_backend()  # settling it turns on a notebook's display, which the context would undo
        with plt.rc_context({"font.family": families, "text.usetex": False, "text.parse_math": True}):
            return draw(*arguments, **options)

    return with_settings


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
    return _drawable(text).replace("$", r"\$")


def width_of(text: str, size: float) -> float:
    """In inches, near enough to lay out columns."""
    families = tuple(plt.rcParams["font.family"])
    return sum(_advance(families, character) for character in _drawable(text)) * size / 72


def _drawable(text: str) -> str:
    known = _fonts(tuple(plt.rcParams["font.family"]))
    return "".join(c if ord(c) in known else ascii(c)[1:-1] for c in printable(text))


@cache
def _fonts(families: tuple[str, ...]) -> dict[int, str]:
    """For each character that can be drawn, the first file that has it."""
    files = [font_manager.findfont(font_manager.FontProperties(family=[name])) for name in families]
    return {point: file for file in reversed(files) for point in font_manager.get_font(file).get_charmap()}


@cache
def _advance(families: tuple[str, ...], character: str) -> float:
    font = font_manager.get_font(_fonts(families)[ord(character)])
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100


def wrap(text: str, size: float, width: float) -> list[str]:
    """Lines of at most `width` inches. A word that is longer than a line is broken."""
    if not text:
        return []
    letters = max(int(len(text) * width / width_of(text, size)), 1) + 4
    while True:
        lines = textwrap.wrap(text, letters, break_on_hyphens=False)
        if letters == 1 or all(width_of(line, size) <= width for line in lines):
            return lines
        letters -= 1


def inches(width: float) -> float:
    """From a width in millimetres, as journals give them."""
    if not isinstance(width, Real) or not 50 <= width <= 1000:
        raise OptionError(f"width is in millimetres, from 50 to 1,000 (a column has about 85), not {width!r}")
    return float(width) / 25.4


def figure_width(width: float | None, ax: Axes | None, default: float) -> float:
    """In inches: the millimetres that were asked for, or else the default."""
    if width is None:
        return default
    if ax is not None:
        raise OptionError("give a width or axes to draw on, not both")
    return inches(width)


def key_below(ax: Axes, handles: list[Any], names: list[str], size: float, room: float) -> float:
    """A legend under the axis label, in as many columns as fit in `room` inches. Returns its height in points."""
    columns = max(int(room / (max(width_of(name, size) for name in names) + 2.4 * size / 72)), 1)
    ax.legend(
        handles,
        [literal(name) for name in names],
        ncols=columns,
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -35 / 72, ax.figure.dpi_scale_trans),
        frameon=False,
        fontsize=size,
        borderpad=0,
        borderaxespad=0,
        handlelength=1,
        handletextpad=0.4,
        columnspacing=1,
    )
    return 1.5 * size * math.ceil(len(names) / columns)


def require_kind(given: object, kind: type | UnionType, picture: str, wanted: str) -> None:
    if not isinstance(given, kind):
        raise OptionError(f"{picture} takes {wanted}, not a {type(given).__name__}")


def require_all[R](given: R | Iterable[R], kind: type[R], picture: str, wanted: str) -> list[R]:
    """One of this kind, or several."""
    several = list(given) if isinstance(given, Iterable) and not isinstance(given, kind) else [given]
    for one in several:
        require_kind(one, kind, picture, wanted)
    return cast(list[R], several)


def extremes(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The indices of the least and greatest value between each two edges: thinning that keeps every peak."""
    spans = [(low, values[low:high]) for low, high in pairwise(edges) if low < high]
    return np.unique([low + end for low, span in spans for end in (span.argmin(), span.argmax())]).astype(int)


def save(picture: Axes | Figure, path: Place) -> None:
    """Write a picture as PNG, SVG or PDF, by the file's extension, whole or not at all.

    A PDF embeds its fonts as TrueType. A PNG has 200 dots an inch.

    Args:
        picture: What any function of `ct.plot` returned, or a whole figure.
        path: The file to write or replace.

    Raises:
        OptionError: The extension is none of those three.

    Examples:
        >>> ct.plot.save(ct.plot.tree(ct.slides_source()), "tree.svg")
    """
    suffix = Path(path).suffix.lower()
    require_choice("a picture's extension", suffix, PICTURES)
    figure = figure_of(picture)
    # Publishers refuse matplotlib's default, Type 3 fonts.
    with replacing(path) as file, plt.rc_context({"pdf.fonttype": 42}):
        figure.savefig(file, format=suffix[1:], dpi=200, metadata={"Creator": "contexttree"})


def figure_of(picture: Axes | Figure) -> Figure:
    """The whole figure, even of axes in a subfigure."""
    require_kind(picture, Axes | Figure, "save", "what a function of ct.plot returned")
    return cast(Figure, cast(Figure, picture.figure).figure)
