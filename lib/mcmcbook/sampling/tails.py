"""Reading how heavy a target's tails are from its log density, since a chain seldom goes far enough to show it."""

import math
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from mcmcbook.arguments import Array
from mcmcbook.user_code import LogDensity, probe

DISTANCES = (30, 1e3, 1e6, 1e9)  # in units of the draws' spread
LIGHT = 8  # a larger tail index harms no error bar that is commonly wanted


class Tail(NamedTuple):
    """The a for which P(|x| > t) falls as t^-a: 0 if it does not fall, and inf if it falls faster than any power.

    `far` holds all the way out. `nearby` is that of the stretch just beyond a run's reach, where a
    log-normal tail, or one that is cut off further out, can be as troublesome as a power law.
    """

    far: float = math.inf
    nearby: float = math.inf


def read_tails(log_density: LogDensity, draws: Array) -> list[Tail]:
    """The heavier tail of each coordinate.

    It looks along each axis from the middle of the draws, so it misses a tail that lies along a narrow, oblique ridge.
    """
    rows = np.sort(draws.reshape(len(draws), -1), axis=0)
    centre, spread = rows[len(rows) // 2], rows[3 * len(rows) // 4] - rows[len(rows) // 4]

    def height(offset: Array) -> float:
        x = centre + spread * offset
        return probe(log_density, x if draws.ndim > 1 else x.item())

    # A tail that starts from a negligible height, as a prior's may beyond a likelihood, never shows in a run.
    tails, negligible = [Tail()] * len(centre), height(0 * centre) - 12
    for i, side in product(spread.nonzero()[0], (-1.0, 1.0)):
        (axis := np.zeros(len(centre)))[i] = side
        tails[i] = Tail(*map(min, tails[i], _tail_along(height, axis, negligible)))
    return tails


def _tail_along(height: LogDensity, axis: Array, negligible: float) -> Tail:
    # Each stretch gives the slope of log p against log distance, and the height at which that line meets the bulk.
    slopes, intercepts, last, steep = [], [], height(DISTANCES[0] * axis), LIGHT + len(axis)
    if not last + steep * math.log(DISTANCES[0]) > negligible:  # most densities stop here, and are tried no further out
        return Tail()
    for near, far in pairwise(DISTANCES):
        before, last = last, height(far * axis)
        slopes.append((before - last) / math.log(far / near))
        intercepts.append(last + slopes[-1] * math.log(far))
        if not slopes[-1] < steep:
            break
    if not (slopes[0] < steep and intercepts[0] > negligible):
        return Tail()
    power_law = slopes[-1] <= 1 or (len(slopes) == 3 and abs(slopes[2] - slopes[1]) < 0.05)
    if not (power_law and intercepts[-1] > negligible):
        return Tail(nearby=max(slopes[0] - 1, 0))
    # The marginal density is the height times the width of each other coordinate, which may grow with the distance.
    widening = sum(
        next((power for power in (1, 0.5) if height(far * axis + far**power / 100 * other) > last - 1), 0)
        for other in np.eye(len(axis))[axis == 0]
    )
    index = max(round(slopes[-1] - 1 - widening, 2), 0)
    return Tail(index, index)
