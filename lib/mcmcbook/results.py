"""What samplers and estimators return."""

import math
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from mcmcbook import exporting, labelled
from mcmcbook.arguments import Array, count, quantity_names
from mcmcbook.state import Layout, Part, parts_by_name
from mcmcbook.user_code import checked, require_function

FEWEST_SWAPS = 0.05
FEWEST_VISITS = 10  # it takes this many separate visits to learn the mass of a mode
DIVERGED = (
    "diverged, so the chains may have missed a narrow part of the target. Take smaller steps, by setting "
    "target_accept=0.95 or 0.99 (or lower the step_size, if you gave one). If some still diverge, reparameterise, "
    "as by sampling the log of a positive parameter, or non-centring a hierarchical model."
)


class SamplingWarning(UserWarning):
    """A sampler's caution about the run that it has just made. The run keeps the same words in `.cautions`."""


class Caution(str):
    """A doubt about a run, in whole sentences.

    It `concerns` the draws, or only their standard errors. If it `withholds` those, no estimate from the run has one.
    """

    concerns: str
    withholds: bool

    def __new__(cls, text: str, concerns: Literal["draws", "errors"] = "draws", withholds: bool = False) -> Self:
        caution = super().__new__(cls, text)
        caution.concerns, caution.withholds = concerns, withholds
        return caution


def warn(cautions: Iterable[str]) -> None:
    """Give each caution as a warning. It names no file, so that a saved notebook holds no path."""
    for caution in cautions:
        warnings.warn_explicit(str(caution), SamplingWarning, "mcmcbook", 1)


def with_cautions(text: str, cautions: Sequence[str]) -> str:
    """The text, and then each caution on a line of its own."""
    return "\n".join([text, *(f"Caution: {caution}" for caution in cautions)])


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The draws of one or more Markov chains, after warm-up.

    `run["mu"]` gives the draws of one name, shaped (chains, n), and `run["b"]` those of a vector or matrix, shaped
    (chains, n, ...). Like `run.draws`, they are plain arrays. To have `summary` or `chain_mean` repeat the run's
    cautions, give them the run itself, and use `derive` for a function of the draws.

    `Run(draws, names=["mu", "tau"])` names an array of your own, and says that its rows are chains. `Run(table)` reads
    a DataFrame, ArviZ's data or a dict of arrays, as `summary` does, and so reopens a saved run.

    Attributes
    ----------
    draws : ndarray
        Shaped (chains, n) for a scalar start, and (chains, n, d) otherwise.
    acceptance_rate : float
        The fraction of proposals accepted after warm-up, over all chains.
    proposal : object
        The proposal used after warm-up: the one given, or the one learned.
    divergent : ndarray or None
        From `hmc` only: shaped (chains, n), true where the trajectory diverged.
    swap_rates : ndarray or None
        From `parallel_tempering` only: the fraction of swaps accepted between neighbouring temperatures.
    names : tuple of str
        One for each coordinate.
    cautions : tuple of str
        What the sampler saw that casts doubt on the run, such as divergences.
    tails : tuple of float
        For each coordinate, the tail index that the sampler read from the log density: moments of that order
        and above are infinite. It is infinity for a tail that is light, or unknown.
    layout : Layout or None
        The form of the start, if that was a dict or a tuple. `draws` holds each state as a flat vector.
    last : object
        What a sampler needs in order to carry on, when its `start` is this run. None for draws made elsewhere.
    derived : tuple of str
        The quantities that `derive` has added after those of the state.

    Examples
    --------
    >>> run = Run({"mu": np.zeros((4, 100)), "b": np.ones((4, 100, 2))})
    >>> run.names, run["b"].shape
    (('mu', 'b[0]', 'b[1]'), (4, 100, 2))
    """

    draws: Array
    acceptance_rate: float = math.nan
    proposal: Any = None
    divergent: NDArray[np.bool_] | None = None
    swap_rates: Array | None = None
    names: Sequence[str] = ()
    cautions: Sequence[str] = ()
    tails: Sequence[float] = ()
    layout: Layout | None = None
    last: Any = None
    derived: Sequence[str] = ()

    def __post_init__(self) -> None:
        fields = vars(self)  # the run is frozen for everyone else
        if isinstance(self.draws, Mapping) or labelled.is_labelled(self.draws):
            found = labelled.read(self.draws)
            found["cautions"] = [*(Caution(*caution) for caution in found["cautions"]), *self.cautions]
            fields |= found | ({"names": self.names, "layout": None} if np.size(self.names) else {})
        draws = np.asarray(self.draws)
        if draws.ndim < 2 or draws.dtype.kind not in "biuf":
            raise ValueError(
                f"draws must be numbers shaped (chains, n) or (chains, n, d), but it holds {draws.dtype} values shaped "
                f"{draws.shape}. For one chain, pass draws[None]. For a file, pass pandas.read_csv(path)."
            )
        if draws.ndim > 3:  # each state is a matrix
            fields["layout"] = Layout.of(np.zeros(draws.shape[2:]))
            draws = draws.reshape(*draws.shape[:2], -1)
        names = self.names if np.size(self.names) else self.layout.names if self.layout else None
        fields |= {"draws": draws, "names": quantity_names(names, draws.shape[2:])}
        fields["cautions"] = tuple(dict.fromkeys([*self.cautions, *self._faults()]))
        fields["tails"] = (*map(float, self.tails), *[math.inf] * (len(self.names) - len(self.tails)))

    @cached_property
    def _parts(self) -> dict[str, Part]:
        return parts_by_name(self.names)

    def __getitem__(self, name: str) -> Array:
        if (part := self._parts.get(name)) is None:
            raise KeyError(f"The run has no {name!r}. Its names are {list(self.names)}, and its array is run.draws.")
        return np.atleast_3d(self.draws)[..., part.place].reshape(self.draws.shape[:2] + part.shape)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def derive(self, **functions: Callable[[Any], Any]) -> "Run":
        """A run with one more quantity for each keyword, and the same cautions.

        Each function takes one draw in the form of the start, and returns a number, True or False, or an array.
        A dict or a vector also holds what was derived before. Draws read from a CSV, or made elsewhere, are dicts.

        Examples
        --------
        >>> run = Run({"mu": [[1.0, 2.0]], "b": [[[0, 10], [0, 20]]]})
        >>> run.derive(slopes=lambda p: p["mu"] + p["b"])["slopes"]
        array([[[ 1., 11.], [ 2., 22.]]])
        """
        if taken := [name for name in functions if name in (self._parts if self.layout else self.names)]:
            raise ValueError(f"The run already has a quantity called {taken[0]}. Choose another name.")
        layout = self.layout or Layout.of(self.draws[0, 0], integers=True)
        if layout.kind is dict:
            layout = Layout(dict, (*layout.parts, *(self._parts[name] for name in self.derived)))
        rows = self.draws.reshape(-1, len(self.names))
        columns, names = [rows], list(self.names)
        for name, function in functions.items():
            require_function(name, function)
            first = np.asarray(checked(name, function, None)(layout.unflatten(rows[0])))
            call = checked(name, function, first.shape)
            columns.append(np.array([np.array(call(layout.unflatten(row))).ravel() for row in rows]))
            names += Layout.of({name: first}).names
        draws = np.hstack(columns).reshape(*self.draws.shape[:2], -1)
        return replace(self, draws=draws, names=names, derived=(*self.derived, *functions))

    def thin(self, every: int) -> "Run":
        """A run with the first draw of each chain and one in `every` after it. Its cautions are of the whole run.

        A draw is marked as divergent if it, or any that was dropped after it, was so.

        Examples
        --------
        >>> Run(np.arange(12)[None]).thin(5).draws
        array([[ 0,  5, 10]])
        """
        kept = np.arange(0, self.draws.shape[1], count("every", every))
        divergent = None if self.divergent is None else np.logical_or.reduceat(self.divergent, kept, axis=1)
        return replace(self, draws=self.draws.take(kept, axis=1), divergent=divergent)

    def to_pandas(self) -> Any:
        """A DataFrame with a column for each name, indexed by chain and draw. `Run(frame)` reads it back.

        If any trajectory diverged, the index says which. The frame's `attrs` hold the rest of the run's record.
        `frame.to_csv(path)` and `Run(pandas.read_csv(path))` keep the draws, names and divergences, but a CSV has no
        place for the other cautions, the tails or the acceptance rate. To keep those, save `to_arviz()`.
        A sampler takes every column of a reopened run for a parameter, so drop the derived ones before you carry it on.

        Examples
        --------
        >>> Run(np.zeros((4, 100, 2)), names=["mu", "tau"]).to_pandas().shape
        (400, 2)
        """
        return exporting.to_pandas(self)

    def to_arviz(self) -> Any:
        """The run as ArviZ takes it: the draws in `posterior`, and any divergences in `sample_stats`.

        That is an xarray DataTree, or an InferenceData if an ArviZ before version 1 is installed. `Run(data)` reads it
        back. To save a run, use `data.to_netcdf(path)` and `Run(xarray.open_datatree(path))`, which need h5netcdf or
        netCDF4. The sampler's tuning is not saved.

        Examples
        --------
        >>> Run(np.zeros((4, 100, 2)), names=["mu", "tau"]).to_arviz().posterior["tau"].dims
        ('chain', 'draw')
        """
        return exporting.to_arviz(self)

    def _faults(self) -> Iterator[str]:
        # A run that was thinned or cut already has this caution, with the count for the whole.
        if self.divergent is not None and self.divergent.any() and not any(DIVERGED in text for text in self.cautions):
            number = self.divergent.sum()
            yield f"{number:,} {'trajectory' if number == 1 else 'trajectories'} {DIVERGED}"
        if self.swap_rates is not None and self.swap_rates.min(initial=1) < FEWEST_SWAPS:
            yield (
                f"Between two of the temperatures only {self.swap_rates.min():.1%} of swaps were accepted, so the "
                "hot chains may not be helping. Space the temperatures more closely, or give a log_reference."
            )

    def __repr__(self) -> str:
        rate = "" if math.isnan(self.acceptance_rate) else f", acceptance rate {self.acceptance_rate:.3f}"
        return with_cautions(f"Run(draws shaped {self.draws.shape}{rate})", self.cautions)


@dataclass(frozen=True, eq=False, repr=False)
class RejectionRun:
    """Independent draws from rejection sampling.

    Attributes
    ----------
    draws : ndarray
        The n accepted draws.
    proposals : int
        How many proposals it took to get them.
    """

    draws: Array
    proposals: int

    @property
    def acceptance_rate(self) -> float:
        """The fraction of proposals accepted."""
        return len(self.draws) / self.proposals

    def __repr__(self) -> str:
        return f"RejectionRun({len(self.draws):,} draws, acceptance rate {self.acceptance_rate:.3f})"


@dataclass(frozen=True, repr=False)
class Estimate:
    """A simulated number with its standard error and, if known, the exact answer.

    It prints to the digits that mean something: two significant figures of the standard error. A format such as
    `.2f` applies to both numbers, and `float` gives the value alone.

    Attributes
    ----------
    value, se : float
        The estimate and its standard error, which is NaN where no valid one exists.
    exact : float or None
        The exact answer.
    cautions : tuple of str
        Why the error bar is missing or in doubt. Empty for a good estimate.
    naive_se : float or None
        If a heavy tail cost the estimate its error bar, what the usual formula gave. It is never printed.

    Examples
    --------
    >>> Estimate(0.4712345, 0.0153, exact=0.4598622)
    0.471 ± 0.015 (exact 0.4599, off by +0.7 SE)
    >>> f"{Estimate(0.4712345, 0.0153):.1%}"
    '47.1% ± 1.5%'
    """

    value: float
    se: float
    exact: float | None = None
    cautions: tuple[str, ...] = ()
    naive_se: float | None = None

    @property
    def z(self) -> float:
        """The signed distance from the exact answer in standard errors, or NaN if either is missing.

        It uses `naive_se` where there is one, so that an experiment can measure how badly the formula fails.
        """
        se = self.naive_se or self.se
        return (self.value - self.exact) / se if self.exact is not None and se > 0 else math.nan

    def withheld(self, cause: str | None) -> "Estimate":
        """The estimate with no error bar and this cause as a caution, or unchanged if there is no cause."""
        return self if cause is None else replace(self, se=math.nan, cautions=(*self.cautions, cause))

    def rounded(self, value: float, extra: int = 0) -> str:
        """Write `value` down to the second significant figure of the standard error, plus `extra` digits."""
        return written(value, self.se, 2 + extra)

    def cells(self) -> dict[str, str]:
        """The estimate as the cells of a table row."""
        cells = {"estimate": self.rounded(self.value), "SE": self.rounded(self.se)}
        if self.exact is not None:
            cells["exact"] = self.rounded(self.exact, extra=1)
            cells["off by"] = f"{self.z:+z.1f} SE" if self.se > 0 else "n/a"
        return cells

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, form: str) -> str:
        if re.fullmatch(r"(.?[<>^])?\d*", form):  # at most a width, so keep the usual digits
            return format(repr(self), form)
        se = "n/a" if math.isnan(self.se) else format(self.se, form).lstrip(" +")
        return with_cautions(f"{self.value:{form}} ± {se}", self.cautions)

    def __repr__(self) -> str:
        beside = "" if self.exact is None else " (exact {exact}, off by {off by})"
        return with_cautions(("{estimate} ± {SE}" + beside).format_map(self.cells()), self.cautions)


def written(value: Any, error: float = math.nan, figures: int = 2) -> str:
    """A number as every estimate and table shows it: as far as the first two `figures` of its error.

    With no error, a whole number is written in full, and any other to four significant figures.
    """
    if math.isnan(value):
        return "n/a"
    if not (0 < error < math.inf and math.isfinite(value)):
        return f"{round(value):,}" if isinstance(value, Integral) or 1e3 <= abs(value) < 1e9 else f"{value:z.4g}"
    decimals = figures - 1 - _exponent(error)
    if -6 <= _exponent(error) <= 6:  # by the error alone, so that a row is written one way
        return f"{round(value, decimals):z.{max(decimals, 0)}f}"
    return f"{value:z.{min(max(_exponent(value) + decimals, 0), 16)}e}" if value else "0"


def _exponent(value: float) -> int:
    """The power of ten of `value` once it is rounded to two figures, so that 0.0996 counts as 0.10."""
    return int(f"{value:.1e}".partition("e")[2])
