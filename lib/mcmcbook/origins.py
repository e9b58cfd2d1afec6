"""How a run's draws remember what its sampler found out, so that an estimate made from them can say so."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcmcbook.arguments import Array

EXTREMES = 100  # how many of the farthest draws show how fast a quantity grows


class HeavyTail:
    """A coordinate with P(|x| > t) ~ t ** -index, and where in the run its farthest draws are."""

    def __init__(self, x: Array, index: float) -> None:
        self.index, self.size = index, x.size
        centre, farthest = np.median(x.flat[:: math.ceil(x.size / 50_000)]), min(EXTREMES, x.size // 10)
        self.where = np.argpartition(-abs(x - centre), farthest, axis=None)[:farthest].copy()
        self.values = x.flat[self.where]
        self.offsets = self.values - centre

    def index_of(self, values: Array) -> float:
        """The tail index of a quantity made from the run. If it grows like |x| ** g, that is index / g."""
        if np.isin([values.min(), values.max()], self.values).any():  # x itself, or some of its draws
            return self.index
        if values.size != self.size:
            return math.inf
        sizes = abs(values.flat[self.where] - np.median(values))
        sides = [(sizes > 0) & (sign * self.offsets > 0) for sign in (-1, 1)]
        growth = max(_least_slope(np.log(abs(self.offsets[side])), np.log(sizes[side])) for side in sides)
        return self.index / growth if growth > 0 else math.inf


def _least_slope(x: Array, y: Array) -> float:
    """The slope of y on x, less three standard errors, or zero if there are too few points to tell."""
    x, once = np.unique(x, return_index=True)  # a chain repeats its points
    if len(x) < 10:
        return 0.0
    x, y = x - x.mean(), y[once] - y[once].mean()
    slope = x @ y / (x @ x)
    return float(slope - 3 * np.std(y - slope * x, ddof=2) / math.sqrt(x @ x))


@dataclass(frozen=True, eq=False)
class Origin:
    """What is known of the run that some draws came from."""

    chains: int
    moved: bool
    cautions: Sequence[str]
    tails: Sequence[HeavyTail]


class Draws(np.ndarray[Any, np.dtype[Any]]):
    """An ordinary array that passes its `origins` on to the arrays that NumPy computes from it."""

    origins: tuple[Origin, ...] = ()
    name: str | None = None

    def __array_finalize__(self, parent: Any) -> None:
        self.origins = getattr(parent, "origins", ())

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        return _traced(array, context[1] if context else [self]) if array.ndim else np.asarray(array)[()]

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        result = super().__array_function__(function, types, arguments, options)
        return _traced(result, [self]) if function in (np.where, np.stack, np.concatenate) else result

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return remember, (np.asarray(self), self.origins)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def remember(array: Any, origins: Iterable[Origin]) -> Draws:
    """A view of the array that has these origins."""
    draws = array.view(Draws)
    draws.origins = tuple(dict.fromkeys(origins))
    return draws


def _traced(result: Any, inputs: Iterable[Any]) -> Any:
    if type(result) not in (np.ndarray, Draws):
        return result
    return remember(result, (origin for x in inputs for origin in getattr(x, "origins", ())))
