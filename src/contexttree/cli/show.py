from typing import Literal

import contexttree as ct
from contexttree.cli.common import Json, Output, as_json, begin, emit
from contexttree.errors import OptionError, require_whole


def show(
    model: str,
    /,
    *,
    limit: int = 45,
    alpha: float | None = None,
    bound: Literal["mixture", "peeling"] = "mixture",
    output: Output = None,
    json: Json = False,
) -> None:
    """Print a saved model.

    Args:
        model: A file from fit -o, or - for standard input.
        limit: How many nodes to show, the commonest first. By default 45.
        alpha: Add confidence intervals that all hold together, except with this probability.
        bound: The inequality behind the intervals. By default mixture.
        output: Write here instead of to standard output.
    """
    from contexttree.render.report import report
    from contexttree.render.summary import describe

    require_whole("limit", limit, 1)
    begin([model], output)
    source = ct.load(model)
    if alpha is not None and not isinstance(source, ct.Model):
        raise OptionError(f"{model} holds a source without counts, so it has no intervals")
    intervals = None if alpha is None else source.intervals(alpha, bound)
    emit(as_json(report(source, intervals)) if json else describe(source, limit, intervals), output)
