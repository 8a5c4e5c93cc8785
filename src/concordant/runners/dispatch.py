"""Find a runner by its name: concordant, R, oracle, planted, or one of the implementations."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any

from concordant.methods.method import Method
from concordant.plan.model import Config, Dataset
from concordant.runners.builtin import blas_version, run_oracle, run_own
from concordant.spec.declarations import Implementation
from concordant.spec.evidence import FaultDeclaration
from concordant.spec.method import OWN, Request
from concordant.spec.outcome import Outcome

NO_R = "R is needed for your own data and was not found; `concordant setup-r` installs it"

# Takes a method, the study (or frame) and the request.
Run = Callable[[Method, Any, Request], Outcome]


@dataclass(frozen=True)
class Runner:
    """Answers one request at a time."""

    # The outcome by the method's name or, from `planted`, each fault's. It may have none to give.
    answer: Callable[[Dataset, Method, Any, Request], dict[str, Outcome]]
    versions: Callable[[], dict[str, str]] = dict
    faults: Callable[[Iterable[Method]], list[FaultDeclaration]] = lambda methods: []


@contextmanager
def open_runner(name: str, config: Config, r_versions: dict[str, str] | None) -> Iterator[Runner]:
    """Start a runner, and stop whatever it started afterwards. Each imports only what it needs."""
    with ExitStack() as stack:
        if name == OWN:
            yield Runner(_answering(run_own, lambda method: not method.user), blas_version)
        elif name == "oracle":
            yield _oracle(config, stack)
        elif name == "R":
            yield _live_r(config, r_versions, stack) if r_versions else _recorded_r()
        elif name == "planted":
            yield _planted()
        else:
            (other,) = (other for other in config.implementations if other.name == name)
            yield _implementation(other, config, stack)


def _answering(
    run: Run, is_asked: Callable[[Method], object]
) -> Callable[[Dataset, Method, Any, Request], dict[str, Outcome]]:
    return lambda _, method, data, request: (
        {method.name: run(method, data, request)} if is_asked(method) else {}
    )


def _oracle(config: Config, stack: ExitStack) -> Runner:
    started: dict[str, Run] = {}

    def run(method: Method, data: Any, request: Request) -> Outcome:
        if not method.user:
            return run_oracle(method, data, request, config.oracle_time_limit)
        if method.name not in started:
            started[method.name] = stack.enter_context(open_user_oracle(method, config))
        return started[method.name](method, data, request)

    return Runner(_answering(run, lambda method: method.definition.oracle != "none"))


@contextmanager
def open_user_oracle(method: Method, config: Config) -> Iterator[Run]:
    """Start the oracle of a user's method as a plug-in, under the Python of the method's owner."""
    from concordant.runners.external import open_implementation

    assert method.user and method.user.oracle
    (owner,) = (other for other in config.implementations if other.name == method.user.owner)
    oracle = Implementation(
        f"the oracle of {method.name}",
        path=method.user.oracle.path,
        directory=owner.directory,
        python=owner.python,
        methods=(method.name,),
        timeout=owner.timeout,
        functions={method.name: method.user.oracle.name},
    )
    with open_implementation(oracle, config.catalogue) as started:
        yield started.run


def _live_r(config: Config, versions: dict[str, str], stack: ExitStack) -> Runner:
    from concordant.runners.r import user
    from concordant.runners.r.bridge import LiveR
    from concordant.runners.r.probe import r_home

    home = r_home()
    if home is None:
        return Runner(_answering(lambda *_: Outcome("failed", reason=NO_R), bool))
    r = stack.enter_context(closing(LiveR(home, config.r_time_limit)))

    def answer(dataset: Dataset, method: Method, data: Any, request: Request) -> dict[str, Outcome]:
        if method.user:
            return {method.name: user.run(method, dataset.source, data, home, config.r_time_limit)}
        return {method.name: r.run(dataset, method, data, request)}

    return Runner(answer, lambda: versions)


def _recorded_r() -> Runner:
    from concordant.runners.r.probe import recorded_versions
    from concordant.runners.r.recorded import RecordedR

    r = RecordedR()

    def answer(dataset: Dataset, method: Method, data: Any, request: Request) -> dict[str, Outcome]:
        if not dataset.builtin or method.user:
            return {method.name: Outcome("failed", reason=NO_R)}
        return {method.name: r.run(dataset, method, data, request)}

    return Runner(answer, recorded_versions)


def _planted() -> Runner:
    from concordant.runners.planted import faults_of, run_fault
    from concordant.runners.r.planted import DECLARATIONS

    def answer(_: Dataset, method: Method, data: Any, request: Request) -> dict[str, Outcome]:
        return {f.name: run_fault(f, method, data, request) for f in faults_of(method)}

    def declare(methods: Iterable[Method]) -> list[FaultDeclaration]:
        in_methods = (
            FaultDeclaration(f.name, m.name, f.description) for m in methods for f in faults_of(m)
        )
        return [*in_methods, *DECLARATIONS]

    return Runner(answer, faults=declare)


def _implementation(other: Implementation, config: Config, stack: ExitStack) -> Runner:
    if other.kind == "results":
        from concordant.runners.external.results import ResultsTable

        table = ResultsTable(other, config)
        return Runner(
            lambda dataset, method, _, request: {
                method.name: table.outcome(dataset, method, request)
            }
        )
    from concordant.runners.external import open_implementation

    started = stack.enter_context(open_implementation(other, config.catalogue))

    def answer(dataset: Dataset, method: Method, data: Any, request: Request) -> dict[str, Outcome]:
        if not other.is_asked(method.name):
            return {}
        return {method.name: started.run(method, data, request, public=dataset.builtin)}

    return Runner(answer, started.versions)
