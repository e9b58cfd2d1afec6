"""How a Metropolis chain chooses the next point to try, and the symmetric random walks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mcmcbook.arguments import Array, finite_array, positive, real_array
from mcmcbook.user_code import LogDensity

# propose(x, noise) returns y and log q(x | y) - log q(y | x). None stands for a random walk: x + noise, and 0.
Propose: TypeAlias = Callable[[Any, Any], tuple[Any, float]] | None

# On a d-dimensional normal target, the best steps have about 2.38² / d times the target's covariance.
BEST_SCALE = 2.38


class Proposal:
    """A rule for choosing the next point to try. Unless a subclass says otherwise, a symmetric random walk."""

    def noise(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Any:
        """Draw the random part of many proposals. For a random walk, it is shaped (steps,) or (steps, d)."""
        raise NotImplementedError

    def proposer(self, shape: tuple[int, ...]) -> Propose:
        """The function that makes a proposal from a point of this shape and one piece of noise."""
        return None

    def check(self, log_density: LogDensity, starts: Array) -> None:
        """Raise an error if this proposal cannot sample the target from these starts."""

    def cautions(self, log_density: LogDensity, shape: tuple[int, ...]) -> Iterable[str]:
        """Why the error bars of a run with this proposal cannot be trusted, if they cannot."""
        return ()


@dataclass(frozen=True, kw_only=True)
class NormalStep(Proposal):
    """Propose the current point plus normal noise.

    Parameters
    ----------
    sd : float or sequence of floats
        The standard deviation (not the variance) of a step: one value, or one for each coordinate.

    Examples
    --------
    >>> NormalStep(sd=[0.5, 2])
    NormalStep(sd=(0.5, 2.0))
    """

    sd: ArrayLike

    def __post_init__(self) -> None:
        object.__setattr__(self, "sd", step_sizes("sd", self.sd))

    def noise(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return np.multiply(noise := rng.standard_normal(shape), self.sd, out=noise)

    def check(self, log_density: LogDensity, starts: Array) -> None:
        check_length("sd", self.sd, starts)


@dataclass(frozen=True, kw_only=True)
class LaplaceStep(Proposal):
    """Propose the current point plus double exponential (Laplace) noise.

    Parameters
    ----------
    scale : float or sequence of floats
        The b in the step's density exp(-abs(z) / b) / 2b, whose variance is 2 b²: one value, or one for
        each coordinate.

    Examples
    --------
    >>> LaplaceStep(scale=1)
    LaplaceStep(scale=1.0)
    """

    scale: ArrayLike

    def __post_init__(self) -> None:
        object.__setattr__(self, "scale", step_sizes("scale", self.scale))

    def noise(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return np.multiply(rng.laplace(size=shape), self.scale)

    def check(self, log_density: LogDensity, starts: Array) -> None:
        check_length("scale", self.scale, starts)


@dataclass(frozen=True, kw_only=True, eq=False)
class CorrelatedStep(Proposal):
    """Propose the current point plus multivariate normal noise.

    Parameters
    ----------
    covariance : array
        The covariance matrix of a step, shaped (d, d).

    Examples
    --------
    >>> CorrelatedStep(covariance=[[4, 1], [1, 1]]).sd
    array([2., 1.])
    """

    covariance: Array

    def __post_init__(self) -> None:
        matrix = finite_array("covariance", self.covariance).copy()
        object.__setattr__(self, "covariance", matrix)
        if matrix.ndim != 2 or matrix.shape != matrix.T.shape:
            raise ValueError(f"covariance must be a square matrix, but its shape is {matrix.shape}.")
        try:
            root = self._root
        except np.linalg.LinAlgError:
            raise ValueError("covariance must be positive definite, with every correlation inside (-1, 1).") from None
        if (abs(root @ root.T - matrix) > 1e-8 * np.outer(self.sd, self.sd)).any():
            raise ValueError("covariance must be symmetric.")

    @cached_property
    def _root(self) -> Array:
        return np.linalg.cholesky(self.covariance).astype(float)

    @property
    def sd(self) -> Array:
        """The standard deviation of a step in each coordinate."""
        return np.sqrt(np.diag(self.covariance))

    def noise(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return (rng.standard_normal((shape[0], len(self._root))) @ self._root.T).reshape(shape)

    def check(self, log_density: LogDensity, starts: Array) -> None:
        check_length("covariance", self.sd, starts)


@dataclass(frozen=True)
class LeapingStep(Proposal):
    """Take ordinary steps, but make one in ten, at random, five times as long. Self-tuning returns one of these.

    On a single hill the leaps waste about a tenth of the run. They are insurance against a nearby second mode,
    which steps fitted to the first might never find.

    Parameters
    ----------
    step : NormalStep or CorrelatedStep
        The ordinary step.
    jumps : array, optional
        The gaps between the target's modes, one a row. If there are any, two proposals in five instead add or
        subtract one of them, at random. Self-tuning fills them in when it finds several modes.

    Examples
    --------
    >>> LeapingStep(NormalStep(sd=2.4)).sd
    2.4
    """

    step: NormalStep | CorrelatedStep
    jumps: Any = field(default=(), kw_only=True)
    RATE: ClassVar[float] = 0.1
    FACTOR: ClassVar[float] = 5
    JUMP_RATE: ClassVar[float] = 0.4

    def __post_init__(self) -> None:
        if not isinstance(self.step, NormalStep | CorrelatedStep):
            raise TypeError(f"step must be a NormalStep or a CorrelatedStep, but it is {self.step!r:.80}.")
        object.__setattr__(self, "jumps", tuple(map(tuple, np.c_[finite_array("jumps", self.jumps)].tolist())))

    @property
    def sd(self) -> ArrayLike:
        """The standard deviation of an ordinary step."""
        return self.step.sd

    def noise(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        noise = self.step.noise(rng, shape)
        noise[rng.random(len(noise)) < self.RATE] *= self.FACTOR
        if self.jumps:
            gaps, jumping = np.reshape(self.jumps, (-1, *shape[1:])), rng.random(len(noise)) < self.JUMP_RATE
            noise[jumping] = rng.choice(np.concatenate([gaps, -gaps]), np.count_nonzero(jumping))
        return noise

    def check(self, log_density: LogDensity, starts: Array) -> None:
        self.step.check(log_density, starts)
        if self.jumps:
            check_length("jumps", self.jumps[0], starts)


def normal_step(covariance: Array, shape: tuple[int, ...]) -> NormalStep | CorrelatedStep:
    """Normal steps with this covariance, for points of this shape."""
    return CorrelatedStep(covariance=covariance) if shape else NormalStep(sd=np.sqrt(covariance.item()))


def step_covariance(step: NormalStep | CorrelatedStep) -> Array:
    """The covariance that `normal_step` was given."""
    return step.covariance if isinstance(step, CorrelatedStep) else np.atleast_2d(np.square(step.sd))


def step_sizes(name: str, value: Any) -> float | tuple[float, ...]:
    """Return one positive step size, or a tuple of them."""
    sizes = real_array(name, value)
    if sizes.ndim > 1 or not sizes.size:
        raise ValueError(f"{name} must be one value, or one for each coordinate, but its shape is {sizes.shape}.")
    return tuple(positive(name, size) for size in sizes) if sizes.ndim else positive(name, sizes)


def check_length(name: str, sizes: ArrayLike, starts: Array) -> None:
    """Refuse step sizes that are for another number of coordinates than the starts have."""
    if np.ndim(sizes) and np.size(sizes) != starts[0].size:
        raise ValueError(f"{name} is for {np.size(sizes)} coordinates, but the start has {starts[0].size}.")
