import math
import re
from dataclasses import replace

import pytest
from report import runs

from concordant.audit.publish import publish
from concordant.report import pdf
from concordant.report.model import Bullets, Column, Document, Section, Signatures, Span, Table
from concordant.spec.declarations import Declared, Deviation, ReportFields
from concordant.spec.outcome import Outcome
from concordant.spec.rules import Criteria

SECTIONS = (
    "1 Summary", "2 Findings", "3 Results", "4 Acceptance criteria", "5 Traceability matrix",
    "6 Qualification of the suite", "7 Provenance", "8 Limits of the evidence",
)  # fmt: skip


def pages(folder):
    return runs.pages_of((folder / "report.pdf").read_bytes())


@pytest.fixture
def pages_for(tmp_path):
    def publish_and_read(evidence):
        publish(evidence, tmp_path / "out", {})
        return pages(tmp_path / "out")

    return publish_and_read


def test_it_is_pdf_a_with_contents_page_numbers_and_the_sections_in_order(passed):
    assert b"<pdfaid:part>2</pdfaid:part>" in (passed / "report.pdf").read_bytes()
    text = pages(passed)
    assert all(f"Page {n} of {len(text)}" in page for n, page in enumerate(text, 1))
    assert re.findall("|".join(SECTIONS), " ".join(text)) == [SECTIONS[0], *SECTIONS, *SECTIONS[1:]]


def test_the_first_page_is_the_one_to_sign(passed):
    cover = pages(passed)[0]
    for words in (
        "Release checks", "To support release 2", "Example Trials", "VAL-7", "Verdict: PASS",
        "is wrong on 1", "Not covered",
        "Author Reviewer Approver",
    ):  # fmt: skip
        assert words in cover


def test_findings_give_values_diagnosis_and_command(failed):
    text = " ".join(pages(failed))
    for words in (
        "Verdict: FAIL", "statistic 0.210526 0.473684 0.473684 0.4737",
        "matches a continuity correction",
        "concordant run --only lecture", "It overflows.", "Two digits are swapped.",
        "did not converge", "with uncommitted changes", "survival 3.8-3", "2 left out: missing x",
        "Figure 1.",
    ):  # fmt: skip
        assert words in text


def test_it_claims_no_more_than_it_shows(passed):
    text = " ".join(pages(passed)).lower()
    assert not re.search("validated|fda approved|part 11|matches sas", text)
    assert "a checksum is not a signature" in text


def test_a_requirement_without_a_check_is_a_gap(passed):
    text = " ".join(pages(passed))
    assert "Counts the pairs 0 – 0 of 4 GAP" in text
    assert re.search(r"Tests marginal homogeneity 2 published, R, oracle 2 of \d pass", text)
    assert "Requirements with no check: mcnemar.1, mcnemar.3" in pages(passed)[0]
    # Theorem 1 exercises this method, but an identity is not a witness.
    assert re.search(r"hotelling\.1 [^.]* 0 of 4 GAP", text)


def test_a_crash_fails_the_requirements_and_is_no_mere_gap(pages_for):
    crashed = runs.answering(runs.lecture(), "concordant", "mcnemar", Outcome("failed", reason="x"))
    assert "Counts the pairs 0 – 0 of 4 FAIL" in " ".join(pages_for(runs.evidence(crashed)))


def test_departures_stand_beside_the_verdict(pages_for):
    evidence = runs.failing(deviations=(Deviation("kept for old users"),))
    cover, *rest = pages_for(replace(evidence, criteria=Criteria(5, 12, "single precision")))
    assert "single precision" in cover
    assert "kept for old users" in cover
    assert "Accepted deviations" in " ".join(rest)


def test_a_study_leads_its_report(pages_for):
    cover, *rest = pages_for(runs.evidence(runs.lecture(), runs.study()))
    assert cover.index("smoking: odds_ratio 2.500 yes yes") < cover.index("What was checked")
    assert "R 1.25 (0.625, 2.5)" in " ".join(rest)


def test_estimates_at_the_boundary_are_plotted(pages_for):
    terms = ("up", "down", "open", "far")
    values = {
        "odds_ratio": dict(zip(terms, (math.inf, 0.0, math.nan, 1e300), strict=True)),
        "ci_low": dict(zip(terms, (2.0, 0.0, math.nan, 1e-300), strict=True)),
        "ci_high": dict(zip(terms, (math.inf, 0.5, math.nan, 1e308), strict=True)),
    }
    text = " ".join(
        pages_for(runs.evidence(runs.dataset("d", {"clogit": values}, Declared(), terms)))
    )
    for words in ("inf (2, inf)", "0 (0, 0.5)", "no answer", "1e+300 (1e-300, 1e+308)"):
        assert words in text


def test_a_crowded_run_keeps_one_cover_page_and_repeats_table_headers(pages_for):
    crash = Outcome("failed", reason="a long message " * 40)
    datasets = [
        runs.answering(runs.study(f"s{n}"), "concordant", "clogit", crash) for n in range(90)
    ]
    fields = ReportFields("A long title " * 12, "A long purpose. " * 100)
    text = pages_for(runs.evidence(*datasets, report=fields))
    assert "Author Reviewer Approver" in text[0]
    assert "Its last section states its limits" in text[0]
    assert text[1].startswith("Contents")
    assert sum("Formula, and rows left out" in page for page in text) > 1
    assert len(text) < 40


def test_a_title_above_a_row_with_a_remark_can_fall_anywhere_on_a_page():
    group = [[Span("title", "title")], ["row"], [Span("remark", "remark")]]
    table = Table([Column("a")], group * 2)
    tables = [block for lines in range(1, 30) for block in (Bullets(["line"] * lines), table)]
    sections = [Section("a", "First", [Signatures()]), Section("b", "Second", tables)]
    document = Document("Title", "", "", runs.PROVENANCE.started, "pass", "0" * 64, sections)
    assert " ".join(runs.pages_of(pdf.render(document))).count("title row remark") == 58
