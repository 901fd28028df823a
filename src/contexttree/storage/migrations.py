"""Saved files of earlier format versions, brought up to today's as they are loaded."""

import ast
from collections.abc import Callable
from typing import Any

Body = dict[str, Any]


def migrate(body: Body, version: int) -> Body:
    """The JSON of one model or source, as today's version would have written it."""
    for step in _STEPS[version - 1 :]:
        body = step(body)
    return body


def _from_version_1(body: Body) -> Body:
    """Version 1 held the method only as it is written in Python."""
    if "fitting" not in body:
        return body
    fitting = body["fitting"] | {"data": summary_from_version_1(body["fitting"]["data"])}
    method = _method_record(fitting["method"])
    changes = {"method": method, "rule": _rule_record(method, fitting["details"])}
    return body | {"fitting": fitting | changes | {"smoothing": _widened(fitting["smoothing"])}}


def _widened(smoothing: list[list[float]] | None) -> list[list[float]] | None:
    """Version 1 had three constants and four features. The newer features get no weight, and ρ is 0."""
    if smoothing is None:
        return None
    return [[*row, *[0.0] * 6] for row in [*smoothing, [-30.0, 0.0, 0.0, 0.0]]]


def summary_from_version_1(summary: Body) -> Body:
    """In version 1 of models and of counts, only the description said what form the data had."""
    origin = summary["origin"]
    first, _, rest = str.partition(origin["format"], ", ")
    form, symbols = None, None
    if first in ("text", "bytes"):
        form, symbols = "text", rest.partition(",")[0] or "bytes"
    elif first.endswith("table"):
        form = "table"
    elif first.startswith("FAST"):
        form = "records"
    elif first == "MIDI":
        form = "midi"
    return summary | {"origin": origin | {"form": form, "symbols": symbols}}


def _method_record(label: str) -> Body:
    options = {}
    try:  # only literals are read: nothing is run
        call = ast.parse(label, mode="eval").body
    except SyntaxError, MemoryError:
        call = None
    if isinstance(call, ast.Call):
        options = {
            given.arg: given.value.value for given in call.keywords if isinstance(given.value, ast.Constant)
        }
    return {"name": str.partition(label, "(")[0], "label": label, "options": options}


def _rule_record(method: Body, details: Body) -> Body | None:
    if not method["label"].endswith(")"):  # it was truncated since, or drawn from the posterior
        return None
    if method["name"] in ("CrossValidated", "Slope", "SmallestMaximizer"):
        if "scale" not in details:
            return None
        dimension = "" if details["dimension"] == "complete" else f", dimension={details['dimension']!r}"
        return _method_record(f"BIC(scale={details['scale']!r}{dimension})")
    return None if method["name"] in ("Markov", "GivenTree") else method


_STEPS: list[Callable[[Body], Body]] = [_from_version_1]
