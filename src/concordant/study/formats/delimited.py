"""Read CSV, TSV and text in columns. Every cell stays text, so that ids keep their digits."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from concordant.errors import InputError
from concordant.study import size_limits, text
from concordant.study.header import (
    MAX_HEADER_ROW,
    Header,
    Wanted,
    find_header,
    require_names,
    spellings,
)
from concordant.study.source import FileLayout, Source
from concordant.study.table import RawTable, Text
from concordant.study.wording import quoted

if TYPE_CHECKING:
    from _csv import Reader

_ALIGNED = ""  # as a separator: any run of spaces and tabs
_SPACES = (_ALIGNED, " ")  # two single spaces have an empty cell between them
_SEPARATORS = ("\t", ";", "|", ",", *_SPACES)  # the first wins a tie
_BLOCK = 1 << 22  # bytes; the header must lie within the first
_LINES = 2_000  # in which to find the first rows, whose cells may hold line breaks
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_NO_ROWS = "it has no rows below its header"
_POINT, _COMMA = (rf"^\s*[-+]?[0-9]*[{mark}][0-9]+([eE][-+]?[0-9]+)?\s*$" for mark in ".,")
_PERHAPS_THOUSANDS = r"^\s*[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}\s*$"


@dataclass(frozen=True)
class Split:
    """How a text file divides into a header and cells, as its first rows show."""

    separator: str
    padded: bool  # spaces may follow a separator, which Arrow cannot skip
    header: Header
    skipped_lines: int  # more than the rows above the header, if a title has a line break
    has_rows: bool
    row_names: bool  # most rows have one cell more than the header, as write.table() leaves them
    fitting: float  # the share of the rows that have the right number of cells

    @property
    def rank(self) -> tuple[object, ...]:
        """Higher for the likelier separator."""
        header, width = self.header, len(self.header.names)
        spaces = self.separator in _SPACES
        # Spaces also split a title, whose words may well be the names of columns.
        names = (0, 0) if spaces and self.fitting <= 0.5 else header.rank
        return names, width > 1, self.fitting, -header.skip, not spaces, not spaces and width


def read(source: Source, wanted: Wanted) -> RawTable:
    """Read the wanted columns as text, and settle the decimal mark."""
    encoding = source.encoding or "utf-8"
    try:
        split = find_split(source, wanted)
        header = split.header
        if len(header.names) < 2 and not wanted.everything:
            raise InputError(
                f"row {header.skip + 1}, {quoted(''.join(header.names))}, is not a header of "
                "several columns; give --separator or --header-row"
            )
        require_names(header, source.header_row)
        positions = wanted.locate(header.names)
        if not split.has_rows:
            raise InputError(_NO_ROWS)
        table = read_cells(source, split, positions)
    except UnicodeError:
        raise InputError(
            f"it is not {encoding} text; name its encoding, such as --encoding "
            "cp1252 (Windows, western languages) or --encoding utf-16 (Excel's Unicode text)"
        ) from None
    layout = FileLayout(
        format="text",
        spellings=spellings(header.names, positions),
        positions=positions,
        encoding=encoding,
        separator=split.separator,
        decimal=source.decimal or _decimal_mark(table, split.separator),
        skip=split.skipped_lines,
        header=header.in_file,
        row_names=split.row_names,
    )
    return replace(table, decimal=layout.decimal, layout=layout)


def find_split(source: Source, wanted: Wanted) -> Split:
    """Choose the separator that shows the most of the wanted names, over the most even rows."""
    with pa.input_stream(source.path) as file:
        opening = codecs.getincrementaldecoder(source.encoding or "utf-8")().decode(
            file.read(_BLOCK)
        )
    if "\0" in opening[:100]:
        raise UnicodeError
    found = islice(
        _LINE.finditer(opening.removeprefix("\ufeff")), (source.header_row or 0) + _LINES
    )
    lines = [line[0] for line in found]
    given = source.separator
    separators = _SEPARATORS if given is None else _SPACES if given == " " else (given,)
    splits, refusals = [], []
    for separator in separators:
        try:
            splits.append(_split(lines, separator, wanted, source.header_row))
        except InputError as refusal:  # under a wrong separator, a quote may swallow the header
            refusals.append(refusal)
    if not splits:
        raise refusals[0]
    return max(splits, key=lambda each: each.rank)


def _split(lines: list[str], separator: str, wanted: Wanted, header_row: int | None) -> Split:
    """Split the first rows at one separator, and measure how well it fits."""
    most = (header_row or 0) + MAX_HEADER_ROW
    padded = separator != " " and any(f'{separator} "' in line for line in lines[:most])
    padded |= separator == _ALIGNED
    rows, lines_read = [], [0]
    with _long_cells():
        for row in islice(reader := _rows(lines, separator, padded), most):
            rows.append(row)
            lines_read.append(reader.line_num)
    header = find_header(rows, wanted, header_row)
    skipped = lines_read[header.skip]
    heading = lines[skipped] if header.in_file else ""
    first = next(filter(str.strip, lines[lines_read[header.rows_above_data] :]), "")
    below = [row for row in rows[header.rows_above_data :] if "".join(row).strip()]
    surplus = Counter(len(row) - len(header.names) for row in below)
    row_names = header.in_file and _has_row_names(separator, heading, first, surplus)
    fitting = surplus[row_names] / max(len(below), 1)
    if separator == " " and "  " in heading:  # the spaces align the columns
        fitting = 0
    return Split(separator, padded, header, skipped, bool(first), row_names, fitting)


def _has_row_names(separator: str, heading: str, first: str, surplus: Counter[int]) -> bool:
    """Judge from the header's line, the first row's, and how many cells the rows have over."""
    if separator == "," and not re.match(r'"|[0-9]+,', first):
        return False  # a decimal comma is the likelier cause of a surplus cell
    # A cell left of the whole header is a row name, even if a blank column hides the surplus.
    cell = re.match(r'\s*("[^"]*"|\S+)', first)
    if separator == _ALIGNED and cell and heading[: cell.end() + 1].isspace():
        return True
    return surplus[1] > surplus[0]


def _rows(lines: Iterable[str], separator: str, padded: bool) -> "Reader":
    if separator == _ALIGNED:  # write.table() puts a backslash before a quote within text
        lines = (line.strip().expandtabs(1).replace('\\"', '""') + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator or " ", skipinitialspace=padded)


@contextmanager
def _long_cells() -> Iterator[None]:
    before = csv.field_size_limit(_BLOCK)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _for_arrow(path: str, encoding: str, split: Split) -> str | pa.Buffer:
    """Give the file in UTF-8, with one character between cells.

    Arrow cannot split at runs of spaces, and its own recoding hangs Python's exit after an error.
    """
    recode = codecs.lookup(encoding).name != "utf-8"
    copy = pa.BufferOutputStream()
    with pa.input_stream(path) as file:
        if split.padded:
            lines = io.TextIOWrapper(file, encoding if recode else "utf-8-sig")
            writer = csv.writer(codecs.getwriter("utf-8")(copy), delimiter=split.separator or " ")
            with _long_cells():
                writer.writerows(_rows(lines, split.separator, padded=True))
            return copy.getvalue()
        for block in codecs.iterdecode(iter(partial(file.read, _BLOCK), b""), encoding):
            if recode:
                copy.write(block.encode())
    return copy.getvalue() if recode else path


def read_cells(source: Source, split: Split, positions: dict[str, int]) -> RawTable:
    """Read the columns at `positions`, refusing a row with the wrong number of cells."""
    separator, width = split.separator or " ", len(split.header.names)
    keys = ["row names"] * split.row_names + [str(at) for at in range(width)]
    kept = list({*map(str, positions.values()), keys[-1], *keys[: split.row_names]})
    blank_rows: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f' "\t\x1a{separator}'):
            ragged.append(row)
            return "error"
        blank_rows.append(row.number)
        return "skip"

    def row_number(index: int) -> int:
        number = split.header.rows_above_data + 1 + index
        for blank in blank_rows:
            number += blank <= number
        return number

    options = (
        pyarrow.csv.ReadOptions(
            column_names=keys,
            skip_rows_after_names=split.header.rows_above_data,
            block_size=_BLOCK,
            use_threads=False,  # threads lose the row numbers
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged,
        ),
        pyarrow.csv.ConvertOptions(
            include_columns=kept, column_types=dict.fromkeys(kept, pa.large_string())
        ),
    )
    content = _for_arrow(source.path, source.encoding or "utf-8", split)
    batches, rows = [], 0
    try:
        with pyarrow.csv.open_csv(content, *options) as reader:
            for batch in reader:
                batches.append(batch)
                rows += len(batch)
                size_limits.require_within(rows, size_limits.MAX_ROWS, "rows")
    except pa.ArrowInvalid:
        if not ragged:
            raise
        raise InputError(
            f"row {ragged[0].number}, {quoted(ragged[0].text)}, has {ragged[0].actual_columns} "
            f"cells under {width} columns{' and their row names' * split.row_names}"
        ) from None
    if not rows:
        raise InputError(_NO_ROWS)
    cells = pa.Table.from_batches(batches)
    # An unclosed quotation mark in the last column would swallow every later row.
    swallowed = cells[keys[-1]][-1].as_py().splitlines()[1:]
    if any(line.count(separator) == len(keys) - 1 for line in swallowed):
        raise InputError(f"row {row_number(rows - 1)} opens a quotation mark that never closes")
    if split.row_names and not _are_row_names(cells[keys[0]], cells[keys[-1]]):
        raise InputError(
            f"its rows have {len(keys)} cells under {width} columns, and the first cell may not "
            "be a row name; give every column a name"
        )
    return RawTable({name: Text(cells[str(at)]) for name, at in positions.items()}, row_number)


def _are_row_names(first: pa.ChunkedArray, last: pa.ChunkedArray) -> bool:
    """Row names all differ. If every row ends in a separator, the surplus cell may be the last."""
    filled = text.matches(first, r"\S")
    ends = text.matches(last, r"\S")
    distinct = pc.count_distinct(first.filter(filled)).as_py() == filled.sum()
    return bool(distinct and ends.any() and filled[ends].all())


def _decimal_mark(table: RawTable, separator: str) -> str:
    """Take a comma if some number shows it to be the mark. 1,234 and 1.234 show nothing."""
    if separator == ",":
        return "."
    columns = {name: each.cells for name, each in table.columns.items() if isinstance(each, Text)}
    doubtful = None
    for mark, pattern in ((",", _COMMA), (".", _POINT)):
        for name, cells in columns.items():
            marked = text.matches(cells, pattern)
            if not text.matches(cells.filter(marked), _PERHAPS_THOUSANDS).all():
                return mark
            if marked.any() and (mark == "," or separator == ";"):
                doubtful = table.cell(name, marked.argmax())
    if doubtful:
        raise InputError(
            f"{doubtful}, whose mark may be a decimal mark or may group thousands; give "
            "--decimal with the file's decimal mark"
        )
    return "."
