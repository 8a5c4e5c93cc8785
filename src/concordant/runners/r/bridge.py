"""Run a dataset's R script through rpy2: first the reading, then one method at a time."""

import signal
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from concordant.methods.method import Method
from concordant.plan.model import Config, Dataset
from concordant.runners.messages import publishable
from concordant.runners.r import script, session
from concordant.runners.r.comparison import Cells, cells_of, compare_cells, plain_term
from concordant.runners.r.copy import write_copy
from concordant.runners.r.model import file_parts, table_parts
from concordant.runners.r.planted import planted_readings
from concordant.runners.r.reading import Unreadable
from concordant.runners.r.syntax import r_value
from concordant.spec.method import Request, Values
from concordant.spec.outcome import Outcome, ScriptPart
from concordant.spec.reading import ReadingCheck
from concordant.study.model import Study
from concordant.study.read import read_columns
from concordant.terms import find_term

# R reads these as other numbers than concordant does: from another origin, or with fewer digits.
_ODD_COLUMNS = """
odd <- function(x) inherits(x, c("Date", "POSIXt", "difftime", "integer64"))
long <- function(x) is.double(x) && any(abs(unclass(x)) >= 2^53, na.rm = TRUE)
c(any(vapply(data, odd, NA)), any(vapply(data, long, NA)))
"""
_CELLS = """
columns <- c(list(response = response, strata = stratum), mget(as.character(%s)))
list(
  columns = lapply(columns, as.double),
  terms = as.character(colnames(design)), design = as.double(design)
)"""


class _Stopped(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class StudyScript:
    """The parts of the script that read one study, and the check of what they gave."""

    def __init__(self, dataset: Dataset, study: Study) -> None:
        self.dataset, self.study = dataset, study
        self.table = None if dataset.source.table else read_columns(dataset.source, study.formula)
        self.file, self.unreadable = dataset.source.path, ""
        self._copy: tempfile.TemporaryDirectory[str] | None = None
        try:
            if self.table is None:
                self._set_parts(table_parts(dataset.source, study))
            else:
                self._set_parts(file_parts(dataset.source, study, self.table))
        except Unreadable as obstacle:
            self.use_a_copy(str(obstacle))

    def use_a_copy(self, obstacle: str) -> None:
        """Have R read a copy of the cells, so that it still checks the formula and the numbers."""
        assert self.table is not None
        self._copy = tempfile.TemporaryDirectory(prefix="concordant-r-")
        self.file, self.unreadable = str(Path(self._copy.name, "copy.csv")), obstacle
        source, table = write_copy(self.dataset.source, self.study, self.table, Path(self.file))
        note = (
            f": {obstacle}.\n# FILE must be a copy of these columns as CSV in UTF-8, with a header."
        )
        self._set_parts(file_parts(source, self.study, table, note))

    def close(self) -> None:
        if self._copy:
            self._copy.cleanup()

    def method_parts(self, method: Method, request: Request) -> list[ScriptPart]:
        section = script.section(method, request)
        return [*script.shared_parts(section), section]

    def check(self, r: Cells) -> ReadingCheck:
        """Compare R's cells with the study's and, for a built-in dataset, with faulty readings."""
        planted = {}
        if self.dataset.builtin and self.table is not None:
            planted = planted_readings(self.dataset.source, self.study, self.table, r)
        aspects = compare_cells(cells_of(self.study), r)
        return ReadingCheck(aspects, unreadable=self.unreadable, planted=planted)

    def _set_parts(self, parts: list[ScriptPart]) -> None:
        self.parts = [script.setup(), *script.shared_parts(*parts), *parts]


@dataclass
class LiveR:
    """Answers with the R that is installed. R keeps the last dataset that it read."""

    home: Path
    time_limit: float = Config.r_time_limit  # seconds for the reading, and again for each method
    script: StudyScript | None = None
    cells: Cells | None = None  # as R read them
    _check: ReadingCheck | None = None
    _failure: Outcome | None = None  # of the reading

    def run(self, dataset: Dataset, method: Method, study: Study, request: Request) -> Outcome:
        """Run one method. The outcome also carries the reading's check, and the code that ran."""
        if self.script is None or self.script.study is not study:
            self.close()
            session.current(self.home)  # R starts while the script is being written
            self.script = StudyScript(dataset, study)
        if self._failure is None and session.current(self.home).owner is not self.script:
            self._read(self.script)
        started = time.perf_counter()
        parts = self.script.method_parts(method, request)
        try:
            outcome = self._failure or for_request(self.answers(method, parts), method, request)
        except _Stopped as stopped:
            outcome = stopped.outcome
        return replace(
            outcome,
            seconds=time.perf_counter() - started,
            script=(*self.script.parts, *parts),
            reading=self._check,
        )

    def close(self) -> None:
        if self.script:
            self.script.close()
        self.script = self.cells = self._check = self._failure = None

    def answers(self, method: Method, parts: list[ScriptPart]) -> Outcome:
        """Evaluate a method's parts, and return all that they gave."""
        result = self._value("".join(part.code for part in parts), f"the script {method.name}.R")
        state, reason = result["state"]
        if state != "over_limit":
            reason = publishable(reason)
        if state == "failed":
            reason = f"the script {method.name}.R failed: {reason}"
        warnings = tuple(map(publishable, result["warnings"]))
        outcome = Outcome(state, reason=reason, warnings=warnings, calls=tuple(result["calls"]))
        for name, answer in result["answers"].items():
            if state == "ok" or answer["origin"] == ["skipped"]:
                _add(outcome, name, answer)
        return outcome

    def _read(self, script_: StudyScript) -> None:
        try:
            if obstacle := self._read_file(script_):
                script_.use_a_copy(obstacle)
                self._read_file(script_)
            model = "".join(part.code for part in script_.parts if part.stage > script.FILE)
            columns_named = list(dict.fromkeys([*script_.study.roles, *script_.study.extras]))
            found = self._value(model + _CELLS % r_value(columns_named), "R's reading")
        except _Stopped as stopped:
            self._failure = stopped.outcome
            timed_out = stopped.outcome.state == "over_limit"
            self._check = ReadingCheck(failure=stopped.outcome.reason, timed_out=timed_out)
            return
        session.current(self.home).owner = script_
        if self._check is None:
            columns = {name: np.frombuffer(cells) for name, cells in found["columns"].items()}
            rows = len(columns["strata"])
            design = np.frombuffer(found["design"]).reshape(len(found["terms"]), rows)
            self.cells = Cells(rows, columns, dict(zip(found["terms"], design, strict=True)))
            self._check = script_.check(self.cells)

    def _read_file(self, script_: StudyScript) -> str:
        """Start afresh, and read the file. Says why not if R's reader stumbles.

        R's own message is not repeated, since it may quote the file.
        """
        code = "".join(part.code for part in script_.parts if part.stage <= script.FILE)
        layout = script_.table.layout if script_.table else None
        result = self._evaluate(code + (_ODD_COLUMNS if layout else "NULL"), script_.file)
        if layout is None or script_.unreadable:
            return ""
        if "error" in result or any("final line" not in text for text in result["warnings"]):
            return "R's reader stopped or warned on this file"
        has_dates, has_long_integers = result["value"]
        if has_dates or (has_long_integers and layout.format == "parquet"):
            return "R reads its dates or long integers as other numbers"
        return ""

    def _value(self, code: str, what: str) -> Any:
        result = self._evaluate(code)
        if "error" in result:
            reason = f"{what} failed: {publishable(result['error'][0])}"
            raise _Stopped(Outcome("failed", reason=reason))
        return result["value"]

    def _evaluate(self, code: str, file: str | None = None) -> dict[str, Any]:
        try:
            return session.current(self.home).evaluate(code, file, self.time_limit)
        except session.SessionEnded as end:
            if end.status == -signal.SIGALRM:
                reason = f"R is given at most {self.time_limit:g} seconds"
                raise _Stopped(Outcome("over_limit", reason=reason)) from None
            reason = f"R ended with status {end.status}: {publishable(end.last_words)}"
            raise _Stopped(Outcome("failed", reason=reason)) from None


def for_request(outcome: Outcome, method: Method, request: Request) -> Outcome:
    """Keep what was asked for, or is needed by an identity, under the study's names for terms."""
    if outcome.state != "ok":
        return outcome
    for name in request.quantities:
        is_optional = method.quantities[name].only_if_published
        if name not in outcome.values and (is_optional or ".others" in outcome.skipped):
            reason = outcome.skipped.get(".others", "R is not asked for it")
            outcome = replace(outcome, skipped={name: reason, **outcome.skipped})
    given = outcome.values.keys() | outcome.skipped.keys()
    if omitted := [name for name in request.quantities if name not in given]:
        reason = f"the script {method.name}.R did not give {', '.join(omitted)}"
        return Outcome("failed", reason=reason, warnings=outcome.warnings)
    sides = " ".join(each.equals for each in method.definition.identities if each.from_r)
    wanted = {
        name for name in given if name in request.quantities or f"{method.name}.{name}" in sides
    }
    quantities = method.quantities

    def spelt(quantity: str, name: str) -> str:
        declared = quantities.get(quantity)
        names = request.names(declared) if declared else request.terms
        if name in names:
            return name
        terms = {plain_term(term): term for term in names}
        return terms.get(find_term(plain_term(name), terms), name)

    values: Values = {
        name: {spelt(name, term): each for term, each in value.items()}
        if isinstance(value, dict)
        and (name not in method.quantities or method.quantities[name].is_named)
        else value
        for name, value in outcome.values.items()
        if name in wanted
    }
    return replace(
        outcome,
        values=values,
        skipped={name: why for name, why in outcome.skipped.items() if name in wanted},
        origins={name: origin for name, origin in outcome.origins.items() if name in wanted},
        tolerances={name: error for name, error in outcome.tolerances.items() if name in wanted},
    )


def _add(outcome: Outcome, name: str, answer: dict[str, Any]) -> None:
    """Put one of the answers of R's analysis() into an outcome."""
    (origin,) = answer["origin"]
    if origin == "skipped":
        (outcome.skipped[name],) = answer["value"]
        return
    numbers = np.frombuffer(answer["value"]).tolist()
    if answer["terms"]:
        outcome.values[name] = dict(zip(answer["terms"], numbers, strict=False))
    else:
        outcome.values[name] = numbers[0]
    outcome.origins[name] = origin
    if (tolerance := np.frombuffer(answer["tolerance"]).item()) > 0:
        outcome.tolerances[name] = tolerance
