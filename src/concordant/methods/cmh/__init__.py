"""The Cochran-Mantel-Haenszel test."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Any

from concordant.errors import InputError
from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import (
    CI,
    CONTINUITY,
    ONE_SIDED,
    Z_196,
    count,
    limits,
    one_sided,
    probability,
    ratio,
    statistic,
)
from concordant.spec.method import (
    Definition,
    Identity,
    Line,
    Option,
    Quantity,
    Requirement,
)
from concordant.study.blocks import has_general_test
from concordant.study.model import Study
from concordant.study.scales import read_scores, refuse_stray_values, response_scale
from concordant.study.views import binary_tables, predictor_scale

MAX_HOMOGENEITY_STRATA = 200
SCORES = Option(
    "scores",
    "CMH's scores: table, rank, ridit or modridit; or a column's, as dose=0,1,5 or "
    "pain=none:0,mild:1,severe:4",
    "table",
    examples=("rank", "ridit", "modridit"),
    repeatable=True,
)


class Trait(StrEnum):
    GENERAL = auto()
    ORDERED_RESPONSE = auto()
    ORDERED = auto()  # both variables are
    BINARY = auto()
    LARGE_BINARY_STRATA = auto()
    # These go with a response that is no label.
    GENERAL_DF = auto()
    RANKED = auto()


def _traits(study: Study) -> set[str]:
    if study.why_no_label:
        refuse_stray_values(study)
        return shapes.response_traits(study)
    try:
        tables = binary_tables(study)
    except InputError:
        return set()
    strata = len(tables.counts) if tables.repeats is None else int(tables.repeats.sum())
    if 2 <= strata <= MAX_HOMOGENEITY_STRATA and tables.counts.sum(axis=(1, 2)).max() > 2:
        return {Trait.BINARY, Trait.LARGE_BINARY_STRATA}
    return {Trait.BINARY}


def _scored_traits(study: Study, options: Mapping[str, Any]) -> set[str]:
    _, rows, columns = read_scores(options["scores"], predictor_scale(study), response_scale(study))
    general, no_label = has_general_test(rows, columns), bool(study.why_no_label)
    if not general:
        columns.require_order()
    held = {
        Trait.GENERAL: general,
        Trait.GENERAL_DF: general and no_label,
        Trait.ORDERED_RESPONSE: columns.ordered,
        Trait.RANKED: columns.ordered and no_label,
        Trait.ORDERED: rows.ordered and columns.ordered,
    }
    return {trait for trait, holds in held.items() if holds}


def _scores(study: Study, options: Mapping[str, Any]) -> dict[str, Any]:
    """Spell out `scores` for the witnesses: its kind, and any given scores in level order."""
    if options["scores"] == SCORES.default:
        return {}
    natural = predictor_scale(study), response_scale(study)
    kind, *scored = read_scores(options["scores"], *natural)
    sides = zip(("row_scores", "column_scores"), scored, natural, strict=True)
    given = {name: side.scores.tolist() for name, side, before in sides if side is not before}
    return {"score_kind": kind, **given}


def _test(name: str, meaning: str, needs: str, **fields: Any) -> tuple[Quantity, Quantity]:
    return (
        statistic(name, meaning, needs=needs, **fields),
        probability(f"{name}_p_value", "its p-value", needs=needs, **fields),
    )


DEFINITION = Definition(
    name="cmh",
    title="Cochran-Mantel-Haenszel test",
    formula="X² = (Σ (a − E a))² / Σ Var a over the strata's tables; OR = Σ (ad/n) / Σ (bc/n)",
    r_routine="stats::mantelhaen.test, libcoin::doTest, metafor::rma.mh",
    lines=(
        Line("odds ratio", "odds_ratio", CI, "p_value"),
        Line("χ² of association", "statistic", p_value="p_value"),
        Line("χ² of row means", "row_means", p_value="row_means_p_value"),
        Line("χ² of trend", "correlation", p_value="correlation_p_value"),
    ),
    requirements=(
        Requirement(
            "Tests for association across strata",
            (
                statistic(
                    "statistic",
                    "general association, uncorrected",
                    needs=Trait.GENERAL,
                    headline=True,
                ),
                count("df", "its degrees of freedom", needs=Trait.GENERAL_DF),
                probability("p_value", "its p-value", needs=Trait.GENERAL, headline=True),
                *one_sided(needs=Trait.BINARY),
            ),
        ),
        Requirement(
            "Applies a continuity correction on request",
            (
                statistic(
                    "corrected_statistic",
                    "corrected by 1/2 where |Σ (a − E a)| ≥ 1/2",
                    needs=Trait.BINARY,
                ),
                probability("corrected_p_value", "its p-value", needs=Trait.BINARY),
                statistic(
                    "always_corrected_statistic", "corrected by 1/2 always", needs=Trait.BINARY
                ),
                probability("always_corrected_p_value", "its p-value", needs=Trait.BINARY),
            ),
        ),
        Requirement(
            "Gives SAS's three statistics",
            (
                # In 2×2 tables, which alone have an odds ratio, the three are equal.
                *_test(
                    "correlation",
                    "nonzero correlation of the scores",
                    Trait.ORDERED,
                    headline_without="odds_ratio",
                ),
                *_test(
                    "row_means",
                    "row mean scores differ; the predictor's levels are the rows",
                    Trait.ORDERED_RESPONSE,
                    headline_without="odds_ratio",
                ),
                count("row_means_df", "its degrees of freedom", needs=Trait.RANKED),
                *_test("general", "general association", Trait.GENERAL),
            ),
        ),
        Requirement(
            "Ranks the response within strata",
            (
                statistic("rank_row_means", "row means on rank scores", needs=Trait.RANKED),
                statistic("modridit_row_means", "and on modified ridit scores", needs=Trait.RANKED),
            ),
        ),
        Requirement(
            "Estimates the common odds ratio",
            (
                ratio(
                    "odds_ratio",
                    "Mantel-Haenszel estimate",
                    limits=CI,
                    needs=Trait.BINARY,
                    headline=True,
                ),
                *limits(
                    ratio,
                    "ci_{}",
                    "Robins-Breslow-Greenland limit",
                    needs=Trait.BINARY,
                    headline=True,
                ),
                *limits(
                    ratio,
                    "ci_{}_196",
                    "limit with 1.96 for the normal quantile",
                    needs=Trait.BINARY,
                ),
            ),
        ),
        Requirement(
            "Tests that the odds ratios are equal",
            (
                *_test("breslow_day", "Breslow-Day statistic", Trait.LARGE_BINARY_STRATA),
                *_test("tarone", "the same with Tarone's correction", Trait.LARGE_BINARY_STRATA),
            ),
        ),
    ),
    conventions=(*CONTINUITY, Z_196, *ONE_SIDED),
    options=(SCORES,),
    identities=(
        Identity("CMH = McNemar", "statistic", "mcnemar.statistic"),
        Identity(
            "Mantel-Haenszel odds ratio = n10/n01",
            "odds_ratio",
            "mcnemar.pairs_first_only / mcnemar.pairs_second_only",
        ),
    ),
)

METHOD = Method(
    DEFINITION,
    shapes.TABLES,
    order=20,
    traits=_traits,
    option_traits=_scored_traits,
    option_settings=_scores,
)
