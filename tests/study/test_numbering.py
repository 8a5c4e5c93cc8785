"""Numbering ids, against sorting them."""

import numpy as np
import pytest

from concordant.study.strata import number, number_strata
from concordant.study.values import Ids

IN_ORDER = np.arange(80_000) // 2 + 7
LIMITS = np.iinfo(np.int64)


@pytest.mark.parametrize(
    "keys",
    [
        IN_ORDER,
        IN_ORDER[::-1],
        IN_ORDER + (np.arange(80_000) >= 2**15),  # a gap between two blocks
        IN_ORDER - 5 * (np.arange(80_000) >= 2**16),
        np.array([126, 127, -128, -127], np.int8),
        np.array([LIMITS.max, LIMITS.min]),
        np.array([LIMITS.max - 1, LIMITS.max - 1]),
        np.array([-3]),
    ],
)
def test_ids_are_numbered_in_their_order(keys):
    distinct, codes = (each.tolist() for each in np.unique(keys, return_inverse=True))
    assert [each.tolist() for each in number(keys)] == [codes, distinct]
    strata, (ids,) = number_strata([Ids(keys)])
    assert (strata.tolist(), list(ids)) == (codes, distinct)
