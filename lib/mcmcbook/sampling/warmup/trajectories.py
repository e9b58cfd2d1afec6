"""Self-tuning for Hamiltonian Monte Carlo: the target's scales, a step size in those units, and a path length.

The warm-up is cut into windows, each longer than the last. Within one, the step size grows when trajectories are
accepted more often than wanted, and shrinks otherwise. Between them, the scales and the path length are fitted again
to the latest half of what all the chains have seen. A path is a quarter of an orbit in the widest coordinate.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mcmcbook.arguments import Array
from mcmcbook.sampling.chain import Chains, State, Step
from mcmcbook.sampling.mass import Mass
from mcmcbook.sampling.target import Target
from mcmcbook.sampling.warmup.modes import Modes, find_modes
from mcmcbook.sampling.warmup.scales import as_matrix, fit_scales, hurry_slowest
from mcmcbook.sampling.warmup.spreading import refuse_runaway, spread_starts

# A trajectory that leaves the support has no chance, however short its steps. Counting it as this share of the rate
# that is wanted allows many to.
EDGE_CREDIT = 0.9
QUARTER_ORBIT = math.pi / 2  # on N(0, 1), after which the position owes nothing to where it began
FIRST_STEPS, MOST_STEPS = 4, 64  # a trajectory's limit doubles with each window, since poor scales waste long ones
WINDOW_ENDS = (0.05, 0.1, 0.2, 0.35, 0.55, 0.8, 1)
MOST_SEARCHED = 20  # coordinates: among more, a search by random steps finds nothing


class Leapfrog(NamedTuple):
    """The step size of a trajectory, for each coordinate or as a matrix, and its average number of steps."""

    step_size: Any
    steps: int


def tune_trajectories(
    chains: Chains, target: Target, step: Step, state_at: Callable[[Array], State], steps: int | None, rate: float
) -> tuple[Leapfrog, Modes]:
    """Take the chains through the warm-up. Return the setting learned, and the modes found on the way."""
    if chains.warmup:
        spread = spread_starts(target.probe, chains.points, chains.rng)
        chains.states = [_climb(state_at(x), target, state_at) for x in spread]
    setting, scales = _adapt(chains, step, steps, rate)
    if chains.d > MOST_SEARCHED:
        return setting, Modes()
    calls = 4 * len(chains.states) * chains.warmup
    modes, stranded = find_modes(target, chains.points, as_matrix(scales), calls, chains.rng)
    if stranded:
        for i, x in stranded.items():
            chains.states[i] = state_at(x)
        chains.progress.total += len(chains.states) * chains.warmup
        setting, _ = _adapt(chains, step, steps, rate)
    return setting, modes


def _climb(state: State, target: Target, state_at: Callable[[Array], State]) -> State:
    """Go uphill, by steps no longer than 1, until a step gains little.

    A trajectory that starts far below the target's bulk gathers so much speed that it ends far out on the other side.
    """
    for _ in range(200):
        x, log_p, slope, _ = state
        little, steepness = 20 + 2 * len(x), np.abs(slope).max()  # more than the neck of a funnel offers
        if steepness < little:
            break
        best, height, length = x, log_p, little / (slope @ slope) * steepness
        while length <= 1 and (higher := target.probe(y := x + length * slope / steepness)) > height:
            best, height, length = y, higher, 2 * length
        if not height > log_p + little:
            break
        state = state_at(best)
    return state


def _adapt(chains: Chains, step: Step, steps: int | None, rate: float) -> tuple[Leapfrog, Array]:
    scales = 1 / np.maximum(np.sqrt(np.mean([slope**2 for _, _, slope, _ in chains.states], axis=0)), 1)
    first_guess = log_step = -math.log(chains.d) / 4  # the best step size falls as d^(-1/4)
    mass, path, most_steps = Mass.of(scales), QUARTER_ORBIT, FIRST_STEPS
    visited: list[list[tuple[Array, Array]]] = []

    def retune() -> int:
        length = steps or min(max(math.ceil(path / math.exp(log_step)), 2), most_steps)
        chains.retune((mass.for_steps(math.exp(log_step)), length))
        return length

    for end in sorted({math.ceil(edge * chains.warmup) for edge in WINDOW_ENDS} - {0}):
        log_steps = []
        for t in range(end - len(visited)):
            retune()
            _, errors = chains.advance(step, 1)
            chances = [EDGE_CREDIT * rate if math.isnan(error) else math.exp(-max(error, 0)) for error in errors.flat]
            log_step += 3 * (sum(chances) / len(chances) - rate) / math.sqrt(t + 1)
            visited.append([(x, slope) for x, _, slope, _ in chains.states])
            log_steps.append(log_step)
        log_step = float(np.mean(log_steps[len(log_steps) // 2 :]))
        positions, slopes = np.moveaxis(np.array(visited[end // 2 :]), 2, 0)
        refuse_runaway(positions, chains.starts.names)
        if len(positions) >= 5 and np.ptp(positions, axis=0).max(axis=0).all():
            if end < chains.warmup:
                scales = hurry_slowest(fit_scales(scales, positions, slopes), positions)
                mass, log_step = Mass.of(scales), first_guess
            widths = np.sqrt(positions.var(axis=0).mean(axis=0)) / np.linalg.norm(scales.reshape(chains.d, -1), axis=1)
            path = QUARTER_ORBIT * max(widths.max(), 1)
        most_steps = min(2 * most_steps, MOST_STEPS)
    length = retune()
    return Leapfrog(math.exp(log_step) * scales, length), scales
