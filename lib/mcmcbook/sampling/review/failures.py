"""Telling a density that breaks down harmlessly, far out, from one that has a bug.

Samplers try points far outside the target's bulk, where ordinary code breaks down: a probability rounds to 1, or a
solver gives up. Such a failure counts as zero density, and its point is noted. The draws then show where the target's
mass is. A failure near that mass is a bug, and is raised.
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
from mcmcbook.user_code import NEGLIGIBLE, LogDensity, Point

SMALL = 5  # a failure is an error unless the log density has fallen by this much before it
JUDGED = 3  # of a round's failures, those nearest the draws

# Compiled code can reach only what is global.
_NOTED: ContextVar[deque[tuple[Array, Exception | None]]] = ContextVar("failures")


class Failures:
    """The latest points at which the user's functions failed, each with its exception if that is known."""

    def __init__(self) -> None:
        self._noted: deque[tuple[Array, Exception | None]] = deque(maxlen=200)

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Collect the failures of a `with` block."""
        token = _NOTED.set(self._noted)
        try:
            yield
        finally:
            _NOTED.reset(token)

    def near(self, draws: Array, probe: LogDensity) -> Iterator[tuple[Array, Exception | None, bool]]:
        """Forget the failures so far, but give each that cuts off some mass, and whether that is much."""
        if not self._noted:
            return
        anchors = draws[:, :: math.ceil(draws.shape[1] / 25)].reshape(-1, draws.shape[2])
        unit = np.maximum(anchors.std(axis=0), 1e-100)
        typical = np.median([probe(x) for x in anchors[:: math.ceil(len(anchors) / 7)]])
        noted = [(np.abs((y - anchors) / unit).max(axis=1), y, error) for y, error in self._noted]
        self._noted.clear()
        for distances, y, error in sorted(noted, key=lambda failure: failure[0].min())[:JUDGED]:
            if typical - probe(y) > NEGLIGIBLE:  # only the gradient failed, and where there is no mass
                continue
            anchor = anchors[distances.argmin()]
            fall = _fall_before(probe, anchor, y, np.nan_to_num(distances.min()), typical)
            if fall < NEGLIGIBLE:
                yield y, error, fall < SMALL


def _fall_before(probe: LogDensity, anchor: Array, y: Array, distance: float, typical: float) -> float:
    """How far the log density falls on the way from the anchor to y, before it fails or has become negligible."""
    fall = 0.0
    for fraction in 0.7 ** np.arange(math.ceil(3 * math.log1p(distance)), 0, -1):
        if math.isnan(value := probe(anchor + fraction * (y - anchor))):
            break
        if (fall := typical - value) > NEGLIGIBLE:
            break
    return fall


def tolerant(function: Callable[[Point], Any], fallback: Any) -> Callable[[Point], Any]:
    """The function, but where it raises an exception that is noted, and the value is `fallback`."""

    def call(x: Point) -> Any:
        try:
            return function(x)
        except Exception as error:
            _note(x, error)
            return fallback

    return call


def compiled_density(log_density: LogDensity) -> LogDensity:
    """The same for a compiled log density, which is -inf where it fails."""
    note = _compiled_note()

    def call(x: Point) -> float:
        try:
            value = log_density(x)
        except Exception:
            value = math.nan
        if value < math.inf:
            return value
        note(x)
        return -math.inf

    return call


def compiled_gradient(gradient: Callable[[Any], Any]) -> Callable[[Any], Array]:
    """The same for a compiled gradient, which is zero where it fails."""
    note = _compiled_note()

    def call(x: Point) -> Array:
        try:
            value = np.asarray(gradient(x), dtype=np.float64)
            finite = 0
            for entry in value.flat:
                finite += math.isfinite(entry)
            if finite == value.size == np.asarray(x).size:
                return value
        except Exception:
            pass
        note(x)
        return np.zeros_like(x)

    return call


def _note(x: Point, error: Exception | None = None) -> None:
    if np.isfinite(x).all():
        _NOTED.get().append((np.array(x, ndmin=1), error))


@cache
def _compiled_note() -> Callable[[Point], None]:
    from numba import njit, objmode

    def note(x: Point) -> None:
        with objmode():
            _note(x)

    return njit(note)
