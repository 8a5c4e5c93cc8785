"""Efron's and Breslow's approximations, with R's treatment of weights that vary in a stratum.

Each of a stratum's d cases is taken as one draw from all its subjects. With D the sum of the
cases' odds and C the controls', draw i has the total C + f D, where Efron has f = i / d and
Breslow 1. A draw is thus a mixture of the two sides, and every moment follows from each side's
own, and from sums over the draws of a = C / (C + f D) and b = 1 − a.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from concordant.stats.conditional.kernel import ByRow, Contribution, log_odds, weighted
from concordant.stats.conditional.layout import Group
from concordant.study.model import Floats, Integers, Study

_MAX_LISTED, _NODES = 512, 16


class _Draws(NamedTuple):
    """What a group's moments are made of. Arrays end with the axis of the strata."""

    loglik: Floats
    observed: Floats  # the weighted number of cases at each of their places
    share: Floats  # each place's share of its side's odds
    expected: Floats  # and its weighted number of cases, over all draws
    centred: Floats  # x less its side's mean
    gap: Floats  # the controls' mean less the cases'
    a: Floats
    ab: Floats
    ab_skew: Floats  # the sum of a b (b − a)


def _draws(group: Group, x: Floats, beta: Floats) -> _Draws:
    k, eta = group.cases, log_odds(group, x, beta)
    count = np.ones(eta.shape) if group.count is None else group.count
    mass, cases = weighted(count, group.relative), count[:k].sum(axis=0)
    eta -= eta[:k].max(axis=0)
    top = eta[k:].max(axis=0)
    share = mass * np.exp(np.concatenate([eta[:k], eta[k:] - top]))
    of_cases, of_controls = share[:k].sum(axis=0), share[k:].sum(axis=0)
    with np.errstate(divide="ignore"):  # a stratum may have no control
        log_ratio = top + np.log(of_controls / of_cases)
    share[:k] /= of_cases
    share[k:] /= np.where(of_controls > 0, of_controls, 1.0)

    if group.ties == "efron":
        numbers, weights, draws = _numbered(cases.astype(np.int64))
        log_f = np.log(numbers.astype(eta.dtype) / cases.repeat(draws))
        terms = weighted(_mixture(log_ratio.repeat(draws) - log_f, log_f), weights)
        sums = np.add.reduceat(terms, draws.cumsum() - draws, axis=1)
    else:
        sums = _mixture(log_ratio, 0.0) * cases
    log_totals, a, b, ab, ab_skew = sums

    means = [np.einsum("pms,ms->ps", x[:, side], share[side]) for side in np.s_[:k, k:]]
    centred = x.copy()
    centred[:, :k] -= means[0][:, None]
    centred[:, k:] -= means[1][:, None]
    loglik = (mass[:k] * eta[:k]).sum(axis=0) - cases * np.log(of_cases) - log_totals
    expected = np.concatenate([share[:k] * b, share[k:] * a])
    return _Draws(loglik, mass[:k], share, expected, centred, means[1] - means[0], a, ab, ab_skew)


def _numbered(cases: Integers) -> tuple[Floats, Floats | None, Integers]:
    """List the draws' numbers i, stratum after stratum, with any weights and how many each has."""
    if cases.max() <= _MAX_LISTED:
        return np.arange(1.0, cases.sum() + 1) - (cases.cumsum() - cases).repeat(cases), None, cases
    rules = [_rule(each) for each in cases.tolist()]
    numbers, weights = np.hstack(rules)
    return numbers, weights, np.array([rule.shape[1] for rule in rules])


@lru_cache(maxsize=1024)
def _rule(cases: int) -> Floats:
    """Give nodes and weights that sum a draw's terms over 1, ..., cases, however many those are.

    Past the first few, each doubling takes Gauss's rule for equally spaced points. The terms are
    smooth for i > 0, so its error is below the rounding.
    """
    done = min(cases, _MAX_LISTED)
    parts = [np.array([np.arange(1.0, done + 1), np.ones(done)])]
    while size := min(done, cases - done):
        k = np.arange(1.0, min(size, _NODES))
        jacobi = np.diag(k * np.sqrt((size**2 - k**2) / (16 * k**2 - 4)), -1)
        nodes, vectors = np.linalg.eigh(jacobi)
        parts.append(np.array([done + (size + 1) / 2 + nodes, size * vectors[0] ** 2]))
        done += size
    return np.hstack(parts)


def _mixture(log_ratio: Floats, log_f: Floats | float) -> Floats:
    """For draws with these logs of C / (f D), give log((C + f D) / D), a, b, ab and ab(b − a)."""
    odds = np.exp(-np.abs(log_ratio))
    likelier = 1 / (1 + odds)
    rarer = odds * likelier
    a, b = np.where(log_ratio > 0, (likelier, rarer), (rarer, likelier))
    log_total = log_f + np.maximum(log_ratio, 0.0) + np.log1p(odds)
    return np.array([log_total, a, b, a * b, a * b * (b - a)])


def evaluate(group: Group, x: Floats, beta: Floats) -> Contribution:
    """Compute a group's contribution, from its differences `x` and the coefficients `beta`."""
    k, draws = group.cases, _draws(group, x, beta)
    centred, gap = draws.centred, draws.gap
    gradient = np.einsum("pms,ms->ps", centred[:, :k], draws.observed) - draws.a * gap
    centred *= np.sqrt(weighted(draws.expected, group.weight))
    flat = centred.reshape(len(x), draws.share.size)
    count = 1.0 if group.count is None else np.maximum(group.count, 1.0)
    flips = draws.expected / (count if group.relative is None else count * group.relative)
    flips[:k] = 1 - flips[:k]
    return Contribution(
        weighted(draws.loglik, group.weight).sum(),
        weighted(gradient, group.weight).sum(axis=1),
        flat @ flat.T + (gap * weighted(draws.ab, group.weight)) @ gap.T,
        flips,
        lambda: _by_row(draws),
    )


def _by_row(draws: _Draws) -> ByRow:
    k, slope = len(draws.observed), -draws.expected
    slope[:k] += draws.observed
    cases, controls = draws.share.copy(), draws.share.copy()
    cases[k:], controls[:k] = 0.0, 0.0
    b = draws.expected[:k].sum(axis=0)
    factors = [(cases, -b), (controls, -draws.a), (controls - cases, draws.ab)]
    return ByRow(slope, draws.expected, factors)


def row_scores(group: Group, x: Floats, beta: Floats, of: Floats) -> Floats:
    """Compute R's score residuals of the columns `of`, summed over each place's subjects."""
    k, draws = group.cases, _draws(group, x, beta)
    means = [np.einsum("pms,ms->ps", of[:, side], draws.share[side]) for side in np.s_[:k, k:]]
    gap = (means[1] - means[0])[:, None]
    cases, controls = of[:, :k] - means[0][:, None], of[:, k:] - means[1][:, None]
    between = draws.share * draws.ab
    seen = draws.observed * (cases - gap * (draws.a / draws.observed.sum(axis=0)))
    return np.concatenate(
        [
            seen - draws.expected[:k] * cases + between[:k] * gap,
            -draws.expected[k:] * controls - between[k:] * gap,
        ],
        axis=1,
    )


def skewness(group: Group, x: Floats, beta: Floats) -> Floats:
    """Compute the derivative of the information's trace."""
    draws = _draws(group, x, beta)
    centred, gap = draws.centred, draws.gap
    lengths = np.einsum("pms,pms->ms", centred, centred)
    between = draws.share * draws.ab
    between[: group.cases] *= -1
    along_x = draws.expected * lengths + 2 * between * np.einsum("pms,ps->ms", centred, gap)
    along_gap = (between * lengths).sum(axis=0) + draws.ab_skew * (gap * gap).sum(axis=0)
    moment = np.einsum("pms,ms->ps", centred, along_x) + along_gap * gap
    return weighted(moment, group.weight).sum(axis=1)


def constant(study: Study) -> float:
    """Compute what R's weighted log-likelihood has beyond the kernels', whatever the coefficients.

    The kernels take weights relative to the mean w of a stratum's cases, so a case adds −w log w.
    """
    if study.weights is None:
        return 0.0
    cases = study.label if study.count is None else study.label * study.count
    totals = np.bincount(study.stratum, cases * study.weights)
    means = np.where(totals > 0, totals / np.maximum(np.bincount(study.stratum, cases), 1), 1.0)
    repeats = 1 if study.stratum_count is None else study.stratum_count
    return -float((totals * np.log(means) * repeats).sum())
