"""The columns of a design matrix, with those of large factors stored without their zeros."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from concordant.study import size_limits
from concordant.study.model import Floats, Integers

Sparse: TypeAlias = Any  # a scipy.sparse array. SciPy's module is loaded only where one is made.


@dataclass(frozen=True, eq=False)
class Columns(Sequence[Floats]):
    """A sequence of columns. One that is stored sparsely is made dense each time it is asked for.

    `dense` holds columns by their positions. The others are in `sparse`, a matrix of all the rows
    and columns, or else are zero.
    """

    rows: int
    width: int
    dense: dict[int, Floats]
    sparse: Sparse | None = None

    @classmethod
    def of(cls, columns: Sequence[Floats]) -> "Columns":
        if isinstance(columns, Columns):
            return columns
        return cls(len(columns[0]), len(columns), dict(enumerate(columns)))

    def __len__(self) -> int:
        return self.width

    def __getitem__(self, position: int) -> Floats:  # type: ignore[override]
        position = range(self.width)[position]
        if position in self.dense:
            return self.dense[position]
        column, (rows, values) = np.zeros(self.rows), self.stored(position)
        column[rows] = values
        return column

    def __iter__(self) -> Iterator[Floats]:
        size_limits.require_within(self.rows * self.width, size_limits.MAX_CELLS, "rows × terms")
        return map(self.__getitem__, range(self.width))

    def stored(self, position: int) -> tuple[Integers | slice, Floats]:
        """Give some rows and their values in a column, which is zero in the other rows."""
        if position in self.dense:
            return slice(None), self.dense[position]
        if self.sparse is None:
            return slice(0), np.zeros(0)
        span = slice(*self._by_column.indptr[position : position + 2])
        return self._by_column.indices[span], self._by_column.data[span]

    def matrix(self) -> Floats | Sparse:
        """Give all the columns as one matrix, which is sparse if any of them is."""
        if self.sparse is None:
            return np.column_stack(list(self))
        if not self.dense:
            return self.sparse
        from scipy.sparse import csr_array

        places = csr_array(np.eye(self.width)[list(self.dense)])
        return self.sparse + csr_array(np.column_stack(list(self.dense.values()))) @ places

    def only(self, chosen: Iterable[int]) -> "Columns":
        """Keep the chosen columns and set the others to zero, so that each keeps its position."""
        kept = set(chosen)
        dense = {j: column for j, column in self.dense.items() if j in kept}
        sparse = None
        if self.sparse is not None and len(kept) > len(dense):
            sparse = self.sparse.copy()
            sparse.data *= np.isin(sparse.indices, list(kept))
            sparse.eliminate_zeros()
        return Columns(self.rows, self.width, dense, sparse)

    def take(self, order: Sequence[int]) -> "Columns":
        """Give these columns, in this order."""
        dense = {at: self.dense[j] for at, j in enumerate(order) if j in self.dense}
        sparse = None if self.sparse is None else self.sparse[:, list(order)]
        return Columns(self.rows, len(order), dense, sparse)

    def followed_by(self, other: "Columns") -> "Columns":
        dense = self.dense | {self.width + j: column for j, column in other.dense.items()}
        sparse = None
        if self.sparse is not None or other.sparse is not None:
            from scipy.sparse import csr_array, hstack

            sides = [(each.sparse, (self.rows, each.width)) for each in (self, other)]
            sparse = hstack([csr_array(empty if it is None else it) for it, empty in sides], "csr")
        return Columns(self.rows, self.width + other.width, dense, sparse)

    @cached_property
    def _by_column(self) -> Sparse:
        assert self.sparse is not None
        return self.sparse.tocsc()
