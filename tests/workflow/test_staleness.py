"""No result outlives an edit to what produced it, and nothing else is run again."""

import itertools
import os

import pytest
from snakemake.cli import get_argument_parser
from snakemake.settings.types import SchedulingSettings

from concordant.plan.config import config_from
from concordant.spec.outcome import Outcome
from concordant.workflow import execution, jobs, snakefile, steps, work

EVERYTHING = {"read", "concordant", "R", "oracle"}


def rerun(checkout, *options):
    return checkout.run("run", *options).returncode, checkout.computed()


@pytest.mark.slow
def test_each_edit_reruns_what_depends_on_it(trial):
    assert rerun(trial) == (0, EVERYTHING)

    trial.edit("trial.csv", "1,1,1\n", "1,1,0\n")
    assert rerun(trial) == (0, EVERYTHING)
    statistics = {
        c["value"]
        for c in trial.checks()
        if (c["method"], c["quantity"]) == ("mcnemar", "statistic")
    }
    assert {float(value) for value in statistics} == {4 / 18}

    script = trial.root / "reference/r/mcnemar.R"
    original, dates = script.read_text(), script.stat()
    script.write_text('stop("a broken script")\n' + original)
    os.utime(script, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert rerun(trial) == (3, {"R"})
    script.write_text(original)

    with (trial.root / "src/concordant/methods/mcnemar/own.py").open("a") as file:
        file.write(
            "\nright = compute\ncompute = lambda *job: right(*job) | {'z': -right(*job)['z']}\n"
        )
    assert rerun(trial) == (1, EVERYTHING)
    assert {c["quantity"] for c in trial.checks() if c["status"] == "fail"} == {"z"}


def test_reuse_is_reported_and_fresh_reuses_nothing(trial):
    assert rerun(trial) == (0, EVERYTHING)
    first = trial.jobs()
    trial.edit("config.yaml", "builtin: false", "builtin: false\ncriteria: {digits: 7}")
    assert rerun(trial) == (0, set())
    assert [job["computed"] for job in trial.jobs().values()] == [
        job["computed"] for job in first.values()
    ]
    assert b"4 of 4 jobs were reused" in trial.published()["report.html"]

    (trial.root / "results/summary.md").unlink()
    assert rerun(trial) == (0, set())
    assert "summary.md" in trial.published()
    assert rerun(trial, "--fresh") == (0, EVERYTHING)


def test_snakemake_is_spared_only_if_the_published_results_are_the_latest(tmp_path, monkeypatch):
    keys = {"builtin": False, "datasets": {"t": {"table": [1, 2, 3, 4]}}}
    plan = jobs.make_plan(config_from(keys, tmp_path, "the test"), tmp_path, tmp_path, "", None)
    monkeypatch.setattr(steps, "is_published", lambda _: True)
    some_job = next(iter(plan.jobs))

    def after(*files, **options):
        for file in files:
            if file in plan.jobs:
                work.save(plan, file, **options)
            (tmp_path / file).touch()
            os.utime(tmp_path / file, (next(clock),) * 2)
        return execution._is_up_to_date(plan)

    clock = itertools.count(1)
    assert not after(*plan.jobs.keys() - {some_job}, work.REPORT)
    assert after(*plan.jobs, work.REPORT)
    assert not after(some_job)  # as after a forced job, in a run that was then killed
    assert not after(jobs.DIFF)
    assert after(work.REPORT)
    assert not after(*plan.jobs, work.REPORT, try_again=True)


def test_a_local_run_has_no_rate_limit_for_the_scheduler_to_spin_on():
    options = get_argument_parser().parse_args(execution.snakemake_options(None, 1))
    ours = SchedulingSettings(max_jobs_per_timespan=options.max_jobs_per_timespan)
    a_clusters = SchedulingSettings(max_jobs_per_second=3)
    for settings in (ours, a_clusters):
        snakefile._lift_rate_limit(settings)
    assert ours.max_jobs_per_timespan is None
    assert a_clusters.max_jobs_per_timespan.max_jobs == 3


def test_a_time_out_of_r_is_tried_again(trial):
    trial.configure("r_time_limit: 0.000001", t=("sleep", "drug1 ~ extra + strata(patient)"))
    trial.edit("config.yaml", "formula:", "methods: [paired_t], formula:")
    trial.run("run")
    assert any("seconds" in check["reason"] for check in trial.checks())
    done = trial.run("run")
    assert ("Nothing has changed" in done.stderr, trial.computed()) == (False, {"R"})


def test_a_crash_of_r_is_tried_again_and_a_limit_on_size_is_not():
    assert steps._may_not_recur(Outcome("failed", reason="R ended with status -11"))
    assert not steps._may_not_recur(Outcome("over_limit", reason="at most 1,000 pairs"))


def test_a_users_method_is_never_reused_and_leaves_the_others_alone(tmp_path):
    for name in ("mine.py", "mine.R", "t.csv"):
        (tmp_path / name).touch()
    method = {"python": "mine.py:mine", "r": "mine.R", "quantities": {"x": "statistic"}}
    dataset = {"path": "t.csv", "formula": "a ~ b + strata(c)", "methods": ["mine", "cmh"]}
    keys = {"builtin": False, "methods": {"mine": method}, "datasets": {"t": dataset}}
    config = config_from(keys, tmp_path, "the test")
    first, second = (jobs.make_plan(config, tmp_path, tmp_path, "", None).jobs for _ in range(2))
    changed = {file.rpartition("/")[0] for file in first if first[file] != second[file]}
    assert changed == {"r/user", "implementation/0/all", ""}
    assert str(tmp_path / "mine.R") in first["r/user/small-0.json"].sources


def test_digests_follow_the_versions_of_r_and_of_python_packages(tmp_path, monkeypatch):
    config = config_from({}, tmp_path, "the test")

    def digests(r_version="4.5"):
        plan = jobs.make_plan(config, tmp_path, tmp_path, "", {"R": r_version})
        return {(file, job.digest) for file, job in plan.jobs.items()}

    before = digests()
    assert digests() == before
    changed = {file for file, _ in digests("4.6") - before}
    assert changed == {"r/clogit/builtin.json", "r/others/builtin.json", "diff.json"}
    (tmp_path / "upgraded-2.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert not digests() & before


def test_a_plugin_is_never_cached_and_its_baseline_is_kept(trial):
    (trial.root / "helper.py").write_text("ERROR = 0\n")
    (trial.root / "mine.py").write_text(
        "from helper import ERROR\n"
        "def mcnemar(table):\n"
        "    b, c = table[0, 1], table[1, 0]\n"
        "    return {'statistic': (b - c) ** 2 / (b + c) + ERROR}\n"
    )
    run = ("run", "--implementation", "mine.py")
    assert trial.run(*run).returncode == 0
    baseline = trial.published()
    assert trial.run(*run, "--baseline", "results").returncode == 2
    (trial.root / "helper.py").write_text("ERROR = 1e-10\n")
    done = trial.run(*run, "--baseline", "results", "--out", "later")
    assert (done.returncode, "digits lost" in done.stdout) == (1, True)
    assert trial.published() == baseline
    (trial.root / "helper.py").write_text("ERROR = 0.125\n")
    assert trial.run(*run).returncode == 1
