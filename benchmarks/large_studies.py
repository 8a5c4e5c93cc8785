"""Time the oracle and a whole `check` on large studies, beside a bare Rscript. Prints a table.

.runtime/bin/python benchmarks/large_studies.py [NAME...]
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from interfaces import CONCORDANT, RSCRIPT, timed

ORACLE = """
import sys
from concordant.methods.catalogue import build_catalogue
from concordant.plan.loading import load_dataset
from concordant.plan.model import Dataset
from concordant.runners.builtin import run_oracle
from concordant.study.source import Source
catalogue = build_catalogue()
source = Source(path=sys.argv[1], formula=sys.argv[2])
loaded = load_dataset(Dataset("", source, ("clogit",)), catalogue)
sys.exit(not run_oracle(catalogue["clogit"], loaded.study, loaded.requests["clogit"]).values)
"""
BARE_R = """library(survival); a <- commandArgs(TRUE)
quit(status = all(is.na(coef(clogit(as.formula(a[2]), read.csv(a[1]))))))"""
# Strata, subjects in each, cases in each, terms, and the levels of a further factor.
STUDIES = {
    "million": (200_000, 5, 1, 20, 0),
    "terms": (5_000, 2, 1, 300, 0),
    "factor": (10_000, 5, 1, 1, 300),
    "strata": (20, 5_000, 1_700, 10, 0),
    "ten-million": (2_000_000, 5, 1, 20, 0),  # only if it is named
}


def study(strata, size, cases, terms, levels):
    random = np.random.default_rng(strata)
    x = random.normal(size=(strata * size, terms)).round(2)
    liability = x @ random.normal(0, 0.5 / terms**0.5, terms) + random.logistic(size=len(x))
    liability = liability.reshape(strata, size)
    frame = pd.DataFrame(x).add_prefix("x")
    names = [*frame.columns, *["factor(site)"] * bool(levels)]
    frame["site"] = random.integers(0, levels or 1, len(x))
    frame["case"] = (liability >= np.sort(liability)[:, [-cases]]).ravel().astype(int)
    frame["set"] = np.arange(len(x)) // size
    frame.to_csv("study.csv", index=False)
    return f"case ~ {' + '.join(names)} + strata(set)"


def measure(name):
    strata, size, cases, terms, levels = STUDIES[name]
    given = "study.csv", study(*STUDIES[name])
    oracle, megabytes = timed(sys.executable, "-c", ORACLE, *given)
    try:
        r = f"{timed(RSCRIPT, '-e', BARE_R, *given)[0]:.0f}"
    except SystemExit:
        r = "no answer"
    check, _ = timed(*CONCORDANT, "check", *given, "--method", "clogit", allowed=(0, 1, 3))
    verdict = json.loads(Path("results/summary.json").read_text())["verdict"]
    what = f"{strata:,} × {size:,}, {cases:,} | {terms + max(levels - 1, 0)}"
    print(
        f"| {what} | {oracle:.0f} | {megabytes:,.0f} | {r} | {check:.0f} | {verdict} |", flush=True
    )


if __name__ == "__main__":
    titles = (
        "Strata × subjects, cases | Terms | Oracle | Its peak MB | `Rscript` | `check` | Verdict"
    )
    print(f"| {titles} |\n|{' --- |' * 7}")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for each in sys.argv[1:] or list(STUDIES)[:-1]:
            measure(each)
