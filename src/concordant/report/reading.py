"""How a user's study was read, and what R was asked to do with it."""

from collections.abc import Iterator

from concordant.judge.reading import NO_SECOND_WITNESS
from concordant.report.model import Facts, facts
from concordant.report.text import counted
from concordant.spec.evidence import DatasetEvidence


def study_line(study: DatasetEvidence) -> str:
    shape = study.description
    if shape is None:
        return f"refused: {study.refusal}" if study.refusal else "it was not read"
    if not shape.formula:
        return shape.design
    left_out = sum(shape.left_out.values())
    roles = (f"{role} = {column}" for role, column in shape.role_columns.items())
    subset = shape.subset and f"subset {shape.subset}"
    analysis = "; ".join(filter(None, (shape.formula, subset, *roles, *shape.options)))
    return (
        f"{analysis}; {counted(shape.subjects, 'subject')} in "
        f"{counted(shape.strata, 'stratum', 'strata')} ({shape.design}); "
        f"{counted(left_out, 'row') if left_out else 'no rows'} left out"
    )


def reading_facts(study: DatasetEvidence) -> Facts:
    shape = study.description
    if shape is None or not shape.formula:
        return facts(
            ("Data", study_line(study)), ("Notes", "\n".join(shape.notes if shape else ()))
        )
    left_out = "; ".join(f"{n:,} left out ({why})" for why, n in shape.left_out.items())
    in_file = shape.rows + sum(shape.left_out.values())
    rows = f"{in_file:,} read; {left_out}; {shape.rows:,} kept"
    cases = f", of whom {shape.cases:,} are cases" * shape.has_label
    cases += f" (the value {shape.case_value})" * bool(cases and shape.case_value)
    return facts(
        ("Formula", shape.formula),
        ("Read as", "; ".join(f"{a} is {b}" for a, b in shape.rewritten.items())),
        ("Subset", shape.subset),
        ("Options", "; ".join(shape.options)),
        ("Rows", rows if left_out else f"{shape.rows:,} read, and none left out"),
        ("Subjects", f"{shape.subjects:,}{cases}"),
        ("Design", shape.design),
        ("Strata", shape.strata_line),
        ("Reference levels", "; ".join(f"{c}: {v}" for c, v in shape.reference_levels.items())),
        ("Other columns", "; ".join(f"{r}: {c}" for r, c in shape.role_columns.items())),
        ("Notes", "\n".join(shape.notes)),
        ("Checked by R", second_reading(study)),
    )


def second_reading(study: DatasetEvidence) -> str:
    """Say whether R read the file as concordant did. Without a formula there is no reading."""
    reading = study.reading
    if not (study.description and study.description.formula):
        return ""
    if reading is None or not (reading.aspects or reading.failure):
        return "The reading was not compared: R gave none."
    if differing := [f"{each.name}: {each.detail}" for each in reading.aspects if each.differing]:
        return f"R's reading differs from concordant's. {'; '.join(differing)}."
    if reading.failure:
        return f"The reading was not compared: {reading.failure}."
    if reading.unreadable:
        return (
            f"{NO_SECOND_WITNESS.capitalize()}: {reading.unreadable}. From a copy of the cells, R "
            "found the same rows, strata, response, terms and design matrix. The script needs "
            "such a copy, as CSV."
        )
    return "R found the same rows, strata, response, terms and design matrix, cell by cell."


def r_calls(study: DatasetEvidence, most: int | None = None) -> list[str]:
    """List the calls of R's routines, with at most so many for each method."""
    outcomes = study.outcomes.get("R", {})
    ordered = (outcomes[method] for method in study.requests if method in outcomes)
    return list(dict.fromkeys(call for outcome in ordered for call in outcome.calls[:most]))


def warnings(study: DatasetEvidence, runner: str) -> Iterator[str]:
    """Yield what one runner warned of, such as why an estimate is infinite."""
    for method, outcome in study.outcomes.get(runner, {}).items():
        yield from (f"{method}: {warning}" for warning in outcome.warnings)
