"""How far the true maximum can be from a point, from the gradient g and information I there.

Measure distance in standard errors, so that the gradient has the length ν = √(gᵀ I⁻¹ g).
Let R bound how much a unit step changes the log odds of one choice of a stratum's cases against
another. The log-likelihood's second and third derivatives are the variance and the third central
moment of those log odds, so along a unit step the third is at most R times the second. At a
distance t the information therefore lies between exp(−Rt) I and exp(Rt) I (Bach 2010).

If Rν ≤ 1/4, the slope along any line is then negative by the distance 2ν. So a maximum exists,
it is within 2ν, and it is at most 2ν² higher. Between the two points the information, its inverse
and each chance change by a factor of at most exp(2Rν).
"""

import numpy as np
from flint import arb

from concordant.exact.arithmetic import like, widened
from concordant.exact.likelihood import Likelihood, Point
from concordant.exact.precision import Imprecise


def around_maximum(likelihood: Likelihood, point: Point) -> Point:
    """Widen the balls of a point, until they hold the values at the true maximum."""
    errors = np.sqrt(point.covariance.diagonal())
    distance = 2 * (np.abs(point.gradient) @ errors).upper()  # at least 2ν
    # A unit step moves each coefficient by its error at most, and each column is within [0, 1].
    turn = (distance * likelihood.most_exchanged * errors.sum()).upper()  # at least 2Rν
    if not turn <= 0.5:
        raise Imprecise("the point is not proved to be near a maximum")
    change, lengths = turn.expm1(), np.sqrt(point.information.diagonal())
    return Point(
        widened(point.beta, distance * errors),
        point.loglik + arb(0, 1) * distance**2,
        point.gradient * 0,
        widened(point.information, np.outer(change * lengths, lengths)),
        [widened(each, each * like(change, each)) for each in point.chances],
        widened(point.covariance, np.outer(change * errors, errors)),
    )
