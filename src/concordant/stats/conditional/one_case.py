"""Strata with one case: a softmax over the controls' differences from the case."""

import math
from typing import Any

import numpy as np

from concordant.stats.conditional.kernel import (
    MANY_ROWS,
    ByRow,
    Contribution,
    log_odds,
    sum_of_squares,
    weighted,
)
from concordant.stats.conditional.layout import Group
from concordant.study.model import Floats

_MAX_CANCELLATION = 6.0  # in a variance that is taken as a mean square less a squared mean


def evaluate(group: Group, x: Floats, beta: Floats) -> Contribution:
    """Compute a group's contribution, from its differences `x` and the coefficients `beta`."""
    if (
        group.rows.size >= MANY_ROWS
        and not beta.any()
        and group.offset is group.count is group.weight is None
    ):
        return _at_zero(x)
    if x.shape[1] == 1 and group.count is None:
        return _pairs(x[:, 0], log_odds(group, x, beta)[0], group.weight)
    chance, top, case, controls = _softmax(group, x, beta)
    total = case + controls
    mean = np.einsum("pms,ms->ps", x, chance)
    return Contribution(
        -weighted(top + np.log1p(controls + (case - 1)), group.weight).sum(),
        -weighted(mean, group.weight).sum(axis=1),
        _information(x, mean, weighted(chance, group.weight), case / total, group.weight),
        chance if group.count is None else chance / np.maximum(group.count[1:], 1.0),
        lambda: ByRow(-chance, chance, [(chance, np.full(len(total), -1.0))]),
    )


def gradient(group: Group, x: Floats, beta: Floats) -> Floats:
    """Compute the gradient alone, which takes a quarter of the time."""
    chance = weighted(_softmax(group, x, beta)[0], group.weight)
    return -(x.reshape(len(x), chance.size) @ chance.ravel())


def _softmax(group: Group, x: Floats, beta: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Give the controls' chances, the highest log odds, and the two sides' odds relative to it."""
    eta = log_odds(group, x, beta)
    top = eta.max(axis=0, initial=0.0)
    chance = np.exp(np.subtract(eta, top, out=eta), out=eta)
    if group.count is not None:
        chance *= group.count[1:]
    case, controls = np.exp(-top), chance.sum(axis=0)
    chance *= 1 / (case + controls)
    return chance, top, case, controls


def _at_zero(x: Floats) -> Contribution:
    """Do the same where every row is as likely as any other to be the case."""
    share = 1 / (x.shape[1] + 1)
    chance = np.broadcast_to(share, x.shape[1:])
    if x.shape[1] == 1:
        gradient, information = x.sum(axis=(1, 2)) / -2, sum_of_squares(x, 0.25)
    else:
        mean = np.full(x.shape[1], share) @ x
        gradient, information = -mean.sum(axis=1), _information(x, mean, share, share, None)
    return Contribution(math.log(share) * x.shape[2], gradient, information, chance)


def _information(
    x: Floats, mean: Floats, mass: Floats | float, case: Any, weight: Floats | None
) -> Floats:
    """Sum the strata's variances of x. Centring takes a pass, so it is done only if needed."""
    if x.shape[1] * x.shape[2] >= MANY_ROWS:
        gross = sum_of_squares(x, mass)
        net = gross - sum_of_squares(mean, weight)
        if (gross.diagonal() <= _MAX_CANCELLATION * net.diagonal()).all():
            return net
    return sum_of_squares(x - mean[:, None], mass) + sum_of_squares(mean, weighted(case, weight))


def chances(group: Group, x: Floats, beta: Floats) -> Floats:
    """Compute the chance that the case is at each place. Unlike in `x`, the case has one."""
    eta = np.vstack([np.zeros(x.shape[2]), log_odds(group, x, beta)])
    chance = weighted(np.exp(eta - eta.max(axis=0)), group.count)
    return chance / chance.sum(axis=0)


def centred(x: Floats, chance: Floats) -> Floats:
    """Subtract from `x` its mean under these chances, and give the case a place."""
    mean = np.einsum("pms,ms->ps", x, chance[1:])[:, None]
    return np.concatenate([-mean, x - mean], axis=1)


def skewness(group: Group, x: Floats, beta: Floats) -> Floats:
    """Compute the derivative of the information's trace."""
    chance = chances(group, x, beta)
    x = centred(x, chance)
    return np.tensordot(x, weighted(chance * np.einsum("pms,pms->ms", x, x), group.weight), 2)


def _pairs(x: Floats, eta: Floats, weight: Floats | None) -> Contribution:
    """Do the same for strata of one case and one control, where it is logistic regression."""
    top = np.maximum(eta, 0.0)
    lower = eta - top
    odds = np.exp(lower - top)
    likelier = 1 / (1 + odds)
    chance = np.exp(lower, out=lower)
    chance *= likelier
    top += np.log1p(odds)
    variance = odds
    variance *= likelier
    variance *= likelier
    return Contribution(
        -weighted(top, weight).sum(),
        -(x @ weighted(chance, weight)),
        sum_of_squares(x, weighted(variance, weight)),
        chance[None],
        lambda: ByRow(-chance[None], variance[None], []),
    )
