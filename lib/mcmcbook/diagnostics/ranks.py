"""Getting chains ready for a diagnostic: checking them, splitting them and ranking them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcmcbook.arguments import Array
from mcmcbook.diagnostics.draws import Quantity

CACHED = 50_000  # about this many draws fit in the processor's cache


def moving_chains(quantity: Quantity) -> Array:
    """The draws shaped (chains, n), or an error if no diagnostic of them would mean anything."""
    if cause := why_unusable(quantity):
        raise ValueError(cause)
    return quantity.values


def why_unusable(quantity: Quantity) -> str | None:
    """Why the draws say nothing about their own error, if a chain is constant or is really several."""
    chains = quantity.chains()
    if chains.shape[1] < 4:
        raise ValueError(f"Each chain needs at least four draws, but draws has shape (chains, n) = {chains.shape}.")
    if len(chains) == 1 and (count := _interleaved(chains[0, -5000:])):
        return (
            f"Many draws repeat the one {count} places before, as when {count} chains take turns (emcee's flat=True), "
            f"and that hides their correlation. Give each chain a row, with draws.reshape(-1, {count}).T for example."
        )
    if (chains[:, 0] != chains[:, -1]).all():
        return None
    lows, highs = chains.min(axis=1), chains.max(axis=1)
    stuck, low, high = lows == highs, lows.min(), highs.max()
    # A yes-or-no quantity can be constant in a chain that is moving, if the event is rare.
    if not stuck.any() or (not stuck.all() and np.all((chains == low) | (chains == high))):
        return None
    if quantity.unstuck and low == high and low in (0, 1):
        return constant_event(low == 1)
    which = "The chain" if len(chains) == 1 else "The chains" if stuck.all() else f"Chain {np.argmax(stuck)}"
    return (
        f"{which} never moved, and constant draws say nothing about their own error. "
        "Try smaller steps, another start or a longer run."
    )


def _interleaved(x: Array) -> int:
    """How many chains take turns in x, or 0 for one. Each rejection repeats a value at exactly that distance."""
    if len(x) < 200 or np.mean(x[1:] == x[:-1]) > 0.05:
        return 0
    order = np.argsort(x, kind="stable")
    gaps = np.bincount(np.diff(order)[np.diff(x[order]) == 0], minlength=1)
    count, repeats = int(gaps.argmax()), gaps.sum()
    # Whole numbers repeat too, but nearly always, or at many different distances.
    regular = 0.1 < repeats / len(x) < 0.95 and gaps[count] > 0.9 * repeats
    # Two chains in turn do no harm, since the ESS sums its lags in pairs.
    return count if regular and 2 < count < len(x) / 10 else 0


def constant_event(always: bool) -> str:
    """What to say of an event that happened in every draw, or in none."""
    how_often, rare = ("every draw", "Its opposite") if always else ("no draw", "It")
    return (
        f"The event happened in {how_often}, so there is no error bar. {rare} is impossible, or too rare for a run "
        "of this length: take more draws, or use importance_sample."
    )


def split(chains: NDArray[Any]) -> NDArray[Any]:
    """Each chain cut in two, so that drift shows as disagreement. An odd middle draw is dropped. It may be a view."""
    half, odd = divmod(chains.shape[1], 2)
    return (np.concatenate([chains[:, :half], chains[:, -half:]], axis=1) if odd else chains).reshape(-1, half)


def means_and_between(chains: Array) -> tuple[Array, float]:
    """The mean of each chain, and the variance between those means."""
    means = chains.sum(axis=1) / chains.shape[1]
    deviations = means - means.sum() / len(means)
    return means, float(deviations @ deviations) / (len(means) - 1)


def interpolated(x: Array, probabilities: ArrayLike) -> Array:
    """The quantiles that `numpy.quantile` gives. Sorting finds them sooner."""
    ordered, places = np.sort(x, axis=None), np.multiply(probabilities, x.size - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return below + places % 1 * (above - below)


def to_normal_scores(chains: Array) -> Array:
    """Overwrite each draw with the normal quantile of its rank among all the draws. Ties share a rank."""
    from scipy import special  # here, so that a mean and its error bar need only NumPy

    x, below = chains.ravel(), 0
    for where in _nearly_in_order(x):
        ties = _put_in_order(where, x[where])
        ranks = below + (ties[:-1] + ties[1:] + 1) / 2
        x[where] = np.repeat(special.ndtri((ranks - 3 / 8) / (x.size + 1 / 4)), ties[1:] - ties[:-1])
        below += len(where)
    return x.reshape(chains.shape)


def _nearly_in_order(x: Array) -> Iterator[NDArray[np.int64]]:
    """The indices of x, ordered by the leading bits of its values, in pieces that fit the cache and part no tie.

    A plain sort is several times quicker than `argsort`, so this sorts keys: those bits, followed by the index.
    """
    some, index = x[:: x.size // 100 + 1], 2 ** x.size.bit_length() - 1
    origin = min(max(0, some.min()), some.max())  # or values far from zero would all have the same leading bits
    keys = (x - origin + 0.0).view(np.int64)  # adding 0.0 turns -0.0 into 0.0
    for start in range(0, x.size, CACHED):
        piece = keys[start : start + CACHED]
        piece ^= (piece >> 63) & (2**63 - 1)  # the bits of negative numbers run backwards
        piece[:] = piece & ~index | np.arange(start, start + len(piece))
    keys.sort()
    while len(keys):
        end = keys.searchsorted(keys[:CACHED][-1] | index, side="right")
        where, keys = keys[:end], keys[end:]
        yield np.bitwise_and(where, index, out=where)


def _put_in_order(where: NDArray[np.int64], values: Array) -> NDArray[np.intp]:
    """Sort `where` by its values. Return the place at which each run of equal ones then begins, and the length."""
    if (values[1:] < values[:-1]).any():
        order = values.argsort(kind="stable")  # which is quick when few are out of place
        where[:], values = where[order], values[order]
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))
