"""Make factors, and turn them into numbers or text."""

import re
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from concordant.errors import InputError, unknown
from concordant.study import size_limits
from concordant.study.expression import Call, Node, printed
from concordant.study.formula.elementwise import evenly
from concordant.study.formula.scope import Function, Scope
from concordant.study.formula.summaries import present
from concordant.study.formula.syntax import NUMBER
from concordant.study.formula.values import Value, as_text, looked_up, recoded, texts_of
from concordant.study.model import Floats
from concordant.study.wording import quoted

_DECIMAL = re.compile(f"[-+]?{NUMBER}")


def _texts(scope: Scope, node: Node) -> list[str]:
    if (value := scope.value(node)).by_row:
        raise InputError(f"{printed(node)} must be fixed values, and not a column")
    return texts_of(value)


def _occurring(scope: Scope, value: Value) -> list[str]:
    text = as_text(value)
    codes = np.unique(scope.sample(text))
    levels = [text.levels[int(code)] for code in codes[~np.isnan(codes)]]
    return sorted(levels) if value.kind == "text" else levels


def _labelled(codes: Floats, labels: list[str], ordered: bool) -> Value:
    """Make a factor. Levels that share a label become one."""
    found = Value(codes, "ordered" if ordered else "factor", True, tuple(labels))
    levels = tuple(dict.fromkeys(labels))
    return replace(found, data=recoded(found, levels), levels=levels)


def _factor(scope: Scope, call: Call, x: Node | None, *options: Node | None) -> Value:
    levels, labels, exclude, ordered = (*options, None)[:4]
    name, given = scope.column_of(x), levels and scope.value(levels)
    by_code = name and given and given.is_numeric and scope.columns.has_codes(name)
    value = scope.numbers(x) if by_code else scope.value(x)
    if not value.by_row:
        raise InputError("its first argument must come from a column")
    if exclude is None and "exclude" in call.names:
        raise InputError("NA cannot be a level; give it a name with ifelse(is.na(...), ...)")
    names = _texts(scope, levels) if levels else scope.learn(call, lambda: _occurring(scope, value))
    if len(set(names)) < len(names):
        raise InputError("a level is listed twice")
    left_out = _texts(scope, exclude) if exclude else []
    names = [level for level in names if level not in left_out]
    shown = _texts(scope, labels) if labels else names
    if len(shown) == 1 and len(names) > 1:
        shown = [f"{shown[0]}{number + 1}" for number in range(len(names))]
    if len(shown) != len(names):
        raise InputError(f"there are {len(names)} levels and {len(shown)} labels")
    is_ordered = scope.flag(ordered, call.function.endswith("ordered") or value.kind == "ordered")
    in_order = is_ordered or bool(levels) or (value.kind != "text" and value.in_order)
    return replace(_labelled(recoded(as_text(value), names), shown, is_ordered), in_order=in_order)


def _as_factor(scope: Scope, call: Call, x: Node | None) -> Value:
    """Unlike `factor`, it keeps the unused levels of what is already a factor."""
    value = scope.value(x)
    if value.kind == "ordered" or (value.kind == "factor" and call.function != "as.ordered"):
        levels = scope.learn(call, lambda: value.levels)
        return replace(value, data=recoded(value, levels), levels=levels)
    return _factor(scope, call, x, None, None, None)


def _relevel(scope: Scope, call: Call, x: Node | None, ref: Node | None) -> Value:
    """As in R, a number is a position among the levels."""
    if (kind := scope.value(x).kind) not in ("factor", "text"):
        advice = "is ordered" if kind == "ordered" else "needs factor() around it"
        raise InputError(f"{printed(x or call)} {advice}")
    value, chosen = _as_factor(scope, call, x), scope.value(ref)
    if chosen.is_numeric:
        first = value.levels[scope.whole(ref, 0, 1, len(value.levels)) - 1]
    elif len(names := _texts(scope, ref or call)) != 1:
        raise InputError("ref must be one level")
    elif (first := names[0]) not in value.levels:
        raise InputError(unknown("level", first, value.levels))
    levels = tuple(dict.fromkeys((first, *value.levels)))
    in_order = value.in_order and levels == value.levels
    return replace(value, data=recoded(value, levels), levels=levels, in_order=in_order)


def _interaction(scope: Scope, call: Call, nodes: list[Node], drop: Any, sep: Node | None) -> Value:
    between = "".join(_texts(scope, sep)) if sep else "."

    def crossed(a: Value, b: Value) -> Value:
        size_limits.require_within(len(a.levels) * len(b.levels), size_limits.MAX_TEXTS, "levels")
        labels = [f"{first}{between}{second}" for second in b.levels for first in a.levels]
        return _labelled(a.data + len(a.levels) * b.data, labels, ordered=False)

    parts = [scope.value(Call("as.factor", (node,))) for node in nodes] or [scope.value(None)]
    value = replace(reduce(crossed, parts), kind="factor", in_order=False)
    if not scope.flag(drop):
        return value
    levels = tuple(scope.learn(call, lambda: _occurring(scope, value)))
    return replace(value, data=recoded(value, levels), levels=levels)


def _cut(scope: Scope, call: Call, x: Node | None, *options: Node | None) -> Value:
    breaks, labels, include_lowest, right, digits, ordered = options
    value, is_right = scope.column(x), scope.flag(right, True)
    if len(edges := np.sort(scope.constants(breaks))) == 1:
        count = scope.whole(breaks, 0, 2)
        edges = scope.learn(call, lambda: _equal_widths(present(scope.sample(value)), count))
    if (edges[1:] == edges[:-1]).any():
        raise InputError(f"two breaks are both {quoted(edges[1:][edges[1:] == edges[:-1]][0])}")
    codes = np.searchsorted(edges, value.data, "left" if is_right else "right") - 1.0
    if closed := scope.flag(include_lowest):
        codes[value.data == edges[0 if is_right else -1]] = 0 if is_right else len(edges) - 2
    codes[(codes < 0) | (codes > len(edges) - 2) | value.absent] = np.nan
    if labels is None:
        names = _intervals(edges, is_right, closed, scope.whole(digits, 3, 1, 22))
    elif (names := _texts(scope, labels)) == ["FALSE"]:
        return Value(codes + 1, by_row=True)
    if len(names) != len(edges) - 1:
        raise InputError(f"there are {len(edges) - 1} intervals and {len(names)} labels")
    return _labelled(codes, names, scope.flag(ordered))


def _equal_widths(values: Floats, count: int) -> Floats:
    low, high = values.min(), values.max()
    if low == high:
        raise InputError("the values do not vary")
    edges = evenly(low, high, count + 1)
    edges[[0, -1]] = low - (high - low) / 1000, high + (high - low) / 1000
    return edges


def _intervals(edges: Floats, is_right: bool, closed: bool, least_digits: int) -> list[str]:
    """Name the intervals with as few digits as tell the breaks apart."""
    for digits in range(least_digits, max(12, least_digits) + 1):
        ends = [f"{edge + 0.0:.{digits}g}".replace("inf", "Inf") for edge in edges]
        if len(set(ends)) == len(ends):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(edges))]
    ends = [" Inf" if end == "Inf" and edges[0] == -np.inf else end for end in ends]
    names = [f"({a},{b}]" if is_right else f"[{a},{b})" for a, b in pairwise(ends)]
    if closed and is_right:
        names[0] = f"[{names[0][1:]}"
    elif closed:
        names[-1] = f"{names[-1][:-1]}]"
    return names


def _as_numeric(scope: Scope, call: Call, x: Node | None) -> Value:
    """Value labels give their codes, a factor the positions of its levels, and text its numbers."""
    name = scope.column_of(x)
    value = scope.numbers(x) if name and scope.columns.has_codes(name) else scope.value(x)
    if value.kind == "text":
        if words := [level for level in value.levels if not _DECIMAL.fullmatch(level)]:
            raise InputError(
                f"{quoted(words[0])} is not a number; to score categories, put them in order "
                "with factor(..., levels = c(...))"
            )
        value = Value(looked_up(value.data, list(map(float, value.levels))), by_row=value.by_row)
    elif not value.is_numeric:
        value = Value(_as_factor(scope, call, x).data + 1, by_row=True)
    if call.function == "as.integer":
        value = replace(value, data=np.trunc(value.data), steps=None)
    return replace(value, kind="number")


FUNCTIONS: dict[str, Function] = {
    "factor": ("x levels labels exclude ordered", _factor),
    "ordered": ("x levels labels exclude", _factor),
    **dict.fromkeys(("as.factor", "as.ordered"), ("x", _as_factor)),
    "relevel": ("x ref", _relevel),
    "interaction": ("... drop sep", _interaction),
    "cut": ("x breaks labels include.lowest right dig.lab ordered_result", _cut),
    **dict.fromkeys(("as.numeric", "as.double", "as.integer"), ("x", _as_numeric)),
    "as.character": ("x", lambda scope, call, x: as_text(scope.value(x))),
}
