"""R's scripts compare the same groups, the same way round, however the formula codes them."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from by_name import METHODS, requests_for, run_own

from concordant.plan.model import Dataset
from concordant.runners.r.bridge import LiveR
from concordant.runners.r.probe import r_home
from concordant.study.read import read_study
from concordant.study.source import Source

RANDOM = np.random.default_rng(3)
BLOCKS = pd.DataFrame(
    {
        "id": np.repeat(range(30), 3),
        "arm": [*"ABC"] * 30,
        "ill": (RANDOM.random(90) < [0.2, 0.4, 0.8] * 30) * 1,
        "y": RANDOM.normal([0, 1, 3] * 30).round(2),
        "day": pd.Timestamp("2020-01-20") + pd.to_timedelta(np.repeat(range(30), 3), "D"),
    }
)
OF_A_LABEL = {"cmh": "odds_ratio", "mcnemar": "pairs_first_only", "risk_ratio": "estimate"}
OF_A_MEASUREMENT = {"paired_t": "statistic", "hotelling": "statistic", "van_elteren": "z"}


def assert_r_agrees(source, quantities):
    study = read_study(source)
    with closing(LiveR(r_home(), 60)) as r:
        for method, request in requests_for(study, quantities).items():
            theirs = r.run(Dataset("", source), METHODS[method], study, request)
            ours, name = run_own(method, study, request), quantities[method]
            assert not theirs.reading.differs
            assert theirs.values[name] == pytest.approx(ours.values[name]), method


@pytest.fixture
def path(tmp_path):
    BLOCKS.to_csv(tmp_path / "a.csv", index=False)
    return str(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("term", "options"),
    [
        ("factor(arm)", {"subset": 'arm != "A"'}),
        ("factor(arm)", {"subset": 'arm != "B"', "reference": {"arm": "C"}}),
        ("ordered(arm)", {"subset": 'arm != "A"'}),
        ('ordered(arm == "C")', {"subset": 'arm != "A"'}),
    ],
)
def test_two_groups_with_an_empty_level_or_an_order(path, term, options):
    for response, quantities in (("y", OF_A_MEASUREMENT), ("ill", OF_A_LABEL)):
        source = Source(path=path, formula=f"{response} ~ {term} + strata(id)", **options)
        assert_r_agrees(source, quantities)
    # So the identities that equate a coefficient with McNemar's odds ratio are not checked.
    assert requests_for(read_study(source))["clogit"].options["recoded"]


def test_ordered_treatments_keep_their_degrees_of_freedom(path):
    assert_r_agrees(
        Source(path=path, formula="y ~ ordered(arm) + strata(id)"), {"cmh": "row_means"}
    )


def test_a_subset_by_date_in_text_and_in_a_workbook(path, tmp_path):
    BLOCKS.assign(day=BLOCKS.day.dt.date).to_excel(tmp_path / "a.xlsx", index=False)
    for file in (path, str(tmp_path / "a.xlsx")):
        source = Source(path=file, formula="ill ~ arm + strata(id)", subset='day >= "2020-02-01"')
        assert read_study(source).strata == 18
        assert_r_agrees(source, {"cmh": "statistic"})


def test_more_blocks_than_coin_checks_quickly(tmp_path):
    pairs = {
        "id": np.repeat(range(9000), 2),
        "arm": [0, 1] * 9000,
        "y": RANDOM.integers(1, 6, 18000),
    }
    pd.DataFrame(pairs).to_csv(tmp_path / "a.csv", index=False)
    source = Source(path=str(tmp_path / "a.csv"), formula="y ~ arm + strata(id)")
    assert_r_agrees(source, {"stuart_maxwell": "p_value", "van_elteren": "z"})
