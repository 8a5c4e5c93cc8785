"""Arithmetic, comparisons and logic, row by row, with R's rules for NA."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from concordant.errors import InputError
from concordant.study import size_limits
from concordant.study.expression import Call, Node, printed
from concordant.study.formula.arithmetic import ELEMENTARY, OPERATIONS
from concordant.study.formula.scope import Function, Scope
from concordant.study.formula.values import (
    Value,
    as_text,
    by_row,
    in_common,
    logical,
    recoded,
    texts_of,
)
from concordant.study.model import Floats
from concordant.study.recipe import Step
from concordant.study.wording import listing

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_STEPWISE: dict[str, Callable[..., Floats]] = {
    "floor": np.floor,
    "ceiling": np.ceil,
    "trunc": np.trunc,
    "sign": np.sign,
    "%%": np.mod,
    "%/%": np.floor_divide,
}


def step(operation: str, *operands: Value) -> Value:
    """Do one step of continuous arithmetic, and add it to the recipe."""
    is_column = by_row(*operands)
    data = OPERATIONS[operation](*(each.data for each in operands))
    undefined = reduce(operator.or_, (each.undefined for each in operands))
    if operation in ("pmin", "pmax") and np.any(undefined):  # they may bring an infinity back
        return Value(data, "number", is_column, undefined=undefined & ~np.isfinite(data))
    if not all(np.isfinite(each).all() for each in (data, *(each.data for each in operands))):
        absent = reduce(
            operator.or_, (each.absent & ~np.array(each.undefined) for each in operands)
        )
        undefined = (undefined | ~np.isfinite(data)) & ~absent
        data = np.where(absent, np.nan, data)
    recipe = Step(operation, tuple(each.recipe for each in operands))
    return Value(data, "number", is_column, steps=recipe, undefined=undefined)


def _number(value: float) -> Value:
    return Value(np.array([value]), steps=value)


def _arithmetic(scope: Scope, call: Call, nodes: list[Node]) -> Value:
    operands = [scope.numbers(node) for node in nodes]
    if len(operands) == 2:
        return step(call.function, *operands)
    return step("*", _number(-1.0 if call.function == "-" else 1.0), *operands)


def _elementary(scope: Scope, call: Call, x: Node | None) -> Value:
    return step(call.function, scope.numbers(x))


def _log(scope: Scope, call: Call, x: Node | None, base: Node | None) -> Value:
    if base is None:
        return step("log", scope.numbers(x))
    if (number := scope.number(base, 0)) in (2, 10):
        return step(f"log{number:g}", scope.numbers(x))
    return step("/", step("log", scope.numbers(x)), step("log", scope.numbers(base)))


def _stepwise(scope: Scope, call: Call, *nodes: Node | None) -> Value:
    operands = [scope.numbers(node) for node in nodes]
    is_column = by_row(*operands)
    data = _STEPWISE[call.function](*(each.data for each in operands))
    return Value(data, "number", is_column, undefined=operands[0].undefined)


def _round(scope: Scope, call: Call, x: Node | None, digits: Node | None) -> Value:
    """R takes the nearer of the two candidates, as doubles, and of two as near the even one."""
    value, places = scope.numbers(x), scope.whole(digits, 0, -15, 15)
    size, scale = np.abs(value.data), 10.0**places
    whole = np.floor(size * scale)
    down, up = whole / scale, np.ceil(size * scale) / scale
    is_down = (size - down < up - size) | ((size - down == up - size) & (whole % 2 == 0))
    rounded = np.copysign(np.where(is_down, down, up), value.data)
    return replace(value, data=rounded, kind="number", steps=None)


def _extreme(scope: Scope, call: Call, nodes: list[Node], remove_na: Node | None) -> Value:
    values = [scope.numbers(node) for node in nodes] or [scope.numbers(None)]
    if scope.flag(remove_na):  # the answer itself stands in for whatever is missing
        is_column, best = by_row(*values), np.fmin if call.function == "pmin" else np.fmax
        answer = Value(reduce(best, (value.data for value in values)), by_row=is_column)
        values = [_chosen(logical(each.absent, False, each), answer, each) for each in values]
    return reduce(lambda a, b: step(call.function, a, b), values)


def _ifelse(
    scope: Scope, call: Call, test: Node | None, yes: Node | None, no: Node | None
) -> Value:
    condition, branches = scope.column(test), _sides(scope, [yes, no], as_numbers=True)
    for branch, node in zip(branches, (yes, no), strict=True):
        if not branch.is_numeric and (branch.kind != "text" or scope.column_of(node)):
            raise InputError(
                f"R could take the positions of the levels of {printed(node or call)}; put it in "
                "as.character()"
            )
    if all(branch.is_numeric for branch in branches):
        return _chosen(condition, *branches)
    codes, levels = in_common(*branches)
    coded = (Value(data, by_row=old.by_row) for data, old in zip(codes, branches, strict=True))
    return Value(_chosen(condition, *coded).data, "text", True, levels)


def _chosen(test: Value, yes: Value, no: Value) -> Value:
    is_column, is_yes = by_row(test, yes, no), test.data != 0
    return Value(
        np.where(test.absent, np.nan, np.where(is_yes, yes.data, no.data)),
        "logical" if yes.kind == no.kind == "logical" else "number",
        is_column,
        steps=Step("ifelse", (logical(is_yes, False, test).recipe, yes.recipe, no.recipe)),
        undefined=np.where(is_yes, yes.undefined, no.undefined) & ~test.absent,
    )


def _sides(scope: Scope, nodes: Sequence[Node | None], as_numbers: bool) -> list[Value]:
    """Evaluate values that go together.

    Unless one is text, a column is read as numbers if it has value labels, or if that is asked.
    """
    names = [scope.column_of(node) for node in nodes]
    known = [None if name else scope.value(node) for name, node in zip(names, nodes, strict=True)]
    has_text = any(value and not value.is_numeric for value in known)
    sides = []
    for name, node, value in zip(names, nodes, known, strict=True):
        is_numeric = name and not has_text and (as_numbers or scope.columns.has_codes(name))
        sides.append(value or (scope.numbers(node) if is_numeric else scope.value(node)))
    return sides


def _comparable(scope: Scope, call: Call, a: Value, b: Value) -> list[Floats]:
    """Give numbers that are equal where the values are. As in R, text makes both sides text."""
    if a.is_numeric and b.is_numeric:
        return [a.data, b.data]
    for column, constant in ((a, b), (b, a)):
        is_lookup = column.by_row and not column.is_numeric and not constant.by_row
        if is_lookup and (stray := [t for t in texts_of(constant) if t not in column.levels]):
            scope.notes.append(f"in {printed(call)}, no row has {listing(stray)}")
    return in_common(a, b)[0]


def _is_dates(value: Value) -> bool:
    """Whether it is text in ISO form, which sorts by date in every locale."""
    return value.kind == "text" and all(map(_DATE.fullmatch, value.levels))


def _compare(scope: Scope, call: Call, nodes: list[Node]) -> Value:
    by_size = call.function not in ("==", "!=")
    a, b = _sides(scope, nodes, by_size)
    by_row(a, b)
    if by_size and not (a.is_numeric and b.is_numeric) and not (_is_dates(a) and _is_dates(b)):
        order = next((side.levels for side in (a, b) if side.kind == "ordered"), ())
        if not order or not all(s.levels == order or not s.by_row for s in (a, b)):
            raise InputError(
                "only numbers, dates such as 2020-01-31 and the levels of ordered() have an order"
            )
        for side in (a, b):
            if not side.by_row and (stray := set(texts_of(side)) - set(order)):
                raise InputError(f"{listing(stray)} is not among the levels {listing(order)}")
        left, right = (recoded(s if s.levels else as_text(s), order) for s in (a, b))
    elif by_size and not a.is_numeric:
        left, right = in_common(a, b)[0]
    else:
        left, right = _comparable(scope, call, a, b)
    return logical(_COMPARISONS[call.function](left, right), a.absent | b.absent, a, b)


def _among(scope: Scope, call: Call, nodes: list[Node]) -> Value:
    x, choices = _sides(scope, nodes, as_numbers=False)
    if choices.by_row:
        raise InputError("%in% takes a list such as c(1, 2), and not a column")
    values, listed = _comparable(scope, call, x, choices)
    found = np.isin(values, listed) | (x.absent & choices.absent.any())
    return logical(found, False, x)


def _logic(scope: Scope, call: Call, nodes: list[Node]) -> Value:
    """A side that settles the answer does so even if the other is NA."""
    sides = [scope.numbers(node) for node in nodes]
    by_row(*sides)
    if call.function == "!":
        return logical(sides[0].data == 0, sides[0].absent, *sides)
    a, b = sides
    if call.function == "&":
        settled = (a.data == 0) | (b.data == 0)
        return logical(~settled, (a.absent | b.absent) & ~settled, a, b)
    settled = (np.abs(a.data) > 0) | (np.abs(b.data) > 0)
    return logical(settled, (a.absent | b.absent) & ~settled, a, b)


def _is_na(scope: Scope, call: Call, x: Node | None) -> Value:
    if name := scope.column_of(x):
        return scope.columns.missing(name)
    value = scope.value(x)
    return logical(value.absent, False, value)


def _list(scope: Scope, call: Call, nodes: list[Node]) -> Value:
    parts = [scope.value(node) for node in nodes]
    if any(part.by_row for part in parts):
        raise InputError("it joins fixed values, and not columns")
    size_limits.require_within(
        sum(len(part.data) for part in parts), size_limits.MAX_TEXTS, "values"
    )
    if all(part.is_numeric for part in parts):
        kind: Any = "logical" if all(part.kind == "logical" for part in parts) else "number"
        return Value(np.concatenate([part.data for part in parts]), kind)
    codes, levels = in_common(*parts)
    return Value(np.concatenate(codes), "text", levels=levels)


def evenly(first: float, last: float, length: int) -> Floats:
    """Space numbers evenly, with the roundings of R's `seq`."""
    return np.append(first + np.arange(length - 1) * ((last - first) / (length - 1)), last)


def _sequence(scope: Scope, call: Call, *nodes: Node | None) -> Value:
    start, end, by, length = (*nodes, None, None)[:4]
    if start is None or end is None or (by and length):
        raise InputError("it takes from and to, and then by or length.out")
    first, last = scope.number(start, 0), scope.number(end, 0)
    if length:
        return Value(evenly(first, last, scope.whole(length, 0, 2, size_limits.MAX_TEXTS)))
    stride = scope.number(by, 1 if last >= first else -1)
    if stride == 0 or (steps := (last - first) / stride) < 0:
        raise InputError("its steps never reach the end")
    size_limits.require_within(steps, size_limits.MAX_TEXTS, "values")
    values = first + np.arange(int(steps + 1e-10) + 1) * stride
    return Value(np.clip(values, min(first, last), max(first, last)))


FUNCTIONS: dict[str, Function] = {
    **dict.fromkeys(("+", "-", "*", "/", "^"), ("...", _arithmetic)),
    **dict.fromkeys(ELEMENTARY, ("x", _elementary)),
    **dict.fromkeys(_STEPWISE, ("x", _stepwise)),
    **dict.fromkeys(("%%", "%/%"), ("x y", _stepwise)),
    **dict.fromkeys(_COMPARISONS, ("...", _compare)),
    **dict.fromkeys(("!", "&", "|"), ("...", _logic)),
    **dict.fromkeys(("pmin", "pmax"), ("... na.rm", _extreme)),
    "log": ("x base", _log),
    "round": ("x digits", _round),
    "ifelse": ("test yes no", _ifelse),
    "%in%": ("...", _among),
    "is.na": ("x", _is_na),
    "c": ("...", _list),
    ":": ("from to", _sequence),
    "seq": ("from to by length.out", _sequence),
}
