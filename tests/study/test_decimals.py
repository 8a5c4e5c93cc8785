"""Decimals as written, against exact fractions."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from concordant.study.decimals import difference, residual


def meant(number):
    decimal = Decimal(repr(float(number))).normalize()
    return Fraction(decimal if len(decimal.as_tuple().digits) <= 15 else float(number))


def typed(random, digits, exponents):
    """Decimals with up to `digits` digits, as a file would hold them."""
    mantissas = random.integers(-(10**digits) + 1, 10**digits, 1500)
    powers = random.integers(*exponents, 1500)
    return np.array([float(f"{m}e{e}") for m, e in zip(mantissas, powers, strict=True)])


def samples():
    random = np.random.default_rng(2)
    for digits, exponents in [(3, (-2, 0)), (15, (-15, -14)), (6, (-14, 12)), (9, (-320, 290))]:
        yield typed(random, digits, exponents), typed(random, digits, exponents)
    continuous = random.normal(size=1500)
    yield continuous, random.normal(size=1500)
    yield continuous, continuous.round(3)
    yield continuous.round(4), np.nextafter(continuous.round(4), 9)
    yield continuous * 10.0 ** random.integers(-260, -7, 1500), continuous.round(2) * 1e-9
    yield typed(random, 15, (-270, -20)), typed(random, 15, (-24, -23))
    yield continuous * 1e-10, random.normal(size=1500) * 1e-10
    yield 1e6 + continuous * 1e-5, 1e6 + random.normal(size=1500) * 1e-5
    edges = np.array([float(f"{m}e{e}") for m in (1, "9.99999999999999") for e in range(-25, 25)])
    yield edges, np.roll(edges, 51)


@pytest.mark.parametrize(("a", "b"), list(samples()))
def test_differences_are_correctly_rounded(a, b):
    expected = [float(meant(x) - meant(y)) for x, y in zip(a, b, strict=True)]
    assert difference(a, b).tolist() == expected


@pytest.mark.parametrize(("a", "b"), list(samples()))
def test_residuals_restore_the_decimal(a, b):
    values = np.concatenate([a, b])
    expected = [float(meant(x) - Fraction(x)) for x in values]
    np.testing.assert_allclose(residual(values), expected, rtol=1e-15)


def test_a_tie_on_paper_is_a_tie():
    assert difference([0.3, 0.2, 1000.1], [0.2, 0.1, 1000.0]).tolist() == [0.1, 0.1, 0.1]


def test_exact_doubles_have_no_residual():
    assert residual([0.0, 3.0, -0.25, 2.0**60, np.pi]) is None


def test_shapes_are_kept_and_unsigned_integers_do_not_wrap():
    first = np.arange(6, dtype=np.uint8).reshape(2, 3)
    assert difference(first.T, np.uint8(4)).tolist() == [[-4, -1], [-3, 0], [-2, 1]]


def test_values_that_are_not_finite_pass_through():
    found = difference([np.nan, np.inf, 1.7e308, 0.3], [1.0, 1.0, -1.7e308, 0.1])
    np.testing.assert_array_equal(found, [np.nan, np.inf, np.inf, 0.2])
