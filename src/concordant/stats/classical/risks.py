"""What the common risk difference and risk ratio share: their tables, and a search for limits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from concordant.stats.classical import arguments
from concordant.stats.classical.tables import CountTables, tables_from_arrays
from concordant.study.views import risk_tables

NO_COMPARISON = "no stratum has both groups"


@dataclass(frozen=True)
class Groups:
    """Tables whose rows are the two groups and whose first column is the event."""

    tables: CountTables
    direction: str  # says which risk is compared with which


def groups_of(
    data: Any, frame: Any, counts: ArrayLike | None, options: arguments.StudyOptions
) -> Groups:
    """Turn a function's arguments into tables."""
    study = arguments.study_of_tables(data, frame, options, counts)
    if study is None:
        tables = tables_from_arrays(data, frame, counts, binary=True)
        return Groups(tables, "Risk of the first column: the first row against the second")
    view, term = risk_tables(study), arguments.term_of(study)
    label = f"{study.formula.label} = {study.case_value}"
    first, second = view.levels
    direction = f"Risk of {label}: {term} = {first} against {second}"
    if view.transposed:
        direction = f"Risk of {term} = {first}: {label} against the other of its pair"
    return Groups(CountTables(view.counts, view.repeats, term, study.left_out), direction)


def crossing(function: Callable[[float], float], one: float, other: float) -> float:
    """Find where a function changes sign between two points, to the last digits."""
    from scipy.optimize import brentq  # slow to import, and only score limits need it

    return float(brentq(function, one, other, xtol=1e-30, maxiter=1_000))
