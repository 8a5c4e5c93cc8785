"""The process that embeds R. It is run as a script, and evaluates pickled code until input ends.

R is not thread safe and its C code cannot be interrupted, so it lives here. The time limit is an
alarm with the default action, which ends this process even if its parent has gone.
"""

import os
import pickle
import signal
import sys
from importlib import import_module
from typing import Any

# Evaluates code as Rscript would, and gives its last value, its error and its warnings.
_EVALUATE = """
function(code, file) {
  if (length(file)) {
    rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
    assign("file", rawToChar(file), globalenv())
  }
  warnings <- character()
  result <- tryCatch(
    withCallingHandlers(
      list(value = eval(parse(text = code, keep.source = FALSE), globalenv())),
      warning = function(warning) {
        warnings <<- c(warnings, conditionMessage(warning))
        invokeRestart("muffleWarning")
      },
      message = function(message) invokeRestart("muffleMessage")
    ),
    error = function(error) list(error = conditionMessage(error))
  )
  c(result, list(warnings = warnings))
}
"""


def start_r(options: list[str]) -> Any:
    """The parent has set R's environment, which rpy2 would ask Rscript for, twice.

    That costs as much as starting R, and conda's Rscript fails under a path with a space.
    """
    situation: Any = import_module("rpy2.situation")
    situation.r_ld_library_path_from_subprocess = lambda r_home: ""
    rinterface: Any = import_module("rpy2.rinterface")
    rinterface._setrenvvars = lambda action_map: None
    rinterface.embedded.set_initoptions(("rpy2", *options))
    rinterface.initr(interactive=False)
    return rinterface


def from_r(r: Any, value: Any) -> Any:
    """Turn a named list into a dict, doubles into their bytes, and other vectors into lists."""
    if isinstance(value, r.FloatSexpVector):
        return bytes(value.memoryview()) if len(value) else b""
    if isinstance(value, r.ListSexpVector):
        names = value.names if len(value) else []
        return {name: from_r(r, item) for name, item in zip(names, value, strict=True)}
    return [] if value is r.NULL else list(value)


def main() -> None:
    calls, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever R prints must not mix with the answers
    r = start_r(sys.argv[1:])
    r.evalr("sink(nullfile())")
    evaluate = r.evalr(_EVALUATE, envir=r.baseenv)
    while calls.peek(1):
        code, file, time_limit = pickle.load(calls)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, time_limit)
        # A file's name goes as bytes, since it need not be valid text.
        result = evaluate(code, r.NULL if file is None else r.ByteSexpVector(os.fsencode(file)))
        signal.setitimer(signal.ITIMER_REAL, 0)
        pickle.dump(from_r(r, result), answers)
        answers.flush()


if __name__ == "__main__":
    main()
