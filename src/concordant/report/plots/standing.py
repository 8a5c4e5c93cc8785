"""Each method's result, and a bar of its datasets by how they stand."""

from collections.abc import Sequence

from concordant.report.plots import svg
from concordant.report.standing import STANDINGS, Standing
from concordant.report.text import ABSENT, one_line

ROW, TOP, RESULT, LEFT, RIGHT = 13.5, 36, 238, 305, 650
MIN_LABELLED_WIDTH = 9
# From the left: each kind's fill, and the colour of a count written on it.
_FILLS = {
    "failure": (svg.LIMIT, "#ffffff"),
    "unsettled": ("#f0b429", svg.INK),
    "pass": ("#2f7d4a", "#ffffff"),
    "tolerance": ("#a9d8b5", svg.INK),
    "reference fault": ("#3f6fb5", "#ffffff"),
    "not run": ("#cfd4da", svg.INK),
}
_INKS = {"good": "#14602e", "bad": svg.LIMIT, "warn": "#7a4b00"}


def standing_plot(found: Sequence[Standing]) -> str:
    x = svg.Scale(0, max(10, *(each.datasets.total() for each in found)), LEFT, RIGHT)
    parts = [
        svg.label(6, TOP - 9, "Method", colour=svg.MUTED),
        svg.label(RESULT, TOP - 9, "Result", "end", svg.MUTED),
        svg.label(LEFT - 8, TOP - 9, "Datasets", "end", svg.MUTED),
        svg.label(716, TOP - 9, "Published figures matched", "end", svg.MUTED),
        *_legend([kind for kind in _FILLS if any(each.datasets[kind] for each in found)]),
    ]
    for position, each in enumerate(found):
        top = TOP + position * ROW
        if position % 2 == 0:
            parts.append(svg.box(0, top, svg.WIDTH, ROW, svg.BAND))
        parts += _row(each, x, top + ROW / 2)
    return svg.picture(TOP + len(found) * ROW + 2, parts)


def _legend(kinds: list[str]) -> list[str]:
    parts, left = [], 6.0
    for kind in kinds:
        parts += [
            svg.box(left, 3, 10, 10, _FILLS[kind][0]),
            svg.label(left + 14, 8, STANDINGS[kind]),
        ]
        left += 34 + 5.6 * len(STANDINGS[kind])
    return parts


def _row(each: Standing, x: svg.Scale, y: float) -> list[str]:
    total = each.datasets.total()
    matched = sum(check.status == "pass" for check in each.figures)
    figures = f"{matched:,} of {len(each.figures):,}" if each.figures else ABSENT
    parts = [
        svg.label(6, y, one_line(each.method.title, 36)),
        svg.label(RESULT, y, each.result.text, "end", _INKS.get(each.result.tone, svg.INK)),
        svg.label(LEFT - 8, y, f"{total:,}", "end"),
        svg.label(716, y, figures, "end"),
    ]
    before = 0
    for kind, (fill, ink) in _FILLS.items():
        if datasets := each.datasets[kind]:
            left, right = x(before), x(before + datasets)
            parts.append(svg.box(left, y - 5.5, right - left, 11, fill))
            if datasets < total and right - left >= MIN_LABELLED_WIDTH * len(str(datasets)):
                parts.append(svg.label((left + right) / 2, y, str(datasets), "middle", ink))
            before += datasets
    return parts
