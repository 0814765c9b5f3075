"""The second primitive: sum a kernel over all sites, for many bandwidths at once."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nonparam.search.direct_sums import DirectSums
from nonparam.search.kernels import Kernel
from nonparam.search.line import closest_on_line
from nonparam.search.line_sums import LineSums
from nonparam.search.neighbours import NeighbourSearch

_LEFT_OUT = 1e-11  # the most that Gaussian terms out of reach add, as a share of the sum
_FEW_SITES = 2048  # below this the direct sum is the quicker on one feature too


class Sums(NamedTuple):
    """Sums for each query and bandwidth, in units of the nearest site's Gaussian weight.

    That site is the query's anchor. Counting from it keeps far sums from underflowing, and moments
    from cancelling. With x and r taken relative to the anchor's, `moments[query, bandwidth]` holds
    ΣK; given responses, ΣK·r; and for a line also ΣK·xᵢ, ΣK·xᵢr, and ΣK·xᵢxⱼ for each j ≤ i.
    """

    moments: np.ndarray
    anchors: np.ndarray
    gaps: np.ndarray  # the distance to the anchor


class KernelSums:
    """Sums over ordered sites (see `Sites`), each with its count and perhaps a mean response."""

    def __init__(
        self,
        points: np.ndarray,
        counts: np.ndarray,
        responses: np.ndarray | None = None,
        line: bool = False,
        search: NeighbourSearch | None = None,
    ) -> None:
        self.points, self.counts, self.responses, self.line = points, counts, responses, line
        self.search = search or NeighbourSearch(points)
        features = range(1, points.shape[1] + 1) if line else range(0)
        terms = [] if responses is None else [(0, -1)]
        terms += [(i, j) for j in (-1, 0) for i in features]
        terms += [(i, j) for i in features for j in range(1, i + 1)]
        self.terms = np.array(terms, np.intp).reshape(-1, 2)
        self.cutoff = math.sqrt(2 * math.log(counts.sum() / _LEFT_OUT))

    @cached_property
    def _direct(self) -> DirectSums:
        values = np.empty((len(self.points), 0))
        if self.responses is not None:
            values = np.column_stack([self.responses, *([self.points] if self.line else [])])
        return DirectSums(self.search.built("kdtree"), self.counts, values, self.terms)

    @cached_property
    def _on_line(self) -> LineSums:
        return LineSums(self._direct, self.responses)

    def at(
        self, queries: np.ndarray, widths: np.ndarray, kernel: Kernel, own: np.ndarray | None = None
    ) -> Sums:
        """`widths` is (bandwidths,), or (queries, bandwidths) for each query's own.

        `own` names for each query a site to leave out, or -1. Such a query lies at that site.
        """
        own = np.full(len(queries), -1) if own is None else own
        places = np.argsort(queries[:, 0]) if queries.shape[1] == 1 else None
        anchors, gaps, spans = self._anchors(queries, own, places)
        each = np.broadcast_to(widths, (len(queries), widths.shape[-1])).astype(np.float64, "C")
        reaches = each if kernel.compact else np.hypot(spans[:, None], self.cutoff * each)
        if places is None or widths.ndim > 1 or len(self.points) < _FEW_SITES:
            return Sums(
                self._direct.sums(kernel, queries, anchors, own, each, reaches), anchors, gaps
            )
        x, width = queries[:, 0], 1 + len(self.terms)
        moments = np.empty((*each.shape, width))
        for i, h in enumerate(widths):
            moments[:, i], redo = self._on_line.sums(
                kernel, float(h), x, places, anchors, own, reaches[:, i].copy(), width
            )
            if redo.any():
                part = (queries, anchors, own, each[:, [i]], reaches[:, [i]])
                moments[redo, i] = self._direct.sums(kernel, *(array[redo] for array in part))[:, 0]
        return Sums(moments, anchors, gaps)

    def log_at(
        self, queries: np.ndarray, widths: np.ndarray, kernel: Kernel, own: np.ndarray | None = None
    ) -> np.ndarray:
        """log ΣK, of shape (queries, bandwidths)."""
        sums = self.at(queries, widths, kernel, own)
        with np.errstate(divide="ignore", over="ignore"):
            logs = np.log(np.maximum(sums.moments[:, :, 0], 0))
            if kernel.compact:
                return logs
            return logs - np.minimum((sums.gaps[:, None] / widths) ** 2 / 2, 1e300)

    def _anchors(
        self, queries: np.ndarray, own: np.ndarray, places: np.ndarray | None
    ) -> tuple[np.ndarray, ...]:
        """Each query's nearest site, its distance, and the distance from which reach is counted.

        However little they weigh, a line needs the d + 2 nearest sites for its slope.
        """
        needed, skip = queries.shape[1] + 2 if self.line else 1, (own >= 0).astype(np.intp)
        k = needed + int(skip.max())
        if places is None:
            self.search.built("kdtree")  # the sums need it anyway, so the search may have it free
            distances, sites = self.search.closest(queries, k)
        else:
            distances, sites = closest_on_line(self.points[:, 0], queries[:, 0], k, places)
        rows, last = np.arange(len(queries)), distances.shape[1] - 1
        nearest, farthest = np.minimum(skip, last), np.minimum(skip + needed - 1, last)
        return sites[rows, nearest], distances[rows, nearest], distances[rows, farthest]
