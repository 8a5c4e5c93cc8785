"""Tables of results in the words of R, SAS and Stata, and contrasts from plug-ins and commands."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from by_name import METHODS, against_oracle, run_oracle

from concordant.errors import InputError
from concordant.paths import REFERENCE
from concordant.plan.config import config_from
from concordant.plan.loading import load_dataset
from concordant.runners.external.arguments import call_for
from concordant.runners.external.command import files_for
from concordant.runners.external.function import run_function
from concordant.runners.external.printed_names import resolve
from concordant.runners.external.results import ResultsTable, read_results, with_listed_quantities
from concordant.spec.method import Request

INFERTILITY = {
    "path": str(REFERENCE / "datasets/infertility/data.csv"),
    "formula": "case ~ spontaneous + induced + strata(stratum)",
}
PAIRS = {
    "path": str(REFERENCE / "datasets/endometrial_pairs/data.csv"),
    "formula": "case ~ gall + strata(set)",
}
CLOGIT = METHODS["clogit"]


def judged(folder, dataset, rows, name="table.csv", shown_as=""):
    table = pd.DataFrame(rows, columns=["Quantity", "Term", "Value"]).assign(Method="clogit")
    (table.to_csv if name.endswith("csv") else table.to_excel)(folder / name, index=False)
    if shown_as:
        workbook = openpyxl.load_workbook(folder / name)
        for cell in workbook.active["C"]:
            cell.number_format = shown_as
        workbook.save(folder / name)
    keys = {
        "builtin": False,
        "datasets": {"a": dataset},
        "implementations": {"b": {"results": name}},
    }
    config = with_listed_quantities(config_from(keys, folder, ""))
    loaded = load_dataset(config.datasets[0], METHODS)
    request = loaded.requests["clogit"]
    outcome = ResultsTable(config.implementations[0], config).outcome(
        config.datasets[0], CLOGIT, request
    )
    checks = against_oracle("clogit", request, outcome, run_oracle("clogit", loaded.study, request))
    assert len(checks) == len(rows)
    return {check.quantity: check.status for check in checks}


@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
def test_what_r_prints(tmp_path, name):
    rows = [
        ("coef", "induced", "1.4090"),
        ("exp(coef)", "induced", "4.0919"),
        ("se(coef)", "induced", "0.3607"),
        ("Pr(>|z|)", "induced", "9.38e-05"),
        ("exp(-coef)", "induced", "0.2444"),
        ("lower .95", "induced", "2.018"),
        ("n", "", "248"),
        ("number of events", "", "83"),
        ("Concordance", "", "0.776"),
        ("se(C)", "", "0.044"),
        ("Likelihood ratio test", "", "53.15"),
        ("Score (logrank) test", "", "48.44"),
    ]
    assert set(judged(tmp_path, INFERTILITY, rows, name).values()) == {"pass"}


def test_what_sas_prints_as_numbers_in_a_workbook(tmp_path):
    rows = [
        ("−2 Log L", "", 83.654),
        ("-2 Log L Without Covariates", "", 87.337),
        ("AIC", "", 85.654),
        ("SC", "", 88.49),
        ("Wald Chi-Square", "gall", 3.297),
        ("Pr > ChiSq", "gall", 0.0694),
        ("Point Estimate", "gall", 2.6),
        ("SBC", "", 88.49),  # PROC PHREG's n is the cases, so this is wrong
    ]
    results = judged(tmp_path, PAIRS, rows, "table.xlsx")
    assert results.pop("bic") == "fail" and set(results.values()) == {"pass"}


@pytest.mark.parametrize("shown_as", ["0.000", "#,##0.000_);(#,##0.000)", "0.000E+00"])
def test_the_last_zeros_that_a_workbook_shows_are_judged(tmp_path, shown_as):
    rows = [("Point Estimate", "gall", 2.6), ("Wald Chi-Square", "gall", 3.3)]
    rows += [("Pr > ChiSq", "gall", "0.07"), ("Coefficient", "gall", 0.9555114)]
    assert set(judged(tmp_path, PAIRS, rows, "table.xlsx").values()) == {"pass"}
    results = judged(tmp_path, PAIRS, rows, "table.xlsx", shown_as)
    assert results.pop("wald_chi_squared") == "fail" and set(results.values()) == {"pass"}


def test_a_workbook_whose_formats_cannot_be_read_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"save it as \.xlsx"):
        read_results(tmp_path / "table.ods", METHODS)


def test_stata_s_names_go_by_what_stands_beside_them(tmp_path):
    # 13 pairs against 5 give these by hand: the error is 2.6 √(1/13 + 1/5).
    rows = [("Odds ratio", "gall", "2.6"), ("Std. err.", "gall", "1.368211")]
    rows += [("Pseudo R2", "", "0.0422"), ("BIC", "", "88.490"), ("LR chi2(1)", "", "3.68")]
    names = "odds_ratio", "odds_ratio_se", "pseudo_r_squared", "bic_stata", "lr"
    assert judged(tmp_path, PAIRS, rows) == dict.fromkeys(names, "pass")
    rows = [("Coefficient", "gall", "0.9555"), ("Std. err.", "gall", "1.368211")]
    assert judged(tmp_path, PAIRS, rows) == {"coef": "pass", "se": "fail"}


@pytest.mark.parametrize(
    ("term", "meant"),
    [
        ("", ("wald", "")),
        ("race", ("effect_wald", "factor(race)")),
        ("race 3", ("wald_chi_squared", "factor(race)3")),
        ("c.age#2.race", ("wald_chi_squared", "factor(race)2:age")),
        ("race 2*age", ("wald_chi_squared", "factor(race)2:age")),
        ("rcae", ("wald_chi_squared", "rcae")),
    ],
)
def test_the_term_settles_a_name(term, meant):
    terms = ("factor(race)2", "factor(race)3", "factor(race)2:age")
    request = Request((), terms=terms, labels={"effect": ("factor(race)", "factor(race):age")})
    assert resolve(CLOGIT.definition, request, "Wald Chi-Square", term, ()) == meant


def test_plug_ins_and_commands_get_a_contrast_s_weights(tmp_path):
    dataset = INFERTILITY | {"contrasts": {"gap": "spontaneous - induced", "two": "2 * induced"}}
    config = config_from({"builtin": False, "datasets": {"a": dataset}}, tmp_path, "")
    loaded = load_dataset(config.datasets[0], METHODS)
    job = loaded.study, loaded.requests["clogit"]
    truth = run_oracle("clogit", *job)

    def clogit(y, X, strata, options):
        weights = np.array(list(options["contrast_weights"].values()))
        return {"contrast": weights @ list(truth.values["coef"].values()) * [1, 1.001]}

    checks = against_oracle("clogit", job[1], run_function(clogit, CLOGIT, *job), truth)
    assert {check.term: check.status for check in checks} == {"gap": "pass", "two": "fail"}
    rows = files_for(call_for(CLOGIT, *job, ["counts", "options"]))["request.csv"]
    assert [value for key, value in rows if key == "contrast_weights.gap"] == [1, -1]


def test_under_diagnostics_a_plug_in_learns_each_column_s_formula_term(tmp_path):
    formula = "case ~ factor(spontaneous) + induced + strata(stratum)"
    dataset = INFERTILITY | {"formula": formula, "diagnostics": True}
    config = config_from({"builtin": False, "datasets": {"a": dataset}}, tmp_path, "")
    loaded = load_dataset(config.datasets[0], METHODS)
    call = call_for(CLOGIT, loaded.study, loaded.requests["clogit"], ["options"])
    assert call.keywords["options"]["effects"] == [*["factor(spontaneous)"] * 2, "induced"]
