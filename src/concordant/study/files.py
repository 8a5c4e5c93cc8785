"""Read a file of any supported format, which is known by its extension."""

import codecs
import importlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from concordant.errors import InputError
from concordant.study.choices import check_choices, with_choices
from concordant.study.column_roles import flag
from concordant.study.formula import columns_of, parse_formula
from concordant.study.header import Wanted
from concordant.study.model import Floats
from concordant.study.source import Source
from concordant.study.table import RawColumn, RawTable, Text

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class _Format:
    title: str
    module: str  # in `formats`; imported on demand, because each loads a library
    options: tuple[str, ...] = ()


_TEXT = _Format("CSV", "delimited", ("encoding", "separator", "decimal", "header_row"))
_WORKBOOK = _Format("a workbook", "excel", ("sheet", "decimal", "header_row"))
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_FORMATS = {
    **dict.fromkeys(WORKBOOKS, _WORKBOOK),
    **dict.fromkeys((".sas7bdat", ".xpt"), _Format("SAS data", "readstat", ("encoding",))),
    **dict.fromkeys((".sav", ".zsav"), _Format("SPSS data", "readstat", ("encoding",))),
    **dict.fromkeys((".parquet", ".pq"), _Format("Parquet", "parquet")),
    ".dta": _Format("Stata data", "readstat", ("encoding",)),
    ".rds": _Format("R data", "rds", ("encoding",)),
}
FILE_OPTIONS = tuple(dict.fromkeys(_TEXT.options + _WORKBOOK.options))
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def read_table(source: Source, wanted: Wanted) -> RawTable:
    """Read the wanted columns, and turn a reader's failures into messages."""
    path = Path(source.path)
    if not path.is_file():
        raise InputError(f"{path} is not a file" if path.exists() else f"{path}: no such file")
    if path.suffix.lower() in (".rdata", ".rda"):
        raise InputError(f"{path} is an R workspace; save the data frame with saveRDS()")
    kind = _FORMATS.get(path.suffix.lower(), _TEXT)
    for option in FILE_OPTIONS:
        if getattr(source, option) is not None and option not in kind.options:
            raise InputError(f"{flag(option)} does not apply to {kind.title}")
    source = _with_checked_options(source)
    reader = importlib.import_module(f"concordant.study.formats.{kind.module}")
    try:
        return replace(reader.read(source, wanted), missing=source.missing)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except MemoryError:
        raise
    except Exception as error:  # on a damaged file the libraries raise errors of any type
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        hint = "; give --encoding" if "encoding" in kind.options and "cod" in reason else ""
        raise InputError(f"{path} cannot be read as {kind.title}: {reason}{hint}") from error


def read_every_column(source: Source) -> tuple[RawTable, dict[str, RawTable]]:
    """Read all of a file's columns. Also give, for each, the table with only its own choices.

    A formula is not needed; if there is one, it finds the same sheet and header as for the study.
    """
    wide = {column: name for name, members in source.wide.items() for column in members}
    names = list(wide)
    strata: Sequence[str] = ()
    if source.formula:
        formula = parse_formula(source.formula, source.subset)
        strata = formula.ids
        names += columns_of(formula).names
    table = read_table(source, Wanted((), names, everything=True))
    # The options name a column as the formula does, which may be in another letter case.
    header = list(table.columns)
    used = header.copy()
    for name, at in Wanted((), names).locate(header).items():
        used[at] = wide.get(name, name)
    check_choices(table, used, {})
    return table, {
        key: with_choices(table, name, used, None, ids=name in strata)
        for key, name in zip(header, used, strict=True)
    }


def read_frame(source: Source) -> "pd.DataFrame":
    """Read all of a file's columns as a DataFrame, much as R's reader would.

    Numbers are numbers, declared levels and value labels are categories, other text is text, and
    a missing value is NaN. Empty rows, and columns that hold lists or matrices, are left out. A
    formula is not needed; if there is one, it finds the same sheet and header as for the study.
    """
    import pandas as pd

    table, chosen = read_every_column(source)
    assert table.layout is not None
    typed = table.layout.is_typed
    columns = {key: _series(chosen[key], column, typed) for key, column in table.columns.items()}
    frame = pd.DataFrame(columns)
    if table.notes:
        frame.attrs["notes"] = table.notes
    if typed:
        return frame
    unnamed = [name for name, spelt in table.layout.spellings.items() if not spelt.strip()]
    frame = frame.drop(columns=[name for name in unnamed if frame[name].isna().all()])
    return frame.dropna(how="all").reset_index(drop=True)


def _series(table: RawTable, column: RawColumn, typed: bool) -> "pd.Series[Any]":
    """Convert one column. In a `typed` file, text stays text even if it says 01 or NA."""
    import pandas as pd

    from concordant.study import text

    if isinstance(column, Text):
        cells = text.present(replace(table, only_listed=True) if typed else table, column)
        words: pd.Series[Any] = cells.to_pandas().fillna(np.nan)
        if column.levels:
            levels = dict.fromkeys(filter(None, map(str.strip, column.levels)))
            categories = words.astype(pd.CategoricalDtype(list(levels)))
            if table.layout and table.layout.format == "parquet":  # R's reader sees no others
                return categories.cat.remove_unused_categories()
            return categories
        if column.codes is not None:
            return pd.Series(column.codes).mask(words.isna())
        logical = text.is_logical(table, column)
        numbers = text.numbers(table, column) if logical or not typed else None
        if numbers is None or _has_long_ids(words, numbers):
            return words
        column = numbers == 1 if logical and not np.isnan(numbers).any() else numbers
    series = pd.Series(column)
    return series.mask(series.isin(text.listed_numbers(table.missing or ())))


def _has_long_ids(words: "pd.Series[Any]", numbers: Floats) -> bool:
    """Whether some are whole numbers with more digits than a float keeps."""
    return bool(words[np.abs(numbers) >= 2.0**53].str.isdigit().any())


def _with_checked_options(source: Source) -> Source:
    separator = _SEPARATOR_NAMES.get(source.separator or "", source.separator)
    if separator is not None and (
        len(separator) != 1 or not separator.isascii() or separator in '"\r\n'
    ):
        raise InputError(f"--separator must be one character, 'tab' or 'space', not {separator!r}")
    if source.decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be '.' or ',', not {source.decimal!r}")
    if source.header_row is not None and source.header_row < 0:
        raise InputError(f"--header-row counts from 1, or is 0 for none, not {source.header_row}")
    try:
        codecs.lookup(source.encoding or "utf-8")
    except LookupError:
        raise InputError(f"unknown encoding '{source.encoding}'; try utf-8 or cp1252") from None
    return replace(source, separator=separator)
