"""Figures that show learners, refitted, over their data."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from nonparam.report.draw import models, scores
from nonparam.report.figures.panels import Panel, choose_panels, fit_note
from nonparam.report.run import NotApplicable, Run
from nonparam.report.sheet import Picture, Sheet
from nonparam.report.style import MAX_POINTS, add_title


def regions(run: Run) -> Picture:
    """Decision regions, with condensed NN's prototypes."""

    def draw(ax: Axes, panel: Panel) -> None:
        model, data = panel.fit(), panel.data
        fitted = data.X if panel.rows is None else data.X[panel.rows]
        # A support vector machine has `support_` too, but those rows are no prototypes.
        stored = hasattr(model.estimator, "n_stored_")
        models.regions(
            ax,
            model.answer,
            data.X,
            np.asarray(data.y),
            names=data.feature_names,
            prototypes=fitted[model.estimator.support_] if stored else None,
            resolution=140 if len(fitted) <= MAX_POINTS else 90,
        )

    panels = choose_panels(run, "classifier", "a classifier on two numeric features", (2,))
    return _sheet(panels, draw).finish("The class predicted at each place.", fit_note(panels))


def density(run: Run) -> Picture:
    """Density estimates, with the data and the truth."""

    def draw(ax: Axes, panel: Panel) -> None:
        data = panel.data
        models.density(
            ax,
            panel.fit().answer,
            data.X,
            names=data.feature_names,
            truth=getattr(data.truth, "density", None),
        )

    panels = choose_panels(run, "density", "a density on one or two numeric features")
    return _sheet(panels, draw).finish("The estimated density.", fit_note(panels))


def smoother(run: Run) -> Picture:
    """Smoothed curves, with the data and the truth."""

    def draw(ax: Axes, panel: Panel) -> None:
        data = panel.data
        models.smoother(
            ax,
            panel.fit().answer,
            data.X,
            np.asarray(data.y),
            names=data.feature_names,
            truth=getattr(data.truth, "curve", None),
            target=data.target_name or "r",
        )

    panels = choose_panels(run, "smoother", "a smoother on one or two numeric features")
    return _sheet(panels, draw).finish("The estimated function.", fit_note(panels))


def outliers(run: Run) -> Picture:
    """The run's own outlier scores on a scatter plot; nothing is refitted."""
    table, need = run.scores, "learner=lof and a numeric feature"
    if table is None:
        raise NotApplicable(need)

    def draw(ax: Axes, panel: Panel) -> None:
        rows, data = table[table["point"] == panel.position], panel.data
        scored = np.isfinite(rows["score"].to_numpy(float, na_value=np.nan))
        values, flagged = rows["score"][scored], rows["flagged"][scored]
        flags = None if flagged.isna().any() else flagged
        columns = [j for j in range(data.X.shape[1]) if j not in data.categories][:2]
        names = [data.feature_names[j] for j in columns]
        scores.outliers(ax, data.X[:, columns][scored], values, flags, names=names)

    panels = choose_panels(run, "outlier", need)
    wide = any(panel.data.X.shape[1] > 2 or panel.data.categories for panel in panels)
    note = "The scores use every feature, also those that are not drawn." if wide else ""
    return _sheet(panels, draw, alike=False).finish("Each row's outlier score.", note)


def _sheet(panels: list[Panel], draw: Callable[[Axes, Panel], None], alike: bool = True) -> Sheet:
    # Colours mean the same in every panel only when the classes are the same.
    alike = alike and len({panel.data.name for panel in panels}) == 1
    sheet = Sheet(len(panels), columns=2 if len(panels) == 4 else 3, alike=alike)
    for ax, panel in zip(sheet.axes, panels, strict=True):
        draw(ax, panel)
        add_title(ax, *panel.title)
    return sheet
