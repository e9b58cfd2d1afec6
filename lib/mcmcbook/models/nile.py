"""The annual flow of the Nile, and the exact posterior of a model with one change in its mean.

The first k flows are N(mu1, sigma2) and the rest are N(mu2, sigma2), all independent. The prior is uniform
on k = 1, ..., n - 1, flat on each mean, and proportional to 1 / sigma2.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from mcmcbook.arguments import Array, Seed, allocate, count, finite_array

__all__ = ["ChangePoint", "data", "posterior"]


def data() -> tuple[NDArray[np.int64], Array]:
    """The years 1871 to 1970, and the flow at Aswan in each, in units of 100 million cubic metres.

    These are the public-domain data of Cobb (1978), as distributed with statsmodels.

    Examples
    --------
    >>> years, flows = data()
    >>> print(years[0], flows[0])
    1871 1120.0
    """
    from statsmodels.datasets import nile  # a slow import, so only when it is needed

    table = nile.load().data
    return np.array(table["year"], dtype=np.int64), np.array(table["volume"], dtype=float)


@dataclass(frozen=True, eq=False, repr=False)
class ChangePoint:
    """What `posterior` returns: the exact posterior of (k, mu1, mu2, sigma2).

    Attributes
    ----------
    k : ndarray
        The possible numbers of observations before the change, 1 to n - 1.
    probabilities : ndarray
        The posterior probability of each.
    """

    k: NDArray[np.int64]
    probabilities: Array
    _averages: Array  # for each k, the averages before and after the change
    _squares: Array  # for each k, the sum of squares about those averages
    names: ClassVar[tuple[str, ...]] = ("k", "mu1", "mu2", "sigma2")

    def mean(self) -> Array:
        """The posterior means of k, mu1, mu2 and sigma2."""
        n = len(self.k) + 1
        return self.probabilities @ np.column_stack([self.k, self._averages, self._squares / (n - 4)])

    def sample(self, n: int, rng: Seed = None) -> Array:
        """Exact independent draws of (k, mu1, mu2, sigma2), shaped (n, 4)."""
        draws, rng, size = allocate((count("n", n), 4)), np.random.default_rng(rng), len(self.k) + 1
        k = rng.choice(self.k, len(draws), p=self.probabilities)
        sigma2 = self._squares[k - 1] / rng.chisquare(size - 2, len(draws))
        means = rng.normal(self._averages[k - 1], np.sqrt(sigma2[:, np.newaxis] / np.column_stack([k, size - k])))
        draws[:, 0], draws[:, 1:3], draws[:, 3] = k, means, sigma2
        return draws

    def __repr__(self) -> str:
        best = self.probabilities.argmax()
        return f"ChangePoint(most probable k = {self.k[best]}, with probability {self.probabilities[best]:.4f})"


def posterior(flows: ArrayLike | None = None) -> ChangePoint:
    """The exact posterior of one change in mean, with the means and the variance integrated out.

    Parameters
    ----------
    flows : 1-D array, optional
        A series of five or more values, in order. The default is the Nile's.

    Examples
    --------
    >>> posterior()
    ChangePoint(most probable k = 28, with probability 0.7643)
    """
    y = data()[1] if flows is None else finite_array("flows", flows)
    if y.ndim != 1 or len(y) < 5:
        raise ValueError(
            f"flows must be a 1-D series of five or more values, or the variance has no posterior mean, "
            f"but its shape is {y.shape}."
        )
    if np.count_nonzero(y[1:] != y[:-1]) < 2:
        raise ValueError(
            "flows is constant, or constant on each side of one jump, so the posterior piles up at zero "
            "variance and has no finite integral. This model needs a series with some noise."
        )
    n, k = len(y), np.arange(1, len(y))
    # Running sums would be quicker, but lose the noise to rounding when the jump is much larger than it.
    with np.errstate(all="ignore"):
        averages = np.array([(y[:i].mean(), y[i:].mean()) for i in k])
        squares = np.array([i * y[:i].var() + (n - i) * y[i:].var() for i in k])
    if not (np.isfinite(squares) & (squares >= np.finfo(float).tiny)).all():
        raise ValueError("The squares of flows overflow or underflow. Change the units, to bring the values nearer 1.")
    log_p = -np.log(k * (n - k)) / 2 - (n - 2) / 2 * np.log(squares)
    return ChangePoint(k, special.softmax(log_p), averages, squares)
