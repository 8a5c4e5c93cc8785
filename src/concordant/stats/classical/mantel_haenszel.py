"""The Mantel-Haenszel sums over 2×2 tables, and the test that their odds ratios are equal."""

import math
from dataclasses import dataclass

import numpy as np

from concordant.stats.classical import tails
from concordant.stats.classical.results import ChiSquared, chi_squared
from concordant.stats.classical.tables import CountTables, fitted_cell
from concordant.study.model import Floats

_SMALL_TABLE = 10_000  # subjects; the rounding of such a table's excess is too small to matter
_INT64_TABLE = 2**32  # in a smaller table, ad − bc fits 64 bits
_ROUNDING = 2.0**-50


@dataclass(frozen=True)
class CommonOdds:
    """The Mantel-Haenszel estimate, and the parts of its test.

    `excess` is observed less expected exposed cases, and `variance` is its null variance.
    """

    excess: float
    variance: float
    odds_ratio: float
    log_se: float  # Robins, Breslow and Greenland (1986)


def common_odds(strata: CountTables) -> CommonOdds:
    """Estimate the odds ratio that the 2×2 tables share."""
    sums = [_sums(cells, repeats) for cells, repeats in strata.blocks()] or [(0.0,) * 9]
    whole, rest, size, variance, r, s, pr, mixed, qs = map(math.fsum, zip(*sums, strict=True))
    # Corrections and the exact score test jump at multiples of 1/2, so rounding must not decide.
    if abs(rest - round(2 * rest) / 2) <= _ROUNDING * size:
        rest = round(2 * rest) / 2
    log_se = math.sqrt((pr / r**2 + mixed / (r * s) + qs / s**2) / 2) if r and s else math.nan
    return CommonOdds(whole + rest, variance, tails.quotient(r, s), log_se)


def _sums(cells: Floats, repeats: Floats | None) -> tuple[float, ...]:
    """Add up one block of tables. r, s, p and q are those of Robins, Breslow and Greenland."""
    (a, b), (c, d) = cells
    diagonal, off_diagonal = a + d, b + c
    n = np.maximum(diagonal + off_diagonal, 2)  # smaller tables add zero, whatever the divisor
    share = 1 / n
    weight = share if repeats is None else share * repeats
    ad, bc = a * d, b * c
    whole, rest = (0.0, ad - bc) if n.max() < _SMALL_TABLE else _split_excess(cells, n, repeats)
    rest *= weight
    variance = ((a + b) * (c + d) * weight) @ ((a + c) * (b + d) * share / (n - 1))
    r, s, p, q = ad * weight, bc * weight, diagonal * share, off_diagonal * share
    pr, qr, ps, qs = p @ r, q @ r, p @ s, q @ s
    return whole, rest.sum(), np.abs(rest).sum(), variance, r.sum(), s.sum(), pr, qr + ps, qs


def _split_excess(cells: Floats, n: Floats, repeats: Floats | None) -> tuple[float, Floats]:
    """Split each (ad − bc) / n into a whole part and a remainder.

    The whole parts may cancel, so they are added up exactly.
    """
    kind = np.int64 if n.max() < _INT64_TABLE else object
    (a, b), (c, d) = cells.astype(np.int64).astype(kind)
    determinant, divisor = a * d - b * c, n.astype(np.int64).astype(kind)
    whole = (determinant + divisor // 2) // divisor
    total = whole.sum() if repeats is None else whole @ repeats
    return float(total), (determinant - whole * divisor).astype(np.float64)


def breslow_day(strata: CountTables, odds_ratio: float, *, tarone: bool) -> ChiSquared:
    """Test that the tables share this odds ratio, with Tarone's correction if asked."""
    counts = strata.counts
    usable = np.minimum(counts.sum(axis=1), counts.sum(axis=2)).min(axis=1) > 0
    repeats = np.ones(usable.sum()) if strata.repeats is None else strata.repeats[usable]
    df = max(int(repeats.sum()) - 1, 0)
    if df == 0 or not 0 < odds_ratio < math.inf:
        return ChiSquared(math.nan, df, math.nan)
    a, b, c, d = counts[usable].reshape(-1, 4).T.astype(np.float64)
    # The smaller cell of each diagonal is solved for directly, so that a tiny one keeps its digits.
    low, gap = np.minimum(a, d), np.abs(a - d)
    off_low, off_gap = np.minimum(b, c), np.abs(b - c)
    fitted = fitted_cell(odds_ratio, low + b, low + c, gap)
    off_fitted = fitted_cell(1 / odds_ratio, off_low + a, off_low + d, off_gap)
    excess = np.where(fitted < off_fitted, low - fitted, off_fitted - off_low)
    variance = 1 / (1 / fitted + 1 / (fitted + gap) + 1 / off_fitted + 1 / (off_fitted + off_gap))
    if tarone:
        excess -= variance * (repeats @ excess) / (repeats @ variance)
    return chi_squared(repeats @ (excess * excess / variance), df)
