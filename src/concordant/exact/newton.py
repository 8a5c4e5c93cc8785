"""Newton's method for the maximum and for profile limits.

Doubles only supply a start. The climb stops when the next step, computed in balls, is negligible
both in standard errors and in log odds. For a plain maximum, `error_bound` then proves it near.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Protocol

import numpy as np

from concordant.exact.arithmetic import balls, is_precise, midpoints
from concordant.exact.columns import Objects
from concordant.exact.likelihood import Point
from concordant.exact.max_sizes import OverLimit
from concordant.exact.precision import Imprecise, Number, digits, is_quick

_MAX_DOUBLE_STEPS, _MAX_BALL_STEPS = 100, 1_000
# Profile limits: which coefficient, on which side, and the log-likelihood to fall to.
Goal = tuple[int, int, Number]


class Objective(Protocol):
    """A function to climb, whose `information` is minus its second derivative."""

    columns: list[int]

    def at(self, beta: Objects) -> Point: ...

    def reach(self, beta: Objects) -> float: ...


def maximum(likelihood: Objective, start: Objects | None = None, tolerance: float = 0) -> Point:
    """Find the maximum of the likelihood, which must exist, from a start or from zero."""
    start = np.zeros(len(likelihood.columns)) if start is None else start
    point, _ = _solve(likelihood, start, None, tolerance or 10.0 ** -digits())
    return point


@np.errstate(all="ignore")
def rough_maximum(likelihood: Objective, start: Objects) -> Point | None:
    """Climb in doubles alone. Give None if they lead nowhere."""
    return next((point for point, _, size in _rough_steps(likelihood, start) if size < 1e-4), None)


@np.errstate(all="ignore")
def rough_path(likelihood: Objective, steps: int) -> list[Objects]:
    """List the first points of a climb from zero, in doubles. There need be no maximum."""
    points = []
    for point, _, size in islice(
        _rough_steps(likelihood, np.zeros(len(likelihood.columns))), steps
    ):
        points.append(point.beta)
        if size < 0.1:
            break
    return points


def profile_point(likelihood: Objective, start: Objects, goal: Goal) -> Objects:
    """Find the coefficients at which the profile likelihood of one of them falls to the goal's."""
    # Convergence is quadratic, so the last step doubles the digits.
    point, step = _solve(likelihood, start, goal, 10.0 ** -(digits() / 2 + 2 * is_quick()))
    return point.beta + step


@np.errstate(all="ignore")  # a poor start is harmless, and balls do not overflow
def _solve(
    likelihood: Objective, start: Objects, goal: Goal | None, tolerance: float
) -> tuple[Point, Objects]:
    beta = start
    for point, step, size in _rough_steps(likelihood, start.astype(float), goal):
        if size < 1e-3:
            beta = point.beta + step
        if size < 1e-8:
            break
    path = _path(likelihood, balls(beta), goal, min(tolerance, 10.0 ** -digits()))
    for point, step, size in islice(path, _MAX_BALL_STEPS):
        if size < tolerance:
            return point, step
    raise OverLimit(f"the oracle takes at most {_MAX_BALL_STEPS:,} Newton steps")


def _rough_steps(
    likelihood: Objective, start: Objects, goal: Goal | None = None
) -> Iterator[tuple[Point, Objects, float]]:
    """Follow the path in doubles, and end quietly where they fail."""
    with suppress(np.linalg.LinAlgError, ArithmeticError, OverLimit):
        yield from islice(_path(likelihood, start, goal), _MAX_DOUBLE_STEPS)


def _path(
    likelihood: Objective, beta: Objects, goal: Goal | None, finest: float = 0
) -> Iterator[tuple[Point, Objects, float]]:
    """Each point on the way, with the step from it and its size, if that is known to `finest`."""
    point = likelihood.at(midpoints(beta))
    while True:
        step, floor = _step(point, goal)
        reach = likelihood.reach(step)
        size = max(reach, math.sqrt(abs(float(step @ point.information @ step))))
        if not math.isfinite(size):
            raise Imprecise("the step is not finite")
        if is_precise(step):
            doubt = likelihood.reach(np.array([entry.rad() for entry in step]))
            if not doubt <= max(size, finest) / 10:
                raise Imprecise("the step is lost in rounding")
        yield point, step, size
        if reach > 4:  # far from the data the likelihood is too flat to steer by
            step = step * min(1, (4 + likelihood.reach(point.beta)) / reach)
        trial = likelihood.at(midpoints(point.beta + step))
        while size > 1e-3 and trial.loglik < floor:
            step, size = step / 2, size / 2
            trial = likelihood.at(midpoints(point.beta + step))
        point = trial


def _step(point: Point, goal: Goal | None) -> tuple[Objects, Number]:
    """Newton's step, and the least log-likelihood that may be accepted after it."""
    covariance = point.covariance
    step = covariance @ point.gradient
    if goal is None:
        return step, point.loglik
    j, side, target = goal
    ridge = covariance[j] / covariance[j, j]  # how the others' best values follow coefficient j
    slope = step[j] / covariance[j, j]  # of the profile log-likelihood
    step = step - step[j] * ridge  # the step with coefficient j held
    gain = step @ point.gradient / 2
    if gain > 0.01:
        return step, point.loglik
    target = target if is_precise(step) else float(target)
    floor = min(point.loglik, target) - 1
    if not side * slope < 0:  # still on the wrong side of the maximum
        return step + side * ridge * np.sqrt(covariance[j, j : j + 1]), floor
    return step + ridge * ((target - point.loglik - gain) / slope), floor
