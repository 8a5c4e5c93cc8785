"""The criteria that a user declares, and the fixed rules of judging. Evidence stores both."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Criteria:
    """The significant digits that a check needs."""

    digits: float = 8
    oracle_digits: float = 12  # concordant against the oracle, on the built-in corpus
    reason: str = ""  # for any departure from these defaults
    study_digits: float = 8  # concordant against the oracle, on a user's study


@dataclass(frozen=True)
class Rules:
    """What a release may change about judging. The defaults are this release's."""

    carried_digits: float = 15  # what a stable computation in doubles is expected to keep
    min_digits: float = 2  # agreement on fewer is no evidence
    # Against a baseline, a smaller loss, or one above the ceiling, is rounding between machines.
    lost_digits: float = 1
    loss_ceiling: float = 13
    stated_witness: str = "stated"  # the name of the answers that a dataset itself states
    # A value differs from R, a figure or an identity, and the oracle gave nothing for it.
    unsettled_difference: Literal["fail", "incomplete"] = "incomplete"
    # A single check must lose this many digits; a smaller loss counts if its quantity shares it.
    isolated_loss: float = 2
    deviation_digits: float = 1  # a deviation excuses no unexplained value with fewer
    # R gives the negative or the reciprocal, as if it had compared the groups the other way round.
    reversed_by_r: Literal["reference fault", "incomplete"] = "incomplete"
    thin_coverage: Literal["pass", "incomplete"] = "incomplete"
