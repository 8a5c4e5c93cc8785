"""The oracle's own coding of the data, its limits and its independence."""

import ast
import math
from pathlib import Path

import numpy as np
import pytest
from by_name import METHODS
from flint import arb, ctx, fmpq
from oracle.asking import ask, close, outcome, pair_study, table_study

import concordant
from concordant.exact import max_sizes
from concordant.exact.columns import as_written, columns_by_term
from concordant.exact.precision import Solution, settle
from concordant.plan.corpus import builtin_datasets
from concordant.spec.method import Request
from concordant.study.build import build_study
from concordant.study.read import read_study

STATED = [dataset for dataset in builtin_datasets() if dataset.declared.expected]
# These state what an R package printed, in doubles. The others come from exact arithmetic.
FROM_R = {"cream_trial", "endometrial_pairs.firth"}
FRAME = {
    "y": [1, 0] * 3,
    "s": [1, 1, 2, 2, 3, 3],
    "f": list("abcabc"),
    "g": list("uuuvvv"),
    "x": [2, 3, 0.5, 7, 1.1, 40],
}


def columns(terms):
    study = build_study(f"y ~ {terms} + strata(s)", FRAME)
    return {
        column.name: [top / column.denominator for top in column.numerators]
        for term in columns_by_term(study)
        for column in term
    }


def test_the_corpus_states_answers_for_every_method():
    assert {method for dataset in STATED for method in dataset.declared.expected} == set(METHODS)


@pytest.mark.parametrize("dataset", STATED, ids=lambda dataset: dataset.name)
def test_stated_answers(dataset):
    study = read_study(dataset.source)
    for method, expected in dataset.declared.expected.items():
        values = ask(method, study, dataset.level, tuple(expected), **dataset.options)
        for name, value in expected.items():
            found = {t: values[name][t] for t in value} if isinstance(value, dict) else values[name]
            assert found == close(value, 1e-12 if dataset.name in FROM_R else 3e-16), name


def test_imports_nothing_that_it_judges():
    allowed = ("exact", "spec", "methods", "study.model", "study.recipe", "study.pairing")
    allowed += ("progress", "interruption")  # which compute nothing
    imported = [
        getattr(node, "module", None) or alias.name
        for pattern in ("exact/*.py", "methods/*/oracle.py")
        for path in Path(concordant.__file__).parent.glob(pattern)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    ]
    ours = [name.removeprefix("concordant.") for name in imported if name.startswith("concordant")]
    assert ours and [name for name in ours if not name.startswith(allowed)] == []
    assert not any(name.startswith("scipy") for name in imported)


def test_decimals_as_written():
    assert as_written(0.1) == fmpq(1, 10)
    assert as_written(1e23) == 10**23
    assert as_written(-0.00123456789012345) == fmpq(-123456789012345, 10**17)
    assert as_written(0.1 + 0.2) == fmpq(*(0.1 + 0.2).as_integer_ratio())


@pytest.mark.parametrize(
    ("terms", "names"),
    [
        ("f*g", "fb fc gv fb:gv fc:gv"),
        ("f:g", "fa:gu fb:gu fc:gu fa:gv fb:gv fc:gv"),
        ("f + f:g", "fb fc fa:gv fb:gv fc:gv"),
        ("x:f", "x:fa x:fb x:fc"),
        ("x + x:f", "x x:fb x:fc"),
    ],
)
def test_factors_are_coded_as_in_r(terms, names):
    assert list(columns(terms)) == names.split()


def test_transformed_columns():
    x, found = np.array(FRAME["x"]), columns("log(x) + sqrt(x) + I(x^-1.5) + x:g")
    assert found["log(x)"] == close(np.log(x), 1e-15)
    assert found["sqrt(x)"] == close(np.sqrt(x), 1e-15)
    assert found["I(x^-1.5)"] == close(x**-1.5, 1e-15)
    assert found["x:gv"] == [0, 0, 0, 7, 1.1, 40]


@pytest.mark.parametrize(
    ("term", "first", "second"),
    [("x", [0.3, 0.2], [0.2, 0.1]), ("log(x)", [6, 1.4], [3, 0.7]), ("sqrt(x)", [18, 8], [8, 2])],
)
def test_equal_differences_are_exactly_equal(term, first, second):
    values = ask("paired_t", pair_study(first, second, term=term))
    assert values["se"] == 0 and math.isnan(values["statistic"])


def test_a_wide_ball_is_recomputed_and_never_reported():
    def run(value):
        def solve(study, request):
            return Solution({"statistic": value()})

        return settle(METHODS["mcnemar"], solve, pair_study([1], [0]), Request(("statistic",)))

    before = ctx.prec
    assert run(lambda: arb(10) ** 200 + fmpq(1, 3) - 10**200).values == {"statistic": 1 / 3}
    assert run(lambda: arb(1, 1e-20)).state == "over_limit"
    assert ctx.prec == before


def test_past_a_size_it_says_so(monkeypatch):
    monkeypatch.setattr(max_sizes, "MAX_EXACT_WEIGHTS", 3)
    result = outcome("exact_odds_ratio", table_study((5, 6, 7, 8)))
    assert (result.state, result.values) == ("over_limit", {})
    assert "at most 3 " in result.reason
