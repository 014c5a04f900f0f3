"""Getting answers out of a function or a program, however it behaves."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from exactdelina.audit import answers
from exactdelina.audit.answers import Answer
from exactdelina.audit.inputs import Inputs, fresh
from exactdelina.audit.running import processes, worker
from exactdelina.base import budget
from exactdelina.base.arguments import RationalLike, integer, rational, shown
from exactdelina.base.errors import InputError, InputTypeError
from exactdelina.base.progress import Progress, tracked
from exactdelina.base.spelling import Option

# So many inputs from across the range go first. If none gets a number, the audit gives up.
PROBES = 12
SHARE = 0.9  # of an audit's progress, for collecting the answers
# Time-outs are slow to wait for, so each counts as this many probes.
_TIMEOUT_WEIGHT = 3


@dataclass(frozen=True)
class Program:
    """A program to audit. It is started without a shell, reads an input and prints its answer.

    An input is its values on one line, such as `T G`, unless `input` shapes it, as in "{n}\\n{m}".
    One process runs for each input, `jobs` at a time, or with `batch` one answers every line.
    `timeout` is the longest wait for an answer, in seconds.
    """

    command: Sequence[str]
    _: KW_ONLY
    batch: bool = False
    timeout: RationalLike = 10
    jobs: int | None = None
    input: str | None = None

    def __post_init__(self) -> None:
        words = self.command if isinstance(self.command, Sequence) else ()
        if (
            isinstance(words, str | bytes)
            or not words
            or not all(isinstance(word, str | bytes | os.PathLike) for word in words)
        ):
            raise InputTypeError("the command is a list of words, such as ['./solver', '--fast']")
        if not 0 < rational("the timeout", self.timeout) <= 86_400:
            raise InputError(
                f"the timeout must be above 0 and at most 86,400 seconds, not {shown(self.timeout)}"
            )
        if not isinstance(self.input, str | None):
            raise InputTypeError('the input is a template, such as "{n} {m}"')
        if self.jobs is not None:
            integer("jobs", self.jobs, 1, 64)


class PythonProgram(Program):
    """A Python function run by `worker`, which flushes each answer."""


def python_program(target: str, timeout: RationalLike) -> Program:
    source, _, name = target.rpartition(":")
    if not source or not name:
        raise InputError("name the function or class too, as in solver.py:solve or pkg.mod:Delina")
    home = str(Path(worker.__file__).parents[worker.__name__.count(".")])
    code = f"import sys; sys.path.append({home!r}); import {worker.__name__} as worker; "
    command = [sys.executable, "-BPc", code + "worker.serve(*sys.argv[1:])", source, name]
    return PythonProgram(command, batch=True, timeout=timeout)


class _Collector:
    """Answers by the index of their input. The probes are asked first."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.found: dict[int, Answer] = {}
        self.pending = 0  # answered by a process that is still running
        self.stopped = threading.Event()
        self._working, self._wasted = False, 0
        # The golden ratio spreads the probes over every axis.
        probes = (int(count * (i * 0.618034 % 1)) for i in range(1, PROBES + 1))
        self.order = list(dict.fromkeys([*probes, *range(count)]))

    def record(self, index: int, answer: Answer) -> None:
        self.found[index] = answer
        self._working = self._working or answer.is_given
        self._wasted += _TIMEOUT_WEIGHT if answer.timed_out else 1

    def finished(self) -> bool:
        return self.stopped.is_set() or (not self._working and self._wasted >= PROBES)


def collect(
    candidate: object, inputs: Inputs, progress: Progress
) -> tuple[dict[int, Answer], list[str]]:
    """An answer for each index of the inputs, or for fewer if it never works; and any notes."""
    with budget.current().counting_waits():
        return _collected(candidate, inputs, progress)


def _collected(
    candidate: object, inputs: Inputs, progress: Progress
) -> tuple[dict[int, Answer], list[str]]:
    if isinstance(candidate, Program):
        with budget.task("Auditing", progress) as report:
            return _of_program(candidate, inputs, report)
    collector, solver = _Collector(len(inputs.points)), worker.solver_of(candidate)
    solver = worker.taking(solver, inputs.names) if inputs.by_name else solver
    for index in tracked(collector.order, progress):
        if (request := budget.current()).chosen:  # by default, a candidate has no limit here
            request.check()
        collector.record(index, worker.ask(solver, fresh(inputs.points[index])))
        if collector.finished():
            break
    return collector.found, []


def _of_program(
    program: Program, inputs: Inputs, progress: Progress
) -> tuple[dict[int, Answer], list[str]]:
    runner = _Runner(program, inputs, is_counted=False)
    found = runner.run(progress)
    if runner.wants_a_count:
        note = "The program reads a count of cases first, so it was given one."
        return _Runner(program, inputs, is_counted=True).run(progress), [note]
    note = f"The program answers its first input and ends; leave out {Option.BATCH}."
    return found, [note] * runner.reads_one_case


class _Runner:
    def __init__(self, program: Program, inputs: Inputs, is_counted: bool) -> None:
        self.program, self.points = program, inputs.points
        self.collector, self.is_counted = _Collector(len(inputs.points)), is_counted
        self.wants_a_count = self.reads_one_case = False
        self.timeout = float(rational("the timeout", program.timeout))
        self.flushes = isinstance(program, PythonProgram)
        self.decode: Callable[[str], Answer] = worker.decode if self.flushes else answers.of_text
        self.write = inputs.writer(program.input)
        if self.flushes:
            self.write = partial(worker.request, inputs.names if inputs.by_name else ())
        self.lock, self._may_be_counted = threading.Lock(), not (is_counted or self.flushes)

    def run(self, progress: Progress) -> dict[int, Answer]:
        # Processes start and end on other threads, where Ctrl-C cannot come between the two.
        collector, program = self.collector, self.program
        jobs = 1 if program.batch else program.jobs or min(os.cpu_count() or 1, 16)
        queue = iter(collector.order)
        with ThreadPoolExecutor(jobs) as pool:
            try:
                task = self._in_batches if program.batch else self._one_by_one
                running = {pool.submit(task, queue) for _ in range(jobs)}
                while running:
                    ended, running = wait(running, 0.1, "FIRST_EXCEPTION")
                    for future in ended:
                        future.result()
                    if progress:
                        progress((len(collector.found) + collector.pending) / collector.count)
            finally:
                collector.stopped.set()
        return collector.found

    def _ask(self, indices: Sequence[int]) -> processes.Run:
        """The first run that goes wrong may show that the program wanted a count."""
        run = self._talk(
            indices, len(indices) if self.is_counted else None, self.collector.finished
        )
        if self._may_be_counted and (run.trouble or len(run.lines) != len(indices)):
            self._may_be_counted = False
            if len(self.collector.found) < PROBES and self._obeys_a_count():
                self.wants_a_count = True
                self.collector.stopped.set()
        return run

    def _obeys_a_count(self) -> bool:
        """Given more inputs than the count says, no other program prints just that many lines."""
        indices = list(islice(cycle(self.collector.order), 5))
        runs = ((n, self._talk(indices, n, self.collector.stopped.is_set)) for n in (2, 3))
        return all(len(run.lines) == count and not run.trouble for count, run in runs)

    def _talk(
        self, indices: Sequence[int], count: int | None, must_stop: Callable[[], bool]
    ) -> processes.Run:
        def cancelled(answered: int) -> bool:
            self.collector.pending = answered
            return must_stop()

        requests = [self.write(self.points[i]) for i in indices]
        opening = "" if count is None else f"{count}\n"
        try:
            return processes.run(self.program.command, requests, self.timeout, cancelled, opening)
        finally:
            self.collector.pending = 0

    def _one_by_one(self, queue: Iterator[int]) -> None:
        for index in queue:
            run = self._ask([index])
            with self.lock:
                if self.collector.finished():
                    return
                done = run.lines and not run.trouble
                self.collector.record(index, self.decode(run.lines[0]) if done else _failure(run))

    def _in_batches(self, queue: Iterator[int]) -> None:
        """After trouble, batches restart at one input and double.

        A program may lose buffered answers as it dies, so the first input left unanswered is not
        always the one at fault. It takes the blame only if no input fails alone.
        """
        collector, order = self.collector, list(queue)
        at, size = 0, len(order)
        suspect: tuple[int, Answer] | None = None
        while at < len(order) and not collector.finished():
            batch = order[at : at + size]
            run = self._ask(batch)
            lines = run.lines[: len(batch) - 1] if run.trouble else run.lines
            for index, line in zip(batch, lines, strict=False):
                collector.record(index, self.decode(line))
            if not at and not run.trouble and len(lines) == 1 < len(batch):
                self.reads_one_case = True
            at += len(lines)
            if len(lines) == len(batch):
                size *= 2
            elif len(batch) == 1 or self.flushes or not run.trouble:
                collector.record(order[at], _failure(run))
                at, suspect = at + 1, None
            else:
                size, suspect = (
                    1,
                    suspect or (order[at], _failure(run, " in a batch, but not alone")),
                )
        if suspect:
            collector.record(*suspect)


def _failure(run: processes.Run, note: str = "") -> Answer:
    return Answer((run.trouble or "ended without an answer") + note, timed_out=run.timed_out)
