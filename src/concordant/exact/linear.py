"""Exact linear algebra."""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat

from concordant.exact.precision import Number


def submatrix(matrix: fmpq_mat, kept: Sequence[int]) -> fmpq_mat:
    return fmpq_mat(len(kept), len(kept), [matrix[i, j] for i in kept for j in kept])


def independent(matrix: fmpq_mat, among: Sequence[int]) -> list[int]:
    """Those columns of a Gram matrix that are no combination of the ones listed before them."""
    echelon, rank = submatrix(matrix, among).rref()
    return [among[next(j for j, x in enumerate(row) if x)] for row in echelon.tolist()[:rank]]


def indispensable(matrix: fmpq_mat, among: Sequence[int]) -> set[int]:
    """Those columns of a Gram matrix that are no combination of the others listed."""
    echelon, rank = submatrix(matrix, among).rref()
    used = ([j for j, x in enumerate(row) if x] for row in echelon.tolist()[:rank])
    return {among[each[0]] for each in used if len(each) == 1}


def quadratic_form(covariance: fmpq_mat, vector: Sequence[Number]) -> tuple[fmpq, int]:
    """vᵀ V⁻ v over the independent columns of V, and their number."""
    kept = independent(covariance, range(len(vector)))
    if not kept:
        return fmpq(0), 0
    column = fmpq_mat([[vector[j]] for j in kept])
    return (column.transpose() * submatrix(covariance, kept).solve(column))[0, 0], len(kept)
