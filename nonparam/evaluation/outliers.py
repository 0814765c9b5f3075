"""Which label marks the outliers."""

import re

import numpy as np

_STRANGE = re.compile(r"outliers?|anomal(y|ies|ous)|abnormal|novel(ty)?", re.IGNORECASE)
_USUAL = re.compile(r"inliers?|normal", re.IGNORECASE)
RARE = 0.4  # two classes nearer in size than this are classes, not normal rows and outliers


def outlier_class(
    labels: np.ndarray, codes: np.ndarray, is_test: np.ndarray | None, scored: np.ndarray | None
) -> int | None:
    """The code of the outliers' label, or None unless the `scored` rows hold both of two labels.

    It is the one whose name says so; else the rare one, among the training rows if the data has
    its own split.

    >>> outlier_class(np.array(["bad", "good"]), np.array([1, 1, 0, 1]), None, None)
    0
    """
    if len(labels) != 2 or np.ptp(codes if scored is None else codes[scored]) == 0:
        return None
    for code, label in enumerate(labels):
        if _STRANGE.fullmatch(str(label)):
            return code
        if _USUAL.fullmatch(str(label)):
            return 1 - code
    counts = np.bincount(codes if is_test is None else codes[~is_test], minlength=2)
    return int(counts.argmin()) if counts.min() < RARE * counts.sum() else None
