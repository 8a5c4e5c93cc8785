"""The paired t test."""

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
    margin_traits,
    one_sided,
    probability,
    statistic,
)
from concordant.spec.method import Definition, Line, Quantity, Requirement

DEFINITION = Definition(
    name="paired_t",
    title="Paired t test",
    formula="t = (mean(d) − mu) / (s / √n) on n − 1 degrees of freedom; "
    "d is label 1 minus label 0, or the other treatment minus the reference",
    r_routine="stats::t.test(paired = TRUE)",
    lines=(
        Line("mean difference", "mean_difference", CI, "p_value"),
        EQUIVALENCE,
    ),
    requirements=(
        Requirement(
            "Tests the mean difference",
            (
                count("pairs", "complete pairs"),
                count("df", "n − 1"),
                statistic("statistic", "t", headline=True),
                probability("p_value", "two-sided p-value", headline=True),
                *one_sided(),
            ),
        ),
        Requirement(
            "Estimates the mean difference",
            (
                estimate("mean_difference", "mean(d)", "se", headline=True),
                Quantity("se", "s / √n"),
                *limits(estimate, "ci_{}", "limit", error="se", headline=True),
            ),
        ),
        equivalence(),
    ),
    conventions=ONE_SIDED,
    options=(MU,),
)

METHOD = Method(
    DEFINITION,
    shapes.PAIRED_NUMBERS,
    order=60,
    traits=shapes.measurement_traits,
    option_traits=margin_traits,
)
