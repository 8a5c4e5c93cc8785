"""Fisher's noncentral hypergeometric distribution, summed over any number of strata."""

import math
from collections.abc import Callable
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from concordant.errors import InputError
from concordant.stats.classical import arguments, tables
from concordant.stats.classical.exposed_cases import ExposedCases
from concordant.stats.classical.tilting import TiltedDistribution
from concordant.stats.max_sizes import MAX_EXACT_RANGE
from concordant.study.model import Study


class NoncentralHypergeometric:
    """The number of exposed cases over all strata, given their margins and a common odds ratio.

    Takes the data as `exact_odds_ratio` does. For one table SciPy's equivalent is
    `nchypergeom_fisher`. `pmf`, `cdf` and `sf` take a number or an array, and keep their relative
    precision in the far tails.

    >>> round(NoncentralHypergeometric([[1, 0], [0, 1]], odds_ratio=3).pmf(1), 12)
    0.75
    """

    def __init__(
        self,
        data: str | Study | ArrayLike,
        frame: Any = None,
        *,
        odds_ratio: float = 1.0,
        counts: ArrayLike | None = None,
        **options: Unpack[arguments.StudyOptions],
    ) -> None:
        if not 1e-100 <= odds_ratio <= 1e100:
            raise InputError(f"the odds ratio must be from 1e-100 to 1e100, and is {odds_ratio!r}")
        strata = tables.tables_of(data, frame, counts, options)
        self._total, self._odds_ratio = ExposedCases(strata), float(odds_ratio)
        if self._total.span > MAX_EXACT_RANGE:
            raise InputError(f"the total's range is {self._total.span:,}, over {MAX_EXACT_RANGE:,}")
        self._least = strata.total(strata.counts[:, 0, 0]) - self._total.observed

    def support(self) -> tuple[int, int]:
        """Return the least and the greatest possible total."""
        return self._least, self._least + self._total.span

    def mean(self) -> float:
        if self._total.span == 0:
            return float(self._least)
        tilt = TiltedDistribution(self._total.margins, self._odds_ratio)
        return self._least + tilt.anchor + tilt.moments[0]

    def var(self) -> float:
        return (
            TiltedDistribution(self._total.margins, self._odds_ratio).moments[1]
            if self._total.span
            else 0.0
        )

    def pmf(self, total: ArrayLike) -> Any:
        """Return P(T = total)."""
        chances = self._each(total, lambda k, at: math.exp(self._total.log_chance(k, at)))
        return _plain(chances * (np.modf(arguments.numbers(total, "the totals"))[0] == 0))

    def cdf(self, total: ArrayLike) -> Any:
        """Return P(T ≤ total)."""
        return _plain(self._each(total, lambda k, at: self._total.split(k + 1, at)[0]))

    def sf(self, total: ArrayLike) -> Any:
        """Return P(T > total)."""
        return _plain(self._each(total, lambda k, at: self._total.split(k + 1, at)[1]))

    def _each(self, total: ArrayLike, function: Callable[[int, float], float]) -> Any:
        totals = np.floor(arguments.numbers(total, "the totals")) - self._least
        log_odds = math.log(self._odds_ratio)
        values = [
            k if math.isnan(k) else function(int(k), log_odds)
            for k in np.clip(totals, -1, self._total.span + 1).ravel().tolist()
        ]
        return np.reshape(values, totals.shape)


def _plain(values: Any) -> Any:
    return values if values.ndim else float(values)
