"""Saving a disagreement as a dataset folder that can join a corpus, with its script."""

import math
from dataclasses import dataclass
from pathlib import Path

import yaml

from concordant import storage
from concordant.hunt.script import script
from concordant.hunt.shrink import Disagreement
from concordant.hunt.trial import Trials
from concordant.judge.diagnosis import Setting, diagnose
from concordant.judge.records import Check
from concordant.judge.witnesses import Witnesses
from concordant.runners.builtin import run_oracle


@dataclass(frozen=True)
class Finding:
    method: str
    quantities: tuple[str, ...]  # all that fail on this study
    summary: str
    folder: Path  # data.csv, about.yaml and reproduce.py


def save(found: Disagreement, trials: Trials, seed: int, out: Path) -> Finding:
    """Write a finding's folder. It is named by its content, so no hunt overwrites another's."""
    method, generated = found.method, found.generated
    study = generated.study()
    request = trials.request(method, generated, study)
    witnesses = Witnesses("", method.definition, run_oracle(method, study, request))
    (check,) = diagnose([found.check], {"": Setting(request, witnesses, {})})
    title = f"{trials.standard.implementation}'s {method.name}: {' '.join(found.symptom)}"
    details = _details(found, check)
    about = {
        "format": 1,
        "title": title,
        "source": f"concordant hunt, seed {seed}",
        "notes": " ".join(details),
        "formula": generated.formula,
        **generated.roles,
        **generated.chosen,
        "methods": [method.name],
    }
    files = {
        "data.csv": generated.csv,
        "reproduce.py": script(found, trials, request, witnesses, [title, *details]),
        "about.yaml": yaml.safe_dump(about, sort_keys=False, allow_unicode=True),
    }
    folder = out / f"{method.name}_{storage.digest(title, generated)[:8]}"
    for name, text in files.items():
        storage.write_bytes(folder / name, text.encode())
    return Finding(method.name, found.quantities, "\n  ".join([title, *details]), folder)


def _details(found: Disagreement, check: Check) -> list[str]:
    name = f"{check.quantity}[{check.term}]" if check.term else check.quantity
    if math.isnan(check.digits):
        lines = [f"The reason: {check.reason}."]
    else:
        lines = [f"{name} is {check.value!r} for a true {check.expected!r}: {check.reason}."]
    if check.diagnosis:
        lines.append(f"It {check.diagnosis}.")
    if others := [other for other in found.quantities if other != check.quantity]:
        lines.append(f"Also failing here: {', '.join(others)}.")
    if found.rung:
        where = f"Found on the ladder: {found.rung}."
        return [*lines, f"{where} reproduce.py has the arguments as they were given."]
    extent = "Shrunk" if found.is_minimal else "Shrunk, until time ran out,"
    return [*lines, f"{extent} to {len(found.generated.rows)} rows."]
