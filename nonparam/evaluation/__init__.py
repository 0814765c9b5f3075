"""Splits, the fold loop, measures and evaluators: the code behind `evaluate` and every run."""

from nonparam.evaluation.api import evaluate, experiment_for
from nonparam.evaluation.conclusion import conclude
from nonparam.evaluation.estimators import axis_of, task_of
from nonparam.evaluation.evaluator import MAX_FOLDS, MEASURES, METHODS, Evaluator
from nonparam.evaluation.experiment import Experiment, Outcome
from nonparam.evaluation.model import Model
from nonparam.evaluation.ranking import best_point
from nonparam.evaluation.verdicts import finish

__all__ = [
    "MAX_FOLDS",
    "MEASURES",
    "METHODS",
    "Evaluator",
    "Experiment",
    "Model",
    "Outcome",
    "axis_of",
    "best_point",
    "conclude",
    "evaluate",
    "experiment_for",
    "finish",
    "task_of",
]
