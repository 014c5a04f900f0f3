"""Limits for another process to hold this one to, as one long call into C heeds nothing inside.

They are numbers in memory that the two share. With no such process, posting them does nothing.
"""

import time
from collections.abc import Iterator, MutableSequence
from contextlib import contextmanager

# A processor time with the time spent idle, a processor time alone, and megabytes more than are
# held now, each 0 for none; the limit that a message is to name, and the status to end with;
# whether a signal was handled.
WITH_WAITS, PROCESSOR, MEGABYTES, SECONDS, STATUS, HEARD = range(6)
SIZE = 6
_LATEST = 1.9  # times the limit
_LEAST_SECONDS = 1  # so that a tiny limit does not end start-up
posted: MutableSequence[float] = [0.0] * SIZE


@contextmanager
def held_to(
    seconds: float, with_waits: bool = False, megabytes: int = 0, status: int = 0
) -> Iterator[None]:
    """An earlier deadline that is already posted still holds."""
    before, place = list(posted[:HEARD]), WITH_WAITS if with_waits else PROCESSOR
    now = time.process_time()
    start = 0 if with_waits else now  # a whole command's time includes its start-up
    end = max(start + _LATEST * seconds, now + max(1.2 * seconds, _LEAST_SECONDS))
    try:
        if not posted[place] or end < posted[place]:
            posted[SECONDS], posted[place] = seconds, end
        posted[MEGABYTES], posted[STATUS] = megabytes or before[MEGABYTES], status or before[STATUS]
        yield
    finally:
        for changed in place, MEGABYTES, SECONDS, STATUS:
            posted[changed] = before[changed]
