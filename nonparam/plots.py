"""The figures, each drawing on a given matplotlib Axes and changing nothing else.

Legends stand to the right of the Axes, so make the figure with `layout="constrained"`.

>>> from matplotlib.figure import Figure
>>> from nonparam import plots
>>> plots.binomial(Figure(layout="constrained").subplots(), n=40, p=0.1)
"""

from nonparam.report.draw.data import histogram, points
from nonparam.report.draw.lessons import bias_variance, binomial, coverage, perceptron, scalers
from nonparam.report.draw.models import density, regions, smoother, voronoi
from nonparam.report.draw.scores import outliers
from nonparam.report.draw.sweeps import difference, sweep

__all__ = [
    "bias_variance",
    "binomial",
    "coverage",
    "density",
    "difference",
    "histogram",
    "outliers",
    "perceptron",
    "points",
    "regions",
    "scalers",
    "smoother",
    "sweep",
    "voronoi",
]
