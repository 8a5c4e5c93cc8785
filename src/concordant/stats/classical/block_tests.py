"""Cochran's Q, Friedman's test and van Elteren's: each a Cochran-Mantel-Haenszel statistic."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from concordant.errors import InputError
from concordant.stats import printing
from concordant.stats.classical import arguments, tails
from concordant.stats.classical.association import Subjects, compare_levels, one_df
from concordant.stats.classical.results import ChiSquared, Result, Rows, StatisticRow, warn
from concordant.stats.classical.tails import Alternative
from concordant.study import blocks
from concordant.study.frames import is_pandas, match_rows
from concordant.study.model import Floats, Integers, Study
from concordant.study.scales import Scale

_MAX_COMPARED = 24  # treatments; up to here, comparing every two is quicker than sorting
_BLOCK_CELLS = 16_384  # so that a block and its intermediate results stay in the cache


@dataclass(frozen=True, kw_only=True)
class BlocksResult(Result):
    """The result of `cochran_q` or `friedman`. Only the complete `blocks` are used."""

    df: int
    blocks: int
    treatments: int
    incomplete_blocks: int
    _title: str = field(compare=False)

    def _heading(self) -> str:
        return f"{self._title}: {self.treatments:,} treatments in {self.blocks:,} blocks"

    def _rows(self, level: float) -> Rows:
        yield StatisticRow("Equal treatments", self.statistic, self.pvalue, self.df or "")


@dataclass(frozen=True, kw_only=True)
class VanElterenResult(Result):
    """The result of `van_elteren`. `statistic` is z², and z > 0 if the reference is lower."""

    z: float
    alternative: Alternative

    def _heading(self) -> str:
        return f"Van Elteren's test: z = {printing.number(self.z)}"

    def _rows(self, level: float) -> Rows:
        yield StatisticRow("Equal treatments", self.statistic, self.pvalue, 1)


def cochran_q(
    data: str | Study | ArrayLike,
    frame: Any = None,
    *,
    counts: ArrayLike | None = None,
    **options: Unpack[arguments.StudyOptions],
) -> BlocksResult:
    """Test that a binary response is as likely under every treatment, within blocks.

    Takes `response ~ treatment + strata(block)` and a frame, a study, or 0s and 1s with a row for
    each block and a column for each treatment. `counts` repeats each row. A block that lacks a
    treatment is left out. R's equivalent is `coin::mh_test`.

    >>> cochran_q([[1, 0, 0], [1, 1, 0], [1, 0, 0]]).df
    2
    """
    found, term, left_out = _blocks_of(data, frame, counts, options, blocks.binary_blocks)
    test = _compare_treatments(found, _centred_labels)
    return _result("Cochran's Q test", test, found, term, left_out)


def friedman(
    data: str | Study | ArrayLike,
    frame: Any = None,
    *,
    counts: ArrayLike | None = None,
    **options: Unpack[arguments.StudyOptions],
) -> BlocksResult:
    """Test that the treatments rank alike within blocks. Ties get mid-ranks.

    Takes `response ~ treatment + strata(block)` and a frame, a study, or numbers with a row for
    each block and a column for each treatment. `counts` repeats each row. A block that lacks a
    treatment is left out. R's equivalent is `friedman.test`.

    >>> friedman([[1, 2, 3], [4, 6, 9], [2, 3, 7]]).statistic
    6.0
    """
    found, term, left_out = _blocks_of(data, frame, counts, options, blocks.ordered_blocks)
    test = _compare_treatments(found, _centred_ranks)
    return _result("Friedman's test", test, found, term, left_out)


def van_elteren(
    data: str | Study,
    frame: Any = None,
    *,
    alternative: Alternative = "two-sided",
    **options: Unpack[arguments.StudyOptions],
) -> VanElterenResult:
    """Compare two treatments by Wilcoxon's rank sums, each weighted by 1/(stratum size + 1).

    Takes `response ~ treatment + strata(block)` and a frame, or a study. "greater" is the
    alternative that the response is lower under the reference treatment.

    It is SAS's row mean scores statistic with `SCORES=MODRIDIT`. R's `coin::wilcox_test` with
    blocks is another test, since it ranks across the strata.

    >>> data = {"y": [1, 2, 5, 7], "arm": [0, 1, 0, 1], "site": [1, 1, 2, 2]}
    >>> round(van_elteren("y ~ arm + strata(site)", data).statistic, 9)
    2.0
    """
    arguments.check_alternative(alternative)
    if (study := arguments.study_of_tables(data, frame, options)) is None:
        raise InputError("van_elteren takes a formula, such as y ~ arm + strata(site), and a frame")
    response, arm = blocks.two_arms(study)
    subjects = Subjects(study.stratum, study.strata, study.count, study.stratum_count)
    excesses, links = subjects.mean_scores(arm, 2, subjects.scores(response, "modridit"))
    excess, variance = float(excesses[1]), float(links[0, 1])
    z = excess / math.sqrt(variance or math.nan)
    problem = "no stratum has both treatments and two values of the response"
    return VanElterenResult(
        statistic=one_df(excess, variance).statistic,
        pvalue=tails.normal_p_value(z, alternative),
        status="ok" if variance else warn("no_information", arguments.term_of(study), problem),
        left_out=study.left_out,
        z=z,
        alternative=alternative,
    )


def _blocks_of(
    data: Any,
    frame: Any,
    counts: Any,
    options: arguments.StudyOptions,
    view: Callable[[Study], blocks.Blocks],
) -> tuple[blocks.Blocks, str, Mapping[str, int]]:
    """Turn a test's arguments into blocks, the name of the treatment, and the rows left out."""
    if study := arguments.study_of(data, frame, options, counts):
        found = view(study)
        incomplete = {"incomplete block": found.left_out} if found.left_out else {}
        return found, arguments.term_of(study), study.left_out | incomplete
    arguments.refuse_frame(frame)
    if is_pandas(counts):
        data, counts = match_rows({"the blocks": data, "counts": counts})[0].values()
    is_whole = type(data) is np.ndarray and data.dtype in (np.int64, np.bool_)
    values = data if is_whole else arguments.numbers(data, "the blocks")
    if values.ndim != 2 or values.shape[1] < 2:
        raise InputError(
            "the blocks must have shape (blocks, treatments) with two treatments or more, "
            f"and have {values.shape}"
        )
    repeats = arguments.repeats_of(counts, len(values), "blocks")
    if is_whole or not np.isnan(values).any():
        return blocks.Blocks(values, repeats, 0, 0), "the treatments", {}
    complete = ~np.isnan(values).any(axis=1)
    lost = len(values) - int(complete.sum())
    found = blocks.Blocks(
        values[complete], None if repeats is None else repeats[complete], lost, lost
    )
    return found, "the treatments", {"missing value": lost}


def _compare_treatments(found: blocks.Blocks, centred: Callable[[Floats], Floats]) -> ChiSquared:
    """Compute the row mean scores statistic. Complete blocks link all treatments equally.

    `centred` scores the blocks in whole numbers, with a row for each treatment, so sums are exact.
    """
    size, treatments = found.values.shape
    excess, squares, step = np.zeros(treatments), 0.0, max(_BLOCK_CELLS // treatments, 1)
    for start in range(0, size, step):
        scores = counted = centred(found.values[start : start + step])
        if found.repeats is not None:
            counted = scores * found.repeats[start : start + step]
        excess += counted.sum(axis=1)
        squares += float(np.vdot(counted, scores))
    return compare_levels(excess, squares / (treatments * (treatments - 1)))


def _centred_labels(values: Floats) -> Floats:
    labels = values.T.astype(np.float64, order="C")
    if np.count_nonzero(labels == 1) != np.count_nonzero(labels):
        raise InputError(
            f"the blocks must hold 0 and 1, not {values[(values != 0) & (values != 1)][0]:g}"
        )
    return len(labels) * labels - labels.sum(axis=0)


def _centred_ranks(values: Floats) -> Floats:
    """Give twice each mid-rank less its mean: the values below it less the values above it."""
    size, treatments = values.shape
    if treatments <= _MAX_COMPARED:
        columns = values.T.copy()
        above = (columns[:, np.newaxis] > columns).view(np.int8)
        return (above.sum(axis=1, dtype=np.int8) - above.sum(axis=0, dtype=np.int8)).astype(float)
    block: Integers = np.arange(values.size) // treatments
    return 2 * Subjects(block, size).ranks(Scale.of("", values.ravel())).reshape(size, -1).T


def _result(
    title: str, test: ChiSquared, found: blocks.Blocks, term: str, left_out: Mapping[str, int]
) -> BlocksResult:
    problem = "the response varies within no complete block"
    return BlocksResult(
        statistic=test.statistic,
        pvalue=test.pvalue,
        status="ok" if test.df else warn("no_information", term, problem),
        left_out=left_out,
        df=test.df,
        blocks=len(found.values) if found.repeats is None else int(found.repeats.sum()),
        treatments=found.values.shape[1],
        incomplete_blocks=found.incomplete,
        _title=title,
    )
