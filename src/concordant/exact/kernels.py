"""The conditional likelihood of strata of one shape, and its first two derivatives.

A stratum with k cases contributes exp(Σ_cases η) / B, where B is the sum of exp(Σ η) over all
subsets of k subjects. That is the coefficient of z^k in Π (1 + e^η z).

Breslow puts T^k for B, where T = Σ e^η, and Efron Π (T − D j / k) over j < k, where D is the cases'
part of T. As in R, their sums are weighted by row, and each factor by the cases' mean weight.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from flint import arb, ctx

from concordant.exact import arithmetic, double_balls, max_sizes
from concordant.exact.arithmetic import (
    balls,
    cross,
    exp,
    is_precise,
    like,
    log,
    only,
    plain,
    real,
    stack,
    widened,
)
from concordant.exact.double_balls import Array, DoubleBalls
from concordant.study.model import Floats, Integers

_MAX_DRAWS = 100  # of Efron's that are summed one by one


@dataclass(frozen=True)
class Block:
    """Strata with the same numbers of rows, cases and subjects."""

    k: int
    size: int
    x: Array  # stratum, row, column: each within [0, 1]
    subjects: Integers  # stratum, row
    cases: Integers
    repeats: Array  # stratum, 1: times the mean weight of its cases
    offset: Array | None  # stratum, row
    weight: Array | None  # stratum, row
    relative: Array | None  # stratum, row: its weight over that mean, if ties are approximated


class Sums(NamedTuple):
    """What some strata add to the log-likelihood and its derivatives."""

    loglik: Array  # of length 1
    gradient: Array
    information: Array
    chances: list[Array]  # of being a case, by block, stratum and row


def at(block: Block, beta: Array, ties: str) -> Sums:
    """Evaluate at these coefficients."""
    eta = _log_odds(block, beta)
    if ties != "exact":
        logliks, chance, information = _approximate(block, eta, ties)
    else:
        logliks, chance, information = (_one_case if block.k == 1 else _several_cases)(block, eta)
    residuals = _weighted(block, block.repeats * (block.cases - block.subjects * chance))
    loglik = (logliks[:, None] * block.repeats).sum(axis=0)
    return Sums(loglik, cross(residuals[..., None], block.x)[0], information, [chance])


def at_random(block: Block, zero: Array) -> Sums:
    """Evaluate where the cases are a simple random sample: at zero, if there is no offset."""
    k, size = block.k, block.size
    subsets = arb(size + 1).lgamma() - arb(k + 1).lgamma() - arb(size - k + 1).lgamma()
    chance, spread = arb(k) / size, arb(k * (size - k)) / (size * (size - 1))
    centred = block.x - (like(block.subjects, zero) / size)[:, None] @ block.x
    weights = block.repeats * block.subjects * like(spread, zero)
    return Sums(
        block.repeats.sum(axis=0) * like(-subsets, zero),
        cross((block.repeats * block.cases)[..., None], centred)[0],
        cross(centred * weights[..., None], centred),
        [like(np.ones(block.cases.shape), zero) * like(chance, zero)],
    )


def scores(block: Block, beta: Array, chance: Array, ties: str) -> Array:
    """The weighted score of a control and of a case in each row: R's score residuals.

    If the likelihood is exact and a stratum has several cases, only their sum has a meaning.
    """
    centred = block.x - _weighted(block, block.subjects * chance / block.k)[:, None] @ block.x
    if ties == "exact":
        as_control = -chance[..., None] * centred
    else:
        as_control = _drawn(block, _log_odds(block, beta), ties)
    both = stack([as_control, as_control + centred], 0)
    return both if block.weight is None else both * block.weight[..., None]


def _log_odds(block: Block, beta: Array) -> Array:
    return block.x @ beta if block.offset is None else block.x @ beta + block.offset


def _weighted(block: Block, values: Array) -> Array:
    return values if block.relative is None else values * block.relative


def _draws(block: Block, eta: Array, ties: str) -> tuple[Array, Array, Array, Array]:
    """Take each case as a draw from all the subjects, with the total T − f D.

    Gives the log-likelihoods, one subject's odds by row, the sums of x that go with T and −D, and
    sums over the draws: of f^i / total for i = 0, 1, and of f^i / total² for i = 0, 1, 2.
    """
    eta = eta - like(eta.astype(float).max(axis=1, keepdims=True), eta)
    odds = exp(eta)
    parts = stack([_weighted(block, n * odds) for n in (block.subjects, -block.cases)], 1)
    totals = parts.sum(axis=2)
    whole, less = totals[:, :1], totals[:, 1:]
    if ties == "efron" and block.k > _MAX_DRAWS:
        ends = balls(plain(totals))
        sums = like(np.array([_closed_sums(a, b, block.k) for a, b in ends]).T, eta)
    else:
        draws = block.k if ties == "efron" else 1  # Breslow's are all alike
        f = like(np.arange(draws, dtype=float), eta) / draws
        once = 1 / (whole + f * less)
        twice = once * once
        terms = -log(once), once, f * once, twice, f * twice, f * f * twice
        sums = stack([each.sum(axis=1) for each in terms], 0) * (block.k // draws)
    logliks = _weighted(block, block.cases * eta).sum(axis=1) - sums[0]
    return logliks, odds, parts @ block.x, sums[1:, :, None]


def _closed_sums(whole: arb, less: arb, k: int) -> list[arb]:
    """The sums over Efron's draws, whose totals are a (z − j), by the gamma function."""
    a = -less / k
    z = whole / a
    top, bottom = z + 1, z - k + 1
    first, second = top.digamma() - bottom.digamma(), arb(2).zeta(bottom) - arb(2).zeta(top)
    return [
        k * a.log() + top.lgamma() - bottom.lgamma(),
        first / a,
        (z * first - k) / (a * k),
        second / a**2,
        (z * second - first) / (a**2 * k),
        (z * z * second - 2 * z * first + k) / (a * k) ** 2,
    ]


def _approximate(block: Block, eta: Array, ties: str) -> tuple[Array, Array, Array]:
    logliks, odds, moments, sums = _draws(block, eta, ties)
    chance = odds * (sums[0] - only(block.cases > 0, sums[1]))
    expected = _weighted(block, block.repeats * block.subjects * chance)
    whole, less = moments[:, 0], moments[:, 1]
    mixed = stack([sums[2] * whole + sums[3] * less, sums[3] * whole + sums[4] * less], 1)
    means = cross(mixed * block.repeats[..., None], moments)
    return logliks, chance, cross(block.x * expected[..., None], block.x) - means


def _drawn(block: Block, eta: Array, ties: str) -> Array:
    """Minus the sum, over the draws, of a subject's chance times its x less the draw's mean."""
    _, odds, moments, sums = _draws(block, eta, ties)
    whole, less = moments[:, :1], moments[:, 1:]
    once, f_once, twice, f_twice, ff_twice = (sums[i, ..., None] for i in range(5))
    at_risk = once * block.x - twice * whole - f_twice * less
    depleted = f_once * block.x - f_twice * whole - ff_twice * less
    return -odds[..., None] * (at_risk - only((block.cases > 0)[..., None], depleted))


def _one_case(block: Block, eta: Array) -> tuple[Array, Array, Array]:
    eta = eta - like(eta.astype(float).max(axis=1, keepdims=True), eta)
    odds = exp(eta)
    total = (block.subjects * odds).sum(axis=1)
    chance = odds / total[:, None]
    shares = block.subjects * chance
    centred = block.x - shares[:, None] @ block.x
    information = cross(centred * (block.repeats * shares)[..., None], centred)
    return (block.cases * eta).sum(axis=1) - log(total), chance, information


def _several_cases(block: Block, eta: Array) -> tuple[Array, Array, Array]:
    """A coefficient of a polynomial is a mean of its values at the roots of unity.

    Adding a constant to a stratum's η changes nothing. With p = expit(η), the polynomial
    Π (1 − p + p z) then generates a count whose mean is near k, so that little cancels.
    """
    shift, variance = _centring(
        eta.astype(float), block.subjects.astype(float), block.k, block.size
    )
    eta = eta + like(shift, eta)
    log_scale = arithmetic.softplus(eta)
    p = exp(eta - log_scale)[..., None]
    z, z_weights, neglected = _nodes(block, variance, eta)
    factors = 1 + p * (z - 1)  # stratum, row, node
    subjects = block.subjects[..., None]
    powers = factors if block.size == eta.shape[1] else factors**subjects
    terms = arithmetic.product_of_rows(powers) * z_weights  # stratum, node
    coefficient = widened(real(terms.sum(axis=1)), neglected)
    doubt = (neglected / coefficient)[:, None]
    logliks = (block.cases * eta - block.subjects * log_scale).sum(axis=1) - log(coefficient)
    # Differentiating a factor by its η multiplies it by q, and q by 1 − q.
    weights = (terms / coefficient[:, None])[..., None]
    q = p * z / factors
    chance = widened(real(q @ weights), doubt[..., None])
    diagonal = (chance - real((q * q) @ weights)) * subjects * block.repeats[..., None]
    slopes = (q - chance).transpose(0, 2, 1) @ (subjects * block.x)  # stratum, node, column
    between = real(cross(slopes * (weights * block.repeats[..., None]), slopes))
    doubt = (doubt * block.repeats).sum(axis=0) * (4.0 * block.size**2)
    return logliks, chance[..., 0], widened(between + cross(block.x * diagonal, block.x), doubt)


def _centring(eta: Floats, subjects: Floats, k: int, size: int) -> tuple[Floats, Floats]:
    """Shifts that bring each count's mean within 1/2 of k, and the counts' variances there."""
    even = math.log(k / (size - k))
    low, high = even - eta.max(axis=1), even - eta.min(axis=1)
    shift = even - (subjects * eta).sum(axis=1) / size
    for _ in range(200):
        p = (1 + np.tanh((eta + shift[:, None]) / 2)) / 2
        excess, variance = (subjects * p).sum(axis=1) - k, (subjects * p * (1 - p)).sum(axis=1)
        far = np.abs(excess) > 0.5
        if not far.any():
            return shift[:, None], variance
        low, high = np.where(excess < 0, shift, low), np.where(excess > 0, shift, high)
        newton = shift - excess / (variance + 1e-9)
        inside = (low < newton) & (newton < high)
        shift = np.where(far, np.where(inside, newton, (low + high) / 2), shift)
    raise max_sizes.OverLimit("the oracle takes log odds and counts of at most about 10¹⁵")


def _nodes(block: Block, variance: Floats, model: Array) -> tuple[Array, Array, Array]:
    """Roots of unity z in the upper half plane, the weights that pick out z^k, and the error.

    With N roots the mean also picks up z^(k ± N). Either there is no such power, or Bernstein's
    inequality puts its chance below 2 exp(−depth). The value at a root that is left out is at most
    exp(−variance × (1 − cos θ)), and without two of its factors at most e times that.
    """
    bits = double_balls.BITS if isinstance(model, DoubleBalls) else ctx.prec
    depth = math.log(2) * (bits if is_precise(model) else 53) + 2 * math.log(block.size)
    enough = math.ceil(math.sqrt(2 * depth * variance.max()) + 2 * depth / 3) + 1
    needed = max(block.k, block.size - block.k) + 1
    order = min(needed, enough) | 1  # odd, so that z ≠ −1
    used = order // 2
    if 2 * variance.min() > depth:
        angle = 2 * math.asin(math.sqrt(depth / (2 * variance.min())))
        used = min(used, math.ceil(order * angle / (2 * math.pi)))
    z = arithmetic.roots_of_unity(list(range(used + 1)), order, model)
    weights = arithmetic.roots_of_unity([-block.k * j for j in range(used + 1)], order, model)
    copies = np.array([1] + [2] * used)  # each but the first stands for its conjugate too
    is_whole = order >= needed and used == order // 2
    return z, weights * copies / order, like(arb(-depth).exp() * (0 if is_whole else 8), model)
