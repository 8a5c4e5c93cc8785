"""Short ways to declare quantities and conventions, and to give values under their names."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from concordant.spec.method import Convention, Line, Option, Quantity, Requirement, Values

CI = ("ci_low", "ci_high")
HAS_MARGIN = "has a margin"
CHI_SQUARED = Line("χ²", "statistic", p_value="p_value")
EQUIVALENCE = Line("equivalence", "", p_value="equivalence_p_value")
PROPCIS_TOLERANCE = (
    "by its source, PropCIs bisects for a score limit only until the step is under 1e-7, "
    "or the statistic is within 1e-6 of its critical value"
)


def count(name: str, meaning: str, **fields: Any) -> Quantity:
    """Declare a whole number, such as the number of pairs."""
    return Quantity(name, meaning, "count", **fields)


def statistic(name: str, meaning: str, **fields: Any) -> Quantity:
    """Declare a standardised number, whose natural unit is 1."""
    return Quantity(name, meaning, "statistic", **fields)


def estimate(name: str, meaning: str, error: str, **fields: Any) -> Quantity:
    """Declare an estimate, whose natural unit is the standard error that `error` names."""
    return Quantity(name, meaning, "estimate", error=error, **fields)


def probability(name: str, meaning: str, **fields: Any) -> Quantity:
    """Declare a p-value, which is held to its relative digits however small it is."""
    return Quantity(name, meaning, "probability", **fields)


def ratio(name: str, meaning: str, **fields: Any) -> Quantity:
    """Declare a ratio, for which 0 is as much a boundary as infinity."""
    return Quantity(name, meaning, "ratio", **fields)


def limits(
    declare: Callable[..., Quantity], pattern: str, meaning: str, **fields: Any
) -> tuple[Quantity, Quantity]:
    """Declare a lower and an upper confidence limit, named by filling `pattern`."""
    return (
        declare(pattern.format("low"), f"lower {meaning}", is_limit=True, **fields),
        declare(pattern.format("high"), f"upper {meaning}", is_limit=True, **fields),
    )


def chi_squared(meaning: str) -> tuple[Quantity, ...]:
    """Declare a method's main test, with its degrees of freedom."""
    return (
        statistic("statistic", meaning, headline=True),
        count("df", "its degrees of freedom, or 0 if there is no test"),
        probability("p_value", "its p-value", headline=True),
    )


def one_sided(**fields: Any) -> tuple[Quantity, Quantity]:
    """Declare the two one-sided p-values."""
    return (
        probability("p_greater", "one-sided p-value, for a positive association", **fields),
        probability("p_less", "one-sided p-value, for a negative association", **fields),
    )


class _Test(Protocol):
    @property
    def statistic(self) -> float: ...
    @property
    def pvalue(self) -> float: ...


def limit_values(pattern: str, interval: tuple[float, float]) -> Values:
    """Give an interval under the names that `limits` declares."""
    return {pattern.format("low"): interval[0], pattern.format("high"): interval[1]}


class _BlockTest(_Test, Protocol):
    @property
    def df(self) -> float: ...
    @property
    def blocks(self) -> float: ...
    @property
    def incomplete_blocks(self) -> float: ...


def block_test_values(test: _BlockTest) -> Values:
    """Give a test of complete blocks under the names of `BLOCK_COUNTS` and `chi_squared`."""
    return {
        "blocks": test.blocks,
        "incomplete_blocks": test.incomplete_blocks,
        "statistic": test.statistic,
        "df": test.df,
        "p_value": test.pvalue,
    }


def chi_squared_values(name: str, test: _Test) -> Values:
    """Give a test's statistic as `name`, and its p-value as `name_p_value`."""
    return {name: test.statistic, f"{name}_p_value": test.pvalue}


BLOCK_COUNTS = (
    count("blocks", "strata that have every treatment"),
    count("incomplete_blocks", "strata of the file that lack one, and are left out"),
)


def equivalence(needs: str = HAS_MARGIN) -> Requirement:
    """Declare the test of equivalence, whose margin is the size of `mu`."""
    meaning = "the larger one-sided p-value: above −|mu|, and below |mu|"
    return Requirement(
        "Tests equivalence within a margin",
        (probability("equivalence_p_value", meaning, needs=needs, headline=True),),
    )


def margin_traits(study: object, options: Mapping[str, Any]) -> set[str]:
    """Ask for the test of equivalence where `mu` gives it a margin."""
    return {HAS_MARGIN} if options[MU.name] else set()


MU = Option("mu", "the null difference of a paired test, and the margin of equivalence", 0.0)
Z_196 = Convention(
    "z_196", "1.96 for the normal quantile", {"ci_low": "ci_low_196", "ci_high": "ci_high_196"}
)
ONE_SIDED = (
    Convention("greater", "a one-sided test (greater)", {"p_value": "p_greater"}),
    Convention("less", "a one-sided test (less)", {"p_value": "p_less"}),
)
CONTINUITY = (
    Convention(
        "continuity",
        "the continuity correction",
        {"statistic": "corrected_statistic", "p_value": "corrected_p_value"},
    ),
    Convention(
        "continuity_always",
        "the continuity correction, applied even where observed equals expected",
        {"statistic": "always_corrected_statistic", "p_value": "always_corrected_p_value"},
    ),
)
