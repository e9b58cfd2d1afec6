"""Rank-normalised split R-hat, after Vehtari et al. (2021)."""

import math
from typing import Any

import numpy as np

from mcmcbook.arguments import Array
from mcmcbook.diagnostics.draws import for_each
from mcmcbook.diagnostics.ranks import means_and_between, moving_chains, split, to_normal_scores


def rhat(x: Any) -> Any:
    """How far the chains disagree, in centre or in spread. Above 1.01, do not trust the run.

    It takes draws as `ess_mean` does. Every chain is split in two, so one chain is compared with itself.

    Examples
    --------
    >>> x = np.random.default_rng(1).normal(size=(4, 1000))
    >>> rhat(x) < 1.01 < rhat(x + [[0], [0], [0], [1]])
    True
    """
    return for_each(x, lambda quantity: rhat_and_scores(moving_chains(quantity))[0])


def rhat_and_scores(chains: Array) -> tuple[float, Array]:
    """R-hat, and the normal scores of the split chains, which the bulk ESS needs too."""
    work = split(chains).copy()  # one array serves every stage, as fresh memory is slow to get
    ordered, middle = work.ravel(), work.size // 2
    ordered.partition(middle)
    np.subtract(split(chains), (ordered[:middle].max() + ordered[middle]) / 2, out=work)  # less the median
    folded = np.abs(work, out=work)  # turns a difference in spread into one in centre
    # Draws split evenly between two values fold onto one, which says nothing about spread.
    spread = _variance_ratio(to_normal_scores(folded)) if np.ptp(folded) > 0 else 0.0
    work[:] = split(chains)
    scores = to_normal_scores(work)
    return max(_variance_ratio(scores), spread), scores


def _variance_ratio(scores: Array) -> float:
    """The root of the pooled variance over the variance within chains."""
    n, (means, between) = scores.shape[1], means_and_between(scores)
    # Scores are never large, so this one pass loses nothing, unless every chain is constant.
    within = (np.vdot(scores, scores) - n * means @ means) / (scores.size - len(scores))
    return math.sqrt((n - 1) / n + between / within) if within > 1e-12 else math.inf
