"""The Cochran-Mantel-Haenszel test."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Unpack

from numpy.typing import ArrayLike

from concordant.errors import InputError
from concordant.stats.classical import arguments, tables, tails
from concordant.stats.classical.association import one_df
from concordant.stats.classical.larger_tables import three_statistics
from concordant.stats.classical.mantel_haenszel import breslow_day, common_odds
from concordant.stats.classical.results import (
    ChiSquared,
    EstimateRow,
    ResultWithInterval,
    Rows,
    StatisticRow,
    Status,
    warn,
)
from concordant.stats.classical.tails import Alternative, Interval
from concordant.study.model import Study


@dataclass(frozen=True, kw_only=True)
class CMHResult(ResultWithInterval):
    """The result of `cmh`.

    `general`, `row_means` and `correlation` are SAS's three statistics, never corrected. The rows
    are the predictor's `levels`, and the columns the response's. `statistic` is the general one.

    The odds ratio is NaN past 2×2 tables. `row_means` is NaN if the response is text with no
    declared order or given scores, and `correlation` if either variable is. `general` is NaN for
    a measured response.
    """

    df: int
    general: ChiSquared
    row_means: ChiSquared
    correlation: ChiSquared
    odds_ratio: float = math.nan
    log_odds_ratio_se: float = math.nan
    alternative: Alternative = "two-sided"
    levels: int = 2
    columns: int = 2
    _layout: str = field(default="", compare=False)
    _two_by_two: tables.CountTables | str = field(compare=False)  # or why the tables are not

    def confidence_interval(
        self, level: float = 0.95, *, quantile: float | None = None
    ) -> Interval:
        """Return Robins-Breslow-Greenland limits for the odds ratio.

        `quantile=1.96` replaces the normal quantile.
        """
        self._require_two_by_two("an odds ratio")
        return tails.ratio_interval(
            self.odds_ratio, self.log_odds_ratio_se, level, self.alternative, quantile
        )

    def breslow_day(self, *, tarone: bool = False) -> ChiSquared:
        """Test that the odds ratios are equal. It needs large strata, and skips empty margins."""
        strata = self._require_two_by_two("the Breslow-Day test")
        return breslow_day(strata, self.odds_ratio, tarone=tarone)

    def _require_two_by_two(self, what: str) -> tables.CountTables:
        if isinstance(self._two_by_two, str):
            raise InputError(f"{what} {self._two_by_two}")
        return self._two_by_two

    def _heading(self) -> str:
        return f"Cochran-Mantel-Haenszel test{self._layout}"

    def _rows(self, level: float) -> Rows:
        if not isinstance(self._two_by_two, str):
            yield EstimateRow("Common odds ratio", self.odds_ratio, self.confidence_interval(level))
        if self._layout:
            for name, test in (("Correlation", self.correlation), ("Row means", self.row_means)):
                yield StatisticRow(name, test.statistic, test.pvalue, test.df or "")
        yield StatisticRow("General association", self.statistic, self.pvalue, self.df or "")


def cmh(
    data: str | Study | ArrayLike,
    frame: Any = None,
    *,
    correction: bool | Literal["always"] = False,
    alternative: Alternative = "two-sided",
    scores: str | ArrayLike | Mapping[Any, Any] | tuple[str, Any] | None = None,
    counts: ArrayLike | None = None,
    **options: Unpack[arguments.StudyOptions],
) -> CMHResult:
    """Test for association between a discrete predictor and the response, across strata.

    Takes a formula and a frame, a study, or tables of shape (strata, rows, columns). Their rows are
    the predictor's levels and their columns the response's, both highest first, so that label 1
    comes before label 0. `counts` repeats each table.

    `scores` is "table" (the levels' values), "rank", "ridit" or "modridit", as in SAS. Or it gives
    the predictor's scores, in level order or as a mapping by level, or it maps variables to such
    scores. Arrays have the variables "rows" and "columns", and their scores go by position.
    `("rank", given)` ranks the levels in the order of the given scores.

    R's equivalent is `mantelhaen.test(correct = FALSE)`. `correction=True` is R's default, which
    skips a correction larger than the excess; "always" is statsmodels'.

    >>> cmh([[[3, 1], [1, 3]], [[2, 2], [2, 2]]]).odds_ratio
    2.6
    """
    arguments.check_alternative(alternative)
    arguments.check_choice("correction", correction, (False, True, "always"))
    source: Study | tables.CountTables
    if study := arguments.study_of_tables(data, frame, options, counts):
        source = study
        try:
            strata = tables.tables_from_study(study)
        except InputError:
            strata = None
    else:
        source = tables.tables_from_arrays(data, frame, counts, binary=False)
        strata = source if source.counts.shape[1:] == (2, 2) else None
    if scores is not None or strata is None:
        found = three_statistics(source, scores, by_label=arguments.is_labelled_table(data))
    if strata is None:
        rows, columns = found.rows.size, found.columns.size
        obstacle = f"needs two levels of each variable, and there are {rows} × {columns}"
        if study and study.why_no_label and columns == 2:
            obstacle = f"needs a label: {study.why_no_label}"
        if correction or alternative != "two-sided":
            raise InputError(f"a correction or a one-sided test {obstacle}")
        trouble = found.problem
        return CMHResult(
            statistic=found.general.statistic,
            pvalue=found.general.pvalue,
            status=warn(trouble[0], found.rows.name, trouble[1]) if trouble else "ok",
            left_out=source.left_out,
            df=found.general.df,
            general=found.general,
            row_means=found.row_means,
            correlation=found.correlation,
            levels=rows,
            columns=columns,
            _layout=found.layout,
            _two_by_two=obstacle,
        )

    status: Status = "ok"
    odds = common_odds(strata)
    general = one_df(odds.excess, odds.variance)
    excess = tails.continuity_corrected(odds.excess, 0.5, correction, alternative)
    variance = odds.variance or math.nan
    if general.df == 0:
        problem = "no stratum has both labels and two of its levels"
        status = warn("no_information", strata.term, problem)
    elif odds.odds_ratio in (0, math.inf):
        problem = f"every stratum points one way, so the odds ratio is {odds.odds_ratio:g}"
        status = warn("boundary", strata.term, problem)
    return CMHResult(
        statistic=excess**2 / variance,
        pvalue=tails.normal_p_value(excess / math.sqrt(variance), alternative),
        status=status,
        left_out=strata.left_out,
        df=general.df,
        general=general,
        row_means=general if scores is None else found.row_means,
        correlation=general if scores is None else found.correlation,
        odds_ratio=odds.odds_ratio,
        log_odds_ratio_se=odds.log_se,
        alternative=alternative,
        _layout="" if scores is None else found.layout,
        _two_by_two=strata,
    )
