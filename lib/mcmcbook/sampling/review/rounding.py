"""Whether a log density is computed finely enough to sample from."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mcmcbook.arguments import Array
from mcmcbook.user_code import LogDensity

COARSEST_ROUNDING = 0.1


@np.errstate(all="ignore")
def refuse_rounding(values: Any, points: Array) -> None:
    """Refuse log densities that are too coarse to show the differences that a sampler lives on.

    They are float32 if their type says so. They were once, if between points that are not whole numbers they move
    in steps of exactly float32's spacing.
    """
    values = values[np.isfinite(values)]
    if not values.size:
        return
    size = np.abs(values).min()
    least_step = np.diff(np.unique(values).astype(float)).min(initial=np.inf)
    single = values.dtype == np.float32 or (least_step == np.spacing(np.float32(size)) and (points % 1).any())
    if (rounding := np.spacing(np.float32(size) if single else float(size))) > COARSEST_ROUNDING:
        remedy = "Compute it in float64, not float32" if single else "Leave out its large constant terms"
        raise ValueError(
            f"The log density is about {values.max():.3g} at the draws, where it is rounded to steps of {rounding:g}, "
            f"which distorts the target. {remedy}. If the draws are still far from the target's bulk, start nearer."
        )


def refuse_spikes(probe: LogDensity, ends: Array, show: Callable[[Array], str]) -> None:
    """Refuse chains that end where rounding error swamps the log density. One that leaps there never comes back."""
    for x in ends:
        if is_rounding_error(probe, x):
            raise ValueError(
                f"The chains are stuck at x = {show(x)}, where log_density is only rounding error: it jumps when x "
                "changes in its last digits. It probably subtracts two huge numbers there, as in "
                "gammaln(a + k) - gammaln(a) for a huge a. Return -math.inf that far out, or rewrite the formula."
            )


@np.errstate(all="ignore")
def is_rounding_error(probe: LogDensity, x: Array) -> bool:
    """Whether the log density jumps about as x changes in its last digits, as when it subtracts two huge numbers."""
    points = np.multiply.outer(1 + 1e-14 * np.arange(1, 7), x)
    values = np.array([probe(point) for point in points])
    if not 1 < np.abs(np.diff(values, 2)).max() < np.inf:
        return False
    # A noisy estimate jumps about too, but does not repeat itself.
    return all(probe(points[i]) == values[i] for i in 10 * [values.argmin(), values.argmax()])
