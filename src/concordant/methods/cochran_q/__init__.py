"""Cochran's Q test."""

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import BLOCK_COUNTS, CHI_SQUARED, chi_squared
from concordant.spec.method import Definition, Identity, Requirement

DEFINITION = Definition(
    name="cochran_q",
    title="Cochran's Q test",
    formula="Q = (k − 1) (k Σ C² − T²) / (k T − Σ R²), with C and R the totals of the k treatments "
    "and of the complete blocks, and T their sum",
    r_routine="stats::friedman.test",
    lines=(CHI_SQUARED,),
    requirements=(
        Requirement("Uses the complete blocks", BLOCK_COUNTS),
        Requirement("Tests that the treatments' proportions are equal", chi_squared("Q")),
    ),
    identities=(
        Identity(
            "Cochran's Q = CMH general association",
            "statistic",
            "cmh.general if cochran_q.incomplete_blocks == 0 else 0 / 0",
            only_if_finite=True,
        ),
        Identity("Cochran's Q = McNemar for two treatments", "statistic", "mcnemar.statistic"),
    ),
)

METHOD = Method(DEFINITION, shapes.BINARY_BLOCKS, order=110, traits=shapes.response_traits)
