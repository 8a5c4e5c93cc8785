"""Each operation on pairs of doubles gives a narrow ball that holds FLINT's answer."""

import operator

import numpy as np
import pytest
from flint import acb, arb, ctx

from concordant.exact.arithmetic import product_of_rows, softplus, sums_by_group
from concordant.exact.double_balls import DoubleBalls


@pytest.fixture(autouse=True)
def many_bits():
    with ctx.workprec(600):
        yield


def drawn(seed, shape, is_complex=False, decades=6, doubt=0.0):
    """Balls, and a number at the edge of each."""
    random = np.random.default_rng(seed)

    def normal():
        return random.normal(size=shape) + (1j * random.normal(size=shape) if is_complex else 0)

    high = normal() * 10 ** random.uniform(-decades, decades, shape)
    low = high.real * random.uniform(-1, 1, shape) * 2.0**-54
    radius = np.abs(high) * doubt
    edge = radius * random.choice([-1, 1], shape)
    exact = np.frompyfunc(lambda a, b, c: (acb if is_complex else arb)(a) + b + c, 3, 1)
    return DoubleBalls(high, low, radius), exact(high, low, edge)


def assert_holds(balls, exact, size=None, share=1e-28):
    parts = (
        np.broadcast_to(part, balls.shape).flat for part in (balls.high, balls.low, balls.radius)
    )
    sizes = np.abs(exact) if size is None else size
    assert balls.shape == exact.shape
    for high, low, radius, value, most in zip(*parts, exact.flat, sizes.flat, strict=True):
        assert abs(acb(value) - complex(high) - complex(low)) <= float(radius)
        assert float(radius) <= share * most + 1e-110


@pytest.mark.parametrize("doubt", [0, 1e-29])
@pytest.mark.parametrize("kinds", [(False, False), (False, True), (True, False), (True, True)])
@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv"])
def test_arithmetic(name, kinds, doubt):
    (a, x), (b, y) = (drawn(seed, 200, kind, doubt=doubt) for seed, kind in enumerate(kinds))
    size = np.abs(x) + np.abs(y) if name in ("add", "sub") else None
    assert_holds(getattr(operator, name)(a, b), getattr(operator, name)(x, y), size)


def test_a_difference_that_cancels():
    a, x = drawn(1, 200)
    nearly = a.high * (1 + 2.0**-50)
    assert_holds(a - nearly, x - nearly, np.abs(x))


@pytest.mark.parametrize("doubt", [0, 1e-31])
def test_functions(doubt):
    a, x = drawn(2, 300, decades=2, doubt=doubt)
    assert_holds(a.exp(), np.exp(x), share=1e-27)
    assert_holds((a * a).log(), np.log(x * x), np.ones(300), share=1e-27)
    assert_holds(softplus(a), np.log1p(np.exp(x)), np.abs(x) + 1)
    powers = np.arange(300) % 9 + 1
    assert_holds(a**powers, x**powers)


def test_what_doubles_cannot_hold_is_tiny_or_infinite():
    with np.errstate(all="ignore"):
        low, high = DoubleBalls.of(np.array([-1e6, 1e6])).exp().to_flint()
        (unknown,) = (1 / DoubleBalls(np.ones(1), 0.0, 2.0)).to_flint()
    assert low.contains(arb(-1e6).exp()) and abs(low) < 1e-100
    assert not high.is_finite() and not unknown.is_finite()


@pytest.mark.parametrize("length", [1, 2, 21, 700])
@pytest.mark.parametrize("kinds", [(False, False), (True, False), (True, True)])
@pytest.mark.parametrize(("decades", "doubt"), [(0, 0), (3, 0), (0, 1e-29)])
def test_matrix_products(length, kinds, decades, doubt):
    a, x = drawn(3, (2, 2, length), kinds[0], decades, doubt)
    b, y = drawn(4, (2, length, 2), kinds[1], decades, doubt)
    largest = np.full((2, 2, 2), a.magnitude.max() * b.magnitude.max() * length)
    assert_holds(a @ b, x @ y, largest)


def test_sums_and_products_along_an_axis():
    a, x = drawn(5, (3, 37), True, decades=0)
    assert_holds(a.sum(axis=1), x.sum(axis=1), np.abs(x).sum(axis=1))
    assert_holds(product_of_rows(a), x.prod(axis=1))
    groups = np.random.default_rng(0).choice([0, 3, 3, 3, 7], 37)
    found, sums = sums_by_group(a.transpose(), groups)
    assert found.tolist() == [0, 3, 7]
    assert_holds(sums, np.array([x.T[groups == g].sum(axis=0) for g in found]), np.full((3, 3), 37))
