"""One table of estimates, error bars and diagnostics, with cautions when the run cannot be trusted."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcmcbook.arguments import number
from mcmcbook.diagnostics.draws import Quantity, exact_values, named_quantities
from mcmcbook.diagnostics.ess import TAILS, ess_of, tail_ess
from mcmcbook.diagnostics.estimates import FEW_DRAWS, completed, mean_and_sd, quantiles
from mcmcbook.diagnostics.rhat import rhat_and_scores
from mcmcbook.results import Estimate
from mcmcbook.tables import Table, gathered, table

# The first two thresholds are those of Vehtari et al. (2021).
LARGEST_RHAT = 1.01
SMALLEST_ESS = 400
FEWEST_MOVES = 100


@dataclass(frozen=True)
class Row:
    """The summary of one quantity. What could not be estimated is NaN."""

    mean: Estimate
    sd: float = math.nan
    median: float = math.nan
    interval: tuple[float, float] = (math.nan, math.nan)
    ess_bulk: float = math.nan
    ess_tail: float = math.nan
    rhat: float = math.nan


@dataclass(frozen=True, repr=False)
class Summary:
    """What `summary` returns. It prints as a table followed by its cautions.

    Attributes
    ----------
    rows : dict
        For each quantity's name: its `.mean` (an `Estimate`), `.sd`, `.median`, `.interval` (the two ends of the
        central credible interval), `.ess_bulk`, `.ess_tail` and `.rhat`.
    cautions : list of str
        Why the run cannot be trusted, and what to try. Empty for a good run.
    probability : float
        The share of the draws that lies in each interval.
    """

    rows: dict[str, Row]
    cautions: list[str]
    probability: float = 0.95

    def to_pandas(self) -> Any:
        """The numbers in full, as a DataFrame indexed by name. Its `attrs` hold the cautions.

        Examples
        --------
        >>> list(summary(np.arange(100)).to_pandas())
        ['mean', 'se', 'sd', '2.5%', 'median', '97.5%', 'ess_bulk', 'ess_tail', 'rhat']
        """
        import pandas as pd  # type: ignore[import-untyped, unused-ignore]

        frame = pd.DataFrame(
            [
                {"mean": row.mean.value, "se": row.mean.se}
                | ({"exact": row.mean.exact, "z": row.mean.z} if self._compared else {})
                | {"sd": row.sd, **self._quantiles(row), "ess_bulk": row.ess_bulk, "ess_tail": row.ess_tail}
                | {"rhat": row.rhat}
                for row in self.rows.values()
            ],
            index=list(self.rows),
            dtype=float,
        )
        frame.attrs["cautions"] = "\n".join(self.cautions)
        return frame

    @property
    def _compared(self) -> bool:
        return any(row.mean.exact is not None for row in self.rows.values())

    def _quantiles(self, row: Row) -> dict[str, float]:
        (low, high), outside = row.interval, 50 * (1 - self.probability)
        return {f"{outside:g}%": low, "median": row.median, f"{100 - outside:g}%": high}

    def _tables(self) -> list[Table]:
        """One table, or two if exact values would make it too wide for the page."""
        first, second = [], []
        for name, row in self.rows.items():
            mean = row.mean.cells()
            if self._compared:
                mean = dict.fromkeys(["estimate", "SE", "exact", "off by"], "") | mean
            scale = Estimate(0, (min(abs(end - row.median) for end in row.interval) or row.sd) / 10)  # sets the digits
            spread = {"SD": _shown(row.sd, ".0f" if 99.5 < row.sd < 1e7 else "#.3g")}
            spread |= {label: scale.rounded(q).replace("nan", "n/a") for label, q in self._quantiles(row).items()}
            mixing = {"bulk ESS": _shown(row.ess_bulk, ",.0f"), "tail ESS": _shown(row.ess_tail, ",.0f")}
            mixing["R-hat"] = _shown(row.rhat, ".3f")
            if self._compared:
                first.append({"mean of": name} | mean | mixing)
                second.append({"spread of": name} | spread)
            else:
                del spread["median"]
                first.append({"": name, "mean": mean["estimate"], "SE": mean["SE"]} | spread | mixing)
        *others, last = (table(rows) for rows in (first, second) if rows)
        return [*others, replace(last, cautions=self.cautions)]

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self._tables()))

    def _repr_html_(self) -> str:
        return "".join(part._repr_html_() for part in self._tables())


def _shown(value: float, form: str) -> str:
    return "n/a" if math.isnan(value) else format(value, form)


def summary(
    result_or_draws: Any, *, exact: Any = None, names: Sequence[str] | str | None = None, probability: float = 0.95
) -> Summary:
    """Estimate the mean of each quantity, with its standard error, a credible interval and the run's diagnostics.

    The standard error says how well the run has found the mean. The SD and the interval say how widely the quantity
    itself is spread. For the error bar of an interval's end, use `chain_quantile`.

    It repeats the sampler's own cautions, such as divergences. It adds one when R-hat is above 1.01, an ESS is below
    400, or the draws changed value fewer than 100 times, and gives no error bar for a tail too heavy to have a
    variance. A run with no caution can still be wrong: see chapter 9.

    Parameters
    ----------
    result_or_draws
        Any sampler's result; an array shaped (n,), (chains, n) or (chains, n, d); or a dict of these. A DataFrame
        is read by its columns, with any `chain` and `draw` in them or in its index, and xarray's and ArviZ's objects
        by their dimensions. An array with more rows than columns is refused, because it may be a table of draws
        (pass `draws[None]`, or give d names) or have a chain in each column (pass `draws.T`).
    exact : optional
        The exact mean of each quantity: in order, or by name in a dict, a Series or an xarray object. The table then
        shows how many standard errors away each estimate is.
    names : sequence of str, optional
        A name for each quantity. Names that the draws already have pick out those quantities.
    probability : float
        The share of the draws in the central credible interval.

    Examples
    --------
    >>> x = np.random.default_rng(1).normal(size=(4, 1000))
    >>> summary(x, exact=0).cautions
    []
    >>> summary(np.ones(1000)).cautions
    ['The chain never moved, ...']
    """
    if not 0 < (probability := number("probability", probability)) < 1:
        raise ValueError(f"probability must lie between 0 and 1, such as 0.95 for 95%, but it is {probability}.")
    found, rows, own = named_quantities(result_or_draws, names, exact), {}, {}
    for quantity, value in zip(found, exact_values(exact, found), strict=True):
        row = _row(replace(quantity, values=np.ascontiguousarray(quantity.values)), probability)
        own[quantity.name] = row.mean.cautions
        rows[quantity.name] = replace(row, mean=completed(row.mean, quantity, value))
    mixing = list(_poor_mixing(found, rows, result_or_draws))
    # A caution on mixing says more than the mean's own remark that the draws are few.
    said = {text for row in rows.values() for text in row.mean.cautions} - ({FEW_DRAWS} if mixing else set())
    first, last = (
        gathered((name, [text for text in texts if text in said]) for name, texts in each.items())
        for each in (own, {quantity.name: quantity.cautions for quantity in found})
    )
    return Summary(rows, first + mixing + last, probability)


def _row(quantity: Quantity, probability: float) -> Row:
    row = Row(Estimate(math.nan, math.nan))
    try:
        low, median, high, *tails = quantiles(quantity, [(1 - probability) / 2, 0.5, (1 + probability) / 2, *TAILS])
        row = Row(Estimate(float(quantity.values.mean()), math.nan), median=median, interval=(low, high))
        mean, sd = mean_and_sd(quantity)
        row = replace(row, mean=mean, sd=sd)
        if quantity.weighted is not None:
            return replace(row, ess_bulk=quantity.weighted.ess)
        if math.isnan(sd):
            return row
        ess_tail = tail_ess(quantity.values, tails)
        rhat, scores = rhat_and_scores(quantity.values)
        return replace(row, ess_bulk=ess_of(scores), ess_tail=ess_tail, rhat=rhat)
    except ValueError as error:
        return replace(row, mean=row.mean.withheld(str(error)))


def _poor_mixing(found: list[Quantity], rows: dict[str, Row], source: Any) -> Iterator[str]:
    if high := [name for name, row in rows.items() if row.rhat > LARGEST_RHAT]:
        yield (
            f"R-hat is above {LARGEST_RHAT} for {', '.join(high)}: the chains, or their halves, disagree. "
            "Run for longer, lengthen the warm-up, and look at the traces for separate modes."
        )
    if low := [name for name, row in rows.items() if min(row.ess_bulk, row.ess_tail) < SMALLEST_ESS]:
        doubt = "standard error is itself" if any(rows[name].mean.se > 0 for name in low) else "interval is"
        yield f"ESS is below {SMALLEST_ESS} for {', '.join(low)}, so the {doubt} unreliable. {_remedy(source)}"
    # A chain that sits still but for one short outing can have a huge ESS.
    trusted = [q for q in found if q.name not in low and not math.isnan(rows[q.name].rhat)]
    if rare := [q.name for q in trusted if np.count_nonzero(q.values[:, 1:] != q.values[:, :-1]) < FEWEST_MOVES]:
        yield (
            f"The draws of {', '.join(rare)} changed value fewer than {FEWEST_MOVES} times, too few to trust "
            f"the ESS or the standard error. {_remedy(source)}"
        )


def _remedy(source: Any) -> str:
    # A high rate is a fault only in a random walk, whose proposal has a step size.
    proposal = getattr(source, "proposal", None)
    if hasattr(proposal, "sd") or hasattr(proposal, "scale"):
        if source.acceptance_rate < 0.15:
            return f"Only {source.acceptance_rate:.1%} of proposals were accepted: take smaller steps, or more."
        if source.acceptance_rate > 0.7:
            return f"{source.acceptance_rate:.0%} of proposals were accepted: take larger steps, or more."
    return "Take more draws, or improve the proposal."
