"""One embedded R for each process, started on first use and again after it has ended."""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from concordant.runners.r.probe import R_OPTIONS, r_environment


class SessionEnded(Exception):
    def __init__(self, status: int, last_words: str) -> None:
        self.status, self.last_words = status, last_words


class Session:
    """A process that embeds R."""

    def __init__(self, home: Path) -> None:
        # R's own temporary files go here too, so that none outlives an R that was stopped.
        self._folder = tempfile.TemporaryDirectory(prefix="concordant-r-")
        self._log = Path(self._folder.name, "log")
        self.owner: object = None  # whose variables R holds
        self.ended = False
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("worker.py"), *R_OPTIONS],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self._folder.name,
                env=r_environment(home) | {"TMPDIR": self._folder.name},
            )

    def evaluate(self, code: str, file: str | None, time_limit: float) -> dict[str, Any]:
        """Return the code's `value` or `error`, and its `warnings`.

        With a `file`, R first forgets every variable, and then has the path as `file`.
        """
        assert self._process.stdin and self._process.stdout
        if file is not None:
            file, self.owner = os.path.abspath(file), None
        try:
            pickle.dump((code, file, time_limit), self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status = self._process.wait()
            lines = self._log.read_text(errors="replace").strip().splitlines()
            self.close()
            raise SessionEnded(status, "".join(lines[-1:])) from None
        except BaseException:
            self.close()  # the answer still to come would be taken for the next one
            raise

    def close(self) -> None:
        self.ended = True
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.__exit__(None, None, None)
        self._folder.cleanup()


_sessions: dict[int, Session] = {}  # by process id: a forked child must not share the pipes


def current(home: Path) -> Session:
    """Return this process's session, starting one if there is none or the last has ended."""
    if os.getpid() not in _sessions or _sessions[os.getpid()].ended:
        _sessions[os.getpid()] = Session(home)
    return _sessions[os.getpid()]


@atexit.register
def close() -> None:
    if session := _sessions.pop(os.getpid(), None):
        session.close()
