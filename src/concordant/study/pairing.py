"""Read `outcome ~ treatment + strata(pair)` as the paired methods' own form, with a label."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from concordant.errors import InputError
from concordant.study.model import Factor, Study, Variable
from concordant.study.scales import occurring
from concordant.study.wording import written


@dataclass(frozen=True)
class Treatment:
    """A sole predictor with two values. A difference is `first` minus `second`."""

    name: str
    is_first: NDArray[np.bool_]
    first: str  # the higher number, or the level that is not the reference
    second: str


def present_levels(study: Study, variable: Variable) -> Factor:
    """Return a factor without the levels that no row has. TRUE and FALSE are both kept."""
    factor = study.factors[variable.name]
    if factor.logical or variable.expression is None:
        return factor
    found = occurring(factor, slice(None))
    reference = factor.levels[factor.reference]
    return replace(
        found, reference=found.levels.index(reference) if reference in found.levels else 0
    )


def treatment_of(study: Study) -> Treatment | None:
    """Return the study's predictor, if it is the only one and has two values."""
    if [len(term) for term in study.formula.terms] != [1]:
        return None
    ((variable,),) = study.formula.terms
    if variable.name in study.factors:
        factor = present_levels(study, variable)
        if len(factor.levels) != 2:
            return None
        levels = factor.levels[1 - factor.reference], factor.levels[factor.reference]
        return Treatment(variable.column, factor.codes != factor.reference, *levels)
    values = study.numeric.get(variable.name)
    # The first rows settle a measurement without a pass over the whole column.
    if values is None or len({*values[:20].tolist()}) > 2:
        return None
    high, low = values.max(), values.min()
    is_high = values == high
    if high == low or not (is_high | (values == low)).all():
        return None
    return Treatment(variable.name, is_high, written(high), written(low))


def splits_pairs(study: Study, marks: NDArray[np.bool_]) -> bool:
    """Tell whether exactly one row is marked in each stratum that has two."""
    complete = np.bincount(study.stratum) == 2
    return bool((np.bincount(study.stratum, weights=marks)[complete] == 1).all())


def with_measured_predictor(study: Study) -> Study:
    """Return the study with a label that tells the members of a pair apart.

    If the response is the measurement, it changes places with the treatment. Otherwise the study
    comes back as it is.
    """
    treatment = treatment_of(study)
    if treatment is None or isinstance(study.response, Factor):
        if study.why_no_label:
            raise InputError(study.why_no_label)
        return study
    if not study.why_no_label:
        is_measured = not study.factors and splits_pairs(study, study.label)
        if is_measured or not splits_pairs(study, treatment.is_first):
            return study
    elif not splits_pairs(study, treatment.is_first) and len(np.unique(study.response)) == 2:
        raise InputError(study.why_no_label)  # such as cases and controls coded 1 and 2
    name = study.formula.label
    numeric, recipes = study.computed_response or ({name: study.response.astype(np.float64)}, {})
    outcome = study.formula.label_or_id(name) if recipes else Variable(name)
    return replace(
        study,
        formula=replace(study.formula, label=treatment.name, terms=((outcome,),)),
        response=treatment.is_first,
        why_no_label="",
        case_value=treatment.first,
        numeric=numeric,
        factors={},
        recipes=recipes,
        computed_response=None,
    )
