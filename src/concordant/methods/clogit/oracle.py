"""Conditional logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from flint import arb, fmpq

from concordant.exact import newton, peaks, tails
from concordant.exact.aliasing import not_aliased
from concordant.exact.arithmetic import balls, cross, inverse, plain
from concordant.exact.columns import (
    Column,
    Objects,
    as_written,
    columns_by_term,
    term_width,
    weight_column,
)
from concordant.exact.conditioning import cancellation, collinearity, costs
from concordant.exact.error_bound import around_maximum
from concordant.exact.layouts import row_counts, stratum_repeats
from concordant.exact.likelihood import Likelihood, Point
from concordant.exact.linear import independent, indispensable
from concordant.exact.max_sizes import OverLimit
from concordant.exact.precision import INF, NAN, Number, Numbers, Solution, exp, negligible
from concordant.exact.sandwich import squared_scores
from concordant.exact.separation import competing, forced_signs, overlap
from concordant.exact.strata import (
    Strata,
    differences,
    informative_rows,
    merged,
    scatter,
    starts_of,
)
from concordant.interruption import TimeIsUp
from concordant.methods.clogit import after_oracle as after
from concordant.methods.clogit.variants import STATA, under_each_ties
from concordant.spec.method import Request
from concordant.study.model import Study

_MAX_WORK_IN_FLINT = 60_000  # operations in one evaluation; past it `DoubleBalls` are tried first
_PROFILE_SIDES = {"profile_ci_low": -1, "profile_ci_high": 1}


@dataclass(frozen=True)
class _Fit:
    """The supremum of the likelihood. It is attained on the rows that separation leaves."""

    likelihood: Likelihood
    point: Point
    separated: bool
    finite: dict[int, int]  # each column with a finite estimate -> its place in `point.beta`
    robust: Objects | None = None  # the covariance for Wald's limits and tests, if not the usual

    @property
    def covariance(self) -> Objects:
        return self.point.covariance if len(self.point.beta) else np.empty((0, 0))


class _Model:
    """A study's likelihood. Each column's numerators are divided by its unit, to lie in [0, 1]."""

    def __init__(self, study: Study, columns: list[Column], ties: str) -> None:
        self.ties, self.width = ties, len(columns)
        self.rows = informative_rows(study, ties)
        x = differences(study, columns, self.rows)
        products = scatter(x, starts_of(study.stratum[self.rows]), columns)
        squares = [products[j, j] for j in range(self.width)]
        self.estimable = not_aliased(study, columns, self.rows, products, squares)
        self.strata, self.places = merged(study, self.rows, x, ties)
        self.units = [1 << bits for bits in x.bits]
        self.likelihood = Likelihood(self.strata, self.estimable, ties)
        self.rivals = self.strata if ties == "exact" else competing(self.strata)  # for separation

    def limiting(self, free: Sequence[int]) -> Strata:
        """The rows that separation by these columns leaves."""
        left = overlap(self.rivals, free)
        if left is self.rivals:
            return self.strata
        return left if self.ties == "exact" else competing(left, -1)

    def fit(self, columns: list[int]) -> _Fit:
        left = self.limiting(columns)
        basis, finite, separated = columns, set(columns), left is not self.strata
        if separated:
            gram = scatter(left.x, left.starts)
            basis, finite = independent(gram, columns), indispensable(gram, columns)
        whole = not separated and basis == self.estimable
        likelihood = self.likelihood if whole else Likelihood(left, basis, self.ties)
        if not basis:
            return _Fit(likelihood, likelihood.at_zero(), separated, {})
        point = around_maximum(likelihood, newton.maximum(likelihood, tolerance=negligible()))
        places = {j: place for place, j in enumerate(basis) if j in finite}
        return _Fit(likelihood, point, separated, places)

    @cached_property
    def landscape(self) -> peaks.Landscape:
        return peaks.Landscape(self.likelihood)

    def penalised_fit(self) -> _Fit:
        peak = self.landscape.summit()
        point = replace(self.likelihood.at(peak.beta), loglik=peak.loglik)
        finite = {j: place for place, j in enumerate(self.estimable)}
        return _Fit(self.likelihood, point, False, finite)


def is_large(study: Study) -> bool:
    """Tell whether one evaluation in FLINT's balls would take more than a moment."""
    width = sum(term_width(study, position) for position in range(len(study.formula.terms)))
    cases = np.bincount(study.stratum, study.label * row_counts(study))
    nodes = np.where(cases > 1, 4 * np.minimum(np.bincount(study.stratum) // 3 + 1, 70), 1)
    return bool(nodes[study.stratum].sum() * (width + 6) > _MAX_WORK_IN_FLINT)


def solve(study: Study, request: Request) -> Solution:
    solved = [(prefix, _solve(study, each)) for prefix, each in under_each_ties(request)]
    return Solution(
        {prefix + name: value for prefix, each in solved for name, value in each.values.items()},
        max(each.condition for _, each in solved),
        max(each.rounding for _, each in solved),
        {prefix + name: why for prefix, each in solved for name, why in each.skipped.items()},
    )


def _solve(study: Study, request: Request) -> Solution:
    ties = request.options["ties"]
    terms = columns_by_term(study)
    columns = [column for term in terms for column in term]
    model = _Model(study, columns, ties)
    strata = model.strata
    scales = [fmpq(c.denominator, unit) for c, unit in zip(columns, model.units, strict=True)]
    df, null = len(model.estimable), model.likelihood.at_zero()
    firth = request.options["firth"] and df > 0
    fit = model.penalised_fit() if firth else model.fit(model.estimable)
    is_fractional = study.weights is not None and (study.weights % 1).any()
    if fit.finite and (study.cluster is not None or is_fractional):
        fit = _with_robust(study, model, fit)
    signs = forced_signs(model.rivals, [j for j in model.estimable if j not in fit.finite])
    null_loglik = model.landscape.height(0) if firth else null.loglik
    constant = 0 if ties == "exact" else _weights_constant(study)
    # The penalty's determinant is that of the design's own columns.
    unit = -sum(arb(scales[j]).log() for j in model.estimable) if firth else 0
    loglik = fit.point.loglik + constant + unit
    values = {
        "rows_used": int((strata.cases + strata.controls) @ strata.repeats),
        "strata_used": int(strata.repeats[strata.starts].sum()),
        "df": df,
        "loglik": loglik,
        "null_loglik": null_loglik + constant + unit,
        "minus_2_loglik": -2 * loglik,
        "aic": 2 * df - 2 * loglik,
        **_tests("", fit, model.estimable, null_loglik, null),
    }
    if study.cluster is not None:
        values["clusters"] = len(np.unique(study.cluster[model.rows]))

    def wanted(prefix: str) -> bool:
        return any(name.startswith(prefix) for name in request.quantities)

    by_term = [_wald(fit, signs, j, scale, request.level) for j, scale in enumerate(scales)]
    first_tested = len(columns) - len(terms[-1]) if terms else 0
    fitted = _in_design_units(terms, model, fit, [each["coef"] for each in by_term], scales)
    values |= after.from_covariance(study, fitted, request)
    if wanted("subset_"):
        values |= _subset_tests(model, fit, first_tested, firth)
    if wanted(STATA):
        clusters = values["clusters"]
        factor = arb(clusters) / max(clusters - 1, 1)
        scaled = replace(fit, robust=None if fit.robust is None else fit.robust * factor)
        tests = _tests("", scaled, model.estimable, null_loglik, None)
        if wanted("subset_"):
            tests |= _subset_tests(model, scaled, first_tested, firth)
        inflated = _in_design_units(terms, model, scaled, fitted.coef, scales)
        tests |= after.from_covariance(study, inflated, request)
        values |= {STATA + name: value for name, value in tests.items()}
        for j, results in enumerate(by_term):
            wald = _wald(scaled, signs, j, scales[j], request.level)
            results |= {STATA + name: value for name, value in wald.items()}
    if wanted("probe_"):
        values |= _probe(
            model, [column.name for column in columns], scales, request.options["probe"]
        )
        values["probe_loglik"] += constant
    if wanted("fitted") or wanted("residual"):
        chances = fit.likelihood.chances(fit.point)
        rows = enumerate(zip(model.places.tolist(), study.label.tolist(), strict=True))
        values["fitted"] = {str(row): chances.get(place, float(y)) for row, (place, y) in rows}
    skipped: dict[str, str] = {}
    if wanted("bic"):
        values |= after.measures_of_fit(study, values)
    if wanted("concordance"):
        values |= after.concordance(study, fitted)
    if wanted("predicted"):
        values["predicted"] = after.predicted(study, fitted)
        values["residual"] = {r: int(study.label[int(r)]) - p for r, p in values["fitted"].items()}
    if wanted("displacement"):
        scale = np.array([arb(scales[j]) for j in fitted.finite])
        by_row: dict[int, Objects] = {}
        if fitted.is_finite and fit.finite:
            for numbers, scores in fit.likelihood.scores(fit.point, model.places, study.label):
                by_row |= dict(zip(numbers.tolist(), plain(scores) / scale, strict=True))
        values |= after.influence(study, fitted, by_row)
    if wanted("crude_"):
        values |= after.table(study, fitted, request, _solve)
    if wanted("sequential_"):
        values |= after.sequential(study, values, request, _solve)
    if wanted("profile_"):
        try:
            for j, results in enumerate(by_term):
                results |= _profile(model, fit, j, results["coef"], scales[j], request)
        except (OverLimit, TimeIsUp) as limit:
            skipped |= dict.fromkeys(_PROFILE_SIDES, str(limit))
    for column, results in zip(columns, by_term, strict=True):
        for name, value in results.items():
            values.setdefault(name, {})[column.name] = value
    return Solution(values, *_costs(study, model, fit, null, columns), skipped)


def _in_design_units(
    terms: list[list[Column]], model: _Model, fit: _Fit, coef: list[Number], scales: list[fmpq]
) -> after.Fitted:
    block = np.ix_(*[list(fit.finite.values())] * 2)
    scale = np.array([arb(scales[j]) for j in fit.finite])
    naive = fit.covariance[block] * np.outer(scale, scale)
    robust = None if fit.robust is None else fit.robust[block] * np.outer(scale, scale)
    return after.Fitted(terms, coef, model.estimable, list(fit.finite), naive, robust)


def _weights_constant(study: Study) -> Number:
    """R's weighted Efron and Breslow likelihoods have −w log w for each case, w being the mean."""
    if study.weights is None:
        return 0
    weight, rows = weight_column(study), np.flatnonzero(study.label)
    counts, totals = row_counts(study)[rows], np.zeros(study.strata, object)
    np.add.at(totals, study.stratum[rows], weight.numerators[rows] * counts.astype(object))
    cases = np.bincount(study.stratum[rows], counts, study.strata).astype(np.int64)
    by_stratum = zip(totals, cases.tolist(), stratum_repeats(study).tolist(), strict=True)
    terms = ((arb(total) / weight.denominator, k, n) for total, k, n in by_stratum if k)
    return -sum((total / k).log() * total * n for total, k, n in terms)


def _with_robust(study: Study, model: _Model, fit: _Fit) -> _Fit:
    scores = fit.likelihood.scores(fit.point, model.places, study.label)
    by_stratum = model.ties == "exact" and model.strata.totals(model.strata.cases).max() > 1
    middle = squared_scores(study, scores, bool(by_stratum))
    return replace(fit, robust=cross(cross(middle, fit.covariance), fit.covariance))


def _covariance(fit: _Fit, columns: list[int]) -> Objects | None:
    """That of some coefficients. None if one is not finite, or a robust covariance is singular."""
    if not all(j in fit.finite for j in columns):
        return None
    block = np.ix_(*[[fit.finite[j] for j in columns]] * 2)
    naive = fit.covariance[block]
    return naive if fit.robust is None else after.unless_singular(fit.robust[block], naive)


def _tests(
    prefix: str, fit: _Fit, tested: list[int], null_loglik: Number, null: Point | None
) -> Numbers:
    """`null` is the whole likelihood at the estimate without the tested columns, if finite."""
    wald = score = lr = NAN
    if tested:
        lr = 2 * (fit.point.loglik - null_loglik)
        if null is not None:
            score = null.gradient @ null.covariance @ null.gradient
        if (covariance := _covariance(fit, tested)) is not None:
            beta = fit.point.beta[[fit.finite[j] for j in tested]]
            is_whole = fit.robust is None and len(beta) == len(fit.point.beta)
            wald = beta @ (fit.point.information if is_whole else inverse(covariance)) @ beta
    values: Numbers = {}
    for name, statistic in (("wald", wald), ("score", score), ("lr", lr)):
        values |= tails.chi_squared_test(prefix + name, statistic, len(tested))
    return values


def _subset_tests(model: _Model, fit: _Fit, first_tested: int, firth: bool) -> Numbers:
    tested = [j for j in model.estimable if j >= first_tested]
    reduced = model.fit([j for j in model.estimable if j < first_tested])
    null = None
    if tested and not reduced.separated:
        null = model.likelihood.at(balls(np.append(reduced.point.beta, np.zeros(len(tested)))))
    loglik = reduced.point.loglik
    if firth:
        loglik = model.landscape.height(len(model.estimable) - len(tested))
    return _tests("subset_", fit, tested, loglik, null)


def _wald(fit: _Fit, signs: dict[int, int], j: int, scale: fmpq, level: float) -> Numbers:
    quantile = tails.normal_quantile(tails.outside(level))
    coef: Number = NAN
    se = naive_se = z = low = high = NAN
    if j in fit.finite:
        place = fit.finite[j]
        coef, naive_se = fit.point.beta[place] * scale, fit.covariance[place, place].sqrt() * scale
        if (variance := _covariance(fit, [j])) is not None:
            se = variance[0, 0].sqrt() * scale
            z, low, high = coef / se, coef - quantile * se, coef + quantile * se
    elif j in signs:
        coef = signs[j] * INF  # 0 × ∞ is NaN
    return {
        "coef": coef,
        "se": se,
        "naive_se": naive_se,
        "z": z,
        "p_value": 2 * tails.normal_tail(abs(z)),
        "coef_ci_low": low,
        "coef_ci_high": high,
        "odds_ratio": exp(coef),
        **tails.ratio_limits(NAN if se is NAN else exp(coef), se * se, level),
    }


def _profile(
    model: _Model, fit: _Fit, j: int, coef: Number, scale: fmpq, request: Request
) -> Numbers:
    if j not in model.estimable:
        return dict.fromkeys(_PROFILE_SIDES, NAN)
    quantile, firth = tails.normal_quantile(tails.outside(request.level)), request.options["firth"]
    return {
        name: exp(_profile_limit(model, fit, j, side, quantile, firth) * scale)
        if j in fit.finite or side * coef < 0
        else exp(side * INF)
        for name, side in _PROFILE_SIDES.items()
    }


def _profile_limit(model: _Model, fit: _Fit, j: int, side: int, quantile: arb, firth: bool) -> arb:
    """Where the likelihood, at its supremum over the other columns, has fallen by z²/2."""
    likelihood = fit.likelihood
    if j in fit.finite:
        place = fit.finite[j]
        towards = fit.covariance[place] / fit.covariance[place, place].sqrt() * (side * quantile)
        start = fit.point.beta + towards * min(1, 4 / likelihood.reach(towards))
    else:
        others = [i for i in model.estimable if i != j]
        left = model.limiting(others)
        basis = independent(scatter(left.x, left.starts), others)
        likelihood = Likelihood(left, [j, *basis], model.ties)
        place, start = 0, np.zeros(len(likelihood.columns))
    goal = place, side, fit.point.loglik - quantile**2 / 2
    if firth:
        return model.landscape.limit(start, goal)
    return newton.profile_point(likelihood, start, goal)[place]


def _probe(model: _Model, names: list[str], scales: list[fmpq], probe: list[float]) -> Numbers:
    likelihood = model.likelihood
    if len(model.estimable) < model.width:
        likelihood = Likelihood(model.strata, range(model.width), model.ties)
    scale = np.array([arb(each) for each in scales])
    point = likelihood.at(np.array([arb(as_written(value)) for value in probe]) / scale)
    return {
        "probe_loglik": point.loglik,
        "probe_gradient": dict(zip(names, point.gradient / scale, strict=True)),
        "probe_information": dict(zip(names, point.information.diagonal() / scale**2, strict=True)),
    }


def _costs(
    study: Study, model: _Model, fit: _Fit, null: Point, columns: list[Column]
) -> tuple[float, float]:
    points = (p for p in (null, fit.point) if len(p.beta))
    collinear = max((collinearity(p.information, p.covariance) for p in points), default=1.0)
    # The null information is Σ k (n − k) / n times each stratum's variance, or about k (n − 1) / n.
    stratum, label, counts = (
        a[model.rows] for a in (study.stratum, study.label, row_counts(study))
    )
    sizes, cases = (np.bincount(stratum, counts * each)[stratum] for each in (1, label))
    others = 1 - (cases if model.ties == "exact" else 1) / sizes
    each = np.ones(study.rows) if study.weights is None else study.weights
    weight = float((study.subjects * each)[model.rows] @ (label * others))
    losses = []
    for place, j in enumerate(model.estimable):
        spread = null.information[place, place] / weight * model.units[j] ** 2
        losses.append((columns[j], cancellation(columns[j], model.rows, spread)))
    return costs(collinear, losses)
