"""Time the classical methods beside R, SciPy and statsmodels, and check that they agree.

    python benchmarks/methods.py [--only METHOD]

It needs Rscript with coin, metafor and vcd, and statsmodels. Every program gets the same data,
already in memory, and one thread; times are the least CPU time of several calls. Peak memory is
what a call allocates beyond its input. The exit status is 1 if a goal is missed or an answer
differs.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy loads

import argparse
import math
import platform
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.special
import scipy.stats
from clogit import duration, header, row
from statsmodels.stats import contingency_tables, descriptivestats, multivariate
from statsmodels.stats.inter_rater import cohens_kappa

from concordant import stats
from concordant.stats.classical.signed_ranks import rank_sum_quantile

R_SCRIPT = Path(__file__).parent / "peers" / "methods.R"
BUDGET_SECONDS = 0.4  # a program repeats its call until this is spent
MIN_BATCH_SECONDS = 0.005
FORMULA = "case ~ x + strata(pair)"
Call = Callable[[], Sequence[float]]


@dataclass(frozen=True)
class Case:
    """Every call gives the same answers in the same order. `matrix` is the data as R gets it."""

    method: str
    size: str
    matrix: np.ndarray
    ours: Call
    peers: dict[str, Call]
    r_tolerance: float = 1e-8


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak: float
    answers: np.ndarray


def pick(result: object, *names: str) -> list[float]:
    return [getattr(result, name) for name in names]


def with_limits(result: stats.CMHResult | stats.ExactOddsRatioResult) -> list[float]:
    return [result.pvalue, result.odds_ratio, *result.confidence_interval()]


def measurements(pairs: int, *variables: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(pairs)
    subject = random.normal(120, 15, (pairs, *variables))
    first, second = subject + random.normal(0, 8, (2, pairs, *variables))
    return first + 15 / np.sqrt(pairs), second


def tables_of(strata: int) -> np.ndarray:
    """Thirty strata are pairs; more have 10 to 70 subjects each."""
    random = np.random.default_rng(strata)
    subjects = np.ones((strata, 2), int) if strata == 30 else random.integers(5, 36, (strata, 2))
    exposed = random.binomial(subjects, random.uniform(0.2, 0.7, (strata, 1)))
    return np.stack([exposed, subjects - exposed], axis=1)


def binary_pairs(pairs: int) -> tuple[pd.DataFrame, Callable[[], np.ndarray]]:
    """A long frame, and how a peer gets its table. Thirty pairs come as the table itself."""
    exposed = np.random.default_rng(pairs).integers(0, 2, 2 * pairs)
    frame = pd.DataFrame(
        {"pair": np.repeat(np.arange(pairs) + 1, 2), "case": np.tile([1, 0], pairs), "x": exposed}
    )

    def tabulate() -> np.ndarray:
        x = frame["x"].to_numpy()[np.lexsort((frame["case"], frame["pair"]))]
        return np.bincount(3 - 2 * x[1::2] - x[::2]).reshape(2, 2)

    table = tabulate()
    return frame, (lambda: table) if pairs == 30 else tabulate


def discordant(table: np.ndarray) -> tuple[int, int]:
    return int(table[0, 1]), int(table[0, 1] + table[1, 0])


def cmh(strata: int) -> Case:
    tables = tables_of(strata)
    theirs = np.ascontiguousarray(tables.transpose(1, 2, 0), dtype=float)

    def statsmodels() -> list[float]:
        fit = contingency_tables.StratifiedTable(theirs)
        return [fit.test_null_odds().pvalue, fit.oddsratio_pooled, *fit.oddsratio_pooled_confint()]

    def ours() -> list[float]:
        return with_limits(stats.cmh(tables))

    matrix = tables.reshape(-1, 4)
    return Case("cmh", f"{strata:,} strata", matrix, ours, {"statsmodels": statsmodels})


def larger_cmh(strata: int) -> Case:
    """concordant gives all three statistics, and R only general association."""
    tables = np.random.default_rng(strata).poisson(3, (strata, 3, 5))

    def ours() -> list[float]:
        return pick(stats.cmh(tables), "pvalue", "statistic")

    return Case("larger cmh", f"{strata:,} strata, 3 × 5", tables.reshape(-1, 15), ours, {})


def cochran_q(blocks: int) -> Case:
    values = np.random.default_rng(blocks).integers(0, 2, (blocks, 4))
    return Case(
        "cochran_q",
        f"{blocks:,} blocks × 4",
        values,
        lambda: [stats.cochran_q(values).pvalue],
        {"statsmodels": lambda: [contingency_tables.cochrans_q(values).pvalue]},
    )


def friedman(blocks: int) -> Case:
    values = np.random.default_rng(blocks).normal(0, 1, (blocks, 4)).round(1)
    return Case(
        "friedman",
        f"{blocks:,} blocks × 4",
        values,
        lambda: [stats.friedman(values).pvalue],
        {"SciPy": lambda: [scipy.stats.friedmanchisquare(*values.T).pvalue]},
    )


def van_elteren(subjects: int) -> Case:
    random = np.random.default_rng(subjects)
    columns = {
        "y": random.normal(0, 1, subjects).round(2),
        "arm": random.integers(0, 2, subjects),
        "site": np.arange(subjects) % int(subjects**0.4),
    }
    return Case(
        "van_elteren",
        f"{subjects:,} subjects",
        np.column_stack(list(columns.values())),
        lambda: [stats.van_elteren("y ~ arm + strata(site)", columns).statistic],
        {},
    )


def square_case(method: str, pairs: int, ours: Callable, theirs: Callable) -> Case:
    """All get the table, whose size sets the work: 4 categories for 30 pairs, and up to 31."""
    size = max(4, int(pairs**0.3))
    counts = 1 + np.random.default_rng(pairs).poisson(pairs / size**2 / 2, (size, size))
    peers = {"statsmodels": lambda: theirs(counts)}
    label = f"{counts.sum():,} pairs, {size} × {size}"
    return Case(method, label, counts, lambda: ours(counts), peers)


def stuart_maxwell(pairs: int) -> Case:
    return square_case(
        "stuart_maxwell",
        pairs,
        lambda counts: [stats.stuart_maxwell(counts).statistic],
        lambda counts: [contingency_tables.SquareTable(counts).homogeneity().statistic],
    )


def bowker(pairs: int) -> Case:
    return square_case(
        "bowker",
        pairs,
        lambda counts: [stats.bowker(counts).statistic],
        lambda counts: [contingency_tables.SquareTable(counts).symmetry().statistic],
    )


def kappa(pairs: int) -> Case:
    def ours(counts: np.ndarray) -> list[float]:
        fit = stats.kappa(counts)
        return pick(fit.simple, "estimate", "se") + pick(fit.weighted, "estimate", "se")

    def statsmodels(counts: np.ndarray) -> list[float]:
        fits = cohens_kappa(counts), cohens_kappa(counts, wt="linear")
        return [value for fit in fits for value in pick(fit, "kappa", "std_kappa")]

    return square_case("kappa", pairs, ours, statsmodels)


def exact_odds_ratio(strata: int) -> Case:
    tables = tables_of(strata)

    def binomial() -> list[float]:
        """SciPy has no stratified test, but for pairs it is the binomial one."""
        b, c = tables[:, 0, 0] @ tables[:, 1, 1], tables[:, 0, 1] @ tables[:, 1, 0]
        test = scipy.stats.binomtest(b, b + c)
        return [test.pvalue, b / c, *(p / (1 - p) for p in test.proportion_ci())]

    def ours() -> list[float]:
        return with_limits(stats.exact_odds_ratio(tables))

    peers = {"SciPy": binomial} if strata == 30 else {}
    # R solves for its estimate and limits to about three digits.
    return Case("exact_odds_ratio", f"{strata:,} strata", tables.reshape(-1, 4), ours, peers, 1e-3)


def mcnemar(pairs: int) -> Case:
    frame, table = binary_pairs(pairs)

    def statsmodels() -> list[float]:
        test = contingency_tables.mcnemar(table(), exact=False, correction=False)
        return pick(test, "pvalue", "statistic")

    def ours() -> list[float]:
        test = stats.mcnemar(table()) if pairs == 30 else stats.mcnemar(FORMULA, frame)
        return pick(test, "pvalue", "statistic")

    return Case("mcnemar", f"{pairs:,} pairs", frame.to_numpy(), ours, {"statsmodels": statsmodels})


def binomial(pairs: int) -> Case:
    frame, table = binary_pairs(pairs)

    def ours() -> list[float]:
        return [stats.binomial(*discordant(table()) if pairs == 30 else (FORMULA, frame)).pvalue]

    peers = {
        "SciPy": lambda: [scipy.stats.binomtest(*discordant(table())).pvalue],
        "statsmodels": lambda: [contingency_tables.mcnemar(table(), exact=True).pvalue],
    }
    return Case("binomial", f"{pairs:,} pairs", frame.to_numpy(), ours, peers)


def paired_t(pairs: int) -> Case:
    data = measurements(pairs)
    return Case(
        "paired_t",
        f"{pairs:,} pairs",
        np.column_stack(data),
        lambda: pick(stats.paired_t(*data), "pvalue", "statistic"),
        {"SciPy": lambda: pick(scipy.stats.ttest_rel(*data), "pvalue", "statistic")},
    )


def hotelling(pairs: int) -> Case:
    first, second = measurements(pairs, 5)
    return Case(
        "hotelling",
        f"{pairs:,} pairs × 5",
        np.column_stack([first, second]),
        lambda: [stats.hotelling(first, second).pvalue],
        {"statsmodels": lambda: [multivariate.test_mvmean(first - second).pvalue]},
    )


def wilcoxon(pairs: int) -> Case:
    data = measurements(pairs)
    return Case(
        "wilcoxon",
        f"{pairs:,} pairs",
        np.column_stack(data),
        lambda: [stats.wilcoxon(*data, method="normal").pvalue],
        {"SciPy": lambda: [scipy.stats.wilcoxon(*data, method="asymptotic").pvalue]},
    )


def exact_wilcoxon(pairs: int) -> Case:
    """SciPy's exact test allows no ties, so only the larger sizes have them."""
    data = measurements(pairs) if pairs == 30 else np.rint(10 * np.array(measurements(pairs)))
    peers = {"SciPy": lambda: [scipy.stats.wilcoxon(*data, method="exact").pvalue]}
    return Case(
        "exact wilcoxon",
        f"{pairs:,} pairs" + ("" if pairs == 30 else ", tied"),
        np.column_stack(data),
        lambda: [stats.wilcoxon(*data).pvalue],
        peers if pairs == 30 else {},
    )


def hodges_lehmann(pairs: int) -> Case:
    """Exact limits up to 1,000 pairs, and normal ones past that. Only R has them."""
    data = measurements(pairs)

    def ours() -> list[float]:
        rank_sum_quantile.cache_clear()
        test = stats.wilcoxon(*data, method="exact" if pairs <= 1_000 else "corrected_normal")
        return [test.pvalue, test.hodges_lehmann, *test.confidence_interval()]

    # On the normal route R solves for them to about 1e-4.
    tolerance = 1e-8 if pairs <= 1_000 else 1e-2
    return Case("hodges_lehmann", f"{pairs:,} pairs", np.column_stack(data), ours, {}, tolerance)


def sign(pairs: int) -> Case:
    first, second = measurements(pairs)
    return Case(
        "sign",
        f"{pairs:,} pairs",
        np.column_stack([first, second]),
        lambda: [stats.sign(first, second).pvalue],
        {"statsmodels": lambda: [descriptivestats.sign_test(first - second)[1]]},
    )


def risk_difference(strata: int) -> Case:
    tables = tables_of(strata)

    def ours() -> list[float]:
        fit = stats.risk_difference(tables)
        return [fit.estimate, *fit.confidence_interval()]

    return Case("risk_difference", f"{strata:,} strata", tables.reshape(-1, 4), ours, {})


def risk_ratio(strata: int) -> Case:
    """statsmodels has only the estimate, so its error and p-value are added in plain NumPy."""
    tables = tables_of(strata)
    theirs = np.ascontiguousarray(tables.transpose(1, 2, 0), dtype=float)

    def statsmodels() -> list[float]:
        ratio = contingency_tables.StratifiedTable(theirs).riskratio_pooled
        (a, b), (c, d) = theirs
        first, second = a + b, c + d
        share = 1 / (first + second)
        spread = (first * second * (a + c) * share - a * c) @ share
        log_se = np.sqrt(spread / ratio) / ((c * first) @ share)
        return [ratio, log_se, 2 * scipy.special.ndtr(-abs(np.log(ratio)) / log_se)]

    def ours() -> list[float]:
        return pick(stats.risk_ratio(tables), "estimate", "log_se", "pvalue")

    peers = {"statsmodels and NumPy": statsmodels}
    return Case("risk_ratio", f"{strata:,} strata", tables.reshape(-1, 4), ours, peers)


# Each method, its usual size, and the speed-up that it should reach at ten times that size.
METHODS = (
    (cmh, 10_000, 2),
    (larger_cmh, 1_000, 2),
    (cochran_q, 3_000, 2),
    (friedman, 3_000, 2),
    (van_elteren, 30_000, 2),
    (stuart_maxwell, 1_000, 2),
    (bowker, 10_000, 2),
    (kappa, 10_000, 2),
    (exact_odds_ratio, 200, 3),
    (mcnemar, 100_000, 2),
    (binomial, 100_000, 2),
    (paired_t, 100_000, 2),
    (hotelling, 100_000, 2),
    (wilcoxon, 100_000, 2),
    (exact_wilcoxon, 100, 10),
    (hodges_lehmann, 1_000, 2),
    (sign, 100_000, 2),
    (risk_difference, 10_000, 2),
    (risk_ratio, 10_000, 2),
)


def measure(call: Call) -> Timing:
    answers, times, spent = np.array(call(), dtype=float), [], 0.0
    # The CPU clock is too coarse for one quick call, so those are timed in batches.
    batch = math.ceil(MIN_BATCH_SECONDS / timeit.timeit(call, number=1))
    while spent < BUDGET_SECONDS or len(times) < 3:
        times.append(timeit.timeit(call, timer=time.process_time, number=batch) / batch)
        spent += times[-1] * batch
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Timing(min(times), peak, answers)


def measure_r(case: Case) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "data"
        case.matrix.T.astype(float).tofile(file)
        options = (case.method, BUDGET_SECONDS, file, len(case.matrix))
        output = subprocess.check_output(["Rscript", R_SCRIPT, *map(str, options)])
    seconds, peak, *answers = map(float, output.split())
    return Timing(seconds, peak, np.array(answers))


def compare(case: Case, goal: float | None) -> bool:
    """At the small size the goal is set against SciPy and statsmodels; otherwise against all."""
    ours = measure(case.ours)
    peers = {name: measure(call) for name, call in case.peers.items()} | {"R": measure_r(case)}
    differing = [
        name
        for name, peer in peers.items()
        if not np.allclose(peer.answers, ours.answers, case.r_tolerance if name == "R" else 1e-8, 0)
    ]
    rivals = case.peers if goal == 1 and case.peers else peers
    fastest = min(rivals, key=lambda name: peers[name].seconds)
    ratio = peers[fastest].seconds / ours.seconds
    met = goal is None or ratio >= goal
    row(
        case.method,
        case.size,
        cost(ours),
        f"{fastest}: {cost(peers[fastest])}",
        duration(peers["R"].seconds),
        f"{ratio:.1f}×",
        "" if goal is None else f"{goal}× {'met' if met else 'MISSED'}",
        f"DIFFERS from {', '.join(differing)}" if differing else ", ".join(peers),
    )
    return met and not differing


def cost(timing: Timing) -> str:
    return f"{duration(timing.seconds)}, {timing.peak / 1e6:.2f} MB"


def cases(only: str | None) -> Iterator[tuple[Case, float | None]]:
    for make, usual, goal in METHODS:
        if only in (None, make.__name__):
            yield from ((make(n), aim) for n, aim in ((30, 1), (usual, None), (10 * usual, goal)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=[make.__name__ for make, _, _ in METHODS])
    only = parser.parse_args().only
    print(
        f"{platform.system()} {platform.machine()}, one thread, "
        f"Python {platform.python_version()}, NumPy {np.__version__}, SciPy {scipy.__version__}"
    )
    header("Method", "Size", "concordant", "Fastest peer", "R", "Speed-up", "Goal", "Agrees with")
    met = [compare(case, goal) for case, goal in cases(only)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
