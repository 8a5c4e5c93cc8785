"""The middle of a robust covariance: the sum of squares of the independent units' scores."""

from collections.abc import Iterable

import numpy as np

from concordant.exact.arithmetic import cross, plain, sums_by_group, zeros
from concordant.exact.columns import Objects
from concordant.exact.double_balls import Array
from concordant.exact.layouts import row_counts
from concordant.study.model import Integers, Study

_MAX_CHUNK_ROWS = 2_000


def squared_scores(
    study: Study, scores: Iterable[tuple[Integers, Array]], by_stratum: bool
) -> Objects:
    """`scores` has rows of the study, with the weighted score of one subject of each.

    The units are the clusters or, without any, the strata or the subjects.
    """
    # How many subjects of each row one unit holds.
    if study.cluster is not None:
        unit, within = study.cluster, study.subjects
    elif by_stratum:
        unit, within = study.stratum, row_counts(study)
    else:
        unit, within = np.arange(study.rows), np.ones(study.rows, np.int64)
    copies = np.ones((unit.max() + 1, 1), np.int64)
    copies[unit, 0] = study.subjects // within
    totals: Array = None
    for rows, each in scores:
        totals = zeros((len(copies), each.shape[1]), each) if totals is None else totals
        units, sums = sums_by_group(each * within[rows, None], unit[rows])
        totals[units] = totals[units] + sums
    chunks = (slice(i, i + _MAX_CHUNK_ROWS) for i in range(0, len(copies), _MAX_CHUNK_ROWS))
    return plain(sum(cross(totals[chunk] * copies[chunk], totals[chunk]) for chunk in chunks))
