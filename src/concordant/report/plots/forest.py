"""Odds ratios and their limits, from several sources side by side."""

import math

from concordant.report.plots import svg
from concordant.report.text import digits_to_part, number, one_line

Interval = tuple[float, float, float]  # estimate, lower limit, upper limit
ROW, GAP = 14, 8
MAX_LABEL = 32
_MAX_DIGITS = 7  # more would run into the plot


def forest_plot(rows: dict[str, dict[str, Interval]]) -> str:
    """`rows` maps each odds ratio's label to its interval by source."""
    sources = list(dict.fromkeys(source for row in rows.values() for source in row))
    values = [value for row in rows.values() for interval in row.values() for value in interval]
    logs = [0.0, *(math.log10(value) for value in values if 0 < value < math.inf)]
    margin = max(0.08 * (max(logs) - min(logs)), 0.1)
    x = svg.Scale(min(logs) - margin, max(logs) + margin, 290, 545)
    bottom = sum(len(row) * ROW + GAP for row in rows.values())
    bands, marks, y = [], [], 0.0
    for position, (name, row) in enumerate(rows.items()):
        if position % 2 == 0:
            bands.append(svg.box(0, y, svg.WIDTH, len(row) * ROW + GAP, svg.BAND))
        y += GAP / 2
        marks.append(svg.label(6, y + len(row) * ROW / 2, _shortened(name)))
        for source, interval in row.items():
            marks += _interval(source, interval, sources.index(source), x, y + ROW / 2)
            y += ROW
        y += GAP / 2
    axes = [svg.label((x.start + x.end) / 2, bottom + 28, "ratio (log scale)", "middle")]
    for log, text in log_ticks(x.low, x.high):
        colour = svg.GRID if log else svg.MUTED
        axes.append(svg.line((x(log), 0), (x(log), bottom), colour=colour))
        axes.append(svg.label(x(log), bottom + 10, text, "middle"))
    return svg.picture(bottom + 38, bands + axes + marks)


def _shortened(name: str) -> str:
    """Cut out the middle, since long terms often differ only in their level, at the end."""
    line = one_line(name, len(name) * 10)
    return line if len(line) <= MAX_LABEL else f"{line[:12]}…{line[13 - MAX_LABEL :]}"


def log_ticks(low: float, high: float) -> list[tuple[float, str]]:
    if high - low > 2.5:
        powers = sorted({round(tick) for tick in svg.ticks(low, high, 5)})
        return [(p, f"{10.0**p:g}" if abs(p) < 4 else f"1e{p}") for p in powers if low <= p <= high]
    values = [factor * 10.0**power for power in range(-3, 4) for factor in (1, 2, 5)]
    return [(math.log10(v), f"{v:g}") for v in values if low <= math.log10(v) <= high]


def _interval(source: str, interval: Interval, series: int, x: svg.Scale, y: float) -> list[str]:
    def place(value: float) -> float:
        return x(math.log10(value)) if value > 0 else x.start

    estimate, low, high = interval
    colour = svg.series_colour(series)
    digits = min(digits_to_part((low, high)), _MAX_DIGITS)
    text = "{} ({}, {})".format(*(number(value, digits) for value in interval))
    parts = [
        svg.label(280, y, one_line(source, 13), "end", colour),
        svg.label(716, y, "no answer" if all(map(math.isnan, interval)) else text, "end"),
    ]
    if not math.isnan(low) and not math.isnan(high):
        parts.append(svg.line((place(low), y), (place(high), y), colour=colour, width=1.4))
    if 0 < estimate < math.inf:
        parts.append(svg.marker(place(estimate), y, series))
    if any(value <= 0 for value in interval):
        parts.append(svg.arrowhead(x.start - 2, y, 180, colour))
    if math.inf in interval:
        parts.append(svg.arrowhead(x.end + 2, y, 0, colour))
    return parts
