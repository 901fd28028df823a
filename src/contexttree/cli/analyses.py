"""The commands that count some data and answer with a table."""

from typing import Any, Literal

import contexttree as ct
from contexttree.cli.common import Counting, Json, Output, Reading, load_data
from contexttree.cli.methods import Choosing, parse_method
from contexttree.cli.pictures import emit_picture, refuse_picture, wants_picture
from contexttree.cli.tables import emit_table


def path(
    *files: str,
    dimension: Literal["complete", "leaves", "parameters"] = "complete",
    min_scale: float = 0.1,
    limit: int = 40,
    output: Output = None,
    json: Json = False,
    counting: Counting = None,
    reading: Reading = None,
) -> None:
    """List every tree that BIC chooses as its scale falls.

    Args:
        files: The data. By default, standard input.
        dimension: What the penalty charges for. By default the complete tree's leaves.
        min_scale: Where to stop. By default 0.1.
        limit: How many trees to print, smallest first. By default 40.
        output: Write every tree here, as CSV; or a picture to .png, .svg or .pdf.
    """
    draws = wants_picture(output, json)
    data, options = load_data(files, output, counting, reading)
    trees = ct.penalty_path(data, dimension=dimension, min_scale=min_scale, **options)
    if draws:
        emit_picture(ct.plot.path(trees), output)
    else:
        emit_table(trees.table(), output, json, limit=limit, facts=_facts(data))


def compare(
    *files: str,
    method: tuple[str, ...] = (),
    folds: int = 5,
    output: Output = None,
    json: Json = False,
    counting: Counting = None,
    reading: Reading = None,
) -> None:
    """Compare methods by their trees and their held-out bits a symbol.

    Args:
        files: The data. By default, standard input.
        method: Repeat it for each, with options as in bic:scale=0.5,dimension=leaves. By default the usual ones.
        folds: Into how many parts to cut the data. By default 5.
        output: Write the table here, as CSV.
    """
    refuse_picture(output)
    methods = list(map(parse_method, method)) or None
    data, options = load_data(files, output, counting, reading)
    emit_table(ct.compare_methods(data, methods, folds=folds, **options), output, json, facts=_facts(data))


def posterior(
    *files: str,
    top: int = 5,
    beta: float | None = None,
    output: Output = None,
    json: Json = False,
    counting: Counting = None,
    reading: Reading = None,
) -> None:
    """List the likeliest trees, with their posterior probabilities.

    Args:
        files: The data. By default, standard input.
        top: How many trees. By default 5.
        beta: The prior probability that a node is a leaf. By default 1 - 2^(1-k).
        output: Write the table here, as CSV.
    """
    refuse_picture(output)
    data, options = load_data(files, output, counting, reading)
    result = ct.posterior(data, beta=beta, **options)
    trees = result.top(top)
    best = trees[0][0].internal_nodes
    table = ct.Table(
        {
            "rank": rank,
            "probability": probability,
            "log_evidence": result.log_evidence,
            "leaves": model.n_leaves,
            "depth": model.depth,
            "also_splits": "; ".join(_spell(data, sorted(model.internal_nodes - best, key=str))),
            "does_not_split": "; ".join(_spell(data, sorted(best - model.internal_nodes, key=str))),
        }
        for rank, (model, probability) in enumerate(trees, 1)
    )
    shown = table.select(*(name for name in table[0] if name != "log_evidence"))
    emit_table(
        table, output, json, shown, facts={**_facts(data), "Evidence": f"{result.log_evidence:,.6f} nats"}
    )


def stability(
    *files: str,
    resamples: int = 100,
    resampling: Literal["parametric", "block"] = "parametric",
    block: int | None = None,
    limit: int = 40,
    output: Output = None,
    json: Json = False,
    choosing: Choosing = None,
    counting: Counting = None,
    reading: Reading = None,
) -> None:
    """Show how often each node is split when the data is drawn again.

    Args:
        files: The data. By default, standard input.
        resamples: How many refits. By default 100.
        resampling: Draw from the fitted model, as by default, or blocks of the data.
        block: The length of a block. By default whole sequences, or the square root of n.
        limit: How many nodes to print. By default 40.
        output: Write every node here, as CSV.
    """
    refuse_picture(output)
    method = choosing.build(ignoring="rng") if choosing else None
    data, options = load_data(files, output, counting, reading)
    options |= {
        "resamples": resamples,
        "resampling": resampling,
        "block": block,
        "rng": choosing and choosing.rng,
    }
    shares = ct.stability(data, method, **options)
    table = ct.Table.of(node=_spell(data, shares), kept=list(shares.values()))
    emit_table(table, output, json, limit=limit, facts=_facts(data))


def changes(
    *files: str,
    max_changes: int = 20,
    beta: float | None = None,
    output: Output = None,
    json: Json = False,
    counting: Counting = None,
    reading: Reading = None,
) -> None:
    """Find where one long sequence changes its source. Positions count from 1, and come with a 95% interval.

    Args:
        files: The data. By default, standard input.
        max_changes: The most to look for. By default 20.
        beta: The prior probability that a node is a leaf. By default 1 - 2^(1-k).
        output: Write the table here, as CSV; or a picture to .png, .svg or .pdf.
    """
    draws = wants_picture(output, json)
    data, options = load_data(files, output, counting, reading)
    found = ct.change_points(data, max_changes=max_changes, beta=beta, **options)
    if draws:
        emit_picture(ct.plot.changes(found), output)
        return
    table = ct.Table(
        {
            "segment_starts_at": change.index + 1,
            "low": change.interval()[0] + 1,
            "high": change.interval()[1] + 1,
            "log_bayes_factor": change.log_bayes_factor,
        }
        for change in found
    )
    emit_table(table, output, json, facts={**_facts(data), "Changes": str(len(found))})


def _facts(data: Any) -> dict[str, str]:
    from contexttree.render.summary import describe_alphabet, describe_data

    return {"Data": describe_data(data.summary), "Alphabet": describe_alphabet(data.alphabet)}


def _spell(data: Any, words: Any) -> list[str]:
    from contexttree.render.words import show_word

    return [show_word(data.alphabet, data.alphabet.encode(word)) for word in words]
