"""Absolute paths name people and projects, so published evidence keeps only their last part."""

import re
import shlex
from dataclasses import replace
from pathlib import PurePath

from concordant.spec.declarations import Implementation
from concordant.spec.evidence import DatasetEvidence, Evidence
from concordant.spec.outcome import Outcome

# Within quotes a folder's name may hold spaces. "a/b", "1 / 2" and addresses are not paths.
_FOLDERS = re.compile(
    r"""(?<=['"])(?<![\w)\]]['"])/(?:[^/'"\n]+/)+"""
    r"""|(?:^|(?<=[\s=(\[,`])|(?<=\w:))/(?:[^\s/'"]+(?: [^\s/'"-][^\s/'"]*){0,2}/)+(?=[^\s/])"""
)


def shorten_paths(text: str) -> str:
    return _FOLDERS.sub("", text)


def portable(word: str) -> str:
    """An absolute path, alone or joined to an option, is cut to its last part."""
    return re.sub(r"^(-\w|[^/]*[=:@])?/(?:.*/)?(?=[^/])", r"\1", word)


def without_paths(evidence: Evidence) -> Evidence:
    return replace(
        evidence,
        implementations=tuple(map(_implementation, evidence.implementations)),
        datasets=tuple(map(_dataset, evidence.datasets)),
        provenance=replace(evidence.provenance, command=_command(evidence.provenance.command)),
    )


def _command(command: str) -> str:
    """In our own commands a path is a whole word. Within a word, /h/ is a formula's division."""
    if not command.startswith("concordant "):
        return shorten_paths(command)
    return shlex.join(map(portable, shlex.split(command)))


def _name(path: str) -> str:
    return PurePath(path).name if PurePath(path).is_absolute() else shorten_paths(portable(path))


def _implementation(implementation: Implementation) -> Implementation:
    return replace(
        implementation,
        path=_name(implementation.path),
        python=_name(implementation.python),
        directory="",
        command=tuple(map(_name, implementation.command)),
    )


def _dataset(dataset: DatasetEvidence) -> DatasetEvidence:
    return replace(
        dataset,
        refusal=shorten_paths(dataset.refusal),
        reproduce=_command(dataset.reproduce),
        outcomes={
            runner: {method: _outcome(outcome) for method, outcome in outcomes.items()}
            for runner, outcomes in dataset.outcomes.items()
        },
        planted={name: _outcome(outcome) for name, outcome in dataset.planted.items()},
    )


def _outcome(outcome: Outcome) -> Outcome:
    return replace(
        outcome,
        reason=shorten_paths(outcome.reason),
        warnings=tuple(map(shorten_paths, outcome.warnings)),
        malformed={name: shorten_paths(text) for name, text in outcome.malformed.items()},
    )
