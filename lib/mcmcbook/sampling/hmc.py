"""Hamiltonian Monte Carlo."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mcmcbook.arguments import Array, Seed, count, finite_array
from mcmcbook.checking.gradient import check_gradient
from mcmcbook.results import Run
from mcmcbook.sampling.chain import ACCEPTED, DIVERGED, Chains, Kernel, Outcomes
from mcmcbook.sampling.compiling import add_product, assign, borrowed, build, compilable, quick_generator
from mcmcbook.sampling.hmc_tuning import MOST_STEPS, Leapfrog, ScaledWalk, State, climb, tune_leapfrog
from mcmcbook.sampling.metropolis import metropolis_kernels
from mcmcbook.sampling.modes import find_modes
from mcmcbook.sampling.proposals import check_length, step_sizes
from mcmcbook.sampling.starts import points
from mcmcbook.sampling.target import Target
from mcmcbook.user_code import LogDensity, checked, require_function

Gradient: TypeAlias = Callable[[Any], Any]
Sizes: TypeAlias = tuple[Array, Array, Array]  # of a step of position, a step of momentum and half a step of momentum

DIVERGENT_ERROR = 1000  # an energy error that no sound trajectory comes near
DEFAULT_WARMUP = 500


@compilable
def slide(gradient: Gradient, x: Array, v: Array, slope: Array, sizes: Sizes, steps: int) -> Array:
    """Move x and v by leapfrog steps, in place. `slope` is the gradient at the start. Return the one at the end."""
    drift, kick, half_kick = borrowed(sizes[0]), borrowed(sizes[1]), borrowed(sizes[2])
    add_product(v, half_kick, slope)  # Half a step of momentum,
    for step in range(1, steps + 1):
        add_product(x, drift, v)  # a whole step of position,
        slope = gradient(x)
        add_product(v, kick if step < steps else half_kick, slope)  # and the other half, with the next step's first.
    return slope


def hmc_steps(log_density: LogDensity, gradient: Gradient) -> Callable[..., State]:
    """The algorithm. Its state carries the log density and the gradient, so that neither is computed twice.

    The normal `momenta` and the uniform `u` are drawn beforehand, a row for each trajectory.
    """

    def steps(state: State, sizes: Sizes, length: int, momenta: Array, u: Array, out: Array, outcomes: Any) -> State:
        x, log_p_x, slope_x, chance = state
        x, slope_x, y = x.copy(), slope_x.copy(), x.copy()
        for t in range(len(out)):
            # 1. Draw a momentum.
            v = borrowed(momenta)[t]
            energy = v.dot(v) / 2 - log_p_x
            # 2. Follow the trajectory, for a random length: a fixed one could be a whole orbit, and go nowhere.
            assign(y, x)
            slope_y = slide(gradient, borrowed(y), v, slope_x, sizes, 1 + int(u[t, 0] * (2 * length - 1)))
            log_p_y, kinetic = log_density(y), v.dot(v) / 2
            # 3. Accept with probability min(1, exp(-error)).
            error = kinetic - log_p_y - energy
            chance = math.exp(-max(error, 0.0)) if error < math.inf else 0.0
            if u[t, 1] < chance:
                assign(x, y)
                assign(slope_x, slope_y)
                log_p_x, outcomes[t] = log_p_y, ACCEPTED
            # To step gently out of the support is no divergence, so there only the kinetic energy counts.
            elif not (error if log_p_y > -math.inf else kinetic - log_p_x - energy) < DIVERGENT_ERROR:
                outcomes[t] = DIVERGED
            assign(out[t], x)
        return x, log_p_x, slope_x, chance

    return steps


def leapfrog(gradient: Gradient, x: ArrayLike, v: ArrayLike, step_size: ArrayLike, steps: int) -> tuple[Array, Array]:
    """Follow one trajectory from position x with momentum v.

    `gradient` is that of the log density, and `step_size` is one value or one for each coordinate.
    Return the positions and the momenta, each with `steps + 1` rows.

    Examples
    --------
    >>> x, v = leapfrog(lambda x: -x, 1.0, 0.0, math.pi / 100, 100)  # half an orbit on N(0, 1)
    >>> round(float(x[-1]), 3)
    -1.0
    """
    require_function("gradient", gradient)
    x, v = finite_array("x", x), finite_array("v", v)
    if x.ndim > 1 or v.shape != x.shape:
        raise ValueError(f"x and v must be one point and its momentum, but their shapes are {x.shape} and {v.shape}.")
    sizes, slope = _sizes(_read_step_size(step_size, x[np.newaxis])), checked("gradient", gradient, x.shape)
    slope = slope if x.ndim else _gradient_of_one(slope)
    positions, momenta = np.tile(x.ravel(), (count("steps", steps) + 1, 1)), np.tile(v.ravel(), (int(steps) + 1, 1))
    last = slope(positions[0])
    for t in range(1, len(positions)):
        positions[t], momenta[t] = positions[t - 1], momenta[t - 1]
        last = slide(slope, positions[t], momenta[t], last, sizes, 1)
    return positions.reshape(-1, *x.shape), momenta.reshape(-1, *x.shape)


def hmc(
    log_density: LogDensity,
    start: ArrayLike | None = None,
    n: int | None = None,
    *,
    gradient: Gradient,
    step_size: ArrayLike | None = None,
    steps: int | None = None,
    chains: int | None = None,
    warmup: int | None = None,
    starts: ArrayLike | None = None,
    names: Iterable[str] | str | None = None,
    rng: Seed = None,
) -> Run:
    """Sample a smooth target by Hamiltonian Monte Carlo.

    Parameters
    ----------
    log_density, start, n, chains, starts, names, rng
        As for `metropolis`.
    gradient : callable
        Takes one point and returns the gradient of the log density there. Test it with `check_gradient`.
        If it and the log density are compiled with `numba.njit`, so is the loop.
    step_size : float or array, optional
        One value, one for each coordinate, or a matrix S: a step moves the position by S v and the momentum by S
        transposed times the gradient, as if the inverse mass matrix were S S transposed. It is never changed. With
        none, the warm-up learns one for each coordinate, or a matrix if they are strongly correlated, aiming to accept
        90% of trajectories. It first climbs from any start that is far below the target's bulk. It also searches for
        other modes, and cautions if the chains leave one out.
    steps : int, optional
        The average number of leapfrog steps: each trajectory takes from 1 to 2 steps - 1, at random, with one
        gradient a step. The default is 10 with a given `step_size`, and is learned otherwise.
    warmup : int, optional
        The number of trajectories that each chain follows and discards first. The default is 500.

    Returns
    -------
    Run
        As from `metropolis`, with `.divergent`. `.proposal` has the `.step_size` and `.steps` used.

    Examples
    --------
    >>> run = hmc(lambda x: -x @ x / 2, np.zeros(3), 500, gradient=lambda x: -x, rng=1)
    >>> run.draws.shape, int(run.divergent.sum())
    ((4, 500, 3), 0)
    """
    target, warmup = Target(log_density), DEFAULT_WARMUP if warmup is None else warmup
    with Chains("HMC", start, starts, n, chains, warmup, names, rng, target=target, block=512) as driver:
        target.add_gradient(gradient, driver.starts)
        steps = None if steps is None else count("steps", steps)
        kernel_for = _prepare(driver, target, tuning=step_size is None and driver.warmup > 0)
        if step_size is None:
            setting, scales = tune_leapfrog(driver, kernel_for, steps)
            here = points(np.reshape([state[0] for state in driver.states], driver.starts.shape))
            scouts = metropolis_kernels(target.log_density, driver.starts.shape[1:])
            modes = find_modes(driver, log_density, scouts, ScaledWalk(scales), here, 4 * driver.warmup)
        else:
            setting, modes = Leapfrog(_read_step_size(step_size, driver.starts), steps or 10), None
            driver.skip(kernel_for(setting), driver.warmup)
        driver.keep(kernel_for(setting))
        driver.cautions += modes.cautions(driver.draws) if modes else []
        if np.mean(driver.outcomes == ACCEPTED) < 0.6 or setting.steps >= MOST_STEPS:
            driver.cautions += _gradient_cautions(log_density, gradient, driver.draws[0, -1])
    if np.ptp(setting.step_size) == 0:
        setting = Leapfrog(setting.step_size.item(0), setting.steps)
    return driver.result(proposal=setting, divergent=driver.outcomes == DIVERGED)


def _prepare(driver: Chains, target: Target, *, tuning: bool) -> Callable[[Leapfrog], Kernel]:
    """Give each chain its whole state, and return a function that gives the driver's kernel for any setting."""
    log_density, gradient = target.log_density, target.gradient
    if driver.starts.ndim == 1:
        log_density, gradient = build(_density_of_one, log_density), build(_gradient_of_one, gradient)
    steps = build(hmc_steps, log_density, gradient)
    starts = (climb(log_density, gradient, x) if tuning else x for x in map(np.atleast_1d, driver.states))
    driver.states = [(x, log_density(x), gradient(x).copy(), 1.0) for x in starts]

    def kernel_for(setting: Leapfrog) -> Kernel:
        sizes = _sizes(setting.step_size)

        def kernel(state: State, rng: np.random.Generator, out: Array, outcomes: Outcomes) -> State:
            out = out.reshape(len(out), -1)
            momenta, u = quick_generator(steps, rng).standard_normal(out.shape), rng.random((len(out), 2))
            return steps(state, sizes, setting.steps, momenta, u, out, outcomes)

        return kernel

    return kernel_for


def _sizes(step_size: Array) -> Sizes:
    kick = step_size.T.copy()  # in the same layout as the others, which numba needs
    return step_size, kick, kick / 2


def _density_of_one(log_density: LogDensity) -> LogDensity:
    """The loop works on vectors, so a scalar is a vector of one."""
    return lambda x: log_density(x.item())


def _gradient_of_one(gradient: Gradient) -> Gradient:
    return lambda x: np.zeros(1) + gradient(x.item())


def _read_step_size(step_size: ArrayLike, starts: Array) -> Array:
    """One step size for each coordinate, or a matrix."""
    d = starts[0].size
    if np.shape(step_size) == (d, d):
        matrix = np.ascontiguousarray(finite_array("step_size", step_size))
        if not np.linalg.slogdet(matrix).sign:
            raise ValueError("A matrix for step_size must be invertible, or the chains cannot move in every direction.")
        return matrix
    sizes = step_sizes("step_size", step_size)
    check_length("step_size", sizes, starts)
    return np.full(d, sizes)


def _gradient_cautions(log_density: LogDensity, gradient: Gradient, x: Array) -> Iterator[str]:
    """A wrong gradient leaves the target right but ruins the trajectories, so it is the first suspect in a poor run."""
    with suppress(ValueError):  # x may be too near an edge for a slope
        if not (verdict := check_gradient(log_density, gradient, x)).passed:
            said = " ".join(repr(verdict).split())
            yield f"The gradient seems to be wrong, which makes the chains crawl. check_gradient says: {said}"
