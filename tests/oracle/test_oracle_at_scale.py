"""What lets the oracle judge large studies changes no answer, and its error bound is real."""

import math
from dataclasses import replace

import numpy as np
import pytest
from by_name import METHODS, requests_for, run_oracle
from flint import arb, ctx, fmpq, fmpz_mat
from oracle.asking import ask, close, pair_study, table_study

from concordant.exact import newton, precision, separation, strata
from concordant.exact.arithmetic import balls, widened
from concordant.exact.columns import as_written, columns_by_term, read_column
from concordant.exact.error_bound import around_maximum
from concordant.exact.precision import Imprecise
from concordant.exact.whole_numbers import Table
from concordant.interruption import TimeIsUp
from concordant.methods.clogit import after_oracle, oracle
from concordant.runners import builtin
from concordant.study.build import build_study


def drawn(seed, sets, size, cases, more="", **roles):
    random = np.random.default_rng(seed)
    rows = sets * size
    columns = {
        "y": (np.arange(rows) % size < cases).astype(int),
        "s": np.arange(rows) // size,
        "a": random.normal(size=rows),
        "b": random.integers(0, 2, rows),
        "t": random.uniform(1, 9, rows).round(1),
        "rare": (np.arange(rows) == rows - 1).astype(int),
        "site": random.integers(0, 5, rows),
        "w": random.uniform(1, 2, rows).round(2),
        "n": random.integers(1, 400, rows),
    }
    return build_study(f"y ~ a + b {more} + strata(s)", columns, **roles)


def solved(study, bits, **options):
    request = requests_for(study, ["clogit"], **options)["clogit"]
    asked = tuple(name for name in request.quantities if not name.startswith("profile"))
    with ctx.workprec(bits):
        values = oracle.solve(study, replace(request, quantities=asked)).values
    by_term = {n: values[n] if isinstance(values[n], dict) else {"": values[n]} for n in asked}
    return {(name, term): each for name in asked for term, each in by_term[name].items()}


@pytest.mark.parametrize(
    ("shape", "more", "roles", "options"),
    [
        ((20, 3, 1), "+ log(t)", {}, {"diagnostics": True}),
        ((8, 7, 3), "+ offset(log(t))", {}, {}),
        ((2, 6, 3), "", {"count": "n"}, {}),
        ((15, 3, 1), "+ rare", {}, {}),
        ((10, 5, 2), "+ cluster(site)", {"weights": "w"}, {"ties": "efron"}),
        ((3, 6, 3), "", {"count": "n", "weights": "w"}, {"ties": "efron"}),
        ((10, 5, 2), "", {"weights": "w"}, {"ties": "breslow"}),
    ],
)
def test_pairs_of_doubles_hold_what_flint_gives(shape, more, roles, options):
    study = drawn(1, *shape, more, **roles)
    quick, slow = (solved(study, bits, **options) for bits in (precision.QUICK_BITS, 256))
    assert quick.keys() == slow.keys()
    for place, value in slow.items():
        if isinstance(value, arb):
            assert quick[place].overlaps(value), place
            assert quick[place].rad() < 1e-18 * (1 + abs(value)), place
        else:
            assert repr(quick[place]) == repr(value), place


def test_a_large_study_gives_the_same_doubles_by_either_route(monkeypatch):
    study = drawn(2, 5, 5, 2)
    request = requests_for(study, ["clogit"], firth=True)["clogit"]
    request = replace(request, quantities=("coef", "se", "loglik", "lr_p_value"))
    slow = run_oracle("clogit", study, request).values
    monkeypatch.setattr(oracle, "_MAX_WORK_IN_FLINT", 0)
    monkeypatch.setattr(precision, "BITS", (2,))  # so that a second attempt would fail
    quick = run_oracle("clogit", study, request).values
    assert quick == {name: close(value, 3e-16) for name, value in slow.items()}


def likelihood_of(study, ties="exact"):
    columns = [column for term in columns_by_term(study) for column in term]
    return oracle._Model(study, columns, ties).likelihood


@pytest.mark.parametrize(("cases", "ties"), [(1, "exact"), (3, "exact"), (3, "efron")])
@pytest.mark.parametrize("miss", [1e-4, 1e-9])
def test_the_bound_from_a_rough_point_holds_the_maximum(cases, ties, miss):
    with ctx.workprec(256):
        likelihood = likelihood_of(drawn(3, 12, 6, cases), ties)
        best = newton.maximum(likelihood, tolerance=1e-50)
        rough = likelihood.at(best.beta + balls(np.array([miss, -miss])))
        bounded = around_maximum(likelihood, rough)
        for name in ("beta", "loglik", "information", "covariance"):
            wide, true, near = (np.ravel(getattr(p, name)) for p in (bounded, best, rough))
            assert all(ball.contains(value) for ball, value in zip(wide, true, strict=True))
            assert not any(ball.overlaps(value) for ball, value in zip(near, true, strict=True))
        true = likelihood.chances(best)
        assert all(ball.contains(true[row]) for row, ball in likelihood.chances(bounded).items())
        assert all(ball.rad() < 100 * miss for ball in bounded.beta)


def test_no_bound_is_given_where_there_is_no_maximum():
    with ctx.workprec(256), pytest.raises(Imprecise):
        likelihood = likelihood_of(table_study((3, 0, 0, 3)))
        around_maximum(likelihood, likelihood.at(balls(np.array([120.0]))))


def test_a_robust_covariance_is_called_singular_only_if_that_is_proved():
    scores = np.random.default_rng(0).integers(-9, 10, (62, 60)).cumsum(axis=1)
    naive = balls(np.eye(60))

    def robust(clusters, doubt):
        return widened(balls(scores[:clusters].T @ scores[:clusters]), arb(doubt))

    with ctx.workprec(precision.QUICK_BITS):
        assert after_oracle.unless_singular(robust(62, 1e-9), naive) is not None
        assert after_oracle.unless_singular(robust(59, 1e-25), naive) is None
        with pytest.raises(Imprecise):
            after_oracle.unless_singular(robust(59, 1e-9), naive)


@pytest.mark.parametrize("seed", range(8))
def test_doubles_only_shorten_the_search_for_separation(monkeypatch, seed):
    random = np.random.default_rng(seed)
    columns = {"y": [1, 0, 0] * 14, "s": np.arange(42) // 3, "x": random.normal(size=42)}
    columns["f"] = (random.random(42) ** 2 * 9).astype(int)
    study = build_study("y ~ x + factor(f) + strata(s)", columns)
    request = replace(requests_for(study, ["clogit"])["clogit"], quantities=("coef", "loglik"))
    found = []
    for least in (0, math.inf):
        monkeypatch.setattr(separation, "_MIN_WORK_FOR_DOUBLES", least)
        found.append(run_oracle("clogit", study, request).values)
    assert repr(found[0]) == repr(found[1]) and "inf" in repr(found[0])


def test_rows_that_share_a_fingerprint_are_still_compared(monkeypatch):
    study = drawn(4, 12, 4, 2)
    request = replace(requests_for(study, ["clogit"])["clogit"], quantities=("coef", "loglik"))
    expected = run_oracle("clogit", study, request).values
    monkeypatch.setattr(strata, "_fingerprints", lambda *t: np.zeros(len(t[0]), np.uint64))
    assert run_oracle("clogit", study, request).values == expected


def test_a_column_is_read_as_each_of_its_values_is():
    random = np.random.default_rng(5)
    sizes = random.normal(size=900) * 10.0 ** random.integers(-12, 19, 900)
    edges = [np.nextafter(10.0**power, side) for power in range(-9, 17) for side in (0, np.inf)]
    values = [float(f"{v:.{digits}g}") for v in (*sizes, *edges) for digits in (3, 15, 16, 17)]
    column = read_column("x", np.array([0.0, 999.999999999999, *values]))
    read = [fmpq(top, column.denominator) for top in column.numerators]
    assert read == [as_written(value) for value in (0.0, 999.999999999999, *values)]


@pytest.mark.parametrize("rows", [3, 9000])
def test_a_table_of_digits_is_exact(rows):
    random = np.random.default_rng(6)
    narrow = random.integers(0, 2**62, rows)
    exact = np.column_stack([narrow.astype(object) ** 2, narrow % 2, narrow])
    table, weights = Table.of([exact[:, 0], narrow % 2, narrow], rows), np.arange(rows) - 5
    matrix = fmpz_mat(exact.tolist())
    assert (table.integers() == exact).all()
    assert table.gram() == matrix.transpose() * matrix
    assert table.totals(weights) == (weights.astype(object) @ exact).tolist()


def test_past_its_time_the_oracle_says_how_to_give_it_more():
    study = drawn(7, 2000, 20, 8)
    request = requests_for(study, ["clogit"])["clogit"]
    outcome = builtin.run_oracle(METHODS["clogit"], study, request, 0.001)
    assert (outcome.state, outcome.values) == ("over_limit", {})
    assert "0.001 seconds" in outcome.reason and "--oracle-time-limit" in outcome.reason


def test_profile_limits_are_skipped_alone_if_time_runs_out_in_them(monkeypatch):
    def late(*_):
        raise TimeIsUp("no time")

    monkeypatch.setattr(newton, "profile_point", late)
    study = table_study((5, 6, 7, 8))
    result = run_oracle("clogit", study, requests_for(study, ["clogit"])["clogit"])
    assert result.skipped == {"profile_ci_low": "no time", "profile_ci_high": "no time"}
    assert "coef" in result.values and result.skipped.keys().isdisjoint(result.values)


def test_differences_whose_range_passes_63_bits():
    study = pair_study([4e18, -4e18, 4e18], [-4e18, 4e18, -4e18])
    assert ask("paired_t", study, only=("statistic",)) == {"statistic": 0.5}
