"""Redraw every picture of docs/gallery.md by running what the page shows.

    python docs/redraw_gallery.py [FOLDER]

A picture is a figure of the command above it (`NAME-FIGURE.png`), or the `fig` that the Python
block above it leaves. FOLDER, by default docs/gallery, receives the pictures.
"""

import re
import shlex
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import matplotlib
from PIL import Image

from nonparam.app.cli import main as run_command

PAGE = Path(__file__).with_name("gallery.md")
STEP = re.compile(
    r"^python run\.py (?P<command>[^\n]+)"
    r"|^```python\n(?P<code>.*?)^```"
    r"|\]\(gallery/(?P<picture>[\w-]+)\.png\)",
    re.MULTILINE | re.DOTALL,
)


def redraw(page: str, folder: Path) -> None:
    """Run the commands and Python blocks of `page` in order, and save each picture it links."""
    matplotlib.use("agg")
    names: dict = {}
    run = None
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        for step in STEP.finditer(page):
            if step["command"]:
                run = Path(mkdtemp(dir=scratch))
                if run_command([*shlex.split(step["command"]), f"out={run}"]):
                    sys.exit(f"This command failed: {step[0]}")
            elif step["code"]:
                run = None
                exec(step["code"], names)
            elif run:
                figure = step["picture"].rpartition("-")[2]
                save_small(run / "figures" / f"{figure}.png", folder / f"{step['picture']}.png")
            else:
                names["fig"].savefig(png := BytesIO(), dpi=100)
                save_small(png, folder / f"{step['picture']}.png")


def save_small(source: Path | BytesIO, target: Path) -> None:
    """A palette of 256 colours looks the same, and takes a third of the bytes."""
    with Image.open(source) as picture:
        small = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    small.save(target, optimize=True)


if __name__ == "__main__":
    home = Path(sys.argv[1]) if len(sys.argv) > 1 else PAGE.with_suffix("")
    redraw(PAGE.read_text(encoding="utf-8"), home)
