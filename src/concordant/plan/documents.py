"""Reading YAML documents against the schema, with numbers and words kept as they were typed."""

import math
import os
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from concordant.errors import InputError, unknown
from concordant.methods.catalogue import method_options
from concordant.paths import WORKFLOW
from concordant.study.column_roles import ROLES

Schema = dict[str, Any]
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


class _TextLoader(yaml.CBaseLoader):
    """Every scalar stays text, so `0.50` keeps its zero and `case: yes` is not a boolean."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str):
                if key.value in seen:
                    problem = f"the key '{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


@cache
def config_schema() -> Schema:
    """Load the config's schema, and give datasets a key for each column role and option."""
    text = (WORKFLOW / "schemas" / "config.schema.yaml").read_bytes()
    schema: Schema = yaml.load(text, yaml.CSafeLoader)
    kinds = {bool: "boolean", str: "string", dict: "object"}
    options = {
        name: {"type": ["string", "array", "object"]}
        if option.repeatable
        else {"type": kinds.get(type(option.default), "number")}
        | ({"enum": list(option.choices)} if option.choices else {})
        | ({"additionalProperties": {"type": "string"}} if option.each else {})
        for name, option in method_options().items()
    }
    about = schema["$defs"]["about"]
    variants = about["properties"]["variants"]["additionalProperties"]
    for dataset in (schema["properties"]["datasets"]["additionalProperties"], about, variants):
        dataset["properties"] |= {role: {"type": "string"} for role in ROLES} | options
    return schema


def read_document(path: Path, schema: Schema, *, trusted: bool = False) -> dict[str, Any]:
    """`trusted` documents, our own, are validated by the tests and not at every start."""
    try:
        document = yaml.load(path.read_bytes(), _TextLoader)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    document = document or {}
    return _typed(document, schema) if trusted else validated(document, schema, str(path))


def path_from(base: Path, text: str) -> Path:
    """Find a file that a document in the folder `base` names. `~` is the home folder."""
    return (base / os.path.expanduser(text)).absolute()


def validated(document: Any, schema: Schema, where: str) -> dict[str, Any]:
    import jsonschema

    document = _typed(document, schema)
    errors = jsonschema.Draft202012Validator(schema).iter_errors(document)
    error = jsonschema.exceptions.best_match(errors)
    if error is None:
        return document
    problem = error.message
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        problem = unknown("key", next(key for key in error.instance if key not in known), known)
    elif error.validator == "const":
        problem = f"{error.instance} is not a format that this release reads; upgrade concordant"
    place = ".".join(map(str, error.absolute_path))
    raise InputError(f"{where}: {place}: {problem}" if place else f"{where}: {problem}")


def _typed(value: Any, schema: Schema) -> Any:
    """Give each scalar the type that the schema asks for; validation reports those that resist."""
    kind = schema.get("type", "integer" if "const" in schema else "")
    kind = kind[0] if isinstance(kind, list) else kind
    if isinstance(value, dict):
        others = schema.get("additionalProperties") or {}
        known = schema.get("properties", {})
        return {
            str(key): _typed(item, known.get(key, others))
            for key, item in value.items()
            # A key with nothing after it says nothing.
            if item is not None and (item != "" or key not in known or key == "missing")
        }
    if isinstance(value, list | tuple):
        return [_typed(item, schema.get("items", {})) for item in value]
    if kind == "array":
        return [_typed(value, schema["items"])]
    if not isinstance(value, str):
        return str(value) if kind == "string" else value
    try:
        number = {"integer": int, "number": float}[kind](value)
        # NaN would slip past every bound in the schema.
        return number if not math.isnan(number) else value
    except (KeyError, OverflowError, TypeError, ValueError):
        return _BOOLEANS.get(value.lower(), value) if kind == "boolean" else value
