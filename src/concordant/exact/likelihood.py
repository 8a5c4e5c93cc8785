"""The conditional likelihood of a whole study, as a sum over blocks of strata."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from flint import arb

from concordant.exact import kernels, precision
from concordant.exact.arithmetic import balls, inverse, is_precise, like, plain
from concordant.exact.columns import Objects
from concordant.exact.double_balls import Array, DoubleBalls
from concordant.exact.kernels import Block, Sums
from concordant.exact.precision import Number
from concordant.exact.strata import Strata
from concordant.exact.whole_numbers import Table
from concordant.progress import reporting
from concordant.study.model import Integers

_BLOCK_CELLS, _MIN_BLOCK_ROWS = 32_000, 500  # strata of one shape are evaluated together
_MAX_SUBJECTS_IN_BLOCK = 1_000  # past this a stratum with several cases is evaluated alone
_MAX_KEPT_DOUBLES, _MAX_KEPT_BALLS = 40_000_000, 500_000  # more are made afresh for each use


@dataclass(frozen=True)
class Point:
    """The log-likelihood and its derivatives at one value of the coefficients."""

    beta: Objects
    loglik: Number
    gradient: Objects
    information: Objects
    chances: list[Array]  # of being a case, by block, stratum and row
    known_covariance: Objects | None = field(default=None, repr=False)

    @cached_property
    def covariance(self) -> Objects:
        """The inverse of the information."""
        known = self.known_covariance
        return inverse(self.information) if known is None else known


class Likelihood:
    """The conditional likelihood of some columns, each divided by its unit, in doubles or balls."""

    def __init__(self, strata: Strata, columns: Sequence[int], ties: str = "exact"):
        self.strata, self.columns, self.ties = strata, list(columns), ties
        # With no column there is still a likelihood, which a column of zeros gives.
        blank = [np.zeros(len(strata), np.int64)]
        self._x = strata.x.columns(columns) if columns else Table.of(blank, len(strata))
        cases = strata.totals(strata.cases)
        sizes = cases + strata.totals(strata.controls)
        # The most subjects by which two choices of a stratum's cases differ, in one draw.
        self.most_exchanged = int(np.minimum(cases, sizes - cases).max(initial=1))
        if ties != "exact":
            self.most_exchanged = 1
        self._rows = list(_blocks(strata, cases, sizes, len(columns), ties))
        self._kept: dict[tuple[int, type, bool], Block] = {}

    def reach(self, beta: Objects) -> float:
        """The largest log odds ratio, within a stratum, that these coefficients imply."""
        eta, starts = self._x.times(beta.astype(float)), self.strata.starts
        return float((np.maximum.reduceat(eta, starts) - np.minimum.reduceat(eta, starts)).max())

    def at(self, beta: Objects) -> Point:
        """Evaluate at these coefficients."""
        return self._point(beta, partial(kernels.at, ties=self.ties))

    def at_zero(self) -> Point:
        is_plain = self.ties == "exact" and self.strata.extra_units[0] is None
        zero = balls(np.zeros(len(self.columns)))
        return self._point(zero, kernels.at_random) if is_plain else self.at(zero)

    def chances(self, point: Point) -> dict[int, Number]:
        """The chance of being a case, by the number of the row."""
        return {
            int(number): chance
            for rows, block in zip(self._rows, point.chances, strict=True)
            for number, chance in zip(self.strata.number[rows].flat, plain(block).flat, strict=True)
        }

    def scores(
        self, point: Point, places: Integers, label: Objects
    ) -> Iterator[tuple[Integers, Array]]:
        """Give rows of the study, a block at a time, with the weighted score of a subject of each.

        `places` has the number of the row that each of the study's went into, or −1.
        """
        block_of, position = np.full((2, places.max() + 2), -1)
        for block, rows in enumerate(self._rows):
            numbers = self.strata.number[rows].ravel()
            block_of[numbers], position[numbers] = block, np.arange(rows.size)
        order = np.argsort(block_of[places], kind="stable")
        starts = np.searchsorted(block_of[places[order]], np.arange(len(self._rows)))
        beta = _working(point.beta)
        for block, rows in enumerate(np.split(order, starts)[1:]):
            both = kernels.scores(self._block(block, beta), beta, point.chances[block], self.ties)
            flat = both.reshape(2, -1, len(self.columns))
            yield rows, flat[label[rows].astype(np.int64), position[places[rows]]]

    def _point(self, beta: Objects, evaluate: Callable[[Block, Array], Sums]) -> Point:
        width = len(beta)
        if not self._rows:
            return Point(beta, arb(0), 0 * beta, 0 * np.outer(beta, beta), [])
        working, count = _working(beta if width else balls(np.zeros(1))), len(self._rows)
        doing = "summing the strata " + ("precisely" if is_precise(beta) else "to find a start")
        blocks = (self._block(number, working) for number in reporting(range(count), count, doing))
        with np.errstate(all="ignore"):  # a ball that overflows is infinite, and is not accepted
            *sums, chances = _total((evaluate(block, working) for block in blocks), count)
        loglik, gradient, information = map(plain, sums)
        return Point(beta, loglik[0], gradient[:width], information[:width, :width], chances)

    def _block(self, number: int, model: Array) -> Block:
        key = number, type(model), is_precise(model)
        block = self._kept.get(key) or _block(
            self.strata, self._x, self._rows[number], model, self.ties
        )
        most = _MAX_KEPT_BALLS if is_precise(model) else _MAX_KEPT_DOUBLES
        if len(self.strata) * len(model) <= most:
            self._kept[key] = block
        return block


def _working(beta: Objects) -> Array:
    """Give the coefficients as the kind of number in which the strata are summed."""
    return DoubleBalls.of(beta) if is_precise(beta) and precision.is_quick() else beta


def _blocks(
    strata: Strata, cases: Integers, sizes: Integers, width: int, ties: str
) -> Iterator[Integers]:
    """Group strata of one shape, and give each group's rows by stratum."""
    is_alone = (cases > 1) & (sizes > _MAX_SUBJECTS_IN_BLOCK)
    shapes = np.stack([strata.lengths, cases, sizes, np.where(is_alone, strata.starts, -1)])
    order = np.lexsort(shapes)
    firsts = np.flatnonzero(np.diff(shapes[:, order], prepend=-2).any(axis=0))
    for group in np.split(order, firsts)[1:]:
        length, k, size, _ = shapes[:, group[0]].tolist()
        nodes = 2 * min(size // 3, 30) if k > 1 and ties == "exact" else 1
        step = max(1, max(_BLOCK_CELLS // max(width, nodes, 4), _MIN_BLOCK_ROWS) // length)
        for first in range(0, len(group), step):
            yield strata.starts[group[first : first + step], None] + np.arange(length)


def _block(strata: Strata, x: Table, rows: Integers, model: Array, ties: str) -> Block:
    cases = strata.cases[rows]
    subjects, repeats = cases + strata.controls[rows], like(strata.repeats[rows[:, :1]], model)
    k, size = int(cases[0].sum()), int(subjects[0].sum())
    extras = strata.extras.scaled(rows, model) if any(strata.extra_units) else None
    offset, weight = (
        None if unit is None or extras is None else extras[..., j] * like(arb(unit), model)
        for j, unit in enumerate(strata.extra_units)
    )
    relative = None
    if weight is not None:
        mean = weight[:, :1] if ties == "exact" else (cases * weight).sum(axis=1)[:, None] / k
        repeats, relative = repeats * mean, None if ties == "exact" else weight / mean
    return Block(k, size, x.scaled(rows, model), subjects, cases, repeats, offset, weight, relative)


def _total(parts: Iterator[Sums], count: int) -> Sums:
    """Add up the next `count` parts, by halves, so that rounding grows slowly."""
    if count == 1:
        return next(parts)
    one, other = _total(parts, count // 2), _total(parts, count - count // 2)
    return Sums(*(a + b for a, b in zip(one, other, strict=True)))
