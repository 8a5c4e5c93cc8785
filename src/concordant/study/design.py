"""The design matrix, with R's treatment coding, column order and names."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from concordant.errors import InputError
from concordant.study import size_limits
from concordant.study.design_columns import Columns, Sparse
from concordant.study.formula.arithmetic import computed, with_rounding
from concordant.study.model import Factor, Floats, Study, Variable
from concordant.study.recipe import Given, Recipe, Step

# A column is a product of parts, each with its name: a recipe, or one level of a factor.
Part = tuple[str, Recipe | tuple[Factor, int]]

# A term with this many cells can be sparse. Such terms are, if together they are this large.
MIN_SPARSE_CELLS, MIN_SPARSE_COLUMNS, MIN_SPARSE_SIZE = 8, 40, 100_000


@dataclass(frozen=True)
class Design:
    """A design matrix, by column.

    `columns` may share memory with the study. `term_of` gives each column's term of the formula.
    """

    names: tuple[str, ...]
    columns: Columns
    term_of: tuple[int, ...]


def design_matrix(study: Study) -> Design:
    """Compute the columns that R's `model.matrix` gives, less the intercept."""
    term_of, products, sparse = _layout(study)
    names = _names(products)
    in_sparse = {j for positions in sparse for j in positions}
    dense = {
        j: _column(study, parts, names[j]) for j, parts in enumerate(products) if j not in in_sparse
    }
    matrix = _sparse_matrix(study, products, sparse, names) if sparse else None
    return Design(names, Columns(study.rows, len(names), dense, matrix), term_of)


def offset_of(study: Study) -> Floats | None:
    """Compute what the formula's offsets add to each row's log odds."""
    return None if study.offset is None else computed(study.offset, study.numeric)


def term_names(study: Study) -> tuple[str, ...]:
    """Name the design's columns, without computing them."""
    return _names(_layout(study)[1])


def roundings(study: Study) -> dict[int, Floats]:
    """For each column that is computed, and not read, bound its error in units of 2^-52."""
    bounds = {}
    for position, parts in enumerate(_layout(study)[1]):
        recipes = [Given(_values(study, r)) if isinstance(r, tuple) else r for _, r in parts]
        product = reduce(lambda a, b: Step("*", (a, b)), recipes)
        if isinstance(product, Step):
            bounds[position] = with_rounding(product, study.numeric)[1]
    return bounds


def _layout(study: Study) -> tuple[tuple[int, ...], list[tuple[Part, ...]], list[list[int]]]:
    """Give, for each column of the design, its term's position and the parts of its product.

    Last come the sparse columns, in sets that differ only in their levels and so share no row.
    """
    sets: list[list[int]] = []
    term_of: list[int] = []
    products: list[tuple[Part, ...]] = []
    for position, term in enumerate(study.formula.terms):
        if len(term) == 1 and not term[0].expression and term[0].name not in study.factors:
            products.append(((term[0].name, term[0].name),))  # a plain column, as most are
            term_of.append(position)
            continue
        choices = [_parts(study, position, variable) for variable in reversed(term)]
        width = math.prod(map(len, choices))
        size_limits.require_within(len(products) + width, size_limits.MAX_TERMS, "terms")
        first = len(products)
        # In R the first variable's levels change fastest.
        products += [parts[::-1] for parts in itertools.product(*choices)]
        term_of += [position] * width
        if width >= MIN_SPARSE_CELLS:
            alike: dict[tuple[str, ...], list[int]] = {}
            for j in range(first, len(products)):
                numbers = tuple(name for name, part in products[j] if not isinstance(part, tuple))
                alike.setdefault(numbers, []).append(j)
            sets += [each for each in alike.values() if len(each) >= MIN_SPARSE_CELLS]
    size_limits.require_within(len(products), size_limits.MAX_TERMS, "terms")
    sparse = sum(map(len, sets))
    if sparse < MIN_SPARSE_COLUMNS or sparse * study.rows < MIN_SPARSE_SIZE:
        sets, sparse = [], 0
    stored = (len(products) - sparse + len(sets)) * study.rows
    size_limits.require_within(stored, size_limits.MAX_CELLS, "rows × terms")
    return tuple(term_of), products, sets


def _parts(study: Study, position: int, variable: Variable) -> list[Part]:
    """List the parts that a variable gives to the term at `position`.

    By R's rule, the reference level is dropped if an earlier term holds the rest of this one.
    """
    name, factor = variable.name, study.factors.get(variable.name)
    if factor is None and variable.expression is None:
        return [(name, name)]
    own: list[Part] = [(name + end, each) for end, each in study.recipes.get(name, {}).items()]
    if factor is None:
        return own
    terms = study.formula.terms
    rest = set(terms[position]) - {variable}
    spanned = not rest or any(rest.issubset(earlier) for earlier in terms[:position])
    if spanned and own:  # polynomial contrasts
        return own
    dropped = factor.reference if spanned else None
    return [(name + text, (factor, at)) for at, text in enumerate(factor.levels) if at != dropped]


def _names(products: list[tuple[Part, ...]]) -> tuple[str, ...]:
    names = tuple(":".join([name for name, _ in parts]) for parts in products)
    if len(set(names)) < len(names):
        repeated = Counter(names).most_common(1)[0][0]
        raise InputError(f"two terms would both be named '{repeated}'; rename a column")
    return names


def _column(study: Study, parts: tuple[Part, ...], name: str) -> Floats:
    if len(parts) == 1:
        return _values(study, parts[0][1])
    with np.errstate(all="ignore"):
        product = reduce(np.multiply, (_values(study, part) for _, part in parts))
    if not np.isfinite(product).all():
        raise InputError(f"the product {name} overflows; rescale its columns")
    return product


def _sparse_matrix(
    study: Study, products: list[tuple[Part, ...]], sets: list[list[int]], names: Sequence[str]
) -> Sparse:
    """Fill in each set of columns at once: a row's levels say which one holds its value."""
    from scipy.sparse import csr_array

    columns = np.empty((study.rows, len(sets)), dtype=np.int32)
    values = np.empty(columns.shape)
    for at, positions in enumerate(sets):
        levels = [[part for _, part in products[j] if isinstance(part, tuple)] for j in positions]
        factors = [factor for factor, _ in levels[0]]
        column_of = np.full([len(factor.levels) for factor in factors], -1, dtype=np.int32)
        for j, cell in zip(positions, levels, strict=True):
            column_of[tuple(level for _, level in cell)] = j
        columns[:, at] = column_of[tuple(factor.codes for factor in factors)]
        numbers = tuple(part for part in products[positions[0]] if not isinstance(part[1], tuple))
        values[:, at] = _column(study, numbers, names[positions[0]]) if numbers else 1.0
    filled = (columns >= 0) & (values != 0)
    starts = np.zeros(study.rows + 1, dtype=np.int32)
    np.cumsum(filled.sum(axis=1), out=starts[1:])
    matrix = csr_array((values[filled], columns[filled], starts), (study.rows, len(products)))
    matrix.sort_indices()
    return matrix


def _values(study: Study, part: Recipe | tuple[Factor, int]) -> Floats:
    if isinstance(part, tuple):
        return (part[0].codes == part[1]).astype(np.float64)
    return computed(part, study.numeric)
