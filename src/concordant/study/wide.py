"""Read a wide table, which has one row per pair, as a long one."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from concordant.errors import InputError
from concordant.study.column_roles import ROLES, flag
from concordant.study.formula import columns_of, predictors
from concordant.study.header import Wanted
from concordant.study.model import Formula, Study
from concordant.study.table import RawColumn, RawTable, Text, as_text, length
from concordant.study.wording import listing, stratum_name, written

Wide = Mapping[str, tuple[str, str]]


def roles_of_pairs(roles: Mapping[str, str]) -> dict[str, str]:
    """Give each column the role that it has once a row becomes a pair of rows."""
    for role in roles:
        if (other := ROLES[role].in_wide_file) in roles:
            raise InputError(f"in a wide file {flag(role)} means {flag(other)}, so give only one")
    return {ROLES[role].in_wide_file or role: column for role, column in roles.items()}


def wanted_columns(formula: Formula, wide: Wide, roles: Mapping[str, str]) -> Wanted:
    """List the columns to read. The formula's other names are optional: see `lengthen`."""
    measured = [name for name in columns_of(formula).names if name not in formula.strata]
    for name, members in wide.items():
        if name not in measured:
            raise InputError(
                f"--wide defines '{name}', which is not a label or predictor in the formula"
            )
        if len(members) != 2 or members[0] == members[1]:
            raise InputError(f"--wide needs two different columns for '{name}'")
    needed = [column for members in wide.values() for column in members]
    others = [name for name in columns_of(formula).names if name not in wide]
    return Wanted([*needed, *roles.values()], others)


def lengthen(table: RawTable, formula: Formula, wide: Wide) -> RawTable:
    """Turn each row into two, one for each member of the pair.

    The one name that is neither a column nor in `wide` is 1 for the first member and 0 for the
    second. Without a strata column, pairs are known by their row.
    """
    absent = [n for n in columns_of(formula).needed if n not in wide and n not in table.columns]
    measured = [*formula.label_or_id(formula.label).columns, *predictors(formula)]
    made_up = [name for name in absent if name in measured]
    for name in absent:
        if name not in (*measured, *formula.strata):
            raise InputError(f"'{name}' is neither a column nor defined by --wide")
    if len(made_up) > 1:
        raise InputError(
            f"{listing(made_up)} are neither columns nor defined by --wide; only one name can "
            "stand for the member of the pair"
        )
    if formula.label in table.columns and formula.label not in wide:
        raise InputError(
            f"the label '{formula.label}' is one column, so both members of a pair would share "
            "it; give its two columns with --wide, or use a new name for the member"
        )
    pairs = length(next(iter(table.columns.values())))
    columns = {
        name: _interleaved(each, each, table.decimal)
        for name, each in table.columns.items()
        if name not in wide
    }
    for name, (first, second) in wide.items():
        columns[name] = _interleaved(table.columns[first], table.columns[second], table.decimal)
    for name in made_up:
        columns[name] = np.tile([1, 0], pairs)
    for name in absent:
        columns.setdefault(name, np.arange(2 * pairs) // 2 + table.row_number(0))
    return replace(
        table,
        columns=columns,
        made_up=frozenset(columns.keys() - table.columns.keys() - wide.keys()),
        row_number=lambda index: table.row_number(index // 2),
        column_name=lambda name, index: wide[name][index % 2] if name in wide else name,
    )


def require_one_row_per_pair(study: Study) -> None:
    """Refuse a wide file in which a pair's id is repeated."""
    sizes = np.bincount(study.stratum)
    if sizes.max() > 2:
        raise InputError(
            f"{stratum_name(study, sizes.argmax())} is in several rows, and a wide file has one "
            "row per pair; to match by row, give strata() a name that is not a column"
        )


def _interleaved(first: RawColumn, second: RawColumn, decimal: str) -> RawColumn:
    if not isinstance(first, Text) and not isinstance(second, Text):
        return np.column_stack((first, second)).ravel()
    one, other = _text(first, decimal), _text(second, decimal)
    order = np.arange(2 * length(one)).reshape(2, -1).T.ravel()
    cells = pa.chunked_array(one.cells.chunks + other.cells.chunks, one.cells.type).take(order)
    levels = tuple(dict.fromkeys(one.levels + other.levels))
    if one.codes is None or other.codes is None:
        return Text(cells, levels)
    if not (one.levels and other.levels):  # then only some of the values have a label
        levels = ()
    return Text(cells, levels, np.column_stack((one.codes, other.codes)).ravel())


def _text(column: RawColumn, decimal: str) -> Text:
    if isinstance(column, Text):
        return column
    cells = (None if np.isnan(value) else written(value).replace(".", decimal) for value in column)
    return replace(as_text(cells), codes=column.astype(np.float64))
