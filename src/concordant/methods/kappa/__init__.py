"""Cohen's kappa, simple and weighted."""

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import CI, count, estimate, limits, probability, statistic
from concordant.spec.method import Definition, Line, Quantity, Requirement
from concordant.study.blocks import square_table
from concordant.study.model import Study

ORDERED = "ordered"


def _traits(study: Study) -> set[str]:
    ordered = {ORDERED} if square_table(study).categories.ordered else set()
    return shapes.category_traits(study) | ordered


def _coefficient(prefix: str, meaning: str) -> tuple[Quantity, ...]:
    needs, headline, se = ORDERED if prefix else "", not prefix, f"{prefix}se"
    ends = f"{prefix}ci_low", f"{prefix}ci_high"
    return (
        estimate(f"{prefix}estimate", meaning, se, limits=ends, needs=needs, headline=headline),
        Quantity(se, "its standard error", needs=needs),
        *limits(
            estimate,
            f"{prefix}ci_{{}}",
            "Wald limit, kept between −1 and 1",
            error=se,
            needs=needs,
            headline=headline,
        ),
        Quantity(f"{prefix}null_se", "its standard error under chance agreement", needs=needs),
        statistic(f"{prefix}statistic", "z, the estimate over that error", needs=needs),
        probability(f"{prefix}p_value", "its two-sided p-value", needs=needs),
    )


DEFINITION = Definition(
    name="kappa",
    title="Cohen's kappa",
    formula="κ = (Σ w pij − Σ w pi. p.j) / (1 − Σ w pi. p.j), with the standard errors of Fleiss, "
    "Cohen and Everitt",
    r_routine="vcd::Kappa",
    lines=(Line("kappa", "estimate", CI, "p_value"),),
    requirements=(
        Requirement(
            "Measures agreement beyond chance",
            (count("pairs", "complete pairs"), *_coefficient("", "simple kappa")),
        ),
        Requirement(
            "Weights a disagreement by its size",
            (
                *_coefficient("weighted_", "kappa with linear (Cicchetti-Allison) weights"),
                *_coefficient("quadratic_", "kappa with quadratic (Fleiss-Cohen) weights"),
            ),
        ),
    ),
)

METHOD = Method(DEFINITION, shapes.SCORED_SQUARE_TABLE, order=122, traits=_traits)
