"""Which rows of a run can be compared, which is best, and which cannot be told from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nonparam.checks import InputError
from nonparam.evaluation.evaluator import RATES
from nonparam.evaluation.judge import fold_method, paired_losses
from nonparam.evaluation.verdicts import as_loss
from nonparam.evaluation.wording import row_text

# Rows compete only where they answer one question. Swept keys under these names count too.
_QUESTION = ("dataset", "evaluator", "measure", "confidence")
_FINDINGS = """
    seed point estimate ci_low ci_high method n_train n_test status reason chosen n_stored cost
    n_empty n_flagged recall baseline_estimate baseline_chosen baseline_recall diff diff_low
    diff_high p_value p_adjusted verdict
""".split()  # noqa: SIM905


@dataclass(frozen=True, eq=False)
class Contest:
    """The rows that answer one question. Each entrant is a setting, run with one or more seeds."""

    rows: pd.DataFrame  # indexed by position in the results
    title: str  # what sets it apart from the run's other contests
    keys: list[str]  # the settings in which its entrants differ
    entrant: pd.Series  # each row's entrant: the position of the first row with its settings

    @property
    def measure(self) -> str:
        return str(self.rows["measure"].iloc[0])

    @property
    def losses(self) -> pd.Series:
        return pd.Series(as_loss(self.rows["estimate"], self.measure), self.rows.index)

    @property
    def best(self) -> int:
        """The entrant with the lowest mean loss over its seeds; the first, if several have it."""
        if self.measure == "flagged":  # nothing makes one share better than another
            return int(self.entrant.iloc[0])
        means = self.losses.groupby(self.entrant).mean().to_numpy()
        lowest = np.isclose(means, means.min(), rtol=1e-12, atol=0)
        return int(np.unique(self.entrant)[lowest.argmax()])

    def along_axis(self, entrant: int) -> tuple[str, pd.Series]:
        """An entrant's axis, and by entrant the sorted numbers tried on it, all else the same."""
        rows = self.rows.loc[self.entrant.unique()]
        axis = "h" if pd.isna(rows.at[entrant, "k"]) else "k"
        for key in set(self.keys) - {axis}:
            texts = _texts(rows[key])
            rows = rows[texts == texts[entrant]]
        return axis, pd.to_numeric(rows[axis], errors="coerce").dropna().astype(float).sort_values()

    def level_with_best(self, folds: pd.DataFrame | None) -> list[int]:
        """The other entrants that, with half of the seeds or more, cannot be told from the best."""
        best, told = self.best, []
        for _, rows in self.rows.groupby("seed"):
            leaders = rows.index[self.entrant[rows.index] == best]
            if len(leaders):
                told.append(pd.Series(_worse_than(rows, leaders[0], folds), rows.index))
        shares = pd.concat(told).groupby(self.entrant).mean()
        return [int(entrant) for entrant in shares.index[shares <= 0.5] if entrant != best]


def _worse_than(rows: pd.DataFrame, leader: int, folds: pd.DataFrame | None) -> np.ndarray:
    """Whether each row is shown to be worse than the leader: by paired folds, if there are any."""
    first = rows.loc[leader]
    measure, infinite = first["measure"], np.isinf(rows["estimate"].to_numpy(float))
    own = None if folds is None else folds[folds["point"].isin(rows.index)]
    if own is not None and len(own) > len(rows) and measure != "auc":
        losses = own.pivot(index="point", columns="fold", values="estimate").loc[rows.index]
        sizes = own.loc[own["point"] == leader, "n_test"].to_numpy(float)
        found = paired_losses(
            losses.to_numpy(float),
            losses.loc[[leader]].to_numpy(float),
            sizes.sum() if measure in RATES else None,
            float(first["confidence"]),
            fold_method(measure, "textbook" if first["method"] == "textbook" else "corrected_t"),
            sizes if np.ptp(sizes) > 1 else None,
        )
        return (found.low > 0) | infinite
    # Without pairs, the two intervals combine as Newcombe's do, which errs towards "level".
    middle, low, high = as_loss(rows[["estimate", "ci_low", "ci_high"]].to_numpy(float).T, measure)
    low, high, at = np.minimum(low, high), np.maximum(low, high), rows.index.get_loc(leader)
    with np.errstate(invalid="ignore"):
        return (middle - middle[at] > np.hypot(middle - low, high[at] - middle[at])) | infinite


def _texts(settings: pd.Series) -> pd.Series:
    """Settings in a form that compares equal, blanks and lists included."""
    return settings.astype(object).where(settings.notna(), "").map(str)


def contests(results: pd.DataFrame) -> list[Contest]:
    """The rows that did not fail, sorted by the question they answer."""
    rows = results.reset_index(drop=True)
    rows = rows[rows["status"] == "ok"]
    settings = pd.DataFrame({key: _texts(rows[key]) for key in rows if key not in _FINDINGS})
    varying = [key for key in settings if settings[key].nunique() > 1]
    asked = [key for key in varying if key.split(".")[0] in _QUESTION]
    parts = settings.groupby(asked, sort=False) if asked else [((), settings)]
    found = []
    for _, part in parts if len(rows) else ():
        # Another baseline leaves the learner's own figure as it was.
        keys = [key for key in varying if part[key].nunique() > 1 and "baseline" not in key]
        positions = part.index.to_series()
        same = [part[key] for key in keys] or np.zeros(len(part))
        title = row_text(rows.loc[part.index[0]], asked)
        found.append(
            Contest(rows.loc[part.index], title, keys, positions.groupby(same).transform("first"))
        )
    return found


def best_point(results: pd.DataFrame) -> int:
    """The position of the best row.

    Over several seeds it is the first row of the setting that is best on average. Of several
    data sets, evaluators or measures, the first decides.
    """
    found = contests(results)
    if not found:
        raise InputError("Every point failed, so there is no best one.")
    return found[0].best
