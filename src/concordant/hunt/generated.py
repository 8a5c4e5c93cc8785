"""A generated study, kept as the text that its file would hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from concordant.ladder.samples import COUNT, STRATUM_COUNT
from concordant.study.build import build_study
from concordant.study.model import Study

Row = dict[str, object]
# For an offset, weights and clusters: the column, and what the formula gains.
EXTRAS = {"offset": ("o", " + offset(o)"), "weights": ("w", ""), "cluster": ("c", " + cluster(c)")}


@dataclass(frozen=True)
class GeneratedStudy:
    formula: str
    header: tuple[str, ...]  # the stratum comes first
    rows: tuple[tuple[str, ...], ...]
    # The options that are not at their default. A mapping is held as pairs.
    method_options: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def of(cls, predictors: str, rows: Sequence[Row]) -> "GeneratedStudy":
        """Rows that are counted zero times are left out, and so are counts that are all one."""
        rows = [row for row in rows if row.get(COUNT, 1) and row.get(STRATUM_COUNT, 1)]
        header = tuple(
            name
            for name in (rows[0] if rows else ())
            if name not in (COUNT, STRATUM_COUNT) or any(row[name] != 1 for row in rows)
        )
        cells = tuple(tuple(str(row[name]) for name in header) for row in rows)
        return cls(f"case ~ {predictors} + strata(set)", header, cells)

    @property
    def roles(self) -> dict[str, Any]:
        """The column of each role that it uses."""
        roles = {"count": COUNT, "stratum_count": STRATUM_COUNT, "weights": EXTRAS["weights"][0]}
        return {role: column for role, column in roles.items() if column in self.header}

    @property
    def chosen(self) -> dict[str, Any]:
        """The method's options, as a config would give them."""
        return {
            name: dict(value) if isinstance(value, tuple) else value
            for name, value in self.method_options
        }

    @property
    def columns(self) -> dict[str, list[float | str]]:
        return {
            name: [cell if name == "set" or cell.isalpha() else float(cell) for cell in cells]
            for name, cells in zip(self.header, zip(*self.rows, strict=True), strict=True)
        }

    @property
    def csv(self) -> str:
        return "".join(",".join(row) + "\n" for row in (self.header, *self.rows))

    def with_extra(self, extra: str, cells: Sequence[object]) -> "GeneratedStudy":
        column, term = EXTRAS[extra]
        rows = tuple((*row, str(cell)) for row, cell in zip(self.rows, cells, strict=True))
        return replace(self, formula=self.formula + term, header=(*self.header, column), rows=rows)

    def smaller(self) -> Iterator["GeneratedStudy"]:
        """Without each option in turn, then each stratum, and then each row."""
        for option in self.method_options:
            yield replace(self, method_options=tuple(o for o in self.method_options if o != option))
        for stratum in dict.fromkeys(row[0] for row in self.rows):
            yield replace(self, rows=tuple(row for row in self.rows if row[0] != stratum))
        for position in range(len(self.rows)):
            yield replace(self, rows=self.rows[:position] + self.rows[position + 1 :])

    def study(self) -> Study:
        frame = {name: np.array(column) for name, column in self.columns.items()}
        return build_study(self.formula, frame, **self.roles)
