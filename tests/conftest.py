import gc
import os
import sys

import pytest
from hypothesis import HealthCheck, Phase, settings

# The library then takes Python's own integers, as it does in a browser.
if os.environ.get("WITHOUT_GMP"):
    sys.modules["gmpy2"] = None

from exactdelina.bignum import HAS_GMP
from exactdelina.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    phases=set(Phase) - {Phase.explain},  # whose tracer reads files, which a game may not
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "mutants", settings.get_profile("seeded"), phases=[Phase.explicit, Phase.generate]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="run the tests that are marked slow too")
    parser.addoption(
        "--times", type=int, help="run only the property tests, at that many times their size"
    )


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if not config.getoption("slow"):
        marks = ["slow", *["slow_without_gmp"] * (not HAS_GMP)]
        items[:] = [item for item in items if not any(map(item.get_closest_marker, marks))]
    if times := config.getoption("times"):
        items[:] = [item for item in items if item.get_closest_marker("hypothesis")]
        for test in {item.function for item in items}:
            usual = test._hypothesis_internal_use_settings
            longer = settings(usual, max_examples=usual.max_examples * times)
            test._hypothesis_internal_use_settings = longer


def pytest_collection_finish():
    gc.freeze()  # or each full collection would go through all of the test modules again


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and give (status, standard output, standard error)."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def short_of_work(monkeypatch):
    """A game runs out of time after a fixed amount of exploring, however fast the machine is."""
    from exactdelina.game.builder.pacing import Pace

    def must_stop(pace):
        pace.strides += 1
        if pace.strides > 100:
            pace.is_short, pace._short_limits, pace._short_of = True, pace._limits, "time"
        return pace.is_short

    monkeypatch.setattr(Pace, "must_stop", must_stop)
