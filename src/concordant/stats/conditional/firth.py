"""Firth's penalty: half the log determinant of the information, added to the log-likelihood.

See Firth (1993), Biometrika 80, 27-38, and Heinze and Puhr (2010), Statistics in Medicine 29,
770-777. The sum need not be concave, so where information is scarce it is climbed from
many starts.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from concordant.stats.conditional import fourier, newton, one_case, recursion, scarce, tied
from concordant.stats.conditional.differences import times
from concordant.stats.conditional.estimate import Estimate
from concordant.stats.conditional.likelihood import Likelihood, Point
from concordant.stats.conditional.rank import Rank, well_conditioned, whiten
from concordant.study.model import Floats

_SKEWNESS = {
    "one_case": one_case.skewness,
    "recursion": recursion.skewness,
    "fourier": fourier.skewness,
    "tied": tied.skewness,
}
_MAX_STEPS, _MAX_HALVINGS = 200, 40
# In log odds, as for Newton's method. Below the second, steps that stop shrinking are rounding.
_CONVERGED_REACH, _ROUNDING_REACH = 1e-14, 1e-10
_FIRST_REACH = 4.0
_ROUNDING = 1e-13
# Where a standard error moves no log odds this far, the penalty is too flat to undo concavity.
_CONCAVE_REACH = 0.5
_MAX_SMALL_CELLS = 5_000  # rows × columns; up to here, starts in all directions are cheap too
_MAX_PROBED_COLUMNS = 50  # an evaluation for each tells a peak from a saddle
_STARTS_PER_COLUMN, _MAX_STARTS, _MAX_SEARCH_STEPS = 8, 32, 60
_MAX_FALL, _MAX_DOUBLINGS = 8.0, 12  # on the way to a far start
_SAME_PLACE = 1e-3  # in log odds
SAME_HEIGHT = 1e-9


@dataclass(frozen=True)
class Penalised(Likelihood):
    """Its points have the penalised value and gradient, and the plain information."""

    log_unit: float  # makes the determinant that of the design's own columns
    peaks: tuple[Point, ...] = ()  # highest first; none if the study needs no search for them

    @classmethod
    def of(cls, plain: Likelihood, kept: list[int]) -> "Penalised":
        log_unit = (
            np.linalg.slogdet(plain.basis[kept])[1] + np.log(plain.differences.scale[kept]).sum()
        )
        return cls(plain.differences, plain.basis, plain.blocks, float(log_unit))

    def at(self, position: Floats) -> Point:
        point = super().at(position)
        try:
            root = np.linalg.cholesky(point.information)
        except np.linalg.LinAlgError:  # so far out that the information has vanished
            return point._replace(loglik=-math.inf, of_penalty=np.zeros(len(position)))
        # Where the information is the identity, the slope of its log determinant is its trace's.
        inverse, whitened = newton.upper_inverse(root.T), root.T @ position
        slope, of_sparse = np.zeros((2, len(position)))
        covariance = inverse @ inverse.T if self.differences.is_sparse else None
        for group, block in zip(self.differences.groups, self.blocks, strict=True):
            if covariance is not None and block.has_quick_skewness(group):
                of_sparse += block.skewness(group, position, covariance)
            else:
                slope += _SKEWNESS[group.kernel](group, times(block, inverse), whitened)
        slope = (root @ slope + of_sparse) / 2
        loglik = point.loglik + (np.log(root.diagonal()).sum() - self.log_unit)
        return point._replace(loglik=loglik, gradient=point.gradient + slope, of_penalty=slope)

    @cached_property
    def outlying(self) -> Floats:
        return scarce.outlying(self)

    @property
    def is_small(self) -> bool:
        return sum(block.size for block in self.blocks) <= _MAX_SMALL_CELLS

    def fall(self, maximum: Floats, step: Floats, difference: float) -> float:
        return difference  # the information is not this function's curvature


def estimate(rank: Rank) -> Estimate:
    """Find the highest peak, over the columns that are not aliased. A tie gives no estimate."""
    plain = rank.likelihood
    likelihood = Penalised.of(plain, rank.kept)
    point, converged = maximise(likelihood, likelihood.null, _MAX_STEPS)
    if not well_conditioned(likelihood, point):
        plain, point = whiten(plain, point)
        likelihood = Penalised.of(plain, rank.kept)
        point, converged = maximise(likelihood, likelihood.at(point.position), _MAX_STEPS)
    root = newton.inverse_root(point.information, likelihood.design_information)
    if _may_bend(likelihood, root) and (
        likelihood.is_small or scarce.scarce_lines(likelihood, point.position, root)
    ):
        found = peaks(likelihood, point, np.eye(len(root)))
        likelihood = replace(likelihood, peaks=tuple(found))
        point, converged = maximise(likelihood, likelihood.at(found[0].position), _MAX_STEPS)
        converged &= all(point.loglik - other.loglik > SAME_HEIGHT for other in found[1:])
        root = newton.inverse_root(point.information, likelihood.design_information)
    converged = converged and _is_peak(likelihood, point, root)
    return Estimate(rank, likelihood, point, root, rank.kept if converged else [], {}, converged)


def gain(fit: Estimate, tested: Sequence[int]) -> float:
    """Compute what the tested columns add, with the whole model's penalty on both sides."""
    likelihood = fit.likelihood
    assert isinstance(likelihood, Penalised)
    within = np.linalg.qr(likelihood.basis[list(tested)].T, mode="complete")[0][:, len(tested) :]
    point, converged = maximise(likelihood, likelihood.null, _MAX_STEPS, within)
    if likelihood.peaks:
        point, converged = maximise(
            likelihood, peaks(likelihood, point, within)[0], _MAX_STEPS, within
        )
    if not (converged and fit.converged):
        return math.nan
    step = fit.point.position - point.position
    if likelihood.reach(step) < _SAME_PLACE:
        # The two heights would cancel, so integrate the slope between them by Simpson's rule.
        middle = likelihood.at(point.position + step / 2)
        slope = (point.gradient + 4 * middle.gradient + fit.point.gradient) / 6
        return max(float(slope @ step), 0.0)
    return max(float(fit.point.loglik - point.loglik), 0.0)


def peaks(likelihood: Penalised, known: Point, within: Floats) -> list[Point]:
    """Climb from many starts around a known point, and list the distinct ends, highest first."""
    found = [known]

    def climb(start: Floats) -> None:
        end, _ = maximise(likelihood, likelihood.at(start), _MAX_SEARCH_STEPS, within, found)
        if math.isfinite(end.loglik) and not _is_among(likelihood, end, found):
            found.append(end)
            found.sort(key=lambda point: -point.loglik)

    for peak in likelihood.peaks:
        climb(_nearest(likelihood, known, within, peak.position))
    span = within if likelihood.is_small else _outlying_span(likelihood, known, within)
    for start in _all_around(likelihood, known, span) if span.size else ():
        climb(start)
    since = likelihood.peaks[0].position if likelihood.peaks else None
    searched = None
    while within.size and (searched is None or found[0].loglik > searched.loglik + SAME_HEIGHT):
        searched = found[0]
        root = newton.root_within(likelihood, searched, within)
        for line in scarce.scarce_lines(likelihood, searched.position, root, since):
            for step in scarce.promising_steps(likelihood, searched.position, *line):
                climb(found[0].position + step)
    return found


def _outlying_span(likelihood: Penalised, known: Point, within: Floats) -> Floats:
    """Span the steps within `within` that are nearest to those of the columns with outliers."""
    steps = likelihood.outlying
    if steps.shape[1] >= within.shape[1]:
        return within
    if not steps.size or within.shape[1] == len(within):
        return steps
    ends = [_nearest(likelihood, known, within, known.position + step) for step in steps.T]
    axes, sizes, _ = np.linalg.svd((np.array(ends) - known.position).T, full_matrices=False)
    return np.asarray(axes[:, sizes > 1e-8 * np.linalg.norm(steps, axis=0).min()])


def _nearest(likelihood: Penalised, known: Point, within: Floats, position: Floats) -> Floats:
    """Find the nearest position that can be reached from a known point, in the span of `within`."""
    flat = known._replace(information=likelihood.design_information)
    pull = (position - known.position) @ flat.information
    return known.position + newton.solve(likelihood, flat, pull, within)


def _all_around(likelihood: Penalised, known: Point, within: Floats) -> list[Floats]:
    """List starts in all directions.

    They lie from one to eight standard errors away, by turns those at the point and at zero.
    Others lie at the far ends of the axes: an outlier can make a standard error tiny beside the
    distance to the next peak.
    """
    width = within.shape[1]
    count = min(_STARTS_PER_COLUMN * width, _MAX_STARTS)
    flat = known._replace(information=likelihood.design_information)
    roots = [newton.root_within(likelihood, each, within) for each in (known, flat)]
    middle, starts = _nearest(likelihood, known, within, np.zeros(len(known.position))), []
    for axis in [
        *roots[0].T,
        *(within / np.sqrt((flat.information @ within * within).sum(axis=0))).T,
    ]:
        starts += [_far_end(likelihood, known, side * axis) for side in (-1, 1)]
    directions = np.random.default_rng(0).normal(size=(count // 2, width))
    for turn, distance in enumerate(np.geomspace(1, 8, count // 2)):
        centre = middle if turn % 4 == 1 else known.position
        step = roots[turn % 2] @ directions[turn] * (distance / np.linalg.norm(directions[turn]))
        starts += [centre + step, centre - step]
    return starts


def _far_end(likelihood: Penalised, point: Point, step: Floats) -> Floats:
    """Double a step for as long as it ends nearly as high as it began."""
    for _ in range(_MAX_DOUBLINGS):
        if not likelihood.at(point.position + 2 * step).loglik > point.loglik - _MAX_FALL:
            break
        step = 2 * step
    return point.position + step


def _is_among(likelihood: Likelihood, point: Point, others: Sequence[Point]) -> bool:
    return any(likelihood.reach(point.position - each.position) < _SAME_PLACE for each in others)


def maximise(
    likelihood: Likelihood,
    point: Point,
    steps: int,
    within: Floats | None = None,
    known: Sequence[Point] = (),
) -> tuple[Point, bool]:
    """Climb from `point`, within the span of some columns, and say whether it converged.

    The climb is given up on reaching a `known` peak.

    The curvature is the information plus the penalty's. That would take fourth moments, so it is
    learnt from the changes in the penalty's slope, by symmetric updates of rank one.
    """
    assert isinstance(likelihood, Penalised)
    within = None if within is None or within.shape[1] == len(within) else within
    # The learnt curvature is the sum of each update's outer product times its weight.
    updates, weights = np.empty((len(point.position), 0)), np.empty(0)
    allowed, last = _FIRST_REACH, math.inf
    for _ in range(steps if math.isfinite(point.loglik) else 0):
        root = newton.root_within(likelihood, point, within)
        step = root @ _uphill(point.gradient @ root, root.T @ updates, weights)
        reach, size = likelihood.reach(step), 1 + likelihood.reach(point.position)
        if reach < _CONVERGED_REACH * size or last <= reach < _ROUNDING_REACH * size:
            return point._replace(position=point.position + step), True
        last = reach
        if reach > allowed:
            step, allowed = step * (allowed / reach), 2 * allowed
        floor = point.loglik - _ROUNDING * (size + abs(point.loglik) + abs(likelihood.log_unit))
        for _ in range(_MAX_HALVINGS):
            trial = likelihood.at(point.position + step)
            if trial.loglik >= floor:
                break
            step = step / 2
        else:
            break
        missed = point.of_penalty - trial.of_penalty - updates @ (step @ updates * weights)
        lengths = np.linalg.norm(missed @ root) * math.sqrt(step @ point.information @ step)
        if reach > _ROUNDING_REACH * size and abs(missed @ step) > 1e-3 * lengths:
            updates = np.column_stack([updates, missed])
            weights = np.append(weights, 1 / (missed @ step))
        point = trial
        if _is_among(likelihood, point, known):
            break
    return point, False


def _uphill(gradient: Floats, updates: Floats, weights: Floats) -> Floats:
    """Compute a step in coordinates where the information is 1. A floor keeps it uphill."""
    if not len(weights):
        return gradient
    span = None
    if len(updates) > 20 + len(weights):
        span, updates = np.linalg.qr(updates)
    curvatures, axes = np.linalg.eigh(updates * weights @ updates.T)
    axes = axes if span is None else span @ axes
    return gradient + axes @ (gradient @ axes * (1 / np.maximum(np.abs(1 + curvatures), 0.01) - 1))


def _may_bend(likelihood: Penalised, root: Floats) -> bool:
    """Say whether the information is so scarce that the penalty may undo concavity."""
    return sum(likelihood.reach(axis) ** 2 for axis in root.T) >= _CONCAVE_REACH**2


def _is_peak(likelihood: Penalised, point: Point, root: Floats) -> bool:
    """Say whether a level point is a maximum. In symmetric data it may lie between two."""
    if not likelihood.peaks or (len(root) > _MAX_PROBED_COLUMNS and not likelihood.is_small):
        return True  # it is concave here, or else the scarce rows have led to those two
    bends = []
    for axis in root.T:
        share = 1e-5 / likelihood.reach(axis)
        moved = likelihood.at(point.position + share * axis)
        bends.append((point.gradient - moved.gradient) @ root / share)
    return bool(np.linalg.eigvalsh(np.add(bends, np.transpose(bends))).min() > 0)
