"""Which columns can be estimated, and coordinates in which they are well conditioned."""

from typing import NamedTuple

import numpy as np

from concordant.stats import aliasing
from concordant.stats.conditional import newton
from concordant.stats.conditional.differences import Differences, between_rows
from concordant.stats.conditional.likelihood import Likelihood, Point
from concordant.study.model import Floats

# Working with the information loses this factor; past it, the columns are made orthogonal first.
_MAX_INFLATION = 16.0
# With a large factor, more is usual and costs more to remove.
_MAX_SPARSE_INFLATION, _MAX_SPARSE_ROUNDS = 64.0, 6
_MAX_UNALIASED_INFLATION = 1e4  # aliasing takes 1 / aliasing.MAX_SHARE²
# A column this much larger than its differences may be a constant, but for rounding.
_MAX_CERTAIN_SIZE = 1e9


class Rank(NamedTuple):
    likelihood: Likelihood
    kept: list[int]  # each is independent of those before it
    partners: dict[int, list[int]]  # each other column -> the kept ones that determine it


def independent(differences: Differences, inputs: aliasing.Inputs | None = None) -> Rank:
    """Find the columns that are not aliased. With `inputs`, the file's rounding counts too."""
    identity, is_sparse = np.eye(len(differences.scale)), differences.is_sparse
    varying = np.flatnonzero(differences.spread).tolist()
    constant: dict[int, list[int]] = {
        j: [] for j, spread in enumerate(differences.spread.tolist()) if not spread
    }
    blocks = differences.as_written() if differences.is_far_from_zero() else differences.blocks
    if constant:
        blocks = [block.take(varying, axis=0) for block in blocks]
    plain = Likelihood(differences, identity[:, varying] if constant else identity, blocks)
    is_sound = well_conditioned(plain, plain.design_point)
    if (differences.size < _MAX_CERTAIN_SIZE).all():
        if is_sound:
            return Rank(plain, varying, constant)
        if is_sparse and _inflation(plain.design_point) < _MAX_UNALIASED_INFLATION:
            return Rank(_conditioned(plain), varying, constant)
    if is_sparse:
        triangle = centred_triangle(differences)
    else:
        triangle = _triangle(between_rows(differences.groups, differences.as_written()))
    sizes = differences.size * np.sqrt(sum(group.rows.size for group in differences.groups))
    sizes[[aliasing.is_exact(differences.columns.stored(j)[1]) for j in range(len(sizes))]] = 0.0
    aliases = constant
    if aliasing.is_doubtful(
        triangle[:, varying], np.linalg.norm(triangle[:, varying], axis=0), sizes[varying]
    ):
        centred = triangle if is_sparse else centred_triangle(differences)
        aliases = _rounding(differences, inputs).aliases(centred, np.linalg.norm(centred, axis=0))
    if aliases == constant and is_sound:
        return Rank(plain, varying, constant)
    kept = [j for j in varying if j not in aliases]
    if is_sparse:
        blocks = [block.take(kept, axis=0) for block in differences.as_written()]
        return Rank(_conditioned(Likelihood(differences, identity[:, kept], blocks)), kept, aliases)
    return Rank(Likelihood.in_basis(differences, orthonormal(triangle, kept)), kept, aliases)


def orthonormal(triangle: Floats, kept: list[int]) -> Floats:
    """Give the combinations of some columns that are orthonormal, from the R factor of all."""
    wanted = set(kept)
    return aliasing.eliminate(triangle, lambda j, *_: 0.0 if j in wanted else np.inf)[1]


def well_conditioned(likelihood: Likelihood, point: Point) -> bool:
    """Whether every variance inflation factor at this point is modest."""
    is_sparse = likelihood.differences.is_sparse
    return _inflation(point) < (_MAX_SPARSE_INFLATION if is_sparse else _MAX_INFLATION)


def whiten(likelihood: Likelihood, point: Point) -> tuple[Likelihood, Point]:
    """Change to coordinates in which the information at this point is the identity.

    With sparse columns, it is only made well conditioned.
    """
    if not likelihood.differences.is_sparse:
        root = newton.inverse_root(point.information, likelihood.design_information)
        changed = Likelihood.in_basis(likelihood.differences, likelihood.basis @ root)
    elif well_conditioned(likelihood, point):
        return likelihood, point
    else:
        changed, root = _improved(likelihood, point)
    return changed, changed.at(np.linalg.solve(root, point.position))


def _improved(likelihood: Likelihood, point: Point) -> tuple[Likelihood, Floats]:
    """Give sparse columns better coordinates, and return the change too."""
    from concordant.stats.conditional.sparse_algebra import better_basis

    change, dense = better_basis(
        point.information, np.asarray(point.gross), likelihood.dense, _MAX_SPARSE_INFLATION
    )
    return Likelihood.in_basis(likelihood.differences, likelihood.basis @ change, dense), change


def _conditioned(likelihood: Likelihood) -> Likelihood:
    for _ in range(_MAX_SPARSE_ROUNDS):
        if well_conditioned(likelihood, likelihood.design_point):
            break
        likelihood = _improved(likelihood, likelihood.design_point)[0]
    return likelihood


def _inflation(point: Point) -> float:
    """Find the largest variance inflation factor: what working with the information loses."""
    information = point.information
    if len(information) < 2 and isinstance(point.gross, float):
        return 1.0 if (information > 0).all() else np.inf
    try:
        root = newton.upper_inverse(np.linalg.cholesky(information).T)
    except np.linalg.LinAlgError:
        return np.inf
    sums = np.maximum(information.diagonal(), point.gross)
    return float(((root * root).sum(axis=1) * sums).max(initial=1.0))


def centred_triangle(differences: Differences) -> Floats:
    """The R factor of the columns less their strata's means, with each row taken once."""
    groups, blocks = differences.groups, differences.as_written()
    if differences.is_sparse:
        from concordant.stats.conditional import sparse_algebra

        return sparse_algebra.centred_triangle(groups, blocks)
    centred = []
    for group, flat in zip(groups, between_rows(groups, blocks), strict=True):
        block, real = flat.reshape(-1, group.rows.shape[1], flat.shape[1]), group.is_real
        if group.kernel == "one_case":
            block = np.pad(block, ((1, 0), (0, 0), (0, 0)))
        centred.append((block - block.mean(axis=0, where=real[:, :, None]))[real])
    return _triangle(centred)


def _rounding(differences: Differences, inputs: aliasing.Inputs | None) -> aliasing.Rounding:
    """Set up the rule for aliasing on the rows of the informative strata."""
    rows, strata, first = [], [], 0
    for group in differences.groups:
        real = group.is_real
        rows.append(group.rows[real])
        strata.append(first + np.nonzero(real)[1])
        first += real.shape[1]
    shift = np.frexp(differences.scale)[1].astype(np.int64) - 1
    return aliasing.Rounding(
        differences.columns, shift, np.concatenate(rows), np.concatenate(strata), inputs
    )


def _triangle(pieces: list[Floats]) -> Floats:
    """The R factor of the matrix that these pieces make, one below another."""
    return np.linalg.qr(np.vstack([np.linalg.qr(piece, mode="r") for piece in pieces]), mode="r")
