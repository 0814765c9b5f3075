"""A finished run, as the figures see it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from nonparam.report.table import varying_settings


@dataclass
class Run:
    """The results, indexed by position, and the way back from a row to its experiment."""

    results: pd.DataFrame
    swept: list[str]
    experiment_of: Callable[[int], tuple[Any, Any]]
    scores: pd.DataFrame | None = None

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The rows that did not fail."""
        return self.results[self.results["status"] == "ok"]

    @cached_property
    def keys(self) -> list[str]:
        """The settings that tell the rows apart."""
        return varying_settings(self.results, self.swept)
