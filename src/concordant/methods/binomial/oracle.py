"""The exact binomial test on discordant pairs."""

from flint import arb

from concordant.exact import layouts, tails
from concordant.exact.precision import NAN, Solution, quotient
from concordant.spec.method import Request
from concordant.study.model import Study


def solve(study: Study, request: Request) -> Solution:
    _, b, c, _ = layouts.paired_counts(study)
    n = b + c
    less, greater = tails.coin_at_most(b, n), tails.coin_at_most(c, n)
    smaller = less if b < c else greater
    point = (arb(n + 1).lgamma() - arb(b + 1).lgamma() - arb(c + 1).lgamma()).exp() / arb(2) ** n
    z = tails.standardised(b - c, n)
    return Solution(
        {
            "successes": b,
            "trials": n,
            "p_value": tails.doubled(smaller),
            "p_one_sided": smaller,
            "p_greater": greater,
            "p_less": less,
            "mid_p_value": 1 if b == c else 2 * smaller - point,
            "fagerland_mid_p_value": 1 - point / 2 if b == c else 2 * smaller - point,
            "null_se": arb(4 * n).rsqrt() if n else NAN,
            "z": z,
            "normal_p_value": 2 * tails.normal_tail(abs(z)),
            "normal_p_one_sided": tails.normal_tail(abs(z)),
            "proportion": quotient(b, n),
            **tails.proportion_limits(b, c, request.level),
        }
    )
