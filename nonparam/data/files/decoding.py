"""From bytes to text."""

from pathlib import Path

import chardet

from nonparam.checks import InputError
from nonparam.data.files.table import Dialect

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# One byte a character, and ASCII left alone: a wrong guess can misspell a label, but can
# neither swallow a separator nor make two labels one.
CODE_PAGES = (*(f"cp{page}" for page in range(1250, 1259)), "cp874", "iso8859-1")


def read_text(path: Path, dialect: Dialect) -> tuple[str, str | None]:
    """The file's text and, where it had to be guessed, its code page."""
    raw = path.read_bytes()
    encoding = (
        dialect.encoding
        or chardet.detect(
            raw,
            max_bytes=len(raw) + 1,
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
    try:
        text = raw.decode(str(encoding)).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{path.name} cannot be read as {encoding}: {error}. Set dataset.encoding to the one "
            "it was saved in, such as utf-8 or cp1252."
        ) from error
    return text, None if dialect.encoding or encoding in UNICODE else encoding
