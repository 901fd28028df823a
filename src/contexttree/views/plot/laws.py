"""The tree, with the law of the next symbol at each leaf."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from contexttree.data.alphabet import Alphabet
from contexttree.data.words import show_probability
from contexttree.models.covariates.covariate_model import CovariateModel
from contexttree.models.intervals import Bound
from contexttree.models.source import Source
from contexttree.views.cells import COLUMNS, Cells, Confidence, cells, describe_confidence, if_possible
from contexttree.views.colours import INK, PALE, colours_of
from contexttree.views.names import Item, Names
from contexttree.views.parts import Shown, capitalised, parts_of
from contexttree.views.plot.branches import Panel, by_symbol, draw_branches, draw_counts, notes_on, rows_for
from contexttree.views.plot.canvas import Axes, picture, width_of
from contexttree.views.plot.sheet import FONT, MARGIN, SMALL, Layout, Sheet, draw_to_fit
from contexttree.views.summary import LIMIT, headline
from contexttree.views.view import Context, View, names_in, totals_of, views_of

_NUMBER = 0.37  # inches for a probability
_SPACE = 0.08  # between columns


@picture
def tree(
    source: Shown,
    *,
    context: Context = (),
    limit: int | None = None,
    alpha: float | None = 0.05,
    bound: Bound | None = None,
    width: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A tree, with a row for each leaf: its context, the law of the next symbol, and its count.

    A model's laws are the observed frequencies, not the smoothed ones that predict. The phases of a periodic model,
    the clusters of a clustering and the classes of a classifier are drawn one below another, on one scale. Names
    that do not fit are cut, and given whole below the tree.

    Args:
        source: A model of any kind, a source, a `Clustering` or a `Classifier`.
        context: Draw only the subtree of this node.
        limit: How many nodes to draw, the commonest first. By default 45, or as many of those as fit a page of
            the given `width`, or the given axes.
        alpha: The level of the `intervals`, or None for none. They need whole counts.
        bound: The inequality behind them. By default "mixture" up to 8 symbols, and "peeling" above.
        width: Of the figure, in millimetres: about 85 for a journal's column. No type is under 6 points. By default
            as wide as the tree needs, up to 180.
        ax: The axes to draw on. By default new ones.

    Returns:
        The axes.

    Raises:
        ModelError: If `source` has no tree, or `context` is not in it.
        OptionError: If there are over 1,000 nodes to draw, or the tree cannot fit `width`.

    Examples:
        >>> ax = ct.plot.tree(ct.fit(ct.read(ct.example())), width=85)
        >>> round(float(ax.figure.get_figwidth()) * 25.4)
        85
    """
    parts = parts_of(source)
    confidences = [if_possible(part, alpha, bound) for part in parts.values()]
    note = ""
    if isinstance(source, CovariateModel):
        note = "The frequencies are pooled over the covariates."

    def prepare(limit: int) -> Callable[[Layout], Sheet]:
        views = views_of(parts, limit, context)
        laws = list(map(_laws_of, parts.values(), views, confidences, strict=True))
        return partial(
            _set_out, parts, views, laws, next(filter(None, confidences), None), headline(source), note
        )

    return draw_to_fit(prepare, limit, LIMIT, width, ax)


def _laws_of(source: Source, view: View, confidence: Confidence) -> Cells:
    return cells(source, view.nodes, 3, confidence)


def _set_out(
    parts: Mapping[str, Source],
    views: list[View],
    laws: list[Cells],
    confidence: Confidence,
    title: str,
    note: str,
    layout: Layout,
) -> Sheet:
    """`laws` has a row for each line of each view."""
    first, colours = next(iter(parts.values())), colours_of(parts.values())
    panels, headings, chosen, counts, size = [], {}, [], {}, 0
    for (name, source), view, law in zip(parts.items(), views, laws, strict=True):
        if name:
            headings[size], size = capitalised(name), size + 1
        spelling, rows = source.context_alphabet, rows_for(view, layout, size)
        panels.append(Panel(view, spelling, by_symbol(view, spelling, colours), rows))
        chosen.append([part[[i for i in rows if not view.lines[i].others]] for part in law])
        if (totals := totals_of(source)) is not None:
            for i, row in rows.items():
                counts[row] = view.lines[i].total if view.lines[i].others else totals[view.lines[i].node]
        size += len(rows)
    law = Cells(*map(np.concatenate, zip(*chosen, strict=True)))
    is_ranked = len(first.alphabet) > COLUMNS or layout.top is not None
    if is_ranked:
        law = law.likeliest(layout.top or 3)
    items = [item for panel in panels for item in panel.view.items(panel.alphabet)]
    names = names_in(
        first, [*items, *(first.alphabet.decode(law.codes) if is_ranked else first.alphabet)], layout.letters
    )

    sheet = Sheet(size)
    left = draw_branches(sheet, panels, names, layout) + 0.14
    what = "next symbol" if first.stimuli is None else "response"
    caption = f"{'frequency' if counts else 'probability'} of the {what}"
    if is_ranked:
        caption = f"likeliest {what}"
    sheet.heading(left, caption, 1 if is_ranked else 2)
    places = [row for panel in panels for row in panel.nodes]
    right = draw_laws(
        sheet, left, first.alphabet, names, places, [law], is_ranked, layout.is_compact, colours
    )
    if is_ranked or not counts:  # otherwise it may run on above the counts
        right = max(right, left + width_of(caption + " ", SMALL))
    sheet.right = draw_counts(sheet, right, counts) if counts else right
    for row, heading in headings.items():
        sheet.text(MARGIN, sheet.y(row), heading, FONT, weight="bold")
        sheet.right = max(sheet.right, MARGIN + 1.15 * width_of(heading, FONT))
    sheet.title = title
    if confidence and not np.isnan(law.low).all():
        scope = ", within each tree" if len(parts) > 1 else ""
        sheet.notes.append(f"Whiskers: {describe_confidence(*confidence)}{scope}.")
    if first.stimuli is not None:
        sheet.notes.append("The contexts are of stimuli.")
    if np.isnan(law.probabilities).all(axis=1).any():
        sheet.notes.append("A source has laws at its leaves only.")
    sheet.notes += [note, *notes_on(panels, layout)]
    return sheet


def draw_laws(
    sheet: Sheet,
    left: float,
    alphabet: Alphabet,
    names: Names,
    rows: list[int],
    laws: Sequence[Cells],
    is_ranked: bool,
    is_compact: bool,
    colours: Mapping[Item, str],
    fills: Sequence[str] = (),
) -> float:
    """Columns of bars on one scale. Two laws of the same symbols share a row, in `fills`. Returns the right edge.

    Ranked laws name the symbol in each cell. Otherwise each symbol has a column, under its name.
    """
    count, numbers = laws[0].symbols.shape[1], _NUMBER * len(laws)
    is_filled = np.any([~np.isnan(law.probabilities) for law in laws], axis=0)
    columns = [np.flatnonzero(is_filled[:, column]).tolist() for column in range(count)]
    labels = [list(map(names.alone, alphabet.decode(codes))) for codes in laws[0].symbols.T.tolist()]
    rooms = [0.0] * count
    if is_ranked:
        rooms = [max((width_of(labels[c][i], SMALL) for i in columns[c]), default=0) for c in range(count)]
    full = 0.6 if is_ranked else min(max(2.6 / count, 0.45), 1.2)
    if is_compact:
        full = numbers + min(filter(None, rooms), default=0)
    scale, right = full / max(law.largest for law in laws), left
    for column, filled in enumerate(columns):
        if is_ranked and not filled:
            continue
        start = left if is_compact else left + numbers + rooms[column] + (0.05 if is_ranked else 0)
        right = max(start + full, left + numbers + rooms[column])
        if not is_ranked:
            sheet.heading(left, labels[column][0], color=INK, weight="bold")
            right = max(right, left + 1.15 * width_of(labels[column][0], SMALL))
        for i in filled:
            for number, law in enumerate(laws):
                text_y, bar_y, height = _within_row(sheet.y(rows[i]), number, len(laws), is_compact)
                code, p, low, high = (part.item(i, column) for part in law)
                if math.isnan(p):
                    continue
                ink = fills[number] if fills else INK
                sheet.text(left + _NUMBER * number, text_y, show_probability(p), SMALL, color=ink)
                sheet.bar(
                    start,
                    start + scale * p,
                    bar_y,
                    height,
                    ink if fills else colours.get(alphabet[code], PALE),
                )
                if not math.isnan(low):
                    _whisker(sheet, start + scale * low, start + scale * high, bar_y, min(height / 2, 0.035))
            if is_ranked:
                sheet.text(left + numbers, text_y, labels[column][i], SMALL)
        left = right + (1.5 * _SPACE if is_ranked else _SPACE)
    return right + _SPACE


def _within_row(y: float, number: int, of: int, is_compact: bool) -> tuple[float, float, float]:
    """The y of a law's number, and the y and the height of its bar."""
    offset = number - (of - 1) / 2
    if is_compact:
        return y - 0.01 - 0.025 * of, y + 0.065 + 0.058 * offset, 0.052
    return y, y + 0.08 * offset, 0.14 / of


def _whisker(sheet: Sheet, low: float, high: float, y: float, cap: float) -> None:
    points = [(low, y - cap), (low, y + cap), (low, y), (high, y), (high, y - cap), (high, y + cap)]
    sheet.line(points, INK, 0.7, layer=2)
