"""Arrange the strata that add to the likelihood into groups of similar shape, for the kernels."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from concordant.study.clogit_options import Ties
from concordant.study.decimals import residual
from concordant.study.design import offset_of
from concordant.study.design_columns import Columns
from concordant.study.model import Floats, Integers, Study

Flags = NDArray[np.bool_]
Kernel = Literal["one_case", "recursion", "fourier", "tied"]

_KERNELS: tuple[Kernel, ...] = ("one_case", "recursion", "fourier", "tied")
# Rows in a group, so that each kernel's working arrays stay in the cache.
_GROUP_ROWS = {"one_case": 16_000, "recursion": 20_000, "fourier": 8_000, "tied": 12_000}
# The recursion costs size × cases; past this shape Fourier inversion is cheaper.
_MAX_RECURSION_CASES, _MAX_RECURSION_SIZE = 12, 64
_FEW_ROWS, _MIN_STRIDE = 4_000, 8
_USUAL_WIDTH, _USUAL_SPARSE_WIDTH = 14, 150  # the most columns for which those sizes are best
_LARGE_OFFSET = 16.0  # past this, the rounding of its decimals shows in the log odds


@dataclass(frozen=True)
class Group:
    """Strata side by side: `rows[i, s]` is the study's row at place i of stratum s.

    The first `cases` places hold the cases. Where a stratum has fewer controls than cases the two
    are `swapped`, which leaves its likelihood unchanged if the predictors change sign too.
    A short stratum is padded with copies of its own rows, whose `count` is zero. A counted row
    may be listed once for each subject.

    Efron's and Breslow's likelihoods are not symmetric, so under those `ties` nothing is swapped.
    """

    kernel: Kernel
    rows: Integers
    cases: int
    swapped: Flags
    count: Floats | None = None
    repeats: Floats | None = None
    weight: Floats | None = None  # of a stratum's log-likelihood: repeats × sampling weight
    offset: Floats | None = None  # at each place that has predictors, less that of the first row
    relative: Floats | None = None  # where weights vary in strata: each over the cases' mean
    ties: Ties = "exact"

    @property
    def strata(self) -> int:
        return self.rows.shape[1] if self.repeats is None else int(self.repeats.sum())

    @cached_property
    def within_span(self) -> tuple[slice | None, Integers]:
        """The span of the study's rows that a large group fills, if any, and `rows` within it."""
        if self.rows.size >= _FEW_ROWS and len(self.rows) >= _MIN_STRIDE:
            low, high = self.rows.min(), self.rows.max() + 1
            if high - low < 2 * self.rows.size:
                return slice(low, high), self.rows - low
        return None, self.rows

    @property
    def is_real(self) -> Flags:
        """Marks one place for each row, which leaves out padding and a counted row's copies."""
        first = np.diff(self.rows, axis=0, prepend=-1) != 0
        return first if self.count is None else first & (self.count > 0)

    @property
    def subjects(self) -> int:
        if self.count is None:
            return len(self.rows) * self.strata
        return int((self.count if self.repeats is None else self.count * self.repeats).sum())


def arrange(study: Study, columns: Columns, ties: Ties, among: Flags | None = None) -> list[Group]:
    """Group the strata that add to the likelihood, using only the rows in `among` if it is given.

    They are those that hold both labels and, unless `ties` is exact, those of several cases alone.
    """
    # Dense columns fill the cache. With sparse ones, each group has a large information to add up.
    room = max(min(1, _USUAL_WIDTH / (len(columns.dense) or 1)), 0.3)
    if columns.sparse is not None:
        room = max(len(columns) / _USUAL_SPARSE_WIDTH, 1)
    if among is None and (regular := _regular(study, ties, room)) is not None:
        return regular
    sides = [study.label, ~study.label]
    members = [np.flatnonzero(side if among is None else side & among) for side in sides]
    counts = study.count
    if counts is not None and ties == "exact" and columns.sparse is None:
        members, counts = _written_out(study, members, counts)
    orders, tallies, totals = zip(
        *(_by_stratum(study, rows, counts) for rows in members), strict=True
    )
    order = np.concatenate(orders)
    del members, orders
    lengths, subjects = np.array(tallies), np.array(totals)
    del tallies, totals
    starts = lengths.cumsum().reshape(2, -1) - lengths
    swapped = (subjects[1] < subjects[0]) & (ties == "exact")
    if swapped.any():
        for by_side in (lengths, subjects, starts):
            by_side[:, swapped] = by_side[::-1, swapped]

    uneven = ties != "exact" and study.weights is not None and study.varies(study.weights).any()
    if ties != "exact":
        subjects[0, subjects.sum(axis=0) == 1] = 0  # a lone case
        starts[1] = np.where(lengths[1] > 0, starts[1], starts[0])  # with no control, a case pads

    groups, offset = [], offset_of(study)
    for kernel, strata in _batches(lengths, subjects, len(order), ties, bool(uneven), room):
        case_places, real_cases = _places(starts[0][strata], lengths[0][strata])
        control_places, real_controls = _places(starts[1][strata], lengths[1][strata])
        rows = order.take(np.concatenate([case_places, control_places]))
        real = np.concatenate([real_cases, real_controls])
        count = real if counts is None else real * counts[rows]
        k, copies = len(case_places), study.stratum_count
        weight = repeats = None if copies is None else copies[strata].astype(float)
        relative = None
        if study.weights is not None:
            weight = study.weights[rows[0]]
            if uneven:
                weight = np.average(study.weights[rows[:k]], axis=0, weights=count[:k])
                relative = study.weights[rows] / weight
            weight = weight if repeats is None else weight * repeats
        groups.append(
            Group(
                kernel,
                rows,
                k,
                swapped[strata],
                None if (count == 1).all() else count.astype(float),
                repeats,
                weight,
                None if offset is None else _offset(offset[rows], swapped[strata], kernel),
                relative,
                ties,
            )
        )
    return groups


def _regular(study: Study, ties: Ties, room: float) -> list[Group] | None:
    """Take a short cut for the commonest layout: sets of one size, in order, each with one case."""
    size, extra = divmod(study.rows, study.strata)
    if extra or size < 2 or study.roles or study.offset is not None:
        return None
    cases, numbers = np.flatnonzero(study.label), np.arange(study.strata)
    if len(cases) != study.strata or (cases // size != numbers).any():
        return None
    if (study.stratum != numbers.repeat(size)).any():
        return None
    controls = np.flatnonzero(~study.label).reshape(-1, size - 1)
    groups = []
    for piece in _pieces(study.strata, study.rows, "one_case", room):
        rows = np.empty((size, len(cases[piece])), dtype=np.int64)
        rows[0], rows[1:] = cases[piece], controls[piece].T
        groups.append(Group("one_case", rows, 1, np.zeros(rows.shape[1], dtype=bool), ties=ties))
    return groups


def _offset(values: Floats, swapped: Flags, kernel: Kernel) -> Floats:
    """Measure a group's offsets from its first rows', with the signs that its predictors have."""
    offset = values - values[0]
    if np.abs(values).max() > _LARGE_OFFSET and (lost := residual(values)) is not None:
        offset += lost - lost[0]
    if swapped.any():
        offset *= np.where(swapped, -1.0, 1.0)
    return offset[1:] if kernel == "one_case" else offset


def _written_out(
    study: Study, members: list[Integers], counts: Integers
) -> tuple[list[Integers], Integers]:
    """List each subject of the small strata with several cases, and give the counts that are left.

    The recursion then takes them, which over many strata is far quicker than Fourier inversion.
    """
    if study.rows < _FEW_ROWS:
        return members, counts
    sides = np.array([np.bincount(study.stratum[m], counts[m], study.strata) for m in members])
    is_small = (sides.min(axis=0) > 1) & (sides.sum(axis=0) <= 2 * _MAX_RECURSION_CASES)
    copies = np.where(is_small[study.stratum], counts, 1)
    return [rows.repeat(copies[rows]) for rows in members], counts // copies


def _by_stratum(
    study: Study, rows: Integers, counts: Integers | None
) -> tuple[Integers, Integers, Integers | Floats]:
    """Sort these rows by stratum, and count each stratum's rows and subjects among them."""
    stratum = study.stratum[rows]
    tally = np.bincount(stratum, minlength=study.strata)
    total = tally if counts is None else np.bincount(stratum, counts[rows], study.strata)
    if (stratum[1:] < stratum[:-1]).any():
        # Sorting packed keys is several times quicker than a stable argsort.
        bits = len(study.label).bit_length()
        rows = np.sort(stratum << bits | rows) & ((1 << bits) - 1)
    return rows, tally, total


def _batches(
    lengths: Integers, subjects: Floats, rows: int, ties: Ties, uneven: bool, room: float
) -> Iterator[tuple[Kernel, Integers]]:
    """Choose each stratum's kernel, and yield the strata that go in one group."""
    informative = np.flatnonzero(subjects[0])
    if not len(informative):
        return
    if len(informative) < lengths.shape[1]:
        lengths, subjects = lengths[:, informative], subjects[:, informative]
    size = lengths[0] + lengths[1]
    kernels = (subjects[0] > 1).astype(np.int8)
    if ties != "exact":
        kernels = (kernels | uneven) * _KERNELS.index("tied")
    elif kernels.any():
        counted = subjects[0] + subjects[1] > size
        kernels *= 1 + (
            counted | (lengths[0] > _MAX_RECURSION_CASES) | (size > _MAX_RECURSION_SIZE)
        )
    if (lengths == lengths[:, :1]).all() and (kernels == kernels[0]).all():
        kinds = [np.arange(len(size))]
    else:
        # Lengths within a factor of 2 share a kind; within 8 where calls cost more than padding.
        octaves = np.frexp(lengths - 1)[1] // (3 if rows < _FEW_ROWS else 1)
        kind = (kernels.astype(np.int64) * 64 + octaves[0]) * 64 + octaves[1]
        order = np.lexsort((lengths[0], lengths[1], kind))
        kinds = np.split(order, np.flatnonzero(np.diff(kind[order])) + 1)
    for strata in kinds:
        kernel = _KERNELS[kernels[strata[0]]]
        for piece in _pieces(len(strata), int(size[strata].sum()), kernel, room):
            yield kernel, informative[strata[piece]]


def _pieces(strata: int, rows: int, kernel: Kernel, room: float) -> list[slice]:
    """Cut some strata, which have this many rows, into equal groups."""
    pieces = math.ceil(rows / (_GROUP_ROWS[kernel] * room * (2 if rows == 2 * strata else 1)))
    width = -(-strata // pieces)
    return [slice(start, start + width) for start in range(0, strata, width)]


def _places(starts: Integers, lengths: Integers) -> tuple[Integers, Flags]:
    """Index each stratum's rows, padded to one length, and mark those that are not padding."""
    padded = np.maximum(lengths, 1)
    place = np.arange(padded.max())[:, None]
    return starts + np.minimum(place, padded - 1), place < lengths
