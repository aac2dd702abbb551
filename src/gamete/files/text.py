"""A file as bytes and as text, and errors that point into it."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chardet

from gamete.core import checks
from gamete.core.errors import InputError

MAX_BYTES = 500_000_000
_BLOCK = 1 << 18
_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# One code page only: among several, a short file's lone é is often taken for another letter.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


@dataclass(frozen=True)
class TextFile:
    """A file's text, whose lines end with "\\n"."""

    path: Path
    text: str

    @classmethod
    def decode(cls, path: Path, data: bytes, encoding: str | None = None) -> "TextFile":
        name = encoding or _detected(data)
        if name is None:
            raise InputError.at(path, None, "is not plain text: unpack it, or save it as CSV")
        try:
            text = io.TextIOWrapper(io.BytesIO(data), name).read().removeprefix("\ufeff")
        except (LookupError, UnicodeError):
            cause = f"cannot be read with the encoding {checks.shown(name)}"
            cure = "save it as UTF-8, or name its own, as in --encoding cp1250"
            raise InputError.at(path, None, f"{cause}: {cure}") from None
        if not text or text.isspace():
            raise InputError.at(path, 1, "the file is empty")
        return cls(path, text)

    @property
    def suffix(self) -> str:
        """That of the file's name in lower case, before one such as .gz."""
        name = Path(self.path.name.lower())
        return (Path(name.stem) if name.suffix in _UNPACKERS else name).suffix

    def line_at(self, offset: int) -> int:
        """The number of the line that holds a character, counted from 1."""
        return self.text.count("\n", 0, offset) + 1

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError.at(self.path, line, cause)


def _detected(data: bytes) -> str | None:
    return chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)["encoding"]


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if its name ends in .gz, .bz2 or .xz."""
    data = io.BytesIO()
    try:
        with _UNPACKERS.get(path.suffix.lower(), open)(path, "rb") as file:
            too_big = path.stat().st_size > MAX_BYTES
            # One read of the whole limit would reserve that much memory for any file.
            while not too_big and (block := file.read(_BLOCK)):
                data.write(block)
                too_big = data.tell() > MAX_BYTES
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError.at(path, None, f"cannot be read: {cause}") from None
    if too_big:
        raise InputError.at(path, None, f"is over the limit of {MAX_BYTES // 10**6} MB")
    return data.getvalue()
