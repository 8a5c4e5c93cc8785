"""Wilcoxon's signed-rank test."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Any

import numpy as np

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import (
    CI,
    EQUIVALENCE,
    MU,
    ONE_SIDED,
    count,
    equivalence,
    estimate,
    limits,
    one_sided,
    probability,
    statistic,
)
from concordant.spec.method import (
    Convention,
    Definition,
    Line,
    Quantity,
    Requirement,
)
from concordant.stats.max_sizes import MAX_EXACT_PAIRS
from concordant.study.decimals import difference
from concordant.study.model import Study

# Distinct differences. Past this the estimate is not checked; the library has no such limit.
MAX_AVERAGED = 20_000


class Trait(StrEnum):
    EXACT = auto()
    EXACT_WITH_ZEROS = auto()
    R_APPROXIMATES = auto()
    SCIPY_APPROXIMATES = auto()
    SAS_APPROXIMATES = auto()
    EXACT_MARGIN = auto()
    AVERAGED = auto()
    NORMAL_LIMITS = auto()


def _traits(study: Study, options: Mapping[str, Any]) -> set[str]:
    (first, second), repeats = shapes.PAIRED_NUMBERS.arguments(study)
    differences, mu = difference(first, second), options["mu"]
    sizes = np.abs(difference(differences, mu) if mu else differences)
    averaged = len(np.unique(differences)) <= MAX_AVERAGED
    weights = np.ones(len(sizes), dtype=np.int64) if repeats is None else repeats
    pairs, nonzero = int(weights.sum()), int(weights[sizes > 0].sum())
    tied_or_zero = len(np.unique(sizes[sizes > 0])) < pairs
    holds = {
        Trait.EXACT: nonzero <= MAX_EXACT_PAIRS,
        Trait.EXACT_WITH_ZEROS: pairs <= MAX_EXACT_PAIRS,
        Trait.R_APPROXIMATES: tied_or_zero or pairs >= 50,
        Trait.SCIPY_APPROXIMATES: pairs > (13 if tied_or_zero else 50),
        Trait.SAS_APPROXIMATES: nonzero > 20,
        Trait.EXACT_MARGIN: mu != 0 and pairs <= MAX_EXACT_PAIRS,
        Trait.AVERAGED: averaged,
        Trait.NORMAL_LIMITS: averaged and pairs > MAX_EXACT_PAIRS,
    }
    return {trait for trait, true in holds.items() if true}


DEFINITION = Definition(
    name="wilcoxon",
    title="Wilcoxon signed-rank test",
    formula="W = the sum of the mid-ranks of |d − mu| over d > mu, zeros dropped; "
    "under the null each rank's sign is a fair coin",
    r_routine="stats::wilcox.test, coin::wilcoxsign_test",
    lines=(
        Line("Hodges-Lehmann shift", "hodges_lehmann", CI, "p_value"),
        Line(
            "shift, normal approximation",
            "hodges_lehmann",
            ("normal_ci_low", "normal_ci_high"),
            "normal_p_value",
        ),
        Line("rank sum, exact test", "statistic", p_value="p_value"),
        Line("rank sum, normal approximation", "statistic", p_value="normal_p_value"),
        EQUIVALENCE,
    ),
    requirements=(
        Requirement(
            "Ranks the differences as written",
            (
                count("nonzero_pairs", "pairs whose difference is not zero"),
                statistic("statistic", "positive rank sum", headline=True),
                statistic("smaller_rank_sum", "the smaller of the two rank sums"),
                statistic("centered_statistic", "W less its null mean"),
            ),
        ),
        Requirement(
            "Is exact given the ties",
            (
                probability("p_value", "two-sided exact p-value", needs=Trait.EXACT, headline=True),
                *one_sided(needs=Trait.EXACT),
            ),
        ),
        Requirement(
            "Names each approximation",
            (
                statistic("z", "standardised, with the variance given the ties"),
                probability("normal_p_value", "its two-sided p-value", headline=True),
                probability("corrected_normal_p_value", "the same, W moved 1/2 towards its mean"),
                probability("t_p_value", "SAS's Student t approximation"),
            ),
        ),
        Requirement(
            "Offers Pratt's handling of zeros",
            (
                statistic("pratt_statistic", "W with zeros ranked, then dropped"),
                statistic("pratt_z", "standardised"),
                probability("pratt_normal_p_value", "its two-sided p-value"),
                probability("pratt_p_value", "exact p-value", needs=Trait.EXACT_WITH_ZEROS),
            ),
        ),
        Requirement(
            "Estimates the shift",
            (
                estimate(
                    "hodges_lehmann",
                    "median of the Walsh averages (dᵢ + dⱼ) / 2, i ≤ j, zeros included",
                    "typical_difference",
                    needs=Trait.AVERAGED,
                    headline=True,
                ),
                *limits(
                    estimate,
                    "ci_{}",
                    "limit: a Walsh average, by the exact distribution of untied ranks",
                    error="typical_difference",
                    needs=Trait.EXACT_WITH_ZEROS,
                    headline=True,
                ),
                *limits(
                    estimate,
                    "normal_ci_{}",
                    "limit, by its corrected normal approximation",
                    error="typical_difference",
                    needs=Trait.NORMAL_LIMITS,
                ),
                Quantity(
                    "typical_difference",
                    "the lower median of the distinct |d| other than 0: the unit of these errors",
                    needs=Trait.AVERAGED,
                ),
            ),
        ),
        equivalence(needs=Trait.EXACT_MARGIN),
    ),
    options=(MU,),
    conventions=(
        Convention("smaller_sum", "the smaller rank sum", {"statistic": "smaller_rank_sum"}),
        Convention("centered", "the rank sum less its mean", {"statistic": "centered_statistic"}),
        Convention("normal", "the normal approximation", {"p_value": "normal_p_value"}),
        Convention(
            "corrected_normal",
            "the normal approximation and a continuity correction",
            {"p_value": "corrected_normal_p_value"},
        ),
        Convention("student_t", "SAS's t approximation", {"p_value": "t_p_value"}),
        Convention(
            "pratt",
            "zeros ranked before they are dropped (Pratt)",
            {
                "statistic": "pratt_statistic",
                "z": "pratt_z",
                "p_value": "pratt_p_value",
                "normal_p_value": "pratt_normal_p_value",
            },
        ),
        Convention(
            "r_switch",
            "R's rule up to 4.5: the corrected normal approximation for ties, zeros or 50 pairs",
            {"p_value": "corrected_normal_p_value"},
            needs=Trait.R_APPROXIMATES,
        ),
        Convention(
            "scipy_switch",
            "SciPy's rule: the normal approximation past 50 pairs, or 13 with ties or zeros",
            {"p_value": "normal_p_value"},
            needs=Trait.SCIPY_APPROXIMATES,
        ),
        Convention(
            "sas_switch",
            "SAS's rule: the t approximation past 20 pairs",
            {"p_value": "t_p_value"},
            needs=Trait.SAS_APPROXIMATES,
        ),
        *ONE_SIDED,
    ),
)

METHOD = Method(
    DEFINITION,
    shapes.PAIRED_NUMBERS,
    order=80,
    traits=shapes.measurement_traits,
    option_traits=_traits,
)
