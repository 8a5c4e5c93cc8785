"""Stops work on a signal, or when its time is up.

Either unwinds the stack, so that copies of subjects' data are deleted.
"""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_TICK_SECONDS = 0.25

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def interrupt_on_signals() -> None:
    """Raise KeyboardInterrupt on the first of these signals, unless it is ignored, as by nohup."""
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)


def _interrupt(*_: object) -> None:
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # a second one would cut the clean-up short
    raise KeyboardInterrupt


class TimeIsUp(BaseException):
    """Not an Exception, which the code that is being timed might catch."""


@contextmanager
def time_limit(
    seconds: float, message: str, clock: Callable[[], float] = time.monotonic
) -> Iterator[None]:
    """Raise TimeIsUp in the main thread once this long has passed on the clock.

    The clock is read on a timer of CPU time, since pytest-timeout keeps the wall clock's signal.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    deadline = clock() + seconds

    def look(*_: object) -> None:
        if clock() >= deadline:
            raise TimeIsUp(message)

    previous = signal.signal(signal.SIGVTALRM, look)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, min(seconds, _TICK_SECONDS), _TICK_SECONDS)
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
