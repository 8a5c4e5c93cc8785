"""Run the R function of a user's own method. R reads the file itself, in a process of its own."""

import csv
import os
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from concordant.methods.method import Method
from concordant.runners.messages import publishable
from concordant.runners.r import script
from concordant.runners.r.probe import R_OPTIONS, r_environment, r_program
from concordant.runners.r.reading import Unreadable, reading_statements
from concordant.runners.r.syntax import r_string, r_value
from concordant.spec.method import Values
from concordant.spec.outcome import Outcome, ScriptPart
from concordant.study.source import Source

# Writes the result of analysis() as rows of kind, name, term and text.
_WRITE_ANSWER = """
rows <- c(
  if (result$state[1] != "ok") list(cbind("error", "", "", result$state[2])),
  lapply(result$warnings, function(text) cbind("warning", "", "", text)),
  Map(function(name, it) {
    cbind("value", name, c(it$terms, if (!length(it$terms)) ""), sprintf("%%.17g", it$value))
  }, names(result$answers), result$answers)
)
table <- do.call(rbind, c(list(matrix("", 0, 4)), unname(rows)))
utils::write.table(table, %s, sep = ",", qmethod = "double", row.names = FALSE, col.names = FALSE)
"""


def run(method: Method, source: Source, frame: Any, home: Path, time_limit: float) -> Outcome:
    """Call the user's `analyse(data)`. `frame` is only used to keep subjects out of messages."""
    started, parts = time.perf_counter(), list[ScriptPart]()
    try:
        # The user's code may have any name in it, so only our own call decides what is shared.
        shared = script.shared_parts(ScriptPart(script.USER_METHOD, "report_all()"))
        parts = [script.setup(), *shared, _section(method, source)]
        outcome = _outcome(method, _call(method, source, parts, home, time_limit), frame)
    except Unreadable as obstacle:
        outcome = Outcome("failed", reason=f"{obstacle}; save the data as CSV")
    except subprocess.TimeoutExpired:
        outcome = Outcome("over_limit", reason=f"R is given at most {time_limit:g} seconds")
    return replace(outcome, seconds=time.perf_counter() - started, script=tuple(parts))


def _section(method: Method, source: Source) -> ScriptPart:
    """Quote the user's file whole, so that even a syntax error in it ends that method alone."""
    assert method.user
    code, dashes = method.r_script.read_text("utf-8-sig", "replace").rstrip(), "---"
    while f'){dashes}"' in code:
        dashes += "-"
    lines = [
        f"analysis({r_string(method.name)}, list(), function(request) {{",
        *(f"  {line}" for line in reading_statements(source).splitlines()),
        *(f"  library({name})" for name in method.user.r_packages),
        f"  own <- new.env(parent = globalenv())  # for {r_string(method.r_script.name)}",
        f'  eval(parse(text = r"{dashes}(\n{code}\n){dashes}"), own)',
        '  if (!is.function(own$analyse)) stop("it must define analyse <- function(data)")',
        f"  report_all(own$analyse(data), {r_value(list(method.quantities))})",
        "})\n",
    ]
    return ScriptPart(script.USER_METHOD, "\n".join(lines))


def _call(
    method: Method, source: Source, parts: list[ScriptPart], home: Path, time_limit: float
) -> list[list[str]]:
    """Return the rows of the answer. This needs no rpy2, which the user's Python may lack."""
    with tempfile.TemporaryDirectory(prefix="concordant-r-") as folder:
        answer = Path(folder, "answer.csv")
        *before, section = (part.code for part in parts)
        program = [
            *before,
            f"file <- {r_string(os.path.abspath(source.path))}\n",
            f"result <- {section}",
            _WRITE_ANSWER % r_string(str(answer)),
        ]
        Path(folder, "call.R").write_text("".join(program), encoding="utf-8")
        variables = r_environment(home) | {"LC_ALL": "C.UTF-8", "TMPDIR": folder}
        del variables["R_DEFAULT_PACKAGES"]  # the user's code expects R as it usually starts
        done = subprocess.run(
            [r_program(home), *R_OPTIONS, f"--file={Path(folder, 'call.R')}"],
            cwd=method.r_script.parent,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=time_limit,
        )
        if not answer.exists():
            return [["error", "", "", f"R ended ({'quit' if done.returncode >= 0 else 'crashed'})"]]
        with answer.open(newline="", encoding="utf-8", errors="replace") as file:
            return list(csv.reader(file))


def _outcome(method: Method, rows: list[list[str]], frame: Any) -> Outcome:
    def messages(kind: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(publishable(row[3], frame) for row in rows if row[0] == kind))

    if errors := messages("error"):
        return Outcome("failed", reason=f"{method.r_script.name} stopped: {errors[0]}")
    values: Values = {}
    malformed = {}
    for name, quantity in method.quantities.items():
        given = [(row[2], float(row[3])) for row in rows if row[:2] == ["value", name]]
        by_term = dict(given)
        if quantity.per == "study" and len(given) == 1:
            values[name] = given[0][1]
        elif quantity.per == "term" and given and all(by_term) and len(by_term) == len(given):
            values[name] = by_term
        else:
            wanted = "one number" if quantity.per == "study" else "numbers with distinct names"
            malformed[name] = f"analyse() in {method.r_script.name} must give {name} as {wanted}"
    origins = dict.fromkeys(values, "routine")
    return Outcome(
        values=values, malformed=malformed, warnings=messages("warning"), origins=origins
    )
