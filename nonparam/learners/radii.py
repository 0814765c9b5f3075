"""dₖ: the radius of the ball out to the k-th nearest row, and that ball's volume."""

from functools import partial

import numpy as np

from nonparam.checks import InputError
from nonparam.learners.neighbour_learner import Neighbours
from nonparam.search.compiled import compiled
from nonparam.search.kernels import log_ball_volume


@compiled
def _radii(
    counts: np.ndarray, skip: int, ks: np.ndarray, radii: np.ndarray, places: np.ndarray,
    starts: np.ndarray, stops: np.ndarray, distances: np.ndarray, sites: np.ndarray,
) -> None:  # fmt: skip
    for q, place in enumerate(places):
        i = min(starts[q] + skip, stops[q] - 1)
        taken = counts[sites[i]]
        for j, k in enumerate(ks):
            while (taken < k or distances[i] == 0) and i + 1 < stops[q]:
                i += 1
                taken += counts[sites[i]]
            radii[place, j] = distances[i] if distances[i] > 0 else 1.0  # all rows are the query


def kth_radii(
    neighbours: Neighbours, queries: np.ndarray, ks: np.ndarray, leave_out: bool = False
) -> np.ndarray:
    """Shape (ks, queries). Where copies make dₖ zero, it is the nearest distinct distance.

    With `leave_out`, each query lies at a site, and all rows there are left out.
    """
    fill = partial(_radii, neighbours.sites.counts, int(leave_out))
    return neighbours.table(queries, ks, 1, np.float64, fill)


def check_has_volume(metric: str, owner: str) -> None:
    if metric == "hamming":
        raise InputError(
            f"metric=hamming gives a ball no volume, so {owner} has no density under it. "
            "Use metric=euclidean, manhattan or chebyshev."
        )


def log_volumes(radii: np.ndarray, d: int, metric: str) -> np.ndarray:
    return log_ball_volume(d, metric) + d * np.log(radii)
