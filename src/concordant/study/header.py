"""Find a file's header, and the wanted columns in the header of a file or a frame."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from concordant.errors import InputError, unknown
from concordant.study.vocabulary import CONSTANTS
from concordant.study.wording import listing, normalised

MAX_HEADER_ROW = 50  # how far down the header is looked for
_MAX_SUGGESTION_CHARACTERS = 100


@dataclass(frozen=True)
class Wanted:
    """The columns to read. The `optional` ones need not be there."""

    needed: Sequence[str]
    optional: Sequence[str] = ()
    everything: bool = False  # read every column, under its own name; `names` only find the header

    @property
    def names(self) -> list[str]:
        return [*self.needed, *self.optional]

    def locate(self, header: Sequence[str]) -> dict[str, int]:
        """Find the position of each name in the header, whatever spaces surround it there.

        A name that is not there is found in another letter case, if only one column matches and
        no other name has taken that column.
        """
        found = [normalised(name) for name in header]
        if self.everything:
            return _distinct_names(found)
        taken = {normalised(name) for name in self.names}
        positions = {}
        for name in dict.fromkeys(self.names):
            matches = [at for at, each in enumerate(found) if each == normalised(name)]
            if len(matches) > 1:
                raise InputError(f"more than one column is named '{name}'")
            if not matches and (name in self.needed or name not in CONSTANTS):
                alike = [at for at, each in enumerate(found) if _folded(each) == _folded(name)]
                if len(alike) > 1:
                    choices = listing(found[at] for at in alike)
                    raise InputError(f"'{name}' could be any of the columns {choices}")
                matches = [at for at in alike if found[at] not in taken]
            if matches:
                positions[name] = matches[0]
                taken.add(found[matches[0]])
            elif name in self.needed:
                raise unknown_column(name, found)
        return positions

    def keys_in(self, frame: Any) -> dict[str, Any]:
        """Find the key under which a DataFrame or a dict holds each name."""
        if all(name in frame for name in self.names):
            return {name: name for name in self.names}
        keys = list(frame.keys())
        return {name: keys[at] for name, at in self.locate([str(key) for key in keys]).items()}


@dataclass(frozen=True)
class Header:
    """The header of a sheet or text file."""

    names: Sequence[str]
    skip: int  # rows above it, or above the data if the file has no header
    found: int  # how many of the wanted names it holds
    in_file: bool = True

    @property
    def rows_above_data(self) -> int:
        return self.skip + self.in_file

    @property
    def rank(self) -> tuple[int, int]:
        """Higher for the likelier header, among several sheets or ways to split a file."""
        return self.found * self.in_file, self.found


def find_header(rows: Sequence[Sequence[str]], wanted: Wanted, chosen: int | None) -> Header:
    """Find the first row that holds the most of the wanted names, unless one is `chosen`.

    There is no header if row 0 is chosen, or if the names are V1, V2... and no row holds any.
    """
    filled = [[_folded(cell) for cell in row if cell.strip()] for row in rows]
    if not any(filled):
        raise InputError("it is empty")
    if chosen is not None and chosen > len(rows):
        raise InputError(f"--header-row is {chosen}, and it has only {len(rows)} rows")
    names = {_folded(name) for name in wanted.names}
    found = [len(names.intersection(cells)) for cells in filled]
    if chosen or (chosen is None and any(found)):
        at = chosen - 1 if chosen else found.index(max(found))
        return Header(rows[at], at, found[at])
    # With no name to go by, a title is a row that is at most half full.
    most = max(map(len, filled))
    at = next(at for at, cells in enumerate(filled) if 2 * len(cells) > most)
    numbered = [re.fullmatch("v[0-9]+", _folded(name)) for name in wanted.needed or wanted.names]
    if chosen is None and not (numbered and all(numbered)):
        return Header(rows[at], at, 0)
    # A row of data may be half empty, so only a single cell above the others is a title here.
    at = next(at for at, cells in enumerate(filled) if len(cells) >= min(most, 2))
    made_up = [f"V{number + 1}" for number in range(len(rows[at]))]
    return Header(made_up, at, len(names.intersection(map(_folded, made_up))), in_file=False)


def require_names(header: Header, chosen: int | None) -> None:
    """Refuse to take a row of numbers for the header, unless the user chose it."""
    cells = [cell.strip() for cell in header.names if cell.strip()]
    numbers = sum(bool(re.fullmatch(r"[-+]?[0-9.,]+", cell)) for cell in cells)
    if chosen is None and not header.found and 2 * numbers >= len(cells):
        raise InputError(
            f"row {header.skip + 1} holds {listing(cells)}, which look like data; if there is no "
            "header, give --header-row 0 and call the columns V1, V2 and so on, and otherwise "
            "give the header's row"
        )


def spellings(header: Sequence[str], positions: dict[str, int]) -> dict[str, str]:
    """Give each located name as the header spells it."""
    return {name: header[at] for name, at in positions.items()}


def unknown_column(name: str, header: Iterable[object]) -> InputError:
    """Make the error for a name that is not in the header."""
    names = [str(each)[:_MAX_SUGGESTION_CHARACTERS] for each in header if each != ""]
    return InputError(unknown("column", name, names))


def _distinct_names(header: Sequence[str]) -> dict[str, int]:
    """Name every column. The third is V3 if it has no name, and a second `x` is `x.1`."""
    positions: dict[str, int] = {}
    given = set(header)
    for at, name in enumerate(header):
        if not name or name in positions:
            stem = name or f"V{at + 1}"
            choices = (f"{stem}.{number}" if number else stem for number in count())
            name = next(each for each in choices if each not in given and each not in positions)
        positions[name] = at
    return positions


def _folded(name: str) -> str:
    return normalised(name).casefold()
