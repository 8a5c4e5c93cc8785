"""What a QR factorisation does for dense columns, done without filling in the sparse ones."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.sparse import csr_array, vstack

from concordant.stats import aliasing
from concordant.stats.conditional.differences import Differences, largest
from concordant.stats.conditional.layout import Flags, Group
from concordant.stats.conditional.newton import upper_inverse
from concordant.stats.conditional.sparse import SparseBlock, gram, scale_rows, stratum_sums
from concordant.study.design_columns import Sparse
from concordant.study.model import Floats

# Of a column's sum of squares by earlier ones, for sums of products to serve.
_MIN_SHARE_LEFT = 1e-8
_PIECE = 8_000  # rows that are worked on together
_WHOLE = 1e-7  # a coefficient this near a whole number is tried as that number
_MIN_PAIRED = 0.9  # the squared correlation at which one sparse column is taken out of another
_MAX_PAIR_ROUNDS = 6


def centred_triangle(groups: list[Group], blocks: Sequence[SparseBlock]) -> Floats:
    """The R factor of the columns less their strata's means, with each row taken once."""
    pieces, means = [], []
    for group, block in zip(groups, blocks, strict=True):
        real, matrix = 1.0 * group.is_real, block.matrix()
        if group.kernel == "one_case":
            matrix = vstack([csr_array((real.shape[1], matrix.shape[1])), matrix], "csr")
        pieces.append(scale_rows(matrix, real.ravel()))
        means.append(real / np.sqrt(real.sum(axis=0)))
    return _triangle(pieces, _MIN_SHARE_LEFT, means)


def triangle_of(matrix: Sparse, least: float = _MIN_SHARE_LEFT) -> Floats:
    """The R factor of a sparse matrix."""
    starts = range(0, max(matrix.shape[0], 1), _PIECE)
    return _triangle([matrix[start : start + _PIECE] for start in starts], least)


def _triangle(pieces: list[Sparse], least: float, means: list[Floats] | None = None) -> Floats:
    """The R factor of the matrix that these pieces make, one below another.

    Sums of products give it for a column of which earlier ones leave at least the share `least` of
    the sum of squares. They would lose what is left of any other, so that is computed row by row.
    With `means`, an array (places, strata) for each piece, a stratum's part along it is taken out.
    """
    width = pieces[0].shape[1]
    products = np.zeros((width, width))
    for at, piece in enumerate(pieces):
        products += gram(piece)
        if means is not None:
            products -= gram(stratum_sums(means[at][None], piece))
    lengths = np.sqrt(np.maximum(products.diagonal(), 0.0))
    lengths[lengths == 0] = 1.0
    ridged = products / lengths / lengths[:, None] + least / 100 * np.eye(width)
    near = aliasing.eliminate(
        np.linalg.cholesky(ridged).T, lambda j, recipe, _: (least * recipe @ recipe) ** 0.5
    )[0]
    doubtful = np.array(list(near), dtype=np.int64)
    clear = np.delete(np.arange(width), doubtful)
    upper, rank = np.linalg.cholesky(products[np.ix_(clear, clear)]).T, len(clear)

    def left(recipes: Floats, at: int) -> Floats:
        rows = pieces[at] @ recipes
        if means is None:
            return np.asarray(rows)
        by_place = rows.reshape(*means[at].shape, -1)
        for _ in range(2):  # the second pass removes the rounding of the first
            by_place -= means[at][:, :, None] * np.einsum("ms,msp->sp", means[at], by_place)
        return np.asarray(rows)

    def fit(slopes: Floats) -> Floats:
        return cho_solve((upper, False), slopes) if slopes.size else slopes

    # A recipe is a doubtful column less its fit on the clear ones. Among factors most are whole
    # numbers, which leave exactly nothing.
    recipes = np.eye(width)[:, doubtful]
    recipes[clear] = -fit(products[np.ix_(clear, doubtful)])
    recipes = _snapped(recipes)
    inexact, whole = np.zeros(len(doubtful), dtype=bool), csr_array(recipes)
    for piece in pieces:
        inexact[(piece @ whole).indices] = True
    rest = np.zeros((0, int(inexact.sum())))
    if inexact.any():
        for _ in range(2):
            rough = recipes[:, inexact]
            slopes = sum(piece.T @ left(rough, at) for at, piece in enumerate(pieces))
            recipes[np.ix_(clear, inexact)] -= fit(np.asarray(slopes)[clear])
        for at in range(len(pieces)):
            rest = np.linalg.qr(np.vstack([rest, left(recipes[:, inexact], at)]), mode="r")
    root = np.zeros((width, width))
    root[:rank, clear], root[:rank, doubtful] = upper, -upper @ recipes[clear]
    root[rank : rank + len(rest), doubtful[inexact]] = rest
    return np.linalg.qr(root, mode="r")


def whole_relations(
    differences: Differences, triangle: Floats, kept: list[int], aliased: list[int]
) -> dict[int, Floats]:
    """Give whole multiples of whole columns that sum to nothing, for each aliased one that can."""
    scale = differences.scale[:, None]
    recipes = np.eye(len(scale))[:, aliased]
    upper = np.linalg.qr(triangle[:, [*kept, *aliased]], mode="r")[: len(kept)]
    recipes[kept] = -solve_triangular(upper[:, : len(kept)], upper[:, len(kept) :])
    recipes = _snapped(recipes * scale / scale[aliased].T)
    is_rough = [not aliasing.is_exact(differences.columns.stored(j)[1]) for j in range(len(scale))]
    is_whole = (recipes == np.rint(recipes)).all(axis=0) & ~recipes[is_rough].any(axis=0)
    recipes = recipes[:, is_whole]
    is_exact = largest(differences.combined(recipes / scale), recipes.shape[1]) == 0
    return dict(
        zip(np.array(aliased)[is_whole][is_exact].tolist(), recipes.T[is_exact], strict=True)
    )


def _snapped(recipes: Floats) -> Floats:
    """Round the coefficients that are whole numbers but for rounding."""
    whole = np.rint(recipes)
    return np.where(np.abs(recipes - whole) < _WHOLE, whole, recipes)


def better_basis(
    information: Floats, gross: Floats, dense: Flags, limit: float
) -> tuple[Floats, Flags]:
    """Find coordinates in which no variance is inflated past `limit`, and say which are dense.

    First a sparse column loses its part along one that is much like it, as `f:age` is like `f`,
    and stays sparse. Then the worst columns lose their parts along all the others, one by one.
    """
    width = len(information)
    dense = dense | (gross > limit / 4 * information.diagonal())
    units = 1 / np.sqrt(np.maximum(np.maximum(information.diagonal(), gross * 1e-15), 1e-200))
    # The ridge outweighs the rounding. What it hides is found in the next round.
    current = information * units * units[:, None]
    np.fill_diagonal(current, 1 + 1e-13)
    basis, gross = np.diag(units), np.where(dense, 0.0, gross * units**2)
    for _ in range(_MAX_PAIR_ROUNDS):
        variances = current.diagonal()
        likeness = np.tril(current**2 / variances / variances[:, None], -1) * ~(
            dense | dense[:, None]
        )
        changed = np.flatnonzero(likeness.max(axis=1) > _MIN_PAIRED)
        if not len(changed):
            break
        partner = (likeness[changed] > _MIN_PAIRED).argmax(axis=1)
        shares = current[changed, partner] / variances[partner]
        gross[changed] = 0.0
        for matrix in (basis, current, current.T):
            matrix[:, changed] -= matrix[:, partner] * shares
    try:
        root = upper_inverse(np.linalg.cholesky(current).T)
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(current)
        root = vectors / np.sqrt(np.maximum(values, 1e-13))
    variances, change = np.maximum(np.abs(current.diagonal()), gross), np.eye(width)
    while (inflation := np.einsum("ij,ij->i", root, root) * variances).max() > limit / 2:
        worst = inflation.argmax()
        axis = root[worst] / np.linalg.norm(root[worst])
        change[:, worst], dense[worst] = root @ axis, True
        root -= np.outer(change[:, worst], axis)
        root[worst] = 0.0
    basis = basis @ change
    return basis / np.abs(basis).max(axis=0), dense
