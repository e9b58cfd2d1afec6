"""`check_posterior` beside simulation-based calibration with simuk, on one model and bug. Prints a Markdown table.

The model is a straight line through ten points, with N(0, 9) priors and noise of SD 2. The bug gives the likelihood
the noise's variance in place of its SD.
"""

import numpy as np
from scipy import stats
from timing import clock, heading, race, row

import mcmcbook as mc

TIMES = np.linspace(-2, 2, 10)
SD, BUG = 2.0, 4.0
FITS, DRAWS = 60, 200  # simuk's defaults are 1,000 fits, each of several chains of 1,000 draws
FALSE_ALARMS = 1e-4  # the rate that `check_posterior` promises


def simulate(theta, rng):
    return theta[0] + theta[1] * TIMES + SD * rng.standard_normal(len(TIMES))


def check(sd, seed):
    def log_density(theta, y):
        misfit = (y - theta[0] - theta[1] * TIMES) / sd
        return -(misfit @ misfit + theta @ theta / 9) / 2

    def step(theta, y, rng):
        proposed = theta + rng.standard_normal(2)
        return proposed if -rng.exponential() < log_density(proposed, y) - log_density(theta, y) else theta

    return mc.check_posterior(step, lambda rng: rng.normal(0, 3, 2), simulate, rng=seed)


def calibrate():
    """The seconds that simuk has taken after each fit, and the p-value of its ranks so far.

    The ranks are folded, which suits this bug best.
    """
    import pymc as pm
    import simuk

    seconds = []

    class Timed(simuk.SBC):
        def _get_posterior_samples(self, data):
            posterior = super()._get_posterior_samples(data)
            seconds.append(clock() - began)
            return posterior

    def simulator(theta, seed):
        return {"y": simulate(theta, np.random.default_rng(seed))}

    began = clock()
    with pm.Model() as model:
        theta = pm.Normal("theta", 0, 3, shape=2)
        pm.Normal("y", theta[0] + theta[1] * TIMES, BUG, observed=pm.Data("data", np.zeros(len(TIMES))))
    fit = {"draws": DRAWS, "tune": DRAWS, "chains": 1}
    sbc = Timed(model, num_simulations=FITS, sample_kwargs=fit, simulator=simulator, seed=1, progress_bar=False)
    sbc.run_simulations()
    folded = abs(2 * sbc.simulations["prior_sbc"]["theta"].values[0] / DRAWS - 1)
    assert folded.shape == (FITS, 2)  # simuk logs an error and carries on
    return seconds, np.array([stats.kstest(folded[: i + 1].ravel(), "uniform").pvalue for i in range(FITS)])


def posterior_check():
    times, (wrong, right) = race({"wrong": lambda seed: check(BUG, seed), "right": lambda seed: check(SD, seed)}, 3)
    seconds, p = calibrate()
    assert right.passed and not wrong.passed and p[-1] < FALSE_ALARMS
    enough = np.flatnonzero(p >= FALSE_ALARMS)[-1] + 1  # from this fit on, the p-value stays under our rate
    heading("Check", "Result", "Seconds", "simuk / ours")
    row(f"simuk, {enough + 1} fits with the bug", f"p = {p[enough]:.0e}", f"{seconds[enough]:.3g}", "")
    row("`check_posterior`, with the bug", "fails", f"{times[0]:.2g}", f"{seconds[enough] / times[0]:.0f}")
    row("`check_posterior`, without it", "passes", f"{times[1]:.2g}", f"{seconds[enough] / times[1]:.1f}")
    print(f"\nsimuk's first fit takes {seconds[0]:.2g} s, and each later one {np.median(np.diff(seconds)):.2g} s.")


TABLES = [posterior_check]
