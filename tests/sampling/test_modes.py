import math

import numpy as np
import pytest

import mcmcbook as mc
from mcmcbook.sampling.starts import read_starts
from mcmcbook.sampling.target import Target
from mcmcbook.sampling.warmup.modes import find_modes
from mcmcbook.sampling.warmup.spreading import spread_starts


def two_modes(gap, mass):
    """Unit normals at 0 and at `gap`, the second with this mass."""
    return lambda x: np.logaddexp(math.log(1 - mass) - np.sum(x * x) / 2, math.log(mass) - np.sum((x - gap) ** 2) / 2)


@pytest.mark.parametrize(("gap", "mass"), [(40.0, 0.3), (-12.0, 0.999), (np.array([8.0, -6, 10]), 0.2)])
def test_default_metropolis_weighs_a_mode_that_no_leap_could_reach(gap, mass):
    run = mc.metropolis(two_modes(gap, mass), 0 * gap, 4000, rng=1)
    share = np.mean(np.atleast_3d(run.draws) @ np.atleast_1d(gap) > np.sum(gap * gap) / 2)
    assert share == pytest.approx(mass, abs=0.06)  # about 4 SE
    assert len(run.proposal.jumps) == 1


def test_jumps_leave_the_target_unchanged_whatever_they_are():
    proposal = mc.LeapingStep(mc.NormalStep(sd=2), jumps=[0.7, 1.9])
    assert abs(mc.chain_mean(mc.metropolis(lambda x: -abs(x), 0, 10_000, proposal=proposal, rng=1).draws ** 2, 2).z) < 4


@pytest.mark.parametrize(
    ("log_density", "start"),
    [(lambda x: -math.log1p(x * x), 0), (lambda x: -x @ x / 2, [0] * 3), (two_modes(9, 1e-9), 0)],
)
def test_one_hill_gets_no_jumps(log_density, start):
    assert mc.metropolis(log_density, start, 10, rng=1).proposal.jumps == ()


def test_a_curved_hill_gets_no_jumps():
    def banana(x):
        return -(x[0] ** 2) / 8 - (x[1] - x[0] ** 2 / 4) ** 2 / 2

    assert not any(mc.metropolis(banana, [0, 0], 10, chains=1, rng=seed).proposal.jumps for seed in range(5))


def test_a_tilted_ring_is_one_mode():
    def ring(x):
        return -2 * (math.hypot(*x) - 5) ** 2 + x[0] / 5

    runs = [mc.metropolis(ring, [5, 0], 10, rng=seed) for seed in range(12)]
    assert sum(bool(run.proposal.jumps) for run in runs) <= 1 and not any("many modes" in str(run) for run in runs)


def test_hmc_says_which_mode_it_left_out():
    def gradient(x):
        return -x if x < 20 else 40 - x

    (caution,) = mc.hmc(two_modes(40, 0.5), 0, 200, gradient=gradient, rng=1).cautions
    assert float(caution.partition("near x = ")[2].split()[0]) == pytest.approx(40, abs=2)


@pytest.mark.parametrize("seed", range(2))
def test_a_mode_in_which_chains_start_is_not_lost(seed):
    posterior = mc.bimodal.posterior(groups=(mc.bimodal.Y_A - 3, mc.bimodal.Y_B + 3), centres=(-3.7, 3.7))

    def log_density(x):
        return posterior.log_density([x.item(0), math.exp(x[1])]) + x.item(1)

    run = mc.parallel_tempering(log_density, starts=[[-3.7, 0], [3.7, 0]] * 2, n=3000, rng=seed)
    assert abs(mc.chain_mean(run.draws[..., 0] < 0, float(posterior.mu_cdf(0))).z) < 4


def test_a_narrow_far_mode_is_usually_found_in_many_dimensions():
    def log_density(x):
        return max(-x @ x / 2, 3 - (x - 12) @ (x - 12) * 2)

    assert sum(len(mc.metropolis(log_density, [0] * 5, 4, chains=1, rng=s).proposal.jumps) for s in range(12)) >= 9


@pytest.mark.parametrize("sampler", ["metropolis", "hmc"])
def test_chains_are_rescued_from_negligible_modes_and_a_rugged_target_is_named(sampler):
    """The peaks are 1 apart, and each is at least e^15 times lower than the one at 0."""
    options = {"gradient": lambda x: -30 * x - 60 * math.pi * math.sin(math.tau * x)} if sampler == "hmc" else {}
    with pytest.warns(mc.SamplingWarning, match="many modes"):
        run = getattr(mc, sampler)(lambda x: 30 * math.cos(math.tau * x) - 15 * x * x, 1.3, 500, rng=1, **options)
    assert abs(run.draws).max() < 0.5


def test_a_curved_ridge_is_not_said_to_have_many_modes():
    def banana(x):
        return -(x[0] ** 2) / 8 - (x[1] - x[0] ** 2 / 4) ** 2 / 2

    assert not any("many modes" in str(mc.metropolis(banana, [0, 0], 10, rng=seed)) for seed in range(20))


def test_both_labellings_of_a_mixture_are_found():
    rng = np.random.default_rng(0)
    y = np.r_[rng.normal(-3, 1, 100), rng.normal(3, 1, 100)]

    def log_density(means):
        return np.logaddexp(-((y - means[0]) ** 2) / 2, -((y - means[1]) ** 2) / 2).sum()

    for seed in range(3):  # the modes are 85 SDs apart
        run = mc.metropolis(log_density, [-1, 1], 1000, rng=seed)
        assert abs(mc.chain_mean(run.draws[..., 0] < 0, 0.5).z) < 4


@pytest.mark.parametrize(("sd", "d", "chains"), [(1e-4, 1, 1), (0.1, 1, 4), (1, 3, 1), (100, 2, 4)])
def test_the_warm_up_stays_near_and_makes_few_extra_calls(sd, d, chains):
    seen = []
    mc.metropolis(lambda x: seen.append(abs(x / sd).max()) or -x @ x / sd**2 / 2, [0] * d, 1, chains=chains, rng=1)
    assert max(seen) < 70 and len(seen) < 1.5 * chains * 1000 * max(d, 2) + 300


def test_self_tuned_chains_are_spread_and_others_are_not():
    def first_tries(**options):
        seen = []
        mc.metropolis(lambda x: seen.append(x) or -(((x - 5) / 100) ** 2), 5, 1, rng=1, **options)
        return np.array(seen)

    assert np.ptp(spread_starts(lambda x: 0.0, np.full((40, 1), 5.0), np.random.default_rng(1))) > 3
    assert np.ptp(first_tries()[:45]) > 0.5
    assert np.ptp(first_tries(proposal=mc.NormalStep(sd=1e-6))[:45]) < 1e-3


def test_a_mode_that_the_warm_up_entered_and_left_is_not_lost():
    target = Target(two_modes(500, 0.5), read_starts(0, None, 1, None))
    seen = [np.array([[[0.3], [501], [-1]]])]
    modes, _ = find_modes(target, np.zeros((1, 1)), np.eye(1), 2000, np.random.default_rng(1), seen)
    assert np.sort(modes.peaks.ravel()) == pytest.approx([0, 500], abs=0.5)
