"""Assemble the report, and the files that follow from the evidence alone, byte for byte."""

from concordant.report import checks_csv, html, junit, summary
from concordant.report.all_checks import AllChecks
from concordant.report.file_names import r_scripts
from concordant.report.model import Document, Section
from concordant.report.run import JudgedRun
from concordant.report.sections.cover import cover
from concordant.report.sections.criteria import criteria
from concordant.report.sections.findings import all_findings
from concordant.report.sections.provenance import provenance
from concordant.report.sections.qualification import qualification
from concordant.report.sections.results import results
from concordant.report.sections.scope import limits_of_the_evidence
from concordant.report.sections.traceability import traceability

PDF = "report.pdf"
DERIVED = ("checks.csv", "summary.json", "summary.md", "junit.xml", "report.html")


def build_document(run: JudgedRun, evidence_digest: str) -> Document:
    """Put the report's sections in the order in which a reviewer reads them."""
    fields = run.evidence.report
    return Document(
        title=fields.title,
        organisation=fields.organisation,
        number=fields.document_number,
        started=run.evidence.provenance.started,
        verdict=run.judgement.verdict,
        evidence_digest=evidence_digest,
        sections=[
            Section("summary", "Summary", cover(run)),
            Section("findings", "Findings", all_findings(run)),
            Section("results", "Results", results(run)),
            Section("criteria", "Acceptance criteria", criteria(run)),
            Section("traceability", "Traceability matrix", traceability(run)),
            Section("qualification", "Qualification of the suite", qualification(run)),
            Section("provenance", "Provenance", provenance(run, evidence_digest)),
            Section("limits", "Limits of the evidence", limits_of_the_evidence(run)),
        ],
    )


def derived_files(run: JudgedRun, document: Document) -> dict[str, bytes]:
    """Render the files that `verify` can derive again. The PDF depends on the machine's fonts."""
    rows = checks_csv.rows(run.judgement.checks)
    contents = (
        checks_csv.render(rows),
        summary.as_json(run),
        summary.as_markdown(run),
        junit.render(run),
        html.render(document, AllChecks(run, rows)),
    )
    return dict(zip(DERIVED, contents, strict=True)) | r_scripts(run.evidence)
