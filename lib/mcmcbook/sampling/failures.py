"""Telling a density that breaks down harmlessly, far out, from one that has a bug.

Samplers try points far outside the target's bulk, where ordinary code breaks down: a probability rounds to 1, and
0 * log(0) is NaN. Such a failure counts as zero density, and its point is noted. Afterwards the draws show where the
target's mass is. A failure near that mass is a bug, and is raised.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import numpy as np

from mcmcbook.arguments import Array
from mcmcbook.sampling.compiling import build, is_compiled
from mcmcbook.sampling.starts import points
from mcmcbook.user_code import LogDensity, Point, checked, probe

# How far the log density must have fallen before a failure, for it to be no error, and to earn no caution.
SMALL, NEGLIGIBLE = 5, 12

_FAILURES: ContextVar[deque[Array]] = ContextVar("failures")  # compiled code can reach only what is global


def tolerant_density(log_density: LogDensity) -> LogDensity:
    """The log density, checked, and -inf wherever it fails. Call it only while `noting`."""
    if is_compiled(log_density):
        return build(_compiled_density, log_density)
    return checked("log_density", log_density, log=True, on_failure=_no_density)


def tolerant_gradient(gradient: Callable[[Any], Any], shape: tuple[int, ...]) -> Callable[[Any], Any]:
    """The gradient, checked, and zero wherever it fails. HMC's accept step makes up for any force at all."""
    if is_compiled(gradient):
        return build(_compiled_gradient, gradient)
    return checked("gradient", gradient, shape, on_failure=_no_gradient)


@contextmanager
def noting(failures: deque[Array]) -> Iterator[None]:
    """Add the point of each failure to `failures`, in place of NumPy's warnings."""
    token = _FAILURES.set(failures)
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        _FAILURES.reset(token)


def worst_failure(log_density: LogDensity, anchors: Array, failures: deque[Array]) -> tuple[Array | None, bool]:
    """The nearest failure that cuts off some mass, if any does, and whether it is much. `anchors` are draws."""
    typical = np.median([probe(log_density, x) for x in points(anchors)])
    heights = [_height_before(log_density, anchors, y, typical - NEGLIGIBLE) for y in failures]
    high = [y for y, height in zip(failures, heights, strict=True) if height > typical - NEGLIGIBLE]
    return min(high, key=lambda y: np.abs(y - anchors[-1]).max(), default=None), max(heights) > typical - SMALL


def _height_before(log_density: LogDensity, anchors: Array, y: Array, floor: float) -> float:
    """The log density shortly before it fails, on the way to y from the nearest anchor, or any value below `floor`."""
    distances = np.abs((y - anchors) / np.maximum(anchors.std(axis=0), 1e-100)).reshape(len(anchors), -1).max(axis=1)
    anchor = anchors[distances.argmin()]

    def height(log_fraction: float) -> float:
        x = anchor + math.exp(log_fraction) * (y - anchor)
        return probe(log_density, x if x.ndim else float(x))

    works, fails, trial = -math.log1p(min(distances.min(), 1e300)) - 5, 0.0, 0.0
    while fails - works > 0.03:
        if (value := height(trial)) < floor:
            return value
        works, fails = (works, trial) if math.isnan(value) else (trial, fails)
        trial = (works + fails) / 2
    # Step back from the very edge, where a density that ends without its guard has plunged towards zero.
    return math.inf if math.isnan(value := height(works - 0.2)) else value


def _note(x: Point) -> None:
    if np.isfinite(x).all():
        _FAILURES.get().append(np.array(x))


def _no_density(x: Point) -> float:
    _note(x)
    return -math.inf


def _no_gradient(x: Point) -> Array:
    _note(x)
    return np.zeros_like(x)


@cache
def _compiled_note() -> Callable[[Point], None]:
    from numba import njit, objmode

    def note(x: Point) -> None:
        with objmode():
            _note(x)

    return njit(note)


def _compiled_density(log_density: LogDensity) -> LogDensity:
    note = _compiled_note()

    def call(x: Point) -> float:
        try:
            value = log_density(x)
        except Exception:  # numba can catch no narrower kind
            value = math.nan
        if value < math.inf:
            return value
        note(x)
        return -math.inf

    return call


def _compiled_gradient(gradient: Callable[[Any], Any]) -> Callable[[Any], Array]:
    note = _compiled_note()

    def call(x: Point) -> Array:
        try:
            value = np.asarray(gradient(x), dtype=np.float64)
            sound = value.size == np.asarray(x).size  # compiled loops do not check their indices
            for slope in value.flat:  # quicker than any call of NumPy's
                sound &= math.isfinite(slope)
            if sound:
                return value
        except Exception:
            pass
        note(x)
        return np.zeros_like(x)

    return call
