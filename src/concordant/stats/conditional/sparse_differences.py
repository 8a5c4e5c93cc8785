"""The differences within strata, for a design that has sparse columns."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from concordant.stats.conditional import differences
from concordant.stats.conditional.differences import DenseDifferences, Differences
from concordant.stats.conditional.layout import Flags, Group
from concordant.stats.conditional.sparse import SparseBlock, scale_rows, with_values
from concordant.study import size_limits
from concordant.study.decimals import residual
from concordant.study.design_columns import Columns, Sparse
from concordant.study.model import Floats


class SparseDifferences(Differences):
    """The same numbers as `DenseDifferences` would hold, in a `SparseBlock` for each group."""

    is_sparse = True

    def __init__(self, groups: list[Group], columns: Columns) -> None:
        assert columns.sparse is not None
        self.groups, self.columns, self._matrix = groups, columns, columns.sparse
        at = sorted(columns.dense)
        self._at = np.array(at, dtype=np.int64)
        self._dense = DenseDifferences(
            groups, Columns(columns.rows, len(at), columns.take(at).dense)
        )
        apart = [rows - origin for rows, origin in map(self._ends, groups)]
        size, spread = np.zeros((2, len(columns)))
        for into, matrix in [(size, self._matrix), *((spread, each) for each in apart)]:
            np.maximum.at(into, matrix.indices, np.abs(matrix.data))
        self.scale = differences.stretch_of(spread)
        with np.errstate(over="ignore"):
            self.size = np.where(spread > 0, size * self.scale, 0.0)
        self.spread = spread * self.scale
        for name in ("scale", "size", "spread"):
            getattr(self, name)[self._at] = getattr(self._dense, name)
        self.blocks = [
            SparseBlock(dense, self._at, self._scaled(group, each))
            for group, dense, each in zip(groups, self._dense.blocks, apart, strict=True)
        ]

    def as_written(self) -> list[SparseBlock]:
        return [
            SparseBlock(dense, self._at, block.sparse + error)
            for block, dense, error in zip(
                self.blocks, self._dense.as_written(), self._errors, strict=True
            )
        ]

    def combined(self, basis: Floats, dense: Flags | None = None) -> list[SparseBlock]:
        """A result is dense if it is marked so, or if a dense column takes part in it."""
        is_dense = basis[self._at].any(axis=0) | (False if dense is None else dense)
        at = np.flatnonzero(is_dense)
        size_limits.require_within(
            len(at) * self.columns.rows, size_limits.MAX_CELLS, "rows × terms"
        )
        bits = differences.exact_bits(len(basis))
        leading_basis = differences.leading(basis, bits)
        parts = leading_basis, basis - leading_basis, basis
        for_dense = [part[:, at] for part in parts]
        for_sparse = [csr_array(part * ~is_dense) for part in parts]
        products = []
        for group, block, dense_error, error in zip(
            self.groups, self.blocks, self._dense.errors, self._errors, strict=True
        ):
            whole = block.matrix()
            leading = _leading(whole, bits)
            rest = (whole - leading) + SparseBlock(dense_error, self._at, error).matrix()
            (large, small), (sparse_large, sparse_small) = (
                (leading @ first, leading @ second + rest @ both)
                for first, second, both in (for_dense, for_sparse)
            )
            large, small = (each.T.reshape(len(at), *block.shape[1:]) for each in (large, small))
            if group.kernel != "one_case":  # as for dense columns
                large = large - differences.origin(group, large + small)
                sparse_large = sparse_large - _origin(group, sparse_large + sparse_small)
            filled = np.ascontiguousarray(large + small)
            products.append(SparseBlock(filled, at, sparse_large + sparse_small))
        return products

    @cached_property
    def _errors(self) -> list[Sparse]:
        """The error in the sparse columns of `blocks`."""
        values = self._matrix.data
        if (values == np.rint(values)).all() and np.abs(values).max(initial=0) < 1e15:
            return [csr_array(block.sparse.shape) for block in self.blocks]
        errors = []
        for group in self.groups:
            rows, origin = self._ends(group)
            error = differences.subtraction_error(rows, origin) + (_lost(rows) - _lost(origin))
            errors.append(self._scaled(group, error))
        return errors

    def _ends(self, group: Group) -> tuple[Sparse, Sparse]:
        """Return the two sides of the subtraction: a group's rows, and their strata's origins."""
        if group.kernel == "one_case":
            cases = np.tile(group.rows[0], len(group.rows) - 1)
            return self._matrix[group.rows[1:].ravel()], self._matrix[cases]
        rows = self._matrix[group.rows.ravel()]
        return rows, _origin(group, rows)

    def _scaled(self, group: Group, matrix: Sparse) -> Sparse:
        """Scale the columns, and change the sign of strata whose labels were swapped."""
        matrix = with_values(matrix, matrix.data * self.scale[matrix.indices])
        if not group.swapped.any():
            return matrix
        return scale_rows(matrix, np.resize(np.where(group.swapped, -1.0, 1.0), matrix.shape[0]))


def _origin(group: Group, matrix: Sparse) -> Sparse:
    """Give each row the origin that `differences.origin` would."""
    places, strata = group.rows.shape
    a, b, c = (matrix[at * strata : (at + 1) * strata] for at in (0, group.cases, group.cases - 1))
    return c.maximum(a.minimum(b)).minimum(a.maximum(b))[np.tile(np.arange(strata), places)]


def _lost(matrix: Sparse) -> Sparse:
    """The decimals that the values stand for, less the values."""
    lost = residual(matrix.data)
    return csr_array(matrix.shape) if lost is None else with_values(matrix, lost)


def _leading(matrix: Sparse, bits: int) -> Sparse:
    """Round each row to a grid that leaves its largest entry this many bits."""
    row = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    largest = np.zeros(matrix.shape[0])
    np.maximum.at(largest, row, np.abs(matrix.data))
    return with_values(matrix, differences.leading(matrix.data, bits, largest[row]))
