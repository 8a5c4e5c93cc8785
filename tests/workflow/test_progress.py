"""A long run says what it is doing, and an oracle that runs out of time can be given more."""

import time
from types import SimpleNamespace

import pytest

from concordant import progress
from concordant.workflow import execution
from concordant.workflow.jobs import DIFF, Job, Plan


def test_a_silent_run_names_the_jobs_at_work(tmp_path, monkeypatch, capsys):
    names = {"oracle/clogit/large-1.json": "oracle", "r/clogit/large-1.json": "R"}
    jobs = {file: Job("", runner, "large-1", ("registry",)) for file, runner in names.items()}
    plan = Plan(None, "", str(tmp_path), "", None, None, "", {}, jobs | {DIFF: Job("")}, "", "")
    monkeypatch.setattr(execution, "MIN_SILENT_SECONDS", 0)
    monkeypatch.setattr(execution, "MIN_PROGRESS_SECONDS", 0)
    monkeypatch.setattr(progress, "_last_said", time.monotonic() - 9)
    assert list(progress.reporting("ab", 2, "adding")) == ["a", "b"]
    steps = [("logs/oracle/clogit/large-1.log", capsys.readouterr().err)]
    steps += [("oracle/clogit/large-1.json", "{}"), ("logs/diff.log", "")]

    def poll():
        if not steps:
            return 0
        time.sleep(0.02)  # a file's date lags the clock
        name, text = steps.pop(0)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        time.sleep(0.1)
        return None

    execution._show_progress(plan, SimpleNamespace(poll=poll))
    working, done, last = capsys.readouterr().err.splitlines()
    assert working.endswith(" s: oracle, clogit, registry (adding, 0%)")
    assert done.startswith("oracle, clogit, registry: done")
    assert last.endswith(" s: comparing the answers")


@pytest.mark.slow
def test_a_difference_from_r_is_incomplete_until_the_oracle_has_time(checkout):
    rows = [f"{i // 2000},{int(i % 3 == 0)},{i * 37 % 101 / 10}" for i in range(8000)]
    (checkout.root / "study.csv").write_text("\n".join(["set,case,x", *rows]))
    study = "{path: study.csv, formula: case ~ x + strata(set), methods: [clogit]}"
    config = f"builtin: false\noracle_time_limit: 0.001\ndatasets:\n  study: {study}\n"
    (checkout.root / "config.yaml").write_text(config)
    late = checkout.run("run")
    assert late.returncode == 3 and "--oracle-time-limit" in late.stdout
    assert checkout.run("run", "--oracle-time-limit", "99.5").returncode == 0
    assert checkout.computed() == {"oracle"}
