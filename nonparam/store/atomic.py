"""Writing a file so that it is either whole or absent, whenever the process dies."""

import os
import uuid
from pathlib import Path

PARTIAL = ".nonparam-partial-"


def write_atomically(path: Path, content: bytes, *, sync: bool = True) -> None:
    """`sync` also holds across a power cut, at the cost of a wait for the disk."""
    partial = path.with_name(PARTIAL + uuid.uuid4().hex)
    try:
        with partial.open("wb") as file:
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
