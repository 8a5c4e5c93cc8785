"""Compare one reported number with the oracle, with R and with published figures."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from concordant.judge import digits
from concordant.judge.records import NAN, Check, Effect
from concordant.judge.reported import Reported
from concordant.spec.declarations import Declared, Figure, Implementation
from concordant.spec.method import OWN, Definition, Quantity, lookup
from concordant.spec.outcome import Outcome
from concordant.spec.printed import printed_range
from concordant.spec.rules import Criteria, Rules

NO_R_ROUTINE = "no R routine"
NO_ORACLE = "there is no oracle, so nothing tells who is right"
NO_WITNESS = "no witness judged this: "  # begins a reason
REVERSED = "R compares the groups the other way round, and the oracle shares concordant's way"
OTHER_READING = "R read the file or the formula differently"
OTHER_FIGURE = "differs from a published figure, as the oracle does"
STATED = "stated with the dataset"
# The causes of those faults of R's that no dataset declares.
R_TOLERANCE = "R's solver stops within its documented tolerance"
R_STOPS_FAR = "R's solver stops so early that its answer is far off"
R_ROUNDING = "Rounding builds up in R's sum over many strata"
R_NO_ANSWER = "R gives no answer where there is one"
R_FINITE = "R gives an answer where no finite one exists"
R_INACCURATE = "R's number is wrong or imprecise"


@dataclass(frozen=True)
class Standard:
    """The digits to which one implementation is held."""

    implementation: str
    digits: float
    oracle_digits: float
    declared: dict[str, float] = field(default_factory=dict)  # as Implementation.digits has them

    @classmethod
    def of(cls, implementation: Implementation, criteria: Criteria) -> "Standard":
        declared = implementation.declared_digits
        required = declared.get("default", criteria.digits)
        return cls(implementation.name, required, required, declared)

    def for_quantity(self, method: str, quantity: str) -> "Standard":
        required = self.declared.get(f"{method}.{quantity}") or self.declared.get(method)
        return Standard(self.implementation, required, required) if required else self

    @property
    def is_own(self) -> bool:
        """concordant reads the decimals as written, and must tell infinity from no answer."""
        return self.implementation == OWN


@dataclass(frozen=True)
class Witnesses:
    """All that can say what is right, for one method on one dataset. None is not consulted."""

    dataset: str
    definition: Definition
    oracle: Outcome | None
    r: Outcome | None = None
    r_name: str = "R"
    declared: Declared = field(default_factory=Declared)
    rules: Rules = field(default_factory=Rules)
    r_is_pinned: bool = True
    reading_differs: bool = False  # R read another study than concordant and the oracle did

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        return self.definition.quantities

    @property
    def first(self) -> str:
        """The witness under which a crash or an omission is listed."""
        return "oracle" if self.oracle else self.r_name

    def compare(self, reported: Reported, standard: Standard) -> list[Check]:
        """Return one check for each witness."""
        standard = standard.for_quantity(self.definition.name, reported.quantity)
        comparison = _Comparison(self, reported, standard)
        if reported.defect:
            return [comparison.check(self.first, comparison.truth, False, reason=reported.defect)]
        checks = [*comparison.with_oracle(), *comparison.with_r(), *comparison.with_dataset()]
        if all(check.status == "not_run" and check.effect == "shown" for check in checks):
            reason = NO_WITNESS + checks[0].reason
            # Past the oracle's limits R vouches for our main numbers, and the others are listed.
            # A number that a user submitted must be judged.
            minor = standard.is_own and not self.quantities[reported.quantity].headline
            no_routine = self.r and self.r.skipped.get(reported.quantity) == NO_R_ROUTINE
            beyond_r = no_routine or any(check.within_tolerance for check in checks)
            effect: Effect = "shown" if minor and beyond_r else "incomplete"
            checks[0] = replace(checks[0], effect=effect, reason=reason)
        return checks

    def truth(self, quantity: str, term: str) -> float | None:
        """Return the oracle's value, if it gave one."""
        return lookup(self.oracle.values, quantity, term) if self.oracle else None

    def awaits_oracle(self, quantity: str, term: str) -> bool:
        """Tell whether the oracle was asked for this number and gave none, so no difference fails.

        Nothing then says who is right, or how many digits the problem allows.
        """
        is_silent = self.oracle is not None and self.truth(quantity, term) is None
        return is_silent and self.rules.unsettled_difference == "incomplete"

    def unsettled(self, check: Check, found: str) -> Check:
        """Leave a difference open, with the reason why the oracle did not settle it."""
        oracle = self.oracle or Outcome(reason="there is none")
        why = oracle.skipped.get(check.quantity) or oracle.reason or "it gave no value"
        reason = f"{found}, and the oracle cannot tell who is right ({why})"
        return replace(check, status="not_run", effect="incomplete", reason=reason)

    def natural_unit(self, quantity: str, term: str) -> float:
        return self.quantities[quantity].natural_unit(lambda name: self._value(name, term))

    def allowed_digits(self, quantity: str, term: str, *, from_doubles: bool) -> float:
        """Return the digits that this problem allows. Data given as doubles may allow fewer."""
        value, declared = self._value(quantity, term), self.quantities[quantity]
        if not math.isfinite(value) or (value == 0 and declared.kind == "ratio"):
            return digits.MAX_DIGITS
        sensitivity = declared.sensitivity(value, lambda name: self._value(name, term))
        oracle = self.oracle or Outcome()
        cost = oracle.condition * (oracle.rounding if from_doubles else 1.0)
        return digits.allowed(cost * (sensitivity if 1 < sensitivity < math.inf else 1), self.rules)

    def is_boundary(self, quantity: str, term: str, value: float) -> bool:
        """Tell whether this value of the quantity means that there is no finite answer."""
        declared = self.quantities[quantity]
        if declared.kind != "ratio":
            return not math.isfinite(value)
        # With a finite standard error, a ratio of 0 or infinity has only left the range of doubles.
        return not 0 < value < math.inf and not math.isfinite(self._value(declared.error, term))

    def _value(self, quantity: str, term: str) -> float:
        """Read a witness's value: an implementation's own never sets the scale of its error."""
        for witness in (self.oracle, self.r):
            if witness and (value := lookup(witness.values, quantity, term)) is not None:
                return value
        return NAN


class _Comparison:
    """One reported number, with the digits that it owes to each witness."""

    def __init__(self, witnesses: Witnesses, reported: Reported, standard: Standard) -> None:
        self.witnesses, self.reported, self.standard = witnesses, reported, standard
        self.place = place = reported.quantity, reported.term
        self.truth, self.awaits_oracle = witnesses.truth(*place), witnesses.awaits_oracle(*place)
        self.min_digits = witnesses.rules.min_digits
        self.unit = self.for_oracle = self.for_r = NAN
        if not reported.defect:
            allowed = from_doubles = witnesses.allowed_digits(*place, from_doubles=True)
            if standard.is_own:
                allowed = witnesses.allowed_digits(*place, from_doubles=False)
            self.unit = witnesses.natural_unit(*place)
            self.for_oracle = min(standard.oracle_digits, allowed)
            self.for_r = min(standard.digits, from_doubles)

    def with_oracle(self) -> Iterator[Check]:
        if self.witnesses.oracle is None:
            return
        if self.truth is None:
            yield self._absent("oracle", self.witnesses.oracle)
        elif self.for_oracle < self.min_digits:
            reason = f"the problem allows fewer than {self.min_digits:g} digits"
            yield self._not_run("oracle", reason, "shown")
        else:
            yield self.check("oracle", self.truth, self._matches_oracle(), self.for_oracle)

    def with_r(self) -> Iterator[Check]:
        r, name = self.witnesses.r, self.witnesses.r_name
        if r is None or r.skipped.get(self.reported.quantity) == NO_R_ROUTINE:
            return
        answer = NAN if r.state == "no_answer" else lookup(r.values, *self.place)
        if answer is None:
            yield self._absent(name, r)
        elif self.for_r < self.min_digits:
            reason = f"as doubles, the data allow fewer than {self.min_digits:g} digits"
            yield self._not_run(name, reason, "shown")
        else:
            if self.witnesses.reading_differs and not self._matches(answer, self.for_r, True):
                check = self._with_other_reading(answer)
            elif self.truth is None:
                check = self._with_r_alone(answer, r)
            else:
                check = self._with_r_and_oracle(answer, self.truth, r)
            yield replace(check, origin=r.origins.get(self.reported.quantity, ""))

    def _with_other_reading(self, answer: float) -> Check:
        """The oracle shares concordant's reading, so it cannot say that R is at fault."""
        if self.standard.is_own:
            check = self.check(self.witnesses.r_name, answer, False, self.for_r, OTHER_READING)
            return replace(check, cause=OTHER_READING)
        return self._not_run(self.witnesses.r_name, OTHER_READING, "incomplete")

    def _is_within_tolerance(self, answer: float, value: float, r: Outcome) -> bool:
        return abs(answer - value) <= r.tolerances.get(self.reported.quantity, 0) < math.inf

    def _with_r_alone(self, answer: float, r: Outcome) -> Check:
        name = self.witnesses.r_name
        # That R gives no answer does not show that an infinite one, or its sign, is right.
        lenient = not (self.awaits_oracle and math.isnan(answer))
        check = self.check(name, answer, self._matches(answer, self.for_r, lenient), self.for_r)
        if check.status == "pass":
            return check
        if self.witnesses.oracle is None:
            return replace(check, reason=f"{check.reason}; {NO_ORACLE}")
        if self.awaits_oracle:
            found = "R gives no answer" if math.isnan(answer) else "it differs from R"
            return self.witnesses.unsettled(check, found)
        # The rest is how the rules of format 1 judge it.
        if math.isnan(answer) and math.isfinite(self.reported.value):
            return self._not_run(name, f"R gives no answer. {r.reason}".strip(), "shown")
        close = check.digits >= self.min_digits
        if close and self._is_within_tolerance(answer, self.reported.value, r):
            reason = (
                "it agrees within the tolerance of R's routine, which is short of the criterion"
            )
            return replace(
                check, status="not_run", effect="shown", reason=reason, within_tolerance=True
            )
        return check

    def _with_r_and_oracle(self, answer: float, truth: float, r: Outcome) -> Check:
        name = self.witnesses.r_name
        agrees = self._matches(answer, self.for_r, True)
        if not self._matches(truth, self.for_r, not self.standard.is_own):
            reason = "agrees with R, but the oracle shows both to be wrong" if agrees else ""
            return self.check(name, answer, False, self.for_r, reason)
        if agrees or self._near(answer, truth, self.for_r, True):
            reason = "" if agrees else "both are within the criterion of the oracle"
            return self.check(name, answer, True, self.for_r, reason)
        check = self.check(name, answer, True, self.for_r)
        fault = f"R has {check.reference_digits:.1f} correct digits"
        if math.isnan(answer):
            fault = "R gives no answer" + (f" ({r.reason})" if r.reason else "")
        if self._is_within_tolerance(answer, truth, r):
            return self._with_r_stopping_short(check, fault)
        if self.witnesses.rules.reversed_by_r == "incomplete" and self._is_reversed(answer, truth):
            return self._not_run(name, REVERSED, "incomplete")
        effect, evidence, cause = self._declared_fault()
        reason = f"{fault}, and the oracle sides with the implementation. {evidence}".strip()
        if not cause and self._is_no_answer(truth):
            cause = R_FINITE
        cause = cause or (R_INACCURATE if math.isfinite(answer) else R_NO_ANSWER)
        return replace(check, status="reference_fault", effect=effect, reason=reason, cause=cause)

    def _with_r_stopping_short(self, check: Check, fault: str) -> Check:
        """Record an error that R's script foresaw. Only a small, documented one is a tolerance."""
        check = replace(check, status="reference_fault", effect="shown", within_tolerance=True)
        if not self.witnesses.definition.r_tolerance:
            return replace(check, reason=f"{fault}, through rounding", cause=R_ROUNDING)
        if check.reference_digits < self.min_digits:
            return replace(check, reason=f"{fault}: its solver stops early", cause=R_STOPS_FAR)
        reason = f"{fault}, which is within its routine's documented tolerance"
        return replace(check, reason=reason, cause=R_TOLERANCE)

    def _is_reversed(self, answer: float, truth: float) -> bool:
        """Tell whether R has the negative or, of a ratio, the reciprocal. No rounding does that."""
        if not (math.isfinite(answer) and answer) or self._near(
            answer, truth, self.min_digits, False
        ):
            return False
        is_ratio = self.witnesses.quantities[self.reported.quantity].kind == "ratio"
        return math.isclose(1 / answer if is_ratio else -answer, truth, rel_tol=1e-3)

    def _declared_fault(self) -> tuple[Effect, str, str]:
        """Return what a fault of R's does to the verdict, and its declared evidence and cause."""
        witnesses = self.witnesses
        for fault in witnesses.declared.r_faults:
            covers = not fault.quantities or self.reported.quantity in fault.quantities
            if fault.method == witnesses.definition.name and covers:
                return "shown", fault.evidence, fault.cause
        if witnesses.declared.kind == "user":
            return "shown", "", ""
        if not witnesses.r_is_pinned:
            return "shown", "The dataset's declared faults are those of another version of R.", ""
        return "incomplete", "The dataset does not declare this fault under r_faults.", ""

    def with_dataset(self) -> Iterator[Check]:
        """Compare with the figures that the dataset quotes, and with the answers that it states."""
        declared, method = self.witnesses.declared, self.witnesses.definition.name
        for figure in declared.published:
            if (figure.method, figure.quantity, figure.term) == (method, *self.place):
                yield self._with_figure(figure)
        stated = lookup(declared.expected.get(method, {}), *self.place)
        if stated is not None and self.for_oracle >= self.min_digits:
            agrees = self._matches(stated, self.for_oracle, not self.standard.is_own)
            check = self.check(self.witnesses.rules.stated_witness, stated, agrees, self.for_oracle)
            if self.awaits_oracle and not agrees:
                check = self.witnesses.unsettled(check, "it differs from the stated answer")
            yield replace(check, source=STATED)

    def _with_figure(self, figure: Figure) -> Check:
        printed = printed_range(figure.printed)
        is_right = self._matches_oracle()
        misprint = self.truth is not None and not printed.holds(self.truth)
        # Another implementation owes only its criterion, which a long figure may exceed.
        agrees = printed.holds(self.reported.value) or (
            is_right and not misprint and not self.standard.is_own
        )
        check = replace(
            self.check("published", printed.value, agrees),
            printed=figure.printed,
            source="; ".join(filter(None, (figure.software, figure.source))),
            reason="" if agrees else f"does not print as {figure.printed}",
        )
        disputed_without_oracle = figure.fault and self.witnesses.oracle is None
        if not agrees and (self.awaits_oracle or disputed_without_oracle):
            return self.witnesses.unsettled(check, "it differs from a figure")
        if agrees or not (misprint and is_right):
            return check
        if figure.fault:
            return replace(check, status="reference_fault", effect="shown", reason=figure.fault)
        advice = "nor does the oracle's value: correct the figure, or declare its `fault`"
        return replace(check, reason=f"{check.reason}; {advice}", cause=OTHER_FIGURE)

    def _matches_oracle(self) -> bool:
        return (
            self.truth is not None
            and self.for_oracle >= self.min_digits
            and self._matches(self.truth, self.for_oracle, not self.standard.is_own)
        )

    def _matches(self, expected: float, required: float, lenient: bool) -> bool:
        # Software prints a lone digit for an exact value, and a 0 for an underflow.
        rounded = len(self.reported.printed.lstrip("+-")) > 1
        if rounded and printed_range(self.reported.printed).holds(expected):
            return True
        return self._near(self.reported.value, expected, required, lenient)

    def _near(self, value: float, expected: float, required: float, lenient: bool) -> bool:
        """Tell whether two numbers agree. If `lenient`, NaN and infinity stand for each other."""
        if lenient and math.isnan(value):
            return self._is_no_answer(expected)
        if lenient and math.isnan(expected):
            return math.isinf(value)
        return digits.agreement(value, expected, self.unit) >= required

    def check(
        self,
        witness: str,
        expected: float | None,
        agrees: bool,
        required: float = NAN,
        reason: str = "",
    ) -> Check:
        """Record the comparison with one witness."""
        reported, truth = self.reported, self.truth
        expected = NAN if expected is None else expected
        agreed = NAN if reported.defect else digits.agreement(reported.value, expected, self.unit)
        if agrees and self._is_no_answer(reported.value) and self._is_no_answer(expected):
            agreed = digits.MAX_DIGITS
        if reported.printed:
            required = NAN
            verb = "matches" if agrees else "differs from"
            reason = reason or f"{verb} {reported.printed} as printed"
        elif not agrees and not reason:
            reason = _disagreement(reported.value, expected, agreed, required)
        return Check(
            self.witnesses.dataset,
            self.witnesses.definition.name,
            *self.place,
            self.standard.implementation,
            witness,
            value=reported.value,
            expected=expected,
            digits=agreed,
            status="pass" if agrees else "fail",
            reason=reason,
            effect="" if agrees else "fail",
            required_digits=required,
            oracle=NAN if truth is None else truth,
            reference_digits=NAN
            if truth is None or witness == "oracle"
            else digits.agreement(expected, truth, self.unit),
            printed=reported.printed,
        )

    def _is_no_answer(self, value: float) -> bool:
        return self.witnesses.is_boundary(*self.place, value)

    def _absent(self, witness: str, outcome: Outcome) -> Check:
        if self.reported.quantity in outcome.skipped:
            return self._not_run(witness, outcome.skipped[self.reported.quantity], "shown")
        if outcome.state == "over_limit":
            return self._not_run(witness, outcome.reason, "shown")
        reason = outcome.malformed.get(self.reported.quantity) or outcome.reason
        return self._not_run(witness, reason or "the witness omitted it", "incomplete")

    def _not_run(self, witness: str, reason: str, effect: Effect) -> Check:
        check = self.check(witness, NAN, True)
        return replace(
            check, digits=NAN, reference_digits=NAN, status="not_run", reason=reason, effect=effect
        )


def _disagreement(value: float, expected: float, agreed: float, required: float) -> str:
    if math.isnan(value):
        return "gives no answer where there is one"
    if math.isfinite(value) and not math.isfinite(expected):
        return "gives a finite number where there is none"
    return f"agrees to {agreed:.2f} digits, and {required:.2f} are required"
