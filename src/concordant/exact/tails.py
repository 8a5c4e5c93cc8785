"""Tail probabilities and quantiles. An argument that is NaN gives NaN."""

from itertools import count

from flint import arb, ctx, fmpq

from concordant.exact.columns import as_written
from concordant.exact.precision import NAN, Number, Numbers, root

Z_196 = fmpq(196, 100)


def outside(level: float) -> fmpq:
    """The probability on each side of a central interval."""
    return (1 - as_written(level)) / 2


def normal_quantile(tail: Number) -> arb:
    """The point that a standard normal variable exceeds with this probability."""
    return arb(2 * tail).erfcinv() * arb(2).sqrt()


def normal_tail(z: Number) -> Number:
    """The chance that a standard normal variable exceeds this value."""
    return NAN if isinstance(z, float) else (arb(z) / arb(2).sqrt()).erfc() / 2


def chi_squared_tail(statistic: Number, df: int) -> Number:
    if isinstance(statistic, float):
        return NAN
    # The tail only falls, so its values at the two ends of a ball bound it.
    half = arb(statistic) / 2
    high, low = (
        arb(1) if end <= 0 else end.gamma_upper(fmpq(df, 2), regularized=1)
        for end in (half.lower(), half.upper())
    )
    return high.union(low)


def chi_squared_test(name: str, statistic: Number, df: int, p_name: str = "") -> Numbers:
    """A statistic and its p-value, by the names of their quantities."""
    return {name: statistic, p_name or f"{name}_p_value": chi_squared_tail(statistic, df)}


def standardised(deviation: Number, variance: Number) -> Number:
    """Divide by the square root of a variance."""
    return deviation / arb(variance).sqrt() if variance else NAN


def beta_below(a: Number, b: Number, odds: Number) -> arb:
    """P(X / (1 − X) ≤ odds) for X ~ Beta(a, b), by the continued fraction DLMF 8.17.22."""
    a, b, odds = arb(a), arb(b), arb(odds)
    mirrored = odds > (a + 1) / (b + 1)  # the fraction converges quickly on one side only
    if mirrored:
        a, b, odds = b, a, 1 / odds
    x = odds / (1 + odds)
    fraction, upper, lower = arb(1), arb(1), arb(0)
    tolerance = arb(2) ** (-ctx.prec * 3 // 4)
    for m in count():
        middle = a + 2 * m + 1
        odd = -(a + m) * (a + b + m) * x / ((middle - 1) * middle)
        even = (m + 1) * (b - m - 1) * x / (middle * (middle + 1))
        before = fraction
        for term in (odd, even):
            upper, lower = (1 + term / upper).mid(), (1 / (1 + term * lower)).mid()
            fraction *= upper * lower
        if not abs(fraction / before - 1) > tolerance:
            break
    log_beta = a.lgamma() + b.lgamma() - (a + b).lgamma()
    tail = (a * odds.log() - (a + b) * odds.log1p() - log_beta).exp() / (a * fraction)
    return 1 - tail if mirrored else tail


def beta_odds(a: Number, b: Number, probability: Number) -> arb:
    """The odds at which `beta_below` reaches this probability."""
    spread, target = (1 / arb(a) + 1 / arb(b)).sqrt(), arb(probability).log()
    start = (arb(a) / b).log() - normal_quantile(probability) * spread
    return root(lambda u: beta_below(a, b, u.exp()).log() - target, start, spread / 4).exp()


def f_tail(statistic: Number, top_df: int, bottom_df: int) -> Number:
    """The upper tail of the F distribution."""
    if statistic == 0:
        return 1
    return beta_below(fmpq(bottom_df, 2), fmpq(top_df, 2), bottom_df / (top_df * arb(statistic)))


def t_quantile(tail: Number, df: int) -> arb:
    """The point that Student's t exceeds with this probability."""
    return (df / beta_odds(fmpq(df, 2), fmpq(1, 2), 2 * tail)).sqrt()


def coin_at_most(heads: int, tosses: int) -> Number:
    """The chance of at most this many heads from a fair coin."""
    return 1 if heads >= tosses else beta_below(tosses - heads, heads + 1, 1)


def doubled(tail: Number) -> arb:
    """A two-sided p-value: twice a tail, but at most 1."""
    return arb(2 * tail).min(arb(1))


def ratio_limits(ratio: Number, log_variance: Number, level: float) -> Numbers:
    """Wald limits of an odds ratio, with the exact quantile and with 1.96."""
    values = {}
    for suffix, z in (("", normal_quantile(outside(level))), ("_196", Z_196)):
        for side, sign in (("low", -1), ("high", 1)):
            values[f"ci_{side}{suffix}"] = (
                NAN
                if isinstance(ratio, float) or ratio == 0
                else ratio * (sign * z * arb(log_variance).sqrt()).exp()
            )
    return values


def proportion_limits(successes: int, failures: int, level: float) -> Numbers:
    """Clopper and Pearson's limits, which are quantiles of beta distributions."""

    def lower(some: int, others: int) -> Number:
        odds = beta_odds(some, others + 1, outside(level)) if some else arb(0)
        return odds / (1 + odds)

    return {"ci_low": lower(successes, failures), "ci_high": 1 - lower(failures, successes)}
