"""Models, sources, classifiers and clusterings as versioned JSON."""

import re
import zlib
from typing import TYPE_CHECKING, Any, overload

from contexttree.errors import ModelError
from contexttree.models.predictor import Predictor
from contexttree.models.source import Source
from contexttree.reading.files import COUNTS_SIGNATURE, MODEL_SIGNATURE, Document, Input, Place
from contexttree.runtime.writing import replacing
from contexttree.storage.bodies import body_of
from contexttree.storage.json_text import parse, pieces
from contexttree.storage.migrations import migrate
from contexttree.storage.rebuilding import rebuild
from contexttree.storage.validation import blaming_the_file, check

if TYPE_CHECKING:  # otherwise imported where it is needed, so that `show` loads no estimator
    from contexttree.analysis.groups.classifying.classifier import Classifier
    from contexttree.analysis.groups.clusters.clustering import Clustering
    from contexttree.counting.counts import Counts

FORMAT = "contexttree"
VERSION = 2


_ADVICE = {
    "counts": ": contexttree fit takes them",
    "a classifier": ": use it with contexttree classify",
    "a clustering": ": use it with cluster --saved, or take out one model with show --cluster N -o model.json",
}


def save(thing: object, path: Place) -> None:
    """Write anything that `load` opens: whole or not at all."""
    if isinstance(thing, Predictor):
        return _write(body_of(thing), path)
    from contexttree.counting.counts import Counts
    from contexttree.storage.counts_file import save_counts
    from contexttree.storage.group_bodies import body_of_groups

    return save_counts(thing, path) if isinstance(thing, Counts) else _write(body_of_groups(thing), path)


@overload
def load(path: Place | Input | Document) -> Predictor | Classifier | Clustering | Counts: ...
@overload
def load[T](path: Place | Input | Document, expect: type[T]) -> T: ...
def load(path: Place | Input | Document, expect: type | None = None) -> object:
    """Read what `save` wrote, in this release or an earlier one. Nothing in the file is run.

    Args:
        path: The file, or "-" for standard input.
        expect: Refuse anything but this type, such as `ct.Model`. It also tells an editor what is returned.

    Returns:
        The model, source, classifier, clustering or counts that were saved.

    Raises:
        ModelError: If the file is no model file, is damaged, is newer than this release, or holds another type.
        DataError: If it cannot be opened, or is a damaged file of counts.

    Examples:
        >>> model = ct.fit("aab" * 100)
        >>> ct.save(model, "model.json")
        >>> ct.load("model.json", ct.Model) == model
        True
    """
    document = path if isinstance(path, Document) else Document.load(path)
    if document.content.startswith(COUNTS_SIGNATURE):
        from contexttree.storage.counts_file import load_counts

        loaded: object = load_counts(document)
    else:
        loaded = _read(document)
    if expect is None or isinstance(loaded, expect):
        return loaded
    found, wanted = _in_words(type(loaded)), _in_words(expect)
    if expect is Source:
        wanted = "a plain model" if isinstance(loaded, Predictor) else "a model"
    raise ModelError(f"{document.name} holds {found}, not {wanted}{_ADVICE.get(found, '')}")


def _in_words(kind: type) -> str:
    """PeriodicModel is "a periodic model"."""
    if kind is Predictor:
        return "a model"
    words = re.findall("[A-Z][a-z]*", kind.__name__)
    return "counts" if words[-1:] == ["Counts"] else f"a {' '.join(words).lower()}"


def is_saved(file: Input | Document) -> bool:
    """Whether a file begins as those of `save` do."""
    head = file.content[:256] if isinstance(file, Document) else file.head(256)
    return MODEL_SIGNATURE.match(head) is not None


def _write(body: dict[str, Any], path: Place) -> None:
    checksum, last = 0, b""
    with replacing(path) as file:
        for piece in pieces({"format": FORMAT, "version": VERSION, **body}):
            file.write(last)
            checksum, last = zlib.crc32(piece, checksum), piece
        file.write(b',"checksum":%d}\n' % checksum)  # in place of the closing brace


def _read(document: Document) -> Any:
    try:
        body = parse(document.content)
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
    with blaming_the_file(ModelError, f"{document.name} was edited or is damaged"):
        check(_is_intact(document.content, body.pop("checksum"), body), "its checksum does not match")
        check(version in range(1, VERSION + 1), "it has no format version")
        if "models" not in body:
            return rebuild(migrate(body, body["version"]))
        from contexttree.storage.group_bodies import rebuild_groups

        return rebuild_groups(body)


def _is_intact(content: bytes | bytearray, checksum: Any, body: dict[str, Any]) -> bool:
    """Writing the body out again takes longer than reading it, and is only needed if its spacing has changed."""
    end = content.rfind(b',"checksum":')
    if content[end:] == b',"checksum":%d}\n' % zlib.crc32(b"}", zlib.crc32(memoryview(content)[:end])):
        return True
    return bool(checksum == zlib.crc32(b"".join(pieces(body))))
