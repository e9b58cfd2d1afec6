"""Hamiltonian Monte Carlo."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mcmcbook.arguments import Array, Seed, count, finite_array, number
from mcmcbook.checking.gradient import check_gradient
from mcmcbook.results import Run
from mcmcbook.sampling.chain import Chains, State, Step
from mcmcbook.sampling.compiling import build, compilable
from mcmcbook.sampling.mass import Mass, times
from mcmcbook.sampling.proposals import one_each, step_sizes
from mcmcbook.sampling.starts import read_starts
from mcmcbook.sampling.target import Target
from mcmcbook.sampling.warmup.modes import Modes
from mcmcbook.sampling.warmup.trajectories import MOST_STEPS, Leapfrog, tune_trajectories
from mcmcbook.user_code import LogDensity, checked, require_function

Gradient: TypeAlias = Callable[[Any], Any]

DIVERGENT_ERROR = 1000  # an energy error that no sound trajectory comes near
DEFAULT_WARMUP, DEFAULT_ACCEPT = 200, 0.9


@compilable
def trajectory(gradient: Gradient, x: Array, v: Array, slope: Array, mass: Mass, steps: int) -> tuple[Array, ...]:
    """Take leapfrog steps from x, where the gradient is `slope`. Return the position, momentum and gradient reached.

    The step size is part of the mass. The momentum comes in as a standard normal, and goes out in the same units.
    """
    x, room = x.copy(), np.empty(len(x))
    v = times(mass.root, v, room) + slope / 2  # Half a step of momentum,
    for _ in range(steps):
        x += times(mass.inverse, v, room)  # a whole step of position,
        slope = gradient(x)
        v += slope  # and the other half, together with the next step's first half,
    return x, times(mass.inverse_root, v - slope / 2, room), slope.copy()  # which the last step gives back.


def hmc_step(log_density: LogDensity, gradient: Gradient) -> Step:
    """One step of the algorithm. Its outcome is the error in the energy."""

    def step(state: State, rng: np.random.Generator) -> tuple[State, float]:
        x, log_p_x, slope_x, (mass, mean_steps) = state
        v = rng.standard_normal(len(x))
        leeway = mean_steps // 2  # a fixed length could be a whole orbit, and go nowhere
        steps = mean_steps - leeway + int(rng.random() * (2 * leeway + 1))
        y, w, slope_y = trajectory(gradient, x, v, slope_x, mass, steps)
        log_p_y, kinetic_gain = log_density(y), (w.dot(w) - v.dot(v)) / 2
        error = kinetic_gain + log_p_x - log_p_y
        if math.log(rng.random()) < -error:
            x, log_p_x, slope_x = y, log_p_y, slope_y
        elif log_p_y == -math.inf and kinetic_gain < DIVERGENT_ERROR:
            error = math.nan  # to step gently out of the support is no error of the leapfrog's
        elif not error < DIVERGENT_ERROR:
            error = math.inf
        return (x, log_p_x, slope_x, (mass, mean_steps)), error

    return step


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
    mass, on_vector = Mass.of(_read_step_size(step_size, x.size)), checked("gradient", gradient, x.shape)
    on_vector = on_vector if x.ndim else _gradient_of_one(on_vector)
    path = [(x.ravel(), v.ravel(), on_vector(x.ravel()))]
    for _ in range(count("steps", steps)):
        path.append(trajectory(on_vector, *path[-1], mass, 1))  # type: ignore[arg-type]
    positions, momenta, _ = np.swapaxes(path, 0, 1).reshape(3, -1, *x.shape)
    return positions, momenta


def hmc(
    log_density: LogDensity,
    start: Any = None,
    n: int | None = None,
    *,
    gradient: Gradient,
    step_size: ArrayLike | None = None,
    steps: int | None = None,
    target_accept: float | None = None,
    chains: int | None = None,
    warmup: int | None = None,
    starts: Any = None,
    names: Iterable[str] | str | None = None,
    rng: Seed = None,
) -> Run:
    """Sample a smooth target by Hamiltonian Monte Carlo.

    Parameters
    ----------
    log_density, start, n, chains, starts, names, rng
        As for `metropolis`.
    gradient : callable
        Takes one point and returns the gradient of the log density there, in the same form. Test it with
        `check_gradient`. If it and the log density are compiled with `numba.njit`, so is the loop.
    step_size : float or array, optional
        One value, one for each coordinate, or a matrix S: a step moves the position by S v and the momentum by S
        transposed times the gradient, as if the inverse mass matrix were S S transposed. It is never changed. With
        none, the warm-up spreads the chains, and learns one for each coordinate, or a matrix if they are strongly
        correlated. With up to 20 coordinates it also searches for other modes, as `metropolis` does, in about 5
        calls of the density for each trajectory, and cautions if the chains leave one out.
    steps : int, optional
        The average number of leapfrog steps: each trajectory takes up to half as many more or fewer, at random,
        with one gradient a step. The default is 10 with a given `step_size`, and is learned otherwise.
    target_accept : float, optional
        The acceptance rate for which the step size is learned. The default is 0.9. If trajectories diverge, raise it
        towards 1, which makes the steps shorter. Given beside a `Run`, it starts a new warm-up.
    warmup : int, optional
        The number of trajectories that each chain follows and discards first. The default is 200.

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
    target = Target(log_density, read_starts(start, starts, chains, names))
    rate, steps = _read_rate(target_accept, step_size), None if steps is None else count("steps", steps)
    keep_tuning = target.starts.sampler == "HMC" and target_accept is None
    if warmup is None:
        warmup = 0 if keep_tuning else DEFAULT_WARMUP
    with Chains("HMC", target.starts, n, warmup, rng, target) as driver:
        values, driver.longest_round = target.first_values(), min(driver.longest_round, 512)
        target.add_gradient(gradient)
        density, slope = target.log_density, target.gradient
        if not target.starts.shape:
            density, slope = build(_density_of_one, density), build(_gradient_of_one, slope)

        def state_at(x: Array) -> State:
            return x, density(x), slope(x).copy(), None

        step = build(hmc_step, density, slope)
        driver.states = [state_at(np.array(x, ndmin=1)) for x, _ in values]
        if step_size is None and not keep_tuning:
            setting, modes = tune_trajectories(driver, target, step, state_at, steps, rate)
        else:
            learned, modes = driver.learned or (Leapfrog(None, 10), Modes())
            size = learned.step_size if step_size is None else _read_step_size(step_size, driver.d)
            setting = Leapfrog(size, steps or learned.steps)
            driver.retune((Mass.of(size), setting.steps))
            driver.skip(step, driver.warmup)
        driver.learned = setting, modes
        shown = setting if np.ptp(setting.step_size) else Leapfrog(setting.step_size.item(0), setting.steps)

        def describe() -> dict[str, Any]:
            divergent = driver.outcomes[:, : driver.kept] == math.inf
            return {"acceptance_rate": driver.moved(), "proposal": shown, "divergent": divergent}

        def review_gradient(draws: Array) -> Iterable[str]:
            poor = driver.moved() < 0.6 or setting.steps >= MOST_STEPS
            return _gradient_cautions(log_density, gradient, target.starts.own_form(draws[0, -1])) if poor else ()

        return driver.sample(step, describe, review_gradient, modes.cautions)


def _gradient_cautions(log_density: LogDensity, gradient: Gradient, x: Any) -> Iterator[str]:
    """A wrong gradient leaves the target right but ruins the trajectories, so it is the first suspect in a poor run."""
    with suppress(ValueError):  # x may be too near an edge for a slope
        if (verdict := check_gradient(log_density, gradient, x)).status == "failed":
            said = " ".join(repr(verdict).split())
            yield f"The gradient seems to be wrong, which makes the chains crawl. check_gradient says: {said}"


def _density_of_one(log_density: LogDensity) -> LogDensity:
    """The step works on vectors, so a number is a vector of one."""
    return lambda x: log_density(x.item())


def _gradient_of_one(gradient: Gradient) -> Gradient:
    return lambda x: np.zeros(1) + gradient(x.item())


def _read_rate(target_accept: Any, step_size: Any) -> float:
    if target_accept is None:
        return DEFAULT_ACCEPT
    if step_size is not None:
        raise TypeError("target_accept is for learning a step size, so give it or step_size, and not both.")
    if not 0 < (rate := number("target_accept", target_accept)) < 1:
        raise ValueError(f"target_accept must be between 0 and 1, such as 0.95, but it is {rate:g}.")
    return rate


def _read_step_size(step_size: ArrayLike, d: int) -> Array:
    """One step size for each coordinate, or a matrix."""
    if isinstance(step_size, Leapfrog):
        raise TypeError("Give the two parts of a run's proposal separately: its .step_size, and its .steps.")
    if np.shape(step_size) == (d, d):
        matrix = finite_array("step_size", step_size).copy()
        if not np.linalg.slogdet(matrix).sign:
            raise ValueError("A matrix for step_size must be invertible, or the chains cannot move in every direction.")
        return matrix
    return one_each("step_size", step_sizes("step_size", step_size), d)
