"""A seeded table of the kind that users bring: mixed units, long tails, rounding, text and gaps."""

import numpy as np
import pandas as pd


def table(n, seed=0):
    """Features, then targets, then the columns that play other roles."""
    random = np.random.default_rng(seed)
    level, spend = random.standard_t(4, n), random.lognormal(5, 1, n).round(2)
    age, plan = random.integers(18, 90, n), random.integers(4, size=n)
    signal = np.sin(level) + np.log(spend) / 2 + age / 60 + plan / 4
    noisy = signal + random.normal(0, 0.8, n)
    share = noisy.argsort().argsort() / n
    wide = random.normal(size=(n, 7)).round(4) + signal[:, None] / 4
    return pd.DataFrame(
        {
            "level": level.round(6),
            "spend": spend,
            "age": age,
            "plan": np.array(["basic", "plus", "família", "pro"])[plan],
            "gappy": np.where(random.random(n) < 0.1, np.nan, level.round(1)),
            **{f"x{j}": column for j, column in enumerate(wide.T)},
            "left": np.where(share > 0.7, "yes", "no"),
            "fraud": (share > 0.93) * 1,
            "grade": np.array([*"ABCDEFG"])[(share * 7).astype(int)],
            "price": np.exp(noisy / 2).round(3),
            "panel": random.permutation(n) // 5,
            "day": np.datetime64("2020-01-01") + random.integers(2_000, size=n),
            "weight": random.lognormal(size=n).round(3),
        }
    )
