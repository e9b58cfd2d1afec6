"""Checking a hand-written gradient against finite differences."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcmcbook.arguments import Array, finite_array
from mcmcbook.checking.student_code import crashed, has_blank
from mcmcbook.checking.verdict import NOT_ATTEMPTED, Verdict
from mcmcbook.user_code import LogDensity, evaluate, read, require_function, show

_CAUSES = {
    "reversed": "The sign is reversed: give the gradient of the log density, not of the energy.",
    "slope": "A term or a factor is missing, perhaps from the chain rule or a Jacobian.",
}


def check_gradient(log_density: LogDensity, gradient: Callable[[Any], Any], x: ArrayLike) -> Verdict:
    """Compare gradient(x) with the slope of the log density at x, to about five significant figures.

    Choose an unremarkable x, or try several: at 0 or 1 a missing factor can hide.

    Examples
    --------
    >>> check_gradient(lambda x: -(x**4) / 4, lambda x: -(x**3), 0.7).passed
    True
    >>> check_gradient(lambda x: -(x**4) / 4, lambda x: x**3, 0.7)
    Failed. The gradient is 0.343, but the slope of the log density is -0.343.
    Likely causes:
    - The sign is reversed: ...
    """
    if gradient is ...:  # type: ignore[comparison-overlap]
        return NOT_ATTEMPTED
    require_function("log_density", log_density)
    require_function("gradient", gradient)
    point = finite_array("x", x)
    if point.ndim > 1:
        raise ValueError(f"x must be one point, a number or a 1-D array, but its shape is {point.shape}.")

    def height(at: Array) -> float:
        return evaluate(log_density, at if at.ndim else float(at))

    if height(point) == -math.inf:
        raise ValueError(f"log_density is -inf at x = {show(point)}. Choose a point where the density is positive.")
    try:
        if has_blank(returned := gradient(point.copy() if point.ndim else float(point))):
            return NOT_ATTEMPTED
        claimed = np.array(read("gradient", returned, point, point.shape), dtype=float, ndmin=1)
    except Exception as error:
        return crashed(error, "gradient(x)")

    for index, direction in enumerate(np.eye(point.size).reshape(point.size, *point.shape)):
        slope, error_bound = _slope(height, point, direction)
        if abs(claimed[index] - slope) > 1e-5 * abs(slope) + 10 * error_bound:
            which = f"In x[{index}] the" if point.ndim else "The"
            sign = "reversed" if math.isclose(claimed[index], -slope, rel_tol=1e-3) else "slope"
            seen = f"{which} gradient is {claimed[index]:.5g}, but the slope of the log density is {slope:.5g}."
            return Verdict("failed", seen, (_CAUSES[sign],), signs=(sign,), coordinates=(index,) * point.ndim)
    return Verdict("passed", "The gradient matches the slope of the log density in every coordinate.")


def _slope(height: Callable[[Array], float], x: Array, direction: Array) -> tuple[float, float]:
    """A central difference and its error. Its width grows from tiny until curvature outweighs rounding."""
    best, previous = (math.nan, math.inf), math.nan
    for width in max(abs(float(np.vdot(x, direction))), 1e-6) * 4.0 ** np.arange(-18, 14):
        ahead, behind = x + width * direction, x - width * direction
        top, bottom = height(ahead), height(behind)
        slope = (top - bottom) / float(np.vdot(ahead - behind, direction))
        error = abs(slope - previous) + 1e-15 * (1 + abs(top) + abs(bottom)) / width
        if not math.isfinite(slope) or error > 10 * best[1] or best[1] < 1e-8 * abs(best[0]):
            break
        if error < best[1]:
            best = (slope, error)
        previous = slope
    if math.isnan(best[0]):
        raise ValueError(f"x = {show(x)} is on the edge of the target's support. Choose a point inside it.")
    return best
