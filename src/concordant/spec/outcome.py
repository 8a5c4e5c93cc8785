"""What a witness or an implementation gave for one method on one study."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from concordant.spec.method import Values
from concordant.spec.reading import ReadingCheck

State = Literal[
    "ok",
    "no_answer",  # the routine refused the data: every quantity counts as NaN
    "not_provided",  # the implementation has no such method, or cannot take this study
    "over_limit",  # a witness is past its stated size or time limit
    "failed",  # a crash, a hang, a malformed answer, or a fault in our own script or bridge
    "lost",  # concordant's own statistics crashed, or the job never finished
]
ORACLE_TIME_LIMIT = 600.0  # seconds for one method on one study, unless the user sets another
NO_FUNCTION = "not provided"  # begins the reason where the method is absent, and not declined


class ScriptPart(NamedTuple):
    """Some of a dataset's R script. Parts of an earlier stage come first."""

    stage: int
    code: str


@dataclass(frozen=True)
class Outcome:
    """One runner's result. It is published, so it holds no subject, stratum id or absolute path."""

    state: State = "ok"
    values: Values = field(default_factory=dict)
    reason: str = ""
    skipped: dict[str, str] = field(default_factory=dict)  # quantity -> why it cannot be had
    malformed: dict[str, str] = field(default_factory=dict)  # quantity -> what is wrong with it
    printed: dict[str, dict[str, str]] = field(default_factory=dict)  # from a table of results
    warnings: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()  # the arguments to which a plug-in wrote
    seconds: float = 0.0
    # From the oracle: how much the problem magnifies rounding in arithmetic, and how much
    # further it magnifies the rounding of the written decimals to doubles.
    condition: float = 1.0
    rounding: float = 1.0
    # From R, by quantity: "routine" or "derived", and the error that a routine's solver allows.
    origins: dict[str, str] = field(default_factory=dict)
    tolerances: dict[str, float] = field(default_factory=dict)
    calls: tuple[str, ...] = ()  # of R's main routines, as the script made them
    # Also from R. Evidence keeps these once for the dataset, and not with each outcome.
    script: tuple[ScriptPart, ...] = ()
    reading: ReadingCheck | None = None
    traceback: str = ""  # of a plug-in's exception, on public data only


@dataclass(frozen=True)
class Simulation:
    """One panel of Figure 1: n(score − T²) under a local alternative, beside its limit K."""

    delta: float
    pairs: int
    replicates: int
    distance: float  # Kolmogorov distance to the limit
    allowed: float
    grid: tuple[float, ...]
    simulated: tuple[float, ...]  # distribution functions on the grid
    limit: tuple[float, ...]
    method: str  # under which it is listed
