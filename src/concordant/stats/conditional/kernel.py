"""What a kernel returns, and the closed form that replaces the kernels at zero coefficients.

A kernel computes the log-likelihood of one group of strata, with its derivatives. Three are exact,
for strata of different shapes: `one_case`, `recursion` and `fourier`. `tied` is for the
approximations of Efron and Breslow.

The exact ones count from the observed labels: another subset of cases is reached by *flipping* some
cases to controls and as many controls to cases. When the observed subset is nearly certain every
flip is rare, so the gradient and the information are sums of small terms and do not cancel.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from concordant.stats.conditional.layout import Group
from concordant.study.model import Floats

# From this many rows it pays to save passes over them, at the cost of more calls.
MANY_ROWS = 2_000
_MAX_NARROW = 14  # columns; up to here BLAS spends longer copying a matrix than multiplying it


class ByRow(NamedTuple):
    """The derivatives in each place's log odds, before the strata's weights.

    A stratum's information is the diagonal, plus each factor's outer product times its weight.
    """

    slope: Floats
    diagonal: Floats
    factors: list[tuple[Floats, Floats]]  # (places, strata), with a weight for each stratum


class Contribution(NamedTuple):
    """What one group of strata adds to the log-likelihood and its derivatives."""

    loglik: float
    gradient: Floats
    information: Floats
    flips: Floats  # (places, strata): the chance that one subject there has the other label
    by_row: Callable[[], ByRow] | None = None  # only sparse columns need it
    gross: Floats | float = 0.0  # as in `Point`


Evaluator = Callable[[Group, Floats, Floats], Contribution]


def weighted(values: Floats, weights: Floats | None) -> Floats:
    return values if weights is None else values * weights


def sum_of_squares(x: Floats, weights: Floats | float | None) -> Floats:
    """Sum each place's outer product with itself, times its weight. Columns come first in `x`."""
    if isinstance(weights, float):
        return sum_of_squares(x, None) * weights
    flat = x.reshape(len(x), math.prod(x.shape[1:]))
    if len(x) > _MAX_NARROW:
        flat = flat if weights is None else flat * np.sqrt(weights).ravel()
        return flat @ flat.T
    scaled = flat if weights is None else flat * weights.ravel()
    if flat.shape[1] < MANY_ROWS:
        return scaled @ flat.T
    total = np.empty((len(x), len(x)), scaled.dtype)
    for j, column in enumerate(scaled):
        total[j, j:] = total[j:, j] = flat[j:] @ column
    return total


def log_odds(group: Group, x: Floats, beta: Floats) -> Floats:
    """Compute the linear predictor at each place, with the offset."""
    eta = (beta @ x.reshape(len(x), x.shape[1] * x.shape[2])).reshape(x.shape[1:])
    return eta if group.offset is None else eta + group.offset


def has_closed_form(group: Group) -> bool:
    """Say whether `evaluate_at_zero` takes this group.

    Its binomial coefficient is a product over the cases, so each must have a row of its own. Strata
    with one case have their own short cut.
    """
    is_plain = group.kernel in ("recursion", "fourier") and group.offset is None
    return is_plain and (group.count is None or group.count.max() == 1)


def evaluate_at_zero(group: Group, x: Floats) -> Contribution:
    """Compute a group's contribution when every coefficient is zero.

    All subsets are then equally likely, so these are the moments of a sample of k from n without
    replacement.
    """
    k = group.cases
    present = np.ones(group.rows.shape) if group.count is None else group.count
    cases, controls = present[:k].sum(axis=0), present[k:].sum(axis=0)
    size = cases + controls
    centred = x - (np.einsum("pms,ms->ps", x, present) / size)[:, None]
    centred *= present
    log_subsets = (present[:k] * np.log1p(controls / np.arange(1, k + 1)[:, None])).sum(axis=0)
    gradient = weighted(centred[:, :k].sum(axis=1), group.weight).sum(axis=1)
    centred *= np.sqrt(weighted(cases * controls / (size * (size - 1)), group.weight))
    flat = centred.reshape(len(x), present.size)
    flips = np.where(np.arange(len(present))[:, None] < k, controls, cases) / size
    return Contribution(-weighted(log_subsets, group.weight).sum(), gradient, flat @ flat.T, flips)
