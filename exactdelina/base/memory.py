"""How much memory work may take. GMP aborts when it runs out, so that is checked in advance."""

import os
import sys
from math import inf

from exactdelina.base.errors import LimitError

MEGABYTE = 10**6
_SMALL = 4 * MEGABYTE  # not worth a system call


def room() -> float:
    """The bytes that a cap such as `ulimit -v` still leaves this process."""
    if sys.platform == "win32":
        return inf
    import resource

    left = inf
    for kind, field in ((resource.RLIMIT_AS, 0), (resource.RLIMIT_DATA, 5)):
        if (cap := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            left = min(left, cap - _from_proc(field))
    return max(left, 0)


def resident() -> int:
    """The bytes that this process holds now or, off Linux, at its peak. On Windows, 0."""
    if (held := _from_proc(1)) or sys.platform == "win32":
        return held
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _from_proc(field: int) -> int:
    try:
        with open("/proc/self/statm", "rb") as file:
            return int(file.read().split()[field]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0


def require(peak: float, advice: str) -> None:
    """Refuse work that may need `peak` bytes, if the process is capped below that."""
    if peak > _SMALL and peak > (left := room()):
        raise LimitError(
            f"this may need {peak / MEGABYTE:,.0f} MB, and the limit set on this process "
            f"(ulimit) leaves {left / MEGABYTE:,.0f} MB; {advice}, or raise that limit"
        )
