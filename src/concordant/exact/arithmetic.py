"""Array operations that work alike on doubles, on FLINT's balls and on `DoubleBalls`.

One likelihood then serves to find a start quickly, and to give the answer at any size.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import acb, acb_mat, arb, arb_mat

from concordant.exact import double_balls
from concordant.exact.columns import Objects
from concordant.exact.double_balls import Array, DoubleBalls
from concordant.exact.precision import Imprecise
from concordant.study.model import Integers

balls: Any = np.frompyfunc(arb, 1, 1)
_real: Any = np.frompyfunc(lambda value: value.real, 1, 1)
_midpoints: Any = np.frompyfunc(lambda value: value.mid(), 1, 1)
_AROUND_ZERO = arb(0, 1)


def is_precise(values: Array) -> bool:
    """Whether the array holds balls, and not doubles."""
    return isinstance(values, DoubleBalls) or values.dtype == object


def like(values: Array, model: Array) -> Array:
    """Convert doubles or FLINT's balls to the kind of number that `model` holds."""
    if isinstance(model, DoubleBalls):
        return DoubleBalls.of(values)
    return balls(values) if is_precise(model) else np.asarray(values).astype(float, copy=False)


def plain(values: Array) -> Any:
    """Convert `DoubleBalls` to FLINT's balls, and leave any other array as it is."""
    return values.to_flint() if isinstance(values, DoubleBalls) else values


def zeros(shape: tuple[int, ...], model: Array) -> Array:
    """An array that may be written to."""
    if isinstance(model, DoubleBalls):
        return DoubleBalls(np.zeros(shape), np.zeros(shape), np.zeros(shape))
    return like(np.zeros(shape), model)


def midpoints(values: Objects) -> Objects:
    """Drop the radius of each ball. Doubles are left as they are."""
    return _midpoints(values) if is_precise(values) else values


def widened(values: Array, error: Any) -> Array:
    """Add to the radius of each ball. Doubles are left as they are."""
    if isinstance(values, DoubleBalls):
        bound = DoubleBalls.of(error)
        return values.widened(bound.magnitude + bound.radius)
    return values + error * _AROUND_ZERO if is_precise(np.asarray(values)) else values


def real(values: Array) -> Array:
    return _real(values) if getattr(values, "dtype", None) == np.dtype(object) else values.real


def exp(values: Array) -> Array:
    return values.exp() if isinstance(values, DoubleBalls) else np.exp(values)


def log(values: Array) -> Array:
    return values.log() if isinstance(values, DoubleBalls) else np.log(values)


def softplus(values: Array) -> Array:
    """Compute log(1 + eˣ)."""
    if isinstance(values, DoubleBalls):
        larger = np.maximum(values.high, 0)
        return ((values - larger).exp() + DoubleBalls(-larger).exp()).log() + larger
    return np.log1p(np.exp(values)) if is_precise(values) else np.logaddexp(0, values)


def stack(arrays: Sequence[Array], axis: int) -> Array:
    join: Any = double_balls.stack if isinstance(arrays[0], DoubleBalls) else np.stack
    return join(arrays, axis)


def only(condition: Array, values: Array) -> Array:
    """Put 0 where the condition does not hold."""
    choose: Any = double_balls.where if isinstance(values, DoubleBalls) else np.where
    return choose(condition, values, 0)


def roots_of_unity(powers: list[int], order: int, model: Array) -> Array:
    """Compute exp(2πi × power / order) for each power."""
    if not is_precise(model):
        return np.exp(2j * np.pi * np.array([power % order / order for power in powers]))
    roots = np.array([acb(arb(2 * (power % order)) / order).exp_pi_i() for power in powers])
    return DoubleBalls.of(roots) if isinstance(model, DoubleBalls) else roots


def product_of_rows(values: Array) -> Array:
    """Multiply along axis 1, by halves, since FLINT's complex balls widen along a long chain."""
    if not is_precise(values):
        return values.prod(axis=1)
    half, odd = divmod(values.shape[1], 2)
    if not half:
        return values[:, 0]
    product = product_of_rows(values[:, :half] * values[:, half : 2 * half])
    return product * values[:, -1] if odd else product


def sums_by_group(values: Array, groups: Integers) -> tuple[Integers, Array]:
    """Add up the rows of each group. Gives the groups that occur, and their sums."""
    order = np.argsort(groups, kind="stable")
    groups, values = groups[order], values[order]
    while (continues := np.append(groups[1:] == groups[:-1], False)).any():
        even = np.flatnonzero((np.arange(len(groups)) - np.searchsorted(groups, groups)) % 2 == 0)
        paired = continues[even]
        groups, values = groups[even], values[even] + only(paired[:, None], values[even + paired])
    return groups, values


def cross(a: Array, b: Array) -> Array:
    """aᵀ b, summed over every axis but the last."""
    a, b = (each.reshape(-1, each.shape[-1]) for each in (a, b))
    if isinstance(a, DoubleBalls) or not is_precise(a):
        return a.transpose() @ b
    matrix: Any = acb_mat if isinstance(a[0, 0], acb) else arb_mat
    return np.array((matrix(a.T.tolist()) * matrix(b.tolist())).tolist())


def inverse(matrix: Objects) -> Objects:
    """Invert a matrix of full rank, or ask for more precision."""
    if not is_precise(matrix):
        return np.linalg.inv(matrix)
    try:
        return np.array(arb_mat(matrix.tolist()).inv().tolist())
    except ZeroDivisionError:
        raise Imprecise("a matrix of full rank looks singular") from None


def cholesky(matrix: Objects) -> Objects | None:
    """The lower triangular L with L Lᵀ = matrix, or None unless each pivot is surely positive."""
    left, root = matrix, 0 * matrix
    for j in range(len(matrix)):
        if not left[0, 0] > 0:
            return None
        root[j:, j] = left[:, 0] / np.sqrt(left[0, :1])
        left = left[1:, 1:] - np.outer(root[j + 1 :, j], root[j + 1 :, j])
    return root


def exceeds(matrix: Objects, other: Objects) -> bool:
    """Prove or disprove that `matrix` less `other`, a covariance, is positive definite.

    Elimination widens balls at every step, so it is done on axes that make it nearly diagonal.
    """
    lengths = midpoints(np.sqrt(other.diagonal()))
    left = (matrix - other) / np.outer(lengths, lengths)
    if not np.isfinite(doubles := left.astype(float)).all():
        raise Imprecise("a variance is lost in rounding")
    axes = balls(np.linalg.eigh(doubles)[1])
    left = cross(cross(left, axes), axes)
    while len(left) and left[0, 0] > 0:
        left = left[1:, 1:] - np.outer(left[1:, 0] / left[0, 0], left[1:, 0])
    if len(left) and not left[0, 0] <= 0:
        raise Imprecise("the sign of a pivot is lost in rounding")
    return not len(left)
