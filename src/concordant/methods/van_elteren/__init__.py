"""Van Elteren's test."""

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import CHI_SQUARED, ONE_SIDED, one_sided, probability, statistic
from concordant.spec.method import Convention, Definition, Identity, Requirement

DEFINITION = Definition(
    name="van_elteren",
    title="Van Elteren's test",
    formula="z = Σ (W − E W) / (n + 1) / √(Σ Var W / (n + 1)²), with W one treatment's sum of "
    "mid-ranks among a stratum's n subjects",
    r_routine="libcoin::doTest, on rank / (n + 1)",
    lines=(CHI_SQUARED,),
    requirements=(
        Requirement(
            "Compares two treatments by ranks within strata",
            (
                statistic("statistic", "z², on one degree of freedom", headline=True),
                probability("p_value", "its p-value", headline=True),
                statistic("z", "positive if the response is lower under the reference"),
                *one_sided(),
            ),
        ),
    ),
    conventions=(Convention("z", "z as the statistic", {"statistic": "z"}), *ONE_SIDED),
    identities=(
        Identity(
            "van Elteren = CMH row means on modified ridits", "statistic", "cmh.modridit_row_means"
        ),
    ),
)

METHOD = Method(DEFINITION, shapes.TWO_ARMS, order=112, traits=shapes.response_traits)
