"""The design's columns as exact fractions, coded from the raw data by R's rules.

What a recipe takes as given, such as a spline, is taken as the doubles that were computed.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, reduce
from itertools import product
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from concordant.exact.recipes import PLACES, exactly, leaves, uncertainty
from concordant.progress import reporting
from concordant.study.model import Floats, Study, Variable
from concordant.study.recipe import Given, Recipe, Step

Objects = NDArray[Any]
_MAX_DENOMINATOR_BITS = 2_500  # only reciprocals of many different numbers exceed it
_DECADES = np.array([float(f"1e{power}") for power in range(-8, 16)])
_TENS = np.array([10**power for power in range(23)], object)  # doubles hold them exactly


@dataclass(frozen=True)
class Column:
    name: str
    compact: NDArray[Any]  # the numerators: NumPy's integers if below 2⁶², or else Python's
    denominator: int = 1
    derived: bool = False  # computed from the data, not read from it
    # By row, how far its value may be off when computed in doubles, in units of 2^-52.
    # None if it is read, and so is off by its own size at most.
    error: Floats | None = None
    is_approximate: bool = False  # the numerators are themselves rounded results

    @cached_property
    def numerators(self) -> Objects:
        """Python's integers, one for each row."""
        return self.compact.astype(object, copy=False)

    def of_rows(self, rows: Any) -> NDArray[Any]:
        """Some numerators, in a type that holds their differences too."""
        return self.compact[rows].astype(np.promote_types(self.compact.dtype, np.int64), copy=False)

    @property
    def values(self) -> Floats:
        return (self.compact.astype(object) / self.denominator).astype(np.float64)


def as_written(value: float) -> fmpq:
    return fmpq(*_ratio(float(value)))


def _ratio(value: float) -> tuple[int, int]:
    """A double stands for the decimal of at most 15 digits that rounds to it, or for itself."""
    text = repr(value)
    digits = text.partition("e")[0].replace(".", "").strip("-0")
    return (Decimal(text) if len(digits) <= 15 else value).as_integer_ratio()


def _largest(numerators: NDArray[Any]) -> int:
    return max(int(numerators.max(initial=1)), -int(numerators.min(initial=0)))


def _compact(numerators: NDArray[Any]) -> NDArray[Any]:
    largest = _largest(numerators)
    return numerators.astype(np.min_scalar_type(-1 - largest)) if largest < 2**62 else numerators


def _over_one_denominator(tops: Objects, bottoms: Objects) -> tuple[NDArray[Any], int]:
    denominators, common = set(bottoms.tolist()), 1
    for bottom in denominators:
        common = math.lcm(common, bottom)
        if common.bit_length() > _MAX_DENOMINATOR_BITS:
            common = 1 << (max(denominators).bit_length() + PLACES)
            return tops * common // bottoms, common
    factors = {bottom: common // bottom for bottom in denominators}
    return _compact(tops * np.frompyfunc(factors.get, 1, 1)(bottoms)), common


def _read(values: Floats) -> tuple[NDArray[Any], int]:
    """Do what `as_written` does, for a whole column at once."""
    largest = float(np.abs(values).max())
    for scale in (10**places for places in range(16) if largest * 10**places < 1e15):
        whole = np.rint(values * scale)
        if (whole / scale == values).all():  # the usual case
            return _compact(whole.astype(np.int64)), scale
    places = len(_DECADES) - 1 - np.searchsorted(_DECADES, np.abs(values), side="right")
    is_usual = (places >= 0) & (places < len(_TENS))
    usual, places = np.where(is_usual, values, 1.0), places * is_usual
    scales = _TENS.astype(float)[places]
    whole = np.rint(usual * scales)  # its first 15 digits
    is_decimal = whole / scales == usual
    fraction, exponent = np.frexp(usual)
    tops = np.where(is_decimal, whole, np.ldexp(fraction, 53)).astype(np.int64).astype(object)
    twos = 1 << np.arange(81).astype(object)
    bottoms = np.where(is_decimal, _TENS[places], twos[53 - exponent])
    for row in np.flatnonzero(~is_usual).tolist():
        tops[row], bottoms[row] = _ratio(float(values[row]))
    return _over_one_denominator(tops, bottoms)


def read_column(name: str, values: Floats) -> Column:
    return Column(name, *_read(values))


def numeric_column(study: Study, name: str, recipe: Recipe) -> Column:
    if isinstance(recipe, str):
        return read_column(name, study.numeric[recipe])
    inputs = leaves(recipe, study.numeric)
    error = np.broadcast_to(uncertainty(recipe, iter(inputs))[1], study.rows)
    is_approximate = _has_rounded_input(recipe)
    if isinstance(recipe, Given):
        return Column(name, *_read(recipe.values), is_approximate, error, is_approximate)
    # A value that ifelse passes over need not be finite.
    table = np.nan_to_num(np.column_stack(np.broadcast_arrays(*inputs)))
    order = np.lexsort(table.T)
    is_new = np.append(True, (table[order[1:]] != table[order[:-1]]).any(axis=1))
    distinct = table[order[is_new]].tolist()
    rows = reporting(distinct, len(distinct), f"working out {name}")
    results = [exactly(recipe, [*map(as_written, row)]) for row in rows]
    tops, bottoms = np.array([(int(r.p), int(r.q)) for r in results], object).T
    numerators, denominator = _over_one_denominator(tops, bottoms)
    position = (np.cumsum(is_new) - 1)[np.argsort(order)]
    return Column(name, numerators[position], denominator, True, error, is_approximate)


def _has_rounded_input(recipe: Recipe) -> bool:
    if isinstance(recipe, Step):
        return any(map(_has_rounded_input, recipe.operands))
    return isinstance(recipe, Given) and recipe.rounding > 0


def _coding(study: Study, position: int) -> list[tuple[Variable, dict[str, Recipe] | list[int]]]:
    """For each variable of a term, its recipes or the levels that get a column.

    The reference level gets none if the rest of the term is empty or lies within an earlier term.
    Only then does an ordered factor have its polynomial contrasts.
    """
    terms = study.formula.terms
    coding: list[tuple[Variable, dict[str, Recipe] | list[int]]] = []
    for variable in terms[position]:
        rest = set(terms[position]) - {variable}
        covered = any(rest <= set(earlier) for earlier in ((), *terms[:position]))
        factor = study.factors.get(variable.name)
        if factor is None or (covered and variable.name in study.recipes):
            coding.append((variable, study.recipes.get(variable.name, {"": variable.name})))
        else:
            levels = [i for i in range(len(factor.levels)) if not covered or i != factor.reference]
            coding.append((variable, levels))
    return coding


def _indicator(study: Study, variable: Variable, level: int) -> Column:
    factor = study.factors[variable.name]
    ones = (factor.codes == level).astype(np.int8)
    return Column(variable.name + factor.levels[level], ones)


def _times(a: Column, b: Column) -> Column:
    fits = _largest(a.compact) * _largest(b.compact) < 2**62
    numerators = _compact(a.compact.astype(np.int64 if fits else object) * b.compact)
    denominator = a.denominator * b.denominator
    error = None
    if a.error is not None or b.error is not None:
        x, y = np.abs(a.values), np.abs(b.values)
        error = np.maximum(
            x * (y if b.error is None else b.error), y * (x if a.error is None else a.error)
        )
    is_approximate = a.is_approximate or b.is_approximate
    return Column(f"{a.name}:{b.name}", numerators, denominator, True, error, is_approximate)


def columns_by_term(study: Study) -> list[list[Column]]:
    count = len(study.formula.terms)
    positions = reporting(range(count), count, "making the terms exact")
    return [columns_of_term(study, position) for position in positions]


def columns_of_term(study: Study, position: int) -> list[Column]:
    parts = [
        [numeric_column(study, variable.name + end, each) for end, each in chosen.items()]
        if isinstance(chosen, dict)
        else [_indicator(study, variable, level) for level in chosen]
        for variable, chosen in _coding(study, position)
    ]
    # The first variable's levels change fastest.
    return [reduce(_times, chosen[::-1]) for chosen in product(*parts[::-1])]


def term_width(study: Study, position: int) -> int:
    return math.prod(len(parts) for _, parts in _coding(study, position))


def term_uses(study: Study, position: int, name: str) -> bool:
    """Whether a term is worked out from this numeric column of the file."""
    recipes = (r for _, c in _coding(study, position) if isinstance(c, dict) for r in c.values())
    return any(leaf is study.numeric[name] for r in recipes for leaf in leaves(r, study.numeric))


def weight_column(study: Study) -> Column:
    if study.weights is None:
        return Column("weights", np.ones(study.rows, np.int8))
    return read_column("weights", study.weights)


def offset_column(study: Study) -> Column:
    if study.offset is None:
        return Column("offset", np.zeros(study.rows, np.int8))
    return numeric_column(study, "offset", study.offset)
