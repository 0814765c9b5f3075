"""Measure speed and memory, and rewrite the tables of docs/speed.md. Run it on a quiet machine."""

import argparse
import os
import sys

# They tie NumPy to slow kernels, and must go before it is imported.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

import pandas as pd  # noqa: E402

from benchmarks import commands, growth, indexes, page, races, side_by_side, wide  # noqa: E402
from nonparam.search.lanes import AVX512  # noqa: E402

disagreements = []


def race_all(entries):
    results = [side_by_side.run(race) for race in entries]
    disagreements.extend(result["work"] for result in results if not result["agree"])
    return results


def targets():
    results = race_all(races.TARGETS)
    if AVX512:
        rows = [
            {
                "Work": race.name,
                "Ratio": f"{page.figures(result['theirs'] / side_by_side.with_avx2(race))}×",
            }
            for race, result in zip(races.TARGETS, results, strict=True)
            if race.ours is races.our_search
        ]
        page.write("avx2", rows)
    results += commands.against_a_plain_script()
    page.write("targets", map(page.race_row, results))
    page.draw([result for result in results if result["target"]])


def neighbouring():
    page.write("neighbouring", map(page.race_row, race_all(races.NEIGHBOURING)))


def growing():
    page.write("rows", growth.with_rows())
    page.write("ties", growth.with_ties())
    page.write("cores", growth.with_cores(races.TARGETS[i] for i in (0, 1, 4, 9, 15, 19)))
    page.write("limits", [*commands.start_up(), *growth.with_jobs()])


def files():
    page.write("files", growth.files())


def index_choice():
    page.write("indexes", indexes.choices())


def python_calls():
    list(wide.shapes(sizes=(100, 5_000)))  # compiles
    page.write("small calls", wide.small_calls())
    page.write("forms", wide.forms())
    times = pd.DataFrame(wide.shapes())
    worst = times.groupby(["learner", "d", "rows"]).seconds.max()
    cells = worst.map(page.duration).reset_index()
    cells["seconds"] += cells.rows.map({100_000: " (100k)"}).fillna("")
    table = cells.groupby(["learner", "d"]).seconds.agg(" / ".join).unstack().add_prefix("d=")
    page.write("shapes", table.rename(index=lambda name: f"`{name}`").reset_index())


def command_line():
    page.write("commands", commands.every_choice())


PARTS = {
    "targets": targets,
    "neighbouring": neighbouring,
    "growth": growing,
    "files": files,
    "indexes": index_choice,
    "python": python_calls,
    "commands": command_line,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default"
    )
    names = parser.parse_args().parts or PARTS
    if unknown := set(names) - set(PARTS):
        parser.error(f"{', '.join(unknown)} is no part. Choose from: {', '.join(PARTS)}.")
    for name in names:
        PARTS[name]()
    sys.exit(f"The answers disagree in: {'; '.join(disagreements)}" if disagreements else 0)
