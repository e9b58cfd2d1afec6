"""A mixture of two normal-inverse-gamma distributions: its density, marginals, moments and exact draws."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from mcmcbook.arguments import Array, Seed, allocate, count, real_array
from mcmcbook.models.normal_inverse_gamma import NormalInverseGamma

BLOCK = 65_536  # draws made at once, so that memory stays near the size of the result


@dataclass(frozen=True, repr=False)
class Mixture:
    """A distribution of (mu, sigma²) with two components. `bimodal.prior` and `bimodal.posterior` return one.

    Attributes
    ----------
    components : pair of NormalInverseGamma
        A and B. Each has a `.centre`, `.ratio`, `.shape`, `.scale` and `.mode()`.
    log_masses : pair of float
        The log of each component's probability.

    Examples
    --------
    >>> import mcmcbook as mc
    >>> post = mc.bimodal.posterior()
    >>> round(post.log_density([0.75, 0.5]), 4), post.log_density([0.75, -0.5])
    (1.6774, -inf)
    >>> print(f"{post.mu_cdf(0):.6f}")
    0.044684
    >>> post.sample(1000, rng=1).shape
    (1000, 2)
    """

    components: tuple[NormalInverseGamma, NormalInverseGamma]
    log_masses: tuple[float, float]
    names: ClassVar[tuple[str, ...]] = ("mu", "sigma2")

    @property
    def masses(self) -> Array:
        """The probability of each component."""
        return np.exp(self.log_masses)

    def log_density(self, point: Any) -> Any:
        """The normalised log density at [mu, sigma²], or at each row of an array shaped (..., 2).

        It is -inf where sigma² <= 0.
        """
        # Metropolis calls this once a step, and NumPy is slow on two numbers.
        pair = point.tolist() if type(point) is np.ndarray and point.ndim == 1 else point
        if type(pair) in (list, tuple) and len(pair) == 2:
            mu, sigma2 = pair
            if isinstance(mu, float) and isinstance(sigma2, float):
                return self._log_density_at(float(mu), float(sigma2))
        points = real_array("point", point)
        if points.shape[-1:] != (2,):
            raise ValueError(
                f"point must be [mu, sigma2], or an array shaped (..., 2), but its shape is {points.shape}. "
                "For a grid, use np.stack([mu, sigma2], axis=-1), or pdf(mu, sigma2)."
            )
        if points.ndim == 1:
            return self._log_density_at(*points.tolist())
        return self._log_density_on(points[..., 0], points[..., 1])

    def pdf(self, mu: ArrayLike, sigma2: ArrayLike) -> Any:
        """The joint density. The arguments are numbers, or arrays that broadcast to a grid."""
        return np.exp(self._log_density_on(real_array("mu", mu), real_array("sigma2", sigma2)))

    def mu_pdf(self, mu: ArrayLike) -> Any:
        """The marginal density of mu."""
        return self._mix(lambda part: part.mu_pdf(real_array("mu", mu)))

    def mu_cdf(self, mu: ArrayLike) -> Any:
        """The probability of a mean below `mu`."""
        return self._mix(lambda part: part.mu_cdf(real_array("mu", mu)))

    def sigma2_pdf(self, sigma2: ArrayLike) -> Any:
        """The marginal density of sigma²."""
        x, outside = _positive_part(real_array("sigma2", sigma2))
        return np.where(outside, 0, self._mix(lambda part: np.exp(part.sigma2.log_density(x, np.log(x)))))[()]

    def sigma2_cdf(self, sigma2: ArrayLike) -> Any:
        """The probability of a variance below `sigma2`."""
        x, outside = _positive_part(given := real_array("sigma2", sigma2))
        return np.where(outside, given > 0, self._mix(lambda part: part.sigma2.cdf(x)))[()]

    def mean(self) -> Array:
        """The exact means of mu and sigma²."""
        return self._moments()[:, 0]

    def var(self) -> Array:
        """The exact variances of mu and sigma²."""
        return self._moments()[:, 1]

    def sample(self, n: int, rng: Seed = None) -> Array:
        """Draw n exact, independent points (mu, sigma²), shaped (n, 2)."""
        draws, rng = allocate((count("n", n), 2)), np.random.default_rng(rng)
        for first in range(0, len(draws), BLOCK):
            block = draws[first : first + BLOCK]
            from_a = rng.random(len(block)) < self.masses[0]
            for part, rows in zip(self.components, (from_a, ~from_a), strict=True):
                block[rows] = part.sample(int(rows.sum()), rng)
        return draws

    def _log_density_at(self, mu: float, sigma2: float) -> float:
        if sigma2 <= 0 or sigma2 == math.inf:
            return -math.inf
        log_sigma2 = math.log(sigma2)
        a = self.log_masses[0] + self.components[0].log_density(mu, sigma2, log_sigma2)
        b = self.log_masses[1] + self.components[1].log_density(mu, sigma2, log_sigma2)
        if a < b:
            a, b = b, a
        return a if b == -math.inf else a + math.log1p(math.exp(b - a))

    def _log_density_on(self, mu: Array, sigma2: Array) -> Any:
        x, outside = _positive_part(sigma2)
        with np.errstate(over="ignore", invalid="ignore"):  # overflow means -inf, and NaN in means NaN out
            a, b = (part.log_density(mu, x, np.log(x)) for part in self.components)
            return np.where(outside, -np.inf, np.logaddexp(self.log_masses[0] + a, self.log_masses[1] + b))

    def _mix(self, function: Callable[[NormalInverseGamma], Any]) -> Any:
        with np.errstate(over="ignore"):
            return sum(mass * function(part) for mass, part in zip(self.masses, self.components, strict=True))

    def _moments(self) -> Array:
        """A row for mu and a row for sigma², each holding the mean and the variance."""
        mu = [(Fraction(part.centre), part.sigma2.mean() / Fraction(part.ratio)) for part in self.components]
        sigma2 = [(part.sigma2.mean(), part.sigma2.var()) for part in self.components]
        return np.array([_pool(self.masses, mu), _pool(self.masses, sigma2)], dtype=float)

    def __repr__(self) -> str:
        lines = (f"  {mass:.6g} of {part}" for mass, part in zip(self.masses, self.components, strict=True))
        return "\n".join(["Mixture:", *lines])


def _pool(masses: Array, moments: Sequence[tuple[Fraction, Fraction]]) -> tuple[Fraction, Fraction]:
    """A mixture's mean and variance from each component's, by the law of total variance."""
    a, b = map(Fraction, masses)
    a, b = a / (a + b), b / (a + b)
    (mean_a, var_a), (mean_b, var_b) = moments
    return a * mean_a + b * mean_b, a * var_a + b * var_b + a * b * (mean_a - mean_b) ** 2


def _positive_part(sigma2: Array) -> tuple[Array, Any]:
    """sigma² with a harmless 1 wherever it is outside the support, and a mask of those places."""
    outside = (sigma2 <= 0) | (sigma2 == np.inf)
    return np.where(outside, 1.0, sigma2), outside
