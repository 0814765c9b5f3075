"""Plots of the data themselves, and the frame that the plots of fitted learners build on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from nonparam.checks import InputError
from nonparam.report.style import (
    BLACK,
    BLUE,
    MAX_POINTS,
    add_legend,
    dot_size,
    label_axes,
    look,
    plain,
    sample_label,
    some_rows,
)

MAX_LEGEND_CLASSES = 11


def as_columns(X: Any, names: Sequence[str] | None, *widths: int) -> tuple[np.ndarray, list[str]]:
    """`X` as a float matrix with one of the allowed `widths`, and the names of its columns."""
    matrix = np.asarray(X, dtype=float).reshape(len(X), -1)
    width = matrix.shape[1]
    if width not in widths:
        allowed = " or ".join(map(str, widths))
        raise InputError(f"This plot shows {allowed} feature(s), but X has {width}. Pick columns.")
    usual = ["x"] if width == 1 else ["x1", "x2"]
    return matrix, [
        str(name) for name in (getattr(X, "columns", usual) if names is None else names)
    ]


def span(values: np.ndarray, margin: float = 0.06) -> tuple[float, float]:
    """The range to show: the data and a margin, less stragglers that would squeeze the rest."""
    least, most = np.nanmin(values), np.nanmax(values)
    low, high = np.nanquantile(values[some_rows(len(values))], [0.02, 0.98])
    if high > low:
        least, most = max(least, low - 2 * (high - low)), min(most, high + 2 * (high - low))
    pad = margin * (most - least) or max(1.0, abs(most) / 100)
    return float(least - pad), float(most + pad)


def ring(ax: Axes, X: np.ndarray, label: str, size: float = 8) -> None:
    """Circle the points `X`."""
    ax.plot(
        *X[some_rows(len(X))].T,
        "o",
        color=BLACK,
        markerfacecolor="none",
        markersize=size,
        markeredgewidth=0.9 if len(X) < 40 else 0.5,
        label=sample_label(label, len(X)),
    )


def points(
    ax: Axes,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    marked: ArrayLike | None = None,
    marked_label: str = "selected",
    names: Sequence[str] | None = None,
) -> None:
    """Scatter the rows of `X` (N, 2) by class `y`, and circle the points `marked` (M, 2).

    >>> from matplotlib.figure import Figure
    >>> points(Figure().subplots(), [[0, 0], [1, 1], [2, 0]], ["a", "b", "a"], marked=[[1, 1]])
    """
    matrix, names = as_columns(X, names, 2)
    labels = np.zeros(len(matrix)) if y is None else np.asarray(y)
    shown = some_rows(len(matrix))
    size = dot_size(len(shown))
    classes = class_list(labels)
    listed = len(classes) <= MAX_LEGEND_CLASSES
    for index, label in enumerate(classes):
        members = matrix[shown[labels[shown] == label]]
        name = plain(label, 28) if listed else None
        name = sample_label("data", len(matrix)) if y is None else name
        ax.plot(
            *members.T,
            linestyle="none",
            markersize=size,
            markeredgewidth=0,
            label=name,
            **look(index),
        )
    if marked is not None:
        ring(ax, as_columns(marked, names, 2)[0], marked_label, size + 3)
    label_axes(ax, *names)
    title = "class" if listed else f"{len(classes)} classes"
    if y is not None:
        add_legend(ax, sample_label(title, len(matrix)))
    elif len(matrix) > MAX_POINTS or marked is not None:
        add_legend(ax)


def class_list(labels: np.ndarray) -> list[Any]:
    """The classes in the order that gives them their colours."""
    return sorted(pd.unique(labels))


def histogram(ax: Axes, x: ArrayLike, bins: int = 30, *, name: str = "x") -> None:
    """Count the values of `x` (N,) in `bins` equal bins.

    >>> from matplotlib.figure import Figure
    >>> histogram(Figure().subplots(), [0.1, 0.2, 0.9], bins=2)
    """
    ax.hist(as_columns(x, [name], 1)[0], bins, color=BLUE, edgecolor="white", linewidth=0.5)
    label_axes(ax, name, "count")
