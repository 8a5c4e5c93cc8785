"""Strata with one case: a softmax over the controls' differences from the case."""

import numpy as np

from concordant.stats.conditional.kernel import ByRow, Contribution, log_odds, weighted
from concordant.stats.conditional.layout import Group
from concordant.study.model import Floats


def evaluate(group: Group, x: Floats, beta: Floats) -> Contribution:
    """Compute a group's contribution, from its differences `x` and the coefficients `beta`."""
    flat = x.reshape(len(x), x.shape[1] * x.shape[2])
    eta = log_odds(group, x, beta)
    if x.shape[1] == 1 and group.count is None:
        return _pairs(flat, eta[0], group.weight)
    top = np.maximum(eta.max(axis=0), 0.0)
    chance = np.exp(eta - top)
    if group.count is not None:
        chance *= group.count[1:]
    case = np.exp(-top)
    controls = chance.sum(axis=0)
    total = case + controls
    chance /= total
    mean = np.einsum("pms,ms->ps", x, chance)
    centred = x - mean[:, None]
    centred *= np.sqrt(weighted(chance, group.weight))
    flat = centred.reshape(flat.shape)
    return Contribution(
        -weighted(top + np.log1p(controls + (case - 1)), group.weight).sum(),
        -weighted(mean, group.weight).sum(axis=1),
        flat @ flat.T + (mean * weighted(case / total, group.weight)) @ mean.T,
        chance if group.count is None else chance / np.maximum(group.count[1:], 1.0),
        lambda: ByRow(-chance, chance, [(chance, np.full(len(total), -1.0))]),
    )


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
    odds = np.exp(-np.abs(eta))
    likelier = 1 / (1 + odds)
    top = np.maximum(eta, 0.0)
    chance = np.exp(eta - top) * likelier
    variance = odds * likelier * likelier
    return Contribution(
        -weighted(top + np.log1p(odds), weight).sum(),
        -(x @ weighted(chance, weight)),
        (x * weighted(variance, weight)) @ x.T,
        chance[None],
        lambda: ByRow(-chance[None], variance[None], []),
    )
