import math
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcmcbook as mc

CASES = runpy.run_path(Path(__file__).parents[1] / "benchmarks" / "independent.py")


def check(repeat, exact):
    return mc.check_estimator(lambda rng: repeat(1, rng)[0], exact, rng=1)


@pytest.mark.parametrize("name", CASES["CORRECT_ESTIMATORS"])
def test_correct_estimators_pass(name):
    check(*CASES["CORRECT_ESTIMATORS"][name]).require()


@pytest.mark.parametrize("name", CASES["WRONG_ESTIMATORS"])
def test_wrong_estimators_fail(name):
    assert check(*CASES["WRONG_ESTIMATORS"][name]).status == "failed"


@settings(max_examples=10)
@given(st.integers(-200, 200))
def test_the_verdict_does_not_depend_on_the_unit(power):
    def verdict(unit):
        return mc.check_estimator(lambda rng: mc.iid_mean(unit * rng.exponential(size=50)), unit, rng=1)

    assert verdict(10.0**power) == verdict(1.0) and verdict(1.0).passed


@pytest.mark.parametrize(
    ("estimate", "words"),
    [
        (lambda rng: (rng.normal(8.25), 1), "too high"),
        (lambda rng: (rng.normal(0), 1), "too low"),
        (lambda rng: (rng.normal(7.25), 0.5), "too short"),
        (lambda rng: (rng.normal(7.25), 0), "too short"),
        (lambda rng: (rng.normal(7.25), 3), "too long"),
        (lambda rng: (7.25, 0.1), "same value"),
        (lambda rng: (rng.normal(), -1), "not negative"),
        (lambda rng: (rng.normal(), math.nan), "finite"),
        (lambda rng: rng.normal(), "two finite numbers"),
        (lambda rng: None, "without a return"),
        (lambda rng: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_the_verdict_says_what_was_seen_and_keeps_the_answer_secret(estimate, words):
    verdict = mc.check_estimator(estimate, 7.25, rng=1)
    assert verdict.status == "failed" and words in repr(verdict) and "7.2" not in repr(verdict), verdict


def test_largest_se_demands_precision():
    def estimate(rng):
        return mc.iid_mean(rng.normal(size=100))

    assert mc.check_estimator(estimate, 0, largest_se=0.1, rng=1).passed
    assert "Not precise enough" in mc.check_estimator(estimate, 0, largest_se=0.09, rng=1).seen
    assert "too short" in mc.check_estimator(lambda rng: (rng.normal(), 0.1), 0, largest_se=0.1, rng=1).seen


def test_a_gross_fault_stops_early():
    calls = []
    assert not mc.check_estimator(lambda rng: calls.append(1) or (rng.normal(10), 1), 0, rng=1)
    assert len(calls) == 25


@pytest.mark.parametrize("blank", [..., (..., ...)])
def test_blanks_are_not_attempted(blank):
    assert mc.check_estimator(lambda rng: blank, 0).status == "not attempted"


@pytest.mark.parametrize(("exact", "largest"), [(math.nan, None), (math.inf, None), ([0, 1], None), (0, 0)])
def test_bad_arguments_are_named(exact, largest):
    with pytest.raises((TypeError, ValueError), match="exact" if largest is None else "largest_se"):
        mc.check_estimator(max, exact, largest_se=largest)


def test_a_run_that_never_sees_a_rare_event_is_only_a_miss():
    runs = iter([mc.iid_mean([0, 0])])
    mc.check_estimator(lambda rng: next(runs, mc.iid_mean(rng.random(500) < 0.02)), 0.02, rng=1).require()


def test_arrays_of_one_number_count_as_numbers():
    assert mc.check_estimator(lambda rng: (rng.normal(size=1), 1), 0, rng=1).passed


def test_an_event_that_never_happens_is_named():
    verdict = mc.check_estimator(lambda rng: (0, 0), 1e-9)
    assert "all zero" in verdict.signs and "never happened" in verdict.causes[0]


def test_wild_runs_hide_neither_a_bias_nor_a_lack_of_precision():
    def wild(rng, sign):
        size = rng.lognormal(0, 8)
        return sign * size, size

    assert "too high in 400 of 400 runs" in mc.check_estimator(lambda rng: wild(rng, 1), 0, rng=1).seen
    verdict = mc.check_estimator(lambda rng: wild(rng, rng.choice([-1, 1])), 0, largest_se=1e-3, rng=1)
    assert verdict.signs == ("imprecise",)


def test_error_bars_that_pass_only_by_the_allowance_are_not_called_honest():
    def estimate(rng):
        return rng.normal(), 0.2 if rng.random() < 0.2 else 1.1  # the right variance, but 19% of runs miss

    verdict = mc.check_estimator(estimate, 0, rng=1)
    assert verdict.passed and "somewhat too short" in verdict.seen
