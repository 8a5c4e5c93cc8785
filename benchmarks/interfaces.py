"""Time each way in, beside its nearest peer, in one run. Prints Markdown tables.

.runtime/bin/python benchmarks/interfaces.py [commands] [studies] [files]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import rdata

from concordant.paths import REFERENCE
from concordant.study.read import read_study
from concordant.study.source import Source

CONCORDANT = [sys.executable, "-m", "concordant"]
RSCRIPT = shutil.which("Rscript", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
LECTURE = REFERENCE / "datasets" / "lecture26_trial" / "data.csv"
FORMULA = "case ~ age + dose + bmi + smoker + strata(set)"
BARE_R = "library(survival); a <- commandArgs(TRUE); clogit(as.formula(a[2]), read.csv(a[1]))"
# A small process of its own, because a child's peak memory starts from its parent's.
STOPWATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(status, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(*command, repeats=1, allowed=(0,)):
    """The least wall time, and the peak memory of the largest process in MB."""
    runs = []
    for _ in range(repeats):
        output = subprocess.check_output([sys.executable, "-S", "-c", STOPWATCH, *command])
        status, seconds, kilobytes = map(float, output.split())
        if status not in allowed:
            sys.exit(f"{command} ended with status {status:.0f}")
        runs.append((seconds, kilobytes / 1024))
    return min(runs)


def bare_r(file, formula, repeats=1):
    return timed(RSCRIPT, "-e", BARE_R, file, formula, repeats=repeats)


def row(work, ours, peer="", theirs=None, goal=None):
    ratio = ours[0] / theirs[0] if theirs else None
    verdict = "" if goal is None else f"≤ {goal}×, {'met' if ratio <= goal else '**missed**'}"
    beside = f"{peer} | {theirs[0]:.2f} | {ratio:.2f}×" if theirs else " | | "
    print(f"| {work} | {ours[0]:.2f} | {ours[1]:.0f} | {beside} | {verdict} |", flush=True)


def study(rows, seed=0):
    """Sets of one case and three controls, written with few decimals as real data are."""
    random, sets = np.random.default_rng([rows, seed]), rows // 4
    frame = pd.DataFrame(
        {
            "set": np.repeat(np.arange(1, sets + 1), 4),
            "age": random.integers(30, 80, rows),
            "dose": random.gamma(2, 1.5, rows).round(2),
            "bmi": random.normal(26, 4, rows).round(1),
            "smoker": random.integers(0, 2, rows),
        }
    )
    risk = (0.2 * frame.dose + 0.5 * frame.smoker + random.gumbel(size=rows)).to_numpy()
    risk = risk.reshape(sets, 4)
    return frame.assign(case=(risk == risk.max(axis=1, keepdims=True)).ravel().astype(int))


def commands():
    numpy = timed(sys.executable, "-c", "import numpy", repeats=9)
    for option in ("--help", "--hlep"):
        ours = timed(*CONCORDANT, option, repeats=9, allowed=(0, 2))
        row(f"`{option}`", ours, "`import numpy`", numpy, 1.5)
    lecture = (LECTURE, "out ~ trt + strata(pair)")
    rscript = bare_r(*lecture, repeats=5)
    check = timed(*CONCORDANT, "check", *lecture, "--out", "lecture", repeats=3)
    row("`check`, the lecture", check, "bare `Rscript`", rscript, 5)
    row("`run`, from nothing", timed(*CONCORDANT, "run"), "the same `Rscript`", rscript, 30)
    Path("Empty").write_text("rule all:\n    input: []\n")
    empty = timed(sys.executable, "-m", "snakemake", "-s", "Empty", "-c1", repeats=3)
    row(
        "`run`, nothing changed",
        timed(*CONCORDANT, "run", repeats=3),
        "empty Snakemake",
        empty,
        1.5,
    )
    row("`verify`, the default run", timed(*CONCORDANT, "verify", "results", repeats=3))
    timed(*CONCORDANT, "init", "mine")
    plugin = ("--implementation", "mine/my_implementation.py")
    row("`run` again, with a plug-in", timed(*CONCORDANT, "run", *plugin))
    row("`hunt --seconds 5`", timed(*CONCORDANT, "hunt", *plugin, "--seconds", "5", allowed=(0, 1)))
    example = REFERENCE.parent / "examples" / "pytest"
    row(
        "pytest, the example",
        timed(sys.executable, "-m", "pytest", "-p", "no:cacheprovider", example),
    )
    for rows in (1_000, 100_000, 1_000_000):
        study(rows).to_csv("study.csv", index=False)
        ours = timed(*CONCORDANT, "check", "study.csv", FORMULA, "--out", "study")
        goal = 1.5 if rows == 1_000_000 else None
        row(f"`check`, {rows:,} rows", ours, "bare `Rscript`", bare_r("study.csv", FORMULA), goal)


def studies():
    took = {}
    for count in (50, 500):
        lines = ["builtin: false", "datasets:"]
        for seed in range(count):
            study(160, seed).to_csv(f"s{seed}.csv", index=False)
            lines.append(f"  s{seed}: {{path: s{seed}.csv, formula: {FORMULA}}}")
        Path("many.yaml").write_text("\n".join(lines))
        took[count] = timed(*CONCORDANT, "run", "--config", "many.yaml", "--out", f"many{count}")
    row("`run`, 500 studies", took[500], "50 studies", took[50], 12)
    each = np.mean([bare_r(f"s{seed}.csv", FORMULA)[0] for seed in range(20)])
    row("`run`, 500 studies", took[500], "500 × one `Rscript` (mean of 20)", (500 * each,), 0.1)


def files():
    formats = {
        "csv": (lambda f, p: f.to_csv(p, index=False), pd.read_csv),
        "parquet": (lambda f, p: f.to_parquet(p), pd.read_parquet),
        "dta": (pyreadstat.write_dta, pyreadstat.read_dta),
        "sav": (pyreadstat.write_sav, pyreadstat.read_sav),
        "xpt": (pyreadstat.write_xport, pyreadstat.read_xport),
        "rds": (lambda f, p: rdata.write_rds(p, f), rdata.read_rds),
        "xlsx": (
            lambda f, p: f.to_excel(p, index=False),
            lambda p: pd.read_excel(p, engine="calamine"),
        ),
    }

    def milliseconds(read, argument):
        return 1e3 * min(timeit.repeat(lambda: read(argument), timer=time.process_time, number=1))

    sizes = (200, 20_000, 200_000)
    print(f"\n| Format | {' | '.join(f'{rows:,} rows' for rows in sizes)} |\n|{' --- |' * 4}")
    for suffix, (write, read) in formats.items():
        cells = []
        for rows in sizes:
            write(study(rows), path := f"file.{suffix}")
            ours = milliseconds(read_study, Source(path=path, formula=FORMULA))
            cells.append(f"{ours:.1f} ({milliseconds(read, path):.1f})")
        print(f"| {suffix} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (commands, studies, files)}
    print(f"| Work | Seconds | Peak MB | Peer | Seconds | Ratio | Goal |\n|{' --- |' * 7}")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in sys.argv[1:] or parts:
            parts[name]()
