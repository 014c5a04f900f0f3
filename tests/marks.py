"""Marks for some of a test's cases."""

import pytest


def with_slow(cases, slow):
    """Give the cases, of which those in `slow` run only with --slow."""
    assert set(slow) <= set(cases)
    return [pytest.param(x, marks=[pytest.mark.slow] * (x in slow)) for x in cases]
