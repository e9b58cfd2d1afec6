"""What makes a compiled loop quick leaves its numbers as they are."""

import tracemalloc

import numba
import numpy as np
import pytest

import mcmcbook as mc
from mcmcbook.sampling.compiling import quick_generator


@pytest.mark.parametrize("bits", [np.random.PCG64, np.random.MT19937])
def test_compiled_normals_continue_numpys_own_stream(bits):
    plain, given = np.random.Generator(bits(1)), np.random.Generator(bits(1))
    compiled = quick_generator(numba.njit(lambda: 0), given)
    for size in [(100_000, 3), (5,), 7, None]:  # the first holds about 80 draws from the ziggurat's tail
        assert np.array_equal(compiled.standard_normal(size), plain.standard_normal(size))
    assert given.random() == plain.random()


def test_a_matrix_of_step_sizes_gives_the_same_compiled_chain():
    functions, matrix = (lambda x: -(x * x).sum() / 2, lambda x: -x), np.asfortranarray([[0.3, 0.2], [0, 0.4]])
    plain, compiled = (
        mc.hmc(log_density, [0, 1], 20, gradient=gradient, step_size=matrix, warmup=0, rng=1).draws
        for log_density, gradient in (functions, map(numba.njit, functions))
    )
    np.testing.assert_allclose(plain, compiled, atol=1e-9)


@pytest.mark.parametrize("sampler", ["metropolis", "hmc", "parallel_tempering"])
def test_a_compiled_density_gets_contiguous_points(sampler):
    """On any other kind, numba's matrix products are slow, and it warns."""
    log_density = numba.njit(lambda x: -(x * x).sum() / 2)
    options = {"gradient": numba.njit(lambda x: -x)} if sampler == "hmc" else {}
    getattr(mc, sampler)(log_density, [0, 0], 100, warmup=200, rng=1, **options)
    assert {point.layout for (point,) in log_density.signatures} == {"C"}


@pytest.mark.parametrize("sampler", ["metropolis", "hmc"])
def test_a_compiled_run_frees_the_arrays_that_it_borrows(sampler):
    log_density, gradient = numba.njit(lambda x: -(x * x).sum() / 2), numba.njit(lambda x: -x)
    options = {"gradient": gradient, "step_size": 0.3} if sampler == "hmc" else {"proposal": mc.NormalStep(sd=1)}
    getattr(mc, sampler)(log_density, [0, 0], 1000, **options)  # compile first
    tracemalloc.start()
    size = getattr(mc, sampler)(log_density, [0, 0], 20_000, **options).draws.nbytes
    left, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert left < size / 10


def test_a_compiled_gradient_that_is_sometimes_too_short_is_reported():
    log_density, gradient = numba.njit(lambda x: -(x * x).sum() / 2), numba.njit(lambda x: -x if x[0] < 1 else -x[:1])
    with pytest.raises(ValueError, match="gradient returned 1 value at x"):
        mc.hmc(log_density, [0, 0], 100, gradient=gradient, step_size=0.3, warmup=0, rng=1)
