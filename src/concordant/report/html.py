"""report.html: one file that needs no network."""

import base64
import hashlib
from pathlib import Path

import jinja2
from markupsafe import Markup

from concordant.report.all_checks import MENUS, AllChecks
from concordant.report.model import Document
from concordant.report.text import visible

TEMPLATES = Path(__file__).parent / "templates"


def render(document: Document, checks: AllChecks) -> bytes:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page, style, script = (
        (TEMPLATES / f"report.{suffix}").read_text("utf-8") for suffix in ("html", "css", "js")
    )
    text = environment.from_string(page).render(
        document=document,
        style=Markup(style),
        script=Markup(script),
        # The page's policy lets this one script run, and no other.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        checks=checks,
        menus=MENUS,
    )
    return visible(text).encode()
