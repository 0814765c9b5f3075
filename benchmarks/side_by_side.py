"""Runs a race, each contestant in a fresh process."""

import math
import os
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from benchmarks.catalogue import RACES
from benchmarks.timing import added_memory, best_time, end_workers, in_fresh_process

_LONG = 8  # seconds: in a peer's run this long, its imports hardly count
_IMPORTS = 1.5  # seconds that they may take


class Entry(NamedTuple):
    seconds: float
    megabytes: float
    answer: Any


class Outcome(NamedTuple):
    race: Any
    ours: Entry
    peers: dict[str, Entry]
    disagreeing: list[str]

    @property
    def fastest_peer(self):
        return min(self.peers, key=lambda peer: self.peers[peer].seconds, default=None)


def _contest(race_name, peer, patience=math.inf):
    """The first run imports and compiles. It is the only one if it takes over `patience`."""
    race = RACES[race_name]
    work, arguments = race.peers[peer] if peer else race.ours, race.data()

    def timed(budget=0.0):
        return best_time(lambda: work(*arguments), budget, 25)

    (seconds, answer), memory = timed(), math.nan
    answer = np.asarray(answer)
    answer = answer[:: 1 + len(answer) // 20_000].copy() if answer.ndim else answer
    if seconds < patience:
        memory, (seconds, _) = added_memory(timed)
        if seconds < 1.5:
            seconds = min(seconds, timed(0.8)[0])
    end_workers()
    return Entry(seconds, math.nan if race.whole_command else memory, answer)


def with_avx2(race):
    """Our time with code compiled for AVX2 alone. The peers keep all that the processor has."""
    features = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi2,+popcnt"}
    with mock.patch.dict(os.environ, features):
        return in_fresh_process(_contest, race.name, None, start="spawn").seconds


def run(race):
    print(race.name, flush=True)
    ours, peers, patience = in_fresh_process(_contest, race.name, None), {}, _LONG
    print(f"  nonparam: {ours.seconds * 1e3:.1f} ms", flush=True)
    for peer in race.peers:
        try:
            peers[peer] = entry = in_fresh_process(_contest, race.name, peer, patience)
        except ImportError as error:  # not every peer is built for every machine
            print(f"  {peer} is left out: {error}")
            continue
        patience = min(patience, 1.2 * entry.seconds + _IMPORTS)  # a slower one cannot win
        print(f"  {peer}: {entry.seconds * 1e3:.1f} ms", flush=True)
    answers = {peer: entry.answer for peer, entry in peers.items()}
    answers = answers if race.peers else {"its own check": None}
    disagreeing = [name for name, theirs in answers.items() if not race.agree(ours.answer, theirs)]
    return Outcome(race, ours, peers, disagreeing)
