"""Putting a report on a stream, in the form that the flags ask for."""

import shutil
from collections.abc import Callable
from typing import TextIO

from exactdelina.cli.terminal import writable
from exactdelina.reports.document import Document


def write(report: Document, form: str, stream: TextIO, ready: Callable[[], None]) -> None:
    """`ready` is called once the work is done, or for CSV once it is let in."""
    if form == "csv":
        import csv  # on demand, for start-up

        writer = csv.writer(stream, lineterminator="\n")
        for number, row in enumerate(report.rows()):
            if not number and stream.isatty():
                ready()
            writer.writerow([writable(x, stream) if isinstance(x, str) else x for x in row])
    elif form == "json":
        import json

        data = report.data()
        ready()
        json.dump(data, stream, indent=2)
        stream.write("\n")
    else:
        width = shutil.get_terminal_size().columns
        text = report.text(width, lambda x: writable(x, stream))
        ready()
        print(writable(text, stream), file=stream)
