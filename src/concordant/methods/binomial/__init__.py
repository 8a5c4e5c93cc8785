"""The exact binomial test on discordant pairs."""

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import (
    CI,
    ONE_SIDED,
    count,
    limits,
    one_sided,
    probability,
    statistic,
)
from concordant.spec.method import Convention, Definition, Line, Quantity, Requirement

DEFINITION = Definition(
    name="binomial",
    title="Exact binomial test",
    formula="b ~ Binomial(b + c, 1/2) under the null, for the b + c discordant pairs",
    r_routine="stats::binom.test, prop.test, exactci::binom.exact",
    lines=(Line("share of discordant pairs", "proportion", CI, "p_value"),),
    requirements=(
        Requirement(
            "Tests the discordant pairs exactly",
            (
                count("successes", "b"),
                count("trials", "b + c"),
                probability("p_value", "two-sided exact p-value", headline=True),
                probability("p_one_sided", "the smaller tail"),
                *one_sided(),
            ),
        ),
        Requirement(
            "Gives mid-p values",
            (
                probability("mid_p_value", "twice the smaller tail less P(b); 1 where b = c"),
                probability("fagerland_mid_p_value", "the same, but 1 − P(b)/2 where b = c"),
            ),
        ),
        Requirement(
            "Gives the normal approximation",
            (
                Quantity("null_se", "standard error of the proportion under the null"),
                statistic("z", "(proportion − 1/2) / null_se"),
                probability("normal_p_value", "its two-sided p-value"),
                probability("normal_p_one_sided", "its smaller tail"),
            ),
        ),
        Requirement(
            "Estimates the proportion",
            (
                Quantity("proportion", "b / (b + c)"),
                *limits(Quantity, "ci_{}", "Clopper-Pearson limit"),
            ),
        ),
    ),
    conventions=(
        Convention("mid_p", "mid-p", {"p_value": "mid_p_value"}),
        Convention("fagerland_mid_p", "Fagerland's mid-p", {"p_value": "fagerland_mid_p_value"}),
        Convention("normal", "the normal approximation", {"p_value": "normal_p_value"}),
        *ONE_SIDED,
    ),
)

METHOD = Method(DEFINITION, shapes.DISCORDANT_PAIRS, order=50)
