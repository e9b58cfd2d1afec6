"""The Metropolis-Hastings algorithm."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from mcmcbook.arguments import Seed
from mcmcbook.results import Run
from mcmcbook.sampling.asymmetric import read_proposal
from mcmcbook.sampling.chain import Chains, State, Step
from mcmcbook.sampling.compiling import build
from mcmcbook.sampling.proposals import Proposal, Propose
from mcmcbook.sampling.starts import read_starts
from mcmcbook.sampling.target import Target
from mcmcbook.sampling.warmup.modes import Modes
from mcmcbook.sampling.warmup.random_walk import tune_random_walk
from mcmcbook.user_code import LogDensity


def metropolis_step(log_density: LogDensity, propose: Propose) -> Step:
    """One step of the algorithm. The Hastings term is log q(x | y) - log q(y | x)."""

    def step(state: State, rng: np.random.Generator) -> tuple[State, bool]:
        x, log_p_x, step_size = state
        y, hastings = propose(x, rng, step_size)
        log_p_y = log_density(y)
        accepted = math.log(rng.random()) < log_p_y - log_p_x + hastings
        if accepted:
            x, log_p_x = y, log_p_y
        return (x, log_p_x, step_size), accepted

    return step


def metropolis(
    log_density: LogDensity,
    start: Any = None,
    n: int | None = None,
    *,
    proposal: Proposal | Callable[..., Any] | None = None,
    chains: int | None = None,
    warmup: int | None = None,
    starts: Any = None,
    names: Iterable[str] | str | None = None,
    rng: Seed = None,
) -> Run:
    """Sample from a density known up to a constant, by the Metropolis-Hastings algorithm.

    Any caution about the run is given as a `SamplingWarning`, and kept in `.cautions`. Ctrl-C after the warm-up ends
    the run early, with the draws so far. If your function raises an exception, they are in its `.run`.

    Parameters
    ----------
    log_density : callable
        Takes one point, in the form of the start, and returns the log of the target density there, up to an added
        constant, or -inf where the density is zero. It may be the log of a noisy, unbiased estimate. A NaN or an
        exception is an error, unless it lies so far out that the density has already fallen to nothing. If it is
        compiled with `numba.njit` and takes a number or an array, so is the loop, which gives the same chain. (A
        proposal function or an `IndependenceProposal` keeps the loop in Python.)
    start : float, 1-D array, dict, tuple or Run
        Where the chains start. A dict or tuple holds numbers and arrays, and the run takes its names. (A list, or a
        plain tuple of numbers, is read as an array.) Self-tuned chains are spread about it, by up to 2 in each
        coordinate. With a `proposal` they start exactly there. A `Run` is carried on, with its tuning and no warm-up,
        and the result holds the new draws alone.
    n : int
        The number of draws to keep from each chain. A run that would fill over half the machine's
        memory is refused.
    proposal : optional
        `NormalStep`, `LaplaceStep`, `CorrelatedStep`, `MultiplicativeStep`, `IndependenceProposal`, or your own
        function `propose(x, rng)`, which returns y and log q(x | y) - log q(y | x). It is never changed.
        Points are always floats, so in a walk on whole numbers use `int(x)` to index with one.
        With none, the warm-up learns the scale and covariance of normal steps, for up to 1,000 coordinates, and
        freezes them as a `LeapingStep`. It also searches for other modes, from up to 40 standard deviations out and
        up to 3 from the start, in about half as many calls again. A warm-up much shorter than the default learns less.
    chains : int, optional
        The number of chains: 4 by default, or as many as `starts` holds.
    warmup : int, optional
        The number of steps that each chain takes and discards first. The default is 1000 max(d, 2), up to 100,000.
    starts : list or array, optional
        In place of `start`, one for each chain.
    names : sequence of str, optional
        A name for each coordinate. They stay with the run, as in `run["mu"]`. If `start` is a pandas Series
        with names for labels, they are the default.
    rng : optional
        A seed or generator: anything that `numpy.random.default_rng` takes.

    Returns
    -------
    Run
        With `.draws`, shaped (chains, n) or (chains, n, d), `.acceptance_rate` and `.proposal`.

    Examples
    --------
    >>> import mcmcbook as mc
    >>> run = mc.metropolis(lambda x: -x * x / 2, 0, 10_000, proposal=mc.NormalStep(sd=2), rng=1)
    >>> run.draws.shape
    (4, 10000)
    >>> round(run.acceptance_rate, 1)  # exactly one half in the long run
    0.5

    Named parameters, and a run that is carried on:

    >>> log_density = lambda p: -(p["mu"] ** 2 + np.sum((p["b"] - p["mu"]) ** 2)) / 2
    >>> run = mc.metropolis(log_density, {"mu": 0.0, "b": np.zeros(3)}, 100, rng=1)
    >>> mc.metropolis(log_density, run, 500, rng=2)["b"].shape
    (4, 500, 3)

    A Langevin proposal (MALA), which drifts along the gradient, here -x:

    >>> def langevin(x, rng, h=1.0):
    ...     y = rng.normal(x - h * x / 2, h**0.5)
    ...     return y, ((y - x + h * x / 2) ** 2 - (x - y + h * y / 2) ** 2) / (2 * h)
    >>> round(float(mc.metropolis(lambda x: -x * x / 2, 0, 10_000, proposal=langevin, rng=1).draws.var()), 1)
    1.0
    """
    target = Target(log_density, read_starts(start, starts, chains, names))
    with Chains("Metropolis", target.starts, n, warmup, rng, target) as driver:
        learned, modes = driver.learned or (None, Modes())
        proposal = learned if proposal is None else proposal
        driver.states = [(x, log_p_x, None) for x, log_p_x in target.first_values()]
        if tuning := proposal is None:
            proposal, modes = tune_random_walk(driver, target, metropolis_step, driver.warmup)
        chosen = read_proposal(proposal, target)
        propose, step_size = chosen.prepare(target.starts)
        step = build(metropolis_step, target.log_density, propose)
        driver.retune(step_size)
        driver.skip(step, 0 if tuning else driver.warmup)
        driver.learned, target.local_moves = (proposal, modes), chosen.LOCAL

        def describe() -> dict[str, Any]:
            return {"acceptance_rate": driver.mean_outcome(), "proposal": proposal}

        return driver.sample(step, describe, modes.cautions, lambda draws: chosen.cautions(target))
