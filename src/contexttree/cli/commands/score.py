import math
from typing import TYPE_CHECKING, Literal

import contexttree as ct
from contexttree.cli.common import Json, Output, Past, Reading, as_json, begin, emit
from contexttree.cli.inputs import read_data, refuse_label
from contexttree.cli.outputs import suffix_of
from contexttree.cli.pictures import emit_picture, wants_picture
from contexttree.cli.tables import emit_table
from contexttree.errors import OptionError

if TYPE_CHECKING:
    from contexttree.models.score import Score


def score(
    model: str,
    /,
    *files: str,
    by: Literal["sequence", "position"] | None = None,
    diagnose: Literal["residuals", "calibration", "confusion"] | None = None,
    worst: int | None = None,
    forecast: str | None = None,
    window: int | None = None,
    past: Past = None,
    output: Output = None,
    json: Json = False,
    reading: Reading = None,
) -> None:
    """Measure how well a saved model predicts new data, read as its training data was.

    Args:
        model: A file from fit -o.
        files: The new data. By default, standard input.
        by: Give a row for each sequence or position, instead of the totals.
        diagnose: Give this table, instead of the totals.
        worst: Give only this many rows, the most surprising first.
        forecast: For calibration, the symbol whose forecasts to check. By default each position's likeliest.
        window: Give a row for each stretch of so many positions, with start and end as in a BED file. In a
            picture, average over so many; by default a hundredth of them.
        past: The history before the data: characters, or symbols separated by spaces or commas.
        output: Write here; rows as CSV, or windows to .bedgraph. A .png, .svg or .pdf file gets the surprise
            along the data.
    """
    from contexttree.models.score import MAX_ROWS

    draws, is_track = wants_picture(output, json), suffix_of(output) == ".bedgraph"
    has_windows = window is not None and not draws
    for is_wrong, message in [
        (sum(map(bool, (draws, by, diagnose))) > 1, "choose one of --by, --diagnose and a picture"),
        (has_windows and (by or diagnose), "--window does not go with --by or --diagnose"),
        (is_track and not has_windows, "a bedGraph file needs --window, such as --window 1000"),
        (is_track and (json or worst is not None), "a bedGraph file takes neither --json nor --worst"),
        (suffix_of(output) == ".bed", "the windows make a bedGraph file: end its name in .bedgraph"),
        (
            worst is not None and not (by or has_windows or diagnose == "residuals"),
            "--worst needs --by, --window, or --diagnose residuals",
        ),
        (forecast is not None and diagnose != "calibration", "--forecast needs --diagnose calibration"),
    ]:
        if is_wrong:
            raise OptionError(message)
    begin([model, *(files or ["-"])], output)
    refuse_label(reading)
    source = ct.load(model, ct.Predictor)
    data = read_data(files, reading, like=source)
    result = source.score(data, past=past, unknown=(reading and reading.unknown) or "error")
    if draws:
        emit_picture(ct.plot.surprise(result, window=window), output)
    elif window is not None and output and is_track:
        ct.save(result.by_window(window), output)
    elif window is not None:
        emit_table(result.by_window(window, worst), output, json)
    elif by == "sequence":
        emit_table(result.by_sequence(worst), output, json)
    elif by == "position":
        emit_table(result.by_position(worst), output, json)
    elif diagnose == "residuals":
        emit_table(result.residuals(MAX_ROWS if worst is None else worst), output, json, limit=worst or 40)
    elif diagnose == "confusion":
        emit_table(result.confusion(), output, json)
    elif diagnose == "calibration":
        emit_table(result.calibration(symbol=forecast), output, json)
    else:
        emit(_totals_as_json(result) if json else _totals(result), output)


def _totals(result: Score) -> str:
    from contexttree.views.facts import describe_data, list_facts

    facts = {
        "Data": describe_data(result.data.summary),
        "Log-loss": f"{result.log_loss:.6f} bits a symbol",
        "Perplexity": f"{result.perplexity:.6g}",
        "Accuracy": f"{result.accuracy:.2%}",
        "Log-probability": f"{result.log_probability:,.4f} nats",
    }
    return "\n".join(list_facts(facts))


def _totals_as_json(result: Score) -> str:
    from contexttree.storage.validation import plain_summary

    figures = {
        name: getattr(result, name) for name in ("log_loss", "perplexity", "accuracy", "log_probability")
    }
    finite = {name: value if math.isfinite(value) else None for name, value in figures.items()}
    return as_json({**finite, "data": plain_summary(result.data.summary)})
