"""The plot of outlier scores."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from numpy.typing import ArrayLike

from nonparam.report.draw.data import as_columns, ring
from nonparam.report.style import MAX_POINTS, add_legend, dot_size, label_axes, some_rows

HIGHEST = 500  # scores that are drawn whatever the sample
# Plasma, short of the yellow that would hide the highest scores on white.
_SCORE_COLOURS = ListedColormap(colormaps["plasma"](np.linspace(0, 0.8, 64)))


def outliers(
    ax: Axes,
    X: ArrayLike,
    scores: ArrayLike,
    flagged: ArrayLike | None = None,
    *,
    names: Sequence[str] | None = None,
) -> None:
    """Colour the rows of `X` (N, 2) by outlier score, and circle those `flagged` (N booleans).

    With one feature, the score is the y axis.

    >>> from matplotlib.figure import Figure
    >>> outliers(Figure().subplots(), [[0, 0], [0, 1], [9, 9]], [1, 1, 8], [False, False, True])
    """
    matrix, names = as_columns(X, names, 1, 2)
    values = np.asarray(scores, dtype=float)
    if matrix.shape[1] == 1:
        matrix, names = np.column_stack([matrix, values]), [*names, "outlier score"]
    flags = np.zeros(len(matrix), bool) if flagged is None else np.asarray(flagged, dtype=bool)
    # A random sample alone would lose the very rows that the plot is about.
    highest = np.argpartition(-values, min(HIGHEST, len(values) - 1))[:HIGHEST]
    shown = np.union1d(some_rows(len(matrix)), highest)
    shown = shown[np.argsort(values[shown])]
    size = dot_size(len(shown)) + 1
    dots = ax.scatter(
        matrix[shown, 0],
        matrix[shown, 1],
        s=size**2,
        c=values[shown],
        cmap=_SCORE_COLOURS,
        linewidths=0,
        vmax=np.quantile(values, 0.98, method="higher"),
    )
    bar = ax.figure.colorbar(
        dots,
        cax=ax.inset_axes((1.04, 0, 0.04, 0.7)),
        label="outlier score",
        extend="max" if values.max() > dots.get_clim()[1] else "neither",
    )
    bar.ax.tick_params(labelsize=9)
    if flagged is not None:
        ring(ax, matrix[shown[flags[shown]][-MAX_POINTS:]], "flagged", size + 4)
    label_axes(ax, *names)
    partial = f"{len(shown):,} of {len(matrix):,} rows,\nthe highest among them"
    add_legend(ax, partial if len(shown) < len(matrix) else None)
