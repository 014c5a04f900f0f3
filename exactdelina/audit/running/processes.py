"""Running a program once, within limits, and leaving no process of its group behind."""

import os
import re
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from exactdelina.audit.running import advice
from exactdelina.base.errors import InputError

MAX_LINE = 4 * 2**20
MAX_OUTPUT = 256 * 2**20
_POLL_SECONDS = 0.05
_ERROR_BYTES = 4000  # kept from each end of standard error
_CASE = re.compile(r"(?i)^(test )?case ?#? ?[0-9]+ ?:\s*")


class Run(NamedTuple):
    lines: list[str]  # those that can be matched with inputs; blank ones are left out
    trouble: str | None = None
    timed_out: bool = False


def run(
    command: Sequence[str],
    requests: Sequence[str],
    timeout: float,
    cancelled: Callable[[int], bool],
    opening: str = "",
) -> Run:
    """Send the `opening`, and each request. `timeout` is the longest wait for the next line back.

    `cancelled` is told how many lines have come, and ends the run by returning True.
    """
    if os.name != "posix":
        raise InputError("running a candidate needs Linux or macOS; audit a table of its output")
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(advice.cannot_start(os.fsdecode(command[0]), cause)) from None
    with child:
        try:
            return _Conversation(child, opening, requests).converse(timeout, cancelled)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.kill()  # in case it left its group


class _Conversation:
    def __init__(
        self, child: subprocess.Popen[bytes], opening: str, requests: Sequence[str]
    ) -> None:
        self.child, self.expected = child, len(requests)
        self.unsent = memoryview((opening + "".join(f"{line}\n" for line in requests)).encode())
        self.lines: list[str] = []
        self.partial = self.errors = b""
        self.received = 0

    def converse(self, timeout: float, cancelled: Callable[[int], bool]) -> Run:
        child, deadline = self.child, time.monotonic() + timeout
        assert child.stdin and child.stdout and child.stderr  # noqa: PT018
        os.set_blocking(child.stdin.fileno(), False)
        with selectors.DefaultSelector() as selector:
            selector.register(child.stdin, selectors.EVENT_WRITE, self._send)
            selector.register(child.stdout, selectors.EVENT_READ, self._receive)
            selector.register(child.stderr, selectors.EVENT_READ, self._read_errors)
            while not cancelled(len(self.lines)):
                answered, ended = len(self.lines), child.poll() is not None
                events = (
                    selector.select(0 if ended else _POLL_SECONDS) if selector.get_map() else []
                )
                for key, _ in events:
                    if not key.data(key.fd):
                        selector.unregister(key.fileobj)
                        key.fileobj.close()  # type: ignore[union-attr]
                if flood := self._flood():
                    return flood
                # Something it started may hold the pipes open, so do not wait for them to close.
                if ended and not events:
                    return self._ending(child.returncode)
                if len(self.lines) > answered:
                    deadline = time.monotonic() + timeout
                elif time.monotonic() > deadline:
                    return Run(self.lines, f"timed out after {timeout:g} s", True)
                if not selector.get_map():
                    time.sleep(0.0005)
        return Run(self.lines, "was stopped")

    def _send(self, pipe: int) -> bool:
        try:
            self.unsent = self.unsent[os.write(pipe, self.unsent[:65536]) :]
        except BrokenPipeError:
            return False
        return bool(self.unsent)

    def _receive(self, pipe: int) -> bool:
        data = os.read(pipe, 65536)
        self.received += len(data)
        *whole, self.partial = (self.partial + data).split(b"\n")
        self.lines += filter(None, map(_text, whole))
        return bool(data)

    def _read_errors(self, pipe: int) -> bool:
        data = os.read(pipe, 65536)
        self.errors += data
        if len(self.errors) > 2 * _ERROR_BYTES:
            self.errors = self.errors[:_ERROR_BYTES] + self.errors[-_ERROR_BYTES:]
        return bool(data)

    def _flood(self) -> Run | None:
        if len(self.lines) > self.expected:
            return Run(
                [], f"printed more lines than it was given inputs, from {self.lines[0][:40]!r}"
            )
        if len(self.partial) > MAX_LINE or self.received > min(
            MAX_OUTPUT, MAX_LINE * self.expected
        ):
            return Run(self.lines, "flooded its output")
        return None

    def _ending(self, status: int) -> Run:
        if not status:
            self.lines += filter(None, [_text(self.partial)])
            return self._flood() or Run(self.lines)
        how = f"exited with status {status}"
        if status < 0:
            how = f"crashed ({signal.strsignal(-status) or f'signal {-status}'})"
        said = advice.telling_line(self.errors.decode("utf-8", "replace"))
        return Run(self.lines, f"{how}: {said[:160]}" if said else how)


def _text(line: bytes) -> str:
    return _CASE.sub("", line.decode("utf-8-sig", "replace").strip())
