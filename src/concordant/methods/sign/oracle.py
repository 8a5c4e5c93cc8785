"""The sign test."""

from flint import arb, fmpq

from concordant.exact import layouts, tails
from concordant.exact.precision import Solution, quotient
from concordant.spec.method import Request
from concordant.study.model import Study


def solve(study: Study, request: Request) -> Solution:
    pairs, mu = layouts.pairs(study), request.options["mu"]
    above, below = _signs(pairs, mu)
    n = above + below
    values = {
        "nonzero_pairs": n,
        "statistic": above,
        "centered_statistic": fmpq(above - below, 2),
        "p_value": tails.doubled(tails.coin_at_most(min(above, below), n)),
        "p_greater": tails.coin_at_most(below, n),
        "p_less": tails.coin_at_most(above, n),
        "proportion": quotient(above, n),
        **tails.proportion_limits(above, below, request.level),
    }
    if mu:
        lower, upper = _signs(pairs, -abs(mu)), _signs(pairs, abs(mu))
        greater = tails.coin_at_most(lower[1], sum(lower))
        values["equivalence_p_value"] = arb(greater).max(
            arb(tails.coin_at_most(upper[0], sum(upper)))
        )
    return Solution(values)


def _signs(pairs: layouts.Pairs, mu: float) -> tuple[int, int]:
    """How many differences lie above `mu`, and how many below."""
    counts = pairs.distinct_differences(mu).items()
    return sum(n for each, n in counts if each > 0), sum(n for each, n in counts if each < 0)
