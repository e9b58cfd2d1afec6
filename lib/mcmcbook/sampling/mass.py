"""Step sizes for Hamiltonian Monte Carlo, as a mass matrix.

A step size of s for a coordinate is the same as a step size of 1 and a mass of 1 / s². With a matrix of step sizes, the
second form needs half as many products.
"""

from typing import NamedTuple

import numpy as np

from mcmcbook.arguments import Array
from mcmcbook.sampling.compiling import compilable


class Mass(NamedTuple):
    """A mass matrix M, or the diagonal of one. `root` turns a standard normal momentum into one of covariance M."""

    inverse: Array
    root: Array
    inverse_root: Array

    @classmethod
    def of(cls, size: Array) -> "Mass":
        """The mass for a step size S, whose inverse is S times its transpose."""
        if size.ndim == 1:
            return cls(size**2, 1 / size, size)
        return cls(size @ size.T, np.array(np.linalg.inv(size).T, float, order="C"), size.T.copy())

    def for_steps(self, factor: float) -> "Mass":
        """The mass for steps that are longer by this factor."""
        return Mass(self.inverse * factor**2, self.root * (1 / factor), self.inverse_root * factor)


@compilable
def times(matrix: Array, vector: Array, room: Array) -> Array:
    """A matrix, or the diagonal of one, times a vector. The product goes in `room`, as a new array would cost more."""
    return np.multiply(matrix, vector, room) if matrix.ndim == 1 else np.dot(matrix, vector, room)
