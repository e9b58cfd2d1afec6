"""The ladder that parallel tempering climbs: its temperatures, reference and proposals, and their tuning."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mcmcbook.arguments import Array, finite_array
from mcmcbook.sampling.asymmetric import read_proposal
from mcmcbook.sampling.chain import Chains, State, Step
from mcmcbook.sampling.compiling import build, compilable, is_compiled
from mcmcbook.sampling.proposals import BEST_SCALE, LeapingStep
from mcmcbook.sampling.target import Target
from mcmcbook.sampling.warmup.modes import Modes
from mcmcbook.sampling.warmup.random_walk import leaping_step, tune_random_walk
from mcmcbook.user_code import LogDensity, checked, require_function, show

# log_reference(x, q) is log q(x). For the normal one that the warm-up fits, `q` holds its centre and width.
Reference: TypeAlias = Callable[[Any, Any], float]

DEFAULT_TEMPERATURES = (1, 2, 4, 8, 16, 32, 64)
REFERENCE_WIDTH = 30  # in the target's standard deviations
TUNING_ROUNDS, TUNING_RATE = 25, 0.3


class Rungs(NamedTuple):
    """One chain's point at each temperature, with log w and log q there, and its counts of what was accepted."""

    x: Array
    log_w: Array
    log_q: Array
    moves: Array
    swaps: Array


class Ladder:
    """What the chains' tempering step needs. A run that is carried on supplies whatever is not given."""

    def __init__(
        self, chains: Chains, target: Target, algorithm: Any, temperatures: Any, log_reference: Any, swap_every: int
    ) -> None:
        self.chains, self.target, self.algorithm, self.swap_every = chains, target, algorithm, swap_every
        self.fits_reference = temperatures is None and log_reference is None and not chains.carrying_on
        self.has_reference, self.q, self.modes, self.proposals = log_reference is not None, None, Modes(), list[Any]()
        if chains.carrying_on:
            had_reference, earlier, self.q, self.modes, self.proposals = chains.learned
            temperatures = earlier if temperatures is None else temperatures
            if self.has_reference != had_reference or not np.array_equal(temperatures, earlier):
                raise ValueError("To carry on a run, keep its temperatures, and give the log_reference that it had.")
        self.temperatures = _read_temperatures(temperatures)
        self.reference = _read_reference(log_reference, target)

    def warm_up(self, proposal: Any, metropolis_step: Callable[..., Step]) -> Step:
        """Take the chains through the warm-up, learning whatever was not given, and return the frozen step."""
        chains, rungs, pilot = self.chains, len(self.temperatures), 0
        if proposal is not None:
            self.proposals = list(proposal) if isinstance(proposal, list | tuple) else [proposal] * rungs
            if len(self.proposals) != rungs:
                raise ValueError(f"There are {rungs} temperatures but {len(proposal)} proposals. Give 1 or {rungs}.")
        chains.states = [(x, log_p, None) for x, log_p in self.target.first_values()]
        if self.fits_reference or not self.proposals:
            pilot = chains.warmup // 2
            cold, self.modes = tune_random_walk(chains, self.target, metropolis_step, pilot)
            if self.fits_reference:
                self._fit_reference(cold)
        if self.q is not None:
            self.reference = _normal_vector if chains.starts.shape else _normal_number
        chains.states = [self._first_state(i) for i in range(len(chains.states))]
        if self.proposals:
            chains.skip(self._step(), chains.warmup - pilot)
        else:
            self._tune(cold, chains.warmup - pilot)
        chains.learned = self.has_reference, self.temperatures, self.q, self.modes, self.proposals
        return self._step()

    def swap_rates(self) -> Array:
        """The fraction of swaps accepted between each pair of neighbours, since the step last changed."""
        offers = sum(math.ceil(t / self.swap_every) for _, t, _, _ in self.chains.states)
        return np.minimum(sum(rungs.swaps for _, _, rungs, _ in self.chains.states) / offers, 1)

    def _first_state(self, i: int) -> State:
        starts, rungs = self.chains.starts, len(self.temperatures)
        earlier = starts.states[i][2] if self.chains.carrying_on else None
        x = np.array(earlier.x if earlier else [self.chains.states[i][0]] * rungs)
        log_q = np.array([self.reference(starts.point(point), self.q) for point in x])
        log_w = np.array([self.target.log_density(starts.point(point)) for point in x]) - log_q
        if earlier and self.target.is_noisy(x[0]):
            log_w = earlier.log_w.copy()
        return x[0], 0, Rungs(x, log_w, log_q, np.zeros(rungs), np.zeros(rungs - 1)), None

    def _step(self) -> Step:
        """The step for the present proposals. The chains' counts of moves and swaps start again."""
        prepared = [read_proposal(each, self.target).prepare(self.chains.starts) for each in self.proposals]
        functions, sizes = zip(*prepared, strict=True)
        propose = functions[0]
        if len(set(functions)) > 1:
            propose, sizes = lambda x, rng, pair: pair[0](x, rng, pair[1]), tuple(prepared)
        setting = 1 / self.temperatures, sizes, self.q, self.swap_every
        for i, (x, _, rungs, _) in enumerate(self.chains.states):
            rungs.moves[:] = rungs.swaps[:] = 0
            self.chains.states[i] = x, 0, rungs, setting
        return build(self.algorithm, self.target.log_density, self.reference, propose)

    def _fit_reference(self, cold: LeapingStep) -> None:
        """A normal reference that covers every mode found, with a wide margin."""
        peaks = self.modes.peaks if len(self.modes.peaks) else self.chains.points
        width = REFERENCE_WIDTH * np.multiply(cold.sd, math.sqrt(self.chains.d) / BEST_SCALE) + np.ptp(peaks, axis=0)
        self.q = self.chains.starts.point(peaks.mean(axis=0)), self.chains.starts.point(width)

    def _tune(self, cold: LeapingStep, warmup: int) -> None:
        """Advance the chains by `warmup` steps, learning how far each hotter rung should stretch the `cold` steps."""
        covariance, shape = getattr(cold.step, "covariance", np.square(cold.sd)), self.chains.starts.shape
        stretches = np.sqrt(self.temperatures[1:])  # right for a normal target
        rounds = min(TUNING_ROUNDS, warmup)
        for round_ in range(rounds + 1):
            self.proposals = [cold, *(leaping_step(stretch**2 * covariance, shape) for stretch in stretches)]
            if round_ == rounds:
                return
            self.chains.advance(self._step(), steps := (warmup + round_) // rounds)
            rates = np.mean([rungs.moves[1:] for _, _, rungs, _ in self.chains.states], axis=0) / steps
            stretches *= np.exp((4 if round_ < 0.8 * rounds else 1) * (rates - TUNING_RATE))
            if (runaway := stretches > 1e6 * self.temperatures[1:]).any():
                raise ValueError(
                    f"At temperature {self.temperatures[1 + runaway.argmax()]:g} the chains ran off towards infinity: "
                    "the target's tails are too heavy to flatten that far. Give a log_reference, or use lower "
                    "temperatures, or leave both out."
                )


def _read_temperatures(temperatures: Any) -> Array:
    ladder = finite_array("temperatures", DEFAULT_TEMPERATURES if temperatures is None else temperatures)
    if ladder.ndim != 1 or len(ladder) < 2 or ladder[0] != 1 or (np.diff(ladder) <= 0).any():
        raise ValueError(f"temperatures must start at 1 and increase, such as [1, 3, 9], but it is {show(ladder)}.")
    return ladder


def _read_reference(log_reference: Any, target: Target) -> Reference:
    if log_reference is None:
        return _flat
    require_function("log_reference", log_reference)
    if is_compiled(log_reference) and not target.starts.layout:
        return build(_covering, log_reference)
    return _covering(target.starts.on_points(checked("log_reference", log_reference, log=True)))


class NotCovered(ValueError):
    """The reference has no mass at a point where the target has."""

    def __str__(self) -> str:
        return (
            f"log_reference is -inf or NaN at x = {show(self.args[0])}, where the target has mass. Use a broader one."
        )


def _covering(log_reference: LogDensity) -> Reference:
    def call(x: Any, q: None) -> float:
        log_q = log_reference(x)
        if not math.isfinite(log_q):
            raise NotCovered(x)
        return log_q

    return call


@compilable
def _flat(x: Any, q: None) -> float:
    return 0.0


@compilable
def _normal_number(x: float, q: tuple[float, float]) -> float:
    z = (x - q[0]) / q[1]
    return -z * z / 2


@compilable
def _normal_vector(x: Array, q: tuple[Array, Array]) -> float:
    z = (x - q[0]) / q[1]
    return -float(z.dot(z)) / 2
