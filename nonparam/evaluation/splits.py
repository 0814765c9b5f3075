"""Which rows train and which test. That depends on the data and the seed, never on the learner."""

from dataclasses import dataclass

import numpy as np

from nonparam.checks import InputError
from nonparam.evaluation.evaluator import DEFAULT_FOLDS, Evaluator

# Tags that keep these two random streams apart from each other and from the data's.
_FOLD_STREAM, _LEARNER_STREAM = 0xF01D, 0x1EA2
_TRAIN, _UNUSED = -1, -2


def learner_seed(seed: int, fold: int | None = None) -> int:
    """A learner's `random_state`: a new one in each fold, so that its own chance is averaged."""
    key = (_LEARNER_STREAM,) if fold is None else (_LEARNER_STREAM, fold)
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1)[0] >> 1)


@dataclass(frozen=True)
class Splits:
    """`count` pairs of training and test rows."""

    part: np.ndarray  # (N,): the fold that tests each row, else _TRAIN or _UNUSED
    count: int = 1
    in_sample: bool = False  # the training rows are themselves the ones scored

    def train(self, fold: int) -> np.ndarray:
        if self.in_sample:
            return self.test(fold)
        return np.flatnonzero((self.part != fold) & (self.part != _UNUSED))

    def test(self, fold: int) -> np.ndarray:
        return np.flatnonzero(self.part == fold)

    @property
    def tested(self) -> np.ndarray:
        """(N,) True for the rows that some fold tests."""
        return self.part >= 0

    def sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each fold's numbers of training rows and of test rows."""
        counts = np.bincount(self.part - _UNUSED, minlength=self.count - _UNUSED)
        tests = counts[-_UNUSED:]
        return tests if self.in_sample else counts[1:].sum() - tests, tests


@dataclass(frozen=True)
class Rows:
    """What splitting needs to know of the data. `classes` and `groups` are codes from 0."""

    count: int
    classes: np.ndarray | None = None
    groups: np.ndarray | None = None
    is_test: np.ndarray | None = None


def make_splits(
    rows: Rows, evaluator: Evaluator, seed: int, in_sample: bool = False
) -> tuple[Splits, Splits]:
    """The learner's splits and the baseline's, which differ only under two_hypothesis.

    With `in_sample`, a hold-out evaluator scores all rows, unless the data has its own split.
    """
    random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_FOLD_STREAM,)))
    part = np.full(rows.count, _UNUSED, dtype=np.int16)
    everything = np.arange(rows.count)
    if evaluator.uses_folds:
        # The data's own test rows stay unseen, so that they can still test what is chosen here.
        pool = everything if rows.is_test is None else np.flatnonzero(~rows.is_test)
        places = _places(rows, pool, random)
        count = _fold_count(evaluator.folds, int(places.max()) + 1, rows.groups is not None)
        part[pool] = places % count
        return (Splits(part, count),) * 2
    if rows.is_test is None and in_sample:
        return (Splits(np.zeros_like(part), in_sample=True),) * 2
    held = _places(rows, everything, random) % 3 == 0 if rows.is_test is None else rows.is_test
    part[~held], test = _TRAIN, np.flatnonzero(held)
    halves = 2 if evaluator.name == "two_hypothesis" else 1
    places = _places(rows, test, random)
    _check_holdout(int(places.max()) + 1, halves, rows, evaluator)
    sides = [part.copy() for _ in range(halves)]
    for half, side in enumerate(sides):
        side[test[places % halves == half]] = 0
    return Splits(sides[0]), Splits(sides[-1])


def _places(rows: Rows, pool: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each pooled row's place in a shuffled deck that is sorted by class, for dealing in turn.

    A group is one card, filed under its highest class, so its rows share a place.
    """
    count, cards = len(pool), None
    classes = None if rows.classes is None else rows.classes[pool]
    if rows.groups is not None:
        cards = np.unique(rows.groups[pool], return_inverse=True)[1]
        count = int(cards.max()) + 1
        if classes is not None:
            highest = np.zeros(count, dtype=classes.dtype)
            np.maximum.at(highest, cards, classes)
            classes = highest
    deck = random.permutation(count)
    if classes is not None:
        small = classes.astype(np.min_scalar_type(classes.max()))  # sorted by radix, in one pass
        deck = deck[np.argsort(small[deck], kind="stable")]
    places = np.empty(count, dtype=np.intp)
    places[deck] = np.arange(count)
    return places if cards is None else places[cards]


def _fold_count(asked: int, cards: int, grouped: bool) -> int:
    if grouped and cards < 3:
        raise InputError(
            f"Only {cards} group(s) to split. An interval between groups needs 3 or more."
        )
    if asked <= cards:
        return asked
    if grouped and asked == DEFAULT_FOLDS:
        return cards
    way = f"Give evaluator.folds={cards} or fewer." if cards > 1 else "Give more rows."
    raise InputError(
        f"evaluator.folds={asked} is more than the {cards} {'groups' if grouped else 'rows'} "
        f"there are to split. {way}"
    )


def _check_holdout(cards: int, halves: int, rows: Rows, evaluator: Evaluator) -> None:
    grouped = rows.groups is not None
    needed = halves * (2 if grouped else 1)
    if cards < needed:
        raise InputError(
            f"evaluator={evaluator.name} needs {needed} or more held-out "
            f"{'groups' if grouped else 'rows'}, and this data gives it {cards}. "
            f"Use evaluator={'paired_t' if evaluator.compares else 'cv'}."
        )
