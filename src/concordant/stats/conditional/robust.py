"""The scores of strata and clusters, and the sandwich covariance that is made of them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from concordant.stats.conditional import one_case, tied
from concordant.stats.conditional.differences import Block, times
from concordant.stats.conditional.estimate import Estimate
from concordant.stats.conditional.kernel import weighted
from concordant.stats.conditional.layout import Group
from concordant.stats.conditional.likelihood import KERNELS
from concordant.study.design_columns import Sparse
from concordant.study.model import Floats, Study

# A robust error below this share of the naive one is a zero, but for rounding.
MIN_RATIO = 1e-7
_MIN_SHARE_LEFT = 1e-3  # of a sparse column's scores by the others', for sums of squares to serve


def with_sandwich(study: Study, fit: Estimate) -> Estimate:
    """Give a fit robust errors.

    The independent units are the clusters. Without them they are the subjects, as in R, unless an
    exact likelihood has a stratum with several cases: that has no scores for subjects.
    """
    by_stratum = study.cluster is None and any(
        group.kernel in ("recursion", "fourier") or group.swapped.any()
        for group in fit.rank.likelihood.differences.groups
    )
    root, width = fit.covariance_root, len(fit.covariance_root)
    if fit.likelihood.differences.is_sparse and width:
        return replace(fit, sandwich=(_sparse_root(study, fit, by_stratum) @ root).T)
    scores = _scores(fit, (times(block, root) for block in fit.likelihood.blocks))
    if study.cluster is not None:
        totals = np.zeros((width, study.cluster.max() + 1))
        for group, score in scores:
            cluster = study.cluster[group.rows]
            if (cluster == cluster[0]).all():
                cluster, score = cluster[:1], score.sum(axis=1, keepdims=True)
            for total, column in zip(totals, weighted(score, group.repeats), strict=True):
                np.add.at(total, cluster.ravel(), column.ravel())
        return replace(fit, sandwich=_root(totals))
    roots = [np.zeros((width, 0))]
    for group, score in scores:
        if by_stratum:
            score = score.sum(axis=1, keepdims=True)
        elif group.count is not None:
            score /= np.sqrt(np.maximum(group.count, 1.0))
        if group.repeats is not None:
            score *= np.sqrt(group.repeats)
        roots.append(_root(score.reshape(width, score.shape[1] * score.shape[2])))
    return replace(fit, sandwich=_root(np.hstack(roots)))


def _sparse_root(study: Study, fit: Estimate, by_stratum: bool) -> Floats:
    """Compute the R factor of the units' scores, where there are sparse columns."""
    from scipy.sparse import csr_array, vstack

    from concordant.stats.conditional.sparse import scale_rows
    from concordant.stats.conditional.sparse_algebra import triangle_of

    blocks, pieces, rows = fit.likelihood.blocks, [], []
    if by_stratum or (study.cluster is not None and not study.varies(study.cluster).any()):
        scores = _sparse_scores(fit, blocks)
    else:
        identity = np.eye(len(fit.point.position))
        scores = (
            (group, csr_array(score.reshape(len(score), -1).T))
            for group, score in _scores(fit, (times(block, identity) for block in blocks))
        )
    for group, score in scores:
        units = group.rows[: score.shape[0] // group.rows.shape[1]]
        copies = weighted(np.ones(units.shape), group.repeats)
        if study.cluster is None:
            if not by_stratum and group.count is not None:
                copies = copies / np.maximum(group.count, 1.0)
            copies = np.sqrt(copies)
        pieces.append(scale_rows(score, copies.ravel()))
        rows.append(units.ravel())
    totals = vstack(pieces, "csr")
    if study.cluster is not None:
        cluster = study.cluster[np.concatenate(rows)]
        totals = csr_array((np.ones(len(cluster)), (cluster, np.arange(len(cluster))))) @ totals
    return triangle_of(totals, _MIN_SHARE_LEFT)


def _sparse_scores(fit: Estimate, blocks: list[Block]) -> Iterator[tuple[Group, Sparse]]:
    """Yield each group with the weighted scores of one copy of each stratum, strata × columns."""
    from concordant.stats.conditional.sparse import stratum_sums

    arguments = fit.likelihood.arguments(fit.point.position)
    for (group, x, beta), block in zip(arguments, blocks, strict=True):
        by_row = KERNELS[group.kernel](group, x, beta).by_row
        assert by_row is not None
        slope = weighted(by_row().slope, _own_weight(group))
        yield group, stratum_sums(slope[None], block.matrix())


def stratum_scores(study: Study, fit: Estimate, columns: list[Block], width: int) -> Floats:
    """Compute each stratum's score for some columns, which are given as a block for each group."""
    totals = np.zeros((study.strata, width))
    if fit.likelihood.differences.is_sparse:
        for group, sparse in _sparse_scores(fit, columns):
            totals[study.stratum[group.rows[0]]] = sparse.toarray()
        return totals
    for group, score in _scores(fit, iter(columns)):
        totals[study.stratum[group.rows[0]]] = score.sum(axis=1).T
    return totals


def _scores(fit: Estimate, columns: Iterator[Floats]) -> Iterator[tuple[Group, Floats]]:
    """Yield each group with its weighted scores, (columns, places, strata), for one copy of each.

    Where the likelihood is exact and a stratum has several cases, only its sum has a meaning.
    """
    arguments = fit.likelihood.arguments(fit.point.position)
    for (group, x, beta), of in zip(arguments, columns, strict=True):
        if group.kernel == "tied":
            score = tied.row_scores(group, x, beta, of)
        elif group.kernel == "one_case":
            chance = one_case.chances(group, x, beta)
            score = one_case.centred(of, chance)
            chance[0] = -chance[1:].sum(axis=0)
            score *= -chance
        else:
            score = of * weighted(KERNELS[group.kernel](group, x, beta).flips, group.count)
            score[:, group.cases :] *= -1
        yield group, weighted(score, _own_weight(group))


def _own_weight(group: Group) -> Floats | None:
    """The sampling weight of one copy of each stratum."""
    if group.weight is None or group.repeats is None:
        return group.weight
    return group.weight / group.repeats


def _root(scores: Floats) -> Floats:
    """Reduce scores (columns, units) to at most a square, keeping their sums of products."""
    return np.linalg.qr(scores.T, mode="r").T
