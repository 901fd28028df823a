"""From --method and its options to the library's method."""

from dataclasses import MISSING, asdict, dataclass, fields
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import contexttree as ct
from contexttree.errors import OptionError

_CLASSES = {"bic": "BIC", "aic": "AIC", "kt": "KT", "context": "Context", "penalized": "Penalized"}


@dataclass(frozen=True, kw_only=True)
class MethodFlags:
    """How to choose the tree.

    Args:
        method: By default bic.
        scale: bic: multiplies the penalty.
        dimension: bic: what the penalty charges for. By default the complete tree's leaves.
        penalty: penalized: the price of one leaf, in nats.
        statistic: context: how children are compared with their parent. By default kl.
        threshold: context: where a node becomes active.
        min_count: context: children seen less often are not compared.
    """

    method: Literal["bic", "aic", "kt", "context", "penalized"] | None = None
    scale: float | None = None
    dimension: Literal["complete", "leaves", "parameters"] | None = None
    penalty: float | None = None
    statistic: Literal["kl", "weighted-norm", "norm", "max-kl"] | None = None
    threshold: float | None = None
    min_count: float | None = None

    def build(self) -> Any:
        """The method, or None for the library's default."""
        options = {name: value for name, value in asdict(self).items() if value is not None}
        if not options:
            return None
        name = options.pop("method", "bic")
        method = getattr(ct, _CLASSES[name])
        if useless := options.keys() - {field.name for field in fields(method)}:
            raise OptionError(f"--{min(useless).replace('_', '-')} does not apply to --method {name}")
        if lacking := {field.name for field in fields(method) if field.default is MISSING} - options.keys():
            raise OptionError(f"--method {name} needs --{min(lacking)}")
        return method(**options)


Choosing = Annotated[MethodFlags | None, Parameter(name="*", group="Choosing the tree")]
