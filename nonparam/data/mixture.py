"""A mixture of normal clusters: its samples, and the truths that follow from it."""

from dataclasses import dataclass

import numpy as np

from nonparam.data.dataset import Truth

REACH = 6.0  # standard deviations, beyond which a cluster has no mass to speak of


@dataclass(frozen=True, eq=False)
class Mixture:
    """Clusters with `counts` (C,), `means` (C, d) and `variances` (C, d)."""

    counts: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @property
    def priors(self) -> np.ndarray:
        return self.counts / self.counts.sum()

    def sample(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Shuffled rows (N, d) and the cluster of each (N,)."""
        cluster = rng.permutation(np.repeat(np.arange(len(self.counts)), self.counts))
        X = rng.standard_normal((len(cluster), self.means.shape[1]))
        X *= np.sqrt(self.variances)[cluster]
        X += self.means[cluster]
        return X, cluster

    def density(self, X: np.ndarray) -> np.ndarray:
        return self._joint(np.reshape(X, (-1, self.means.shape[1]))).sum(axis=0)

    def bayes_error(self) -> float:
        """The mean of 1 − the largest posterior, on a grid fitted to each cluster in turn."""
        width = self.means.shape[1]
        axis = np.linspace(-REACH, REACH, 4001 if width == 1 else 201)
        grid = np.array([part.ravel() for part in np.meshgrid(*[axis] * width)]).T
        weights = _normal(grid, np.ones(width))
        error = 0.0
        for prior, mean, variance in zip(self.priors, self.means, self.variances, strict=True):
            if prior:
                joint = self._joint(mean + grid * np.sqrt(variance))
                doubt = 1 - joint.max(axis=0) / joint.sum(axis=0)
                error += prior * np.average(doubt, weights=weights)
        return float(error)

    def truth(self, bayes_error: float | None = None) -> Truth:
        reach = REACH * np.sqrt(self.variances)
        # The product of two normal densities integrates to a normal density of their gap.
        overlaps = _normal(
            self.means[:, None] - self.means, self.variances[:, None] + self.variances
        )
        return Truth(
            bayes_error=bayes_error,
            density=self.density,
            squared_integral=float((np.outer(self.priors, self.priors) * overlaps).sum()),
            bounds=np.column_stack([(self.means - reach).min(0), (self.means + reach).max(0)]),
        )

    def with_noise(self, n_features: int) -> "Mixture":
        """The mixture with standard normal features added."""
        added = ((0, 0), (0, n_features))
        variances = np.pad(self.variances, added, constant_values=1.0)
        return Mixture(self.counts, np.pad(self.means, added), variances)

    def _joint(self, X: np.ndarray) -> np.ndarray:
        """Prior times density, (C, N)."""
        clusters = zip(self.priors, self.means, self.variances, strict=True)
        return np.array([prior * _normal(X - mean, variance) for prior, mean, variance in clusters])


def _normal(offsets: np.ndarray, variances: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * (offsets**2 / variances + np.log(2 * np.pi * variances)).sum(axis=-1))
