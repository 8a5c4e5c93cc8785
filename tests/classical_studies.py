"""Seeded studies of many kinds, for tests of the methods for pairs and tables."""

import numpy as np

from concordant.study.build import build_study


def table_frame(tables, repeats=None):
    """Tables of shape (strata, levels, 2), as counted rows."""
    tables = np.asarray(tables)
    stratum, level, column = (index.ravel() for index in np.indices(tables.shape))
    repeats = np.ones(len(tables), dtype=int) if repeats is None else np.asarray(repeats)
    return {
        "set": stratum,
        "x": tables.shape[1] - 1 - level,
        "case": 1 - column,
        "n": tables.ravel(),
        "copies": repeats[stratum],
    }


def table_study(tables, repeats=None):
    frame = table_frame(tables, repeats)
    return build_study("case ~ x + strata(set)", frame, count="n", stratum_count="copies")


def pair_frame(first, second, repeats=None):
    """The predictors are named x0, x1 and so on."""
    values = np.concatenate([first, second]).reshape(2 * len(first), -1)
    repeats = np.ones(len(first), dtype=int) if repeats is None else repeats
    return {
        "pair": np.tile(np.arange(len(first)), 2),
        "case": np.repeat([1, 0], len(first)),
        "copies": np.tile(repeats, 2),
        **{f"x{j}": column for j, column in enumerate(values.T)},
    }


def pair_study(first, second, repeats=None):
    frame = pair_frame(first, second, repeats)
    terms = " + ".join(name for name in frame if name.startswith("x"))
    return build_study(f"case ~ {terms} + strata(pair)", frame, stratum_count="copies")


def _near_null(rng, size, strata, z):
    """Tables whose test statistic is about z²."""
    means = np.outer(rng.uniform(0.3, 1, 2), rng.uniform(0.3, 1, 2)) * size
    means[0, 0] *= np.exp(z * np.sqrt((1 / means).sum() / strata))
    return rng.poisson(means, (strata, 2, 2))


def _any_z(rng):
    return rng.choice([-1, 1]) * rng.choice([0, 2, 10, 36])


def sparse_tables(rng):
    return table_study(rng.poisson(1, (rng.integers(1, 6), 2, 2)) + np.diag([1, 0]))


def lopsided_tables(rng):
    shape = (rng.integers(1, 4), 2, 2)
    return table_study(
        rng.choice([0, 1, 2, 5, 40, 900, 10**6], shape, p=[0.15] * 6 + [0.1]) + np.diag([1, 0])
    )


def ragged_tables(rng):
    sizes = rng.choice([1, 3, 20, 150], (12, 1, 1))
    return table_study(rng.poisson(sizes * rng.uniform(0.2, 2, (2, 2)), (12, 2, 2)))


def large_tables(rng):
    return table_study(_near_null(rng, 10 ** rng.uniform(3, 4.5), rng.integers(1, 3), _any_z(rng)))


def repeated_tables(rng):
    return table_study(rng.poisson(1.5, (4, 2, 2)), rng.integers(1, 400, 4))


def several_levels(rng):
    sizes = rng.choice([0.4, 5, 10**5], (1, rng.integers(3, 7), 1))
    tables = rng.poisson(sizes, (rng.integers(1, 5), sizes.size, 2))
    tables[0, :, 0] += 1
    return table_study(tables, rng.integers(1, 4, len(tables)))


def binary_pairs(rng):
    size = 10 ** rng.uniform(0, 5)
    b = rng.poisson(size + abs(_any_z(rng)) * np.sqrt(2 * size))
    c = rng.poisson(size) * (rng.random() < 0.8)
    counts = [rng.choice([1, 10**7]), *rng.permutation([b, c]), rng.integers(3)]
    return pair_study([1, 1, 0, 0], [1, 0, 1, 0], counts)


def decimal_pairs(rng):
    n, offset = rng.choice([2, 5, 30, 200]), rng.choice([0, 100, 10**9])
    first, second = rng.normal(offset, 1, (2, n)) + np.array([[rng.choice([0, 1, 8])], [0]])
    return pair_study(first.round(1), second.round(1))


def counted_pairs(rng):
    repeats = rng.integers(1, 10 ** rng.integers(1, 9), 8)
    sizes = rng.integers(1, 9, 8) / 10
    # Each difference has its opposite nearly as often, so the test is not foregone.
    excess = rng.poisson(abs(_any_z(rng)) * np.sqrt(repeats / 5))
    first = np.concatenate([sizes, -sizes])
    return pair_study(first, np.zeros(16), np.concatenate([repeats + excess, repeats]))


def vector_pairs(rng):
    n, p = rng.choice([4, 12, 300]), rng.integers(2, 5)
    shared = rng.choice([0, 5, 1e4]) * rng.normal(size=(2, n, 1))
    values = rng.normal(rng.choice([0, 1e6]), 1, (2, n, p)) + shared
    values[0] += rng.choice([0, 3])
    return pair_study(*(values * 2.0 ** rng.choice([-40, 0, 40], p)))


KINDS = (
    sparse_tables,
    lopsided_tables,
    ragged_tables,
    large_tables,
    repeated_tables,
    several_levels,
    binary_pairs,
    decimal_pairs,
    counted_pairs,
    vector_pairs,
)
