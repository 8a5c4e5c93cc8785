"""Check the identities that the definitions state, and the simulations, on our own answers.

An identity's right-hand side is written with numbers, `method.quantity`, `terms` (how many the
method has), `+ - * / **`, `sqrt()` and `a if b == c else d`. It is evaluated here, never run.
"""

import ast
import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from concordant.judge import digits
from concordant.judge.records import Check, Effect
from concordant.judge.witnesses import Witnesses
from concordant.spec.evidence import DatasetEvidence, Evidence
from concordant.spec.method import OWN, Identity, lookup
from concordant.spec.outcome import Outcome, Simulation

THEOREM = "theorem_1"  # in the place of a dataset's name


def identity_checks(
    dataset: DatasetEvidence, witnesses: Witnesses, evidence: Evidence
) -> Iterator[Check]:
    """Check one method's identities, where the dataset has the quantities that they name."""
    method, own = witnesses.definition.name, dataset.outcomes.get(OWN, {})
    terms, criterion = len(dataset.requests[method].terms), evidence.criteria.digits
    # A method that runs under an option which this one does not share answers another question.
    options = dataset.requests[method].options
    comparable = {
        name
        for name, request in dataset.requests.items()
        if all(
            request.options.get(each.name, each.default) == options.get(each.name, each.default)
            for each in evidence.methods[name].options
        )
    }
    for identity in witnesses.definition.identities:
        if any(options.get(name) != value for name, value in identity.under.items()):
            continue
        given = own.get(method, Outcome()).values.get(identity.quantity, {})
        values = given if isinstance(given, dict) else {"": given}
        # R's other route to a number has none to offer where part of the answer does not exist.
        if identity.from_r and not all(map(math.isfinite, values.values())):
            continue
        outcomes = dataset.outcomes.get("R", {}) if identity.from_r else own
        outcomes = {name: outcome for name, outcome in outcomes.items() if name in comparable}
        for term, value in values.items():
            try:
                expected = _evaluate(_parse(identity.equals), outcomes, term, terms)
            except KeyError:
                continue
            undefined = identity.only_if_finite or (math.isnan(value) and math.isnan(expected))
            if math.isfinite(expected) or not undefined:
                yield _check(identity, witnesses, term, value, expected, criterion)


@cache
def _parse(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _divide(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.inf * top


def _power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return math.inf


_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.Pow: _power,
}


def _evaluate(node: ast.expr, outcomes: dict[str, Outcome], term: str, terms: int) -> float:
    """Compute a right-hand side. Raises KeyError if it names a value that is not there."""

    def of(part: ast.expr) -> float:
        return _evaluate(part, outcomes, term, terms)

    match node:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.Name("terms"):
            return terms
        case ast.Attribute(ast.Name(method), quantity):
            value = lookup(outcomes[method].values, quantity, term)
            if value is None:
                raise KeyError(quantity)
            return value
        case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
            return _OPERATORS[type(operation)](of(left), of(right))
        case ast.Call(ast.Name("sqrt"), [argument], []):
            return math.sqrt(inside) if (inside := of(argument)) >= 0 else math.nan
        case ast.IfExp(ast.Compare(left, [ast.Eq()], [right]), body, otherwise):
            return of(body if of(left) == of(right) else otherwise)
    raise ValueError(f"an identity cannot hold {ast.unparse(node)}")


def _check(
    identity: Identity,
    witnesses: Witnesses,
    term: str,
    value: float,
    expected: float,
    criterion: float,
) -> Check:
    place = identity.quantity, term
    unit, truth = witnesses.natural_unit(*place), witnesses.truth(*place)
    required = min(criterion, witnesses.allowed_digits(*place, from_doubles=identity.from_r))
    check = Check(
        witnesses.dataset,
        witnesses.definition.name,
        *place,
        OWN,
        "identity",
        value=value,
        expected=expected,
        digits=digits.agreement(value, expected, unit),
        required_digits=required,
        source=identity.name,
    )
    if required < witnesses.rules.min_digits:
        reason = f"the problem allows fewer than {witnesses.rules.min_digits:g} digits"
        return replace(check, effect="shown", reason=reason)
    if check.digits >= required:
        return replace(check, status="pass")
    if witnesses.awaits_oracle(*place):
        return witnesses.unsettled(check, "the two sides of an identity differ")
    if identity.from_r and truth is not None and digits.agreement(value, truth, unit) >= required:
        reason = "R's side differs, and the oracle sides with the implementation"
        must_declare = witnesses.declared.kind != "user" and witnesses.r_is_pinned
        effect: Effect = "incomplete" if must_declare else "shown"
        return replace(check, status="reference_fault", effect=effect, reason=reason, oracle=truth)
    return replace(check, status="fail", effect="fail", reason=f"breaks: {identity.name}")


def theorem_check(simulation: Simulation) -> Check:
    """Check that a simulated distribution is within its bound of the theorem's limit."""
    holds = simulation.distance <= simulation.allowed
    return Check(
        THEOREM,
        simulation.method,
        "kolmogorov_distance",
        f"delta={simulation.delta:g}",
        OWN,
        "identity",
        value=simulation.distance,
        expected=0.0,
        status="pass" if holds else "fail",
        effect="" if holds else "fail",
        reason=f"{'within' if holds else 'beyond'} the declared bound {simulation.allowed:.4f}",
        source="Theorem 1: n (score − T²) tends to Q (1 − Q)",
    )
