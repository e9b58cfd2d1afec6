"""Effective sample sizes and the Monte Carlo standard error, after Vehtari et al. (2021)."""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np

from mcmcbook.arguments import Array
from mcmcbook.diagnostics.draws import Quantity, for_each
from mcmcbook.diagnostics.ranks import CACHED, interpolated, means_and_between, moving_chains, split, to_normal_scores

TAILS = [0.05, 0.95]


def ess_mean(x: Any) -> Any:
    """The number of independent draws that would estimate the mean as well as these do.

    Like every diagnostic, this takes any draws that `summary` takes, and returns a number, or a dict of numbers by
    name if there are several quantities. It raises ValueError for fewer than four draws, for draws that are not
    finite, and for a chain that never moved.

    Examples
    --------
    >>> x = np.random.default_rng(1).normal(size=4000)
    >>> round(ess_mean(np.repeat(x, 10)), -3)  # ten copies of a draw are worth one
    4000.0
    """
    return for_each(x, lambda quantity: spread_and_ess(moving_chains(quantity))[1])


def ess_bulk(x: Any) -> Any:
    """The effective sample size for the centre of the distribution: that of the draws' normal scores.

    It exists even when the target has no mean.

    Examples
    --------
    >>> round(ess_bulk(np.random.default_rng(1).standard_cauchy((4, 2500))), -3)
    10000.0
    """
    return for_each(x, lambda quantity: ess_of(to_normal_scores(split(moving_chains(quantity).copy()))))


def ess_tail(x: Any) -> Any:
    """The effective sample size for the tails: the smaller of those for the 5% and the 95% quantile.

    Examples
    --------
    >>> 8000 < ess_tail(np.random.default_rng(1).normal(size=(4, 2500))) < 12_000
    True
    """
    return for_each(x, lambda q: tail_ess(moving_chains(q), interpolated(q.values, TAILS)))


def mcse_mean(x: Any) -> Any:
    """The Monte Carlo standard error of the mean of correlated draws: their SD over the root of their ESS.

    It is the bare formula. `chain_mean` also says when the formula cannot be trusted.

    Examples
    --------
    >>> round(mcse_mean(np.random.default_rng(1).normal(size=10_000)), 3)
    0.01
    """

    def error(quantity: Quantity) -> float:
        sd, ess = spread_and_ess(moving_chains(quantity))
        return sd / math.sqrt(ess)

    return for_each(x, error)


def spread_and_ess(chains: Array) -> tuple[float, float]:
    """The standard deviation of the draws, and the effective sample size for their mean."""
    unit = float(chains.max() - chains.min())
    scaled = (chains - chains.mean()).ravel()
    scaled /= unit  # in units of their range, so that squaring them neither overflows nor underflows
    return unit * math.sqrt(scaled @ scaled / (chains.size - 1)), ess_of(split(scaled.reshape(chains.shape)))


def tail_ess(chains: Array, quantiles: Iterable[float]) -> float:
    """The smallest of the effective sample sizes for these quantiles of the draws."""
    top = chains.max()
    # If over 5% of the draws tie for the top, "at or below the quantile" would hold for every draw.
    events = (chains <= q if q < top else chains < q for q in quantiles)
    return min(ess_of(split(event).astype(float)) for event in events)


def ess_of(chains: Array) -> float:
    """The number of draws over the autocorrelation time, summed by Geyer's initial monotone sequence.

    To save memory, it subtracts each chain's mean in place.
    """
    n = chains.shape[1]
    last_pair = max((n - 3) // 2, 0)
    for rho in _autocorrelations(chains):
        # For a reversible chain, sums of neighbouring pairs are positive and decreasing. Past the
        # first that is not positive there is only noise.
        pairs = (rho[:-1:2] + rho[1::2])[: last_pair + 1]
        first = int((pairs <= 0).argmax())
        stop = first if pairs[first] <= 0 else last_pair
        if stop < len(pairs):
            break
    leftover = rho[2 * stop] if pairs[stop] >= 0 else max(rho[2 * stop], 0)
    tau = -1 + 2 * np.minimum.accumulate(pairs[:stop]).sum() + leftover
    return float(chains.size / max(tau, 1 / math.log10(chains.size)))


def _autocorrelations(chains: Array) -> Iterator[Array]:
    """The autocorrelation from lag 0 to ever longer lags. Disagreement between the chains raises it."""
    n = chains.shape[1]
    means, between = means_and_between(chains)
    chains -= means[:, np.newaxis]
    for products in _lagged_products(chains):
        autocovariance = products / chains.size
        variance = autocovariance[0] + between
        if variance == 0:
            raise ValueError("The draws almost never moved. Try smaller steps, another start or a longer run.")
        rho = 1 - (autocovariance[0] * n / (n - 1) - autocovariance) / variance
        rho[0] = 1
        yield rho


def _lagged_products(x: Array) -> Iterator[Array]:
    """The sums of x[t] x[t + lag] over all chains: for the first few lags, then for more, and at last for all."""
    n = x.shape[1]
    # Geyer's sum usually stops within a few dozen lags. On a long chain those are quicker by matrices than by FFT.
    if n > 2000:
        yield from _by_blocks(x)
    if n > CACHED:
        yield _by_fft(x, lags=2048, length=14 * 1024)
    yield _by_fft(x, lags=n, length=n)


def _by_blocks(x: Array, width: int = 32) -> Iterator[Array]:
    """The sums at `width` more lags each time, from the products of each block of draws with the k-th block after."""
    count, tiles, rows = x.shape[1] // width, [], np.arange(width)[:, np.newaxis]
    blocks, rest = x[:, : count * width].reshape(len(x), count, width), np.zeros((len(x), width))
    rest[:, : x.shape[1] % width] = x[:, count * width :]
    for k in range(5):
        tiles.append((blocks[:, : count - k].mT @ blocks[:, k:]).sum(axis=0) + (blocks[:, -k] if k else rest).T @ rest)
        if k:
            yield np.hstack(tiles)[rows, rows + np.arange(k * width)].sum(axis=0)  # each diagonal holds one lag


def _by_fft(x: Array, lags: int, length: int) -> Array:
    """The sums at so many lags, from stretches of this length."""
    padded = min(factor * 2 ** math.ceil(math.log2((length + lags) / factor)) for factor in (4, 5, 6, 7))  # quick ones
    total, rows = np.zeros(padded // 2 + 1, complex), CACHED // length + 1
    for row, start in product(range(0, len(x), rows), range(0, x.shape[1], length)):
        stretch = x[row : row + rows, start : start + length + lags]
        later = np.fft.rfft(stretch, padded)
        earlier = np.fft.rfft(stretch[:, :length], padded) if stretch.shape[1] > length else later
        total += (earlier.conj() * later).sum(axis=0)
    return np.fft.irfft(total, padded)[:lags]
