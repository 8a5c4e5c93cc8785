"""The informative strata of a regression, in whole numbers, with repeats merged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from concordant.exact.columns import Column, offset_column, weight_column
from concordant.exact.layouts import row_counts, stratum_repeats
from concordant.exact.whole_numbers import Table
from concordant.study.model import Integers, Study


@dataclass(frozen=True)
class Strata:
    """Rows in order of their strata. A row stands for the subjects of a stratum who are alike."""

    x: Table  # counted from the lowest value in the stratum
    extras: Table  # the offset, counted likewise, and the weight
    extra_units: tuple[fmpq | None, fmpq | None]  # what 1 is when they are scaled, if they are used
    number: Integers  # of the row, which it keeps when others are left out
    stratum: Integers
    cases: Integers
    controls: Integers
    repeats: Integers  # how often the study repeats the row's stratum

    def __len__(self) -> int:
        return len(self.stratum)

    def rows(self, chosen: Any) -> "Strata":
        by_row = ("number", "stratum", "cases", "controls", "repeats")
        taken = {name: getattr(self, name)[chosen] for name in by_row}
        return replace(self, x=self.x.rows(chosen), extras=self.extras.rows(chosen), **taken)

    @cached_property
    def starts(self) -> Integers:
        """The first row of each stratum."""
        return starts_of(self.stratum)

    @cached_property
    def lengths(self) -> Integers:
        return np.diff(self.starts, append=len(self))

    def totals(self, values: NDArray[Any]) -> Integers:
        """Add up whole numbers within each stratum."""
        return np.add.reduceat(values, self.starts, dtype=np.int64)

    def by_row(self, by_stratum: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(by_stratum, self.lengths)


def starts_of(stratum: Integers) -> Integers:
    return np.flatnonzero(np.diff(stratum, prepend=-1))


def informative_rows(study: Study, ties: str) -> Integers:
    """The rows of the strata that add to the likelihood, in order of their strata.

    Unless the likelihood is exact, a stratum of several cases adds to it even without a control.
    """
    cases = np.bincount(study.stratum, row_counts(study) * study.label)
    has_control = np.bincount(study.stratum, ~study.label) > 0
    adds = (cases > 0) & (has_control | (ties != "exact") & (cases > 1))
    rows = np.flatnonzero(adds[study.stratum])
    return rows[np.argsort(study.stratum[rows], kind="stable")]


def differences(study: Study, columns: Iterable[Column], rows: Integers) -> Table:
    """Count each numerator from the lowest of its stratum. The rows are in order of strata."""
    starts = starts_of(study.stratum[rows])
    return Table.of((_from_lowest(column.of_rows(rows), starts) for column in columns), len(rows))


def _from_lowest(values: NDArray[Any], starts: Integers) -> NDArray[Any]:
    lengths = np.diff(starts, append=len(values))
    return np.asarray(values - np.repeat(np.minimum.reduceat(values, starts), lengths))


def scatter(x: Table, starts: Integers, columns: Sequence[Column] = ()) -> fmpq_mat:
    """The sums of squares and products about the means of the strata, in these columns' units."""
    found, lengths = x.gram(), np.diff(starts, append=len(x))
    sums = x.sums(starts)
    for length in np.unique(lengths).tolist():
        found -= sums.rows(lengths == length).gram() / length
    for i, j in np.ndindex(len(columns), len(columns)):
        found[i, j] /= columns[i].denominator * columns[j].denominator
    return found


def merged(study: Study, rows: Integers, x: Table, ties: str) -> tuple[Strata, Integers]:
    """Merge the rows of a stratum that are alike, and then the strata that are alike.

    Also gives the number of the row that each of the study's went into, or −1.
    Unless the likelihood is exact, a row has one label.
    """
    stratum, label, counts = study.stratum[rows], study.label[rows], row_counts(study)[rows]
    offset, weight = offset_column(study), weight_column(study)
    both = _from_lowest(offset.of_rows(rows), starts_of(stratum)), weight.of_rows(rows)
    extras = Table.of(both, len(rows))
    units = (
        fmpq(1 << extras.bits[0], offset.denominator) if both[0].any() else None,
        None if study.weights is None else fmpq(1 << extras.bits[1], weight.denominator),
    )
    marks = x.digits, extras.digits, (label & (ties != "exact"))[:, None]
    fingerprint = _fingerprints(*marks)
    order = np.lexsort((fingerprint, stratum))
    is_new = np.diff(stratum[order], prepend=-1) != 0
    is_new[1:] |= fingerprint[order[1:]] != fingerprint[order[:-1]]
    doubtful = np.flatnonzero(~is_new)
    is_new[doubtful] = _differ(order[doubtful], order[doubtful - 1], marks)
    firsts = np.flatnonzero(is_new)
    cases, controls = (np.add.reduceat((counts * y)[order], firsts) for y in (label, ~label))
    shown = order[firsts]  # for each merged row, one of the rows in it
    twin = _twins(stratum[shown], shown, fingerprint[shown], cases, controls, marks)
    repeats = np.bincount(twin, stratum_repeats(study)[stratum[shown]], len(twin)).astype(np.int64)
    kept = np.flatnonzero(repeats)
    places = np.full(study.rows, -1)
    places[rows[order]] = (np.cumsum(repeats > 0) - 1)[twin[np.cumsum(is_new) - 1]]
    by_row = np.arange(len(kept)), stratum[shown[kept]], cases[kept], controls[kept], repeats[kept]
    return Strata(x.rows(shown[kept]), extras.rows(shown[kept]), units, *by_row), places


def _twins(
    stratum: Integers,
    shown: Integers,
    fingerprint: NDArray[np.uint64],
    cases: Integers,
    controls: Integers,
    marks: Sequence[NDArray[Any]],
) -> Integers:
    """For each merged row, the same row of the first stratum that is like its own."""
    starts, own = starts_of(stratum), np.arange(len(stratum))
    lengths = np.diff(starts, append=len(stratum))
    mixed = fingerprint + _fingerprints(np.column_stack([cases, controls]))
    whole = np.add.reduceat(mixed * (mixed >> np.uint64(29)), starts)
    _, first, kind = np.unique(whole, return_index=True, return_inverse=True)
    shift = np.where(lengths[first[kind]] == lengths, starts[first[kind]] - starts, 0)
    twin = own + np.repeat(shift, lengths)
    differs = (cases != cases[twin]) | (controls != controls[twin])
    doubtful = np.flatnonzero(twin != own)
    differs[doubtful] |= _differ(shown[doubtful], shown[twin[doubtful]], marks)
    return np.where(np.repeat(np.logical_or.reduceat(differs, starts), lengths), own, twin)


def _fingerprints(*tables: NDArray[Any]) -> NDArray[np.uint64]:
    """A number for each row, which equal rows share. It only says which rows to compare."""
    found = np.zeros(len(tables[0]), np.uint64)
    for table in tables:
        powers = np.full(table.shape[1] + 1, 0x9E3779B97F4A7C15, np.uint64).cumprod()
        found = found * powers[-1] + np.einsum(
            "ij,j->i", table, powers[:-1], dtype=np.uint64, casting="unsafe"
        )
    return found


def _differ(one: Integers, other: Integers, tables: Sequence[NDArray[Any]]) -> NDArray[np.bool_]:
    return np.asarray(np.any([(t[one] != t[other]).any(axis=1) for t in tables], axis=0))
