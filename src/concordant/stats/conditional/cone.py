"""The cone of separating directions: those that rank no control above a case of its stratum.

There is a constraint for every such couple, far too many to list. A dual simplex method works on
a small pool of them, and a pass over the data adds those that its answer violates most.

That can take thousands of pivots, and rounding can stall it, so a projection by least squares is
tried first. Its answer counts only if it passes the simplex method's own tests. SciPy's HiGHS
would not serve: its tolerances stop at 1e-10, where this resolves an overlap of 1e-11.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from concordant.stats.conditional.differences import Differences
from concordant.stats.conditional.layout import Flags
from concordant.study import size_limits
from concordant.study.model import Floats

# Heights that agree to this share of their terms are tied; it allows for computed columns.
_TIE = 1e-13
# The inverse is updated this many times at most, and only while no decision is close.
_REFRESH, _CLEAR = 25, 1e-4
_MOVES = 1e-11  # the least movement of a coefficient that is more than rounding
_MAX_EXTENSIONS, _MAX_ROUNDING = 200, 1e-9


class Undecided(Exception):
    """The simplex method did not finish."""


class Cone:
    """The separating directions, which must be known to lie in the span of `basis`."""

    def __init__(self, differences: Differences, basis: Floats) -> None:
        self._groups, blocks, self._untouched = [], [], []
        cells = 0
        for group, block in zip(differences.groups, differences.combined(basis), strict=True):
            rows = group.rows
            if differences.is_sparse:  # few strata have a value in any of these columns
                touched, block = block.touched()
                self._untouched.append(rows[:, ~touched])
                rows = rows[:, touched]
                cells += block.size
                size_limits.require_within(cells, size_limits.MAX_CELLS, "rows × separated terms")
            if rows.size:
                self._groups.append(replace(group, rows=rows))
                blocks.append(np.pad(block, ((0, 0), (int(group.kernel == "one_case"), 0), (0, 0))))
        for at, group in enumerate(self._groups):
            if group.kernel == "tied":  # there a case competes with the other cases too
                places = np.r_[: group.cases, : len(group.rows)]
                self._groups[at] = replace(group, rows=group.rows[places])
                blocks[at] = blocks[at][:, places]
        units = _typical(blocks)
        for block in blocks:
            block /= units[:, None, None]
        self._blocks, self._width = blocks, len(units)
        self._coefficients = basis / units
        # Constraints are rows r with r·b ≥ bound. The first keep b within the unit cube.
        self._pool = np.vstack([np.eye(self._width), -np.eye(self._width)])
        self._sizes = np.abs(self._pool)
        self._seen = np.empty((0, self._width))
        # A tilt of the objective breaks the ties on which a simplex method can cycle.
        self._tilt = 1e-12 * np.random.default_rng(0).uniform(1, 2, self._width)

    def overlap(self, rows: int) -> Flags:
        """Marks the rows whose labels no direction settles."""
        unsettled = [np.ones(group.rows.shape, dtype=bool) for group in self._groups]
        while (objective := self._mean_gap(unsettled)).any():
            guess = self._projection(objective)
            if guess is not None and self._settle(unsettled, guess, _CLEAR * np.abs(guess).max()):
                continue
            if not self._settle(unsettled, *self._furthest(objective)):
                break
        marked = np.zeros(rows, dtype=bool)
        for group, left in zip(self._groups, unsettled, strict=True):
            marked[group.rows[left]] = True
        for each in self._untouched:
            marked[each] = True
        return marked

    def limit(self, column: int) -> float:
        """±inf if separating directions move this coefficient only that way, and otherwise NaN."""
        if not (along := self._coefficients[column]).any():
            return np.nan
        along = along / np.abs(along).max()

        def moves(way: Floats) -> bool:
            if (self._seen @ way > _MOVES).any():
                return True
            guess = self._projection(way)
            if guess is not None and (not guess.any() or way @ guess > _CLEAR):
                return bool(guess.any())
            return bool(way @ self._furthest(way)[0] > _MOVES)

        up, down = moves(along), moves(-along)
        return np.nan if up == down else np.inf if up else -np.inf

    def _settle(self, unsettled: list[Flags], direction: Floats, error: Floats | float) -> bool:
        """Unmark the rows that a direction of the cone settles, and say if there were any."""
        before = sum(map(np.count_nonzero, unsettled))
        # Here the doubt goes the other way: a gap must exceed the error to count.
        heights = self._heights(direction, np.zeros(self._width) - error)
        for group, height, left in zip(self._groups, heights, unsettled, strict=True):
            k = group.cases
            lowest_case = np.where(left[:k], height[:k], np.inf).min(axis=0)
            highest_control = np.where(left[k:], height[k:], -np.inf).max(axis=0)
            left[:k] &= height[:k] <= highest_control
            left[k:] &= height[k:] >= lowest_case
        return sum(map(np.count_nonzero, unsettled)) < before

    def _projection(self, objective: Floats) -> Floats | None:
        """The direction of the cone that is nearest the objective, if it can be vouched for.

        It is zero if a positive sum of constraints shows that no direction moves the objective.
        """
        from scipy.optimize import nnls

        objective, first = objective / np.abs(objective).max(), 2 * self._width
        for _ in range(_MAX_EXTENSIONS):
            rows, sizes = self._pool[first:], self._sizes[first:]
            try:
                prices = nnls(rows.T, -objective)[0] if len(rows) else np.zeros(0)
            except RuntimeError:
                break
            direction = objective + prices @ rows
            rounding = _TIE / 100 * (prices @ sizes).sum()
            if np.abs(direction).sum() < _MOVES + rounding and rounding < _MAX_ROUNDING:
                return np.zeros(self._width)
            if np.abs(direction).max() < _CLEAR:
                break
            if (active := rows[prices > 0]).size:  # the sum cancels, which leaves its ties rough
                axes = np.linalg.qr(active.T)[0]
                direction -= axes @ (direction @ axes)
            direction /= np.abs(direction).max() or 1.0
            error = _TIE * (np.abs(direction) + 1 / 100)
            if not direction.any() or (rows @ direction < -(sizes @ error)).any():
                break
            if not self._extend_pool(direction, error):
                self._seen = np.vstack([self._seen, direction])
                return direction
        return None

    def _mean_gap(self, unsettled: list[Flags]) -> Floats:
        """A positive combination of every unsettled case less every control in its stratum."""
        total = np.zeros(self._width)
        for group, block, left in zip(self._groups, self._blocks, unsettled, strict=True):
            k = group.cases
            gaps = []
            for side in (slice(k), slice(k, None)):
                share = left[side] / np.maximum(left[side].sum(axis=0), 1)
                gaps.append(np.einsum("pms,ms->ps", block[:, side], share))
            gap, size = gaps[0] - gaps[1], (np.abs(gaps[0]) + np.abs(gaps[1])).max(axis=0)
            total += (gap[:, size > 0] / size[size > 0]).sum(axis=1)
        return total

    def _furthest(self, objective: Floats) -> tuple[Floats, Floats]:
        """The direction in the unit cube that maximises the objective, and bounds on its error."""
        width = self._width
        objective = objective / np.abs(objective).max() + self._tilt
        active = np.arange(width) + width * (objective > 0)
        updates = _REFRESH
        for _ in range(1000 + 200 * width):
            if updates == _REFRESH:
                try:
                    inverse, updates = np.linalg.inv(self._pool[active]), 0
                except np.linalg.LinAlgError:
                    break
            direction = -inverse[:, active < 2 * width].sum(axis=1)
            size = np.abs(direction)
            error = _TIE * (np.abs(inverse) @ (self._sizes[active] @ size) + size.max() / 100)
            shortfall = -(self._pool @ direction) - self._sizes @ error
            shortfall[: 2 * width] -= 1
            shortfall[active] = 0
            entering = shortfall.argmax()
            if updates and shortfall[entering] < _CLEAR:
                updates = _REFRESH
                continue
            if shortfall[entering] <= 0:
                if self._extend_pool(direction, error):
                    continue
                self._seen = np.vstack([self._seen, direction])
                return direction, error
            prices, pivots = np.maximum(-objective @ inverse, 0), self._pool[entering] @ inverse
            usable = np.flatnonzero(pivots > _TIE / 100 * np.abs(pivots).max())
            if not len(usable):
                break
            ratios = prices[usable] / pivots[usable]
            leaving = usable[np.lexsort((-pivots[usable], ratios))[0]]
            active[leaving] = entering
            column = inverse[:, leaving] / pivots[leaving]
            inverse -= np.outer(column, pivots)
            inverse[:, leaving] = column
            clear = pivots[leaving] > _CLEAR * np.abs(pivots).max()
            updates = updates + 1 if clear else _REFRESH
        raise Undecided

    def _extend_pool(self, direction: Floats, error: Floats) -> bool:
        cases, controls = [], []
        heights = self._heights(direction, 1.01 * error)
        for group, block, height in zip(self._groups, self._blocks, heights, strict=True):
            k = group.cases
            wrong = np.flatnonzero(height[:k].min(axis=0) < height[k:].max(axis=0))
            cases.append(block[:, height[:k, wrong].argmin(axis=0), wrong])
            controls.append(block[:, k + height[k:, wrong].argmax(axis=0), wrong])
        case, control = np.hstack(cases).T, np.hstack(controls).T
        if not len(case):
            return False
        length = np.abs(case - control).sum(axis=1, keepdims=True)
        rows, sizes = (case - control) / length, (np.abs(case) + np.abs(control)) / length
        worst = np.argsort(rows @ direction)[: 50 + 5 * self._width]
        self._pool = np.vstack([self._pool, rows[worst]])
        self._sizes = np.vstack([self._sizes, sizes[worst]])
        return True

    def _heights(self, direction: Floats, error: Floats) -> Iterator[Floats]:
        """Heights along the direction, with cases raised and controls lowered by their error."""
        for group, block in zip(self._groups, self._blocks, strict=True):
            slack = np.tensordot(error, np.abs(block), 1)
            slack[group.cases :] *= -1
            yield np.tensordot(direction, block, 1) + slack


def _typical(blocks: list[Floats]) -> Floats:
    """A power of two near each column's median size, which an outlier does not move."""
    units = []
    for j in range(len(blocks[0])):
        sizes = np.abs(np.concatenate([block[j].ravel() for block in blocks]))
        units.append(np.median(sizes[sizes > 1e-14 * sizes.max()]))
    return np.ldexp(1.0, np.frexp(units)[1])
