"""The Cochran-Mantel-Haenszel test."""

from collections import Counter
from dataclasses import replace

from flint import arb, fmpq, fmpq_mat

from concordant.exact import layouts, tails
from concordant.exact.layouts import TwoByTwo
from concordant.exact.linear import quadratic_form
from concordant.exact.precision import NAN, Number, Numbers, Solution, quotient
from concordant.methods.cmh import larger_oracle
from concordant.spec.method import Request
from concordant.study.model import Study


def solve(study: Study, request: Request) -> Solution:
    if study.why_no_label:
        return larger_oracle.solve(study, request)
    values = _with_a_label(study, request)
    if "score_kind" not in request.options:
        return Solution(values)
    scored = larger_oracle.solve(study, request)
    return replace(scored, values=values | scored.values)


def _with_a_label(study: Study, request: Request) -> Numbers:
    tables, scores = layouts.tables(study)
    excess, covariance = null_moments(tables, len(scores))
    form, df = quadratic_form(covariance, excess)
    general = form if df else NAN
    weights = fmpq_mat([scores])
    trend = (weights * fmpq_mat([excess]).transpose())[0, 0]
    trend_variance = (weights * covariance * weights.transpose())[0, 0]
    values = {
        **tails.chi_squared_test("statistic", general, df, "p_value"),
        **tails.chi_squared_test("general", general, df),
        # With two columns, comparing the rows' mean scores is the general test.
        **tails.chi_squared_test("row_means", general, df),
        **tails.chi_squared_test("correlation", quotient(trend**2, trend_variance), 1),
    }
    if len(scores) == 2:
        values |= _binary_tests(excess[0], covariance[0, 0])
        values |= common_odds_ratio(tables, request.level)
    if {"breslow_day", "tarone", "breslow_day_p_value", "tarone_p_value"} & {*request.quantities}:
        values |= _homogeneity(tables, values["odds_ratio"])
    return values


def null_moments(tables: Counter[tuple[int, ...]], levels: int) -> tuple[list[fmpq], fmpq_mat]:
    """Observed less expected cases at each level, and their covariance given the margins."""
    excess, covariance = [fmpq(0)] * levels, fmpq_mat(levels, levels)
    for table, repeats in tables.items():
        n, cases = sum(table), sum(table[::2])
        totals = [table[2 * i] + table[2 * i + 1] for i in range(levels)]
        weight = fmpq(repeats * cases * (n - cases), n * n * (n - 1))
        present = [i for i in range(levels) if totals[i]]
        for i in present:
            excess[i] += repeats * (table[2 * i] - fmpq(totals[i] * cases, n))
            for j in present:
                covariance[i, j] += weight * totals[i] * (n * (i == j) - totals[j])
    return excess, covariance


def _binary_tests(excess: fmpq, variance: fmpq) -> Numbers:
    z, half = tails.standardised(excess, variance), fmpq(1, 2)
    always = (abs(excess) - half) ** 2 / variance if variance else NAN
    corrected = always if abs(excess) >= half else quotient(excess**2, variance)
    return {
        "p_greater": tails.normal_tail(z),
        "p_less": tails.normal_tail(-z),
        **tails.chi_squared_test("corrected_statistic", corrected, 1, "corrected_p_value"),
        **tails.chi_squared_test(
            "always_corrected_statistic", always, 1, "always_corrected_p_value"
        ),
    }


def common_odds_ratio(tables: Counter[TwoByTwo], level: float) -> Numbers:
    """Mantel and Haenszel's estimate, with the limits of Robins, Breslow and Greenland."""
    r = s = pr = mixed = qs = fmpq(0)
    for (a, b, c, d), repeats in tables.items():
        n = a + b + c + d
        agree, disagree = fmpq(repeats * a * d, n), fmpq(repeats * b * c, n)
        p, q = fmpq(a + d, n), fmpq(b + c, n)
        r, s = r + agree, s + disagree
        pr, mixed, qs = pr + p * agree, mixed + p * disagree + q * agree, qs + q * disagree
    variance = (pr / r**2 + mixed / (r * s) + qs / s**2) / 2 if r and s else NAN
    return {"odds_ratio": quotient(r, s), **tails.ratio_limits(quotient(r, s), variance, level)}


def _homogeneity(tables: Counter[TwoByTwo], psi: Number) -> Numbers:
    usable = {
        (a, b, c, d): repeats
        for (a, b, c, d), repeats in tables.items()
        if min(a + b, c + d, a + c, b + d) > 0
    }
    df = sum(usable.values()) - 1
    if df < 1 or isinstance(psi, float) or psi == 0:
        return tails.chi_squared_test("breslow_day", NAN, 0) | tails.chi_squared_test(
            "tarone", NAN, 0
        )
    statistic = total_excess = total_variance = arb(0)
    for (a, b, c, d), repeats in usable.items():
        # The excess e solves (a − e)(d − e) = psi (b + e)(c + e).
        linear, constant = a + d + psi * (b + c), a * d - psi * b * c
        e = 2 * constant / (linear + arb(linear**2 - 4 * (1 - psi) * constant).sqrt())
        variance = 1 / (1 / (a - e) + 1 / (b + e) + 1 / (c + e) + 1 / (d - e))
        statistic += repeats * e * e / variance
        total_excess += repeats * e
        total_variance += repeats * variance
    tarone = statistic - total_excess * total_excess / total_variance
    return tails.chi_squared_test("breslow_day", statistic, df) | tails.chi_squared_test(
        "tarone", tarone, df
    )
