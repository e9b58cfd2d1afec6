"""Running a Markov chain: `run_chain`, and the driver that every chain sampler shares."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcmcbook.arguments import Array, Seed, allocate, count, quantity_names
from mcmcbook.progress import Progress
from mcmcbook.results import Run
from mcmcbook.sampling.compiling import build, is_compiled, quick
from mcmcbook.sampling.failures import noting
from mcmcbook.sampling.starts import first_states, labels, points, read_starts
from mcmcbook.sampling.target import Target
from mcmcbook.user_code import checked, read, require_function

Step: TypeAlias = Callable[[Any, np.random.Generator], Any]
Outcomes: TypeAlias = NDArray[np.int8]
# kernel(state, rng, out, outcomes) takes len(out) steps and returns the last state. It writes each point to `out`,
# and marks in `outcomes` the steps that were accepted or diverged. Many steps a call are far quicker than one.
Kernel: TypeAlias = Callable[[Any, np.random.Generator, Array, Outcomes], Any]
ACCEPTED, DIVERGED = 1, 2

# Steps a call: few enough to keep memory flat and progress moving, enough to hide NumPy's overhead.
BLOCK = 4096


def repeat(step: Step) -> Callable[..., Any]:
    """A Markov chain: one step, taken again and again."""

    def steps(x: Any, rng: np.random.Generator, out: Any) -> Any:
        for t in range(len(out)):
            x = step(x, rng)
            out[t] = x
        return x

    return steps


def run_chain(
    step: Step,
    start: ArrayLike | None = None,
    n: int | None = None,
    *,
    chains: int | None = None,
    warmup: int | None = None,
    starts: ArrayLike | None = None,
    names: Iterable[str] | str | None = None,
    rng: Seed = None,
) -> Run:
    """Run your own Markov step, with the starts, warm-up and result that the other samplers have.

    Parameters
    ----------
    step : callable
        `step(x, rng)` takes the current point and the generator, and returns the next point. A number is passed on
        as it is, so whole numbers stay whole. A vector starts as an array of floats, unless it is a NumPy array of
        integers and the step needs them, to index with for example. If the step is compiled with `numba.njit`,
        so is the loop. Nothing here knows the target: test the step with `check_kernel`.
    start, n, chains, warmup, starts, names, rng
        As for `metropolis`.

    Returns
    -------
    Run
        Its `.acceptance_rate` is the fraction of steps that moved.

    Examples
    --------
    >>> run = run_chain(lambda x, rng: rng.normal(0.6 * x, 0.8), 0, 5_000, rng=1)  # leaves N(0, 1) unchanged
    >>> run.draws.shape, round(float(run.draws.var()), 1)
    ((4, 5000), 1.0)
    """
    require_function("step", step, "step(x, rng)")
    with Chains("Markov chain", start, starts, n, chains, warmup, names, rng, block=1024) as driver:
        driver.states = first_states(step, driver.starts, start if starts is None else starts)
        shape = driver.starts.shape[1:]
        steps = build(repeat, step if is_compiled(step) else checked("step", step, shape, copy=False))

        def kernel(x: Any, rng: np.random.Generator, out: Array, outcomes: Outcomes) -> Any:
            last = steps(x, rng, *quick(steps, out))
            if not np.isfinite(out).all():  # a compiled step goes unchecked until here
                t = np.argwhere(~np.isfinite(out))[0, 0]
                read("step", out[t], out[t - 1] if t else x, shape)
            return last.copy() if shape else last  # the step may refill one array for every chain

        driver.skip(kernel, driver.warmup)
        driver.keep(kernel)
    moved = np.atleast_3d(driver.draws[:, 1:] != driver.draws[:, :-1]).any(axis=2)
    return driver.result(acceptance_rate=float(moved.mean()) if moved.size else math.nan)


class Chains:
    """The driver: several chains, with their starts, names, progress and interrupts. Use it in a `with` block.

    A sampler warms up by `skip` or `advance`, then calls `keep` and `result`. `states` holds where each chain is now:
    a point, unless the sampler's kernel carries more. With a `target`, the driver also checks the starts and reviews
    the draws.
    """

    def __init__(
        self,
        label: str,
        start: Any,
        starts: Any,
        n: Any,
        chains: Any,
        warmup: Any,
        names: Any,
        rng: Seed,
        *,
        target: Target | None = None,
        block: int = BLOCK,
    ) -> None:
        n = count("n", n)
        self.starts = read_starts(start, starts, chains)
        self.names = quantity_names(labels(start) if names is None else names, self.starts.shape[1:])
        self.warmup = 1000 * max(self.starts[0].size, 2) if warmup is None else count("warmup", warmup, least=0)
        self.draws = allocate((len(self.starts), n, *self.starts.shape[1:]))
        self.outcomes = np.zeros(self.draws.shape[:2], np.int8)
        self.cautions: list[str] = []
        self.states: list[Any] = points(self.starts.copy())
        self.rng, self.target, self.block = np.random.default_rng(rng), target, block
        self.progress = Progress(label, len(self.starts) * (self.warmup + n))
        if target:
            target.check_starts(self.states[:1] if starts is None else self.states)

    def __enter__(self) -> Self:
        self._contexts = ExitStack()
        self._contexts.enter_context(self.progress)
        if self.target:
            self._contexts.enter_context(noting(self.target.failures))
        return self

    def __exit__(self, *exception: object) -> None:
        self._contexts.close()

    def walk(self, kernel: Kernel, state: Any, steps: int) -> tuple[Any, Array, Outcomes]:
        """Take steps from any one state. Return the last state, the points visited and the outcomes."""
        out, outcomes = allocate((steps, *self.starts.shape[1:])), np.zeros(steps, np.int8)
        state = kernel(state, self.rng, out, outcomes)
        self.progress.add(steps)
        return state, out, outcomes

    def advance(self, kernel: Kernel, steps: int) -> tuple[Array, Outcomes]:
        """Advance every chain. Return the points visited and the outcomes, a row for each chain."""
        out = allocate((len(self.states), steps, *self.starts.shape[1:]))
        outcomes = np.zeros(out.shape[:2], np.int8)
        for chain in range(len(out)):
            self._fill(kernel, chain, out[chain], outcomes[chain])
        return out, outcomes

    def skip(self, kernel: Kernel, steps: int) -> None:
        """Advance every chain without keeping its points."""
        for first in range(0, steps, self.block):
            self.advance(kernel, min(self.block, steps - first))

    def keep(self, kernel: Kernel) -> None:
        """Fill `draws` and `outcomes`, one chain after another. Ctrl-C ends the run early, with the draws so far."""
        self.draws.fill(math.nan)  # so that an interrupt shows how far each chain came
        try:
            for chain, out in enumerate(self.draws):
                self._fill(kernel, chain, out, self.outcomes[chain])
                if self.target and chain == 0:
                    self.target.review_failures(out)  # so that a bug is reported without the whole wait
        except KeyboardInterrupt:
            # Chains must be of one length, so an unfinished one is dropped, or the others cut: whichever keeps more.
            lengths = np.isfinite(np.atleast_3d(self.draws)[..., -1]).sum(axis=1)
            chains = int(np.argmax(lengths * np.arange(1, len(lengths) + 1))) + 1
            if not (n := lengths[chains - 1]):
                raise
            self.draws, self.outcomes = self.draws[:chains, :n].copy(), self.outcomes[:chains, :n]
            self.cautions.append(
                f"The run was interrupted, and kept {chains} of its {len(lengths)} chains, {n:,} draws long."
            )
            warnings.warn(self.cautions[-1], stacklevel=3)

    def result(self, *, local: bool = True, **fields: Any) -> Run:
        """The run, once the target has been reviewed. A sampler gives its own fields, and adds to `cautions` first.

        Its moves are `local` if they are no longer far out in a tail than anywhere else.
        """
        tails, cautions = self.target.review(self.draws, local) if self.target else ([], [])
        fields.setdefault("acceptance_rate", int(np.count_nonzero(self.outcomes == ACCEPTED)) / self.outcomes.size)
        return Run(self.draws, names=self.names, cautions=self.cautions + cautions, tails=tails, **fields)

    def _fill(self, kernel: Kernel, chain: int, out: Array, outcomes: Outcomes) -> None:
        for first in range(0, len(out), self.block):
            part = slice(first, first + self.block)
            self.states[chain] = kernel(self.states[chain], self.rng, out[part], outcomes[part])
            self.progress.add(min(self.block, len(out) - first))
