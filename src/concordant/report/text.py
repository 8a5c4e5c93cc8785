"""Numbers, lists and other people's text, as a reader should see them."""

import math
import re
from collections.abc import Iterable, Sequence

# Controls, direction overrides, zero-width marks, surrogates and private codes. Left as they are,
# they would hide or reorder text, and XML forbids some. Joiners stay: scripts need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    "\ud800-\uf8ff\ufdd0-\ufdef\ufeff\ufff9-\ufffb\ufffe\uffff\U000e0000-\U000e007f]"
)
ABSENT = "–"


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def visible(text: str) -> str:
    return _INVISIBLE.sub(lambda match: code_point(match[0]), text)


def one_line(text: str, most: int = 400) -> str:
    line = re.sub(r"\s*[\n\t]\s*", " ", visible(text))
    return line if len(line) <= most else f"{line[: most - 1]}…"


def sentence(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!", "…")) else f"{text}."


def number(value: float | None, significant: int = 6) -> str:
    if value is None:
        return ABSENT
    return "NaN" if math.isnan(value) else f"{value:.{significant}g}"


def rounded_down(digits: float, decimals: int) -> str:
    """Down, so that 7.99 digits never reads as meeting a criterion of 8."""
    unit = 10**decimals
    return f"{math.floor(digits * unit + 1e-9) / unit:.{decimals}f}"


def digit_count(digits: float) -> str:
    return rounded_down(digits, 1) if math.isfinite(digits) else ABSENT


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def some(names: Iterable[str], most: int = 4) -> str:
    """The first few distinct names, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    shown = ", ".join(distinct[:most])
    return shown if len(distinct) <= most else f"{shown} and {len(distinct) - most:,} more"


def first_lines(lines: Sequence[str], most: int, where: str) -> list[str]:
    if len(lines) <= most:
        return list(lines)
    return [*lines[:most], f"… and {len(lines) - most:,} more: see {where}"]


def digits_to_part(limits: Iterable[float | None]) -> int:
    """Choose 4 significant digits, or as many as show two digits of the gap between limits."""
    ends = [end for end in limits if end is not None and math.isfinite(end)]
    if len(set(ends)) < 2:
        return 4
    size, gap = max(map(abs, ends)), max(ends) / 2 - min(ends) / 2
    return min(max(4, 2 + math.floor(math.log10(size)) - math.floor(math.log10(gap) + 0.3)), 15)
