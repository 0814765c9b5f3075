"""One Gaussian bandwidth for each feature, found by following the gradient of a left-out loss.

The search sees standardised columns in float32, in an order that follows from their values. So
neither a column's units nor the order of the rows reaches it.
"""

import math
from typing import Any

import numpy as np

from nonparam.data.scalers import is_constant
from nonparam.learners.left_out import DENSITY, MEAN, SAME_CLASS, LeftOutSums
from nonparam.learners.training import Training

IGNORED = 1e6  # an h of so many standard deviations leaves a feature no effect

_KINDS = {"density": DENSITY, "smoother": MEAN, "classifier": SAME_CLASS}
_WIDEST_START, _LOG_LIMIT = 1.6, 14.0
_PULL = {DENSITY: 0.5, MEAN: 1.0, SAME_CLASS: 2.0}  # the factor of Σ(log h - mean log h)²
_ENOUGH = 0.5  # the search ends when a step promises less log likelihood than this
_MOST_STEPS, _LONGEST_STEP = 30, 1.5
_WIDE, _RELEASE = -0.5, 3.0  # in log h: from where a feature may be let go, and how far
_FLAT = 0.1  # the least curvature, which keeps steps finite where the loss is flat
_LEAST_SHARE = 0.02  # added to a class's share, so that one wrong label costs a bounded amount
_ISOLATED = 12  # in log density: a row that lies deeper in the tails counts less and less
MOST_WORK = 1.2e9  # pairs of rows times features, in one step
_LEAST_COST = 8  # in features: on fewer, a pair costs little less


def standardised(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows less their medians over their spreads, the spreads, and which features vary.

    A spread is a standard deviation or, for a constant feature, the size of its value.
    """
    columns = np.array(rows.T, order="C")
    columns.sort()  # so that the sums do not depend on the order of the rows
    low, middle, high = columns[:, 0], columns[:, len(rows) // 2], columns[:, -1]
    varies = ~is_constant(low, high)
    unit = np.where(varies, high - low, np.where(middle == 0, 1.0, np.abs(middle)))
    spreads = unit * np.where(varies, ((columns - middle[:, None]) / unit[:, None]).std(axis=1), 1)
    return (rows - middle) / spreads, spreads, varies


def feature_bandwidths(task: str, data: Training, most_work: float, least: Any = 0.0) -> np.ndarray:
    """The h of each feature, in its own units and no smaller than `least`."""
    rows, spreads, varies = standardised(data.rows)
    kind, h = _KINDS[task], np.ones(len(spreads))
    if kind != DENSITY:
        h[~varies] = IGNORED
    if varies.any():
        loss = LeftOutLoss(kind, data._replace(rows=rows[:, varies]), most_work)
        lowest = np.log(np.maximum(least / spreads, math.exp(-_LOG_LIMIT)))[varies]
        found = np.exp(_minimum(loss, lowest))
        # Where the search kept only some rows, all allow a smaller h: it falls as N^(-1/(d + 4)),
        # d counting the features that have a say.
        h[varies] = found * loss.share_kept ** (1 / ((1 / (1 + found**2)).sum() + 4))
    return np.maximum(h * spreads, least)


class LeftOutLoss:
    """Minus the log likelihood of rows that are left out, as a function of each log h."""

    def __init__(self, kind: int, data: Training, most_work: float = MOST_WORK) -> None:
        n, d = data.rows.shape
        most_scored = min(max(1_000, n // 25), 3_000)
        most_rows = int(most_work / most_scored / max(d, _LEAST_COST))
        data, skipped = _in_runs(kind, data, max(5_000, most_rows))
        self.kind, self.n_rows, self.share_kept = kind, len(data.rows), len(data.rows) / n
        scored = np.flatnonzero(skipped[:, 1] - skipped[:, 0] < self.n_rows)
        if len(scored) > most_scored:
            scored = scored[np.arange(most_scored) * len(scored) // most_scored]
        weights = np.ones(self.n_rows) if data.weights is None else data.weights
        weights = (weights / weights.max()).astype(np.float32).clip(1e-30).astype(np.float64)
        weights /= weights.mean()
        # Uneven weights carry less evidence, so they add up to the effective number of rows.
        self.weights = weights[scored] * (weights[scored].sum() / (weights[scored] ** 2).sum())
        targets = np.zeros(self.n_rows) if kind == DENSITY else data.targets
        self.sums = LeftOutSums(kind, data.rows, targets, weights, scored, skipped[scored])

    def __call__(self, log_h: np.ndarray, with_gradient: bool = True) -> tuple[float, np.ndarray]:
        """The loss, and each scored row's part of its gradient, of shape (scored, d)."""
        answers, slopes = self.sums.at(log_h, with_gradient)
        weights, count = self.weights, self.weights.sum()
        if self.kind == MEAN:
            error = (weights * answers**2).sum() / count + 1e-12
            return count / 2 * math.log(error), slopes * (weights * answers / error)[:, None]
        if self.kind == SAME_CLASS:
            shares = answers + _LEAST_SHARE
            return -(weights * np.log(shares)).sum(), slopes * (-weights / shares)[:, None]
        bend = _ISOLATED + 2 * len(log_h)  # in many dimensions every row lies deep
        depth = np.maximum(-answers / bend, 1)
        logs = np.maximum(answers, -bend) - bend * np.log(depth)
        parts = weights[:, None] * (1 - slopes / depth[:, None])
        return (weights * (log_h.sum() - logs)).sum(), parts


def _in_runs(kind: int, data: Training, most: int) -> tuple[Training, np.ndarray]:
    """At most `most` rows, ordered so that each is left out with one run of them, and the runs."""
    folds = data.folds()
    forward = folds is not None and folds.forward
    codes = None if folds is None else folds.codes if forward else data.groups
    targets = data.targets
    if kind == MEAN:
        targets = standardised(targets[:, None])[0][:, 0].astype(np.float32)
    rows = data.rows.astype(np.float32).astype(np.float64)
    data = Training(rows, targets, data.weights, codes)
    data = data.take(data.scored(most))
    places = np.arange(len(data.rows))
    if data.groups is not None:
        runs, data = np.sort(data.groups), data.take(np.argsort(data.groups, kind="stable"))
    elif kind == DENSITY:  # a row's copies would draw h to 0
        runs = np.cumsum(np.r_[True, (data.rows[1:] != data.rows[:-1]).any(axis=1)])
    else:
        return data, np.column_stack([places, places + 1])
    ends = np.full(len(places), len(places)) if forward else np.searchsorted(runs, runs, "right")
    return data, np.column_stack([np.searchsorted(runs, runs), ends])


def _best_common(loss: LeftOutLoss, lowest: np.ndarray) -> tuple[np.ndarray, float]:
    """Halve h down to the spacing of the rows, and on while that helps. Gives log h, its loss."""
    step, spacing = math.log(2), math.log(0.5) - math.log(loss.n_rows) / len(lowest)
    logs = [math.log(_WIDEST_START)]
    losses = [loss(np.maximum(logs[0], lowest), False)[0]]
    while logs[-1] > lowest.min() and (logs[-1] > spacing or np.argmin(losses) == len(logs) - 1):
        logs.append(logs[-1] - step)
        losses.append(loss(np.maximum(logs[-1], lowest), False)[0])
    best = int(np.argmin(losses))
    log_h, least = logs[best], losses[best]
    if 0 < best < len(logs) - 1:  # the vertex of a parabola
        wider, narrower = losses[best - 1] - least, losses[best + 1] - least
        log_h += step / 2 * (narrower - wider) / (narrower + wider)
        least -= (narrower - wider) ** 2 / (narrower + wider) / 8
    return np.maximum(log_h, lowest), least


def _minimum(loss: LeftOutLoss, lowest: np.ndarray) -> np.ndarray:
    """The log h, from `lowest` up, with the least loss plus a penalty on their differences."""
    if len(loss.weights) == 0:
        return np.zeros(len(lowest))
    common, common_loss = _best_common(loss, lowest)
    log_h, least = _descend(loss, common, lowest)
    if loss.kind != SAME_CLASS:
        return log_h
    # Classes say little about each feature. Chance alone gains about 1 for each free bandwidth,
    # so the move from the common h is cut by that share of its gain, as James and Stein shrink.
    gain, free = common_loss - least, len(lowest) - 1
    return common + (1 - free / gain) * (log_h - common) if gain > free else common


def _descend(loss: LeftOutLoss, log_h: np.ndarray, lowest: np.ndarray) -> tuple[np.ndarray, float]:
    """Quasi-Newton steps (BFGS) on the penalised loss. Gives the end point and its plain loss."""
    d, pull = len(log_h), _PULL[loss.kind]

    def penalised(point: np.ndarray) -> tuple[float, float, np.ndarray, np.ndarray]:
        (value, parts), apart = loss(point), point - point.mean()
        return value, value + pull * (apart**2).sum(), parts.sum(axis=0) + 2 * pull * apart, parts

    plain, value, gradient, parts = penalised(log_h)
    # The scatter of the rows' gradients is a likelihood's curvature, so even the first step is apt.
    curvature = (
        np.einsum("ni,nj->ij", parts, parts) + 2 * pull * (np.eye(d) - 1 / d) + _FLAT * np.eye(d)
    )
    reach = _LONGEST_STEP
    for _ in range(_MOST_STEPS):
        free, step = (log_h > lowest) | (gradient < 0), np.zeros(d)
        step[free] = -np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        promised = -(gradient * step).sum() / 2
        if promised < _ENOUGH or reach < 0.02:
            break
        step *= min(1, reach / np.abs(step).max())
        # Rounding takes off the last bits, which in LAPACK follow the number of threads.
        trial = np.maximum((log_h + step).astype(np.float32), lowest)
        found, step = penalised(trial), trial - log_h
        change, expected = found[2] - gradient, curvature @ step
        if (change * step).sum() > 1e-9:
            curvature += np.outer(change, change) / (change * step).sum()
            curvature -= np.outer(expected, expected) / (expected * step).sum()
        if found[1] < value:
            log_h, (plain, value, gradient, _), reach = trial, found, min(2 * reach, _LONGEST_STEP)
        else:
            reach = np.abs(step).max() / 2
    # The penalty holds back the features that say nothing too. Let them go, if that is no loss.
    idle = (gradient < 2 * pull * (log_h - log_h.mean())) & (log_h > max(_WIDE, log_h.min() + 1))
    if loss.kind != DENSITY and idle.any():
        released = log_h + _RELEASE * idle
        if (freer := loss(released, False)[0]) < plain:
            return released, freer
    return log_h, plain
