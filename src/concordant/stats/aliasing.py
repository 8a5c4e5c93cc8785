"""Finding the columns that earlier ones explain to within rounding.

The rule is stated in docs/methods.md, under "Aliased columns". The oracle has its own version.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from concordant.study.design import design_matrix
from concordant.study.design_columns import Columns
from concordant.study.model import Floats, Integers, Study

ARITHMETIC = 2.0**-47  # the relative error of a computed value, or of one saved with 15 digits
MAX_SHARE = 1e-3  # of a column's variation, that the file's rounding may account for
_MAX_SAMPLE = 2_000  # distinct values from which a column's digits are counted
_STEP = 2.0**-20  # a relative change, to see how the design follows a column of the file

# Each aliased column -> the earlier ones that explain it. A constant column has none.
Aliases = dict[int, list[int]]


class Inputs(NamedTuple):
    """The numeric columns of the file, and the function that makes the design from them."""

    numeric: Mapping[str, Floats]
    design: Callable[[dict[str, Floats]], Sequence[Floats]]


def inputs_of(study: Study, order: Sequence[int] | None = None) -> Inputs:
    """The inputs of a study's design, whose columns are taken in `order` if that is given."""

    def design(numeric: dict[str, Floats]) -> Columns:
        columns = design_matrix(replace(study, numeric=numeric)).columns
        return columns if order is None else columns.take(order)

    return Inputs(study.numeric, design)


@dataclass(frozen=True)
class Rounding:
    """How far rounding may have moved the design, in units where column j is times 2^shift[j]."""

    columns: Sequence[Floats]
    shift: Integers
    rows: Integers  # those that take part
    stratum: Integers  # of each of them, numbered from 0
    inputs: Inputs | None

    def aliases(self, triangle: Floats, variation: Floats) -> Aliases:
        """Apply the rule. `triangle` is the R factor of the centred columns."""
        lengths = np.linalg.norm(triangle, axis=0)
        sizes = np.array([self._size(j) or length for j, length in enumerate(lengths)])

        def noise(j: int, recipe: Floats, left: float) -> float:
            bound, most = ARITHMETIC * float(np.abs(recipe) @ sizes), MAX_SHARE * variation[j]
            if left <= bound or left > most:
                return bound
            moved = (movement(recipe) for movement in self._movements)
            return min(most, bound + sum(float(np.linalg.norm(each)) for each in moved))

        return eliminate(triangle, noise)[0]

    def _size(self, j: int) -> float:
        """The length of a column over the strata in which it varies; 0 for whole numbers."""
        if isinstance(self.columns, Columns) and is_exact(self.columns.stored(j)[1]):
            return 0.0
        values = self.columns[j][self.rows]
        if is_exact(values):
            return 0.0
        varies = np.bincount(self.stratum, values != self._one_of_each(values)) > 0
        return float(np.linalg.norm(np.ldexp(values[varies[self.stratum]], self.shift[j])))

    def _one_of_each(self, values: Floats) -> Floats:
        """For each row, the value of one fixed member of its stratum."""
        member = np.empty(self.stratum.max() + 1)
        member[self.stratum] = values
        return member[self.stratum]

    @cached_property
    def _movements(self) -> list[Callable[[Floats], Floats]]:
        """For each column of the file, how its rounding moves a sum of the design's columns."""
        if self.inputs is None:
            return []
        numeric, design = self.inputs
        unmoved, movements = Columns.of(design(dict(numeric))), []
        for name, whole_column in numeric.items():
            values = whole_column[self.rows]
            if _is_whole(values):
                continue
            deviations = values - self._one_of_each(values)
            means = np.bincount(self.stratum, deviations) / np.bincount(self.stratum)
            error = _error(values, float(np.hypot.reduce(deviations - means[self.stratum])))
            shrunk = whole_column * (1 - _STEP)
            step = values - shrunk[self.rows]
            steps = np.divide(error, step, out=np.zeros_like(step), where=step != 0)
            moved = Columns.of(design({**numeric, name: shrunk}))
            movements.append(self._movement(unmoved, moved, steps))
        return movements

    def _movement(self, old: Columns, new: Columns, steps: Floats) -> Callable[[Floats], Floats]:
        """Scale up the change between two designs by each row's number of steps."""
        dense = {
            j: np.ldexp((column - new[j])[self.rows], self.shift[j]) * steps
            for j, column in old.dense.items()
            if not np.array_equal(column, new[j])
        }
        sparse = None if old.sparse is None else (old.sparse - new.sparse)[self.rows]

        def of(recipe: Floats) -> Floats:
            total = 0.0 if sparse is None else sparse @ np.ldexp(recipe, self.shift) * steps
            return np.asarray(sum((recipe[j] * by for j, by in dense.items()), total))

        return of


def eliminate(
    triangle: Floats, noise: Callable[[int, Floats, float], float]
) -> tuple[Aliases, Floats]:
    """Gram-Schmidt in column order: the aliased columns, and an orthonormal basis for the rest.

    Column j is aliased if `left`, the length of `triangle @ recipe`, is at most
    `noise(j, recipe, left)`. The recipe is column j less its fit on those kept before it.
    """
    width = triangle.shape[1]
    kept: list[int] = []
    aliases: Aliases = {}
    # Each has a row for each column that is kept. Only their first few entries are in use.
    axes, basis = np.zeros_like(triangle.T, order="C"), np.zeros((width, width))
    errors = np.zeros(width)
    last_rows = (
        len(triangle) - (triangle[::-1] != 0).argmax(axis=0) if len(triangle) else [0] * width
    )
    heights = np.maximum.accumulate(last_rows * triangle.any(axis=0))
    for j, height in enumerate(heights.tolist()):
        residual, recipe = triangle[:height, j].copy(), np.eye(1, width, j)[0]
        earlier, shares = axes[: len(kept), :height], np.zeros(len(kept))
        for _ in range(2):  # the second pass removes the rounding of the first
            share = earlier @ residual
            residual -= share @ earlier
            shares += share
        recipe[:j] -= shares @ basis[: len(kept), :j]
        left = float(np.linalg.norm(residual))
        if left > (bound := noise(j, recipe, left)):
            axes[len(kept), :height], basis[len(kept)] = residual / left, recipe / left
            errors = np.hypot(errors, basis[len(kept)])
            kept.append(j)
        else:
            # Without column i, this much of column j would be left.
            without = np.abs(recipe[kept]) / errors[kept]
            aliases[j] = [kept[i] for i in np.flatnonzero(without > bound)]
    return aliases, basis[: len(kept)].T


def is_doubtful(triangle: Floats, variation: Floats, sizes: Floats) -> bool:
    """A quick screen: whether any column comes near enough to the rule for it to be applied.

    `sizes` are at least the lengths of the uncentred columns, or 0 for columns that are exact.
    """
    rounded, sizes = np.where(sizes > 0, variation, 0.0), np.maximum(sizes, variation)

    def noise(j: int, recipe: Floats, left: float) -> float:
        of_file = MAX_SHARE * min(variation[j], float(np.abs(recipe) @ rounded))
        return 10 * float(of_file + ARITHMETIC * np.abs(recipe) @ sizes)

    return bool(eliminate(triangle, noise)[0])


def is_exact(values: Floats) -> bool:
    """Whether these are whole numbers, small enough for doubles to hold every one."""
    return _is_whole(values) and bool(np.abs(values).max(initial=0) < 2.0**53)


def _is_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())


def _error(values: Floats, variation: float) -> Floats:
    """A bound on the rounding of each value in a column of the file."""
    sizes = np.abs(values)
    distinct = np.unique(sizes[sizes > 0])
    sample = distinct[:: len(distinct) // _MAX_SAMPLE + 1]
    written = [Decimal(repr(value)).normalize().as_tuple() for value in sample.tolist()]
    last_places = np.array([number.exponent for number in written], dtype=float)
    places, digits = -last_places.min(), max(len(number.digits) for number in written)
    with np.errstate(divide="ignore", over="ignore"):
        last_place = np.maximum(-places, np.floor(np.log10(sizes)) + 1 - digits)
        is_single = (np.abs(sample.astype(np.float32) - sample) <= 10**last_places / 2).all()
    error = np.where(sizes > 0, 10**last_place / 2, 0.0) + is_single * 2.0**-23 * sizes
    # A coarse last place belongs to a measurement, whose values are the data themselves.
    is_rounded = np.hypot.reduce(error) < MAX_SHARE * 10 ** min(places - 4, 0) * variation
    return is_rounded * error + 2.0**-52 * sizes
