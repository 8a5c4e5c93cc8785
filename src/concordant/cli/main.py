"""The `concordant` command."""

import io
import os
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from concordant.cli.options import parser
from concordant.errors import InputError
from concordant.exiting import skip_last_collection
from concordant.interruption import interrupt_on_signals

BAD_INPUT, INCOMPLETE, INTERRUPTED = 2, 3, 130


class _Pipe(io.FileIO):
    """Standard output that may lose its reader, as with `| head`, without ending the run."""

    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except BrokenPipeError:
            return len(content)


def main() -> int:
    """Run the command in `sys.argv`, and return its exit status."""
    if sys.stdout and sys.stdout is sys.__stdout__:
        sys.stdout, sys.stderr = _forgiving(sys.stdout), sys.stderr and _forgiving(sys.stderr)
    arguments = parser(method_options=sys.argv[1:2] == ["check"]).parse_args()
    arguments.words = sys.argv[1:]
    module, _, function = arguments.action.partition(".")
    interrupt_on_signals()
    skip_last_collection()
    # Jobs run side by side on small matrices, where BLAS's own threads only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if module == "validate":
            import_module("concordant.cli.environment").hand_over()
        return getattr(import_module(f"concordant.cli.{module}"), function)(arguments)
    except (InputError, OSError) as error:
        return _say(str(error), BAD_INPUT)
    except KeyboardInterrupt:
        return _say("interrupted; earlier results are as they were", INTERRUPTED)
    except Exception as error:
        if getattr(arguments, "verbose", False):
            traceback.print_exc()
        place = traceback.extract_tb(error.__traceback__)[-1]
        return _say(
            f"incomplete, because of an error in concordant itself: {type(error).__name__}: "
            f"{error} ({Path(place.filename).name}, line {place.lineno}). "
            "Any results in the folder are from an earlier run",
            INCOMPLETE,
        )


def _forgiving(stream: Any) -> io.TextIOWrapper:
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, stream.encoding, "backslashreplace", line_buffering=True)


def _say(message: str, status: int) -> int:
    with suppress(OSError):  # after SIGHUP there is no terminal
        print(f"concordant: {message}", file=sys.stderr)
    return status
