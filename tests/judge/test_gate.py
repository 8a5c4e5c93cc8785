"""A library's gate: its causes of failure, its coverage, its known failures and its baseline."""

import json
import math
import random
from dataclasses import replace
from functools import cache

import pytest
from by_name import METHODS, planted_faults, run_fault, run_oracle, run_own
from judged import corpus, evidence, measured, theirs, with_outcome, with_plugin
from scipy import special

from concordant.audit.publish import publish
from concordant.audit.verify import verify
from concordant.cli.accept import accept, accepted
from concordant.errors import InputError
from concordant.judge.baseline import as_baseline
from concordant.judge.verdict import judge
from concordant.plan.config import config_from
from concordant.plan.known_failures import as_text, read_known_failures
from concordant.plan.loading import load_dataset
from concordant.report import console, summary
from concordant.report.run import JudgedRun
from concordant.runners.external import open_implementation
from concordant.runners.external.function import run_function
from concordant.spec.declarations import Declared, Deviation, Implementation, KnownCause
from concordant.spec.evidence import Baseline, DatasetEvidence, FaultDeclaration, Height
from concordant.spec.outcome import Outcome
from concordant.testing import corpus_test

NAMES = (
    "approval_survey", "bentur_airway", "binomial_equal_discordant_counts", "binomial_far_tail",
    "childhood_colds", "decongestant_use", "endometrial_pairs.oestrogen", "jick_coffee",
    "lecture26_trial", "mcnemar_far_tail",
)  # fmt: skip
FAULTS = [f for method, f in planted_faults() if method == "mcnemar" and "zero" not in f.name]


@cache
def studies():
    """McNemar's test on a few datasets, with the oracle as the only witness."""
    found = []
    for name in NAMES:
        loaded = load_dataset(replace(corpus()[name], methods=("mcnemar",)), METHODS)
        job = "mcnemar", loaded.study, loaded.requests["mcnemar"]
        answers = {
            "concordant": run_own(*job),
            "oracle": run_oracle(*job),
            "R": Outcome("over_limit"),
        }
        outcomes = {runner: {"mcnemar": outcome} for runner, outcome in answers.items()}
        planted = {fault.name: run_fault(fault, *job) for fault in FAULTS}
        facts = name, Declared(kind="real"), "", loaded.description, "", loaded.requests
        found.append((DatasetEvidence(*facts, outcomes, planted), loaded.study))
    return found


def library(change=lambda values, b, c: {}):
    """A right implementation, but for what `change` returns."""

    def mcnemar(table):
        b, c = float(table[0, 1]), float(table[1, 0])
        if not b + c:
            raise ValueError("no pair is discordant")
        statistic = (b - c) ** 2 / (b + c)
        values = {"statistic": statistic, "p_value": special.chdtrc(1, statistic)}
        values["odds_ratio"] = b / c if c else math.inf
        return values | change(values, b, c)

    return mcnemar


def run_of(function, earlier=None, only=NAMES, **declared):
    datasets = []
    for dataset, study in (each for each in studies() if each[0].name in only):
        outcome = run_function(
            function, METHODS["mcnemar"], study, dataset.requests["mcnemar"], public=True
        )
        datasets.append(
            replace(dataset, outcomes=dataset.outcomes | {"theirs": {"mcnemar": outcome}})
        )
    whole = evidence(
        *datasets,
        implementations=theirs(**declared),
        faults=tuple(FaultDeclaration(f.name, "mcnemar", f.description) for f in FAULTS),
        selected=() if only is NAMES else only,
        baseline=earlier and Baseline(tuple(map(as_baseline, earlier.judgement.checks))),
    )
    return JudgedRun(whole, judge(whole))


def known_from(run, before=()):
    return accepted(run.evidence, {"theirs": before} if before else {})["theirs"]


def verdict(function, **declared):
    return run_of(function, **declared).judgement.verdict


def no_tails(values, b, c):
    return {"p_value": 1 - special.chdtr(1, values["statistic"])}


def noise(size, seed=0):
    def change(values, b, c):
        draw = random.Random(f"{seed} {b} {c}")
        return {name: value * (1 + draw.uniform(-size, size)) for name, value in values.items()}

    return change


def gross(values, b, c):
    return {"statistic": -5.0, "p_value": 0.9} if values["statistic"] > 1000 else {}


def both(*changes):
    return lambda *given: {k: v for change in changes for k, v in change(*given).items()}


def declines(table):
    if table.sum() > 40:
        raise NotImplementedError("too large")
    return library()(table)


def test_causes_come_gravest_first_each_with_its_smallest_dataset():
    run = run_of(library(both(noise(1e-6), gross)))
    first, second = json.loads(summary.as_json(run))["causes"]
    assert (first["symptom"], second["symptom"]) == ("wrong", "imprecise")
    assert first["count"] + second["count"] == run.totals["fail"]
    sizes = {name: run.datasets[name].description.subjects for name in second["datasets"]}
    assert sizes[second["smallest_dataset"]] == min(sizes.values())
    for text in (console.render(run), summary.as_markdown(run).decode()):
        assert text.index("wrong values") < text.index("too few correct digits")


def corrected(values, b, c):
    statistic = max(abs(b - c) - 1, 0) ** 2 / (b + c)
    return {"statistic": statistic, "p_value": special.chdtrc(1, statistic)}


@pytest.mark.parametrize(
    ("change", "titles"),
    [
        (no_tails, ["1 − cdf"]),
        (corrected, ["continuity correction"]),
        (both(corrected, lambda v, b, c: {"odds_ratio": c / b}), ["continuity", "swapped"]),
        (lambda v, b, c: {"statistic": v["statistic"] * (1 + 1 / (b + c))}, ["wrong values"]),
        # One value that looks like a slip is a coincidence, if larger studies are right.
        (lambda v, b, c: {"odds_ratio": c / b} if b == 11 else {}, ["wrong values"]),
        (lambda v, b, c: {"statistic": [][0]}, ["raises IndexError"]),
    ],
)
def test_a_cause_fits_all_the_evidence(change, titles):
    run = run_of(library(change))
    assert len(run.causes) == len(titles)
    assert all(any(words in cause.title for cause in run.causes) for words in titles)
    assert len({check.diagnosis.rpartition(",")[2] for check in run.checks} - {""}) <= len(titles)


@pytest.mark.parametrize("thin", [declines, lambda table: {"pairs_both": table[0, 0]}])
def test_almost_nothing_is_incomplete_until_it_is_accepted(thin):
    run = run_of(thin)
    assert run.judgement.verdict == "incomplete"
    after = run_of(thin, known_failures=known_from(run)).judgement
    assert (after.verdict, len(after.departures)) == ("pass", 1)


def test_accepted_coverage_may_not_shrink():
    def declines_more(table):
        return declines(table * (1 if table[0, 1] == 11 else 100))

    assert verdict(declines_more, known_failures=known_from(run_of(declines))) == "incomplete"


def test_the_verdict_line_gives_the_implementation_s_own_coverage():
    line = console.render(run_of(library(), only=NAMES[:2])).splitlines()[0]
    assert line == "Verdict: pass (theirs: 6 checks, 1 of 1 method, 2 of their 2 datasets)"


@pytest.mark.parametrize("name", ["mcnemars", "mcnemar_test", "McNemar"])
def test_a_misspelt_function_is_pointed_out(tmp_path, name):
    (tmp_path / "mine.py").write_text(f"def paired_t(a, b): pass\ndef {name}(table): pass")
    dataset, study = studies()[0]
    with open_implementation(Implementation("m", path=str(tmp_path / "mine.py")), METHODS) as mine:
        outcome = mine.run(METHODS["mcnemar"], study, dataset.requests["mcnemar"])
    dataset = replace(dataset, outcomes=dataset.outcomes | {"theirs": {"mcnemar": outcome}})
    notes = judge(evidence(dataset, implementations=theirs())).notes
    assert f"theirs has an unknown function '{name}'; did you mean 'mcnemar'?" in notes


def test_errors_are_quoted_in_full_on_public_data_only():
    def broken(table):
        raise KeyError(f"{table[0, 1]} pairs, see /home/someone/secret project/notes.txt")

    dataset, study = studies()[NAMES.index("lecture26_trial")]
    private = run_function(broken, METHODS["mcnemar"], study, dataset.requests["mcnemar"])
    assert (private.traceback, "11" in private.reason) == ("", False)
    text = console.render(run_of(broken, only=("lecture26_trial",)))
    assert "KeyError: '11 pairs, see notes.txt'" in text
    assert 'File "test_gate.py", line' in text
    assert "/" not in text


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (no_tails, no_tails, "pass"),
        (no_tails, both(no_tails, gross), "fail"),
        (no_tails, lambda v, b, c: {"p_value": 0.9} if v["p_value"] < 1e-200 else {}, "fail"),
        (noise(1e-6), noise(1e-6, seed=1), "pass"),
        (noise(1e-6), noise(1e-4), "fail"),
        (
            lambda v, b, c: {"z": 1.1 * (b - c) / (b + c) ** 0.5},
            lambda v, b, c: {"z": 1.2 * (b - c) / (b + c) ** 0.5},
            "fail",
        ),
        (lambda v, b, c: {} if b != 11 else [][0], lambda v, b, c: {} if b != 11 else v[0], "fail"),
    ],
)
def test_known_failures_pin_how_wrong_each_is(before, after, expected):
    run = run_of(library(before))
    known = known_from(run)
    assert (run.judgement.verdict, verdict(library(before), known_failures=known)) == (
        "fail",
        "pass",
    )
    assert verdict(library(after), known_failures=known) == expected


def test_a_fixed_failure_is_reported_and_one_that_was_not_run_is_kept():
    known = known_from(run_of(library(no_tails)))
    assert any("is fixed" in n for n in run_of(library(), known_failures=known).judgement.notes)
    part = run_of(library(no_tails), only=("lecture26_trial",), known_failures=known)
    assert not any("is fixed" in note for note in part.judgement.notes)
    assert known_from(part, known) == known
    assert known_from(run_of(library()), known) == ()


def test_known_failures_hold_however_far_a_machine_climbs():
    whole = run_of(library(no_tails)).evidence
    rungs = [replace(d, height=Height("pairs", d.description.strata)) for d in whole.datasets]
    fast = replace(whole, datasets=tuple(rungs), faults=())
    top = with_outcome(rungs[-1], "theirs", "mcnemar", Outcome("over_limit", reason="too slow"))
    slow = replace(fast, datasets=(*rungs[:-1], top))
    for accepted_on, judged_on in ((slow, fast), (fast, slow)):
        known = accepted(accepted_on, {})["theirs"]
        judgement = judge(replace(judged_on, implementations=theirs(known_failures=known)))
        assert not [check for check in judgement.checks if check.effect == "fail"]
    assert accepted(slow, {"theirs": known})["theirs"] == known


def test_accept_keeps_what_people_wrote_and_stands_beside_the_verdict(tmp_path):
    file, results = tmp_path / "known.yaml", tmp_path / "results"
    publish(run_of(library(no_tails)).evidence, results, {})
    assert accept(results, file)[-1].endswith("verdict is pass.")
    written = file.read_text().replace('reason: ""', 'reason: "see #12: tails"  # ask upstream')
    file.write_text(written)
    accept(results, file)
    assert file.read_text() == written

    worse = library(both(no_tails, lambda v, b, c: {"odds_ratio": 7.0} if b == 11 else {}))
    after = read_known_failures(file)["theirs"]
    file.write_text(as_text({"theirs": known_from(run_of(worse), after)}, written))
    assert file.read_text().count("# ask upstream") == 1
    run = run_of(worse, known_failures=read_known_failures(file)["theirs"])
    assert "accepted failures)" in console.render(run).splitlines()[0]
    assert "see #12: tails" in console.render(run)
    publish(run.evidence, results, {})
    assert (verify(results).verdict, verify(results).problems) == ("pass", ())

    file.write_text("datasets: {}")
    with pytest.raises(InputError):
        accept(results, file)
    assert file.read_text() == "datasets: {}"


@pytest.mark.parametrize("text", ["null", "a: b, [c] # d", "1e5", "é 日本\n'\"", "- x", "~", "no"])
def test_any_text_survives_the_file(tmp_path, text):
    known = {text: (KnownCause("mcnemar", text, text, {}, {text: {text: (2e-7, "tail")}}, ()),)}
    (tmp_path / "known.yaml").write_text(as_text(known))
    assert read_known_failures(tmp_path / "known.yaml") == known


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format: 2", "upgrade concordant"),
        ("format: 1\nknown_failures: {a: [{method: m, cause: c, anywhere: {se: inf}}]}", "finite"),
        ("format: 1\nknown_failures: {a: [{method: m, cause: c, reson: r}]}", "mean 'reason'"),
        ("format: 1\nknown_failures: {a: [], b: []}", "is about a, b, and not mine"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    (tmp_path / "known.yaml").write_text(text)
    keys = {"implementations": {"mine": {"path": "mine.py", "known_failures": "known.yaml"}}}
    with pytest.raises(InputError, match=message):
        config_from(keys, tmp_path, "config")


def test_a_deviation_excuses_no_gross_error_and_accept_takes_over_its_reason():
    declared = {"deviations": (Deviation("tails stop at 1e-16"),)}
    assert verdict(library(no_tails), **declared) == "pass"
    assert verdict(library(corrected), **declared) == "pass"
    run = run_of(library(gross), **declared)
    assert run.judgement.verdict == "fail"
    assert {cause.reason for cause in known_from(run)} == {"tails stop at 1e-16"}


def test_pytest_shares_the_file(tmp_path):
    file = tmp_path / "known.yaml"
    file.write_text(as_text({"theirs": known_from(run_of(library(no_tails)))}))

    def far_tail(change, **declared):
        test = corpus_test(library(change), **declared)
        cases = test.pytestmark[0].args[1]
        test(next(case for case in cases if case.dataset.name == "mcnemar_far_tail"))

    with pytest.raises(pytest.xfail.Exception):
        far_tail(no_tails, known_failures=file)
    for declared in ({"known_failures": file}, {"deviations": [Deviation("tails")]}):
        with pytest.raises(pytest.fail.Exception, match=r"p_value = 0\.9"):
            far_tail(gross, **declared)


@pytest.mark.parametrize(
    ("digits", "expected"),
    [
        ({"mcnemar.odds_ratio": "5"}, "pass"),
        ({"mcnemar": "5"}, "pass"),
        ({"default": "5", "mcnemar.odds_ratio": "7"}, "fail"),
        ({"mcnemar.statistic": "5", "cmh": "5"}, "fail"),
    ],
)
def test_digits_by_method_and_quantity(tmp_path, digits, expected):
    keys = {"implementations": {"mine": {"path": "mine.py", "digits": digits}}}
    (mine,) = config_from(keys, tmp_path, "config").implementations
    rounded = library(lambda v, b, c: {"odds_ratio": v["odds_ratio"] * (1 + 1e-6)})
    assert verdict(rounded, digits=mine.digits) == expected


def test_a_baseline_tells_a_real_loss_from_rounding():
    before = run_of(library(noise(1e-7)), digits=3)

    def changes(change):
        return {each.kind for each in run_of(library(change), before, digits=3).changes}

    assert not any(changes(noise(1e-7, seed)) for seed in range(1, 11))
    assert changes(noise(3e-6)) == {"digits lost"}
    one = both(noise(1e-7), lambda v, b, c: {"odds_ratio": 1.3751} if b == 11 else {})
    assert changes(one) == {"digits lost"}


def test_a_p_value_known_to_be_too_large_may_not_collapse():
    def scaled(by):
        return library(lambda values, b, c: {"p_value": values["p_value"] * by})

    only = ("lecture26_trial",)
    known = known_from(run_of(scaled(3), only=only))

    def failing(by):
        checks = run_of(scaled(by), only=only, known_failures=known).judgement.checks
        return {check.quantity for check in checks if check.effect == "fail"}

    assert not failing(3)
    assert failing(1e-6) == failing(0) == {"p_value"}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ((3, 1), (3, 1), "pass"),
        ((-1, 0.5), (-1, 0.5), "pass"),
        ((3, 1), (2, 1 + 1e-6), "pass"),
        ((3, 1), (-1, 1), "fail"),
        ((0.5, 1), (1.5, 1), "fail"),
        ((3, 1), (3, 2), "fail"),
        ((3, 1.2), (3, 3), "fail"),
    ],
)
def test_a_pin_holds_one_term_on_one_side(tmp_path, before, after, expected):
    study = measured("infertility")

    def scaled(factors, **declared):
        right = study.outcomes["oracle"]["clogit"].values["coef"]
        coef = {term: right[term] * by for term, by in zip(right, factors, strict=True)}
        bare = replace(study, declared=replace(study.declared, published=()))
        given = with_plugin(bare, "clogit", Outcome(values={"coef": coef}))
        right_too = with_plugin(
            replace(bare, name="right"), "clogit", Outcome(values={"coef": right})
        )
        return evidence(given, right_too, implementations=theirs(**declared))

    (tmp_path / "known.yaml").write_text(as_text(accepted(scaled(before), {})))
    known = read_known_failures(tmp_path / "known.yaml")["theirs"]
    assert judge(scaled(after, known_failures=known)).verdict == expected
