"""Parallel tempering: Metropolis chains on flattened copies of the target, which swap their states."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcmcbook.arguments import Seed, count
from mcmcbook.results import Run
from mcmcbook.sampling.chain import ACCEPTED, BLOCK, Chains, Step
from mcmcbook.sampling.ladder import Ladder, normal_reference, read_proposals, read_reference, read_temperatures
from mcmcbook.sampling.metropolis import metropolis_kernels
from mcmcbook.sampling.proposals import Proposal, Propose
from mcmcbook.sampling.target import Target
from mcmcbook.sampling.tuning import tune
from mcmcbook.user_code import LogDensity


def tempering_steps(log_density: LogDensity, log_reference: Any, propose: Propose) -> Callable[..., Any]:
    """The algorithm. Rung i samples p^beta q^(1 - beta) = w^beta q, where beta = 1 / T and w = p / q."""

    def steps(
        states: Any, beta: Any, bell: Any, swap_every: int, randoms: Any, tallies: Any, out: Any, outcomes: Any
    ) -> Any:
        (noise, log_u, log_u_swap), (moves, swaps) = randoms, tallies
        rungs, beta, k, hastings = len(states), list(beta), -1, 0.0
        x = [states[i] for i in range(rungs)]
        log_q = [0.0 if log_reference is None else log_reference(state, bell) for state in x]
        log_w = [log_density(x[i]) - log_q[i] for i in range(rungs)]
        for t in range(len(out)):
            # 1. A Metropolis step at each temperature.
            for i in range(rungs):
                k += 1  # the random numbers are used in order
                if propose is None:
                    y = noise[k]
                    y += x[i]
                else:
                    y, hastings = propose(x[i], noise[k])
                log_p_y = log_density(y)
                log_q_y = 0.0 if log_reference is None or log_p_y == -math.inf else log_reference(y, bell)
                if log_u[k] < beta[i] * (log_p_y - log_q_y - log_w[i]) + log_q_y - log_q[i] + hastings:
                    x[i], log_w[i], log_q[i] = y, log_p_y - log_q_y, log_q_y
                    moves[i] += 1
                    if i == 0:
                        outcomes[t] = ACCEPTED
            # 2. Now and then, offer each pair of neighbours a swap, from the hottest down.
            if t % swap_every == 0:
                for j in range(rungs - 1, 0, -1):
                    i = j - 1
                    if log_u_swap[t // swap_every * rungs + i] < (beta[i] - beta[j]) * (log_w[j] - log_w[i]):
                        x[i], x[j], log_w[i], log_w[j] = x[j], x[i], log_w[j], log_w[i]
                        log_q[i], log_q[j] = log_q[j], log_q[i]
                        swaps[i] += 1
            # 3. Record the state at T = 1.
            out[t] = x[0]
        return x

    return steps


def parallel_tempering(
    log_density: LogDensity,
    start: ArrayLike | None = None,
    n: int | None = None,
    *,
    temperatures: ArrayLike | None = None,
    log_reference: LogDensity | None = None,
    swap_every: int = 10,
    proposal: Proposal | Step | Sequence[Proposal | Step] | None = None,
    chains: int | None = None,
    warmup: int | None = None,
    starts: ArrayLike | None = None,
    names: Iterable[str] | str | None = None,
    rng: Seed = None,
) -> Run:
    """Sample a target whose modes are too far apart for `metropolis`.

    Each chain is a ladder of Metropolis chains, one on p^(1/T) for each temperature T. The hot ones cross
    between modes, and swaps hand their states down to the one at T = 1, whose draws are kept.

    Parameters
    ----------
    log_density, start, n, chains, warmup, starts, names, rng
        As for `metropolis`.
    temperatures : sequence of floats, optional
        Increasing from 1. The default is 1, 2, 4, ..., 64. The hottest must cross between the modes with ease. If
        it does not, their masses are wrong and no diagnostic need show it, so try `metropolis` at that temperature.
    log_reference : callable, optional
        The log of a broad density q that covers the target. The ladder then samples p^(1/T) q^(1 - 1/T).
        A target with heavy tails needs one, because its p^(1/T) has no finite integral once T is large.
        With neither this nor `temperatures`, q is a normal density 30 times as wide as a pilot run.
    swap_every : int
        The number of Metropolis steps between rounds of swaps.
    proposal : optional
        One for every temperature, or a sequence with one for each. With none, T = 1 learns its own as in
        `metropolis`, in the first half of the warm-up, and the others learn how far to stretch it in the second.

    Returns
    -------
    Run
        As from `metropolis`, for T = 1, with `.swap_rates`. `.proposal` has one entry a temperature.

    Examples
    --------
    >>> def two_modes(x):
    ...     return -((abs(x) - 10) ** 2) / 2
    >>> run = parallel_tempering(two_modes, 10, 5000, rng=1)
    >>> bool(0.4 < (run.draws < 0).mean() < 0.6)
    True
    """
    target, swap_every = Target(log_density), count("swap_every", swap_every)
    block = swap_every * math.ceil(BLOCK / swap_every)
    with Chains("Tempering", start, starts, n, chains, warmup, names, rng, target=target, block=block) as driver:
        rungs, reference = read_temperatures(temperatures), read_reference(log_reference)
        proposals = read_proposals(proposal, len(rungs), log_density, driver.starts)
        ladder = Ladder(tempering_steps, target.log_density, rungs, swap_every, proposals, reference)
        own_reference, pilot, modes = temperatures is None and log_reference is None, 0, None
        if own_reference or not proposals:
            pilot, kernel_for = driver.warmup // 2, metropolis_kernels(target.log_density, driver.starts.shape[1:])
            cold, modes = tune(driver, log_density, kernel_for, pilot)
            if own_reference:
                ladder.reference, ladder.bell = normal_reference(cold, modes)
        driver.states = [np.array([x] * len(rungs)) for x in driver.states]
        if proposals:
            driver.skip(ladder.kernel, driver.warmup - pilot)
        else:
            ladder.tune(driver, cold, driver.warmup - pilot)
        ladder.reset()
        driver.keep(ladder.kernel)
        driver.cautions += modes.cautions(driver.draws) if modes else []
    return driver.result(proposal=tuple(ladder.proposals), swap_rates=ladder.swap_rates())
