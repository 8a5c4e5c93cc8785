"""Datasets as they are declared: in a config, or as a folder with data.csv and about.yaml."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import msgspec

from concordant.errors import InputError, unknown
from concordant.methods.catalogue import Catalogue, build_catalogue, find_method, method_options
from concordant.paths import REFERENCE
from concordant.plan.documents import config_schema, path_from, read_document
from concordant.plan.model import Dataset
from concordant.spec.declarations import Declared, Figure
from concordant.spec.printed import printed_range
from concordant.study.source import Source

_NOT_INHERITED = {"published", "expected", "r_faults", "refused_naming", "methods", "featured"}


def builtin_datasets() -> list[Dataset]:
    """Return the datasets that come with concordant."""
    return corpus_datasets(REFERENCE / "datasets", build_catalogue(), builtin=True)


def corpus_datasets(corpus: Path, catalogue: Catalogue, *, builtin: bool = False) -> list[Dataset]:
    """Return the datasets of a folder of dataset folders, or of one such folder."""
    if not corpus.is_dir():
        raise InputError(f"the corpus folder {corpus} does not exist")
    folders = [corpus] if (corpus / "about.yaml").exists() else sorted(corpus.iterdir())
    datasets = []
    for folder in folders:
        if not folder.is_dir() or folder.name.startswith("."):
            continue
        schema = config_schema()["$defs"]["about"]
        about = read_document(folder / "about.yaml", schema, trusted=builtin)
        about.setdefault("path", "data.csv")
        inherited = {key: value for key, value in about.items() if key not in _NOT_INHERITED}
        datasets.append(dataset(folder.name, about, folder, catalogue, builtin=builtin))
        for suffix, variant in about.get("variants", {}).items():
            name = f"{folder.name}.{suffix}"
            datasets.append(dataset(name, inherited | variant, folder, catalogue, builtin=builtin))
    return [replace(each, in_corpus=True) for each in datasets]


def dataset(
    name: str, keys: dict[str, Any], base: Path, catalogue: Catalogue, *, builtin: bool = False
) -> Dataset:
    """Turn a dataset's keys into a Dataset. Its path is relative to `base`."""
    named = [
        find_method(catalogue, method, f"dataset {name}") for method in keys.get("methods", ())
    ]
    of_users = [method.name for method in named if method.user]
    if of_users and not keys.get("path"):
        raise InputError(f"dataset {name} needs a path, since {of_users[0]} reads a file")
    if "table" in keys:
        keys = keys | {"path": ""}
    elif keys.get("path") and (keys.get("formula") or of_users):
        keys = keys | {"path": str(path_from(base, keys["path"]))}
    else:
        raise InputError(f"dataset {name} needs a path and a formula, or a table")
    keys = keys | {"expected": _numbers(keys.get("expected", {}), name)}
    if not builtin:
        keys["kind"] = "user"
    declared = msgspec.convert(_fields_of(Declared, keys), Declared)
    for figure in declared.published:
        check_figure(figure, catalogue, f"dataset {name}")
    return Dataset(
        name=name,
        source=msgspec.convert(_fields_of(Source, keys), Source),
        methods=tuple(keys.get("methods", ())),
        level=keys.get("level", Dataset.level),
        declared=declared,
        builtin=builtin,
        options={
            key: keys[key] if option.each else _joined(keys[key])
            for key, option in method_options().items()
            if key in keys
        },
    )


def check_figure(figure: Figure, catalogue: Catalogue, where: str) -> None:
    """Raise InputError unless a figure names a known quantity, and is a printed number."""
    quantities = find_method(catalogue, figure.method, where).quantities
    if figure.quantity not in quantities:
        raise InputError(f"{where}: {unknown('quantity', figure.quantity, quantities)}")
    printed_range(figure.printed)


def _joined(value: Any, marks: Sequence[tuple[str, str]] = (("; ", "="), (",", ":"))) -> Any:
    """Write a list or mapping as the flag's text: {a: [1, 2], b: {c: 3}} is a=1,2; b=c:3."""
    if not marks or not isinstance(value, list | dict):
        return value
    (between, equals), *inner = marks
    if isinstance(value, dict):
        return between.join(f"{key}{equals}{_joined(item, inner)}" for key, item in value.items())
    return between.join(str(_joined(item, inner)) for item in value)


def _fields_of(kind: type, keys: dict[str, Any]) -> dict[str, Any]:
    return {field.name: keys[field.name] for field in fields(kind) if field.name in keys}


def _numbers(value: Any, name: str) -> Any:
    if isinstance(value, dict):
        return {key: _numbers(item, name) for key, item in value.items()}
    try:
        return float(value.lower().replace(".inf", "inf").replace(".nan", "nan"))
    except (AttributeError, ValueError):
        raise InputError(f"dataset {name}: the expected value {value!r} is no number") from None
