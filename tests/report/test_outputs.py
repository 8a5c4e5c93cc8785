"""The files that programs read, and the console."""

import json
import math
import random
import shlex
import struct
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from report import runs

from concordant.audit.baseline import read_baseline
from concordant.audit.publish import publish
from concordant.audit.redact import shorten_paths, without_paths
from concordant.errors import InputError
from concordant.judge.verdict import judge
from concordant.report import causes, console
from concordant.report.run import JudgedRun
from concordant.spec.declarations import Declared, Deviation, Implementation
from concordant.spec.outcome import Outcome


def printed(evidence):
    return console.render(JudgedRun(evidence, judge(evidence)))


def console_words(evidence):
    return [line.split() for line in printed(evidence).splitlines()]


def test_numbers_round_trip(tmp_path):
    bits = random.Random(1).randbytes(8 * 100)
    numbers = [math.inf, -math.inf, math.nan, -0.0, 5e-324, *struct.unpack("100d", bits)]
    values = {f"x{n}": value for n, value in enumerate(numbers)}
    study = runs.dataset("d", {"clogit": {"z": values}}, Declared(), values)
    publish(runs.evidence(study), tmp_path / "out", {})
    read = {row["term"]: repr(float(row["value"])) for row in runs.rows_of(tmp_path / "out")}
    assert read == {term: repr(value) for term, value in values.items()}


def test_the_summary_counts_the_rows(failed):
    summary = json.loads((failed / "summary.json").read_text())
    statuses = [row["status"] for row in runs.rows_of(failed)]
    assert summary["counts"] == {status: statuses.count(status) for status in summary["counts"]}
    assert (summary["verdict"], summary["fingerprint"]) == ("fail", runs.PROVENANCE.fingerprint)
    assert summary["console"] == printed(runs.failing())
    assert "lecture mcnemar statistic: mine 0.210526" in (failed / "summary.md").read_text()


def test_the_console_shows_each_side_s_own_number():
    r = Outcome(values={**runs.PAIRS, "statistic": 0.5})
    words = console_words(runs.evidence(runs.answering(runs.lecture(), "R", "mcnemar", r)))
    assert ["McNemar's", "test:", "χ²", "0.4737", "0.4736842", "0.5", "0.4736842", "pass"] in words


def test_the_console_shows_a_study_s_estimates_and_that_r_gave_none():
    study = runs.answering(runs.study(), "R", "clogit", Outcome("failed", reason="R is missing"))
    words = console_words(runs.evidence(study, r="missing"))
    assert words[0] == ["Verdict:", "incomplete"]
    assert ["age:", "ci_high", "2.500", "not", "compared", "yes"] in words


# Each element's attributes and children. Jenkins' junit-10.xsd allows these, and needs no more.
JUNIT = {
    "testsuites": ("name tests failures errors", "testsuite"),
    "testsuite": ("name tests failures errors skipped", "testcase"),
    "testcase": ("name classname", "failure error skipped system-out"),
    **dict.fromkeys(("failure", "error", "skipped"), ("message", "")),
    "system-out": ("", ""),
}


@pytest.mark.parametrize(
    ("evidence", "failures", "errors", "skipped"),
    [
        (runs.passing(), 0, 0, 0),
        (runs.failing(), 3, 0, 0),
        (runs.failing(gating=False), 0, 0, 2),
        (runs.failing(deviations=(Deviation("by design", quantity="statistic"),)), 0, 0, 2),
        (runs.evidence(), 0, 1, 0),
        (runs.evidence(replace(runs.lecture(), planted={}), faults=runs.passing().faults), 0, 2, 0),
    ],
    ids=["pass", "fail", "surveyed", "accepted", "no checks", "survivor"],
)
def test_junit_is_green_only_for_a_pass(tmp_path, evidence, failures, errors, skipped):
    verdict = publish(evidence, tmp_path / "out", {}).verdict
    root = ElementTree.parse(tmp_path / "out" / "junit.xml").getroot()
    assert [int(root.get(n)) for n in ("failures", "errors")] == [failures, errors]
    assert sum(int(suite.get("skipped")) for suite in root) == skipped
    assert (failures + errors == 0) == (verdict == "pass")
    for element in root.iter():
        attributes, children = JUNIT[element.tag]
        assert set(element.attrib) == set(attributes.split())
        assert {child.tag for child in element} <= set(children.split())


def test_a_baseline_shows_what_changed(tmp_path, failed):
    baseline = read_baseline(failed)
    assert judge(replace(runs.failing(), baseline=baseline)).changes == ()
    publish(replace(runs.passing(), baseline=baseline), tmp_path / "out", {})
    for name in ("summary.md", "junit.xml", "report.html"):
        text = (tmp_path / "out" / name).read_text()
        assert "vanished" in text
        assert "0.210526" in text
        assert "lecture / mcnemar / odds_ratio / mine / oracle" in text or name != "junit.xml"
        assert "the baseline “results” (verdict fail" in text or name == "junit.xml"


def test_an_edited_or_partial_baseline_is_refused(copy):
    (copy / "checks.csv").write_text("dataset\n")
    with pytest.raises(InputError, match="was changed"):
        read_baseline(copy)
    (copy / "checks.csv").unlink()
    with pytest.raises(InputError, match=r"no checks\.csv"):
        read_baseline(copy)


def test_no_absolute_path_is_published(tmp_path):
    home = "/home/someone/secret trial"
    base = runs.failing(path=f"{home}/mine.py", python=f"{home}/bin/python", directory=f"{home}/x")
    crash = Outcome("failed", reason=f'File "{home}/mine.py", line 3', warnings=(f"{home}/a.py:1",))
    data = replace(
        runs.answering(runs.lecture(), "mine", "mcnemar", crash), reproduce=f"c {home}/d"
    )
    provenance = replace(base.provenance, command=f"concordant run --out '{home}/out'")
    evidence = replace(base, datasets=(data,), provenance=provenance)
    publish(evidence, tmp_path / "out", {}, judge(evidence))
    for file in (tmp_path / "out").iterdir():
        assert b"someone" not in file.read_bytes()
        assert b"secret" not in file.read_bytes()
    assert 'File "mine.py", line 3' in [row["reason"] for row in runs.rows_of(tmp_path / "out")]


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("run --config /a/b/c.yaml --out=/d/e", "run --config c.yaml --out=e"),
        ("check /a/b.csv --out out/x", "check b.csv --out out/x"),
        ("cp /a/b /c/d", "cp b d"),
        ("run --out /home/me/results/", "run --out results/"),
        ("a / b / c, 1/2/3, mg/dl/h and 'a'/'b'/'c'", None),
        ("https://example.org/a/b and ../up/one", None),
    ],
)
def test_only_absolute_paths_are_shortened(text, short):
    assert shorten_paths(text) == (short or text)


@pytest.mark.parametrize("term", ["I(`weight kg`/h/h)", "I(w /h) + I(x/2)"])
def test_a_published_command_keeps_the_divisions_of_its_formula(term):
    command = shlex.join(["concordant", "check", "a.csv", f"y ~ {term} + strata(s)"])
    base, data = runs.failing(), replace(runs.lecture(), reproduce=command)
    provenance = replace(base.provenance, command=command)
    published = without_paths(replace(base, datasets=(data,), provenance=provenance))
    assert published.provenance.command == published.datasets[0].reproduce == command


def test_a_table_s_printed_value_is_not_shown_as_the_witness_s():
    table = Outcome(values={"odds_ratio": 1.5}, printed={"odds_ratio": {"": "1.50"}})
    data = runs.answering(runs.lecture(), "sas", "mcnemar", table)
    evidence = runs.evidence(data, implementations=(Implementation("sas", "results"),))
    row = ["mcnemar", "odds_ratio", "1.50", "1.375", "1.375", "1.375", "WRONG"]
    assert row in console_words(evidence)
    (cause,) = JudgedRun(evidence, judge(evidence)).causes
    assert "odds_ratio: sas 1.50, oracle 1.375" in causes.examples(cause)[0]


def test_one_method_s_many_failures_do_not_bury_another_s():
    crash = Outcome("failed", reason="it crashed")
    many = [runs.answering(runs.study(f"s{n}"), "concordant", "clogit", crash) for n in range(30)]
    last = runs.dataset("last", {"mcnemar": runs.PAIRS}, Declared())
    evidence = runs.evidence(*many, runs.answering(last, "concordant", "mcnemar", crash))
    assert "last mcnemar all: concordant; it crashed" in printed(evidence)
