import math
from typing import Literal

import contexttree as ct
from contexttree.cli.common import Json, Output, Reading, as_json, begin, emit, parse_past, read_data
from contexttree.cli.tables import emit_table
from contexttree.errors import OptionError


def score(
    model: str,
    /,
    *files: str,
    by: Literal["sequence", "position"] | None = None,
    worst: int | None = None,
    past: str | None = None,
    output: Output = None,
    json: Json = False,
    reading: Reading = None,
) -> None:
    """Measure how well a saved model predicts new data, read as its training data was.

    Args:
        model: A file from fit -o.
        files: The new data. By default, standard input.
        by: Give a row for each sequence or position, instead of the totals.
        worst: Give only this many rows, the most surprising first.
        past: The history before the data: characters, or symbols separated by spaces or commas.
        output: Write here instead of to standard output; rows are written as CSV.
    """
    from dataclasses import asdict

    from contexttree.render.summary import describe_data, list_facts

    if worst is not None and by is None:
        raise OptionError("--worst needs --by sequence or --by position")
    begin([model, *files], output)
    source = ct.load(model)
    data = read_data(files, reading, like=source)
    result = source.score(data, past=parse_past(past, source))
    if by is not None:
        emit_table(getattr(result, f"by_{by}")(worst), output, json)
    elif json:
        figures = {
            name: getattr(result, name) for name in ("log_loss", "perplexity", "accuracy", "log_probability")
        }
        finite = {name: value if math.isfinite(value) else None for name, value in figures.items()}
        emit(as_json({**finite, "data": asdict(data.summary)}), output)
    else:
        facts = {
            "Data": describe_data(data.summary),
            "Log-loss": f"{result.log_loss:.6f} bits a symbol",
            "Perplexity": f"{result.perplexity:.6g}",
            "Accuracy": f"{result.accuracy:.2%}",
            "Log-probability": f"{result.log_probability:,.4f} nats",
        }
        emit("\n".join(list_facts(facts)), output)
