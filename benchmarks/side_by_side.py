"""Runs the races, each contestant in a fresh process."""

import os
from unittest import mock

import numpy as np
from joblib.externals.loky import get_reusable_executor

from benchmarks.races import RACES
from benchmarks.timing import added_memory, best_time, in_fresh_process


def _contest(race_name, peer):
    race = RACES[race_name]
    work, arguments = race.peers[peer] if peer else race.ours, race.data()
    first, answer = best_time(lambda: work(*arguments), most=1)  # imports and compiles
    answer = np.asarray(answer)
    answer = answer[:: 1 + len(answer) // 20_000].copy() if answer.ndim else answer
    memory, _ = added_memory(lambda: work(*arguments))
    seconds, _ = best_time(lambda: work(*arguments), 1 if first > 3 else 2, 25)
    get_reusable_executor().shutdown()  # or a peer's idle workers hold this process for minutes
    return seconds, memory, answer


def with_avx2(race):
    """Our time with code compiled for AVX2 alone. The peers keep all that the processor has."""
    features = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi2,+popcnt"}
    with mock.patch.dict(os.environ, features):
        return in_fresh_process(_contest, race.name, None)[0]


def run(race):
    print(race.name, flush=True)
    ours, our_memory, our_answer = in_fresh_process(_contest, race.name, None)
    entries = []
    for peer in race.peers:
        try:
            seconds, memory, answer = in_fresh_process(_contest, race.name, peer)
        except ImportError as error:  # not every peer is built for every machine
            print(f"  {peer} is left out: {error}")
            continue
        entries.append((seconds, peer, memory, bool(race.agree(our_answer, answer))))
        print(f"  {peer}: {seconds * 1e3:.1f} ms" + ("" if entries[-1][3] else ", DISAGREES"))
    seconds, peer, memory, _ = min(entries)
    return {
        "work": race.name,
        "ours": ours,
        "our_memory": our_memory,
        "peer": peer,
        "theirs": seconds,
        "their_memory": memory,
        "target": race.target,
        "agree": all(entry[3] for entry in entries),
    }
