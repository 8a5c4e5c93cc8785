"""Exact conditional inference on a common odds ratio."""

from enum import StrEnum, auto
from typing import Any

import numpy as np

from concordant.methods import shapes
from concordant.methods.method import Method
from concordant.methods.quantities import (
    CI,
    ONE_SIDED,
    limits,
    one_sided,
    probability,
    ratio,
    statistic,
)
from concordant.spec.method import (
    Convention,
    Definition,
    Identity,
    Line,
    Requirement,
)
from concordant.stats.max_sizes import MAX_EXACT_RANGE
from concordant.study.model import Study
from concordant.study.views import binary_tables


class Trait(StrEnum):
    EXACT = auto()
    APPROXIMATE = auto()


def _traits(study: Study) -> set[str]:
    tables = binary_tables(study)
    # The exposed cases of a table range over as many values as its smallest margin.
    ranges = np.minimum(tables.counts.sum(axis=1), tables.counts.sum(axis=2)).min(axis=1)
    total = ranges.sum() if tables.repeats is None else ranges.astype(float) @ tables.repeats
    return {Trait.EXACT if total <= MAX_EXACT_RANGE else Trait.APPROXIMATE}


_EXACT: dict[str, Any] = {"needs": Trait.EXACT}
_APPROXIMATE: dict[str, Any] = {"needs": Trait.APPROXIMATE, "headline": True}

DEFINITION = Definition(
    name="exact_odds_ratio",
    title="Exact odds ratio",
    formula="P(T = t; ψ) ∝ c(t) ψ^t, where T is the number of exposed cases and c is the "
    "convolution of the strata's hypergeometric weights",
    r_routine="stats::mantelhaen.test(exact = TRUE), fisher.test, exact2x2::exact2x2",
    lines=(
        Line("odds ratio", "odds_ratio", CI, "p_value"),
        Line(
            "approximate odds ratio",
            "approximate_odds_ratio",
            ("approximate_ci_low", "approximate_ci_high"),
            "normal_p_value",
        ),
    ),
    r_tolerance="fisher.test, mantelhaen.test and exact2x2 find these with uniroot at its default "
    "tolerance of 0.00012 (see ?uniroot), on a scale that runs from 0 to 1",
    requirements=(
        Requirement(
            "Estimates the odds ratio, with exact limits",
            (
                ratio(
                    "odds_ratio",
                    "conditional maximum-likelihood estimate",
                    limits=CI,
                    headline=True,
                    **_EXACT,
                ),
                *limits(ratio, "ci_{}", "central exact limit", headline=True, **_EXACT),
                statistic("log_odds_ratio", "log of the estimate", **_EXACT),
                *limits(statistic, "log_ci_{}", "limit's log", **_EXACT),
                ratio(
                    "median_unbiased_odds_ratio",
                    "geometric mean of the ψ that make a tail 1/2; at the boundary, the only one",
                    **_EXACT,
                ),
            ),
        ),
        Requirement(
            "Gives the exact probability and score tests",
            (
                probability(
                    "p_value",
                    "outcomes no more probable than the observed",
                    headline=True,
                    **_EXACT,
                ),
                probability("table_probability", "P(T = t) under the null", **_EXACT),
                probability("central_p_value", "twice the smaller tail, at most 1", **_EXACT),
                *one_sided(**_EXACT),
                statistic("score", "(t − E T)² / Var T", **_EXACT),
                probability("score_p_value", "outcomes with a score at least as large", **_EXACT),
            ),
        ),
        Requirement(
            "Gives mid-p tests and limits",
            (
                probability(
                    "mid_p_value",
                    "twice the smaller of the tails that count half of P(T = t)",
                    **_EXACT,
                ),
                probability("sas_mid_p_value", "p_value less half of P(T = t)", **_EXACT),
                probability(
                    "sas_score_mid_p_value", "score_p_value less half of P(T = t)", **_EXACT
                ),
                *limits(ratio, "mid_p_ci_{}", "mid-p limit", **_EXACT),
            ),
        ),
        Requirement(
            "Names its approximation past the size limit",
            (
                ratio("approximate_odds_ratio", "Mantel-Haenszel estimate", **_APPROXIMATE),
                *limits(
                    ratio, "approximate_ci_{}", "Robins-Breslow-Greenland limit", **_APPROXIMATE
                ),
                probability(
                    "normal_p_value", "uncorrected Mantel-Haenszel p-value", **_APPROXIMATE
                ),
            ),
        ),
    ),
    conventions=(
        Convention(
            "mid_p",
            "mid-p",
            {"p_value": "mid_p_value", "ci_low": "mid_p_ci_low", "ci_high": "mid_p_ci_high"},
        ),
        Convention("sas_mid_p", "SAS's mid-p", {"p_value": "sas_mid_p_value"}),
        Convention("central", "twice the smaller tail", {"p_value": "central_p_value"}),
        Convention("score", "outcomes ordered by their score", {"p_value": "score_p_value"}),
        Convention(
            "median_unbiased",
            "the median-unbiased estimate",
            {"odds_ratio": "median_unbiased_odds_ratio"},
        ),
        *ONE_SIDED,
    ),
    identities=(
        Identity(
            "exact odds ratio = n10/n01",
            "odds_ratio",
            "mcnemar.pairs_first_only / mcnemar.pairs_second_only",
        ),
    ),
)

METHOD = Method(DEFINITION, shapes.BINARY_TABLES, order=30, traits=_traits)
