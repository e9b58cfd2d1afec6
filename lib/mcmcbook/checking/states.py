"""Handing states to a student's step in the form that it expects, and reading what it gives back."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcmcbook.arguments import Array
from mcmcbook.checking.cells import LARGEST
from mcmcbook.checking.student_code import Refusal, crashed, described, misreturned
from mcmcbook.user_code import WrongShape, read

MOST_COORDINATES = 100  # the pairs grow as the square


class Impossible(Exception):
    """A value cannot be a state."""

    def __init__(self, complaint: str, cause: str, sign: str = "bad return") -> None:
        self.complaint, self.cause, self.sign = complaint, cause, sign


class Form:
    """What a state is: a float, int, tuple, list or ndarray, in which the coordinates marked `whole` are ints."""

    def __init__(self, kind: type, whole: NDArray[np.bool_], low: float = -LARGEST, high: float = LARGEST) -> None:
        if whole.size > MOST_COORDINATES:
            raise ValueError(f"A state has {whole.size:,} coordinates, over the limit of {MOST_COORDINATES}.")
        self.kind, self.whole, self.low, self.high = kind, whole, low, high
        self.shape, self.any_whole = whole.shape, bool(whole.any())
        self.dtype = int if whole.all() else float

    def give(self, values: Any) -> Any:
        """A fresh state that holds these numbers."""
        if self.kind is np.ndarray:
            return np.array(values, self.dtype)
        if not self.shape:
            return self.kind(values)
        return self.kind(int(x) if whole else float(x) for x, whole in zip(values, self.whole, strict=True))

    def take(self, value: Any) -> Any:
        """What a step returned, as a fresh state. Raises Impossible if it cannot be one."""
        if self.kind is float and isinstance(value, float) and self.low <= value <= self.high:
            return float(value)  # most calls end here, or at the next test
        floats = type(value) is self.kind is np.ndarray and value.dtype == float and not self.any_whole
        if floats and value.shape == self.shape and math.isfinite(value.dot(value)):
            return value.copy()
        try:
            if self.kind is float and isinstance(value, bool | np.bool_):
                raise TypeError
            values = read("step", float(value) if isinstance(value, numbers.Real) else value, 0, self.shape)
        except (TypeError, WrongShape, OverflowError):
            wanted = f"{self.shape[0]} numbers" if self.shape else "one whole number" if self.any_whole else "one float"
            complaint = f"but it should return {wanted}"
            raise Impossible(complaint, "Return the next state and nothing else.") from None
        except ValueError:
            complaint = "which holds a number that is not finite" if self.shape else "which is not a finite number"
            raise Impossible(complaint, "Look for an overflow, or the log or root of a negative.") from None
        if self.any_whole and (np.any(values[self.whole] % 1) if self.shape else values % 1):
            which = f"its entry {np.argmax(self.whole & (values % 1 != 0))}" if self.shape else "it"
            raise Impossible(f"but {which} must be a whole number", "Propose whole steps, such as -1 or +1.", "outside")
        if not self.shape and not self.low <= values <= self.high:
            cause = "A proposal outside the support must be rejected."
            raise Impossible("where the target has no mass", cause, "outside")
        return self.give(values)


def chain(step: Callable[..., Any], start: Array, steps: int, form: Form, *rest: Any) -> Array:
    """One chain of step(x, *rest), shaped (steps + 1, d). The last of `rest` is the generator.

    Raises Refusal at the first call that raises or that returns an impossible state.
    """
    path, take, generator = np.empty((steps + 1, *form.shape)), form.take, rest[-1].bit_generator
    path[0], state, t = start.reshape(form.shape), generator.state, 0
    x = form.give(path[0])

    def call() -> str:
        return f"step({described(form.give(path[t]))}, {'data, ' * (len(rest) - 1)}rng)"

    def replay() -> None:
        generator.state = state
        for point in path[: t + 1]:
            step(form.give(point), *rest)

    try:
        for t in range(steps):
            path[t + 1] = x = take(returned := step(x, *rest))
    except Impossible as why:
        raise Refusal(misreturned(returned, call(), why.complaint, replay, why.cause, sign=why.sign)) from None
    except Exception as error:
        raise Refusal(crashed(error, call())) from None
    return path.reshape(steps + 1, -1)
