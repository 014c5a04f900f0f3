"""A progress bar on a terminal, for any command that works for over a second."""

import sys
import threading
import time
from contextlib import suppress
from typing import Any

from exactdelina.base.budget import Request

_QUIET_SECONDS, _FRAME_SECONDS = 1, 0.2
_WITH_SHARE = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
_WITHOUT_SHARE = "{desc} |{bar}| {elapsed}"


class Bar:
    """It is drawn from another thread, so work that reports nothing still shows its time."""

    def __init__(self, request: Request) -> None:
        self._request, self._stream, self._start = request, sys.stderr, time.monotonic()
        self._lock, self._closed = threading.RLock(), threading.Event()
        self._meter: Any = None

    def __enter__(self) -> "Bar":
        if self._stream.isatty():
            self._request.on_step = self._before_step
            threading.Thread(target=self._animate, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        with self._lock, suppress(OSError):
            if self._meter is not None:
                self._meter.close()

    def _before_step(self, seconds: float) -> None:
        # One long call into GMP lets no other thread run.
        if seconds > _FRAME_SECONDS and time.monotonic() + seconds > self._start + _QUIET_SECONDS:
            self._draw()

    def _animate(self) -> None:
        pause: float = _QUIET_SECONDS
        while not self._closed.wait(pause):
            self._draw()
            pause = _FRAME_SECONDS

    def _draw(self) -> None:
        name, share = self._request.status()
        with self._lock, suppress(OSError):
            if self._closed.is_set():
                return
            if self._meter is None:
                from tqdm import tqdm

                tqdm.set_lock(threading.RLock())  # its usual one may start a helper process
                self._meter = tqdm(
                    desc=name, total=1, leave=False, file=self._stream, bar_format=_WITHOUT_SHARE
                )
            meter, seconds = self._meter, time.monotonic() - self._start
            meter.start_t = time.time() - seconds
            meter.bar_format = _WITHOUT_SHARE if share is None else _WITH_SHARE
            # With no share known, the bar shows how much of the time allowed is gone.
            meter.n = min(seconds / self._request.limit if share is None else share, 1)
            meter.set_description_str(name)
