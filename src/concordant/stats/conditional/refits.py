"""What takes more than one fit: the likelihood ratio of two, and a table of crude odds ratios."""

import math
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from concordant.errors import InputError
from concordant.stats.classical.results import ChiSquared, chi_squared
from concordant.stats.conditional import hypotheses
from concordant.stats.conditional.differences import Differences
from concordant.stats.conditional.rank import centred_triangle
from concordant.stats.warnings import warn_caller
from concordant.study.design import offset_of
from concordant.study.design_columns import Columns
from concordant.study.model import Study

if TYPE_CHECKING:
    import pandas as pd

    from concordant.stats.conditional.result import ClogitResult

_OUTSIDE = 1e-7  # a column is in a model's span if it leaves less than this share


def likelihood_ratio(first: "ClogitResult", second: "ClogitResult") -> ChiSquared:
    """Test the smaller of two nested fits against the larger."""
    small, large = sorted((second, first), key=lambda fit: fit.df_model)
    if small.robust or large.robust:
        raise InputError(
            "a likelihood ratio takes no account of clusters or fractional weights; "
            "use the Wald test of test_terms or t_test"
        )
    if small.firth or large.firth:
        raise InputError("two fits have different penalties; use test_terms on the larger")
    if small.ties != large.ties:
        raise InputError(f"one fit has ties '{small.ties}', and the other '{large.ties}'")
    _require_same_rows(small.study, large.study)
    same_offset = _require_nested(small, large)
    df = large.df_model - small.df_model
    if not (small.converged and large.converged):
        return chi_squared(math.nan, df)
    if not same_offset:
        return chi_squared(2 * max(large.llf - small.llf, 0.0), df)
    return hypotheses.likelihood_ratio(large._fit, small._fit.likelihood, small._fit.point, df)


def _require_same_rows(a: Study, b: Study) -> None:
    def rows(study: Study) -> Any:
        source = study.source_rows
        return (np.arange(source.total) if source.index is None else source.index)[source.kept]

    # One frame may be the other's complete rows, so only labels or equal totals can be compared.
    sources = a.source_rows, b.source_rows
    labelled = [source.index is not None for source in sources]
    comparable = labelled[0] == labelled[1] and sources[0].total == sources[1].total
    if a.rows != b.rows or (comparable and not np.array_equal(rows(a), rows(b))):
        raise InputError(
            f"the fits use different rows ({a.rows:,} and {b.rows:,} of them); "
            "drop the rows that lack a value from both"
        )
    same = {
        "cases": np.array_equal(a.label, b.label),
        "strata": a.strata == b.strata and not a.varies(b.stratum).any(),
        "counts or weights": a.roles.keys() == b.roles.keys()
        and all(np.array_equal(a.roles[role], b.roles[role]) for role in a.roles),
    }
    for what in (what for what in same if not same[what]):
        raise InputError(f"the fits have different {what}")


def _require_nested(small: "ClogitResult", large: "ClogitResult") -> bool:
    """Raise InputError unless the larger model holds the smaller. Say if their offsets agree."""
    study, groups = large.study, large._fit.rank.likelihood.differences.groups
    if not groups:
        return True
    ours, theirs = (
        np.zeros(study.rows) if o is None else o for o in map(offset_of, (small.study, study))
    )
    outer = large._design.columns.take(large._fit.rank.kept)
    places = {large.terms[j]: at for at, j in enumerate(large._fit.rank.kept)}

    def is_held(j: int) -> bool:
        at = places.get(small.terms[j])
        return at is not None and np.array_equal(small._design.columns[j], outer[at])

    others = [j for j in small._fit.rank.kept if not is_held(j)]
    if not others and np.array_equal(ours, theirs):
        return True
    inner = small._design.columns.take(others)
    columns = outer.followed_by(inner).followed_by(Columns.of([ours - theirs]))
    differences = Differences.of(groups, columns)
    triangle = centred_triangle(differences)[:, len(outer) :]
    left, lengths = (np.linalg.norm(part, axis=0) for part in (triangle[len(outer) :], triangle))
    names = [*(small.terms[j] for j in others), "the offset"]
    for j in np.flatnonzero(left > _OUTSIDE * lengths):
        raise InputError(f"the fits are not nested: the larger model does not hold {names[j]}")
    return not differences.spread[-1]


def odds_ratio_table(fit: "ClogitResult", alpha: float) -> "pd.DataFrame":
    """Tabulate each term's cases and controls, with its odds ratio alone and in the whole model."""
    import pandas as pd

    from concordant.stats.conditional.api import clogit

    study, design = fit.study, fit._design
    adjusted, rows = _ratios(fit, alpha), {}

    subjects = study.subjects * np.array([study.label, ~study.label])

    def counts(holds: Any, among: Any = slice(None)) -> list[int]:
        return [int(side[among] @ holds) for side in subjects]

    for position, term in enumerate(study.formula.terms):
        crude: dict[str, list[float]] = {}
        if len(term) == 1:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                crude = _ratios(
                    clogit(study.with_terms([term]), ties=fit.ties, firth=fit.firth), alpha
                )
            for each in caught:
                warn_caller(f"in its crude fit, {each.message}", each.category)
            if (factor := study.factors.get(term[0].name)) and term[0].name not in study.recipes:
                name = f"{term[0].name}{factor.levels[factor.reference]} (reference)"
                rows[name] = [
                    *counts(factor.codes == factor.reference),
                    *[1, np.nan, np.nan, np.nan] * 2,
                ]
        for j in (j for j, of in enumerate(design.term_of) if of == position):
            name, (among, values) = design.names[j], design.columns.stored(j)
            is_flag = ((values == 0) | (values == 1)).all()
            own = counts(values == 1, among) if is_flag else subjects.sum(axis=1).tolist()
            rows[name] = [*own, *crude.get(name, [np.nan] * 4), *adjusted[name]]
    ratios = [
        f"{a}_{b}" for a in ("crude", "adjusted") for b in ("odds_ratio", "ci_low", "ci_high", "se")
    ]
    return pd.DataFrame.from_dict(rows, "index", columns=["cases", "controls", *ratios])


@np.errstate(over="ignore")
def _ratios(fit: "ClogitResult", alpha: float) -> dict[str, list[float]]:
    limits = fit.confidence_interval(1 - alpha, method="profile" if fit.firth else "wald")
    return dict(
        zip(
            fit.terms, np.column_stack([*np.exp([fit.coef, *limits]), fit.se]).tolist(), strict=True
        )
    )
