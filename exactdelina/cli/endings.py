"""Endings that leave nothing behind."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """Being terminated acts as Ctrl-C does, so that scratch files and child processes go too."""
    import signal  # on demand, for start-up

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    interrupt = signal.getsignal(signal.SIGINT)
    for number in numbers:
        signal.signal(number, interrupt if callable(interrupt) else signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
