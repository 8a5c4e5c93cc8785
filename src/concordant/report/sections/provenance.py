"""What ran, where, and on which data."""

from concordant.report.model import (
    Block,
    Cell,
    Column,
    Heading,
    Paragraph,
    Plot,
    Table,
    facts,
    limited,
)
from concordant.report.plots.workflow import workflow_plot
from concordant.report.run import JudgedRun
from concordant.report.sections.studies import MAX_STUDIES
from concordant.report.text import counted, one_line, sentence, some
from concordant.spec.evidence import DatasetEvidence, JobRecord

MAX_ROWS, MAX_PACKAGES = 400, 24
# Of all that is installed beside concordant, those that read the data, compute or run the jobs.
_MAIN_PACKAGES = (
    "Python", "concordant", "numpy", "scipy", "pandas", "pyarrow", "python_flint", "BLAS", "rpy2",
    "snakemake",
)  # fmt: skip
_TREE = {True: "with uncommitted changes", False: "clean tree", None: "state of the tree unknown"}


def provenance(run: JudgedRun, evidence_digest: str) -> list[Block]:
    origin = run.evidence.provenance
    included = run.evidence.report.include_data
    blocks: list[Block] = [
        facts(
            ("Started (UTC)", origin.started),
            ("Command", origin.command),
            ("Platform", origin.platform),
            (
                "Commit",
                f"{origin.commit}, {_TREE[origin.dirty]}"
                if origin.commit
                else "not a git checkout",
            ),
            ("R", run.evidence.r),
            ("Fingerprint", origin.fingerprint),
            ("evidence.json", f"SHA-256 {evidence_digest}"),
            ("Subjects' data", "included, under data/" if included else "not included"),
        ),
        *_jobs(origin.jobs),
        Heading("Software"),
        *_software(origin.versions),
        Heading("Datasets"),
        *_datasets(run),
        *_warnings(run),
    ]
    if origin.workflow:
        caption = "The workflow's rules. An arrow leads from a rule to one that uses its output."
        blocks += [Heading("Workflow"), Plot(workflow_plot(origin.workflow), caption)]
    return blocks


def _jobs(jobs: tuple[JobRecord, ...]) -> list[Block]:
    """Say when each job was computed, and which were reused."""
    if not jobs:
        return []
    rows: list[list[Cell]] = [
        [job.name, job.computed or "did not finish", "yes" if job.reused else "no"] for job in jobs
    ]
    columns = [Column("Job", 3), Column("Computed (UTC)", 2), Column("Reused")]
    reused = sum(job.reused for job in jobs)
    text = (
        f"The results of {reused:,} of {counted(len(jobs), 'job')} were reused from an earlier "
        "run with the same data, code and package versions. This run judged them again."
        if reused
        else "No result was reused from an earlier run."
    )
    label = f"Show the {counted(len(rows), 'job')}"
    table = Table(columns, rows, label, None if reused or not all(j.computed for j in jobs) else 0)
    return [Heading("Jobs"), Paragraph(text), *limited(table, MAX_ROWS, "evidence.json")]


def _software(versions: dict[str, dict[str, str]]) -> list[Block]:
    """Name the packages that matter. The page also lists every one, a row each."""
    main: list[tuple[str, str]] = []
    for environment, packages in versions.items():
        names = list(packages)
        if environment == "Python":
            names = [name for name in _MAIN_PACKAGES if name in packages] or names
        main.append((environment, some((f"{n} {packages[n]}" for n in names), MAX_PACKAGES)))
    rows: list[list[Cell]] = [
        [environment, *package]
        for environment, each in versions.items()
        for package in each.items()
    ]
    columns = [Column("Environment"), Column("Package", 2), Column("Version", 2)]
    label = f"Show every package that was installed or used, {len(rows):,} in all"
    return [facts(*main), Table(columns, rows, label, 0)] if rows else []


def _datasets(run: JudgedRun) -> list[Block]:
    sources: dict[str, list[str]] = {}
    for dataset in run.datasets.values():
        declared = dataset.declared
        licence = f"Licence: {declared.licence}" if declared.licence else ""
        if credit := " ".join(filter(None, (sentence(one_line(declared.source, 2000)), licence))):
            sources.setdefault(credit, []).append(dataset.name)
    columns = [
        Column("Dataset", 3.6),
        Column("Formula, and rows left out", 5),
        Column("Rows kept", 0.9, "right"),
        Column("Informative strata", 1.5, "right"),
        Column("Subjects in those", 1.3, "right"),
        Column("SHA-256 begins", 1.6, code=True),
    ]
    rows = [_dataset_row(dataset) for dataset in run.datasets.values()]
    label = f"Show the {counted(len(rows), 'dataset')}" if len(rows) > 10 else ""
    credits: list[list[Cell]] = [[some(names, 3), credit] for credit, names in sources.items()]
    credit_columns = [Column("Datasets"), Column("Source", 2.6)]
    return [
        Paragraph(
            "Rows are kept unless a value is missing or the subset leaves them out. A stratum is "
            "informative if its subjects differ in the response, and a conditional analysis counts "
            "only their subjects as used. evidence.json has each checksum in full.",
            "small",
        ),
        *limited(Table(columns, rows, label), MAX_ROWS, "evidence.json"),
        *limited(
            Table(credit_columns, credits, label and "Show their sources"),
            MAX_ROWS,
            "evidence.json",
        ),
    ]


def _dataset_row(dataset: DatasetEvidence) -> list[Cell]:
    shape, checksum = dataset.description, dataset.sha256[:12]
    if shape is None:
        why = f"Refused: {dataset.refusal}" if dataset.refusal else "Not read: its job was lost"
        return [dataset.name, one_line(why), "0", "0", "0", checksum]
    if not shape.formula:
        return [dataset.name, shape.design, f"{shape.rows:,}", "", "", checksum]
    left_out = [f"{count:,} left out: {why}" for why, count in shape.left_out.items()]
    strata = f"{shape.informative_strata:,}"
    if shape.informative_strata < shape.strata:
        strata += f" of {shape.strata:,}"
    formula = "\n".join([one_line(shape.formula), *left_out])
    subjects = "" if shape.informative_subjects is None else f"{shape.informative_subjects:,}"
    return [dataset.name, formula, f"{shape.rows:,}", strata, subjects, checksum]


def _warnings(run: JudgedRun) -> list[Block]:
    """Such as a reference that did not converge, and said so."""
    heard: dict[tuple[str, str], list[str]] = {}
    # A study's own part of the results has its warnings.
    for dataset in (d for d in run.datasets.values() if d not in run.studies[:MAX_STUDIES]):
        for runner in ("R", "oracle", *run.supplied):
            for outcome in dataset.outcomes.get(runner, {}).values():
                for warning in outcome.warnings:
                    heard.setdefault((runner, one_line(warning)), []).append(dataset.name)
    # The witnesses' come first, since they bear on what was taken to be right.
    ordered = sorted(heard.items(), key=lambda item: item[0][0] in run.gating)
    rows: list[list[Cell]] = [[who, text, some(names, 3)] for (who, text), names in ordered]
    columns = [Column("From"), Column("Warning", 5), Column("Datasets", 3.3)]
    table = Table(columns, rows, f"Show the {counted(len(rows), 'warning')}")
    return [Heading("Warnings"), *limited(table, 60, "evidence.json")] if rows else []
