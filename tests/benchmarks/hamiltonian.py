"""Hamiltonian Monte Carlo beside BlackJAX's, and beside the NUTS of PyMC and BlackJAX. Prints Markdown tables.

As a script, this times one default run in a fresh process: hamiltonian.py LIBRARY TARGET DRAWS SEED OUTPUT.npz
"""

import statistics
import sys
from dataclasses import replace

import numpy as np
from smooth_targets import SMOOTH_TARGETS, schools_gradient_by_loop
from timing import heading, ms, race, race_afresh, report, require_agreement, row

import mcmcbook as mc

STEPS, START = 10, 0.3


def ours_compiled(target, chains, n):
    from numba import njit

    log_density, start = njit(target.build(np)), np.full(target.d, START)
    fixed = {"gradient": njit(target.gradient), "step_size": target.step_size, "steps": STEPS, "warmup": 0}
    return lambda seed: mc.hmc(log_density, start, n, chains=chains, rng=seed, **fixed).draws


def own_calls(target, trajectories):
    """Just the compiled density and gradient, called as often as HMC calls them."""
    from numba import njit

    log_density, gradient = njit(target.build(np)), njit(target.gradient)

    @njit
    def calls(x):
        for _ in range(trajectories):
            for _ in range(STEPS):
                x[0] += 1e-12 * gradient(x)[-1]  # so that the compiler can drop no call
            x[0] += 1e-12 * log_density(x)

    return lambda seed: calls(np.full(target.d, START))


def blackjax_compiled(target, chains, n):
    """Its trajectories are all of our average length, which is the quickest form for it."""
    import blackjax

    jax = double_precision_jax()
    sampler = blackjax.hmc(target.build(jax.numpy), target.step_size, jax.numpy.ones(target.d), STEPS)

    def chain(key):
        return positions(sampler, sampler.init(jax.numpy.full(target.d, START)), key, n)

    many = jax.jit(jax.vmap(chain) if chains > 1 else lambda keys: chain(keys[0])[None])
    return lambda seed: np.asarray(many(jax.random.split(jax.random.key(seed), chains)))


def ours(target, n):
    return lambda seed: mc.hmc(target.build(np), np.zeros(target.d), n, gradient=target.gradient, rng=seed).draws


def with_pymc(target, n):
    import pymc as pm
    import pytensor.tensor as pt

    def run(seed):
        with pm.Model():
            pm.Potential("target", target.build(pt)(pm.Flat("x", shape=target.d)))
            quiet = {"progressbar": False, "compute_convergence_checks": False}
            return pm.sample(n, chains=4, cores=1, random_seed=seed, **quiet).posterior["x"].values

    return run


def with_blackjax(target, n):
    import blackjax

    jax = double_precision_jax()
    log_density = target.build(jax.numpy)

    def chain(key):
        first, second = jax.random.split(key)
        (state, tuned), _ = blackjax.window_adaptation(blackjax.nuts, log_density).run(first, jax.numpy.zeros(target.d))
        return positions(blackjax.nuts(log_density, **tuned), state, second, n)

    # One chain after another: under vmap, each would wait for the longest trajectory of the four.
    one = jax.jit(chain)
    return lambda seed: np.array([one(key) for key in jax.random.split(jax.random.key(seed), 4)])


def double_precision_jax():
    import jax

    jax.config.update("jax_enable_x64", True)
    return jax


def positions(sampler, state, key, n):
    import jax

    def step(state, key):
        state, _ = sampler.step(key, state)
        return state, state.position

    return jax.lax.scan(step, state, jax.random.split(key, n))[1]


LIBRARIES = {"mcmcbook": ours, "PyMC": with_pymc, "BlackJAX": with_blackjax}


def hmc_warm():
    by_loop = replace(SMOOTH_TARGETS["eight schools"], gradient=schools_gradient_by_loop)
    heading("Target", "Chains × trajectories", "Own calls (ms)", "mcmcbook (ms)", "BlackJAX (ms)", "Peer / ours")
    for name, target in {"eight schools, gradient as a loop": by_loop, **SMOOTH_TARGETS}.items():
        for chains, n in [(4, 1000), (1, 20_000)]:
            ours, peer = ours_compiled(target, chains, n), blackjax_compiled(target, chains, n)
            times, draws = race({"floor": own_calls(target, chains * n), "ours": ours, "peer": peer}, rounds=5)
            require_agreement(*draws[1:])
            row(name, f"{chains} × {n:,}", *map(ms, times), f"{times[2] / times[1]:.1f}")


def hmc_cold():
    def rate(seconds, draws):
        return min(mc.ess_bulk(draws).values()) / seconds

    heading("Target", "Chains × draws", *(f"{library} (ESS/s)" for library in LIBRARIES), "Ours / faster peer")
    for name in ["eight schools", "logistic, 1,000 × 20"]:
        for n, rounds in [(1000, 3), (20_000, 1)]:
            runs = race_afresh(__file__, LIBRARIES, name, n, rounds=rounds)
            rates = [statistics.median(rate(*run) for run in results) for results in runs]
            row(name, f"4 × {n:,}", *(f"{each:,.0f}" for each in rates), f"{rates[0] / max(rates[1:]):.1f}")


TABLES = [hmc_warm, hmc_cold]

if __name__ == "__main__":
    report(LIBRARIES[sys.argv[1]](SMOOTH_TARGETS[sys.argv[2]], int(sys.argv[3])))
