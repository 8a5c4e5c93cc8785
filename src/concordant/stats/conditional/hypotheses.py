"""Wald, score and likelihood-ratio tests that some coefficients are zero."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from concordant.stats.classical.results import ChiSquared, chi_squared
from concordant.stats.conditional import firth, newton, robust
from concordant.stats.conditional.differences import between_rows, times
from concordant.stats.conditional.estimate import Estimate, estimate
from concordant.stats.conditional.likelihood import Likelihood, Point
from concordant.stats.conditional.rank import well_conditioned, whiten
from concordant.study.design_columns import Columns
from concordant.study.model import Floats, Study

# Log-likelihoods that differ by less than this share would lose their difference to rounding.
_CANCELLING = 0.01


@dataclass(frozen=True)
class TermTests:
    """The three tests that some coefficients are zero. One that is undefined holds NaN."""

    wald: ChiSquared
    score: ChiSquared
    lr: ChiSquared


def test_terms(study: Study, columns: Columns, fit: Estimate, tested: Sequence[int]) -> TermTests:
    """Test that the `tested` columns' coefficients are zero, by fitting again without them."""
    groups = fit.rank.likelihood.differences.groups
    others = [j for j in range(len(columns)) if j not in tested]
    order = None
    if any(fit.rank.partners.get(j) for j in others):
        # Of collinear columns it must be a tested one that goes, so those are put last.
        order = [*others, *tested]
        columns = columns.take(order)
        refit = estimate(study, groups, columns, order)
        if isinstance(fit.likelihood, firth.Penalised):
            refit = firth.estimate(refit.rank)
        if fit.sandwich is not None:
            refit = replace(robust.with_sandwich(study, refit), inflation=fit.inflation)
        fit = refit
        others = list(range(len(others)))
    whole, kept = fit.rank.likelihood, fit.rank.kept
    tested = [j for j in kept if j not in others]
    reduced = estimate(study, groups, columns.only([j for j in kept if j in others]), order)
    by_score = by_ratio = chi_squared(math.nan, len(tested))
    if reduced.converged:
        by_ratio = likelihood_ratio(fit, reduced.likelihood, reduced.point, len(tested))
        if not reduced.diverging:
            scaled = reduced.likelihood.basis @ reduced.point.position
            position = np.linalg.solve(whole.basis[kept], scaled[kept])
            by_score = score(whole, whole.at(position), len(tested))
    if isinstance(fit.likelihood, firth.Penalised):
        by_ratio = chi_squared(2 * firth.gain(fit, tested), len(tested))
    return TermTests(wald(fit, tested), by_score, by_ratio)


def wald(fit: Estimate, tested: Sequence[int]) -> ChiSquared:
    """Compute the Wald test, which needs every tested coefficient to be finite."""
    if not tested or not set(tested) <= set(fit.finite):
        return chi_squared(math.nan, len(tested))
    # A projection, because inverting the covariance would square its condition number.
    standardised = np.linalg.solve(fit.covariance_root, fit.point.position)
    axes = np.eye(len(standardised))
    if len(tested) < len(standardised):
        axes = np.linalg.qr(fit.naive_loadings(tested).T)[0]
    return wald_along(fit, axes, standardised @ axes)


def wald_along(fit: Estimate, axes: Floats, standardised: Floats) -> ChiSquared:
    """Test an estimate's parts along orthonormal axes, in units of the naive covariance's root."""
    df = len(standardised)
    if fit.sandwich is not None:
        directions, ratios, _ = np.linalg.svd(axes.T @ fit.sandwich, full_matrices=False)
        if len(ratios) < df or ratios.min() < robust.MIN_RATIO:
            return chi_squared(math.nan, df)
        standardised = standardised @ directions / (ratios * fit.inflation)
    return chi_squared(standardised @ standardised, df)


def score(likelihood: Likelihood, null: Point, df: int) -> ChiSquared:
    """Compute the score test at `null`, the estimate under the null hypothesis."""
    if not well_conditioned(likelihood, null):
        likelihood, null = whiten(likelihood, null)
    return chi_squared(null.gradient @ newton.solve(likelihood, null, null.gradient, None), df)


def likelihood_ratio(fit: Estimate, reduced: Likelihood, null: Point, df: int) -> ChiSquared:
    """Compute the likelihood-ratio test against `null`, the maximum of `reduced`."""
    if not fit.converged:
        return chi_squared(math.nan, df)
    gain = float(fit.point.loglik - null.loglik)
    is_plain = not isinstance(fit.likelihood, firth.Penalised)
    if is_plain and gain < _CANCELLING * -null.loglik and _same_rows(reduced, fit.likelihood):
        step = _same_position(reduced, null, fit.likelihood) - fit.point.position
        gain = fit.likelihood.fall(fit.point.position, step, gain)
    return chi_squared(2 * max(gain, 0.0), df)


def _same_rows(first: Likelihood, second: Likelihood) -> bool:
    ours, theirs = first.differences.groups, second.differences.groups
    return len(ours) == len(theirs) and all(
        np.array_equal(a.rows, b.rows) for a, b in zip(ours, theirs, strict=True)
    )


def _same_position(source: Likelihood, point: Point, target: Likelihood) -> Floats:
    """Find the position in `target` that gives each row the log odds that it has at `point`."""
    if not point.position.any():
        return np.zeros(target.basis.shape[1])
    groups = target.differences.groups
    log_odds = [times(block, point.position)[None] for block in source.blocks]
    if target.differences.is_sparse:
        from concordant.stats.conditional.sparse_algebra import centred_triangle

        both = [block.followed_by(x) for block, x in zip(target.blocks, log_odds, strict=True)]
        triangle = centred_triangle(groups, both)
    else:
        both = [np.concatenate(each) for each in zip(target.blocks, log_odds, strict=True)]
        triangle = np.linalg.qr(np.vstack(between_rows(groups, both)), mode="r")
    width = target.basis.shape[1]
    return np.linalg.solve(triangle[:width, :width], triangle[:width, width])
