"""Running a student's prior, simulator and step together."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from mcmcbook.arguments import Array, finite_array
from mcmcbook.checking.states import Form, chain
from mcmcbook.checking.student_code import Refusal, crashed, described, has_blank
from mcmcbook.checking.summaries import fill, summarise, table_shape
from mcmcbook.checking.verdict import NOT_ATTEMPTED

Function: TypeAlias = Callable[..., Any]

_OUTSIDE = "The step returned these parameters. If the prior cannot give them, the step must reject them."


class Experiment:
    """A user's model and step, and what can be measured with them."""

    def __init__(self, step: Function, prior: Function, simulate: Function, rng: np.random.Generator) -> None:
        self.step, self.prior, self.simulate, self.rng = step, prior, simulate, rng
        # The model has streams of its own, which nothing that `step` does to its generator can disturb.
        self.twin_bits = np.random.PCG64(rng.integers(2**63))
        self.own, self.twin = np.random.default_rng(rng.integers(2**63)), np.random.Generator(self.twin_bits)
        self.form = _form([self._call("prior", prior) for _ in range(100)])
        self.shape = table_shape(self.data(theta, self.own) for theta in self.thetas(100))

    def thetas(self, n: int) -> Array:
        """n draws from the prior, shaped (n, d)."""
        draws = [np.array(self._call("prior", self.prior)) for _ in range(n)]
        return finite_array("the prior's draws", draws).reshape(n, -1)

    def data(self, theta: Array, rng: np.random.Generator) -> Any:
        """One data set, simulated from these parameters."""
        return self._call("simulate", self.simulate, self.form.give(theta.reshape(self.form.shape)), rng=rng)

    def chains(self, starts: Array, truths: Array, steps: int) -> Array:
        """A chain from each start, on data simulated from each truth, shaped (chains, steps + 1, d)."""
        pairs = zip(starts, truths, strict=True)
        return np.array([chain(self.step, x, steps, self.form, self.data(t, self.own), self.rng) for x, t in pairs])

    def run(self, n: int, steps: int) -> tuple[Array, Array]:
        """The first and last states of n chains, shaped (2, n, d), and summaries shaped (3, n, summaries).

        Those are of each chain's data, and of a replica of the data simulated from each of the two states. Both
        replicas use the same random numbers, so they differ only as much as the states do. With no steps there is
        only one.
        """
        ends, tables = np.array([self.thetas(n)] * 2), np.full((3, n, *self.shape), np.nan)
        for i in range(n):
            fill(tables[0, i], data := self.data(ends[0, i], self.own))
            state = self.twin_bits.advance(2**64).state
            fill(tables[1, i], self.data(ends[0, i], self.twin))
            if not steps:
                continue
            ends[1, i] = chain(self.step, ends[0, i], steps, self.form, data, self.rng)[-1]
            self.twin_bits.state = state
            try:
                fill(tables[2, i], self.data(ends[1, i], self.twin))
            except Refusal as refusal:
                raise Refusal(replace(refusal.verdict, causes=(_OUTSIDE,), signs=("outside",))) from None
        return ends, np.array([summarise(part) for part in tables[: 2 + bool(steps)]])

    def _call(self, name: str, function: Function, *theta: Any, rng: Any = None) -> Any:
        try:
            value = function(*theta, rng or self.own)
        except Exception as error:
            raise Refusal(crashed(error, f"{name}({''.join(f'{described(x)}, ' for x in theta)}rng)")) from None
        if value is ... or isinstance(value, tuple) and has_blank(value):
            raise Refusal(NOT_ATTEMPTED)
        if value is None:
            raise TypeError(f"{name} returned None. Does every branch end in a return?")
        return value


def _form(examples: list[Any]) -> Form:
    """The form of the states that the prior returns."""
    shape = finite_array("the prior's draws", examples).shape[1:]
    if len(shape) > 1 or shape == (0,):
        raise ValueError(f"prior must return a number or a 1-D array, but it returned shape {shape}. Flatten it.")
    kinds = [[np.asarray(x).dtype.kind for x in (example if shape else [example])] for example in examples]
    whole = np.reshape(np.all(np.isin(kinds, list("biu")), axis=0), shape)
    if not shape:
        return Form(int if whole else float, whole)
    return Form(next((kind for kind in (tuple, list) if isinstance(examples[0], kind)), np.ndarray), whole)
