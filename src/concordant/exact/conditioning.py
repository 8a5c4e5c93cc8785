"""How many digits a problem allows. The rule looks at the data, never at anyone's answer.

`condition` is the product of two factors, and is 1 for the methods on counts.

- Collinearity: the condition number of the design, centred, weighted and with columns scaled to
  length 1. That is the square root of the condition number of the information or covariance
  matrix scaled to a unit diagonal. For clogit, the larger of those at zero and at the estimate.
- Cancellation: the largest size / spread of a computed column that doubles cannot hold exactly.
  Computed columns are a formula's expressions, products and the differences of pairs. Size is
  the root mean square of the values, each times the factor by which computing it magnifies
  rounding (`Column.error`). Spread is the root mean square after centring.

`rounding` is the further factor by which size / spread grows when columns of written decimals
count too. It applies to whoever is handed doubles in place of those decimals.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from concordant.exact.columns import Column, Objects
from concordant.exact.precision import Imprecise, Number


def collinearity(matrix: Objects, its_inverse: Objects) -> float:
    """The square root of the condition number of this matrix, scaled to a unit diagonal."""
    if len(matrix) < 2:
        return 1.0
    lengths = np.sqrt(matrix.diagonal())
    units, condition = np.outer(lengths, lengths), arb(1)
    for each in (matrix / units, its_inverse * units):
        trace = each.trace()
        doubles = (each / trace).astype(float)
        if not np.isfinite(doubles).all():
            raise Imprecise("the condition is lost in rounding")
        condition *= trace * float(np.linalg.eigvalsh(doubles)[-1])
    return float(condition.sqrt())


def _is_double(numerator: int, denominator: int) -> bool:
    common = math.gcd(numerator, denominator)
    top, bottom = abs(numerator) // common, denominator // common
    return top == 0 or (bottom & (bottom - 1) == 0 and top < (top & -top) << 53)


def length(values: NDArray[Any]) -> arb:
    """The root of the sum of squares, to the precision of a double."""
    if values.dtype == object:
        return arb(values @ values).sqrt()
    largest = float(np.abs(values).max(initial=0))
    return arb(largest) * float(np.linalg.norm(values / (largest or 1)))


def cancellation(column: Column, rows: Any, spread: Number) -> float:
    """Size / spread over these rows. `spread` is a mean square, in the numerators' units."""
    numerators = column.of_rows(rows)
    if spread == 0:
        return 1.0
    distinct = numerators if numerators.dtype == object else np.unique(numerators)
    if not column.is_approximate and all(_is_double(int(t), column.denominator) for t in distinct):
        return 1.0
    errors = column.error
    size = length(numerators) if errors is None else length(errors[rows]) * column.denominator
    return max(1.0, float(size / arb(len(numerators) * spread).sqrt()))


def costs(collinear: float, losses: Iterable[tuple[Column, float]]) -> tuple[float, float]:
    """`condition` and `rounding`, from the collinearity and each column's cancellation."""
    computed = overall = 1.0
    for column, loss in losses:
        overall = max(overall, loss)
        computed = max(computed, loss if column.derived else 1.0)
    return collinear * computed, overall / computed
