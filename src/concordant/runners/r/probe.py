"""Finds R, its versions and the variables to start it with. Uses the standard library only."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from concordant.errors import InputError
from concordant.isolation import in_private_runtime, private_r_variables
from concordant.paths import REFERENCE

MISSING = "missing"
RECORDED_VERSIONS = REFERENCE / "recorded" / "_versions.json"
_READING_PACKAGES = ("survival", "haven", "readxl", "nanoparquet", "utf8")
# A user's .Rprofile or saved workspace could redefine anything.
R_OPTIONS = ("--no-echo", "--no-save", "--no-restore", "--no-init-file")

_PRINT_VERSIONS = """
show <- function(name, version) cat("version", name, version, "\\n", sep = "\\t")
show("R", format(getRversion()))
show("BLAS", basename(extSoftVersion()[["BLAS"]]))
for (name in strsplit("%s", "\\n")[[1]]) {
  description <- system.file("DESCRIPTION", package = name)
  show(name, if (nzchar(description)) read.dcf(description, "Version") else "%s")
}
"""


@cache
def r_home() -> Path | None:
    """Find R: beside this Python, whose rpy2 was built for it; else $R_HOME; else on the PATH."""
    beside = Path(sys.prefix, "lib", "R")
    if r_program(beside).exists():
        return beside
    home = os.environ.get("R_HOME")
    if not home and (launcher := shutil.which("R")):
        home = subprocess.run([launcher, "RHOME"], capture_output=True, text=True).stdout.strip()
    return Path(home) if home and r_program(Path(home)).exists() else None


def r_environment(home: Path) -> dict[str, str]:
    """Return the variables to start R with, without its launcher, which a space in a path breaks.

    The machine's own R keeps the user's settings, since they say where its packages are.
    """
    variables = private_r_variables(os.environ) if in_private_runtime() else dict(os.environ)
    libraries = filter(None, (str(home / "lib"), os.environ.get("LD_LIBRARY_PATH")))
    return variables | {
        "R_HOME": str(home),
        "LD_LIBRARY_PATH": os.pathsep.join(libraries),
        "R_DEFAULT_PACKAGES": "utils,stats",
        "R_ENABLE_JIT": "0",  # compiling the scripts takes longer than running them
        "LC_ALL": "C",
        "LANGUAGE": "en",
        "OPENBLAS_NUM_THREADS": "1",
    }


def packages_named(code: str) -> set[str]:
    """List the packages that R code attaches or calls into."""
    return set(re.findall(r"\b[A-Za-z][\w.]*(?=::[A-Za-z])|(?<=library\()[\w.]+", code))


def script_packages() -> list[str]:
    """List the packages that our scripts need. A method's file only has to use one."""
    code = "".join(path.read_text() for path in (REFERENCE / "r").rglob("*.R"))
    return sorted({*_READING_PACKAGES, *packages_named(re.sub("#.*", "", code))} - {"stats"})


def recorded_versions() -> dict[str, str]:
    """Return the versions with which the recorded results were made."""
    return dict(json.loads(RECORDED_VERSIONS.read_bytes()))


def has_r() -> bool:
    return bool(find_spec("rpy2") and r_home())


def r_versions(extra_packages: Iterable[str] = ()) -> dict[str, str] | None:
    """Return the versions of R, its BLAS, rpy2, our scripts' packages and `extra_packages`.

    A package that R lacks has the version MISSING. Without R or rpy2, return None.
    """
    from importlib.metadata import version

    packages = [*script_packages(), *map(_package_name, extra_packages)]
    home = r_home()
    if home is None or not has_r():
        return None
    printed = subprocess.run(
        [r_program(home), *R_OPTIONS],
        input=_PRINT_VERSIONS % ("\n".join(packages), MISSING),
        env=r_environment(home) | {"R_DEFAULT_PACKAGES": "NULL"},
        cwd=home,  # the R that computes does not see the current folder's .Renviron either
        capture_output=True,
        text=True,
    )
    if printed.returncode:
        return None
    lines = (line.split("\t") for line in printed.stdout.splitlines())
    return {line[1]: line[2] for line in lines if line[0] == "version"} | {"rpy2": version("rpy2")}


def _package_name(name: str) -> str:
    """Return `name` if R allows it as a package's, which also makes it safe in R and in conda."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9.]{0,98}[A-Za-z0-9]", name) or name in ("BLAS", "rpy2"):
        raise InputError(
            f"{name!r} is not the name of an R package. Write it as in library(), "
            "such as DescTools or data.table, with no version"
        )
    return name


def r_program(home: Path) -> Path:
    """Return R's own executable, which its launcher script would start."""
    return home / "bin" / "exec" / "R"
