"""The Gibbs sampler."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcmcbook.arguments import Array, Seed
from mcmcbook.results import Run
from mcmcbook.sampling.chain import Chains, Outcomes, Step, repeat
from mcmcbook.user_code import checked, require_function


def gibbs_step(blocks: list[tuple[Any, Step]]) -> Step:
    """One sweep: redraw each block of coordinates in turn. Each draw sees the new values of those before it."""

    def sweep(x: Array, rng: np.random.Generator) -> Array:
        for coordinates, conditional in blocks:
            x[coordinates] = conditional(x, rng)
        return x

    return sweep


def gibbs(
    conditionals: Sequence[Step | tuple[Any, Step]],
    start: ArrayLike | None = None,
    n: int | None = None,
    *,
    chains: int | None = None,
    warmup: int | None = None,
    starts: ArrayLike | None = None,
    names: Iterable[str] | str | None = None,
    rng: Seed = None,
) -> Run:
    """Sample from a joint distribution by drawing each coordinate, or block of them, in turn, given the others.

    Parameters
    ----------
    conditionals : list
        One function for each coordinate, in order. `conditional(x, rng)` takes the current point (a 1-D array,
        or a float for a scalar start) and the generator, and returns one draw of its coordinate from the
        distribution given the rest. To draw several at once, give a pair, `(coordinates, conditional)`. The
        coordinates are a list of positions or names, or a slice, and the function returns a value for each. A
        bare function after a pair draws the next coordinate. A whole-number coordinate is stored as a float, so use
        `int(x[i])` to index with it. Test that the conditionals belong to your model with `check_posterior`.
        The loop is never compiled: for that, give `run_chain` the whole sweep as one `numba.njit` function.
    start, n, chains, warmup, starts, names, rng
        As for `metropolis`. One draw is kept after each sweep through all the conditionals.

    Returns
    -------
    Run
        With `.draws`, shaped (chains, n) or (chains, n, d). Its `.acceptance_rate` is always 1.

    Examples
    --------
    Two standard normals with correlation 0.6:

    >>> import mcmcbook as mc
    >>> conditionals = [lambda x, rng: rng.normal(0.6 * x[1], 0.8), lambda x, rng: rng.normal(0.6 * x[0], 0.8)]
    >>> run = mc.gibbs(conditionals, [0, 0], 5_000, rng=1)
    >>> run.draws.shape
    (4, 5000, 2)
    >>> round(float(run.draws.prod(axis=2).mean()), 1)
    0.6

    A block: three effects given their mean, and then the mean given the effects.

    >>> effects = lambda x, rng: rng.normal(x[3], 1, size=3)
    >>> mean = lambda x, rng: rng.normal(x[:3].sum() / 4, 0.5)
    >>> mc.gibbs([([0, 1, 2], effects), mean], np.zeros(4), 100, rng=1).draws.shape
    (4, 100, 4)
    """
    with Chains("Gibbs", start, starts, n, chains, warmup, names, rng, block=256) as driver:
        blocks = _read_blocks(conditionals, list(driver.names))
        scalar = driver.starts.ndim == 1
        steps = repeat(blocks[0][1] if scalar else gibbs_step(blocks))

        def kernel(x: Any, rng: np.random.Generator, out: Array, outcomes: Outcomes) -> Any:
            return steps(x, rng, out)

        driver.skip(kernel, driver.warmup)
        driver.keep(kernel)
    return driver.result(acceptance_rate=1.0)


def _read_blocks(conditionals: Any, names: list[str]) -> list[tuple[Any, Step]]:
    """Each conditional, checked, with the position or positions that it redraws."""
    if isinstance(conditionals, str) or not isinstance(conditionals, Sequence):
        raise TypeError(
            f"conditionals must be a list of functions, one for each coordinate, but it is {conditionals!r:.80}."
        )
    blocks, drawn, following = [], np.zeros(len(names), bool), 0
    for i, entry in enumerate(conditionals):
        name = f"conditionals[{i}]"
        coordinates, function = entry if isinstance(entry, tuple | list) and len(entry) == 2 else (following, entry)
        require_function(name, function, "conditional(x, rng), or a pair (coordinates, conditional)")
        positions = _positions(name, coordinates, names)
        advice = f"It draws coordinate {positions} alone. To draw a block, give the pair (coordinates, conditional)."
        blocks.append(
            (
                positions if positions.ndim else int(positions),
                checked(name, function, positions.shape, advice="" if positions.ndim else advice),
            )
        )
        drawn[positions], following = True, int(positions.max()) + 1
    if not drawn.all():
        raise ValueError(
            f"No conditional draws {names[drawn.argmin()]}. Give one function for each coordinate, or a pair "
            "(coordinates, conditional) for a block of them."
        )
    return blocks


def _positions(name: str, coordinates: Any, names: list[str]) -> Any:
    try:
        if not isinstance(coordinates, slice):
            as_given = np.array(coordinates, dtype=object)
            coordinates = np.reshape(
                [names.index(c) if isinstance(c, str) else c for c in as_given.flat], as_given.shape
            )
        positions = np.arange(len(names))[coordinates]
        if positions.ndim < 2 and 0 < positions.size == np.unique(positions).size:
            return positions
    except (IndexError, ValueError):
        pass
    raise ValueError(
        f"{name} is for the coordinates {coordinates!s:.80}, which must be different positions or names among the "
        f"start's {len(names)}: {', '.join(names):.200}. Give one function for each coordinate, or block."
    )
