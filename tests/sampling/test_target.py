"""Ordinary models run, and a density that spoils a run is named."""

import math
import warnings
from functools import partial

import numba
import numpy as np
import pytest
from scipy import integrate, special

import mcmcbook as mc
from mcmcbook.sampling.review.rounding import is_rounding_error

DOSES = np.linspace(-200, 200, 30)
DEAD = (np.random.default_rng(0).random(30) < special.expit(DOSES / 200)).astype(float)


def textbook_logistic(b):
    """NaN, by 0 * log(0), once a probability rounds to 0 or 1."""
    p = 1 / (1 + np.exp(-b * DOSES))
    return np.sum(DEAD * np.log(p) + (1 - DEAD) * np.log(1 - p))


def logistic_with_math(b):
    """Raises ValueError or OverflowError at the same points."""
    chances = [1 / (1 + math.exp(-b * dose)) for dose in DOSES.tolist()]
    return sum(y * math.log(p) + (1 - y) * math.log(1 - p) for y, p in zip(DEAD.tolist(), chances, strict=True))


def logistic_gradient(b):
    return np.sum(DOSES * (DEAD - 1 / (1 + np.exp(-b * DOSES))))


@pytest.mark.parametrize(
    ("sampler", "log_density", "options"),
    [
        (mc.metropolis, textbook_logistic, {}),
        (mc.metropolis, logistic_with_math, {}),
        (mc.metropolis, numba.njit(textbook_logistic), {}),
        (mc.parallel_tempering, numba.njit(textbook_logistic), {}),
        (mc.hmc, textbook_logistic, {"gradient": logistic_gradient}),
    ],
)
def test_a_likelihood_that_breaks_down_far_out_simply_works(sampler, log_density, options):
    grid = np.linspace(-0.05, 0.1, 2001)
    weights = np.exp([textbook_logistic(b) for b in grid])
    run = sampler(log_density, 0, 1500, rng=1, **options)
    assert abs(mc.chain_mean(run, integrate.trapezoid(grid * weights) / integrate.trapezoid(weights)).z) < 4
    assert not run.cautions


@pytest.mark.parametrize("seed", range(3))
def test_a_hierarchical_model_started_at_zeros_stays_out_of_the_funnel(seed):
    log_tau = mc.metropolis(mc.eight_schools.centred_log_density, np.zeros(10), 1000, chains=1, rng=seed).draws[..., 1]
    assert np.median(log_tau) > -8  # the posterior has under 1e-4 of its mass below


@pytest.mark.parametrize("proposal", [None, mc.NormalStep(sd=2)])
@pytest.mark.parametrize(
    ("log_density", "cause"),
    [
        (lambda x: np.log(x) - x, "NaN at x = -"),
        (lambda x: 2 * math.log(x) - x, "math domain error|expected a positive input"),
        (lambda x: math.nan if 1.5 < x < 1.6 else -x * x / 2, "NaN at x = 1.5"),
        (lambda x: x > 0 and -x, "returned False"),
        (lambda x: -(x**1.5), r"returned \(.*j\)"),
        (lambda x: -x * x / 2 if x < 2 else len(x), "has no len"),
    ],
)
def test_a_real_bug_is_reported(log_density, cause, proposal):
    with pytest.raises((ValueError, TypeError), match=cause):
        mc.metropolis(log_density, 1, 2000, proposal=proposal, rng=1)


def test_a_failure_in_a_thin_tail_is_a_caution():
    run = mc.metropolis(lambda x: math.nan if x > 4.5 else -x * x / 2, 0, 2000, rng=1)
    assert "thin part of the target's tail: log_density returned NaN at x = " in run.cautions[0]


@pytest.mark.parametrize(
    ("convert", "shift", "cause"),
    [(np.float32, 1e8, "float32"), (lambda v: float(np.float32(v)), 1e7, "float32"), (float, 1e17, "constant terms")],
)
def test_a_log_density_rounded_too_coarsely_is_refused(convert, shift, cause):
    with pytest.raises(ValueError, match=cause):
        mc.metropolis(lambda x: convert(-shift - x * x / 2), 0, 500, rng=1)


def test_a_density_passed_for_its_log_is_named():
    def density(x):
        return math.exp(-x * x / 2)

    with pytest.raises(ValueError, match="the logarithm of the density"):
        mc.metropolis(density, 0, 100, rng=1)
    assert "the logarithm" in mc.metropolis(density, 0, 100, proposal=mc.NormalStep(sd=1), rng=1).cautions[0]
    for seed in range(5):  # whether HMC runs off in the warm-up, or only after it, turns on rounding
        try:
            said = " ".join(mc.hmc(density, 0, 100, gradient=lambda x: -x * density(x), rng=seed).cautions)
        except ValueError as error:
            said = str(error)
        assert "the logarithm" in said


@pytest.mark.parametrize("constant", [0, -5, 30])
@pytest.mark.parametrize(
    "shape", [lambda x: 2 * math.cos(x * math.pi / 2), lambda x: 1 - x * x], ids=["cosine", "parabola"]
)
def test_an_added_constant_changes_nothing(shape, constant):
    assert not mc.metropolis(lambda x: shape(x) + constant if abs(x) < 1 else -math.inf, 0.5, 500, rng=1).cautions


@pytest.mark.parametrize("constant", [3e6, 1e7])
def test_whole_values_are_not_taken_for_float32(constant):
    def walk(k, rng):
        return k + rng.choice([-1, 1]), 0

    run = mc.metropolis(lambda k: -constant - abs(k), 0, 1000, proposal=walk, warmup=100, rng=1)
    assert abs(mc.chain_mean(run.draws == 0, math.tanh(0.5)).z) < 4


@pytest.mark.parametrize("error", [RuntimeError, AssertionError, OverflowError])
@pytest.mark.parametrize("sampler", [mc.metropolis, mc.parallel_tempering, partial(mc.hmc, gradient=np.negative)])
def test_any_exception_far_out_is_only_a_rejection(sampler, error):
    def log_density(x):
        if abs(x) > 10:
            raise error
        return -x * x / 2

    run = sampler(log_density, 0, 500, warmup=500, rng=1)
    assert abs(mc.chain_mean(run.draws**2, 1).z) < 4 and not run.cautions


def noisy_normal(noise):
    """Its exponential is an unbiased estimate of the normal density, and is noisy on the right."""

    def log_density(x):
        sd = 2.0 * (x > 0)
        return -x * x / 2 + sd * noise.normal() - sd * sd / 2

    return log_density


def test_a_noisy_density_is_never_evaluated_again_at_the_current_point():
    """Many short runs, each carried on from the last. Evaluating it again after each would give a mean near -0.2."""
    log_density, parts = noisy_normal(np.random.default_rng(0)), []
    run = mc.metropolis(log_density, 0, 10, proposal=mc.NormalStep(sd=2.4), chains=20, warmup=500, rng=1)
    with warnings.catch_warnings(action="ignore", category=mc.SamplingWarning):
        for _ in range(300):
            parts.append((run := mc.metropolis(log_density, run, 10, rng=1)).draws)
    assert abs(mc.iid_mean(np.hstack(parts).mean(axis=1), 0).z) < 4


def test_self_tuning_takes_a_noisy_density_and_finds_no_false_modes():
    noise = np.random.default_rng(0)
    run = mc.metropolis(lambda x: -x * x / 2 + 1.2 * noise.normal(), 0, 5000, rng=1)
    assert abs(mc.chain_mean(run.draws**2, 1).z) < 4 and not run.cautions and not run.proposal.jumps


def test_a_run_is_carried_on_though_its_noisy_density_is_often_zero():
    noise = np.random.default_rng(0)
    options = {"proposal": mc.NormalStep(sd=2), "chains": 20, "rng": 1}
    run = mc.metropolis(lambda x: -x * x / 2, 0, 10, warmup=100, **options)
    run = mc.metropolis(lambda x: noise.choice([-math.inf, noise.normal()]) - x * x / 2, run, 1000, **options)
    assert abs(mc.chain_mean(run.draws**2, 1).z) < 4


@pytest.mark.parametrize("size", [1e20, 1e150, 1e300])
def test_a_failure_is_harmless_however_far_out_it_is(size):
    """A trajectory that diverges can end anywhere that a float can hold."""

    def propose(x, rng):
        return x + rng.normal(0, size if rng.random() < 0.01 else 2e-9), 0

    run = mc.metropolis(lambda x: -((x / 1e-9) ** 2) / 2 if abs(x) < 1 else math.nan, 0, 1000, proposal=propose, rng=1)
    assert not run.cautions and abs(mc.chain_mean(run.draws**2, 1e-18).z) < 4


COUNTS = np.random.default_rng(1).negative_binomial(20, 0.7, 60)


def negative_binomial(x):
    """In the logs of the mean and the size. Beyond a log size of 33, its rounding error exceeds its true peak."""
    m, a = np.exp(x)
    terms = special.gammaln(COUNTS + a) - special.gammaln(a) + a * np.log(a / (a + m)) + COUNTS * np.log(m / (a + m))
    return terms.sum() - x @ x / 50


def negative_binomial_gradient(x):
    m, a = np.exp(x)
    by_size = special.digamma(COUNTS + a) - special.digamma(a) + np.log(a / (a + m)) + (m - COUNTS) / (a + m)
    return a * np.array([(COUNTS - m).sum() / (a + m), by_size.sum()]) - x / 25


def exact_log_size():
    grid = np.stack(np.meshgrid(np.linspace(1.8, 2.5, 30), np.linspace(0, 25, 150)), axis=-1).reshape(-1, 2)
    return special.softmax([negative_binomial(x) for x in grid]) @ grid[:, 1]


@pytest.mark.parametrize("seed", range(3))
def test_a_spike_of_rounding_error_is_not_taken_for_a_mode(seed):
    run = mc.hmc(negative_binomial, [2, 3], 1000, gradient=negative_binomial_gradient, rng=seed)
    assert abs(mc.chain_mean(run.draws[..., 1], exact_log_size()).z) < 4 and "mode" not in str(run)


@pytest.mark.parametrize("sampler", [mc.metropolis, mc.parallel_tempering])
def test_chains_that_leap_into_rounding_error_are_refused_and_the_remedy_works(sampler):
    with pytest.raises(ValueError, match="only rounding error"):
        sampler(negative_binomial, [2, 3], 1000, rng=1)
    run = sampler(lambda x: negative_binomial(x) if x[1] < 25 else -math.inf, [2, 3], 1500, rng=1)
    assert abs(mc.chain_mean(run.draws[..., 1], exact_log_size()).z) < 4


def test_a_noisy_density_with_few_values_is_not_taken_for_rounding_error():
    rng = np.random.default_rng(1)
    assert not any(is_rounding_error(lambda x: 3.0 * (rng.random() < 0.1), np.ones(2)) for _ in range(500))
