"""What a run will do: its datasets, its methods and its implementations."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from concordant.methods.catalogue import Catalogue, build_catalogue
from concordant.methods.method import UserMethod
from concordant.spec.declarations import Declared, Implementation, ReportFields
from concordant.spec.outcome import ORACLE_TIME_LIMIT
from concordant.spec.rules import Criteria
from concordant.study.source import Source


@dataclass(frozen=True)
class Dataset:
    """A file, how to read it, and what to ask of it."""

    name: str
    source: Source
    methods: tuple[str, ...] = ()  # none means all that apply
    level: float = 0.95
    declared: Declared = field(default_factory=Declared)
    builtin: bool = False
    options: dict[str, Any] = field(default_factory=dict)  # of its methods, where they are given
    listed: tuple[tuple[str, str], ...] = ()  # each method and quantity in a table of results
    in_corpus: bool = False  # it is a test case, so it may be one on which there is no answer


@dataclass(frozen=True)
class Config:
    """A config file, or the options of a command, after checking."""

    datasets: tuple[Dataset, ...]
    implementations: tuple[Implementation, ...] = ()
    user_methods: tuple[UserMethod, ...] = ()
    criteria: Criteria = field(default_factory=Criteria)
    report: ReportFields = field(default_factory=ReportFields)
    survey: bool = False
    r_time_limit: float = 600  # seconds for one method on one study
    oracle_time_limit: float = ORACLE_TIME_LIMIT
    selected: tuple[str, ...] = ()  # where the run is limited to some datasets
    passed_over: tuple[str, ...] = ()  # and the others

    @cached_property
    def catalogue(self) -> Catalogue:
        return build_catalogue(self.user_methods)

    @property
    def conventions(self) -> dict[str, list[str]]:
        """By method, the conventions that any implementation declares."""
        declared: dict[str, list[str]] = {}
        for implementation in self.implementations:
            for method, names in implementation.conventions.items():
                declared.setdefault(method, []).extend(names)
        return declared

    @property
    def r_packages(self) -> list[str]:
        """The R packages that the user's own methods attach."""
        return [package for method in self.user_methods for package in method.r_packages]
