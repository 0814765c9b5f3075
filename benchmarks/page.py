"""Writes each table of docs/speed.md between its two markers, and draws the chart."""

import re
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

PAGE = Path(__file__).parents[1] / "docs" / "speed.md"


def figures(value):
    """Three significant figures, without an exponent."""
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if pd.isna(value):
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds):
    return f"{figures(seconds)} s" if seconds >= 1 else f"{figures(seconds * 1e3)} ms"


def write(name, rows):
    table = pd.DataFrame(rows).astype(object)
    lines = [list(table), ["---"] * table.shape[1], *table.map(figures).to_numpy()]
    text = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    print(text, flush=True)
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page, found = block.subn(lambda match: match[1] + text + match[2], PAGE.read_text("utf-8"))
    if found != 1:
        raise LookupError(f"{PAGE} has no place for the table {name!r}.")
    PAGE.write_text(page, "utf-8")


def race_row(result):
    ratio, target = result["theirs"] / result["ours"], result["target"]
    row = {
        "Work": result["work"],
        "nonparam": duration(result["ours"]),
        "Fastest peer": f"{duration(result['theirs'])} ({result['peer']})",
        "Ratio": f"{figures(ratio)}×",
    }
    if target:
        row["Target"] = f"{figures(float(target))}×" + (" **missed**" if ratio < target else "")
    return row | {"MB, ours / peer's": f"{result['our_memory']:.0f} / {result['their_memory']:.0f}"}


def draw(results):
    figure = Figure(figsize=(9, 0.3 * len(results) + 1.2), layout="constrained")
    axes, places = figure.subplots(), range(len(results))
    axes.axvline(1, color="0.5", linewidth=1)
    ratios = [result["theirs"] / result["ours"] for result in results]
    axes.hlines(places, 1, ratios, color="#0072B2", linewidth=1)
    axes.plot(ratios, places, "o", color="#0072B2", label="measured")
    axes.plot(
        [r["target"] for r in results], places, "|", color="#D55E00", ms=11, mew=2, label="target"
    )
    axes.set_yticks(places, [result["work"].replace("`", "") for result in results], fontsize=8)
    axes.set(
        xscale="log", xlabel="fastest peer's time / nonparam's", ylim=(len(results) - 0.4, -0.6)
    )
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}×"))
    axes.legend(loc="upper right")
    figure.savefig(PAGE.with_name("speed.png"), dpi=100)
