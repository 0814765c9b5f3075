"""All that the terminal shows. Users' text is printed as text: no markup, no control codes."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS_SHOWN = 100
_QUIET_SECONDS = 2.0  # short work shows no progress
_LOG_SECONDS = 15.0  # between lines of progress, where there is no terminal to redraw
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_parting_line: list[str] = []


def _harmless(text: str) -> str:
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str, *, aside: bool = False) -> None:
    """Print a line; an `aside` goes to standard error."""
    stream = sys.stderr if aside else sys.stdout
    encoding = stream.encoding or "utf-8"
    shown = _harmless(text).encode(encoding, "backslashreplace").decode(encoding)
    print(shown, file=stream, flush=True)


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


class Progress:
    """How far the jobs are: a bar on a terminal, a line now and then in a log."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._started = time.monotonic()
        self._next_line = self._started + _QUIET_SECONDS
        self._bar: Any = None

    def __call__(self, done: float) -> None:
        """`done` counts jobs, and may hold a part of one."""
        now = time.monotonic()
        if now < self._next_line or done >= self._total:
            return
        if not sys.stderr.isatty():
            self._next_line = now + _LOG_SECONDS
            say(f"{done / self._total:.0%} done after {now - self._started:.0f} s", aside=True)
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress as Bar

            self._bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._task = self._bar.add_task("Running", total=self._total)
            self._bar.start()
        self._bar.update(self._task, completed=done)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


@contextmanager
def announce_compiling() -> Iterator[None]:
    """Say so, once, if numba finds no cached code and has to compile."""
    from numba.core import event

    class Listener(event.Listener):
        said = False

        def on_start(self, _: Any) -> None:
            if not self.said:
                self.said = True
                say("Compiling for this machine; later runs start at once.", aside=True)

        def on_end(self, _: Any) -> None:
            """Nothing to add."""

    with event.install_listener("numba:compile", Listener()):
        yield
