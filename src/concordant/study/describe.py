"""Say how a study was understood."""

import numpy as np

from concordant.spec.description import Description
from concordant.study.model import Floats, Study
from concordant.study.pairing import treatment_of


def describe(study: Study) -> Description:
    """Summarise a study's design and size. Without a label it has no cases."""
    sizes = np.bincount(study.stratum, weights=study.count).astype(np.float64)
    repeats = np.ones(study.strata) if study.stratum_count is None else study.stratum_count
    if study.why_no_label:
        cases, informative = np.zeros(study.strata), study.strata_that_vary(study.response)
        design = f"strata of {_span(sizes, '{:,.0f}')}"
        if sizes.max() == 2 and (treatment := treatment_of(study)):
            design = f"pairs, as {treatment.name} {treatment.first} minus {treatment.second}"
    else:
        case_counts = study.label if study.count is None else study.count * study.label
        cases = np.bincount(study.stratum, weights=case_counts).astype(np.float64)
        informative = (cases > 0) & (cases < sizes)
        design = _design(sizes, cases, bool(informative.any()))
    return Description(
        formula=study.formula.text,
        design=design,
        rows=study.rows,
        subjects=int(sizes @ repeats),
        cases=int(cases @ repeats),
        strata=int(repeats.sum()),
        informative_strata=int(repeats[informative].sum()),
        informative_subjects=int(sizes[informative] @ repeats[informative]),
        case_value=study.case_value,
        reference_levels={
            variable.column: factor.levels[factor.reference]
            for variable in study.formula.variables
            if (factor := study.factors.get(variable.name)) and variable.name not in study.recipes
        },
        left_out=dict(study.left_out),
        subset=study.formula.subset.text if study.formula.subset else "",
        rewritten=dict(study.formula.rewritten),
        role_columns=dict(study.role_columns),
        notes=study.notes,
        has_label=not study.why_no_label,
    )


def _design(sizes: Floats, cases: Floats, informative: bool) -> str:
    if sizes.max() == 2:
        design = "1:1 pairs" if (cases[sizes == 2] == 1).all() else "pairs"
        return design + (", some incomplete" if sizes.min() == 1 else "")
    if not informative:
        return "no stratum holds both labels"
    both = (cases > 0) & (cases < sizes)
    sizes, cases = sizes[both], cases[both]
    if cases.max() > 1:
        return f"{_span(cases, '{:,.0f}')} cases of {_span(sizes, '{:,.0f}')}"
    return f"{_span(sizes - 1, '1:{:,.0f}')} sets"


def _span(values: Floats, template: str) -> str:
    return " to ".join(template.format(end) for end in sorted({values.min(), values.max()}))
