"""The exact mean and covariance of the differences of pairs."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from flint import fmpq, fmpq_mat

from concordant.exact.aliasing import not_aliased
from concordant.exact.arithmetic import balls, inverse
from concordant.exact.columns import Column, Objects
from concordant.exact.conditioning import cancellation, collinearity, costs
from concordant.exact.layouts import Pairs
from concordant.exact.whole_numbers import Table


@dataclass(frozen=True)
class Moments:
    """The number of pairs, and the mean and scatter of their differences."""

    n: int
    mean: list[fmpq]
    scatter: fmpq_mat  # Σ (d − mean)(d − mean)ᵀ


def moments(pairs: Pairs) -> Moments:
    n, units = int(pairs.repeats.sum()), [column.denominator for column in pairs.columns]
    differences = map(pairs.compact_differences, pairs.columns)
    lowest = []  # counting from it changes no scatter

    def from_lowest(values: Objects) -> Objects:
        lowest.append(int(values.min()))
        fits = int(values.max()) - lowest[-1] < 2**63
        return (values if fits else values.astype(object)) - lowest[-1]

    ones = np.ones(len(pairs.first), np.int64)  # their products with the others are the sums
    table = Table.of(chain(map(from_lowest, differences), [ones]), len(ones))
    repeats = pairs.repeats.astype(np.int64)
    sums = fmpq_mat(len(units) + 1, len(units) + 1)
    for times in np.unique(repeats).tolist():
        sums += table.rows(repeats == times).gram() * times
    last, scatter = len(units), fmpq_mat(len(units), len(units))
    for i, j in np.ndindex(last, last):
        scatter[i, j] = (sums[i, j] - sums[i, last] * sums[j, last] / n) / (units[i] * units[j])
    return Moments(n, [(sums[j, last] / n + lowest[j]) / units[j] for j in range(last)], scatter)


def is_singular(pairs: Pairs) -> bool:
    """Whether the differences are constant or collinear, to within rounding."""
    once = moments(replace(pairs, repeats=np.ones_like(pairs.repeats)))
    squares = [once.scatter[j, j] + once.n * mean**2 for j, mean in enumerate(once.mean)]
    rows = np.concatenate([pairs.first, pairs.second])
    return len(not_aliased(pairs.study, pairs.columns, rows, once.scatter, squares)) < len(squares)


def paired_costs(pairs: Pairs, found: Moments) -> tuple[float, float]:
    """`condition` and `rounding`, for one column or a covariance of full rank."""
    rows, losses = np.concatenate([pairs.first, pairs.second]), []
    for j, column in enumerate(pairs.columns):
        # Constant differences leave only their mean to be computed.
        spread = (found.scatter[j, j] / found.n or found.mean[j] ** 2) * column.denominator**2
        difference = Column(
            column.name, pairs.compact_differences(column), column.denominator, True
        )
        losses.append((column, cancellation(column, rows, spread)))
        losses.append((difference, cancellation(difference, slice(None), spread)))
    scatter = balls(np.array(found.scatter.tolist(), object))
    return costs(collinearity(scatter, inverse(scatter)) if len(scatter) > 1 else 1.0, losses)
