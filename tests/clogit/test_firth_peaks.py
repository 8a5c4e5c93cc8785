"""Firth's penalised likelihood where it has several peaks, in the library and in the oracle."""

import math
from dataclasses import replace

import numpy as np
import pytest
from by_name import requests_for, run_oracle, run_own
from clogit_studies import pairs as paired
from clogit_studies import quietly

from concordant.stats.conditional import firth
from concordant.study.build import build_study

both = pytest.mark.parametrize("run", [run_own, run_oracle])


def values(run, terms, frame, *quantities):
    study = build_study(f"y ~ {terms} + strata(s)", frame)
    request = requests_for(study, ["clogit"], firth=True)["clogit"]
    found = run("clogit", study, replace(request, quantities=quantities)).values
    return [list(v.values()) if isinstance(v := found[name], dict) else v for name in quantities]


@both
def test_profile_limits_follow_the_highest_ridge(run):
    frame = {
        "s": [1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4],
        "y": [1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 1],
        "g": list("aaabccaccbbca"),
        "x": [-5, -3, 4, 7, -4, -2, -4, -2, -3, 4, -8, 9, 8],
    }
    low, high = np.log(values(run, "g + x", frame, "profile_ci_low", "profile_ci_high"))
    # From a grid over all three coefficients, with the likelihood written out separately.
    assert low == pytest.approx([-44.899064116, -18.647587534, -2.738275236], abs=1e-8)
    assert high == pytest.approx([0.651346877, 1.964362619, 0.117459687], abs=1e-8)


@both
def test_the_estimate_and_the_subset_test_pass_a_lower_peak(run):
    # The pair that differs by 40 makes a peak near zero, and counts for nothing at the higher one.
    cases = [(40, 0)] + [(1, 0)] * 7 + [(0, 1)] * 3 + [(0, -1)]
    x, z = np.array([row for case in cases for row in (case, (0, 0))]).T
    frame = {"y": [1, 0] * 12, "s": np.arange(24) // 2, "x": x, "z": z}
    coef, statistic = values(run, "x + z", frame, "coef", "subset_lr")
    assert np.exp(coef) == pytest.approx([7.5 / 0.5, 3.5 / 1.5], rel=1e-12)
    assert statistic == pytest.approx(7 * math.log(1.4) + 3 * math.log(0.6), rel=1e-12)


@both
@pytest.mark.parametrize("pairs", [2, 3, 5, 6])
def test_a_term_with_no_effect_at_all_has_a_p_value_of_one(run, pairs):
    cases = [(1, 0)] * pairs + [(-1, 0)] + [(0, 1), (0, -1)] * 2
    x, z = np.array([row for case in cases for row in (case, (0, 0))]).T
    frame = {"y": [1, 0] * len(cases), "s": np.arange(len(x)) // 2, "x": x, "z": z}
    assert values(run, "x + z", frame, "subset_lr_p_value") == pytest.approx([1], abs=1e-12)


@pytest.mark.parametrize("outlier", [40, 1e4])
def test_a_large_study_passes_a_lower_peak_too(outlier):
    # As above, but z has 6,000 pairs. With 14 pairs to 0, x's higher peak is at 14.5 / 0.5.
    x = np.r_[outlier, np.ones(14), np.zeros(6_000)]
    z = np.r_[np.zeros(15), np.ones(4_000), -np.ones(2_000)]
    fit = quietly("y ~ x + z + strata(s)", paired(x=x, z=z), firth=True)
    assert fit.odds_ratio == pytest.approx([14.5 / 0.5, 4000.5 / 2000.5], rel=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_the_search_of_large_studies_finds_what_that_of_small_ones_does(monkeypatch, seed):
    random = np.random.default_rng(seed)
    x = random.normal(1, 1, (2, 12)).round(2)
    x[random.integers(2, size=2), random.integers(12, size=2)] += 10 ** random.uniform(1, 3, 2)
    found = []
    for cells in (math.inf, 0):
        monkeypatch.setattr(firth, "_MAX_SMALL_CELLS", cells)
        found.append(quietly("y ~ a + b + strata(s)", paired(a=x[0], b=x[1]), firth=True).coef)
    assert found[1] == pytest.approx(found[0], rel=1e-9)


def test_a_profile_limit_where_the_penalised_value_is_positive():
    frame = paired(a=[-5, 4, -5], b=[9e12, -5e12, 5e12], o=[-1, -10, 9])
    fit = quietly("y ~ a + b + offset(o) + strata(s)", frame, firth=True)
    assert fit.llf > 1
    low = fit.confidence_interval(method="profile").low
    assert np.exp(low) == pytest.approx([18.443605660401083, 1.0000000000016238], rel=1e-12)


@both
def test_a_far_peak_on_the_way_to_separation_is_found(run):
    frame = {
        "s": [1, 1, 2, 2, 3, 3, 4, 4, 5, 5],
        "y": [1, 0, 1, 0, 0, 0, 1, 0, 1, 0],
        "a": [-1, 3, 5, 9, -5, -7, -1, -2, 2, -2],
        "b": [-9, 6, -6, 7, 8, 6, -2, -4, -2, 0],
        "o": [3, 7, 7, 4, -6, 5, -2, 0, -4, -6],
        "n": [3, 52, 36, 4, 1, 5, 3, 1, 5, 4],
        "w": [2, 2, 4, 4, 5, 5, 1, 1, 8, 8],
    }
    study = build_study("y ~ a + b + strata(s) + offset(o)", frame, count="n", weights="w")
    request = replace(requests_for(study, ["clogit"], firth=True)["clogit"], quantities=("loglik",))
    # The peak that is reached from zero has -1.854.
    assert run("clogit", study, request).values["loglik"] == pytest.approx(
        -0.021081550304, abs=1e-11
    )
