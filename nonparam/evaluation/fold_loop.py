"""The fold loop: predict, and hand the predictions to the measures as they arrive."""

import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial

import numpy as np

from nonparam.checks import reason_of
from nonparam.evaluation.adapters import Value
from nonparam.evaluation.resampling import Resampling
from nonparam.evaluation.responses import Responses, needs_class_scores
from nonparam.evaluation.sample import Sample
from nonparam.evaluation.scores import Scores
from nonparam.evaluation.setup import Setup
from nonparam.evaluation.side import Side
from nonparam.evaluation.trainer import FEW_ROWS, Predictions, Trainer
from nonparam.evaluation.trivial import trivial_responses
from nonparam.evaluation.workers import in_order
from nonparam.measures import Measure

BYTES_AT_ONCE = 160_000_000  # of predictions; a longer sweep is taken in several passes

Piece = tuple[int, range, Predictions]  # a round's number, some of its folds, their predictions
Observer = Callable[[Trainer, list[int], np.ndarray, Responses], None]


class PartFailedError(Exception):
    """A learner that works on all rows failed on a part of them."""


def predictions(
    trainer: Trainer, resampling: Resampling, values: list[Value], wanted: set[str]
) -> Generator[Piece, None, None]:
    """Every fold's predictions, in order. One search may answer a whole round at once."""
    rounds = resampling.rounds
    firsts = np.cumsum([0, *map(len, rounds)]).tolist()

    def refits(numbers: Sequence[int]) -> Iterator[Piece]:
        splits = [(number, fold) for number in numbers for fold in range(len(rounds[number]))]

        def task_at(index: int) -> Callable[[], Predictions]:
            number, fold = splits[index]
            rows = rounds[number].train(fold), rounds[number].tests[fold]
            return partial(trainer.predict, values, wanted, *rows, firsts[number] + fold)

        with ExitStack() as stack:
            stack.enter_context(trainer.thread_limit(len(splits)))
            if trainer.adapter.native and len(trainer.dataset.X) > FEW_ROWS:
                found: Iterator[Predictions] = (task_at(i)() for i in range(len(splits)))
            else:
                tasks = in_order(task_at, len(splits), trainer.adapter.is_thread_safe)
                found = stack.enter_context(closing(tasks))
            for (number, fold), each in zip(splits, found, strict=True):
                yield number, range(fold, fold + 1), each

    if not (trainer.may_spare_refits and rounds[0].crossed):
        yield from refits(range(len(rounds)))
        return
    for number, folds in enumerate(rounds):
        whole = trainer.predict_folds(values, wanted, folds)
        yield from refits([number]) if whole is None else [(number, range(len(folds)), whole)]


class SideRun:
    """One side's scores by every measure. A value that fails gets a reason; the others go on."""

    def __init__(
        self, setup: Setup, side: Side, sample: Sample, reference: "SideRun | None"
    ) -> None:
        self.setup, self.side, self.sample = setup, side, sample
        references = reference.scores if reference and reference.sample is sample else {}
        self.scores: dict[str, Scores] = {
            measure.name: Scores(sample, measure, len(side.values), references.get(measure.name))
            for measure in setup.measures
        }
        # The bytes of one value's predictions: for a fold as the learner gives them, and for a
        # whole round, which a pooled measure must hold. Labels are held as small codes.
        folds, n_classes = sample.resampling.repeats[0], max(sample.targets.n_classes, 1)

        def width(*responses: str) -> int:
            return 8 * (n_classes if needs_class_scores(responses) else 1)

        held = {s.measure.response for s in self.scores.values() if s.scored_together(0)}
        fold_bytes = int(folds.n_test.max()) * width(*(m.response for m in setup.measures))
        round_bytes = len(folds.rows) * sum(1 if r == "label" else width(r) for r in held)
        size = BYTES_AT_ONCE // max(fold_bytes, round_bytes)
        self.passes = [
            (batch, measures)
            for batch in side.batches(max(size, 1))
            for measures in side.sharing_a_fit(setup.measures, side.values[batch[0]])
        ]

    def run(self, advance: Callable[[int], None], observe: Observer | None = None) -> None:
        """`advance` hears of each fit. `observe` sees the first repeat's predictions."""
        with warnings.catch_warnings():
            # A search's inner folds may well be more than the rows of a rare class.
            warnings.filterwarnings("ignore", "The least populated class")
            for batch, measures in self.passes:
                self._attempt(batch, measures, advance, observe)

    def _attempt(
        self,
        batch: list[int],
        measures: list[Measure],
        advance: Callable[[int], None],
        observe: Observer | None,
    ) -> None:
        scores, done = [self.scores[measure.name] for measure in measures], []

        def count(fits: int) -> None:
            done.append(fits)
            advance(fits)

        try:
            self._score(batch, scores, count, observe)
        except Exception as error:  # any learner may raise anything
            resampling, reason = self.sample.resampling, " ".join(reason_of(error).split())
            advance(resampling.n_fits - sum(done))
            for each in scores:
                each.forget(np.array(batch))
            if len(batch) > 1:
                for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):
                    self._attempt(half, measures, lambda fits: None, observe)
            elif (
                resampling.parts and sum(done) >= resampling.n_folds and self.setup.may_leave_parts
            ):
                raise PartFailedError(
                    f"{self.side.name} failed in a part of the rows: {reason}"
                ) from None
            else:
                for each in scores:
                    each.reasons[batch[0]] = reason.rstrip(":")

    def _score(
        self,
        batch: list[int],
        scores: list[Scores],
        advance: Callable[[int], None],
        observe: Observer | None,
    ) -> None:
        resampling, places = self.sample.resampling, np.array(batch)
        trainer = self.setup.trainer(self.side, scores[0].measure)
        wanted = {each.measure.response for each in scores}
        if self.setup.finds_outliers:
            wanted.add("flag")
        elif observe and len(batch) == 1:
            wanted |= trainer.responses_for_figures
        values = [self.side.values[place] for place in batch]
        waiting: dict[str, list[np.ndarray]] = {}
        with closing(predictions(trainer, resampling, values, wanted)) as pieces:
            for number, folds, (responses, diagnostics) in pieces:
                whole = resampling.rounds[number]
                for each in scores:
                    self._pass_on(each, places, number, folds, responses, waiting)
                    if number < len(resampling.repeats):
                        for fold, figures in zip(folds, diagnostics, strict=True):
                            each.note(places, self.sample.first_cells[number] + fold, figures)
                if observe and number == 0:
                    rows = whole.rows[whole.edges[folds.start] : whole.edges[folds.stop]]
                    observe(trainer, batch, rows, responses)
                advance(len(folds))

    def _pass_on(
        self,
        scores: Scores,
        places: np.ndarray,
        number: int,
        folds: range,
        responses: Responses,
        waiting: dict[str, list[np.ndarray]],
    ) -> None:
        name, response = scores.measure.name, responses[scores.measure.response]
        count = len(self.sample.resampling.rounds[number])
        if len(folds) == count or not scores.scored_together(number):
            scores.add(places, number, folds, response)
            return
        waiting.setdefault(name, []).append(response)
        if folds.stop == count:
            scores.add(places, number, range(count), np.concatenate(waiting.pop(name), axis=1))


def score_trivial(sample: Sample, measures: list[Measure]) -> dict[str, Scores]:
    """The same measures on the same folds, for the answer that needs no features."""
    found = {measure.name: Scores(sample, measure, 1) for measure in measures}
    by_class = needs_class_scores({measure.response for measure in measures})
    for number, folds in enumerate(sample.resampling.rounds):
        responses = trivial_responses(folds, sample.targets, by_class)
        for scores in found.values():
            scores.add(
                np.zeros(1, int), number, range(len(folds)), responses[scores.measure.response]
            )
    return found
