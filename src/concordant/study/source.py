"""Where a study is and how to read it. These are the keys of a dataset in a config."""

from dataclasses import dataclass, field, make_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from concordant.study.column_roles import ROLES

if TYPE_CHECKING:

    class _RoleColumns:
        def __getattr__(self, role: str) -> str | None: ...

else:  # a field for each role, such as `count`, that names the column which has it
    _RoleColumns = make_dataclass(
        "_RoleColumns", [(role, str | None, None) for role in ROLES], frozen=True, kw_only=True
    )


@dataclass(frozen=True, kw_only=True)
class Source(_RoleColumns):
    """A file in long or wide layout, or a bare 2×2 `table`, and the choices that settle it."""

    path: str = ""
    formula: str = ""
    subset: str | None = None  # the rows to keep, in the formula's language
    case: str | None = None  # the label's value that means a case
    reference: dict[str, str] = field(default_factory=dict)  # column -> its reference level
    missing: tuple[str, ...] | None = None  # what means a missing value: CODE or COLUMN=CODE
    letter_case: dict[str, str] = field(default_factory=dict)  # column -> "ignore" or "keep"
    wide: dict[str, tuple[str, str]] = field(default_factory=dict)  # name -> label 1's, label 0's
    table: tuple[int, int, int, int] | None = None  # row by row
    table_counts: Literal["pairs", "subjects"] | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None  # counted from 1; 0 if there is no header

    @property
    def role_columns(self) -> dict[str, str]:
        """Each role that is in use, and its column."""
        return {role: column for role in ROLES if (column := getattr(self, role))}


@dataclass(frozen=True, kw_only=True)
class FileLayout:
    """The choices with which a file was read, so that another program can read it likewise."""

    format: str  # text, workbook, rds, parquet, sas7bdat, xpt, dta, sav or zsav
    spellings: dict[str, str]  # each wanted name -> its column's name in the file, spaces and all
    positions: dict[str, int]  # each wanted name -> its column, from 0 and after any row names
    encoding: str | None = None  # None where the file states its own
    separator: str | None = None  # of a text file; "" is any run of spaces and tabs, as in R
    decimal: str = "."
    skip: int = 0  # lines or sheet rows above the header, or above the data if there is none
    header: bool = True  # without one, the columns are named V1, V2 and so on
    row_names: bool = False  # each row starts with a cell that has no name in the header
    sheet: str | None = None
    catalog: str | None = None  # the path of the SAS catalog that gave value labels
    merged_cells: bool = False  # some wanted cell spans several rows
    dates: tuple[str, ...] = ()  # the wanted columns of a workbook that hold dates
    single: tuple[str, ...] = ()  # the wanted columns that are stored in single precision

    @property
    def is_typed(self) -> bool:
        """Whether the format says of each column that it is text or numbers."""
        return self.format not in ("text", "workbook")


def sas_catalog(data: Path) -> Path | None:
    """Find the file of value labels beside a SAS data set. It is an input, as the data are."""
    beside = (data.with_suffix(".sas7bcat"), data.with_name("formats.sas7bcat"))
    found = filter(Path.is_file, beside)
    return next(found, None) if data.suffix.lower() == ".sas7bdat" else None
