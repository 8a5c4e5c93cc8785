"""The plan of a run: its jobs, each with a digest of everything that its result depends on."""

import math
import platform
import sys
import uuid
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from concordant import storage
from concordant.errors import InputError
from concordant.methods.method import Method
from concordant.paths import PACKAGE, REFERENCE
from concordant.plan.model import Config, Dataset
from concordant.spec.declarations import Declared
from concordant.spec.evidence import Baseline
from concordant.spec.method import OWN, Request
from concordant.study.source import sas_catalog

# Starting R costs a second, so small datasets share a batch. A large one has its own.
MAX_BATCH_DATASETS = 256
MAX_SMALL_BYTES = 1_000_000

THEOREM, DIFF = "theorem.json", "diff.json"  # the outputs of those rules
LADDER = "ladder"  # the batch of the jobs that generate their own studies


@dataclass(frozen=True)
class Job:
    """One of Snakemake's jobs."""

    digest: str
    runner: str = ""  # concordant, R, oracle, planted or an implementation, if it computes
    batch: str = ""
    datasets: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # the data files and scripts that it reads
    megabytes: float = 0  # of data
    time_limit: float = 0  # seconds for one method on one study, if it has such a limit

    def share_of(self, requests: dict[str, Request]) -> dict[str, Request]:
        return {method: request for method, request in requests.items() if method in self.methods}

    @property
    def memory_mb(self) -> int:
        return 1000 + math.ceil(100 * self.megabytes)

    @property
    def minutes(self) -> int:
        return 15 + math.ceil(self.megabytes + len(self.datasets) / 4 + self.time_limit / 60)


@dataclass(frozen=True)
class Plan:
    """Everything about a run that is settled before it computes."""

    config: Config
    out: str
    work: str
    command: str
    r_versions: dict[str, str] | None
    baseline: Baseline | None
    code: str  # code_digest() when the plan was made
    checksums: dict[str, str]  # by dataset
    jobs: dict[str, Job]  # by the job's output, relative to `work`
    run_id: str
    started: str

    def datasets_of(self, job: Job) -> list[Dataset]:
        return [dataset for dataset in self.config.datasets if dataset.name in job.datasets]

    def job_name(self, file: str) -> str:
        """Return a job's name for people, such as "R, clogit, builtin"."""
        job, parts = self.jobs[file], file.removesuffix(".json").split("/")
        if job.batch == LADDER:
            return f"{job.runner}, {LADDER}"
        if len(job.datasets) == 1 and job.batch != "builtin":
            parts[-1] = job.datasets[0]
        return ", ".join([job.runner, *parts[-2:]] if job.runner else parts)


def make_plan(
    config: Config,
    out: Path,
    work: Path,
    command: str,
    r_versions: dict[str, str] | None,
    baseline: Baseline | None = None,
) -> Plan:
    """List the jobs of a run. Nothing is written."""
    started, run_id, python = now(), uuid.uuid4().hex, _python_digest()
    code = code_digest(python)
    checksums = {dataset.name: checksum(dataset) for dataset in config.datasets}
    plan = Plan(
        config,
        str(out),
        str(work),
        command,
        r_versions,
        baseline,
        code,
        checksums,
        {},
        run_id,
        started,
    )
    for batch, datasets in _batches(config.datasets).items():
        studies = [(_how_read(dataset), checksums[dataset.name]) for dataset in datasets]
        read = Job(
            storage.digest(
                python, studies, config.conventions, batch != "builtin" and config.user_methods
            ),
            batch=batch,
            datasets=tuple(dataset.name for dataset in datasets),
            sources=tuple(dict.fromkeys(str(file) for d in datasets for file in _data_files(d))),
            megabytes=sum(map(_size, datasets)) / 1e6,
        )
        plan.jobs[read_output(batch)] = read
        plan.jobs.update(_computing_jobs(plan, read))
    if _has_whole_corpus(config):
        plan.jobs[THEOREM] = Job(python)
    plan.jobs.update(_ladder_jobs(plan))
    digests = [job.digest for job in plan.jobs.values()]
    plan.jobs[DIFF] = Job(storage.digest(repr(config), baseline, code, digests))
    return plan


def read_output(batch: str) -> str:
    return f"read/{batch}.json"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def checksum(dataset: Dataset) -> str:
    """Return the SHA-256 of a dataset's file, and of its SAS catalog if it has one."""
    try:
        digests = "+".join(map(storage.file_digest, _data_files(dataset)))
    except OSError as error:
        raise InputError(f"cannot read {dataset.source.path}: {error.strerror}") from None
    return digests or storage.digest(dataset.source.table)


def code_digest(python: str = "") -> str:
    """Return a digest of all our code, in Python and R, and of every Python package's version."""
    return storage.digest(python or _python_digest(), _files_digest(_r_files()))


def python_versions() -> dict[str, str]:
    """Return each package's version, from its folder's name: reading the metadata is slow."""
    versions: dict[str, str] = {}
    for entry in filter(None, sys.path):
        for folder in Path(entry).glob("*.dist-info"):
            name, _, version = folder.stem.partition("-")
            versions.setdefault(name.lower(), version)
    return {"Python": platform.python_version()} | dict(sorted(versions.items()))


def _computing_jobs(plan: Plan, read: Job) -> Iterator[tuple[str, Job]]:
    """Yield the jobs that run on one batch, by output."""
    config, datasets = plan.config, plan.datasets_of(read)
    catalogue = list(config.catalogue.values())

    def job(runner: str, methods: list[Method], sources: Iterable[object], *more: object) -> Job:
        names = tuple(method.name for method in methods)
        digest = storage.digest(read.digest, runner, names, more)
        return replace(
            read, digest=digest, runner=runner, methods=names, sources=tuple(map(str, sources))
        )

    # Nobody can tell what a user's code imports, so its digest is new in every run.
    for group, methods in _method_groups(read.batch, datasets, catalogue).items():
        file, afresh = f"{group}/{read.batch}.json", plan.run_id if group == "user" else ""
        unused = {method.r_script for method in catalogue} - {method.r_script for method in methods}
        r_files = sorted({*_r_files(), *(method.r_script for method in methods)} - unused)
        scripts = [file for file in r_files if file.suffix != ".json"]
        r = _files_digest(r_files), plan.r_versions, config.r_time_limit
        oracles = [each.user.oracle.path for each in methods if each.user and each.user.oracle]
        if group != "user":  # whose Python is run as an implementation
            yield f"python/{file}", job(OWN, methods, ())
        in_r = job("R", methods, [*read.sources, *scripts], r, afresh)
        yield f"r/{file}", replace(in_r, time_limit=config.r_time_limit)
        with_oracle = [method for method in methods if method.definition.oracle != "none"]
        if with_oracle:
            oracle = job("oracle", with_oracle, oracles, afresh)
            yield f"oracle/{file}", replace(oracle, time_limit=config.oracle_time_limit)
    if config.implementations or (datasets[0].builtin and _has_whole_corpus(config)):
        built_in = [method for method in catalogue if not method.user]
        yield f"planted/all/{read.batch}.json", job("planted", built_in, ())
    for number, other in enumerate(config.implementations):
        asked = [method for method in catalogue if other.is_asked(method.name)]
        file = f"implementation/{number}/all/{read.batch}.json"
        yield file, job(other.name, asked, filter(None, [other.path]), plan.run_id)


def _ladder_jobs(plan: Plan) -> Iterator[tuple[str, Job]]:
    """Yield a job for each implementation that climbs the ladder, or the rungs selected."""
    config = plan.config
    rungs = tuple(name for name in config.selected if name not in plan.checksums)
    for number, other in enumerate(config.implementations):
        if other.climbs and (rungs or _has_whole_corpus(config)):
            sources = tuple(filter(None, [other.path]))
            job = Job(storage.digest(plan.run_id), other.name, LADDER, rungs, sources=sources)
            yield f"{LADDER}/{number}.json", job


def _method_groups(
    batch: str, datasets: Sequence[Dataset], catalogue: Sequence[Method]
) -> dict[str, list[Method]]:
    """Group the methods that share a job. Most take less time than starting a process does."""
    groups = defaultdict(list)
    for method in catalogue:
        if any(method.name in d.methods if d.methods else not method.user for d in datasets):
            if method.user:
                groups["user"].append(method)
            elif batch.startswith("small"):
                groups["all"].append(method)
            else:
                groups[method.name if method.slow else "others"].append(method)
    return groups


def _batches(datasets: Sequence[Dataset]) -> dict[str, list[Dataset]]:
    """Group the datasets that share a job, by name, so that adding one disturbs one batch."""
    count = math.ceil(sum(not dataset.builtin for dataset in datasets) / MAX_BATCH_DATASETS)
    batches = defaultdict(list)
    for dataset in datasets:
        code = zlib.crc32(dataset.name.encode())
        if dataset.builtin:
            batches["builtin"].append(dataset)
        elif _size(dataset) > MAX_SMALL_BYTES:
            batches[f"large-{code:08x}"].append(dataset)
        else:
            batches[f"small-{code % count}"].append(dataset)
    return batches


def _has_whole_corpus(config: Config) -> bool:
    return not config.selected and any(dataset.builtin for dataset in config.datasets)


def _how_read(dataset: Dataset) -> object:
    """Return a dataset's settings, less the titles and figures that only the judge looks at."""
    asked = sorted({(figure.method, figure.quantity) for figure in dataset.declared.published})
    return replace(dataset, declared=Declared()), asked, dataset.declared.refused_naming


def _data_files(dataset: Dataset) -> list[Path]:
    file = Path(dataset.source.path)
    return list(filter(None, [file, sas_catalog(file)])) if dataset.source.path else []


def _size(dataset: Dataset) -> int:
    return Path(dataset.source.path).stat().st_size if dataset.source.path else 0


def _python_digest() -> str:
    files = (file for file in sorted(PACKAGE.rglob("*.*")) if "__pycache__" not in file.parts)
    return storage.digest(_files_digest(files), python_versions())


def _r_files() -> list[Path]:
    folders = (REFERENCE / "r", REFERENCE / "recorded")
    return sorted(file for folder in folders for file in folder.rglob("*.*"))


def _files_digest(files: Iterable[Path]) -> str:
    return storage.digest([(f.name, storage.file_digest(f)) for f in files if f.is_file()])
