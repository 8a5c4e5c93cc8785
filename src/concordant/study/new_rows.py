"""Read rows that were not in a study, with the knots, centres and levels that it learnt."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from concordant.errors import InputError, unknown
from concordant.study.choices import with_choices
from concordant.study.expression import Name
from concordant.study.formula.bases import polynomial_contrasts
from concordant.study.formula.values import Value, as_text
from concordant.study.frames import wanted_columns_of
from concordant.study.header import Wanted
from concordant.study.model import Factor, SourceRows, Study, Variable
from concordant.study.recipe import Step, on_rows
from concordant.study.strata import number_strata
from concordant.study.table import Mask, RawTable, length
from concordant.study.values import Ids, read_ids
from concordant.study.variables import Evaluator, TableColumns, recipes_of


def new_sets(study: Study, frame: Any) -> Study:
    """Read a frame's predictors, offsets and strata as the study read its own.

    The result has no response. A row that lacks a value is left out, and the subset is not applied.
    """
    formula = study.formula
    strata = [formula.label_or_id(name) for name in formula.strata]
    return _read(study, frame, formula.variables, formula.offsets, strata)


def new_values(study: Study, frame: Any, variables: Sequence[Variable]) -> Study:
    """Read only some variables, as one stratum. The others are 0, or at their reference levels."""
    return _read(study, frame, variables, (), ())


def _read(
    study: Study,
    frame: Any,
    variables: Sequence[Variable],
    offsets: Sequence[Variable],
    strata: Sequence[Variable],
) -> Study:
    names = dict.fromkeys(name for v in (*variables, *offsets, *strata) for name in v.columns)
    constants = [name for name in names if name in study.formula.columns[1]]
    counts = [name for role, name in study.role_columns.items() if role == "count" and strata]
    wanted = Wanted([name for name in names if name not in constants], [*constants, *counts])
    columns, index = wanted_columns_of(frame, wanted)
    if len(sizes := set(map(length, columns.values()))) > 1 or 0 in sizes:
        raise InputError("the new data need at least one row, and columns of one length")
    (total,) = sizes
    table = RawTable(columns, missing=study.missing, in_memory=True, index=index)
    known = [*study.formula.columns[0], *study.role_columns.values()]

    def table_for(name: str, ids: bool = False) -> RawTable:
        ids = ids or name in study.formula.joined_ids
        return with_choices(table, name, known, study.letter_case.get(name), ids=ids)

    evaluator = Evaluator(TableColumns(table, table_for), study.learnt)
    count = [Variable(name) for name in counts if name in columns]
    values = {v: _value(study, evaluator, v) for v in (*variables, *offsets, *count)}
    ids = [
        read_ids(
            table_for(v.name, ids=True)
            if v.expression is None
            else replace(table, columns={v.name: evaluator.as_column(v.expression)}, missing=()),
            v.name,
        )
        for v in strata
    ]
    gaps: list[Mask] = [value.absent for value in values.values()]
    gaps += [each for _, each in ids if each is not None]
    kept = np.flatnonzero(~np.logical_or.reduce([np.zeros(total, dtype=bool), *gaps]))
    if not len(kept):
        raise InputError("every row of the new data lacks a value")
    stratum = np.zeros(len(kept), dtype=np.int64)
    if ids:
        stratum = number_strata([Ids(each.keys[kept], each.names) for each, _ in ids])[0]

    zero = np.zeros(len(kept))
    numeric = dict.fromkeys(study.numeric, zero)
    numeric |= {name: np.nan_to_num(each[kept]) for name, each in evaluator.columns.numeric.items()}
    factors = {
        name: replace(factor, codes=np.full(len(kept), factor.reference))
        for name, factor in study.factors.items()
    }
    blank = on_rows(Value(np.zeros(total), by_row=True).recipe, kept)
    recipes = {name: dict.fromkeys(own, blank) for name, own in study.recipes.items()}
    for variable in variables:
        name, value = variable.name, values[variable]
        if name in factors:
            factors[name] = replace(factors[name], codes=value.data[kept].astype(np.int64))
        if name in recipes:
            own = polynomial_contrasts(value) if name in factors else recipes_of(value)
            recipes[name] = {end: on_rows(recipe, kept) for end, recipe in own.items()}
    offset = None
    for part in (on_rows(values[variable].recipe, kept) for variable in offsets):
        offset = part if offset is None else Step("+", (offset, part))
    return Study(
        study.formula,
        zero,
        stratum,
        int(stratum.max()) + 1,
        numeric,
        factors,
        SourceRows(total, kept, index),
        recipes,
        roles={"count": values[count[0]].data[kept]} if count else {},
        why_no_label="new rows have no response",
        offset=offset,
    )


def _value(study: Study, evaluator: Evaluator, variable: Variable) -> Value:
    """Evaluate a variable. A factor's codes are those of the study's levels."""
    node, factor = variable.expression or Name(variable.name), study.factors.get(variable.name)
    is_number = variable.expression is None and factor is None
    value = evaluator.scope.numbers(node) if is_number else evaluator.by_row(node)
    unexplained = evaluator.why_absent(variable, value).get(variable.name)
    if variable.expression and factor and unexplained is not None:
        raise InputError(
            f"row {unexplained.argmax() + 1} of the new data has no level of {variable.name}, "
            f"whose levels are {', '.join(factor.levels)}"
        )
    if np.any(value.undefined) or np.isinf(value.data).any():
        raise InputError(f"{variable.name} is not a finite number in some row of the new data")
    if factor is None:
        if not value.is_numeric and value.kind != "basis":
            raise InputError(f"{variable.name} must be numbers, as it was in the fit")
        return value
    return _with_levels(value, factor, variable, study.letter_case.get(variable.column) == "ignore")


def _with_levels(value: Value, factor: Factor, variable: Variable, any_case: bool) -> Value:
    text = as_text(replace(value, kind="logical") if _is_flag(value, factor) else value)
    spelt = str.lower if any_case else str
    places = {spelt(level): place for place, level in enumerate(factor.levels)}
    codes = np.full(len(text.data), np.nan)
    for code in np.unique(text.data[~text.absent]):
        if spelt(level := text.levels[int(code)]) not in places:
            raise InputError(f"in {variable.name}, {unknown('level', level, factor.levels)}")
        codes[text.data == code] = places[spelt(level)]
    return Value(codes, "factor", True, factor.levels)


def _is_flag(value: Value, factor: Factor) -> bool:
    """Whether 0 and 1 stand for the fit's FALSE and TRUE."""
    is_number = factor.logical and value.kind == "number"
    return is_number and bool(np.isin(value.data[~value.absent], (0, 1)).all())
