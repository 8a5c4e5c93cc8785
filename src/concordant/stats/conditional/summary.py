"""Write a fit as text."""

from typing import TYPE_CHECKING

import numpy as np

from concordant.stats import printing
from concordant.stats.printing import Summary, number, p_value, table

if TYPE_CHECKING:
    from concordant.stats.conditional.result import ClogitResult, IntervalMethod

_LIKELIHOODS = {
    "exact": "exact conditional likelihood",
    "efron": "Efron's approximation",
    "breslow": "Breslow's approximation",
}


def summarise(fit: "ClogitResult", level: float, method: "IntervalMethod") -> Summary:
    with np.errstate(over="ignore"):
        limits = np.exp(np.column_stack(fit.confidence_interval(level, method=method)))
    interval = f"{100 * level:g}% CI ({'Wald' if method == 'wald' else 'profile'})"
    terms = [["Term", "Odds ratio", interval, "Coefficient", "SE", "z", "p"]]
    for j, name in enumerate(fit.terms):
        span = printing.limits(*limits[j])
        rest = map(number, (fit.coef[j], fit.se[j], fit.z[j]))
        terms.append([name, number(fit.odds_ratio[j]), span, *rest, p_value(fit.p_value[j])])
    if found := fit.contrasts:
        with np.errstate(over="ignore"):
            limits = np.exp(found.conf_int(1 - level))
        for j, name in enumerate(found.names):
            span = " to ".join(map(number, limits[j])) + " (Wald)" * (method != "wald")
            rest = map(number, (found.effect[j], found.sd[j], found.tvalue[j]))
            ratio, p = number(found.odds_ratio[j]), p_value(found.pvalue[j])
            terms.append([f"Contrast {name}", ratio, span, *rest, p])
    named = {"Likelihood ratio": fit.lr_test, "Score": fit.score_test, "Wald": fit.wald_test}
    tests = [["Test of all terms", "Chi-squared", "df", "p"]] + [
        [name, number(test.statistic), str(test.df), p_value(test.pvalue)]
        for name, test in named.items()
    ]
    notes = [f"{term} {problem}." for term, problem in fit.problems.items()]
    notes += printing.left_out(fit.study.left_out)
    repeats = fit.study.stratum_count
    if unused := (fit.study.strata if repeats is None else int(repeats.sum())) - fit.strata_used:
        kind = "only cases or only controls" if fit.ties == "exact" else "no case, or one subject"
        notes.append(f"Strata with {kind}, which add nothing: {unused:,}.")
    if fit.study.weights is not None:
        notes.append(f"Weighted by {fit.study.role_columns['weights']}.")
    if fit.robust:
        over = f", over {fit.clusters:,} clusters" if fit.clusters else ""
        notes.append(f"The errors and the Wald test are robust{over}. The other two tests are not.")
    likelihood = _LIKELIHOODS[fit.ties] + (", with Firth's penalty" if fit.firth else "")
    heading = [
        f"Conditional logistic regression ({likelihood})",
        fit.study.formula.text,
        f"Subjects: {fit.nobs:,}   Strata: {fit.strata_used:,}   "
        f"Log-likelihood: {fit.llf:.3f}   AIC: {fit.aic:.3f}",
    ]
    return Summary.of(heading, table(terms), table(tests), notes)
