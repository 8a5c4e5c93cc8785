"""Pairs in a square table: Bowker's test of symmetry, and the Stuart-Maxwell test."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from concordant.errors import InputError
from concordant.stats.classical import arguments
from concordant.stats.classical.association import compare_levels
from concordant.stats.classical.results import (
    ChiSquared,
    Result,
    Rows,
    StatisticRow,
    Status,
    chi_squared,
    warn,
)
from concordant.study import blocks
from concordant.study.model import Integers, Study
from concordant.study.scales import Scale

_NO_DISAGREEMENT = "the members agree in every pair"


@dataclass(frozen=True, kw_only=True)
class SquareTableResult(Result):
    """The result of `bowker` or `stuart_maxwell`."""

    df: int
    pairs: int
    categories: int
    _title: str = field(compare=False)
    _hypothesis: str = field(compare=False)

    def _heading(self) -> str:
        return f"{self._title}: {self.pairs:,} pairs in {self.categories:,} categories"

    def _rows(self, level: float) -> Rows:
        yield StatisticRow(self._hypothesis, self.statistic, self.pvalue, self.df or "")


class Square(NamedTuple):
    """A square table, with its categories if it comes from a study."""

    counts: Integers
    categories: Scale | None
    left_out: Mapping[str, int]

    @property
    def term(self) -> str:
        return self.categories.name if self.categories else "the table"


def bowker(
    data: str | Study | ArrayLike,
    frame: Any = None,
    *,
    all_cells: bool = False,
    **options: Unpack[arguments.StudyOptions],
) -> SquareTableResult:
    """Test that a square table of pairs is symmetric.

    Takes `response ~ member + strata(pair)` and a frame, a study, or the table. Two mirrored cells
    that are both empty add no degree of freedom, as in Stata. With `all_cells` they add one, as in
    statsmodels. R's equivalent is `mcnemar.test`, which gives NaN there.

    >>> bowker([[5, 3, 0], [1, 4, 4], [2, 0, 6]]).statistic
    7.0
    """
    square = square_of(data, frame, options)
    counts = square.counts.astype(np.float64)
    both, gaps = counts + counts.T, counts - counts.T
    df = (np.count_nonzero(both) - np.count_nonzero(both.diagonal())) // 2
    full = len(counts) * (len(counts) - 1) // 2
    statistic = float(np.vdot(gaps, gaps / np.maximum(both, 1))) / 2
    test = chi_squared(statistic, full if all_cells and df else int(df))
    status: Status = "ok"
    if not df:
        status = warn("no_information", square.term, _NO_DISAGREEMENT)
    elif test.df < full:
        problem = f"some mirrored cells are both empty, so the test has {df} df, not {full}"
        status = warn("singular", square.term, problem)
    return _result("Bowker's test", "Symmetry", test, square, status)


def stuart_maxwell(
    data: str | Study | ArrayLike, frame: Any = None, **options: Unpack[arguments.StudyOptions]
) -> SquareTableResult:
    """Test that the two members of a pair have the same distribution over the categories.

    Takes `response ~ member + strata(pair)` and a frame, a study, or the square table. A category
    on which the members never disagree adds no degree of freedom. R's equivalent is
    `coin::mh_test`.

    >>> stuart_maxwell([[5, 3], [1, 4]]).statistic
    1.0
    """
    square = square_of(data, frame, options)
    counts = square.counts.astype(np.float64)
    # General association with each pair as a stratum: every pair links its two categories.
    counts.flat[:: len(counts) + 1] = 0
    test = compare_levels(np.add.reduce(counts.T - counts), counts + counts.T)
    status: Status = "ok"
    if not test.df:
        status = warn("no_information", square.term, _NO_DISAGREEMENT)
    elif test.df < len(counts) - 1:
        problem = f"the pairs do not link all of its categories, so the test has {test.df} df"
        status = warn("singular", square.term, problem)
    return _result("Stuart-Maxwell test", "Equal margins", test, square, status)


def square_of(data: Any, frame: Any, options: arguments.StudyOptions) -> Square:
    """Turn a test's arguments into a square table."""
    if study := arguments.study_of_tables(data, frame, options, paired=True):
        table = blocks.square_table(study)
        alone = {"incomplete pair": table.left_out} if table.left_out else {}
        return Square(table.counts, table.categories, study.left_out | alone)
    arguments.refuse_frame(frame)
    counts = arguments.whole_numbers(data, "the table")
    if counts.ndim != 2 or not 2 <= len(counts) == counts.shape[1]:
        raise InputError(f"the table must be square, 2×2 or larger, and has shape {counts.shape}")
    return Square(counts, None, {})


def _result(
    title: str, hypothesis: str, test: ChiSquared, square: Square, status: Status
) -> SquareTableResult:
    return SquareTableResult(
        statistic=test.statistic,
        pvalue=test.pvalue,
        status=status,
        left_out=square.left_out,
        df=test.df,
        pairs=int(square.counts.sum()),
        categories=len(square.counts),
        _title=title,
        _hypothesis=hypothesis,
    )
