"""Ordinary input that could be read two ways: level order, TRUE/FALSE, spellings, missing codes."""

import math
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from by_name import requests_for, run_oracle, run_own, run_r

from concordant import stats
from concordant.errors import InputError, unknown
from concordant.stats.warnings import NotEstimableWarning, ReadingWarning
from concordant.study.build import build_study
from concordant.study.describe import describe
from concordant.study.design import term_names
from concordant.study.read import read_study
from concordant.study.source import Source

RANDOM = np.random.default_rng(11)
SETS = pd.DataFrame(
    {
        "set": np.repeat(np.arange(40), 3),
        "case": np.tile([1, 0, 0], 40),
        "dose": RANDOM.integers(0, 4, 120),
        "x": RANDOM.normal(size=120).round(2),
        "flag": RANDOM.random(120) < 0.5,
        "male": np.repeat(RANDOM.random(40) < 0.5, 3),
    }
)
DOSES = ["none", "low", "medium", "high"]
SETS["word"] = np.array(DOSES)[SETS["dose"]]
SETS["band"] = pd.Categorical(SETS["word"], DOSES)
PAIRS = SETS[SETS.index % 3 < 2]


def score_test(values):
    """The conditional score test of a number, which is CMH's trend test with those scores."""
    return stats.clogit(SETS["case"], np.asarray(values, float), SETS["set"]).score_test.statistic


@pytest.fixture
def witnesses(tmp_path):
    def values(method, formula, frame, **options):
        frame.to_parquet(tmp_path / "study.parquet", index=False)
        source = Source(path=str(tmp_path / "study.parquet"), formula=formula, **options)
        study = read_study(source)
        job = study, requests_for(study, [method])[method]
        r = run_r(method, source, *job)
        assert r.reading.aspects and not r.reading.differs
        return run_own(method, *job).values, run_oracle(method, *job).values, r.values

    return values


@pytest.fixture
def read(tmp_path):
    def from_csv(formula="y ~ x + strata(s)", options=None, **columns):
        frame = {"y": [1, 0, 1, 0], "x": [1, 2, 3, 5], "s": [1, 1, 2, 2]} | columns
        pd.DataFrame(frame).to_csv(tmp_path / "study.csv", index=False)
        source = Source(path=str(tmp_path / "study.csv"), formula=formula, **(options or {}))
        return read_study(source)

    return from_csv


@pytest.mark.parametrize(
    ("term", "reference"), [("factor(dose)", {"dose": 2}), ("band", {"band": "medium"})]
)
def test_a_reference_level_leaves_the_trend_alone(witnesses, term, reference):
    study = build_study(f"case ~ {term} + strata(set)", SETS, reference=reference)
    as_text = {name: str(level) for name, level in reference.items()}
    for values in witnesses("cmh", study.formula.text, SETS, reference=as_text):
        assert values["correlation"] == pytest.approx(score_test(SETS["dose"]), rel=1e-10)
    scores = np.array([0, 0.3, 0.625, 1.25])
    found = stats.cmh(study, scores=scores).correlation.statistic
    assert found == pytest.approx(score_test(scores[SETS["dose"]]), rel=1e-12)


def test_text_has_a_trend_only_with_scores():
    study = build_study("case ~ word + strata(set)", SETS)
    assert "correlation" not in requests_for(study)["cmh"].quantities
    assert math.isnan(stats.cmh(study).correlation.statistic)
    by_name = dict(zip(DOSES, range(4), strict=True))
    for scores in (by_name, pd.Series(by_name), [3, 1, 2, 0]):
        found = stats.cmh(study, scores=scores).correlation.statistic
        assert found == pytest.approx(score_test(SETS["dose"]), rel=1e-12)
    with pytest.raises(InputError, match="must name the levels 'high', 'low'"):
        stats.cmh(study, scores={"none": 0, "low": 1})


@pytest.mark.parametrize("method", ["cmh", "exact_odds_ratio", "mcnemar"])
def test_of_two_levels_the_reference_is_the_unexposed(witnesses, method):
    formula = "case ~ flag + strata(set)"
    usual = run_own(method, study := build_study(formula, PAIRS), requests_for(study)[method])
    assert usual.values["odds_ratio"] != pytest.approx(1)
    for values in witnesses(method, formula, PAIRS, reference={"flag": "TRUE"}):
        assert values["odds_ratio"] == pytest.approx(1 / usual.values["odds_ratio"], rel=1e-4)


def test_true_and_false_each_get_a_slope(witnesses):
    by_hand = SETS[["x"]].to_numpy() * np.column_stack([~SETS["male"], SETS["male"]])
    slopes = stats.clogit(SETS["case"], by_hand, SETS["set"]).coef
    expected = dict(zip(["x:maleFALSE", "x:maleTRUE"], slopes, strict=True))
    for values in witnesses("clogit", "case ~ x:male + strata(set)", SETS):
        assert values["coef"] == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    "values",
    [
        [True, False, None, True],
        pd.array([True, False, None, True], "boolean"),
        np.ma.array([True, False, True, True], mask=[0, 0, 1, 0]),
        ["TRUE", "false", "n/a", " True"],
    ],
)
def test_true_and_false_with_gaps_are_a_factor(values):
    study = build_study("y ~ x + strata(s)", {"y": [1, 0, 1, 0], "x": values, "s": [1] * 4})
    assert (term_names(study), study.factors["x"].codes.tolist()) == (("xTRUE",), [1, 0, 1])


def test_what_takes_ones_and_zeros_takes_true_and_false(witnesses):
    formula, numbers = "case ~ flag + strata(set)", PAIRS.astype({"flag": int})
    for test in (stats.paired_t, stats.wilcoxon, stats.hotelling, stats.mcnemar, stats.cmh):
        assert test(formula, PAIRS).pvalue == test(formula, numbers).pvalue
    for values in witnesses("paired_t", formula, PAIRS):
        assert values["p_value"] == pytest.approx(stats.paired_t(formula, numbers).pvalue)
    assert term_names(build_study("case ~ flag + sqrt(flag):x + strata(set)", SETS)) == (
        "flagTRUE",
        "sqrt(flag):x",
    )
    with pytest.warns(NotEstimableWarning, match="flagTRUE"):
        stats.clogit("case ~ x + flag + strata(set)", SETS.assign(flag=True))
    assert stats.clogit(SETS["case"], SETS[["x", "flag"]], SETS["set"]).terms == ("x", "flag")


def test_a_term_is_found_by_its_columns_name():
    slopes = stats.clogit("case ~ x:male + strata(set)", SETS)
    assert slopes.test_terms("male:x") == slopes.test_terms(slopes.terms)
    assert slopes.test_terms("maleTRUE:x") == slopes.test_terms(slopes.terms[1])
    with pytest.raises(KeyError):
        slopes.params["x:male"]
    fit = stats.clogit("case ~ x * flag + strata(set)", SETS)
    assert fit.terms == ("x", "flagTRUE", "x:flagTRUE")
    assert fit.params["flag"] == fit.coef[1]
    assert np.exp(fit.params)["flag:x"] == pytest.approx(fit.odds_ratio[2])
    assert fit.bse[["flag", "x"]].tolist() == fit.se[[1, 0]].tolist()
    assert fit.test_terms("flag:x") == fit.test_terms("x:flagTRUE")
    assert fit.evaluate({"flag:x": 3, "flag": 2, "x": 1}).loglik == fit.evaluate([1, 2, 3]).loglik
    with pytest.raises(InputError, match="one finite coefficient"):
        fit.evaluate({"flag:x": 3, "flag": 2, "flagTRUE": 5, "x": 1})


@pytest.mark.parametrize(
    "ids",
    [
        ["7", "7.0", "8.00", "8"],
        ["100000", "1e+05", "2e+05", "200000.0"],
        ["7.1", "7.1", "7.10", "7.10"],
        ["01", "01.0", "1", "1.0"],
        ["K\u00f6ln", "Ko\u0308ln", "Koln", " Koln"],
    ],
)
def test_ids_written_two_ways(read, ids):
    assert read(s=ids).stratum.tolist() == [0, 0, 1, 1]


def test_accents_in_either_form_are_one_level(read):
    towns = ["Ko\u0308ln", "Bonn", "K\u00f6ln ", "Bonn"]
    assert term_names(read(x=towns)) == ("xK\u00f6ln",)
    assert term_names(read(x=towns, options={"reference": {"x": "Ko\u0308ln"}})) == ("xBonn",)


def test_an_id_in_two_widths_is_refused(read):
    with pytest.raises(InputError, match=r"row 2, and .* row 3; they differ only in width"):
        read(s=["1", "\uff11", "2", "2"])
    assert read(s=["\uff11", "\uff11", "2", "2"]).strata == 2


@pytest.mark.parametrize(
    "stray", ["ex smoker.", "Ex smoker ,", "ex  smoker", "ex\u00a0smoker", "ex smoker\u200b"]
)
def test_a_stray_mark_makes_no_level_or_stratum_of_its_own(read, stray):
    cells = ["ex smoker", "never", stray, "never"]
    for column in "xs":
        with pytest.raises(InputError, match=r"row 2 and .* row 4, which differ only in spacing"):
            read(**{column: cells})
    assert len(read(x=cells, options={"letter_case": {"x": "keep"}}).factors["x"].levels) == 3


def test_marks_that_tell_levels_apart_are_kept(read):
    assert len(read(x=["A", "A+", "A-", "St. B."]).factors["x"].levels) == 4


def test_letter_case_is_settled_by_the_user_or_the_file(read):
    sexes = ["male", "female", "Male", "Male"]
    with pytest.raises(InputError, match=r"'male' in row 2 and 'Male' in row 4.*case x=ignore"):
        read(x=sexes)
    joined = read(x=sexes, options={"letter_case": {"x": "ignore"}}).factors["x"]
    assert (joined.levels, joined.codes.tolist()) == (("female", "Male"), [1, 0, 1, 1])
    assert len(read(x=sexes, options={"letter_case": {"x": "keep"}}).factors["x"].levels) == 3
    declared = {"y": [1, 0, 1], "x": pd.Categorical(["AA", "Aa", "aa"]), "s": [1] * 3}
    assert term_names(build_study("y ~ x + strata(s)", declared)) == ("xAa", "xaa")
    ids = ["P1", "p1", "P2", "P2"]
    with pytest.raises(InputError, match="--letter-case s=ignore"):
        read(s=ids)
    assert read(s=ids, options={"letter_case": {"s": "ignore"}}).strata == 2


@pytest.mark.parametrize(
    ("missing", "left_out"),
    [
        (("99",), {"missing x": 2, "missing z": 1}),
        (("x=99",), {"missing x": 2}),
        (("s=99",), {"missing x": 1, "missing s": 1}),
        (("z = 99.0", "x=3"), {"missing x": 2, "missing z": 1}),
    ],
)
def test_a_missing_code_applies_where_it_is_meant(read, missing, left_out):
    columns = {"x": ["99", "NA", "3", "4"], "z": [1, 2, 3, 99], "s": [1, 1, 99, 2]}
    assert read("y ~ x + z + strata(s)", {"missing": missing}, **columns).left_out == left_out
    frame = {"y": [1, 0, 1, 0], **columns}
    assert build_study("y ~ x + z + strata(s)", frame, missing=missing).left_out == left_out


def test_a_missing_code_spares_ids_that_are_joined(witnesses):
    formula = "case ~ dose + strata(interaction(male, set))"
    assert build_study(formula, SETS, missing=39).left_out == {}
    expected = stats.clogit("case ~ dose + strata(set)", SETS).llf
    for values in witnesses("clogit", formula, SETS, missing=("39",)):
        assert values["loglik"] == pytest.approx(expected, rel=1e-10)


def test_the_library_takes_missing_codes_by_column():
    study = build_study("case ~ dose + x + strata(set)", SETS, missing={"dose": [0, 1], "set": 39})
    assert len(study.label) == ((SETS["dose"] > 1) & (SETS["set"] != 39)).sum()


def test_a_missing_code_is_never_ignored_or_overapplied(read):
    with pytest.raises(InputError, match="--missing names an unknown column 'bim'"):
        read(options={"missing": ("bim=99",)})
    words = ["a", "b", "9=unknown", "a"]
    assert read(x=words, options={"missing": ("9=unknown",)}).left_out == {"missing x": 1}
    with pytest.raises(InputError, match="may be a name or a missing value"):
        read(x=["a", "b", "NA", "a"], options={"missing": ("99",)})
    study = read(x=["1", "NA", "2", "3"], s=["EU", "EU", "NA", "NA"], options={"missing": ("s=",)})
    assert (study.strata, study.left_out) == (2, {"missing x": 1})


@pytest.mark.parametrize("word", ["n/a", "N/A", "#N/A"])
def test_not_available_among_numbers_is_missing(read, word):
    for column in "xys":
        assert read(**{column: ["1", "0", word, "0"]}).left_out == {f"missing {column}": 1}
    with pytest.raises(InputError, match="may be a name"):
        read(x=["a", "b", word, "a"])


def test_a_count_of_whole_strata_is_pointed_out():
    formula, frame = "case ~ flag + strata(set)", SETS.assign(n=SETS["set"] % 3 + 1)
    for function in (stats.clogit, stats.cmh):
        with pytest.warns(ReadingWarning, match="'n' is the same.*stratum_count") as caught:
            function(formula, frame, count="n")
        assert caught[0].filename == __file__
    assert "--stratum-count" in describe(build_study(formula, frame, count="n")).notes[0]
    with warnings.catch_warnings(action="error"):
        stats.clogit(formula, frame, stratum_count="n")
        stats.clogit(formula, frame.assign(n=1), count="n")
        stats.clogit(formula, frame.assign(n=SETS["dose"] + 1), count="n")


def test_the_command_takes_the_choices_and_shows_the_note(tmp_path):
    frame = SETS.assign(n=SETS["set"] % 3 + 1, word=SETS["word"].mask(SETS["x"] > 1, "Low"))
    frame.to_csv(tmp_path / "study.csv", index=False)
    formula = "case ~ word + strata(set)"
    options = ["--count=n", "--letter-case=word=ignore", "--missing=set=0", "--method=cmh"]
    command = [sys.executable, "-m", "concordant", "check", "study.csv", formula, *options]
    console = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "3 (missing set)" in console
    for shown in (console, (tmp_path / "results" / "report.html").read_text()):
        assert "give it as --stratum-count" in shown


@pytest.mark.parametrize(
    ("name", "known"),
    [
        ("log2", "log"),
        ("log10", "log"),
        ("sqr", "sqrt"),
        ("relative_risk", "p_greater"),
        ("logit", "clogit"),
        ("paired_z", "paired_t"),
        ("sbp", "dbp"),
        ("visit1", "visit2"),
        ("groupA", "groupB"),
        ("unexposed", "exposed"),
        ("dose1.5", "dose15"),
        ("-1", "1"),
    ],
)
def test_another_thing_is_never_suggested(name, known):
    assert unknown("name", name, [known, "other"]).endswith(f"; known: {known}, other")


@pytest.mark.parametrize("name", ["Odds Ratio", "oddsratio", "odds_raito", "odds_rattio"])
def test_a_misspelling_is_corrected(name):
    assert unknown("name", name, ["odds_ratio", "ratio"]).endswith("did you mean 'odds_ratio'?")
