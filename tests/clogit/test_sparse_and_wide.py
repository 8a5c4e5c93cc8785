"""Sparse columns, and the short cuts for many rows or terms, change no result."""

import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from by_name import against_oracle, requests_for, run_oracle, run_own
from clogit_studies import pairs, quietly

from concordant.errors import InputError
from concordant.stats.conditional import cone, estimate, kernel, layout, likelihood, one_case
from concordant.study import design, size_limits
from concordant.study.build import build_study

TERMS = (
    "factor(f)",
    "x + factor(f) + offset(o)",
    "factor(f) * age",
    "factor(g) * (year + I(year^2))",
    "factor(f) * factor(g)",
    "factor(f) + factor(half) + x",  # nested
    "x + factor(f) + rounded",  # aliased to within the file's rounding
    "factor(site) * age",  # constant within strata
)
OPTIONS = (
    ("", {}),
    ("", {"ties": "efron", "weights": "by_row"}),
    ("+ cluster(site)", {"weights": "by_set", "stratum_count": "copies"}),
    ("+ cluster(ward)", {"ties": "breslow", "count": "n"}),
    ("", {"count": "n", "weights": "by_set"}),
)


GUESSES = {
    (owner, name): getattr(owner, name)
    for owner, name in ((cone.Cone, "_projection"), (estimate, "_unbounded_directions"))
}


def use_short_cuts(monkeypatch, wanted):
    least = 1 if wanted else math.inf
    monkeypatch.setattr(design, "MIN_SPARSE_CELLS", 2)
    monkeypatch.setattr(design, "MIN_SPARSE_COLUMNS", 1)
    monkeypatch.setattr(design, "MIN_SPARSE_SIZE", least)
    for (owner, name), guess in GUESSES.items():
        monkeypatch.setattr(owner, name, guess if wanted else lambda *_: None)


def with_factors(seed, strata=40):
    """Pairs, sets with one case or several, and levels of which some are rare."""
    random = np.random.default_rng(seed)
    sizes = random.integers(2, [3, 6, 12][seed % 3], strata)
    s = np.repeat(np.arange(strata), sizes)
    y = np.concatenate([random.permutation(n) < random.integers(1, n) for n in sizes])
    shares, n = random.random(6) ** (3 * (seed % 2)), len(s)
    f, x = random.choice(6, n, p=shares / shares.sum()), (random.normal(size=n) + y / 2).round(2)
    f[:6] = range(6)
    columns = {
        "g": random.integers(0, 3, n),
        "half": f // 2,
        "site": s % 9,
        "ward": random.integers(0, 40, n),
        "rounded": (x / 3 + f / 7).round(6),
        "age": random.normal(50, 5, n).round(1),
        "year": random.integers(1990, 2020, n),
        "o": random.normal(size=n),
        "by_row": random.uniform(0.5, 3, n),
        "by_set": random.uniform(0.5, 3, strata)[s],
        "n": random.integers(1, 5, n),
        "copies": random.integers(1, 5, strata)[s],
    }
    return pd.DataFrame({"y": y, "s": s, "f": f, "x": x, **columns})


def results(formula, frame, **options):
    """The verdict, and numbers in units in which an error of 1e-11 is small."""
    fit = quietly(formula, frame, **options)
    unit = np.where(np.isfinite(fit.naive_se), fit.naive_se, 1)
    last = fit.test_terms(fit.study.formula.term_labels[-1])
    tests = [fit.lr_test, fit.score_test, last.lr, last.score]
    numbers = [fit.coef / unit, fit.se / unit, np.log(fit.naive_se), [fit.llf], fit.fitted]
    numbers.append([test.statistic for test in tests])
    if fit.status in ("ok", "not_estimable") and not fit.firth:
        numbers += [fit.influence() / unit, fit.concordance]
    verdict = fit.status, fit.problems
    return verdict, np.concatenate([np.ravel(each) for each in numbers]), fit


def assert_same_both_ways(monkeypatch, compute):
    found = []
    for wanted in (False, True):
        use_short_cuts(monkeypatch, wanted)
        found.append(compute())
    assert found[0][0] == found[1][0]
    np.testing.assert_allclose(found[1][1], found[0][1], rtol=1e-11, atol=1e-11)
    return found


@pytest.mark.parametrize("seed", range(len(TERMS) * len(OPTIONS)))
def test_sparse_columns_give_what_dense_ones_do(monkeypatch, seed):
    terms, (more, options) = TERMS[seed % len(TERMS)], OPTIONS[seed % len(OPTIONS)]
    formula, frame = f"y ~ {terms} {more} + strata(s)", with_factors(seed)
    found = assert_same_both_ways(monkeypatch, lambda: results(formula, frame, **options))
    assert [each[2]._design.columns.sparse is None for each in found] == [True, False]


@pytest.mark.filterwarnings("ignore::concordant.stats.warnings.StatisticalWarning")
@pytest.mark.parametrize(("seed", "firth"), [(1, False), (2, False), (3, False), (6, True)])
def test_what_follows_a_sparse_fit(monkeypatch, seed, firth):
    frame = with_factors(seed, 60 if firth else 25)

    def compute():
        fit = quietly("y ~ x + factor(half) + strata(s)", frame, firth=firth)
        numbers = [fit.conf_int(method="profile"), fit.evaluate([0.1, 0.2, 0.3]).information]
        if not firth:
            smaller = quietly("y ~ factor(half) + strata(s)", frame)
            numbers += [fit.odds_ratio_table(), [fit.compare_lr_test(smaller).statistic]]
            aliased = quietly("y ~ x + factor(g):x + factor(site) + strata(s)", frame)
            numbers.append(aliased.predict(frame.assign(site=np.roll(frame["site"], 1) // 8)))
        return fit.problems, np.concatenate([np.ravel(each) for each in numbers]).astype(float)

    assert_same_both_ways(monkeypatch, compute)


@pytest.mark.parametrize("seed", range(12))
def test_a_guess_changes_no_verdict_on_separation(monkeypatch, seed):
    """Terms that separate all pairs or some, and a last pair that may just undo it."""
    random = np.random.default_rng(seed)
    x = random.integers(-9, 10, (6, 14)).astype(float)
    x *= np.where(np.arange(1, 7) @ x < 0, -1, 1)
    if seed % 2:
        x[:3, 7:] = 0
        x[3:, 10:] *= -1
    x[:, -1] = -x[:, :-1].sum(axis=1) * [0, 1e-9, 1][seed % 3]
    frame = pairs(**{f"x{j}": column for j, column in enumerate(x)})

    def compute():
        fit = quietly("y ~ . - s + strata(s)", frame)
        return (fit.status, fit.problems), [fit.llf]

    assert_same_both_ways(monkeypatch, compute)


@pytest.mark.parametrize("seed", [529, 848, 1132])
def test_a_slope_for_each_rare_level_is_separated_as_the_oracle_finds(seed):
    """On these the simplex method alone stalls, or overlooks a direction."""
    random = np.random.default_rng(seed)
    frame = {"y": [1, 0, 0] * 14, "s": np.arange(42) // 3, "g": random.integers(0, 2, 42)}
    frame |= {
        "f": (random.random(42) ** 2 * 5).astype(int),
        "age": random.normal(55, 12, 42).round(1),
    }
    study = build_study("y ~ factor(f) * age + g + strata(s)", frame)
    request = replace(requests_for(study, ["clogit"])["clogit"], quantities=("coef", "se"))
    job = "clogit", study, request
    checks = against_oracle("clogit", request, run_own(*job), run_oracle(*job), own=True)
    assert {check.status for check in checks} == {"pass"}


@pytest.mark.parametrize(("overlap", "status"), [(0, "infinite_estimate"), (1e-9, "ok")])
def test_a_tiny_overlap_counts_among_many_terms(overlap, status):
    random = np.random.default_rng(0)
    others = random.normal(size=(12, 60))
    # The last two pairs differ in x alone.
    columns = {f"z{j}": np.r_[each, 0, 0] for j, each in enumerate(others)}
    frame = pairs(x=np.r_[np.zeros(60), 1, -overlap], **columns)
    assert quietly("y ~ . - s + strata(s)", frame).status == status


@pytest.mark.parametrize("seed", range(6))
def test_the_short_cuts_for_many_rows_change_no_result(monkeypatch, seed):
    random, size, width = np.random.default_rng(seed), [2, 4, 9][seed % 3], [3, 16][seed % 2]
    x = random.normal(size=(width, 500, size))
    y = np.eye(size)[(x[0] / 2 + random.gumbel(size=x[0].shape)).argmax(axis=1)]
    x[1] += 1e3 * (seed > 2) * y * random.choice([-1, 1], (500, 1))  # variances that would cancel
    frame = {f"x{j}": column.ravel() for j, column in enumerate(x)}
    formula = f"y ~ {' + '.join(frame)} + strata(s)"
    frame = pd.DataFrame(frame).assign(y=y.ravel(), s=np.arange(y.size) // size)
    monkeypatch.setitem(layout._GROUP_ROWS, "one_case", 1_000)
    found = []
    for rows, order in ((math.inf, -1), (0, 1)):
        monkeypatch.setattr(kernel, "MANY_ROWS", rows)
        monkeypatch.setattr(one_case, "MANY_ROWS", rows)
        monkeypatch.setattr(likelihood, "_MIN_LARGE_ROWS", rows)
        monkeypatch.setattr(layout, "_FEW_ROWS", rows)
        fit = quietly(formula, frame[::order])
        found.append([*fit.z, *np.log(fit.se), fit.llf, fit.llnull, fit.score_test.statistic])
    np.testing.assert_allclose(*found, rtol=1e-13, atol=1e-13)


@pytest.mark.parametrize("seed", [2, 4, 5])
def test_counted_rows_may_be_written_out(monkeypatch, seed):
    formula = f"y ~ x + factor(f) + rounded {'+ cluster(site)' * (seed % 2)} + strata(s)"
    found, kernels = [], []
    for rows in (math.inf, 0):
        monkeypatch.setattr(layout, "_FEW_ROWS", rows)
        found.append(results(formula, with_factors(seed), count="n", weights="by_set"))
        kernels.append({group.kernel for group in found[-1][2]._fit.likelihood.differences.groups})
    assert "recursion" in kernels[1]
    assert found[0][0] == found[1][0]
    assert found[0][2].nobs == found[1][2].nobs
    np.testing.assert_allclose(found[1][1], found[0][1], rtol=1e-11, atol=1e-11)


def test_a_large_factor_is_never_stored_in_full(monkeypatch):
    random, rows, levels = np.random.default_rng(0), 200_000, 200
    frame = {"y": np.arange(rows) % 2, "s": np.arange(rows) // 2, "x": random.normal(50, 3, rows)}
    frame["f"] = random.integers(levels, size=rows)
    frame["f"][:6:2] = levels  # only cases, so it is separated
    formula = "y ~ factor(f) * x + strata(s)"
    monkeypatch.setattr(size_limits, "MAX_CELLS", 20 * rows)
    tracemalloc.start()
    fit = quietly(formula, frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(fit.problems) == [f"factor(f){levels}", f"factor(f){levels}:x"]
    assert peak < 8 * rows * len(fit.terms) / 4
    with pytest.raises(InputError, match="rows × terms"):
        list(design.design_matrix(build_study(formula, frame)).columns)
