"""Exact answers to dice questions: a Fraction where one exists, proved digits where not."""

import lazy_loader as _lazy_loader

from exactdelina.base import showing as _showing

__version__ = "0.1.0"

# Each name in `__init__.pyi` loads its module on first use, to keep start-up short.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)


def _presented(result: object, form: _showing.Form) -> str:
    from exactdelina.reports.presenting import presented  # on demand, for start-up

    return presented(result, form)


_showing.presenter = _presented
