"""An earlier result folder, as the checks that a later run is compared with."""

import csv
import io
import json
from collections.abc import Collection
from pathlib import Path

from concordant import __version__
from concordant.audit import formats, manifest
from concordant.audit.package import open_package
from concordant.errors import InputError
from concordant.judge.baseline import as_baseline
from concordant.report import checks_csv
from concordant.spec.evidence import FORMAT, Baseline

_NEEDED = ("checks.csv", "summary.json")


def read_baseline(folder: Path, passed_over: Collection[str] = ()) -> Baseline:
    """Read each check's status and digits as they were judged then, by whichever version.

    Surveyed implementations decided nothing, so they are left out, as are the datasets named.
    """
    with open_package(folder) as package:
        for name in (manifest.MANIFEST, *_NEEDED):
            if name not in package.files:
                raise InputError(
                    f"the baseline '{folder}' is not a result folder: it has no {name}"
                )
        try:
            table, summary_text = map(package.read_unchanged, _NEEDED)
            summary = json.loads(summary_text)
            formats.require_known(summary, "it")
            surveyed = {name for name, of in summary["implementations"].items() if not of["gating"]}
            rows = csv.DictReader(io.StringIO(table.decode(), ""))
            checks = tuple(
                as_baseline(formats.renamed(check, summary["format"]))
                for check in map(checks_csv.outline, rows)
                if check.implementation not in surveyed and check.dataset not in passed_over
            )
            return Baseline(
                checks,
                other_release=(summary["format"], summary["version"]) != (FORMAT, __version__),
                name=folder.resolve().name,
                version=summary["version"],
                verdict=summary["verdict"],
                digest=package.digest(manifest.MANIFEST),
            )
        except (ValueError, KeyError, TypeError, csv.Error) as error:
            raise InputError(f"the baseline '{folder}' cannot be used: {error}") from None
