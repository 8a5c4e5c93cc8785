"""Killed, interrupted and concurrent runs."""

import functools
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from concordant.cli import main, validate

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, "the run ended first"
        time.sleep(0.005)


def test_a_run_killed_at_each_stage_is_completed_by_the_next(trial):
    work = trial.root / ".concordant/results"
    command, snakemake = ("concordant", "run"), ("snakemake", "--cores=2")
    for stage, (module, argument) in {
        "plan.json": command,
        "logs/r/*/*.log": snakemake,
        "oracle/*/*.json": command,
        "diff.pickle": snakemake,
    }.items():
        process = trial.start(argument, module=module, start_new_session=True, **QUIET)
        wait_for(lambda stage=stage: any(work.glob(stage)), process)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    assert trial.snakemake().returncode == 0
    assert trial.run("verify", "results").returncode == 0


def test_two_runs_into_one_folder_leave_one_whole_result(trial):
    other = ("check", "--table", "8,11,8,3", "--table-counts", "pairs")
    check = trial.start(*other, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    runs = [trial.start("--cores=2", module="snakemake", **QUIET), check]
    check.stdout.close()  # as `| head` does, which must neither stop the run nor be reported
    assert "pipe" not in check.stderr.read().lower()
    assert [run.wait() for run in runs] == [0, 0]
    assert trial.run("verify", "results").returncode == 0
    assert len({check["dataset"] for check in trial.checks()}) == 1


def hanging(trial, *arguments, **options):
    """Start a run whose command is asleep with the data in hand. Return both processes."""
    marker = trial.root / "asleep"
    command = "[sh, -c, 'echo $$ > asleep; exec sleep 50']"
    with (trial.root / "config.yaml").open("a") as config:
        config.write(f"implementations:\n  slow: {{command: {command}, methods: [mcnemar]}}\n")
    trial.environment["TMPDIR"] = tempfile.mkdtemp(dir=trial.root.parent)  # R refuses a space
    process = trial.start(*arguments, **options, **QUIET)
    wait_for(lambda: marker.exists() and marker.read_text(), process)
    return process, psutil.Process(int(marker.read_text()))


def temporary_files(trial):
    return [file.name for file in Path(trial.environment["TMPDIR"]).rglob("*.csv")]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_every_child_and_leaves_no_temporary_data(trial, number):
    process, _ = hanging(trial, "run")
    assert "data.csv" in temporary_files(trial)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(number)
    assert process.wait() == 130
    _, alive = psutil.wait_procs(children, timeout=3)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert not (trial.root / "results").exists()
    assert not os.listdir(trial.environment["TMPDIR"])


def test_a_closed_terminal_leaves_no_copy_of_the_data_of_a_check(trial):
    trial.environment["TMPDIR"] = temporary = tempfile.mkdtemp(dir=trial.root.parent)
    check = ("check", "trial.csv", "out ~ trt + strata(pair)")
    # Tests that run under nohup would pass on their deafness to the signal.
    hearing = functools.partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
    process = trial.start(*check, start_new_session=True, preexec_fn=hearing, **QUIET)
    wait_for(lambda: any(Path(temporary).glob("*/concordant-r-*")), process)
    os.killpg(process.pid, signal.SIGHUP)
    assert process.wait() == 130
    assert not os.listdir(temporary)
    assert set(os.listdir(trial.root / ".concordant/results")) == {"logs", "lock", ".gitignore"}


@pytest.mark.parametrize(
    ("module", "argument", "status"), [("concordant", "run", 3), ("snakemake", "--cores=2", 1)]
)
def test_a_lost_job_makes_the_run_incomplete(trial, module, argument, status):
    process, command = hanging(trial, argument, module=module)
    command.parent().kill()
    command.kill()
    assert (process.wait(), trial.verdict()) == (status, "incomplete")
    assert trial.jobs()["slow, all, trial"]["computed"] == ""


def test_a_lost_job_in_an_importing_workflow_is_published_too(trial):
    (trial.root / "theirs.smk").write_text(
        "from concordant.paths import SNAKEFILE\n"
        "configfile: 'config.yaml'\n"
        "module concordant:\n    snakefile: str(SNAKEFILE)\n    config: config\n"
        "use rule * from concordant as concordant_*\n"
        "onerror:\n    open('handled', 'w').close()\n"
    )
    arguments = "--cores=2", "-s", "theirs.smk", "concordant_verdict"
    process, command = hanging(trial, *arguments, module="snakemake")
    command.parent().kill()
    command.kill()
    assert (process.wait(), trial.verdict()) == (1, "incomplete")
    assert (trial.root / "handled").exists()


def test_our_own_crash_is_incomplete_and_shows_no_traceback(monkeypatch, capsys):
    monkeypatch.setattr(validate, "run", lambda _: {}["oops"])
    monkeypatch.setattr(main, "interrupt_on_signals", lambda: None)
    monkeypatch.setattr("sys.argv", ["concordant", "run"])
    assert main.main() == 3
    (line,) = capsys.readouterr().err.splitlines()
    assert "KeyError: 'oops'" in line
