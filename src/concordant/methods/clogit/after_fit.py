"""The quantities that follow from a fit: contrasts, curves, printouts, diagnostics and tables."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from concordant.errors import InputError
from concordant.methods.clogit.traits import Trait
from concordant.methods.quantities import count, estimate, limits, probability, ratio, statistic
from concordant.spec.method import Identity, Option, Quantity, Requirement
from concordant.study.contrasts import Contrast, at_settings, independent, read_contrasts
from concordant.study.design import term_names
from concordant.study.expression import Call, Name, printed, walk
from concordant.study.model import Study, Variable

MAX_CURVES, MAX_CURVE_STEPS = 4, 30

OPTIONS = (
    Option(
        "contrasts",
        'a named sum of terms, such as "both=a + b + a:b"',
        {},
        examples=("{first} + {last}", "{first} - 0.5 * {last}", "-3 * {last}"),
        each="contrast",
        adds=True,
    ),
    Option(
        "diagnostics", "also validate fit statistics, residuals and influence", False, adds=True
    ),
)


def _on_request(text: str, needs: str, *quantities: Quantity) -> Requirement:
    """Declare quantities that are asked for together, under `diagnostics` or if one is printed."""
    fields: dict[str, Any] = {"needs": needs, "only_if_published": True, "asked_by": "diagnostics"}
    return Requirement(text, tuple(replace(quantity, **fields) for quantity in quantities))


_CONTRAST: dict[str, Any] = {"per": "contrast", "needs": Trait.CONTRASTS}
_CONTRAST_ODDS = _CONTRAST | {"error": "contrast_se", "headline": True}
_POINT: dict[str, Any] = {"per": "point", "needs": Trait.CURVES}
_LR: dict[str, Any] = {"per": "effect", "difference_of": "null_loglik"}
_CRUDE: dict[str, Any] = {"per": "term", "error": "crude_se"}

REQUIREMENTS = (
    Requirement(
        "Estimates and tests contrasts",
        (
            estimate("contrast", "a sum of coefficients", "contrast_se", **_CONTRAST),
            Quantity("contrast_se", "its standard error", **_CONTRAST),
            ratio(
                "contrast_odds_ratio",
                "exp(contrast)",
                limits=("contrast_ci_low", "contrast_ci_high"),
                **_CONTRAST_ODDS,
            ),
            *limits(ratio, "contrast_ci_{}", "Wald limit of that odds ratio", **_CONTRAST_ODDS),
            probability("contrast_p_value", "two-sided Wald p-value", headline=True, **_CONTRAST),
            statistic(
                "contrasts_wald", "Wald statistic of all the contrasts", needs=Trait.CONTRASTS
            ),
            probability("contrasts_wald_p_value", "its p-value", needs=Trait.CONTRASTS),
        ),
    ),
    Requirement(
        "Evaluates a spline at new values",
        (
            ratio(
                "curve",
                "odds ratio against a middle value",
                limits=("curve_ci_low", "curve_ci_high"),
                **_POINT,
            ),
            *limits(ratio, "curve_ci_{}", "Wald limit of the curve", **_POINT),
        ),
    ),
    _on_request(
        "Gives the Wald statistics that SAS and Stata print",
        Trait.WITH_TERMS,
        statistic("wald_chi_squared", "z²", per="term"),
        ratio("odds_ratio_se", "odds_ratio × se", per="term", error="se"),
        ratio("inverse_odds_ratio", "exp(−coef)", per="term", error="se"),
        statistic("effect_wald", "Wald statistic of all a formula term's columns", per="effect"),
        probability("effect_wald_p_value", "its p-value", per="effect"),
        count("effect_df", "its degrees of freedom", per="effect"),
    ),
    _on_request(
        "Gives measures of fit",
        Trait.WITH_TERMS,
        count("subjects", "subjects, in all strata"),
        count("cases", "cases, in all strata"),
        statistic("null_minus_2_loglik", "-2 times the log-likelihood at zero"),
        statistic("bic", "-2 loglik + df log(cases), as in R and PROC PHREG"),
        statistic("sc", "-2 loglik + df log(subjects), as in PROC LOGISTIC"),
        statistic("bic_stata", "-2 loglik + df log(rows_used), as in Stata"),
        statistic("pseudo_r_squared", "McFadden's 1 − loglik / null_loglik, as in Stata"),
        statistic("r_squared", "Cox and Snell's 1 − exp(−lr / subjects)"),
        statistic("max_r_squared", "its largest possible value"),
        statistic("rescaled_r_squared", "r_squared / max_r_squared"),
    ),
    _on_request(
        "Ranks cases above their controls",
        Trait.WITH_TERMS,
        statistic("concordance", "share of a stratum's case-control pairs that are ranked rightly"),
        statistic("concordance_se", "its infinitesimal-jackknife error"),
    ),
    _on_request(
        "Predicts, and gives residuals",
        Trait.SMALL,
        statistic("predicted", "a subject's chance of being its stratum's one case", per="row"),
        statistic("residual", "label − fitted", per="row"),
    ),
    _on_request(
        "Measures each stratum's influence",
        Trait.SMALL_AND_UNPENALISED,
        statistic("displacement", "dfbetaᵀ × information × dfbeta of a row's stratum", per="row"),
        estimate("dfbeta_min", "the lowest dfbeta of a stratum", "se", per="term"),
        estimate("dfbeta_max", "the highest dfbeta of a stratum", "se", per="term"),
    ),
    _on_request(
        "Tabulates cases, controls and crude odds ratios",
        Trait.SMALL_AND_UNPENALISED,
        count("term_cases", "cases with a 0/1 term's 1, or else all cases", per="term"),
        count("term_controls", "the same for controls", per="term"),
        Quantity("crude_se", "the error of the crude log odds ratio", per="term"),
        ratio(
            "crude_odds_ratio", "odds ratio with no other term; none in an interaction", **_CRUDE
        ),
        *limits(ratio, "crude_ci_{}", "Wald limit of the crude odds ratio", **_CRUDE),
    ),
    _on_request(
        "Compares nested fits",
        Trait.SMALL_WITH_LIKELIHOOD_RATIOS,
        statistic("sequential_lr", "likelihood ratio of a formula term, given those before", **_LR),
        probability("sequential_lr_p_value", "its p-value", **_LR),
    ),
)
# Those that change with the covariance, and so with Stata's factor for clusters.
FROM_COVARIANCE = r"(contrasts?|curve|effect|odds_ratio)_(se|ci_.*|p_value|wald.*)"

IDENTITIES = (
    Identity(
        "pseudo-R² = lr / (−2 null loglik)",
        "pseudo_r_squared",
        "clogit.lr / (0 - 2 * clogit.null_loglik)",
        only_if_finite=True,
    ),
    Identity(
        "concordance of pairs = ½ + |n10 − n01| / 2n",
        "concordance",
        "0.5 + sqrt((mcnemar.pairs_first_only - mcnemar.pairs_second_only) ** 2)"
        " / (2 * clogit.strata_used) + 0 * clogit.wald",
        only_if_finite=True,  # and so the estimate is
        under={"ties": "exact"},
    ),
    Identity(
        "a lone term's crude odds ratio is its adjusted one",
        "crude_odds_ratio",
        "clogit.odds_ratio if terms == 1 else 0 / 0",
        only_if_finite=True,
    ),
)


def settings(study: Study, options: Mapping[str, Any]) -> dict[str, Any]:
    """Give the weights of contrasts and curves, and the parts from which R makes its own."""
    found: dict[str, Any] = {}
    if options["contrasts"]:
        contrasts = read_contrasts(study, options["contrasts"])
        for name in (name for name, each in contrasts.items() if each.null):
            raise InputError(f"the contrast '{name}' is tested against 0, so it takes no constant")
        weights = np.array([each.weights for each in contrasts.values()])
        found["contrast_weights"] = dict(zip(contrasts, weights.tolist(), strict=True))
        found["independent_contrasts"] = [list(contrasts)[row] for row in independent(weights)]
        found["contrast_parts"] = {name: _parts(study, each) for name, each in contrasts.items()}
    for column, (terms, values) in curve_grids(study).items():
        middle, zero = values[len(values) // 2], np.zeros(len(term_names(study)))
        for value in values:
            point = at_settings(study, [(1, {column: value}), (-1, {column: middle})], terms, zero)
            found.setdefault("curve_weights", {})[f"{column} = {value}"] = point.weights.tolist()
        parts = {"values": values, "middle": middle, "columns": _places(study, point)}
        found.setdefault("curve_parts", {})[column] = parts
    return found


def labels(study: Study, options: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    """Name what the quantities that are not by term are given for."""
    return {
        "effect": study.formula.term_labels,
        "contrast": tuple(options["contrasts"]),
        "point": tuple(options.get("curve_weights", ())),
    }


def _parts(study: Study, contrast: Contrast) -> dict[str, Any]:
    parts: dict[str, Any] = {"weights": contrast.stated.tolist()}
    if contrast.settings:
        parts["multiples"] = [multiple for multiple, _ in contrast.settings]
        parts["at"] = {
            name: [each[name] for _, each in contrast.settings] for name in contrast.settings[0][1]
        }
        parts["columns"] = _places(study, contrast)
    return parts


def _places(study: Study, contrast: Contrast) -> list[int]:
    """Number from 1 the columns that R must evaluate at new values. None, if it cannot."""
    changed = contrast.settings[0][1].keys()
    if any(_shifts_in_r(study, v) for v in study.formula.variables if changed & set(v.columns)):
        return []
    return [column + 1 for column in contrast.columns]


def _shifts_in_r(study: Study, variable: Variable) -> bool:
    """R keeps a whole variable's knots for new rows, but takes a median, say, afresh."""
    calls = [node for node in walk(variable.expression or Name("")) if isinstance(node, Call)]
    return any(
        printed(call, code=True) in study.learnt
        and not call.function.endswith(("factor", "ordered", "relevel", "interaction"))
        and not (call is variable.expression and call.function in ("ns", "bs", "poly", "scale"))
        for call in calls
    )


def curve_grids(study: Study) -> dict[str, tuple[list[int], list[str]]]:
    """For each column with a spline: the terms of it alone, and round values to draw it at."""
    grids = {}
    for variable in (term[0] for term in study.formula.terms if len(term) == 1):
        call = variable.expression
        if not (isinstance(call, Call) and call.function in ("ns", "bs")):
            continue
        column = call.arguments[0]
        if isinstance(column, Name) and variable.columns == [column.name]:
            terms = {
                position: term
                for position, term in enumerate(study.formula.terms)
                if all(each.columns == [column.name] for each in term)
            }
            # A factor or a logarithm of it may have no value between those of the data.
            if all(len(term) == 1 and _is_smooth(term[0]) for term in terms.values()):
                _, (low, high) = study.learnt[printed(call, code=True)]
                grids[column.name] = list(terms), _round_values(low, high)
    return dict(list(grids.items())[:MAX_CURVES])


def _is_smooth(variable: Variable) -> bool:
    call = variable.expression
    return call is None or (isinstance(call, Call) and call.function in ("ns", "bs", "poly"))


def _round_values(low: float, high: float) -> list[str]:
    rough = (high - low) / MAX_CURVE_STEPS
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    steps = range(math.ceil(low / step), math.floor(high / step) + 1)
    return list(dict.fromkeys(f"{n * step:.15g}" for n in steps))
