"""Separation, decided in exact arithmetic.

Let D hold each case's predictors less each control's in the same stratum. A direction b
separates if D b ≥ 0 and D b ≠ 0. By Farkas's lemma a vector v is either a combination of the
rows of D with no negative weight, or there is a b with D b ≥ 0 and v·b < 0.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from concordant.exact.columns import Objects
from concordant.exact.linear import independent
from concordant.exact.strata import Strata, starts_of
from concordant.study.model import Floats

Pair = tuple[int, int]  # a row with a case, and one with a control: together a row of D

T = TypeVar("T")

_MIN_WORK_FOR_DOUBLES = 20_000  # rows × columns²; less is done sooner without them
_ROUNDING = 1e-13


class _Comparisons:
    """The rows of D on some columns, all of which are brought to the same unit."""

    def __init__(self, strata: Strata, columns: Sequence[int]) -> None:
        self.strata, self.x = strata, strata.x.columns(columns)
        self.shifts = np.array([max(self.x.bits) - bits for bits in self.x.bits], object)
        self.case_rows, self.control_rows = map(np.flatnonzero, (strata.cases, strata.controls))
        self._case_starts = starts_of(strata.stratum[self.case_rows])
        self._control_starts = starts_of(strata.stratum[self.control_rows])
        self._stratum = strata.by_row(np.arange(len(strata.starts)))
        self._exact: dict[int, Objects] = {}

    def minus_their_sum(self) -> Objects:
        strata = self.strata
        is_case, is_control = strata.cases > 0, strata.controls > 0
        cases, controls = (strata.by_row(strata.totals(each)) for each in (is_case, is_control))
        totals = self.x.totals(is_control * cases - is_case * controls)
        return np.array(totals, object) << self.shifts

    def heights(self, b: Objects) -> Objects:
        """Compute x·b for each row, exactly."""
        found = np.zeros(len(self.x), object)
        for j in np.flatnonzero(b).tolist():
            if j not in self._exact:
                self._exact[j] = self.x.columns([j]).integers()[:, 0]
            found += self._exact[j] * (b[j] << self.shifts[j])
        return found

    def lowest_case(self, heights: NDArray[Any]) -> NDArray[Any]:
        return np.minimum.reduceat(heights[self.case_rows], self._case_starts)

    def contradictions(self, heights: NDArray[Any], most: int) -> list[Pair]:
        """Find a control above a case in each of the strata where that gap is widest."""
        low = self.lowest_case(heights)
        high = np.maximum.reduceat(heights[self.control_rows], self._control_starts)
        gaps = high - low
        worst = np.flatnonzero(gaps > 0)
        if len(worst) > most:
            worst = worst[np.argpartition(-gaps[worst], most - 1)[:most]]
        ends = []
        for rows, level in ((self.case_rows, low), (self.control_rows, high)):
            at_level = rows[heights[rows] == level[self._stratum[rows]]]
            ends.append(at_level[np.searchsorted(self._stratum[at_level], worst)].tolist())
        return list(zip(*ends, strict=True))

    def direction_against(self, v: Objects) -> Objects:
        """Find a b with D b ≥ 0 and v·b < 0, or zero if there is none.

        It is the residual of Lawson and Hanson's non-negative least squares of v on the rows of D.
        """
        target = fmpq_mat(len(v), 1, v.tolist())

        def fit(pairs: list[Pair]) -> list[fmpq]:
            rows = self._rows(pairs)
            return list((rows * rows.transpose()).solve(rows * target).entries())

        weights = dict.fromkeys(self._likely_pairs(v), fmpq(1))
        while True:
            residual = -target
            if weights := _positive_fit(weights, fit):
                solution = fmpq_mat([[weight] for weight in weights.values()])
                residual += self._rows(weights).transpose() * solution
            b = np.array([int(entry) for entry in residual.numer_denom()[0].entries()], object)
            found = self.contradictions(self.heights(b), 1) if b.any() else []
            if not found:
                return b
            weights[found[0]] = fmpq(0)

    def _rows(self, pairs: Iterable[Pair]) -> fmpq_mat:
        cases, controls = self.x.integers(np.array(list(pairs)).T)
        return fmpq_mat(((cases - controls) << self.shifts).tolist())

    def _likely_pairs(self, v: Objects) -> list[Pair]:
        """Solve the same problem in doubles. A poor answer only leaves more exact steps to take."""
        if len(self.x) * len(v) ** 2 < _MIN_WORK_FOR_DOUBLES or not v.any():
            return []
        target = (v / np.abs(v).max()).astype(float)
        pairs, weights, residual = list(self._extreme_pairs), dict[int, float](), -target
        rows = self._rough_rows(pairs)

        def fit(chosen: list[int]) -> list[float]:
            part = rows[chosen]
            return list(np.linalg.solve(part @ part.T, part @ target))

        with suppress(np.linalg.LinAlgError):
            while (distance := np.linalg.norm(residual)) > _ROUNDING:
                least = _ROUNDING + 1e-9 * distance
                if not (rows @ residual < -least).any():
                    more = self.contradictions(self.x.times(residual), 2 * len(v))
                    pairs, rows = pairs + more, np.vstack([rows, self._rough_rows(more)])
                if not (gaps := -(rows @ residual)).max(initial=0) > least:
                    break
                weights = _positive_fit({int(gaps.argmax()): 0.0} | weights, fit)
                residual = list(weights.values()) @ rows[list(weights)] - target
                if not np.linalg.norm(residual) < distance:
                    break
        used = [pairs[i] for i in weights]
        exact = self._rows(used) if used else fmpq_mat(0, 0)
        return [used[i] for i in independent(exact * exact.transpose(), range(len(used)))]

    def _rough_rows(self, pairs: list[Pair]) -> Floats:
        cases, controls = self.x.scaled(np.array(pairs, int).reshape(-1, 2).T, np.zeros(0))
        return np.asarray(cases - controls)

    @cached_property
    def _extreme_pairs(self) -> list[Pair]:
        """For each column, some pairs in which it is higher for the case, and some lower."""
        units: Floats = np.eye(len(self.shifts))
        columns = (self.x.times(unit) for unit in units)
        pairs = (self.contradictions(sign * each, 2) for each in columns for sign in (1, -1))
        return list(dict.fromkeys(pair for each in pairs for pair in each))


def _positive_fit(weights: dict[T, Any], fit: Callable[[list[T]], list[Any]]) -> dict[T, Any]:
    """Move weights towards their least-squares fit, dropping each that reaches zero on the way."""
    while weights:
        best = dict(zip(weights, fit(list(weights)), strict=True))
        blocked = {d: w / (w - best[d]) for d, w in weights.items() if best[d] < 0}
        if not blocked:
            return {d: w for d, w in best.items() if w > 0}
        share = min(blocked.values())
        weights = {
            d: w + share * (best[d] - w) for d, w in weights.items() if blocked.get(d) != share
        }
    return weights


def overlap(strata: Strata, columns: Sequence[int]) -> Strata:
    """The rows whose labels no direction on these columns settles.

    Their likelihood is the limit of the whole, and it has a maximum. Without separation the
    result is what was given.
    """
    while len(strata) and columns:
        comparisons = _Comparisons(strata, columns)
        b = comparisons.direction_against(comparisons.minus_their_sum())
        if not b.any():
            break
        heights = comparisons.heights(b)
        is_level = heights == strata.by_row(comparisons.lowest_case(heights))
        strata = strata.rows(
            is_level & strata.by_row(strata.totals(is_level * strata.controls) > 0)
        )
    return strata


def competing(strata: Strata, sign: int = 1) -> Strata:
    """Count each case as a control too, or with sign −1 undo that.

    Efron's and Breslow's likelihoods compare a case with every subject, the other cases included.
    """
    return replace(strata, controls=strata.controls + sign * strata.cases)


def forced_signs(strata: Strata, columns: Sequence[int]) -> dict[int, int]:
    """For each column: 1 or −1 if separating directions move it only that way, and otherwise 0.

    `columns` are all those that any such direction moves.
    """
    if not columns:
        return {}
    varies = strata.totals(strata.x.columns(columns).digits.any(axis=1)) > 0
    comparisons = _Comparisons(strata.rows(strata.by_row(varies)), columns)
    moves: set[tuple[int, int]] = set()
    for place, sign in ((place, sign) for place in range(len(columns)) for sign in (1, -1)):
        if (place, sign) not in moves:
            v = np.array([-sign * (j == place) for j in range(len(columns))], object)
            b = comparisons.direction_against(v)
            moves |= {(j, 1 if entry > 0 else -1) for j, entry in enumerate(b) if entry}
    return {j: ((place, 1) in moves) - ((place, -1) in moves) for place, j in enumerate(columns)}
