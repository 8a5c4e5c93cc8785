"""A table of whole numbers of any size, held as 16-bit digits so that NumPy can work on it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, fmpq_mat, fmpz_mat
from numpy.typing import NDArray

from concordant.exact.arithmetic import balls, is_precise
from concordant.exact.columns import Objects
from concordant.exact.double_balls import Array, DoubleBalls
from concordant.study.model import Floats, Integers

_BITS = 16
_IN_A_DOUBLE = 3 * _BITS
_MAX_CHUNK_ROWS = 2**13  # their sums of products are exact, and they fit the cache


@dataclass(frozen=True)
class Table:
    """An entry is the sum of its column's digits, each shifted by its place. None is negative."""

    digits: NDArray[np.uint16]  # row, digit
    owner: Integers  # by digit, its column
    place: Integers  # by digit, in bits
    bits: tuple[int, ...]  # by column: every entry is below 2^bits, the column's unit

    @classmethod
    def of(cls, columns: Iterable[NDArray[Any]], rows: int) -> "Table":
        """Make a table from arrays of NumPy's or Python's integers."""
        parts, bits = [], []
        for values in columns:
            bits.append(int(values.max(initial=1)).bit_length())
            count = -(-bits[-1] // _BITS)
            if values.dtype == object:
                whole = b"".join(value.to_bytes(2 * count, "little") for value in values.tolist())
                parts.append(np.frombuffer(whole, "<u2").reshape(rows, count))
            else:
                parts.append(values.astype("<u8").view("<u2").reshape(rows, 4)[:, :count].copy())
        counts = np.array([part.shape[1] for part in parts], np.int64)
        owner = np.repeat(np.arange(len(parts)), counts)
        place = _BITS * (np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner])
        return cls(np.hstack([np.empty((rows, 0), np.uint16), *parts]), owner, place, tuple(bits))

    def __len__(self) -> int:
        return len(self.digits)

    def rows(self, chosen: Any) -> "Table":
        return replace(self, digits=self.digits[chosen])

    def columns(self, chosen: Sequence[int]) -> "Table":
        if list(chosen) == list(range(len(self.bits))):
            return self
        owned = [np.flatnonzero(self.owner == j) for j in chosen]
        kept = np.concatenate([np.empty(0, np.int64), *owned])
        owner = np.repeat(np.arange(len(owned)), [len(each) for each in owned])
        bits = tuple(self.bits[j] for j in chosen)
        return Table(self.digits.take(kept, axis=1), owner, self.place[kept], bits)

    def integers(self, rows: Any = slice(None)) -> Objects:
        """Give some rows as Python's integers."""
        return self._joined(self.digits[rows])

    def scaled(self, rows: Any, model: Array) -> Array:
        """Give some rows, each column over its unit, as the kind of number that `model` holds."""
        if not isinstance(model, DoubleBalls) and is_precise(model):
            return balls(self.integers(rows)) * np.array([arb(2) ** -b for b in self.bits], object)
        digits = self.digits[rows].astype(float)
        if not is_precise(model):
            return digits @ self._scales
        groups = self.place // _IN_A_DOUBLE
        parts = [
            DoubleBalls(digits[..., groups == group] @ self._scales[groups == group])
            for group in range(groups.max(initial=0) + 1)
        ]
        # Digits that underflow as doubles are below the least radius of a product.
        return sum(parts[1:], parts[0]) if max(self.bits, default=0) < 900 else sum(parts) * 1.0

    def times(self, vector: Floats) -> Floats:
        """Multiply the scaled table by a vector, in doubles."""
        factors = self._scales @ vector
        if 2 * len(used := np.flatnonzero(factors)) < len(factors):
            return np.asarray(self.digits.take(used, axis=1) @ factors[used])
        return np.concatenate([self.digits[rows] @ factors for rows in self._chunks()])

    def totals(self, weights: Integers) -> list[int]:
        """Add up the rows, with whole weights below 2³³."""
        sums = sum((weights[rows] @ self.digits[rows]).astype(object) for rows in self._chunks())
        return list(self._joined(np.asarray(sums)))

    def sums(self, starts: Integers) -> "Table":
        """Add up the rows from each start to the next. The result is only fit for `gram`."""
        each = (np.add.reduceat(digit, starts, dtype=np.int64) for digit in self.digits.T)
        sums = Table.of(each, len(starts))
        place = self.place[sums.owner] + sums.place
        return Table(sums.digits, self.owner[sums.owner], place, self.bits)

    def gram(self) -> fmpq_mat:
        """Compute XᵀX, whose columns depend on each other exactly as those of X do."""
        width = len(self.bits)
        if len(self) <= len(self.owner):
            matrix = fmpz_mat(len(self), width, self.integers().ravel().tolist())
            return fmpq_mat(matrix.transpose() * matrix)
        chunks = (self.digits[rows].astype(float) for rows in self._chunks())
        products = np.asarray(sum((chunk.T @ chunk).astype(np.int64) for chunk in chunks))
        return fmpq_mat(width, width, self._joined(self._joined(products).T).ravel().tolist())

    @cached_property
    def _scales(self) -> Floats:
        scales = np.zeros((len(self.owner), len(self.bits)))
        exponents = self.place - np.array(self.bits, np.int64)[self.owner]
        scales[np.arange(len(self.owner)), self.owner] = np.ldexp(1.0, exponents)
        return scales

    def _joined(self, by_digit: NDArray[Any]) -> Objects:
        """Turn the last axis from digits into columns."""
        if not len(self.owner):
            return np.zeros((*by_digit.shape[:-1], len(self.bits)), object)
        firsts = np.flatnonzero(np.diff(self.owner, prepend=-1))
        return np.add.reduceat(by_digit.astype(object) << self.place, firsts, axis=-1)

    def _chunks(self) -> Iterator[slice]:
        return (slice(i, i + _MAX_CHUNK_ROWS) for i in range(0, len(self) or 1, _MAX_CHUNK_ROWS))
