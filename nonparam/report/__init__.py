"""Figures and the HTML page, from tables and fitted learners.

matplotlib and Jinja2 load only when a report is written.
"""

from collections.abc import Iterable
from typing import Any

from nonparam.checks import check_choice

USUAL_FIGURES = ("sweep", "difference", "size", "regions", "density", "smoother", "outliers")
FIGURES = (*USUAL_FIGURES, "training", "bias_variance", "search")


def check_figures(names: Iterable[str] | None) -> None:
    """Refuse a name that is no figure's, before the run is spent."""
    for name in names or ():
        check_choice("figures", name, FIGURES)


def __getattr__(name: str) -> Any:
    if name != "write_report":
        raise AttributeError(f"module 'nonparam.report' has no attribute {name!r}")
    from nonparam.report.page import write_report

    return write_report
