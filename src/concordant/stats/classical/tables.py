"""Tables of counts, from a study or from arrays."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from concordant.errors import InputError
from concordant.stats.classical import arguments
from concordant.study import views
from concordant.study.model import Floats, Integers, Study

_BLOCK_CELLS = 32_768  # so that a block and its intermediate results stay in the cache


@dataclass(frozen=True)
class CountTables:
    """One table of counts for each stratum.

    `counts` is (strata, rows, columns), with label 1 in the first column. `repeats` says how
    often each table occurs.
    """

    counts: Integers
    repeats: Integers | None
    term: str = "the predictor"
    left_out: Mapping[str, int] = field(default_factory=dict)

    def blocks(self) -> Iterator[tuple[Floats, Floats | None]]:
        """Yield the cells a few strata at a time, as `in_blocks` does."""
        return in_blocks(self.counts, self.repeats)

    def total(self, values: Integers) -> int:
        """Add up one number for each table, counting its repeats."""
        return round(
            values.astype(np.float64).sum()
            if self.repeats is None
            else values @ (1.0 * self.repeats)
        )


def in_blocks(
    tables: Integers, repeats: Integers | None, most_cells: int = _BLOCK_CELLS
) -> Iterator[tuple[Floats, Floats | None]]:
    """Yield the cells a few strata at a time, as (rows, columns, strata), with their repeats."""
    size = max(most_cells // (tables.shape[1] * tables.shape[2]), 1)
    for start in range(0, len(tables), size):
        part = slice(start, start + size)
        cells = tables[part].transpose(1, 2, 0).astype(np.float64, order="C")
        yield cells, None if repeats is None else repeats[part].astype(np.float64)


def tables_of(
    data: Any, frame: Any, counts: ArrayLike | None, options: arguments.StudyOptions
) -> CountTables:
    """Turn a test's arguments into 2×2 tables."""
    if study := arguments.study_of_tables(data, frame, options, counts):
        return tables_from_study(study)
    return tables_from_arrays(data, frame, counts, binary=True)


def tables_from_study(study: Study) -> CountTables:
    """Count a study's 2×2 tables."""
    tables = views.binary_tables(study)
    term = arguments.term_of(study)
    return CountTables(tables.counts, tables.repeats, term, study.left_out)


def tables_from_arrays(
    data: Any, frame: Any, counts: ArrayLike | None, *, binary: bool
) -> CountTables:
    """Check one table or several. With `binary`, they must be 2×2."""
    arguments.refuse_frame(frame)
    given = arguments.whole_numbers(data, "the tables")
    cells = given[np.newaxis] if given.ndim == 2 else given
    most = 2 if binary else 100
    if cells.ndim != 3 or not (2 <= cells.shape[1] <= most and 2 <= cells.shape[2] <= most):
        wanted = "(strata, 2, 2)" if binary else "(strata, rows, columns) with 2 to 100 of each"
        raise InputError(f"the tables must have shape {wanted}, and have {given.shape}")
    repeats = arguments.repeats_of(counts, len(cells), "tables")
    # A result computes more from these later, when the caller's arrays may have changed.
    return CountTables(cells.copy(), None if repeats is None else repeats.copy())


def fitted_cell(odds_ratio: float, row: Floats, column: Floats, gap: Floats, slope: Any = 1) -> Any:
    """Solve x (gap + slope x) = odds_ratio (row − x) (column − slope x) for x.

    With slope 1 it is the cell of a table with those margins and that odds ratio, whose opposite
    cell is larger by `gap`. Nothing cancels as long as `gap` is not negative.
    """
    both, product = odds_ratio * (column + slope * row), odds_ratio * row * column
    apart = odds_ratio * (column - slope * row)
    root = np.sqrt(apart * apart + gap * (2 * both + gap) + 4 * slope * product)
    return 2 * product / (both + gap + root)
