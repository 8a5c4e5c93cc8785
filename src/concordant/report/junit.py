"""junit.xml: one test for each implementation, dataset and method, and one for the verdict."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from concordant.judge.records import Check
from concordant.report.changes import change_lines
from concordant.report.findings import Finding, Kind, describe, kind_of
from concordant.report.run import JudgedRun, grouped
from concordant.report.text import first_lines, one_line, visible

MAX_LINES = 40
_TAGS: dict[Kind, str] = {"failure": "failure", "unsettled": "error", "accepted": "skipped"}
_TOTALS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(run: JudgedRun) -> bytes:
    root = Element("testsuites", name=one_line(run.evidence.report.title))
    _add_run(run, SubElement(root, "testsuite", name="run"))
    for name, checks in grouped(run.judgement.checks, lambda c: c.implementation).items():
        suite = SubElement(root, "testsuite", name=one_line(name))
        for (dataset, method), cell in grouped(checks, lambda c: (c.dataset, c.method)).items():
            case = _case(suite, f"{name}.{method or 'input'}", dataset)
            _add_result(case, cell, gating=name not in run.surveyed)
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _TOTALS.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    del root.attrib["skipped"]  # Jenkins' schema, junit-10.xsd, allows it only on a suite.
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"


def _add_run(run: JudgedRun, suite: Element) -> None:
    """A CI page that reads only this file is green exactly when the verdict is `pass`."""
    judgement = run.judgement
    verdict = _case(suite, "run", "verdict")
    if judgement.verdict != "pass":
        tag = "failure" if judgement.verdict == "fail" else "error"
        _note(verdict, tag, judgement.verdict, [*judgement.reasons, *change_lines(run)])
    for fault in judgement.faults:
        case = _case(suite, "run.planted_faults", fault.name)
        if not fault.caught_by:
            _note(case, "error", "this planted fault survived", [fault.description])


def _add_result(case: Element, checks: list[Check], gating: bool) -> None:
    kinds = grouped((check for check in checks if check.status != "pass"), kind_of)
    lines = [describe(check) for kind, group in kinds.items() if kind for check in group]
    for kind, tag in _TAGS.items():
        if group := kinds.get(kind):
            prefix = "surveyed: " if not gating else "accepted: " if kind == "accepted" else ""
            message = prefix + Finding(group).line
            _note(case, tag if gating else "skipped", message, list(map(describe, group)))
            return
    if all(check.status == "not_run" for check in checks):
        _note(case, "skipped", "not run", lines)
    elif lines:
        SubElement(case, "system-out").text = _text(lines)


def _case(suite: Element, classname: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=one_line(classname), name=one_line(name))


def _note(case: Element, tag: str, message: str, lines: list[str]) -> None:
    SubElement(case, tag, message=one_line(message)).text = _text(lines)


def _text(lines: list[str]) -> str:
    return visible("\n".join(first_lines(lines, MAX_LINES, "checks.csv")))
