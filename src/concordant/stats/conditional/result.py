"""What `clogit` returns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from concordant.errors import InputError, unknown
from concordant.stats.classical.results import ChiSquared
from concordant.stats.classical.tails import Interval, normal_quantile
from concordant.stats.conditional import hypotheses, prediction, profile, refits, robust, tied
from concordant.stats.conditional.contrasts import ContrastResult, t_test
from concordant.stats.conditional.estimate import Estimate
from concordant.stats.conditional.hypotheses import TermTests
from concordant.stats.conditional.likelihood import Likelihood
from concordant.stats.conditional.summary import summarise
from concordant.stats.printing import Summary
from concordant.stats.warnings import ConvergenceWarning, warn_caller
from concordant.study.clogit_options import Ties
from concordant.study.design import Design
from concordant.study.model import Floats, Study
from concordant.study.new_rows import new_sets
from concordant.terms import find_term

if TYPE_CHECKING:
    import pandas as pd

Status = Literal["ok", "infinite_estimate", "not_estimable", "not_converged"]
IntervalMethod = Literal["wald", "profile"]


@dataclass(frozen=True)
class Evaluation:
    """The log-likelihood and its derivatives at given coefficients, in the order of `terms`."""

    loglik: float
    score: Floats
    information: Floats


@dataclass(frozen=True, eq=False)
class ClogitResult:
    """A fitted conditional logistic regression.

    `coef`, `se`, `z`, `p_value` and `confidence_interval()` give NumPy arrays. `params`, `bse`,
    `tvalues`, `pvalues`, `conf_int()` and `cov_params()` are labelled by term, as in statsmodels.
    `problems` says, by term, why a coefficient is not a finite number.

    If the fit is `robust`, so are its errors, covariance, Wald limits and Wald tests. Under `firth`
    the log-likelihoods, likelihood-ratio tests and profile limits are penalised.
    """

    terms: tuple[str, ...]
    coef: Floats
    se: Floats
    naive_se: Floats  # from the information alone; it is `se` unless the fit is robust
    llf: float  # the log-likelihood at the estimate; under separation, its supremum
    llnull: float  # the log-likelihood at zero coefficients
    df_model: int
    nobs: int  # subjects in strata that add to the likelihood
    strata_used: int
    status: Status
    problems: dict[str, str]
    ties: Ties
    firth: bool
    study: Study = field(repr=False)
    _design: Design = field(repr=False)
    _fit: Estimate = field(repr=False)
    _contrasts: Any = field(default=None, repr=False)

    @property
    def converged(self) -> bool:
        return self.status != "not_converged"

    @property
    def robust(self) -> bool:
        return self._fit.sandwich is not None

    @cached_property
    def clusters(self) -> int | None:
        """How many clusters have rows that add to the likelihood. None without cluster()."""
        if (cluster := self.study.cluster) is None:
            return None
        used = np.zeros(cluster.max() + 1, dtype=bool)
        for group in self._fit.rank.likelihood.differences.groups:
            used[cluster[group.rows]] = True
        return int(used.sum())

    def with_stata_factor(self) -> "ClogitResult":
        """Return the fit with its covariance times G/(G − 1), for G clusters, as in Stata."""
        if self.clusters is None:
            raise InputError("Stata's factor needs cluster() in the formula")
        inflation = (self.clusters / max(self.clusters - 1, 1)) ** 0.5
        fit = replace(self._fit, inflation=inflation)
        return replace(self, se=self.se * (inflation / self._fit.inflation), _fit=fit)

    @cached_property
    def stratum_scores(self) -> Floats:
        """Each stratum's part of the log-likelihood's gradient at the estimate: strata × terms.

        The rows follow the codes of `study.stratum`. A score includes the sampling weights, and is
        that of one copy of a counted stratum. It is NaN for a coefficient that is not finite.
        """
        differences, finite = self._fit.likelihood.differences, self._fit.finite
        columns = [block.take(finite, axis=0) for block in differences.as_written()]
        scores = np.full((self.study.strata, len(self.terms)), np.nan)
        scores[:, finite] = robust.stratum_scores(self.study, self._fit, columns, len(finite))
        scores /= differences.scale
        return scores

    @property
    def z(self) -> Floats:
        return self.coef / self.se

    @property
    def p_value(self) -> Floats:
        return 2 * ndtr(-np.abs(self.z))

    @property
    def odds_ratio(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(self.coef)

    @property
    def aic(self) -> float:
        return 2 * self.df_model - 2 * self.llf

    @property
    def bic(self) -> float:
        """R's BIC, whose n is the number of cases. `schwarz` takes any other n."""
        return self.schwarz(self.study.subjects @ self.study.label)

    def schwarz(self, n: float) -> float:
        """Return −2 loglik + df log(n). Stata's n is `nobs`, and PROC LOGISTIC's the subjects."""
        return self.df_model * math.log(max(n, 1)) - 2 * self.llf

    @property
    def prsquared(self) -> float:
        """McFadden's pseudo-R², which Stata prints."""
        return 1 - self.llf / self.llnull if self.llnull else math.nan

    @cached_property
    def concordance(self) -> prediction.Concordance:
        """R's concordance, with its error. It is NaN under separation."""
        if self.status not in ("ok", "not_estimable"):
            return prediction.Concordance(math.nan, math.nan)
        return prediction.concordance(self.study, self.coef)

    @property
    def wald_test(self) -> ChiSquared:
        return hypotheses.wald(self._fit, self._fit.rank.kept)

    @property
    def score_test(self) -> ChiSquared:
        whole = self._fit.rank.likelihood
        return hypotheses.score(whole, whole.null, self.df_model)

    @cached_property
    def lr_test(self) -> ChiSquared:
        whole = self._fit.likelihood if self.firth else self._fit.rank.likelihood
        return hypotheses.likelihood_ratio(self._fit, whole, whole.null, self.df_model)

    @cached_property
    def fitted(self) -> "Floats | pd.Series[float]":
        """Each row's probability of being a case, given the number of cases in its stratum.

        There is a value for every row of the data, and it is NaN where the row was left out. With
        pandas data it is a Series with their index, so `frame["p"] = fit.fitted` is safe.

        Under Efron's or Breslow's ties it is R's expected number of cases, which may pass 1.
        """
        return prediction.by_source_row(self.study.source_rows, self._chances, "fitted")

    @property
    def residuals(self) -> "Floats | pd.Series[float]":
        """Each row's label less `fitted`: R's martingale residuals, where R has them."""
        differences = self.study.label - self._chances
        return prediction.by_source_row(self.study.source_rows, differences, "residual")

    def predict(self, frame: Any = None) -> "Floats | pd.Series[float]":
        """Give each row's chance of being the case, or the choice, in a set that has one.

        The frame has the formula's predictors, offsets and strata, and is read with the fit's own
        knots and levels. A row that lacks a value gets NaN, and is no part of its set. Without a
        frame, these are the fit's own rows.
        """
        self._require_finite("predictions")
        rows = self.study if frame is None else new_sets(self.study, frame)
        chances = prediction.chances(rows, self.coef)
        if frame is not None:
            chances[prediction.undetermined(self.study, rows, self.coef)] = np.nan
        return prediction.by_source_row(rows.source_rows, chances, "predicted")

    def influence(self, *, standardised: bool = False) -> "pd.DataFrame":
        """Give R's dfbeta: about how much each coefficient falls if a stratum is left out.

        There is a row for each stratum, by its id. `standardised` divides by the standard errors.
        """
        import pandas as pd

        self._require_finite("measures of influence")
        if self.firth:
            raise InputError("influence is not defined here for a fit with Firth's penalty")
        fit, study = self._fit, self.study
        # In working coordinates, where the scores of nearly collinear columns do not cancel.
        scores = robust.stratum_scores(study, fit, fit.likelihood.blocks, len(fit.covariance_root))
        covariance = np.full((len(fit.covariance_root), len(self.terms)), np.nan)
        covariance[:, fit.finite] = fit.covariance_root @ fit.naive_loadings(fit.finite).T
        dfbeta = scores @ (covariance * fit.likelihood.differences.scale)
        dfbeta[:, np.isnan(self.coef)] = np.nan
        ids = pd.MultiIndex.from_arrays(list(study.stratum_ids), names=list(study.formula.strata))
        index = ids if ids.nlevels > 1 else ids.get_level_values(0)
        dfbeta /= self.se if standardised else 1
        return pd.DataFrame(dfbeta, index, list(self.terms), copy=False)

    def t_test(self, contrast: Any) -> ContrastResult:
        """Estimate and test sums of coefficients, like statsmodels' `t_test` or Stata's `lincom`.

        Give text such as "smoke + smoke:sexM", "a = b", "at(age = 60) - at(age = 40)" or
        "trend(dose)"; a list of such texts, or a dict of them by name; or a matrix of weights.
        """
        return t_test(self.study, self._fit, self.coef, contrast)

    @cached_property
    def contrasts(self) -> ContrastResult | None:
        """`t_test` of the contrasts that `clogit` was given."""
        return None if self._contrasts is None else self.t_test(self._contrasts)

    def wald_test_terms(self) -> dict[str, ChiSquared]:
        """Test each term of the formula, with all its columns, as SAS's type 3 table does."""
        term_of, kept = self._design.term_of, self._fit.rank.kept
        return {
            name: hypotheses.wald(self._fit, [j for j in kept if term_of[j] == position])
            for position, name in enumerate(self.study.formula.term_labels)
        }

    def compare_lr_test(self, other: "ClogitResult") -> ChiSquared:
        """Test the smaller of two nested fits to the same rows against the larger."""
        if not isinstance(other, ClogitResult):
            raise InputError(f"give another fit of clogit, not {type(other).__name__}")
        return refits.likelihood_ratio(self, other)

    def odds_ratio_table(self, alpha: float = 0.05) -> "pd.DataFrame":
        """Tabulate cases, controls, and crude and adjusted odds ratios with their limits.

        A crude odds ratio is from the matched fit of that term alone, on the same rows. The counts
        are of the subjects at a level, or with a 0/1 term's 1; for other terms, of all subjects.
        An `se` is that of the log odds ratio.
        """
        return refits.odds_ratio_table(self, alpha)

    def confidence_interval(
        self, level: float = 0.95, *, method: IntervalMethod = "wald", quantile: float | None = None
    ) -> Interval:
        """Return the coefficients' lower and upper confidence limits, as two arrays.

        `quantile=1.96` replaces the normal quantile. Profile limits exist under separation too,
        and are infinite on an open side.
        """
        quantile = normal_quantile(level, quantile=quantile)
        if method == "wald":
            return Interval(self.coef - quantile * self.se, self.coef + quantile * self.se)
        if method != "profile":
            raise InputError(unknown("method", method, ("wald", "profile")))
        if self.robust:
            raise InputError("profile limits take no account of clusters or fractional weights")
        found = np.full((len(self.terms), 2), np.nan)
        for j in self._fit.rank.kept if self.converged else ():
            found[j] = [
                profile.confidence_limit(
                    self.study, self._design.columns, self._fit, j, side, quantile
                )
                for side in (-1, 1)
            ]
            if np.isnan(found[j]).any():
                message = f"a profile limit of {self.terms[j]} did not converge"
                warn_caller(message, ConvergenceWarning)
        return Interval(*found.T)

    def test_terms(self, terms: str | Sequence[str]) -> TermTests:
        """Test that these coefficients are zero, given the others, like R's `anova` of two fits.

        A name is one of `terms`, or a term of the formula, which stands for all its columns.
        """
        known = {name: [j] for j, name in enumerate(self.terms)}
        for position, name in enumerate(self.study.formula.term_labels):
            columns = [j for j, of in enumerate(self._design.term_of) if of == position]
            known.setdefault(name, columns)
        given = [terms] if isinstance(terms, str) else terms
        names = [find_term(str(name), known) for name in given]
        if not names:
            raise InputError("name at least one term to test")
        for name in names:
            if name not in known:
                raise InputError(unknown("term", str(name), known))
        tested = sorted({j for name in names for j in known[name]})
        return hypotheses.test_terms(self.study, self._design.columns, self._fit, tested)

    def evaluate(self, params: ArrayLike | Mapping[str, float]) -> Evaluation:
        """Compute the likelihood, with no penalty, at coefficients given by name or in order."""
        scale = self._whole.differences.scale
        point = self._whole.at(self._coefficients(params) / scale)
        information = point.information / scale / scale[:, None]
        constant = 0.0 if self.ties == "exact" else tied.constant(self.study)
        return Evaluation(float(point.loglik) + constant, point.gradient / scale, information)

    def summary(self, alpha: float = 0.05, *, method: IntervalMethod | None = None) -> Summary:
        """Write the odds ratios with their limits, the three tests and any problems as text.

        The limits are Wald's unless the fit is penalised.
        """
        return summarise(self, 1 - alpha, method or ("profile" if self.firth else "wald"))

    @property
    def params(self) -> "pd.Series[float]":
        return self._series(self.coef)

    @property
    def bse(self) -> "pd.Series[float]":
        return self._series(self.se)

    @property
    def tvalues(self) -> "pd.Series[float]":
        return self._series(self.z)

    @property
    def pvalues(self) -> "pd.Series[float]":
        return self._series(self.p_value)

    def conf_int(
        self,
        alpha: float = 0.05,
        *,
        method: IntervalMethod = "wald",
        quantile: float | None = None,
        z: float | None = None,
    ) -> "pd.DataFrame":
        """Return `confidence_interval(1 - alpha)` as statsmodels does: by term, in columns 0 and 1.

        `z` is another name for `quantile`.
        """
        if z is not None and quantile is not None:
            raise InputError("'z' is another name for 'quantile'; give only one of them")
        quantile = quantile if z is None else z
        interval = self.confidence_interval(1 - alpha, method=method, quantile=quantile)
        return self._frame(np.column_stack(interval), (0, 1))

    def cov_params(self) -> "pd.DataFrame":
        """Return the covariance of the coefficients. It is NaN for those that are not finite."""
        finite = [j for j in self._fit.finite if not np.isnan(self.se[j])]
        loadings = self._fit.loadings(finite) * self._fit.likelihood.differences.scale[finite, None]
        covariance = np.full((len(self.terms), len(self.terms)), np.nan)
        covariance[np.ix_(finite, finite)] = loadings @ loadings.T
        return self._frame(covariance, self.terms)

    @cached_property
    def _chances(self) -> Floats:
        label = self.study.label.astype(float)
        if not self.converged:
            return label * np.nan
        return self._fit.likelihood.fitted(self._fit.point.position, label)

    def _require_finite(self, what: str) -> None:
        if self.status not in ("ok", "not_estimable"):
            causes = "; ".join(f"{term} {text}" for term, text in self.problems.items())
            raise InputError(f"there are no {what} without finite estimates: {causes}")

    @cached_property
    def _whole(self) -> Likelihood:
        """The likelihood of all rows and columns, including any that the fit set aside."""
        differences = self._fit.rank.likelihood.differences
        return Likelihood(differences, np.eye(len(self.terms)), differences.as_written())

    def _coefficients(self, params: ArrayLike | Mapping[str, float]) -> Floats:
        wanted = f"one finite coefficient for each of {', '.join(self.terms)}"
        try:
            if hasattr(params, "keys"):
                given = dict(cast(Mapping[str, float], params))
                named = {find_term(str(name), self.terms): given[name] for name in given}
                if len(named) < len(given):
                    raise KeyError("a term is named twice")
                params = [named.pop(term) for term in self.terms] + list(named.values())
            values = np.atleast_1d(np.asarray(params, dtype=float))
        except (KeyError, TypeError, ValueError):
            raise InputError(f"give {wanted}") from None
        if values.shape != self.coef.shape or not np.isfinite(values).all():
            raise InputError(f"give {wanted}, not {values.tolist()}")
        return values

    def _series(self, values: Floats) -> "pd.Series[float]":
        import pandas as pd

        from concordant.stats.conditional.labelled import TermSeries

        kind = (
            TermSeries if any("TRUE" in term or ":" in term for term in self.terms) else pd.Series
        )
        return kind(values, index=list(self.terms), copy=True)

    def _frame(self, values: Floats, columns: Sequence[str | int]) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(values, index=list(self.terms), columns=list(columns))
