"""Studies that need R's formula language, beside the answers of R 4.5 and of the oracle."""

import random
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from by_name import against_oracle, requests_for, run_oracle, run_own
from drawn_formulas import draw, invented_frame
from pytest import approx

from concordant import stats
from concordant.errors import InputError
from concordant.study import variables
from concordant.study.build import build_study
from concordant.study.describe import describe
from concordant.study.design import design_matrix, term_names
from concordant.study.formula.arithmetic import computed
from concordant.study.read import read_study
from concordant.study.source import Source
from concordant.study.table import RawTable
from concordant.study.vocabulary import FUNCTIONS, OPERATORS, SPECIALS

CASES = Path(__file__).parent / "formula_cases"
FRAME = invented_frame()

# From survival::clogit: the formula, the log-likelihood, and each term's coefficient and error.
FITS = {
    "dot_for_all_columns": (
        "case ~ . - set + strata(set)",
        -22.44375412563,
        {"x": (0.82710709925192, 0.33419803313173), "e": (-0.20029368092108, 0.60988806662105)},
    ),
    "label_as_comparison": (
        'I(status == "ill") ~ e + strata(set)',
        -25.985725866336,
        {"e": (0.45308780720904, 0.51621503149712)},
    ),
    "namespaced_strata": (
        "case ~ x + survival::strata(set)",
        -23.735189926823,
        {"x": (0.47824768957435, 0.22576017091751)},
    ),
    "natural_spline": (
        "case ~ x + ns(z, df = 3) + strata(set)",
        -31.051562793964,
        {
            "x": (0.96440340104228, 0.26568136619179),
            "ns(z, df = 3)1": (-0.81367782732975, 1.0474131691425),
            "ns(z, df = 3)2": (-0.62937536286727, 2.7887713216176),
            "ns(z, df = 3)3": (0.069088122815339, 1.305227649602),
        },
    ),
    "null_model": ("case ~ 1 + strata(set)", -26.366694928035, {}),
    "rescaled_term": (
        "case ~ e + I(z/10) + strata(set)",
        -21.888617183716,
        {"e": (1.4116927454678, 0.55756658447424), "I(z/10)": (0.50823665442735, 0.43937268769537)},
    ),
    "labelled_codes_as_trend": (
        "case ~ as.numeric(band) + strata(set)",
        -32.645419283576,
        {"as.numeric(band)": (-0.23492100832343, 0.29784966654682)},
    ),
}


def faults(study):
    """The checks of every method that applies which the oracle does not pass."""
    found = []
    for method, request in requests_for(study).items():
        job = method, study, request
        checks = against_oracle(
            method, request, run_own(*job), run_oracle(*job), digits=12, own=True
        )
        assert any(check.status == "pass" for check in checks)
        found += [check for check in checks if check.effect in ("fail", "incomplete")]
    return found


def columns(formula, frame=FRAME, **options):
    design = design_matrix(build_study(formula, frame, **options))
    return pd.DataFrame(dict(zip(design.names, design.columns, strict=True)))


@pytest.mark.parametrize("name", FITS)
def test_a_fit_is_that_of_r(name):
    formula, loglik, terms = FITS[name]
    study = read_study(Source(path=str(CASES / f"{name}.csv"), formula=formula))
    for fit in (stats.clogit(study), stats.clogit(formula, pd.read_csv(CASES / f"{name}.csv"))):
        assert fit.terms == tuple(terms)
        assert fit.llf == approx(loglik, rel=1e-12)
        assert list(zip(fit.coef, fit.se, strict=True)) == [
            approx(t, rel=1e-10) for t in terms.values()
        ]
    assert faults(study) == []


def test_a_subset_picks_two_of_three_visits():
    path, options = CASES / "two_of_three_visits.csv", {"subset": "visit != 3", "case": "2"}
    study = read_study(Source(path=str(path), formula="visit ~ x + strata(set)", **options))
    by_label = stats.paired_t(
        "I(visit == 2) ~ x + strata(set)", pd.read_csv(path), subset="visit < 3"
    )
    for test in (stats.paired_t(study), by_label):
        assert (test.statistic, test.pvalue) == approx((-2.3626874211428, 0.03763485071059), 1e-12)
    assert (describe(study).subset, study.left_out) == ("visit != 3", {"not in the subset": 12})


def test_value_labels_give_their_codes_as_numbers_and_their_words_as_text(tmp_path):
    frame = pd.read_csv(CASES / "labelled_codes_as_trend.csv").rename(columns={"case": "ill"})
    frame["band"] *= 10
    labels = {"band": {code: f"band {code}" for code in frame["band"].unique()}}
    frame.to_stata(tmp_path / "a.dta", write_index=False, value_labels=labels)

    def read(side, subset=None):
        formula = f"ill ~ {side} + strata(set)"
        return read_study(Source(path=str(tmp_path / "a.dta"), formula=formula, subset=subset))

    assert stats.clogit(read("as.numeric(band)")).coef == approx([-0.023492100832343], rel=1e-10)
    by_code, by_word = read("sqrt(band)", "band != 10"), read("band", 'band != "band 10"')
    assert by_code.rows == by_word.rows == (frame["band"] != 10).sum()
    assert term_names(by_word) == term_names(read("band"))[1:]
    with pytest.raises(InputError, match="both by its labels and by its codes"):
        read("band", "band != 10")


def test_the_oracle_agrees_on_drawn_formulas():
    generator, pairs, judged = random.Random(2), FRAME[np.arange(len(FRAME)) % 3 < 2], 0
    while judged < 30:
        formula = f"y ~ {draw(generator, 'variable')} + strata(s)"
        study = build_study(formula, generator.choice([FRAME, pairs]))
        assert faults(study) == [], formula
        judged += 1


@pytest.mark.parametrize(
    "side",
    [
        "ns(year, 4)",
        "poly(year, 3)",
        "year + ns(year, 3)",
        "scale(year) + I(scale(year)^2)",
        "I(year - 2000.05) + I((year - mean(year))^2)",
        "I(log(year) - log(2000))",
        "pmax(year - 2003.3, 0)",
        "I(year/3) + I(year/7)",
        "ifelse(is.na(m), 0, m/3) + ifelse(is.na(m), 0, round(m/7, 5))",
    ],
)
def test_rounding_in_a_computed_column_raises_no_false_alarm(side):
    frame = FRAME.assign(year=(2000 + FRAME["x"]).round(2))[np.arange(len(FRAME)) % 3 < 2]
    assert faults(build_study(f"y ~ {side} + strata(s)", frame)) == []


def test_differences_that_are_equal_on_paper_are_tied():
    frame = {"y": [1, 0] * 4, "s": np.arange(8) // 2, "x": [4, 1, 7, 4, 10, 13, 2, 1]}
    plain = stats.wilcoxon("y ~ x + strata(s)", frame)
    for side in ("I(x/3)", "scale(x)", "I(0.1 * x + 0.7)"):
        assert stats.wilcoxon(f"y ~ {side} + strata(s)", frame).pvalue == approx(plain.pvalue)
        assert faults(build_study(f"y ~ {side} + strata(s)", frame)) == []


def test_counted_rows_give_the_knots_of_the_rows_written_out():
    formula = "y ~ ns(x, 3) + scale(z) + poly(z, 2):a + cut(x, quantile(x)) + strata(s)"
    long = columns(formula, FRAME.loc[FRAME.index.repeat(FRAME["zeros"])])
    study = build_study(formula, FRAME, count="zeros")
    counted = np.repeat(np.column_stack(design_matrix(study).columns), study.count, axis=0)
    np.testing.assert_allclose(counted, long, atol=1e-12)


def test_new_rows_are_evaluated_with_what_the_study_learnt():
    side = "ns(x, 3) + poly(z, 2) + scale(x) + I(x - mean(x)) + as.numeric(cut(x, 3))"
    side += " + as.numeric(factor(n))"
    study = build_study(f"y ~ {side} + strata(s)", FRAME)
    table = RawTable({name: FRAME[name].to_numpy()[5:7] for name in ("x", "z", "n")})
    new = variables.Evaluator(variables.TableColumns(table, lambda name: table), study.learnt)
    found = [
        computed(recipe, new.columns.numeric)
        for (variable,) in study.formula.terms
        for recipe in variables.recipes_of(new.by_row(variable.expression)).values()
    ]
    np.testing.assert_allclose(found, np.array(design_matrix(study).columns)[:, 5:7], atol=1e-14)


def test_empty_rows_change_nothing():
    formula, subset = "y ~ poly(x, 2) + cut(z, c(-5, 0, 5)) + strata(s)", "x > mean(x) - 3"
    padded = FRAME.reindex(range(len(FRAME) + 3))
    assert columns(formula, padded, subset=subset).equals(columns(formula, subset=subset))
    assert build_study(formula, padded, subset=subset).left_out["empty"] == 3


def test_a_mangled_formula_is_evaluated_or_refused():
    generator, evaluated = random.Random(3), 0
    others = "+ - / ^ : == < & %in% NULL NA Inf 0 -1 1e308 2.5 '' x a m flag"
    pieces = [*FUNCTIONS, *others.split()]
    for _ in range(2000):
        tokens = re.findall(r"[\w.]+|%\w*%|[<>=!]=|.", draw(generator, "variable"))
        places = [at for at, token in enumerate(tokens) if token not in "(), "]
        tokens[generator.choice(places)] = generator.choice(pieces)
        text = "".join(tokens)
        formula, subset = generator.choice(
            [(f"y ~ {text} + strata(s)", None)] * 5
            + [("y ~ x + strata(s)", text), (f"{text} ~ x + strata(s, {text})", None)]
        )
        with suppress(InputError):
            assert np.isfinite(columns(formula, subset=subset).to_numpy(float)).all(), formula
            evaluated += 1
    assert evaluated > 100


def test_strata_are_crossed_however_they_are_written():
    spellings = ["strata(s, flag)", "strata(s) + strata(flag)", "strata(factor(s), flag == TRUE)"]
    fits = [stats.clogit(f"y ~ x + {each}", FRAME) for each in [*spellings, "strata(s + flag/2)"]]
    assert [fit.llf for fit in fits] == approx([fits[0].llf] * 4)
    assert fits[0].strata_used < len(FRAME) // 3


def test_a_dot_leaves_out_the_label_the_counts_and_row_numbers(tmp_path):
    FRAME[["y", "s", "x", "a", "n"]].assign(id=[f"P{i}" for i in FRAME.index]).to_csv(
        tmp_path / "a.csv"
    )
    source = Source(path=str(tmp_path / "a.csv"), formula="Y ~ . - s - id + strata(s)", count="n")
    assert term_names(read_study(source)) == ("x", "aq", "ar")


def test_a_computed_label_is_a_comparison_or_numbers():
    assert build_study("m > 25 ~ x + strata(s)", FRAME).left_out == {
        "missing m > 25": FRAME["m"].isna().sum()
    }
    for label, case in (("ifelse(flag, 'case', 'control')", None), ("I(y + 1)", 2)):
        with pytest.raises(InputError, match="make it TRUE for a case"):
            build_study(f"{label} ~ x + strata(s)", FRAME, case=case)


def test_a_wide_file_takes_expressions_and_a_subset(tmp_path):
    (tmp_path / "a.csv").write_text("age,x1,x0\n10,1,2\n20,4,8\n30,16,32\n")
    options = {"path": str(tmp_path / "a.csv"), "wide": {"x": ("x1", "x0")}}
    study = read_study(Source(formula="after ~ log2(x) + strata(id)", subset="age > 15", **options))
    assert design_matrix(study).columns[0].tolist() == [2, 3, 4, 5]
    assert term_names(read_study(Source(formula="after ~ . + strata(id)", **options))) == (
        "x",
        "age",
    )
    with pytest.raises(InputError, match="'agee' is neither"):
        read_study(Source(formula="after ~ x + strata(id)", subset="agee > 15", **options))


def test_a_column_comes_before_a_constant_of_its_exact_name():
    frame = {"y": [1, 0], "s": [1, 1], "T": [3, 5], "PI": [7, 7], "NA": [1, 4]}
    found = columns("y ~ I(T * pi) + sqrt(NA) + strata(s)", frame)
    assert found.to_numpy().tolist() == [[3 * np.pi, 1], [5 * np.pi, 2]]


def test_a_table_has_no_row_for_a_level_that_the_subset_empties():
    wrapped = build_study("y ~ factor(a) + strata(s)", FRAME, subset='a != "p"')
    plain = stats.cmh("y ~ a + strata(s)", FRAME[FRAME["a"] != "p"])
    assert stats.cmh(wrapped).statistic == approx(plain.statistic)
    assert "no row in use has 'p'" in wrapped.notes[0]
    assert faults(wrapped) == []


def test_the_summary_says_what_was_rewritten_and_what_never_occurs():
    study = build_study("y ~ x^2 + strata(s)", FRAME, subset='a != "P"')
    assert describe(study).rewritten == {"x^2": "I(x^2)"}
    assert study.notes == ("""in a != "P", no row has 'P'""",)


@pytest.mark.parametrize(
    ("side", "subset", "cause"),
    [
        ("log(z)", None, r"column 'z' has '-.*' in row \d+, where log\(z\) is not a finite number"),
        ("I(x/(n - 1))", None, "and column 'n' has '1' in row"),
        ("log(factor(n))", None, "a factor, where it needs numbers"),
        ("I(a + 1)", None, "column 'a' has '.' in row 1, which is not a number"),
        ("as.numeric(a)", None, "put them in order"),
        ("I(x - mean(m))", None, "na.rm = TRUE"),
        ("poly(m, 2)", None, "no missing value"),
        ("ns(x, dof = 3)", None, "unknown argument 'dof'"),
        ("ns(x, knots = 20)", None, "between the boundary knots"),
        ("log(ns(x, 2))", None, "a term by itself"),
        ("ns(x, 1e9)", None, "whole number from 1 to 1,000"),
        ("cut(x, 1:1e9)", None, "too many values"),
        ("cut(x, c(1, 1, 2))", None, "two breaks"),
        ("cut(x)", None, "an argument is missing"),
        ("relevel(a, 'P')", None, "unknown level 'P'"),
        ("relevel(n, 2)", None, r"needs factor\(\)"),
        ("ifelse(flag, a, 'none')", None, "as.character"),
        ("poly(x * 1e200, 2, raw = TRUE)", None, "not a finite number"),
        ("I(n = 1)", None, "write =="),
        ("mean(x)", None, "no value for each row"),
        ("x", "n == c(1, 2)", "%in%"),
        ("x", "a > 'p'", "have an order"),
        ("x", "n", "TRUE or FALSE"),
        ("x", "n = 1", "write =="),
        ("x", "n > 99", r"every row is left out: not in the subset \(120\)"),
        ("x", "a == p", "unknown column 'p'"),
        ("x", FRAME["flag"], "must be text"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_what_cannot_be_evaluated_is_refused(side, subset, cause):
    with pytest.raises(InputError, match=cause):
        build_study(f"y ~ {side} + strata(s)", FRAME, subset=subset)


def test_the_vocabulary_is_what_can_be_evaluated_and_is_documented():
    assert {*FUNCTIONS, *OPERATORS} == {*variables.FUNCTIONS, *SPECIALS, "I", "(", "~"}
    manual = (Path(__file__).parents[2] / "docs" / "formulas.md").read_text(encoding="utf-8")
    assert [name for name in FUNCTIONS if f"`{name}" not in manual] == []


def test_rounding_true_and_false_gives_numbers_as_in_r():
    assert list(columns("y ~ round(flag) + strata(s)")) == ["round(flag)"]


def test_dates_in_iso_form_have_an_order():
    days = ["2020-02-01", "2019-12-31", None, "2020-10-05"]
    data = {"y": [1, 0, 1, 0], "x": [1, 2, 3, 4], "s": [1] * 4, "day": days}
    study = build_study("y ~ x + strata(s)", data, subset='day > "2020-01-15"')
    assert study.numeric["x"].tolist() == [1, 4]
    with pytest.raises(InputError, match="have an order"):
        build_study("y ~ x + strata(s)", data, subset='day > "2020-1-15"')
