"""The settings of an evaluation, and which of them go together."""

from dataclasses import dataclass

from nonparam.checks import InputError, check_choice, check_count
from nonparam.stats.basics import check_confidence
from nonparam.stats.proportions import SIDES

DEFAULT_FOLDS = 10
MAX_FOLDS = 10_000

# Each evaluator's methods, and each task's measures. The first is the default.
METHODS = {
    "binomial": ("clopper_pearson", "wilson", "textbook"),
    "cv": ("corrected_t", "textbook"),
    "two_hypothesis": ("newcombe", "textbook"),
    "paired_holdout": ("mcnemar", "textbook"),
    "paired_t": ("corrected_t", "textbook"),
}
MEASURES = {
    "classifier": ("error",),
    "smoother": ("mse",),
    "density": ("lscv", "nll", "ise", "auc"),
    "outlier": ("auc", "flagged"),
}
RATES = ("error", "flagged")  # the measures that count rows


@dataclass(frozen=True)
class Evaluator:
    """How learners are judged: binomial, cv, two_hypothesis, paired_holdout or paired_t.

    `method="textbook"` gives the classroom formula, `measure=None` the one that suits the
    learner, and `side="upper"` a one-sided bound from `binomial`.

    >>> Evaluator("paired_t", folds=5).compares
    True
    """

    name: str
    confidence: float = 0.95
    folds: int = DEFAULT_FOLDS
    method: str = "default"
    measure: str | None = None
    side: str = "both"

    def __post_init__(self) -> None:
        check_choice("evaluator", self.name, METHODS)
        check_confidence(self.confidence, "evaluator.confidence")
        check_choice("evaluator.method", self.method, ("default", *METHODS[self.name]), self.name)
        check_choice("evaluator.side", self.side, SIDES)
        if self.side != "both" and self.name != "binomial":
            raise InputError(f"evaluator.side={self.side} needs evaluator=binomial.")
        if self.measure is not None:
            known = dict.fromkeys(name for names in MEASURES.values() for name in names)
            check_choice("evaluator.measure", self.measure, known)
        check_count("evaluator.folds", self.folds)
        if not 2 <= self.folds <= MAX_FOLDS:
            raise InputError(
                f"evaluator.folds={self.folds} is not allowed. Give 2 to {MAX_FOLDS:,} folds."
            )

    @property
    def compares(self) -> bool:
        """Whether it judges a learner against a baseline."""
        return self.name not in ("binomial", "cv")

    @property
    def uses_folds(self) -> bool:
        """Whether it cross-validates, rather than hold one part out."""
        return self.name in ("cv", "paired_t")

    @property
    def method_name(self) -> str:
        """`method`, with the default spelled out."""
        return METHODS[self.name][0] if self.method == "default" else self.method
