"""Searching for a target's other modes, which a chain that is tuned to one hill may never find.

Scouts start far out in random directions, and climb with shrinking steps. The slopes that lead to a mode are far
wider than the mode itself, so scouts find modes that no proposal would hit. In several dimensions few directions
lead to a narrow mode, so some scouts first survey many points, all equally far out, and start from the highest.
They can still miss one.
"""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from mcmcbook.arguments import Array
from mcmcbook.results import FEWEST_VISITS
from mcmcbook.sampling.chain import Chains, Kernel
from mcmcbook.sampling.proposals import BEST_SCALE, Proposal
from mcmcbook.sampling.starts import points
from mcmcbook.user_code import LogDensity, Point, has_mass_at, probe

REACHES = np.geomspace(4, 200, 48)  # how far out each scout starts, in the target's standard deviations
SURVEYED, SURVEYED_DIMENSIONS = REACHES[:20:2], range(3, 31)  # in fewer none is needed, and in more none suffices
VALLEY = 3  # in log density: a chain walks through a shallower one
MOST_MODES = 16


class Kernels(Protocol):
    """Gives the Metropolis kernel for a proposal. A `greedy` one accepts only the steps that go uphill."""

    def __call__(self, proposal: Proposal, *, greedy: bool = False) -> Kernel: ...


@dataclass(frozen=True)
class Modes:
    """The peak of each mode found, one a row, and the heaviest mode's spread in each coordinate."""

    peaks: Array
    spread: Array

    def gaps(self) -> Array:
        """The step from each mode to each later one."""
        first, second = np.triu_indices(len(self.peaks), 1)
        return self.peaks[second] - self.peaks[first]

    def nearest(self, visited: Array) -> NDArray[np.intp]:
        """Which mode each point is in, shaped (chains, n)."""
        offsets = ((np.atleast_3d(visited) - peak) / self.spread for peak in self.peaks)
        return np.argmin([(offset**2).sum(axis=2) for offset in offsets], axis=0)

    def cautions(self, draws: Array) -> Iterator[str]:
        """Say so if the chains entered one of the modes too seldom to learn its mass."""
        if len(self.peaks) < 2:
            return
        nearest = self.nearest(draws)
        visits = np.bincount(nearest[:, 1:][np.diff(nearest) != 0], minlength=len(self.peaks))
        rare = np.lexsort([np.bincount(nearest.ravel(), minlength=len(visits)), visits])[0]
        if visits[rare] < FEWEST_VISITS:
            where = np.array2string(np.asarray(self.peaks[rare]), separator=", ", formatter={"all": "{:.3g}".format})
            yield (
                "The target seems to have several modes, or a long curved ridge. The chains entered the part near "
                f"x = {where} only {visits[rare]} times, too few to learn its mass. Run for longer, reparameterise, or "
                "use parallel_tempering."
            )


def find_modes(
    chains: Chains, log_density: LogDensity, kernel_for: Kernels, step: Proposal, known: list[Point], effort: int
) -> Modes:
    """Find the modes that could move a mean, in about `effort` steps. `step` suits the `known` points' mode."""
    search, known = _Search(chains, log_density, kernel_for, step, effort // 40), known[:MOST_MODES]
    found: list[tuple[Point, Array, float]] = []
    if search.steps >= 10:
        chains.progress.total += len(REACHES) * search.steps
        lowest = np.median([probe(log_density, x) for x in known]) - 12 - np.size(known[0])
        for x in [*known, *search.scouts(known[0])]:
            if len(found) < MOST_MODES and probe(log_density, x) > lowest:
                found += search.new_mode(x, [peak for peak, _, _ in found])
        # Every chain may have leapt out of a mode in which some began, however low on its slopes.
        for x in points(np.unique(chains.starts[:MOST_MODES], axis=0)):
            if 0 < len(found) < MOST_MODES:
                found += search.new_mode(x, [peak for peak, _, _ in found])
    if not found:
        return Modes(np.array(known[:1]), np.ones_like(known[0]))
    peaks, spreads, log_masses = (np.array(column) for column in zip(*found, strict=True))
    main = log_masses.argmax()
    distances = np.abs((peaks - peaks[main]) / spreads[main]).reshape(len(found), -1).max(axis=1)
    shifts = np.exp(log_masses - log_masses[main]) * (1 + distances)  # of a mean, in units of the spread
    return Modes(peaks[shifts > 0.002], spreads[main])


@dataclass(frozen=True)
class _Search:
    chains: Chains
    log_density: LogDensity
    kernel_for: Kernels
    step: Proposal
    steps: int

    def scouts(self, home: Point) -> Iterator[Point]:
        """Where each scout ends up."""
        d, rng = np.size(home), self.chains.rng
        own = np.random.default_rng(deepcopy(rng).integers(2**63))  # so that surveys leave the chains' stream alone
        for reach in REACHES:
            offsets, stretch = self.step.noise(rng, (5, *np.shape(home))), reach * d**0.5 / BEST_SCALE
            starts = points(home + stretch * offsets)
            if reach in SURVEYED and d in SURVEYED_DIMENSIONS:
                survey = home + stretch * _equally_far(self.step.noise(own, (2 * self.steps, d)))
                starts = [survey[np.argsort([-probe(self.log_density, x) for x in survey])[0]]]  # NaN sorts last
            with suppress(Exception):  # as for `probe`: nothing obliges the density to work this far out
                start = next(x for x in starts if has_mass_at(self.log_density, x))
                yield self._walk(start, np.geomspace(reach / 6, 0.2, self.steps), greedy=True)[0]

    def new_mode(self, x: Point, peaks: list[Point]) -> Iterator[tuple[Point, Array, float]]:
        """Climb from x. If that ends at a new peak, give it, with the spread about it and its rough log mass."""
        for _ in range(10):  # a climb that never ends is following a ridge, or going down a funnel
            if not all(self._valley_between(x, peak) for peak in peaks):
                return
            before, (x, _) = probe(self.log_density, x), self._walk(x, self._short_steps(-6), greedy=True)
            if probe(self.log_density, x) < before + 1e-3:
                _, visited = self._walk(x, self._short_steps(-3), greedy=False)
                if (spread := visited.std(axis=0)).all():
                    heights = [probe(self.log_density, y) for y in points(visited[self.steps :: self.steps // 3])]
                    yield x, spread, np.median(heights) + np.log(spread).sum()
                return

    def _walk(self, x: Point, sizes: Array, *, greedy: bool) -> tuple[Point, Array]:
        return self.chains.walk(self.kernel_for(_Resized(self.step, sizes), greedy=greedy), x, len(sizes))[:2]

    def _short_steps(self, least: float) -> Array:
        """A mode's width is unknown, so these are of many sizes from exp(least) up, all too short to leave it."""
        return np.exp(self.chains.rng.uniform(least, -0.5, 4 * self.steps))

    def _valley_between(self, a: Point, b: Point) -> bool:
        floor = min(probe(self.log_density, a), probe(self.log_density, b)) - VALLEY
        return any(not probe(self.log_density, a + (b - a) * t) > floor for t in (0.5, 0.25, 0.75, 0.1, 0.9))


def _equally_far(offsets: Array) -> Array:
    """These offsets, one a row, each brought to the typical length, as measured by their own covariance."""
    leverages = (np.linalg.qr(offsets)[0] ** 2).sum(axis=1, keepdims=True)
    return offsets * np.sqrt(leverages.mean() / leverages)


@dataclass(frozen=True)
class _Resized(Proposal):
    """Steps of one shape, each multiplied by its own size."""

    step: Proposal
    sizes: Array

    def noise(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        noise = self.step.noise(rng, shape)
        noise.T[...] *= self.sizes
        return noise
