"""The few shapes that the plots are made of."""

import math
from dataclasses import dataclass
from html import escape

WIDTH = 720
INK, GRID, MUTED, LIMIT = "#1c2430", "#dde1e6", "#566070", "#a3231b"
BAND = "#f4f6f8"
# Series differ in shape as well as in colour.
COLOURS = ("#0b5cad", "#b35900", "#00795c", "#8a3f9e", "#4d4d4d", "#946f00")
_SHAPES = (
    "M-3.6,0a3.6,3.6 0 1,0 7.2,0a3.6,3.6 0 1,0 -7.2,0z",
    "M-3.2,-3.2h6.4v6.4h-6.4z",
    "M0,-4.2l4,7.4h-8z",
    "M0,-4.4l4.4,4.4l-4.4,4.4l-4.4,-4.4z",
    "M0,4.2l4,-7.4h-8z",
    "M-1.3,-4h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7z",
)


@dataclass(frozen=True)
class Scale:
    """From values to positions, held within the axis."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / ((self.high - self.low) or 1)
        return self.start + min(max(share, 0), 1) * (self.end - self.start)


def ticks(low: float, high: float, most: int = 6) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten."""
    rough = ((high - low) or 1) / most
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def picture(height: float, parts: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:.0f}" '
        f'font-family="Libertinus Serif" font-size="12" fill="{INK}">{"".join(parts)}</svg>'
    )


def label(x: float, y: float, text: str, anchor: str = "start", colour: str = INK) -> str:
    """`y` is the middle of the text."""
    return (
        f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" fill="{colour}">'
        f"{escape(text, quote=False)}</text>"
    )


def line(
    *points: tuple[float, float], colour: str = GRID, width: float = 1, dashed: bool = False
) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    dashes = ' stroke-dasharray="5 3"' if dashed else ""
    return (
        f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{dashes}/>'
    )


def area(*points: tuple[float, float], colour: str) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polygon points="{path}" fill="{colour}" fill-opacity="0.15"/>'


def box(x: float, y: float, width: float, height: float, fill: str, edge: str = "none") -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" rx="3" '
        f'fill="{fill}" stroke="{edge}"/>'
    )


def series_colour(series: int) -> str:
    return COLOURS[series % len(COLOURS)]


def marker(x: float, y: float, series: int) -> str:
    shape = _SHAPES[(series + series // len(COLOURS)) % len(_SHAPES)]
    return (
        f'<path transform="translate({x:.1f},{y:.1f})" d="{shape}" fill="{series_colour(series)}"/>'
    )


def arrowhead(x: float, y: float, degrees: float, colour: str) -> str:
    """Its tip is at (x, y), and at 0 degrees it points right."""
    place = f"translate({x:.1f},{y:.1f}) rotate({degrees:.0f})"
    return f'<path transform="{place}" d="M0,0l-7,-3.2v6.4z" fill="{colour}"/>'
