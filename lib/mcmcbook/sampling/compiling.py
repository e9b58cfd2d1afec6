"""Running a sampler's own source under numba, when the user's functions are compiled with `numba.njit`.

Nothing here imports numba unless the user already has.
"""

import math
import sys
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np

from mcmcbook.arguments import Array

Function = TypeVar("Function", bound=Callable[..., Any])

_HELPERS: list[Callable[..., Any]] = []


def is_compiled(function: Any) -> bool:
    """Whether numba compiles this function."""
    numba = sys.modules.get("numba")
    return numba is not None and isinstance(function, numba.core.dispatcher.Dispatcher)


def compilable(helper: Function) -> Function:
    """Mark a plain function of ours as one that a compiled loop may call."""
    _HELPERS.append(helper)
    return helper


def build(factory: Callable[..., Callable[..., Any]], *functions: Any) -> Callable[..., Any]:
    """Return factory(*functions): compiled if the first function is, and each of the rest is, can be, or is None."""
    if is_compiled(functions[0]) and all(f is None or f in _HELPERS or is_compiled(f) for f in functions[1:]):
        return _compile(factory, *functions)
    return factory(*functions)


def quick(loop: Callable[..., Any], *arrays: Any) -> Sequence[Any]:
    """The arrays, in the form that `loop` indexes most quickly.

    For plain Python that is a memoryview, which hands out Python floats: their arithmetic is far quicker than NumPy's.
    """
    return arrays if is_compiled(loop) else [memoryview(a) if getattr(a, "ndim", 0) == 1 else a for a in arrays]


def quick_generator(loop: Callable[..., Any], rng: np.random.Generator) -> np.random.Generator:
    """The generator, in the form that feeds `loop` most quickly. Either gives the same numbers."""
    return _CompiledNormals(rng.bit_generator) if is_compiled(loop) else rng


class _CompiledNormals(np.random.Generator):
    """numba draws NumPy's normals in a third of the time, but takes as long as a thousand to be handed a generator."""

    def standard_normal(self, size: Any = None, *rest: Any, **options: Any) -> Any:
        if rest or options or type(size) is not tuple or math.prod(size) < 1500:
            return super().standard_normal(size, *rest, **options)
        return _compile(_normals)(self, math.prod(size)).reshape(size)


def _normals() -> Callable[..., Array]:
    return lambda rng, size: rng.standard_normal(size)


def borrowed(array: Array) -> Array:
    """The same array, for use only while the caller holds on to it.

    numba counts the references to an array and its rows, which takes half the time of a cheap step. It does not
    count those to a borrowed one.
    """
    return array


def assign(target: Array, source: Array) -> None:
    """Copy one vector into another."""
    target[:] = source


def add_product(total: Array, factor: Array, vector: Array) -> None:
    """Add factor times vector to `total`, in place. The factor is a matrix, or the diagonal of one."""
    total += factor * vector if factor.ndim == 1 else factor.dot(vector)


def squared_distance(x: Array, centre: Array, unit: Array) -> float:
    """The sum of the squares of (x - centre) / unit."""
    z = (x - centre) / unit
    return float(z.dot(z))


# What numba compiles in place of those three. On short vectors, its array expressions are several times slower.
def _assign(target: Array, source: Array) -> None:
    for i in range(len(target)):
        target[i] = source[i]


def _add_product(total: Array, factor: Array, vector: Array) -> None:
    if factor.ndim == 1:
        for i in range(len(total)):
            total[i] += factor[i] * vector[i]
    else:
        total += factor.dot(np.ascontiguousarray(vector))


def _squared_distance(x: Array, centre: Array, unit: Array) -> float:
    total = 0.0
    for i in range(len(x)):
        total += ((x[i] - centre[i]) / unit[i]) ** 2
    return total


@lru_cache(maxsize=128)
def _compile(factory: Callable[..., Callable[..., Any]], *functions: Any) -> Callable[..., Any]:
    from numba import njit

    _register()
    return njit(factory(*functions), forceinline=True)


@cache
def _register() -> None:
    from numba import carray, float64, njit, types
    from numba.extending import overload, register_jitable

    pointer = types.CPointer(float64)
    as_pointer = njit(pointer(pointer))(lambda address: address)

    def from_pointer(array: Array) -> Array:
        return carray(as_pointer(array.ctypes), array.shape)

    def borrow(array: Any) -> Callable[[Array], Array]:
        return from_pointer if array.layout == "C" and array.dtype == float64 else borrowed

    inline = {"forceinline": True}
    overload(borrowed, inline, strict=False)(borrow)
    overload(assign, inline, strict=False)(lambda *arguments: _assign)
    overload(add_product, inline, strict=False)(lambda *arguments: _add_product)
    overload(squared_distance, inline, strict=False)(lambda *arguments: _squared_distance)
    for helper in _HELPERS:
        register_jitable(**inline)(helper)
