"""The R statements that read a file, named by the variable `file`, into the data frame `data`."""

import codecs
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from concordant.runners.r.columns import Column
from concordant.runners.r.syntax import r_call, r_string, r_value
from concordant.study.files import read_every_column
from concordant.study.source import FileLayout, Source
from concordant.study.table import RawTable

_HAVEN = {"sas7bdat": "sas", "xpt": "xpt", "dta": "dta", "sav": "sav", "zsav": "sav"}
_NO_READER = (".ods", ".xlsb", ".lz4")
_PLAIN_HEADER = re.compile(r"(?!\d)\w([\w .()/%-]*[\w.)%])?")  # every reader spells it alike


class Unreadable(Exception):
    """R's readers cannot read this file as it is meant. The message says why."""


def reading_statements(source: Source) -> str:
    """Return R code that reads all of a file's columns, as `study.files.read_frame` does.

    It needs a UTF-8 locale. Raises Unreadable where R has no reader for the file.
    """
    table, chosen = read_every_column(source)
    assert table.layout is not None
    typed = table.layout.is_typed
    lines = file_statements(source.path, table)
    for name in table.columns:
        column = Column(replace(chosen[name], only_listed=True) if typed else chosen[name], name)
        if not typed and not table.layout.spellings[name].strip() and column.is_empty:
            lines.append(f"{column.code} <- NULL")
        else:
            lines += column.as_it_stands(typed)
    if not typed:
        lines.append("data <- data[rowSums(!is.na(data)) > 0, , drop = FALSE]")
    return "\n".join(lines) + "\n"


def file_statements(path: str, table: RawTable) -> list[str]:
    """Return the call of R's reader, and the statements that pick out the table's columns."""
    layout = table.layout
    assert layout is not None
    if (suffix := Path(path).suffix.lower()) in _NO_READER:
        raise Unreadable(f"R has no reader for {suffix} files")
    if layout.merged_cells:
        raise Unreadable("readxl does not give a merged cell to each of its rows")
    if layout.format == "text" and _has_stray_quotes(path, layout):
        raise Unreadable("read.csv takes a quotation mark within a cell to start a quoted text")
    names = sorted(table.columns, key=layout.positions.__getitem__)  # a formula's dot keeps this
    spellings = [layout.spellings[name] for name in names]
    by_name = all(map(_PLAIN_HEADER.fullmatch, spellings)) and len(set(spellings)) == len(names)
    positions = [layout.positions[name] + 1 + layout.row_names for name in names]
    picked = f"data[{r_value(spellings if by_name else positions)}]"
    if not by_name or spellings != names:
        picked = r_call("setNames", picked, r_value(names))
    return [f"data <- {_reader(layout)}", f"data <- {picked}"]


def _reader(layout: FileLayout) -> str:
    """Text and workbooks are read as text, so that ids keep their digits."""
    encoding = _iconv_name(layout.encoding)
    if layout.format == "text":
        return r_call(
            "read.csv",
            "file",
            *_unless(",", sep=layout.separator),
            *_unless(0, skip=layout.skip),
            *_unless(True, header=layout.header),
            *_unless("UTF-8", fileEncoding=encoding),
            *["row.names = NULL"] * layout.row_names,
            'colClasses = "character", na.strings = "", check.names = FALSE',
        )
    if layout.format == "workbook":
        call = r_call(
            "readxl::read_excel",
            "file",
            f"sheet = {r_value(layout.sheet)}",
            f"range = readxl::cell_limits(c({layout.skip + 1}, 1), c(NA, NA))",
            *_unless(True, col_names=layout.header),
            'col_types = "text", .name_repair = ' + _names_of_sheet(layout),
        )
    elif encoding not in (None, "UTF-8") and layout.format in ("rds", "xpt"):
        raise Unreadable(f"R's reader of .{layout.format} files takes no encoding")
    elif layout.format == "rds":
        call = "readRDS(file)"
    elif layout.format == "parquet":
        call = "nanoparquet::read_parquet(file)"
    else:
        arguments = ["file", *_unless(None, encoding=None if layout.format == "xpt" else encoding)]
        if layout.catalog:
            beside = f"file.path(dirname(file), {r_string(Path(layout.catalog).name)})"
            arguments.append(f"catalog_file = {beside}")
        call = r_call(f"haven::read_{_HAVEN[layout.format]}", *arguments)
    return f"as.data.frame({call})"


def _names_of_sheet(layout: FileLayout) -> str:
    return '"minimal"' if layout.header else 'function(names) paste0("V", seq_along(names))'


def _unless(default: object, **argument: object) -> list[str]:
    """Write the argument, unless it has R's default value."""
    return [f"{name} = {r_value(value)}" for name, value in argument.items() if value != default]


def _iconv_name(encoding: str | None) -> str | None:
    if encoding is None:
        return None
    name = codecs.lookup(encoding).name.upper().replace("EUC_", "EUC-").removesuffix("-SIG")
    name = re.sub("-([BL]E)$", r"\1", name).replace("ISO8859", "ISO-8859")
    return "MACINTOSH" if name == "MAC-ROMAN" else name


def _has_stray_quotes(path: str, layout: FileLayout) -> bool:
    """Whether a quotation mark opens anywhere but at the start of a cell, as in 5" nail."""
    if not layout.separator:
        return False
    with pa.input_stream(path) as file:
        content = file.read().decode(layout.encoding or "utf-8").removeprefix("\ufeff")
    characters = np.frombuffer(f"\n{content}".encode(), np.uint8)
    before = characters[np.flatnonzero(characters == ord('"'))[::2] - 1]
    return not np.isin(before, list(f'\r\n"{layout.separator}'.encode())).all()
