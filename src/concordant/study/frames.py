"""Take columns from data in memory: arrays, lists, pandas, polars, Arrow and rpy2.

None of those libraries is imported for plain arrays, which would wait a second for pandas.
"""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from concordant.errors import InputError
from concordant.study.decimals import from_single_precision
from concordant.study.header import Wanted
from concordant.study.model import Floats
from concordant.study.table import Numbers, RawColumn, Text, as_text
from concordant.study.wording import listing, written

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_R_MISSING_INTEGER = -(2**31)  # R's NA, which rpy2 leaves as it is in an array of int32


def wanted_columns_of(
    frame: Any, wanted: Wanted
) -> tuple[dict[str, RawColumn], "pd.Index[Any] | None"]:
    """Return the wanted columns of a frame or a dict, and the rows' pandas labels, if any."""
    if is_pandas(frame) and frame.ndim == 2:
        given = {name: frame[key] for name, key in wanted.keys_in(frame).items()}
        index = frame.index
    else:
        columns = all_columns(frame)
        given = {name: columns[key] for name, key in wanted.keys_in(columns).items()}
        given, index = match_rows(given)
    return {name: as_column(name, values) for name, values in given.items()}, index


def all_columns(frame: Any) -> Mapping[Any, Any]:
    """Return the columns of a frame or a dict by name, and refuse anything else."""
    if (columns := named_columns(frame)) is None:
        kind = type(frame).__name__
        raise InputError(f"the data must be a DataFrame, an Arrow table or a dict, not {kind}")
    return columns


def named_columns(frame: Any) -> Mapping[Any, Any] | None:
    """Return the columns of a frame or a dict by name, or None if it is neither."""
    if is_pandas(frame):
        pairs = list(frame.items()) if frame.ndim == 2 else None
    elif hasattr(frame, "get_columns"):  # polars
        pairs = [(column.name, column) for column in frame.get_columns()]
    elif hasattr(frame, "column_names") and hasattr(frame, "columns"):  # Arrow
        pairs = list(zip(frame.column_names, frame.columns, strict=True))
    else:
        return frame if hasattr(frame, "keys") else None
    if pairs is None:
        return None
    columns = dict(pairs)
    if len(columns) < len(pairs):
        names = [name for name, _ in pairs]
        raise InputError(f"more than one column is named '{max(names, key=names.count)}'")
    return columns


def is_pandas(values: object) -> bool:
    """Say whether this is a Series or a DataFrame."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(values, (pandas.Series, pandas.DataFrame))


def match_rows(given: dict[str, Any]) -> tuple[dict[str, Any], "pd.Index[Any] | None"]:
    """Put the rows of every pandas value in the order of the first, and return that index too.

    Values without labels go by position, so they are refused if the labelled ones differ in order.
    """
    labelled = [name for name, values in given.items() if is_pandas(values)]
    if not labelled:
        return given, None
    first, matched = labelled[0], dict(given)
    index = given[first].index
    for name in labelled[1:]:
        other = given[name].index
        if other.equals(index) and (index.nlevels == 1 or other.names == index.names):
            continue
        both = f"the indexes of '{first}' and '{name}'"
        matched[name] = given[name].iloc[label_positions(index, other, both)]
        if plain := [key for key in given if key not in labelled and given[key] is not None]:
            raise InputError(
                f"{both} are in different orders, and '{plain[0]}' has no index to say which "
                "of them it follows; put them in one frame"
            )
    return matched, index


def label_positions(wanted: "pd.Index[Any]", found: "pd.Index[Any]", both: str) -> Any:
    """Find where each wanted label is in `found`, which must hold the same ones, once each."""
    remedy = "give them the same labels, or use .to_numpy() to pair them by position"
    for labels in (wanted, found):
        if labels.has_duplicates:
            repeated = listing(labels[labels.duplicated()].unique())
            raise InputError(f"{both} differ, and repeat {repeated}; {remedy}")
    if wanted.nlevels != found.nlevels:
        raise InputError(f"{both} have different numbers of levels; {remedy}")
    if wanted.nlevels > 1 and wanted.names != found.names and {*wanted.names} == {*found.names}:
        found = found.reorder_levels(wanted.names)  # type: ignore[attr-defined]
    positions = found.get_indexer(wanted)
    if len(wanted) != len(found) or (positions < 0).any():
        unmatched = wanted[positions < 0] if (positions < 0).any() else found.delete(positions)
        raise InputError(f"only one of {both} has {listing(unmatched)}; {remedy}")
    return positions


def as_column(name: str, values: Any) -> RawColumn:
    """Take one column of any kind. NumPy's doubles and whole numbers are not copied."""
    if isinstance(getattr(values, "dtype", None), np.dtype) and values.dtype.kind in "biuf":
        array = np.asanyarray(getattr(values, "values", values))
        if array.dtype.kind == "b" and hasattr(array, "mask"):
            return _convert(name, array.tolist())  # as floats it would no longer be TRUE/FALSE
        if array.ndim == 1:
            return _as_meant(array)
    return _convert(name, values)


def as_floats(values: Any) -> Floats:
    """Take numbers of any shape as doubles, with NaN for every kind of missing value.

    Raises TypeError, ValueError or OverflowError if they are not real numbers.
    """
    if type(values) is np.ndarray and values.dtype == np.float64:
        return values
    if _needs_each_column(values) and (columns := named_columns(values)):
        return np.array([as_floats(column) for column in columns.values()]).T
    array = np.asanyarray(values)
    if array.dtype.kind == "c":
        raise TypeError("they are complex")
    # In a list of whole numbers, NumPy has turned rpy2's NA object into a number.
    from_r = "rpy2" in sys.modules and isinstance(values, list | tuple)
    if array.dtype == object or (from_r and _holds_r_missing(array)):
        import pandas as pd

        cells = _without_r_missing(pd.Series(np.asarray(values, dtype=object).ravel()))
        return cells.to_numpy(np.float64, na_value=np.nan).reshape(array.shape)
    if array.ndim == 2 and array.dtype == np.float32:
        return np.array([_as_meant(column) for column in array.T], dtype=np.float64).T
    return np.asarray(_as_meant(array), dtype=np.float64)


def _needs_each_column(values: Any) -> bool:
    """Say whether this is a frame whose common type could widen float32 or hide R's NA."""
    if is_pandas(values):
        return values.ndim == 2 and any(kind != np.float64 for kind in values.dtypes)
    return hasattr(values, "columns")


def from_arrow(name: str, cells: "pa.ChunkedArray") -> RawColumn:
    """Take a column of Arrow. A dictionary's values are declared levels, in its order."""
    import pyarrow as pa

    kind = cells.type
    if pa.types.is_nested(kind) or pa.types.is_binary(kind) or pa.types.is_duration(kind):
        raise InputError(f"column '{name}' holds {kind}, not numbers or text")
    if pa.types.is_dictionary(kind):
        encoded = cells.combine_chunks()
        levels = encoded.dictionary.cast(pa.large_string())
        declared = tuple(levels.drop_null().to_pylist())
        return Text(pa.chunked_array([levels.take(encoded.indices)]), declared)
    whole = pa.types.is_integer(kind) or pa.types.is_boolean(kind)
    if pa.types.is_floating(kind) or (whole and not cells.null_count):
        return _as_meant(cells.to_numpy())
    # Whole numbers with gaps become floats, unless that would round long ids.
    if pa.types.is_integer(kind) and not (np.abs(floats := cells.to_numpy()) >= 2.0**53).any():
        return floats
    return Text(cells.cast(pa.large_string()))


def _as_meant(array: Numbers) -> Numbers:
    """Turn masked values and R's NA into NaN, and single precision into its decimals."""
    if type(array) is not np.ndarray:
        if np.ma.is_masked(array):
            floats = array if array.dtype.kind == "f" else array.astype(np.float64)
            array = np.ma.filled(floats, np.nan)
        array = np.asarray(array)
    if array.itemsize != 4:
        return array
    if array.dtype == np.float32:
        return from_single_precision(array.ravel()).reshape(array.shape)
    if _holds_r_missing(array):
        return np.where(array == _R_MISSING_INTEGER, np.nan, array)
    return array


def _holds_r_missing(array: Numbers) -> bool:
    return array.dtype.kind == "i" and array.min(initial=0) == _R_MISSING_INTEGER


def _without_r_missing(series: "pd.Series[Any]") -> "pd.Series[Any]":
    """Replace rpy2's NA objects with None. They would pass for text or for whole numbers."""
    if series.dtype != object or "rpy2" not in sys.modules:
        return series
    kinds = {
        kind
        for kind in set(map(type, series.to_numpy()))
        if kind.__module__.startswith("rpy2.") and kind.__name__.startswith("NA")
    }
    if not kinds:
        return series
    return series.where(np.array([type(cell) not in kinds for cell in series]), None)


def _convert(name: str, values: Any) -> RawColumn:
    """Take a column that is not an array of NumPy numbers, by way of Arrow."""
    import pandas as pd
    import pyarrow as pa

    if isinstance(values, pa.Array | pa.ChunkedArray):
        return from_arrow(name, pa.chunked_array(values))
    if (polars := sys.modules.get("polars")) and isinstance(values, polars.Series):
        if values.dtype == polars.Categorical:  # it sorts as text; only an Enum declares an order
            text = values.cast(polars.String)
            values = text.cast(polars.Enum(text.drop_nulls().unique().sort()))
        if values.dtype != polars.Object:
            return from_arrow(name, pa.chunked_array([values.to_arrow()]))
        values = values.to_list()
    if (r := sys.modules.get("rpy2.robjects")) and isinstance(values, r.FactorVector):
        values = pd.Categorical.from_codes(np.maximum(values, 0) - 1, pd.Index(list(values.levels)))
    if not pd.api.types.is_list_like(values) or getattr(values, "ndim", 1) != 1:
        raise InputError(f"'{name}' must be one column of values")
    if isinstance(values, Mapping):
        raise InputError(f"'{name}' is a dict; make it a Series, to be matched by its labels")
    # As objects, so that a list of long ids with a gap is not rounded to floats.
    series = pd.Series(values, dtype=None if hasattr(values, "dtype") else object)
    if series.dtype.kind == "c":
        raise InputError(f"column '{name}' holds complex numbers")
    if isinstance(series.dtype, pd.CategoricalDtype):
        categories = _without_r_missing(pd.Series(series.cat.categories))
        names = as_text(categories.astype(object).where(categories.notna(), None)).cells
        codes = series.cat.codes.to_numpy()
        levels = tuple(map(written, categories.dropna()))
        return Text(names.take(pa.array(codes, mask=codes < 0)), levels)
    if isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype):
        series = series.astype("string")
    series = _without_r_missing(series)
    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Arrow has no type for a mixture
        return as_text(series.astype(object).where(series.notna(), None))
    return from_arrow(
        name, cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    )
