"""Running a plan through Snakemake, with progress for the user and its chatter in a log."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from concordant import progress
from concordant.errors import InputError
from concordant.paths import ROOT, SNAKEFILE, WORKFLOW
from concordant.workflow import steps, work
from concordant.workflow.jobs import DIFF, Plan

_UNCHANGED = "Nothing has changed since the last run, whose results stand."
# Tells the Snakefile that it runs in the work folder, and that the plan and the lock are there.
PLANNED = "concordant_planned"
MIN_PROGRESS_SECONDS = 3  # a shorter run shows no progress
MIN_SILENT_SECONDS = 5
MAX_STOPPING_SECONDS = 5
_LAST_STEPS = {DIFF: "comparing the answers", work.REPORT: "writing the report"}


def _is_up_to_date(plan: Plan) -> bool:
    """Return whether every job's output stands, and was then judged, and was then published."""
    outputs = (work.load(plan, file) for file in reversed(plan.jobs))
    if not (all(each and not each.try_again for each in outputs) and steps.is_published(plan)):
        return False
    dates = {file: Path(plan.work, file).stat().st_mtime_ns for file in plan.jobs}
    return max(dates.values()) == dates[DIFF] <= Path(plan.work, work.REPORT).stat().st_mtime_ns


def snakemake_options(profile: str | None, cores: int | None) -> list[str]:
    """Return the options that say where jobs run. $SNAKEMAKE_PROFILE is for other workflows."""
    all_cores = ["--cores", str(cores or os.cpu_count() or 1)]
    if profile in (None, "none"):
        # The limit on the rate of jobs protects a cluster, and delays every exit by a second.
        return [*all_cores, "--profile", "none", "--max-jobs-per-timespan", "100/0s"]
    from snakemake.cli import get_argument_parser, get_profile_dir

    names = (profile, str(WORKFLOW / "profiles" / profile)) if profile else ()
    found = next(filter(get_profile_dir, names), None)
    if found is None:
        raise InputError(
            f"no Snakemake profile '{profile}': give `slurm`, or a profile's name, folder or file"
        )
    settings = get_argument_parser([found]).parse_args([])
    return [
        f"--profile={found}",
        *(all_cores if cores or not (settings.cores or settings.jobs) else ()),
    ]


def execute(plan: Plan, lock: int, options: list[str], *, verbose: bool) -> None:
    """Bring the result folder up to date. Snakemake inherits the lock, in case it outlives us."""
    if "none" in options and not verbose and _is_up_to_date(plan):
        print(_UNCHANGED, file=sys.stderr)  # without the second that Snakemake takes to start
        return
    folder = Path(plan.work)
    command: list[str | Path] = [
        *(sys.executable, "-P", "-m", "snakemake", work.REPORT, *options),
        *("--snakefile", SNAKEFILE, "--directory", folder, "--config", f"{PLANNED}=."),
        *("--workflow-profile", ROOT / "profiles" / "default"),
    ]
    (folder / work.LOGS).mkdir(exist_ok=True)
    with (
        (folder / work.LOGS / "snakemake.log").open("w") as log,
        tempfile.TemporaryDirectory(prefix="concordant-", ignore_cleanup_errors=True) as temporary,
    ):
        # A job that is killed cannot delete its temporary files. A cluster's nodes have their own.
        variables = os.environ | ({"TMPDIR": temporary} if "none" in options else {})
        output = None if verbose else log
        try:
            snakemake = subprocess.Popen(
                command,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[lock],
            )
            _show_progress(plan, snakemake)
        except BaseException:
            _stop_children()
            raise
    if (folder / work.BAD_INPUT).exists():
        raise InputError((folder / work.BAD_INPUT).read_text())
    judged = work.load(plan, DIFF)
    if snakemake.returncode or not (judged and steps.is_published(plan)):
        steps.report_unfinished(plan)
    elif judged.run_id != plan.run_id:
        print(_UNCHANGED, file=sys.stderr)


def _show_progress(plan: Plan, snakemake: subprocess.Popen[bytes]) -> None:
    """Name each job as it ends and, after a silence, those at work. Return when Snakemake ends."""
    started = said = time.time()
    waiting = {file: _inode(plan, file) for file, job in plan.jobs.items() if job.runner}
    while snakemake.poll() is None:
        time.sleep(0.02)
        lines, elapsed = [], time.time() - started
        for file, earlier in list(waiting.items()):
            if (current := _inode(plan, file)) is None:
                waiting[file] = None  # Snakemake deletes an output before its job starts.
            elif current != earlier:
                del waiting[file]
                lines.append(f"{plan.job_name(file)}: done, {elapsed:.0f} s")
        if not lines and time.time() - said > max(MIN_SILENT_SECONDS, elapsed / 10):
            files = [*waiting, DIFF, work.REPORT]
            doing = "; ".join(filter(None, (_doing(plan, file, started) for file in files)))
            lines.append(f"After {elapsed:.0f} s: {doing or 'waiting for Snakemake'}")
        if lines and elapsed > MIN_PROGRESS_SECONDS:
            print(*lines, sep="\n", file=sys.stderr)
            said = time.time()


def _inode(plan: Plan, file: str) -> int | None:
    with suppress(FileNotFoundError):
        return Path(plan.work, file).stat().st_ino
    return None


def _doing(plan: Plan, file: str, started: float) -> str:
    """Say what a job is doing, if it has begun its log in this run and has no output yet."""
    log = Path(plan.work, work.LOGS, file).with_suffix(".log")
    with suppress(FileNotFoundError):
        if log.stat().st_mtime >= started and not _inode(plan, file):
            if file in _LAST_STEPS:
                return _LAST_STEPS[file]
            return f"{plan.job_name(file)} ({progress.last_in(log) or 'at work'})"
    return ""


def _stop_children() -> None:
    """Give Snakemake time to cancel its cluster jobs, and local jobs time to clean up."""
    import psutil

    ours = psutil.Process()
    snakemake, processes = ours.children(), ours.children(recursive=True)
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(signal.SIGINT if process in snakemake else signal.SIGTERM)
    psutil.wait_procs(snakemake, timeout=MAX_STOPPING_SECONDS)
    for process in (*processes, *ours.children(recursive=True)):
        with suppress(psutil.Error):
            process.kill()
