"""The workflow's rules, each drawn below those that it depends on."""

import math
from collections.abc import Sequence
from graphlib import TopologicalSorter

from concordant.report.plots import svg

LAYER, BOX_HEIGHT = 46, 22


def workflow_plot(edges: Sequence[tuple[str, str]]) -> str:
    layers = _layers(edges)
    depth = {rule: level for level, rules in enumerate(layers) for rule in rules}
    centres = {
        rule: (svg.WIDTH * (position + 1) / (len(rules) + 1), 14 + level * LAYER)
        for level, rules in enumerate(layers)
        for position, rule in enumerate(rules)
    }
    parts = []
    for before, after in edges:
        (x1, y1), (x2, y2) = centres[before], centres[after]
        points = [(x1, y1 + BOX_HEIGHT / 2), (x2 + (x1 - x2) / 10, y2 - BOX_HEIGHT / 2)]
        if depth[after] - depth[before] > 1:  # Go round the layers between, not behind them.
            side = svg.WIDTH - 30 if x1 >= svg.WIDTH / 2 else 30
            points[1:1] = [(side, y1 + LAYER - 16), (side, y2 - LAYER + 20)]
        (xa, ya), (xb, yb) = points[-2:]
        parts.append(svg.line(*points, colour=svg.MUTED))
        parts.append(svg.arrowhead(xb, yb, math.degrees(math.atan2(yb - ya, xb - xa)), svg.MUTED))
    for rule, (x, y) in centres.items():
        width = 18 + 6.4 * len(rule)
        parts.append(
            svg.box(x - width / 2, y - BOX_HEIGHT / 2, width, BOX_HEIGHT, svg.BAND, svg.MUTED)
        )
        parts.append(svg.label(x, y, rule, "middle"))
    return svg.picture(28 + (len(layers) - 1) * LAYER, parts)


def _layers(edges: Sequence[tuple[str, str]]) -> list[tuple[str, ...]]:
    """Counted from the last rule, so that each lies just above the first that needs it."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for before, after in edges:
        sorter.add(before, after)
    sorter.prepare()
    layers = []
    while ready := sorter.get_ready():
        layers.append(ready)
        sorter.done(*ready)
    return layers[::-1]
