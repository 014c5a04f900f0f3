"""Writing to people: text any stream can take, and a progress bar for long work."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from exactdelina.base.progress import Progress

_PLAIN = {"−": "-", "–": "-", "≈": "~", "×": "x", "≥": ">=", "≤": "<=", "±": "+/-", "…": "..."}
_PLAIN |= {"·": ".", "█": "#", "▌": "|"}


def writable(text: str, stream: TextIO) -> str:
    encoding = getattr(stream, "encoding", None) or "utf-8"
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        plain = text.translate(str.maketrans(_PLAIN))
        return plain.encode(encoding, "backslashreplace").decode(encoding)
    return text


def say(*lines: str) -> None:
    print(writable("\n".join(lines), sys.stdout))


def say_json(document: object) -> None:
    import json  # on demand, for start-up

    json.dump(document, sys.stdout, indent=2)
    print()


def complain(message: str) -> None:
    print(writable(f"exactdelina: error: {message}", sys.stderr), file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A callback that shows a bar once the work has taken a second; None off a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    start = time.monotonic()
    bar: Any = None

    def report(done: float) -> None:
        nonlocal bar
        if bar is None:
            if time.monotonic() - start < 1:
                return
            from tqdm import tqdm

            layout = "{desc} {percentage:3.0f}% |{bar}|"
            bar = tqdm(desc=label, total=1000, leave=False, miniters=0, bar_format=layout)
        bar.update(int(done * 1000) - bar.n)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
