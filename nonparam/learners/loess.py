"""Loess: a local polynomial on the k nearest rows, and its robust form."""

from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np

from nonparam.checks import InputError
from nonparam.learners.base import Smoother, Sweep
from nonparam.learners.entries import Entries
from nonparam.learners.local_polynomial import CHUNK, fit_polynomials, term_count
from nonparam.learners.neighbour_learner import NeighbourLearner
from nonparam.learners.training import Training
from nonparam.search.lanes import aligned

_REFITS = 3
_LARGEST_K = 1_000  # for `auto`: each answer costs time in step with k
_MOST_WORK = 2 * 10**6  # for `auto`: k times the square of the number of terms
_MOST_TERMS = 2_000


class Loess(Smoother, NeighbourLearner):
    """Fit a weighted line or parabola to the k nearest rows of each query.

    A neighbour at a share u of the k-th distance weighs (1 - u³)³. Where too few neighbours have
    weight to fix the polynomial, one of lower degree answers. Distances are Euclidean.

    Parameters
    ----------
    k : int or "auto", default="auto"
        The number of neighbours, which is R's `span` times N. "auto" takes the k that predicts
        left-out rows best.
    degree : {1, 2}, default=2
        The degree of the polynomial.
    robust : bool, default=False
        Whether to refit three times, giving less weight to rows that the last fit missed by far.
        A few wild responses then do no harm.

    Attributes
    ----------
    k_ : int
        The k in use.

    Examples
    --------
    >>> X = np.arange(1, 13)[:, None]
    >>> y = [2.1, 3.9, 6.2, 7.8, 9.1, 25, 10.4, 10.1, 9.2, 7.7, 6.1, 3.8]
    >>> Loess(k=9).fit(X, y).predict([[6]]).round(2)
    array([15.95])
    >>> Loess(k=9, robust=True).fit(X, y).predict([[6]]).round(2)
    array([10.])
    """

    name = "loess"
    metric, index, random_state = "euclidean", "auto", None
    _pilot_k: int | None = None  # while `auto` chooses: the k whose residuals weigh the rows

    def __init__(self, k: int | str = "auto", degree: int = 2, robust: bool = False) -> None:
        self.k, self.degree, self.robust = k, degree, robust

    def check(self, n_rows: int, n_features: int) -> None:
        super().check(n_rows, n_features)
        if isinstance(self.degree, bool) or self.degree not in (1, 2):
            raise InputError(f"degree={self.degree} for {self.name} is not allowed. Give 1 or 2.")
        if not isinstance(self.robust, bool | np.bool_):
            raise InputError(
                f"robust={self.robust} for {self.name} is not allowed. Give true or false."
            )

    def _store(self, rows: np.ndarray, targets: np.ndarray) -> None:
        self._entries = Entries(self._index_rows(rows), self._weights)
        self._responses = targets
        self._row_weights = np.ones(len(rows)) if self._weights is None else self._weights
        self._robust_weights: dict[int, np.ndarray] = {}

    def _settle(self, value: Any, data: Training) -> None:
        super()._settle(value, data)
        if self.robust:
            self._robust_weights = {self.k_: self._weights_at(self.k_)}

    def _sweep(self, queries: np.ndarray, values: np.ndarray, own: np.ndarray | None) -> Sweep:
        if not self.robust:
            return Sweep(self._fitted_values(queries, values, self._row_weights, own))
        if self._pilot_k is not None:
            return Sweep(self._fitted_values(queries, values, self._weights_at(self._pilot_k), own))
        each = [self._fitted_values(queries, k, self._weights_at(k[0])) for k in values[:, None]]
        return Sweep(np.concatenate(each))

    def _fitted_values(
        self, queries: np.ndarray, ks: np.ndarray, masses: np.ndarray, own: np.ndarray | None = None
    ) -> np.ndarray:
        """Shape (ks, queries), with these weights for the rows in place of their own."""
        entries, points = self._entries, self._neighbours.sites.points
        answers, weighted = np.empty((len(ks), len(queries))), masses * self._responses
        sums = entries.totals(masses), entries.totals(weighted)
        rest = entries.rest(masses, own, len(queries)), entries.rest(weighted, own, len(queries))
        fit = partial(fit_polynomials, points, queries, int(self.degree), *sums, *rest, answers)

        def walker(*batch: np.ndarray) -> None:
            starts, stops = batch[-4:-2]
            terms = term_count(int(self.degree), points.shape[1], (stops - starts).max(initial=0))
            if terms > _MOST_TERMS:
                raise InputError(
                    f"{self.name} would fit {terms:,} terms around each row, and takes at most "
                    f"{_MOST_TERMS:,}. Use degree=1, fewer features, or learner=kernel_smoother."
                )
            fit(np.empty((terms + 2, terms)), aligned((terms + 3, CHUNK)), *batch)

        entries.walk(walker, queries, ks, own)
        lost = np.flatnonzero(np.isnan(answers).any(axis=0))
        if len(lost) and masses is not self._row_weights:  # all neighbours were taken for wild
            own = None if own is None else own[lost]
            plain = self._fitted_values(queries[lost], ks, self._row_weights, own)
            answers[:, lost] = np.where(np.isnan(answers[:, lost]), plain, answers[:, lost])
        return answers

    def _weights_at(self, k: int) -> np.ndarray:
        """The rows' weights after the robust refits with this k."""
        if k in self._robust_weights:
            return self._robust_weights[k]
        sites, masses = self._neighbours.sites, self._row_weights
        for _ in range(_REFITS):
            fitted = self._fitted_values(sites.points, np.array([k]), masses)[0]
            misses = np.abs(self._responses - fitted[sites.of_row])
            masses = self._row_weights * _bisquare(misses, self._row_weights)
        if k == self._pilot_k:
            self._robust_weights[k] = masses
        return masses

    def _choose(self, rule: str, data: Training) -> Any:
        if not self.robust:
            return super()._choose(rule, data)
        # Refitting all rows for every candidate would be slow, so one k weighs the rows for all.
        pilot, data = copy(self), data._replace(measure=data.measure or self._measure("mae"))
        pilot.robust = False
        pilot._pilot_k = pilot._choose(rule, data)
        pilot.robust = True
        return super(Loess, pilot)._choose(rule, data)

    def _fitted_to_part(self, data: Training, rows: np.ndarray) -> Self:
        twin = super()._fitted_to_part(data, rows)
        if self._pilot_k is not None:  # as where single rows are left out, all rows set the weights
            twin._robust_weights = {self._pilot_k: self._weights_at(self._pilot_k)[rows]}
        return twin

    def _k_grid(self, n_rows: int) -> np.ndarray:
        d, most = self.n_features_in_, min(n_rows, _LARGEST_K)
        ks = np.unique(np.geomspace(min(5, max(most, 1)), max(most, 1), 20).round().astype(np.intp))
        return ks[[k * term_count(int(self.degree), d, k) ** 2 <= _MOST_WORK for k in ks.tolist()]]

    def _most_scored(self) -> int:
        terms = term_count(int(self.degree), self.n_features_in_, _LARGEST_K)
        return int(np.clip(60_000 // terms, 400, 2_000))


def _bisquare(misses: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Tukey's weights, which fall to 0 at six times the median miss."""
    order = np.lexsort((weights, misses))
    rising, below = misses[order], np.cumsum(weights[order])
    middle = [np.searchsorted(below, below[-1] / 2, side) for side in ("left", "right")]
    typical, mean = rising[middle].mean(), (rising * weights[order]).sum() / below[-1]
    if typical <= 1e-7 * mean:  # most rows are fitted exactly, and say nothing of the noise
        typical = mean or 1.0
    return (1 - np.minimum(misses / (6 * typical), 1) ** 2) ** 2
