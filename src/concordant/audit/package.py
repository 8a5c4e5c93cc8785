"""Reading a result folder, or a zip of one, as plain bytes. Nothing is unpacked or run."""

import hashlib
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from concordant.audit import manifest
from concordant.errors import InputError

MAX_FILE_BYTES = 2**30  # read into memory; data files are only streamed


@dataclass(frozen=True)
class Package:
    files: dict[str, Callable[[], Any]]  # each opens its file as bytes
    irregular: list[str]  # links, devices, and zip entries that repeat a name or lie outside

    def read(self, name: str) -> bytes:
        with self.files[name]() as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"{name} is over the limit of {MAX_FILE_BYTES:,} bytes")
        return content

    def digest(self, name: str) -> str:
        with self.files[name]() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def read_unchanged(self, name: str) -> bytes:
        """Read a file. Raises ValueError unless it is the one that the manifest lists."""
        content, listed = self.read(name), manifest.parse(self.read(manifest.MANIFEST))
        if listed.get(name) != hashlib.sha256(content).hexdigest():
            raise ValueError(f"its {name} was changed after it was published")
        return content


@contextmanager
def open_package(path: Path) -> Iterator[Package]:
    try:
        if path.is_dir():
            yield _of_folder(path)
        elif path.is_file() and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                yield _of_archive(archive)
        else:
            cause = "is neither a result folder nor a zip of one"
            raise InputError(f"'{path}' {cause if path.exists() else 'does not exist'}")
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise InputError(f"cannot read '{path}': {error}") from None


def _of_folder(folder: Path) -> Package:
    package = Package({}, [])
    for name, path in manifest.entries(folder):
        if manifest.is_plain_file(path):
            package.files[name] = partial(path.open, "rb")
        else:
            package.irregular.append(name)
    return package


def _of_archive(archive: zipfile.ZipFile) -> Package:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir()
        and not member.filename.startswith("__MACOSX/")
        and _base(member.filename) != manifest.FINDER_FILE
    ]
    if any(member.flag_bits & 1 for member in members):
        raise InputError("the zip is encrypted; unpack it first")
    anchors = [m.filename for m in members if _base(m.filename) == manifest.MANIFEST] or [
        m.filename for m in members if _base(m.filename) == manifest.EVIDENCE
    ]
    anchor = min(anchors, key=len, default="")
    root = anchor.removesuffix(_base(anchor))
    package = Package({}, [])
    for member in members:
        name = member.filename.removeprefix(root)
        if member.filename.startswith(root) and name not in package.files:
            package.files[name] = partial(archive.open, member)
        else:
            package.irregular.append(member.filename)
    return package


def _base(name: str) -> str:
    return name.rpartition("/")[2]
