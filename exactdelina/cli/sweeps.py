"""Tables over parameters: the options, and working the rows out, perhaps in several processes."""

import itertools
import math
import re
import time
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from exactdelina.base import budget
from exactdelina.base.arguments import integer
from exactdelina.base.errors import ExactDelinaError, InputError, LimitError
from exactdelina.base.spelling import as_flags
from exactdelina.cli import plotting
from exactdelina.cli.values import MAX_CELLS, named_values
from exactdelina.reports.cells import Cells, Failure, failure
from exactdelina.reports.style import Style
from exactdelina.reports.tables import TableReport
from exactdelina.reports.words import plain_label

Parameters = Mapping[str, Sequence[Any]]
Evaluator = Callable[[dict[str, Any]], Cells]  # it must be picklable
MAX_JOBS = 256


def templated(words: Sequence[str], texts: Sequence[str]) -> Parameters:
    """The parameters of `--for`, each of which must be in the texts as {name}."""
    parameters = named_values(words, "give --for as NAME=VALUES, such as n=1..10", as_text=True)
    for name in parameters:
        if not any(f"{{{name}}}" in text for text in texts):
            raise InputError(
                f"--for gives {name}, but no roll has {{{name}}} in it; add it, or leave it out"
            )
    for name in re.findall(r"\{([A-Za-z_]\w*)\}", " ".join(texts)):
        if name not in parameters and not re.match(r"[dD]([0-9]|[fF]$)", name):
            raise InputError(f"{{{name}}} is an unknown parameter; add --for {name}=VALUES")
    return parameters


def filled(text: str, point: Mapping[str, Any]) -> str:
    for name, value in point.items():
        if type(value) is int and value < 0:  # so that d20+{m} is not d20+-2
            text = re.sub(rf"(?<=[-+*/])\s*\{{{name}\}}", f"({value})", text)
        text = text.replace(f"{{{name}}}", str(value))
    return text


def require_few_cells(parameters: Parameters, columns: int) -> int:
    """Give the number of a table's rows."""
    count = math.prod(map(len, parameters.values()))
    if (cells_in_all := count * max(columns, 1)) > MAX_CELLS:
        raise LimitError(
            f"a table may have {MAX_CELLS:,} cells, not {cells_in_all:,}; give fewer values"
        )
    return count


def table(
    args: Namespace,
    title: str,
    parameters: Parameters,
    evaluate: Evaluator,
    columns: int,
    style: Style,
) -> TableReport:
    count = require_few_cells(parameters, columns)
    jobs = min(integer("jobs", 1 if args.jobs is None else args.jobs, 1, MAX_JOBS), count)
    points, request = list(itertools.product(*parameters.values())), budget.current()
    left = partial(_seconds_left, request.limit, request.used() if jobs > 1 else None)
    row = partial(_row, evaluate, tuple(parameters), left, request.chosen, request.megabytes)
    found = []
    with budget.task("Filling the table") as report, _mapping(jobs, count) as each:
        for point, cells in zip(points, each(row, points), strict=True):
            found.append((point, cells))
            report.share = len(found) / count
    failures = [cells for _, cells in found if isinstance(cells, Failure) and cells.status == 2]
    if len(failures) == count:
        where = ", ".join(
            f"{k}={plain_label(x)}" for k, x in zip(parameters, points[0], strict=True)
        )
        raise InputError(f"for {where}: {failures[0].message}")
    made = TableReport(title, parameters, found, style)
    plotting.save_table(args, made)
    return made


def _seconds_left(limit: float, used_before_workers: float | None) -> float:
    """Give what is left of the limit, against which each worker counts its own time."""
    if used_before_workers is None:
        return limit - budget.current().used()
    return limit - used_before_workers - time.process_time()


def _row(
    evaluate: Evaluator,
    names: Sequence[str],
    seconds_left: Callable[[], float],
    seconds: float | None,
    megabytes: int,
    point: Sequence[Any],
) -> Cells | Failure:
    """Each row is a request of its own, within what is left of the table's time."""
    try:
        with as_flags():  # a worker has not been told
            if (left := seconds_left()) <= 0:
                raise budget.ran_out(seconds or budget.REQUEST_SECONDS, "give fewer values")
            with budget.serving(budget.Request(seconds and left, megabytes)):
                return evaluate(dict(zip(names, point, strict=True)))
    except ExactDelinaError as error:
        return failure(error)


@contextmanager
def _mapping(jobs: int, count: int) -> Iterator[Any]:
    if jobs == 1:
        yield map
        return
    import multiprocessing  # on demand, for start-up
    import signal
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    from exactdelina.cli.endings import ending_cleanly

    others, context = set(multiprocessing.active_children()), multiprocessing.get_context("spawn")
    workers = ProcessPoolExecutor(jobs, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    with ending_cleanly():
        try:
            yield partial(workers.map, chunksize=count // (50 * jobs) + 1)
        except BaseException as error:
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            if isinstance(error, BrokenExecutor):
                raise LimitError("a worker was killed, perhaps for memory; lower --jobs") from None
            raise
        finally:
            workers.shutdown(cancel_futures=True)
