"""Finding the columns that earlier ones explain to within rounding.

The rule is stated in docs/methods.md, under "Aliased columns". The library has its own version.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from concordant.exact.arithmetic import midpoints
from concordant.exact.columns import (
    Column,
    columns_of_term,
    read_column,
    term_uses,
    term_width,
)
from concordant.exact.conditioning import length
from concordant.exact.strata import differences, scatter, starts_of
from concordant.study.model import Floats, Integers, Study

_BITS = 256
_ARITHMETIC = 2.0**-47
_MAX_SHARE = 1e-3
_STEP = 2.0**-24  # a relative change, to see how the design follows a column of the file


def not_aliased(
    study: Study,
    columns: Sequence[Column],
    rows: Integers,
    products: fmpq_mat,
    variation: Sequence[fmpq],
) -> list[int]:
    """The columns that are kept.

    `products` holds their centred sums of squares and products over these rows, and `variation`
    the sum of squares against which each one's share is measured.
    """
    with ctx.workprec(max(ctx.prec, _BITS)):
        varying = [j for j in range(len(columns)) if products[j, j]]
        lengths = np.array([arb(products[j, j]).sqrt() for j in varying], object)
        sizes = [_size(study, columns[j], rows, n) for j, n in zip(varying, lengths, strict=True)]
        movements = cache(lambda: list(_movements(study, columns, rows)))
        # By Gram and Schmidt: each row is a kept column less its fit on those before, of length 1.
        residuals = arb_mat(len(varying), len(varying))
        kept: list[int] = []
        for place, j in enumerate(varying):
            with_each = arb_mat([[products[i, j]] for i in varying])
            fitted = (residuals * with_each).mid().transpose() * residuals
            recipe = -midpoints(np.array(fitted.entries()[: place + 1]))
            recipe[place] = arb(1)
            left = abs((recipe @ with_each.entries()[: place + 1]).mid()).sqrt()
            bound = _ARITHMETIC * (np.abs(recipe) @ sizes[: place + 1])
            if bound < left < _MAX_SHARE * arb(variation[j]).sqrt():
                shares = dict(zip(varying, recipe / left, strict=False))
                bound += left * sum(_moved(movement, shares) for movement in movements())
            if left > bound:
                kept.append(j)
                for i, share in enumerate(midpoints(recipe / left)):
                    residuals[place, i] = share
        return kept


def _moved(movement: dict[int, Floats], shares: dict[int, arb]) -> arb:
    """The length by which rounding can move a combination of columns."""
    with np.errstate(all="ignore"):
        parts = [
            each / top * float(shares[j] * top)
            for j, each in movement.items()
            if j in shares and (top := float(np.abs(each).max()))
        ]
    return length(np.nan_to_num(np.sum(parts, axis=0))) if parts else arb(0)


def _size(study: Study, column: Column, rows: Integers, centred_length: arb) -> arb:
    """A column's length over the strata in which it varies. Whole numbers have no rounding."""
    values, unit = column.of_rows(rows), column.denominator
    is_whole = unit == 1 or not any(int(value) % unit for value in values)
    if is_whole and int(np.abs(values).max()) < unit << 53:
        return centred_length
    stratum, one = study.stratum[rows], np.empty(study.strata, values.dtype)
    one[stratum] = values
    varies = np.bincount(stratum, values != one[stratum]) > 0
    return length(values[varies[stratum]]) / unit


def _movements(
    study: Study, columns: Sequence[Column], rows: Integers
) -> Iterator[dict[int, Floats]]:
    """For each column of the file, how its rounding moves the columns of the design."""
    positions = range(len(study.formula.terms))
    firsts = np.cumsum([0, *(term_width(study, position) for position in positions)]).tolist()
    for name, values in study.numeric.items():
        if not (values[rows] % 1).any():
            continue
        nudged = values * (1 - _STEP)
        nudge = (values - nudged)[rows]
        steps = _errors(study, name, rows) / np.where(nudge == 0, np.inf, nudge)
        changed = replace(study, numeric=study.numeric | {name: nudged})
        movement = {}
        for position in (each for each in positions if term_uses(study, each, name)):
            for j, new in enumerate(columns_of_term(changed, position), firsts[position]):
                old = columns[j]
                before, after = (each.compact[rows].astype(object) for each in (old, new))
                change = before * new.denominator - after * old.denominator
                movement[j] = (change / (old.denominator * new.denominator)).astype(float) * steps
        yield movement


def _errors(study: Study, name: str, rows: Integers) -> Floats:
    """A bound on the rounding of each value in a column of the file."""
    sizes, position = np.unique(np.abs(study.numeric[name][rows]), return_inverse=True)
    written = [Decimal(repr(size)).normalize() for size in sizes.tolist()]
    first = np.array([number.adjusted() + 1 for number in written])
    last = np.array([int(number.as_tuple().exponent) for number in written])
    places, digits = -int(last[sizes > 0].min()), (first - last)[sizes > 0].max()
    with np.errstate(over="ignore"):
        is_single = (np.abs(sizes.astype(np.float32) - sizes) <= 10.0**last / 2).all()
    halves = np.where(sizes > 0, 10.0 ** np.maximum(-places, first - digits) / 2, 0)
    errors = (sizes * (2.0**-23 if is_single else 0) + halves)[position]
    column, in_order = read_column(name, study.numeric[name]), rows[np.argsort(study.stratum[rows])]
    table = differences(study, [column], in_order)
    squares = scatter(table, starts_of(study.stratum[in_order]), [column])[0, 0]
    share = _MAX_SHARE / 10 ** max(4 - places, 0)
    is_rounded = length(errors) ** 2 < share**2 * arb(squares)
    return np.asarray(sizes[position] * 2.0**-52 + (errors if is_rounded else 0))
