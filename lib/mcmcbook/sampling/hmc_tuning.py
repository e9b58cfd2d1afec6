"""Self-tuning for Hamiltonian Monte Carlo: the target's scales and correlations, and a step size in those units."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mcmcbook.arguments import Array
from mcmcbook.sampling.chain import DIVERGED, Chains, Kernel
from mcmcbook.sampling.proposals import BEST_SCALE, Proposal
from mcmcbook.sampling.tuning import refuse_runaway
from mcmcbook.user_code import LogDensity

# A chain's position, the log density and the gradient there, and the last trajectory's chance of acceptance.
State: TypeAlias = tuple[Array, float, Array, float]

TARGET_RATE = 0.9  # above the rate that is quickest on a normal target, since shorter steps diverge less
# A trajectory that leaves the support has no chance, however short its steps. Counting it as this much allows half to.
WALL_CREDIT = 0.8
PATH_LENGTH = 2  # in scales: about a third of an orbit
MOST_STEPS = 64
WINDOW_EDGES = (0, 0.05, 0.12, 0.2, 0.3, 0.45, 0.7, 1)  # the scales are refitted between windows


class Leapfrog(NamedTuple):
    """The step size of a trajectory, for each coordinate or as a matrix, and its average number of steps."""

    step_size: Any
    steps: int


class ScaledWalk(Proposal):
    """Random-walk steps that suit a target of these scales."""

    def __init__(self, scales: Array) -> None:
        self.scales = BEST_SCALE / math.sqrt(len(scales)) * scales

    def noise(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        z = rng.standard_normal((shape[0], len(self.scales)))
        return (z * self.scales if self.scales.ndim == 1 else z @ self.scales.T).reshape(shape)


def climb(log_density: LogDensity, gradient: Callable[[Array], Array], x: Array) -> Array:
    """Go uphill from x, by steps no longer than 1, until a step gains little.

    A trajectory that starts far below the target's bulk gathers so much speed that it ends far out on the other side.
    """
    little = 20 + 2 * len(x)  # more than the neck of a funnel offers
    for _ in range(200):
        slope = gradient(x)
        if (steepness := np.abs(slope).max()) < little:
            break
        best = max((x + slope / steepness / 2**k for k in range(30)), key=log_density)
        if not log_density(best) > log_density(x) + little:
            break
        x = best
    return x


def tune_leapfrog(
    chains: Chains, kernel_for: Callable[[Leapfrog], Kernel], steps: int | None
) -> tuple[Leapfrog, Array]:
    """Take the chains through the warm-up. Return the setting learned, and the scales: a vector or a matrix."""
    scales = np.ones(chains.starts[0].size)
    first_guess = log_step = -math.log(len(scales)) / 4  # the best step size falls as d^(-1/4)

    def setting() -> Leapfrog:
        size = math.exp(log_step)
        return Leapfrog(size * scales, steps or min(max(math.ceil(PATH_LENGTH / size), 2), MOST_STEPS))

    for begin, end in pairwise(sorted({round(edge * chains.warmup) for edge in WINDOW_EDGES})):
        visited, log_steps = [], []
        for t in range(end - begin):
            kernel = kernel_for(setting())
            moves = [chains.walk(kernel, state, 1) for state in chains.states]
            chains.states = [state for state, _, _ in moves]
            rate = sum(state[3] or WALL_CREDIT * (outcome[0] != DIVERGED) for state, _, outcome in moves) / len(moves)
            log_step += 3 * (rate - TARGET_RATE) / math.sqrt(t + 1)
            visited.append(chains.states)
            log_steps.append(log_step)
        log_step = float(np.mean(log_steps[len(log_steps) // 2 :]))
        positions, slopes = (
            np.array([[s[i] for s in states] for states in visited[len(visited) // 2 :]]) for i in (0, 2)
        )
        refuse_runaway(positions)
        if end < chains.warmup and len(positions) >= 5 and np.ptp(positions, axis=0).max(axis=0).all():
            scales, log_step = _refit(scales, positions, slopes), first_guess
    return setting(), scales


def _refit(scales: Array, positions: Array, slopes: Array) -> Array:
    """Scales in which the positions and the gradients, each shaped (draws, chains, d), have the same spread.

    On N(m, s²) the gradient is -(x - m) / s², so that gives s even from a chain that has hardly moved.
    """
    d = len(scales)
    constant = np.ptp(slopes, axis=0).max(axis=0) == 0
    x, g = ((values - values.mean(axis=0)).reshape(-1, d) for values in (positions, slopes))
    if constant.any():  # a constant gradient gives no such clue, and the spread must serve
        return np.where(constant, x.std(axis=0), np.sqrt(x.std(axis=0) / g.std(axis=0)))
    # Working in the old scales keeps the matrices well conditioned, however narrow a ridge is.
    if scales.ndim == 2:
        x, g = np.linalg.solve(scales, x.T).T, g @ scales
    each = np.sqrt(x.std(axis=0) / g.std(axis=0))
    rescaled = scales * each if scales.ndim == 2 else each
    if len(x) > 2 * d + 10:
        # The covariance C for which C cov(g) C = cov(x). Only its directions that are far from 1 are trusted.
        a, b = (z.T @ z / np.vdot(z, z) + 1e-10 * np.eye(d) for z in (x / each, g * each))
        root, inverse_root = _power(b, 0.5), _power(b, -0.5)
        values, vectors = np.linalg.eigh(inverse_root @ _power(root @ a @ root, 0.5) @ inverse_root)
        if (far := (values < 0.5) | (values > 2)).any():
            return _as_matrix(rescaled) @ (vectors * np.where(far, np.abs(values), 1) ** 0.5) @ vectors.T
    return rescaled


def _as_matrix(scales: Array) -> Array:
    return scales if scales.ndim == 2 else np.diag(scales)


def _power(matrix: Array, power: float) -> Array:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.maximum(values, 1e-20) ** power @ vectors.T
