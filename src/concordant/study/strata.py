"""Number the strata."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from concordant.study.model import Integers
from concordant.study.table import CACHED_ROWS, Numbers
from concordant.study.values import Ids


def number_strata(columns: list[Ids]) -> tuple[Integers, tuple[NDArray[Any] | range, ...]]:
    """Number each row's stratum, and give for each column the id behind each number."""
    ids = columns[0].keys
    if len(columns) == 1 and columns[0].names is None and ids.dtype.kind == "i":
        ids = ids.astype(np.int64, copy=False)
        if _counts_up(ids):
            first, last = int(ids[0]), int(ids[-1])
            return ids - first if first else ids, (range(first, last + 1),)  # which takes no memory
    codes, distinct = number(ids)
    keys = [distinct]
    for column in columns[1:]:
        inner, inner_keys = number(column.keys)
        codes, combined = number(codes * len(inner_keys) + inner)
        outer_codes, inner_codes = np.divmod(combined, len(inner_keys))
        keys = [*(outer[outer_codes] for outer in keys), inner_keys[inner_codes]]
    return codes, tuple(
        each if column.names is None else column.names[each]
        for column, each in zip(columns, keys, strict=True)
    )


def number(keys: Numbers) -> tuple[Integers, Numbers]:
    """Number the keys 0, 1, ... in their order, and list the distinct ones. Avoids sorting."""
    if keys.dtype.kind == "i":
        keys = keys.astype(np.int64, copy=False)
        lowest, highest = int(keys.min()), int(keys.max())
        if highest - lowest < 4 * len(keys):
            offsets = keys - lowest if lowest else keys
            occurs = np.zeros(highest - lowest + 1, dtype=bool)
            occurs[offsets] = True
            distinct = occurs.nonzero()[0] + lowest
            codes = offsets if len(distinct) == len(occurs) else (occurs.cumsum() - 1)[offsets]
            return codes, distinct
    if (keys[1:] >= keys[:-1]).all():
        starts = np.concatenate(([True], keys[1:] != keys[:-1]))
        return starts.cumsum() - 1, keys[starts]
    distinct, codes = np.unique(keys, return_inverse=True)
    return codes, distinct


def _counts_up(keys: Integers) -> bool:
    """Tell whether each key is the one before it or one more, as the ids of most files are."""
    for start in range(0, len(keys) - 1, CACHED_ROWS):
        part = keys[start : start + CACHED_ROWS + 1]
        if (part[1:] - part[:-1]).view(np.uint64).max() > 1:  # unsigned, a step down is huge
            return False
    return bool(keys[0] <= keys[-1])
