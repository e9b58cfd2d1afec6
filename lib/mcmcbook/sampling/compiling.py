"""Running a sampler's own source under numba, when the user's functions are compiled with `numba.njit`.

Nothing here imports numba unless the user already has.
"""

import signal
import sys
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

_HELPERS: list[Callable[..., Any]] = []


def is_compiled(function: Any) -> bool:
    """Whether numba compiles this function."""
    numba = sys.modules.get("numba")
    return numba is not None and isinstance(function, numba.core.dispatcher.Dispatcher)


def compilable(helper: Function) -> Function:
    """Mark a plain function of ours as one that compiled code may call."""
    _HELPERS.append(helper)
    return helper


def build(factory: Callable[..., Function], *functions: Any) -> Function:
    """Return factory(*functions): compiled if the first function is, and each of the rest is or can be."""
    if is_compiled(functions[0]) and all(f in _HELPERS or is_compiled(f) for f in functions):
        return _compile(factory, *functions)
    return factory(*functions)


def holding_signals(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, with Ctrl-C held back until it returns. numba crashes if one arrives as it reads a Generator."""
    if threading.current_thread() is not threading.main_thread():  # which alone hears signals
        return function
    handled = [number for number in signal.valid_signals() if callable(signal.getsignal(number))]

    def call(*arguments: Any) -> Any:
        held: list[int] = []
        handlers = {number: signal.signal(number, lambda heard, _: held.append(heard)) for number in handled}
        try:
            return function(*arguments)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
            if held:
                signal.raise_signal(held[0])

    return call


@lru_cache(maxsize=128)
def _compile(factory: Callable[..., Any], *functions: Any) -> Any:
    from numba import njit

    for helper in _HELPERS:
        _register(helper)
    return njit(factory(*functions), forceinline=True, inline="always")  # so that a step is one piece of machine code


@cache
def _register(helper: Callable[..., Any]) -> None:
    from numba.extending import register_jitable

    register_jitable(forceinline=True)(helper)
