"""A study as pairs or as tables. The plan has already checked that it has that shape."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from concordant.exact import max_sizes
from concordant.exact.columns import Column, Objects, as_written, columns_by_term
from concordant.study.model import Integers, Study
from concordant.study.pairing import with_measured_predictor

# Exposed cases, exposed controls, unexposed cases, unexposed controls.
TwoByTwo = tuple[int, ...]


def row_counts(study: Study) -> Integers:
    return np.ones(study.rows, np.int64) if study.count is None else study.count


def stratum_repeats(study: Study) -> Integers:
    return np.ones(study.strata, np.int64) if study.stratum_count is None else study.stratum_count


@dataclass(frozen=True)
class Pairs:
    """The complete pairs: the row with label 1, the row with label 0, and how many such pairs."""

    columns: list[Column]
    first: Integers
    second: Integers
    repeats: Objects
    study: Study  # with the measurements as its predictors

    def differences(self, column: Column) -> Objects:
        """Over the column's denominator."""
        return self.compact_differences(column).astype(object)

    def compact_differences(self, column: Column) -> Objects:
        """The same as NumPy's integers, if the column's numerators are."""
        return column.of_rows(self.first) - column.of_rows(self.second)

    def distinct_differences(self, mu: float = 0) -> Counter[float]:
        """How often each difference of the sole column occurs, less `mu`.

        Each is rounded once, to a double: what lies beyond that is the noise of a computed column.
        """
        (column,), null = self.columns, as_written(mu)
        top, bottom = int(null.p) * column.denominator, int(null.q)
        counts: Counter[float] = Counter()
        for difference, repeats in zip(self.differences(column), self.repeats, strict=True):
            counts[(difference * bottom - top) / (bottom * column.denominator)] += repeats
        return counts


def pairs(study: Study) -> Pairs:
    study = with_measured_predictor(study)
    place = (study.stratum, study.label.astype(np.int64))
    subjects, row = np.zeros((2, study.strata, 2), np.int64)
    np.add.at(subjects, place, row_counts(study))
    row[place] = np.arange(len(study.label))
    complete = (subjects == 1).all(axis=1)
    columns = [column for term in columns_by_term(study) for column in term]
    repeats = stratum_repeats(study)[complete].astype(object)
    return Pairs(columns, row[complete, 1], row[complete, 0], repeats, study)


def tables(study: Study) -> tuple[Counter[tuple[int, ...]], list[int]]:
    """How often each table occurs, and the scores of its rows. Lone subjects are left out.

    A table lists cases and controls for each level of the predictor, highest level first. Of
    two levels, the reference is the lower.
    """
    variable, *others = study.formula.terms[0]
    if study.is_factor(variable) and not others:
        factor = study.factors[variable.name]
        occurring = [0, 1] if factor.logical else np.unique(factor.codes).tolist()
        values = np.searchsorted(occurring, factor.codes).tolist()
        levels = set(range(len(occurring)))
        if len(levels) == 2 and factor.reference == occurring[1]:
            values = [1 - value for value in values]
    else:
        ((column,),) = columns_by_term(study)
        values = (column.numerators // column.denominator).tolist()
        levels = set(values)
    scores = [1, 0] if levels <= {0, 1} else sorted(levels, reverse=True)
    max_sizes.require(len(scores), max_sizes.MAX_LEVELS, "levels")
    max_sizes.require(study.strata * len(scores), max_sizes.MAX_TABLE_CELLS, "strata × levels")
    row_of = {score: row for row, score in enumerate(scores)}
    cell = 2 * np.array([row_of[value] for value in values]) + ~study.label
    cells = np.zeros((study.strata, 2 * len(scores)), np.int64)
    np.add.at(cells, (study.stratum, cell), row_counts(study))
    found: Counter[tuple[int, ...]] = Counter()
    for table, repeats in zip(cells.tolist(), stratum_repeats(study).tolist(), strict=True):
        if sum(table) > 1:
            found[tuple(table)] += repeats
    return found, scores


def group_tables(study: Study) -> dict[TwoByTwo, int]:
    """How often each table occurs that has both groups: events and others in one, then the other.

    In pairs that only the label splits, the label gives the groups and the predictor the event.
    """
    found: dict[TwoByTwo, int] = tables(study)[0]
    if all(a + c == 1 == b + d for a, b, c, d in found) and any(a == b for a, b, _, _ in found):
        found = {(a, c, b, d): repeats for (a, b, c, d), repeats in found.items()}
    return {cells: n for cells, n in found.items() if sum(cells[:2]) and sum(cells[2:])}


def paired_counts(study: Study) -> tuple[int, int, int, int]:
    """Pairs with both, the first only, the second only, and neither."""
    found, _ = tables(study)
    split_by_label = all(a + c == 1 for a, _, c, _ in found)
    counts: Counter[tuple[int, int]] = Counter()
    for (a, b, c, _), repeats in found.items():
        counts[a, b if split_by_label else c] += repeats
    return counts[1, 1], counts[1, 0], counts[0, 1], counts[0, 0]
