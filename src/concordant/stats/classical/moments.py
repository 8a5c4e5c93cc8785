"""The mean and spread of paired differences."""

import math
from dataclasses import dataclass

import numpy as np

from concordant.stats import aliasing
from concordant.stats.classical.pairs import Measurements
from concordant.study.decimals import residual
from concordant.study.model import Floats, Integers

_BLOCK_CELLS = 16_384  # stays in the cache, and keeps each running sum short
# Plain subtraction and cross-products keep 13 digits while the measurements' mean square is at
# most this multiple of the differences' variance, and no variable is nearly collinear.
_MAX_CANCELLATION, _MIN_EIGENVALUE = 1e5, 1e-2


@dataclass(frozen=True)
class Moments:
    """The mean and standard deviation of each term's differences, and their distance from `mu`.

    `distance` is (d̄ − mu)ᵀ S⁻¹ (d̄ − mu), with S the covariance. It is NaN where the terms in
    `singular` leave S no inverse.
    """

    data: Measurements
    mean: Floats
    deviation: Floats
    distance: float
    singular: tuple[str, ...] = ()


def moments_of(data: Measurements, mu: float = 0) -> Moments:
    """Compute the moments quickly where that is accurate, and otherwise carefully."""
    with np.errstate(all="ignore"):  # NaN, overflow and underflow all lead to the careful route
        quick = _from_cross_products(data, mu)
    return quick or _from_decimals(data.complete(), mu)


def _from_cross_products(data: Measurements, mu: float) -> Moments | None:
    """Compute the moments in one pass over the data, or return None if that would lose digits."""
    rows, terms = data.first.shape
    n, size = data.pairs, max(_BLOCK_CELLS // terms, 256)
    if n <= terms or data.repeats is not None:
        return None
    sample = slice(None, None, rows // 64 + 1)
    ones = np.ones(min(rows, size))
    rough = data.first[sample] - data.second[sample]
    guess = ones[: len(rough)] @ rough / len(rough)
    guesses = np.empty_like(data.first[:size])  # broadcasting along short rows is slow
    guesses[:] = guess
    sums, products, squares = np.zeros(terms), np.zeros((terms, terms)), np.zeros(terms)
    for start in range(0, rows, size):
        first = data.first[start : start + size]
        block = first - data.second[start : start + size]
        block -= guesses[: len(block)]
        sums += ones[: len(block)] @ block
        products += block.T @ block
        squares += ones[: len(block)] @ np.square(first, out=block)
    shift = sums / n
    mean, scatter = guess + shift, products - sums[:, np.newaxis] * shift
    spread = scatter.diagonal()
    cancellations = ((squares + n * mean * mean) / spread).tolist()
    for cancellation, own, about_guess in zip(
        cancellations, spread.tolist(), products.diagonal().tolist(), strict=True
    ):
        if not (
            cancellation < _MAX_CANCELLATION and 1e-200 < own < 1e200 and about_guess < 4 * own
        ):
            return None
    lengths = np.sqrt(spread)
    eigenvalues, axes = np.linalg.eigh(scatter / lengths / lengths[:, np.newaxis])
    if eigenvalues[0] < max(_MIN_EIGENVALUE, max(cancellations) / _MAX_CANCELLATION):
        return None
    along = ((mean - mu) / lengths) @ axes
    distance = (n - 1) * float(along @ (along / eigenvalues))
    return Moments(data, mean, lengths / math.sqrt(n - 1), distance)


def _from_decimals(data: Measurements, mu: float) -> Moments:
    """Compute the moments from the exact differences, by an orthogonal factorisation.

    The differences are rescaled so that no square underflows.
    """
    values, n = np.ascontiguousarray(data.differences().T), data.pairs
    weights = np.ones(values.shape[1]) if data.repeats is None else data.repeats.astype(np.float64)
    exponents = np.frexp(np.abs(values).max(axis=1))[1]
    written = residual(values)
    values, written = (
        np.ldexp(part, -exponents[:, np.newaxis])
        for part in (values, 0.0 if written is None else written)
    )
    constant = (values == values[:, :1]).all(axis=1)
    aliases = _aliases(data, values, exponents.astype(np.int64))
    # A count multiplies its row's rounding error, so the leading bits are summed exactly.
    grid = 2.0 ** (53 - n.bit_length())
    leading = np.rint(values * grid) / grid
    mean = (leading @ weights + ((values - leading + written) * weights).sum(axis=1)) / n
    mean = np.where(constant, values[:, 0], mean)
    values -= mean[:, np.newaxis]
    values -= (values * weights).sum(axis=1, keepdims=True) / n  # the mean's own rounding
    values *= np.sqrt(weights)
    spread = (values * values).sum(axis=1)
    deviation = np.sqrt(spread / (n - 1 if n > 1 else math.nan))
    deviation[[j for j, partners in aliases.items() if not partners and n > 1]] = 0.0

    distance, singular = math.nan, set(aliases).union(*aliases.values())
    excess = mean - np.ldexp(mu, -exponents)
    if values.shape[1] <= len(values):
        singular = set(range(len(values)))
    elif len(values) == 1 and not singular:
        ratio = float(excess[0] / deviation[0])
        distance = ratio * ratio
    elif not singular:
        whitened = np.linalg.solve(np.linalg.qr(values.T, mode="r").T, excess)
        distance = (n - 1) * float(whitened @ whitened)
    names = tuple(data.names[j] for j in sorted(singular))
    return Moments(data, np.ldexp(mean, exponents), np.ldexp(deviation, exponents), distance, names)


def _aliases(data: Measurements, differences: Floats, exponents: Integers) -> aliasing.Aliases:
    """The terms whose differences, given in units of 2^exponents, are constant or collinear."""
    centred = differences - differences[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    triangle, variation = np.linalg.qr(centred.T, mode="r"), np.linalg.norm(differences, axis=1)
    largest = np.maximum(np.abs(data.first).max(axis=0), np.abs(data.second).max(axis=0))
    with np.errstate(over="ignore"):
        sizes = np.minimum(np.ldexp(largest, -exponents), 1e100) * math.sqrt(2 * len(data.first))
    if not aliasing.is_doubtful(triangle, variation, sizes):
        return {}
    if data.study is None:
        columns = np.vstack([data.first, data.second]).T
        numeric = dict(zip(data.names, columns, strict=True))
        inputs = aliasing.Inputs(numeric, lambda numeric: list(numeric.values()))
        pair = np.tile(np.arange(len(data.first)), 2)
    else:
        inputs, pair = aliasing.inputs_of(data.study), data.study.stratum
    rows = np.flatnonzero(np.bincount(pair)[pair] == 2)
    renumbered = np.unique(pair[rows], return_inverse=True)[1]
    design = inputs.design(dict(inputs.numeric))
    rounding = aliasing.Rounding(design, -exponents, rows, renumbered, inputs)
    return rounding.aliases(triangle, variation)
