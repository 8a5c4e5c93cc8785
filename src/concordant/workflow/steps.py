"""What each rule does: `python -m concordant.workflow.steps PLAN STEP [ARGUMENTS]`.

Each step imports only what it needs, since start-up is most of a small job's cost.
"""

import json
import os
import pickle
import sys
from functools import partial
from pathlib import Path

from concordant import progress, storage
from concordant.errors import InputError
from concordant.exiting import skip_last_collection
from concordant.interruption import interrupt_on_signals
from concordant.spec.outcome import Outcome
from concordant.workflow import work
from concordant.workflow.jobs import DIFF, Job, Plan, checksum, code_digest, read_output

EXIT_STATUS = {"pass": 0, "fail": 1, "incomplete": 3}


def read(plan: Plan, file: str) -> None:
    """Read a batch of datasets, and decide what to ask of each."""
    from concordant.plan.loading import load_dataset

    readings, studies = {}, {}
    for dataset in plan.datasets_of(plan.jobs[file]):
        name, declared = dataset.name, dataset.declared
        try:
            loaded = load_dataset(dataset, plan.config.catalogue)
        except InputError as error:
            if not (dataset.builtin or declared.refused_naming):
                raise InputError(f"{name}: {error}") from None
            refusal = str(error).replace(f"{Path(dataset.source.path).parent}{os.sep}", "")
            readings[name] = work.Reading(refusal=refusal)
        else:
            loaded = loaded.for_conventions(plan.config.catalogue, plan.config.conventions)
            readings[name] = work.Reading(loaded.description, "", loaded.requests)
            studies[name] = loaded
    _require_same_data(plan, plan.jobs[file])
    Path(plan.work, file).unlink(missing_ok=True)  # it must never vouch for another pickle
    storage.write_bytes(work.pickle_file(plan, file), pickle.dumps(studies, protocol=5))
    _save(plan, file, readings)


def compute(plan: Plan, file: str) -> None:
    """Run one runner's share of the methods on a batch."""
    from concordant.runners.dispatch import open_runner

    job, catalogue = plan.jobs[file], plan.config.catalogue
    outcomes: dict[str, dict[str, Outcome]] = {name: {} for name in job.datasets}
    readings = work.content(work.load(plan, read_output(job.batch)), dict[str, work.Reading])
    studies = pickle.loads(work.pickle_file(plan, read_output(job.batch)).read_bytes())
    with open_runner(job.runner, plan.config, plan.r_versions) as runner:
        for dataset in progress.reporting(plan.datasets_of(job), len(job.datasets), "the datasets"):
            for name, request in job.share_of(readings[dataset.name].requests).items():
                data = studies[dataset.name].data_for(catalogue[name])
                outcomes[dataset.name] |= runner.answer(dataset, catalogue[name], data, request)
        faults = runner.faults(catalogue[name] for name in job.methods)
        computed = work.Computed(outcomes, runner.versions(), tuple(faults))
    if job.runner == "R":
        _require_same_data(plan, job)
    unlucky = any(_may_not_recur(o) for each in outcomes.values() for o in each.values())
    _save(plan, file, computed, try_again=unlucky)


def ladder(plan: Plan, file: str) -> None:
    """Take one implementation up the ladder of each method that it provides."""
    from concordant.ladder.climb import climb, with_ladder_timeout
    from concordant.runners.external import open_implementation

    job, catalogue = plan.jobs[file], plan.config.catalogue
    (other,) = (other for other in plan.config.implementations if other.name == job.runner)
    with open_implementation(with_ladder_timeout(other), catalogue) as runner:
        run = partial(runner.run, public=True)
        rungs = [
            rung
            for name in runner.methods
            for rung in climb(run, other, catalogue[name], only=job.datasets)
        ]
    _save(plan, file, rungs)


def theorem(plan: Plan, file: str) -> None:
    """Simulate Theorem 1."""
    methods = (method for method in plan.config.catalogue.values() if method.has("simulation"))
    panels = [panel for method in methods for panel in method.load("simulation").simulations()]
    _save(plan, file, panels)


def diff(plan: Plan, rule_graph: str, *unfinished: str) -> None:
    """Gather the jobs' outputs into evidence, and judge it."""
    from concordant.audit.redact import without_paths
    from concordant.judge.verdict import judge
    from concordant.workflow.gathering import gather

    edges = tuple(map(tuple, json.loads(rule_graph)))
    evidence = without_paths(gather(plan, edges, unfinished))
    for outdated in (DIFF, work.REPORT):
        Path(plan.work, outdated).unlink(missing_ok=True)
    storage.write_bytes(work.pickle_file(plan, DIFF), pickle.dumps((evidence, judge(evidence))))
    work.save(plan, DIFF, try_again=bool(evidence.unfinished))


def report(plan: Plan) -> None:
    """Publish the result folder."""
    from concordant.audit.publish import publish

    work.content(work.load(plan, DIFF), object)
    evidence, judgement = pickle.loads(work.pickle_file(plan, DIFF).read_bytes())
    data = {d.name: Path(d.source.path) for d in plan.config.datasets if d.source.path}
    publish(evidence, Path(plan.out), data, judgement)
    storage.write_bytes(Path(plan.work, work.REPORT), Path(plan.out, work.REPORT).read_bytes())


def verdict(plan: Plan) -> int:
    """Print the published verdict, and return its exit status."""
    summary = json.loads(Path(plan.out, "summary.json").read_bytes())
    page = Path(plan.out, work.REPORT)
    shown = os.path.relpath(page) if page.is_relative_to(Path.cwd()) else page
    print(f"{summary['console'].rstrip()}\n\nReport: {shown} (and report.pdf, checks.csv)")
    return EXIT_STATUS[summary["verdict"]]


def report_unfinished(plan: Plan) -> None:
    """Publish what there is, so that an earlier `pass` does not stand as this run's result."""
    logs = os.path.relpath(Path(plan.work, work.LOGS))
    print(f"Some jobs did not finish; their logs are in {logs}", file=sys.stderr)
    diff(plan, "[]", "the workflow did not finish")
    report(plan)


def is_published(plan: Plan) -> bool:
    """Return whether the result folder is whole, and is the one that `report` last wrote."""
    from concordant.audit.folder import is_whole

    ours, theirs = (Path(folder, work.REPORT) for folder in (plan.work, plan.out))
    try:
        return ours.read_bytes() == theirs.read_bytes() and is_whole(Path(plan.out))
    except FileNotFoundError:
        return False


def _save(plan: Plan, file: str, content: object, *, try_again: bool = False) -> None:
    if code_digest() != plan.code:
        raise RuntimeError("concordant or a package changed during the run; run again")
    work.save(plan, file, content, try_again=try_again)


def _require_same_data(plan: Plan, job: Job) -> None:
    for dataset in plan.datasets_of(job):
        if checksum(dataset) != plan.checksums[dataset.name]:
            raise InputError(f"{dataset.name}: the file changed during the run; run again")


def _may_not_recur(outcome: Outcome) -> bool:
    """Return whether this is a crash or a time-out. A limit on size gives the same every time."""
    reasons = [*outcome.skipped.values(), outcome.reason * (outcome.state == "over_limit")]
    timed_out = any("seconds" in reason for reason in reasons)
    return timed_out or outcome.state in ("failed", "lost")


def _main(plan_file: str, step: str, *arguments: str) -> int | None:
    interrupt_on_signals()
    progress.begin()
    plan = storage.read(Path(plan_file), Plan)
    try:
        return globals()[step](plan, *arguments)
    except InputError as error:
        storage.write_bytes(Path(plan.work, work.BAD_INPUT), str(error).encode(errors="replace"))
        print(f"concordant: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    skip_last_collection()
    sys.exit(_main(*sys.argv[1:]))
