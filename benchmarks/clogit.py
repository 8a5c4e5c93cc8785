"""Time `stats.clogit` beside its peers in R and Python, and check that the answers agree.

    python benchmarks/clogit.py [--only speed|scaling|options] [--rscript FILE] [--python FILE]

It needs Rscript with survival. The other peers are timed if the given Rscript or Python has them:
Epi, fixest, gnm and glmnet; statsmodels, pyfixest and xlogit. Every program gets its data in
memory, one thread and its default settings; a time is the least CPU time per fit.
The exit status is 1 if a goal is missed or an answer differs.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy loads
os.environ["NUMBA_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"

import argparse
import json
import platform
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

from concordant import stats
from concordant.stats.warnings import ReadingWarning, SeparationWarning

HERE = Path(__file__).parent
PROGRAMS = {"R": "Rscript", "Python": sys.executable}
BUDGET_SECONDS = 1.5  # a program repeats its fit until this is spent


class Peer(NamedTuple):
    title: str
    language: str
    takes_formula: bool  # otherwise it is handed a ready matrix, which is not timed
    several_cases: bool  # it gives the exact fit then too
    # The largest difference in a coefficient or its standard error, in standard errors. It allows
    # for the peer's default stopping rule.
    tolerance: float = 1e-5
    seconds: float = 8  # for one fit


PEERS = {
    "exact": Peer("`survival::clogit`", "R", True, True),
    "breslow": Peer("the same, Breslow", "R", True, False),
    "efron": Peer("the same, Efron", "R", True, False),
    "Epi": Peer("`Epi::clogistic`", "R", True, True, 1e-3),
    "fixest": Peer("`fixest::fepois`", "R", True, False, 1e-3),
    "gnm": Peer("`gnm`, no errors", "R", True, False, 1e-3),
    "pyfixest": Peer("pyfixest", "Python", True, False, 1e-3),
    "coxph.fit": Peer("`survival::coxph.fit`", "R", False, False, seconds=60),
    "glmnet": Peer("`glmnet`, no errors", "R", False, False, 0.05),
    "statsmodels": Peer("statsmodels", "Python", False, True, 0.05),
    "xlogit": Peer("xlogit", "Python", False, False, 0.05),
}


def simulate(sizes: np.ndarray, cases: np.ndarray, covariates: int) -> pd.DataFrame:
    """The cases of a stratum are its subjects with the highest latent logistic risk."""
    random = np.random.default_rng(1)
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    x = random.standard_normal((covariates, len(stratum)))
    effects = np.linspace(0.5, -0.5, covariates) * min(1, (10 / covariates) ** 0.5)
    risk = effects @ x + random.logistic(size=len(stratum))
    rank = np.empty_like(stratum)
    starts = np.cumsum(sizes) - sizes
    rank[np.lexsort((-risk, stratum))] = np.arange(len(stratum)) - starts[stratum]
    columns = {f"x{j}": column for j, column in enumerate(x, 1)}
    return pd.DataFrame({"case": (rank < cases[stratum]).astype(int), **columns, "set": stratum})


def regular(strata: int, size: int, cases: int, covariates: int) -> pd.DataFrame:
    return simulate(np.full(strata, size), np.full(strata, cases), covariates)


def with_factor(strata: int, size: int, levels: int, *, rare: bool = False) -> pd.DataFrame:
    """With `rare`, level k has 1/k of the first one's rows, so that many separate the cases."""
    frame, shares = regular(strata, size, 1, 1), 1 / np.arange(1, levels + 1) ** float(rare)
    codes = np.random.default_rng(4).choice(levels, len(frame), p=shares / shares.sum())
    frame["f"] = pd.Categorical.from_codes(codes, [f"L{level:04}" for level in range(levels)])
    return frame


def ragged() -> pd.DataFrame:
    random = np.random.default_rng(2)
    sizes = random.integers(2, 61, 3_000)
    frame = simulate(sizes, 1 + random.binomial(sizes - 2, 0.25), 5)
    frame["site"] = random.choice(["east", "north", "south", "west"], len(frame))
    frame["set"] = "set-" + frame["set"].astype(str)
    return frame.sample(frac=1, random_state=3, ignore_index=True)


def lecture() -> pd.DataFrame:
    """Thirty pairs, of which 11 and 8 are discordant."""
    outcomes = [(1, 1)] * 3 + [(1, 0)] * 11 + [(0, 1)] * 8 + [(0, 0)] * 8
    treated, pair = np.tile([1, 0], 30), np.repeat(np.arange(30), 2)
    return pd.DataFrame({"case": np.ravel(outcomes), "x1": treated, "set": pair})


# In each table: a title, the data, and the least leads over some peers, or over the fastest of all.
ONE_CASE = (
    ("300 of 1:2, 4 terms", partial(regular, 300, 3, 1, 4), {"exact": 2}),
    ("100,000 pairs, 5 terms", partial(regular, 100_000, 2, 1, 5), {"exact": 25, "coxph.fit": 6}),
    ("20,000 of 1:4, 10 terms", partial(regular, 20_000, 5, 1, 10), {"exact": 25, "coxph.fit": 4}),
    ("10,000 of 1:20, 30 terms", partial(regular, 10_000, 21, 1, 30), {"coxph.fit": 4}),
    ("20,000 of 1:4, 300 levels", partial(with_factor, 20_000, 5, 300), {"coxph.fit": 100}),
    (
        "3,000 pairs, 300 levels, separated",
        partial(with_factor, 3_000, 2, 300, rare=True),
        {"coxph.fit": 5},
    ),
)
SEVERAL_CASES = (
    ("5,000 with 8 cases of 20, 5 terms", partial(regular, 5_000, 20, 8, 5), {"all": 4}),
    ("100 with 80 of 200, 5 terms", partial(regular, 100, 200, 80, 5), {"all": 10}),
    ("3,000 of 2 to 60, shuffled, text ids, 8 terms", ragged, {"all": 4}),
    ("the lecture's 30 pairs", lecture, {"all": 2}),
)


# A title, the cases in a set of five, a further term, our options, and R's method. R's exact
# method takes no weights or clusters; with one case in each set Breslow's gives the same fit.
OPTIONS = (
    ("offset", 1, "offset(o)", {}, "exact"),
    ("offset, 2 cases", 2, "offset(o)", {}, "exact"),
    ("weights", 1, "", {"weights": "w"}, "breslow"),
    ("cluster", 1, "cluster(site)", {}, "breslow"),
    ("Efron, 2 cases", 2, "", {"ties": "efron"}, "efron"),
    ("Breslow, 2 cases", 2, "", {"ties": "breslow"}, "breslow"),
    (
        "Efron and all three",
        2,
        "offset(o) + cluster(site)",
        {"ties": "efron", "weights": "w"},
        "efron",
    ),
    ("Firth, beside R's plain fit", 1, "", {"firth": True}, "exact"),
    ("Firth, 2 cases, beside R's plain fit", 2, "", {"firth": True}, "exact"),
)
OPTION_GOAL, OPTION_MEMORY = 10, 3


def predictors(frame: pd.DataFrame) -> str:
    return " + ".join(frame.columns.drop(["case", "set"]))


def fitter(frame: pd.DataFrame) -> Callable[[], stats.ClogitResult]:
    return partial(stats.clogit, f"case ~ {predictors(frame)} + strata(set)", frame)


def best_time(fit: Callable[[], object]) -> float:
    """Quick fits are timed in batches, because R's clock counts whole milliseconds."""
    spent, best = 0.0, float("inf")
    while spent < BUDGET_SECONDS:
        started, fits = time.process_time(), 0
        while (elapsed := time.process_time() - started) < 0.1:
            fit()
            fits += 1
        spent, best = spent + elapsed, min(best, elapsed / fits)
    return best


def run_peer(name: str, data: Path, terms: str, *more: str) -> dict | str:
    """A peer loads its data, prints a line, and is timed from then on. Text means no answer."""
    peer = PEERS[name]
    script = [HERE / "peers" / "clogit.R"]
    if peer.language == "Python":
        script = ["-P", HERE / "peers" / "clogit.py"]
    command = [PROGRAMS[peer.language], *script, name, data, terms, str(BUDGET_SECONDS), *more]
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as job:
        if job.stdout.readline() == b"absent\n":
            return "not installed"
        process = psutil.Process(job.pid)
        limit = sum(process.cpu_times()[:2]) + peer.seconds + BUDGET_SECONDS
        while True:
            try:
                output = job.communicate(timeout=0.5)[0]
                return "fails" if job.returncode else json.loads(output)
            except subprocess.TimeoutExpired:
                if sum(process.cpu_times()[:2]) > limit:
                    job.kill()
                    return f"> {peer.seconds} s"


def distance(fit: stats.ClogitResult, answer: dict, *, errors: bool = True) -> float:
    """The largest difference from a peer among the finite estimates, in standard errors."""
    finite = np.isfinite(fit.coef)
    theirs = np.array([answer.get(term, [None] * 2) for term in fit.terms], dtype=float).T
    gaps = (np.abs(theirs[:, finite] - [fit.coef[finite], fit.se[finite]])) / fit.se[finite]
    return float(gaps[: 1 + errors].max())


def require(holds: bool, what: str) -> bool:
    if not holds:
        print(f"MISSED: {what}", file=sys.stderr)
    return holds


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def speed(folder: Path) -> bool:
    exact = [name for name, peer in PEERS.items() if peer.several_cases]
    passed = True
    for designs, peers in ((ONE_CASE, list(PEERS)), (SEVERAL_CASES, exact)):
        columns, verdicts = zip(*(race(folder, *each, peers) for each in designs), strict=True)
        header("", *(title for title, _, _ in designs))
        for name in columns[0]:
            row(name, *(column[name] for column in columns))
        passed &= all(verdicts)
    return passed


def race(
    folder: Path, title: str, make: Callable, goals: dict[str, int], peers: list[str]
) -> tuple[dict[str, str], bool]:
    """Time one design. A peer whose answer differs is marked, and no lead is taken over it."""
    frame, data = make(), folder / f"{title}.csv"
    frame.to_csv(data, index=False)
    fit, ours = fitter(frame)(), best_time(fitter(frame))
    cells, times, gaps = {"**concordant**": ""}, {}, {}
    for name in peers:
        peer, answer = PEERS[name], run_peer(name, data, predictors(frame))
        if isinstance(answer, str):
            cells[peer.title] = answer
            if answer.startswith(">"):
                times[name] = peer.seconds
            continue
        gaps[name] = distance(fit, answer["estimates"], errors="no errors" not in peer.title)
        cells[peer.title] = duration(answer["seconds"])
        # Under separation a peer stops somewhere on its way to infinity.
        if gaps[name] < peer.tolerance * (1 if fit.status == "ok" else 100):
            times[name] = answer["seconds"]
        else:
            cells[peer.title] += f" (differs by {gaps[name]:.0e})"
        if name in goals:  # so that both times are from the same minute
            ours = min(ours, best_time(fitter(frame)))
    cells["**concordant**"] = f"**{duration(ours)}**"
    for kind, takes_formula in (("a formula call", True), ("a ready matrix", False)):
        among = [name for name in times if PEERS[name].takes_formula == takes_formula]
        best = min(among, key=times.__getitem__, default=None)
        lead = "" if best is None else f"{'' if best in gaps else '> '}{times[best] / ours:,.1f}×"
        cells[f"Lead over {kind}"] = lead
    survival = [gaps[name] for name in ("exact", "breslow", "efron", "coxph.fit") if name in gaps]
    cells["Largest gap to `survival` (SE)"] = f"{max(survival, default=np.nan):.0e}"
    agrees = bool(survival) and all(name in times for name in gaps if fit.status == "ok")
    verdicts = [require(agrees, f"{title}: the answers agree")]
    times["all"] = min(times.values(), default=0)
    for name, goal in goals.items():
        verdicts.append(require(times.get(name, 0) >= goal * ours, f"{title}: {goal}× {name}"))
    return cells, all(verdicts)


def scaling() -> bool:
    """Linear means that a row costs at most twice as much as at any smaller size."""
    header("Strata", "Rows", "Time", "Per row", "Peak memory, data included")
    passed = True
    series = (
        [
            (f"10 of {n:,}, 40% cases", partial(regular, 10, n, 2 * n // 5, 5))
            for n in (1_000, 10_000, 100_000)
        ],
        [(f"{n:,} pairs", partial(regular, n, 2, 1, 5)) for n in (50_000, 500_000, 5_000_000)],
        [
            (f"{n:,} of 1:4, 1,000 levels", partial(with_factor, n, 5, 1_000))
            for n in (20_000, 200_000)
        ],
        [("300 pairs, 200 terms, separated", partial(regular, 300, 2, 1, 200))],
    )
    for sizes in series:
        costs = []
        for title, make in sizes:
            frame = make()
            seconds = best_time(fitter(frame))
            passed &= fitter(frame)().status == (
                "infinite_estimate" if "separated" in title else "ok"
            )
            memory = 1 + extra_memory(fitter(frame), frame)
            costs.append(seconds / len(frame))
            goals = {"linear": costs[-1] < 2 * min(costs[:-1])} if len(costs) > 1 else {}
            if len(frame) == 10_000_000:
                goals["under 4×"] = memory < 4
            passed &= all(require(ok, f"{title}: {goal}") for goal, ok in goals.items())
            cost = f"{1e9 * costs[-1]:,.0f} ns"
            row(title, f"{len(frame):,}", duration(seconds), cost, f"{memory:.1f}× data")
    return passed


def options(folder: Path) -> bool:
    """R has no Firth's penalty, so there only the memory has a goal."""
    header(
        "20,000 sets of 5",
        "concordant",
        "survival::clogit",
        "Speed-up",
        "Memory",
        "Gap to R (SE)",
    )
    warnings.simplefilter("ignore", ReadingWarning)
    passed = True
    for title, cases, term, chosen, method in OPTIONS:
        frame, random = regular(20_000, 5, cases, 5), np.random.default_rng(3)
        terms = " + ".join(filter(None, [predictors(frame), term]))
        if "offset" in term:
            frame["o"] = random.normal(0, 0.5, len(frame))
        if "cluster" in term:
            frame["site"] = frame["set"] // 10
        if "weights" in chosen:
            frame["w"] = random.uniform(0.5, 4, 20_000).repeat(5)
        frame.to_csv(data := folder / f"{title}.csv", index=False)
        fit = partial(stats.clogit, f"case ~ {terms} + strata(set)", frame, **chosen)
        ours, memory = best_time(fit), extra_memory(fit, frame)
        answer = run_peer(method, data, terms, *["weighted"] * ("w" in frame))
        if isinstance(answer, str):
            sys.exit(f"R, {title}: {answer}")
        ratio, gap = answer["seconds"] / ours, distance(fit(), answer["estimates"])
        agrees = ratio >= OPTION_GOAL and gap < PEERS[method].tolerance
        met = memory <= OPTION_MEMORY and (agrees or "firth" in chosen)
        passed &= require(met, title)
        times = duration(ours), duration(answer["seconds"])
        shown = "not checked" if "firth" in chosen else f"{gap:.0e}"
        row(title, *times, f"{ratio:.1f}×", f"{memory:.1f}× data", shown)
    return passed


def extra_memory(fit: Callable[[], object], frame: pd.DataFrame) -> float:
    """The most that a fit allocates, as a multiple of the frame's own memory."""
    tracemalloc.start()
    fit()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / frame.memory_usage().sum()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=("speed", "scaling", "options"))
    parser.add_argument("--rscript", default=PROGRAMS["R"], help="one that has the peers in R")
    parser.add_argument("--python", default=PROGRAMS["Python"], help="and those in Python")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", SeparationWarning)
    PROGRAMS.update(R=arguments.rscript, Python=arguments.python)
    print(
        f"{platform.system()} {platform.machine()}, one thread, "
        f"Python {platform.python_version()}, NumPy {np.__version__}"
    )
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "speed": partial(speed, Path(folder)),
            "scaling": scaling,
            "options": partial(options, Path(folder)),
        }
        passed = [run() for name, run in parts.items() if arguments.only in (None, name)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
