"""Numbers as they were written.

A double whose shortest form has at most 15 significant digits stands for that decimal, and any
other stands for itself. So 0.3 − 0.2 and 0.2 − 0.1 are a tie, as they are on paper.
"""

from decimal import Context, Decimal
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from concordant.study.model import Floats

_DIGITS = 15
_HIGH_POWERS = np.array([float(10**exponent) for exponent in range(270)])
_POWER_ERRORS = np.array([float(10**n - int(power)) for n, power in enumerate(_HIGH_POWERS)])
_POWERS = _HIGH_POWERS[:23]  # all that doubles hold exactly
# Between these sizes, one of those powers turns a 15-digit decimal into a whole number.
_MIN_SIZE, _MAX_SIZE = 1e-8, 1e15
_MIN_TINY_SIZE = 1e-250  # above it, a high power and its error do
_SINGLE_DIGITS = 6  # any decimal this short survives single precision
_BLOCK = 8192  # keeps the temporaries in the cache
_EXACT = Context(prec=1500, traps=[])  # enough for the difference of any two doubles


def difference(a: ArrayLike, b: ArrayLike) -> Floats:
    """Subtract the decimals that `a` and `b` stand for, and round the result to a double."""
    left, right = np.broadcast_arrays(np.asarray(a, np.float64), np.asarray(b, np.float64))
    order: Literal["C", "F"] = "F" if left.flags.f_contiguous else "C"
    flat_left, flat_right = left.ravel(order), right.ravel(order)
    result = np.empty(left.size)
    with np.errstate(all="ignore"):
        for start in range(0, left.size, _BLOCK):
            block = slice(start, start + _BLOCK)
            result[block] = _difference(flat_left[block], flat_right[block])
    return result.reshape(left.shape, order=order)


def one_difference(a: float, b: float) -> float:
    """Give the `difference` of two numbers, without the cost of arrays."""
    return float(_EXACT.subtract(_meant(float(a)), _meant(float(b))))


def residual(x: ArrayLike) -> Floats | None:
    """Give the decimal that `x` stands for, less `x`, or None if that is zero throughout."""
    values = np.asarray(x, np.float64)
    flat = values.ravel()
    result = np.zeros(flat.size)
    with np.errstate(all="ignore"):
        for start in range(0, flat.size, _BLOCK):
            block = flat[start : start + _BLOCK]
            if np.abs(block).max() < _MAX_SIZE and (block == np.rint(block)).all():
                continue
            result[start : start + _BLOCK], unsure = _residual(block)
            for index in np.flatnonzero(unsure):
                number = block[index].item()
                result[start + index] = _EXACT.subtract(_meant(number), Decimal(number))
    return result.reshape(values.shape) if result.any() else None


def from_single_precision(values: NDArray[np.float32]) -> NDArray[Any]:
    """Return the short decimals that a column stands for: 0.1, not 0.100000001490116.

    The column comes back as it is if it holds only whole numbers, or any longer decimal.
    """
    decimals, whole = np.empty(len(values)), True
    with np.errstate(all="ignore"):
        for start in range(0, len(values), _BLOCK):
            given, found = values[start : start + _BLOCK], decimals[start : start + _BLOCK]
            found[:] = given
            if (np.abs(given - np.rint(given)) > 0).any():
                whole = False
            elif not (np.abs(given) >= 10**_SINGLE_DIGITS).any():
                continue
            places = _SINGLE_DIGITS - 1 - np.floor(np.log10(np.abs(found)))
            places[~np.isfinite(places)] = 0
            scale = _POWERS.take(places.astype(np.int64), mode="clip")
            found[:] = np.rint(found * scale) / scale
            for index in np.flatnonzero((places < 0) | (places >= len(_POWERS))):
                found[index] = float(f"{given[index]:.{_SINGLE_DIGITS}g}")
            if not np.array_equal(found.astype(np.float32), given, equal_nan=True):
                return values
    return values if whole else decimals


def _difference(a: Floats, b: Floats) -> Floats:
    sizes = np.maximum(np.abs(a), np.abs(b))
    result, exact = _whole_difference(a, b, _scale(sizes.max(keepdims=True)))
    if exact.all() and sizes.max() < _MAX_SIZE:
        return result
    rounded = a - b
    b_part = a - rounded
    lost = (a - (rounded + b_part)) + (b_part - b)  # Knuth's two-sum
    both, unsure = _residual(np.concatenate((a, b)))
    residuals = both.reshape(2, -1)
    result = np.where(
        np.isfinite(rounded), rounded + (lost + (residuals[0] - residuals[1])), rounded
    )
    # Where the members nearly cancel, the rounding of their residuals would show.
    close = ((np.abs(rounded) < 1e-3 * sizes) & residuals.any(axis=0)).nonzero()[0]
    slow = unsure[: len(a)] | unsure[len(a) :]
    if len(close):
        whole, exact = _whole_difference(a[close], b[close], _scale(sizes[close]))
        result[close[exact]] = whole[exact]
        slow[close[~exact & (np.abs(rounded[close]) < 1e-9 * sizes[close])]] = True
    for index in (slow & (a != b)).nonzero()[0]:
        result[index] = one_difference(a[index], b[index])
    return result


def _whole_difference(a: Floats, b: Floats, scale: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Subtract in units of 1/scale, and say where both members are whole in those units."""
    whole_a, whole_b = np.rint(a * scale), np.rint(b * scale)
    return (whole_a - whole_b) / scale, (whole_a / scale == a) & (whole_b / scale == b)


def _places(sizes: Floats, powers: Floats) -> NDArray[np.int32]:
    """Find the exponent of the power of ten that puts 15 digits before the point."""
    # The binary exponent gives the decimal one, or one less.
    exponent = ((np.frexp(sizes)[1] - 1) * 78913) >> 18  # 78913 / 2^18 is log10(2)
    places = _DIGITS - 1 - exponent
    places -= sizes * powers.take(places, mode="clip") >= _MAX_SIZE
    return places


def _scale(sizes: Floats) -> Floats:
    return _POWERS.take(_places(sizes, _POWERS), mode="clip")


def _residual(values: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Compute `residual`, and mark the values for whose size it may be wrong."""
    sizes = np.abs(values)
    scale = _scale(sizes)
    decimal = (np.rint(values * scale) / scale == values).nonzero()[0]
    result = np.zeros(len(values))
    result[decimal] = _to_whole(values[decimal], scale[decimal]) / scale[decimal]
    unsure = ((sizes < _MIN_SIZE) & (sizes > 0)) | ((sizes >= _MAX_SIZE) & (sizes < np.inf))
    if unsure.any():
        tiny = ((sizes < _MIN_SIZE) & (sizes > _MIN_TINY_SIZE)).nonzero()[0]
        unsure[tiny] = _may_be_decimal(values[tiny])
    return np.where(np.isfinite(result), result, 0.0), unsure


def _may_be_decimal(tiny: Floats) -> NDArray[np.bool_]:
    """Rule out most of the tiny values that stand for themselves, as computed ones do."""
    places = _places(np.abs(tiny), _HIGH_POWERS)
    scale = _HIGH_POWERS[places]
    gap = (_to_whole(tiny, scale) - tiny * _POWER_ERRORS[places]) / scale
    return tiny + 0.99 * gap == tiny  # a little generous, since `gap` is rounded


def _to_whole(values: Floats, scale: Floats) -> Floats:
    """Return how far the exact product of each value and its scale is from a whole number."""
    product = values * scale
    (high, low), (scale_high, scale_low) = _halves(values), _halves(scale)
    lost = (high * scale_high - product) + high * scale_low + low * scale_high + low * scale_low
    return (np.rint(product) - product) - lost


def _halves(values: Floats) -> tuple[Floats, Floats]:
    """Split each double in two (Dekker), so that products of the halves are exact."""
    spread = values * (2.0**27 + 1)
    high = spread - (spread - values)
    return high, values - high


def _meant(number: float) -> Decimal:
    short = f"{number:.{_DIGITS}g}"
    return Decimal(repr(number)) if float(short) == number else Decimal(number)
