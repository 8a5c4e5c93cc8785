"""A run's evidence and judgement, indexed in the ways that the outputs look at them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from concordant.judge.causes import Cause, causes
from concordant.judge.records import Change, Check, Judgement, Status
from concordant.spec.declarations import Implementation
from concordant.spec.evidence import DatasetEvidence, Evidence
from concordant.spec.method import OWN, Definition, Quantity

STATUSES: tuple[Status, ...] = ("pass", "fail", "reference_fault", "not_run")
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def witnessed(checks: Iterable[Check]) -> set[str]:
    """The quantities that a witness judged. An identity alone is not one."""
    return {c.quantity for c in checks if c.status != "not_run" and c.reference != "identity"}


def quantity_label(quantity: str, term: str) -> str:
    return f"{quantity}[{term}]" if term else quantity


@dataclass(frozen=True)
class JudgedRun:
    """A run's evidence and its judgement."""

    evidence: Evidence
    judgement: Judgement

    @cached_property
    def datasets(self) -> dict[str, DatasetEvidence]:
        """The user's studies first."""
        ordered = sorted(self.evidence.datasets, key=lambda d: d.declared.kind != "user")
        return {dataset.name: dataset for dataset in ordered}

    @cached_property
    def studies(self) -> list[DatasetEvidence]:
        """Those that stand in the way of a pass come first, since lists of them are cut short."""
        troubled = {c.dataset for c in self.checks if c.effect in ("fail", "incomplete")}
        own = (d for d in self.evidence.datasets if d.declared.kind == "user")
        return sorted(own, key=lambda study: study.name not in troubled)

    @cached_property
    def study_names(self) -> set[str]:
        return {study.name for study in self.studies}

    @cached_property
    def featured(self) -> list[DatasetEvidence]:
        return [d for d in self.evidence.datasets if d.declared.featured]

    @cached_property
    def supplied(self) -> list[str]:
        """The user's implementations that decide the verdict."""
        return [i.name for i in self.evidence.implementations if i.gating]

    @cached_property
    def implementations(self) -> dict[str, Implementation]:
        return {other.name: other for other in self.evidence.implementations}

    @cached_property
    def tables(self) -> list[str]:
        """Those of the supplied that are tables of results."""
        return [name for name in self.supplied if self.implementations[name].kind == "results"]

    @cached_property
    def plug_ins(self) -> list[str]:
        """Those of the supplied that are code for built-in methods: plug-ins and commands."""
        code = (name for name in self.supplied if name not in self.tables)
        return [name for name in code if not self.implementations[name].implied]

    @cached_property
    def has_corpus(self) -> bool:
        return any(d.declared.kind != "user" and not d.height for d in self.evidence.datasets)

    @property
    def is_whole(self) -> bool:
        """Whether all the built-in datasets were run, so that every method should have checks."""
        return self.has_corpus and not self.evidence.selected

    @property
    def leads_with_corpus(self) -> bool:
        """Whether the reader came for concordant's own results on the built-in datasets."""
        return self.has_corpus and not (self.studies or self.supplied or self.surveyed)

    @cached_property
    def asked(self) -> dict[str, set[str]]:
        """Method -> the quantities that some dataset called for."""
        asked: dict[str, set[str]] = {}
        for dataset in self.evidence.datasets:
            for method, request in dataset.requests.items():
                asked.setdefault(method, set()).update(request.quantities)
        return asked

    @cached_property
    def quantities(self) -> dict[str, dict[str, Quantity]]:
        return {name: method.quantities for name, method in self.methods.items()}

    @cached_property
    def gating(self) -> list[str]:
        return self.evidence.under_test

    @property
    def methods(self) -> dict[str, Definition]:
        return self.evidence.methods

    def methods_asked_of(self, name: str) -> list[Definition]:
        """Return the methods that one implementation could have given."""
        if name == OWN:
            return [method for method in self.methods.values() if method.owner == OWN]
        other = self.implementations[name]
        return [method for method in self.methods.values() if other.is_asked(method.name)]

    @cached_property
    def surveyed(self) -> list[str]:
        return [i.name for i in self.evidence.implementations if not i.gating]

    @cached_property
    def checks(self) -> list[Check]:
        """Those that bear on the verdict."""
        return [c for c in self.judgement.checks if c.implementation not in self.surveyed]

    @cached_property
    def causes(self) -> list[Cause]:
        """Of the failures that decide the verdict, gravest first."""
        return causes([check for check in self.checks if check.effect == "fail"], self.evidence)

    @cached_property
    def accepted_causes(self) -> list[Cause]:
        return causes([check for check in self.checks if check.effect == "accepted"], self.evidence)

    @cached_property
    def cells(self) -> dict[tuple[str, str], list[Check]]:
        return grouped(self.checks, lambda check: (check.dataset, check.method))

    @cached_property
    def numbers(self) -> dict[tuple[str, str, str, str], list[Check]]:
        return grouped(self.checks, lambda c: (c.dataset, c.method, c.quantity, c.term))

    @cached_property
    def by_method(self) -> dict[str, list[Check]]:
        return grouped(self.checks, lambda check: check.method)

    @cached_property
    def counts(self) -> dict[str, Counter[str]]:
        """Implementation -> status -> checks."""
        counts: dict[str, Counter[str]] = {n: Counter() for n in self.gating + self.surveyed}
        tally = Counter((check.implementation, check.status) for check in self.judgement.checks)
        for (name, status), count in tally.items():
            counts.setdefault(name, Counter())[status] = count
        return counts

    @cached_property
    def totals(self) -> dict[str, int]:
        tally = Counter(check.status for check in self.checks)
        return {status: tally[status] for status in STATUSES}

    @cached_property
    def changes(self) -> list[Change]:
        """Regressions first."""
        return sorted(self.judgement.changes, key=lambda change: change.kind == "newly passing")

    @property
    def r_label(self) -> str:
        return "R (recorded)" if self.evidence.r == "recorded" else "R"
