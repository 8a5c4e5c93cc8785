"""Shortens the exit of a process that has imported large libraries."""

import atexit
import gc


def skip_last_collection() -> None:
    """Spare Python its search for garbage at exit, which takes a tenth of a second after pandas."""
    atexit.register(gc.freeze)
