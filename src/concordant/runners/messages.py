"""Make other people's error messages and warnings safe to publish."""

import re
from typing import Any

MAX_CHARACTERS = 200
MAX_PUBLIC_CHARACTERS = 10_000
# It errs towards removing too much. That of audit/redact.py also reads our own sentences.
_FOLDERS = re.compile(r"""(?<![\w/.)])(?:[A-Za-z]:|~)?[/\\](?=\S)[^'"\n:,;]*[/\\]""")
# A library's file keeps its place in the package, and any other only its name.
_FRAME_FOLDERS = re.compile(r'(File ")(?:[^"\n]*-packages/|[^"\n]*/)')
_NUMBERS = re.compile(r"(?<!\w)[-+]?\.?\d[\d.]*(?:e[-+]?\d+)?(?:[\s,]+[-+]?\d[\d.e+-]*)*")


def publishable(message: str, data: Any = None) -> str:
    """Remove folders, and whatever may be a subject's: every number, and a frame's texts."""
    text = message[: 20 * MAX_CHARACTERS]
    if hasattr(data, "select_dtypes"):
        columns = data.select_dtypes(exclude=["number", "bool"])
        cells = (str(cell) for _, column in columns.items() for cell in column.dropna().unique())
        for cell in sorted({cell for cell in cells if cell and cell in text}, key=len)[::-1]:
            text = re.sub(rf"(?<!\w){re.escape(cell)}(?!\w)", "#", text)
    text = _NUMBERS.sub("#", " ".join(_FOLDERS.sub("", text).split()))
    text = "".join(character for character in text if character.isprintable())
    return text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]}…"


def in_full(message: str) -> str:
    """Remove only the folders, from a message or a traceback about public data."""
    half = MAX_PUBLIC_CHARACTERS // 2
    text = message if len(message) <= 2 * half else f"{message[:half]}\n…\n{message[-half:]}"
    text = _FOLDERS.sub("", _FRAME_FOLDERS.sub(r"\1", text))
    return "".join(each for each in text if each.isprintable() or each == "\n").rstrip()
