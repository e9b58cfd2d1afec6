"""The scales in which Hamiltonian Monte Carlo takes its steps: one for each coordinate, or a matrix.

They are fitted to the warm-up's positions and gradients, each shaped (draws, chains, d).
"""

import math

import numpy as np

from mcmcbook.arguments import Array

MOST_CORRELATED = 400  # coordinates: among more, a matrix is too slow
ROUND_ENOUGH = 1.5  # no matrix is needed unless some direction's variance is out by this factor
MOST_HURRY = 1.4


def fit_scales(scales: Array, positions: Array, slopes: Array) -> Array:
    """New scales, in which the positions and the gradients have the same spread.

    On N(m, s²) the gradient is -(x - m) / s², so that gives s even from a chain that has hardly moved.
    """
    d = len(scales)
    constant = np.ptp(slopes, axis=0).max(axis=0) == 0
    x, g = ((values - values.mean(axis=0)).reshape(-1, d) for values in (positions, slopes))
    if constant.any():  # a constant gradient gives no such clue, and the spread must serve
        return np.where(constant, x.std(axis=0), np.sqrt(x.std(axis=0) / g.std(axis=0)))
    # Working in the old scales keeps the matrices well conditioned, however narrow a ridge is.
    if scales.ndim == 2:
        x, g = np.linalg.solve(scales, x.T).T, g @ scales
    each = np.sqrt(x.std(axis=0) / g.std(axis=0))
    if scales.ndim == 1 and d > min(2 * len(x), MOST_CORRELATED):
        return each
    # The covariance C for which C cov(g) C = cov(x). Each is first shrunk a little towards a circle.
    a, b = (z.T @ z / np.vdot(z, z) + 0.1 / len(z) * np.eye(d) for z in (x / each, g * each))
    root, inverse_root = _powers(b, 0.5, -0.5)
    values, vectors = np.linalg.eigh(inverse_root @ _powers(root @ a @ root, 0.5)[0] @ inverse_root)
    if scales.ndim == 1 and values.min() > 1 / ROUND_ENOUGH and values.max() < ROUND_ENOUGH:
        return each
    return (scales * each if scales.ndim == 2 else np.diag(each)) @ (vectors * np.abs(values) ** 0.5) @ vectors.T


def hurry_slowest(scales: Array, positions: Array) -> Array:
    """Lengthen the steps of the coordinate that moved least for its spread, towards the pace of a typical one.

    A run is only as good as that coordinate, and one among many adds little to the error in the energy.
    """
    pace = np.mean(np.diff(positions, axis=0) ** 2, axis=(0, 1)) / positions.var(axis=(0, 1))
    slowest = pace.argmin()
    extra = min(math.sqrt(np.median(pace) / pace[slowest]), MOST_HURRY) - 1
    if scales.ndim == 1:
        return scales + extra * scales * (np.arange(len(scales)) == slowest)
    along = scales[slowest] / np.linalg.norm(scales[slowest])  # so the coordinates that are tied to it keep up
    return scales + extra * np.outer(scales @ along, along)


def as_matrix(scales: Array) -> Array:
    """The scales as a matrix, whichever form they have."""
    return scales if scales.ndim == 2 else np.diag(scales)


def _powers(matrix: Array, *powers: float) -> list[Array]:
    values, vectors = np.linalg.eigh(matrix)
    return [vectors * np.maximum(values, 1e-20) ** power @ vectors.T for power in powers]
