"""What coefficients say about rows: their chances within a set, and how well they are ranked."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from concordant.stats.warnings import NotEstimableWarning, warn_caller
from concordant.study.decimals import residual
from concordant.study.design import design_matrix, offset_of
from concordant.study.model import Floats, SourceRows, Study

if TYPE_CHECKING:
    import pandas as pd

_TIED = 1e-11  # log odds that are closer than this differ only by the rounding of the fit
_MAX_CANCELLATION = 100  # of a column within strata; past it, the rounding of its decimals shows
_MAX_DEPARTURE = 10  # of an aliased column in new rows, in units of its rounding in the fit


class Concordance(NamedTuple):
    """The share of a stratum's case-control pairs in which the case has the higher odds."""

    estimate: float
    se: float


def log_odds(rows: Study, coef: Floats) -> Floats:
    """Compute each row's log odds, with its offset, relative to one row of its stratum.

    As in R, a term that could not be estimated counts as 0.
    """
    design, offset = design_matrix(rows), offset_of(rows)

    def within(column: Floats) -> Floats:
        apart = np.asarray(column - rows.by_stratum(column)[rows.stratum])
        cancels = np.abs(column).max(initial=0) > _MAX_CANCELLATION * np.abs(apart).max(initial=0)
        if cancels and (lost := residual(column)) is not None:
            return np.asarray(apart + (lost - rows.by_stratum(lost)[rows.stratum]))
        return apart

    total = np.zeros(rows.rows) if offset is None else within(offset)
    columns, known = design.columns, np.where(np.isnan(coef), 0.0, coef)
    for j, column in columns.dense.items():
        if known[j]:
            total += known[j] * within(column)
    if (sparse := columns.sparse) is not None:
        apart = _less_one_row(rows, sparse)
        if (lost := residual(sparse.data)) is not None:
            errors = sparse.copy()
            errors.data = lost
            apart += _less_one_row(rows, errors)
        total += apart @ known
    return total


def _less_one_row(rows: Study, matrix: Any) -> Any:
    """Subtract from each row of a dense or sparse matrix one fixed row of its stratum."""
    return matrix - matrix[rows.by_stratum(np.arange(rows.rows))[rows.stratum]]


def undetermined(fitted: Study, new: Study, coef: Floats) -> NDArray[np.bool_]:
    """Mark the rows of new sets whose chances depend on a coefficient that has no estimate.

    They do not if its column follows from the other columns, as it did in the fitted strata.
    """
    unknown = np.isnan(coef)
    if not unknown.any():
        return np.zeros(new.rows, dtype=bool)

    design = design_matrix(new)
    informative = np.isin(fitted.stratum, fitted.stratum[fitted.varies(fitted.label)])
    before = _less_one_row(fitted, design_matrix(fitted).columns.matrix())[informative]
    now, root = _less_one_row(new, design.columns.matrix()), before
    if not isinstance(before, np.ndarray):
        from concordant.stats.conditional.sparse_algebra import triangle_of

        root = triangle_of(before)
    lengths = np.hypot.reduce(root, axis=0, initial=0.0)
    units = np.where(lengths > 0, lengths, 1)
    recipes = np.eye(len(coef))[:, unknown]
    scaled = root / units
    recipes[~unknown] = -np.linalg.lstsq(scaled[:, ~unknown], scaled[:, unknown], rcond=None)[0]
    depends = np.zeros(new.rows, dtype=bool)
    for j, recipe in zip(
        np.flatnonzero(unknown), recipes.T * units[unknown, None] / units, strict=True
    ):
        own = np.eye(1, len(coef), j)[0]
        rounding, size = (np.abs(before @ each).max(initial=0) for each in (recipe, own))
        allowed = _MAX_DEPARTURE * rounding + 1e-9 * (np.abs(now @ own) + size)
        if (departs := np.abs(now @ recipe) > allowed).any():
            name = design.names[j]
            message = f"{name} has no estimate, so the sets that depend on it have no prediction"
            warn_caller(message, NotEstimableWarning)
        depends |= departs
    return np.isin(new.stratum, new.stratum[depends])


def chances(rows: Study, coef: Floats) -> Floats:
    """Compute each subject's chance of being the case, if its stratum has one."""
    eta, highest = log_odds(rows, coef), np.full(rows.strata, -np.inf)
    count = np.ones(rows.rows) if rows.count is None else rows.count
    present = count > 0
    np.maximum.at(highest, rows.stratum[present], eta[present])
    with np.errstate(all="ignore"):
        odds = np.exp(eta - highest[rows.stratum])
        counted = np.where(present, odds * count, 0)
        return np.asarray(odds / np.bincount(rows.stratum, counted)[rows.stratum])


def by_source_row(rows: SourceRows, values: Floats, name: str) -> "Floats | pd.Series[float]":
    """Give a value for every row of the data, NaN where it was left out, with any pandas index."""
    every = np.full(rows.total, np.nan)
    every[rows.kept] = values
    if rows.index is None:
        return every
    import pandas as pd

    return pd.Series(every, index=rows.index, name=name)


def concordance(study: Study, coef: Floats) -> Concordance:
    """Compute R's concordance, in which a tie is half, and its infinitesimal-jackknife error."""
    eta = log_odds(study, coef)
    order = np.lexsort((eta, study.stratum))
    stratum, is_case = study.stratum[order], study.label[order]
    weight = np.ones(study.rows) if study.weights is None else study.weights[order]
    count = np.ones(study.rows) if study.count is None else study.count[order].astype(float)
    copies = count if study.stratum_count is None else count * study.stratum_count[stratum]
    starts = np.append(True, (np.diff(stratum) > 0) | (np.diff(eta[order]) > _TIED))
    tie, of_tie = starts.cumsum() - 1, stratum[starts]

    def lower_and_all(side: Floats) -> tuple[Floats, Floats]:
        """For each row, the weight of one side that is below it in its stratum, and in all."""
        tied = np.bincount(tie, side * weight * count)
        before = tied.astype(np.longdouble).cumsum() - tied
        lower = before - before[np.searchsorted(of_tie, of_tie)] + tied / 2
        return lower.astype(float)[tie], np.bincount(of_tie, tied)[stratum]

    (controls_below, controls), (cases_below, cases) = map(
        lower_and_all, (1.0 - is_case, 1.0 * is_case)
    )
    right = weight * np.where(is_case, controls_below, cases - cases_below)
    pairs = weight * np.where(is_case, controls, cases)
    if not (total := copies @ pairs):
        return Concordance(math.nan, math.nan)
    share = copies @ right / total
    influence = (right - share * pairs) / (total / 2)
    if study.cluster is None:
        return Concordance(float(share), math.sqrt(copies @ influence**2))
    by_cluster = np.bincount(study.cluster[order], copies * influence)
    return Concordance(float(share), float(np.linalg.norm(by_cluster)))
