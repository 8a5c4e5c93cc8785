"""What a long job is doing. It writes that to its log, where `concordant` finds and shows it."""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_MARK = "progress: "
_SECONDS_BETWEEN = 1.0
_last_said: float | None = None  # None unless this process is a job


def begin() -> None:
    """From now on, say what this process is doing."""
    global _last_said
    _last_said = time.monotonic()


def reporting(items: Iterable[T], total: int, doing: str) -> Iterator[T]:
    """Yield the items, and now and then say what share of them is done."""
    global _last_said
    for done, item in enumerate(items):
        if _last_said is not None and time.monotonic() - _last_said > _SECONDS_BETWEEN:
            print(f"{_MARK}{doing}, {done / total:.0%}", file=sys.stderr, flush=True)
            _last_said = time.monotonic()
        yield item


def last_in(log: Path) -> str:
    """Return what a job last said that it was doing."""
    lines = reversed(log.read_text(errors="replace").splitlines())
    return next((line.removeprefix(_MARK) for line in lines if line.startswith(_MARK)), "")
