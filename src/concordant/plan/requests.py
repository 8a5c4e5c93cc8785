"""Decide what to ask of a study: the methods that apply, and their quantities."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from concordant.errors import InputError
from concordant.methods.catalogue import Catalogue, find_method
from concordant.methods.method import Method
from concordant.methods.shapes import ONLY_IF_NAMED
from concordant.plan.model import Dataset
from concordant.spec.method import Request
from concordant.study.design import term_names
from concordant.study.model import Study


def dataset_requests(
    dataset: Dataset, study: Study | None, catalogue: Catalogue
) -> dict[str, Request]:
    """Make a request for each method that the dataset names or, if none, for each that applies."""
    named = [find_method(catalogue, name).name for name in dataset.methods]
    requests, obstacles, unasked = {}, [], []
    for name, method in catalogue.items():
        printed = {f.quantity for f in dataset.declared.published if f.method == name}
        if name not in named and (named or method.user):
            continue
        if method.user:
            requests[name] = Request(tuple(method.quantities), dataset.level)
            continue
        if study is None:
            raise InputError(f"{name} needs a formula")
        try:
            traits = traits_of(method, study)
        except InputError as obstacle:
            if named:
                raise InputError(f"{name} does not apply: {obstacle}") from None
            obstacles.append(obstacle)
            continue
        if named or printed or ONLY_IF_NAMED not in traits:
            printed |= {quantity for of, quantity in dataset.listed if of == name}
            requests[name] = _request(
                method, study, traits, dataset.level, dataset.options, printed
            )
        else:
            unasked.append(name)
    if not requests:
        raise InputError(_why_no_method(study, obstacles, unasked))
    taken = {option.name for name in requests for option in catalogue[name].definition.options}
    for option in dataset.options.keys() - taken:
        raise InputError(f"{option} is not an option of {', '.join(requests)}")
    return requests


def _why_no_method(study: Study | None, obstacles: list[InputError], unasked: list[str]) -> str:
    """Give the obstacle to mend: that of the first method, which takes the most kinds of study."""
    why = str(obstacles[0]) if obstacles else "no method applies to this study"
    if study is not None and study.why_no_label and study.extras:
        return f"the methods that take {' and '.join(study.extras)} need a label: {why}"
    if unasked:
        return f"{why}; or, if each value is a level, name a method: {', '.join(unasked)}"
    return why


def request_for(method: Method, study: Study, options: Mapping[str, Any] | None = None) -> Request:
    """Make the request for one method. Raises InputError if the method does not apply."""
    return _request(method, study, traits_of(method, study), Dataset.level, options or {}, ())


def with_conventions(request: Request, method: Method, declared: Collection[str]) -> Request:
    """Add the quantities that are asked for only where a convention that needs them is declared."""
    asked = dict.fromkeys(request.quantities)
    for name, renames in request.conventions.items():
        if name in declared:
            asked |= {renames[given]: None for given in asked if given in renames}
    return replace(request, quantities=tuple(name for name in method.quantities if name in asked))


def traits_of(method: Method, study: Study) -> set[str]:
    """Return the study's traits. Raises InputError, with the reason, if the method cannot apply."""
    method.shape.require(study)
    study.require_only(*method.shape.extras)
    return method.traits(study)


def _request(
    method: Method,
    study: Study,
    traits: set[str],
    level: float,
    options: Mapping[str, Any],
    printed: Collection[str],
) -> Request:
    definition = method.definition
    chosen = {
        option.name: options.get(option.name, option.default) for option in definition.options
    }
    for name, value in chosen.items():
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"{name} must be a finite number, not {value}")
    traits = traits | method.option_traits(study, chosen)
    held, printed = traits | {""}, set(printed)
    for group in (requirement.quantities for requirement in definition.requirements):
        if any(q.asked_by and (q.name in printed or chosen[q.asked_by]) for q in group):
            printed |= {quantity.name for quantity in group}
    quantities = [
        quantity
        for quantity in definition.quantities.values()
        if quantity.needs in held and (quantity.name in printed or not quantity.only_if_published)
        if quantity.per != "term" or study.formula.terms
    ]
    chosen |= method.settings(study, traits) | method.option_settings(study, chosen)
    kinds = {quantity.per for quantity in quantities}
    return Request(
        quantities=tuple(quantity.name for quantity in quantities),
        level=level,
        terms=tuple(term_names(study)) if any(q.per == "term" for q in quantities) else (),
        options=chosen,
        labels={per: each for per, each in method.labels(study, chosen).items() if per in kinds},
        conventions={
            convention.name: convention.renames if convention.needs in held else {}
            for convention in definition.conventions
        },
    )
