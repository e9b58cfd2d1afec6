"""A verdict points at the student's own line, wherever their code came from."""

import runpy

import pytest
from IPython.core.compilerop import CachingCompiler
from scipy import stats

import mcmcbook as mc

SOURCE = """from scipy import stats
def density(x):
    return {}
def step(x, rng):
    return density(x)
"""


def in_script(source, folder):
    (folder / "work.py").write_text(source)
    return runpy.run_path(folder / "work.py")


def in_cell(source, folder):
    return in_exec(compile(source, CachingCompiler().cache(source, 3), "exec"), folder)


def in_exec(source, folder):
    exec(source, namespace := {})
    return namespace


@pytest.mark.parametrize("load", [in_script, in_cell, in_exec])
@pytest.mark.parametrize(
    "fault",
    [
        "1 / 0",
        "stats.norm.pdf(x, sd=1)",  # raises in code that SciPy makes with exec
        "stats.norm.random_state.normal(0, -1)",  # raises in compiled code
        "[].index(density)",  # its message may hold an address
    ],
)
def test_an_exception_names_the_innermost_line_of_the_students(load, fault, tmp_path):
    seen = mc.check_kernel(load(SOURCE.format(fault), tmp_path)["step"], stats.norm(), rng=1).seen
    assert seen.endswith("at line 3, in density" + ("" if load is in_exec else f": return {fault}"))
    assert str(tmp_path) not in seen and "0x" not in seen


@pytest.mark.parametrize("load", [in_script, in_cell, in_exec])
def test_a_bad_value_names_the_line_that_returned_it(load, tmp_path):
    assert "at line 5, in step" in mc.check_kernel(load(SOURCE.format("[x, x]"), tmp_path)["step"], stats.norm()).seen


def test_an_import_error_shows_no_path():
    def step(x, rng):
        from scipy import norm  # noqa: F401

    seen = mc.check_kernel(step, stats.norm()).seen
    assert "cannot import name 'norm'" in seen and "/" not in seen and "\\" not in seen


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ("1 / 0", ZeroDivisionError, "underflowed"),
        ("10.0 ** 400", OverflowError, "too large"),
        ("__import__('math').log(-1)", ValueError, "outside the support"),
        ("x ^ 2", TypeError, "x**2"),
        ("x.normal()", AttributeError, "wrong order"),
        ("__import__('numpy').random.default_rng(1).randn()", AttributeError, "rng.normal"),
        ("sigma", NameError, "misspelt"),
        ("min(1, stats.norm.pdf([x, x]))", ValueError, "np.minimum"),
    ],
)
def test_a_common_exception_is_explained_and_kept(fault, kind, words):
    verdict = mc.check_kernel(in_exec(SOURCE.format(fault), None)["step"], stats.norm())
    assert isinstance(verdict.error, kind) and len(verdict.causes) == 1 and words in verdict.causes[0]
