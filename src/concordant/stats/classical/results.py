"""What the results of the classical tests have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from concordant.stats import printing
from concordant.stats.classical.tails import Interval, chi_squared_tail
from concordant.stats.warnings import ApproximationWarning, DegenerateDataWarning, warn_caller

Status = Literal[
    "ok",
    "no_information",  # no discordant pair, informative stratum or non-zero difference
    "boundary",  # a ratio is 0 or infinite, or kappa has no error
    "singular",  # the differences are constant or collinear, or a covariance lacks full rank
    "approximate",  # past the size limit of the exact distribution
]


_NOTES = {
    "no_information": "The data hold no information for this test.",
    "boundary": "The estimate is at the end of its range.",
    "singular": "The data vary too little for the whole test.",
    "approximate": "Past the size limit of the exact distribution, these are approximations.",
}


class EstimateRow(NamedTuple):
    """An estimate in a printed result, with its confidence limits if it has any."""

    name: str
    value: float
    limits: Interval | None = None


class StatisticRow(NamedTuple):
    """A test in a printed result."""

    name: str
    statistic: float
    pvalue: float
    df: int | str = ""


Rows = Iterator[EstimateRow | StatisticRow]


@dataclass(frozen=True, kw_only=True)
class Result(ABC):
    """The result of a test. `left_out` counts the rows that were not used, by reason.

    It prints as its `summary()`, which a subclass fills in with `_heading` and `_rows`.
    """

    statistic: float
    pvalue: float
    status: Status = "ok"
    left_out: Mapping[str, int] = field(default_factory=dict)

    def __init_subclass__(cls) -> None:
        # A dataclass writes a repr of its own, unless the class itself already has one.
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return str(self.summary())

    def summary(self, level: float = 0.95) -> printing.Summary:
        """Return the estimates, with their limits at this level, and the tests, as a table."""
        estimates = [["Estimate", "Value", f"{100 * level:g}% CI"]]
        tests = [["Test", "Statistic", "df", "p"]]
        for row in self._rows(level):
            if isinstance(row, EstimateRow):
                limits = printing.limits(*row.limits) if row.limits else ""
                estimates.append([row.name, printing.number(row.value), limits])
            else:
                statistic, p_value = printing.number(row.statistic), printing.p_value(row.pvalue)
                tests.append([row.name, statistic, str(row.df), p_value])
        notes = [_NOTES[self.status]] if self.status in _NOTES else []
        if (side := getattr(self, "alternative", "two-sided")) != "two-sided":
            notes.append(f"One-sided: {side}.")
        notes += printing.left_out(self.left_out)
        tables = (printing.table(_filled(rows)) for rows in (estimates, tests) if rows[1:])
        return printing.Summary.of([self._heading()], *tables, notes)

    @abstractmethod
    def _heading(self) -> str:
        """Name the method, and say how much data it used."""

    @abstractmethod
    def _rows(self, level: float) -> Rows:
        """Give the estimates and tests to print."""


def _filled(rows: list[list[str]]) -> list[list[str]]:
    """Drop the columns that have only a header."""
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    return [list(row) for row in zip(*columns, strict=True)]


class ResultWithInterval(Result):
    """The result of a test that also estimates something, with confidence limits."""

    @abstractmethod
    def confidence_interval(self, level: float = 0.95) -> Interval:
        """Return the confidence limits of the estimate."""

    def conf_int(self, alpha: float = 0.05, **options: Any) -> Interval:
        """Return `confidence_interval(1 - alpha)`, under statsmodels' name for it."""
        return self.confidence_interval(1 - alpha, **options)


@dataclass(frozen=True)
class ChiSquared:
    """A chi-squared statistic, with its degrees of freedom and p-value."""

    statistic: float
    df: int
    pvalue: float


NO_TEST = ChiSquared(math.nan, 0, math.nan)


def chi_squared(statistic: float, df: int) -> ChiSquared:
    """Give a statistic its p-value. With no degree of freedom there is no test."""
    return ChiSquared(float(statistic), df, chi_squared_tail(statistic, df)) if df else NO_TEST


def warn(status: Status, term: str, problem: str) -> Status:
    """Warn of a problem with a term, and return `status`."""
    category = ApproximationWarning if status == "approximate" else DegenerateDataWarning
    warn_caller(f"{term}: {problem}", category)
    return status
