"""Arrays of balls whose centres are sums of two doubles: about 30 digits, at NumPy's speed.

A ball holds every number within `radius` of `high + low`, which may be complex. Each operation
adds a bound on its own rounding to the radius, so the true result is always inside. With
u = 2⁻⁵³, the rounding of a sum is at most 3u²(|a| + |b|), and that of a product 16u²|ab|
(Dekker 1971; Joldes, Muller and Popescu 2017).
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from flint import acb, arb, ctx

BITS = 104
_SUM_ERROR, _PRODUCT_ERROR = 2.0**-104, 2.0**-102
_UPWARDS = 1 + 2.0**-36  # covers the rounding of the radius itself
_TINY = 2.0**-400  # covers whatever underflows
_EXP_STEPS, _EXP_DEGREE = 1024, 8

Array = Any


class DoubleBalls:
    """An array of balls. It has those operations of a NumPy array that the likelihood uses."""

    __array_ufunc__ = None  # so that NumPy leaves `array * balls` to us

    def __init__(self, high: Array, low: Array = 0.0, radius: Array = 0.0) -> None:
        self.high, self.low, self.radius = high, low, radius
        self.shape: tuple[int, ...] = np.shape(high)

    @classmethod
    def of(cls, values: Any) -> "DoubleBalls":
        """Convert doubles, integers below 2⁵³, or FLINT's balls."""
        if isinstance(values, DoubleBalls):
            return values
        values = np.asarray(values)
        if values.dtype != object:
            return cls(values.astype(np.result_type(values, float), copy=False))
        high, low, radius = np.array([_parts(value) for value in values.flat]).T
        return cls(*(part.reshape(values.shape) for part in (high, low, radius.real)))

    def to_flint(self) -> Array:
        """Convert real balls to an array of FLINT's."""
        return np.frompyfunc(lambda high, low, radius: arb(low, radius) + high, 3, 1)(*self._full())

    @cached_property
    def magnitude(self) -> Array:
        return np.abs(self.high)

    def _full(self) -> Sequence[Array]:
        return [np.broadcast_to(part, self.shape) for part in (self.high, self.low, self.radius)]

    def _rearranged(self, move: Callable[[Array], Array]) -> "DoubleBalls":
        rest = (part if isinstance(part, float) else move(part) for part in (self.low, self.radius))
        return DoubleBalls(move(self.high), *rest)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> "DoubleBalls":
        return self._rearranged(lambda part: part[index])

    def __setitem__(self, index: Any, other: "DoubleBalls") -> None:
        self.high[index], self.low[index], self.radius[index] = other._full()
        vars(self).pop("magnitude", None)

    def reshape(self, *shape: int) -> "DoubleBalls":
        return self._rearranged(lambda part: part.reshape(shape))

    def transpose(self, *axes: int) -> "DoubleBalls":
        return self._rearranged(lambda part: part.transpose(*axes))

    def astype(self, kind: type) -> Array:
        return self.high.astype(kind)

    @property
    def real(self) -> "DoubleBalls":
        return DoubleBalls(self.high.real, self.low.real, self.radius)

    def widened(self, error: Array) -> "DoubleBalls":
        radius = np.broadcast_to((self.radius + error) * _UPWARDS, self.shape)
        return DoubleBalls(self.high, self.low, radius)

    def __neg__(self) -> "DoubleBalls":
        return DoubleBalls(-self.high, -self.low, self.radius)

    def __add__(self, other: Any) -> "DoubleBalls":
        a, b = self, DoubleBalls.of(other)
        radius = (a.magnitude + b.magnitude) * _SUM_ERROR + (a.radius + b.radius)
        return DoubleBalls(*_sum(a.high, a.low, b.high, b.low), radius * _UPWARDS)

    __radd__ = __add__

    def __sub__(self, other: Any) -> "DoubleBalls":
        return self + -DoubleBalls.of(other)

    def __rsub__(self, other: Any) -> "DoubleBalls":
        return -self + other

    def __mul__(self, other: Any) -> "DoubleBalls":
        a, b = self, DoubleBalls.of(other)
        if np.iscomplexobj(a.high):
            a, b = b, a
        centre = _product(a.high.real, a.low.real, b.high, b.low)
        if np.iscomplexobj(a.high):
            centre = _sum(*centre, *_product(a.high.imag, a.low.imag, 1j * b.high, 1j * b.low))
        radius = a.magnitude * (b.magnitude * _PRODUCT_ERROR + b.radius)
        radius = radius + a.radius * (b.magnitude + b.radius)
        return DoubleBalls(*centre, radius * _UPWARDS + _TINY)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> "DoubleBalls":
        return self * DoubleBalls.of(other).reciprocal()

    def __rtruediv__(self, other: Any) -> "DoubleBalls":
        return self.reciprocal() * other

    def reciprocal(self) -> "DoubleBalls":
        """Compute 1/x = y (1 + r + r²/(1 − r)), from a guess y and r = 1 − xy."""
        guess = 1 / self.high
        rest = 1 - self * guess
        small = _if_small(rest.magnitude + rest.radius)
        # r is so small that doubles hold y r well enough.
        error = np.abs(guess) * (rest.radius + small * (2 * small + 2.0**-51))
        return DoubleBalls(*_two_sum(guess, guess * rest.high), error * _UPWARDS + _TINY)

    def __pow__(self, exponents: Array) -> "DoubleBalls":
        """Raise to positive whole powers."""
        power, square = where(exponents % 2 == 1, self, 1), self
        while (exponents := exponents // 2).any():
            square = square * square
            power = where(exponents % 2 == 1, power * square, power)
        return power

    def exp(self) -> "DoubleBalls":
        """Compute 2^(n/1024) from a table, times the series of exp at what is left."""
        powers, step, coefficients = _exp_constants()
        negligible = self.high + self.radius < -300  # it is then below _TINY
        x = where(negligible, 0, self)
        n = np.rint(np.nan_to_num(x.high).clip(-700, 700) / step.high).astype(np.int64)
        rest = x - step * n
        series = coefficients[_EXP_DEGREE]
        for degree in reversed(range(_EXP_DEGREE)):
            series = series * rest + coefficients[degree]
        tail = _if_small(rest.magnitude + rest.radius) ** (_EXP_DEGREE + 1)
        series = series.widened(2 * tail / math.factorial(_EXP_DEGREE + 1))
        return series * powers[n % _EXP_STEPS] * np.ldexp(1.0 - negligible, n // _EXP_STEPS)

    def log(self) -> "DoubleBalls":
        """Compute y + log(1 + r), from a guess y and r = x exp(−y) − 1."""
        guess = DoubleBalls(np.log(self.high))
        rest = self * (-guess).exp() - 1
        tail = _if_small(rest.magnitude + rest.radius) ** 3
        return guess + (rest - rest * rest * 0.5).widened(tail)

    def sum(self, axis: int) -> "DoubleBalls":
        """Add along an axis by halves, so that rounding grows only with the length's logarithm."""
        left = self._rearranged(lambda part: np.moveaxis(part, axis, 0))
        odd_ones = []
        while len(left) > 1:
            half = len(left) // 2
            odd_ones += [left[-1]] * (len(left) % 2)
            left = left[:half] + left[half : 2 * half]
        return sum(odd_ones, left[0])

    def __matmul__(self, other: Any) -> "DoubleBalls":
        b = DoubleBalls.of(other)
        return _matrix_product(self, b) if len(b.shape) > 1 else (self @ b[:, None])[..., 0]


def where(condition: Array, yes: Any, no: Any) -> DoubleBalls:
    a, b = DoubleBalls.of(yes), DoubleBalls.of(no)
    parts = zip(a._full(), b._full(), strict=True)
    return DoubleBalls(*(np.where(condition, one, other) for one, other in parts))


def stack(arrays: Sequence[DoubleBalls], axis: int) -> DoubleBalls:
    parts = zip(*(each._full() for each in arrays), strict=True)
    return DoubleBalls(*(np.stack(each, axis) for each in parts))


def _parts(value: Any) -> tuple[Any, Any, float]:
    ball: Any = value if isinstance(value, acb) else arb(value)
    kind = complex if isinstance(value, acb) else float
    high = kind(ball.mid())
    low = kind((ball - high).mid())
    return high, low, float(abs(ball - high - low).upper()) * _UPWARDS + _TINY


@cache
def _exp_constants() -> tuple[DoubleBalls, DoubleBalls, DoubleBalls]:
    with ctx.workprec(2 * BITS):
        step = arb(2).log() / _EXP_STEPS
        powers = [(step * n).exp() for n in range(_EXP_STEPS)]
        coefficients = [1 / arb(math.factorial(n)) for n in range(_EXP_DEGREE + 1)]
        return DoubleBalls.of(powers), DoubleBalls.of(step), DoubleBalls.of(coefficients)


def _if_small(size: Array) -> Array:
    """A series' tail is bounded only for a small argument. Any other ball becomes infinite."""
    return np.where(size < 0.25, size, np.inf)


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded sum, and exactly what rounding dropped."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _sum(a: Array, a_low: Array, b: Array, b_low: Array) -> tuple[Array, Array]:
    total, dropped = _two_sum(a, b)
    return _two_sum(total, dropped + (a_low + b_low))


def _halves(values: Array) -> tuple[Array, Array]:
    """Split doubles into two of 26 bits each, whose products are exact."""
    scaled = values * (2.0**27 + 1)
    top = scaled - (scaled - values)
    return top, values - top


def _product(a: Array, a_low: Array, b: Array, b_low: Array) -> tuple[Array, Array]:
    """Multiply a real number by a real or complex one."""
    (a1, a2), (b1, b2), rounded = _halves(a), _halves(b), a * b
    dropped = (((a1 * b1 - rounded) + a1 * b2) + a2 * b1) + a2 * b2
    dropped += a * b_low + a_low * b
    high = rounded + dropped
    return high, dropped - (high - rounded)


def _matrix_product(a: DoubleBalls, b: DoubleBalls) -> DoubleBalls:
    """Multiply by slices so short that BLAS adds their products exactly (Ozaki and others 2012).

    Only the products of what is left after several slices are rounded.
    """
    length = a.shape[-1]
    # A sum of 2 × length × levels products of two slices must fit in a double.
    bits = (49 - length.bit_length()) // 2
    levels = min(math.ceil((56 + length.bit_length()) / bits), 7)
    a_unit, a_slices, a_rests = _slices(a, -2, bits, levels)
    b_unit, b_slices, b_rests = _slices(b, -1, bits, levels)
    pairs = [*zip(a_slices, b_rests[::-1], strict=True), (a_rests[-1], b.high)]
    high: Array = sum(one @ other for one, other in pairs if one is not None and other is not None)
    low: Array = 0.0
    for level in reversed(range(levels)):
        pairs = list(zip(a_slices, b_slices[level::-1], strict=False))
        exact = sum(one @ other for one, other in pairs if one is not None and other is not None)
        high, dropped = _two_sum(exact, high)
        low = low + dropped
    rounded = 4 * (levels + 1) * length * 2.0 ** -(bits * levels) * (length + 16) * 2.0**-52
    a_radius = a.magnitude * (levels**2 * _SUM_ERROR) + a.radius
    radius = a_radius @ (b.magnitude + b.radius) + a_unit * b_unit * rounded
    if np.any(b.radius):
        radius += a.magnitude @ b._full()[2]
    return DoubleBalls(*_two_sum(high, low), radius * (_UPWARDS + length * 2.0**-52) + _TINY)


def _slices(
    values: DoubleBalls, kept_axis: int, bits: int, levels: int
) -> tuple[Array, list[Array], list[Array]]:
    """Cut an array into multiples of unit × 2^−bits, unit × 2^−2bits and so on.

    Gives the unit, the slices, and what is left after each. None stands for zeros.
    """
    others = tuple(np.delete(np.arange(len(values.shape)), kept_axis))
    largest = values.magnitude.max(axis=others, keepdims=True)
    unit = np.ldexp(1.0, np.frexp(np.maximum(largest, _TINY))[1])
    both = 1 + 1j if np.iscomplexobj(values.high) else 1
    high, low = values.high, values.low
    slices, rests = [], []
    for level in range(1, levels + 1):
        shift = unit * (both * 1.5 * 2.0 ** (52 - bits * level))
        slices.append((high + shift) - shift)
        high = high - slices[-1]
        if np.any(low):
            high, low = _two_sum(high, low)
        elif not high.any():
            break
        rests.append(high)
    return unit, (slices + [None] * levels)[:levels], (rests + [None] * levels)[:levels]
