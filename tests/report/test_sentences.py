"""What the report says of a run is true of that run."""

import math
from dataclasses import replace

import pytest
from by_name import DEFINITIONS
from report import runs

from concordant.judge.verdict import judge
from concordant.report.files import build_document
from concordant.report.run import JudgedRun
from concordant.spec.declarations import Declared, Implementation
from concordant.spec.outcome import Outcome


def said(evidence):
    return repr(build_document(JudgedRun(evidence, judge(evidence)), "0" * 64))


def users_method(python, r):
    """A run of one method of the user's, with no oracle."""
    method = replace(DEFINITIONS["mcnemar"], owner="mine", oracle="none", identities=())
    data = runs.dataset("trial", {"mcnemar": runs.PAIRS}, Declared())
    return runs.evidence(
        replace(data, outcomes={"mine": {"mcnemar": python}, "R": {"mcnemar": r}}),
        methods={"mcnemar": method},
        implementations=(Implementation("mine"),),
    )


@pytest.mark.parametrize("state", ["ok", "no_answer"])
def test_a_users_method_does_not_pass_on_no_numbers(state):
    nothing = Outcome(values=dict.fromkeys(runs.PAIRS, math.nan))
    python = nothing if state == "ok" else Outcome("no_answer")
    assert judge(users_method(python, nothing)).verdict == "incomplete"
    some = Outcome(values=runs.PAIRS | {"odds_ratio": math.nan})
    assert judge(users_method(some, some)).verdict == "pass"


def test_a_users_method_is_not_blamed_for_r_or_a_lost_job():
    given, stopped = Outcome(values=runs.PAIRS), Outcome("failed", reason="it stopped")
    assert "does not provide" not in said(users_method(given, stopped))
    assert "does not provide" not in said(users_method(Outcome("lost"), given))
    assert "does not provide" in said(users_method(Outcome("not_provided"), given))


def test_a_users_r_function_is_not_called_a_routine():
    r = Outcome(values=runs.PAIRS, origins=dict.fromkeys(runs.PAIRS, "routine"))
    text = said(users_method(Outcome(values=runs.PAIRS), r))
    assert "R function returned" in text
    assert "routine returned" not in text and "high-precision oracle" not in text


@pytest.mark.parametrize("r", ["missing", "recorded"])
def test_nothing_is_said_to_be_from_an_r_that_never_saw_the_study(r):
    claims = ("limits, beside R", "Where R reads a file")
    assert all(claim in said(runs.evidence(runs.study())) for claim in claims)
    study = runs.answering(runs.study(), "R", "clogit", Outcome("failed", reason="R is missing"))
    text = said(runs.evidence(study, r=r))
    assert not any(claim in text for claim in (*claims, "A published figure is compared"))
    assert "The reading was not compared: R gave none." in text
    assert ("none for the studies supplied" in text) == (r == "recorded")


def test_r_is_not_said_to_differ_where_it_gave_no_answer():
    study = runs.answering(runs.study(), "R", "clogit", Outcome("no_answer"))
    text = said(runs.evidence(runs.answering(study, "oracle", "clogit", Outcome("over_limit"))))
    assert "gives no answer on" in text and "differs on" not in text


def test_a_dataset_whose_job_was_lost_is_not_called_refused():
    lost = replace(runs.study(), description=None, requests={}, outcomes={})
    text = said(runs.evidence(lost))
    assert "its job was lost" in text and "Refused" not in text
