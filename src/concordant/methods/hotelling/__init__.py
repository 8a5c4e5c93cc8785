"""Hotelling's paired test."""

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import (
    MU,
    count,
    probability,
    statistic,
)
from concordant.spec.method import Convention, Definition, Identity, Line, Requirement

DEFINITION = Definition(
    name="hotelling",
    title="Hotelling's paired T² test",
    formula="T² = n (d̄ − mu)ᵀ S⁻¹ (d̄ − mu), "
    "and F = (n − p) T² / (p (n − 1)) on p and n − p degrees of freedom",
    r_routine='stats::anova(lm(Z ~ 1), test = "Hotelling-Lawley")',
    lines=(Line("T²", "statistic", p_value="p_value"),),
    requirements=(
        Requirement(
            "Tests the mean of several differences",
            (
                count("pairs", "complete pairs"),
                statistic("statistic", "T²", headline=True),
                statistic("f_statistic", "F"),
                probability("p_value", "its p-value", headline=True),
            ),
        ),
    ),
    conventions=(Convention("f_statistic", "F in place of T²", {"statistic": "f_statistic"}),),
    options=(MU,),
    identities=(Identity("T² = t²", "statistic", "paired_t.statistic ** 2"),),
)

METHOD = Method(DEFINITION, shapes.PAIRED_VECTORS, order=70, traits=shapes.measurement_traits)
