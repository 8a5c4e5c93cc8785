"""Bowker's test of symmetry."""

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import CHI_SQUARED, chi_squared, count, probability
from concordant.spec.method import Convention, Definition, Identity, Requirement

DEFINITION = Definition(
    name="bowker",
    title="Bowker's test of symmetry",
    formula="X² = Σ (nij − nji)² / (nij + nji), over the mirrored cells that are not both empty",
    r_routine="stats::mcnemar.test",
    lines=(CHI_SQUARED,),
    requirements=(
        Requirement(
            "Tests that the table of pairs is symmetric",
            (count("pairs", "complete pairs"), *chi_squared("X²")),
        ),
        Requirement(
            "Counts empty mirrored cells on request",
            (
                count("all_cells_df", "k (k − 1) / 2 for k categories"),
                probability("all_cells_p_value", "the p-value on that many degrees of freedom"),
            ),
        ),
    ),
    conventions=(
        Convention(
            "all_cells",
            "a degree of freedom for mirrored cells that are both empty",
            {"df": "all_cells_df", "p_value": "all_cells_p_value"},
        ),
    ),
    identities=(Identity("Bowker = McNemar for two categories", "statistic", "mcnemar.statistic"),),
)

METHOD = Method(DEFINITION, shapes.SQUARE_TABLE, order=121, traits=shapes.category_traits)
