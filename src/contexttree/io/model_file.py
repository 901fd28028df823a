"""Models, sources and classifiers as versioned JSON."""

import json
import re
import zlib
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from contexttree.errors import ModelError
from contexttree.io.files import Document, Place, replacing
from contexttree.io.rebuilding import rebuild
from contexttree.sources.model import Model
from contexttree.sources.source import Source
from contexttree.trees.rows import Rows

if TYPE_CHECKING:  # otherwise imported where it is needed, so that `show` loads no estimator
    from contexttree.comparing.classifier import Classifier

FORMAT = "contexttree"
VERSION = 1


def save(source: "Source | Classifier", path: Place) -> None:
    """Write a model, a source or a classifier, whole or not at all."""
    body = _of_source(source) if isinstance(source, Source) else _of_classifier(source)
    text = _dump({"format": FORMAT, "version": VERSION, **body})
    with replacing(path) as file:
        file.write(b'%s,"checksum":%d}\n' % (text[:-1], zlib.crc32(text)))


def load(path: Place, expect: type | None = None) -> Any:
    """Read what `save` wrote: a `Model`, a `Source` or a `Classifier`. Nothing in the file is run.

    Args:
        expect: Refuse anything but this type.
    """
    document = Document.load(path)
    try:
        body = json.loads(document.content)
    except RecursionError:
        raise ModelError(f"{document.name} is not a model file: it is nested too deeply") from None
    except ValueError as error:
        raise ModelError(f"{document.name} is not a model file, or is cut short: {error}") from None
    if not isinstance(body, dict) or body.get("format") != FORMAT:
        raise ModelError(f"{document.name} is not a model file of contexttree")
    if isinstance(version := body.get("version"), int) and version > VERSION:
        raise ModelError(
            f"{document.name} has format version {version}, newer than {VERSION}: upgrade contexttree"
        )
    try:
        if body.pop("checksum") != zlib.crc32(_dump(body)):
            raise ValueError("its checksum does not match")
        loaded = _rebuild_classifier(body) if "classes" in body else rebuild(body)
    except (KeyError, IndexError, TypeError, ValueError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"{document.name} was edited or is damaged: {cause}") from None
    if expect is not None and not isinstance(loaded, expect):
        found, wanted = (
            type(loaded).__name__.lower(),
            "model" if expect is Source else expect.__name__.lower(),
        )
        advice = ": use it with contexttree classify" * ("classes" in body)
        raise ModelError(f"{document.name} holds a {found}, not a {wanted}{advice}")
    return loaded


def is_saved(path: Place) -> bool:
    """Whether a file begins as those of `save` do. A pipe is never looked at, as that would use it up."""
    from xopen import xopen

    with suppress(Exception):  # whoever reads the file will say what is wrong with it
        if Path(path).is_file():
            with xopen(path, "rb", threads=0) as file:
                return re.match(rb'\s*\{\s*"format"\s*:\s*"%s"' % FORMAT.encode(), file.read(256)) is not None
    return False


def _of_source(source: Source) -> dict[str, Any]:
    body: dict[str, Any] = {"alphabet": source.alphabet}
    if isinstance(source, Model):
        body |= {"fitting": asdict(source.fitting), "counts": _rows(source.nodes.counts)}
    else:
        body |= {
            "laws": _rows(source.laws.rows),
            "backoff": np.ma.masked_invalid(source.laws.backoff).tolist(),
        }
    body |= {name: value for name in ("edges", "other") if (value := getattr(source.alphabet, name))}
    tree = source.tree
    body["tree"] = {
        "parent": tree.parent.tolist(),
        "symbol": tree.symbol.tolist(),
        "internal": (1 * tree.internal).tolist(),
    }
    return body


def _of_classifier(classifier: "Classifier") -> dict[str, Any]:
    from contexttree.comparing.classifier import Classifier

    if not isinstance(classifier, Classifier):
        raise ModelError(
            f"save takes a model, a source or a classifier and then a path, not a {type(classifier).__name__}"
        )
    models = list(map(_of_source, classifier.models.values()))
    return {"classes": classifier.classes, "priors": classifier.priors.tolist(), "models": models}


def _rebuild_classifier(body: dict[str, Any]) -> "Classifier":
    from contexttree.comparing.classifier import Classifier

    models: dict[Any, Any] = dict(zip(body["classes"], map(rebuild, body["models"]), strict=True))
    return Classifier(models, body["priors"])


def _dump(body: dict[str, Any]) -> bytes:
    return json.dumps(body, separators=(",", ":"), allow_nan=False).encode()


def _rows(rows: Rows) -> dict[str, list[Any]]:
    values = (
        rows.values
        if (rows.values % 1).any() or rows.values.max(initial=0) > 2**53
        else rows.values.astype(int)
    )
    return {"sizes": rows.sizes.tolist(), "symbols": rows.symbols.tolist(), "values": values.tolist()}
