import math

import contexttree as ct
from contexttree.cli.common import Json, Output, Reading, as_json, begin, emit, parse_past, read_data


def score(
    model: str,
    /,
    *files: str,
    past: str | None = None,
    output: Output = None,
    json: Json = False,
    reading: Reading = None,
) -> None:
    """Measure how well a saved model predicts new data, read as its training data was.

    Args:
        model: A file from fit -o.
        files: The new data. By default, standard input.
        past: The history before the data: characters, or symbols separated by spaces or commas.
        output: Write here instead of to standard output.
    """
    from dataclasses import asdict

    from contexttree.render.summary import describe_data
    from contexttree.render.words import align, printable

    begin([model, *files], output)
    source = ct.load(model)
    data = read_data(files, reading, like=source)
    laws = source.smoothed() if isinstance(source, ct.Model) else source
    nats = laws.log_probability(data, past=parse_past(past, source))
    bits = -nats / math.log(2) / data.size if nats else 0.0
    if json:
        figures = {"log_loss": bits, "perplexity": 2**bits, "log_probability": nats}
        finite = {name: value if math.isfinite(value) else None for name, value in figures.items()}
        emit(as_json({**finite, "data": asdict(data.summary)}), output)
        return
    rows = [
        ["Data", printable(describe_data(data.summary))],
        ["Log-loss", f"{bits:.6f} bits a symbol"],
        ["Perplexity", f"{2**bits:.6g}"],
        ["Log-probability", f"{nats:,.4f} nats"],
    ]
    emit("\n".join(align(rows, left=(0, 1))), output)
