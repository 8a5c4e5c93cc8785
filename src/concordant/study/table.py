"""Columns as they were read, before the formula gives them a meaning."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from concordant.study.model import Floats
from concordant.study.source import FileLayout
from concordant.study.wording import quoted, written

if TYPE_CHECKING:
    import pyarrow as pa

Numbers = NDArray[Any]  # booleans, integers, or floats in which NaN is missing
Mask = NDArray[np.bool_]

CACHED_ROWS = 1 << 15  # a block of this many stays in the cache between two passes


@dataclass(frozen=True)
class Text:
    """Cells as text, in which null is missing."""

    cells: "pa.ChunkedArray"
    levels: tuple[str, ...] = ()  # in order, if the source declares the column categorical
    codes: Floats | None = None  # the numbers behind value labels


RawColumn = Numbers | Text


@dataclass(frozen=True)
class RawTable:
    """The columns of a file or frame, with what is needed to read their cells and point to one."""

    columns: dict[str, RawColumn]
    row_number: Callable[[int], int] = lambda index: index + 1  # as its owner would count
    column_name: Callable[[str, int], str] = lambda name, index: name  # in the file, of a cell
    missing: tuple[str, ...] | None = None  # the user's codes for a missing value
    only_listed: bool = False  # `missing` replaces the usual codes, such as NA
    letter_case: str | None = None  # "ignore" or "keep", if the user has said
    made_up: frozenset[str] = frozenset()  # columns of our own, which `missing` does not touch
    decimal: str = "."
    layout: FileLayout | None = None  # of the file that it was read from
    notes: tuple[str, ...] = ()  # what the reader could not do, for the user to know
    in_memory: bool = False  # a frame marks its own missing values, so there "NA" is a name
    index: Any = None  # the rows' labels, if they come from pandas

    def cell(self, name: str, index: int | np.integer) -> str:
        """Start a message about one cell: its column, value and row."""
        column = self.columns[name]
        value = column.cells[int(index)].as_py() if isinstance(column, Text) else column[index]
        place = self.column_name(name, int(index))
        return f"column '{place}' has {quoted(value)} in row {self.row_number(int(index))}"


def length(column: RawColumn) -> int:
    return len(column.cells if isinstance(column, Text) else column)


def ones_of(values: Numbers) -> Mask | None:
    """Say where the values are 1, or give None unless all are 0 or 1."""
    ones = np.empty(len(values), dtype=bool)
    for start in range(0, len(values), CACHED_ROWS):
        part, marks = (each[start : start + CACHED_ROWS] for each in (values, ones))
        if np.count_nonzero(np.equal(part, 1, out=marks)) != np.count_nonzero(part != 0):
            return None
    return ones


def as_text(values: Iterable[object]) -> Text:
    """Write each value, and keep None as missing."""
    import pyarrow as pa

    cells = [None if value is None else written(value) for value in values]
    return Text(pa.chunked_array([cells], pa.large_string()))
