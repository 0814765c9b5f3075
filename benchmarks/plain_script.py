"""What one would write without nonparam: Hydra, scikit-learn, a table and one plot."""

from pathlib import Path

import hydra
import numpy as np
import pandas as pd
from hydra.core.config_store import ConfigStore
from sklearn.model_selection import ShuffleSplit, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

ConfigStore.instance().store("plain", {"k": 5, "n": 400, "folds": 0})
rows = []


@hydra.main(config_name="plain", version_base=None)
def one_point(config):
    random = np.random.default_rng(0)
    y = random.integers(2, size=config.n)
    X = random.normal(size=(config.n, 2)) + y[:, None]
    splits = StratifiedKFold(config.folds) if config.folds else ShuffleSplit(1, test_size=1 / 3)
    accuracy = cross_val_score(KNeighborsClassifier(config.k), X, y, cv=splits)
    rows.append({"k": config.k, "error": 1 - accuracy.mean()})


if __name__ == "__main__":
    one_point()
    results = pd.DataFrame(rows)
    results.to_csv(Path("results.csv"))
    results.plot(x="k", y="error").figure.savefig("error.png")
