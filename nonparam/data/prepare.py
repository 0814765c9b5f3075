"""From a data set's rows to a learner's: impute, encode and scale, by the training part alone."""

import numpy as np

from nonparam.checks import InputError, check_choice
from nonparam.data.dataset import Dataset, check_cells
from nonparam.data.scalers import SCALERS, Scaler, mean_and_deviation

SWAMPING_SHARE = 0.9  # of the mean squared distance between rows
ADVICE_ROWS = 20_000


class Preparer:
    """Learns medians, categories and scales from training rows, and applies them to any rows.

    Numeric features come first in the output. Each text feature follows as one 0/1 column for
    each level seen in training; with `keep_codes` (for Hamming) it keeps its code and its place.
    Only numeric features are scaled. Where there is nothing to do, rows are not copied.

    >>> data = Dataset("toy", np.array([[0.0, 1], [4, 0]]), categories={1: ("blue", "red")})
    >>> Preparer(data, "minmax").fit(data.X).transform(np.array([[1.0, 1]])).tolist()
    [[0.25, 0.0, 1.0]]
    """

    def __init__(self, dataset: Dataset, scaler: str = "none", keep_codes: bool = False) -> None:
        check_choice("scaler", scaler, SCALERS)
        self.scaler = scaler
        self._names = dataset.feature_names
        self._text = sorted(dataset.categories)
        self._numeric = [j for j in range(len(self._names)) if j not in dataset.categories]
        self._encodes = bool(self._text) and not keep_codes
        self._imputes = dataset.missing == "median"

    def fit(self, X: np.ndarray) -> "Preparer":
        """Learn from the training rows (N, d)."""
        if self._imputes:
            self._fill = np.array([self._typical(X[:, j], j) for j in range(X.shape[1])])
            X = self._filled(X)
        self._levels = {j: np.unique(X[:, j]) for j in self._text if self._encodes}
        self.n_features_ = X.shape[1] + sum(len(seen) - 1 for seen in self._levels.values())
        if self._levels:
            widest = self._names[max(self._levels, key=lambda j: len(self._levels[j]))]
            remedy = f"Leave {widest} out with dataset.features, or use the Hamming metric."
            check_cells(len(X), self.n_features_, "With its text encoded, the data", remedy)
        scales = self.scaler != "none"
        self._scaler = Scaler.fit(self.scaler, self._numbers(X)) if scales else None
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Rows (M, d) as the learner takes them, (M, n_features_)."""
        X = self._filled(X)
        numbers = self._numbers(X)
        if self._scaler:
            numbers = self._scaler.transform(numbers)
        if not self._encodes:
            return self._with_numbers(X, numbers) if self._scaler else X
        flags = [X[:, [j]] == seen for j, seen in self._levels.items()]
        return np.ascontiguousarray(np.hstack([numbers, *flags]))

    def inverse_transform(self, Z: np.ndarray) -> np.ndarray:
        """Prepared rows back in the data's own columns and units, (M, d)."""
        if self._encodes:
            X = np.empty((len(Z), len(self._names)))
            start = len(self._numeric)
            X[:, self._numeric] = Z[:, :start]
            for j, seen in self._levels.items():
                X[:, j] = seen[Z[:, start : start + len(seen)].argmax(axis=1)]
                start += len(seen)
            Z = X
        if not self._scaler:
            return Z
        return self._with_numbers(Z, self._scaler.inverse_transform(self._numbers(Z)))

    def log_jacobian(self, X: np.ndarray) -> np.ndarray:
        """What to add to a log density of `transform(X)` to have it in the data's units, (M,)."""
        if not self._scaler:
            return np.zeros(len(X))
        return self._scaler.log_jacobian(self._numbers(self._filled(X)))

    def _typical(self, column: np.ndarray, j: int) -> float:
        known = column[~np.isnan(column)]
        if not len(known):
            raise InputError(
                f"Column {self._names[j]} has no value in a training part, so it has no median. "
                "Leave it out with dataset.features."
            )
        if j in self._text:
            return float(np.bincount(known.astype(np.intp)).argmax())
        return float(np.median(known))

    def _filled(self, X: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(X), self._fill, X) if self._imputes else X

    def _numbers(self, X: np.ndarray) -> np.ndarray:
        return X[:, self._numeric] if self._text else X

    def _with_numbers(self, X: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        if not self._text:
            return numbers
        X = X.copy()
        X[:, self._numeric] = numbers
        return X


def scale_advice(dataset: Dataset) -> str | None:
    """A sentence for the conclusion, if one feature's scale swamps the unscaled distances."""
    numeric = [j for j in range(dataset.X.shape[1]) if j not in dataset.categories]
    if not numeric:
        return None
    X = dataset.X[:: -(-len(dataset.X) // ADVICE_ROWS)]
    columns = [column[~np.isnan(column)] for column in X.T]
    spread = np.zeros(len(columns))
    for j, column in enumerate(columns):
        if j in dataset.categories:  # the spread of its 0/1 columns together
            shares = np.unique(column, return_counts=True)[1] / max(len(column), 1)
            spread[j] = np.sqrt((shares * (1 - shares)).sum())
        elif len(column):
            spread[j] = mean_and_deviation(column[:, None])[1][0]
    widest = max(numeric, key=lambda j: spread[j])
    if np.count_nonzero(spread) < 2 or not spread[widest]:
        return None
    share = 1 / np.square(spread / spread[widest]).sum()
    if share < SWAMPING_SHARE:
        return None
    amount = "over 99%" if share > 0.99 else f"{share:.0%}"
    return (
        f"The feature {dataset.feature_names[widest]} makes up {amount} of the squared distance "
        "between rows, so the others hardly count: try scaler=standard."
    )
