"""Turn the arguments of `clogit` into a result and its warnings."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from concordant.errors import InputError
from concordant.stats.aliasing import inputs_of
from concordant.stats.conditional import firth as penalty
from concordant.stats.conditional import robust, tied
from concordant.stats.conditional.differences import Differences
from concordant.stats.conditional.estimate import Estimate, estimate
from concordant.stats.conditional.layout import arrange
from concordant.stats.conditional.rank import independent
from concordant.stats.conditional.result import ClogitResult, Status
from concordant.stats.warnings import (
    ConvergenceWarning,
    DegenerateDataWarning,
    NotEstimableWarning,
    ReadingWarning,
    SeparationWarning,
    StatisticalWarning,
    warn_caller,
)
from concordant.study.build import build_study
from concordant.study.clogit_options import Ties, is_robust, require_valid
from concordant.study.contrasts import read_contrasts
from concordant.study.design import design_matrix
from concordant.study.expression import Name
from concordant.study.frames import is_pandas, named_columns
from concordant.study.model import Formula, Study, Variable


def clogit(
    y: Any,
    X: Any = None,
    strata: Any = None,
    *,
    ties: Ties = "exact",
    firth: bool = False,
    contrasts: str | Sequence[str] | Mapping[str, str] | None = None,
    weights: Any = None,
    offset: Any = None,
    cluster: Any = None,
    subset: str | None = None,
    count: Any = None,
    stratum_count: Any = None,
    case: object = None,
    reference: Mapping[str, object] | None = None,
    missing: object = None,
    letter_case: Mapping[str, str] | None = None,
) -> ClogitResult:
    """Conditional logistic regression, like R's `survival::clogit(method = "exact")`.

    Call it as `clogit(formula, frame)`, `clogit(y, X, strata)` or `clogit(study)`. `count` repeats
    a row within its stratum, and `stratum_count` a whole stratum; each is a column's name with a
    formula, and one number per row with arrays. `case` is the label's value for a case,
    `reference` maps a factor to its reference level, and `missing` lists codes that mean missing,
    or maps columns to them. `letter_case` maps a column to "ignore" or "keep". `subset` goes with
    a formula, and says which rows to keep: "visit != 3 & age >= 18".

    `weights` are sampling weights, given as `count` is. `offset` and `cluster` go with arrays; a
    formula has `offset(log(t))` and `cluster(site)`. With clusters or fractional weights the errors
    are robust. `ties` may be "efron" or "breslow", as R's `method` may. `firth=True` adds Firth's
    penalty, under which the estimates are always finite. `contrasts` are sums of terms by name,
    such as {"both": "a + b + a:b"}, which the result has as `contrasts`, and its summary shows.

    A term that is constant within strata or collinear with earlier ones gets NaN. Under separation
    a coefficient is ±inf, or NaN if the data leave its sign open, where R gives a large number.
    Each comes with a warning, and the other terms are still estimated.

    See Breslow and Day (1980), Statistical Methods in Cancer Research, volume 1, chapter 7.

    >>> fit = clogit([1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 1], ["a", "a", "b", "b", "c", "c"])
    >>> print(fit.odds_ratio.round(6), round(fit.score_test.statistic, 4))
    [2.] 0.3333
    """
    roles = {"count": count, "stratum_count": stratum_count, "weights": weights}
    specials = {"offset": offset, "cluster": cluster}
    reading: dict[str, Any] = {
        "subset": subset,
        "case": case,
        "reference": reference,
        "missing": missing,
        "letter_case": letter_case,
    }
    if isinstance(y, Study):
        if any(each is not None for each in (X, strata, *(roles | specials | reading).values())):
            raise InputError("a study holds its own data; give nothing else but its options")
        study = y
    elif isinstance(y, str):
        if strata is not None:
            raise InputError("with a formula, name the strata in it: y ~ x + strata(set)")
        for name in (name for name, values in specials.items() if values is not None):
            raise InputError(f"with a formula, name the {name} in it: y ~ x + {name}(column) + ...")
        study = build_study(y, X, **roles, **reading)
    else:
        study = _from_arrays(y, X, strata, roles | specials, reading)
    require_valid(study, ties, firth)
    if contrasts is not None:
        read_contrasts(study, contrasts)  # a mistake in one is reported before the fit
    for note in () if study is y else study.notes:
        warn_caller(note, ReadingWarning)

    design = design_matrix(study)
    groups = arrange(study, design.columns, ties)
    if firth:
        fit = penalty.estimate(
            independent(Differences.of(groups, design.columns), inputs_of(study))
        )
    else:
        fit = estimate(study, groups, design.columns)
    if is_robust(study):
        fit = robust.with_sandwich(study, fit)
    coef, se, naive_se = np.full((3, len(design.names)), np.nan)
    scale = fit.likelihood.differences.scale[fit.finite]
    coef[fit.finite] = fit.likelihood.basis[fit.finite] @ fit.point.position * scale
    coef[list(fit.diverging)] = list(fit.diverging.values())
    naive_se[fit.finite] = np.sqrt((fit.naive_loadings(fit.finite) ** 2).sum(axis=1)) * scale
    se[:] = naive_se
    problems = list(_problems(fit, design.names, bool(groups)))
    if fit.sandwich is not None:
        se[fit.finite] = np.sqrt((fit.loadings(fit.finite) ** 2).sum(axis=1)) * scale
        for j in np.flatnonzero(se < robust.MIN_RATIO * naive_se):
            se[j] = np.nan
            text = "has no robust error: too few clusters or strata bear on it"
            problems.append((DegenerateDataWarning, design.names[j], text))
    for category in dict.fromkeys(category for category, _, _ in problems):
        message = "; ".join(f"{term} {text}" for of, term, text in problems if of is category)
        if category is SeparationWarning and fit.sandwich is None:
            message += "; Firth's penalty (firth=True, or --firth) gives finite estimates"
        warn_caller(message, category)

    constant = 0.0 if ties == "exact" else tied.constant(study)
    null = fit.likelihood.null if firth else fit.rank.likelihood.null
    return ClogitResult(
        terms=design.names,
        coef=coef,
        se=se,
        naive_se=naive_se,
        llf=float(fit.point.loglik) + constant if fit.converged else math.nan,
        llnull=float(null.loglik) + constant,
        df_model=len(fit.rank.kept),
        nobs=sum(group.subjects for group in groups),
        strata_used=sum(group.strata for group in groups),
        status=_status(fit),
        problems={term: text for _, term, text in problems},
        ties=ties,
        firth=bool(firth),
        study=study,
        _design=design,
        _fit=fit,
        _contrasts=contrasts,
    )


def _from_arrays(
    y: Any, X: Any, strata: Any, roles: dict[str, Any], reading: dict[str, Any]
) -> Study:
    """Build the study that `clogit(y, X, strata)` describes, by way of a formula."""
    if X is None or strata is None:
        raise InputError("clogit takes a formula and a frame, or the three arrays y, X and strata")
    if reading["subset"] is not None:
        raise InputError("the option 'subset' goes with a formula and a frame")
    if (named := named_columns(X)) is not None:
        frame = {str(name): named[name] for name in named}
    elif is_pandas(X) or hasattr(X, "to_arrow") or hasattr(X, "to_pylist"):  # one typed column
        name = getattr(X, "name", None)
        frame = {"x1" if name in (None, "") else str(name): X}
    else:
        try:
            matrix = np.asanyarray(X)
        except ValueError:
            raise InputError("the rows of X differ in length") from None
        if matrix.ndim not in (1, 2):
            raise InputError(f"X must have one row per subject, not the shape {matrix.shape}")
        columns = matrix.T if matrix.ndim == 2 else [matrix]
        frame = {f"x{j}": column for j, column in enumerate(columns, 1)}
    if not frame:
        raise InputError("X has no columns")
    predictors, names = list(frame), {}
    for role, values in {"y": y, "strata": strata, **roles}.items():
        if values is not None:
            names[role] = role
            while names[role] in frame:
                names[role] += "_"
            frame[names[role]] = values
    label, stratum = names.pop("y"), names.pop("strata")
    text = f"{label} ~ {' + '.join(predictors)} + strata({stratum})"
    specials = {role: names.pop(role) for role in ("offset", "cluster") if role in names}
    text += "".join(f" + {role}({name})" for role, name in specials.items())
    offset = specials.get("offset")
    formula = Formula(
        text,
        label,
        tuple((Variable(name),) for name in predictors),
        (stratum,),
        of_matrix=True,
        offsets=(Variable(f"offset({offset})", expression=Name(offset)),) if offset else (),
        cluster=specials.get("cluster"),
    )
    reading.update(names)
    return build_study(formula, frame, **reading)


def _problems(
    fit: Estimate, names: Sequence[str], informative: bool
) -> Iterator[tuple[type[StatisticalWarning], str, str]]:
    """Yield a warning class, the term and the reason, for each term with no finite estimate."""
    for j, name in enumerate(names):
        if j in fit.rank.partners:
            if partners := ", ".join(names[i] for i in fit.rank.partners[j]):
                cause = f"within strata it is collinear with {partners}"
            elif informative:
                cause = "it is constant within every stratum that holds a case and a control"
            else:
                cause = "no stratum holds both a case and a control"
            yield NotEstimableWarning, name, f"cannot be estimated: {cause}"
        elif j in fit.diverging:
            value = fit.diverging[j]
            kind = "quasi-complete" if fit.likelihood.differences.groups else "complete"
            estimated = "of undetermined sign" if math.isnan(value) else f"{value:+}"
            yield SeparationWarning, name, f"is not finite ({estimated}): {kind} separation"
        elif not fit.converged:
            yield ConvergenceWarning, name, "has no estimate: the fit did not converge"


def _status(fit: Estimate) -> Status:
    if not fit.converged:
        return "not_converged"
    return "infinite_estimate" if fit.diverging else "not_estimable" if fit.rank.partners else "ok"
