"""What the rules need: the plan, and each job's inputs, digest and resources."""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import IOFile
from snakemake.utils import update_config

from concordant import storage
from concordant.errors import InputError
from concordant.exiting import skip_last_collection
from concordant.paths import ROOT, WORKFLOW
from concordant.plan.config import config_from
from concordant.plan.documents import config_schema, read_document
from concordant.workflow import steps, work
from concordant.workflow.execution import PLANNED
from concordant.workflow.jobs import DIFF, LADDER, Job, Plan, read_output
from concordant.workflow.preparation import default_config, prepare

# Snakemake would take braces for wildcards, and passes names to a cluster's shell.
_PLAIN_PATH = re.compile(r"[\w /.,+=@-]+")


class Run:
    """One run of the Snakefile, started by `concordant`, `snakemake` or another workflow."""

    def __init__(self, workflow: Any, plan: Plan, *, by_command: bool) -> None:
        self._workflow, self.plan, self._by_command = workflow, plan, by_command
        self._lock = ExitStack()
        self._started = False
        self.work = os.path.join(os.path.relpath(plan.work), "").removeprefix("./")
        # `concordant` is in its environment already, so a profile's use-conda has nothing to build.
        self.environment = None if by_command else str(WORKFLOW / "envs" / "environment.yaml")
        # -P keeps users' files in the current folder from shadowing modules.
        self.step = [sys.executable, "-P", "-m", steps.__name__, self.work + work.PLAN]

    def job(self, pattern: str, wildcards: Any) -> Job:
        return self.plan.jobs[pattern.format_map(dict(wildcards.items()))]

    def inputs(self, pattern: str, wildcards: Any) -> list[str]:
        """Return the inputs of the job whose output is `pattern`."""
        self.start()
        job = self.job(pattern, wildcards)
        if pattern == DIFF:
            return [self.work + file for file in self.plan.jobs if file != DIFF]
        read = Path(self.work, read_output(job.batch))
        made = (
            [str(read), str(read.with_suffix(".pickle"))]
            if job.runner and job.batch != LADDER
            else []
        )
        return [*made, *filter(_can_be_input, job.sources)]

    def start(self) -> None:
        """Take the lock, and force the jobs that Snakemake cannot know to be out of date.

        Input functions call this. While the Snakefile is parsed, a dry run looks like any other.
        And `onstart` is too late: Snakemake has decided what to run, and skips it in a module.
        """
        workflow = self._workflow
        if self._started or not workflow.is_main_process:
            return
        self._started = True
        _lift_rate_limit(workflow.scheduling_settings)
        if workflow.executor_plugin and not (workflow.dryrun or self._by_command):
            self._lock.enter_context(work.locked(Path(self.plan.work)))
            work.begin(self.plan)
            workflow._onerror = partial(self._report_lost_jobs, workflow._onerror)
        for file, job in self.plan.jobs.items():
            path, output = self.work + file, work.load(self.plan, file)
            if output is None:
                if os.path.exists(path) and not self._sees_change(path, job):
                    workflow.dag.forcefiles.add(path)
            elif output.run_id == self.plan.run_id:
                # `concordant` has just read this batch, so Snakemake's records of it are old.
                for made in (path, str(Path(path).with_suffix(".pickle"))):
                    workflow.persistence.cleanup_metadata(IOFile(made))
            elif output.try_again:
                workflow.dag.forcefiles.add(path)
        report = self.work + work.REPORT
        if os.path.exists(report) and not steps.is_published(self.plan):
            workflow.dag.forcefiles.add(report)

    def _sees_change(self, path: str, job: Job) -> bool:
        """Return whether Snakemake will notice a new digest: it keeps records by current folder."""
        triggers = map(str, self._workflow.rerun_triggers)
        recorded = self._workflow.persistence.params(IOFile(path))
        return "params" in triggers and bool(recorded) and repr(job.digest) not in recorded

    def rule_graph(self) -> str:
        """Return the edges between our rules in Snakemake's graph of this run, as JSON."""
        ours = {self.work + file for file in (*self.plan.jobs, work.REPORT)}
        edges = {
            (earlier.rule.name, job.rule.name)
            for job, dependencies in self._workflow.dag.dependencies.items()
            for earlier in dependencies
            if ours.intersection(job.output) and ours.intersection(earlier.output)
        }
        return json.dumps(sorted(edges))

    def _report_lost_jobs(self, earlier_handler: Callable[[Any], None], log: Any) -> None:
        """Publish what there is after a failed job, unless the user stopped the run.

        It is put before the main workflow's `onerror`, since Snakemake ignores a module's own.
        """
        stopped = getattr(self._workflow.scheduler, "_user_kill", True)
        refused = Path(self.plan.work, work.BAD_INPUT).exists()
        judged = work.load(self.plan, DIFF) and steps.is_published(self.plan)
        if not (stopped or refused or judged):
            steps.report_unfinished(self.plan)
        earlier_handler(log)


def open_run(workflow: Any, config: dict[str, Any]) -> Run:
    """Return the run that the Snakefile's `config` describes."""
    # A module is parsed once for each `use rule`, and must not wait for its own lock.
    runs = vars(workflow).setdefault("concordant_runs", {})
    if repr(config) not in runs:
        try:
            runs[repr(config)] = _new_run(workflow, dict(config))
        except InputError as error:
            raise WorkflowError(str(error)) from None
    return runs[repr(config)]


def _new_run(workflow: Any, keys: dict[str, Any]) -> Run:
    base, is_module = Path(), len(workflow.modifier_stack) > 1
    if PLANNED in keys:
        skip_last_collection()
        return Run(workflow, storage.read(Path(work.PLAN), Plan), by_command=True)
    if not is_module:
        keys, base = _with_overrides(workflow.configfiles, workflow.config_settings.config)
    elif keys.keys() <= {"out"}:
        keys, base = _with_overrides([ROOT / "config.yaml"], keys)
    out = Path(str(keys.pop("out", "results"))).resolve()
    if workflow.is_main_process:
        plan = prepare(config_from(keys, base, "config"), out, ["snakemake", *sys.argv[1:]])
    else:
        plan = storage.read(work.work_folder(out) / work.PLAN, Plan)
    return Run(workflow, plan, by_command=False)


def _lift_rate_limit(settings: Any) -> None:
    """Take a limit on jobs in 0 seconds as none, which Snakemake's options cannot ask for.

    Otherwise its scheduler would use a whole core for as long as any job waits for one.
    """
    if settings and settings.max_jobs_per_timespan and not settings.max_jobs_per_timespan.timespan:
        settings.max_jobs_per_timespan = None


def _with_overrides(files: list[Path], overrides: dict[str, Any]) -> tuple[dict[str, Any], Path]:
    """Return the keys of the config files under those of --config, and the base of their paths.

    The files are read again, since Snakemake turns the figure 0.50 into 0.5.
    """
    keys: dict[str, Any] = {}
    paths = [Path(file) for file in files or [default_config()]]
    for path in paths:
        update_config(keys, read_document(path, config_schema(), trusted=True))
    names_files = files or keys.keys() & {"datasets", "corpus", "implementations", "methods"}
    update_config(keys, dict(overrides))
    return keys, paths[-1].parent if names_files else Path()


def _can_be_input(path: str) -> bool:
    """Return whether Snakemake can take this file as an input. The digest covers it either way."""
    is_plain = bool(_PLAIN_PATH.fullmatch(path)) and os.path.isfile(path)
    return is_plain and os.path.getmtime(path) <= time.time()  # it fails a job older than its input
