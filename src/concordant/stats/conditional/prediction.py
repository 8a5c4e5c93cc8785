"""What coefficients say about rows: their chances within a set, and how well they are ranked."""

import math
import warnings
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from concordant.stats.warnings import NotEstimableWarning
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
    for column, value in zip(design.columns, coef, strict=True):
        if not math.isnan(value):
            total += value * within(column)
    return total


def undetermined(fitted: Study, new: Study, coef: Floats) -> NDArray[np.bool_]:
    """Mark the rows of new sets whose chances depend on a coefficient that has no estimate.

    They do not if its column follows from the other columns, as it did in the fitted strata.
    """
    unknown = np.isnan(coef)
    if not unknown.any():
        return np.zeros(new.rows, dtype=bool)

    def within(rows: Study) -> Floats:
        columns = design_matrix(rows).columns
        return np.column_stack([each - rows.by_stratum(each)[rows.stratum] for each in columns])

    informative = np.isin(fitted.stratum, fitted.stratum[fitted.varies(fitted.label)])
    before, now = within(fitted)[informative], within(new)
    scale = np.abs(before).max(axis=0, initial=0)
    before, now = (each / np.where(scale > 0, scale, 1) for each in (before, now))
    relation = np.linalg.lstsq(before[:, ~unknown], before[:, unknown], rcond=None)[0]
    rounding, departure = (
        np.abs(each[:, unknown] - each[:, ~unknown] @ relation) for each in (before, now)
    )
    allowed = _MAX_DEPARTURE * rounding.max(axis=0, initial=0) + 1e-9 * np.abs(now[:, unknown])
    departs = departure > allowed + 1e-9 * (scale[unknown] > 0)
    for name in np.array(design_matrix(new).names)[unknown][departs.any(axis=0)]:
        message = f"{name} has no estimate, so the sets that depend on it have no prediction"
        warnings.warn(message, NotEstimableWarning, stacklevel=3)
    return np.isin(new.stratum, new.stratum[departs.any(axis=1)])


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
