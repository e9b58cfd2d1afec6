import math

import numpy as np
import pytest
from scipy import stats

import mcmcbook as mc
from mcmcbook.distributions import distribution

# Each with the shape of a draw, its space, and its mean.
LAWS = {
    "frozen": (stats.gamma(3), (), "continuous", 3),
    "vector parameters": (stats.t([5, 9], [0, 4]), (2,), "continuous", [0, 4]),
    "one parameter in a list": (stats.norm([2]), (), "continuous", 2),
    "discrete": (stats.poisson(3), (), "discrete", 3),
    "listed values": (stats.rv_discrete(values=([1, 3], [0.25, 0.75])), (), "discrete", 2.5),
    "new": (stats.Normal(mu=1, sigma=2), (), "continuous", 1),
    "new with vectors": (stats.Normal(mu=[0, 1, 2], sigma=1), (3,), "continuous", [0, 1, 2]),
    "new discrete": (stats.Binomial(n=10, p=0.3), (), "discrete", 3),
    "mixture": (stats.Mixture([stats.Normal(), stats.Normal(mu=4, sigma=1)]), (), "continuous", 2),
    "multivariate": (stats.multivariate_t([1, 2], df=6), (2,), "continuous", [1, 2]),
    "multivariate in one dimension": (stats.multivariate_normal([1]), (), "continuous", 1),
    "multinomial": (stats.multinomial(5, [0.2, 0.8]), (2,), "discrete", [1, 4]),
    "Dirichlet": (stats.dirichlet([1, 2, 5]), (3,), "simplex", [1 / 8, 2 / 8, 5 / 8]),
}


@pytest.mark.parametrize(("law", "shape", "space", "mean"), LAWS.values(), ids=LAWS)
def test_every_interface_is_read_alike(law, shape, space, mean):
    read, rng = distribution("law", law), np.random.default_rng(1)
    assert (read.shape, read.space) == (shape, space)
    for n in 1, 2, 3, 2000:
        x = read.draw(n, rng)
        assert x.shape == (n, *shape) and read.log_density(x).shape == (n,)
    assert np.isfinite(read.log_density(x)).all()
    low, high = read.support()
    assert low.shape == shape and (low <= x).all() and (x <= high).all()
    for column, exact in zip(x.reshape(n, -1).T, np.ravel(mean), strict=True):
        assert abs(mc.iid_mean(column, exact).z) < 4
    if read.separable and space == "continuous":
        assert read.quantile([0.1, 0.2]).shape == (2, *shape)
        assert read.cdf(read.quantile(0.9)) == pytest.approx(0.9)


def test_log_densities_match_scipy():
    x = np.array([[0.2, 0.3, 0.5], [0, 0.5, 0.5], [0.5, 0.5, 0.5], [-0.5, 0.5, 1]])
    law = stats.dirichlet([1, 2, 5])
    assert distribution("law", law).log_density(x) == pytest.approx([*law.logpdf(x[:2].T), -math.inf, -math.inf])
    joint = stats.multivariate_normal([0, 1, 2], 4).logpdf(x)
    assert distribution("law", stats.norm([0, 1, 2], 2)).log_density(x) == pytest.approx(joint)


@pytest.mark.parametrize(
    ("law", "message"),
    [
        (stats.norm, "brackets"),
        (stats.Normal, "brackets.*Normal"),
        (stats.multivariate_normal, "brackets"),
        (math.exp, "frozen SciPy"),
        (stats.wishart(3, np.eye(2)), "wishart draws matrices"),
        (stats.normal_inverse_gamma(), "normal_inverse_gamma"),
        (stats.gaussian_kde([1, 2, 4]), "gaussian_kde cannot"),
        (stats.ortho_group(2), "ortho_group cannot"),
        (stats.norm(0, -1), "invalid parameters"),
        (stats.Normal(mu=0, sigma=-1), "invalid parameters"),
    ],
)
def test_the_rest_are_refused_by_name(law, message):
    with pytest.raises((TypeError, ValueError), match=message):
        distribution("law", law)
