"""Firth's penalised likelihood, with the penalty's derivatives taken by differences.

With C the inverse of the information I, the penalty ½ log det I has the gradient ½ tr(C ∂ⱼI) and
the second derivative ½ tr(C ∂ⱼ∂ₖI) − ½ tr(C ∂ⱼI C ∂ₖI). Derivatives of I are symmetric in all their
indices, so with C = Σ u uᵀ both follow from the first two differences of I along each u.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from flint import arb, ctx

from concordant.exact.arithmetic import cholesky, inverse, is_precise, like, midpoints
from concordant.exact.columns import Objects
from concordant.exact.likelihood import Likelihood, Point
from concordant.exact.precision import Imprecise, is_quick

_DOUBLE_STEP = 1e-4  # in log odds


class Penalised:
    """The penalised likelihood as a function of the coefficients in `free`. The others are `fixed`.

    If one of them is `held`, as for a profile, the function need be concave only in the rest.
    """

    def __init__(
        self,
        plain: Likelihood,
        free: Sequence[int] | None = None,
        held: int | None = None,
        fixed: float = 0.0,
    ) -> None:
        self.plain, self.held, self.fixed = plain, held, fixed
        self.columns = list(range(len(plain.columns)) if free is None else free)
        self.is_concave = True  # at the last point

    def reach(self, beta: Objects) -> float:
        return self.plain.reach(self.whole(beta, 0.0))

    def whole(self, beta: Objects, others: float) -> Objects:
        """Add the coefficients that are not free."""
        whole = like(np.full(len(self.plain.columns), others), beta)
        whole[self.columns] = beta
        return whole

    def at(self, beta: Objects) -> Point:
        """Evaluate at these coefficients. The determinant is that of the columns in their units."""
        point = self.plain.at(self.whole(beta, self.fixed))
        root = cholesky(point.information)
        if root is None:
            raise Imprecise("the information is singular")
        axes = inverse(root)  # each row is a u
        # The error of a central difference is about the square of its step. `DoubleBalls` have too
        # few digits for so short a step, so there a second difference cancels that square.
        twice = is_precise(beta) and is_quick()
        short = arb(2) ** -(20 if twice else ctx.prec // 4) if is_precise(beta) else _DOUBLE_STEP
        gradient, curvature = point.gradient, point.information
        for u in axes:
            step = short / self.plain.reach(u)
            up, down = self._either_side(point.beta, u * step)
            slope = (up - down) / (2 * step)
            if twice:
                far_up, far_down = self._either_side(point.beta, u * (2 * step))
                slope = (4 * slope - (far_up - far_down) / (4 * step)) / 3
            gradient = gradient + slope @ u / 2
            turned = slope @ axes.T
            bend = (up + down - 2 * point.information) / (step * step)
            curvature = curvature - (bend - turned @ turned.T) / 2
        free = np.ix_(self.columns, self.columns)
        return replace(
            point,
            beta=beta,
            loglik=point.loglik + np.log(root.diagonal()).sum(),
            gradient=gradient[self.columns],
            information=self._uphill(midpoints(curvature[free]), point.information[free]),
        )

    def _either_side(self, beta: Objects, step: Objects) -> tuple[Objects, Objects]:
        return self.plain.at(beta + step).information, self.plain.at(beta - step).information

    def _uphill(self, curvature: Objects, information: Objects) -> Objects:
        """Make the curvature positive. What is added for the held coefficient changes no step."""
        additions = [information]
        if self.held is not None:
            additions.insert(0, 0 * information)
            additions[0][self.held, self.held] = information[self.held, self.held]
        self.is_concave = cholesky(curvature) is not None
        if self.is_concave:
            return curvature
        for addition in additions:
            for power in range(-2, 40):
                if cholesky(curvature + addition * 2.0**power) is not None:
                    return curvature + addition * 2.0 ** (power + 1)
        raise Imprecise("the curvature is lost in rounding")
