"""Where a run's evidence came from, with no absolute path in it."""

import platform
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from concordant import storage
from concordant.audit.redact import portable
from concordant.paths import ROOT
from concordant.spec.evidence import JobRecord, Provenance
from concordant.spec.method import OWN
from concordant.workflow.jobs import DIFF, Plan, python_versions

_NOT_REPEATED = ("--out", "--baseline", "--dataset", "--profile")


def command_line(words: Sequence[str]) -> str:
    """Return a command as it is published, without absolute paths."""
    return shlex.join(map(portable, words))


def reproduction(plan: Plan, dataset: str) -> str:
    """Return the run's own command, limited to one dataset and sent to another folder."""
    words = shlex.split(plan.command)
    if words[0] != "concordant":
        words = ["concordant", "run"]
    kept = [
        word
        for previous, word in zip(["", *words], words, strict=False)
        if previous not in _NOT_REPEATED and word.partition("=")[0] not in _NOT_REPEATED
    ]
    only = ["--dataset", dataset] if kept[1] == "run" else []
    return shlex.join([*kept, *only, "--out", "reproduced"])


def provenance(
    plan: Plan,
    by_runner: dict[str, dict[str, str]],
    jobs: tuple[JobRecord, ...],
    rule_graph: tuple[tuple[str, str], ...],
) -> Provenance:
    """Return the record of a run. `by_runner` holds the versions that each runner reported."""
    versions = {"Python": python_versions() | by_runner.pop(OWN, {})}
    if "R" in by_runner and not plan.r_versions:
        by_runner["R (recorded)"] = by_runner.pop("R")
    for other in plan.config.implementations:
        if other.path and Path(other.path).is_file():
            by_runner[other.name] = _digests([other.path]) | by_runner.get(other.name, {})
    for method in plan.config.user_methods:
        by_runner[f"the method {method.name}"] = _digests(method.files)
    commit = _git("rev-parse", "HEAD")
    return Provenance(
        started=plan.started,
        command=plan.command,
        platform=platform.platform(),
        commit=commit,
        dirty=bool(_git("status", "--porcelain")) if commit else None,
        versions=versions | {runner: found for runner, found in by_runner.items() if found},
        workflow=rule_graph,
        fingerprint=plan.jobs[DIFF].digest,
        jobs=jobs,
    )


def _digests(paths: Sequence[str]) -> dict[str, str]:
    return {f"SHA-256 of {Path(path).name}": storage.file_digest(Path(path)) for path in paths}


def _git(*arguments: str) -> str:
    """Return what git prints in concordant's own checkout. An installed copy has no commit."""
    if not (ROOT / ".git").exists():
        return ""
    try:
        done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True)
    except OSError:
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""
