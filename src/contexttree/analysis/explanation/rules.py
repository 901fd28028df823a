"""The criterion that pruned a model's tree, made again from the model's record of it."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

from contexttree.errors import ModelError, OptionError
from contexttree.methods.bayes.methods import MAP, Certified, PosteriorMode
from contexttree.methods.bayes.weighting import Prior
from contexttree.methods.context import Context
from contexttree.methods.kt import KT
from contexttree.methods.method import Criterion, Method
from contexttree.methods.penalized import AIC, BIC, Penalized
from contexttree.methods.predictive import Predictive
from contexttree.methods.sparse.prices import SparseBIC
from contexttree.models.fitting import Fitting
from contexttree.models.model import Model
from contexttree.models.sparse import SetModel
from contexttree.trees.count_tree import CountTree

_BUILT_IN: dict[str, Callable[..., Method]] = {
    method.__name__: method for method in (BIC, AIC, Predictive, KT, Context, MAP, Certified)
}


def depth_limit_of(model: Model) -> float:
    """The depth beyond which no node was weighed, which may be infinite."""
    return math.inf if model.max_depth is None else model.max_depth


def rule_of(model: Model, method: Method | None = None) -> Criterion | None:
    """None if the tree was not chosen node by node, or by a user's own criterion that is not given as `method`."""
    if not isinstance(method, Method | None):
        raise OptionError(f"method must be an object such as ct.BIC(), not {method!r}")
    if isinstance(model, SetModel):
        rule = _recorded_rule(model.fitting)
        return SparseBIC.on(model.shape, rule) if isinstance(rule, BIC) else None
    if not isinstance(method, Criterion):
        method = _recorded_rule(model.fitting)
    if isinstance(method, MAP):
        return PosteriorMode(Prior.of(method.beta, model.nodes.branches, depth_limit_of(model)))
    return method if isinstance(method, Criterion) else None


def test_of(rule: Criterion, nodes: CountTree) -> tuple[np.ndarray, np.ndarray] | None:
    """Each node's statistic and threshold, if the rule tests nodes rather than adding up their costs."""
    if isinstance(rule, Context):
        return rule.statistics(nodes), np.full(
            len(nodes.tree), rule.threshold_for(nodes.n, nodes.k, nodes.branches)
        )
    return rule.evidence(nodes) if isinstance(rule, Certified) else None


def margin_unit(rule: Criterion | None) -> Literal["bits", "nats"] | None:
    """Costs are given in bits, and the statistics of tests in nats, except for the two norms."""
    if isinstance(rule, Context) and rule.statistic in ("norm", "weighted-norm"):
        return None
    return "nats" if isinstance(rule, Context | Certified) else "bits"


def _recorded_rule(fitting: Fitting) -> Method | None:
    rule = fitting.rule
    if rule is None:
        return None
    try:
        if rule.name == "Penalized":  # its penalty may be a function, of which only the result is kept
            return Penalized(float(fitting.details["leaf_price"]))
        return _BUILT_IN[rule.name](**rule.options) if rule.name in _BUILT_IN else None
    except TypeError, KeyError:
        raise ModelError(f"the model's record of its method, {rule.label}, is damaged") from None
