"""The highest peak of Firth's penalised likelihood, and its outermost profile limits.

Where information is scarce there may be several peaks. Doubles look for them from many starts, and
balls then settle the one chosen. The search is not a proof that no other exists.
"""

import numpy as np

from concordant.exact import max_sizes, newton
from concordant.exact.arithmetic import balls
from concordant.exact.columns import Objects
from concordant.exact.likelihood import Likelihood, Point
from concordant.exact.penalty import Penalised
from concordant.exact.precision import Number

_MIN_SCARCE_ERROR = 0.5  # the most that one standard error moves any log odds
_STARTS_PER_COLUMN, _MAX_STARTS, _MAX_RIDGES = 8, 40, 10
_MAX_FALL, _MAX_PLAIN_STEPS = 7.0, 16
_SAME_PLACE, _SAME_HEIGHT = 1e-2, 1e-7


class Landscape:
    """The penalised likelihood, with its peaks."""

    def __init__(self, plain: Likelihood) -> None:
        self.plain, self.width = plain, len(plain.columns)
        whole = Penalised(plain)
        self.first = newton.maximum(whole)
        self.is_concave = whole.is_concave
        self.axes = _axes(plain.at(self.first.beta).covariance)
        self.is_scarce = max(map(plain.reach, self.axes.T)) > _MIN_SCARCE_ERROR
        self.peaks: list[Point] = []
        self.peaks = self._search(whole, self.first.beta)

    def summit(self) -> Point:
        """Find the highest peak, which must have no equal."""
        peak, is_single = self.first, self.is_concave
        if self.peaks:
            best, *others = self.peaks
            if self.plain.reach(best.beta - peak.beta.astype(float)) > _SAME_PLACE:
                whole = Penalised(self.plain)
                peak = newton.maximum(whole, best.beta)
                is_single = whole.is_concave
            is_single &= all(best.loglik - other.loglik > _SAME_HEIGHT for other in others)
        if not is_single:
            raise max_sizes.OverLimit("the penalised likelihood has no single maximum")
        return peak

    def height(self, free: int) -> Number:
        """Find the maximum over the first `free` columns, with the whole model's penalty."""
        penalised = Penalised(self.plain, range(free))
        if not free:
            return penalised.at(balls(np.zeros(0))).loglik
        found = self._search(penalised, np.zeros(free))
        return newton.maximum(penalised, found[0].beta if found else None).loglik

    def limit(self, start: Objects, goal: newton.Goal) -> Number:
        """Find the outermost value of a coefficient at which its profile is at the goal.

        Anything higher further out would have a peak there, or be higher at this value too.
        """
        j, side, target = goal
        others = [i for i in range(self.width) if i != j]
        high = [peak.beta for peak in self.peaks if peak.loglik > float(target)]
        inside = max(high, key=lambda beta: side * beta[j], default=self.first.beta).astype(float)
        if self.peaks and inside[j] != self.peaks[0].beta[j]:
            start = self._beyond(inside, goal)
        for _ in range(_MAX_RIDGES):
            beta = newton.profile_point(Penalised(self.plain, held=j), start, goal)
            value = float(beta[j])
            if self.is_scarce and side * (value - inside[j]) < 0:
                break
            found = self._search(Penalised(self.plain, others, fixed=value), beta[others])
            if not found or found[0].loglik < float(target) + _SAME_HEIGHT:
                return beta[j]
            inside = np.insert(found[0].beta, j, value)
            start = self._beyond(inside, goal)
        raise max_sizes.OverLimit("the oracle cannot find the last crossing of a penalised profile")

    def _beyond(self, beta: Objects, goal: newton.Goal) -> Objects:
        """Follow a ridge outwards in short steps, until it is below the goal."""
        j, side, target = goal
        others = [i for i in range(self.width) if i != j]
        step = side * float(np.linalg.norm(self.axes[j])) / 4
        for _ in range(100):
            value = beta[j] + step
            ridge = Penalised(self.plain, others, fixed=value)
            point = newton.rough_maximum(ridge, beta[others]) if others else ridge.at(beta[others])
            if point is None:
                break
            beta = np.insert(point.beta, j, value)
            if point.loglik < float(target):
                break
            step *= 1.1
        return beta

    @np.errstate(all="ignore")
    def _far(self, penalised: Penalised, centre: Objects, step: Objects) -> Objects:
        """Go as far along a line as the function stays high: outliers put peaks far apart."""

        def height(beta: Objects) -> float:
            point = self.plain.at(penalised.whole(beta, penalised.fixed))
            return float(point.loglik + np.linalg.slogdet(point.information)[1] / 2)

        floor, far = height(centre) - _MAX_FALL, centre + step
        for distance in 1.7 ** np.arange(1, 17):
            if not height(centre + distance * step) > floor:
                break
            far = centre + distance * step
        return far

    def _search(self, penalised: Penalised, centre: Objects) -> list[Point]:
        """List the peaks that doubles reach from around a point and zero, highest first."""
        if not (self.is_scarce and len(centre)):
            return []
        centre, random = centre.astype(float), np.random.default_rng(1)
        count = min(_STARTS_PER_COLUMN * len(centre), _MAX_STARTS)
        starts = [centre, 0 * centre, *(peak.beta[penalised.columns] for peak in self.peaks)]
        if len(centre) == self.width:  # the penalty may hold back a far higher likelihood
            starts += newton.rough_path(self.plain, _MAX_PLAIN_STEPS)[1:]
        for axis in (*self.axes.T, *np.diag(np.linalg.norm(self.axes, axis=1))):
            if (step := axis[penalised.columns]).any():
                starts += [self._far(penalised, centre, side * step) for side in (-1, 1)]
        for turn, spread in enumerate(np.geomspace(0.7, 4, count // 2)):
            step = spread * self.axes[penalised.columns] @ random.normal(size=self.width)
            starts += [centre * (turn % 3 > 0) + step, centre * (turn % 3 > 0) - step]
        found: list[Point] = []
        for start in starts:
            end = newton.rough_maximum(penalised, start)
            if end and all(penalised.reach(end.beta - p.beta) > _SAME_PLACE for p in found):
                found.append(end)
        return sorted(found, key=lambda point: -point.loglik)


def _axes(covariance: Objects) -> Objects:
    """Give the principal axes of the covariance as columns, each one standard error long."""
    sizes, axes = np.linalg.eigh(covariance.astype(float))
    return np.asarray(axes * np.sqrt(np.abs(sizes)))
