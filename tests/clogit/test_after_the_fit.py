"""Contrasts, predictions, comparisons, influence and tables, in the library."""

import numpy as np
import pandas as pd
import pytest

from concordant import stats
from concordant.errors import InputError
from concordant.stats.warnings import NotEstimableWarning, SeparationWarning

approx = pytest.approx


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(3)
    columns = {
        "set": np.arange(240) // 4 + 101,
        "site": np.arange(240) // 16,
        "case": [1, 0, 0, 0] * 60,
        "age": random.integers(30, 70, 240).astype(float),
        "smoke": random.random(240) < 0.4,
        "sex": random.choice(["F", "M"], 240),
        "band": random.choice(["0-9", "10-19", "20+"], 240),
        "dose": random.choice([0, 1, 4], 240),
        "t": random.uniform(1, 3, 240).round(1),
    }
    return pd.DataFrame(columns, index=np.arange(240)[::-1] * 2)


def fit_of(frame, terms, **options):
    return stats.clogit(f"case ~ {terms} + strata(set)", frame, **options)


@pytest.mark.parametrize("more", ["", "+ cluster(site)", "+ offset(log(t))"])
def test_a_stratum_specific_effect_is_a_coefficient_with_another_reference(frame, more):
    fit = fit_of(frame, f"smoke * sex {more}")
    men = fit_of(frame, f"smoke * sex {more}", reference={"sex": "M"})
    for text in ("smoke + sexM:smoke", 'at(smoke = TRUE, sex = "M") - at(smoke = FALSE, sex = M)'):
        found = fit.t_test(text)
        assert [*found.effect, *found.sd, *found.pvalue] == approx(
            [men.coef[0], men.se[0], men.p_value[0]]
        )
        assert found.conf_int()[0] == approx(men.conf_int().iloc[0].to_numpy())


@pytest.mark.parametrize("more", ["", "+ cluster(site)"])
def test_a_joint_test_depends_only_on_the_span(frame, more):
    fit = fit_of(frame, f"band + age {more}")
    expected = fit.test_terms("band").wald
    assert fit.wald_test_terms()["band"].statistic == approx(expected.statistic)
    for given in (
        "band10-19, band20+",
        ["band10-19 = band20+", "band20+/3", "`band10-19`"],
        [[1, 1, 0], [1, -1, 0]],
    ):
        joint = fit.t_test(given).joint
        assert (joint.statistic, joint.df) == (approx(expected.statistic), 2)


def test_a_joint_test_of_terms_in_very_different_units(frame):
    fit = fit_of(frame.assign(age=frame.age * 1e-12, t=frame.t * 1e12), "age + t")
    assert fit.t_test("age + 2 * t, age").joint.statistic == approx(fit.wald_test.statistic)


def test_arithmetic_constants_and_trend(frame):
    fit = fit_of(frame, "factor(dose) + age")
    one, four, age = fit.coef
    assert fit.t_test("-(2*age - factor(dose)4) / 4").effect == approx([(four - 2 * age) / 4])
    assert fit.t_test("age = 0.1").tvalue == approx([(age - 0.1) / fit.se[2]])
    assert fit.t_test("trend(dose)").effect == approx(np.polyfit([0, 1, 4], [0, one, four], 1)[:1])


def test_a_spline_between_two_values_does_not_depend_on_its_basis(frame):
    text = "at(age = 60) - at(age = 41.5)"
    a, b = (fit_of(frame, t).t_test(text) for t in ("bs(age, df = 3)", "age + I(age^2) + I(age^3)"))
    assert [*a.effect, *a.sd] == approx([*b.effect, *b.sd])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("smoek", "unknown term 'smoek'"),
        ("age * smoke", "an interaction is a:b"),
        ("age - age", "every weight is 0"),
        ("age / 0", "not a finite number"),
        ("age +", "write a sum"),
        ("", "write a sum"),
        ([], "at least one"),
        ("at(age = 60)", "only differences"),
        ("at(age = 60) - at(age = 50)", "depends on smoke"),
        ("at(sex = X) - at(sex = F)", "unknown level 'X'"),
        ("at(agee = 1) - at(agee = 2)", "unknown predictor 'agee'"),
        ("trend(sex)", "has no order"),
        ("age = 1, age = 2", "contradict"),
        ([1, 2], "rows of 4"),
        (pd.Series([1.0, 0, 0, 0]), "without labels"),
    ],
)
def test_bad_contrasts_are_refused(frame, given, message):
    with pytest.raises(InputError, match=message):
        fit_of(frame, "age * smoke + sex").t_test(given)


def test_contrasts_as_a_keyword(frame):
    fit = fit_of(frame, "age", contrasts={"decade": "10 * age"})
    assert fit.contrasts.effect == approx(10 * fit.coef) and "Contrast decade" in str(fit.summary())


@pytest.mark.parametrize(
    "terms",
    [
        "ns(age, df = 3) * smoke + band + offset(log(t))",
        "poly(age, 2) + factor(dose) + scale(t)",
        "cut(age, 3) + ordered(dose) + I(t > median(t)) + relevel(factor(sex), ref = 'M')",
    ],
)
def test_one_set_alone_is_predicted_as_it_was_fitted(frame, terms):
    fit = fit_of(frame, terms, reference={"band": "20+"} if "band" in terms else None)
    for rows in (frame.iloc[8:12], frame.iloc[[43, 0, 41, 1, 2, 40, 3, 42]]):
        predicted = fit.predict(rows.drop(columns="case").assign(set=rows.set.astype(str) + "x"))
        pd.testing.assert_series_equal(predicted, fit.fitted[rows.index], check_names=False)
    assert fit.residuals.to_numpy() == approx((frame.case - fit.predict()).to_numpy())


def test_predictions_follow_the_decimals_as_written(frame):
    tenths = frame.age.round() / 10
    near, far = (fit_of(frame.assign(x=(tenths + by).round(1)), "x") for by in (0, 1e9))
    assert far.predict().to_numpy() == approx(near.predict().to_numpy(), rel=1e-12)


def test_new_rows_with_gaps_and_unknown_levels(frame):
    fit = fit_of(frame, "age + sex + factor(dose)", missing={"age": 999})
    new = pd.DataFrame({"set": 1, "age": [40, 999, 50, np.nan], "sex": "M", "dose": 4})
    first = 1 / (1 + np.exp(10 * fit.coef[0]))
    assert fit.predict(new).tolist() == approx([first, np.nan, 1 - first, np.nan], nan_ok=True)
    for changed, message in (
        (new.assign(sex="X"), "unknown level 'X'"),
        (new.assign(dose=2), "unknown level '2'"),
        (new.assign(age="old"), "age"),
        (new.drop(columns="set"), "set"),
        (new.iloc[:0], "at least one row"),
    ):
        with pytest.raises(InputError, match=message):
            fit.predict(changed)


def test_an_aliased_term_leaves_predictions_only_where_it_is_still_aliased(frame):
    with pytest.warns(NotEstimableWarning):
        fit = fit_of(frame.assign(decades=(frame.age / 10.3).round(6)), "age + decades")
    new = pd.DataFrame({"set": [1, 1, 2, 2], "age": [20.6, 51.5] * 2, "decades": [2, 5, 2, 4]})
    with pytest.warns(NotEstimableWarning, match="decades has no estimate"):
        found = fit.predict(new).tolist()
    first = 1 / (1 + np.exp(30.9 * fit.coef[0]))
    assert found == approx([first, 1 - first, np.nan, np.nan], nan_ok=True)


def test_terms_with_no_finite_estimate(frame):
    with pytest.warns(NotEstimableWarning):
        fit = fit_of(frame, "age + site")
    assert np.isnan(fit.t_test("age + site").effect[0]) and fit.t_test("age").sd == approx(
        fit.se[:1]
    )
    with pytest.warns(NotEstimableWarning, match="site has no estimate"):
        assert fit.predict(frame.assign(set=1)).isna().all()
    assert fit.predict(frame).to_numpy() == approx(fit.predict().to_numpy())
    with pytest.warns(SeparationWarning):
        fit = fit_of(frame.assign(x=frame.case), "x")
    for ask in (fit.predict, fit.influence):
        with pytest.raises(InputError, match="separation"):
            ask()


def test_two_fits_are_compared_only_if_nested_on_the_same_rows(frame):
    large, small = fit_of(frame, "ns(age, df = 3) + sex"), fit_of(frame, "age")
    for test in (large.compare_lr_test(small), small.compare_lr_test(large)):
        assert (test.statistic, test.df) == (approx(2 * (large.llf - small.llf)), 3)
    fixed = fit_of(frame, "offset(age / 50)")
    assert small.compare_lr_test(fixed).statistic == approx(2 * (small.llf - fixed.llf))
    for other, message in (
        (fit_of(frame.assign(age=frame.age.mask(frame.index == 4)), "age"), "different rows"),
        (fit_of(frame.assign(case=np.roll(frame.case, 1)), "age"), "different cases"),
        (fit_of(frame.assign(set=frame.site), "age"), "different strata"),
        (fit_of(frame.assign(w=2), "age", weights="w"), "weights"),
        (fit_of(frame, "t"), "does not hold t"),
        (fit_of(frame, "age + offset(t)"), "does not hold the offset"),
        (fit_of(frame, "age", ties="efron"), "ties"),
        (fit_of(frame, "age", firth=True), "penalties"),
        (fit_of(frame, "age + cluster(site)"), "clusters"),
    ):
        with pytest.raises(InputError, match=message):
            large.compare_lr_test(other)


@pytest.mark.parametrize("cases", [[1, 0, 0, 0], [1, 1, 0, 0]])
def test_influence_is_near_leaving_a_set_out_and_makes_the_sandwich(frame, cases):
    frame = frame.assign(case=cases * 60)
    fit = fit_of(frame, "age + sex")
    dfbeta = fit.influence()
    change = fit.coef - fit_of(frame[frame.set != 117], "age + sex").coef
    assert dfbeta.loc[117].to_numpy() == approx(change, rel=0.1)
    robust = fit_of(frame, "age + sex + cluster(set)")
    assert (dfbeta.T @ dfbeta).to_numpy() == approx(robust.cov_params().to_numpy())


def test_the_table_of_a_paper(frame):
    frame = frame.assign(age=frame.age.mask(frame.index == 4))
    fit, used = fit_of(frame, "band + age"), frame.dropna()
    table = fit.odds_ratio_table()
    assert list(table.index) == ["band0-9 (reference)", "band10-19", "band20+", "age"]
    assert (
        table[["controls", "cases"]][:3].to_numpy().tolist()
        == pd.crosstab(used.band, used.case).to_numpy().tolist()
    )
    assert table.crude_odds_ratio[:3].tolist() == approx([1, *fit_of(used, "band").odds_ratio])
    assert table.adjusted_ci_high[1:].tolist() == approx(np.exp(fit.conf_int()[1]).tolist())
