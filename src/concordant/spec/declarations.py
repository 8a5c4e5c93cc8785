"""What a config declares about its datasets, its implementations and its report."""

from dataclasses import dataclass, field
from typing import Literal

# How wrong a known failure is: its relative error, or words such as "no answer".
Pin = float | str
Pins = dict[str, tuple[Pin, ...]]  # by quantity


@dataclass(frozen=True)
class ReportFields:
    """The front matter of the report."""

    title: str = "Validation of matched-data statistics"
    purpose: str = ""
    organisation: str = ""
    document_number: str = ""
    include_data: bool = False


@dataclass(frozen=True)
class Figure:
    """A published figure. `fault` is the evidence that it is itself wrong."""

    method: str
    quantity: str
    printed: str
    term: str = ""
    software: str = ""
    source: str = ""
    fault: str = ""


@dataclass(frozen=True)
class RFault:
    """A declared fault of R's routine. No quantities means all of the method's."""

    method: str
    evidence: str
    quantities: tuple[str, ...] = ()
    cause: str = ""  # a title that it shares with the same fault on other datasets


@dataclass(frozen=True)
class Declared:
    """What is said of a dataset before the run."""

    title: str = ""
    source: str = ""
    licence: str = ""
    notes: str = ""
    kind: Literal["user", "real", "hard", "generated"] = "user"
    featured: bool = False  # its figures are shown on the console and early in the report
    published: tuple[Figure, ...] = ()
    # Answers stated with the dataset to full precision: method -> quantity -> value(s).
    expected: dict[str, dict[str, float | dict[str, float]]] = field(default_factory=dict)
    r_faults: tuple[RFault, ...] = ()
    refused_naming: tuple[str, ...] = ()  # it must be refused, with a message that holds these


@dataclass(frozen=True)
class Deviation:
    """A place where a disagreement is accepted, unless gross. An empty field matches anything."""

    reason: str
    dataset: str = ""
    method: str = ""
    quantity: str = ""


@dataclass(frozen=True)
class KnownCause:
    """An entry of a known-failures file: what fails for one cause, and how badly."""

    method: str
    cause: str
    reason: str = ""
    anywhere: Pins = field(default_factory=dict)  # on any dataset
    datasets: dict[str, Pins] = field(default_factory=dict)
    answers_only: tuple[str, ...] | None = None  # it may decline every other dataset
    gives_only: tuple[str, ...] = ()  # these quantities, of which none is a main one
    not_reached: tuple[str, ...] = ()  # rungs that were too slow; any pin of the cause holds there


@dataclass(frozen=True)
class Implementation:
    """Someone else's code, or its printed results, and what it is held to."""

    name: str
    kind: Literal["python", "command", "results"] = "python"
    path: str = ""  # the plug-in or the table of results
    command: tuple[str, ...] = ()
    directory: str = ""  # where a command runs
    python: str = ""  # another interpreter for the plug-in
    methods: tuple[str, ...] = ()  # those that a command provides; none means that it is asked
    gating: bool = True
    digits: float | dict[str, float] | None = None  # or by default, METHOD and METHOD.QUANTITY
    reason: str = ""  # for requiring fewer digits than the criterion
    timeout: float = 60  # seconds for one call
    ladder_seconds: float = 5  # a rung that is expected to take longer is not tried
    conventions: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by method
    deviations: tuple[Deviation, ...] = ()
    functions: dict[str, str] = field(default_factory=dict)  # by method, where the name differs
    implied: bool = False  # by a user's method, so it answers for `methods` and nothing else
    known_failures: tuple[KnownCause, ...] = ()

    @property
    def declared_digits(self) -> dict[str, float]:
        if isinstance(self.digits, dict):
            return self.digits
        return {"default": self.digits} if self.digits else {}

    @property
    def digits_in_words(self) -> str:
        """Such as "6 digits, 4 digits for clogit.se". Empty if it declares none."""
        return ", ".join(
            f"{digits:g} digits" + ("" if where == "default" else f" for {where}")
            for where, digits in self.declared_digits.items()
        )

    @property
    def climbs(self) -> bool:
        """Whether it is given the ladder."""
        return self.gating and self.kind != "results" and not self.implied

    def is_asked(self, method: str) -> bool:
        return not self.implied or method in self.methods
