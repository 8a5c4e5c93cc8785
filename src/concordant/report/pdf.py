"""report.pdf: PDF/A, typeset offline. Text reaches Typst as data, never as source."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import is_dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import typst

from concordant.report.model import Block, Document, Paragraph, Table
from concordant.report.text import code_point, visible

TEMPLATE = Path(__file__).parent / "templates" / "report.typ"
_PROBE = b"#set document(date: datetime(year: 2000, month: 1, day: 1))\n#sys.inputs.text"


def render(document: Document, *, system_fonts: bool = True) -> bytes:
    """A character that no font has is spelt as its code point, and the PDF says so."""
    fonts = typst.Fonts(include_system_fonts=system_fonts)
    sections = [replace(s, blocks=[*_on_paper(s.blocks)]) for s in document.sections]
    text = _json(replace(document, sections=sections))
    characters = sorted(set(re.findall(r"[^\x00-\x7f]", text)))
    missing = _without_glyph(characters, fonts)
    started = datetime.fromisoformat(document.started).astimezone(UTC)

    def spelling(spelt: list[str]) -> bytes:
        inputs = {
            "document": text.translate({ord(c): code_point(c) for c in spelt}),
            "substituted": "yes" if spelt else "",
        }
        return _typeset(TEMPLATE.read_bytes(), inputs, fonts, started)

    # A letter and its marks need one font that has them all, which each alone does not show.
    marks = [c for c in characters if unicodedata.category(c) in ("Mn", "Mc", "Me", "Cf")]
    for spelt in (missing, missing + marks):
        with suppress(typst.TypstError):
            return spelling(spelt)
    return spelling(characters)


def _on_paper(blocks: list[Block]) -> Iterator[Block]:
    """Cut short the tables that are for looking things up, and say where they are whole."""
    for block in blocks:
        most = block.printed_rows if isinstance(block, Table) else None
        if most is None or not isinstance(block, Table) or len(block.rows) <= most:
            yield block
            continue
        if most:
            yield replace(block, rows=block.rows[:most])
        yield Paragraph(f"report.html shows {block.folded.removeprefix('Show ')}.", "small")


def _json(data: object) -> str:
    def cleaned(node: object) -> object:
        if is_dataclass(node):  # Only the page opens a cell's checks.
            return {key: cleaned(value) for key, value in vars(node).items() if key != "checks"}
        if isinstance(node, list | tuple):
            return list(map(cleaned, node))
        return visible(node) if isinstance(node, str) else node

    return json.dumps(cleaned(data), ensure_ascii=False)


def _without_glyph(characters: list[str], fonts: typst.Fonts) -> list[str]:
    """PDF/A forbids a missing glyph, so Typst's refusals find them, by halving."""
    try:
        _typeset(_PROBE, {"text": " ".join(characters)}, fonts, None)
    except typst.TypstError:
        if len(characters) <= 1:
            return characters
        half = len(characters) // 2
        return _without_glyph(characters[:half], fonts) + _without_glyph(characters[half:], fonts)
    return []


def _typeset(
    source: bytes, inputs: dict[str, str], fonts: typst.Fonts, date: datetime | None
) -> bytes:
    compiler = typst.Compiler(source, font_paths=fonts, ignore_system_fonts=True, sys_inputs=inputs)
    content = compiler.compile(pdf_standards=["a-2u"], timestamp=date, pdf_tags=False)
    assert isinstance(content, bytes)
    return content
