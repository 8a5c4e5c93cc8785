"""How values from a user's data are spelt, and written in names and messages."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

import numpy as np

from concordant.study.model import Study

_MAX_LISTED = 6
_MAX_QUOTED_CHARACTERS = 60


def written(value: object) -> str:
    """Write a value as a person would type it: 2, not 2.0."""
    if isinstance(value, float | np.floating):
        return repr(float(value) + 0.0).removesuffix(".0")
    return str(value)


def normalised(text: str) -> str:
    """Remove a text's outer spaces, and compose its accents."""
    return unicodedata.normalize("NFC", text.strip())


def meaning_of(spelling: str) -> str:
    """Reduce a spelling to a key that 1, 1.0 and 1,0 share, as do Yes and yes."""
    return re.sub(r"^([-+]?[0-9]+)[.,]0*$", r"\1", normalised(spelling).casefold())


def quoted(value: object) -> str:
    """Quote a value for a message, cut short and with invisible characters spelled out."""
    text = written(value)
    return repr(text[:_MAX_QUOTED_CHARACTERS] + "…" * (len(text) > _MAX_QUOTED_CHARACTERS))


def listing(values: Iterable[object]) -> str:
    """Quote the first few values for a message."""
    shown = [quoted(value) for value in islice(values, _MAX_LISTED + 1)]
    return ", ".join(shown[:_MAX_LISTED]) + (" and more" if len(shown) > _MAX_LISTED else "")


def stratum_name(study: Study, code: int | np.integer) -> str:
    """Name a stratum by the ids that the user gave it."""
    if not study.stratum_ids:
        return f"stratum {code + 1}"
    named = zip(study.formula.strata, study.stratum_ids, strict=True)
    return ", ".join(f"{column} {quoted(ids[code])}" for column, ids in named)
