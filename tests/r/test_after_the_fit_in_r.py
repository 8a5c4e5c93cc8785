"""What follows from a fit, beside live R and the oracle, under each of the fit's options."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from by_name import DEFINITIONS, requests_for, run_oracle, run_own, run_r

from concordant.judge.compare import compare
from concordant.judge.witnesses import Standard, Witnesses
from concordant.methods.clogit.after_fit import REQUIREMENTS
from concordant.study.read import read_study
from concordant.study.source import Source

NAMES = {quantity.name for requirement in REQUIREMENTS for quantity in requirement.quantities}
CONTRASTS = {"a": "at(x = 1) - at(x = 0)", "b": "gc + 2 * t:gc", "c": "at(x = 0) - at(x = 1)"}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    random, sets = np.random.default_rng(0), np.arange(120) // 4
    columns = {
        "s": sets,
        "one": [1, 0, 0, 0] * 30,
        "several": random.integers(0, 2, 120),
        "x": random.normal(size=120).round(2),
        "g": random.choice(list("abc"), 120),
        "t": random.uniform(1, 3, 120).round(1),
        "site": sets // 2,
        "w": (1 + sets % 3) / 2,
        "n": random.integers(1, 3, 120),
    }
    path = tmp_path_factory.mktemp("after") / "study.csv"
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


@pytest.mark.parametrize(
    ("label", "more", "reading", "options", "by_r"),
    [
        (
            "one",
            "+ offset(log(t))",
            {"subset": "t > 1.1", "reference": {"g": "b"}},
            {},
            "dfbeta_max",
        ),
        ("one", "+ cluster(site)", {"weights": "w"}, {}, "concordance_se"),
        ("several", "", {"count": "n"}, {}, "predicted"),
        ("several", "+ cluster(site)", {}, {"ties": "efron"}, "displacement"),
        ("one", "", {}, {"firth": True}, None),
    ],
)
def test_all_three_agree(path, label, more, reading, options, by_r):
    formula = f"{label} ~ ns(x, df = 2) + g * t {more} + strata(s)"
    source = Source(path=str(path), formula=formula, **reading)
    study = read_study(source)
    request = requests_for(study, ["clogit"], contrasts=CONTRASTS, diagnostics=True, **options)[
        "clogit"
    ]
    job = "clogit", study, request
    r = run_r("clogit", source, study, request)
    witnesses = Witnesses("", DEFINITIONS["clogit"], run_oracle(*job), r)
    checks = compare(witnesses, request, run_own(*job), Standard("concordant", 8, 10))
    checks = [c for c in checks if c.quantity in NAMES and (by_r or c.reference == "oracle")]
    assert {check.status for check in checks} == {"pass"}
    assert {check.quantity for check in checks} == NAMES.intersection(request.quantities)
    assert not by_r or {by_r, "curve", "contrasts_wald"} <= r.values.keys()


def test_an_ordinary_study_is_asked_for_none_of_them(path):
    study = read_study(Source(path=str(path), formula="one ~ x + g + strata(s)"))
    assert not NAMES.intersection(requests_for(study)["clogit"].quantities)


def test_a_further_fit_that_stops_leaves_r_s_other_numbers(path):
    source = Source(path=str(path), formula="one ~ x + strata(s)")
    study = read_study(source)
    request = requests_for(study, ["clogit"])["clogit"]
    overflowing = replace(request, options=request.options | {"probe": [1e6]})
    usual, r = (run_r("clogit", source, study, each) for each in (request, overflowing))
    assert r.skipped["probe_loglik"] == "a further fit stopped in R" and r.warnings
    assert all(r.values[name] == usual.values[name] for name in ("coef", "lr", "fitted"))
