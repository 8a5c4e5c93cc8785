"""A climb by a function in this process, where no runner can end a call that takes too long."""

import time
from typing import Any

from concordant.interruption import TimeIsUp, time_limit
from concordant.methods.method import Method
from concordant.runners.dispatch import Run
from concordant.spec.method import Request
from concordant.spec.outcome import Outcome


def time_limited(run: Run, seconds: float) -> Run:
    """Make `run` give up after so much CPU time."""

    def limited(method: Method, data: Any, request: Request) -> Outcome:
        try:
            with time_limit(seconds, f"timed out after {seconds:g} seconds", time.process_time):
                return run(method, data, request)
        except TimeIsUp as late:
            return Outcome("failed", reason=str(late), seconds=seconds)

    return limited
