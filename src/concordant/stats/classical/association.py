"""The Cochran-Mantel-Haenszel statistics of any tables, and of the tests that are special cases.

Each sets observed sums against their expectations, given every stratum's margins. For one sum to
a level, the covariance is held as links: minus the covariances between levels. A level's variance
is the sum of its links.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from concordant.stats.classical.results import NO_TEST, ChiSquared, chi_squared
from concordant.stats.classical.tables import in_blocks
from concordant.study.decimals import difference
from concordant.study.model import Floats, Integers
from concordant.study.scales import Scale
from concordant.study.strata import number

_BLOCK_CELLS = 262_144  # bounds the memory of intermediate results
_SAFE_PIVOT = 0.03  # of a level's variance; above it, under two digits are lost
_MIN_PIVOT = 1e-12  # of a cell's variance; with less left of it, rounding would decide the test


def one_df(excess: float, variance: float) -> ChiSquared:
    """Test an excess of observed over expected against its variance."""
    return chi_squared(float(excess**2 / variance), 1) if variance else NO_TEST


def less(scores: Floats, origins: Floats) -> Floats:
    """Subtract scores as they were written, in a unit in which their squares do not overflow."""
    whole = np.abs(scores).max() < 1e15 and (scores == np.rint(scores)).all()
    gaps: Floats = scores - origins if whole else difference(scores, origins)
    return np.ldexp(gaps, -math.frexp(np.abs(gaps).max())[1])


def compare_levels(excess: Floats, links: Floats | float) -> ChiSquared:
    """Test that no level has an excess. One number stands for equal links between all levels.

    Gaussian elimination on the links never subtracts, so the rank needs no tolerance.
    """
    levels = len(excess)
    if isinstance(links, float):
        return (
            chi_squared(float(excess @ excess) / (levels * links), levels - 1) if links else NO_TEST
        )
    variances = np.add.reduce(links)
    # Cholesky's method is quicker, and as good where no pivot cancels.
    covariance = -links[:-1, :-1]
    covariance.flat[::levels] = variances[:-1]
    if levels > 2:
        factor, solution, failed = lapack.dposv(covariance, excess[:-1])
        if not failed and min((factor.diagonal() ** 2 / variances[:-1]).tolist()) > _SAFE_PIVOT:
            return chi_squared(float(solution.dot(excess[:-1])), levels - 1)
    order = variances.argsort()
    # The excess goes through the elimination as a last column.
    rest = np.concatenate([links.take(order, 1), excess[:, np.newaxis]], axis=1).take(order, 0)
    statistic, df = 0.0, 0
    for _ in range(levels - 1):
        level, rest = rest[0, 1:], rest[1:, 1:]
        if variance := math.fsum(level[:-1].tolist()):
            statistic, df = statistic + level.item(-1) ** 2 / variance, df + 1
            rest += level[:-1, np.newaxis] / variance * level
    return chi_squared(statistic, df)


@dataclass(frozen=True)
class Subjects:
    """Rows of data by stratum. `count` repeats a row, and `repeats` a stratum. None is empty."""

    stratum: Integers
    strata: int
    count: Integers | None = None
    repeats: Integers | None = None

    @cached_property
    def sizes(self) -> Floats:
        return np.bincount(self.stratum, self.count, self.strata).astype(np.float64)

    def scores(self, scale: Scale, kind: str) -> Floats:
        """Score each row, about the mean of its stratum."""
        if kind == "table":
            return self._centred(scale.scores[scale.codes])
        ranks = self.ranks(scale)
        return (
            ranks if kind == "rank" else ranks / (self.sizes + (kind == "modridit"))[self.stratum]
        )

    def ranks(self, scale: Scale) -> Floats:
        """Give each row its mid-rank in its stratum, less the mean. The scores set the order."""
        places = number(scale.scores)[0]
        tie, keys = number(self.stratum * scale.size + places[scale.codes])
        tied = np.bincount(tie, self.count)
        middles = self.sizes.cumsum() - self.sizes / 2
        return (tied.cumsum() - tied / 2 - middles[keys // scale.size])[tie]

    def mean_scores(self, codes: Integers, levels: int, scores: Floats) -> tuple[Floats, Floats]:
        """Compute each level's excess of centred scores, and the links."""
        cell, cells = codes * self.strata + self.stratum, levels * self.strata
        totals = np.bincount(cell, self.count, cells).reshape(levels, -1).astype(np.float64)
        sums = np.bincount(cell, self._counted(scores), cells).reshape(levels, -1)
        spread = self._repeated(self._sums(scores * scores))
        links = (totals * (spread / (self.sizes * np.maximum(self.sizes - 1, 1)))) @ totals.T
        np.fill_diagonal(links, 0)
        # A stratum with one level adds only rounding.
        return self._repeated(sums * (totals < self.sizes)).sum(axis=1), links

    def correlation(self, one: Floats, other: Floats) -> ChiSquared:
        """Test that two centred scores are uncorrelated within strata."""
        variances = (
            self._sums(one * one) * self._sums(other * other) / np.maximum(self.sizes - 1, 1)
        )
        return one_df(
            self._repeated(self._sums(one * other)).sum(), self._repeated(variances).sum()
        )

    def _centred(self, values: Floats) -> Floats:
        member = np.empty(self.strata)
        member[self.stratum] = values
        # Shifting by a member's value leaves exact zeros in a stratum that has only one.
        values = less(values, member[self.stratum])
        for _ in range(2):  # the second pass removes the rounding of the first
            values -= (self._sums(values) / self.sizes)[self.stratum]
        return values

    def _sums(self, values: Floats) -> Floats:
        return np.bincount(self.stratum, self._counted(values), self.strata).astype(
            float, copy=False
        )

    def _counted(self, values: Floats) -> Floats:
        return values if self.count is None else values * self.count

    def _repeated(self, values: Floats) -> Floats:
        return values if self.repeats is None else values * self.repeats


def two_column_moments(tables: Integers, repeats: Integers | None) -> tuple[Floats, Floats]:
    """Compute each row's excess in the first of two columns, and the links between rows."""
    levels = tables.shape[1]
    excess, links = np.zeros(levels), np.zeros((levels, levels))
    for cells, times in in_blocks(tables, repeats):
        cases, controls = cells.sum(axis=0)
        n = np.maximum(cases + controls, 2)  # smaller tables add zero, whatever the divisor
        weight = (1 if times is None else times) / n
        excess += ((cells[:, 0] * controls - cells[:, 1] * cases) * weight).sum(axis=1)
        totals = cells[:, 0] + cells[:, 1]
        links += (totals * (weight * cases * controls / (n * (n - 1)))) @ totals.T
    np.fill_diagonal(links, 0)
    return excess, links


def general_association(tables: Integers, repeats: Integers | None) -> ChiSquared:
    """Test for any association in tables of shape (strata, rows, columns).

    The degrees of freedom are the rank of the covariance, which sparse strata may lower.
    """
    _, rows, columns = tables.shape
    if 2 in (rows, columns):
        two_columns = tables if columns == 2 else tables.transpose(0, 2, 1)
        return compare_levels(*two_column_moments(two_columns, repeats))

    excess, covariance = np.zeros((rows, columns)), np.zeros((rows * columns,) * 2)
    patterns, is_full = [np.zeros((rows + columns, 0), bool)], False
    for cells, times in in_blocks(tables, repeats, _BLOCK_CELLS // (rows + columns)):
        in_row, in_column = cells.sum(axis=1), cells.sum(axis=0)
        n = np.maximum(in_row.sum(axis=0), 2)
        weight = (1 if times is None else times) / n
        # As ad − bc of a cell against the rest, which keeps its digits where one cell dominates.
        beside, below = in_row[:, np.newaxis] - cells, in_column - cells
        rest = in_row.sum(axis=0) - in_column - beside
        excess += (cells * rest - beside * below) @ weight
        covariance += _covariance(in_row, in_column, weight / (n * (n - 1)))
        patterns.append(np.concatenate([in_row, in_column]) > 0)
        is_full = is_full or bool(patterns[-1].all(axis=0).any())
    df = (rows - 1) * (columns - 1) if is_full else _rank(np.hstack(patterns), rows)
    if not df:
        return NO_TEST
    errors = np.sqrt(covariance.diagonal())
    errors = np.where(errors > 0, errors, 1)
    factor, pivots, found, _ = lapack.dpstrf(covariance / np.outer(errors, errors), _MIN_PIVOT)
    if found < df:
        return ChiSquared(math.nan, df, math.nan)
    kept = (excess.ravel() / errors)[pivots[:df] - 1]
    independent = lapack.dtrtrs(factor[:df, :df], kept, trans=1)[0]
    return chi_squared(float(independent @ independent), df)


def _covariance(in_row: Floats, in_column: Floats, weight: Floats | float) -> Floats:
    """Add up the Kronecker products of the two margins' covariances, over the strata."""

    def spread(totals: Floats) -> Floats:
        products = (-totals[:, np.newaxis] * totals).reshape(len(totals) ** 2, -1)
        products[:: len(totals) + 1] = totals * (totals.sum(axis=0) - totals)
        return products

    rows, columns = len(in_row), len(in_column)
    sums = ((spread(in_row) * weight) @ spread(in_column).T).reshape(rows, rows, columns, columns)
    return sums.transpose(0, 2, 1, 3).reshape(rows * columns, -1)


def _rank(occupied: np.ndarray, rows: int) -> int:
    """Find the covariance's rank, which depends only on which margins of each stratum are empty.

    So it is taken with all the others set to 1, where no count can blur it.
    """
    distinct = np.unique(occupied, axis=1).astype(np.float64)
    step = max(_BLOCK_CELLS // len(distinct) ** 2, 1)
    parts = (distinct[:, start : start + step] for start in range(0, distinct.shape[1], step))
    total = sum((_covariance(part[:rows], part[rows:], 1.0) for part in parts), np.zeros((1, 1)))
    return int(np.linalg.matrix_rank(total, hermitian=True))
