"""Rows that come in groups: the uncertainty is taken between the groups, not between the rows."""

import numpy as np

from nonparam.checks import InputError
from nonparam.stats.basics import Difference, Numbers, plain, t_test, t_value, z_value


def pooled_mean(sums: Numbers, sizes: Numbers) -> tuple[Numbers, Numbers]:
    """The mean over all rows and its standard error, from each group's sum and size.

    The error is the jackknife's, which stays honest where one group is much the largest, and is
    s/√G over the groups' means where all are of one size.
    """
    sums, sizes = np.ascontiguousarray(sums, dtype=float), np.asarray(sizes, dtype=float)
    count, rows = len(sizes), sizes.sum()
    if count < 2 or sums.shape[-1] != count:
        raise InputError("Give one sum and one size for each of two or more groups.")
    mean = sums.sum(axis=-1) / rows
    shifts = (sums - mean[..., None] * sizes) / (rows - sizes)
    return mean, root_sum_of_squares(shifts) * np.sqrt((count - 1) / count)


def root_sum_of_squares(terms: np.ndarray) -> Numbers:
    """√Σx² along the last axis, without overflow or underflow in the squares."""
    scale = np.maximum(np.abs(terms).max(axis=-1), np.finfo(float).tiny)
    return scale * np.sqrt(np.square(terms / scale[..., None]).sum(axis=-1))


def cautious_size(rate: Numbers, error: Numbers, units: float, events: Numbers) -> Numbers:
    """How many independent rows would give `rate` this standard `error`.

    At worst each of the `units` succeeds or fails whole, and they are worth one row each. The
    measured variance rests on the `events` seen, so the worst case counts as one event more.
    """
    worst = rate * (1 - rate) / units
    with np.errstate(divide="ignore", invalid="ignore"):
        measured = np.where(worst > 0, np.minimum(np.square(error) / worst, 1.0), 1.0)
    return units * (events + 1) / (events * measured + 1)


def effective_rows(errors: Numbers, sizes: Numbers, confidence: float = 0.95) -> Numbers:
    """How many independent rows the groups are worth, given each group's errors and size.

    Use it as n, with n × the error rate as the count, in a formula for independent rows.

    >>> round(effective_rows([0, 50, 0, 50, 0, 0, 0, 50], [50] * 8))  # groups fail whole
    8
    """
    errors, sizes = np.asarray(errors), np.asarray(sizes, dtype=float)
    rate, error = pooled_mean(errors, sizes)
    error = error * t_value(confidence, len(sizes) - 1) / z_value(confidence)
    events = np.minimum((errors > 0).sum(axis=-1), (errors < sizes).sum(axis=-1))
    units = sizes.sum() ** 2 / np.square(sizes).sum()  # fewer than the groups, if sizes differ
    return plain(np.minimum(cautious_size(rate, error, units, events), sizes.sum()))[0]


def paired_groups(
    only_a: Numbers, only_b: Numbers, sizes: Numbers, confidence: float = 0.95
) -> Difference:
    """`mcnemar` for groups: the counts are each group's rows wrong by A alone and by B alone.

    >>> paired_groups([9, 0, 0, 0], [0, 1, 0, 1], [10] * 4).p_value > 0.05
    True
    """
    only_a, only_b = np.asarray(only_a, dtype=float), np.asarray(only_b, dtype=float)
    rows = effective_rows(only_a + only_b, sizes, confidence)
    return t_test(*pooled_mean(only_a - only_b, sizes), len(sizes), confidence, rows)
