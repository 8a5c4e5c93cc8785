"""Conditional logistic regression."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from concordant.methods import shapes
from concordant.methods.clogit import after_fit
from concordant.methods.clogit.printouts import ALIASES
from concordant.methods.clogit.traits import Trait
from concordant.methods.clogit.variants import APPROXIMATIONS, STATA, prefixed
from concordant.methods.method import Method
from concordant.methods.quantities import (
    CI,
    Z_196,
    count,
    estimate,
    limits,
    probability,
    ratio,
    statistic,
)
from concordant.spec.method import (
    Convention,
    Definition,
    Identity,
    Line,
    Option,
    Quantity,
    Requirement,
)
from concordant.study.clogit_options import is_robust, require_valid
from concordant.study.design import design_matrix, term_names
from concordant.study.model import Study
from concordant.study.pairing import treatment_of

# Profile limits, subset tests and per-row values cost the witnesses many further fits.
SMALL_ROWS, SMALL_SUBJECTS, SMALL_TERMS = 2_000, 20_000, 12


def _traits(study: Study) -> set[str]:
    rows = len(study.label)
    subjects = rows if study.count is None else int(study.count.sum())
    if not study.formula.terms:
        return set()
    if rows > SMALL_ROWS or subjects > SMALL_SUBJECTS or len(term_names(study)) > SMALL_TERMS:
        return {Trait.WITH_TERMS}
    several = {Trait.SMALL_WITH_SEVERAL_TERMS} if len(study.formula.terms) > 1 else set()
    return {Trait.WITH_TERMS, Trait.SMALL, *several}


def _option_traits(study: Study, options: Mapping[str, Any]) -> set[str]:
    """Raises InputError if the options do not go with the study, or with each other."""
    require_valid(study, options["ties"], options["firth"])
    cases = np.bincount(study.stratum, study.label * (1 if study.count is None else study.count))
    small, robust, firth = Trait.SMALL in _traits(study), is_robust(study), options["firth"]
    held = {
        Trait.PROFILED: small and not robust,
        Trait.ROBUST: robust,
        Trait.CLUSTERED: study.cluster is not None,
        Trait.TIES_MATTER: options["ties"] == "exact"
        and (cases.max() > 1 or study.weights is not None),
        Trait.CONTRASTS: bool(options["contrasts"]),
        Trait.CURVES: bool(after_fit.curve_grids(study)),
        Trait.SMALL_AND_UNPENALISED: small and not firth,
        Trait.SMALL_WITH_LIKELIHOOD_RATIOS: small and not firth and not robust,
    }
    return {trait for trait in held if held[trait]}


def _settings(study: Study, traits: set[str]) -> dict[str, Any]:
    """Choose where the likelihood is probed, and which terms are tested as a subset."""
    if Trait.SMALL not in traits:
        return {}
    design = design_matrix(study)
    ranges = (float(column.max() - column.min()) or 1.0 for column in design.columns)
    # Coefficients of alternating sign that move the log odds by about 1/2 over each range.
    probe = [float(f"{(-1) ** place * 0.5 / spread:.2g}") for place, spread in enumerate(ranges)]
    if Trait.SMALL_WITH_SEVERAL_TERMS not in traits:
        return {"probe": probe}
    return {
        "probe": probe,
        "subset": list(design.names[design.term_of.index(design.term_of[-1]) :]),
    }


def _coding(study: Study) -> dict[str, Any]:
    """Mark two groups whose term is not one 0/1 column, as with ordered() or an empty level."""
    if not study.factors or treatment_of(study) is None:
        return {}
    (name,) = study.factors
    is_plain = len(term_names(study)) == 1 and name not in study.recipes
    return {} if is_plain else {"recoded": True}


def _tests(prefix: str, of: str, **fields: Any) -> tuple[Quantity, ...]:
    # A likelihood ratio is a difference of log-likelihoods, which may be far larger than it.
    lr = fields | {"difference_of": "null_loglik"}
    return (
        statistic(f"{prefix}wald", f"Wald statistic {of}", **fields),
        probability(f"{prefix}wald_p_value", "its p-value", **fields),
        statistic(f"{prefix}score", f"score statistic {of}", **fields),
        probability(f"{prefix}score_p_value", "its p-value", **fields),
        statistic(f"{prefix}lr", f"likelihood-ratio statistic {of}", **lr),
        probability(f"{prefix}lr_p_value", "its p-value", **lr),
    )


_ODDS: dict[str, Any] = {"per": "term", "error": "se"}

_PLAIN = (
    Requirement(
        "Maximises the exact conditional likelihood",
        (
            estimate("coef", "log odds ratio", "se", per="term", headline=True),
            Quantity("se", "its standard error", per="term", headline=True),
            statistic("loglik", "log-likelihood at the estimate (its supremum)"),
            statistic("null_loglik", "log-likelihood at zero"),
            statistic("minus_2_loglik", "-2 times the log-likelihood"),
            statistic("aic", "-2 loglik + 2 df"),
        ),
    ),
    Requirement(
        "Uses the right rows, strata and terms",
        (
            count("rows_used", "subjects in strata that hold both labels"),
            count("strata_used", "strata that hold both labels"),
            count("df", "rank of the design within those strata"),
        ),
    ),
    Requirement(
        "Gives odds ratios with Wald limits and tests",
        (
            ratio("odds_ratio", "exp(coef)", limits=CI, headline=True, **_ODDS),
            *limits(ratio, "ci_{}", "Wald limit of the odds ratio", headline=True, **_ODDS),
            *limits(ratio, "ci_{}_196", "limit with 1.96 for the normal quantile", **_ODDS),
            *limits(estimate, "coef_ci_{}", "Wald limit of coef", error="se", per="term"),
            statistic("z", "coef / se", per="term"),
            probability("p_value", "two-sided Wald p-value", per="term", headline=True),
        ),
    ),
    Requirement("Tests all terms together", _tests("", "of all terms", needs=Trait.WITH_TERMS)),
    Requirement(
        "Tests a subset of terms",
        _tests(
            "subset_",
            "of the formula's last term, given the others",
            needs=Trait.SMALL_WITH_SEVERAL_TERMS,
        ),
    ),
    Requirement(
        "Gives profile-likelihood limits",
        limits(
            ratio,
            "profile_ci_{}",
            "profile limit of the odds ratio",
            needs=Trait.PROFILED,
            **_ODDS,
        ),
    ),
    Requirement(
        "Evaluates the likelihood away from the estimate",
        (
            statistic("probe_loglik", "log-likelihood at a set probe value", needs=Trait.SMALL),
            Quantity(
                "probe_gradient",
                "its gradient there",
                per="term",
                kind="gradient",
                error="probe_information",
                needs=Trait.SMALL,
            ),
            Quantity(
                "probe_information", "the information's diagonal", per="term", needs=Trait.SMALL
            ),
        ),
    ),
    Requirement(
        "Gives fitted within-stratum probabilities",
        (
            statistic(
                "fitted",
                "the chance that a row's subject is a case, given its stratum's total",
                per="row",
                needs=Trait.SMALL,
            ),
        ),
    ),
    *after_fit.REQUIREMENTS,
)
_BY_NAME = {quantity.name: quantity for each in _PLAIN for quantity in each.quantities}
_FROM_COVARIANCE = [
    name
    for name in _BY_NAME
    if re.fullmatch(r"se|z|p_value|(coef_)?ci_.*|(subset_)?wald.*", name)
    or re.fullmatch(after_fit.FROM_COVARIANCE, name)
]
_STATA_SE, *_STATA = prefixed(map(_BY_NAME.__getitem__, _FROM_COVARIANCE), STATA, "with G/(G − 1)")
_ROBUST = (
    Quantity("naive_se", "the error from the information alone", per="term", needs=Trait.ROBUST),
    count("clusters", "clusters that add to the likelihood", needs=Trait.CLUSTERED),
    replace(_STATA_SE, needs=Trait.CLUSTERED, only_if_published=False, is_copy=False),
    *(replace(quantity, needs=Trait.CLUSTERED) for quantity in _STATA),
)
_APPROXIMATED = {
    ties: prefixed((*_BY_NAME.values(), *_ROBUST), f"{ties}_", f"with {ties.title()}'s ties")
    for ties in APPROXIMATIONS
}
_UNCHANGED = {"ties": "exact", "firth": False}
_ZERO_ONE: dict[str, Any] = {"recoded": None}  # see _coding


def _in_every_copy(renames: Mapping[str, str]) -> dict[str, str]:
    """Extend a convention to the prefixed quantities, so that it can be declared after theirs."""
    known = {quantity.name for quantity in (*_BY_NAME.values(), *_ROBUST)}
    return {
        ties + stata + given: ties + stata + meant
        for ties in ("", *(f"{each}_" for each in APPROXIMATIONS))
        for stata in ("", STATA)
        for given, meant in renames.items()
        if stata + meant in known
    }


DEFINITION = Definition(
    name="clogit",
    title="Conditional logistic regression",
    formula="L(β) = Π over strata of exp(Σ_cases βᵀx) / Σ_J exp(Σ_{j∈J} βᵀx_j), "
    "J running over the subsets with as many members as the stratum has cases",
    r_routine="survival::clogit(eps = 1e-11, iter.max = 30)",
    options=(
        Option(
            "ties",
            "the likelihood for strata with several cases",
            "exact",
            ("exact", *APPROXIMATIONS),
        ),
        Option("firth", "add Firth's penalty, which keeps estimates finite", False),
        *after_fit.OPTIONS,
    ),
    aliases=ALIASES,
    lines=(
        Line("odds ratio", "odds_ratio", CI, "p_value"),
        Line(
            "odds ratio",
            "contrast_odds_ratio",
            ("contrast_ci_low", "contrast_ci_high"),
            "contrast_p_value",
        ),
    ),
    requirements=(
        *_PLAIN,
        Requirement("Gives errors that are robust to clusters and sampling weights", _ROBUST),
        *(
            Requirement(f"Gives {ties.title()}'s values, under the prefix {ties}_", copies)
            for ties, copies in _APPROXIMATED.items()
        ),
    ),
    conventions=(
        replace(Z_196, renames=_in_every_copy(Z_196.renames)),
        Convention(
            "coef_limits",
            "limits on the log scale",
            _in_every_copy({"ci_low": "coef_ci_low", "ci_high": "coef_ci_high"}),
        ),
        Convention(
            "stata_clusters",
            "Stata's factor G/(G − 1) on the variance, for G clusters",
            _in_every_copy({name: STATA + name for name in _FROM_COVARIANCE}),
            needs=Trait.CLUSTERED,
        ),
        *(
            Convention(
                ties,
                f"{ties.title()}'s approximation to the likelihood",
                {each.name.removeprefix(f"{ties}_"): each.name for each in copies},
                needs=Trait.TIES_MATTER,
            )
            for ties, copies in _APPROXIMATED.items()
        ),
    ),
    identities=(
        *after_fit.IDENTITIES,
        Identity(
            "conditional score test = CMH",
            "score",
            "cmh.correlation if terms == 1 else cmh.statistic",
            under={"ties": "exact"},
        ),
        Identity(
            "conditional score test = McNemar",
            "score",
            "mcnemar.statistic",
            under={"ties": "exact"},
        ),
        Identity(
            "conditional MLE = n10/n01",
            "odds_ratio",
            "mcnemar.pairs_first_only / mcnemar.pairs_second_only",
            under=_UNCHANGED | _ZERO_ONE,
        ),
        Identity(
            "Firth's estimate = (n10 + ½)/(n01 + ½)",
            "odds_ratio",
            "(mcnemar.pairs_first_only + 0.5) / (mcnemar.pairs_second_only + 0.5) / clogit.df",
            only_if_finite=True,  # df is 1, or 0 where no pair is discordant
            under={"ties": "exact", "firth": True} | _ZERO_ONE,
        ),
        Identity(
            "variance = 1/n10 + 1/n01",
            "se",
            "sqrt(1 / mcnemar.pairs_first_only + 1 / mcnemar.pairs_second_only)",
            only_if_finite=True,
            under=_UNCHANGED | _ZERO_ONE,
        ),
        Identity(
            "pair fit = logistic regression on the differences",
            "coef",
            "clogit.logit_of_differences",
            from_r=True,
        ),
        Identity(
            "whole weights = repeated strata", "coef", "clogit.of_repeated_strata", from_r=True
        ),
        Identity(
            "with one case in each set, all ties agree", "coef", "clogit.of_exact_ties", from_r=True
        ),
        Identity(
            "score = n T² / (n − 1 + T²)",
            "score",
            "hotelling.pairs * hotelling.statistic / (hotelling.pairs - 1 + hotelling.statistic)",
            only_if_finite=True,
            under={"ties": "exact"},
        ),
    ),
)

METHOD = Method(
    DEFINITION,
    shapes.REGRESSION,
    order=10,
    traits=_traits,
    option_traits=_option_traits,
    settings=lambda study, traits: _settings(study, traits) | _coding(study),
    option_settings=after_fit.settings,
    labels=after_fit.labels,
    slow=True,
)
