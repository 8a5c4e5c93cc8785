"""Read one dataset into memory, with all that the runners will be asked about it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from concordant.errors import InputError
from concordant.methods.catalogue import Catalogue
from concordant.methods.method import Method
from concordant.plan.model import Dataset
from concordant.plan.requests import dataset_requests, with_conventions
from concordant.spec.declarations import Declared
from concordant.spec.description import Description
from concordant.spec.method import Request
from concordant.spec.outcome import Outcome
from concordant.study.describe import describe
from concordant.study.design import design_matrix
from concordant.study.files import read_frame
from concordant.study.model import Study
from concordant.study.read import read_study
from concordant.terms import find_term


@dataclass(frozen=True)
class LoadedDataset:
    """A dataset's contents. Built-in methods take the study, and a user's method the frame."""

    study: Study | None
    frame: Any
    description: Description
    requests: dict[str, Request]  # by method

    def data_for(self, method: Method) -> Any:
        return self.frame if method.user else self.study

    def for_conventions(
        self, catalogue: Catalogue, declared: Mapping[str, Collection[str]]
    ) -> "LoadedDataset":
        """Ask for whatever these conventions refer to as well."""
        requests = {
            name: with_conventions(request, catalogue[name], declared.get(name, ()))
            for name, request in self.requests.items()
        }
        return replace(self, requests=requests)


def load_dataset(dataset: Dataset, catalogue: Catalogue) -> LoadedDataset:
    """Read a dataset and decide what to ask of it. Raises InputError if it cannot be used."""
    source = dataset.source
    study = read_study(source) if source.formula or source.table else None
    requests = dataset_requests(dataset, study, catalogue)
    methods = [catalogue[name] for name in requests]
    frame: Any = read_frame(source) if any(method.user for method in methods) else None
    if study is None:
        table = replace(Description.of_table(*frame.shape), notes=frame.attrs.get("notes", ()))
        return LoadedDataset(None, frame, table, requests)
    if not dataset.in_corpus and all(method.shape.needs_variation for method in methods):
        _require_variation(study)
    description = replace(describe(study), options=_options_in_words(requests, catalogue))
    return LoadedDataset(study, frame, description, requests)


def _options_in_words(requests: Mapping[str, Request], catalogue: Catalogue) -> tuple[str, ...]:
    """Word each option that is not at its default, with the methods that take it."""
    takers: dict[str, list[str]] = {}
    for name, request in requests.items():
        for option in catalogue[name].definition.options:
            if (value := request.options[option.name]) != option.default:
                if isinstance(value, dict):
                    value = ", ".join(f"{label}: {text}" for label, text in value.items())
                words = option.name if value is True else f"{option.name} = {value}"
                takers.setdefault(words, []).append(name)
    return tuple(f"{words} ({', '.join(names)})" for words, names in takers.items())


def with_witness_terms(request: Request, outcomes: Iterable[Outcome]) -> Request:
    """Give a user's method the terms that its witnesses name, since only they can know them."""
    given = (value for outcome in outcomes for value in outcome.values.values())
    terms = (term for value in given if isinstance(value, dict) for term in value)
    return replace(request, terms=tuple(dict.fromkeys(terms)))


def with_study_terms(declared: Declared, requests: Mapping[str, Request]) -> Declared:
    """Spell the terms of a dataset's figures and answers as the study does."""

    def spelt(method: str, term: str) -> str:
        return find_term(term, requests[method].terms) if term and method in requests else term

    return replace(
        declared,
        published=tuple(replace(f, term=spelt(f.method, f.term)) for f in declared.published),
        expected={
            method: {
                quantity: {spelt(method, term): each for term, each in value.items()}
                if isinstance(value, dict)
                else value
                for quantity, value in values.items()
            }
            for method, values in declared.expected.items()
        },
    )


def _require_variation(study: Study) -> None:
    """Refuse a study in which no stratum compares anything, since a pass would then be empty."""
    strata = " and ".join(f"'{name}'" for name in study.formula.strata)
    mixed = study.strata_that_vary(study.response)
    if study.strata == study.rows:
        cause = f"every row has a stratum of its own; is {strata} the subject's id, not the set's?"
    elif not mixed.any():
        cause = f"no stratum of {strata} holds more than one value of the outcome"
    elif (columns := design_matrix(study).columns) and not any(
        (study.strata_that_vary(column) & mixed).any() for column in columns
    ):
        cause = (
            f"no predictor varies within a stratum of {strata} in which the outcome does; "
            "a variable that was matched on cannot be a predictor"
        )
    else:
        return
    raise InputError(f"nothing can be estimated or tested: {cause}")
