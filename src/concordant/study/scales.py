"""The response or the predictor as one side of a table: its levels, and their scores."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from concordant.errors import InputError, unknown
from concordant.study import size_limits
from concordant.study.frames import as_floats
from concordant.study.model import Factor, Floats, Integers, Study
from concordant.study.strata import number
from concordant.study.values import CODINGS
from concordant.study.wording import listing, normalised, quoted, written

SCORE_KINDS = ("table", "rank", "ridit", "modridit")  # SAS's names
_MAX_STRAY_CODES = 3
_MAX_STRAY_SHARE = 0.05
_MIN_MISSING_CODE = 7  # surveys code "refused" and "unknown" as 7, 8, 9, 99 and so on
_ONE_SCORE = re.compile(r"(.*=)?\s*[-+.0-9][-+.0-9eE]*\s*")


@dataclass(frozen=True)
class Scale:
    """A variable's levels, lowest first. `codes` gives the level of each row of the study."""

    name: str
    codes: Integers
    scores: Floats  # a number is its own score, and a factor's levels have 1, 2, 3 and so on
    texts: tuple[str, ...] = ()  # the levels of a factor
    ordered: bool = True  # otherwise the scores only number the levels
    reference: int = 0

    @classmethod
    def of(cls, name: str, values: Floats | Factor) -> "Scale":
        if isinstance(values, Factor):
            scores = np.arange(1.0, len(values.levels) + 1)
            ordered = values.ordered or len(scores) <= 2
            return cls(name, values.codes, scores, values.levels, ordered, values.reference)
        with np.errstate(invalid="ignore"):
            whole = values.astype(np.int64)
        codes, distinct = number(whole if (whole == values).all() else values)
        return cls(name, codes, distinct.astype(np.float64))

    @property
    def size(self) -> int:
        return len(self.scores)

    @property
    def levels(self) -> tuple[str, ...]:
        return self.texts or tuple(map(written, self.scores))

    @property
    def is_categorical(self) -> bool:
        """Whether the values are categories, as against measurements."""
        return bool(self.texts) or self.size <= size_limits.MAX_CATEGORIES

    def require_order(self) -> None:
        if not self.ordered:
            raise InputError(
                f"it takes ordered values, and nothing gives the order of {listing(self.levels)}; "
                f"write factor({self.name}, levels = c(...)), lowest first"
            )


def response_scale(study: Study) -> Scale:
    """Return the response's levels. A label has 0 and 1."""
    if study.why_no_label:
        return Scale.of(study.formula.label, study.response)  # type: ignore[arg-type]
    return Scale(study.formula.label, study.label.astype(np.int64), np.array([0.0, 1.0]))


def is_nearly_a_label(study: Study) -> bool:
    """Say whether the response is a label, or like one that lacks `case` or has stray values."""
    response = response_scale(study)
    if response.size <= 2 or study.formula.label_or_id(response.name).expression:
        return response.size <= 2
    if response.texts:
        words = set(map(str.casefold, response.texts))
        return not response.ordered and any(words.issuperset(coding) for coding in CODINGS)
    if not response.is_categorical:
        return False
    values = set(response.scores.tolist())
    strays = np.count_nonzero(~np.isin(response.scores, (0, 1))[response.codes])
    # 0, 1, 2 is a scale, unless the 2 is a slip. 0, 1, 9 is not.
    is_coded = 2 not in values and len(values) <= _MAX_STRAY_CODES + 2
    return values >= {0, 1} and (is_coded or (strays == 1 and study.count is None))


def may_be_a_label(study: Study) -> bool:
    """Say whether the response is nearly a label, or could as well be one as a scale.

    That is so if all but its two commonest values are rare, or if they are codes such as 9 or U.
    """
    response = response_scale(study)
    if is_nearly_a_label(study):
        return True
    is_computed = study.formula.label_or_id(response.name).expression
    is_declared = bool(response.texts) and response.ordered
    if is_computed or is_declared or response.size > _MAX_STRAY_CODES + 2:
        return False
    subjects = np.sort(np.bincount(response.codes, study.count))
    if subjects[:-2].sum() <= max(_MAX_STRAY_SHARE * subjects.sum(), 1):
        return True
    if response.texts:
        return set(map(str.casefold, response.texts)) >= {"y", "n"}
    values = response.scores
    return values[(values >= 0) & (values < _MIN_MISSING_CODE)].tolist() == [1, 2]


def refuse_stray_values(study: Study) -> None:
    """Refuse a label with stray values, unless the formula says that it is meant as a scale."""
    response = response_scale(study)
    if response.size > 2 and is_nearly_a_label(study):
        meant = f"{'factor' if response.texts else 'as.numeric'}({response.name})"
        raise InputError(f"{study.why_no_label}; or write {meant} if each value is a level")


def read_scores(option: Any, rows: Scale, columns: Scale) -> tuple[str, Scale, Scale]:
    """Apply the option `scores`. Returns the kind of scores, and both scales with any given ones.

    Scores that name no variable are those of `rows`.
    """
    kind, given = parse_scores(option)
    rows, columns = _rescored(given, [rows, columns])
    return kind, rows, columns


def with_given_scores(option: Any, scale: Scale, *, by_label: bool = False) -> Scale:
    """Apply the option `scores` to a single variable, where ranks have no meaning."""
    kind, given = parse_scores(option, by_label=by_label)
    if kind != "table":
        raise InputError(f"it takes the scores of the levels, and not {kind} scores")
    return _rescored(given, [scale])[0]


def _rescored(given: Mapping[str, Any], sides: list[Scale]) -> list[Scale]:
    names = [side.name for side in sides]
    # factor(dose) is also known as dose.
    plain = [each.removeprefix("factor(").removesuffix(")") for each in names]
    for name, scores in given.items():
        if name and name not in (*names, *plain):
            raise InputError(f"scores names an {unknown('variable', name, names)}")
        at = (names if name in names else plain).index(name) if name else 0
        sides[at] = replace(sides[at], scores=_in_level_order(scores, sides[at]), ordered=True)
    return sides


def parse_scores(option: Any, *, by_label: bool = False) -> tuple[str, dict[str, Any]]:
    """Split the option into the kind of scores, and the given scores by variable.

    With `by_label`, scores must not go by position.
    """
    kind, given = "table", {} if option is None else {"": option}
    if isinstance(option, str):
        kind, given = _parse_text(option)
    elif isinstance(option, tuple) and len(option) == 2 and isinstance(option[0], str):
        kind, given = _parse_text(option[0])[0], parse_scores(option[1])[1]
    elif hasattr(option, "keys") and all(isinstance(each, Iterable) for _, each in option.items()):
        given = dict(option)
    if by_label and not all(hasattr(each, "keys") for each in given.values()):
        raise InputError("with a labelled table, scores must map each level to its score")
    return kind, given


def _parse_text(text: str) -> tuple[str, dict[str, Any]]:
    """Read `rank`, `dose=0,1,5` or `pain=none:0,some:1`, or several of those with `;` between."""
    kinds, given = [], dict[str, Any]()
    if "," not in text and text.count(";") and all(map(_ONE_SCORE.fullmatch, text.split(";"))):
        text = text.replace(";", ",").replace("=", ":")  # a config's plain list, or map of levels
    for part in filter(None, map(str.strip, text.split(";"))):
        if "," not in part:
            if part.lower() not in SCORE_KINDS:
                problem = unknown("kind of scores", part, SCORE_KINDS)
                raise InputError(f"{problem} (or list them, as in dose=0,1,5)")
            kinds.append(part.lower())
            continue
        name, equals, listed = part.partition("=")
        name, listed = (name.strip(), listed) if equals else ("", part)
        levels, colons, numbers = zip(*(i.rpartition(":") for i in listed.split(",")), strict=True)
        try:
            scores = list(map(float, numbers))
        except ValueError:
            raise InputError(f"the scores {quoted(listed)} are not all numbers") from None
        if name in given or (any(colons) and len(set(levels)) < len(levels)):
            raise InputError(f"the scores {quoted(text)} name something twice")
        given[name] = dict(zip(levels, scores, strict=True)) if any(colons) else scores
    if len(kinds) > 1:
        raise InputError(f"scores are of one kind, not {listing(kinds)}")
    return kinds[0] if kinds else "table", given


def _in_level_order(scores: Mapping[Any, float] | Any, scale: Scale) -> Floats:
    """Check one variable's scores, which are listed lowest level first or go by level."""
    if hasattr(scores, "keys"):
        named = {normalised(written(level)): score for level, score in scores.items()}
        if named.keys() != set(scale.levels) or len(named) < len(scores):
            raise InputError(f"scores must name the levels {listing(scale.levels)}")
        scores = [named[level] for level in scale.levels]
    try:
        values = as_floats(scores)
    except (TypeError, ValueError, OverflowError):
        values = np.empty(0)
    if values.shape != (scale.size,) or not np.isfinite(values).all() or np.ptp(values) == 0:
        raise InputError(
            f"the scores of '{scale.name}' must be {scale.size} finite numbers, not all equal"
        )
    return values


def occurring(factor: Factor, kept: Integers | slice) -> Factor:
    """Restrict a factor to the kept rows, and to the levels that occur in them."""
    codes, distinct = number(factor.codes[kept])
    return Factor(codes, tuple(factor.levels[code] for code in distinct), factor.ordered)
