"""Offsets, weights, clusters, approximate ties and Firth's penalty, in the library."""

import math

import numpy as np
import pandas as pd
import pytest
from by_name import METHODS, against_oracle, requests_for, run_oracle, run_own

from concordant import stats
from concordant.errors import InputError
from concordant.paths import REFERENCE
from concordant.plan.requests import with_conventions
from concordant.stats.warnings import (
    ConvergenceWarning,
    DegenerateDataWarning,
    ReadingWarning,
    SeparationWarning,
)
from concordant.study.build import build_study

SETS, CHOICES = (
    pd.read_csv(REFERENCE / "datasets" / name / "data.csv")
    for name in ("generated_sampled_sets", "generated_choices")
)
MODEL = "case ~ x + exposed + strata(set)"
ONE_SIDED = {"y": [1, 0] * 7, "x": [1, 0] * 7, "s": np.arange(14) // 2}


def close(expected):
    return pytest.approx(expected, rel=1e-11)


def numbers(fit):
    return [*fit.coef, *fit.se, fit.llf, fit.llnull, fit.score_test.statistic]


def test_an_offset_by_hand():
    # Two pairs favour the exposed and one does not, and exposure lasts three times as long.
    x = np.array([1, 0, 1, 0, 0, 1])
    fit = stats.clogit([1, 0] * 3, x, np.arange(6) // 2, offset=x * math.log(3))
    assert fit.odds_ratio == close([2 / 3])
    assert fit.llnull == close(math.log(3 / 4 * 3 / 4 * 1 / 4))


@pytest.mark.parametrize("ties", ["exact", "efron", "breslow"])
@pytest.mark.parametrize("size", [0.5, 60])
def test_a_predictor_as_an_offset_only_moves_its_coefficient(ties, size):
    plain = stats.clogit(MODEL, SETS, ties=ties)
    moved = stats.clogit(f"{MODEL} + offset({size} * x) + offset(-exposed)", SETS, ties=ties)
    assert moved.coef + np.array([size, -1]) == close(plain.coef)
    assert [*moved.se, moved.llf] == close([*plain.se, plain.llf])


@pytest.mark.parametrize("firth", [False, True])
def test_whole_weights_repeat_strata(firth):
    weighted = stats.clogit(MODEL, SETS, weights="copies", firth=firth)
    repeated = stats.clogit(MODEL, SETS, stratum_count="copies", firth=firth)
    assert numbers(weighted) == close(numbers(repeated))
    assert not weighted.robust and weighted.strata_used == 10


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_all_ties_agree_with_one_case_in_each_set(ties):
    formula = "case ~ price + near + offset(log(days)) + strata(set) + cluster(person)"
    exact, other = (stats.clogit(formula, CHOICES, ties=each) for each in ("exact", ties))
    assert numbers(other) == close(numbers(exact))


def test_robust_errors_are_the_sandwich_of_the_strata_s_scores():
    fit = stats.clogit(f"{MODEL} + cluster(site)", SETS, weights="copies")
    naive = stats.clogit(MODEL, SETS, weights="copies")
    bread = naive.cov_params().to_numpy()
    sites = SETS.groupby("set").site.first().to_numpy()
    totals = pd.DataFrame(fit.stratum_scores).groupby(sites).sum().to_numpy()
    covariance = bread @ totals.T @ totals @ bread
    assert fit.cov_params().to_numpy() == close(covariance)
    assert fit.naive_se == close(naive.se)
    assert fit.wald_test.statistic == close(fit.coef @ np.linalg.solve(covariance, fit.coef))
    assert fit.with_stata_factor().se == close(fit.se * math.sqrt(6 / 5))
    assert "robust, over 6 clusters" in fit.summary()


def test_arrays_give_what_a_formula_gives():
    formula = stats.clogit(f"{MODEL} + offset(shift) + cluster(site)", SETS, weights="copies")
    given = {"offset": SETS["shift"], "cluster": SETS.site.astype(str), "weights": SETS.copies}
    arrays = stats.clogit(SETS.case, SETS[["x", "exposed"]], SETS.set, **given)
    assert numbers(arrays) == close(numbers(formula))


def test_a_row_with_no_offset_cluster_or_weight_is_left_out():
    frame = SETS.astype(float)
    frame.loc[2, "shift"], frame.loc[3, "site"], frame.loc[6, "copies"] = np.nan, np.nan, 0
    formula = f"{MODEL} + offset(shift) + cluster(site)"
    fit, without = (
        stats.clogit(formula, f, weights="copies") for f in (frame, SETS.drop([2, 3, 6]))
    )
    assert numbers(fit) == close(numbers(without))
    assert fit.study.left_out == {"missing shift": 1, "missing site": 1, "copies is 0": 1}


def test_fractional_weights_without_clusters_say_what_to_add():
    with pytest.warns(ReadingWarning, match=r"cluster\(set\)"):
        rows = stats.clogit("case ~ price + strata(set)", CHOICES, weights="weight")
    sets = stats.clogit("case ~ price + strata(set) + cluster(set)", CHOICES, weights="weight")
    assert rows.robust and rows.coef == close(sets.coef) and rows.se < sets.se
    split = CHOICES.assign(a=CHOICES.set % 2, b=CHOICES.set // 2)
    with pytest.warns(ReadingWarning, match="cluster") as notes:
        stats.clogit("case ~ price + strata(a, b)", split, weights="weight")
    advice = str(notes[0].message).rpartition("add ")[2]
    advised = stats.clogit(f"case ~ price + strata(a, b) + {advice}", split, weights="weight")
    assert advised.se == close(sets.se)


def test_too_few_clusters_give_no_error_and_no_test():
    with pytest.warns(DegenerateDataWarning, match="too few clusters"):
        one = stats.clogit(f"{MODEL} + cluster(c)", SETS.assign(c=1))
    assert np.isnan(one.se).all() and np.isfinite(one.naive_se).all()
    two = stats.clogit(f"{MODEL} + cluster(site > 3)", SETS)
    assert np.isfinite(two.se).all() and math.isnan(two.wald_test.statistic)


def test_firth_by_hand():
    with pytest.warns(SeparationWarning, match="firth=True"):
        stats.clogit("y ~ x + strata(s)", ONE_SIDED)
    fit = stats.clogit("y ~ x + strata(s)", ONE_SIDED, firth=True)

    def penalised(odds):
        return 7 * math.log(odds / (1 + odds)) + math.log(7 * odds / (1 + odds) ** 2) / 2

    assert [*fit.odds_ratio, fit.llf, fit.llnull] == close([15, penalised(15), penalised(1)])
    assert fit.se == close([16 / math.sqrt(7 * 15)])
    for limit in np.exp(fit.confidence_interval(method="profile", quantile=2)).ravel():
        assert penalised(limit) == close(fit.llf - 2)


def test_firth_gives_no_estimate_between_two_peaks():
    with pytest.warns(ConvergenceWarning):
        fit = stats.clogit([1] + [0] * 11, [0, 1, -1] + [0] * 9, [1] * 12, firth=True)
    assert np.isnan(fit.coef).all()


def test_cases_that_differ_keep_an_approximate_estimate_finite():
    arrays = [1, 1, 0], [2, 1, 0], [1, 1, 1]
    with pytest.warns(SeparationWarning):
        assert stats.clogit(*arrays).coef[0] == math.inf
    # Breslow's score is 3 − 2 (2r² + r) / (r² + r + 1), which is 0 where r² − r − 3 is.
    assert stats.clogit(*arrays, ties="breslow").odds_ratio == close([(1 + math.sqrt(13)) / 2])


@pytest.mark.parametrize(
    ("more", "options", "message"),
    [
        ("+ cluster(family)", {}, "set '1' has more than one cluster"),
        ("", {"weights": "weight"}, "set '1' has more than one weight"),
        ("", {"weights": "shift"}, "a weight must be"),
        ("", {"ties": "efrom"}, "efron"),
        ("", {"firth": "no"}, "True or False"),
        ("", {"offset": "shift"}, "name the offset in it"),
        ("+ cluster(site)", {"firth": True}, "no robust errors"),
        ("+ cluster(set)", {"stratum_count": "copies"}, "copies of a counted stratum"),
        ("+ cluster(site) + cluster(set)", {}, "more than one cluster()"),
        ("+ x:offset(shift)", {}, "stand alone"),
        ("+ log(offset(shift))", {}, "stand alone"),
        ("- offset(shift)", {}, "cannot be taken away"),
        ("+ offset(shift, x)", {}, "one column"),
        ("+ offset(log(shift))", {}, "not a finite number"),
        ("+ offset(factor(site))", {}, "must be a number"),
        ("+ offset(1000 * shift)", {}, "is a log odds"),
    ],
)
def test_refusals(more, options, message):
    with pytest.raises(InputError) as refusal:
        stats.clogit(f"{MODEL} {more}", SETS, **options)
    assert message in str(refusal.value)


def test_profile_limits_are_refused_for_a_robust_fit():
    with pytest.raises(InputError, match="clusters"):
        stats.clogit(f"{MODEL} + cluster(site)", SETS).conf_int(method="profile")


@pytest.mark.parametrize(
    ("more", "roles"), [("+ offset(o)", {}), ("+ cluster(s)", {}), ("", {"weights": "o"})]
)
def test_no_other_method_runs_as_if_they_were_not_there(more, roles):
    study = build_study(f"y ~ x + strata(s) {more}", ONE_SIDED | {"o": [2] * 14}, **roles)
    assert list(requests_for(study)) == ["clogit"]
    for name in METHODS.keys() - {"clogit"}:
        with pytest.raises(InputError):
            requests_for(study, [name])
        with pytest.raises(InputError, match="takes no"):
            getattr(stats, name)(study)


def drawn(seed):
    """A small study with any mixture of the options, which is often separated."""
    random = np.random.default_rng(seed)
    s = np.repeat(np.arange(6), random.integers(1, 6, 6))
    options = {"ties": ("exact", "efron", "exact", "breslow")[seed % 4], "firth": seed % 3 == 0}
    unit = s if options["ties"] == "exact" else np.arange(len(s))
    frame = {
        "y": (random.random(len(s)) < 0.45).astype(int),
        "x": random.normal(size=len(s)).round(1),
        "z": random.integers(0, 2, len(s)),
        "s": s,
        "o": random.normal(1e6, 1, len(s)).round(2),
        "w": random.integers(1, 9, len(s))[unit] / (1 if options["firth"] else 4),
        "c": random.integers(0, 5, len(s))[unit],
        "n": random.integers(1, 4, len(s)),
        "r": random.integers(1, 4, 6)[s],
    }
    terms = ["x" if options["firth"] and seed % 5 else "x + z", "strata(s)"]
    terms += [
        t for t in ("offset(o)", "cluster(c)")[: 2 - options["firth"]] if random.random() < 0.5
    ]
    roles = {"weights": "w", "count": "n", "stratum_count": "r"}
    roles = {role: name for role, name in roles.items() if random.random() < 0.4}
    return build_study(f"y ~ {' + '.join(terms)}", frame, **roles), options


@pytest.mark.parametrize("seed", range(36))
def test_every_quantity_agrees_with_the_oracle(seed):
    study, options = drawn(seed)
    request = requests_for(study, ["clogit"], **options)["clogit"]
    request = with_conventions(
        request, METHODS["clogit"], ["stata_clusters", "efron"][: 1 + seed % 3]
    )
    own, oracle = run_own("clogit", study, request), run_oracle("clogit", study, request)
    checks = against_oracle("clogit", request, own, oracle, digits=11, own=True)
    assert {check.quantity for check in checks} == set(request.quantities)
    assert [check for check in checks if check.status != "pass"] == []


@pytest.mark.parametrize("cases", [101, 513, 530, 5_000, 10**9])
def test_efron_takes_any_number_of_cases(cases):
    frame = {"y": [1, 1, 0, 0, 1, 1, 0], "x": [1, 0, 1, 0, 1, 0, 0.5], "s": [1, 1, 1, 1, 2, 2, 2]}
    frame["n"] = [cases - 40, 40, 3, 2 * cases, 2, cases, 1]
    study = build_study("y ~ x + strata(s)", frame, count="n")
    request = requests_for(study, ["clogit"], ties="efron")["clogit"]
    own, oracle = run_own("clogit", study, request), run_oracle("clogit", study, request)
    checks = against_oracle("clogit", request, own, oracle, digits=12, own=True)
    assert {check.status for check in checks} == {"pass"}
