"""Correct digits by method and implementation, against the criteria."""

import math
from collections.abc import Sequence

from concordant.judge.records import Score
from concordant.report.plots import svg
from concordant.report.text import digit_count, one_line

ROW, GAP, TOP = 13, 7, 34


def digits_plot(scores: Sequence[Score], criterion: float, for_own: float) -> str:
    names = list(dict.fromkeys(score.implementation for score in scores))
    methods = list(dict.fromkeys(score.method for score in scores))
    x = svg.Scale(0, 16, 236, 624)
    bottom = TOP + len(scores) * ROW + len(methods) * GAP
    bands, marks, y = [], [], float(TOP)
    for position, method in enumerate(methods):
        own = [score for score in scores if score.method == method]
        if position % 2 == 0:
            bands.append(svg.box(0, y, svg.WIDTH, len(own) * ROW + GAP, svg.BAND))
        y += GAP / 2
        marks.append(svg.label(6, y + len(own) * ROW / 2, method))
        for score in own:
            marks += _row(score, names.index(score.implementation), x, y + ROW / 2)
            y += ROW
        y += GAP / 2
    axes = [
        svg.label(668, TOP - 10, "worst", "end", svg.MUTED),
        svg.label(716, TOP - 10, "median", "end", svg.MUTED),
        svg.label(x(8), bottom + 28, "correct significant digits, by the oracle", "middle"),
    ]
    for tick in range(0, 17, 2):
        axes += [svg.line((x(tick), TOP), (x(tick), bottom))]
        axes += [svg.label(x(tick), bottom + 10, str(tick), "middle")]
    limits = {for_own: (TOP - 24, "for concordant"), criterion: (TOP - 10, "criterion")}
    for digits, (height, name) in limits.items():
        at = x(digits)
        axes.append(svg.line((at, height + 7), (at, bottom), colour=svg.LIMIT, dashed=True))
        axes.append(svg.label(at, height, f"{name}: {digits:g}", "middle", svg.LIMIT))
    return svg.picture(bottom + 38, bands + axes + marks)


def _row(score: Score, series: int, x: svg.Scale, y: float) -> list[str]:
    colour = svg.series_colour(series)
    parts = [
        svg.label(224, y, one_line(score.implementation, 18), "end", colour),
        svg.label(668, y, digit_count(score.worst_digits), "end"),
        svg.label(716, y, digit_count(score.median_digits), "end"),
    ]
    if math.isnan(score.worst_digits + score.median_digits):
        return parts
    worst, median = x(score.worst_digits), x(score.median_digits)
    return [
        *parts,
        svg.line((worst, y), (median, y), colour=colour, width=1.4),
        svg.line((worst, y - 3), (worst, y + 3), colour=colour, width=1.4),
        svg.marker(median, y, series),
    ]
