import math
import tracemalloc

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcmcbook as mc
from mcmcbook.sampling.warmup.trajectories import Leapfrog


def normal(x):
    return -x * x / 2


@given(st.floats(-2, 2), st.floats(-2, 2), st.integers(1, 30))
def test_leapfrog_is_reversible(x, v, steps):
    there, speeds = mc.leapfrog(lambda x: -(x**3), x, v, 0.1, steps)
    back, _ = mc.leapfrog(lambda x: -(x**3), there[-1], -speeds[-1], 0.1, steps)
    np.testing.assert_allclose(back[::-1], there, atol=1e-9)


def test_leapfrog_is_second_order():
    errors = [mc.leapfrog(lambda x: -x, [1, 0], [0, 1], 1 / n, n)[0][-1] - [math.cos(1), math.sin(1)] for n in (20, 40)]
    np.testing.assert_allclose(errors[0] / errors[1], 4, rtol=0.01)


def test_the_accept_step_removes_the_integrators_bias():
    # Unadjusted, steps of 1.5 give variance 1 / (1 - 1.5² / 4) = 2.29.
    run = mc.hmc(normal, 0, 3000, gradient=lambda x: -x, step_size=1.5, steps=3, rng=1)
    assert abs(mc.chain_mean(run.draws**2, 1).z) < 4
    assert run.proposal == (1.5, 3) and run.divergent.shape == (4, 3000) and not run.divergent.any()
    assert run.acceptance_rate == pytest.approx((np.diff(run.draws) != 0).mean(), abs=1e-3)


def test_a_trajectory_of_one_whole_orbit_still_mixes():
    run = mc.hmc(normal, 1, 1000, gradient=lambda x: -x, step_size=2 * math.sin(math.pi / 8), steps=8, rng=1)
    assert mc.summary(run).cautions == []


@pytest.mark.parametrize("sd", [np.array([1e-6, 1, 1e6]), np.ones(50)])
def test_self_tuning_finds_each_scale(sd):
    run = mc.hmc(lambda x: -np.sum((x / sd - 3) ** 2) / 2, 0 * sd, 1000, gradient=lambda x: (3 - x / sd) / sd, rng=1)
    for i in range(3):
        z = run.draws[..., i] / sd[i] - 3
        assert abs(mc.chain_mean(z, 0).z) < 4 and abs(mc.chain_mean(z**2, 1).z) < 4
        assert mc.ess_bulk(z) > 2000


@pytest.mark.parametrize("mean, sd", [(2e5, 3e4), (1000, 0.01)])
def test_self_tuning_reaches_the_bulk_from_a_start_far_below_it(mean, sd):
    y = np.random.default_rng(0).normal(mean, sd, 200)

    def log_density(x):
        return -len(y) * x[1] - np.sum((y - x[0]) ** 2) / 2 * np.exp(-2 * x[1])

    def gradient(x):
        return np.array([np.sum(y - x[0]), np.sum((y - x[0]) ** 2)]) * np.exp(-2 * x[1]) - [0, len(y)]

    for seed in range(3):
        run = mc.hmc(log_density, [0, 0], 1000, gradient=gradient, rng=seed)
        variance = mc.chain_mean(np.exp(2 * run.draws[..., 1]), len(y) * y.var() / (len(y) - 3))
        assert abs(mc.chain_mean(run.draws[..., 0], y.mean()).z) < 4 and abs(variance.z) < 4
        assert mc.summary(run).cautions == []


def test_an_exploding_trajectory_is_a_divergence_and_a_caution():
    run = mc.hmc(lambda x: -math.cosh(x), 0, 200, gradient=lambda x: -math.sinh(x), step_size=2.5, warmup=0, rng=1)
    assert run.divergent.mean() > 0.3
    assert not np.diff(run.draws)[run.divergent[:, 1:]].any()
    assert "diverged" in mc.summary(run).cautions[-1]


def test_a_gradient_need_not_exist_outside_the_support():
    run = mc.hmc(
        lambda x: -(x**1.5) if x > 0 else -math.inf,
        1,
        2000,
        gradient=lambda x: -1.5 * math.sqrt(x),
        step_size=0.1,
        rng=1,
    )
    assert abs(mc.chain_mean(run.draws, math.gamma(4 / 3) / math.gamma(2 / 3)).z) < 4


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"gradient": lambda x: None}, "gradient returned None at x = 0.0"),
        ({"gradient": lambda x: [x, x]}, "one number a coordinate"),
        ({"gradient": lambda x: math.nan if x > 1 else -x}, r"gradient returned nan at x = [1-9]"),
        ({"gradient": 1}, "gradient must be a function"),
        ({"step_size": 0}, "step_size must be positive"),
        ({"step_size": [1, 1]}, "2 coordinates"),
        ({"step_size": Leapfrog(np.ones(1), 3)}, "proposal separately"),
        ({"steps": 0.5}, "steps must be a whole number"),
    ],
)
def test_a_bad_argument(change, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        mc.hmc(normal, 0, 100, rng=1, **{"gradient": lambda x: -x} | change)


def test_self_tuning_learns_a_narrow_ridge_and_its_setting_can_be_reused():
    covariance = np.array([[1e-4, 0.99999], [0.99999, 1e4]])
    precision = np.linalg.inv(covariance)
    target = {"log_density": lambda x: -x @ precision @ x / 2, "gradient": lambda x: -precision @ x, "start": [0, 0]}
    run = mc.hmc(**target, n=500, rng=1)
    for each in (run, mc.hmc(**target, n=500, warmup=20, rng=2, **run.proposal._asdict())):
        assert each.proposal.steps < 6 and mc.ess_bulk(each.draws[..., 1]) > 1000
        assert abs(mc.chain_mean(each.draws[..., 1] ** 2, 1e4).z) < 4


@pytest.mark.parametrize("step_size", [None, 0.3])
def test_a_reversed_gradient_is_named(step_size):
    run = mc.hmc(normal, 0, 50, gradient=lambda x: x, step_size=step_size, warmup=100, rng=1)
    assert "gradient seems to be wrong" in run.cautions[0] and "sign" in run.cautions[0]


@pytest.mark.parametrize(
    ("log_density", "start", "step_size"),
    [(normal, 0, 0.5), (lambda x: -(x * x).sum() / 2, [0, 1], [[0.5, 0.2], [0, 0.3]])],
)
def test_compiled_functions_give_the_same_chain(log_density, start, step_size):
    plain, compiled = (
        mc.hmc(wrap(log_density), start, 300, gradient=wrap(lambda x: -x), step_size=step_size, warmup=10, rng=1).draws
        for wrap in (lambda f: f, numba.njit)
    )
    np.testing.assert_allclose(plain, compiled, atol=1e-9)
    assert abs(mc.chain_mean(np.atleast_3d(plain)[..., -1] ** 2, 1).z) < 4


def test_self_tuning_does_not_shrink_the_trajectories_to_avoid_a_wall():
    run = mc.hmc(lambda x: -x if x > 0 else -math.inf, 1, 1000, gradient=lambda x: -1, warmup=200, rng=1)
    assert abs(mc.chain_mean(run, 1).z) < 4 and mc.ess_bulk(run) > 200


def test_the_warm_up_aims_for_the_acceptance_rate_asked_for():
    runs = [
        mc.hmc(lambda x: -x @ x / 2, np.zeros(30), 500, gradient=np.negative, target_accept=rate, rng=1)
        for rate in (0.6, 0.97)
    ]
    assert runs[0].acceptance_rate == pytest.approx(0.6, abs=0.1)
    assert runs[1].acceptance_rate == pytest.approx(0.97, abs=0.025)


@pytest.mark.parametrize(
    "options", [{"target_accept": 1}, {"target_accept": 95}, {"target_accept": 0.9, "step_size": 1}]
)
def test_a_bad_target_accept(options):
    with pytest.raises((ValueError, TypeError), match="target_accept"):
        mc.hmc(normal, 0, 10, gradient=np.negative, **options)


def test_the_gradient_may_refill_one_array():
    shared = np.empty(2)
    fresh, refilled = (
        mc.hmc(lambda x: -x @ x / 2, [0, 1], 200, gradient=gradient, step_size=1.3, steps=3, warmup=0, rng=1).draws
        for gradient in (np.negative, lambda x: np.negative(x, out=shared))
    )
    assert np.array_equal(fresh, refilled)


def test_the_warm_up_does_not_keep_each_trajectorys_matrices():
    """Each is 0.08 MB here, and there are 600."""
    precision = np.linalg.inv(0.9 ** abs(np.subtract.outer(range(100), range(100))))
    tracemalloc.start()
    try:
        run = mc.hmc(lambda x: -x @ precision @ x / 2, np.zeros(100), 5, gradient=lambda x: -precision @ x, rng=1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert run.proposal.step_size.ndim == 2 and peak < 10e6
