"""Does a step sample the posterior, when nobody knows what the posterior is?

Draw theta from the prior and data given theta. Then theta is an exact draw from the posterior of those data, and
stays one after any number of right steps. So the pair (theta, data) has the same law at the end as at the start.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mcmcbook.arguments import Array, Seed, quantity_names
from mcmcbook.checking.causes import REPEAT, explain
from mcmcbook.checking.cells import Cells
from mcmcbook.checking.experiment import Experiment
from mcmcbook.checking.fit import Fit
from mcmcbook.checking.mixing import autocorrelation_time, slow, stuck
from mcmcbook.checking.student_code import SPEED_HINT, Refusal
from mcmcbook.checking.summaries import Misfit
from mcmcbook.checking.target import Quantities
from mcmcbook.checking.verdict import Verdict
from mcmcbook.distributions import is_distribution
from mcmcbook.progress import Progress
from mcmcbook.user_code import require_function

BATCH, SURVEY, CHAINS = 2_000, 4_000, 32_000
SHORTEST, LONGEST = 3, 30  # steps in each of those chains
LONG_CHAINS, LONG_STEPS = 24, 1_500
SLOWEST = 140  # in chains this long, a time of 100 is seen as about 75, and a walk that never settles as over 200

_MISFITS = {
    "wide": "strays too far from what the data say",
    "narrow": "keeps too close to what the data say",
    "left": "is too low for the data",
    "right": "is too high for the data",
}
_PRIOR = "The prior is left out of the update, or is not the one that prior(rng) draws from."
_DATA = "The update ignores some or all of the data, or its likelihood is not the one that simulate draws from."


def check_posterior(
    step: Callable[[Any, Any, np.random.Generator], Any],
    prior: Callable[[np.random.Generator], Any],
    simulate: Callable[[Any, np.random.Generator], Any],
    *,
    names: Sequence[str] | None = None,
    rng: Seed = None,
) -> Verdict:
    """Test whether a Markov transition samples a model's posterior. It needs no exact answer.

    Up to 32,000 times, it draws parameters from the prior and data from them, and takes a few steps. If the step is
    right, the parameters still follow the prior, and fit the data just as well as the true ones did. It goes on
    for longer while a fault is suspected. A few long chains test that every parameter moves, and not too slowly.

    A correct step with an autocorrelation time up to about 100 is refused less than once in 10,000. A slower one is
    "undecided". A pass is not a proof. A fault that moves the posterior by under about a tenth of its SD can go
    unseen, as can a part of the posterior that the chains never enter or leave, or a fault that only unusual data
    bring out. The step is tested against `prior` and `simulate`, so a mistake that is made in both passes.

    Parameters
    ----------
    step : callable
        `step(theta, data, rng)` returns the next parameters. It must keep nothing from one call to the next.
    prior : callable
        `prior(rng)` returns a draw from the prior: a number, or a 1-D array, tuple or list. The other two functions
        are given parameters in the same form. In a tuple or a list, ints stay ints.
    simulate : callable
        `simulate(theta, rng)` returns data: numbers, in any arrays, lists, tuples, dicts or data frames. A small
        data set makes the check quicker, and lets a fault in the prior show.
    names : sequence of str, optional
        What the verdict calls the parameters.
    rng : int or Generator, optional
        A seed makes the verdict repeat, provided that the functions take their random numbers from their `rng`.

    Examples
    --------
    >>> prior = lambda rng: rng.gamma(2)
    >>> simulate = lambda rate, rng: rng.poisson(rate)
    >>> check_posterior(lambda rate, y, rng: rng.gamma(2 + y, 1 / 2), prior, simulate, rng=1).passed
    True
    >>> check_posterior(lambda rate, y, rng: rng.gamma(2), prior, simulate, rng=1)
    Failed. theta strays too far from what the data say.
    Likely causes:
    - The update ignores some or all of the data...
    """
    require_function("step", step, "step(theta, data, rng)")
    if is_distribution(prior):
        raise TypeError("prior must be a function, not a distribution. Pass lambda rng: law.rvs(random_state=rng).")
    require_function("prior", prior, "prior(rng)")
    require_function("simulate", simulate, "simulate(theta, rng)")
    with np.errstate(all="ignore"):
        try:
            return _judge(Experiment(step, prior, simulate, np.random.default_rng(rng)), names)
        except Refusal as refusal:
            return refusal.verdict


def _judge(experiment: Experiment, names: Sequence[str] | None) -> Verdict:
    labels = list(quantity_names(names, experiment.form.shape))
    labels = labels if names is not None else [label.replace("x", "theta") for label in labels]
    d, truths = len(labels), experiment.thetas(LONG_CHAINS)
    ends, summaries = experiment.run(SURVEY, 0)
    misfit = Misfit(ends[0], *summaries)

    def with_misfits(ends: Array, summaries: Array) -> Array:
        return np.concatenate([ends, misfit(ends, summaries[0], summaries[1:])], axis=2)

    labels += [f"misfit of {label}" for label in labels]
    quantities = Quantities.of_draws(with_misfits(ends[:1], summaries)[0], labels, blocks=2)
    fit, group = Fit(quantities), 2 if d < 4 else 8  # a group counts as one: larger ones cost less, and show less

    def add(chains: int, steps: int) -> None:
        states = quantities.measure(with_misfits(*experiment.run(chains, steps)))
        first, last = states.reshape(2, chains // group, group, -1)
        fit.add(last, first)

    # A gross fault shows at first glance, which spares the long chains. All looks share one tally, and so one bound.
    while fit.units * group < BATCH:
        add(BATCH // 2, SHORTEST)
        if not (verdict := fit.verdict()):
            return _explain(verdict, experiment.chains(truths, truths, LONG_STEPS // 10), quantities.cells[:d])
    paths = experiment.chains(truths, truths, LONG_STEPS)
    for j, cells in enumerate(quantities.cells[:d]):
        if not np.diff(paths[..., j]).any() and not _settled_by_the_data(experiment, j, cells):
            return replace(stuck(paths[..., j], cells), coordinates=(j,) * (d > 1))
    times = [_time(paths[..., j], quantities.cells[j]) for j in range(d)]

    # Against its own start, a chain shows most for its cost when it is about half an autocorrelation time long.
    steps = round(np.clip(max(times) / 2, SHORTEST, LONGEST))
    before = fit.units * (steps > SHORTEST)  # shorter chains do not count towards the plan
    planned = before + min(CHAINS, 10 * CHAINS // steps) // group
    with Progress("Checking the posterior", planned - fit.units) as progress:
        while fit.wants_more(planned):
            add(BATCH, steps)
            progress.add(BATCH // group, SPEED_HINT if fit.units < planned else "(taking a closer look)")

    if not (verdict := fit.verdict()):
        return _explain(verdict, paths, quantities.cells[:d])
    if times[j := int(np.argmax(times))] > SLOWEST:
        moved = float(np.mean(np.diff(paths[..., j]) != 0))
        return replace(slow(paths[..., j], quantities.cells[j], moved), coordinates=(j,) * (d > 1))
    ran = f"{(fit.units - before) * group:,} chains of {steps} steps"
    return replace(verdict, seen=f"{ran}, each on its own simulated data, kept to the posterior.")


def _settled_by_the_data(experiment: Experiment, j: int, cells: Cells) -> bool:
    """Whether a coordinate that kept still may be right to. The data can leave no doubt about a whole number."""
    if cells.mass.max() > 0.99:
        return True
    if not cells.discrete:
        return False
    try:  # if they do, it moves from a wrong start
        return bool(np.diff(experiment.chains(experiment.thetas(200), experiment.thetas(200), 20)[..., j]).any())
    except Refusal:  # a step need not cope with a start that its data rule out
        return True


def _time(paths: Array, cells: Cells) -> float:
    """The autocorrelation time of one coordinate's ranks within a chain, for a typical data set."""
    ranks = np.array([np.searchsorted(np.sort(path), path) for path in paths], float)
    times = autocorrelation_time(ranks[:, np.newaxis])
    return float(np.median(np.where(np.ptp(paths, axis=1) == 0, 1 if cells.discrete else LONG_STEPS, times)))


def _explain(verdict: Verdict, paths: Array, cells: list[Cells]) -> Verdict:
    """Reword a fault in terms of the d parameters, whose misfits are the next d coordinates, and add the causes."""
    d, found, sign = len(cells), sorted(verdict.coordinates, reverse=True), verdict.signs[0]
    coordinates = tuple(dict.fromkeys(j % d for j in found))
    names, j = [cells[j].name for j in coordinates] or ["The state"], (*coordinates, 0)[0]
    if found and found[0] < d:
        seen, first = f"The parameters no longer follow the prior. {verdict.seen}", [_PRIOR] * (sign == "wide")
    elif len(names) > 1:
        seen, first = f"{names[0]} does not fit the data, in a way that depends on {names[1]}.", []
    elif len(found) > 1:  # a parameter and its own misfit
        seen, first, sign = f"{names[0]} strikes the wrong balance between the prior and the data.", [_PRIOR], "misfit"
    else:
        sign = sign if sign in _MISFITS else "misfit"
        seen, first = f"{names[0]} {_MISFITS.get(sign, 'does not fit the data')}.", [_DATA] * (sign == "wide")
    signs = (sign, "misfit") if sign != "misfit" and found and found[0] >= d else (sign,)
    verdict = replace(verdict, seen=seen, signs=signs, coordinates=coordinates * (d > 1))
    verdict = explain(verdict, paths, j, cells[j])
    own = [cause for cause in verdict.causes if cause != REPEAT or "direct" not in verdict.signs]  # a conjugate draw
    causes = tuple(dict.fromkeys([*first, *own[:3], *[_PRIOR, _DATA] * (sign != "dependence")]))
    return replace(verdict, causes=causes)
