"""Turn a formula and a table of columns into a study."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from concordant.errors import InputError, unknown
from concordant.study import size_limits
from concordant.study.choices import check_choices, missing_codes, with_choices
from concordant.study.column_roles import ROLES, flag
from concordant.study.formula import columns_of, parse_formula, with_dot
from concordant.study.frames import all_columns, wanted_columns_of
from concordant.study.header import Wanted
from concordant.study.model import Factor, Formula, Integers, SourceRows, Study
from concordant.study.predictors import Predictors, row_in_table
from concordant.study.scales import occurring
from concordant.study.strata import number, number_strata
from concordant.study.table import Mask, Numbers, RawTable, Text, length
from concordant.study.values import Ids, is_logical, read_ids, read_response, read_role
from concordant.study.variables import Evaluator, TableColumns, blanked
from concordant.study.wording import written


def build_study(
    formula: str | Formula,
    frame: Any,
    *,
    subset: str | None = None,
    case: object = None,
    reference: Mapping[str, object] | None = None,
    missing: object = None,
    letter_case: Mapping[str, str] | None = None,
    **role_columns: str | None,
) -> Study:
    """Build a study from a DataFrame or a dict of arrays.

    The options are those of `Source`: each role, such as `count`, takes the name of a column.

    The study may share memory with the frame, and never writes to it.
    """
    for role in role_columns.keys() - ROLES.keys():
        options = [*ROLES, "subset", "case", "reference", "missing", "letter_case"]
        raise InputError(unknown("option", role, options))
    roles = {role: column for role, column in role_columns.items() if column is not None}
    if subset is not None and not isinstance(subset, str):
        raise InputError(
            'subset must be text, such as "age >= 18"; or select the rows of the frame'
        )
    parsed = formula if isinstance(formula, Formula) else parse_formula(formula, subset)
    if parsed.has_dot:
        parsed = with_dot(parsed, list(map(str, all_columns(frame))), roles.values())
    columns, index = wanted_columns_of(frame, columns_needed(parsed, roles))
    table = RawTable(columns, missing=missing_codes(missing), in_memory=True, index=index)
    reference = {} if reference is None else dict(reference)  # it may be a Series
    return assemble(parsed, table, roles, case, reference, letter_case or {})


def columns_needed(formula: Formula, roles: Mapping[str, str]) -> Wanted:
    """List the columns of the formula and of the roles, refusing one that would have two roles."""
    wanted = columns_of(formula)
    if not roles:
        return wanted
    names = columns_of(replace(formula, subset=None, removed=(), offsets=())).names
    for role, name in roles.items():
        if not isinstance(name, str):
            raise InputError(f"{role} must be a column's name, not {type(name).__name__}")
        if name in names:
            raise InputError(f"column '{name}' cannot be {flag(role)}, because it has another role")
        names.append(name)
    return Wanted(list(dict.fromkeys([*wanted.needed, *roles.values()])), wanted.optional)


def assemble(
    formula: Formula,
    table: RawTable,
    roles: Mapping[str, str],
    case: object,
    reference: Mapping[str, object],
    letter_case: Mapping[str, str],
) -> Study:
    """Read each column in its role, leave out incomplete rows, and number strata and levels."""
    _require_rows(table)
    columns = list(table.columns)
    check_choices(table, columns, letter_case)

    def table_for(name: str, *, ids: bool = False) -> RawTable:
        ids = ids or name in formula.joined_ids
        return with_choices(table, name, columns, letter_case.get(name), ids=ids)

    computed = {each.name: each.expression for each in formula.computed if each.expression}
    in_role, role_gaps = {}, {}
    for role, name in roles.items():
        in_role[role], role_gaps[name] = read_role(table_for(name), name, ROLES[role])
    counts = [in_role[role] for role in roles if ROLES[role].counts_subjects]
    repeats = np.prod(counts, axis=0, dtype=float) if counts else None
    evaluator = Evaluator(TableColumns(table, table_for, repeats))
    outside = evaluator.outside(formula.subset) if formula.subset else None

    def table_of(name: str, *, ids: bool = False) -> RawTable:
        """Make a table that holds a label or an id, computing it if need be."""
        if name not in computed:
            return table_for(name, ids=ids)
        return replace(table, columns={name: evaluator.as_column(computed[name])}, missing=())

    labels = table_of(formula.label)
    if formula.label in computed:
        _require_plain_meaning(formula.label, labels, case)
    if outside is not None:  # the other rows may hold further values
        labels = replace(
            labels, columns={formula.label: blanked(labels.columns[formula.label], outside)}
        )
    absent: dict[str, Mask | None] = {}
    response, absent[formula.label], case_value, no_label = read_response(
        labels, formula.label, None if case is None else written(case)
    )
    predictors = Predictors(formula, evaluator)
    ids = {name: read_ids(table_of(name, ids=True), name) for name in formula.ids}
    id_gaps = [(name, gaps) for name, (_, gaps) in ids.items()]
    for name, gaps in (*predictors.absent, *id_gaps, *role_gaps.items()):
        earlier = absent.get(name)
        absent[name] = gaps if earlier is None else earlier if gaps is None else earlier | gaps

    never_zero = {roles[role]: in_role[role] for role in roles if ROLES[role].leaves_out_zero}
    kept, left_out = _complete_rows(absent, never_zero, outside)
    kept_ids = {name: Ids(each.keys[kept], each.names) for name, (each, _) in ids.items()}
    stratum, stratum_ids = number_strata([kept_ids[name] for name in formula.strata])
    numeric, factors, recipes = predictors.on_rows(kept, reference)
    study = Study(
        formula=formula,
        response=occurring(response, kept) if isinstance(response, Factor) else response[kept],
        stratum=stratum,
        strata=len(stratum_ids[0]),
        numeric=numeric,
        factors=factors,
        recipes=recipes,
        learnt=evaluator.scope.learnt,
        categorical=frozenset(evaluator.columns.categorical),
        reading_notes=(*table.notes, *dict.fromkeys(evaluator.scope.notes)),
        roles={role: each[kept] for role, each in in_role.items()},
        role_columns=dict(roles),
        why_no_label=str(no_label or ""),
        case_value=case_value,
        left_out=left_out,
        source_rows=SourceRows(length(next(iter(table.columns.values()))), kept, table.index),
        stratum_ids=stratum_ids,
        missing=table.missing,
        letter_case=dict(letter_case),
        offset=predictors.offset(kept),
        cluster=None if formula.cluster is None else number(kept_ids[formula.cluster].keys)[0],
    )
    if no_label and formula.label in computed and not isinstance(response, Factor):
        term = (formula.label_or_id(formula.label),)
        outcome = Predictors(replace(formula, terms=(term,), removed=()), evaluator)
        study = replace(study, computed_response=outcome.on_rows(kept, {})[::2])
    if repeats is not None:
        size_limits.require_within(repeats[kept].sum(), size_limits.MAX_SUBJECTS, "subjects")
    for role in roles:
        if ROLES[role].per_stratum:
            study.roles[role] = _one_per_stratum(table, study, role, kept)
    return study


def _require_plain_meaning(label: str, table: RawTable, case: object) -> None:
    """Refuse a computed label that is not, as R needs, simply numbers or TRUE and FALSE."""
    column = table.columns[label]
    # A factor with more than two levels is a response, and no label.
    is_text = isinstance(column, Text) and len(column.levels) <= 2 and not is_logical(table, label)
    if case is not None or is_text:
        raise InputError(
            f"the label {label} is computed, so it takes no --case and cannot be text; make it "
            'TRUE for a case, as I(status == "ill") is'
        )


def _require_rows(table: RawTable) -> None:
    lengths = {name: length(column) for name, column in table.columns.items()}
    rows = max(lengths.values())
    if min(lengths.values()) < rows:
        found = ", ".join(f"'{name}' has {size}" for name, size in lengths.items())
        raise InputError(f"the columns differ in length: {found}")
    if not rows:
        raise InputError("the data have no rows")
    size_limits.require_within(rows, size_limits.MAX_ROWS, "rows")


def _complete_rows(
    absent: dict[str, Mask | None], never_zero: dict[str, Numbers], outside: Mask | None
) -> tuple[Integers | slice, dict[str, int]]:
    """Find the rows to keep, and count each of the others under its first reason for going."""
    reasons = {f"missing {name}": rows for name, rows in absent.items() if rows is not None}
    gaps = list(reasons.values())
    if outside is not None:
        reasons = {"not in the subset": outside, **reasons}
    if len(gaps) == len(absent):
        reasons = {"empty": np.logical_and.reduce(gaps), **reasons}
    reasons |= {f"{name} is 0": each == 0 for name, each in never_zero.items() if not each.all()}
    if not reasons:
        return slice(None), {}
    kept = np.ones(len(next(iter(reasons.values()))), dtype=bool)
    left_out = {}
    for reason, applies in reasons.items():
        if rows := int(np.count_nonzero(kept & applies)):
            left_out[reason] = rows
        kept &= ~applies
    if not kept.any():
        found = ", ".join(f"{reason} ({rows:,})" for reason, rows in left_out.items())
        raise InputError(f"every row is left out: {found}")
    return np.flatnonzero(kept), left_out


def _one_per_stratum(table: RawTable, study: Study, role: str, kept: Integers | slice) -> Numbers:
    """Reduce a role's values to one for each stratum, on which all its rows must agree."""
    if (differs := study.varies(study.roles[role])).any():
        cell = table.cell(study.role_columns[role], row_in_table(kept, differs))
        what = role.removeprefix("stratum_")
        raise InputError(f"{cell}, unlike another row of its stratum; they must share one {what}")
    return study.by_stratum(study.roles[role])
