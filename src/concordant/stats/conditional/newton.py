"""Newton's method with a line search, on a concave log-likelihood."""

import math

import numpy as np

from concordant.stats.conditional.likelihood import Likelihood, Point
from concordant.study.model import Floats

# Convergence is judged by a step's reach: the most that it changes any row's log odds. A test on
# the log-likelihood would be met by separated data too, whose steps gain nothing but stay long.
_CONVERGED_REACH = 3e-15
_LAST_STEP = 5e-8  # after a step this short, what remains is about its square
_MAX_SMOOTH_REACH = 5.0  # over a longer step the last move says little
_ROUNDING = 1e-13
_MAX_COASTING_REACH, _MAX_COASTING_STEPS, _COASTED_REACH = 5e-3, 3, 3e-13
_MAX_TRIALS, _MIN_SEARCH_REACH = 60, 1e-3


def maximise(
    likelihood: Likelihood, point: Point, steps: int, within: Floats | None = None
) -> tuple[Point, bool]:
    """Take Newton steps from `point`, and return the last point and whether it converged.

    With `within`, the steps stay in the span of its columns.
    """
    close, previous = False, point
    for _ in range(steps):
        root = root_within(likelihood, point, within)
        step = root @ (point.gradient @ root)
        reach = likelihood.reach(step)
        if close or reach < _CONVERGED_REACH:
            return point._replace(position=point.position + step), True
        if close := reach < _LAST_STEP + _ROUNDING * likelihood.reach(point.position):
            point = likelihood.at(point.position + step)
            continue
        if previous is not point and reach < _MAX_SMOOTH_REACH:
            bend = root @ (_third_derivative(previous, point, step) @ root) / 2
            if likelihood.reach(bend) < reach / 4 and point.gradient @ (step - 4 * bend) > 0:
                step -= bend  # Chebyshev's correction, which saves an evaluation
        if likelihood.is_large and not point.position.any():
            stretch = likelihood.stretch(step)
            step, reach = step * stretch, reach * stretch
        if likelihood.is_large and reach < _MAX_COASTING_REACH:
            position, close = _coast(likelihood, point, step, root)
            previous, point = point, likelihood.at(position)
            continue
        higher = _line_search(likelihood, point, step, reach)
        if higher is point:
            break
        previous, point = point, higher
    return point, False


def _coast(likelihood: Likelihood, point: Point, step: Floats, root: Floats) -> tuple[Floats, bool]:
    """Take a short step, then a few more by the gradient alone. Say if they reach the maximum.

    The information changes by about the first step's reach at most, and each step shrinks so.
    """
    position, shrinking = point.position + step, likelihood.reach(step)
    for _ in range(_MAX_COASTING_STEPS):
        step = root @ (likelihood.gradient(position) @ root)
        position = position + step
        if likelihood.reach(step) * shrinking < _COASTED_REACH:
            return position, True
    return position, False


def _third_derivative(previous: Point, point: Point, step: Floats) -> Floats:
    """Estimate, from the last move, the information's change along `step`, times `step`."""
    move = point.position - previous.position
    pull = point.information @ move
    share = (pull @ step) / (pull @ move) if pull @ move > 0 else 0.0
    return (point.information - previous.information) @ (share * (2 * step - share * move))


def _line_search(likelihood: Likelihood, point: Point, step: Floats, reach: float) -> Point:
    """Take the whole step if it climbs, or else a part of it over which the slope has halved."""
    floor, slope = point.loglik - _ROUNDING * (1 - point.loglik), point.gradient @ step
    best, low, share, high = point, 0.0, 1.0, 1.0
    for _ in range(_MAX_TRIALS):
        trial = likelihood.at(point.position + share * step)
        # So short a step must climb, even if rounding hides the gain.
        if reach < _MIN_SEARCH_REACH or trial.loglik > (floor if share == 1 else point.loglik):
            best, low = trial, share
            if share == 1 or trial.gradient @ step < slope / 2:
                break
        else:
            high = share
        if (high - low) * reach < _MIN_SEARCH_REACH:
            break
        # From a flat region the step may be too long by hundreds of powers of two.
        short = max(low, 1 / reach)
        share = math.sqrt(short * high) if high > 4 * short else (low + high) / 2
    return best


def solve(likelihood: Likelihood, point: Point, slope: Floats, within: Floats | None) -> Floats:
    """Multiply `slope` by the information's inverse, in the span of `within`."""
    root = root_within(likelihood, point, within)
    return root @ (slope @ root)


def root_within(likelihood: Likelihood, point: Point, within: Floats | None) -> Floats:
    """Compute U, where U Uᵀ is the information's inverse in the span of `within`."""
    if within is None:
        return inverse_root(point.information, likelihood.design_information)
    both = (within.T @ each @ within for each in (point.information, likelihood.design_information))
    return within @ inverse_root(*both)


def inverse_root(information: Floats, null_information: Floats) -> Floats:
    """Compute the upper triangular U for which U Uᵀ is the inverse of the information.

    Far from the maximum the information may vanish or be singular to rounding. The least
    multiple of its value at zero that mends this is added.
    """
    if information.shape == (1, 1) and information[0, 0] > 1e-50 * null_information[0, 0]:
        return 1 / np.sqrt(information)
    for ridge in (1e-100, 1e-30, 1e-22, 1e-15, 1e-10, 1e-5):
        try:
            root = np.linalg.cholesky(information + ridge * null_information)
        except np.linalg.LinAlgError:
            continue
        return upper_inverse(root.T)
    return upper_inverse(np.linalg.cholesky(null_information).T)


def upper_inverse(upper: Floats) -> Floats:
    """Invert an upper triangular matrix. By halves, that takes an eighth of NumPy's work."""
    if (half := len(upper) // 2) < 24:
        return np.linalg.inv(upper)
    inverse = np.zeros(upper.shape)
    first = inverse[:half, :half] = upper_inverse(upper[:half, :half])
    second = inverse[half:, half:] = upper_inverse(upper[half:, half:])
    inverse[:half, half:] = -(first @ upper[:half, half:]) @ second
    return inverse
