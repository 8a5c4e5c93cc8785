"""Exact conditional inference on a common odds ratio."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, Unpack

from numpy.typing import ArrayLike
from scipy import special

from concordant.stats.classical import arguments, tables, tails
from concordant.stats.classical.exposed_cases import ExposedCases
from concordant.stats.classical.mantel_haenszel import CommonOdds, common_odds
from concordant.stats.classical.results import (
    EstimateRow,
    ResultWithInterval,
    Rows,
    StatisticRow,
    Status,
    warn,
)
from concordant.stats.classical.roots import increasing_root
from concordant.stats.classical.tails import Alternative, Interval
from concordant.stats.max_sizes import MAX_EXACT_RANGE
from concordant.study.model import Study

Ordering = Literal["probability", "central", "score"]
MidP = bool | Literal["sas"]


@dataclass(frozen=True, kw_only=True)
class ExactOddsRatioResult(ResultWithInterval):
    """The result of `exact_odds_ratio`.

    `statistic` is `odds_ratio`, as in SciPy. `score` is (t − E T)² / Var T, where T is the number
    of exposed cases and t its observed value.

    Where `status` is "approximate" the estimate is Mantel and Haenszel's, the limits are
    Robins-Breslow-Greenland, the p-values are normal, and what has no such stand-in is NaN.
    """

    odds_ratio: float
    score: float
    alternative: Alternative
    mid_p: MidP
    _total: ExposedCases = field(repr=False, compare=False)
    _odds: CommonOdds = field(repr=False, compare=False)

    @property
    def table_probability(self) -> float:
        """The null probability of the observed number of exposed cases."""
        return math.nan if self.status == "approximate" else _table_probability(self._total)

    @property
    def median_unbiased_odds_ratio(self) -> float:
        """The median-unbiased estimate of the odds ratio.

        It is the geometric mean of the two odds ratios that give a tail probability 1/2. At a
        boundary only one of them exists, and is the estimate.
        """
        if self.status == "approximate":
            return math.nan
        logs = [self._log_limit(side, 0.5, mid_p=False) for side in (-1, 1)]
        finite = [value for value in logs if math.isfinite(value)]
        return math.exp(sum(finite) / len(finite)) if finite else math.nan

    def test(
        self,
        *,
        alternative: Alternative = "two-sided",
        ordering: Ordering = "probability",
        mid_p: MidP = False,
    ) -> float:
        """Return the p-value under other options, without repeating the work."""
        _check_options(alternative, ordering, mid_p)
        return _p_value(self._total, self._odds, alternative, ordering, mid_p)

    def confidence_interval(self, level: float = 0.95, *, mid_p: bool | None = None) -> Interval:
        """Return central exact limits for the odds ratio.

        They are mid-p limits if the test was, unless `mid_p` is given.
        """
        if self.status == "approximate":
            log_se = self._odds.log_se
            return tails.ratio_interval(self.odds_ratio, log_se, level, self.alternative, None)
        tail = tails.tail_probability(level, self.alternative)
        halved = bool(self.mid_p if mid_p is None else mid_p)
        low, high = (math.exp(self._log_limit(side, tail, mid_p=halved)) for side in (-1, 1))
        return tails.interval_for(low, high, self.alternative, (0.0, math.inf))

    def _heading(self) -> str:
        return "Exact inference on a common odds ratio" + (" (mid-p)" if self.mid_p else "")

    def _rows(self, level: float) -> Rows:
        yield EstimateRow("Common odds ratio", self.odds_ratio, self.confidence_interval(level))
        yield StatisticRow("Odds ratio = 1", self.statistic, self.pvalue)

    def _log_limit(self, side: int, tail: float, *, mid_p: bool) -> float:
        """Find the log of the lower (side −1) or upper (side 1) confidence limit.

        There the observed total and those beyond it have probability `tail`.
        """
        total = self._total
        if total.observed == (total.span if side > 0 else 0):
            return side * math.inf
        if mid_p and tail >= 0.5 and total.observed == (0 if side > 0 else total.span):
            return -side * math.inf  # half of the last outcome never reaches such a tail
        cuts = (0, 1) if mid_p else (int(side > 0),)

        def log_of_tail(log_odds: float) -> tuple[float, float]:
            splits = [total.split(total.observed + cut, log_odds) for cut in cuts]
            chance = sum(split[side < 0] for split in splits)
            if chance <= 0:
                return side * math.inf, 0.0
            slope = sum(split[2] for split in splits) / chance
            return -side * math.log(chance / len(cuts) / tail), slope

        centre, se = total.rough_estimate()
        return increasing_root(log_of_tail, centre - side * se * float(special.ndtri(tail)))


def exact_odds_ratio(
    data: str | Study | ArrayLike,
    frame: Any = None,
    *,
    alternative: Alternative = "two-sided",
    ordering: Ordering = "probability",
    mid_p: MidP = False,
    counts: ArrayLike | None = None,
    **options: Unpack[arguments.StudyOptions],
) -> ExactOddsRatioResult:
    """Estimate a common odds ratio by conditional maximum likelihood, and test it exactly.

    Takes a formula and a frame, a study, or tables of shape (strata, 2, 2) whose rows are
    predictor 1 and 0 and whose columns are label 1 and 0. `counts` repeats each table. R's
    equivalents are `mantelhaen.test(exact = TRUE)` and `fisher.test`.

    A two-sided p-value adds the outcomes that are no more probable than the observed one
    ("probability"), or no nearer the mean ("score"), or it doubles the smaller tail ("central").
    `mid_p=True` doubles the smaller of the tails that count half of the observed outcome, whatever
    the ordering. `mid_p="sas"` takes half of that outcome's probability from the p-value.

    >>> round(exact_odds_ratio([[3, 1], [1, 3]]).pvalue * 70, 9)
    34.0
    """
    _check_options(alternative, ordering, mid_p)
    strata = tables.tables_of(data, frame, counts, options)
    total, odds = ExposedCases(strata), common_odds(strata)
    odds_ratio = odds.odds_ratio  # it is 0, infinite or NaN exactly where the conditional one is
    status: Status = "ok"
    if total.span > MAX_EXACT_RANGE:
        problem = (
            f"the exposed cases range over more than {MAX_EXACT_RANGE:,} values, "
            "so the estimate, limits and test are the Mantel-Haenszel ones"
        )
        status = warn("approximate", strata.term, problem)
    elif total.span == 0:
        status = warn("no_information", strata.term, "the margins allow only one outcome")
    elif total.observed in (0, total.span):
        problem = f"the outcome is the most extreme possible, so the odds ratio is {odds_ratio:g}"
        status = warn("boundary", strata.term, problem)
    else:
        odds_ratio = math.exp(total.log_odds_for_mean(total.observed, math.log(odds_ratio)))
    return ExactOddsRatioResult(
        statistic=odds_ratio,
        pvalue=_p_value(total, odds, alternative, ordering, mid_p),
        status=status,
        left_out=strata.left_out,
        odds_ratio=odds_ratio,
        score=tails.quotient(odds.excess**2, odds.variance),
        alternative=alternative,
        mid_p=mid_p,
        _total=total,
        _odds=odds,
    )


def _check_options(alternative: Alternative, ordering: Ordering, mid_p: MidP) -> None:
    arguments.check_alternative(alternative)
    arguments.check_choice("ordering", ordering, ("probability", "central", "score"))
    arguments.check_choice("mid_p", mid_p, (False, True, "sas"))


def _table_probability(total: ExposedCases) -> float:
    return math.exp(total.log_chance(total.observed, 0.0))


def _p_value(
    total: ExposedCases, odds: CommonOdds, alternative: Alternative, ordering: Ordering, mid_p: MidP
) -> float:
    if total.span > MAX_EXACT_RANGE:
        return tails.normal_p_value(odds.excess / math.sqrt(odds.variance), alternative)
    if mid_p == "sas":
        return _p_value(total, odds, alternative, ordering, False) - _table_probability(total) / 2
    if mid_p or ordering == "central" or alternative != "two-sided":
        below, greater, _ = total.split(total.observed, 0.0)
        less, above, _ = total.split(total.observed + 1, 0.0)
        if mid_p:
            greater, less = (greater + above) / 2, (less + below) / 2
        return tails.choose_tail(greater, less, alternative)
    if ordering == "probability":
        return total.p_value_by_probability(odds.excess)
    distance = math.ceil(2 * abs(odds.excess))
    return total.both_tails(total.observed + (-distance if odds.excess > 0 else distance))
