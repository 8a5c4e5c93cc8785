"""A table of the numbers that another program printed. They stay text, to keep their digits."""

import csv
import math
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from concordant.errors import InputError, unknown
from concordant.methods.catalogue import Catalogue, find_method
from concordant.methods.method import Method
from concordant.plan.corpus import check_figure
from concordant.plan.model import Config, Dataset
from concordant.runners.external.printed_names import meanings, resolve
from concordant.spec.declarations import Figure, Implementation
from concordant.spec.method import Request, Values
from concordant.spec.outcome import Outcome
from concordant.spec.printed import printed_range
from concordant.study.files import WORKBOOKS, read_table
from concordant.study.formats import delimited
from concordant.study.header import Wanted
from concordant.study.source import Source
from concordant.study.table import RawTable, Text
from concordant.study.wording import written

_REQUIRED = ("method", "quantity", "value")
_COLUMNS = (*_REQUIRED, "term", "dataset")


class ResultsTable:
    """A table of results, answering as an implementation would."""

    def __init__(self, table: Implementation, config: Config) -> None:
        self._path, self._catalogue = table.path, config.catalogue
        self._figures = figures = read_results(Path(table.path), config.catalogue)
        if "" in figures:
            own = [dataset.name for dataset in config.datasets if not dataset.builtin]
            if len(own) != 1:
                raise InputError(
                    f"{table.path} needs a `dataset` column, to say which each row is of"
                )
            figures[own[0]] = (*figures.get(own[0], ()), *figures.pop(""))
        names = [dataset.name for dataset in config.datasets]
        for name in figures:
            if name not in names and name not in config.passed_over:
                raise InputError(f"{table.path}: {unknown('dataset', name, names)}")

    def listed(self, dataset: str) -> list[tuple[str, str]]:
        """List each method and quantity that a row for this dataset can mean."""
        names = dict.fromkeys((f.method, f.quantity) for f in self._figures.get(dataset, ()))
        return [
            (method, alias.quantity)
            for method, name in names
            for alias in meanings(self._catalogue[method].definition, name)
        ]

    def require_methods(self, dataset: str, run: Collection[str]) -> None:
        """Raise InputError if the table lists a method that is not run on this dataset."""
        for figure in self._figures.get(dataset, ()):
            if figure.method not in run:
                raise InputError(
                    f"{self._path} lists {figure.method}, which is not run on {dataset}"
                )

    def outcome(self, dataset: Dataset, method: Method, request: Request) -> Outcome:
        """Return the figures that the table lists for one method on one dataset."""
        printed: dict[str, dict[str, str]] = {}
        malformed = {}
        listed = [quantity for of, quantity in self.listed(dataset.name) if of == method.name]
        for figure in (f for f in self._figures.get(dataset.name, ()) if f.method == method.name):
            name, term = resolve(method.definition, request, figure.quantity, figure.term, listed)
            given = printed.setdefault(name, {})
            if given.setdefault(term, figure.printed) != figure.printed:
                malformed[name] = "the table gives it twice, with different values"
        if not printed:
            return Outcome("not_provided", reason="the table does not list it")
        values: Values = {
            quantity: printed_range(terms[""]).value
            if list(terms) == [""]
            else {term: printed_range(text).value for term, text in terms.items()}
            for quantity, terms in printed.items()
        }
        return Outcome(values=values, printed=printed, malformed=malformed)


def with_listed_quantities(config: Config) -> Config:
    """Have each dataset asked for whatever the tables of results list for it."""
    tables = [
        ResultsTable(each, config) for each in config.implementations if each.kind == "results"
    ]
    datasets = (
        replace(
            dataset, listed=tuple(row for table in tables for row in table.listed(dataset.name))
        )
        for dataset in config.datasets
    )
    return replace(config, datasets=tuple(datasets))


def read_results(path: Path, catalogue: Catalogue) -> dict[str, tuple[Figure, ...]]:
    """Return the figures by dataset, under "" where the table names none."""
    figures: dict[str, list[Figure]] = defaultdict(list)
    try:
        rows = _workbook_rows(path) if path.suffix.lower() in WORKBOOKS else _rows(path)
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {os.strerror(error.errno) if error.errno else error}"
        ) from None
    except (ValueError, csv.Error):
        raise InputError(
            f"{path} must be a CSV file in UTF-8, or a workbook, with values as printed"
        ) from None
    for line, row in rows:
        where = f"{path}, line {line}"
        figure = Figure(row["method"], row["quantity"], row["value"], row.get("term", ""))
        try:
            definition = find_method(catalogue, figure.method, where).definition
            meant = [alias.quantity for alias in meanings(definition, figure.quantity)]
            check_figure(replace(figure, quantity=meant[0]) if meant else figure, catalogue, where)
        except InputError as error:
            raise InputError(f"{where}: {str(error).removeprefix(f'{where}: ')}") from None
        if definition.quantities[meant[0]].per == "row":
            raise InputError(f"{where}: a table of results cannot give {figure.quantity} by row")
        figures[row.get("dataset", "")].append(figure)
    if not figures:
        raise InputError(f"{path} lists no results")
    return {dataset: tuple(listed) for dataset, listed in figures.items()}


def _rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    """Read each row that is not empty, with its line number."""
    source = Source(path=str(path))
    try:
        split = delimited.find_split(source, Wanted(_REQUIRED, _COLUMNS))
    except InputError:  # it is empty
        return []
    header = [name.strip().lower() for name in split.header.names]
    _check_header(header, path)
    if not split.has_rows:
        return []
    positions = {name: header.index(name) for name in _COLUMNS if name in header}
    try:
        table = delimited.read_cells(source, split, positions)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    columns = {
        name: [cell.strip() for cell in column.cells.to_pylist()]
        for name, column in table.columns.items()
        if isinstance(column, Text)
    }
    if split.separator != ",":
        columns["value"] = [value.replace(",", ".") for value in columns["value"]]
    return _filled(table, columns)


def _workbook_rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    """Read a sheet's rows. A number has its own digits, and any last zeros that its cell shows."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        raise InputError(f"cannot tell how many digits {path} shows; save it as .xlsx or as CSV")
    table = read_table(Source(path=str(path)), Wanted(_REQUIRED, _COLUMNS, everything=True))
    header = [name.strip().lower() for name in table.columns]
    _check_header(header, path)
    columns = {
        name: [(cell or "").strip() for cell in column.cells.to_pylist()]
        if isinstance(column, Text)
        else ["" if math.isnan(cell) else written(cell) for cell in column.tolist()]
        for name, column in zip(header, table.columns.values(), strict=True)
        if name in _COLUMNS
    }
    assert table.layout
    position = table.layout.positions[list(table.columns)[header.index("value")]]
    padded = dict(_padded_numbers(path, table.layout.sheet, position + 1))
    values = enumerate(columns["value"])
    columns["value"] = [padded.get(table.row_number(index), text) for index, text in values]
    return _filled(table, columns)


def _padded_numbers(path: Path, sheet: str | None, column: int) -> Iterator[tuple[int, str]]:
    """Yield the row and text of each number that its format shows whole, as 0.000 does 2.600."""
    from openpyxl import load_workbook  # calamine does not read formats

    with warnings.catch_warnings(action="ignore"):  # of features that it would not save
        cells = load_workbook(path, data_only=True)[sheet].iter_rows(min_col=column, max_col=column)
    for (cell,) in cells:
        shown = re.match(r'[^;"%]*?\.(0+)(E?)[^;%]*(;|$)', cell.number_format.upper())
        if shown and type(cell.value) in (int, float):
            text = f"{cell.value:.{len(shown[1])}{'e' if shown[2] else 'f'}}"
            if float(text) == cell.value:
                yield cell.row, text


def _filled(table: RawTable, columns: dict[str, list[str]]) -> list[tuple[int, dict[str, str]]]:
    return [
        (table.row_number(index), dict(zip(columns, cells, strict=True)))
        for index, cells in enumerate(zip(*columns.values(), strict=True))
        if any(cells)
    ]


def _check_header(header: list[str], path: Path) -> None:
    """Other columns, such as remarks or row numbers, are passed over unless they look misspelt."""
    absent = [name for name in _COLUMNS if name not in header]
    for name in header:
        if name not in _COLUMNS and get_close_matches(name, absent, cutoff=0.7):
            raise InputError(f"{path}: {unknown('column', name, absent)}")
        if name in _COLUMNS and header.count(name) > 1:
            raise InputError(f"{path} has the column '{name}' twice")
    for name in _REQUIRED:
        if name not in header:
            raise InputError(f"{path} has no column '{name}'; it needs {', '.join(_REQUIRED)}")
