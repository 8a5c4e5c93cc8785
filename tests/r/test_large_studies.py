"""Large studies, on which R breaks: the oracle judges them, and without it nobody is blamed."""

import numpy as np
import pandas as pd
import pytest
from by_name import DEFINITIONS, requests_for, run_oracle, run_own

from concordant.judge.compare import compare
from concordant.judge.witnesses import Standard, Witnesses
from concordant.spec.outcome import Outcome
from concordant.study.build import build_study


def matched(sets, size, cases, terms):
    random = np.random.default_rng(sets)
    x = random.normal(size=(sets, size, terms)).round(2)
    liability = x @ np.linspace(-0.2, 0.2, terms) + random.logistic(size=(sets, size))
    is_case = liability >= np.sort(liability)[:, [-cases]]
    frame = pd.DataFrame(x.reshape(-1, terms)).add_prefix("x")
    return frame.assign(case=is_case.ravel().astype(int), set=np.repeat(np.arange(sets), size))


def with_income():
    income = np.random.default_rng(1).lognormal(10.7, 0.6, 100_000).round(-2)
    return matched(20_000, 5, 1, 2).assign(income=income), " + income + I(income^2)"


def with_a_rare_exposure():
    frame = matched(500, 4, 1, 70)
    return frame.assign(x0=(frame.index == frame.index[frame.case == 0][0]).astype(int)), ""


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        lambda: (matched(3, 1500, 500, 2), ""),
        lambda: (matched(1, 5000, 1500, 2), ""),
        with_income,
        with_a_rare_exposure,
    ],
    ids=["frequency matched", "strata of 5,000", "income squared", "separated, with 70 terms"],
)
def test_the_oracle_judges_what_r_cannot(ask, make):
    frame, more = make()
    formula = f"case ~ {' + '.join(frame.filter(regex='^x'))}{more} + strata(set)"
    study = build_study(formula, frame)
    job = "clogit", study, requests_for(study, ["clogit"])["clogit"]
    oracle, r = run_oracle(*job), ask("clogit", formula, frame)

    def checks(oracle):
        witnesses = Witnesses("", DEFINITIONS["clogit"], oracle, r)
        return compare(witnesses, job[2], run_own(*job), Standard("concordant", 8, 8))

    judged = checks(oracle)
    assert {check.effect for check in judged} == {"", "shown"}
    by_oracle = {c.quantity for c in judged if (c.reference, c.status) == ("oracle", "pass")}
    assert by_oracle == set(job[2].quantities)
    alone = {check.effect for check in checks(Outcome("over_limit", reason="no time"))}
    assert "incomplete" in alone and "fail" not in alone
