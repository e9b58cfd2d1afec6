"""Searching for a target's other modes, which a chain that is tuned to one hill may never find.

The slopes that lead to a mode are far wider than the mode itself. So the search climbs from many points: the chains,
the start, points spread about the start, and points in random directions up to REACH standard deviations from the
chains. It can still miss a mode. Where it finds many peaks, however low, there are likely to be more.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice

import numpy as np
from numpy.typing import NDArray

from mcmcbook.arguments import Array
from mcmcbook.results import FEWEST_VISITS
from mcmcbook.sampling.review.rounding import is_rounding_error
from mcmcbook.sampling.target import Target
from mcmcbook.sampling.warmup.spreading import go_out, spread
from mcmcbook.user_code import NEGLIGIBLE

REACH = 40
WIDER = np.geomspace(1.5 / 256, 1.5, 5)  # the search spreads half as widely again as the chains do
VALLEY = 3  # in log density: a chain walks through a shallower one
MOST_CLIMBS, MOST_MODES, MANY_PEAKS = 120, 16, 5
FEWEST_CALLS = 100  # for each coordinate: with fewer there is no search


@dataclass(frozen=True)
class Modes:
    """The peak of each mode that could move a mean, heaviest first, and the spread of one in each coordinate.

    `found` counts the peaks of any mass.
    """

    peaks: Array = field(default_factory=lambda: np.empty((0, 1)))
    spread: Array = field(default_factory=lambda: np.ones(1))
    found: int = 0

    def gaps(self) -> Array:
        """The step from each mode to each later one."""
        first, second = np.triu_indices(len(self.peaks), 1)
        return self.peaks[second] - self.peaks[first]

    def nearest(self, draws: Array) -> NDArray[np.intp]:
        """Which mode each draw is in, shaped (chains, n)."""
        if len(self.peaks) < 2:
            return np.zeros(draws.shape[:2], np.intp)
        return np.argmin([(((draws - peak) / self.spread) ** 2).sum(axis=2) for peak in self.peaks], axis=0)

    def cautions(self, draws: Array) -> Iterator[str]:
        """Say so if there may be modes that were not found, or one was entered too seldom to learn its mass."""
        if self.found >= MANY_PEAKS:
            yield (
                f"The target has many modes. A search near the start found {self.found}, and the chains sampled the "
                "heaviest of those, but a heavier one may lie further off. Start chains far apart, or plot the density."
            )
        if len(self.peaks) < 2:
            return
        nearest = self.nearest(draws)
        visits = np.bincount(nearest[:, 1:][np.diff(nearest) != 0], minlength=len(self.peaks))
        rare = np.lexsort([np.bincount(nearest.ravel(), minlength=len(visits)), visits])[0]
        if visits[rare] < FEWEST_VISITS:
            where = np.array2string(self.peaks[rare].squeeze(), separator=", ", formatter={"all": "{:.3g}".format})
            yield (
                "The target seems to have several modes, or a long curved ridge. The chains entered the part near "
                f"x = {where} only {visits[rare]} times, too few to learn its mass. Run for longer, reparameterise, or "
                "use parallel_tempering."
            )


def find_modes(
    target: Target, points: Array, root: Array, calls: int, rng: np.random.Generator, seen: Sequence[Array] = ()
) -> tuple[Modes, dict[int, Array]]:
    """Search in about this many `calls`. The chains are at `points`, where the covariance is root times its transpose.

    `seen` holds batches of the chains' earlier points. Return the modes, and a better place for each chain, by its
    number, that is caught in one of negligible mass.
    """
    if calls < FEWEST_CALLS * len(root) or any(map(target.is_noisy, points[:MOST_MODES])):
        return Modes(), {}
    search = _Search(target, root, calls, rng)
    homes = [search.climb(x) for x in points[:MOST_MODES]]
    if not search.peaks:
        return Modes(), {}
    starts = np.unique(target.starts.points.reshape(len(points), -1), axis=0)[:MOST_MODES]
    for x in islice(chain(starts, search.scouts(starts[0])), MOST_CLIMBS):
        if search.calls <= 0:
            break
        search.climb(x)
    search.calls = calls // 4  # seldom needed
    for first in range(0, len(seen), 10):  # the chains may have entered a mode, and left it again
        visited = np.concatenate(seen[first : first + 10], axis=1).reshape(-1, len(root))
        search.climb(visited[np.linalg.norm((visited - points[0]) @ search.inverse_root.T, axis=1).argmax()])
    heavy = search.heavy_peaks()
    modes = Modes(np.array(search.peaks)[heavy], np.linalg.norm(root, axis=1), len(search.peaks))
    return modes, {i: modes.peaks[0] for i, home in enumerate(homes) if home is not None and home not in heavy}


class _Search:
    def __init__(self, target: Target, root: Array, calls: int, rng: np.random.Generator) -> None:
        self.target, self.root, self.calls, self.rng, self.d = target, root, calls, rng, len(root)
        self.inverse_root = np.linalg.pinv(root)
        self.peaks: list[Array] = []
        self.heights: list[float] = []

    def probe(self, x: Array) -> float:
        self.calls -= 1
        height = self.target.probe(x)
        return -math.inf if math.isnan(height) else height

    def steps(self, n: int) -> Array:
        """Steps of one standard deviation, in random directions."""
        z = self.rng.standard_normal((n, self.d))
        return z / np.linalg.norm(z, axis=1, keepdims=True) @ self.root.T

    def scouts(self, start: Array) -> Iterator[Array]:
        """Points to climb from. Few directions lead to a narrow mode, so each is the highest of many tried."""
        nearest, depth = min(3 * math.sqrt(self.d), REACH), max(self.heights) - self.probe(start)
        for k in count(1):
            distance = nearest * (REACH / nearest) ** (k * 0.618 % 1)  # evenly over the range, whenever the search ends
            yield max(self.peaks[np.argmax(self.heights)] + distance * self.steps(self.d**2), key=self.probe)
            if depth > NEGLIGIBLE + self.d:  # the start was a rough guess, and another as rough might lead elsewhere
                yield from (spread(self.probe, start, 10 * depth, self.rng, WIDER) for _ in range(2))

    def climb(self, x: Array) -> int | None:
        """Go uphill from x, and return the number of the peak reached.

        Each step is random, plus a drift along the last that rose, without which it would stall on a curved ridge.
        A climb that never ends, as in a funnel, gives None. So does one that ends on a spike of rounding error.
        """
        height, length, drift = self.probe(x), self._longest_step(x), np.zeros(self.d)
        for _ in range(60 if height > -math.inf else 0):
            if (known := self._known_peak(x, height, NEGLIGIBLE + self.d)) is not None or self.calls <= 0:
                return known
            before, longest = height, self._longest_step(x)
            for step in self.steps(4 * self.d):
                move = drift + length * step
                if (value := self.probe(x + move)) > height:
                    x, height, length, drift = x + move, value, min(1.5 * length, longest), 1.5 * move
                    drift *= min(1, longest / np.linalg.norm(self.inverse_root @ drift))
                else:
                    length, drift = 0.8 * length, 0.7 * drift
            if length < 3e-4 and height < before + 1e-4:
                return self._new_peak(x, height) if (known := self._known_peak(x, height)) is None else known
        return None

    def heavy_peaks(self) -> list[int]:
        """The numbers of the peaks whose modes could move a mean, heaviest first."""
        high = [i for i in np.argsort(self.heights)[::-1] if self.heights[i] > max(self.heights) - 20 - 2 * self.d]
        if len(high) == 1:
            return high
        masses = {i: self._log_mass(i) for i in high[:MOST_MODES]}
        main, *others = sorted(masses, key=masses.__getitem__, reverse=True)
        shifts = {i: math.exp(masses[i] - masses[main]) * (1 + self._distance(self.peaks[i], main)) for i in others}
        return [main, *(i for i in others if shifts[i] > 0.002)]

    def _distance(self, x: Array, peak: int) -> float:
        return float(np.linalg.norm(self.inverse_root @ (x - self.peaks[peak])))

    def _longest_step(self, x: Array) -> float:
        return max(min((self._distance(x, i) for i in range(len(self.peaks))), default=0) / 4, 1)

    def _known_peak(self, x: Array, height: float, within: float = math.inf) -> int | None:
        """The nearest peak that is at most `within` above x, unless a valley lies between them."""
        near = [i for i, top in enumerate(self.heights) if top - height < within]
        if not near:
            return None
        i = min(near, key=lambda i: self._distance(x, i))
        floor = min(height, self.heights[i]) - VALLEY
        valley = any(self.probe(x + t * (self.peaks[i] - x)) < floor for t in (0.5, 0.25, 0.75, 0.1, 0.9))
        return None if valley else i

    def _new_peak(self, x: Array, height: float) -> int | None:
        if is_rounding_error(self.probe, x):
            return None
        self.peaks.append(x)
        self.heights.append(height)
        return len(self.peaks) - 1

    def _log_mass(self, i: int) -> float:
        """Roughly: the peak's height, times its width along each axis."""
        x, floor, lengths = self.peaks[i], self.heights[i] - 1, np.geomspace(1 / 64, 16, 11)
        widths = [sum(go_out(self.probe, x, side * axis, floor, lengths) for side in (-1, 1)) for axis in self.root.T]
        return self.heights[i] + float(np.log(np.maximum(widths, lengths[0])).sum())
