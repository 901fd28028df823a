import math
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import contexttree as ct
from contexttree.cli.common import Json, Output, Reading, as_json, begin, emit
from contexttree.cli.groups import fit_options, name_files, open_files, read_together, reader_for
from contexttree.cli.methods import Choosing
from contexttree.cli.outputs import STANDARD_OUTPUT
from contexttree.cli.pictures import emit_picture, wants_picture
from contexttree.cli.scheduler import Scheduler, connect
from contexttree.errors import OptionError

_MOST_PRINTED = 40  # rows of a matrix on the terminal


def distance(
    *files: str,
    metric: Literal["words", "kl", "tree", "dvstar"] | None = None,
    output: Output = None,
    phylip: bool = False,
    newick: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    linkage: Literal["average", "complete", "single", "weighted"] = "average",
    each_sequence: bool = False,
    max_depth: float | None = None,
    boundary: Literal["start", "condition"] | None = None,
    json: Json = False,
    scheduler: Scheduler = None,
    choosing: Choosing = None,
    reading: Reading = None,
) -> None:
    """Measure the distance between every two files, and join them in a tree.

    Args:
        files: Data or saved models, each as FILE or NAME=FILE; or a table with --label. Data is read as the
            models' own was.
        metric: words, the default, compares the frequencies of short words, whatever the length or coverage; kl,
            the default with --method, is the symmetrised KL rate in bits; tree compares the trees alone.
        output: Write the matrix here, as CSV; or draw it, as .png, .svg or .pdf.
        phylip: Write the matrix as PHYLIP, which a name that ends in .phy does too.
        newick: Write the tree here, or with - print nothing else.
        linkage: How clusters are joined. By default average, which is UPGMA.
        each_sequence: Compare the sequences, such as the records of one FASTA file, instead of the files.
        max_depth: The longest context allowed. The metric words compares words that are one symbol longer.
        boundary: start uses every symbol; condition skips the first max-depth of each sequence.
    """
    options, named = fit_options(choosing, max_depth, boundary), name_files(files)
    is_tree_alone, draws = newick == STANDARD_OUTPUT, wants_picture(output, json)
    for place in (output, None if is_tree_alone else newick):
        begin([path for _, path in named], place)
    if output and newick and output.resolve() == newick.resolve():
        raise OptionError(f"the matrix and the tree cannot both go to {output}")
    with connect(scheduler) as executor:
        result = ct.distances(
            metric=metric, **_items(named, each_sequence, reading), executor=executor, **options
        )

    tree = result.to_newick(linkage) if newick else None
    if tree:  # first, as it may be refused
        emit(tree, None if is_tree_alone else newick)
    if draws:
        emit_picture(ct.plot.distances(result, linkage=linkage), output)
    elif output or not is_tree_alone:
        emit(_text(result, output, json, phylip, linkage), output)


def _text(result: ct.Distances, output: Path | None, json: bool, phylip: bool, linkage: Any) -> str:
    if not json and (phylip or (output and {".phy", ".phylip"} & set(output.suffixes))):
        return result.to_phylip().removesuffix("\n")
    if not json and output:
        return result.to_csv().removesuffix("\n")
    tree = result.to_newick(linkage) if math.isfinite(result.matrix.max()) else None
    if json:
        rows = [[value if math.isfinite(value) else None for value in row] for row in result.matrix.tolist()]
        return as_json({"metric": result.metric, "names": result.names, "matrix": rows, "newick": tree})
    heading = f"Distances: {result.meaning}"
    if len(result.names) > _MOST_PRINTED:
        return (
            f"{heading}\n\nThe matrix has {len(result.names):,} rows: -o writes it.\n\n{tree or ''}".rstrip()
        )
    return f"{heading}\n\n{result}\n\n{tree or ''}".rstrip()


def _items(named: list[tuple[str, str]], each_sequence: bool, reading: Any) -> dict[str, Any]:
    from contexttree.storage.model_file import is_saved

    if each_sequence:
        return {"items": read_together(named, reading)}
    if reading is not None and reading.label:
        return {"items": read_together(named, reading).groups()}
    if len(named) < 2:
        raise OptionError("give two files or more, or one with --label or --each-sequence")
    files = open_files(named)
    saved = {index: ct.load(file, ct.Source) for index, file in enumerate(files) if is_saved(file)}
    read = reader_for(files, reading, list(saved.values()))
    items = [saved[index] if index in saved else partial(read, file) for index, file in enumerate(files)]
    return {"items": items, "names": [name for name, _ in named]}
