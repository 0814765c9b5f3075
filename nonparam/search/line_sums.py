"""Kernel sums on one feature, in time linear in rows plus queries.

The sorted rows are cut into boxes no wider than h. With s = (x - centre)/h for a row and
t = (query - centre)/h, a whole box acts through its moments Σ sⁿ:

- the Gaussian is exp(-t²/2) · exp(-s²/2) · Σ sⁿtⁿ/n!, a series (the fast Gauss transform);
- a compact kernel is a polynomial in s on each side of the query, so running sums of sⁿ give any
  part of a box exactly.

Either way the rounding error scales with the `bulk` of the boxes read, not with the result. A sum
that is small beside its bulk is marked as doubtful, for the direct method to redo.
"""

import math
from typing import Any

import numpy as np

from nonparam.search.compiled import compiled, inlined
from nonparam.search.direct_sums import DirectSums
from nonparam.search.intrinsics import filled, load, on_stack, store
from nonparam.search.kernels import LOG2_E, Kernel, exp2
from nonparam.search.lanes import WIDTH, larger, multiply_add, smaller, total, where_positive
from nonparam.search.line import cut_boxes, first_within
from nonparam.threads import in_blocks

# With |s| ≤ 1/4 and the nearest row within 8h, the terms left out add less than 1e-11 of the sum.
_SERIES_TERMS = 20
_SERIES_REACH = 8.0
_ORDERS = _SERIES_TERMS + 2  # a line's moments need two more
_ORDERS_BY_LANES = _ORDERS * WIDTH
_RECIPROCALS = tuple(1 / (n + 1) for n in range(_SERIES_TERMS))
_LANE_NUMBERS = np.arange(WIDTH, dtype=np.float64)
_FAR = 1e150


@inlined
def _first_term(
    x: np.ndarray, weights: np.ndarray, centre: float, h: float, first: int, end: int, i: int
) -> tuple[Any, Any]:
    """s and weight · exp(-s²/2) for the block at row i, with zeros outside rows first:end."""
    row, at = load(_LANE_NUMBERS, 0) + i, min(i, len(x) - WIDTH)
    inside = smaller(row - (first - 1), end - row)
    s = where_positive((load(x, at) - centre) * (1 / h), inside)
    return s, where_positive(load(weights, at), inside) * exp2(s * s * (-0.5 * LOG2_E))


@compiled
def _series_moments(
    x: np.ndarray, weights: np.ndarray, h: float, firsts: np.ndarray, centres: np.ndarray,
    moments: np.ndarray, start: int, stop: int,
) -> None:  # fmt: skip
    """moments[c, n, box] = Σ weights[c] · exp(-s²/2) · sⁿ"""
    sums = on_stack(_ORDERS_BY_LANES, np.float64)
    for box in range(start, stop):
        for c in range(len(weights)):
            sums[:] = 0.0
            first, end = firsts[box], firsts[box + 1]
            for i in range(first - first % WIDTH, end, 2 * WIDTH):  # two blocks to each store
                s, term = _first_term(x, weights[c], centres[box], h, first, end, i)
                t, other = _first_term(x, weights[c], centres[box], h, first, end, i + WIDTH)
                for n in range(_ORDERS):
                    store(sums, n * WIDTH, load(sums, n * WIDTH) + (term + other))
                    term, other = term * s, other * t
            for n in range(_ORDERS):
                moments[c, n, box] = total(load(sums, n * WIDTH))


@inlined
def _about_anchor(
    w0: Any, w1: Any, w2: Any, r0: Any, r1: Any, offset: Any, h: float, r: float
) -> Any:
    """From Σ K·sⁿ and Σ K·response·sⁿ to the five moments about the anchor, whose response is r."""
    r0, r1, w1 = r0 - w0 * r, (r1 - w1 * r) * h, w1 * h
    first = w0 * offset + w1
    return w0, r0, first, r0 * offset + r1, (first + w1) * offset + w2 * h * h


@compiled
def _series_sums(
    centres: np.ndarray, moments: np.ndarray, h: float, queries: np.ndarray, reaches: np.ndarray,
    anchors: np.ndarray, responses: np.ndarray, sums: np.ndarray, places: np.ndarray,
) -> None:  # fmt: skip
    """Sixteen boxes at a time. sums[q] holds the five moments, then the bulk of ΣK and ΣK·x²."""
    stride, weighted = len(centres), moments[len(moments) - 1]
    for q in places:
        query, shift = queries[q], min(((queries[q] - anchors[q]) / h) ** 2, _SERIES_REACH**2)
        box = first_within(centres, query, reaches[q] + h / 2)
        while box <= stride - WIDTH and centres[box] - query < reaches[q] + h / 2:
            t = larger(smaller((query - load(centres, box)) * (1 / h), 50.0), -50.0)
            power = exp2((shift - t * t) * (0.5 * LOG2_E))
            w0 = w1 = w2 = r0 = r1 = filled(0.0)
            for n in range(_SERIES_TERMS):
                at = n * stride + box
                w0 = multiply_add(power, load(moments, at), w0)
                if len(moments) > 1:
                    w1 = multiply_add(power, load(moments, at + stride), w1)
                    w2 = multiply_add(power, load(moments, at + 2 * stride), w2)
                    r0 = multiply_add(power, load(weighted, at), r0)
                    r1 = multiply_add(power, load(weighted, at + stride), r1)
                power *= t * _RECIPROCALS[n]
            offset = load(centres, box) - anchors[q]
            parts = _about_anchor(w0, w1, w2, r0, r1, offset, h, responses[q])
            for i in range(5):
                sums[q, i] += total(parts[i])
            sums[q, 6] += total(w0 * offset * offset + w2 * h * h)
            box += WIDTH
        sums[q, 5] = sums[q, 0]


@compiled
def _running_moments(
    x: np.ndarray, weights: np.ndarray, h: float, firsts: np.ndarray, centres: np.ndarray,
    moments: np.ndarray, start: int, stop: int,
) -> None:  # fmt: skip
    """moments[i, c, n] = Σ weights[c] · sⁿ, from the start of its box to row i."""
    for box in range(start, stop):
        for i in range(firsts[box], firsts[box + 1]):
            for c in range(len(weights)):
                term = weights[c, i]
                for n in range(moments.shape[2]):
                    moments[i, c, n] = term + (moments[i - 1, c, n] if i > firsts[box] else 0.0)
                    term *= (x[i] - centres[box]) * (1 / h)


@inlined
def _substitute(polynomial: np.ndarray, constant: float, slope: float, result: np.ndarray) -> None:
    """The coefficients in s of polynomial(constant + slope · s), by Horner's rule."""
    result[:] = 0.0
    for i in range(len(polynomial) - 1, -1, -1):
        for n in range(len(polynomial) - 1 - i, 0, -1):
            result[n] = result[n] * constant + result[n - 1] * slope
        result[0] = result[0] * constant + polynomial[i]


@inlined
def _part(
    moments: np.ndarray, first: int, low: int, high: int, c: int, shape: np.ndarray, n: int
) -> float:
    """Σ weights[c] · shape(s) · sⁿ over rows low:high of the box that begins at `first`."""
    part = 0.0
    for i in range(len(shape)):
        before = moments[low - 1, c, n + i] if low > first else 0.0
        part += shape[i] * (moments[high - 1, c, n + i] - before)
    return part


@compiled
def _running_sums(
    x: np.ndarray, firsts: np.ndarray, centres: np.ndarray, moments: np.ndarray,
    polynomial: np.ndarray, h: float, queries: np.ndarray,
    anchors: np.ndarray, responses: np.ndarray, sums: np.ndarray, places: np.ndarray,
) -> None:  # fmt: skip
    """Piece by piece: a piece lies in one box and on one side of the query."""
    shape = on_stack(8, np.float64)[: len(polynomial)]
    for q in places:
        low, middle = first_within(x, queries[q], h), first_within(x, queries[q], 0.0)
        end = first_within(x, queries[q], np.nextafter(-h, 0.0))
        box = first_within(firsts, low, 0.0) - 1
        while low < end:
            first, side = firsts[box], 1.0 if low < middle else -1.0
            high = min(firsts[box + 1], middle if low < middle else end)
            _substitute(polynomial, 1 - side * (queries[q] - centres[box]) / h, side, shape)
            w0, w1, w2, r0, r1 = _part(moments, first, low, high, 0, shape, 0), 0.0, 0.0, 0.0, 0.0
            if moments.shape[1] > 1:
                w1 = _part(moments, first, low, high, 0, shape, 1)
                w2 = _part(moments, first, low, high, 0, shape, 2)
                r0 = _part(moments, first, low, high, 1, shape, 0)
                r1 = _part(moments, first, low, high, 1, shape, 1)
            offset = centres[box] - anchors[q]
            parts = _about_anchor(w0, w1, w2, r0, r1, offset, h, responses[q])
            for i in range(5):
                sums[q, i] += parts[i]
            sums[q, 5] += moments[high - 1, 0, 0]
            if moments.shape[1] > 1:
                sums[q, 6] += moments[high - 1, 0, 0] * offset**2 + moments[high - 1, 0, 2] * h * h
            low, box = high, box + (high == firsts[box + 1])


class LineSums:
    """Sums over the sorted rows of `direct`. The moments for the last kernel and h are kept."""

    def __init__(self, direct: DirectSums, responses: np.ndarray | None) -> None:
        self.size, self.x = len(direct.tree.order), direct.tree.blocks.ravel()
        self.weights, self.responses = direct.counts[None], np.broadcast_to(0.0, self.size)
        if responses is not None:
            self.responses = responses - np.median(responses[:: 1 + self.size // 256])
            self.weights = np.tile(direct.counts, (2, 1))
            self.weights[1, : self.size] *= self.responses
        self._kept: tuple[tuple[Kernel, float], Any] | None = None

    def _boxes(self, kernel: Kernel, h: float) -> Any:
        kept = self._kept
        if kept is None or kept[0] != (kernel, h):
            self._kept = kept = (kernel, h), self._build(kernel, h)
        return kept[1]

    def _build(self, kernel: Kernel, h: float) -> Any:
        x, firsts = self.x[: self.size], np.empty(self.size + 1, np.intp)
        count = cut_boxes(x, h if kernel.compact else h / 2, firsts)
        firsts = firsts[: count + 1].copy()
        if (np.diff(firsts) ** 2).sum() < (64 if kernel.compact else 8) * self.size:
            return None  # so few rows to a box that the direct sum is quicker
        centres = np.r_[(x[firsts[:-1]] + x[firsts[1:] - 1]) / 2, np.full(WIDTH - 1, _FAR)]
        columns = len(self.weights)
        if kernel.compact:
            fill = _running_moments
            moments = np.empty((self.size, columns, len(kernel.polynomial) + 2 * (columns - 1)))
        else:
            fill, moments = _series_moments, np.zeros((columns, _ORDERS, len(centres)))
        step = math.ceil(count * 2**16 / self.size)
        in_blocks(
            lambda *run: fill(self.x, self.weights, h, firsts, centres, moments, *run), count, step
        )
        return firsts, centres, moments

    def sums(
        self,
        kernel: Kernel,
        h: float,
        queries: np.ndarray,
        places: np.ndarray,
        anchors: np.ndarray,
        own: np.ndarray,
        reaches: np.ndarray,
        width: int,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The first `width` moments for each query, and which queries' are doubtful."""
        sums, boxes = np.zeros((len(queries), 7)), self._boxes(kernel, h)
        if boxes is None:
            return sums[:, :width], np.ones(len(queries), bool)
        firsts, centres, moments = boxes
        x, anchor_x, anchor_r = self.x[: self.size], self.x[anchors], self.responses[anchors]
        if kernel.compact:
            own_weight, fill = sum(kernel.polynomial), _running_sums
            arguments: tuple = (
                x,
                firsts,
                centres,
                moments,
                np.array(kernel.polynomial),
                h,
                queries,
            )
        else:
            gaps = np.abs(queries - anchor_x) / h
            places = places[gaps[places] < _SERIES_REACH]
            own_weight, fill = np.exp(np.minimum(gaps, _SERIES_REACH) ** 2 / 2), _series_sums
            arguments = (centres, moments, h, queries, reaches)
        arguments += (anchor_x, anchor_r, sums)
        in_blocks(lambda start, stop: fill(*arguments, places[start:stop]), len(places), 2**12)
        if own.max() >= 0:
            weight = np.where(own < 0, 0.0, self.weights[0, own] * own_weight)
            step, rise = np.where(own < 0, 0.0, x[own] - anchor_x), self.responses[own] - anchor_r
            for i, factor in enumerate((1.0, rise, step, step * rise, step * step)[:width]):
                sums[:, i] -= weight * factor
        weight, _, first, _, second, bulk, second_bulk = sums.T
        trusted = weight > 1e-3 * bulk
        if width > 2:
            spread = second - first * (first / np.where(trusted, weight, 1))
            trusted &= spread > 1e-5 * second_bulk
        return sums[:, :width], ~trusted
