"""The conditional log-likelihood, summed over groups of strata."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from concordant.stats.conditional import fourier, kernel, one_case, recursion, tied
from concordant.stats.conditional.differences import Block, Differences, largest, times
from concordant.stats.conditional.layout import Flags, Group
from concordant.study.model import Floats

_MAX_INTEGRATED_REACH = 2.0  # in log odds
_MIN_LARGE_ROWS, _MAX_STRETCH = 50_000, 2.0
_FEW_ROWS, _MANY_SUBJECTS_PER_ROW = 1_000, 20
KERNELS: dict[str, kernel.Evaluator] = {
    "one_case": one_case.evaluate,
    "recursion": recursion.evaluate,
    "fourier": fourier.evaluate,
    "tied": tied.evaluate,
}


class Point(NamedTuple):
    """The log-likelihood and its derivatives at one position."""

    position: Floats
    loglik: float  # may be a long double, so that differences keep their digits
    gradient: Floats
    information: Floats
    of_penalty: Floats | float = 0.0  # the part of the gradient that a penalty gives
    # For sparse columns, the information's diagonal before the strata's means are taken out.
    gross: Floats | float = 0.0


@dataclass(frozen=True)
class Likelihood:
    """The log-likelihood as a function of a *position*: the coefficients in working coordinates.

    The scaled columns' coefficients are `basis @ position`.

    `blocks` hold the differences times `basis`.
    """

    differences: Differences
    basis: Floats
    blocks: list[Block]

    @classmethod
    def in_basis(
        cls, differences: Differences, basis: Floats, dense: Flags | None = None
    ) -> "Likelihood":
        """Make the likelihood whose coordinates are the columns of `basis`."""
        return cls(differences, basis, differences.combined(basis, dense))

    @cached_property
    def null(self) -> Point:
        """The point at which every coefficient is zero."""
        return self.at(np.zeros(self.basis.shape[1]))

    @cached_property
    def design_information(self) -> Floats:
        return self.design_point.information

    @cached_property
    def design_point(self) -> Point:
        """The point where all log odds are equal. Unlike at `null`, no offset flattens it."""
        groups = self.differences.groups
        if not groups or groups[0].offset is None:
            return self.null
        plain = [replace(group, offset=None) for group in groups]
        return self._sum(plain, np.zeros(self.basis.shape[1]))

    @cached_property
    def dense(self) -> Flags:
        """Marks the coordinates whose columns are stored in full."""
        at = self.blocks[0].at if self.differences.is_sparse else slice(None)
        marked = np.zeros(self.basis.shape[1], dtype=bool)
        marked[at] = True
        return marked

    def at(self, position: Floats) -> Point:
        """Compute the log-likelihood and its derivatives at a position."""
        return self._sum(self.differences.groups, position)

    def _sum(self, groups: list[Group], position: Floats) -> Point:
        width = len(position)
        loglik, gradient, information = 0.0, np.zeros(width), np.zeros((width, width))
        gross: Floats | float = 0.0
        at_zero = not position.any()
        beta: Floats = position.astype(self._precision)
        for group, block in zip(groups, self.blocks, strict=True):
            if self.differences.is_sparse:
                part = block.evaluate(KERNELS, group, beta)
            elif at_zero and kernel.has_closed_form(group):
                part = kernel.evaluate_at_zero(group, block.astype(beta.dtype, copy=False))
            else:
                part = KERNELS[group.kernel](group, block.astype(beta.dtype, copy=False), beta)
            loglik += part.loglik
            gradient = gradient + part.gradient
            information += part.information
            gross += part.gross
            del part  # its `by_row` holds the kernel's working arrays
        return Point(position, loglik, gradient.astype(float), information, gross=gross)

    @cached_property
    def is_large(self) -> bool:
        """Whether `gradient` and `stretch` apply, and save more than their calls cost."""
        groups = self.differences.groups
        is_plain = not self.differences.is_sparse and all(g.kernel == "one_case" for g in groups)
        return is_plain and sum(group.rows.size for group in groups) >= _MIN_LARGE_ROWS

    def gradient(self, position: Floats) -> Floats:
        """Compute the gradient alone."""
        return np.asarray(sum(one_case.gradient(*each) for each in self.arguments(position)))

    def stretch(self, step: Floats) -> float:
        """Estimate from one group by what factor Newton's step from zero falls short."""
        groups = self.differences.groups
        at = max(range(len(groups)), key=lambda at: groups[at].rows.size)
        group, x = groups[at], times(self.blocks[at], step[:, None])
        shares = [0.0]
        for _ in range(2):
            part = one_case.evaluate(group, x, np.array(shares[-1:]))
            slope, curvature = part.gradient.item(), part.information.item()
            if not (abs(slope) < _MAX_STRETCH * curvature):
                return 1.0
            shares.append(shares[-1] + slope / curvature)
        return min(max(shares[2] / shares[1], 1.0), _MAX_STRETCH) if shares[1] > 0.5 else 1.0

    def arguments(self, position: Floats) -> Iterator[tuple[Group, Floats, Floats]]:
        """Yield what each group's kernel needs to find the log odds at a position."""
        for group, block in zip(self.differences.groups, self.blocks, strict=True):
            is_sparse = self.differences.is_sparse
            yield block.absorbed(group, position) if is_sparse else (group, block, position)

    def fall(self, maximum: Floats, step: Floats, difference: float) -> float:
        """Compute how far the log-likelihood falls over a step from its maximum.

        Over a short step this is an integral of the curvature, in which nothing cancels. Over a
        long one it is the plain `difference`.
        """
        line = Line(self, maximum, step)
        if line.reach > _MAX_INTEGRATED_REACH:
            return difference
        shares, weights = _rule(4 if line.reach < 0.05 else 7 if line.reach < 0.4 else 12)
        return float(weights @ [line.at(share)[2] for share in shares])

    def reach(self, step: Floats) -> float:
        """Bound how far a step moves any row's log odds, relative to its stratum's origin."""
        if not self.differences.is_sparse:
            return float(np.abs(step) @ self._spread)
        moves = np.abs(step) * self._spread
        return float(moves[self.dense].sum() + np.sort(moves[~self.dense])[-self._filled :].sum())

    def fitted(self, position: Floats, label: Floats) -> Floats:
        """Compute each row's chance of being a case. A row that takes no part keeps its label."""
        chances = label.copy()
        for group, x, beta in self.arguments(position):
            flips = KERNELS[group.kernel](group, x, beta).flips
            count = np.ones(group.rows.shape) if group.count is None else group.count
            if group.kernel == "one_case":
                flips = np.vstack([(flips * count[1:]).sum(axis=0), flips])
            rows = group.rows[count > 0]
            flips = flips[count > 0]
            if group.kernel != "tied":  # which expects a number of cases, and that may pass 1
                flips = np.clip(flips, 0.0, 1.0)
            chances[rows] = np.abs(label[rows] - flips)
        return chances

    @cached_property
    def _precision(self) -> type:
        """The float type to work in: long doubles for a few rows with large counts.

        A count multiplies its row's rounding error, and among few rows nothing averages it out.

        Such tables are cheap to work in long doubles, on platforms where those are longer.
        """
        groups = self.differences.groups
        rows, subjects = sum(g.rows.size for g in groups), sum(g.subjects for g in groups)
        is_few = rows <= _FEW_ROWS and not self.differences.is_sparse
        return np.longdouble if is_few and subjects > _MANY_SUBJECTS_PER_ROW * rows else np.float64

    @cached_property
    def _filled(self) -> int:
        """The most sparse columns that one row has values in."""
        return max(int(np.diff(block.sparse.indptr).max(initial=1)) for block in self.blocks)

    @cached_property
    def _spread(self) -> Floats:
        if self.blocks is self.differences.blocks:
            return self.differences.spread
        return largest(self.blocks, self.basis.shape[1])


class Line:
    """The log-likelihood at multiples of a step from a position, at the cost of one column."""

    def __init__(self, likelihood: Likelihood, position: Floats, step: Floats) -> None:
        self._parts = []
        for group, block in zip(likelihood.differences.groups, likelihood.blocks, strict=True):
            start, x = times(block, np.column_stack([position, step]))
            offset = start if group.offset is None else start + group.offset
            self._parts.append((replace(group, offset=offset), np.ascontiguousarray(x[None])))
        self.reach = float(largest([x for _, x in self._parts], 1)[0])
        self._precision = likelihood._precision

    def at(self, share: float) -> tuple[float, float, float]:
        """Compute the log-likelihood, its slope and its information."""
        total = np.zeros(3)
        beta: Floats = np.full(1, share).astype(self._precision)
        for group, x in self._parts:
            part = KERNELS[group.kernel](group, x.astype(beta.dtype, copy=False), beta)
            total += part.loglik, part.gradient[0], part.information[0, 0]
        return total[0], total[1], total[2]


@cache
def _rule(nodes: int) -> tuple[Floats, Floats]:
    """Gauss's rule for integrating a second derivative twice, from 0 to 1."""
    places, weights = np.polynomial.legendre.leggauss(nodes)
    return (places + 1) / 2, weights * (1 - places) / 4
