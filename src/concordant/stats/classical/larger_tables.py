"""SAS's three statistics for tables of any size, from a study or from arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from concordant.errors import InputError
from concordant.stats.classical import association
from concordant.stats.classical.association import Subjects
from concordant.stats.classical.results import NO_TEST, ChiSquared, Status
from concordant.stats.classical.tables import CountTables
from concordant.study import blocks, scales
from concordant.study.model import Floats, Integers, Study
from concordant.study.scales import Scale
from concordant.study.views import predictor_scale

_NO_CODES = np.empty(0, np.int64)


@dataclass(frozen=True)
class ThreeStatistics:
    """The statistics, and what they were computed on. Each is NaN where it has no meaning."""

    correlation: ChiSquared
    row_means: ChiSquared
    general: ChiSquared
    rows: Scale
    columns: Scale
    kind: str  # of the scores

    @property
    def layout(self) -> str:
        rows, columns = self.rows, self.columns
        return f": {rows.name} ({rows.size}) by {columns.name} ({columns.size}), {self.kind} scores"

    @property
    def problem(self) -> tuple[Status, str] | None:
        """Say what the data leave untested, if anything."""
        rows, columns = self.rows, self.columns
        if blocks.has_general_test(rows, columns):
            test, full = self.general, (rows.size - 1) * (columns.size - 1)
        else:
            test, full = self.row_means, rows.size - 1
        if test.df == 0:
            return "no_information", f"no stratum has two of its levels and two of {columns.name}"
        if np.isnan(test.statistic):
            return "singular", "the strata differ too much in size for the general test"
        if test.df < full:
            return "singular", (
                f"the strata do not compare all of its levels, so the test has {test.df} df"
            )
        if rows.ordered and columns.ordered and not self.correlation.df:
            return "singular", "the scores do not vary together in any stratum"
        return None


def three_statistics(
    source: Study | CountTables, scores: Any, *, by_label: bool
) -> ThreeStatistics:
    """Compute the statistics. With `by_label`, scores must not go by position."""
    given = scales.parse_scores(scores, by_label=by_label)[1].values()
    tables: Integers | None = None
    if isinstance(source, Study):
        rows, columns = predictor_scale(source), scales.response_scale(source)
        kind, rows, columns = scales.read_scores(scores, rows, columns)
        if source.why_no_label and columns.is_categorical:
            scales.refuse_stray_values(source)
        if blocks.has_general_test(rows, columns):
            tables = blocks.cross_tables(source, rows, columns)
        else:
            columns.require_order()
        repeats = source.stratum_count
    else:
        if any(hasattr(each, "keys") for each in given):
            raise InputError("an array of tables does not name its levels; list the scores by row")
        tables, repeats = source.counts, source.repeats
        rows, columns = map(_numbered, ("rows", "columns"), tables.shape[1:])
        kind, rows, columns = scales.read_scores(scores, rows, columns)

    general = row_means = correlation = NO_TEST
    if tables is not None and columns.size == 2 and kind == "table":
        # With two columns, comparing the rows' mean scores is the general test.
        excess, links = association.two_column_moments(tables, repeats)
        general = row_means = association.compare_levels(excess, links)
        if rows.ordered:
            correlation = _trend(excess, links, rows.scores)
        return ThreeStatistics(correlation, row_means, general, rows, columns, kind)

    if tables is not None and blocks.has_general_test(rows, columns):
        general = association.general_association(tables, repeats)
    if isinstance(source, Study):
        subjects = Subjects(source.stratum, source.strata, source.count, repeats)
    else:
        subjects, rows, columns = _cells(source, rows, columns)
    if columns.ordered and subjects.strata:
        responses = subjects.scores(columns, kind)
        row_means = association.compare_levels(
            *subjects.mean_scores(rows.codes, rows.size, responses)
        )
        if rows.ordered:
            correlation = subjects.correlation(subjects.scores(rows, kind), responses)
    return ThreeStatistics(correlation, row_means, general, rows, columns, kind)


def _numbered(name: str, size: int) -> Scale:
    """Make the scale of an array's side, which keeps the array's order: highest first."""
    scores = np.arange(size, 0.0, -1)
    return Scale(name, _NO_CODES, scores, tuple(map(str, range(size))))


def _cells(tables: CountTables, rows: Scale, columns: Scale) -> tuple[Subjects, Scale, Scale]:
    """List the cells that are not empty, as rows of data."""
    used = tables.counts.any(axis=(1, 2))
    counts = tables.counts[used]
    stratum, row, column = cells = counts.nonzero()
    repeats = None if tables.repeats is None else tables.repeats[used]
    subjects = Subjects(stratum, len(counts), counts[cells], repeats)
    return subjects, replace(rows, codes=row), replace(columns, codes=column)


def _trend(excess: Floats, links: Floats, scores: Floats) -> ChiSquared:
    """Test for a linear trend in the rows' scores, from the moments of two columns."""
    centred = association.less(scores, scores[links.sum(axis=1).argmax()])
    variance = (links * np.subtract.outer(centred, centred) ** 2).sum() / 2
    return association.one_df(centred @ excess, variance)
