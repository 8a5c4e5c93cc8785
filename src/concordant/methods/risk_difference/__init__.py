"""The common risk difference."""

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import (
    CI,
    PROPCIS_TOLERANCE,
    estimate,
    limits,
    probability,
    statistic,
)
from concordant.spec.method import Convention, Definition, Line, Quantity, Requirement

DEFINITION = Definition(
    name="risk_difference",
    title="Mantel-Haenszel risk difference",
    formula="RD = Σ w (p₁ − p₀) / Σ w, with w = n₁ n₀ / n in each stratum; "
    "p₁ is the treated group's risk, and p₀ the reference group's",
    r_routine='metafor::rma.mh(measure = "RD"); for one table, PropCIs::diffscoreci and Epi::ci.pd',
    lines=(
        Line("risk difference", "estimate", CI, "p_value"),
        Line("with score limits", "estimate", ("mn_ci_low", "mn_ci_high")),
    ),
    r_tolerance=PROPCIS_TOLERANCE,
    requirements=(
        Requirement(
            "Estimates the common risk difference",
            (
                estimate("estimate", "RD", "se", headline=True),
                Quantity("se", "its standard error, by Sato (1989)"),
                *limits(estimate, "ci_{}", "Wald limit, not clipped", error="se", headline=True),
                statistic("statistic", "RD / se"),
                probability("p_value", "its two-sided p-value"),
            ),
        ),
        Requirement(
            "Offers the stratified score limits",
            (
                *limits(
                    estimate,
                    "mn_ci_{}",
                    "Miettinen-Nurminen limit, weighted by w",
                    error="se",
                    headline=True,
                ),
                *limits(
                    estimate,
                    "newcombe_ci_{}",
                    "Newcombe limit (Yan and Su), weighted by w",
                    error="se",
                ),
            ),
        ),
    ),
    conventions=tuple(
        Convention(name, meaning, {f"ci_{end}": f"{name}_ci_{end}" for end in ("low", "high")})
        for name, meaning in (
            ("mn", "the Miettinen-Nurminen limits"),
            ("newcombe", "the Newcombe limits"),
        )
    ),
)

# A risk means nothing in a case-control study, and the data do not show which kind a study is.
METHOD = Method(
    DEFINITION, shapes.RISK_TABLES, order=33, traits=lambda study: {shapes.ONLY_IF_NAMED}
)
