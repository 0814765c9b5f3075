"""Verdicts, which allow for how many comparisons a run makes."""

import numpy as np
import pandas as pd

from nonparam.stats import holm
from nonparam.stats.basics import Numbers

LEARNER_BETTER, BASELINE_BETTER = "learner better", "baseline better"
NOT_SHOWN, NOT_TESTED = "no difference shown", "not tested"


def as_loss(figure: Numbers, measure: Numbers) -> np.ndarray:
    """A figure turned so that lower is better. Only ROC AUC is better when higher."""
    return np.where(np.asarray(measure) == "auc", -1, 1) * np.asarray(figure, dtype=float)


def verdicts(
    diff: Numbers, p_adjusted: np.ndarray, confidence: Numbers, measure: Numbers, compared: Numbers
) -> list[str | None]:
    """One verdict a row; None where `compared` is False."""
    winner = np.where(as_loss(diff, measure) < 0, LEARNER_BETTER, BASELINE_BETTER)
    words = np.where(p_adjusted < 1 - confidence, winner, NOT_SHOWN)
    words = np.where(np.isnan(p_adjusted), NOT_TESTED, words).tolist()
    return [word if made else None for word, made in zip(words, compared, strict=True)]


def finish(results: pd.DataFrame) -> pd.DataFrame:
    """The joined results of a run, with `p_adjusted` and `verdict` taken over all its rows."""
    if "p_value" not in results:
        return results
    diff, p_value, confidence = (
        results[name].to_numpy(float, na_value=np.nan) for name in ("diff", "p_value", "confidence")
    )
    adjusted = holm(p_value)
    compared = (results["status"] == "ok") & results["baseline"].notna()
    measures = results["measure"].to_numpy(object, na_value="")
    return results.assign(
        p_adjusted=adjusted, verdict=verdicts(diff, adjusted, confidence, measures, compared)
    )
