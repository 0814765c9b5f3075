"""A text file's content as UTF-8, whatever it was saved in."""

import mmap
from pathlib import Path

import chardet

from nonparam.checks import InputError
from nonparam.data.files.table import Dialect

Bytes = bytes | mmap.mmap

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# One byte a character, and ASCII left alone: a wrong guess can misspell a label, but can
# neither swallow a separator nor make two labels one.
CODE_PAGES = (*(f"cp{page}" for page in range(1250, 1259)), "cp874", "iso8859-1")
BLOCK = 1 << 16


def read_utf8(path: Path, dialect: Dialect) -> tuple[Bytes, str | None]:
    """The content and, where it had to be guessed, the code page."""
    with path.open("rb") as file:
        raw = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    # Further blocks of ASCII would tell the library nothing, and cost a third of the reading.
    blocks = (raw[start : start + BLOCK] for start in range(BLOCK, len(raw), BLOCK))
    telling = b"".join([raw[:BLOCK], *(block for block in blocks if not block.isascii())])
    encoding = (
        dialect.encoding
        or chardet.detect(
            telling,
            max_bytes=len(telling),
            include_encodings=UNICODE + ((dialect.code_page,) if dialect.code_page else CODE_PAGES),
            no_match_encoding=dialect.code_page or "iso8859-1",
            compat_names=False,
        )["encoding"]
    )
    if not encoding:
        raise InputError(
            f"{path.name} is not a text file. Give delimited text, or a workbook, Parquet or ARFF "
            "file with its usual extension. Unpack an archive first."
        )
    if encoding in ("ascii", "utf-8") and not dialect.encoding:
        return raw, None
    try:
        content = str(raw, str(encoding)).removeprefix("\ufeff").encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{path.name} cannot be read as {encoding}: {error}. Set dataset.encoding to the one "
            "it was saved in, such as utf-8 or cp1252."
        ) from error
    return content, None if dialect.encoding or encoding in UNICODE else encoding
