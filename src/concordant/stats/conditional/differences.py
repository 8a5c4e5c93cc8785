"""The predictors as differences within strata, which is all that the likelihood depends on."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from concordant.stats.conditional.layout import Flags, Group
from concordant.study.decimals import residual
from concordant.study.design_columns import Columns
from concordant.study.model import Floats

Block: TypeAlias = Any  # an array (columns, places, strata), or a SparseBlock that stands for one

_CACHED = 40_000  # values that are worked on together
_HUGE = 1e300  # the difference of two larger numbers may overflow
# A column this much larger than its differences loses digits to the rounding of its decimals.
_MAX_PLAIN_SIZE = 4.5


class Differences(ABC):
    """Each row's predictors less those of its stratum's origin.

    `blocks` has a block for each group.

    A lone case is the origin itself and has no place. Each column is multiplied by its `scale`,
    a power of two that brings its largest difference near 1.
    """

    groups: list[Group]
    columns: Columns
    blocks: list[Block]
    scale: Floats
    size: Floats  # a bound on each scaled column's values
    spread: Floats  # its largest difference
    is_sparse = False

    @staticmethod
    def of(groups: list[Group], columns: Columns) -> "Differences":
        sparse = columns.sparse
        if sparse is None or not groups or np.abs(sparse.data).max(initial=0) > _HUGE:
            return DenseDifferences(groups, columns)
        from concordant.stats.conditional.sparse_differences import SparseDifferences

        return SparseDifferences(groups, columns)

    def is_far_from_zero(self) -> bool:
        """Say whether a column is so much larger than its differences that its rounding shows."""
        return bool((self.size > _MAX_PLAIN_SIZE).any())

    @abstractmethod
    def as_written(self) -> list[Block]:
        """Return the differences of the decimals that the doubles stand for, each rounded once."""

    @abstractmethod
    def combined(self, basis: Floats, dense: Flags | None = None) -> list[Block]:
        """Multiply the columns by `basis`, keeping seven more digits until the sums have cancelled.

        Both factors are split so that the product of their leading parts is exact (Ozaki, 2012).
        """


class DenseDifferences(Differences):
    def __init__(self, groups: list[Group], columns: Columns) -> None:
        self.groups, self.columns = groups, columns
        self._columns = list(columns) if groups else []
        self._shrink = np.ones(len(columns))
        size, spread = self._subtract()
        if size.max(initial=0) > _HUGE:
            # Halving is exact, and keeps the difference of two huge numbers finite.
            self._shrink[size > _HUGE] = 0.5
            size, spread = self._subtract()
        stretch = stretch_of(spread)
        self.scale = stretch * self._shrink
        self.size = np.where(spread > 0, size, 0.0)
        with np.errstate(over="ignore"):
            self.size *= stretch
        self.spread = spread * stretch
        self._stretch = stretch[:, None, None]
        for group, block in zip(groups, self.blocks, strict=True):
            block *= self._stretch
            _orient(group, block)

    @np.errstate(over="ignore")
    def _subtract(self) -> tuple[Floats, Floats]:
        """Fill in the blocks. Give a bound on each column's values, and its largest difference."""
        width, self.blocks = len(self.columns), []
        origins, spread = np.zeros((2, width))
        # One allocation gets large pages from the system, which are far quicker to fill.
        shapes = [(width, *g.rows[int(g.kernel == "one_case") :].shape) for g in self.groups]
        free = np.empty(sum(map(math.prod, shapes)))
        for group, shape in zip(self.groups, shapes, strict=True):
            block, free = free[: math.prod(shape)].reshape(shape), free[math.prod(shape) :]
            self.blocks.append(block)
            step = _CACHED // group.rows.size + 1
            for some in (slice(first, first + step) for first in range(0, width, step)):
                rows, start = self._ends(group, some)
                np.subtract(rows, start, out=block[some])
                np.maximum(spread[some], _largest(block[some]), out=spread[some])
                np.maximum(origins[some], _largest(start), out=origins[some])
        return origins + spread, spread

    def as_written(self) -> list[Floats]:
        return [block + error for block, error in zip(self.blocks, self.errors, strict=True)]

    def combined(self, basis: Floats, dense: Flags | None = None) -> list[Floats]:
        bits = exact_bits(len(basis))
        leading_basis = leading(basis, bits)
        products = []
        for group, block, error in zip(self.groups, self.blocks, self.errors, strict=True):
            flat = block.reshape(len(block), -1)
            first = leading(flat, bits)
            rest = (flat - first) + error.reshape(flat.shape)
            shape = basis.shape[1], *block.shape[1:]
            large = (leading_basis.T @ first).reshape(shape)
            small = ((basis - leading_basis).T @ first + basis.T @ rest).reshape(shape)
            if group.kernel != "one_case":
                # The old origin is not a row, so near-collinear columns carry it far away.
                large -= origin(group, large + small)
            products.append(large + small)
        return products

    @cached_property
    def errors(self) -> list[Floats]:
        """The error in `blocks`: the rounding of each subtraction, and of each written decimal."""
        residuals = [residual(column) for column in self._columns]
        errors = []
        for group in self.groups:
            rows, start = self._ends(group)
            error = subtraction_error(rows, start)
            for j, lost in enumerate(residuals):
                if lost is not None:
                    values = self._columns[j].take(group.rows) * self._shrink[j]
                    at_origin = (values == start[j]).argmax(axis=0)[None]
                    lost = lost.take(group.rows) * self._shrink[j]
                    lost -= np.take_along_axis(lost, at_origin, axis=0)
                    error[j] += lost[-error.shape[1] :]
            error *= self._stretch
            _orient(group, error)
            errors.append(error)
        return errors

    def _ends(self, group: Group, some: slice = slice(None)) -> tuple[Floats, Floats]:
        """Return the two sides of the subtraction: a group's rows, and its strata's origins."""
        columns, (span, rows) = self._columns[some], group.within_span
        values = np.empty((len(columns), *rows.shape))
        for column, into, shrink in zip(columns, values, self._shrink[some].tolist(), strict=True):
            # Memory is read far faster in order, so a short span is first copied to the cache.
            (column if span is None else column[span].copy()).take(rows, out=into, mode="clip")
            if shrink != 1:
                into *= shrink
        if group.kernel == "one_case":
            return values[:, 1:], values[:, :1]
        return values, origin(group, values)


def origin(group: Group, values: Floats) -> Floats:
    """Choose each column's origin as the median of three rows.

    An outlier as the origin would swamp the other differences.
    """
    a, b, c = (values[:, place, None] for place in (0, group.cases, group.cases - 1))
    return np.clip(c, np.minimum(a, b), np.maximum(a, b))


def stretch_of(spread: Floats) -> Floats:
    """Give the powers of two that bring these largest differences near 1."""
    return np.ldexp(1.0, -np.maximum(np.frexp(spread)[1], -1000))


def subtraction_error(a: Any, b: Any) -> Any:
    """Compute what rounding takes from a − b, by Knuth's two-sum."""
    rounded = a - b
    back = rounded - a
    return (a - (rounded - back)) - (b + back)


def times(block: Block, basis: Floats) -> Floats:
    """Combine a block's columns by a vector, or by each column of a matrix."""
    return np.tensordot(basis.T, block, 1) if isinstance(block, np.ndarray) else block.times(basis)


def between_rows(groups: list[Group], blocks: list[Floats]) -> list[Floats]:
    """Return each block as (rows, columns), measured from its strata's first rows.

    Every column then has the same origin, so linear relations between columns hold.
    """
    return [
        (block if group.kernel == "one_case" else block - block[:, :1]).reshape(len(block), -1).T
        for group, block in zip(groups, blocks, strict=True)
    ]


def largest(blocks: list[Block], columns: int) -> Floats:
    """Find each column's largest absolute value."""
    found = np.zeros(columns)
    for block in blocks:
        own = _largest(block) if isinstance(block, np.ndarray) else block.largest()
        np.maximum(found, own, out=found)
    return found


def _largest(block: Floats) -> Floats:
    return np.maximum(block.max(axis=(1, 2)), -block.min(axis=(1, 2)))


def _orient(group: Group, block: Floats) -> None:
    """Change the sign, in place, of the strata whose cases and controls were swapped."""
    if group.swapped.any():
        block *= np.where(group.swapped, -1.0, 1.0)


def exact_bits(terms: int) -> int:
    """How many bits two factors may each have, for a sum of this many products to be exact."""
    return (52 - terms.bit_length()) // 2


def leading(matrix: Floats, bits: int, sizes: Floats | None = None) -> Floats:
    """Round to a grid that leaves this many bits to `sizes`, or to each column's largest entry."""
    exponent = np.frexp(np.abs(matrix).max(axis=0) if sizes is None else sizes)[1] - bits
    return np.ldexp(np.rint(np.ldexp(matrix, -exponent)), exponent)
