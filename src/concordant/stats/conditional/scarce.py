"""Where Firth's likelihood may have another peak, in a study of any size.

The log determinant is concave in the information, so it lies below its tangent at a peak. With
that tangent in its place, the penalised likelihood is a sum over strata. For one case to a stratum
its terms are concave unless two rows differ by a log odds whose variance is over 2. Any other peak
thus comes from such *scarce* rows, and each is followed along the line that moves it most cheaply.
"""

import math
from collections.abc import Iterator

import numpy as np

from concordant.stats.conditional.differences import times
from concordant.stats.conditional.kernel import log_odds
from concordant.stats.conditional.likelihood import KERNELS, Likelihood, Line
from concordant.study.model import Floats

_MIN_VARIANCE = 0.5  # from one fixed row of the stratum, so that two rows have at most 2
_PARALLEL = 0.95  # the cosine at which one line stands for another
_MIN_MOVE = 0.25  # in log odds
_DISTANCES = (1.0, 2.0, 3.0, 4.5, 7.0, 12.0, 24.0, 64.0)  # in log odds
_MAX_FALL = 6.0  # a ridge beside the line may be this much higher
_MAX_DESCENT = 0.2  # per unit of log odds; a line that falls faster has no peak beside it
_OUTLIER, _MAX_OUTLYING = 12.0, 8  # a value this many times as far from the median as is usual


def scarce_lines(
    likelihood: Likelihood, position: Floats, root: Floats, since: Floats | None = None
) -> list[tuple[Floats, float]]:
    """List steps that add 1 to a scarce row's log odds, each with what those are at `position`.

    `root` is that of the covariance. With `since`, only rows that have moved from there count.
    """
    lines = []
    found = [each for each in _scarce_rows(likelihood, position, root, since) if len(each[0])]
    if not found:
        return []
    rows, gaps = (np.concatenate(each) for each in zip(*found, strict=True))
    variances, covered = (rows * rows).sum(axis=1), np.zeros(len(rows), dtype=bool)
    axes = rows / np.sqrt(variances)[:, None]
    for at in np.argsort(-variances):
        if not covered[at]:
            lines.append((root @ rows[at] / variances[at], float(gaps[at])))
            # A line serves the rows that it carries through even odds at about the same place.
            cosines = axes @ axes[at]
            alike = np.abs(cosines) > _PARALLEL
            moves = cosines[alike] * np.sqrt(variances[alike] / variances[at])
            covered[alike] |= np.abs(gaps[alike] / moves) < max(_DISTANCES[4], abs(gaps[at]))
    return lines


def _scarce_rows(
    likelihood: Likelihood, position: Floats, root: Floats, since: Floats | None
) -> Iterator[tuple[Floats, Floats]]:
    """Yield their whitened columns and log odds, less those of the stratum's least certain row."""
    for (group, x, beta), block in zip(
        likelihood.arguments(position), likelihood.blocks, strict=True
    ):
        flips, eta = KERNELS[group.kernel](group, x, beta).flips, log_odds(group, x, beta)
        whitened = times(block, root)
        moved = np.zeros(eta.shape) if since is None else times(block, position - since)
        if group.kernel == "one_case":
            flips = np.vstack([flips.sum(axis=0), flips])
            eta, moved = (np.pad(each, ((1, 0), (0, 0))) for each in (eta, moved))
            whitened = np.pad(whitened, ((0, 0), (1, 0), (0, 0)))
        doubt = np.where(group.is_real, np.abs(flips * (1 - flips)), -1.0)
        pivot = doubt.argmax(axis=0), np.arange(eta.shape[1])
        whitened -= whitened[:, None, *pivot]
        scarce = group.is_real & (np.einsum("pms,pms->ms", whitened, whitened) > _MIN_VARIANCE)
        if since is not None:
            scarce &= np.abs(moved - moved[pivot]) > _MIN_MOVE
        yield whitened[:, scarce].T, (eta - eta[pivot])[scarce]


def promising_steps(
    likelihood: Likelihood, position: Floats, step: Floats, gap: float
) -> list[Floats]:
    """List the multiples of a step from a peak at which another may be near.

    Along the line, the penalty is taken as that of the information in its direction alone. Where
    the sum is concave nothing is sought.
    """
    line = Line(likelihood, position, step)
    top, _, information = line.at(0.0)
    if not information > 0:
        return []
    floor = top - _MAX_FALL + min(math.log(information), 0.0)
    steps = []
    for side in (-1, 1):
        even = [-side * gap + each for each in (-1.5, 0, 1.5) if -side * gap > _DISTANCES[2]]
        last, height, slope = 0.0, 0.0, math.inf
        for distance in sorted({*_DISTANCES, *even}):
            loglik, rise, curvature = line.at(side * distance)
            if loglik < floor or not curvature > 0:
                break
            here = loglik - top + math.log(curvature / information) / 2
            secant = (here - height) / (distance - last)
            # What the other rows may still gain, once this one has ceased to count.
            more = max(side * rise, 0.0) ** 2 / curvature
            if secant > max(slope, -_MAX_DESCENT) and here + more > -_MAX_FALL:
                steps.append(side * distance * step)
            last, height, slope = distance, here, secant
    return steps


def outlying(likelihood: Likelihood) -> Floats:
    """Give a step in the coefficient of each column that has outliers, up to the worst few.

    Rows that are extreme in several columns trade those columns off, which no one line shows.
    """
    columns, kept = likelihood.differences.columns, np.flatnonzero(likelihood.basis.any(axis=1))
    ratios = np.zeros(len(kept))
    for at, j in enumerate(kept.tolist()):
        values = columns.stored(j)[1] * likelihood.differences.scale[j]
        if (sizes := np.abs(values - np.median(values))).any():
            ratios[at] = sizes.max() / np.median(sizes[sizes > 0])
    worst = np.argsort(-ratios)[:_MAX_OUTLYING]
    return np.linalg.inv(likelihood.basis[kept])[:, worst[ratios[worst] > _OUTLIER]]
