"""The R statements that give one column its meaning: missing codes, numbers, levels or ids.

A statement is written only where the file's cells call for it. R does the converting, from the
cells as its own reader gave them. No id and no measurement is ever written into a statement.
"""

import re
import unicodedata
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from concordant.runners.r.syntax import r_call, r_key, r_string, r_value
from concordant.study import text, values
from concordant.study.table import RawTable, Text
from concordant.study.wording import meaning_of, normalised

_CASE_WORDS = ("true", "yes", "case")


class Column:
    """One column of `data`. The table holds only the choices that apply to it."""

    def __init__(self, table: RawTable, name: str) -> None:
        assert table.layout is not None
        self.table, self.name, self.layout = table, name, table.layout
        self.code = f"data${r_key(name)}"
        self.values = table.columns[name]
        self.labelled = isinstance(self.values, Text) and self.values.codes is not None
        self.declares_levels = isinstance(self.values, Text) and bool(self.values.levels)

    @property
    def is_empty(self) -> bool:
        if isinstance(self.values, Text):
            return not self._has(r"\S")
        return bool(np.isnan(self.values).all())

    def as_it_stands(self, typed: bool) -> list[str]:
        """Read a column that has no role. In a `typed` file, text stays text."""
        if self.declares_levels and self.layout.format == "parquet":
            present = {*self._spellings} - {*self._missing_words, ""}
            declared = [each for each in self._declared if each in present]
            return [*self._as_text(), self._in_order(declared, present)]
        if self.declares_levels:
            return self._as_declared() + self._tidy(f"levels({self.code})", None)
        if values.is_logical(self.table, self.name) and not self.is_empty:
            return self.as_predictor(numbers=False)
        is_text = isinstance(self.values, Text) and not self.labelled
        if is_text and (typed or not self._holds_numbers or self._has(r"^\s*[0-9]{16,}\s*$")):
            return self._as_text()
        return self.as_numbers()

    def as_predictor(self, numbers: bool) -> list[str]:
        """Read numbers, TRUE and FALSE, or levels. `numbers` settles it for a labelled column."""
        if self.labelled:
            return self.as_numbers() if numbers else self.as_factor()
        if self.declares_levels and not numbers:
            return self.as_factor()
        if values.is_logical(self.table, self.name):
            return [*self._as_text(), self._set("as.logical(toupper({}))")]
        return self.as_numbers() if self._holds_numbers else self.as_factor()

    def as_numbers(self) -> list[str]:
        lines = self._as_codes() if self.labelled else self._as_text()
        value = "as.numeric({})"
        if isinstance(self.values, Text) and not self.labelled:
            if text.is_logical(self.table, self.values):
                value = "as.numeric(as.logical(toupper({})))"
            elif self.table.decimal == "," and self._has(","):
                value = 'as.numeric(chartr(",", ".", {}))'
        elif self.name in self.layout.single and getattr(self.values, "dtype", "") == np.float64:
            value = "signif({}, 6)  # stored in single precision"
        lines.append(self._set(value))
        is_number = self.labelled or not isinstance(self.values, Text)
        if is_number and (codes := text.listed_numbers(self.table.missing or ())):
            lines.append(self._blank(codes))
        return lines

    def as_factor(self) -> list[str]:
        """Read levels in their declared order. R sorts those of plain text itself."""
        if self.declares_levels and self.layout.format not in ("text", "parquet"):
            return self._as_declared() + self._tidy(f"levels({self.code})", self._levels)
        lines, order = self._as_text(self._levels), sorted(self._levels)
        if self.declares_levels:
            declared = list(dict.fromkeys([*map(normalised, self._declared), *order]))
            return [*lines, self._in_order(declared, {*order})]
        if values.ignores_case(self.table, order):
            order.sort(key=str.lower)
        if order != sorted(self._levels):
            lines.append(f"{self.code} <- {r_call('factor', self.code, r_value(order))}")
        return lines

    def _as_declared(self) -> list[str]:
        lines = self._as_codes() if self.labelled else []
        # R would fit polynomials to an ordered factor.
        declared = "factor({}, levels({}), ordered = FALSE)"
        return [*lines, self._set("factor(haven::as_factor({}))" if self._by_haven else declared)]

    def _in_order(self, declared: list[str], present: set[str]) -> str:
        """Restore the order that R's reader has lost, by position: levels may name subjects."""
        levels = "sort(unique({}))"
        place = {each: number for number, each in enumerate(sorted(present), 1)}
        if declared != sorted(present):
            order = r_value([place.get(each, len(place) + 1) for each in declared])
            has_unused = len(declared) > len(place)
            levels = (
                f'make.unique(c({levels}, "(unused)")[{order}])'
                if has_unused
                else f"{levels}[{order}]"
            )
        return self._set(f"factor({{}}, {levels})  # in the file's order")

    @property
    def _declared(self) -> list[str]:
        assert isinstance(self.values, Text)
        return list(dict.fromkeys(filter(None, map(str.strip, self.values.levels))))

    def level(self, wanted: str) -> str | float:
        """Spell a level that the user named as R has it."""
        if values.is_logical(self.table, self.name):
            return wanted.upper()
        if self._holds_numbers and not self.declares_levels:
            return float(wanted)
        return self._level_of(wanted) or wanted

    def as_ids(self) -> list[str]:
        """Keep ids as text, so that 01 and 1 differ, and join the spellings of one id."""
        if self.labelled or not isinstance(self.values, Text):
            return self.as_numbers()
        lines = self._as_text()
        if self._has(r"[.,]0+\s*$"):
            pattern = r_string(text.whole_number_pattern(self.table))
            lines.append(self._set(f'sub({pattern}, "\\\\1", {{}})  # 7.0 is 7'))
        if self._has(r"e\+"):
            lines += [
                f"short <- grepl({r_string(text.R_ROUND_NUMBER)}, {self.code})  # 1e+05 is 100000",
                f'{self.code}[short] <- sprintf("%.0f", as.numeric({self.code}[short]))',
            ]
        ids = self._spellings if self._has(r"[^\x00-\x7f]|^\s*(?i:yes|no)\s*$") else []
        if not all(unicodedata.is_normalized("NFC", each) for each in ids):
            lines.append(self._set("utf8::utf8_normalize({})"))
        if values.ignores_case(self.table, {each.lower() for each in ids}):
            lines.append(self._set("tolower({})"))
        return lines

    def as_label(self, case: str | None) -> tuple[list[str], list[str]]:
        """Read the column, and then make it 1 for a case and 0 for a control.

        A subset is evaluated between the two. `case` is the user's value for a case.
        """
        words = [each for each in self._spellings if not re.match(text.NUMBER, each)]
        meant = (meaning_of(case),) if case else _CASE_WORDS
        if cases := sorted({each.lower() for each in words if meaning_of(each) in meant}):
            is_case = " | ".join(f"tolower({self.code}) == {r_string(each)}" for each in cases)
            return self._as_text(), [f"{self.code} <- as.numeric({is_case})"]
        if not self.labelled and not self._holds_numbers:  # no word means a case
            is_case = f"{self.code} == {r_string(case or '1')}"
            return self._as_text(), [f"{self.code} <- as.numeric({is_case})"]
        if case is None:
            return self.as_numbers(), []
        number = {"true": "1", "false": "0"}.get(case.lower(), case.replace(",", "."))
        is_case = f"{self.code} == {r_value(float(number))}"
        return self.as_numbers(), [f"{self.code} <- as.numeric({is_case})"]

    def _as_codes(self) -> list[str]:
        """Blank the missing values of a column with value labels."""
        lines = [self._set("haven::zap_missing({})")] if self.layout.format == "rds" else []
        if codes := text.listed_numbers(self.table.missing or ()):
            lines.append(self._blank(codes))
        if words := [each for each in self._missing_words if not re.match(text.NUMBER, each)]:
            lines.append(f"{self.code}[haven::as_factor({self.code}) %in% {r_value(words)}] <- NA")
        return lines

    def _as_text(self, levels: list[str] | None = None) -> list[str]:
        if not isinstance(self.values, Text):
            return []
        lines = self._as_codes() if self.labelled else []
        if self.labelled or self._by_haven:
            lines.append(self._set("as.character(haven::as_factor({}))"))
        elif self.layout.format in ("rds", "parquet"):
            lines.append(self._set("as.character({})"))
        return lines + self._tidy(self.code, levels)

    def _tidy(self, texts: str, levels: list[str] | None) -> list[str]:
        """Trim the texts, blank the missing ones, and respell those that are not in `levels`."""
        lines = []
        if self._has(r"^[\s\pZ]|[\s\pZ]$"):
            lines.append(f'{texts} <- trimws({texts}, whitespace = "[\\\\h\\\\v]")')
        absent = [each for each in self._missing_words if each not in (levels or ())]
        if absent:
            lines.append(f"{texts}[{texts} %in% {r_value(absent)}] <- NA")
        for spelling in sorted({*self._spellings} - {*levels, *absent, ""}) if levels else ():
            if level := self._level_of(spelling):
                lines.append(f"{texts}[{texts} %in% {r_string(spelling)}] <- {r_string(level)}")
        return lines

    def _level_of(self, spelling: str) -> str | None:
        same = (each for each in self._levels if meaning_of(each) == meaning_of(spelling))
        return min(same, key=lambda each: each != normalised(spelling), default=None)

    @cached_property
    def _levels(self) -> list[str]:
        assert isinstance(self.values, Text)
        return list(text.names(self.table, self.name, self.values).distinct.to_pylist())

    @property
    def _by_haven(self) -> bool:
        from_package = self.layout.format not in ("text", "workbook", "parquet", "rds")
        return self.labelled or (self.declares_levels and from_package)

    @cached_property
    def _missing_words(self) -> list[str]:
        """The codes for a missing value that occur in the column."""
        if not isinstance(self.values, Text):
            return []
        words = text.missing_words(self.table)
        if not self.layout.is_typed and not self._has(r"^[\s\pZ]+$"):
            words = tuple(filter(None, words))  # the reader has blanked the empty cells
        cells = pc.utf8_trim_whitespace(self.values.cells)
        return sorted(pc.unique(cells.filter(text.among(cells, words))).to_pylist())

    @cached_property
    def _holds_numbers(self) -> bool:
        if not isinstance(self.values, Text):
            return True
        return text.numbers(self.table, self.values) is not None

    @cached_property
    def _spellings(self) -> list[str]:
        if not isinstance(self.values, Text):
            return []
        return sorted(pc.unique(pc.utf8_trim_whitespace(self.values.cells)).drop_null().to_pylist())

    def _has(self, pattern: str) -> bool:
        return (
            isinstance(self.values, Text) and text.matches(self.values.cells, pattern).any().item()
        )

    def _set(self, value: str) -> str:
        """Assign to the column a value in which {} stands for the column."""
        return f"{self.code} <- {value.replace('{}', self.code)}"

    def _blank(self, codes: list[float]) -> str:
        return f"{self.code}[{self.code} %in% {r_value(codes)}] <- NA"
