"""Everything that a verdict is derived from. Stored as evidence.json, so it holds no subject."""

from dataclasses import dataclass, field
from typing import NamedTuple

from concordant.spec.declarations import Declared, Implementation, ReportFields
from concordant.spec.description import Description
from concordant.spec.method import OWN, Definition, Request
from concordant.spec.outcome import Outcome, Simulation
from concordant.spec.reading import ReadingCheck
from concordant.spec.rules import Criteria, Rules

FORMAT = 2  # of the result folder
RUNG_PREFIX = "ladder"  # of the names of the ladder's studies
INPUTS = "inputs"  # in the place of a quantity, where a function changed its arguments


@dataclass(frozen=True)
class Height:
    """A rung's place on the ladder: a size in one dimension or, without a size, a form."""

    of: str  # such as "pairs", or "ids with gaps"
    size: int = 0

    def __str__(self) -> str:
        return f"{self.size:,} {self.of}" if self.size else self.of


@dataclass(frozen=True)
class DatasetEvidence:
    """What was declared of one dataset, what was asked of it, and what each runner gave."""

    name: str
    declared: Declared
    sha256: str
    description: Description | None  # None where it was refused, or its job was lost
    refusal: str
    requests: dict[str, Request]  # by method
    # runner -> method -> outcome. Runners: concordant, R, oracle, and each implementation's name.
    outcomes: dict[str, dict[str, Outcome]]
    planted: dict[str, Outcome] = field(default_factory=dict)  # by the planted fault's name
    reproduce: str = ""  # a command that repeats this dataset's checks
    reading: ReadingCheck | None = None  # None where R was not asked to read a study
    r_script: str = ""  # all the code that gave R's outcomes
    height: Height | None = None  # of a rung of the ladder, which only the oracle witnesses


@dataclass(frozen=True)
class FaultDeclaration:
    name: str
    method: str
    description: str  # completes "matches ..."


@dataclass(frozen=True)
class JobRecord:
    """When one job of the workflow computed its results."""

    name: str
    computed: str  # UTC, ISO 8601; empty if the job did not finish
    reused: bool  # from an earlier run with the same data, code and versions


@dataclass(frozen=True)
class Provenance:
    started: str  # UTC, ISO 8601
    command: str
    platform: str
    commit: str
    dirty: bool | None
    versions: dict[str, dict[str, str]]  # environment -> package -> version
    workflow: tuple[tuple[str, str], ...]  # the workflow's graph, as edges between rules
    fingerprint: str
    jobs: tuple[JobRecord, ...] = ()


class BaselineCheck(NamedTuple):
    """A check of an earlier run: what identifies it, and how it ended."""

    dataset: str
    method: str
    quantity: str
    term: str
    implementation: str
    reference: str
    detail: str  # tells apart two figures, or two identities, for one quantity
    status: str
    digits: float
    value: float = float("nan")


@dataclass(frozen=True)
class Baseline:
    """The earlier run with which this one is compared."""

    checks: tuple[BaselineCheck, ...]
    other_release: bool = False  # so some of its checks may no longer exist
    name: str = ""  # of its folder
    version: str = ""  # of concordant
    verdict: str = ""
    digest: str = ""  # of its manifest, as `verify` prints it


@dataclass(frozen=True)
class Evidence:
    """A run's values, with the definitions and rules by which they are judged."""

    report: ReportFields
    criteria: Criteria
    implementations: tuple[Implementation, ...]  # the user's and the surveyed; not concordant
    r: str  # "live", "recorded" or "missing"
    datasets: tuple[DatasetEvidence, ...]
    faults: tuple[FaultDeclaration, ...]  # empty where the suite's own qualification was not run
    simulations: tuple[Simulation, ...]
    provenance: Provenance
    methods: dict[str, Definition]
    rules: Rules = field(default_factory=Rules)
    r_is_pinned: bool = True  # it has the versions whose faults the built-in datasets declare
    baseline: Baseline | None = None
    selected: tuple[str, ...] = ()  # where the run was limited to some datasets
    unfinished: tuple[str, ...] = ()  # what went wrong with the workflow itself
    edition: str = ""  # of the code that judged and worded it
    format: int = FORMAT

    @property
    def under_test(self) -> list[str]:
        """The implementations that decide the verdict: the user's, then concordant if it ran."""
        owns_some = any(definition.owner == OWN for definition in self.methods.values())
        owns_some &= not self.datasets or not all(each.height for each in self.datasets)
        return [other.name for other in self.implementations if other.gating] + [OWN] * owns_some
