from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, Parameter

import contexttree as ct
from contexttree.cli.common import Json, Output, ReadFlags, Reading, as_json, begin, emit, require_file
from contexttree.cli.groups import fit_options, name_files, read_groups
from contexttree.cli.inputs import read_data
from contexttree.cli.methods import Choosing
from contexttree.cli.scheduler import Scheduler, connect
from contexttree.cli.tables import emit_table
from contexttree.errors import DataError, OptionError

classify = App(name="classify", help="Tell groups of sequences apart, with a model for each.")


@classify.command
def train(
    *files: str,
    output: Annotated[Path, Parameter(alias="-o")],
    priors: str | None = None,
    period: int | None = None,
    reject: bool = True,
    max_depth: float | None = None,
    boundary: Literal["start", "condition"] | None = None,
    json: Json = False,
    scheduler: Scheduler = None,
    choosing: Choosing = None,
    reading: Reading = None,
) -> None:
    """Fit a model to each class, and save them as one classifier.

    Args:
        files: A FILE for each class, which is named after it, or CLASS=FILE, or a table with --label.
        output: Save the classifier here.
        priors: uniform, or as in cats=1,dogs=3. By default uniform for files, and the labels' shares for a table.
        period: Give each phase a tree, as 3 does for genes. Training sequences start at phase 0; new ones anywhere.
        reject: Measure how well each class fits its own data, so that predict can answer none. On by default.
        max_depth: The longest context allowed, or inf. By default the method's own limit.
        boundary: start uses every symbol; condition skips the first max-depth of each sequence.
    """
    options = fit_options(choosing, max_depth, boundary)
    chosen, named = _parse_priors(priors), name_files(files)
    begin([path for _, path in named], output)
    require_file(output, "a classifier")
    with connect(scheduler) as executor:
        groups = read_groups(named, reading)
        trained = ct.classifier(
            groups, priors=chosen, period=period, reject=reject, executor=executor, **options
        )
    ct.save(trained, output)
    emit(as_json(trained.table()) if json else str(trained))


@classify.command
def predict(
    classifier: str,
    /,
    *files: str,
    probabilities: bool = False,
    bits: bool = False,
    reject: bool = True,
    limit: int = 40,
    output: Output = None,
    json: Json = False,
    reading: Reading = None,
) -> None:
    """Give the likeliest class of each sequence, or none. With --label, also the accuracy.

    Args:
        classifier: A file from classify train.
        files: The new data, which is read as the training data was. By default, standard input.
        probabilities: Add a column for the probability of each class.
        bits: Add a column for each class's loss, in bits a symbol.
        reject: Give no class to a sequence that fits none. On by default: --reject=false always gives one.
        limit: How many sequences to print. By default 40.
        output: Write every sequence here, as CSV.
    """
    from contexttree.views.facts import describe_data, list_facts

    begin([classifier, *files], output)
    trained = ct.load(classifier, ct.Classifier)
    reading = reading or ReadFlags()
    if reading.unknown is None and trained.alphabet.other is None:
        reading = replace(reading, unknown="gap")
    data = read_data(files, reading, like=trained)
    if not data.summary.symbols and data.origin.options.molecule in (None, "none"):
        raise DataError(f"the data holds none of the classifier's symbols, {trained.alphabet.preview()}")
    table = trained.classify(data, probabilities=probabilities, bits=bits, reject=reject)
    facts = {"Data": describe_data(data.summary), **_tally(trained, table)}
    if reject and not any(trained.allowances):
        facts["Note"] = (
            "this classifier has no measure of how its classes fit, so even foreign data gets a class"
        )
    emit_table(table, output, json, limit=limit, facts=facts)
    if output is not None:
        emit("\n".join(list_facts(facts)))


@classify.command
def contrast(
    classifier: str, /, *classes: str, top: int = 10, output: Output = None, json: Json = False
) -> None:
    """List the contexts that best tell two classes apart, each with the next symbol on which they disagree most.

    Args:
        classifier: A file from classify train.
        classes: Two of its classes, if it has more.
        top: How many contexts. By default 10.
        output: Write the table here, as CSV.
    """
    begin([classifier], output)
    emit_table(ct.load(classifier, ct.Classifier).contrast(*classes, top=top), output, json)


def _tally(trained: ct.Classifier, table: ct.Table) -> dict[str, str]:
    answers = Counter(table["class"])
    facts = {"Classes": ", ".join(f"{label} {answers[label]:,}" for label in trained.classes)}
    if answers[None]:
        facts["Classes"] += f", none of these {answers[None]:,}"
    labelled = [row for row in table if row.get("label") is not None]
    if labelled:
        hits = sum(row["class"] is not None and str(row["class"]) == str(row["label"]) for row in labelled)
        facts["Accuracy"] = f"{hits / len(labelled):.2%} ({hits:,} of {len(labelled):,})"
    return facts


def _parse_priors(text: str | None) -> Any:
    if text in (None, "uniform"):
        return text
    try:
        pairs = (item.rpartition("=") for item in str(text).split(","))
        return {label.strip(): float(prior) for label, _, prior in pairs}
    except ValueError:
        raise OptionError(f"--priors takes uniform or a list such as cats=1,dogs=3, not {text!r}") from None
