"""One study put to the implementation and to the oracle, and judged as a run would judge it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from concordant.errors import InputError
from concordant.hunt.generated import GeneratedStudy
from concordant.judge.compare import WHOLE_METHOD, compare
from concordant.judge.diagnosis import Setting, diagnose
from concordant.judge.known import excused
from concordant.judge.symptoms import Failure, Symptom, failures
from concordant.judge.witnesses import Standard, Witnesses
from concordant.ladder.climb import worth_asking
from concordant.methods.method import Method
from concordant.plan.requests import request_for, with_conventions
from concordant.runners.builtin import run_oracle
from concordant.runners.dispatch import Run
from concordant.runners.planted import answers_of_faults
from concordant.spec.declarations import Implementation
from concordant.spec.evidence import INPUTS
from concordant.spec.method import OWN, Option, Request
from concordant.spec.outcome import Outcome
from concordant.spec.rules import Criteria, Rules
from concordant.study.model import Study

# What tells one disagreement from another: the quantity, and the way in which it is wrong.
Kind = tuple[str, str]

_WORDS = {
    Symptom.WRONG: "is wrong",
    Symptom.FINITE: "is finite where no finite answer exists",
    Symptom.CRASH: "fails",
    Symptom.MALFORMED: "is missing or malformed",
    Symptom.NO_ANSWER: "has no answer",
    Symptom.TAIL: "is lost in the far tail",
    Symptom.IMPRECISE: "has too few correct digits",
}


def kind_of(failure: Failure) -> Kind:
    """Say which quantity a failure is about, and in what way it is wrong."""
    quantity = failure.check.quantity
    if quantity == INPUTS:
        return "the call", "changes its arguments"
    return "the call" if quantity == WHOLE_METHOD else quantity, _WORDS[failure.symptom]


def mild_form(kind: Kind) -> Kind:
    """A wrong formula is only slightly wrong on some studies, which is no second finding."""
    quantity, words = kind
    is_gross = words in (_WORDS[Symptom.WRONG], _WORDS[Symptom.TAIL])
    return (quantity, _WORDS[Symptom.IMPRECISE]) if is_gross else kind


@dataclass
class Trials:
    """Judges studies for one implementation, or for concordant itself where that is None."""

    run: Run
    implementation: Implementation | None
    parameters: dict[str, list[str]] = field(default_factory=dict)  # by method
    judged: Counter[str] = field(default_factory=Counter)  # studies, by method
    not_provided: dict[str, str] = field(default_factory=dict)  # method -> the last reason
    oracle_failures: Counter[tuple[str, str]] = field(default_factory=Counter)
    # What the declarations set aside, by method and reason: the studies, and the gravest failure.
    hidden: dict[tuple[str, str], tuple[int, Failure]] = field(default_factory=dict)
    _given: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    @property
    def standard(self) -> Standard:
        criteria = Criteria()
        if self.implementation is None:
            return Standard(OWN, criteria.digits, criteria.oracle_digits)
        return Standard.of(self.implementation, criteria)

    def conventions(self, method: str) -> tuple[str, ...]:
        return self.implementation.conventions.get(method, ()) if self.implementation else ()

    def request(self, method: Method, generated: GeneratedStudy, study: Study) -> Request:
        request = request_for(method, study, options=generated.chosen)
        return with_conventions(request, method, self.conventions(method.name))

    def extras_taken(self, method: Method) -> list[str]:
        """List which of an offset, weights and clusters the implementation takes."""
        known = self.parameters.get(method.name)
        return [name for name in method.shape.extras if known is None or name in known]

    def options_taken(self, method: Method) -> list[Option]:
        """List the method's options, less those that the implementation is known not to take."""
        known = self.parameters.get(method.name)
        return [
            each
            for each in method.definition.options
            if known is None or each.name in known or each.adds
        ]

    def failures(self, method: Method, generated: GeneratedStudy) -> list[Failure]:
        """Return the failures on one study that are not accepted, gravest first."""
        name = method.name
        if not generated.rows:
            return []
        try:
            study = generated.study()
            request = self.request(method, generated, study)
        except InputError:
            return []
        outcome = self.run(method, study, request)
        if outcome.state == "not_provided":
            self.not_provided[name] = outcome.reason
            return []
        given = self._given[name] | set(outcome.values)
        asked = worth_asking(method, request, given, self.conventions(name))
        return self.judge(method, request, outcome, run_oracle(method, study, asked), study)

    def judge(
        self,
        method: Method,
        request: Request,
        outcome: Outcome,
        oracle: Outcome,
        study: Study | None = None,
    ) -> list[Failure]:
        """Return the failures of one answer. The planted faults are tried on `study`, if given."""
        name = method.name
        if outcome.state == "lost":  # a crash of our own is just what a hunt is for
            outcome = replace(outcome, state="failed")
        self._given[name] |= set(outcome.values)
        if oracle.state == "lost":
            self.oracle_failures[name, oracle.reason] += 1
        witnesses = Witnesses("", method.definition, oracle)
        promised, conventions = self._given[name], self.conventions(name)
        checks = compare(witnesses, request, outcome, self.standard, promised, conventions)
        self.judged[name] += any(check.status != "not_run" for check in checks)
        if (other := self.implementation) and any(check.status == "fail" for check in checks):
            if other.deviations:  # which excuse a gross error only if it is explained
                planted = answers_of_faults(method, study, request) if study else {}
                checks = diagnose(checks, {"": Setting(request, witnesses, planted)})
            checks = excused(checks, replace(other, gating=True), method.definition, Rules())
        found = sorted(failures(checks, {name: method.definition}), key=lambda each: each.gravity)
        self._count_hidden(each for each in found if each.check.effect == "accepted")
        return [each for each in found if each.check.effect == "fail"]

    def _count_hidden(self, accepted: Iterable[Failure]) -> None:
        gravest: dict[tuple[str, str], Failure] = {}
        for failure in accepted:
            why = failure.check.reason[failure.check.reason.index("; known ") + 2 :]
            gravest.setdefault((failure.check.method, why), failure)
        for key, failure in gravest.items():
            studies, earlier = self.hidden.get(key, (0, failure))
            self.hidden[key] = studies + 1, min(earlier, failure, key=lambda each: each.gravity)
