"""Friedman's test."""

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import BLOCK_COUNTS, CHI_SQUARED, chi_squared
from concordant.spec.method import Definition, Identity, Requirement

DEFINITION = Definition(
    name="friedman",
    title="Friedman's test",
    formula="X² = 12 Σ (R − n (k + 1) / 2)² / (n k (k + 1) − Σ (t³ − t) / (k − 1)), with R the "
    "rank sums of k treatments over n complete blocks, and t the sizes of ties",
    r_routine="stats::friedman.test",
    lines=(CHI_SQUARED,),
    requirements=(
        Requirement("Uses the complete blocks", BLOCK_COUNTS),
        Requirement("Tests that the treatments rank alike", chi_squared("X², allowing for ties")),
    ),
    identities=(
        Identity(
            "Friedman = CMH row means on rank scores",
            "statistic",
            "cmh.rank_row_means if friedman.incomplete_blocks == 0 else 0 / 0",
            only_if_finite=True,
        ),
        Identity("Friedman = Cochran's Q on 0 and 1", "statistic", "cochran_q.statistic"),
    ),
)

METHOD = Method(DEFINITION, shapes.ORDERED_BLOCKS, order=111, traits=shapes.response_traits)
