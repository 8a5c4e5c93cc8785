"""The methods. Each folder here is one, and `catalogue` finds it without being told.

| File in the folder | Holds |
| --- | --- |
| `__init__.py` | `METHOD`: the definition, the identities, and the shape of study that it takes |
| `own.py` | `compute(study, request)`: the quantities, from `concordant.stats` |
| `oracle.py` | `solve(study, request)`: the same, from their definitions, on `concordant.exact` |
| `faults.py` | `FAULTS`: wrong implementations that the suite must catch |
| `peers.py` | optional: `with_statsmodels`, `with_scipy` and `with_pingouin`, for `--survey` |

An oracle that can work in `DoubleBalls` also has `is_large(study)`, which says when to try them.

Each function in `peers.py` has a plug-in's signature, and imports its library inside itself, since
the others may be absent. `CONVENTIONS` there lists, by library, the conventions that it follows.
"""
