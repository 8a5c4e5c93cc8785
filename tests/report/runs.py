"""Evidence for the report's tests. The values are made up: here they are shown, not computed."""

import csv
import io
import math
import shlex
from dataclasses import replace
from pathlib import Path

import pypdf
from by_name import DEFINITIONS, METHODS

from concordant import storage
from concordant.audit import manifest
from concordant.spec.declarations import Declared, Figure, Implementation, ReportFields, RFault
from concordant.spec.description import Description
from concordant.spec.evidence import DatasetEvidence, Evidence, FaultDeclaration, Provenance
from concordant.spec.method import Request, Values
from concordant.spec.outcome import Outcome, Simulation
from concordant.spec.rules import Criteria

PROVENANCE = Provenance(
    started="2025-03-04T05:06:07+00:00",
    command="concordant run",
    platform="Linux x86_64",
    commit="0123abc",
    dirty=True,
    versions={"Python": {"python": "3.12.1", "numpy": "2.2.0"}, "R": {"survival": "3.8-3"}},
    workflow=(("run_python", "diff"), ("run_r", "diff"), ("diff", "report"), ("plan", "report")),
    fingerprint="f" * 64,
)
PAIRS: Values = {"statistic": 9 / 19, "p_value": 0.4912971242158931, "odds_ratio": 1.375}


def dataset(name: str, values: dict[str, Values], declared: Declared, terms=()) -> DatasetEvidence:
    """One on which concordant, R and the oracle all give `values`."""
    outcomes = {method: Outcome(values=given, seconds=0.01) for method, given in values.items()}
    return DatasetEvidence(
        name=name,
        declared=declared,
        sha256="ab" * 32,
        description=Description(
            "case ~ x + strata(set)", "1:1 pairs", 60, 60, 30, 30, 29, "1", {}, {"missing x": 2}
        ),
        refusal="",
        requests={
            method: Request(tuple(given), terms=tuple(terms)) for method, given in values.items()
        },
        outcomes=dict.fromkeys(("concordant", "R", "oracle"), outcomes),
        reproduce=shlex.join(["concordant", "run", "--only", name]),
    )


def answering(data: DatasetEvidence, runner: str, method: str, outcome: Outcome) -> DatasetEvidence:
    outcomes = {**data.outcomes.get(runner, {}), method: outcome}
    return replace(data, outcomes={**data.outcomes, runner: outcomes})


def study(name: str = "my_study", terms=("smoking", "age")) -> DatasetEvidence:
    sizes = {"odds_ratio": 2.5, "ci_low": 1.25, "ci_high": 5.0}
    values: Values = {q: {t: v / (n + 1) for n, t in enumerate(terms)} for q, v in sizes.items()}
    return dataset(name, {"clogit": values}, Declared(), terms)


def lecture() -> DatasetEvidence:
    figure = Figure("mcnemar", "statistic", "0.4737", software="SAS PROC FREQ")
    declared = Declared(source="A lecture", kind="real", featured=True, published=(figure,))
    planted = {"corrected": Outcome(values={**PAIRS, "statistic": 4 / 19})}
    return replace(dataset("lecture", {"mcnemar": PAIRS}, declared), planted=planted)


def evidence(*datasets: DatasetEvidence, **fields) -> Evidence:
    usual = Evidence(
        ReportFields(), Criteria(), (), "live", datasets, (), (), PROVENANCE, DEFINITIONS
    )
    return replace(usual, **fields)


def passing() -> Evidence:
    """With a fault of R's, an erratum, a planted fault and a simulation."""
    declared = Declared(
        kind="real",
        r_faults=(RFault("mcnemar", "It overflows."),),
        published=(Figure("mcnemar", "odds_ratio", "1.735", fault="Two digits are swapped."),),
    )
    wrong = Outcome(values={**PAIRS, "p_value": 0.5}, warnings=("did not converge",))
    return evidence(
        lecture(),
        answering(dataset("overflow", {"mcnemar": PAIRS}, declared), "R", "mcnemar", wrong),
        faults=(FaultDeclaration("corrected", "mcnemar", "a continuity correction"),),
        simulations=(
            Simulation(
                0, 500, 1000, 0.01, 0.06, (-4, 0, 0.25), (0, 0.3, 1), (0, 0.32, 1), "hotelling"
            ),
        ),
        report=ReportFields("Release checks", "To support release 2", "Example Trials", "VAL-7"),
    )


def failing(name: str = "mine", **declarations) -> Evidence:
    """A plug-in that applies a continuity correction."""
    base = passing()
    answer = Outcome(values={"statistic": 4 / 19, "odds_ratio": 1.375})
    return replace(
        base,
        datasets=tuple(
            replace(answering(data, name, "mcnemar", answer), planted=lecture().planted)
            for data in base.datasets
        ),
        implementations=(Implementation(name, **declarations),),
    )


def named(name: str):
    """A failing run with this name for its title, a dataset, a term and an implementation."""
    base = failing(name)
    crash = Outcome("failed", reason=name)
    data = answering(study(name, (name,)), name, "clogit", crash)
    return replace(
        base, datasets=(data, *base.datasets), report=ReportFields(name, name, name, name)
    )


def large(datasets: int) -> Evidence:
    """Nearly 2,000 checks for each dataset."""
    terms = ("a", "b", "c", "d", "e", "f", "g")
    values: Values = {
        name: {t: math.sqrt(2 + n) for n, t in enumerate(terms)}
        if quantity.per == "term"
        else math.pi
        for name, quantity in METHODS["clogit"].quantities.items()
        if quantity.per != "row"
    }
    declared = Declared(kind="generated")
    return evidence(
        *(dataset(f"family_{n}", {"clogit": values}, declared, terms) for n in range(datasets))
    )


def rows_of(folder: Path) -> list[dict[str, str]]:
    with (folder / "checks.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def pages_of(content: bytes) -> list[str]:
    return [
        " ".join(page.extract_text().split()) for page in pypdf.PdfReader(io.BytesIO(content)).pages
    ]


def rewrite_manifest(folder):
    (folder / "manifest.json").unlink()
    digests = {name: storage.file_digest(path) for name, path in manifest.entries(folder)}
    (folder / "manifest.json").write_bytes(manifest.render(digests))
