"""The first page and the console answer what their reader came for. The numbers are real."""

import json
from dataclasses import replace

import pytest
from by_name import DEFINITIONS
from judged import evidence, measured, theirs, true, with_outcome, with_plugin, with_values

from concordant.judge import witnesses
from concordant.judge.baseline import as_baseline
from concordant.judge.verdict import judge
from concordant.report import console, summary
from concordant.report.files import build_document
from concordant.report.model import Heading, Mark, Plot, Table
from concordant.report.r_faults import r_causes
from concordant.report.run import JudgedRun
from concordant.spec.declarations import Declared, Deviation, Figure
from concordant.spec.evidence import Baseline
from concordant.spec.outcome import Outcome
from concordant.spec.reading import Aspect, ReadingCheck

LECTURE, SETS, SEPARATED = "lecture26_trial", "endometrial_sets", "clogit_complete_separation"


def study(name):
    return replace(measured(name), declared=Declared())


def run_of(*datasets, **changes):
    whole = evidence(*datasets, **changes)
    return JudgedRun(whole, judge(whole))


def section(run, anchor="summary"):
    (found,) = (s for s in build_document(run, "0" * 64).sections if s.anchor == anchor)
    return found.blocks


def table_under(blocks, heading):
    start = next(n for n, b in enumerate(blocks) if isinstance(b, Heading) and heading in b.text)
    return next(block for block in blocks[start:] if isinstance(block, Table))


def texts(table):
    rows = [[cell if isinstance(cell, str) else cell.text for cell in row] for row in table.rows]
    return [[column.title for column in table.columns], *rows]


def words(run):
    return [line.split() for line in console.render(run).splitlines()]


def banner(run):
    return " ".join(section(run)[0].lines)


def test_a_study_leads_with_the_table_of_a_paper_then_its_reading_and_r_s_call():
    run = run_of(study("infertility"))
    blocks = section(run)
    assert [b.text for b in blocks if isinstance(b, Heading)][:3] == [
        "The study: infertility",
        "How the file was read",
        "What R ran",
    ]
    # As R's own example prints them.
    assert texts(blocks[2]) == [
        ["Term", "Odds ratio", "95% limits", "p-value", "R agrees?", "Oracle agrees?"],
        ["Conditional logistic regression (clogit)"],
        ["spontaneous", "7.285", "3.651 to 14.54", "1.755e-08", "yes", "yes"],
        ["induced", "4.092", "2.018 to 8.298", "9.376e-05", "yes", "yes"],
    ]
    assert ["induced", "4.092", "2.018", "to", "8.298", "9.376e-05", "yes", "yes"] in words(run)
    for shown in (repr(blocks), console.render(run)):
        assert "clogit(case ~ spontaneous + induced + strata(stratum), data," in shown


@pytest.mark.parametrize(
    ("name", "method", "call"),
    [
        ("generated_sampled_sets.efron", "clogit", 'method = "efron"'),
        (SETS, "exact_odds_ratio", "mantelhaen.test(counts, exact = TRUE, conf.level = 0.95)"),
    ],
)
def test_the_first_call_shown_is_the_one_behind_the_estimate(name, method, call):
    assert call in measured(name).outcomes["R"][method].calls[0]


def test_every_line_names_quantities_of_its_method():
    for method in DEFINITIONS.values():
        assert method.lines, method.name
        for line in method.lines:
            assert len({method.quantities[name].per for name in line.quantities}) == 1


def test_a_documented_tolerance_is_not_called_wrong():
    run = run_of(study(SETS))
    *_, exact, remark = texts(table_under(section(run), "The study"))
    assert exact[1:3] + exact[4:] == ["7.955", "3.431 to 21.55", "within tolerance", "yes"]
    assert remark[0].startswith("R gives 7.953, limits 3.431 to 21.54")
    counts = json.loads(summary.as_json(run))
    assert counts["reference_faults"] == {"tolerance": 6, "r_wrong": 0, "erratum": 0}
    assert counts["counts"]["reference_fault"] == 6
    assert "wrong" not in banner(run) + console.render(run)
    assert "uniroot" in repr(section(run, "findings"))


def with_r_s_odds_ratio(factor, tolerance=None):
    data = study(SETS)
    r = data.outcomes["R"]["exact_odds_ratio"]
    value = true(data, "exact_odds_ratio", "odds_ratio")["odds_ratio"] * factor
    tolerances = r.tolerances | ({"odds_ratio": tolerance} if tolerance else {})
    r = replace(r, values=r.values | {"odds_ratio": value}, tolerances=tolerances)
    return with_outcome(data, "R", "exact_odds_ratio", r)


def cause_of_the_odds_ratio(run):
    (cause,) = {c.cause for c in run.checks if c.quantity == "odds_ratio" and c.cause}
    return cause


def test_a_tolerance_has_to_be_earned():
    # uniroot is within 2^-13 of 1/7.955, which is 0.097% of the ratio.
    assert cause_of_the_odds_ratio(run_of(with_r_s_odds_ratio(1.0009))) == witnesses.R_TOLERANCE
    assert cause_of_the_odds_ratio(run_of(with_r_s_odds_ratio(1.0011))) == witnesses.R_INACCURATE
    far = run_of(with_r_s_odds_ratio(1.05, tolerance=1))
    assert cause_of_the_odds_ratio(far) == witnesses.R_STOPS_FAR
    undocumented = replace(DEFINITIONS["exact_odds_ratio"], r_tolerance="")
    run = run_of(study(SETS), methods=DEFINITIONS | {"exact_odds_ratio": undocumented})
    assert cause_of_the_odds_ratio(run) == witnesses.R_ROUNDING
    assert "no: R at fault" in console.render(run)


def test_a_separated_study_says_why_r_differs():
    run = run_of(study(SEPARATED))
    _, _, row, remark = texts(table_under(section(run), "The study"))[:4]
    assert row[1:] == ["infinity", "none", "none", "no: R at fault", "yes"]
    assert remark[0].startswith("R gives ")
    assert [cause.title for cause in r_causes(run)] == [witnesses.R_FINITE]
    assert "separation" in repr(section(run))


@pytest.mark.parametrize(
    ("spoilt", "answers", "said"),
    [
        (["concordant"], ["NO", "NO"], "finds 1 wrong"),
        (["concordant", "R"], ["yes: both wrong", "NO"], "shares an error on 1"),
        (["R"], ["no: R at fault", "yes"], "is wrong on 1"),
    ],
)
def test_who_agrees_is_told_truly(spoilt, answers, said):
    data = study(SETS)
    for runner in spoilt:
        data = with_values(data, runner, "cmh", odds_ratio=9.0)
    run = run_of(data)
    rows = texts(table_under(section(run), "The study"))
    assert rows[rows.index(["Cochran-Mantel-Haenszel test (cmh)"]) + 1][-2:] == answers
    assert said in banner(run)


def test_narrow_limits_and_a_tiny_p_value_are_not_rounded_away():
    numbers = {"odds_ratio": 1.0000021, "ci_low": 0.9999987, "ci_high": 1.0000055, "p_value": 0.0}
    run = run_of(with_values(study(SETS), "concordant", "cmh", **numbers))
    rows = texts(table_under(section(run), "The study"))
    printed = rows[rows.index(["Cochran-Mantel-Haenszel test (cmh)"]) + 1][1:4]
    assert printed == ["1.0000021", "0.99999870 to 1.0000055", "< 1e-300"]


def test_no_answer_from_r_is_told_from_a_wrong_one():
    run = run_of(with_values(study(SETS), "R", "cmh", odds_ratio=9.0, ci_low=float("nan")))
    assert "is wrong on 1 and gives no answer on 1" in banner(run)


def test_a_number_that_a_plug_in_does_not_give_shows_no_pass():
    data = study(SETS)
    data = with_plugin(data, "cmh", Outcome(values=true(data, "cmh", "odds_ratio")))
    blocks = section(run_of(data, implementations=theirs()), "results")
    rows = [row for row in texts(table_under(blocks, "The main numbers"))[1:] if len(row) > 1]
    assert {(row[1] == "–", row[-1]) for row in rows} == {
        (False, "pass"),
        (True, "only concordant"),
    }


def test_what_cannot_apply_to_a_study_is_no_gap():
    run = run_of(study("infertility"))
    document = repr(build_document(run, "0" * 64))
    assert not any(text in document for text in ("GAP", "mcnemar", "Requirements with no check"))
    silent = Outcome("over_limit", reason="too large")
    data = with_outcome(study("infertility"), "oracle", "clogit", silent)
    assert "GAP" in repr(section(run_of(data), "traceability"))


def test_the_subjects_that_the_checks_count_are_told_from_the_rows_kept():
    data = study("clogit_uninformative_strata")
    used = int(data.outcomes["oracle"]["clogit"].values["rows_used"])
    assert used < data.description.subjects
    run = run_of(data)
    assert f"have {used} subjects" in repr(section(run))
    row = dict(zip(*texts(table_under(section(run, "provenance"), "Datasets")), strict=True))
    assert (row["Rows kept"], row["Subjects in those"]) == (str(data.description.rows), str(used))


def test_every_submitted_figure_stands_beside_its_verdict_and_is_not_plotted():
    printed = {
        "odds_ratio": {"induced": "4.092", "spontaneous": "7.825"},
        "p_value": {"induced": "<.0001"},
        "aic": {"": "132.404"},
        "naive_se": {"induced": "0.36"},  # which only a robust analysis has
    }
    values = {q: {t: float(v.lstrip("<")) for t, v in each.items()} for q, each in printed.items()}
    table = Outcome(values=values | {"aic": 132.404}, printed=printed)
    data = with_plugin(study("infertility"), "clogit", table)
    run = run_of(data, implementations=theirs(kind="results"))
    rows = texts(table_under(section(run, "results"), "Every figure submitted"))[1:]
    verdicts = {row[2]: row[-1] for row in rows if len(row) > 1}
    assert verdicts == {
        "4.092": "right", "7.825": "WRONG", "<.0001": "right", "132.404": "right",
        "0.36": "not judged",
    }  # fmt: skip
    assert "1 is wrong, 1 is not judged and 3 are right as printed" in banner(run)
    assert all(any(text in line for line in words(run)) for text in verdicts)
    assert "theirs" not in {score.implementation for score in run.judgement.scores}
    assert "theirs gives 1 of its figures only as a bound" in console.render(run)


def test_the_software_names_what_matters_and_the_page_alone_has_the_rest():
    packages = {"numpy": "2.2", **{f"helper{n}": "1.0" for n in range(100)}}
    run = run_of(study(SETS))
    origin = replace(run.evidence.provenance, versions={"Python": packages})
    blocks = section(run_of(study(SETS), provenance=origin), "provenance")
    assert "('Python', 'numpy 2.2')" in repr(blocks)
    listed = table_under(blocks, "Software")
    assert (len(listed.rows), listed.printed_rows) == (101, 0)


def plug_in(statistic, **changes):
    lecture = measured(LECTURE)
    answer = Outcome(values=true(lecture, "mcnemar", "odds_ratio") | {"statistic": statistic})
    changes.setdefault("implementations", theirs())
    return run_of(with_plugin(lecture, "mcnemar", answer), **changes)


def test_an_implementation_leads_with_its_causes_and_coverage():
    run = plug_in(0.25)
    blocks = section(run)
    assert [b.text for b in blocks if isinstance(b, Heading)][:2] == [
        "What fails, gravest first",
        "What theirs covers",
    ]
    assert texts(blocks[2])[2] == [
        f"On {LECTURE}, statistic is 0.25, where the oracle has 0.473684."
    ]
    assert texts(blocks[4])[1][:5] == ["mcnemar", "FAIL", "0", "1", "0"]
    assert "theirs fails on the one dataset" in banner(run)
    assert "It offers 1 of the 5 methods run" in banner(run)


def test_nothing_is_green_where_an_implementation_fails_or_offers_nothing():
    run = plug_in(0.25)
    tables = (
        table_under(section(run), "A published example"),
        table_under(section(run, "results"), "The figures published"),
        table_under(section(run, "results"), "theirs, dataset by dataset"),
    )
    for table in tables:
        marks = [cell for row in table.rows for cell in row if isinstance(cell, Mark)]
        green = [check for mark in marks if mark.tone == "good" for check in mark.checks]
        assert {(c.implementation, c.quantity) for c in green} <= {("theirs", "odds_ratio")}
        assert any(mark.tone == "bad" for mark in marks)
    assert texts(tables[2])[0] == ["Dataset", "mcnemar"]


def test_accepted_failures_are_counted_apart_and_still_shown():
    run = plug_in(0.45, implementations=theirs(deviations=(Deviation("by design"),)))
    assert "only in ways that were accepted" in banner(run)
    assert "0 failed, 3 failed as accepted" in console.render(run)
    assert texts(table_under(section(run), "What fails"))[1][-1] == "accepted"


def test_every_change_from_a_named_baseline_has_its_values_and_its_checks():
    copies = [replace(study("infertility"), name=f"copy{n}") for n in range(60)]
    aic = copies[0].outcomes["oracle"]["clogit"].values["aic"]

    def giving(value, **changes):
        datasets = (with_plugin(each, "clogit", Outcome(values={"aic": value})) for each in copies)
        return run_of(*datasets, implementations=theirs(), **changes)

    checks = tuple(map(as_baseline, giving(aic).checks))
    run = giving(100.0, baseline=Baseline(checks, name="release 3", verdict="pass"))
    blocks = section(run, "findings")
    (table,) = (b for b in blocks if isinstance(b, Table) and b.columns[1].title == "Dataset")
    assert len(table.rows) == 60
    assert texts(table)[60][3:5] == ["132.404\npass", "100\nfail"]
    assert {check.dataset for check in table.rows[59][-1].checks} == {"copy59"}
    assert all("“release 3”" in text for text in (repr(section(run)), console.render(run)))
    change = json.loads(summary.as_json(run))["baseline"][0]
    assert (change["value_before"], change["value_after"]) == (repr(aic), "100.0")


def test_the_default_run_leads_with_a_picture_and_the_lecture_beside_r_and_the_oracle():
    lecture = with_values(measured(LECTURE), "R", "mcnemar", statistic=0.5)
    run = run_of(lecture, measured(SEPARATED))
    blocks = section(run)
    assert isinstance(blocks[2], Plot)
    assert all(text in blocks[2].svg for text in ("McNemar's test", "R at fault", "incomplete"))
    assert texts(blocks[4])[:2] == [
        ["Method, quantity", "Printed", "concordant", "R", "Oracle", "Result"],
        ["McNemar's test: χ²", "0.4737", "0.4736842", "0.5", "0.4736842", "pass"],
    ]
    assert ["clogit", "pass", "2", "1", "0", "1", "0"] in words(run)


def test_r_s_faults_are_grouped_by_their_declared_cause():
    run = run_of(measured(SEPARATED), measured("sleep"), measured(SETS))
    separated, tolerance = r_causes(run)
    assert (separated.datasets, tolerance.is_tolerance) == ([SEPARATED, "sleep"], True)
    assert len(separated.checks) + len(tolerance.checks) == run.totals["reference_fault"]
    table = table_under(section(run, "findings"), "Where R is wrong")
    assert (len(table.rows), table.rows[0][-1].checks) == (2, separated.checks)


def test_another_reading_is_named_as_the_cause():
    data = with_values(study("infertility"), "R", "clogit", aic=1.0)
    run = run_of(replace(data, reading=ReadingCheck((Aspect("rows", 3, "3 rows differ"),))))
    assert "R does not read infertility as concordant does" in banner(run)
    assert {cause.title for cause in run.causes} == {witnesses.OTHER_READING}


def test_a_figure_that_the_oracle_also_misses_is_not_called_our_wrong_value():
    declared = Declared(published=(Figure("clogit", "coef", "1.4190", "induced"),))
    run = run_of(replace(measured("infertility"), declared=declared))
    assert [cause.title for cause in run.causes] == [witnesses.OTHER_FIGURE]


def test_without_the_oracle_a_tolerance_is_not_taken_for_granted():
    silent = Outcome("over_limit", reason="too large")
    run = run_of(with_outcome(study(SETS), "oracle", "exact_odds_ratio", silent))
    assert "differs on 6" in banner(run)
    assert "no: unsettled" in texts(table_under(section(run), "The study"))[-2]


def test_a_survey_leads_with_the_libraries():
    run = plug_in(0.25, implementations=theirs(gating=False))
    assert texts(section(run)[2]) == [
        ["Method", "theirs", "concordant"],
        ["mcnemar", "0 of 1", "1 of 1"],
    ]


def test_a_failing_study_is_not_lost_among_many():
    copies = [replace(study("infertility"), name=f"copy{n}") for n in range(10)]
    copies[-1] = with_values(copies[-1], "concordant", "clogit", aic=1.0)
    run = run_of(*copies)
    assert texts(table_under(section(run), "The studies"))[1][0].startswith("copy9: ")
    assert section(run, "results")[0].text == "Study: copy9"
