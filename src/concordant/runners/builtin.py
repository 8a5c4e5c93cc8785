"""Run a built-in method: its own answer, and its oracle."""

import time
import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from concordant.interruption import TimeIsUp, time_limit
from concordant.methods.method import Method
from concordant.spec.method import Request
from concordant.spec.outcome import ORACLE_TIME_LIMIT, Outcome
from concordant.study.model import Study


def run_own(method: Method, study: Study, request: Request) -> Outcome:
    """Answer a request with `concordant.stats`."""
    compute = method.load("own").compute
    return _observed(lambda: Outcome(values=compute(study, request)), request)


def run_oracle(
    method: Method, study: Study, request: Request, seconds: float = ORACLE_TIME_LIMIT
) -> Outcome:
    """Answer a request from the method's definition, at high precision."""
    from concordant.exact.precision import settle  # other jobs need not load FLINT

    oracle = method.load("oracle")

    def compute() -> Outcome:
        late = (
            f"the oracle is given {seconds:g} seconds, and needs more: "
            "raise --oracle-time-limit, or oracle_time_limit in the config"
        )
        try:
            with time_limit(seconds, late):
                is_large = hasattr(oracle, "is_large") and oracle.is_large(study)
                return settle(method.definition, oracle.solve, study, request, is_large)
        except TimeIsUp:
            return Outcome("over_limit", reason=late)

    return _observed(compute, request)


def blas_version() -> dict[str, str]:
    blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]
    return {"BLAS": f"{blas['name']} {blas.get('version', '')}".strip()}


def _observed(compute: Callable[[], Outcome], request: Request) -> Outcome:
    """Time a computation and keep its warnings. A crash is recorded, and the run goes on."""
    started = time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            outcome = compute()
        except Exception as error:
            reason = f"concordant crashed with {type(error).__name__}: {error}"
            outcome = Outcome("lost", reason=reason)
    return replace(
        outcome,
        values={
            name: {t: float(v) for t, v in value.items()}
            if isinstance(value, dict)
            else float(value)
            for name, value in outcome.values.items()
            if name in request.quantities
        },
        warnings=tuple(dict.fromkeys((*outcome.warnings, *(str(w.message) for w in caught)))),
        seconds=time.perf_counter() - started,
    )
