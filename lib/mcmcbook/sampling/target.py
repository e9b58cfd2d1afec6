"""A user's log density, and perhaps its gradient, as the chain samplers call them."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from mcmcbook.arguments import Array
from mcmcbook.distributions import is_distribution
from mcmcbook.sampling.compiling import build, is_compiled
from mcmcbook.sampling.review.failures import Failures, compiled_density, compiled_gradient, tolerant
from mcmcbook.sampling.review.heavy_tails import review_tails
from mcmcbook.sampling.review.rounding import refuse_rounding, refuse_spikes
from mcmcbook.sampling.starts import Starts
from mcmcbook.user_code import LogDensity, Point, checked, probe, require_function, show


class Target:
    """A step calls `log_density` and `gradient`, which note a failure and go on. Warm-up and review call `probe`."""

    def __init__(self, log_density: LogDensity, starts: Starts) -> None:
        if is_distribution(log_density) and not callable(log_density):
            raise TypeError("log_density must be a function, but it is a distribution. Pass its .logpdf.")
        require_function("log_density", log_density)
        self.starts, self.local_moves = starts, True
        self.given = starts.on_points(log_density)
        self._strict = [starts.on_points(checked("log_density", log_density, log=True))]
        self._failures, self._thin_tail = Failures(), ""
        if is_compiled(self.given):
            self.log_density = build(compiled_density, _unchanging("log_density", log_density, starts))
        else:
            self.log_density = tolerant(self._strict[0], -math.inf)

    def add_gradient(self, gradient: Callable[[Any], Any]) -> None:
        """Check a gradient at the starts, and keep it. Where it fails it is zero, which HMC's accept step allows."""
        require_function("gradient", gradient)
        starts, call = self.starts, self.starts.on_points(checked("gradient", gradient, None))

        def strict(x: Point) -> Any:
            return starts.read("gradient", call(x), x, "A gradient has one number a coordinate.")

        for x in starts.points:
            strict(starts.point(x))
        self._strict.append(strict)
        if is_compiled(gradient) and not starts.layout:
            self.gradient = build(compiled_gradient, _unchanging("gradient", gradient, starts))
        else:
            self.gradient = tolerant(strict, np.zeros(starts.shape))

    def first_values(self) -> list[tuple[Point, float]]:
        """Each chain's start, and the log density there. A run that is carried on keeps a noisy density's values."""
        values = []
        for i, x in enumerate(map(self.starts.point, self.starts.points)):
            log_p = self._strict[0](x)
            if self.starts.sampler == "Metropolis" and self.is_noisy(x):
                log_p = self.starts.states[i][1]
            if log_p == -math.inf:
                raise ValueError(
                    f"log_density is -inf at the start, x = {self.show(x)}. Start where the density is positive. If it "
                    "is positive there, it has underflowed: add up logs instead of taking the log of a product."
                )
            values.append((x, log_p))
        return values

    def probe(self, vector: Any) -> float:
        """The log density at a point of our own choosing, where it need not even be defined. If it is not, NaN."""
        return probe(self.given, self.starts.point(vector))

    def is_noisy(self, vector: Any) -> bool:
        """Whether repeated calls at this point disagree. An estimate may well be zero several times running."""
        first = self.probe(vector)
        return any(not math.isclose(first, self.probe(vector)) for _ in range(1 if first > -math.inf else 20))

    def show(self, vector: Any) -> str:
        """Write a point in the user's form."""
        return show(self.starts.own_form(vector))

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Note each failure, in place of NumPy's warnings."""
        with self._failures.noting(), np.errstate(all="ignore"):
            yield

    def review_failures(self, draws: Array) -> None:
        """Raise any new failure that cuts off much of the mass of these draws, and remember one that cuts off some."""
        for y, error, serious in self._failures.near(draws, self.probe):
            error = error or self._error_at(y)
            if serious:
                raise error
            self._thin_tail = " ".join([str(error).rstrip(".") + ".", *getattr(error, "__notes__", [])])

    def review(self, draws: Array) -> tuple[list[float], list[str]]:
        """Raise an error if the density spoiled these draws. Return each coordinate's tail index, and any cautions."""
        refuse_spikes(self.probe, draws[:4, -1], self.show)
        pooled = draws[:, :: math.ceil(draws.shape[1] / 50)].reshape(-1, draws.shape[2])
        few = pooled[:: math.ceil(len(pooled) / 16)]
        refuse_rounding(np.array([self.given(self.starts.point(x)) for x in few]), few)
        tails, cautions = review_tails(self.probe, pooled, self.starts.names, self.local_moves)
        if self._thin_tail:
            cautions.append(f"The chains could not enter a thin part of the target's tail: {self._thin_tail}")
        return tails, cautions

    def _error_at(self, y: Array) -> Exception:
        """Compiled code cannot keep an exception, so call the functions again."""
        try:
            for function in self._strict:
                function(self.starts.point(y))
        except Exception as error:
            return error
        return ValueError(f"The target returned NaN or failed at x = {self.show(y)}, but not when it was tried again.")


def _unchanging(name: str, function: Callable[[Any], Any], starts: Starts) -> Callable[[Any], Any]:
    """Plain Python is handed a copy of each point. Compiled code is not, as that would double the cost."""
    x = starts.point(starts.points[0])
    checked(name, lambda _: function(x), None)(x)
    if not np.array_equal(x, starts.points[0]):
        raise ValueError(f"A compiled {name} must not change its argument. Work on a copy of it.")
    return function
