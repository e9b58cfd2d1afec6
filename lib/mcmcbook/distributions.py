"""One way to draw from a SciPy distribution and to evaluate it, whichever of SciPy's interfaces it has."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from mcmcbook.arguments import Array


@dataclass(frozen=True, eq=False)
class Distribution:
    """A distribution over numbers or vectors. Build one with `distribution`.

    Attributes
    ----------
    law : object
        The SciPy distribution, as it was given.
    shape : tuple
        The shape of one draw: () or (d,). A univariate law with the shape (d,) is used in every coordinate.
    space : str
        Where it lives: "continuous", "discrete", "simplex" (a Dirichlet) or "sphere".
    """

    law: Any
    shape: tuple[int, ...]
    space: Literal["continuous", "discrete", "simplex", "sphere"]

    @property
    def separable(self) -> bool:
        """Whether it is univariate, or has independent coordinates. Only then has it a `cdf` and a `quantile`."""
        return hasattr(self.law, "support")

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        """n independent draws, as floats shaped (n,) or (n, d)."""
        return np.asarray(_draw(self.law, n, self.shape, rng), dtype=float).reshape(n, *self.shape)

    def log_density(self, x: Array) -> Array:
        """The log density, or log probability if it is discrete, at n points shaped like draws."""
        if self.space == "simplex":
            return _dirichlet_log_density(self.law.alpha, x)
        values = self.law.logpmf(x) if self.space == "discrete" else self.law.logpdf(x)
        return np.reshape(values, (len(x), -1)).sum(axis=1)

    def support(self) -> tuple[Array, Array]:
        """The least and the greatest value of each coordinate. They are infinite unless it is separable."""
        low, high = self.law.support() if self.separable else (-math.inf, math.inf)
        return np.full(self.shape, np.squeeze(low), dtype=float), np.full(self.shape, np.squeeze(high), dtype=float)

    def cdf(self, x: ArrayLike) -> Array:
        """Each coordinate's probability of x or less."""
        return self.law.cdf(x)

    def quantile(self, p: ArrayLike) -> Array:
        """Each coordinate's value with probability p below it: np.shape(p) + shape of them."""
        inverse = self.law.ppf if hasattr(self.law, "ppf") else self.law.icdf
        return inverse(np.multiply.outer(p, np.ones(self.shape or 1))).reshape(np.shape(p) + self.shape)


def is_distribution(law: Any) -> bool:
    """Whether `law` is meant as a distribution, rather than as a function."""
    return isinstance(law, Distribution) or any(hasattr(law, method) for method in ("rvs", "logpdf", "logpmf"))


def distribution(name: str, law: Any) -> Distribution:
    """Read the argument called `name` as a distribution over numbers or vectors, or say why it is not one.

    Examples
    --------
    >>> from scipy import stats
    >>> [distribution("law", law).shape for law in (stats.Normal(), stats.norm([0, 5]), stats.dirichlet([1, 2, 3]))]
    [(), (2,), (3,)]
    """
    if isinstance(law, Distribution):
        return law
    kind = getattr(law, "__name__", type(law).__name__)
    wanted = f"{name} must be a frozen SciPy distribution, such as scipy.stats.laplace()"
    if not is_distribution(law) or isinstance(law, type) or kind.endswith("_gen") or getattr(law, "numargs", 0):
        raise TypeError(f"{wanted} (note the brackets), but it is a {kind}.")
    kind = kind.removesuffix("_frozen")
    if not (hasattr(law, "rvs") or hasattr(law, "sample")) or not (hasattr(law, "logpdf") or hasattr(law, "logpmf")):
        raise TypeError(f"{wanted}, that can both draw points and give their log density. A {kind} cannot.")
    ends = np.array(law.support() if hasattr(law, "support") else [0, 0])
    if np.isnan(ends).any():
        raise ValueError(f"{name} has invalid parameters, such as a scale that is not positive.")
    trial = np.asarray(_draw(law, 3, ends.shape[1:], np.random.default_rng(0)))
    if trial.ndim > 2 or len(trial) != 3:
        raise TypeError(f"{name} must draw numbers or vectors, but this {kind} draws matrices or several things.")
    shape = () if trial.size == 3 else trial.shape[1:]
    # SciPy's newer distributions have both methods, and a continuous one gives each point no probability.
    if hasattr(law, "logpmf") and np.isfinite(law.logpmf(trial)).all():
        return Distribution(law, shape, "discrete")
    if kind == "dirichlet":
        return Distribution(law, shape, "simplex")
    return Distribution(law, shape, "sphere" if kind == "vonmises_fisher" else "continuous")


def _draw(law: Any, n: int, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
    if not hasattr(law, "rvs"):
        return law.sample(n if np.ndim(law.support()[0]) else (n, *shape), rng=rng)
    # A univariate family with vectors for its parameters wants the whole shape, and a multivariate one only n.
    return law.rvs(size=(n, *shape) if shape and hasattr(law, "support") else n, random_state=rng)


def _dirichlet_log_density(alpha: Array, x: Array) -> Array:
    """SciPy's own takes its points as columns, and raises an error off the simplex, where this gives -inf."""
    inside = (x >= 0).all(axis=1) & np.isclose(x.sum(axis=1), 1, rtol=0, atol=1e-9)
    with np.errstate(divide="ignore", invalid="ignore"):
        terms = np.where(alpha == 1, 0, (alpha - 1) * np.log(x)).sum(axis=1)
    return np.where(inside, terms + math.lgamma(alpha.sum()) - sum(map(math.lgamma, alpha)), -math.inf)
