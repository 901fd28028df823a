"""Distances as a heat map, ordered by their dendrogram."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from contexttree.analysis.groups.distances.matrix import MAX_ITEMS, Distances
from contexttree.data.words import show_symbol
from contexttree.errors import DataError, require_choice
from contexttree.views.colours import INK
from contexttree.views.names import abbreviate
from contexttree.views.plot.canvas import Axes, LineCollection, axes, literal, picture, width_of

_NAMED = 50
_NUMBERED = 12


@picture
def distances(
    matrix: Distances | ArrayLike,
    names: Iterable[object] | None = None,
    *,
    linkage: str = "average",
    ax: Axes | None = None,
) -> Axes:
    """A square matrix of distances, with its rows and columns in the order of the dendrogram beside it.

    Args:
        matrix: What `distances` returns, or any symmetric matrix with nothing negative, of up to 5,000 rows.
            An infinite distance is drawn grey.
        names: One for each row. By default their numbers, from 1.
        linkage: How to join clusters: "average", "weighted", "single" or "complete".
        ax: Where to draw. By default, in a new figure.

    Returns:
        The Axes.

    Raises:
        DataError: The matrix is not one of distances, or the names do not match it.

    Examples:
        >>> ax = ct.plot.distances(ct.distances({"x": "ab" * 9, "y": "aab" * 9, "z": "abb" * 9}))
    """
    require_choice("linkage", linkage, ("average", "weighted", "single", "complete"))
    meaning = "distance"
    if isinstance(matrix, Distances):
        names = matrix.names if names is None else names
        meaning, matrix = matrix.meaning, matrix.matrix
    matrix = _checked(matrix)
    size = len(matrix)
    whole = dict(enumerate(map(str, range(1, size + 1) if names is None else names)))
    labels = [
        label if label.strip() else show_symbol(label) for label in (whole | abbreviate(whole, 32)).values()
    ]
    if len(labels) != size:
        raise DataError(f"there are {len(labels):,} names for {size:,} rows")
    order, joins = _cluster(matrix, linkage)
    named = np.arange(0, size, -(-size // _NAMED))
    labels, font = [labels[i] for i in order[named]], 9 if len(named) <= 30 else 6.5
    side, room = float(np.clip(0.45 * size, 2.5, 5)), max(width_of(label, font) for label in labels)
    ax = axes(ax, 1.25 * side + room + 0.4, side + room + 1.05)
    matrix = np.ma.masked_invalid(matrix[np.ix_(order, order)])
    image = ax.imshow(matrix, cmap="viridis_r", vmin=0, vmax=matrix.max() or 1, interpolation="nearest")
    image.set_cmap(image.cmap.with_extremes(bad="#bbbbbb"))
    numbers = matrix.filled(np.inf) if size <= _NUMBERED else np.empty((0, 0))
    for (row, column), value in np.ndenumerate(numbers):
        ink = "white" if 0.45 * image.get_clim()[1] < value < np.inf else INK
        ax.text(column, row, f"{value:.2g}", ha="center", va="center", size=7, color=ink, in_layout=False)
    # The dendrogram shares the heat map's coordinates, so one Axes holds both.
    joins[..., 0] = -0.5 - 0.24 * size * joins[..., 0]
    ax.add_collection(LineCollection(list(joins), colors=INK, linewidths=1 if size <= _NAMED else 0.4))
    ax.set_xlim(-0.5 - 0.25 * size, size - 0.5)
    ax.yaxis.tick_right()
    ax.set_xticks(named, list(map(literal, labels)), rotation=90)
    ax.set_yticks(named, list(map(literal, labels)))
    ax.tick_params(length=0, labelsize=font)
    ax.spines[:].set_visible(False)
    if len(named) < size:
        meaning += f" ({len(named)} of the {size:,} are named)"
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((0.2, 1.02, 0.8, 0.12 / side)), location="top")
    bar.set_label(meaning, size=9)
    bar.ax.locator_params(nbins=5)
    bar.ax.tick_params(labelsize=8)
    bar.ax.spines[:].set_visible(False)
    return ax


def _checked(matrix: ArrayLike) -> np.ndarray:
    try:
        array = np.asarray(matrix, float)
    except TypeError, ValueError:
        raise DataError(
            "this picture takes what ct.distances returns, or a square matrix of numbers"
        ) from None
    if array.ndim != 2 or array.shape[0] != array.shape[1] or not 0 < len(array) <= MAX_ITEMS:
        raise DataError(
            f"distances must be a square matrix of 1 to {MAX_ITEMS:,} rows, not of shape {array.shape}"
        )
    faults = ~(array >= -1e-9) | ~np.isclose(array, array.T) | np.diag(~(abs(array.diagonal()) < 1e-6))
    if faults.any():
        row, column = np.argwhere(faults)[0] + 1
        raise DataError(
            f"distances must be symmetric, 0 or more, and 0 on the diagonal, unlike at row {row}, column {column}"
        )
    return array.clip(0)


def _cluster(matrix: np.ndarray, method: str) -> tuple[np.ndarray, np.ndarray]:
    """The order of the items, and each join as four points (height out of 1, place in that order)."""
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    if (size := len(matrix)) == 1:
        return np.zeros(1, np.int64), np.empty((0, 4, 2))
    pairs = squareform(matrix, checks=False)
    merges = linkage(np.minimum(pairs, 1.5 * pairs[np.isfinite(pairs)].max(initial=0) or 1), method)
    order, joins = leaves_list(merges), []
    heights, places = (
        np.append(np.zeros(size), merges[:, 2] / (merges[-1, 2] or 1)),
        list(np.argsort(order) * 1.0),
    )
    for height, (a, b) in zip(heights[size:], merges[:, :2].astype(int), strict=True):
        joins.append(
            [(heights[a], places[a]), (height, places[a]), (height, places[b]), (heights[b], places[b])]
        )
        places.append((places[a] + places[b]) / 2)
    return order, np.array(joins)
