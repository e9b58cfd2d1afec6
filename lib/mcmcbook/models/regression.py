"""Exact answers for the normal linear model, y ~ N(X beta, sigma² I), under its conjugate prior and the g-prior."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from mcmcbook.arguments import Array, Seed, count, finite_array, positive

__all__ = ["LinearModel", "prior", "g_prior_log_marginal"]


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A prior or a posterior: sigma² is IG(shape, scale), and given it beta is N(centre, sigma² ratio⁻¹).

    Build one with `prior`, and turn it into a posterior with `update`. A point is the coefficients, then sigma².
    """

    centre: Array
    ratio: Array
    shape: float
    scale: float

    def update(self, X: ArrayLike, y: ArrayLike) -> LinearModel:
        """The posterior, given a row of X for each observation in y."""
        X, y = _data(X, y)
        self._require_columns("X", X)
        ratio = self.ratio + X.T @ X
        shift = np.linalg.solve(ratio, X.T @ (y - X @ self.centre))
        residuals = y - X @ (self.centre + shift)
        squares = float(residuals @ residuals + shift @ self.ratio @ shift)
        return LinearModel(self.centre + shift, ratio, self.shape + len(y) / 2, self.scale + squares / 2)

    def log_marginal_likelihood(self, X: ArrayLike, y: ArrayLike) -> float:
        """The log density of all of y, with the coefficients and the variance integrated out."""
        return self.update(X, y)._log_constant() - self._log_constant() - np.size(y) / 2 * math.log(2 * math.pi)

    def mean(self) -> Array:
        """The means of the coefficients and of sigma². That of sigma² is infinite unless the shape is above 1."""
        return np.append(self.centre, self.sigma2().mean())

    def sigma2(self) -> Any:
        """The marginal of sigma², as a SciPy distribution."""
        return stats.invgamma(self.shape, scale=self.scale)

    def level(self, x: ArrayLike) -> Any:
        """The distribution of x · beta, for one row of predictors or for each of several. It is a Student's t.

        A row of the identity matrix picks out one coefficient.
        """
        return self._student(x, noise=0)

    def predictive(self, x: ArrayLike) -> Any:
        """The distribution of a new observation, for one row of predictors or for each of several."""
        return self._student(x, noise=1)

    def sample(self, n: int, rng: Seed = None) -> Array:
        """Exact independent draws of the coefficients and sigma², one in each row."""
        n, rng = count("n", n), np.random.default_rng(rng)
        sigma2 = self.scale / rng.gamma(self.shape, size=n)
        standard = rng.standard_normal((len(self.centre), n))
        offsets = np.linalg.solve(np.linalg.cholesky(self.ratio).T, standard) * np.sqrt(sigma2)
        return np.column_stack([self.centre + offsets.T, sigma2])

    def _student(self, x: ArrayLike, noise: float) -> Any:
        x = finite_array("x", x)
        self._require_columns("x", x)
        spread = noise + np.sum(x * np.linalg.solve(self.ratio, x.T).T, axis=-1)
        return stats.t(2 * self.shape, x @ self.centre, np.sqrt(self.scale / self.shape * spread))

    def _require_columns(self, name: str, rows: Array) -> None:
        if rows.ndim not in (1, 2) or rows.shape[-1] != len(self.centre):
            raise ValueError(
                f"Each row of {name} needs a value for each of the {len(self.centre)} coefficients, with a 1 for "
                f"any intercept, but its shape is {rows.shape}."
            )

    def _log_constant(self) -> float:
        normal = len(self.centre) * math.log(2 * math.pi) - np.linalg.slogdet(self.ratio).logabsdet
        return normal / 2 + math.lgamma(self.shape) - self.shape * math.log(self.scale)


def prior(centre: ArrayLike, ratio: ArrayLike, shape: float, scale: float) -> LinearModel:
    """The conjugate prior: sigma² is IG(shape, scale), and given it the coefficients are N(centre, sigma² ratio⁻¹).

    Parameters
    ----------
    centre : 1-D array
        The prior mean of each coefficient.
    ratio : 2-D array
        A symmetric, positive definite matrix: sigma² times the inverse of the coefficients' prior covariance.
    shape, scale : float
        Those of the inverse gamma.

    Examples
    --------
    >>> post = prior([0, 0], np.eye(2), 3, 2).update([[1, -1], [1, 0], [1, 1]], [1, 2, 6])
    >>> post.mean().round(3).tolist()
    [2.25, 1.667, 2.345]
    >>> round(float(post.predictive([1, 2]).mean()), 3)
    5.583
    """
    centre, ratio = finite_array("centre", centre), finite_array("ratio", ratio)
    if centre.ndim != 1 or not centre.size or ratio.shape != centre.shape * 2:
        raise ValueError(
            f"centre must hold a value for each coefficient, and ratio be a square matrix of that size, such as "
            f"np.eye(len(centre)), but their shapes are {centre.shape} and {ratio.shape}."
        )
    if np.abs(ratio - ratio.T).max() > 1e-8 * np.abs(ratio).max() or np.linalg.eigvalsh(ratio).min() <= 0:
        raise ValueError("ratio must be symmetric and positive definite, like the inverse of a covariance matrix.")
    return LinearModel(centre, ratio, positive("shape", shape), positive("scale", scale))


def g_prior_log_marginal(X: ArrayLike, y: ArrayLike, g: float) -> float:
    """The log marginal likelihood under Zellner's g-prior, for comparing sets of predictors.

    The model adds an intercept with a flat prior, and sigma² has the prior 1 / sigma². The coefficients of the
    columns of X, once those are centred, are N(0, g sigma² (X'X)⁻¹). X has no column of ones, and may have no
    columns at all. The two improper priors leave a constant undecided, so only differences between models mean
    anything.

    Examples
    --------
    >>> x, y = np.array([[0], [1], [2], [3], [4]]), [1, 3, 4, 8, 9]
    >>> round(g_prior_log_marginal(x, y, g=5) - g_prior_log_marginal(x[:, :0], y, g=5), 2)
    2.31
    """
    (X, y), g = _data(X, y), positive("g", g)
    if len(y) < 2 or np.ptp(y) == 0:
        raise ValueError("y must hold at least two different values, or the posterior has no finite integral.")
    (n, d), X, y = X.shape, X - X.mean(axis=0), y - y.mean()
    fit, _, rank, _ = np.linalg.lstsq(X, y)
    if rank < d:
        raise ValueError("A column of X is constant, or is a combination of the others. Leave it out.")
    squares = (y @ y + g * np.sum((y - X @ fit) ** 2)) / (1 + g)
    half = (n - 1) / 2
    return float(special.gammaln(half) - half * math.log(math.pi * squares) - (math.log(n) + d * math.log1p(g)) / 2)


def _data(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    X, y = finite_array("X", X), finite_array("y", y)
    if X.ndim != 2 or y.shape != X.shape[:1]:
        raise ValueError(f"X needs a row for each value of the 1-D array y, but their shapes are {X.shape}, {y.shape}.")
    return X, y
