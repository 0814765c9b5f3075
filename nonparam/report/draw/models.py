"""Plots of fitted learners: decision regions, densities and smoothers.

A model is a fitted estimator, or any function from an array of rows to their answers.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from numpy.typing import ArrayLike

from nonparam.report.draw.data import as_columns, class_list, points, span
from nonparam.report.style import (
    BLUE,
    GREY,
    ORANGE,
    TRUTH,
    add_legend,
    dot_size,
    label_axes,
    look,
    plain,
    sample_label,
    some_rows,
)

Function = Callable[[np.ndarray], np.ndarray]
LINE_POINTS = 500


def regions(
    ax: Axes,
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    prototypes: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    resolution: int = 150,
) -> None:
    """Tint the plane by the class that `model` predicts, under the rows `X` (N, 2) of class `y`.

    `prototypes` (M, 2) are circled. The plane is a grid of `resolution` squared queries.

    >>> from matplotlib.figure import Figure
    >>> regions(Figure().subplots(), lambda Q: Q[:, 0] > 0.5, [[0, 0], [1, 1]], [False, True])
    """
    matrix, names = as_columns(X, names, 2)
    extent, grid = _plane(matrix, resolution)
    classes = class_list(np.asarray(y))
    codes = pd.Index(classes).get_indexer(pd.Index(_function(model, "predict")(grid)))
    colours = np.array([to_rgb(look(index)["color"]) for index in range(len(classes))])
    tints = np.vstack([1 - 0.25 * (1 - colours), np.ones(3)])  # an unknown class stays white
    _paint(ax, tints[codes].reshape(resolution, resolution, 3), extent)
    points(ax, matrix, y, marked=prototypes, marked_label="prototype", names=names)
    ax.set(xlim=extent[:2], ylim=extent[2:])


def voronoi(ax: Axes, X: ArrayLike, y: ArrayLike, *, names: Sequence[str] | None = None) -> None:
    """Draw the Voronoi cell of each row of `X` (N, 2), tinted by its class: 1-NN's regions.

    >>> from matplotlib.figure import Figure
    >>> voronoi(Figure().subplots(), [[0, 0], [1, 1], [2, 0]], ["a", "b", "a"])
    """
    from scipy.spatial import Voronoi

    matrix, names = as_columns(X, names, 2)
    labels = np.asarray(y)
    (left, right), (bottom, top) = span(matrix[:, 0]), span(matrix[:, 1])
    # Four far points close every cell of a real row, and are nearest to nothing in view.
    centre, reach = matrix.mean(axis=0), 10 * (np.ptp(matrix) + right - left + top - bottom)
    far = reach * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    cells = Voronoi(np.vstack([matrix - centre, far]))
    corners = [cells.vertices[cells.regions[cell]] + centre for cell in cells.point_region[:-4]]
    codes = pd.Index(class_list(labels)).get_indexer(pd.Index(labels))
    tints = [(look(code)["color"], 0.25) for code in codes]
    ax.add_collection(PolyCollection(corners, facecolors=tints, edgecolors=GREY, linewidths=0.6))
    points(ax, matrix, labels, names=names)
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")


def density(
    ax: Axes,
    model: Any,
    X: ArrayLike,
    *,
    truth: Function | None = None,
    names: Sequence[str] | None = None,
    resolution: int = 80,
) -> None:
    """Draw a density over its data `X`: a curve for one feature, contours for two.

    `model` gives the log density, as `score_samples` does; `truth` gives the density itself.

    >>> from matplotlib.figure import Figure
    >>> density(Figure().subplots(), lambda Q: -Q[:, 0] ** 2, [-1.0, 0.0, 0.5])
    """
    matrix, names = as_columns(X, names, 1, 2)
    log_density = _function(model, "score_samples")
    if matrix.shape[1] == 2:
        _contours(ax, matrix, lambda rows: np.exp(log_density(rows)), truth, names, resolution)
        return
    grid = np.linspace(*span(matrix, 0.12), LINE_POINTS)[:, None]
    ax.plot(grid, np.exp(log_density(grid)), color=BLUE, linewidth=1.3, label="estimate")
    if truth is not None:
        ax.plot(grid, truth(grid), label="truth", **TRUTH)
    shown = matrix[some_rows(len(matrix)), 0]
    ax.plot(
        shown,
        np.full(len(shown), 0.02),
        "|",
        color=GREY,
        markersize=6,
        markeredgewidth=0.5,
        transform=ax.get_xaxis_transform(),
        label=sample_label("data", len(matrix)),
    )
    ax.set(xlim=grid[[0, -1], 0], ylim=(-0.06 * ax.get_ylim()[1], None))
    label_axes(ax, names[0], "density")
    add_legend(ax)


def smoother(
    ax: Axes,
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    truth: Function | None = None,
    names: Sequence[str] | None = None,
    target: str = "r",
    resolution: int = 80,
) -> None:
    """Draw a smoother over its data: a curve for one feature, contours for two.

    >>> from matplotlib.figure import Figure
    >>> smoother(Figure().subplots(), lambda Q: 2 * Q[:, 0], [0, 1, 2], [0.1, 1.9, 4.2])
    """
    matrix, names = as_columns(X, names, 1, 2)
    predict = _function(model, "predict")
    if matrix.shape[1] == 2:
        _contours(ax, matrix, predict, truth, names, resolution, target)
        return
    values = np.asarray(y, dtype=float)
    shown = some_rows(len(matrix))
    ax.plot(
        matrix[shown],
        values[shown],
        "o",
        color=GREY,
        alpha=0.6,
        markeredgewidth=0,
        markersize=0.7 * dot_size(len(shown)),
        label=sample_label("data", len(matrix)),
    )
    grid = np.linspace(*span(matrix, 0.01), LINE_POINTS)[:, None]
    ax.plot(grid, predict(grid), color=BLUE, linewidth=1.6, label="estimate")
    if truth is not None:
        ax.plot(grid, truth(grid), label="truth", **TRUTH)
    ax.set(xlim=grid[[0, -1], 0], ylim=span(values))
    label_axes(ax, names[0], target)
    add_legend(ax)


def _function(model: Any, method: str) -> Function:
    answer = getattr(model, method, model)
    if not hasattr(model, "feature_names_in_"):
        return answer
    return lambda rows: answer(pd.DataFrame(rows, columns=model.feature_names_in_))


def _plane(matrix: np.ndarray, resolution: int) -> tuple[tuple[float, ...], np.ndarray]:
    """The extent of the view, and the centres of its cells row by row, shape (resolution², 2)."""
    spans = [span(column) for column in matrix.T]
    ticks = [np.linspace(low, high, 2 * resolution + 1)[1::2] for low, high in spans]
    return (*spans[0], *spans[1]), np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 2)


def _paint(ax: Axes, image: np.ndarray, extent: Any) -> None:
    ax.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="nearest")


def _contours(
    ax: Axes,
    matrix: np.ndarray,
    estimate: Function,
    truth: Function | None,
    names: Sequence[str],
    resolution: int,
    quantity: str = "density",
) -> None:
    _, grid = _plane(matrix, resolution)
    across, up = grid.T.reshape(2, resolution, resolution)
    filled = ax.contourf(across, up, np.reshape(estimate(grid), up.shape), 7, cmap="Blues")
    bar = ax.figure.colorbar(filled, cax=ax.inset_axes((1.04, 0, 0.04, 0.7)))
    bar.set_label(plain(quantity, 20))
    bar.ax.tick_params(labelsize=9)
    shown = some_rows(len(matrix))
    ax.plot(
        *matrix[shown].T,
        "o",
        color=ORANGE,
        markersize=0.6 * dot_size(len(shown)),
        markeredgewidth=0,
        label=sample_label("data", len(matrix)),
    )
    if truth is not None:
        heights = np.reshape(truth(grid), up.shape)
        levels = [
            level for level in list(filled.levels)[1::2] if heights.min() < level < heights.max()
        ]
        ax.contour(
            across, up, heights, levels or 3, colors="black", linestyles="--", linewidths=0.8
        )
        ax.plot([], [], label="truth", **TRUTH)
    ax.set(xlim=grid[[0, -1], 0], ylim=grid[[0, -1], 1])
    label_axes(ax, *names)
    add_legend(ax)
