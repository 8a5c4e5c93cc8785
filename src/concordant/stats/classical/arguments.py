"""Check the arguments of a test: a formula and a frame, a study, labelled tables or arrays."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, get_args

import numpy as np
from numpy.typing import ArrayLike

from concordant.errors import InputError, unknown
from concordant.stats.classical.tails import Alternative
from concordant.stats.warnings import ReadingWarning, warn_caller
from concordant.study.build import build_study
from concordant.study.frames import as_floats, is_pandas
from concordant.study.model import Floats, Integers, Study
from concordant.study.size_limits import MAX_SUBJECTS

_ALTERNATIVES = get_args(Alternative)


class StudyOptions(TypedDict, total=False):
    """The options that go with a formula and a frame."""

    count: str | None  # the column that repeats a row within its stratum
    stratum_count: str | None  # the column that repeats a whole stratum
    subset: str | None  # the rows to keep, such as "visit != 3"
    case: object  # the label's value that means a case
    reference: Mapping[str, object] | None  # a factor's reference level, by column
    missing: object  # the codes that mean a missing value, perhaps by column
    letter_case: Mapping[str, str] | None  # "ignore" or "keep", by column


def study_of(
    data: object, frame: Any, options: StudyOptions, counts: object = None
) -> Study | None:
    """Return the study that the arguments give, or None if they are plain arrays."""
    _check_options(options)
    if not isinstance(data, str):
        if given := [option for option, value in options.items() if value is not None]:
            raise InputError(f"the option '{given[0]}' goes with a formula and a frame")
        if not isinstance(data, Study):
            return None
    if counts is not None:
        raise InputError("'counts' goes with arrays; name a column in 'count' or 'stratum_count'")
    if isinstance(data, Study):
        refuse_frame(frame)
        data.require_only()
        return data
    if frame is None:
        raise InputError("a formula needs a frame as the second argument")
    study = build_study(data, frame, **options)
    study.require_only()
    for note in study.notes:
        warn_caller(note, ReadingWarning)
    return study


def study_of_tables(
    data: Any, frame: Any, options: StudyOptions, counts: object = None, *, paired: bool = False
) -> Study | None:
    """Return the study that the arguments give, which may be tables with pandas labels, or None."""
    if not is_labelled_table(data):
        return study_of(data, frame, options, counts)
    from concordant.study.crosstabs import study_from_crosstab

    _check_options(options)
    refuse_frame(frame)
    given = {option: value for option, value in options.items() if value is not None}
    for option in ("count", "stratum_count", "subset", "missing", *(["case"] if paired else [])):
        if option in given:
            raise InputError(f"the option '{option}' goes with a formula and a frame")
    return study_from_crosstab(data, counts, given, paired=paired)


def is_labelled_table(data: Any) -> bool:
    """Say whether these are tables of counts with labels, which must not be read by position."""
    if isinstance(data, (np.ndarray, str, int, Study)):
        return False
    if isinstance(data, (list, tuple, dict)):
        for part in data.values() if isinstance(data, dict) else data:
            if type(part) is not list and is_labelled_table(part):
                return True
        return False
    if not is_pandas(data):
        return hasattr(data, "columns")  # polars and Arrow name only the columns, and are refused
    from concordant.study.crosstabs import is_unlabelled

    return not all(map(is_unlabelled, data.axes))


def _check_options(options: StudyOptions) -> None:
    for option in options:
        if option not in StudyOptions.__annotations__:
            raise InputError(unknown("option", option, StudyOptions.__annotations__))


def refuse_frame(frame: object) -> None:
    if frame is not None:
        raise InputError("a frame goes with a formula, and the first argument is not one")


def term_of(study: Study) -> str:
    """Name the study's predictors, for a warning."""
    return " + ".join(study.formula.term_labels)


def check_choice(option: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise InputError(unknown(option, str(value), map(str, choices)))


def check_alternative(alternative: Alternative) -> None:
    check_choice("alternative", alternative, _ALTERNATIVES)


def numbers(values: Any, name: str) -> Floats:
    """Take numbers as doubles, so that unsigned integers do not wrap around. Missing is NaN."""
    try:
        return as_floats(values)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers in a regular array: {error}") from None


def whole_numbers(values: Any, name: str) -> Integers:
    """Take counts as integers, refusing any that is negative, fractional or too large."""
    ready = type(values) is np.ndarray and values.dtype == np.int64
    # Seen as unsigned, a negative number is huge, so one pass checks both ends.
    if ready and values.view(np.uint64).max(initial=0) <= MAX_SUBJECTS:
        return values
    array = numbers(values, name)
    bad = ~((array >= 0) & (array <= MAX_SUBJECTS) & (array == np.floor(array)))
    if bad.any():
        raise InputError(
            f"{name} must hold whole numbers from 0 to {MAX_SUBJECTS:,}, not {array[bad][0]:g}"
        )
    return array.astype(np.int64)


def repeats_of(counts: ArrayLike | None, length: int, unit: str) -> Integers | None:
    """Check the `counts` argument, which says how often each pair or table occurs."""
    if counts is None:
        return None
    repeats = whole_numbers(counts, "counts")
    if repeats.shape != (length,):
        raise InputError(
            f"counts needs one number for each of {length} {unit}, and has shape {repeats.shape}"
        )
    if repeats.sum(dtype=np.float64) > MAX_SUBJECTS:
        raise InputError(f"counts must add up to at most {MAX_SUBJECTS:,}")
    return repeats
