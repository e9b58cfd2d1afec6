"""The scales that HMC's warm-up fits, and the mass that stands for them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcmcbook as mc
from mcmcbook.sampling.mass import Mass
from mcmcbook.sampling.warmup.scales import MOST_HURRY, as_matrix, fit_scales, hurry_slowest


@given(st.integers(0, 1000))
def test_a_matrix_of_step_sizes_moves_as_the_chapters_leapfrog_does(seed):
    rng = np.random.default_rng(seed)
    size, (x, v) = 0.3 * np.eye(3) + rng.uniform(-0.09, 0.09, (3, 3)), rng.normal(size=(2, 3))
    positions, momenta = mc.leapfrog(lambda x: -np.tanh(x), x, v, size, 5)
    for _ in range(5):
        v = v - size.T @ np.tanh(x) / 2
        x = x + size @ v
        v = v - size.T @ np.tanh(x) / 2
    np.testing.assert_allclose([positions[-1], momenta[-1]], [x, v], atol=1e-12)


@pytest.mark.parametrize("size", [np.array([0.1, 3]), np.array([[0.1, 0.5], [-2, 3]])])
def test_the_mass_for_longer_steps_is_that_of_those_steps(size):
    np.testing.assert_allclose(Mass.of(size).for_steps(1.7), Mass.of(1.7 * size))


@pytest.mark.parametrize(("correlation", "dimensions"), [(0, 1), (0.9, 2)])
def test_the_scales_of_a_normal_target_are_its_own(correlation, dimensions):
    covariance = np.array([[1e-4, correlation], [correlation, 1e4]])
    positions = np.random.default_rng(1).multivariate_normal([0, 0], covariance, (100, 4))
    scales = fit_scales(np.ones(2), positions, -positions @ np.linalg.inv(covariance))
    assert scales.ndim == dimensions
    np.testing.assert_allclose(as_matrix(scales) @ as_matrix(scales).T, covariance, rtol=0.01)


@pytest.mark.parametrize("scales", [np.array([1.0, 2, 3]), np.array([[1.0, 0, 0], [1, 2, 0], [0, 0, 3]])])
def test_only_the_slowest_coordinate_and_those_tied_to_it_are_hurried(scales):
    positions = np.random.default_rng(1).normal(size=(200, 4, 3))
    positions[..., 1] = positions[..., 1].cumsum(axis=0)
    before, after = (as_matrix(s) @ as_matrix(s).T for s in (scales, hurry_slowest(scales, positions)))
    np.testing.assert_allclose(after[1], MOST_HURRY**2 * before[1])
    # Given the slowest coordinate, the others' steps are as they were.
    np.testing.assert_allclose(np.linalg.inv(after)[::2, ::2], np.linalg.inv(before)[::2, ::2])
