"""Read SAS, Stata and SPSS files, through ReadStat. Special missing codes arrive as NaN."""

import mmap
import re
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from concordant.study import size_limits
from concordant.study.formats.labelled import with_labels
from concordant.study.header import Wanted, spellings
from concordant.study.source import FileLayout, Source, sas_catalog
from concordant.study.table import RawTable

_TRANSPORT_RECORD = 80  # bytes
_RANGE = re.compile(r"[<>≤≥]|[0-9]\s*(\+|[-–]\s*([0-9]|high)|(to|and|or)\b)", re.IGNORECASE)
_READERS = {
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
}


def read(source: Source, wanted: Wanted) -> RawTable:
    """Read the wanted columns, with their value labels."""
    path = Path(source.path)
    reader = getattr(pyreadstat, _READERS[path.suffix.lower()])
    _, about = reader(path, metadataonly=True, encoding=source.encoding)
    if path.suffix.lower() == ".xpt":
        _require_whole_transport(path, sum(about.variable_storage_width.values()))
    size_limits.require_within(about.number_rows or 0, size_limits.MAX_ROWS, "rows")
    positions = wanted.locate(about.column_names)
    stored = spellings(about.column_names, positions)
    frame, about = reader(
        path,
        usecols=list(set(stored.values())),
        encoding=source.encoding,
        disable_datetime_conversion=True,
    )
    kinds = about.readstat_variable_types
    frame = frame.astype({key: "float32" for key in frame if kinds[key] == "float"})
    labels = about.variable_value_labels
    catalog = sas_catalog(path)
    formats = _sas_formats(catalog, source.encoding) if catalog else {}
    notes: tuple[str, ...] = ()
    if catalog and formats is None:
        notes = (
            f"{catalog.name} cannot be parsed, so columns with value labels keep their codes: "
            "write factor(x) for categories, and give codes for missing values as --missing",
        )
    if formats:
        labels = {
            key: _without_ranges(formats.get(_format_name(used), {}), frame[key])
            for key, used in about.variable_to_label.items()
        }
    columns = {
        name: with_labels(name, frame[key], labels.get(key, {})) for name, key in stored.items()
    }
    layout = FileLayout(
        format=path.suffix.lower()[1:],
        spellings=stored,
        positions=positions,
        encoding=source.encoding,
        catalog=str(catalog) if formats else None,
        single=tuple(name for name, key in stored.items() if kinds[key] == "float"),
    )
    return RawTable(columns, layout=layout, notes=notes)


def _require_whole_transport(path: Path, row_bytes: int) -> None:
    """Refuse a transport file that ReadStat would read in part, or past the end of its data.

    Version 8 states its number of rows. Version 5 does not, but pads its last record with blanks.
    """
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        header = content.find(b"HEADER RECORD*******OBS")
        start = header + _TRANSPORT_RECORD
        stated = int(content[header + 48 : header + 63].strip() or 0)
        if not stated and content.find(b"HEADER RECORD*******MEMB", start) > 0:
            raise ValueError("it holds several data sets; save the study in a file of its own")
        rows, left = divmod(len(content) - start, max(row_bytes, 1))
        rest = content[len(content) - left :]
        ends_well = rows >= stated if stated else left < _TRANSPORT_RECORD and not rest.strip(b" ")
        if len(content) % _TRANSPORT_RECORD or not ends_well:
            raise ValueError("it is cut short")


def _sas_formats(catalog: Path, encoding: str | None) -> dict[str, dict[Any, str]] | None:
    """Read a catalog's labels by format, or give None: ReadStat cannot parse every catalog."""
    try:
        formats = pyreadstat.read_sas7bcat(catalog, encoding=encoding)[1].value_labels
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        return None
    return {_format_name(name): labels for name, labels in formats.items()}


def _format_name(written: str) -> str:
    """Leave out the width that a column may add: SEX8. is the format SEX."""
    return written.rstrip(".0123456789").upper()


def _without_ranges(labels: dict[Any, str], values: "pd.Series[Any]") -> dict[Any, str]:
    """Drop labels such as `70-<80`, which ReadStat reports as the label of 70 alone.

    It does not say which are ranges, so a range is known by a label that states its own bound.
    """
    kept = {code: text for code, text in labels.items() if not _states_range(code, text)}
    # Among codes that all have labels, 1 = "1-2 drinks" is a label like the others.
    coded = values.dropna().isin(list(labels)).all() and values.isin(list(kept)).any()
    return labels if coded else kept


def _states_range(code: object, label: str) -> bool:
    if not isinstance(code, float) or not _RANGE.search(label):
        return False
    return abs(code) in map(float, re.findall(r"[0-9]*\.?[0-9]+", label))
