"""Read a column's values as a response, as ids, as a predictor or in another role.

Each reader returns the values and a mask of the missing ones, or None if none is missing.
`text` is imported on demand, so that numeric arrays never wait for Arrow to load.
"""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from concordant.errors import InputError
from concordant.study import size_limits
from concordant.study.column_roles import Role
from concordant.study.model import Factor, Floats, Integers
from concordant.study.table import Mask, Numbers, RawTable, Text, ones_of
from concordant.study.wording import listing, meaning_of, normalised, quoted, written

CODINGS = (("1", "0"), ("true", "false"), ("yes", "no"), ("case", "control"))
_MAX_SPELLINGS = 100  # of a label's two values
_LOOKS_NUMERIC = re.compile(r"[-+−]?[0-9][0-9.,' \u00a0\u202f]*([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Ids:
    """A column of stratum ids. Equal `keys` are the same id, and for text they index `names`."""

    keys: Numbers
    names: NDArray[Any] | None = None


def read_response(
    table: RawTable, name: str, case: str | None
) -> tuple[Mask | Floats | Factor, Mask | None, str, InputError | None]:
    """Read the response as a label if it is one, and otherwise as numbers or a factor.

    Also returns the value that means a case, or the error that says why it is not a label.
    """
    try:
        return *read_label(table, name, case), None
    except InputError as refusal:
        if case is not None:  # the user means it as a label
            raise
        try:
            values, absent = read_predictor(table, name, as_factor=False)
        except InputError:
            raise refusal from None
        return values, absent, "", refusal


def read_label(table: RawTable, name: str, case: str | None) -> tuple[Mask, Mask | None, str]:
    """Say which rows are cases. Also returns the value that was taken to mean a case."""
    column = table.columns[name]
    if isinstance(column, Text):
        return _text_label(table, name, column, case)
    absent = _absent(table, name, column)
    if case is None:
        if column.dtype.kind == "b":
            return column, absent, "TRUE"
        if (
            label := ones_of(column if absent is None else np.where(absent, 0, column))
        ) is not None:
            return label, absent, "1"
    if absent is None:
        values, codes = np.unique(column, return_inverse=True)
    else:
        values = np.unique(column[~absent])
        codes = np.where(absent, -1, np.searchsorted(values, column))
    spellings = [written(value).upper() for value in values[:_MAX_SPELLINGS]]
    return _label(table, name, codes, spellings, case)


def read_ids(table: RawTable, name: str) -> tuple[Ids, Mask | None]:
    """Read stratum ids, refusing floats that are too long to be exact."""
    column = table.columns[name]
    if isinstance(column, Text):
        if column.codes is not None:  # two ids may share a value label
            return Ids(column.codes), _absent(table, name, column.codes)
        from concordant.study import text

        found = text.names(table, name, column)
        names = found.distinct.to_numpy(zero_copy_only=False)
        return Ids(found.codes, names), _any(found.codes < 0)
    absent = _absent(table, name, column)
    if column.dtype.kind == "f":
        rounded = np.abs(column) >= 2.0 ** (np.finfo(column.dtype).nmant + 1)
        if rounded.any():
            raise InputError(
                f"{table.cell(name, rounded.argmax())}, too long for a floating-point id to "
                "keep its last digits; store the ids as text"
            )
    return Ids(column), absent


def read_absent(table: RawTable, name: str) -> Mask | None:
    """Say only where a column is missing, whatever else it holds."""
    column = table.columns[name]
    if not isinstance(column, Text):
        return _absent(table, name, column)
    from concordant.study import text

    return _any(text.present(table, column).is_null().to_numpy())


def read_role(table: RawTable, name: str, role: Role) -> tuple[Numbers, Mask | None]:
    """Read a column of numbers, and check it as its role requires."""
    values, absent = read_numbers(table, name)
    wrong = ~role.allows(values)
    if absent is not None:
        values, wrong = np.where(absent, 0.0, values), wrong & ~absent
    if wrong.any():
        raise InputError(f"{table.cell(name, wrong.argmax())}; {role.requirement}")
    if not role.counts_subjects:
        return values, absent
    size_limits.require_within(
        values.max(), size_limits.MAX_SUBJECTS, f"subjects in column '{name}'"
    )
    return values.astype(np.int64), absent


def read_numbers(table: RawTable, name: str) -> tuple[Floats, Mask | None]:
    """Read a column that must hold finite numbers. TRUE is 1, and a value label is its code."""
    column = table.columns[name]
    if not isinstance(column, Text):
        return _finite(table, name, column)
    from concordant.study import text

    if column.codes is not None and column.levels:
        return _finite(table, name, column.codes, column)
    if (values := text.numbers(table, column)) is not None:
        return _finite(table, name, values)
    if column.codes is not None:
        return _partly_labelled(table, name, column)
    raise _stray_word(table, name, column, "")


def read_predictor(
    table: RawTable, name: str, as_factor: bool
) -> tuple[Floats | Factor, Mask | None]:
    """Read numbers if every cell is one, and otherwise a factor, whose levels may not all occur."""
    column = table.columns[name]
    if not isinstance(column, Text):
        return _finite(table, name, column)
    from concordant.study import text

    if not column.levels:
        if (values := text.numbers(table, column)) is not None:
            return _finite(table, name, values)
        if column.codes is not None and not as_factor:
            return _partly_labelled(table, name, column)
        if not as_factor:
            _require_words(table, name, column)
    found = text.names(table, name, column)
    size_limits.require_within(
        len(found.distinct), size_limits.MAX_TERMS, f"levels in column '{name}'"
    )
    return _factor(table, column, found.codes, found.distinct.to_pylist()), _any(found.codes < 0)


def _factor(table: RawTable, column: Text, codes: Integers, spellings: list[str]) -> Factor:
    """Put the levels in their declared order, or else in code-point order whatever the locale."""
    any_case = ignores_case(table, spellings)

    def key(level: str) -> str:
        return normalised(level).lower() if any_case else normalised(level)

    rank = {level: i for i, level in enumerate(dict.fromkeys(map(key, column.levels)))}
    levels = sorted(spellings, key=lambda level: (rank.get(key(level), len(rank)), key(level)))
    renumbered = np.array([*map(levels.index, spellings), -1], dtype=np.int64)
    return Factor(renumbered[codes], tuple(levels), ordered=bool(column.levels))


def ignores_case(table: RawTable, levels: Iterable[str]) -> bool:
    """Whether letter case means nothing among these levels. It never does for yes and no."""
    return table.letter_case == "ignore" or sorted(map(str.lower, levels)) == ["no", "yes"]


def is_logical(table: RawTable, name: str) -> bool:
    """Whether the column holds TRUE and FALSE, and does not declare them as categories."""
    column = table.columns[name]
    if not isinstance(column, Text):
        return column.dtype.kind == "b"
    from concordant.study import text

    return not column.levels and text.is_logical(table, column)


def _require_words(table: RawTable, name: str, column: Text) -> None:
    """Refuse a column that is probably numeric, and so must not silently become a factor."""
    from concordant.study import text

    spellings = text.distinct_present(table, column).distinct[:1000].to_pylist()
    advice = f"; for categories write factor({name})"
    lower = {spelling.lower() for spelling in spellings}
    if any(map(_LOOKS_NUMERIC.fullmatch, spellings)) or {"true", "false"} < lower:
        raise _stray_word(table, name, column, advice)
    if len(spellings) > size_limits.MAX_UNDECLARED_LEVELS:
        raise InputError(
            f"column '{name}' holds over {size_limits.MAX_UNDECLARED_LEVELS} different texts, "
            f"such as {listing(spellings)}{advice}"
        )


def _stray_word(table: RawTable, name: str, column: Text, advice: str) -> InputError:
    from concordant.study import text

    found = text.distinct_present(table, column)
    numeric, wanted = text.is_number(table, column), "a number"
    truth = np.isin(found.codes, _positions(found.distinct[:100].to_pylist(), "true", "false"))
    if truth.sum() > numeric.sum():
        numeric, wanted = truth, "TRUE or FALSE"
    index = int(((found.codes >= 0) & ~numeric).argmax())
    word = column.cells[index].as_py().strip()
    remedy = "correct it, or give it as --missing if it means a missing value"
    other_mark = "," if table.decimal == "." else "."
    if re.fullmatch(rf"[-+]?[0-9]*[{other_mark}][0-9]+([eE][-+]?[0-9]+)?", word):
        remedy = (
            f"give --decimal '{other_mark}' if that is the file's decimal mark, or remove it if "
            "it groups thousands"
        )
    return InputError(f"{table.cell(name, index)}, which is not {wanted}; {remedy}{advice}")


def _positions(spellings: list[str], *words: str) -> list[int]:
    return [index for index, spelling in enumerate(spellings) if spelling.lower() in words]


def _partly_labelled(table: RawTable, name: str, column: Text) -> tuple[Floats, Mask | None]:
    """Read measurements, a few of which have a value label such as 99 = unknown."""
    from concordant.study import text

    assert column.codes is not None
    if table.missing is None:
        index = (~text.is_number(table, column) & ~np.isnan(column.codes)).argmax()
        code = written(column.codes[index])
        raise InputError(
            f"{table.cell(name, index)}, the label of {code}, among values with no label; give "
            f"--missing {shlex.quote(f'{name}={code}')} if it is missing, or --missing '' if it is "
            "a measurement"
        )
    return _finite(table, name, column.codes, column)


def _text_label(
    table: RawTable, name: str, column: Text, case: str | None
) -> tuple[Mask, Mask | None, str]:
    from concordant.study import text

    found = text.distinct_present(table, column)
    spellings = found.distinct[:_MAX_SPELLINGS].to_pylist()
    try:
        return _label(table, name, found.codes, spellings, case)
    except InputError as refusal:
        if column.codes is None:
            raise
        # Where the value labels do not settle it, the numbers behind them may.
        codes = np.where(found.codes < 0, np.nan, column.codes)
        try:
            label, absent, _ = read_label(RawTable({name: codes}), name, case)
        except InputError:
            raise refusal from None
        return label, absent, spellings[found.codes[label.argmax()]] if label.any() else "1"


def _label(
    table: RawTable, name: str, codes: Integers, spellings: list[str], case: str | None
) -> tuple[Mask, Mask | None, str]:
    """Decide which spelling is a case. `codes` index `spellings`, and are -1 where missing."""
    meanings = [meaning_of(spelling) for spelling in spellings]
    if len(set(meanings)) > 2 or codes.max(initial=-1) >= len(spellings):
        rows = np.bincount(codes + 1)[1:]
        rarest = np.flatnonzero(rows == rows.min())[-1]
        raise InputError(
            f"the label '{name}' must be binary, and it holds {listing(spellings)}; "
            f"{table.cell(name, (codes == rarest).argmax())}; correct it, or give it as --missing"
        )
    if case is not None:
        wanted = meaning_of(case)
        if wanted not in meanings:
            raise InputError(
                f"the case value {quoted(case)} is not in '{name}', which holds "
                f"{listing(spellings) or 'nothing'}"
            )
    else:
        wanted = next((coding[0] for coding in CODINGS if set(meanings) <= set(coding)), "")
        if not wanted:
            raise InputError(
                f"the label '{name}' holds {listing(sorted(spellings))}, not 0/1, TRUE/FALSE, "
                "yes/no or case/control; say which value is a case with --case"
            )
    is_case = np.array([*(meaning == wanted for meaning in meanings), False])  # -1 is the last
    return is_case[codes], _any(codes < 0), spellings[is_case.argmax()] if is_case.any() else wanted


def _finite(
    table: RawTable, name: str, numbers: Numbers, labels: Text | None = None
) -> tuple[Floats, Mask | None]:
    values = np.asarray(numbers, dtype=np.float64)
    if labels is not None and labels.codes is not None:
        from concordant.study import text

        values = np.where(text.present(table, labels).is_null().to_numpy(), np.nan, values)
    elif not table.missing and (numbers.dtype.kind != "f" or np.isfinite(values).all()):
        return values, None
    if (infinite := np.isinf(values)).any():
        raise InputError(f"{table.cell(name, infinite.argmax())}, which is not a finite number")
    return values, _absent(table, name, values)


def _absent(table: RawTable, name: str, numbers: Numbers) -> Mask | None:
    if not table.missing or name in table.made_up:
        return _any(np.isnan(numbers)) if numbers.dtype.kind == "f" else None
    from concordant.study import text

    return _any(np.isnan(numbers) | np.isin(numbers, text.listed_numbers(table.missing)))


def _any(mask: Mask) -> Mask | None:
    return mask if mask.any() else None
