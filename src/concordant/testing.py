"""The corpus as tests in your own pytest suite. Built-in methods need no R here.

from concordant.testing import corpus_test
from my_library import mcnemar

test_mcnemar = corpus_test(mcnemar, conventions=["continuity"])
"""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import pytest

from concordant.cli.environment import default_directory
from concordant.errors import InputError
from concordant.judge.compare import compare
from concordant.judge.coverage import coverage_of, thin_spots
from concordant.judge.diagnosis import Setting, diagnose
from concordant.judge.known import covers, excused, fixed
from concordant.judge.records import Check
from concordant.judge.witnesses import Standard, Witnesses
from concordant.ladder.climb import climb, rung_setting, with_ladder_timeout
from concordant.ladder.in_process import time_limited
from concordant.ladder.rungs import rungs_of
from concordant.methods.catalogue import Catalogue, build_catalogue, find_method
from concordant.methods.method import Method
from concordant.plan.config import check_names, read_config
from concordant.plan.corpus import builtin_datasets, corpus_datasets
from concordant.plan.known_failures import read_known_failures
from concordant.plan.loading import (
    LoadedDataset,
    load_dataset,
    with_study_terms,
    with_witness_terms,
)
from concordant.plan.model import Config, Dataset
from concordant.plan.requests import with_conventions
from concordant.runners.builtin import run_oracle
from concordant.runners.dispatch import NO_R, open_user_oracle
from concordant.runners.external import open_implementation
from concordant.runners.external.function import run_function
from concordant.runners.planted import answers_of_faults
from concordant.runners.r.probe import r_home
from concordant.spec.declarations import Deviation, Implementation, KnownCause
from concordant.spec.evidence import DatasetEvidence
from concordant.spec.method import Request
from concordant.spec.outcome import Outcome
from concordant.spec.rules import Criteria, Rules

__all__ = ["Deviation", "corpus_test"]

_MAX_LINES = 12
_Subject = Callable[..., Any] | str | os.PathLike[str]


def corpus_test(
    implementation: _Subject,
    method: str | None = None,
    *,
    conventions: Sequence[str] = (),
    digits: float | Mapping[str, float] | None = None,
    deviations: Sequence[Deviation] = (),
    known_failures: str | os.PathLike[str] | None = None,
    corpus: Sequence[str | os.PathLike[str]] = (),
    builtin: bool = True,
    ladder_seconds: float = Implementation.ladder_seconds,
    config: str | os.PathLike[str] | None = None,
) -> Callable[..., None]:
    """Return a test with one case for each dataset to which `method` applies. Name it `test_...`.

    `implementation` is a function with a plug-in's signature, whose name is the default `method`,
    or the path of a plug-in file, which is then run in a process of its own. `corpus` lists
    further folders of datasets. `config` adds a config's datasets, its criterion for `digits`, and
    its methods of the user's own, which are judged against R. `digits` may be a dict by quantity.
    `known_failures` is the file that `concordant accept` wrote. The last case, `overall`, fails if
    too little was judged or if a known deviation no longer occurs. With the built-in corpus, each
    rung of the ladder is a case too, and is skipped if it should take over `ladder_seconds`.
    """
    settings = read_config(Path(config)) if config else Config(())
    name = method or str(getattr(implementation, "__name__", ""))
    tested = find_method(settings.catalogue, name, "say which method to test")
    conventions = [conventions] if isinstance(conventions, str) else conventions
    required = {"default": settings.criteria.digits}
    if isinstance(digits, Mapping):
        required |= {key if key == "default" else f"{name}.{key}": n for key, n in digits.items()}
    elif digits is not None:
        required = {"default": digits}
    for number in required.values():
        if not 1 <= number <= 15:
            raise InputError(f"digits must be between 1 and 15, not {number}")
    if not ladder_seconds > 0:
        raise InputError(f"ladder_seconds must be above 0, not {ladder_seconds}")
    datasets = [dataset for dataset in settings.datasets if not dataset.builtin]
    for folder in [corpus] if isinstance(corpus, str | os.PathLike) else corpus:
        datasets += corpus_datasets(Path(folder), settings.catalogue)
    loaded = _load(datasets, settings.catalogue)
    if builtin and not tested.user:
        loaded = [*_builtin_corpus(), *loaded]
    declared = Implementation(
        tested.user.owner if tested.user else name,
        digits=required,
        ladder_seconds=ladder_seconds,
        conventions={name: tuple(conventions)},
        deviations=tuple(deviations),
        methods=(name,),
        functions={name: tested.user.python.name} if tested.user else {},
        known_failures=_known(Path(known_failures), implementation, name) if known_failures else (),
    )
    check_names(replace(declared, deviations=()), settings.catalogue)
    cases = [
        _Case(
            dataset,
            tested,
            each.data_for(tested),
            with_conventions(each.requests[name], tested, conventions),
            settings,
            each.description.subjects,
        )
        for dataset, each in loaded
        if name in each.requests
    ]
    rungs = [rung.name(tested) for rung in rungs_of(tested)] if builtin else []
    suite = _Suite(implementation, declared, cases, settings.catalogue, bool(rungs))

    @pytest.mark.parametrize(
        "case",
        [*suite.cases, *rungs, None],
        ids=lambda case: getattr(case, "name", case or "overall"),
    )
    def test(case: _Case | str | None) -> None:
        if case:
            suite.check(suite.rungs[case] if isinstance(case, str) else case)
        else:
            suite.check_overall()

    return test


def _known(path: Path, subject: _Subject, method: str) -> tuple[KnownCause, ...]:
    """Find this implementation's causes. If the file has several, it goes by the module's name."""
    known = read_known_failures(path)
    module = subject.__module__.rpartition(".")[2] if callable(subject) else Path(subject).stem
    names = [name for name, causes in known.items() if any(c.method == method for c in causes)]
    if module in known:
        names = [module]
    if len(names) > 1:
        raise InputError(f"{path} has {method} under {', '.join(names)}, and not under {module}")
    return tuple(cause for name in names for cause in known[name] if cause.method == method)


@dataclass(frozen=True, eq=False)
class _Case:
    """One method on one dataset."""

    dataset: Dataset
    method: Method
    data: Any
    request: Request
    config: Config
    subjects: int

    @property
    def name(self) -> str:
        return self.dataset.name

    @property
    def about(self) -> str:
        return self.dataset.source.formula

    @cached_property
    def witnesses(self) -> Witnesses:
        dataset, method, request = self.dataset, self.method, self.request
        oracle = r = None
        if not method.user:
            oracle = run_oracle(method, self.data, request, self.config.oracle_time_limit)
        else:
            r = self._run_r()
            if method.user.oracle:
                with open_user_oracle(method, self.config) as run:
                    oracle = run(method, self.data, request)
        declared = with_study_terms(dataset.declared, {method.name: request})
        return Witnesses(dataset.name, method.definition, oracle, r, declared=declared)

    def _run_r(self) -> Outcome:
        from concordant.runners.r import user

        private = default_directory() / "lib" / "R"
        home = private if private.is_dir() else r_home()
        if home is None:
            return Outcome("failed", reason=NO_R)
        return user.run(self.method, self.dataset.source, self.data, home, self.config.r_time_limit)

    @property
    def setting(self) -> Setting:
        planted = answers_of_faults(self.method, self.data, self.request)
        return Setting(self.request, self.witnesses, planted, self.subjects)


@dataclass(frozen=True, eq=False)
class _Rung:
    """A case of the ladder, which was put to the oracle during the climb."""

    name: str
    about: str
    method: Method
    request: Request
    witnesses: Witnesses
    setting: Setting
    outcome: Outcome

    @classmethod
    def of(cls, rung: DatasetEvidence, method: Method, implementation: str) -> "_Rung":
        setting = rung_setting(rung, method)
        outcome = rung.outcomes[implementation][method.name]
        about = str(rung.height)
        return cls(rung.name, about, method, setting.request, setting.witnesses, setting, outcome)


@cache
def _builtin_corpus() -> list[tuple[Dataset, LoadedDataset]]:
    return _load(builtin_datasets(), build_catalogue())


def _load(datasets: Sequence[Dataset], catalogue: Catalogue) -> list[tuple[Dataset, LoadedDataset]]:
    readable = (dataset for dataset in datasets if not dataset.declared.refused_naming)
    return [(dataset, load_dataset(dataset, catalogue)) for dataset in readable]


@dataclass
class _Suite:
    """One implementation of one method, and its cases."""

    subject: _Subject
    declared: Implementation
    cases: list[_Case]
    catalogue: Catalogue
    climbs: bool

    @cached_property
    def rungs(self) -> dict[str, _Rung]:
        if not self.climbs:
            return {}
        method, declared = (
            self.catalogue[self.declared.methods[0]],
            with_ladder_timeout(self.declared),
        )
        with self._runner(declared) as run:
            run = partial(run, public=True)
            run = time_limited(run, declared.timeout) if callable(self.subject) else run
            return {
                r.name: _Rung.of(r, method, declared.name) for r in climb(run, declared, method)
            }

    @cached_property
    def outcomes(self) -> dict[_Case | _Rung, Outcome]:
        """Run every case at once: what it gives on one dataset is expected of it on the others."""
        with self._runner(self.declared) as run:
            outcomes: dict[_Case | _Rung, Outcome] = {
                case: run(case.method, case.data, case.request, public=case.dataset.builtin)
                for case in self.cases
            }
        return outcomes | {rung: rung.outcome for rung in self.rungs.values()}

    @contextmanager
    def _runner(self, declared: Implementation) -> Iterator[Callable[..., Outcome]]:
        if callable(self.subject):
            (conventions,) = declared.conventions.values()
            yield partial(run_function, self.subject, conventions=conventions)
        else:
            plugin = replace(declared, path=os.fspath(self.subject))
            with open_implementation(plugin, self.catalogue) as runner:
                yield runner.run

    def _compared(self, case: _Case | _Rung) -> list[Check]:
        outcome, request = self.outcomes[case], case.request
        if case.method.user:
            witnesses = filter(None, (case.witnesses.oracle, case.witnesses.r))
            request = with_witness_terms(request, witnesses)
        elif outcome.state in ("not_provided", "over_limit"):
            return []  # and the oracle's time is saved
        promised = {name for each in self.outcomes.values() for name in each.values}
        standard = Standard.of(self.declared, Criteria())
        conventions = self.declared.conventions[case.method.name]
        return compare(case.witnesses, request, outcome, standard, promised, conventions)

    def _excused(self, checks: Sequence[Check]) -> list[Check]:
        definition = self.catalogue[self.declared.methods[0]].definition
        return excused(checks, self.declared, definition, Rules())

    @cached_property
    def _diagnosed(self) -> list[Check]:
        """A diagnosis must fit every case, so this judges them all."""
        compared = {case: checks for case in self.outcomes if (checks := self._compared(case))}
        settings = {case.name: case.setting for case in compared}
        return self._excused(diagnose([c for each in compared.values() for c in each], settings))

    def checks(self, case: _Case | _Rung) -> list[Check]:
        checks = self._excused(self._compared(case))
        if any(check.effect == "fail" for check in checks):
            return [check for check in self._diagnosed if check.dataset == case.name]
        return checks

    def check(self, case: _Case | _Rung) -> None:
        checks = self.checks(case)
        if failed := [check for check in checks if check.effect in ("fail", "incomplete")]:
            message = f"{_message(case, failed)}\n{self.outcomes[case].traceback}"
            pytest.fail(message.rstrip(), pytrace=False)
        if accepted := [check for check in checks if check.effect == "accepted"]:
            pytest.xfail(accepted[0].reason)
        if not any(check.status == "pass" for check in checks):
            pytest.skip(self.outcomes[case].reason or "it gives nothing that is judged here")

    def check_overall(self) -> None:
        checks = [check for case in self.outcomes for check in self.checks(case)]
        if not any(check.status != "not_run" for check in checks):
            pytest.fail("nothing was judged: no dataset got an answer", pytrace=False)
        outcomes = {case.name: self.outcomes[case] for case in self.cases}
        covered = coverage_of(self.declared.name, self.cases[0].method.definition, outcomes)
        for spot, reason in thin_spots(covered, self.declared):
            if reason is None:
                pytest.fail(f"{spot}; `concordant accept` can record that", pytrace=False)
        for deviation in self.declared.deviations:
            if not any(check.status == "fail" and covers(deviation, check) for check in checks):
                pytest.fail(f"a known deviation no longer occurs: {deviation}", pytrace=False)
        for note in fixed(checks, self.declared):
            warnings.warn(note, stacklevel=1)


def _message(case: _Case | _Rung, failed: Sequence[Check]) -> str:
    lines = [f"{case.method.name} on {case.name}" + (f" ({case.about})" if case.about else "")]
    # The oracle's check of a value says all that the other witnesses' would.
    by_value: dict[tuple[str, str], Check] = {}
    for check in failed:
        by_value.setdefault((check.quantity, check.term), check)
    for check in by_value.values():
        name = f"{check.quantity}[{check.term}]" if check.term else check.quantity
        numbers = f" = {check.value!r}, expected {check.expected!r}" if check.digits >= 0 else ""
        lines.append(f"  {name}{numbers}: {check.reason}")
        if check.diagnosis:
            lines.append(f"    {check.diagnosis}")
    more = [f"  and {len(lines) - _MAX_LINES} more lines"] if len(lines) > _MAX_LINES else []
    return "\n".join(lines[:_MAX_LINES] + more)
