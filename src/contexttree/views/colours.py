"""The colours of every view. The first eight are Okabe and Ito's, which colour-blind readers can tell apart."""

from collections.abc import Collection

import numpy as np

from contexttree.models.model import Model
from contexttree.models.source import Source
from contexttree.views.names import Item

PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#7a7a7a")
BLUE, ORANGE, RED = PALETTE[0], PALETTE[1], PALETTE[5]
INK, GREY, PALE = "#222222", "#6f6f6f", "#d4d4d4"

_DARK = ("#332288", "#882255", "#0b5d2a", "#7f4f1d", "#8f8f1f", "#9440c8")
_LIGHT = ("#a5e3c8", "#ffbfa3", "#c3bdf5", "#b5d153", "#ffc9e6", "#bfeaff")
COLOURS = (*PALETTE, *_DARK, *_LIGHT)
"""Enough for the amino acids."""


def colour(place: int) -> str:
    """No colour comes twice: those that come too late for one are pale grey."""
    return COLOURS[place] if place < len(COLOURS) else PALE


def colours_of(sources: Collection[Source]) -> dict[Item, str]:
    """By place in the alphabet, so that a symbol keeps its own from view to view; if too many, the commonest."""
    first = next(iter(sources))
    if len(first.alphabet) > len(COLOURS) and isinstance(first, Model):
        roots = [
            source.nodes.counts.dense(np.array([0]))[0] for source in sources if isinstance(source, Model)
        ]
        symbols = list(
            first.alphabet.decode(np.argsort(-np.sum(roots, axis=0), kind="stable")[: len(COLOURS)])
        )
    else:
        symbols = list(dict.fromkeys([*first.alphabet, *(first.stimuli or ())]))
    return dict(zip(symbols, COLOURS, strict=False))


def ink_on(fill: str) -> str:
    """The colour of text that stands on this one."""
    red, green, blue = bytes.fromhex(fill[1:])
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 140 else "#ffffff"
