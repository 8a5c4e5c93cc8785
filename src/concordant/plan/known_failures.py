"""The file of known failures, read and written."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from concordant.errors import InputError
from concordant.plan.documents import read_document
from concordant.spec.declarations import Implementation, KnownCause, Pin, Pins

FORMAT = 1
KnownFailures = dict[str, tuple[KnownCause, ...]]  # by implementation

HEADER = """\
# Known failures, written by `concordant accept`. Say why under `reason`, which is kept.
# A number is the largest relative error; a negative one is towards zero, or past it.
# A new failure, or a worse one, still fails.
"""
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_PINS = {"type": "object", "additionalProperties": _TEXTS}
_CAUSE = {
    "type": "object",
    "additionalProperties": False,
    "required": ["method", "cause"],
    "properties": {
        "method": _TEXT,
        "cause": _TEXT,
        "reason": _TEXT,
        "anywhere": _PINS,
        "datasets": {"type": "object", "additionalProperties": _PINS},
        "answers_only": _TEXTS,
        "gives_only": _TEXTS,
        "not_reached": _TEXTS,
    },
}
_SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "required": ["format"],
    "properties": {
        "format": {"const": FORMAT},
        "known_failures": {
            "type": "object",
            "additionalProperties": {"type": "array", "items": _CAUSE},
        },
    },
}


def read_known_failures(path: Path) -> KnownFailures:
    """Read and check a file of known failures."""
    if not path.exists():
        raise InputError(
            f"{path} does not exist; run without it, then `concordant accept` writes it"
        )
    listed = read_document(path, _SCHEMA).get("known_failures", {})
    return {name: tuple(_cause(each, path) for each in causes) for name, causes in listed.items()}


def with_known_failures(
    implementations: Sequence[Implementation], path: Path
) -> tuple[Implementation, ...]:
    """Give each implementation its part of the file. If each has just one, names need not match."""
    known = read_known_failures(path)
    gating = [each.name for each in implementations if each.gating]
    if not gating:
        raise InputError(f"{path} lists known failures, but no implementation is being judged")
    if len(known) == len(gating) == 1:
        known = dict(zip(gating, known.values(), strict=True))
    if known and not known.keys() & set(gating):
        raise InputError(f"{path} is about {', '.join(known)}, and not {', '.join(gating)}")
    return tuple(
        replace(each, known_failures=known.get(each.name, each.known_failures))
        for each in implementations
    )


def _cause(keys: dict[str, Any], path: Path) -> KnownCause:
    def pins(given: dict[str, list[str]]) -> Pins:
        return {name: tuple(_pin(text, path) for text in texts) for name, texts in given.items()}

    return KnownCause(
        keys["method"],
        keys["cause"],
        keys.get("reason", ""),
        pins(keys.get("anywhere", {})),
        {name: pins(given) for name, given in keys.get("datasets", {}).items()},
        tuple(keys["answers_only"]) if "answers_only" in keys else None,
        tuple(keys.get("gives_only", ())),
        tuple(keys.get("not_reached", ())),
    )


def _pin(text: str, path: Path) -> Pin:
    try:
        error = float(text)
    except ValueError:
        return text
    if not 0 < abs(error) < math.inf:
        raise InputError(f"{path}: a relative error must be finite and not 0, but it is {text}")
    return error


def as_text(known: Mapping[str, Sequence[KnownCause]], earlier: str = "") -> str:
    """Write the file with a line for each dataset. The `earlier` comments move to the top."""
    comments = [line for line in _comments(earlier) if line not in HEADER.splitlines()]
    lines = [*HEADER.splitlines(), *comments, f"format: {FORMAT}", "known_failures:"]
    for name, causes in known.items():
        lines.append(f"  {_scalar(name)}:{'' if causes else ' []'}")
        lines += (f"    {line}" for cause in causes for line in _lines(cause))
    return "\n".join([*lines, ""])


def _comments(text: str) -> Iterator[str]:
    """A comment is a # that is inside no scalar."""
    scalars = (token for token in yaml.scan(text) if isinstance(token, yaml.ScalarToken))
    marks = (mark for each in scalars for mark in (each.start_mark, each.end_mark))
    edges = [0, *(mark.index for mark in marks if mark), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        yield from re.findall("#.*", text[start:end])


def _lines(cause: KnownCause) -> Iterator[str]:
    yield f"- method: {_scalar(cause.method)}"
    yield f"  cause: {_scalar(cause.cause)}"
    yield f"  reason: {_scalar(cause.reason)}"
    if cause.answers_only is not None:
        yield f"  answers_only: {_list(cause.answers_only)}"
    if cause.gives_only:
        yield f"  gives_only: {_list(cause.gives_only)}"
    if cause.not_reached:
        yield f"  not_reached: {_list(cause.not_reached)}"
    if cause.anywhere:
        yield f"  anywhere: {_mapping(cause.anywhere)}"
    if cause.datasets:
        yield "  datasets:"
        yield from (
            f"    {_scalar(name)}: {_mapping(pins)}" for name, pins in cause.datasets.items()
        )


def _mapping(pins: Pins) -> str:
    items = (
        f"{_scalar(name)}: {_scalar(each[0]) if len(each) == 1 else _list(each)}"
        for name, each in pins.items()
    )
    return f"{{{', '.join(items)}}}"


def _list(items: Sequence[Pin]) -> str:
    return f"[{', '.join(map(_scalar, items))}]"


def _scalar(value: Pin) -> str:
    if not isinstance(value, str):
        return f"{value:g}"
    if re.fullmatch(r"\w([\w .'-]*\w)?", value):
        return value
    return yaml.dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()
