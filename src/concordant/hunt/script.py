"""A script that shows one disagreement, with its data inside, to paste into a bug report."""

import base64
import math
import textwrap
import zlib
from collections.abc import Sequence
from pathlib import Path
from pprint import pformat
from typing import Any

import numpy as np

from concordant.hunt.shrink import Disagreement
from concordant.hunt.trial import Trials
from concordant.judge.reported import renaming
from concordant.judge.witnesses import Witnesses
from concordant.runners.external.arguments import Call, call_for, row_origins
from concordant.runners.external.command import files_for
from concordant.spec.declarations import Implementation
from concordant.spec.method import Request

MAX_LISTED_VALUES = 5_000  # a larger array is compressed

_PLUGIN = """\
import base64
import os
import runpy
import sys
import zlib

import numpy as np

path = sys.argv[1] if len(sys.argv) > 1 else {path!r}
sys.path.insert(0, os.path.dirname(path))
function = runpy.run_path(path)[{method!r}]

{assignments}
answer = function({arguments})
"""

_COMMAND = """\
import csv
import subprocess
import tempfile

import numpy as np

files = {files}
answer = {{}}
with tempfile.TemporaryDirectory() as folder:
    for name, rows in files.items():
        with open(folder + "/" + name, "w", newline="") as file:
            csv.writer(file, lineterminator="\\n").writerows(rows)
    subprocess.run([*{command!r}, folder], cwd={directory!r}, check=True)
    with open(folder + "/answer.csv", newline="") as file:
        for quantity, term, text in list(csv.reader(file))[1:]:
            values = answer.setdefault(quantity, {{}})
            values[term or len(values)] = "nan" if text in ("NA", ".") else text
"""

_OWN = """\
import numpy as np
import pandas as pd

from concordant.methods.{method} import METHOD
from concordant.methods.{method}.own import compute
from concordant.plan.requests import request_for
from concordant.study.build import build_study

columns = {columns}
study = build_study({formula!r}, pd.DataFrame(columns){roles})
answer = compute(study, request_for(METHOD, study, options={chosen!r}))
"""

_COMPARISON = """
nan, inf = np.nan, np.inf
terms = {terms!r}
true = np.array({true})  # from the definition, at high precision
tolerance = np.array({tolerances})

given = answer[{quantity!r}]
if isinstance(given, dict):
    given = [given[term] for term in terms if term in given] or list(given.values())
given = np.ravel(given).astype(float)
print({quantity!r}, "is", given.tolist(), "and should be", true.tolist())
right = np.isclose(given, true, rtol=0, atol=tolerance, equal_nan=True)
{leniency}raise SystemExit(0 if right.all() else 1)
"""
_LENIENCY = (
    "right |= np.isnan(given) & {boundary} | np.isinf(given) & np.isnan(true)  # no finite answer\n"
)


def script(
    found: Disagreement,
    trials: Trials,
    request: Request,
    witnesses: Witnesses,
    remarks: Sequence[str],
) -> str:
    """Write the script. It needs only NumPy and the implementation, and exits 1 until mended."""
    heading = "".join(f"# {line}\n" for text in remarks for line in textwrap.wrap(text, 96))
    method, generated, implementation = found.method, found.generated, trials.implementation
    study = generated.study()
    rows: Sequence[int] = range(study.rows)
    if implementation is None:
        roles = "".join(f", {role}={column!r}" for role, column in generated.roles.items())
        columns = _literal(generated.columns)
        body = _OWN.format(
            method=method.name,
            columns=columns,
            formula=generated.formula,
            roles=roles,
            chosen=generated.chosen,
        )
    else:
        parameters = trials.parameters.get(method.name, ())
        call = call_for(method, study, request, parameters, trials.conventions(method.name))
        rows = row_origins(study, call).tolist()
        body = (_plugin if implementation.kind == "python" else _command)(implementation, call)
    if math.isnan(found.check.digits):  # a crash or a malformed answer has no number to compare
        return f"{heading}{body}print(answer)\n"
    return heading + body + _comparison(found, trials, request, witnesses, rows)


def _plugin(implementation: Implementation, call: Call) -> str:
    positional = call.named_arguments
    return _PLUGIN.format(
        path=str(Path(implementation.path).absolute()),
        method=call.method.name,
        assignments="\n".join(
            f"{name} = {_literal(value)}" for name, value in (positional | call.keywords).items()
        ),
        arguments=", ".join([*positional, *(f"{name}={name}" for name in call.keywords)]),
    )


def _command(implementation: Implementation, call: Call) -> str:
    files = files_for(call)
    return _COMMAND.format(
        files=_literal({name: [list(row) for row in rows] for name, rows in files.items()}),
        command=list(implementation.command),
        directory=implementation.directory or None,
    )


def _comparison(
    found: Disagreement, trials: Trials, request: Request, witnesses: Witnesses, rows: Sequence[int]
) -> str:
    meant = found.check.quantity
    standard = trials.standard.for_quantity(found.method.name, meant)
    per = witnesses.quantities[meant].per
    named = list(request.names(witnesses.quantities[meant]))
    terms = {"study": [""], "row": list(map(str, rows))}.get(per, named)
    true = [witnesses.truth(meant, term) or 0.0 for term in terms]
    tolerances = []
    for term, value in zip(terms, true, strict=True):
        allowed = witnesses.allowed_digits(meant, term, from_doubles=not standard.is_own)
        sizes = [
            size
            for size in (abs(value), witnesses.natural_unit(meant, term))
            if math.isfinite(size)
        ]
        tolerances.append(10 ** -min(standard.oracle_digits, allowed) * max(sizes, default=0.0))
    meanings = renaming(request, trials.conventions(found.method.name))
    zero_too = witnesses.is_boundary(meant, found.check.term, 0)
    boundary = "(np.isinf(true) | (true == 0))" if zero_too else "np.isinf(true)"
    return _COMPARISON.format(
        terms=terms if per == "term" else [],
        true=_literal(true),
        tolerances=_literal(tolerances),
        quantity=next((given for given in meanings if meanings[given] == meant), meant),
        leniency="" if standard.is_own else _LENIENCY.format(boundary=boundary),
    )


def _literal(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.size > MAX_LISTED_VALUES:
        packed = _literal(base64.b85encode(zlib.compress(value.tobytes())))
        numbers = f"np.frombuffer(zlib.decompress(base64.b85decode({packed})), {value.dtype.str!r})"
        return f"{numbers}.reshape{value.shape}.copy()"
    if isinstance(value, np.ndarray):
        return f"np.array({_literal(value.tolist())})"
    return pformat(value, width=90, compact=True, sort_dicts=False)
