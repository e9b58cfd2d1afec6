"""The Metropolis-Hastings algorithm."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcmcbook.arguments import Array, Seed
from mcmcbook.results import Run
from mcmcbook.sampling.asymmetric import IndependenceProposal, read_proposal
from mcmcbook.sampling.chain import ACCEPTED, Chains, Kernel, Outcomes, Step
from mcmcbook.sampling.compiling import borrowed, build, quick, quick_generator
from mcmcbook.sampling.modes import Kernels
from mcmcbook.sampling.proposals import Proposal, Propose
from mcmcbook.sampling.target import Target
from mcmcbook.sampling.tuning import tune
from mcmcbook.user_code import LogDensity


def metropolis_steps(log_density: LogDensity, propose: Propose) -> Callable[..., Any]:
    """The algorithm. Its random numbers are drawn beforehand, which is far quicker than one at a time."""

    def steps(x: Any, noise: Any, log_q: Any, log_uniforms: Any, out: Any, outcomes: Any) -> None:
        noise, log_p_x, hastings, last = borrowed(noise), log_density(x), 0.0, -1
        for t, log_u in enumerate(log_uniforms):
            # 1. Propose y. The Hastings term is log q(x | y) - log q(y | x).
            if propose is not None:
                y, hastings = propose(x, noise[t])
            elif log_q is not None:  # an independent draw, whose log q is known, as is that of the last accepted
                y, hastings = noise[t], log_q[last] - log_q[t]
            else:  # a random walk
                y = noise[t]
                y += x
            # 2. Accept with probability min(1, p(y) q(x | y) / (p(x) q(y | x))).
            log_p_y = log_density(y)
            if log_u < log_p_y - log_p_x + hastings:
                x, log_p_x, last = y, log_p_y, t
                outcomes[t] = ACCEPTED
            # 3. Record the state, whether or not it moved.
            out[t] = x

    return steps


def metropolis(
    log_density: LogDensity,
    start: ArrayLike | None = None,
    n: int | None = None,
    *,
    proposal: Proposal | Step | None = None,
    chains: int | None = None,
    warmup: int | None = None,
    starts: ArrayLike | None = None,
    names: Iterable[str] | str | None = None,
    rng: Seed = None,
) -> Run:
    """Sample from a density known up to a constant, by the Metropolis-Hastings algorithm.

    Ctrl-C after the warm-up ends the run early, with a warning and the draws so far.

    Parameters
    ----------
    log_density : callable
        Takes one point (a float for a scalar start, else a 1-D array) and returns the log of the target
        density there, up to an added constant, or -inf where the density is zero. A NaN or an overflow is an
        error, unless it lies so far out that the density has already fallen to nothing. If it is compiled with
        `numba.njit`, so is the loop, which gives the same chain. (A proposal function keeps the loop in Python.)
    start : float or 1-D array
        The point at which every chain starts.
    n : int
        The number of draws to keep from each chain. A run that would fill over half the machine's
        memory is refused.
    proposal : optional
        `NormalStep`, `LaplaceStep`, `CorrelatedStep`, `MultiplicativeStep`, `IndependenceProposal`, or your own
        function `propose(x, rng)`, which returns y and log q(x | y) - log q(y | x). It is never changed.
        Points are always floats, so in a walk on whole numbers use `int(x)` to index with one.
        With none, the warm-up learns the scale and covariance of normal steps and searches for other modes.
        What it learns is then frozen as a `LeapingStep`. A warm-up much shorter than the default learns less.
    chains : int, optional
        The number of chains: 4 by default, or as many as `starts` holds.
    warmup : int, optional
        The number of steps that each chain takes and discards first. The default is 1000 max(d, 2).
    starts : array, optional
        In place of `start`, one for each chain, shaped (chains,) or (chains, d).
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

    A Langevin proposal (MALA), which drifts along the gradient, here -x:

    >>> def langevin(x, rng, h=1.0):
    ...     y = rng.normal(x - h * x / 2, h**0.5)
    ...     return y, ((y - x + h * x / 2) ** 2 - (x - y + h * y / 2) ** 2) / (2 * h)
    >>> round(float(mc.metropolis(lambda x: -x * x / 2, 0, 10_000, proposal=langevin, rng=1).draws.var()), 1)
    1.0
    """
    target = Target(log_density)
    with Chains("Metropolis", start, starts, n, chains, warmup, names, rng, target=target) as driver:
        shape = driver.starts.shape[1:]
        kernel_for = metropolis_kernels(target.log_density, shape)
        if proposal is None:
            proposal, modes = tune(driver, log_density, kernel_for, driver.warmup)
            driver.keep(kernel_for(proposal))
            driver.cautions += modes.cautions(driver.draws)
            return driver.result(proposal=proposal)
        given = read_proposal(proposal, log_density, driver.starts)
        driver.skip(kernel_for(given), driver.warmup)
        driver.keep(kernel_for(given))
        driver.cautions += given.cautions(log_density, shape)
        return driver.result(proposal=proposal, local=given.proposer(shape) is None)


def metropolis_kernels(log_density: LogDensity, shape: tuple[int, ...]) -> Kernels:
    """A function that gives the driver's kernel for any proposal, on points of this shape."""

    def kernel_for(proposal: Proposal, *, greedy: bool = False) -> Kernel:
        independent = proposal if isinstance(proposal, IndependenceProposal) else None
        steps = build(metropolis_steps, log_density, None if independent else proposal.proposer(shape))

        def kernel(x: Any, rng: np.random.Generator, out: Array, outcomes: Outcomes) -> Any:
            if independent:
                noise, log_q = independent.draw(rng, out.shape, x)
            else:
                noise, log_q = proposal.noise(quick_generator(steps, rng), out.shape), None
            # The log of a uniform draw is minus an exponential draw.
            log_u = np.zeros(len(out)) if greedy else -rng.standard_exponential(len(out))
            steps(x, *quick(steps, noise, log_q, log_u, out, outcomes))
            return out[-1].copy() if shape else out.item(-1)

        return kernel

    return kernel_for
