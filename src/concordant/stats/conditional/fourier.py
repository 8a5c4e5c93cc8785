"""Strata of any size and counts, by Fourier inversion, in time linear in the rows.

Let each subject flip independently, with chance f = expit(±(η − t)). Whatever t is, the stratum's
likelihood is P(nobody flips) / P(as many cases flip as controls). With the t that makes the two
expected numbers equal the denominator is the peak of its distribution, and some 15 to 30 values
of the characteristic function Π (1 − f + f exp(±iθ)) give it to full precision.

Arrays here run over (strata, nodes or columns, places).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from concordant.stats.conditional.kernel import ByRow, Contribution, weighted
from concordant.stats.conditional.layout import Group
from concordant.study.model import Floats

_NEGLIGIBLE = 42.0  # a node whose weight is below exp(−42)
_MAX_PRODUCT_LENGTH = 256  # rounding accumulates in a product; longer ones are taken in logs
_MAX_SHIFT_STEPS, _WIDE_BRACKET = 100, 30.0


class _Inversion(NamedTuple):
    """The independent flips of a group's subjects, and the nodes that condition them."""

    x: Floats  # less its mean, weighted by the variances of the flips
    subjects: Floats
    sign: Floats  # −1 for a case
    log_odds: Floats
    flip: Floats
    stay: Floats
    sine: Floats
    versine: Floats
    modulus: Floats  # each factor's |φ|² − 1
    node: NDArray[np.complex128]  # weights, whose real parts sum to 1
    peak: Floats  # the chance that as many cases flip as controls


def _invert(group: Group, x: Floats, beta: Floats) -> _Inversion:
    x = x.transpose(2, 0, 1).copy()
    count = np.ones(x.shape[::2]) if group.count is None else group.count.T.copy()
    sign = np.where(np.arange(x.shape[2]) < group.cases, -1.0, 1.0)
    eta = beta @ x if group.offset is None else beta @ x + group.offset.T
    log_odds, flip, stay = _balance(eta, sign, count, group.cases)
    variance = flip * stay
    mass = count * variance
    total_variance = mass.sum(axis=1)
    x -= x @ (mass / np.maximum(total_variance, 1e-300)[:, None])[:, :, None]

    theta, weight = _nodes(total_variance, count, group.cases)
    sine, versine = np.sin(theta), 2 * np.sin(theta / 2) ** 2
    modulus = (-2 * versine)[:, :, None] * variance[:, None]
    node = weight * _characteristic(flip, sign, count, sine, versine, modulus)
    peak = node.real.sum(axis=1)
    node /= peak[:, None]
    return _Inversion(x, count, sign, log_odds, flip, stay, sine, versine, modulus, node, peak)


def evaluate(group: Group, x: Floats, beta: Floats) -> Contribution:
    """Compute a group's contribution, from its differences `x` and the coefficients `beta`."""
    x, count, sign, log_odds, flip, stay, sine, versine, modulus, node, peak = _invert(
        group, x, beta
    )
    variance, skew = flip * stay, flip - stay
    mass = count * variance

    # At a node a subject's chance is f + d, with d = variance (versine skew ± i sine) / |φ|².
    modulus += 1
    inverse = np.reciprocal(modulus, out=modulus)
    real, imaginary = node.real, node.imag
    first = np.stack([real * versine, imaginary * sine], axis=1) @ inverse
    mean_d = variance * (skew * first[:, 0] - sign * first[:, 1])
    by_node = inverse.transpose(0, 2, 1)
    sums = ((x * (mass * skew * sign)[:, None]) @ by_node) * versine[:, None]
    sums = sums + 1j * (((x * mass[:, None]) @ by_node) * sine[:, None])
    sums -= (sums @ node[:, :, None]).real
    inverse *= inverse
    factors = [real * versine**2, real * sine**2, 2 * imaginary * versine * sine]
    second = np.stack(factors, axis=1) @ inverse
    mean_d2 = variance**2 * (skew * (skew * second[:, 0] - sign * second[:, 2]) - second[:, 1])

    flips = flip + mean_d
    within = count * (variance - skew * mean_d - mean_d2)
    information = (x * within[:, None]) @ x.transpose(0, 2, 1)
    information += ((sums * node[:, None]) @ sums.transpose(0, 2, 1)).real
    gradient = (x @ (count * sign * flips)[:, :, None])[:, :, 0]
    surprise = np.maximum(log_odds, 0.0) + np.log1p(np.exp(-np.abs(log_odds)))

    def by_row() -> ByRow:
        """The same terms, with each place's log odds in the role of a column."""
        each = (mass * skew * sign)[:, None] * versine[:, :, None]
        each = (each + 1j * mass[:, None] * sine[:, :, None]) * np.sqrt(inverse)
        each -= (node[:, None] @ each).real
        roots, one = (each * np.sqrt(node)[:, :, None]).transpose(1, 2, 0), np.ones(len(node))
        factors = [(root.real, one) for root in roots] + [(root.imag, -one) for root in roots[1:]]
        return ByRow(-(count * sign * flips).T, within.T, factors)

    return Contribution(
        -weighted((count * surprise).sum(axis=1) + np.log(peak), group.weight).sum(),
        -weighted(gradient.T, group.weight).sum(axis=1),
        weighted(information.T, group.weight).sum(axis=2),
        flips.T,
        by_row,
    )


def skewness(group: Group, x: Floats, beta: Floats) -> Floats:
    """Compute the derivative of the information's trace: E |c|² c, for c the centred total of x.

    At a node the subjects are independent, so their cumulants add. With g the node's mean of c
    and V its variance, the moment is the third cumulant + g trace(V) + 2 V g + |g|² g.
    """
    x, count, sign, _, flip, stay, sine, versine, modulus, node, _ = _invert(group, x, beta)
    x, count = x * sign, count[:, None]
    by_place, lengths = x.transpose(0, 2, 1), (x * x).sum(axis=1)[:, None]
    change = versine[:, :, None] * (flip - stay)[:, None] + 1j * (sine[:, :, None] * sign)
    change *= (flip * stay)[:, None] / (1 + modulus)
    flips, stays = flip[:, None] + change, stay[:, None] - change
    g = (count * change) @ by_place
    g -= (node[:, None] @ g).real
    variance = count * flips * stays
    along_x = node[:, None] @ (variance * ((stays - flips) * lengths + 2 * (g @ x)))
    along_g = node * ((variance * lengths).sum(axis=2) + (g * g).sum(axis=2))
    moment = along_x.real @ by_place + (along_g[:, None] @ g).real
    return weighted(moment[:, 0].T, group.weight).sum(axis=1)


def _balance(eta: Floats, sign: Floats, count: Floats, cases: int) -> tuple[Floats, Floats, Floats]:
    """Find the t at which as many cases as controls are expected to flip.

    Returns each subject's log odds of flipping, its chance of flipping and its chance of not.
    """
    lower, upper = _bracket(eta, count, cases)
    eta = eta - ((lower + upper) / 2)[:, None]
    high = np.abs(upper - lower) / 2 + np.log(count.sum(axis=1)) + 1
    low, shift = -high, np.zeros(len(eta))
    sides = np.stack([sign < 0, sign > 0], axis=1).astype(float)
    for attempt in range(_MAX_SHIFT_STEPS):
        log_odds = sign * (eta - shift[:, None])
        odds = np.exp(np.minimum(log_odds, 700.0))
        stay = 1 / (1 + odds)
        flip = odds * stay
        expected = count * flip
        means, variances = expected @ sides, (expected * stay) @ sides
        excess = means[:, 1] - means[:, 0]
        unsettled = np.abs(excess) > 0.1 * np.sqrt(variances.sum(axis=1)) + 1e-14 * means[:, 0]
        if not unsettled.any():
            break
        low, high = np.where(excess > 0, shift, low), np.where(excess > 0, high, shift)
        with np.errstate(all="ignore"):
            newton = shift + np.log(means[:, 1] / means[:, 0]) / (variances / means).sum(axis=1)
        # Bisecting now and then bounds the number of steps.
        trusted = (low < newton) & (newton < high) & (attempt < 6 or attempt % 2 == 1)
        shift = np.where(unsettled, np.where(trusted, newton, (low + high) / 2), shift)
    return log_odds, flip, stay


def _bracket(eta: Floats, count: Floats, cases: int) -> tuple[Floats, Floats]:
    """Find two values of η that t lies between, or close to."""
    lowest_case, highest_control = eta[:, :cases].min(axis=1), eta[:, cases:].max(axis=1)
    if (highest_control - lowest_case).max() < _WIDE_BRACKET:
        return lowest_case, highest_control
    # Outliers make that useless. With k cases, take the k-th highest subject and the next.
    order = np.argsort(-eta, axis=1)
    ranked, reached = (
        np.take_along_axis(eta, order, 1),
        np.take_along_axis(count, order, 1).cumsum(1),
    )
    k, strata = count[:, :cases].sum(axis=1, keepdims=True), np.arange(len(eta))
    return ranked[strata, (reached <= k).sum(axis=1)], ranked[strata, (reached < k).sum(axis=1)]


def _nodes(variance: Floats, count: Floats, cases: int) -> tuple[Floats, Floats]:
    """Choose the angles in [0, π) at which to invert, and their weights.

    With a period of 9.5σ + 15, the probability that wraps around is below 1e-18.
    """
    widest = np.maximum(count[:, :cases].sum(axis=1), count[:, cases:].sum(axis=1))
    half = np.ceil(np.minimum(widest, 9.5 * np.sqrt(variance) + 14) / 2)
    period = 2 * half + 1  # odd, so that no factor vanishes at θ = π
    last_angle = 2 * np.arcsin(np.sqrt(_NEGLIGIBLE / np.maximum(2 * variance, _NEGLIGIBLE)))
    needed = np.minimum(half, last_angle * period / (2 * np.pi))
    index = np.arange(int(needed.max()) + 1)
    used = index <= half[:, None]
    weight = used * np.where(index == 0, 1.0, 2.0) / period[:, None]
    turn = 8 * np.arctan(variance.dtype.type(1))  # 2π, in the precision at hand
    return used * index * (turn / period[:, None]), weight


def _characteristic(
    flip: Floats, sign: Floats, count: Floats, sine: Floats, versine: Floats, modulus: Floats
) -> NDArray[np.complex128]:
    """Compute the characteristic function of flipped controls less flipped cases, at each angle."""
    if flip.shape[1] <= _MAX_PRODUCT_LENGTH and count.max() == 1:
        present = count * flip
        factors = np.empty((*flip.shape, sine.shape[1]), dtype=np.result_type(flip, 1j))
        # One real matrix product fills in 1 − f versine and ± f sine, side by side.
        left = np.stack([np.ones_like(flip), present, present * sign], axis=2)
        right = np.zeros((len(flip), 3, sine.shape[1], 2), flip.dtype)
        right[:, 0, :, 0], right[:, 1, :, 0], right[:, 2, :, 1] = 1.0, -versine, sine
        np.matmul(left, right.reshape(len(flip), 3, -1), out=factors.view(flip.dtype))
        return factors.prod(axis=1)
    angle = np.arctan2(sine[:, :, None] * flip[:, None], 1 - versine[:, :, None] * flip[:, None])
    angle *= (count * sign)[:, None]
    size = np.log1p(modulus)
    size *= count[:, None]
    return np.exp(size.sum(axis=2) / 2 + 1j * angle.sum(axis=2))
