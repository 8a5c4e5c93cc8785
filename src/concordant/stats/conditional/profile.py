"""Profile-likelihood limits."""

import math

import numpy as np

from concordant.stats.conditional import firth, newton
from concordant.stats.conditional.cone import Undecided
from concordant.stats.conditional.differences import Differences
from concordant.stats.conditional.estimate import Estimate, separation
from concordant.stats.conditional.likelihood import Likelihood, Point
from concordant.stats.conditional.rank import independent
from concordant.study.design_columns import Columns
from concordant.study.model import Floats, Study

_MAX_STEPS, _MAX_INNER_STEPS = 200, 100
_MAX_RIDGES = 20
_FIRST_REACH = 8.0
_NEAR = 1e-8  # as a share of the fall; one more step leaves about its square
_LARGE_LOGLIK = 100.0
_MAX_DIRECT_STEPS, _SETTLED_GAIN, _SETTLED_REACH = 12, 1e-13, 1e-3


def confidence_limit(
    study: Study, columns: Columns, fit: Estimate, column: int, side: int, quantile: float
) -> float:
    """Find the lower (side −1) or upper (side 1) profile limit of one coefficient.

    There the log-likelihood, maximised over the other coefficients, has fallen by quantile² / 2.

    The limit is infinite on a side where it never does, and NaN if the search fails.
    """
    if column in fit.finite:
        likelihood, start = fit.likelihood, fit.point.position
    elif not side * fit.diverging[column] < 0:
        return side * math.inf
    else:
        try:
            likelihood = _likelihood_with_fixed(study, columns, fit, column)
        except Undecided:
            return math.nan
        start = np.zeros(likelihood.basis.shape[1])
    along = side * likelihood.basis[column]
    if isinstance(likelihood, firth.Penalised) and likelihood.peaks:
        crossing = _outermost_crossing(likelihood, along, fit.point.loglik, quantile)
    else:
        crossing = _direct_crossing(fit, along, quantile) if column in fit.finite else None
        crossing = crossing or _find_crossing(likelihood, start, along, fit.point.loglik, quantile)
    if crossing is None:
        return math.nan
    point, slope = crossing
    fall = float(fit.point.loglik - point.loglik)
    if column in fit.finite and fit.point.loglik < -_LARGE_LOGLIK:
        fall = likelihood.fall(start, point.position - start, fall)
    found = along @ point.position + (quantile**2 / 2 - fall) / slope
    return float(side * found * likelihood.differences.scale[column])


def _likelihood_with_fixed(
    study: Study, columns: Columns, fit: Estimate, column: int
) -> Likelihood:
    """Return the likelihood that remains when every coefficient but this one may diverge."""
    groups = fit.rank.likelihood.differences.groups
    if others := [j for j in fit.rank.kept if j != column]:
        rank = independent(Differences.of(groups, columns.only(others)))
        groups = separation(study, rank)[1]
    left = independent(Differences.of(groups, columns.only(fit.rank.kept))).likelihood
    return Likelihood.in_basis(left.differences, left.basis, left.dense)


def _outermost_crossing(
    likelihood: firth.Penalised, along: Floats, top: float, quantile: float
) -> tuple[Point, float] | None:
    """Find the last crossing of a profile that may have several peaks and ridges.

    A crossing is the last if no peak above it lies further out, and no other ridge is higher there.
    """
    high = [peak for peak in likelihood.peaks if peak.loglik >= top - quantile**2 / 2]
    start = max(high or likelihood.peaks[:1], key=lambda peak: along @ peak.position)
    for _ in range(_MAX_RIDGES):
        crossing = _find_crossing(likelihood, start.position, along, top, quantile, bracket=True)
        if crossing is None:
            break
        start = firth.peaks(likelihood, crossing[0], _axes(along)[1])[0]
        if start.loglik < crossing[0].loglik + firth.SAME_HEIGHT:
            return crossing
    return None


def _axes(along: Floats) -> tuple[Floats, Floats]:
    """Return a step that adds 1 to the coefficient, and columns that span those that keep it."""
    pivot = np.abs(along).argmax()
    across = np.eye(len(along))[pivot] / along[pivot]
    return across, np.delete(np.eye(len(along)) - np.outer(across, along), pivot, axis=1)


def _direct_crossing(fit: Estimate, along: Floats, quantile: float) -> tuple[Point, float] | None:
    """Solve for the crossing and the other coefficients at once, or give up if that is slow.

    It is the method of Venzon and Moolgavkar (1988), and takes three or four evaluations where the
    likelihood is nearly quadratic.
    """
    likelihood, point, root, last = fit.likelihood, fit.point, fit.covariance_root, math.inf
    for _ in range(_MAX_DIRECT_STEPS):
        axis, pull = along @ root, point.gradient @ root
        error = float(np.linalg.norm(axis))
        axis /= error
        slope = -float(pull @ axis)  # per standard error
        pull += slope * axis
        inner, gain = root @ pull, float(pull @ pull) / 2
        excess = float(point.loglik - fit.point.loglik) + gain + quantile**2 / 2
        is_near = abs(excess) < _NEAR * quantile**2 + 1e-14 * (1 + abs(fit.point.loglik))
        if is_near and gain < _SETTLED_GAIN and likelihood.reach(inner) < _SETTLED_REACH:
            top = point._replace(position=point.position + inner, loglik=point.loglik + gain)
            return (top, slope / error) if slope > 0 else None
        if not (discriminant := slope**2 + 2 * excess) > 0:
            break
        move = math.sqrt(discriminant) - slope
        if not (size := abs(move) + math.sqrt(2 * gain)) < last / 2:
            break
        point, last = likelihood.at(point.position + inner + root @ axis * move), size
        if not math.isfinite(point.loglik):
            break
        root = newton.inverse_root(point.information, likelihood.design_information)
    return None


def _find_crossing(
    likelihood: Likelihood,
    position: Floats,
    along: Floats,
    top: float,
    quantile: float,
    bracket: bool = False,
) -> tuple[Point, float] | None:
    """Find the point where the profile falls to top − quantile² / 2, and its slope there.

    The profile is concave, so Newton's method approaches that value from beyond it. Moves are
    held to a reach that grows, because the other coefficients must keep up.

    Where it may not be concave, `bracket` keeps the search beyond the last point above that value.
    """
    across, within = _axes(along)
    maximise = firth.maximise if isinstance(likelihood, firth.Penalised) else newton.maximise
    allowed, inside = _FIRST_REACH, position
    for _ in range(_MAX_STEPS):
        point, converged = maximise(likelihood, likelihood.at(position), _MAX_INNER_STEPS, within)
        tangent = across - newton.solve(likelihood, point, point.information @ across, within)
        slope = max(-float(point.gradient @ tangent), 0.0)
        curvature = max(float(tangent @ point.information @ tangent), 0.0)
        excess = float(point.loglik - top) + quantile**2 / 2
        # The root of the local parabola where it has one, and otherwise of the tangent.
        discriminant = slope**2 + 2 * curvature * excess
        rate = (slope + math.sqrt(discriminant)) / 2 if discriminant > 0 else slope
        longest = allowed / likelihood.reach(tangent)
        if abs(excess) >= rate * longest:
            move, allowed = math.copysign(longest, excess), 4 * allowed
        else:
            move = excess / rate
        rounding = 1e-14 * (1 + abs(top))  # a penalised value may be positive
        if abs(excess) < _NEAR * quantile**2 + rounding:
            settled = converged or _gain(likelihood, point, within) < rounding
            return (point, slope) if settled else None
        position = point.position + move * tangent
        if excess > 0:
            inside = point.position
        elif bracket and along @ position <= along @ inside:
            position = (inside + point.position) / 2
    return None


def _gain(likelihood: Likelihood, point: Point, within: Floats) -> float:
    """Estimate what another Newton step would add to the log-likelihood.

    Where the other coefficients' maximum is flat, only its height matters.
    """
    return float(point.gradient @ newton.solve(likelihood, point, point.gradient, within))
