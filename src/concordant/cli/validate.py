"""`concordant run` and `concordant check`."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from concordant.cli.environment import require_r_packages
from concordant.errors import InputError
from concordant.methods.catalogue import method_options
from concordant.plan.config import config_from, limited_to, read_config, with_implementations
from concordant.plan.known_failures import with_known_failures
from concordant.plan.model import Config
from concordant.spec.declarations import Implementation
from concordant.study.column_roles import ROLES
from concordant.workflow import steps, work
from concordant.workflow.execution import execute, snakemake_options
from concordant.workflow.jobs import Plan, read_output
from concordant.workflow.preparation import default_config, prepare
from concordant.workflow.work import Reading

MAX_DESCRIBED = 20
MIN_ANNOUNCED_MEGABYTES = 20  # a larger file takes seconds to read
_SAME_AS_IN_A_CONFIG = (
    "formula",
    "subset",
    *ROLES,
    "case",
    "missing",
    "table_counts",
    "sheet",
    "encoding",
    "separator",
    "decimal",
    "header_row",
    "methods",
    "level",
)


def run(arguments: Namespace) -> int:
    config = read_config(arguments.config or default_config())
    config = replace(config, survey=config.survey or arguments.survey)
    config = limited_to(config, arguments.dataset, _rung_names(config) if arguments.dataset else ())
    return _validate(config, arguments, keep_work=True)


def _rung_names(config: Config) -> list[str]:
    from concordant.ladder.rungs import rungs_of

    return [rung.name(method) for method in config.catalogue.values() for rung in rungs_of(method)]


def check(arguments: Namespace) -> int:
    name = Path(arguments.file or "table").stem
    datasets = {name: dataset_keys(arguments)}
    config = config_from({"builtin": False, "datasets": datasets}, Path(), "the options")
    if arguments.r_time_limit:
        config = replace(config, r_time_limit=arguments.r_time_limit)
    return _validate(config, arguments, keep_work=False)


def dataset_keys(arguments: Namespace) -> dict[str, Any]:
    """Write the options of `check` as the keys of a config's dataset."""
    if (arguments.file is None) == (arguments.table is None):
        raise InputError('give a FILE and a "FORMULA", or a --table')
    if arguments.file is not None and arguments.formula is None:
        raise InputError('give a formula after the file, such as "case ~ smoking + strata(set)"')
    keys: dict[str, Any] = {key: getattr(arguments, key) for key in _SAME_AS_IN_A_CONFIG}
    keys["reference"] = dict(_assignment("--reference", text) for text in arguments.reference)
    keys["letter_case"] = dict(_assignment("--letter-case", text) for text in arguments.letter_case)
    wide = (_assignment("--wide", text) for text in arguments.wide)
    keys["wide"] = {name: columns.split(",") for name, columns in wide}
    for name, option in method_options().items():
        keys[name] = getattr(arguments, name)
        if option.each and keys[name]:
            keys[name] = _by_name(f"--{option.each}", keys[name])
    keys["path"] = arguments.file
    keys["table"] = arguments.table and arguments.table.replace(",", " ").split()
    return keys


def _assignment(option: str, text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"{option} takes NAME=VALUE, not '{text}'")
    return name.strip(), value.strip()


def _by_name(option: str, texts: list[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for text in texts:
        name, value = _assignment(option, text)
        if not name or name.count("(") != name.count(")"):
            raise InputError(f"{option} takes NAME=VALUE, and '{text}' has no name")
        if named.setdefault(name, value) != value:
            raise InputError(f"{option} gives '{name}' twice")
    return named


def _validate(config: Config, arguments: Namespace, *, keep_work: bool) -> int:
    added = [Implementation(p.stem, path=str(p.absolute())) for p in arguments.implementation]
    added += [Implementation(p.stem, "results", str(p.absolute())) for p in arguments.results]
    config = with_implementations(config, added)
    if arguments.oracle_time_limit:
        config = replace(config, oracle_time_limit=arguments.oracle_time_limit)
    if arguments.known_failures:
        known = with_known_failures(config.implementations, arguments.known_failures)
        config = replace(config, implementations=known)
    config = replace(
        config,
        report=replace(
            config.report, include_data=config.report.include_data or arguments.include_data
        ),
    )
    require_r_packages(config.r_packages)
    options = snakemake_options(arguments.profile, arguments.cores)
    if not keep_work:
        options.append("--drop-metadata")  # nothing will be reused, and it takes time to write
    out = arguments.out.resolve()
    folder = work.work_folder(out)
    with work.locked(folder) as lock:
        try:
            plan = prepare(config, out, ["concordant", *arguments.words], arguments.baseline)
            if not keep_work or arguments.fresh:
                work.clear(folder)
            work.begin(plan)
            _check_input(plan)
            execute(plan, lock, options, verbose=arguments.verbose)
            return steps.verdict(plan)
        finally:
            if not keep_work:
                work.clear(folder)  # No copy of the data outlives a check.


def _check_input(plan: Plan) -> None:
    """Read the user's studies, describe them, and refuse bad input before anything is computed."""
    own = {dataset.name for dataset in plan.config.datasets if not dataset.builtin}
    tables = [other for other in plan.config.implementations if other.kind == "results"]
    readings: dict[str, Reading] = {}
    for file, job in plan.jobs.items():
        if file == read_output(job.batch) and (tables or own.intersection(job.datasets)):
            if work.load(plan, file) is None:
                if job.megabytes > MIN_ANNOUNCED_MEGABYTES:
                    print(f"Reading {job.datasets[0]}, {job.megabytes:,.0f} MB", file=sys.stderr)
                steps.read(plan, file)
            readings |= work.content(work.load(plan, file), dict[str, Reading])
    for other in plan.config.implementations:
        if other.kind == "results":
            from concordant.runners.external.results import ResultsTable

            table = ResultsTable(other, plan.config)
            for dataset in plan.config.datasets:
                table.require_methods(dataset.name, readings[dataset.name].requests)
        else:
            from concordant.runners.external import open_implementation

            with open_implementation(other, plan.config.catalogue):
                pass
    described = [name for name in readings if name in own]
    for name in described[:MAX_DESCRIBED]:
        print(_summary(name, readings[name]), flush=True)
    if len(described) > MAX_DESCRIBED:
        print(f"The report describes the other {len(described) - MAX_DESCRIBED} studies.\n")


def _summary(name: str, reading: Reading) -> str:
    study = reading.description
    if study is None:
        return f"{name}\n  refused: {reading.refusal}\n"
    if not study.formula:
        notes = "".join(f"  note: {note}\n" for note in study.notes)
        return f"{name}\n  {study.design}\n  methods: {', '.join(reading.requests)}\n{notes}"
    subjects = f" ({study.subjects:,} subjects)" if study.subjects != study.rows else ""
    cases = f", with {study.cases:,} cases" if study.has_label else ""
    facts = {
        "formula": study.formula,
        "read as": "; ".join(f"{typed} is {meant}" for typed, meant in study.rewritten.items()),
        "subset": study.subset,
        "rows": f"{study.rows:,}{subjects}{cases}",
        "strata": study.strata_line,
        "design": study.design,
        "case value": study.case_value,
        "reference": ", ".join(f"{c} = {level}" for c, level in study.reference_levels.items()),
        "columns": ", ".join(f"{role} = {name}" for role, name in study.role_columns.items()),
        "left out": "; ".join(f"{n:,} ({why})" for why, n in study.left_out.items()) or "no rows",
        "methods": ", ".join(reading.requests),
        "options": "; ".join(study.options),
        "note": "; ".join(study.notes),
    }
    return "".join([f"{name}\n", *(f"  {key:<11} {text}\n" for key, text in facts.items() if text)])
