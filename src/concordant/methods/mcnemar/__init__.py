"""McNemar's test."""

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import (
    CI,
    CONTINUITY,
    ONE_SIDED,
    PROPCIS_TOLERANCE,
    Z_196,
    count,
    estimate,
    limits,
    one_sided,
    probability,
    ratio,
    statistic,
)
from concordant.spec.method import Convention, Definition, Line, Quantity, Requirement

DEFINITION = Definition(
    name="mcnemar",
    title="McNemar's test",
    formula="X² = (b − c)² / (b + c) and OR = b / c; b pairs have the first only, "
    "and c the second only",
    r_routine="stats::mcnemar.test, glm, exact2x2::exact2x2, PropCIs::scoreci.mp, "
    "diffpropci.Wald.mp",
    lines=(
        Line("χ²", "statistic", p_value="p_value"),
        Line("odds ratio", "odds_ratio", CI),
    ),
    r_tolerance=PROPCIS_TOLERANCE,
    requirements=(
        Requirement(
            "Counts the pairs",
            (
                count("pairs_both", "pairs with both"),
                count("pairs_first_only", "b"),
                count("pairs_second_only", "c"),
                count("pairs_neither", "pairs with neither"),
            ),
        ),
        Requirement(
            "Tests marginal homogeneity",
            (
                statistic("statistic", "uncorrected chi-squared", headline=True),
                probability("p_value", "its p-value", headline=True),
                statistic("z", "(b − c) / √(b + c)"),
                *one_sided(),
                probability(
                    "p_value_of_rounded_statistic",
                    "the tail of the statistic rounded to four decimals",
                    only_if_published=True,
                ),
            ),
        ),
        Requirement(
            "Offers the corrected and exact tests",
            (
                statistic("corrected_statistic", "(|b − c| − 1)² / (b + c), or 0 where b = c"),
                statistic("corrected_z", "its square root"),
                probability("corrected_p_value", "its p-value"),
                statistic(
                    "always_corrected_statistic", "(|b − c| − 1)² / (b + c) even where b = c"
                ),
                probability("always_corrected_p_value", "its p-value"),
                count("smaller_discordant_count", "min(b, c)"),
                probability("exact_p_value", "two-sided binomial p-value"),
            ),
        ),
        Requirement(
            "Estimates the odds ratio",
            (
                ratio("odds_ratio", "b / c", limits=CI, headline=True),
                *limits(ratio, "ci_{}", "Wald limit, with variance 1/b + 1/c"),
                *limits(ratio, "ci_{}_196", "limit with 1.96 for the normal quantile"),
            ),
        ),
        Requirement(
            "Estimates the paired difference in proportions",
            (
                estimate("difference", "(b − c) / n", "difference_se"),
                Quantity("difference_se", "√(b + c − (b − c)²/n) / n"),
                *limits(
                    estimate, "difference_ci_{}", "Wald limit, not clipped", error="difference_se"
                ),
                *limits(
                    estimate, "widened_ci_{}", "Wald limit widened by 1/n", error="difference_se"
                ),
                *limits(estimate, "tango_ci_{}", "Tango score limit", error="difference_se"),
            ),
        ),
    ),
    conventions=(
        *CONTINUITY,
        Convention(
            "exact",
            "the exact binomial test, whose statistic is the smaller discordant count",
            {"statistic": "smaller_discordant_count", "p_value": "exact_p_value"},
        ),
        Convention(
            "widened",
            "Stata's interval, widened by 1/n",
            {"difference_ci_low": "widened_ci_low", "difference_ci_high": "widened_ci_high"},
        ),
        Z_196,
        *ONE_SIDED,
    ),
    featured=True,
)

METHOD = Method(DEFINITION, shapes.PAIRED_TABLE, order=40)
