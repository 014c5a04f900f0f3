"""How much memory work may take. GMP aborts when it runs out, so that is checked in advance."""

import sys
from math import inf
from typing import Any

from exactdelina.base.errors import LimitError

MEGABYTE = 10**6
_SMALL = 4 * MEGABYTE  # not worth a system call


def room() -> float:
    """The bytes that a cap such as `ulimit -v` still leaves this process."""
    if sys.platform in ("win32", "emscripten"):
        return inf
    import resource

    left = inf
    for kind, field in ((resource.RLIMIT_AS, "vms"), (resource.RLIMIT_DATA, "data")):
        if (cap := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            left = min(left, cap - getattr(_usage(), field, 0))
    return max(left, 0)


def resident() -> int:
    """Give the bytes that this process holds now. In a browser, that is all of its heap."""
    if sys.platform == "emscripten":
        from pyodide_js import _module

        return int(_module.HEAP8.length)
    return int(_usage().rss)


def _usage() -> Any:
    import psutil  # on demand, for start-up

    return psutil.Process().memory_info()


def require(peak: float, advice: str) -> None:
    """Refuse work that may need `peak` bytes, if the process is capped below that."""
    if peak > _SMALL and peak > (left := room()):
        raise LimitError(
            f"this may need {peak / MEGABYTE:,.0f} MB, and the limit set on this process "
            f"(ulimit) leaves {left / MEGABYTE:,.0f} MB; {advice}, or raise that limit"
        )
