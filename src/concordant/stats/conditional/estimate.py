"""Maximise the likelihood, or find its supremum where separation leaves it no maximum."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from concordant.stats.aliasing import inputs_of
from concordant.stats.conditional import newton
from concordant.stats.conditional.cone import Cone, Undecided
from concordant.stats.conditional.differences import DenseDifferences, Differences
from concordant.stats.conditional.layout import Group, arrange
from concordant.stats.conditional.likelihood import Likelihood, Point
from concordant.stats.conditional.rank import (
    Rank,
    centred_triangle,
    independent,
    orthonormal,
    well_conditioned,
    whiten,
)
from concordant.study.design_columns import Columns
from concordant.study.model import Floats, Study

_ORDINARY_STEPS = 12  # a fit that needs more Newton steps is checked for separation
_MAX_ROUNDS, _STEPS_PER_ROUND, _MAX_SPARSE_ROUNDS = 20, 15, 4
# The flattening is how many times larger a variance is at the estimate than at zero coefficients.
# Past this, the rounding of the data may show, so the fit is refined.
_MAX_FLATTENING = 50.0
# Newton's method stops on separated data only after the information has sunk into rounding.
_SEPARATED_FLATTENING = 1e6
_ILL_CONDITIONED = 1e6
_PREDICTED = 1e-4  # a row whose residual has shrunk to this share is guessed to be separated
_MAX_GUESSES = 3


@dataclass(frozen=True)
class Estimate:
    """The outcome of a fit, in working coordinates.

    Under separation some rows are predicted perfectly, and `likelihood` is that of the others.
    """

    rank: Rank  # which columns are aliased, judged on all rows
    likelihood: Likelihood
    point: Point
    covariance_root: Floats  # U, where U @ U.T is the covariance of `point.position`
    finite: list[int]  # the columns that have a finite estimate
    diverging: dict[int, float]  # column -> ±inf, or NaN where the sign is open
    converged: bool
    # If the errors are robust: S, where U @ S @ S.T @ U.T is the covariance in their place.
    sandwich: Floats | None = None
    inflation: float = 1.0  # multiplies robust errors

    def loadings(self, columns: Sequence[int]) -> Floats:
        """Return L, where L @ L.T is the covariance of these columns' scaled coefficients."""
        naive = self.naive_loadings(columns)
        return naive if self.sandwich is None else naive @ self.sandwich * self.inflation

    def naive_loadings(self, columns: Sequence[int]) -> Floats:
        """Do the same for the inverse of the information, even if the errors are robust."""
        return self.likelihood.basis[list(columns)] @ self.covariance_root


def estimate(
    study: Study, groups: list[Group], columns: Columns, order: Sequence[int] | None = None
) -> Estimate:
    """Fit the design's columns. If they were rearranged, `order` gives their places in it."""
    rank = independent(Differences.of(groups, columns), inputs_of(study, order))
    likelihood = rank.likelihood
    ordinary, flattening = _ordinary(rank)
    point, converged = ordinary.point, ordinary.converged
    if converged and flattening < _MAX_FLATTENING and well_conditioned(likelihood, point):
        return ordinary
    if not converged or flattening > _SEPARATED_FLATTENING:
        try:
            cone, remaining = separation(study, rank, ordinary)
            if cone is not None and remaining is not groups:
                return _separated(rank, cone, remaining, columns)
        except Undecided:
            return replace(ordinary, finite=[], converged=False)
    likelihood, point, root, converged = _refine(likelihood, point)
    return Estimate(rank, likelihood, point, root, rank.kept if converged else [], {}, converged)


def _ordinary(rank: Rank) -> tuple[Estimate, float]:
    """Take as many Newton steps as an ordinary fit needs, and give the flattening at their end."""
    likelihood = rank.likelihood
    point, converged = newton.maximise(likelihood, likelihood.null, _ORDINARY_STEPS)
    root = newton.inverse_root(point.information, likelihood.design_information)
    flattening = ((likelihood.design_information @ root) * root).sum(axis=0).max(initial=1.0)
    return Estimate(rank, likelihood, point, root, rank.kept, {}, converged), flattening


def separation(
    study: Study, rank: Rank, attempt: Estimate | None = None
) -> tuple[Cone | None, list[Group]]:
    """Find the separating directions, and group the rows that they do not predict.

    Without separation, the groups are the very list that `rank` has.
    """
    differences = rank.likelihood.differences
    groups = differences.groups
    basis = _unbounded_directions(study, rank, attempt or _ordinary(rank)[0])
    if basis is None:
        basis = _cone_basis(rank)
    if not basis.size:
        return None, groups
    cone = Cone(differences, basis)
    overlap = cone.overlap(len(study.label))
    if all(overlap[group.rows].all() for group in groups):
        return cone, groups
    return cone, arrange(study, differences.columns, groups[0].ties, overlap)


def _unbounded_directions(study: Study, rank: Rank, attempt: Estimate) -> Floats | None:
    """Find a few directions whose span holds the separating ones, or None if that fails.

    If the likelihood of some of the rows has a maximum, a separating direction can change none of
    their odds. The rows that an attempt has not nearly predicted are a good guess at such a set.
    """
    differences, label = rank.likelihood.differences, study.label.astype(float)
    columns, ties = differences.columns.only(rank.kept), differences.groups[0].ties
    least = _PREDICTED * np.abs(rank.likelihood.fitted(0 * attempt.point.position, label) - label)
    for _ in range(_MAX_GUESSES):
        residuals = np.abs(attempt.likelihood.fitted(attempt.point.position, label) - label)
        if not (groups := arrange(study, columns, ties, residuals > least)):
            break
        attempt, flattening = _ordinary(independent(Differences.of(groups, columns)))
        if attempt.converged and flattening < _SEPARATED_FLATTENING:
            return _unmoving(attempt.rank, rank)
    return None


def _unmoving(part: Rank, whole: Rank) -> Floats:
    """Span the directions that move no odds in a part of the rows, in the whole's scaled columns.

    A relation among sparse columns that holds exactly gives one direction. Any other gives all
    of its columns, since its rounding would break ties.
    """
    differences, every = part.likelihood.differences, whole.likelihood.differences
    identity = np.eye(len(every.scale))
    aliased = [j for j in whole.kept if j in part.partners]
    related = [j for j in aliased if part.partners[j]]
    exact: dict[int, Floats] = {}
    if differences.is_sparse and related:
        from concordant.stats.conditional.sparse_algebra import whole_relations

        exact = whole_relations(differences, centred_triangle(differences), part.kept, related)
    loose = sorted({i for j in aliased if j not in exact for i in (j, *part.partners[j])})
    basis = identity[:, loose]
    if loose and not np.isin(whole.likelihood.basis, (0, 1)).all():
        basis = _cone_basis(independent(Differences.of(every.groups, every.columns.only(loose))))
    return np.column_stack([basis, *(each / every.scale for each in exact.values())])


def _cone_basis(rank: Rank) -> Floats:
    """Prefer the columns themselves, which keep zeros and ties, unless nearly collinear."""
    basis = rank.likelihood.basis
    if rank.likelihood.differences.is_sparse and np.count_nonzero(basis) > len(rank.kept):
        basis = orthonormal(centred_triangle(rank.likelihood.differences), rank.kept)
    is_plain = not basis.size or np.linalg.cond(basis) < _ILL_CONDITIONED
    return np.eye(len(basis))[:, rank.kept] if is_plain else basis


def _separated(rank: Rank, cone: Cone, groups: list[Group], columns: Columns) -> Estimate:
    """Fit the rows that separation does not predict, which `groups` holds.

    A coefficient is finite if those rows tell its column from all the others.
    """
    left = independent(Differences.of(groups, columns.only(rank.kept)))
    entangled = set(left.partners).union(*left.partners.values())
    diverging = {j: cone.limit(j) for j in rank.kept if j in entangled}
    likelihood, point, root, converged = _refine(left.likelihood, left.likelihood.null)
    converged = converged and bool(diverging)
    finite = [j for j in left.kept if j not in entangled and converged]
    return Estimate(rank, likelihood, point, root, finite, diverging, converged)


def _refine(likelihood: Likelihood, point: Point) -> tuple[Likelihood, Point, Floats, bool]:
    """Continue to a maximum that is known to exist, whitening the coordinates as it goes."""
    converged = not len(point.position)
    root = newton.inverse_root(point.information, likelihood.design_information)
    for turn in range(0 if converged else _MAX_ROUNDS):
        if turn == _MAX_SPARSE_ROUNDS and likelihood.differences.is_sparse:
            # So flat a maximum needs every digit of the gradient, which only dense columns keep.
            sparse = likelihood.differences
            dense = DenseDifferences(sparse.groups, sparse.columns)
            likelihood = Likelihood.in_basis(dense, likelihood.basis)
        likelihood, point = whiten(likelihood, point)
        point, converged = newton.maximise(likelihood, point, _STEPS_PER_ROUND)
        root = newton.inverse_root(point.information, likelihood.design_information)
        if converged := converged and well_conditioned(likelihood, point):
            break
    return likelihood, point, root, converged
