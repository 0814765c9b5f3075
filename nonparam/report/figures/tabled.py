"""Figures that need only the results table."""

import pandas as pd

from nonparam.report.draw import sweeps
from nonparam.report.run import NotApplicable, Run, is_seed
from nonparam.report.sheet import Picture, Sheet
from nonparam.report.table import point_names

MAX_DATA_SETS = 12  # beyond these, making each again to ask for its truth is not worth a line


def sweep(run: Run) -> Picture:
    """The estimate and its interval against what was swept."""
    rows = run.having("estimate", "a row with an estimate")
    if len(rows) == 1 and "diff" in rows and rows["diff"].notna().all():
        raise NotApplicable("more than one row; the difference figure shows this comparison")
    parts = panels(run, rows)
    sheet = Sheet(len(parts), columns=2)
    for ax, (part, x) in zip(sheet.axes, parts, strict=True):
        sweeps.sweep(ax, part, x, swept=run.swept, floor=floor(run, part))
    caption = f"The {sweeps.measure_name(rows)} of each point of the run."
    return sheet.finish(caption, _left_out(run, rows))


def difference(run: Run) -> Picture:
    """Learner minus baseline, with its interval."""
    rows = run.having("diff", "a baseline")
    parts = panels(run, rows)
    sheet = Sheet(len(parts), columns=2)
    for ax, (part, x) in zip(sheet.axes, parts, strict=True):
        sweeps.difference(ax, part, x, swept=run.swept)
    caption = "Learner minus baseline. An interval that holds zero shows no difference."
    if len(rows) > 1:
        caption += " Each interval stands alone; the verdicts allow for the number of comparisons."
    return sheet.finish(caption, _left_out(run, rows))


def size(run: Run) -> Picture:
    """How many prototypes condensed NN keeps."""
    need = "two or more rows of learner=cnn"
    rows = run.having("n_stored", need)
    if len(rows) < 2:
        raise NotApplicable(need)
    sheet = Sheet()
    sweeps.trace(sheet.axes[0], rows, sweeps.Quantity("n_stored"), "rows stored", swept=run.swept)
    return sheet.finish("How many training rows are kept as prototypes.")


def panels(run: Run, rows: pd.DataFrame) -> list[tuple[pd.DataFrame, str | None]]:
    """The rows and the x axis of each panel: measures do not share one, nor do k and h."""
    parts: list[tuple[pd.DataFrame, str | None]] = []
    for _, part in rows.groupby("measure", sort=False):
        axes = [axis for axis in ("k", "h") if sweeps.swept_number(part, [axis])]
        parts += [(sweeps.on_axis(part, x), x) for x in axes] if len(axes) > 1 else [(part, None)]
    return parts


def floor(run: Run, rows: pd.DataFrame) -> float | None:
    """The least loss that any learner can expect, where all rows share one that is known."""
    name = {"error": "bayes_error", "mse": "noise_variance"}.get(rows["measure"].iloc[0])
    keys = [key for key in run.keys if key.startswith("dataset") and not is_seed(key)]
    firsts = pd.Series(point_names(rows, keys), rows.index).drop_duplicates().index
    if name is None or len(firsts) > MAX_DATA_SETS:
        return None
    floors = [getattr(run.experiment_of(at)[0].dataset.truth, name, None) for at in firsts]
    return floors[0] if len(set(floors)) == 1 else None


def _left_out(run: Run, rows: pd.DataFrame) -> str:
    count = len(run.results) - len(rows)
    return (
        f"Not drawn: {count:,} of {len(run.results):,} rows, failed or without a finite value."
        if count
        else ""
    )
