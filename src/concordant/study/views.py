"""A study as pairs or as tables. A view raises InputError if the study has not its shape."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from concordant.errors import InputError
from concordant.study import size_limits
from concordant.study.design import design_matrix, roundings
from concordant.study.model import Floats, Integers, Study, Variable
from concordant.study.pairing import present_levels, with_measured_predictor
from concordant.study.recipe import is_discrete
from concordant.study.scales import Scale
from concordant.study.table import Mask, ones_of
from concordant.study.wording import listing, stratum_name, written

Rows = Integers | slice


@dataclass(frozen=True)
class PairedValues:
    """The predictors of complete pairs: a row per pair, a column per term. `first` has label 1."""

    first: Floats
    second: Floats
    repeats: Integers | None
    names: tuple[str, ...]
    roundings: dict[int, Floats]  # of each computed column, a bound on the error of a difference
    study: Study  # with the measurements as its predictors


@dataclass(frozen=True)
class StratumTables:
    """2×2 tables of `counts[stratum, level, label]`, with the reference level and label 0 last."""

    counts: Integers
    repeats: Integers | None
    levels: tuple[str, ...]  # the name of each row
    transposed: bool = False  # the label gives the rows, and `levels` the columns


def paired_values(study: Study) -> PairedValues:
    """Gather the measurements of each complete pair: the predictors, or else the response."""
    study = with_measured_predictor(study)
    if not study.formula.terms:
        raise InputError("it takes a predictor, and the formula has none")
    for variable in study.formula.variables:
        if study.is_factor(variable) and not study.factors[variable.name].logical:
            raise InputError(f"it takes numeric predictors, and '{variable.name}' is a factor")
    one, other, repeats = _pair_rows(study)
    leads = study.label[one]
    if (unsplit := leads == study.label[other]).any():
        pair = stratum_name(study, study.stratum[one][unsplit.argmax()])
        raise InputError(f"both members of {pair} have the same '{study.formula.label}'")
    if not leads.any():
        one, other = other, one
    elif not leads.all():
        rows = np.arange(len(study.label))
        first_rows = np.where(leads, rows[one], rows[other])
        one, other = first_rows, rows[one] + rows[other] - first_rows
    design = design_matrix(study)
    first, second = np.empty((2, len(design.columns), len(leads)))
    for position, column in enumerate(design.columns):
        first[position], second[position] = column[one], column[other]
    bounds = {j: (each[one] + each[other]) * 2.0**-52 for j, each in roundings(study).items()}
    return PairedValues(first.T, second.T, repeats, design.names, bounds, study)


def paired_table(study: Study) -> Integers:
    """Count the complete pairs as [[both, first only], [second only, neither]].

    If the label splits every pair, the predictor is tabulated and the first member has label 1.
    Otherwise the predictor must split every pair, and the two change roles.
    """
    predictor = _binary_predictor(study)
    one, other, repeats = _pair_rows(study)
    splitter, response = (_members(marks, one, other) for marks in (study.label, predictor))
    if (same_label := splitter[0] == splitter[1]).any():
        splitter, response = response, splitter
        if (same_predictor := splitter[0] == splitter[1]).any():
            unsplit = min(same_label, same_predictor, key=np.count_nonzero)
            pair = stratum_name(study, study.stratum[one][unsplit.argmax()])
            raise InputError(
                f"neither '{study.formula.label}' nor '{_sole_predictor(study).name}' tells apart "
                f"the members of every pair; see {pair}"
            )

    def total(pairs: Mask) -> int:
        return int(np.count_nonzero(pairs) if repeats is None else repeats[pairs].sum())

    left, right = response
    both, neither = total(left & right), total(~(left | right))
    first_only = total((left ^ right) & (left == splitter[0]))
    return np.array([[both, first_only], [total(left ^ right) - first_only, neither]], np.int64)


def _members(marks: Mask, one: Rows, other: Rows) -> tuple[Mask, Mask]:
    """Return the marks of the two members of each pair, as `_pair_rows` found them."""
    if not isinstance(one, slice):
        return marks[one], marks[other]
    # Neighbours are the two bytes of one number, which splits faster than a stride is copied.
    both = np.ascontiguousarray(marks).view("<u2")
    return both.astype(np.uint8) != 0, both > 0xFF


def predictor_scale(study: Study, *, measured: bool = False) -> Scale:
    """Return the levels of the one predictor, which must be discrete unless `measured`."""
    variable = _sole_predictor(study)
    if study.is_factor(variable):
        return Scale.of(variable.name, present_levels(study, variable))
    values = design_matrix(study).columns[0]
    if (ones := ones_of(values)) is not None:
        return Scale(variable.name, ones.astype(np.int64), np.array([0.0, 1.0]))
    # The first rows settle a continuous predictor without sorting the whole column.
    for part in (values[:1000], values):
        scale = Scale.of(variable.name, part)
        if not measured and (
            scale.size > size_limits.MAX_DISCRETE_VALUES or (scale.scores % 1).any()
        ):
            raise InputError(
                f"it takes a factor, or whole numbers with at most "
                f"{size_limits.MAX_DISCRETE_VALUES} values, and '{variable.name}' is neither"
            )
    return scale


def binary_tables(study: Study) -> StratumTables:
    """Count one 2×2 table per stratum, for a 0/1 predictor or a factor with two levels."""
    exposed, levels = _binary_predictor(study), ("1", "0")
    if study.is_factor(variable := _sole_predictor(study)):
        factor = present_levels(study, variable)
        levels = (factor.levels[1 - factor.reference], factor.levels[factor.reference])
    size_limits.require_within(study.strata * 4, size_limits.MAX_CELLS, "table cells")
    cell = study.stratum * 4
    cell += 3 - (exposed.astype(np.int16) * 2 + study.label)
    counts = np.bincount(cell, study.count, study.strata * 4).astype(np.int64, copy=False)
    return StratumTables(counts.reshape(study.strata, 2, 2), study.stratum_count, levels)


def risk_tables(study: Study) -> StratumTables:
    """Count one 2×2 table per stratum, with the groups in its rows and the event first.

    The predictor gives the groups, unless the strata are pairs that only the label splits. Then
    the two change roles, as they do in `paired_table`.
    """
    tables = binary_tables(study)
    by_label = tables.counts[:, 0] + tables.counts[:, 1]
    if by_label.max() > 1 or (tables.counts.sum(axis=2) <= 1).all():
        return tables
    return replace(tables, counts=tables.counts.transpose(0, 2, 1), transposed=True)


def _sole_predictor(study: Study) -> Variable:
    found = study.formula.variables
    if len(found) != 1:
        raise InputError(f"it takes one predictor, and the formula has {len(found)}")
    recipes = {} if study.is_factor(found[0]) else study.recipes.get(found[0].name, {})
    if len(recipes) > 1 or not all(map(is_discrete, recipes.values())):
        raise InputError(f"it takes a discrete column as it stands, not {found[0].name}")
    return found[0]


def _binary_predictor(study: Study) -> NDArray[np.bool_]:
    variable = _sole_predictor(study)
    if study.is_factor(variable):
        factor = present_levels(study, variable)
        if len(factor.levels) == 2:
            return factor.codes != factor.reference
        found = f"has the levels {listing(factor.levels)}"
    else:
        values = design_matrix(study).columns[0]
        if (ones := ones_of(values)) is not None:
            return ones
        found = f"holds {written(values[((values != 0) & (values != 1)).argmax()])}"
        if len(np.unique(values[:1000])) == 2:
            found += f"; for two groups write factor({variable.name})"
    raise InputError(f"it takes a 0/1 or two-level predictor, and '{variable.name}' {found}")


def _pair_rows(study: Study) -> tuple[Rows, Rows, Integers | None]:
    """Find the two rows of each complete pair, and how often the pair is repeated."""
    stratum = study.stratum
    if study.count is not None and study.count.max() > 1:
        counted = stratum_name(study, stratum[study.count.argmax()])
        raise InputError(
            f"it takes pairs, and a row of {counted} counts several subjects; "
            "if the counts repeat whole pairs, give them as --stratum-count"
        )
    if len(stratum) == 2 * study.strata and (stratum[::2] == stratum[1::2]).all():
        in_file_order = None if study.stratum_count is None else study.stratum_count[stratum[::2]]
        return slice(0, None, 2), slice(1, None, 2), in_file_order
    sizes = np.bincount(stratum)
    if sizes.max() > 2:
        largest = stratum_name(study, sizes.argmax())
        raise InputError(f"it takes pairs, and {largest} has {sizes.max()} rows")
    complete = sizes == 2
    if not complete.any():
        raise InputError("it takes pairs, and no stratum has two complete rows")
    rows = np.arange(len(stratum))
    one = np.empty(study.strata, dtype=np.int64)
    one[stratum] = rows  # either member will do: the other follows from the sum of the two
    other = np.bincount(stratum, weights=rows).astype(np.int64) - one
    repeats = None if study.stratum_count is None else study.stratum_count[complete]
    return one[complete], other[complete], repeats
