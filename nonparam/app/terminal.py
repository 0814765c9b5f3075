"""All that the terminal shows. Users' text is printed as text: no markup, no control codes."""

from __future__ import annotations

import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

Progress = Callable[[float], None]  # takes the jobs done, which may hold a part of one

MOST_ROWS_SHOWN = 100
_QUIET_SECONDS = 2.0  # short work shows no progress
_REDRAW_SECONDS, _LOG_SECONDS = 0.2, 15.0
_WIPE = f"\r{' ' * 64}\r"
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_parting_line: list[str] = []


def _harmless(text: str) -> str:
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str, *, aside: bool = False) -> None:
    """Print a line; an `aside` goes to standard error."""
    stream = sys.stderr if aside else sys.stdout
    encoding = stream.encoding or "utf-8"
    shown = _harmless(text).encode(encoding, "backslashreplace").decode(encoding)
    try:
        print(_WIPE + shown if aside and stream.isatty() else shown, file=stream, flush=True)
    except BrokenPipeError:  # as under `| head`: the run is still worth finishing
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def on_stop(line: str | None) -> None:
    """Set the line that follows the reason, should the run break off."""
    _parting_line[:] = [line] if line else []


def stopped(reason: str) -> None:
    say("\n".join([reason, *_parting_line]), aside=True)


def show_table(table: pd.DataFrame) -> None:
    """Print a table of strings, never cut at the sides."""
    from rich.cells import cell_len

    rows = [list(table.columns), *table.head(MOST_ROWS_SHOWN).to_numpy().tolist()]
    rows = [[" ".join(_harmless(str(cell)).split()) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [
        "  ".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
    if len(table) > MOST_ROWS_SHOWN:
        lines.append(f"... and {len(table) - MOST_ROWS_SHOWN:,} more rows in results.csv")
    say("\n".join(["", *lines, ""]))


@contextmanager
def progress(total: int) -> Iterator[Progress]:
    """Show how far `total` jobs are: on one redrawn line, or in a log on a line now and then.

    A thread draws it, so that the clock runs even within one long fit.
    """
    started, share, over = time.monotonic(), 0.0, threading.Event()
    redraw = sys.stderr.isatty()

    def update(done: float) -> None:
        nonlocal share
        share = done / total

    def draw() -> None:
        pause = _QUIET_SECONDS
        while not over.wait(pause):
            line = f"{int(100 * share)}% done after {time.monotonic() - started:.0f} s"
            if redraw:
                line = f"{_WIPE}[{'#' * int(30 * share):<30}] {line}"
            print(line, end="" if redraw else "\n", file=sys.stderr, flush=True)
            pause = _REDRAW_SECONDS if redraw else _LOG_SECONDS
        if redraw:
            print(_WIPE, end="", file=sys.stderr, flush=True)

    drawer = threading.Thread(target=draw, daemon=True)
    drawer.start()
    try:
        yield update
    finally:
        over.set()
        drawer.join()


@contextmanager
def announce_compiling() -> Iterator[None]:
    """Say so, once, if numba finds no cached code and has to compile."""
    from numba.core import event

    class Listener(event.Listener):
        said = False

        def on_start(self, _: Any) -> None:
            if not self.said:
                self.said = True
                say("Compiling for this machine, which each method needs only once.", aside=True)

        def on_end(self, _: Any) -> None:
            """Nothing to add."""

    with event.install_listener("numba:compile", Listener()):
        yield
