"""A config file, or the same keys from a command line, turned into a Config."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from concordant.errors import InputError, unknown
from concordant.methods.catalogue import Catalogue, build_catalogue
from concordant.plan.corpus import builtin_datasets, corpus_datasets, dataset
from concordant.plan.documents import config_schema, path_from, read_document, validated
from concordant.plan.known_failures import with_known_failures
from concordant.plan.model import Config
from concordant.plan.user_methods import user_method, with_owners
from concordant.spec.declarations import Implementation, ReportFields
from concordant.spec.rules import Criteria

_RESERVED = ("concordant", "R", "oracle", "planted", "read")


def read_config(path: Path) -> Config:
    """Read and check a config file."""
    return _config(read_document(path, config_schema()), path.parent)


def config_from(keys: dict[str, Any], base: Path, where: str) -> Config:
    """Check a config's keys. Paths are relative to `base`, and `where` begins any message."""
    return _config(validated(keys, config_schema(), where), base)


def with_implementations(config: Config, added: Iterable[Implementation]) -> Config:
    """Add implementations. One that the config already lists keeps what is declared of it."""
    listed = {Path(other.path).resolve() for other in config.implementations if other.path}
    new = (other for other in added if Path(other.path).resolve() not in listed)
    implementations = (*config.implementations, *new)
    _require_distinct("implementation", (*_RESERVED, *(other.name for other in implementations)))
    return replace(config, implementations=implementations)


def limited_to(config: Config, names: Sequence[str], rungs: Sequence[str] = ()) -> Config:
    """Keep only the named datasets and `rungs` of the ladder, or all of them if none is named."""
    known = [each.name for each in config.datasets]
    for name in names:
        if name not in (*known, *rungs):
            raise InputError(unknown("dataset", name, [*known, *rungs]))
    chosen = tuple(each for each in config.datasets if each.name in names)
    others = tuple(name for name in known if name not in names)
    return (
        replace(config, datasets=chosen, selected=tuple(names), passed_over=others)
        if names
        else config
    )


def _config(keys: dict[str, Any], base: Path) -> Config:
    def entries(key: str) -> Iterable[tuple[str, dict[str, Any]]]:
        return (keys.get(key) or {}).items()

    listed = [_implementation(name, entry, base) for name, entry in entries("implementations")]
    methods = [user_method(name, entry, base, listed) for name, entry in entries("methods")]
    catalogue = build_catalogue(methods)
    for implementation in listed:
        check_names(implementation, catalogue)
    datasets = [dataset(name, entry, base, catalogue) for name, entry in entries("datasets")]
    for corpus in keys.get("corpus", ()):
        datasets += corpus_datasets(path_from(base, corpus), catalogue)
    if keys.get("builtin", True):
        datasets += builtin_datasets()
    for name in (method.name for method in methods):
        if name in build_catalogue() and keys.get("builtin", True):
            raise InputError(f"{name} is a built-in method; rename yours, or set builtin: false")
        if not any(name in each.methods for each in datasets):
            raise InputError(f"no dataset runs the method {name}; give one `methods: [{name}]`")
    if not datasets:
        raise InputError("there is nothing to check: list some datasets, or set builtin: true")
    _require_distinct("dataset", (each.name for each in datasets))
    config = Config(
        datasets=tuple(datasets),
        implementations=with_owners(listed, methods, base),
        user_methods=tuple(methods),
        criteria=_criteria(keys.get("criteria", {})),
        report=msgspec.convert(keys.get("report", {}), ReportFields),
        survey=keys.get("survey", False),
        r_time_limit=keys.get("r_time_limit", Config.r_time_limit),
        oracle_time_limit=keys.get("oracle_time_limit", Config.oracle_time_limit),
    )
    return with_implementations(config, ())


def _criteria(keys: dict[str, Any]) -> Criteria:
    """Hold a user's study to `digits` against the oracle too, unless `oracle_digits` is given."""
    for_studies = keys.get("oracle_digits", keys.get("digits", Criteria.digits))
    return Criteria(**keys, study_digits=for_studies)  # so the defaults are stored too


def _implementation(name: str, entry: dict[str, Any], base: Path) -> Implementation:
    ways = [key for key in ("path", "command", "results") if key in entry]
    if len(ways) != 1:
        raise InputError(f"implementation {name} needs exactly one of path, command and results")
    keys = {key: value for key, value in entry.items() if key not in ("results", "known_failures")}
    keys |= {"name": name, "kind": "python" if ways == ["path"] else ways[0]}
    keys["directory"] = str(base.absolute())
    if ways != ["command"]:
        keys["path"] = str(path_from(base, entry[ways[0]]))
    if "/" in entry.get("python", ""):
        keys["python"] = str(path_from(base, entry["python"]))
    implementation = msgspec.convert(keys, Implementation)
    if "known_failures" in entry:
        file = path_from(base, entry["known_failures"])
        (known,) = with_known_failures([replace(implementation, gating=True)], file)
        return replace(implementation, known_failures=known.known_failures)
    return implementation


def check_names(implementation: Implementation, catalogue: Catalogue) -> None:
    """Refuse a declaration that names an unknown method, quantity or convention."""

    def require(what: str, name: str, known: Iterable[str]) -> None:
        if name not in (names := list(known)):
            raise InputError(f"implementation {implementation.name}: {unknown(what, name, names)}")

    deviating = (deviation.method for deviation in implementation.deviations if deviation.method)
    for method in (*implementation.methods, *implementation.conventions, *deviating):
        require("method", method, catalogue)
    for place in implementation.declared_digits:
        method, _, quantity = place.partition(".")
        if place != "default":
            require("method", method, catalogue)
        if quantity:
            require("quantity", quantity, catalogue[method].quantities)
    for method, conventions in implementation.conventions.items():
        for convention in conventions:
            require(
                "convention",
                convention,
                (each.name for each in catalogue[method].definition.conventions),
            )


def _require_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"the {what} name '{name}' is already in use; choose another")
