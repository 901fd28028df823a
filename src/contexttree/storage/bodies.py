"""Each kind of model as the JSON of its file. `rebuilding.py` is the way back."""

from dataclasses import asdict
from typing import Any

import numpy as np

from contexttree.data.alphabet import Alphabet
from contexttree.errors import ModelError
from contexttree.models.covariates.covariate_model import CovariateModel
from contexttree.models.model import Model
from contexttree.models.periodic import PeriodicSource
from contexttree.models.predictor import Predictor
from contexttree.models.source import Source
from contexttree.models.sparse import SparseModel
from contexttree.storage.covariates import plain_regressions
from contexttree.storage.validation import plain_summary
from contexttree.trees.rows import Rows


def body_of(model: Predictor) -> dict[str, Any]:
    if isinstance(model, PeriodicSource):
        return {"phases": list(map(_of_source, model.phases))}
    if isinstance(model, CovariateModel):
        return _of_source(model.plain) | {"covariates": plain_regressions(model)}
    if isinstance(model, Source):
        return _of_source(model)
    raise ModelError(f"a {type(model).__name__} cannot be saved")


def plain_alphabet(alphabet: Alphabet) -> dict[str, Any]:
    traits = {"edges": alphabet.edges, "other": alphabet.other, "ends": alphabet.has_end}
    return {"alphabet": alphabet} | {name: value for name, value in traits.items() if value}


def _of_source(source: Source) -> dict[str, Any]:
    body = plain_alphabet(source.alphabet)
    if isinstance(source, Model):
        fitting = asdict(source.fitting) | {"data": plain_summary(source.fitting.data)}
        body |= {"fitting": fitting, "counts": _rows(source.nodes.counts)}
    else:
        body |= {
            "laws": _rows(source.laws.rows),
            "backoff": np.ma.masked_invalid(source.laws.backoff).tolist(),
        }
    if source.stimuli is not None:
        body["stimuli"] = plain_alphabet(source.stimuli)
    tree = source.tree
    if isinstance(source, SparseModel):  # its counts are those of the words that this tree stands for
        tree, body["sets"] = source.shape.tree, source.shape.sets
    body["tree"] = {"parent": tree.parent, "symbol": tree.symbol, "internal": tree.internal}
    return body


def _rows(rows: Rows) -> dict[str, np.ndarray]:
    return {"sizes": rows.sizes, "symbols": rows.symbols, "values": rows.values}
