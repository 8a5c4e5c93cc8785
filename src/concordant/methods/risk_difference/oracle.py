"""The common risk difference, from the formulas as their authors print them."""

from typing import NamedTuple

from flint import arb, fmpq

from concordant.exact import layouts, tails
from concordant.exact.precision import NAN, Number, Numbers, Solution, root
from concordant.spec.method import Request
from concordant.study.model import Study


class _Table(NamedTuple):
    x1: int
    n1: int
    x0: int
    n0: int
    repeats: int

    @property
    def weight(self) -> fmpq:
        return fmpq(self.n1 * self.n0, self.n1 + self.n0)

    @property
    def swapped(self) -> "_Table":
        return _Table(self.x0, self.n0, self.x1, self.n1, self.repeats)


def solve(study: Study, request: Request) -> Solution:
    found = layouts.group_tables(study).items()
    tables = [_Table(a, a + b, c, c + d, repeats) for (a, b, c, d), repeats in found]
    total = excess = p = q = fmpq(0)
    for x1, n1, x0, n0, repeats in tables:
        n = n1 + n0
        total += repeats * fmpq(n1 * n0, n)
        excess += repeats * fmpq(x1 * n0 - x0 * n1, n)
        p += repeats * (n1**2 * x0 - n0**2 * x1 + fmpq(n1 * n0 * (n0 - n1), 2)) / n**2
        q += repeats * fmpq(x1 * (n0 - x0) + x0 * (n1 - x1), 2 * n)
    estimate, z = excess / total, tails.normal_quantile(tails.outside(request.level))
    variance = (estimate * p + q) / total**2
    se, statistic = arb(variance).sqrt(), tails.standardised(estimate, variance)
    swapped = [table.swapped for table in tables]
    values: Numbers = {
        "estimate": estimate,
        "se": se,
        "statistic": statistic,
        "p_value": 2 * tails.normal_tail(abs(statistic)),
        "ci_low": estimate - z * se if variance else NAN,
        "ci_high": estimate + z * se if variance else NAN,
        "mn_ci_low": -_score_upper(swapped, total, -estimate, z),
        "mn_ci_high": _score_upper(tables, total, estimate, z),
        "newcombe_ci_low": NAN,
        "newcombe_ci_high": NAN,
    }
    treated, reference = _wilson_variances(tables, total, z), _wilson_variances(swapped, total, z)
    if treated and reference:
        down, up = (abs((treated[i] + reference[1 - i]).mid()).sqrt() for i in (0, 1))
        values |= {"newcombe_ci_low": estimate - z * down, "newcombe_ci_high": estimate + z * up}
    return Solution(values)


def _score_upper(tables: list[_Table], total: fmpq, estimate: fmpq, z: arb) -> Number:
    """The difference above the estimate that the stratified score test just rejects."""
    if estimate == 1:
        return 1

    def gap(logit: arb) -> arb:
        return (1 - estimate) / (1 + (-logit).exp())

    def log_of_score_over_z(logit: arb) -> arb:
        difference = (estimate + gap(logit)).mid()
        variance = sum(
            t.repeats * t.weight**2 * _restricted_variance(t, difference) for t in tables
        )
        return (gap(logit) * total / (z * arb(variance).sqrt())).log()

    return (estimate + gap(root(log_of_score_over_z, -arb(total + 1).log() / 2, 1))).mid()


def _restricted_variance(table: _Table, difference: arb) -> arb:
    """The variance at the likeliest risks with this difference: Miettinen and Nurminen's cubic."""
    x1, n1, x0, n0, _ = table
    n = n1 + n0
    square = ((n1 + 2 * n0) * difference - n - x1 - x0) / n
    linear = ((n0 * difference - n - 2 * x0) * difference + x1 + x0) / n
    constant = x0 * difference * (1 - difference) / n
    radius = (square**2 / 9 - linear / 3).sqrt()
    cosine = ((square**3 / 27 - square * linear / 6 + constant / 2) / radius**3).mid()
    angle = arb(0) if cosine >= 1 else arb.pi() if cosine <= -1 else cosine.acos()
    p0 = (2 * radius * ((arb.pi() + angle) / 3).cos() - square / 3).mid()
    p1 = p0 + difference
    return (p1 * (1 - p1) / n1 + p0 * (1 - p0) / n0) * n / (n - 1)


def _wilson_variances(tables: list[_Table], total: fmpq, z: arb) -> list[arb]:
    """The variance of the first group's risk at its lower and upper stratified Wilson limits.

    With several strata, none of which has both outcomes, the adjusted quantile is 0/0.
    """
    if sum(t.repeats for t in tables) > 1:
        terms = [(t.repeats, t.weight**2 * t.x1 * (t.n1 - t.x1) / t.n1**3) for t in tables]
        if not any(term for _, term in terms):
            return []
        z *= arb(sum(k * term for k, term in terms)).sqrt()
        z /= sum(k * arb(term).sqrt() for k, term in terms)
    centre = margin = arb(0)
    for table in tables:
        x, n, share = table.x1, table.n1, table.repeats * table.weight / total
        centre += share * (x + z**2 / 2) / (n + z**2)
        margin += share * z * (fmpq(x * (n - x), n) + z**2 / 4).sqrt() / (n + z**2)
    size = sum(t.repeats * (t.weight / total) ** 2 / t.n1 for t in tables)
    return [size * limit * (1 - limit) for limit in (centre - margin, centre + margin)]
