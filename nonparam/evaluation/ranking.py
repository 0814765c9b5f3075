"""Which rows of a run can be compared, which is best, and which cannot be told from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nonparam.checks import InputError
from nonparam.evaluation.evaluator import RATES
from nonparam.evaluation.judge import fold_method, paired_losses
from nonparam.evaluation.verdicts import as_loss
from nonparam.evaluation.wording import row_text

# Rows compete only where they answer one question. Swept keys under these names count too.
_QUESTION = ("dataset", "evaluator", "measure", "confidence")
# Any other column is a setting.
_FINDINGS = """
    seed point estimate ci_low ci_high method n_train n_test status reason chosen n_stored cost
    n_empty n_flagged recall baseline_estimate baseline_chosen baseline_recall diff diff_low
    diff_high p_value p_adjusted verdict
""".split()  # noqa: SIM905


@dataclass(frozen=True, eq=False)
class Contest:
    """The rows that answer one question. Each entrant is a setting, run with one or more seeds."""

    results: pd.DataFrame  # of the whole run, indexed by position
    settings: pd.DataFrame  # those that vary in the run, as text
    positions: pd.Index
    question: list[str]  # the settings that set it apart from the run's other contests

    @cached_property
    def rows(self) -> pd.DataFrame:
        return self.results.loc[self.positions]

    @cached_property
    def keys(self) -> list[str]:
        """The settings in which its entrants differ. The baseline's change nothing for them."""
        own = self.settings.loc[self.positions]
        return [key for key in own if own[key].nunique() > 1 and not key.startswith("baseline")]

    @cached_property
    def entrant(self) -> pd.Series:
        """Each row's entrant: the position of the first row with its settings."""
        same = [self.settings.loc[self.positions, key] for key in self.keys]
        by = same or np.zeros(len(self.positions))
        return self.positions.to_series().groupby(by).transform("first")

    @property
    def title(self) -> str:
        return row_text(self.rows.iloc[0], self.question)

    @property
    def measure(self) -> str:
        return str(self.rows["measure"].iloc[0])

    @property
    def losses(self) -> pd.Series:
        return pd.Series(as_loss(self.rows["estimate"], self.measure), self.positions)

    @cached_property
    def best(self) -> int:
        """The entrant with the lowest mean loss over its seeds; the first, if several have it."""
        if self.measure == "flagged":  # nothing makes one share better than another
            return int(self.positions[0])
        means = self.losses.groupby(self.entrant).mean()
        return int(means.index[np.isclose(means, means.min(), rtol=1e-12, atol=0).argmax()])

    def along_axis(self, entrant: int) -> tuple[str, pd.Series]:
        """An entrant's axis, and by entrant the sorted numbers tried on it, all else the same."""
        axis = "h" if pd.isna(self.rows.at[entrant, "k"]) else "k"
        others = self.settings.loc[self.entrant.unique(), [k for k in self.keys if k != axis]]
        alike = others.index[(others == others.loc[entrant]).all(axis=1)]
        tried = pd.to_numeric(self.rows.loc[alike, axis], errors="coerce")
        return axis, tried.dropna().astype(float).sort_values()

    def level_with_best(self, folds: pd.DataFrame | None) -> list[int]:
        """The other entrants that, with half of the seeds or more, cannot be told from the best."""
        worse = np.full(len(self.rows), np.nan)
        leads, paired = (self.entrant == self.best).to_numpy(), self._by_fold(folds)
        first, figures = self.rows.iloc[0], self.rows[["estimate", "ci_low", "ci_high"]]
        figures = as_loss(figures.to_numpy(float), self.measure)
        for places in self.rows.groupby("seed").indices.values():
            if leads[places].any():
                at = int(leads[places].argmax())
                if paired is None:
                    worse[places] = _intervals_apart(figures[places], at)
                else:
                    worse[places] = _folds_apart(paired[places], at, first)
        worse[np.isinf(figures[:, 0])] = True
        shares = pd.Series(worse, self.positions).groupby(self.entrant).mean()
        return [int(entrant) for entrant in shares.index[~(shares > 0.5)] if entrant != self.best]

    def _by_fold(self, folds: pd.DataFrame | None) -> np.ndarray | None:
        """Losses, test rows and test groups (rows, 3, folds), if all rows have the same folds."""
        if folds is None or self.measure == "auc":
            return None
        names = ["estimate", "n_test", "n_groups"]
        own = folds[folds["point"].isin(self.positions)].reindex(columns=["point", "fold", *names])
        table = own.fillna({"n_groups": 0}).pivot(index="point", columns="fold", values=names)
        cells = table.reindex(self.positions).to_numpy(float).reshape(len(self.positions), 3, -1)
        return None if cells.shape[2] < 2 or np.isnan(cells).any() else cells


def _folds_apart(cells: np.ndarray, leader: int, row: pd.Series) -> np.ndarray:
    """Whether `paired_t` shows each row to be worse than the leader."""
    measure, method = row["measure"], "textbook" if row["method"] == "textbook" else "corrected_t"
    losses, sizes, groups = cells[leader]
    found = paired_losses(
        cells[:, 0],
        losses[None],
        n=sizes.sum() if measure in RATES else None,
        confidence=float(row["confidence"]),
        method=fold_method(measure, method),
        sizes=sizes if groups.any() else None,
        groups=groups.sum(),
    )
    return np.asarray(found.low > 0)


def _intervals_apart(figures: np.ndarray, leader: int) -> np.ndarray:
    """Without pairs, two intervals combine as Newcombe's do, which errs towards a tie."""
    middle, (low, high) = figures[:, 0], np.sort(figures[:, 1:]).T
    with np.errstate(invalid="ignore"):
        return middle - middle[leader] > np.hypot(middle - low, high[leader] - middle[leader])


def contests(results: pd.DataFrame) -> list[Contest]:
    """The rows that did not fail, sorted by the question they answer."""
    rows = results.reset_index(drop=True)
    rows = rows[rows["status"] == "ok"]
    if rows.empty:
        return []
    settings = rows[[key for key in rows if key not in _FINDINGS]].astype(object)
    settings = settings.where(settings.notna(), "").map(str)  # so that blanks and lists compare
    settings = settings.loc[:, settings.nunique() > 1]
    question = [key for key in settings if key.split(".")[0] in _QUESTION]
    parts = settings.groupby(question, sort=False).indices.values() if question else [slice(None)]
    found = [Contest(rows, settings, rows.index[places], question) for places in parts]
    return sorted(found, key=lambda contest: contest.positions[0])


def best_point(results: pd.DataFrame) -> int:
    """The position of the best row.

    Over several seeds it is the first row of the setting that is best on average. Of several
    data sets, evaluators or measures, the first decides.
    """
    found = contests(results)
    if not found:
        raise InputError("Every point failed, so there is no best one.")
    return found[0].best
