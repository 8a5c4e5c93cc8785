"""What the library warns of. Each condition is recorded in the result too."""

import inspect
import warnings


class StatisticalWarning(UserWarning):
    """The data do not support some part of the answer."""


class SeparationWarning(StatisticalWarning):
    """The likelihood has no maximum, so a coefficient is infinite or left open."""


class NotEstimableWarning(StatisticalWarning):
    """A term is constant within strata, or collinear with earlier terms."""


class ConvergenceWarning(StatisticalWarning):
    """An iteration stopped short of its answer, which is therefore NaN."""


class DegenerateDataWarning(StatisticalWarning):
    """The data leave part of a test without a finite answer."""


class ReadingWarning(StatisticalWarning):
    """The data suggest that another option was meant."""


class ApproximationWarning(StatisticalWarning):
    """The data are past the size limit of an exact distribution."""


def warn_caller(message: str, category: type[Warning]) -> None:
    """Give a warning at the line that called the library, however deep in it this is."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("concordant.stats"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
