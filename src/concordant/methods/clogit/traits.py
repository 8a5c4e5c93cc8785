"""What a study and its options must have for a quantity of `clogit` to be asked for."""

from enum import StrEnum, auto


class Trait(StrEnum):
    WITH_TERMS = auto()  # which the null model has not
    SMALL = auto()
    SMALL_WITH_SEVERAL_TERMS = auto()
    PROFILED = auto()  # small, and not robust
    ROBUST = auto()
    CLUSTERED = auto()
    TIES_MATTER = auto()  # the likelihood is exact, and Efron's or Breslow's would differ
    CONTRASTS = auto()
    CURVES = auto()
    SMALL_AND_UNPENALISED = auto()
    SMALL_WITH_LIKELIHOOD_RATIOS = auto()  # neither penalised nor robust
