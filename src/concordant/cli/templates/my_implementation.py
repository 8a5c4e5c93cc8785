"""A plug-in, through which concordant tests your code.

The two functions in this file are working examples. Replace them with calls to your own code, and
add any of those listed here. Each gets NumPy arrays, and returns a dict of the quantities that it
computes. You can leave out any function or quantity.

    clogit(y, X, strata)          coef, se (one for each column of X), loglik, ...
    cmh(tables)                   statistic, p_value, odds_ratio, ci_low, ci_high, ...
    exact_odds_ratio(tables)      odds_ratio, ci_low, ci_high, p_value, ...
    mcnemar(table)                statistic, p_value, odds_ratio, ...
    binomial(successes, trials)   p_value, ...
    paired_t(first, second)       statistic, p_value, mean_difference, ci_low, ci_high, ...
    hotelling(first, second)      statistic, p_value, ...
    wilcoxon(first, second)       statistic, p_value, hodges_lehmann, ...
    sign(first, second)           statistic, p_value, ...
    risk_difference(tables)       estimate, se, ci_low, ci_high, ...
    risk_ratio(tables)            estimate, ci_low, ci_high, ...

The manual's page "Testing an implementation" has the arguments, and the methods for blocks and
square tables.

If the data have no finite answer, return NaN or raise ValueError: a finite number would fail.
If your code does not take such a study, raise NotImplementedError.
"""

import math
from typing import Any


def mcnemar(table: Any) -> dict[str, float]:
    """`table` counts pairs: [[both, first only], [second only, neither]]."""
    b, c = float(table[0, 1]), float(table[1, 0])
    if b + c == 0:
        raise ValueError("no pair is discordant")
    # To see a failure and its diagnosis, change (b - c) to (abs(b - c) - 1).
    statistic = (b - c) ** 2 / (b + c)
    return {
        "statistic": statistic,
        "p_value": math.erfc(math.sqrt(statistic / 2)),
        "odds_ratio": b / c if c else math.inf,
    }


def cmh(tables: Any, counts: Any) -> dict[str, float]:
    """`tables` is (strata, 2, 2), with rows for predictor 1, 0 and columns for label 1, 0.

    `counts` says how often each table is repeated. Without it, the tables arrive repeated.
    """
    usable = tables.sum(axis=(1, 2)) > 1
    a, b, c, d = tables[usable].reshape(-1, 4).T.astype(float)
    n = a + b + c + d
    excess = counts[usable] @ ((a * d - b * c) / n)
    variance = counts[usable] @ ((a + b) * (c + d) * (a + c) * (b + d) / (n**2 * (n - 1)))
    if variance == 0:
        raise ValueError("no stratum varies in both label and predictor")
    statistic = excess**2 / variance
    return {"statistic": statistic, "p_value": math.erfc(math.sqrt(statistic / 2))}
