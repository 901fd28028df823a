import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import contexttree as ct
from contexttree.cli.common import Json, Output, as_json, begin, emit
from contexttree.cli.inputs import load_model, read_data
from contexttree.cli.outputs import GRAPHS, PAGES, suffix_of
from contexttree.cli.pictures import emit_picture, wants_picture
from contexttree.errors import ModelError, OptionError
from contexttree.runtime import progress

if TYPE_CHECKING:
    from contexttree.views.cells import Confidence
    from contexttree.views.parts import Shown
    from contexttree.views.plot.canvas import Axes

_TREE, _SHAPE, _DIFFERENCES = "a tree's picture", "a picture of the shape", "a picture of differences"
_OPTIONS = {
    "text": {"limit", "context", "alpha", "bound"},
    "JSON": {"alpha", "bound"},
    _TREE: {"limit", "context", "alpha", "bound", "width"},
    _DIFFERENCES: {"limit", "against", "alpha", "data", "width"},
    _SHAPE: {"shape", "width"},
    "a page": {"limit", "alpha", "bound", "data", "title"},
    "a graph": {"limit", "context"},
    "a background file": {"order"},
    "a model file": set(),
}


def show(
    model: str,
    /,
    *,
    phase: int | None = None,
    cluster: int | None = None,
    limit: int | None = None,
    context: str | None = None,
    alpha: float | None = None,
    bound: Literal["mixture", "peeling"] | None = None,
    width: float | None = None,
    against: str | None = None,
    shape: bool = False,
    data: tuple[str, ...] = (),
    title: str | None = None,
    order: int | None = None,
    output: Output = None,
    json: Json = False,
) -> None:
    """Print a saved model, or draw it.

    Args:
        model: A file from fit, cluster or classify, or - for standard input.
        phase: Of a periodic model, show only this phase.
        cluster: Of a file from cluster -o, show the tree of this cluster.
        limit: How many nodes to show, the commonest first. By default 45, 60 in a graph and 50,000 in a page.
        context: Show only the subtree of this node.
        alpha: Add intervals that all hold, except with this probability. Pictures and pages have them at 0.05.
        bound: The inequality behind the intervals.
        width: Of a picture, in millimetres: about 85 for a journal's column. No type is under 6 points.
        against: In a picture, lay this other model over the first.
        shape: In a picture, give the outline of the whole tree instead of its laws.
        data: In a page, explain the leaves too, from this training data. Repeat it for each file. With
            --against, give it twice, for the data of each model, to compare both after every context.
        title: In a page, what the data is called. By default the name of its file, or of the model's.
        order: In a background file, the length of the longest words, less one. By default the model's depth.
        output: Write here: text or, by extension, a picture (png, svg, pdf), a page (html), a graph (dot, gv) or a
            background file for MEME (bfile). With --phase or --cluster, a .json file gets that model, to use alone.
    """
    begin([model, *data, *filter(None, [against])], output)
    form = _form(output, json, shape, against)
    if form == "text" and suffix_of(output) == ".json" and (phase, cluster) != (None, None):
        form = "a model file"
    given = {
        "limit": limit,
        "context": context,
        "alpha": alpha,
        "bound": bound,
        "width": width,
        "title": title,
        "order": order,
    }
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    flags = {"against": against, "shape": shape, "data": data}
    if useless := {*options, *(name for name in flags if flags[name])} - _OPTIONS[form]:
        raise OptionError(
            f"--{min(useless)} does not apply to {form}: the extension of -o chooses what is made"
        )
    shown = _load(model, phase, cluster)
    if against:
        emit_picture(_differences(shown, model, against, data, options), output)
        return
    if alpha is not None:
        _require_counts(shown, model)
    if form == _SHAPE:
        emit_picture(ct.plot.shape(shown, **options), output)
    elif form == _TREE:
        emit_picture(ct.plot.tree(shown, **options), output)
    elif form == "a graph":
        from contexttree.views.dot import to_dot

        emit(to_dot(shown, **options), output)
    elif form == "a page":
        source = shown if isinstance(shown, ct.Clustering) else _one_model(shown, model, form)
        options.setdefault("title", ", ".join(Path(file).name for file in data or [model] if file != "-"))
        sequences = read_data(data, None, like=source) if data else None
        with progress.stage("making the page", 0), progress.inside_job():
            page = ct.to_html(source, sequences, **options)
        emit(page, output)
    elif output and form in ("a background file", "a model file"):
        ct.save(_one_model(shown, model, form), output, order=order)
    else:
        confidence = None if alpha is None else (alpha, bound or "mixture")
        where: dict[str, Any] = {name: options[name] for name in ("limit", "context") if name in options}
        emit(_as_json(shown, confidence) if json else _as_text(shown, confidence, output, where), output)


def _form(output: Path | None, json: bool, shape: bool, against: str | None) -> str:
    if wants_picture(output, json):
        if against:
            return _DIFFERENCES
        return _SHAPE if shape else _TREE
    if json:
        return "JSON"
    by_suffix = {**dict.fromkeys(PAGES, "a page"), **dict.fromkeys(GRAPHS, "a graph")}
    return (by_suffix | {".bfile": "a background file"}).get(suffix_of(output), "text")


def _load(path: str, phase: int | None, cluster: int | None) -> Shown:
    if phase is not None and cluster is not None:
        raise OptionError("--phase is for a periodic model and --cluster for a clustering: give one")
    if phase is not None or cluster is not None:
        return load_model(path, phase, cluster)
    loaded = ct.load(path)
    if isinstance(loaded, ct.Counts):
        raise ModelError(f"{path} holds counts, not a model: contexttree fit takes them")
    return loaded


def _one_model(shown: Shown, path: str, form: str) -> ct.Predictor:
    if isinstance(shown, ct.Predictor):
        return shown
    if isinstance(shown, ct.Clustering):
        raise OptionError(f"{form} holds one model, and {path} has one for each cluster: give --cluster")
    raise OptionError(
        f"{form} holds one model, and {path} has one for each class: fit --label saves them apart"
    )


def _require_counts(shown: Shown, path: str) -> None:
    from contexttree.views.parts import parts_of

    for part in parts_of(shown).values():
        if not isinstance(part, ct.Model):
            raise OptionError(f"{path} holds a source without counts, so it has no intervals")
        if part.fitting.data.weighting == "weights":
            raise OptionError(f"intervals need whole counts, and {path} was fitted with weights")


def _differences(first: Shown, path: str, other: str, data: tuple[str, ...], options: dict[str, Any]) -> Axes:
    if not isinstance(first, ct.Source):
        raise OptionError(
            f"--against lays one plain tree over another, and {path} holds none: give --phase for a periodic "
            "model, or --cluster for a clustering, or fit without covariates"
        )
    if len(data) not in (0, 2):
        raise OptionError("with --against, give --data twice: a file for each model")
    second, names = ct.load(other, ct.Source), (Path(path).stem, Path(other).stem)
    samples = (ct.read(data[0], like=first), ct.read(data[1], like=second)) if data else None
    return ct.plot.differences(
        first, second, data=samples, names=(path, other) if names[0] == names[1] else names, **options
    )


def _as_json(shown: Shown, confidence: Confidence) -> str:
    from contexttree.views.plain_data import report

    if isinstance(shown, ct.Predictor):
        return as_json(report(shown, confidence))
    if isinstance(shown, ct.Clustering):
        clusters = zip(shown.proportions.tolist(), shown.models, strict=True)
        return as_json({"clusters": [{"share": p, **report(model, confidence)} for p, model in clusters]})
    classes = shown.models.items()
    return as_json({"classes": [{"class": label, **report(model, confidence)} for label, model in classes]})


def _as_text(shown: Shown, confidence: Confidence, output: Path | None, where: dict[str, Any]) -> str:
    from contexttree.views.summary import describe

    return describe(shown, confidence=confidence, bars=output is None and has_colours(), **where)


def has_colours() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
