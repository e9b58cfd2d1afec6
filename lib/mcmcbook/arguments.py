"""Argument checks. Each error names the argument, what was wrong with it, and the remedy."""

import math
import numbers
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | np.random.BitGenerator | None

# In bytes, or 0 if unknown. Linux and macOS promise memory that they do not have, and would kill the process mid-run.
_KNOWN = "SC_PHYS_PAGES" in getattr(os, "sysconf_names", ())
_MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if _KNOWN else 0


def count(name: str, value: Any, least: int = 1) -> int:
    """Return `value` as a whole number of at least `least`. A whole float such as 1e6 counts as one."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a whole number, such as 1000, but it is {value!r}.")
    if not (isinstance(value, numbers.Integral) or float(value).is_integer()) or value < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, but it is {value}.")
    return int(math.floor(value))


def real_array(name: str, value: Any) -> Array:
    """Return `value` as an array of floats."""
    return numeric_array(name, value).astype(float, copy=False)


def numeric_array(name: str, value: Any) -> NDArray[Any]:
    """Return `value` as an array of numbers or booleans, refusing text, None, complex numbers and ragged lists."""
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked (missing) values. Remove them first.")
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths. Give every row the same length.") from None
    if array.dtype.kind == "O" and all(isinstance(item, numbers.Real) for item in array.flat):
        return array.astype(float)  # fractions and very long integers
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers only, but it is {value!r:.80}.")
    return array


def finite_array(name: str, value: Any) -> Array:
    """Return `value` as an array of floats with no NaN and no infinity."""
    array = real_array(name, value)
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0]
        where = f"{name}{index.tolist()}" if array.ndim else "it"
        raise ValueError(f"{name} must be finite, but {where} is {array[tuple(index)]}.")
    return array


def number(name: str, value: Any) -> float:
    """Return `value` as one float. It may be infinite, but not NaN."""
    array = real_array(name, value)
    if array.ndim:
        raise TypeError(f"{name} must be one number, but it has shape {array.shape}.")
    if np.isnan(array):
        raise ValueError(f"{name} must be a number, but it is NaN.")
    return float(array)


def positive(name: str, value: Any) -> float:
    """Return `value` as one positive, finite float."""
    result = number(name, value)
    if not 0 < result < math.inf:
        raise ValueError(f"{name} must be positive and finite, but it is {result}.")
    return result


def interval(low: Any, high: Any) -> tuple[float, float]:
    """Return the ends of an interval that has something inside it. Either end may be infinite."""
    low, high = number("low", low), number("high", high)
    if not low < high:
        raise ValueError(f"low must be less than high, but low = {low} and high = {high}.")
    if math.nextafter(low, high) == high:
        raise ValueError(f"No float lies strictly between low = {low!r} and high = {high!r}. Widen the interval.")
    return low, high


def quantity_names(names: Iterable[str] | str | None, shape: tuple[int, ...]) -> tuple[str, ...]:
    """Return one name for each coordinate of a point of this shape: those given, or x, or x[0], x[1] and so on."""
    if names is None:
        return tuple(f"x[{i}]" for i in range(shape[0])) if shape else ("x",)
    if not isinstance(names, Iterable) or isinstance(names, set | frozenset):
        raise TypeError(f"names must be a list, in the order of the coordinates, but it is {names!r:.80}.")
    given = (names,) if isinstance(names, str) else tuple(map(str, names))
    if not len(given) == len(set(given)) == math.prod(shape):
        raise ValueError(
            f"names must hold {math.prod(shape)} different names, one for each quantity, but it is {list(given)!r:.80}."
        )
    return given


def allocate(shape: tuple[int, ...]) -> Array:
    """Return an empty array for draws, refusing one that would fill over half the machine's memory."""
    size = 8 * math.prod(shape)
    if not 0 < _MEMORY / 2 < size:
        with suppress(MemoryError):
            return np.empty(shape)
    raise ValueError(
        f"Draws of shape {shape} need {size / 1e9:,.1f} GB, too much memory for this machine. Ask for fewer."
    )
