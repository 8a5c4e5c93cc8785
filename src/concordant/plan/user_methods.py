"""Turn the `methods` of a config into methods, and into the implementations that they imply."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from concordant.errors import InputError, unknown
from concordant.methods.method import PythonFunction, UserMethod
from concordant.plan.documents import path_from
from concordant.spec.declarations import Implementation
from concordant.spec.method import Quantity

# Checks, jobs and the command protocol use these words in the place of a method or a quantity.
_RESERVED = ("all", "input", "describe", "reading")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.]*")


def user_method(
    name: str, entry: dict[str, Any], base: Path, listed: Sequence[Implementation]
) -> UserMethod:
    """Check one entry. Its Python function belongs to the listed implementation with its file."""
    try:
        for each in (name, *entry["quantities"]):
            if not _NAME.fullmatch(each) or each in _RESERVED:
                raise InputError(
                    f"'{each}' cannot be a name; start with a letter, go on with letters, digits, "
                    f"_ or ., and avoid {', '.join(_RESERVED)}"
                )
        python = _function(entry["python"], name, base)
        oracle = _function(entry["oracle"], name, base) if "oracle" in entry else None
        if oracle and oracle.name == python.name and _is_same(oracle.path, python.path):
            raise InputError(
                "the oracle is the function under test, which would always side with itself; "
                "name another as FILE.py:function, or leave it out"
            )
        same_file = (o.name for o in listed if o.path and _is_same(o.path, python.path))
        return UserMethod(
            name=name,
            title=entry.get("title", name),
            python=python,
            r=_file(entry["r"], base),
            quantities=_quantities(entry["quantities"]),
            owner=next(same_file, Path(python.path).stem),
            oracle=oracle,
            r_packages=tuple(entry.get("r_packages", ())),
        )
    except InputError as error:
        raise InputError(f"method {name}: {error}") from None


def with_owners(
    listed: Sequence[Implementation], methods: Iterable[UserMethod], base: Path
) -> tuple[Implementation, ...]:
    """Tell each implementation which functions are its methods, adding any that is not listed."""
    implementations = list(listed)
    for method in methods:
        path = method.python.path
        if not any(other.path and _is_same(other.path, path) for other in implementations):
            folder = str(base.absolute())
            implementations.append(
                Implementation(method.owner, path=path, directory=folder, implied=True)
            )
        place, owner = next(
            (i, o) for i, o in enumerate(implementations) if o.path and _is_same(o.path, path)
        )
        if not owner.gating:
            raise InputError(f"{owner.name} holds the method {method.name}, so it must be gating")
        implementations[place] = replace(
            owner,
            functions=owner.functions | {method.name: method.python.name},
            methods=(*owner.methods, method.name) if owner.methods or owner.implied else (),
        )
    return tuple(implementations)


def _is_same(one: str, other: str) -> bool:
    return Path(one).resolve() == Path(other).resolve()


def _file(text: str, base: Path) -> str:
    path = path_from(base, text)
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file")
    return str(path)


def _function(text: str, default: str, base: Path) -> PythonFunction:
    """Read `FILE.py:function`. Without the function's name, it is the method's."""
    path, colon, name = text.rpartition(":")
    if not (colon and name.isidentifier()):
        path, name = text, default
    return PythonFunction(_file(path, base), name)


def _quantities(entries: dict[str, Any]) -> tuple[Quantity, ...]:
    quantities = {}
    for name, entry in entries.items():
        fields = {"kind": entry} if isinstance(entry, str) else entry
        quantities[name] = Quantity(name, **{"meaning": fields["kind"], **fields}, headline=True)
    for quantity in quantities.values():
        if quantity.error and quantity.error not in quantities:
            raise InputError(f"{quantity.name}: {unknown('quantity', quantity.error, quantities)}")
    return tuple(quantities.values())
