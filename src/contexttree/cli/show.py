import contexttree as ct
from contexttree.cli.common import Json, Output, as_json, begin, emit
from contexttree.errors import require_whole


def show(model: str, /, *, limit: int = 45, output: Output = None, json: Json = False) -> None:
    """Print a saved model.

    Args:
        model: A file from fit -o, or - for standard input.
        limit: How many nodes to show, the commonest first. By default 45.
        output: Write here instead of to standard output.
    """
    from contexttree.render.report import report
    from contexttree.render.summary import describe

    require_whole("limit", limit, 1)
    begin([model], output)
    source = ct.load(model)
    emit(as_json(report(source)) if json else describe(source, limit), output)
