"""The Stuart-Maxwell test."""

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import CHI_SQUARED, chi_squared, count
from concordant.spec.method import Definition, Identity, Requirement

DEFINITION = Definition(
    name="stuart_maxwell",
    title="Stuart-Maxwell test",
    formula="X² = d′ V⁻ d, with d the row totals less the column totals of the table of pairs, "
    "and V their null covariance",
    r_routine="coin::mh_test; past 5,000 pairs that disagree, libcoin::doTest",
    lines=(CHI_SQUARED,),
    requirements=(
        Requirement(
            "Tests that the two margins are equal",
            (count("pairs", "complete pairs"), *chi_squared("X²")),
        ),
    ),
    identities=(
        Identity("Stuart-Maxwell = CMH general association", "statistic", "cmh.general"),
        Identity("Stuart-Maxwell = McNemar for two categories", "statistic", "mcnemar.statistic"),
    ),
)

METHOD = Method(DEFINITION, shapes.SQUARE_TABLE, order=120, traits=shapes.category_traits)
