"""`concordant accept`: record a run's failures in a file of known failures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from concordant import storage
from concordant.audit import manifest
from concordant.audit.formats import read_evidence
from concordant.audit.package import open_package
from concordant.errors import InputError
from concordant.judge.acceptance import known_failures
from concordant.judge.verdict import judge
from concordant.plan.known_failures import KnownFailures, as_text, read_known_failures
from concordant.report.text import counted, one_line
from concordant.spec.declarations import KnownCause
from concordant.spec.evidence import Evidence


def accept(folder: Path, file: Path) -> list[str]:
    """Write or update the file, and return what to tell the user."""
    if file.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"the next run would replace {file}; choose a --to outside {folder}")
    evidence = _evidence(folder)
    text = file.read_text("utf-8-sig", "replace") if file.exists() else ""
    before = read_known_failures(file) if text.strip() else {}
    after = before | accepted(evidence, before)
    lines = [line for name in after for line in _changes(name, before.get(name, ()), after[name])]
    if after == before:
        lines.append(f"{file} is up to date.")
    else:
        storage.write_bytes(file.resolve(), as_text(after, text).encode())
        lines.append(f"Wrote {file}. Review it, and say why under each `reason`.")
    known = (replace(i, known_failures=after.get(i.name, ())) for i in evidence.implementations)
    judgement = judge(replace(evidence, implementations=tuple(known), baseline=None))
    lines.append(f"With `--known-failures {file}`, this run's verdict is {judgement.verdict}.")
    return [one_line(line) for line in (*lines, *(f"  {why}" for why in judgement.reasons))]


def accepted(evidence: Evidence, before: KnownFailures) -> KnownFailures:
    """Work out the known failures of each implementation that decides the verdict."""
    bare = tuple(replace(other, known_failures=()) for other in evidence.implementations)
    judgement = judge(replace(evidence, implementations=bare, baseline=None))
    return {
        other.name: tuple(
            known_failures(other, evidence, judgement, before.get(other.name, other.known_failures))
        )
        for other in evidence.implementations
        if other.gating
    }


def _evidence(folder: Path) -> Evidence:
    with open_package(folder) as package:
        if not {manifest.MANIFEST, manifest.EVIDENCE} <= package.files.keys():
            raise InputError(f"'{folder}' is not a result folder")
        try:
            evidence = read_evidence(package.read_unchanged(manifest.EVIDENCE))
        except ValueError as error:
            raise InputError(f"'{folder}' cannot be used: {error}") from None
    if not any(other.gating for other in evidence.implementations):
        raise InputError(f"the run in '{folder}' judged no implementation of yours")
    if evidence.unfinished:
        raise InputError(f"the run in '{folder}' is not whole: {evidence.unfinished[0]}")
    return evidence


def _changes(name: str, before: Sequence[KnownCause], after: Sequence[KnownCause]) -> Iterator[str]:
    old, new = ({(each.method, each.cause): each for each in side} for side in (before, after))
    for key, cause in (old | new).items():
        title = f"{name} {cause.method}: {cause.cause}"
        if key not in new:
            yield f"removed  {title}" + (f" (reason: {cause.reason})" if cause.reason else "")
        elif cause != old.get(key):
            listed = counted(len(cause.datasets), "dataset") if cause.datasets else ""
            reach = "any dataset" if cause.anywhere else listed
            yield f"{'changed' if key in old else 'added':<8} {title}" + (reach and f" ({reach})")
