"""The ladder that parallel tempering climbs: its temperatures, reference and proposals, and their tuning."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcmcbook.arguments import Array, finite_array
from mcmcbook.sampling.asymmetric import read_proposal
from mcmcbook.sampling.chain import Chains, Outcomes
from mcmcbook.sampling.compiling import build, compilable, is_compiled, quick, quick_generator, squared_distance
from mcmcbook.sampling.modes import Modes
from mcmcbook.sampling.proposals import BEST_SCALE, LeapingStep, Proposal, Propose, normal_step, step_covariance
from mcmcbook.sampling.starts import points
from mcmcbook.user_code import LogDensity, Point, checked, require_function, show

DEFAULT_TEMPERATURES = (1, 2, 4, 8, 16, 32, 64)
REFERENCE_WIDTH = 30  # in the target's standard deviations
TUNING_ROUNDS, TUNING_RATE = 25, 0.3


@dataclass
class Ladder:
    """What the tempering loop needs besides the states, and its counts of moves and swaps.

    `reference(x, bell)` is log q, or None for a flat q. `bell` is the centre and width of a normal one.
    """

    algorithm: Callable[..., Callable[..., Any]]
    log_density: LogDensity
    temperatures: Array
    swap_every: int
    proposals: list[Proposal]
    reference: Callable[[Any, Any], float] | None
    bell: Any = None

    def __post_init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget the moves and swaps so far."""
        self._tallies, self._offers = np.zeros((2, len(self.temperatures))), 0

    def swap_rates(self) -> Array:
        """The fraction of swaps accepted between each pair of neighbours."""
        return self._tallies[1, :-1] / (self._offers or math.nan)

    def kernel(self, states: Array, rng: np.random.Generator, out: Array, outcomes: Outcomes) -> Array:
        """The driver's kernel. A chain's state holds one point for each temperature."""
        propose, noise = _interleaved(self.proposals, quick_generator(self.log_density, rng), out.shape)
        steps = build(self.algorithm, self.log_density, self.reference, propose)
        offers = math.ceil(len(out) / self.swap_every)
        log_u, log_u_swap = (-rng.standard_exponential(rounds * len(states)) for rounds in (len(out), offers))
        tallies = np.zeros_like(self._tallies)
        states, beta, out, outcomes, *rest = quick(
            steps, states, 1 / self.temperatures, out, outcomes, noise, log_u, log_u_swap, *tallies
        )
        last = steps(states, beta, self.bell, self.swap_every, tuple(rest[:3]), tuple(rest[3:]), out, outcomes)
        self._tallies, self._offers = self._tallies + tallies, self._offers + offers
        return np.array(last)

    def tune(self, chains: Chains, cold: LeapingStep, warmup: int) -> None:
        """Advance the chains by `warmup` steps, learning how far each hotter rung should stretch the `cold` steps."""
        covariance = step_covariance(cold.step)
        stretches = np.sqrt(self.temperatures[1:])  # right for a normal target

        def stretch() -> None:
            hot = (normal_step(factor**2 * covariance, chains.starts.shape[1:]) for factor in stretches)
            self.proposals = [cold, *map(LeapingStep, hot)]

        stretch()
        rounds = min(TUNING_ROUNDS, warmup)
        for round_ in range(rounds):
            self.reset()
            chains.skip(self.kernel, steps := (warmup + round_) // rounds)
            rates = self._tallies[0, 1:] / (steps * len(chains.states))
            stretches *= np.exp((4 if round_ < 0.8 * rounds else 1) * (rates - TUNING_RATE))
            if (runaway := stretches > 1e6 * self.temperatures[1:]).any():
                raise ValueError(
                    f"At temperature {self.temperatures[1 + runaway.argmax()]:g} the chains ran off towards infinity: "
                    "the target's tails are too heavy to flatten that far. Give a log_reference, or use lower "
                    "temperatures, or leave both out."
                )
            stretch()


def _interleaved(proposals: list[Proposal], rng: np.random.Generator, shape: tuple[int, ...]) -> tuple[Propose, Any]:
    """One function that proposes for every rung, and its noise: each rung's for the first step, then the second."""
    proposers = [proposal.proposer(shape[1:]) for proposal in proposals]
    noises = [proposal.noise(rng, shape) for proposal in proposals]
    if len(set(proposers)) == 1 and isinstance(noises[0], np.ndarray):
        return proposers[0], np.stack(noises, axis=1).reshape(-1, *shape[1:])
    rows = zip(*(points(noise) if isinstance(noise, np.ndarray) else noise for noise in noises), strict=True)
    pairs = [pair for row in rows for pair in zip(proposers, row, strict=True)]
    return lambda x, pair: pair[0](x, pair[1]) if pair[0] else (x + pair[1], 0.0), pairs


def read_temperatures(temperatures: ArrayLike | None) -> Array:
    """Return the temperatures, or refuse them."""
    ladder = finite_array("temperatures", DEFAULT_TEMPERATURES if temperatures is None else temperatures)
    if ladder.ndim != 1 or len(ladder) < 2 or ladder[0] != 1 or (np.diff(ladder) <= 0).any():
        raise ValueError(f"temperatures must start at 1 and increase, such as [1, 3, 9], but it is {show(ladder)}.")
    return ladder


def read_proposals(proposal: Any, rungs: int, log_density: LogDensity, starts: Array) -> list[Proposal]:
    """One checked proposal for each temperature, or none if they are to be learned."""
    if proposal is None:
        return []
    proposals = list(proposal) if isinstance(proposal, list | tuple) else [proposal] * rungs
    if len(proposals) != rungs:
        raise ValueError(f"There are {rungs} temperatures but {len(proposals)} proposals. Give one, or one for each.")
    return [read_proposal(each, log_density, starts) for each in proposals]


def read_reference(log_reference: LogDensity | None) -> Callable[[Any, Any], float] | None:
    """A user's reference, checked, in the form that the loop calls."""
    if log_reference is None:
        return None
    require_function("log_reference", log_reference)
    return build(
        _covering, log_reference if is_compiled(log_reference) else checked("log_reference", log_reference, log=True)
    )


def normal_reference(cold: LeapingStep, modes: Modes) -> tuple[Callable[[Any, Any], float], tuple[Point, Point]]:
    """A normal reference that covers every mode found with a wide margin, and its centre and width."""
    sd = np.multiply(cold.sd, math.sqrt(np.size(cold.sd)) / BEST_SCALE)
    centre, width = points(np.array([modes.peaks.mean(axis=0), REFERENCE_WIDTH * sd + np.ptp(modes.peaks, axis=0)]))
    return _normal_vector if np.ndim(centre) else _normal_number, (centre, width)


class NotCovered(ValueError):
    """The reference has no mass at a point where the target has."""

    def __str__(self) -> str:
        return (
            f"log_reference is -inf or NaN at x = {show(self.args[0])}, where the target has mass. Use a broader one."
        )


def _covering(log_reference: LogDensity) -> Callable[[Any, Any], float]:
    def call(x: Point, bell: None) -> float:
        log_q = log_reference(x)
        if not math.isfinite(log_q):
            raise NotCovered(x)
        return log_q

    return call


@compilable
def _normal_number(x: float, bell: tuple[float, float]) -> float:
    z = (x - bell[0]) / bell[1]
    return -z * z / 2


@compilable
def _normal_vector(x: Array, bell: tuple[Array, Array]) -> float:
    return -squared_distance(x, bell[0], bell[1]) / 2
