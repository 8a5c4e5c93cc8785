"""The quantities that follow from a fit, from their definitions."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from flint import arb, fmpq

from concordant.exact import tails
from concordant.exact.arithmetic import balls, exceeds, inverse
from concordant.exact.columns import Column, Objects, offset_column, weight_column
from concordant.exact.layouts import row_counts
from concordant.exact.precision import NAN, Number, Numbers, Solution, exp
from concordant.spec.method import Request
from concordant.study.model import Study

_MIN_ROBUST_SHARE = 1e-14  # of the naive variance; less is taken as none, as docs/methods.md says
_TIED = 1e-11  # log odds that are closer than this are tied, as docs/after-the-fit.md says


def unless_singular(robust: Objects, naive: Objects) -> Objects | None:
    """Give a robust covariance, or None if in some direction it is all but zero."""
    return robust if exceeds(robust, naive * _MIN_ROBUST_SHARE) else None


@dataclass(frozen=True)
class Fitted:
    """A fit in the units of the design. The matrices have the `finite` columns, in that order."""

    terms: list[list[Column]]
    coef: list[Number]
    estimable: list[int]
    finite: list[int]
    naive: Objects
    robust: Objects | None

    @property
    def columns(self) -> list[Column]:
        return [column for term in self.terms for column in term]

    @property
    def is_finite(self) -> bool:
        return self.finite == self.estimable

    def combined(self, weights: Sequence[Sequence[float]]) -> tuple[Any, Any]:
        """The values of some combinations and their covariance, or None where there is none."""
        if any(w and j not in self.finite for row in weights for j, w in enumerate(row)):
            return None, None
        if not np.any(weights):
            return balls(np.zeros(len(weights))), balls(np.zeros((len(weights),) * 2))
        matrix = balls(np.array(weights, dtype=float)[:, self.finite])
        values = matrix @ np.array([self.coef[j] for j in self.finite])
        naive = matrix @ self.naive @ matrix.T
        if self.robust is None:
            return values, naive
        return values, unless_singular(matrix @ self.robust @ matrix.T, naive)

    def wald(self, name: str, weights: Sequence[Sequence[float]]) -> Numbers:
        values, covariance = self.combined(weights)
        is_defined = len(weights) and covariance is not None
        statistic = values @ inverse(covariance) @ values if is_defined else NAN
        return tails.chi_squared_test(name, statistic, len(weights))

    def estimate(self, weights: Sequence[float]) -> tuple[Number, Number]:
        values, covariance = self.combined([weights])
        se = NAN if covariance is None else covariance[0, 0].sqrt()
        return NAN if values is None else values[0], se


def _by_quantity(results: Iterable[tuple[str, Numbers]]) -> Numbers:
    values: Numbers = defaultdict(dict)
    for label, numbers in results:
        for name, value in numbers.items():
            values[name][label] = value
    return dict(values)


def _is_nan(value: Number) -> bool:
    return isinstance(value, float) and math.isnan(value)


def from_covariance(study: Study, fit: Fitted, request: Request) -> Numbers:
    """Give what rests on the coefficients and their covariance alone."""
    results: list[tuple[str, Numbers]] = []
    values: Numbers = {}

    def with_limits(prefix: str, value: Number, se: Number) -> Numbers:
        margin = NAN if _is_nan(se) else tails.normal_quantile(tails.outside(request.level)) * se
        return {
            f"{prefix}_ci_{side}": NAN if _is_nan(se) else exp(value + sign * margin)
            for side, sign in (("low", -1), ("high", 1))
        }

    if "effect" in request.labels:
        unit, first = np.eye(len(fit.coef)), 0
        for j, column in enumerate(fit.columns):
            coef, se = fit.estimate(unit[j].tolist())
            printed = {
                "wald_chi_squared": NAN if _is_nan(se) else coef * coef / (se * se),
                "odds_ratio_se": NAN if _is_nan(se) else exp(coef) * se,
                "inverse_odds_ratio": exp(-fit.coef[j]),
            }
            results.append((column.name, printed))
        for label, term in zip(study.formula.term_labels, fit.terms, strict=True):
            tested = [j for j in fit.estimable if first <= j < first + len(term)]
            test = fit.wald("effect_wald", unit[tested].tolist())
            results.append((label, test | {"effect_df": len(tested)}))
            first += len(term)
    for name, weights in request.options.get("contrast_weights", {}).items():
        value, se = fit.estimate(weights)
        p_value = NAN if _is_nan(se) else 2 * tails.normal_tail(abs(value / se))
        found = {"contrast": value, "contrast_se": se, "contrast_odds_ratio": exp(value)}
        results.append((name, found | with_limits("contrast", value, se)))
        results.append((name, {"contrast_p_value": p_value}))
    if names := request.options.get("independent_contrasts"):
        values = fit.wald("contrasts_wald", [request.options["contrast_weights"][n] for n in names])
    for name, weights in request.options.get("curve_weights", {}).items():
        value, se = fit.estimate(weights)
        results.append((name, {"curve": exp(value)} | with_limits("curve", value, se)))
    return values | _by_quantity(results)


def measures_of_fit(study: Study, values: Numbers) -> Numbers:
    loglik, null = arb(values["loglik"]), arb(values["null_loglik"])
    total, cases = int(study.subjects.sum()), int(study.subjects[study.label].sum())
    reached, possible = (-(2 * each / total).expm1() for each in (null - loglik, null))
    sizes = {"bic": cases, "sc": total, "bic_stata": values["rows_used"]}
    return {
        "subjects": total,
        "cases": cases,
        "null_minus_2_loglik": -2 * null,
        **{name: values["df"] * arb(max(n, 1)).log() - 2 * loglik for name, n in sizes.items()},
        "pseudo_r_squared": NAN if null.is_zero() else 1 - loglik / null,
        "r_squared": reached,
        "max_r_squared": possible,
        "rescaled_r_squared": NAN if null.is_zero() else reached / possible,
    }


def _log_odds(study: Study, fit: Fitted) -> Objects:
    offset, columns = offset_column(study), fit.columns
    eta = balls(offset.numerators) / offset.denominator
    for j in fit.finite:
        eta = eta + columns[j].compact * (fit.coef[j] / columns[j].denominator)
    return eta


def _rows_by_stratum(study: Study) -> Iterable[list[int]]:
    rows = defaultdict(list)
    for row, stratum in enumerate(study.stratum.tolist()):
        rows[stratum].append(row)
    return rows.values()


def predicted(study: Study, fit: Fitted) -> dict[str, Number]:
    chances = {str(row): NAN for row in range(study.rows)}
    eta, counts = _log_odds(study, fit), row_counts(study).tolist()
    for rows in _rows_by_stratum(study) if fit.is_finite else ():
        total = sum(counts[row] * eta[row].exp() for row in rows)
        chances |= {str(row): eta[row].exp() / total for row in rows}
    return chances


def concordance(study: Study, fit: Fitted) -> Numbers:
    """Weigh every case-control pair. A subject's influence is its weight times ∂C/∂weight."""
    if not fit.is_finite:
        return {"concordance": NAN, "concordance_se": NAN}
    # Only ratios of weights matter, so their numerators serve.
    weights, counts = weight_column(study).numerators, row_counts(study).tolist()
    eta, label = _log_odds(study, fit), study.label.tolist()
    # By row. `right` counts a pair twice, and a tie once.
    pairs, right = np.zeros((2, study.rows), object)
    for rows in _rows_by_stratum(study):
        for sign, is_case in ((1, True), (-1, False)):
            lead = {row: sign * float(eta[row] - eta[rows[0]]) for row in rows}
            others = sorted((row for row in rows if label[row] != is_case), key=lead.__getitem__)
            levels = [lead[row] for row in others]
            below = [0, *accumulate(weights[row] * counts[row] for row in others)]
            for row in (row for row in rows if label[row] == is_case):
                ends = (
                    bisect_left(levels, lead[row] - _TIED),
                    bisect_right(levels, lead[row] + _TIED),
                )
                pairs[row] = weights[row] * below[-1]
                right[row] = weights[row] * (below[ends[0]] + below[ends[1]])
    subjects = study.subjects.astype(object)
    total, reached = subjects @ pairs, subjects @ right
    if not total:
        return {"concordance": NAN, "concordance_se": NAN}
    influence = right * total - reached * pairs  # over total²
    squares = subjects @ influence**2
    if study.cluster is not None:
        sums = np.zeros(study.cluster.max() + 1, object)
        np.add.at(sums, study.cluster, subjects * influence)
        squares = sums @ sums
    return {
        "concordance": fmpq(reached, 2 * total),
        "concordance_se": arb(squares).sqrt() / total**2,
    }


def influence(study: Study, fit: Fitted, scores: dict[int, Objects]) -> Numbers:
    """`scores` has, by row, one subject's weighted score in the finite columns."""
    names, counts = [c.name for c in fit.columns], row_counts(study)
    low, high = dict.fromkeys(names, NAN), dict.fromkeys(names, NAN)
    displacement = {str(row): 0.0 if fit.is_finite else NAN for row in range(study.rows)}
    changes = []
    for rows in _rows_by_stratum(study) if fit.is_finite and fit.finite else ():
        score = balls(np.zeros(len(fit.finite)))
        for row in (row for row in rows if row in scores):
            score = score + scores[row] * int(counts[row])
        changes.append(fit.naive @ score)
        displacement |= dict.fromkeys(map(str, rows), changes[-1] @ score)
    for j, column in zip(fit.finite, zip(*changes, strict=True), strict=False):
        low[names[j]], high[names[j]] = min(column, key=float), max(column, key=float)
    return {"displacement": displacement, "dfbeta_min": low, "dfbeta_max": high}


Solve = Callable[[Study, Request], Solution]


def _bare(request: Request) -> Request:
    options = {name: request.options[name] for name in ("ties", "firth")}
    return replace(request, quantities=(), options=options, labels={})


def table(study: Study, fit: Fitted, request: Request, solve: Solve) -> Numbers:
    results, subjects = [], study.subjects.astype(object)
    for variables, columns in zip(study.formula.terms, fit.terms, strict=True):
        alone = (
            solve(study.with_terms([variables]), _bare(request)) if len(variables) == 1 else None
        )
        for column in columns:
            ones = column.numerators == column.denominator
            holds = ones if (ones | (column.numerators == 0)).all() else True
            numbers = {
                f"crude_{name}": alone.values[name][column.name] if alone else NAN
                for name in ("se", "odds_ratio", "ci_low", "ci_high")
            }
            numbers["term_cases"] = sum(subjects[holds & study.label])
            numbers["term_controls"] = sum(subjects[holds & ~study.label])
            results.append((column.name, numbers))
    return _by_quantity(results)


def sequential(study: Study, values: Numbers, request: Request, solve: Solve) -> Numbers:
    terms = study.formula.terms
    fits = [solve(study.with_terms(terms[:n]), _bare(request)).values for n in range(len(terms))]
    tests = []
    for small, large in pairwise([*fits, values]):
        df = large["df"] - small["df"]
        statistic = 2 * (large["loglik"] - small["loglik"]) if df else NAN
        tests.append(tails.chi_squared_test("sequential_lr", statistic, df))
    return _by_quantity(zip(study.formula.term_labels, tests, strict=True))
