"""The roles that an option can give a column, such as `count`.

An entry here becomes a field of `Source`, a flag of `check`, a key of a dataset, a keyword of
`build_study`, an array in `Study.roles` and a line of the description. The command line reads
this table, so it must not import NumPy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from concordant.study.model import Study

MIN_WEIGHT, MAX_WEIGHT = 1e-15, 1e15


@dataclass(frozen=True, kw_only=True)
class Role:
    """How a column of numbers is read and checked. A row whose value is missing is left out."""

    help: str
    allows: Callable[[Any], Any] = lambda values: values == values  # says which values are valid
    requirement: str = ""  # what to say of a value that is not
    leaves_out_zero: bool = False  # a row whose value is 0 is left out
    per_stratum: bool = False  # a stratum's rows must agree, and the study holds one value for it
    counts_subjects: bool = False  # its values are whole numbers that multiply the subjects
    in_wide_file: str = ""  # the role that it becomes where a row is a pair, if that is another
    note: Callable[["Study", str], str] = lambda study, column: ""  # a sign of a mistaken role


def flag(option: str) -> str:
    """Give the command line's name for a role or another option."""
    return f"--{option.replace('_', '-')}"


def _count(**differences: Any) -> Role:
    return Role(
        allows=lambda values: (values >= 0) & (values == values.round()),
        requirement="a count must be a whole number, 0 or more",
        leaves_out_zero=True,
        counts_subjects=True,
        **differences,
    )


def _note_on_count(study: "Study", column: str) -> str:
    """Point out a count that is constant within each of several strata, and is not always 1."""
    counts = study.roles["count"]
    if "stratum_count" in study.roles or not 1 < study.strata < study.rows or counts.max() == 1:
        return ""
    if study.varies(counts).any():
        return ""
    return (
        f"the count '{column}' is the same for all rows of each stratum; if it counts whole "
        "strata, as Stata's fweight does, give it as --stratum-count (stratum_count)"
    )


def _note_on_weights(study: "Study", column: str) -> str:
    """Point out fractional weights without cluster(), for which R's errors are too small."""
    weights = study.roles["weights"]
    if study.cluster is not None or (weights == weights.round()).all():
        return ""
    strata = study.formula.strata
    sets = strata[0] if len(strata) == 1 else f"interaction({', '.join(strata)})"
    return (
        f"the weights '{column}' are fractional and there is no cluster(), so robust errors that "
        "follow R take rows as independent, and are too small in small sets; to take sets as "
        f"independent, as Stata does, add cluster({sets})"
    )


ROLES = {
    "count": _count(
        help="how many subjects each row stands for",
        in_wide_file="stratum_count",
        note=_note_on_count,
    ),
    "stratum_count": _count(help="how many strata each stratum stands for", per_stratum=True),
    "weights": Role(
        help="weights for clogit; with sampling weights, also put cluster() in the formula",
        allows=lambda values: (values == 0) | ((values >= MIN_WEIGHT) & (values <= MAX_WEIGHT)),
        requirement=f"a weight must be 0, or from {MIN_WEIGHT:g} to {MAX_WEIGHT:g}",
        leaves_out_zero=True,
        note=_note_on_weights,
    ),
}
