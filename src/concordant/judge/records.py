"""What judging produces, and all that a report needs to know about it."""

from dataclasses import dataclass
from typing import Literal

from concordant.spec.evidence import BaselineCheck

Status = Literal["pass", "fail", "reference_fault", "not_run"]
Verdict = Literal["pass", "fail", "incomplete"]
# What a check that did not pass does to the run.
Effect = Literal["", "fail", "incomplete", "shown", "accepted", "surveyed"]
NAN = float("nan")


@dataclass(frozen=True, slots=True)
class Check:
    """One comparison, and one row of checks.csv."""

    dataset: str
    method: str
    quantity: str
    term: str
    implementation: str
    reference: str  # the witness: published, stated, R, R (recorded), oracle or identity
    value: float = NAN
    expected: float = NAN
    digits: float = NAN  # on which value and expected agree, 0 to 16
    status: Status = "not_run"
    reason: str = ""
    diagnosis: str = ""
    effect: Effect = ""
    required_digits: float = NAN
    oracle: float = NAN
    reference_digits: float = NAN  # the reference's own correct digits, by the oracle
    printed: str = ""  # a published figure, as printed
    source: str = ""  # who printed it, or which identity this is
    origin: str = ""  # of R's value: routine or derived
    within_tolerance: bool = False  # R misses the criterion by no more than its script foresaw
    cause: str = ""  # the explanation under which a failure, or a fault of R's, is grouped
    accepted_as: str = ""  # the known cause that pins it

    @property
    def is_against_r(self) -> bool:
        return self.reference in ("R", "R (recorded)")


@dataclass(frozen=True)
class Gap:
    """What an implementation does not provide. No quantities means the whole method."""

    implementation: str
    method: str
    quantities: tuple[str, ...] = ()
    datasets: tuple[str, ...] = ()  # where only some datasets are affected
    reason: str = ""


@dataclass(frozen=True)
class Coverage:
    """How much of one method an implementation answered."""

    implementation: str
    method: str
    answered: tuple[str, ...]  # datasets
    declined: tuple[str, ...]
    quantities: tuple[str, ...]  # all that it gave
    lacks_main: bool  # none of those is a main quantity

    @property
    def declines_most(self) -> bool:
        return len(self.declined) > len(self.answered)


@dataclass(frozen=True)
class PlantedFault:
    """How one planted fault fared."""

    name: str
    method: str
    description: str
    tried: int  # datasets
    caught_by: tuple[str, ...]


@dataclass(frozen=True)
class Score:
    """One cell of the scoreboard, against the oracle. R is among the implementations."""

    implementation: str
    method: str
    datasets: int
    right: int
    median_digits: float
    worst_digits: float
    seconds: float


@dataclass(frozen=True)
class Reach:
    """How far an implementation got in one dimension of the ladder. A form has no sizes."""

    implementation: str
    method: str
    of: str
    size: int  # the largest at which it was right, or 0
    next_size: int
    obstacle: str  # at the next size: wrong, too slow, declined... Empty at the top.


@dataclass(frozen=True)
class Change:
    """A difference from the baseline."""

    kind: Literal["newly failing", "newly passing", "vanished", "digits lost"]
    check: str  # dataset, method, quantity, term, implementation and reference
    before: str
    after: str
    earlier: BaselineCheck | None  # None where the check is new
    now: Check | None  # None where it is gone

    @property
    def place(self) -> tuple[str, str, str, str, str]:
        """The dataset, method, quantity, term and implementation."""
        check = self.now or self.earlier
        assert check
        return check.dataset, check.method, check.quantity, check.term, check.implementation


@dataclass(frozen=True)
class Judgement:
    """The verdict, and all that it was derived from."""

    verdict: Verdict
    reasons: tuple[str, ...]  # why the verdict is not `pass`
    checks: tuple[Check, ...]
    departures: tuple[str, ...] = ()  # from the default criteria, each with its reason
    notes: tuple[str, ...] = ()  # shown beside the verdict without changing it
    gaps: tuple[Gap, ...] = ()
    faults: tuple[PlantedFault, ...] = ()
    scores: tuple[Score, ...] = ()
    changes: tuple[Change, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    reaches: tuple[Reach, ...] = ()
