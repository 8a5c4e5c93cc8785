"""Working in balls until they are narrow enough, and rounding to doubles only at the end."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from flint import arb, ctx, fmpq

from concordant.exact import max_sizes
from concordant.spec.method import Definition, Request, Values
from concordant.spec.outcome import Outcome
from concordant.study.model import Study

DIGITS = 30
BITS = (256, 512, 1024, 2048, 4096)
# A large study is first tried in `DoubleBalls`, for more digits than a double holds.
QUICK_DIGITS, QUICK_BITS = 18, 192
NAN, INF = math.nan, math.inf

Number = Any  # an int, a fraction, a ball, or a float that is exact, infinite or NaN
Numbers = dict[str, Any]  # by quantity: a Number, or one for each term


class Imprecise(ArithmeticError):
    """The working precision does not settle the answer."""


@dataclass(frozen=True)
class Solution:
    """A method's unrounded results."""

    values: Numbers
    condition: float = 1.0
    rounding: float = 1.0
    skipped: dict[str, str] = field(default_factory=dict)


def is_quick() -> bool:
    """Whether this is the first attempt at a large study."""
    return bool(ctx.prec == QUICK_BITS)


def digits() -> int:
    """The digits that this attempt must prove."""
    return QUICK_DIGITS if is_quick() else DIGITS


def negligible() -> float:
    """The size of a step, in standard errors or log odds, at which this attempt stops climbing."""
    return 1e-20 if is_quick() else max(2.0 ** -(ctx.prec * 2 // 3), 1e-150)


def settle(
    method: Definition,
    solve: Callable[[Study, Request], Solution],
    study: Study,
    request: Request,
    is_large: bool = False,
) -> Outcome:
    """Solve with more and more bits, until every ball is narrow enough."""
    for bits in (QUICK_BITS, *BITS) if is_large else BITS:
        try:
            with ctx.workprec(bits):
                solution = solve(study, request)
                values = _rounded(method, solution, request)
        except max_sizes.OverLimit as limit:
            return Outcome("over_limit", reason=str(limit))
        except Imprecise:
            continue
        return Outcome(
            values=values,
            skipped=solution.skipped,
            condition=solution.condition,
            rounding=solution.rounding,
        )
    return Outcome("over_limit", reason=f"the oracle works to at most {BITS[-1]:,} bits")


def _rounded(method: Definition, solution: Solution, request: Request) -> Values:
    quantities = method.quantities

    def sibling(term: str, name: str) -> float:
        value = solution.values.get(name, NAN)
        return float(arb(value[term] if isinstance(value, Mapping) else value))

    def double(name: str, term: str, value: Number) -> float:
        if isinstance(value, float):
            return value
        ball = arb(value)
        if abs(ball) < arb(2) ** -1100:  # however wide, it rounds to zero
            return 0.0
        unit = quantities[name].natural_unit(partial(sibling, term))
        allowed = abs(ball.mid()).max(arb(unit if unit > 0 else 0)) * 10.0 ** -digits()
        if is_quick() and quantities[name].kind == "probability" and ball > 0:
            allowed *= 1 - ball.log().mid()  # its logarithm then has those digits
        if not (ball.is_finite() and ball.rad() <= allowed):
            raise Imprecise(name)
        return float(ball)

    values: Values = {}
    for name in request.quantities:
        if name in solution.skipped:
            continue
        value = solution.values[name]
        if isinstance(value, Mapping):
            values[name] = {term: double(name, term, each) for term, each in value.items()}
        else:
            values[name] = double(name, "", value)
    return values


def quotient(top: Number, bottom: Number) -> Number:
    """Divide exact numbers that are not negative: x/0 is infinite and 0/0 is NaN."""
    if bottom == 0:
        return INF if top else NAN
    return fmpq(top) / bottom


def exp(value: Number) -> Number:
    return math.exp(value) if isinstance(value, float) else arb(value).exp()


def root(increasing: Callable[[arb], arb], start: Number, unit: Number, digits: int = 40) -> arb:
    """Where a function crosses zero, to `digits` of `unit`: secants kept inside a bracket."""
    x = arb(start).mid()
    y = increasing(x).mid()
    step = arb(unit) * (-1 if y > 0 else 1)
    for _ in range(60):
        old_x, old_y = x, y
        x = (x + step).mid()
        y, step = increasing(x).mid(), 2 * step
        if (y > 0) != (old_y > 0):
            break
    else:
        raise Imprecise("no bracket")
    low, high = sorted((old_x, x))
    for _ in range(400):
        guess = (x - y * (x - old_x) / (y - old_y)).mid()
        if abs(guess - x) < arb(unit) * 10.0**-digits:
            return guess
        old_x, old_y = x, y
        x = guess if low <= guess <= high else ((low + high) / 2).mid()
        y = increasing(x).mid()
        low, high = (low, x) if y > 0 else (x, high)
    raise Imprecise("no root")
