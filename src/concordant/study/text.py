"""Read meaning from text cells: what is missing, what is a number, and what is a name."""

import re
import shlex
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from concordant.errors import InputError
from concordant.study.model import Floats, Integers
from concordant.study.table import Mask, RawTable, Text

NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_SPECIAL_MISSING = (f".{letter}" for letter in "_abcdefghijklmnopqrstuvwxyz")  # SAS and Stata
_NEVER_NAMES = ("", ".", *(form for code in _SPECIAL_MISSING for form in (code, code.upper())))
_PERHAPS_NAMES = ("NA", "NaN", "nan", "N/A", "n/a", "#N/A")  # among numbers they are missing
# These never count as missing unless the user says so, and never as names either.
_PERHAPS_MISSING = ("NULL", "null", "<NA>", "#VALUE!", "#REF!", "#DIV/0!")
_TRUTH = ("true", "false")
_ANSWERS = (*_TRUTH, "yes", "no")
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # full-width characters to ASCII
_STRAY = r"[.,;]$|  |[^ \P{Z}]|\p{Cf}"  # a final mark, an odd space or an invisible character
R_ROUND_NUMBER = r"^[1-9](\.[0-9])?e\+(0[5-9]|1[0-4])$"  # R writes 100000 as 1e+05


@dataclass(frozen=True)
class Names:
    """A column of ids or levels. `codes` index `distinct`, and are -1 where the cell is missing."""

    codes: Integers
    distinct: pa.Array


def present(table: RawTable, column: Text) -> pa.ChunkedArray:
    """Trim the cells, and make null those that may mean a missing value."""
    return _without(column, missing_words(table))


def missing_words(table: RawTable) -> tuple[str, ...]:
    """List the texts that may mean a missing value."""
    usual = () if table.only_listed else (*_NEVER_NAMES, *_PERHAPS_NAMES)
    return _spelt_out(("", *usual, *(table.missing or ())))


def distinct_present(table: RawTable, column: Text) -> Names:
    """Number the cells of `present`. A column with few spellings has only those tidied."""
    if column.codes is not None:
        return encode(present(table, column))
    raw = encode(column.cells)
    tidy = encode(present(table, Text(pa.chunked_array([raw.distinct]))))
    return Names(np.append(tidy.codes, -1)[raw.codes], tidy.distinct)


def names(table: RawTable, name: str, column: Text) -> Names:
    """Read the cells as ids or levels. Spellings that differ only in form are one name."""
    found = encode(_named_cells(table, name, column))
    # All the spellings end to end, which shows at once what cannot occur among many ids.
    joined = bytes(found.distinct.buffers()[2] or b"")
    if not joined.isascii():
        # Python's normalisation, because Arrow's does not compose accents.
        composed = [unicodedata.normalize("NFC", each) for each in found.distinct.to_pylist()]
        merged = encode(pa.chunked_array([composed], found.distinct.type))
        found = Names(np.append(merged.codes, -1)[found.codes], merged.distinct)
        _refuse_two_widths(table, name, found)
    if b"." in joined or b"," in joined or b"+" in joined:
        found = _merged(found, _as_whole_numbers(table, found.distinct))
    may_stray = not joined.isascii() or any(mark in joined for mark in (b".", b",", b";", b"  "))
    if may_stray and not column.levels and table.letter_case != "keep":
        _refuse_stray_marks(table, name, found)
    if joined.isascii() and joined in (joined.lower(), joined.upper()):
        return found
    return _with_letter_case_settled(table, name, column, found)


def _named_cells(table: RawTable, name: str, column: Text) -> pa.ChunkedArray:
    """Make missing cells null, refusing an NA that could be either a name or missing."""
    if table.only_listed:
        return present(table, column)
    cells = pc.utf8_trim_whitespace(column.cells)
    if not (table.missing or among(cells, _NEVER_NAMES + _PERHAPS_NAMES + _PERHAPS_MISSING).any()):
        return cells
    cells = _without(column, (*_NEVER_NAMES, *(table.missing or ())))
    undeclared = not column.levels and among(cells, _PERHAPS_NAMES).any()
    if undeclared and _self_evident(certain := present(table, column)):
        cells = certain
    doubtful = among(cells, _PERHAPS_NAMES + _PERHAPS_MISSING)
    if doubtful.any() and not (table.in_memory or column.levels):
        word = shlex.quote(cells[int(doubtful.argmax())].as_py())
        raise InputError(
            f"{table.cell(name, doubtful.argmax())}, which may be a name or a missing value; "
            f"give --missing {word} if it is missing, or --missing '' if only a blank is"
        )
    return cells


def _refuse_two_widths(table: RawTable, name: str, found: Names) -> None:
    """Refuse a name that is typed both in plain and in full-width characters."""
    first: dict[str, int] = {}
    for code, spelling in enumerate(found.distinct.to_pylist()):
        if (twin := first.setdefault(spelling.translate(_NARROW), code)) != code:
            one, other = (table.cell(name, (found.codes == each).argmax()) for each in (twin, code))
            raise InputError(f"{one}, and {other}; they differ only in width, so type them alike")


def _refuse_stray_marks(table: RawTable, name: str, found: Names) -> None:
    """Refuse names that differ only in spacing, invisible characters or a final stop or comma."""
    if not pc.any(pc.match_substring_regex(found.distinct, _STRAY)).as_py():
        return
    plain = pc.replace_substring_regex(found.distinct, r"\p{Z}+", " ")
    plain = pc.replace_substring_regex(plain, r"\p{Cf}|[ .,;]+$", "")
    # Letter case has an option of its own, so it alone makes no twin here.
    spellings = encode(pa.chunked_array([pc.utf8_lower(found.distinct)])).codes
    groups = encode(pa.chunked_array([pc.utf8_lower(plain)])).codes
    first = np.unique(groups, return_index=True)[1][groups]
    if (differs := spellings != spellings[first]).any():
        twins = first[differs.argmax()], differs.argmax()
        one, other = (table.cell(name, (found.codes == twin).argmax()) for twin in twins)
        raise InputError(
            f"{one} and {other.rpartition(' has ')[2]}, which differ only in spacing or final "
            f"punctuation; type them alike, or give --letter-case {shlex.quote(f'{name}=keep')} "
            "to keep all spellings apart"
        )


def whole_number_pattern(table: RawTable) -> str:
    """Give the pattern of a whole number such as 7.0. Its first group is the 7."""
    return rf"^([-+]?[0-9]+)([{table.decimal}]0+|[.,]0)$"


def _as_whole_numbers(table: RawTable, spellings: pa.Array) -> pa.Array:
    """Write 7.0 as 7 and 1e+05 as 100000. Leading zeros and other decimals stay."""
    plain = pc.replace_substring_regex(spellings, whole_number_pattern(table), r"\1")
    short = pc.match_substring_regex(plain, R_ROUND_NUMBER)
    in_full = plain.filter(short).cast(pa.float64()).cast(pa.int64()).cast(plain.type)
    return pc.replace_with_mask(plain, short, in_full)


def _with_letter_case_settled(table: RawTable, name: str, column: Text, found: Names) -> Names:
    """Join names that differ only in letter case, keep them apart, or ask the user which."""
    if table.letter_case == "keep":
        return found
    lower = pc.utf8_lower(found.distinct)
    groups = encode(pa.chunked_array([lower]))
    if len(groups.distinct) == len(lower):
        return found
    if table.letter_case == "ignore" or set(groups.distinct[:3].to_pylist()) == {"yes", "no"}:
        return _merged(found, lower)
    if column.levels:
        return found
    twins = np.flatnonzero(groups.codes == np.bincount(groups.codes).argmax())
    one, other = (table.cell(name, (found.codes == twin).argmax()) for twin in twins[:2])
    ignore, keep = (shlex.quote(f"{name}={choice}") for choice in ("ignore", "keep"))
    raise InputError(
        f"{one} and {other.rpartition(' has ')[2]}, which differ only in letter case; give "
        f"--letter-case {ignore} if they are the same, or --letter-case {keep} if they are not"
    )


def _merged(found: Names, keys: pa.Array) -> Names:
    """Join the names that have equal keys, under their commonest spelling."""
    groups = encode(pa.chunked_array([keys])).codes
    rows = np.bincount(found.codes + 1)[1:]
    best_first = np.lexsort((pc.rank(found.distinct).to_numpy(), -rows))
    _, best = np.unique(groups[best_first], return_index=True)
    return Names(np.append(groups, -1)[found.codes], found.distinct.take(best_first[best]))


def encode(cells: pa.ChunkedArray) -> Names:
    """Number the distinct cells in order of appearance."""
    encoded = pc.dictionary_encode(cells).combine_chunks()
    return Names(encoded.indices.fill_null(-1).to_numpy().astype(np.int64), encoded.dictionary)


def numbers(table: RawTable, column: Text) -> Floats | None:
    """Read the cells as numbers, with TRUE as 1 and missing as NaN. None if any is a word."""
    # Most columns hold only numbers, and then none of the usual codes has to be looked for.
    plain = not table.missing and table.decimal == "." and column.codes is None
    if plain and (values := _parsed(column.cells)) is not None:
        return values
    cells = _with_points(table, present(table, column))
    if (values := _parsed(cells)) is not None:
        return values
    lower = pc.utf8_lower(cells)
    if not among(lower.drop_null(), _TRUTH).all():
        return None
    return pc.equal(lower, "true").cast(pa.float64()).to_numpy()


def _parsed(cells: pa.ChunkedArray) -> Floats | None:
    """Read the cells as numbers, or give None if one that is not null is no number."""
    try:
        cells[:200].cast(pa.float64())  # Arrow is slow to fail on a long column of words
        values = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    # Arrow reads "nan" in any letter case, which is missing only if the user's list says so.
    return values if np.isnan(values).sum() == cells.null_count else None


def is_logical(table: RawTable, column: Text) -> bool:
    """Whether every cell that is not missing says TRUE or FALSE."""
    first = present(table, Text(column.cells[:20])).drop_null()
    if not among(pc.utf8_lower(first), _TRUTH).all():  # settles most columns at once
        return False
    return bool(among(pc.utf8_lower(present(table, column).drop_null()), _TRUTH).all())


def is_number(table: RawTable, column: Text) -> Mask:
    """Say which cells are numbers."""
    return matches(_with_points(table, present(table, column)), NUMBER)


def listed_numbers(texts: tuple[str, ...]) -> list[float]:
    """Pick out those of a user's codes that are numbers."""
    pointed = (text.strip().replace(",", ".") for text in texts)
    return [float(text) for text in pointed if re.match(NUMBER, text)]


def _spelt_out(words: tuple[str, ...]) -> tuple[str, ...]:
    """Add 99.0 to 99."""
    words = tuple(word.strip() for word in words)
    return *words, *(
        f"{word}{mark}0" for word in words if word.lstrip("+-").isdigit() for mark in ".,"
    )


def _without(column: Text, words: tuple[str, ...]) -> pa.ChunkedArray:
    cells = pc.utf8_trim_whitespace(column.cells)
    absent = among(cells, _spelt_out(words))
    if column.codes is not None:
        absent |= np.isin(column.codes, listed_numbers(words))
    return pc.if_else(absent, pa.scalar(None, cells.type), cells) if absent.any() else cells


def _with_points(table: RawTable, cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if table.decimal == ".":
        return cells
    # Beside decimal commas a point may group thousands, so it must not be read as a number.
    return pc.replace_substring(pc.replace_substring(cells, ".", "?"), table.decimal, ".")


def _self_evident(cells: pa.ChunkedArray) -> bool:
    """Whether all are numbers, or all are answers, among which NA cannot be a name."""
    distinct = pa.chunked_array([pc.unique(cells).drop_null()])
    return bool(matches(distinct, NUMBER).all() or among(pc.utf8_lower(distinct), _ANSWERS).all())


def among(cells: pa.ChunkedArray, words: tuple[str, ...]) -> Mask:
    return pc.is_in(cells, pa.array(words, cells.type)).to_numpy().copy()


def matches(cells: pa.ChunkedArray, pattern: str) -> Mask:
    """Say which cells match a regular expression."""
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy()
