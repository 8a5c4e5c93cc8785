"""A group's predictors where most are zero, and the derivatives that go with them.

The sparse columns reach a kernel as an offset. The kernel says how its log-likelihood depends on
each row's log odds, and the chain rule does the rest.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csr_array, vstack

from concordant.stats.conditional import one_case
from concordant.stats.conditional.kernel import ByRow, Contribution, Evaluator, weighted
from concordant.stats.conditional.layout import Flags, Group
from concordant.study.design_columns import Sparse
from concordant.study.model import Floats, Integers

_MAX_SPARSE_SHARE = 0.06  # of a matrix; if more is filled, a dense product is quicker


@dataclass(frozen=True, eq=False)
class SparseBlock:
    """Stands for an array (columns, places, strata).

    The columns at the positions `at` are in `dense`. The others are in `sparse`, which has a row
    for each place of each stratum, place after place.
    """

    dense: Floats
    at: Integers
    sparse: Sparse

    @property
    def shape(self) -> tuple[int, ...]:
        return self.sparse.shape[1], *self.dense.shape[1:]

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))

    def matrix(self) -> Sparse:
        """Give all the columns in the form of `sparse`."""
        rows, filled = self.sparse.shape[0], len(self.at)
        entries = self._flat.T.ravel(), np.tile(self.at, rows), np.arange(rows + 1) * filled
        return self.sparse + csr_array(entries, self.sparse.shape)

    def take(self, columns: list[int], axis: Literal[0]) -> "SparseBlock":
        """Keep these columns, which are in order, as an array's `take` would."""
        kept = np.isin(self.at, columns)
        at = np.searchsorted(columns, self.at[kept])
        return SparseBlock(self.dense[kept], at, self.sparse[:, columns])

    def followed_by(self, dense: Floats) -> "SparseBlock":
        """Add dense columns after the others."""
        (rows, width), old = self.sparse.shape, self.sparse
        wider = csr_array((old.data, old.indices, old.indptr), (rows, width + len(dense)))
        at = np.append(self.at, width + np.arange(len(dense)))
        return SparseBlock(np.concatenate([self.dense, dense]), at, wider)

    def times(self, basis: Floats) -> Floats:
        """Combine the columns by a vector, or by each column of a matrix. The result is dense."""
        product = self.sparse @ basis
        if len(self.at):
            product += self._flat.T @ basis[self.at]
        return np.asarray(product.T.reshape(*basis.shape[1:], *self.shape[1:]))

    def touched(self) -> tuple[Flags, Floats]:
        """Mark the strata that are not all zeros, and give the array of only those."""
        width, places, strata = self.shape
        matrix = self.matrix()
        marked = np.diff(matrix.indptr).reshape(places, strata).any(axis=0)
        kept = matrix[np.tile(marked, places)].T.toarray(order="C")
        return marked, kept.reshape(width, places, int(marked.sum()))

    def largest(self) -> Floats:
        """Find each column's largest absolute value."""
        found = np.zeros(self.shape[0])
        np.maximum.at(found, self.sparse.indices, np.abs(self.sparse.data))
        found[self.at] = np.abs(self._flat).max(axis=1)
        return found

    def absorbed(self, group: Group, beta: Floats) -> tuple[Group, Floats, Floats]:
        """Give a kernel's arguments, with the sparse columns' log odds added to the offset."""
        offset = (self.sparse @ beta).reshape(self.shape[1:])
        if group.offset is not None:
            offset += group.offset
        # The recursion does not give the covariance of the labels, and Fourier inversion does.
        kernel = "fourier" if group.kernel == "recursion" else group.kernel
        return replace(group, offset=offset, kernel=kernel), self.dense, beta[self.at]

    def evaluate(self, kernels: dict[str, Evaluator], group: Group, beta: Floats) -> Contribution:
        """Compute the group's contribution, for all the columns."""
        group, *arguments = self.absorbed(group, beta)
        part = kernels[group.kernel](group, *arguments)
        assert part.by_row is not None
        by_row = part.by_row()
        gradient = self._transposed @ weighted(by_row.slope, group.weight).ravel()
        gradient[self.at] = part.gradient
        information, gross = self._information(by_row, group.weight)
        information[np.ix_(self.at, self.at)] = part.information
        return Contribution(part.loglik, gradient, information, part.flips, gross=gross)

    def has_quick_skewness(self, group: Group) -> bool:
        """Say whether `skewness` takes this group, and is quicker than making its columns dense."""
        filled = len(self.at) + self.sparse.nnz / self.shape[2]
        return group.kernel == "one_case" and filled**2 < self.shape[0]

    def skewness(self, group: Group, beta: Floats, covariance: Floats) -> Floats:
        """Compute `one_case.skewness`, with lengths measured by this covariance."""
        chance, matrix = one_case.chances(*self.absorbed(group, beta)), self.matrix()
        places, strata = chance.shape
        means = stratum_sums(chance[None, 1:], matrix)[np.tile(np.arange(strata), places)]
        centred = vstack([csr_array((strata, self.shape[0])), matrix], "csr") - means
        lengths = _quadratic_forms(centred, covariance)
        return np.asarray(centred.T @ (weighted(chance, group.weight).ravel() * lengths))

    def _information(self, by_row: ByRow, weight: Floats | None) -> tuple[Floats, Floats]:
        """Compute all but the dense columns' corner, and the diagonal before any subtraction."""
        diagonal = weighted(by_row.diagonal, weight)
        information = (self._transposed @ scale_rows(self.sparse, diagonal.ravel())).toarray()
        gross, moved = np.abs(information.diagonal()), self.dense * diagonal
        if by_row.factors:
            factors = np.array([factor for factor, _ in by_row.factors])
            weights = weighted(np.array([each for _, each in by_row.factors]), weight)
            information += gram(stratum_sums(factors, self.sparse), weights.ravel())
            along = np.einsum("pms,rms->prs", self.dense, factors) * weights
            moved += np.einsum("prs,rms->pms", along, factors)
        across = self._transposed @ moved.reshape(self._flat.shape).T
        information[:, self.at], information[self.at] = across, across.T
        return information, gross

    @property
    def _flat(self) -> Floats:
        return self.dense.reshape(len(self.at), self.sparse.shape[0])

    @cached_property
    def _transposed(self) -> Sparse:
        return self.sparse.T.tocsr()


def _quadratic_forms(matrix: Sparse, middle: Floats) -> Floats:
    """Compute `row @ middle @ row` for each row, taking rows with as many values together."""
    sizes, forms = np.diff(matrix.indptr), np.zeros(matrix.shape[0])
    for size in np.flatnonzero(np.bincount(sizes)):
        rows = np.flatnonzero(sizes == size)
        places = matrix.indptr[rows] + np.arange(size)[:, None]
        columns, values = matrix.indices[places], matrix.data[places]
        for column, value in zip(columns, values, strict=True):
            forms[rows] += value * (middle[column, columns] * values).sum(axis=0)
    return forms


def stratum_sums(weights: Floats, matrix: Sparse) -> Sparse:
    """Sum each stratum's rows, once for each array (places, strata) of weights."""
    sets, places, strata = weights.shape
    rows = np.arange(places * strata, dtype=np.int32).reshape(places, strata).T.ravel()
    starts = np.arange(sets * strata + 1, dtype=np.int32) * places
    entries = weights.transpose(0, 2, 1).ravel(), np.tile(rows, sets), starts
    return csr_array(entries, (sets * strata, places * strata)) @ matrix


def gram(matrix: Sparse, weights: Floats | None = None) -> Floats:
    """Sum the rows' outer products with themselves, each times its weight."""
    if matrix.nnz > _MAX_SPARSE_SHARE * matrix.shape[0] * matrix.shape[1]:
        dense = matrix.toarray()
        return np.asarray(weighted(dense.T, weights) @ dense)
    scaled = matrix if weights is None else scale_rows(matrix, weights)
    return np.asarray((matrix.T.tocsr() @ scaled).toarray())


def scale_rows(matrix: Sparse, by: Floats) -> Sparse:
    return with_values(matrix, matrix.data * by.repeat(np.diff(matrix.indptr)))


def with_values(matrix: Sparse, values: Floats) -> Sparse:
    """Put other values in the places that a matrix fills."""
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
