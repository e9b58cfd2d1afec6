"""The one checked call of a user's function, which reports a bad value or an exception with its point."""

from collections.abc import Callable
from math import inf, isfinite, isnan, nan, prod
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
from numpy import float64, int64, ndarray

from mcmcbook.arguments import Array

Point: TypeAlias = float | Array
LogDensity: TypeAlias = Callable[[Any], Any]

_FLOAT = np.dtype(float)
_BREAKDOWN = (ArithmeticError, ValueError)


def checked(
    name: str,
    function: Callable[..., Any],
    shape: tuple[int, ...] | None = (),
    *,
    log: bool = False,
    copy: bool = True,
    advice: str = "",
    on_failure: Callable[[Any], Any] | None = None,
) -> Callable[..., Any]:
    """Wrap function(x) or function(x, rng), so that it gets a `copy` of x and its value goes through `read`.

    An exception keeps its type, and gains a note that shows x. If the arithmetic broke down, by an exception or a
    value that is not finite, then on_failure(x), if given, supplies the value. With a `shape` of None, the
    caller reads the value. `advice` is for a value of the wrong shape.
    """
    scalar, vector = shape == (), shape if shape and len(shape) == 1 else None

    def failed(error: Exception, x: Any) -> Any:
        if on_failure is None or not isinstance(error, _BREAKDOWN):
            raise error
        return on_failure(x)

    def raised(error: Exception, x: Any) -> Any:
        remedy = " Outside the support, return -math.inf." if log and scalar and isinstance(error, _BREAKDOWN) else ""
        error.add_note(f"{name} raised this at x = {show(x)}.{remedy}")
        return failed(error, x)

    def returned(value: Any, x: Any) -> Any:
        try:
            return value if shape is None else read(name, value, x, shape, log=log, advice=advice)
        except ValueError as error:
            return failed(error, x)

    # Samplers make millions of calls, so these two pass the usual values by the quickest tests there are.
    def log_density(x: Any) -> Any:
        try:
            value = function(x if type(x) is float or not isinstance(x, ndarray) else x.copy())
        except Exception as error:
            return raised(error, x)
        if type(value) is float and value < inf:
            return value
        return number if type(value) is float64 and (number := float(value)) < inf else returned(value, x)

    def call(x: Any, rng: Any = None) -> Any:
        given = x.copy() if copy and isinstance(x, ndarray) else x
        try:
            value = function(given) if rng is None else function(given, rng)
        except Exception as error:
            return raised(error, x)
        if scalar and isinstance(value, float) and isfinite(value):
            return float(value)
        floats = type(value) is ndarray and value.dtype is _FLOAT
        return value if floats and value.shape == vector and isfinite(value.dot(value)) else returned(value, x)

    return log_density if log and copy and scalar else call


def read(
    name: str,
    value: Any,
    x: Any,
    shape: tuple[int, ...] = (),
    *,
    log: bool = False,
    pointwise: bool = False,
    advice: str = "",
) -> Any:
    """Return what `name` gave at x as a finite number, or an array of this shape, or raise an error that shows x.

    The log of a density may also be -inf, but not True or False. If `pointwise`, x has a point for each value.
    """
    if type(value) in (float, float64, int, int64) and not shape and (value < inf if log else isfinite(value)):
        return float(value) if log or isinstance(value, float) else int(value)
    try:
        array = np.asarray(value)
    except ValueError:  # parts of different lengths
        array = np.asarray(None)
    if array.dtype.kind not in ("iuf" if log else "biuf"):
        advice = "Does every branch end in a return?" if value is None else ""
        if array.dtype.kind == "b":
            advice = "Write `... if inside else -math.inf`, not `inside and ...`."
        wanted = "real numbers" if shape else "a real number"
        raise TypeError(f"{name} returned {value!r:.80} at x = {show(x)}, but must return {wanted}. {advice}".strip())
    if array.shape != shape:
        if not array.size == prod(shape) == 1:
            seen = f"shape {array.shape}" if array.ndim > 1 else f"{array.size} value{'s' * (array.size != 1)}"
            wanted = f"an array of shape {shape}" if shape else "one number"
            advice = "Add up the terms, with np.sum for example." if log and not shape else advice
            raise WrongShape(f"{name} returned {seen} at x = {show(x)}, but must return {wanted}. {advice}".strip())
        array = array.reshape(shape)
    if not (valid := array < inf if log else np.isfinite(array)).all():
        if pointwise:
            array, x = array[valid.argmin()], x[valid.argmin()]
        raise _not_a_log(name, array.item(), x) if log else _not_finite(name, array, x)
    return array if shape else float(array) if log else array.item()


class WrongShape(ValueError):
    """A user's function returned too many values, or too few."""


def evaluate(log_density: LogDensity, x: Point, name: str = "log_density") -> float:
    """Return log_density(x) as a float below +inf."""
    return float(checked(name, log_density, log=True)(x))


def evaluate_gradient(gradient: Callable[[Any], Any], x: Point) -> Point:
    """Return gradient(x), finite and shaped like x."""
    call = checked("gradient", gradient, np.shape(x), advice="A gradient has one number a coordinate.")
    value = np.array(call(x), dtype=float)  # a copy, in case the function refills one array on every call
    return value if value.ndim else float(value)


def evaluate_all(
    function: Callable[[Any], Any], points: Array, name: str = "log_density", *, log: bool = True
) -> Array:
    """Return the value at each of the points, from one call. Unless it is a `log` density, each must be finite."""
    wrapper = "np.vectorize(f)" if points.ndim == 1 else 'np.vectorize(f, signature="(d)->()")'
    advice = (
        f"Here {name} must take an array of points and return one value for each. "
        f"Use np.log and np.where rather than math.log and if, or wrap it as {wrapper}."
    )
    try:
        values = checked(name, function, None)(points)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} failed on an array ({error}). {advice}") from error
    try:
        return read(name, values, points, (len(points),), log=log, pointwise=True)
    except (TypeError, WrongShape) as error:
        raise TypeError(f"{error} {advice}") from None


@np.errstate(all="ignore")
def probe(log_density: LogDensity, x: Point) -> float:
    """The log density at a point of our own choosing, where it need not even be defined. If it is not, NaN."""
    try:
        return read("log_density", log_density(x.copy() if isinstance(x, ndarray) else x), x, log=True)
    except Exception:
        return nan


def has_mass_at(log_density: LogDensity, x: Point) -> bool:
    """Whether the density is defined and positive at x."""
    return probe(log_density, x) > -inf


def require_function(name: str, function: Any, signature: str = "") -> None:
    """Refuse an argument that cannot be called. `signature` says how it will be, such as "step(x, rng)"."""
    if not callable(function):
        wanted = f"a function {signature}".strip()
        remedy = " Pass it without calling it." if isinstance(function, Number | ndarray) else ""
        raise TypeError(f"{name} must be {wanted}, but it is {function!r:.80}.{remedy}")


def show(x: Any) -> str:
    """Write a point in full, so that it can be pasted into a call. Of very many numbers, write the first few."""
    array = np.asarray(x)
    return repr(array.tolist()) if array.size <= 50 else f"[{', '.join(map(show, array[:3]))}, ...]"


def _not_finite(name: str, value: Array, x: Any) -> ValueError:
    return ValueError(
        f"{name} returned {show(value)} at x = {show(x)}, but must be finite. Look for an overflow, a division by "
        "zero, or the log or square root of a negative number."
    )


def _not_a_log(name: str, value: float, x: Point) -> ValueError:
    if isnan(value):
        return ValueError(
            f"{name} returned NaN at x = {show(x)}. Look for the log or square root of a negative number, and return "
            "-math.inf wherever the density is zero. Or look for an overflow or 0 * log(0), and stay in logs, with "
            "np.logaddexp for example."
        )
    return ValueError(
        f"{name} returned +inf at x = {show(x)}. Look for a sign error, an overflow or a division "
        "by zero. Only -inf (zero density) is allowed."
    )
