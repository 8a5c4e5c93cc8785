"""SAS's three statistics for tables of any size, as Landis, Heyman and Koch (1978) define them.

Each is a quadratic form in sums of functions of the row and of the column. A function is a level's
indicator or the variable's score.
"""

from itertools import product

import numpy as np
from flint import arb, fmpq, fmpq_mat

from concordant.exact import max_sizes, tails
from concordant.exact.columns import as_written
from concordant.exact.cross_tables import CrossTables, cross_tables, margin, mid_ranks
from concordant.exact.linear import quadratic_form
from concordant.exact.precision import NAN, Numbers, Solution
from concordant.spec.method import Request
from concordant.study.model import Study

# The kind of function of the row, and of the column, in each statistic. None is the chosen scores.
_FUNCTIONS = {
    "general": ("levels", "levels"),
    "row_means": ("levels", None),
    "correlation": (None, None),
    "rank_row_means": ("levels", "rank"),
    "modridit_row_means": ("levels", "modridit"),
}
Sparse = dict[int, fmpq]


def solve(study: Study, request: Request) -> Solution:
    found = cross_tables(study)
    kind = request.options.get("score_kind", "table")
    scores = [
        list(map(as_written, request.options.get(name, ()))) or natural
        for name, natural in (
            ("row_scores", found.row_scores),
            ("column_scores", found.column_scores),
        )
    ]
    values: Numbers = {}
    asked = {name.removesuffix("_p_value").removesuffix("_df") for name in request.quantities}
    asked |= {"general"} if asked & {"statistic", "p_value", "df"} else set()
    condition = 1.0
    for name, (of_row, of_column) in _FUNCTIONS.items():
        if name in asked:
            excess, covariance = _moments(found, (of_row or kind, of_column or kind), scores)
            form, df = quadratic_form(covariance, excess)
            values |= tails.chi_squared_test(name, form if df else NAN, df) | {f"{name}_df": df}
            if name == "general":
                values |= tails.chi_squared_test("statistic", values[name], df, "p_value") | {
                    "df": df
                }
                condition = _condition(covariance, df) if min(map(len, scores)) > 2 else 1.0
    rounding = (
        max(_rounding(found, side, scores[side]) for side in (0, 1)) if kind == "table" else 1
    )
    return Solution(values, condition, rounding)


def _moments(
    found: CrossTables, kinds: tuple[str, str], scores: list[list[fmpq]]
) -> tuple[list[fmpq], fmpq_mat]:
    """Observed less expected sums, and their covariance given each stratum's margins."""
    height, width = (
        len(each) if kind == "levels" else 1 for kind, each in zip(kinds, scores, strict=True)
    )
    max_sizes.require(height * width, max_sizes.MAX_COMPARED_SUMS, "sums in one statistic")
    excess, covariance = [fmpq(0)] * (height * width), fmpq_mat(height * width, height * width)
    for table, repeats in found.tables.items():
        totals = margin(table, 0), margin(table, 1)
        if min(map(len, totals)) < 2:
            continue
        n = sum(totals[0].values())
        of_row, of_column = map(_functions, kinds, totals, scores)
        row_means, row_spread = _distribution(of_row, totals[0], n)
        column_means, column_spread = _distribution(of_column, totals[1], n)
        for i, j, count in table:
            (a, x), (b, y) = of_row[i], of_column[j]
            excess[a * width + b] += repeats * count * x * y
        for (a, x), (b, y) in product(row_means.items(), column_means.items()):
            excess[a * width + b] -= repeats * n * x * y
        weight = fmpq(repeats * n * n, n - 1)
        for ((a, c), x), ((b, d), y) in product(row_spread.items(), column_spread.items()):
            covariance[a * width + b, c * width + d] += weight * x * y
    return excess, covariance


def _functions(
    kind: str, totals: dict[int, int], scores: list[fmpq]
) -> dict[int, tuple[int, fmpq]]:
    """For each level that a stratum has, say which function is not 0 there, and its value."""
    if kind == "levels":
        return {level: (level, fmpq(1)) for level in totals}
    if kind == "table":
        return {level: (0, scores[level]) for level in totals}
    n = sum(totals.values())
    divisor = {"rank": 1, "ridit": n, "modridit": n + 1}[kind]
    return {level: (0, rank / divisor) for level, rank in mid_ranks(totals, scores).items()}


def _distribution(
    functions: dict[int, tuple[int, fmpq]], totals: dict[int, int], n: int
) -> tuple[Sparse, dict[tuple[int, int], fmpq]]:
    """The means and covariances of the functions, for one of the stratum's subjects."""
    means: Sparse = {}
    squares: Sparse = {}
    for level, (place, value) in functions.items():
        means[place] = means.get(place, 0) + value * totals[level] / n
        squares[place] = squares.get(place, 0) + value * value * totals[level] / n
    pairs = product(means, means)
    return means, {(a, b): squares[a] * (a == b) - means[a] * means[b] for a, b in pairs}


def _condition(covariance: fmpq_mat, rank: int) -> float:
    """The condition number of the cells' correlations, on the directions in which they vary."""
    matrix = np.array([[float(arb(entry)) for entry in row] for row in covariance.tolist()])
    errors = np.sqrt(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
    sizes = np.linalg.eigvalsh(matrix / np.outer(errors, errors))[::-1]
    return float(sizes[0] / max(sizes[rank - 1], 1e-16)) if rank else 1.0


def _rounding(found: CrossTables, side: int, scores: list[fmpq]) -> float:
    """How many times larger the scores are than their range within a stratum, unless all whole."""
    if all(score.q == 1 and abs(score) < 2**53 for score in scores):
        return 1.0
    held = (
        [scores[cell[side]] for cell in table]
        for table in found.tables
        if len(margin(table, 1 - side)) > 1
    )
    widest = max((max(each) - min(each) for each in held), default=0)
    return max(float(arb(max(map(abs, scores)) / widest)), 1.0) if widest else 1.0
