"""The common risk ratio, which for pairs is the ratio of two proportions."""

from concordant.errors import InputError
from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import CI, limits, probability, ratio, statistic
from concordant.spec.method import Convention, Definition, Line, Quantity, Requirement
from concordant.study.model import Study

PAIRS = "pairs"


def _traits(study: Study) -> set[str]:
    (tables,), _ = shapes.RISK_TABLES.arguments(study)
    sizes = tables.sum(axis=2)
    if not tables[sizes.all(axis=1), :, 0].any():
        raise InputError("no stratum with both groups has an event")
    # A risk means nothing in a case-control study, and the data do not show which kind a study is.
    return {shapes.ONLY_IF_NAMED} | ({PAIRS} if sizes.max() == 1 else set())


DEFINITION = Definition(
    name="risk_ratio",
    title="Mantel-Haenszel risk ratio",
    formula="RR = Σ (x₁ n₀ / n) / Σ (x₀ n₁ / n), for x₁ events among the n₁ treated of a stratum "
    "and x₀ among the n₀ of the reference group",
    r_routine='metafor::rma.mh(measure = "RR")',
    lines=(
        Line("risk ratio", "estimate", CI, "p_value"),
        Line("with score limits", "estimate", ("score_ci_low", "score_ci_high")),
    ),
    requirements=(
        Requirement(
            "Estimates the common risk ratio",
            (
                ratio("estimate", "RR", limits=CI, headline=True),
                Quantity("log_se", "the standard error of log RR, by Greenland and Robins (1985)"),
                *limits(ratio, "ci_{}", "Wald limit", headline=True),
                statistic("statistic", "log RR over its standard error"),
                probability("p_value", "its two-sided p-value"),
            ),
        ),
        Requirement(
            "Offers score limits for pairs",
            limits(
                ratio,
                "score_ci_{}",
                "limit of Tang, Tang and Chan (2003)",
                needs=PAIRS,
                headline=True,
            ),
        ),
    ),
    conventions=(
        Convention(
            "score",
            "the score limits for pairs",
            {"ci_low": "score_ci_low", "ci_high": "score_ci_high"},
            needs=PAIRS,
        ),
    ),
)

METHOD = Method(DEFINITION, shapes.RISK_TABLES, order=36, traits=_traits)
