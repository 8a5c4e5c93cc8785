"""The sign test."""

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import (
    CI,
    EQUIVALENCE,
    MU,
    ONE_SIDED,
    count,
    equivalence,
    limits,
    margin_traits,
    one_sided,
    probability,
    statistic,
)
from concordant.spec.method import Convention, Definition, Line, Quantity, Requirement
from concordant.study.model import Study


def _traits(study: Study) -> set[str]:
    """With a label, the paired t and signed-rank tests are the ones that run by default."""
    return shapes.measurement_traits(study) if study.why_no_label else {shapes.ONLY_IF_NAMED}


DEFINITION = Definition(
    name="sign",
    title="Sign test",
    formula="S = the number of differences above mu, of the n that differ from it; "
    "under the null S is binomial (n, 1/2)",
    r_routine="stats::binom.test",
    lines=(
        Line("share of positive differences", "proportion", CI, "p_value"),
        EQUIVALENCE,
    ),
    requirements=(
        Requirement(
            "Tests the signs of the differences as written",
            (
                count("nonzero_pairs", "n"),
                statistic("statistic", "S", headline=True),
                statistic("centered_statistic", "S − n/2, which SAS calls M"),
                probability("p_value", "two-sided exact p-value", headline=True),
                *one_sided(),
            ),
        ),
        Requirement(
            "Estimates the share of positive differences",
            (Quantity("proportion", "S / n"), *limits(Quantity, "ci_{}", "Clopper-Pearson limit")),
        ),
        equivalence(),
    ),
    conventions=(
        Convention("centered", "S less its mean", {"statistic": "centered_statistic"}),
        *ONE_SIDED,
    ),
    options=(MU,),
)

METHOD = Method(
    DEFINITION, shapes.PAIRED_NUMBERS, order=85, traits=_traits, option_traits=margin_traits
)
