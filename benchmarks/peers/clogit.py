"""Like clogit.R, for the peers in Python: python clogit.py PEER DATA.csv "x1 + x2" SECONDS."""

import importlib
import json
import sys
import time
import warnings

import pandas as pd

peer, path, terms, budget = sys.argv[1:]
try:
    importlib.import_module(peer)
except ImportError:
    print("absent")
    sys.exit()
frame = pd.read_csv(path)
x = pd.get_dummies(frame[terms.split(" + ")], prefix_sep="", drop_first=True, dtype=float)

if peer == "statsmodels":
    from statsmodels.discrete.conditional_models import ConditionalLogit

    def fit():
        found = ConditionalLogit(frame["case"], x, groups=frame["set"]).fit(disp=False)
        return x.columns, found.params, found.bse

elif peer == "xlogit":
    from xlogit import MultinomialLogit

    places = frame.groupby("set").cumcount()
    arguments = x.to_numpy(), frame["case"].to_numpy(), list(x), places.to_numpy()

    def fit():
        found = MultinomialLogit()
        found.fit(*arguments, ids=frame["set"].to_numpy(), verbose=0)
        return found.coeff_names, found.coeff_, found.stderr

else:
    import pyfixest

    plain = pyfixest.ssc(k_adj=False, G_adj=False)

    def fit(rows=frame):
        found = pyfixest.fepois(f"case ~ {terms} | set", rows, vcov="iid", ssc=plain)
        names = [name.replace("[T.", "").rstrip("]") for name in found.coef().index]
        return names, found.coef(), found.se()


warnings.simplefilter("ignore")  # of the strata that they drop, on every fit
if peer == "pyfixest":
    fit(frame[:2_000])  # the first call compiles its loops
print("ready", flush=True)
spent, best = 0.0, float("inf")
while spent < float(budget):
    started, fits = time.process_time(), 0
    while (elapsed := time.process_time() - started) < 0.1:
        result = fit()
        fits += 1
    spent, best = spent + elapsed, min(best, elapsed / fits)
estimates = {name: [coef, se] for name, coef, se in zip(*result, strict=True)}
print(json.dumps({"seconds": best, "estimates": estimates}))
