"""Measure speed and memory. Run it on a quiet machine.

The parts `peers` and `growth` rewrite the tables of docs/speed.md. The others write to
outputs/benchmarks.md.
"""

import argparse
import os
import sys
import traceback

# They tie the peers' NumPy to slow kernels or one core, and must go before it is imported.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS"):
    os.environ.pop(variable, None)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode

import pandas as pd  # noqa: E402

from benchmarks import (  # noqa: E402
    catalogue,
    commands,
    growth,
    indexes,
    page,
    races,
    side_by_side,
    tasks,
    wide,
)
from nonparam.search.lanes import AVX512  # noqa: E402

RACE_TABLES = {"peers": catalogue.TARGETS, "neighbouring": catalogue.NEIGHBOURING}


def run_races(table, words, dry):
    """Run a table's races that hold any of the words, writing each at once. Returns the faults."""
    entries, faults, rows = RACE_TABLES[table], [], []
    for race in entries:
        if words and not any(word.lower() in race.name.lower() for word in words):
            continue
        try:
            outcome = side_by_side.run(race)
        except Exception:  # the other rows are still worth their minutes
            traceback.print_exc()
            faults.append(f"{race.name}: it failed")
            continue
        faults += [f"{race.name}: it disagrees with {peer}" for peer in outcome.disagreeing]
        rows.append(page.race_row(outcome))
        if not dry:
            caption = "Shapes without a target, each beside its fastest peer."
            page.update(table, rows[-1:], [race.name for race in entries], caption)
            caption = "Every contestant's time, and the peak memory that its call adds."
            page.update("contestants", page.contestant_rows(outcome), catalogue.RACES, caption)
    if rows:
        print(page.markdown(rows))
    return faults


def growing():
    yield "growth", "", growth.with_rows()


def limits():
    caption = "Ties should cost at most 3 times what untied rows do: 10-NN, 100k rows, 20k queries."
    yield "ties", caption, growth.with_ties()
    yield "cores", "One core's time over that of two.", growth.with_cores(races.ON_MORE_CORES)
    yield "limits", "Starting up, and long sweeps.", [*commands.start_up(), *growth.with_jobs()]


def avx2():
    searches = [race for race in races.TARGETS if race.ours is races.our_search and AVX512]
    rows = [{"Work": r.name, "Time": page.duration(side_by_side.with_avx2(r))} for r in searches]
    if rows:
        yield "avx2", "Our search when it is compiled without AVX-512.", rows


def files():
    caption = (
        "Tables of 20 columns. A CSV should take at most 1.5 times pandas' time, and ten times the "
        "rows at most 12 times the time and memory."
    )
    yield "files", caption, growth.files()


def index_choice():
    caption = "The time of `index=auto` over that of the better exact index; at most 1.3 is good."
    yield "indexes", caption, indexes.choices()


def python_calls():
    list(wide.shapes(sizes=(100, 5_000)))  # compiles
    yield "small calls", "100 rows of 4 features, in milliseconds.", wide.small_calls()
    yield "forms", "10,000 rows of 3 features in other forms, in milliseconds.", wide.forms()
    worst = pd.DataFrame(wide.shapes()).groupby(["learner", "d", "rows"]).seconds.max()
    cells = worst.map(page.duration).reset_index()
    cells["seconds"] += cells.rows.map({100_000: " (100k)"}).fillna("")
    table = cells.groupby(["learner", "d"]).seconds.agg(" / ".join).unstack().add_prefix("d=")
    caption = (
        "Fit nine tenths of 100 / 10,000 / 1,000,000 rows and answer the rest: the worst of five "
        "shapes. Where the cost is quadratic the largest size is smaller or left out."
    )
    yield "shapes", caption, table.rename(index=lambda name: f"`{name}`").reset_index()


def command_line():
    yield "commands", "Each choice through the command line, in seconds.", commands.every_choice()


def users_tasks():
    caption = "Seconds by command / through Python, and the command's peak memory at the most rows."
    yield "tasks", caption, tasks.on_a_file()


def workflows():
    yield "several files", "Seconds by command / through Python.", tasks.on_several_files()
    yield "curves", "Seconds for the fit / for the call, at 200 points.", tasks.curves()


# Each yields tables as (name, caption, rows).
PARTS = {
    "growth": growing,
    "limits": limits,
    "avx2": avx2,
    "files": files,
    "indexes": index_choice,
    "python": python_calls,
    "commands": command_line,
    "tasks": users_tasks,
    "workflows": workflows,
}


def main():
    known = [*RACE_TABLES, *PARTS]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(known)}; all by default"
    )
    parser.add_argument(
        "--only", nargs="+", metavar="TEXT", help="run only the races whose names hold such a text"
    )
    parser.add_argument("--dry", action="store_true", help="print the tables, but write no file")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - set(known):
        parser.error(f"{', '.join(unknown)} is no part. Choose from: {', '.join(known)}.")
    for text in asked.only or ():
        if not any(text.lower() in name.lower() for name in catalogue.RACES):
            parser.error(f"No race has {text!r} in its name:\n" + "\n".join(catalogue.RACES))
    faults = []
    for part in asked.parts or (RACE_TABLES if asked.only else known):
        if part in RACE_TABLES:
            faults += run_races(part, asked.only, asked.dry)
            continue
        for name, caption, rows in PARTS[part]():
            table = pd.DataFrame(rows)
            print(page.markdown(table), flush=True)
            if not asked.dry:
                page.write(name, table, caption)
    return "\n".join(faults) or 0


if __name__ == "__main__":
    sys.exit(main())
