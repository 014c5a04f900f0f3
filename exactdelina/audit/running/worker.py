"""A Python candidate in a process of its own, where a crash or a hang cannot end the audit.

It reads a pickled input on each line, and writes a line of JSON for each.
"""

import importlib
import json
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from exactdelina.audit import answers
from exactdelina.audit.answers import Answer
from exactdelina.audit.inputs import Point, parameters_of
from exactdelina.base.errors import InputError, InputTypeError
from exactdelina.base.rationals import coprime_fraction

Solver = Callable[..., object]


def solver_of(candidate: Any) -> Solver:
    """A function, or a class or an object with `getProbability`."""
    if isinstance(candidate, type) and hasattr(candidate, "getProbability"):
        return lambda *point: candidate().getProbability(*point)
    solver: Solver = getattr(candidate, "getProbability", candidate)
    if not callable(solver):
        raise InputTypeError(
            f"the candidate is a {type(candidate).__name__}, not a function or a class with "
            "getProbability"
        )
    return solver


def taking(solver: Solver, names: Sequence[str]) -> Solver:
    """Of values in the order of the names. They go by name where the solver has the same ones."""
    own = parameters_of(solver)
    known = [x.name for x in own if x.name in names and x.kind != x.POSITIONAL_ONLY]
    if not known or len(known) < min(len(names), len(own)):
        return solver
    return lambda *point: solver(**{name: point[names.index(name)] for name in known})


def request(names: Sequence[str], point: Point) -> str:
    return pickle.dumps((names, point)).hex()


def ask(solver: Solver, point: Point) -> Answer:
    try:
        return answers.of_result(solver(*point))
    except (Exception, SystemExit) as error:
        return Answer(f"raised {_describe(error)}")


def decode(line: str) -> Answer:
    try:
        text, ratio, place, binary, infinite = json.loads(line)
    except (ValueError, TypeError):
        return Answer("wrote over the channel that carries its answers")
    if binary is None:
        raise InputError(text)
    value = ratio and coprime_fraction(*(int(n, 16) for n in ratio))
    return Answer(text, value, place, binary, infinite=infinite)


def _encode(answer: Answer) -> str:
    ratio = None if answer.value is None else [hex(n) for n in answer.value.as_integer_ratio()]
    return json.dumps([answer.text, ratio, answer.place, answer.binary, answer.infinite])


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".partition("\n")[0].rstrip(": ")[:160]


def _load(source: str, name: str) -> Solver:
    if source.endswith(".py") or os.sep in source:
        sys.path.insert(0, str(Path(source).resolve().parent))
        sys.argv = [source]
        # A module that stays in sys.modules, as dataclasses and pickle expect.
        module = sys.modules["candidate"] = type(sys)("candidate")
        module.__file__ = source
        exec(compile(Path(source).read_bytes(), source, "exec"), vars(module))
    else:
        module = importlib.import_module(source)
    first, *rest = name.split(".")
    found = getattr(module, first)
    for part in rest:
        found = getattr(found() if isinstance(found, type) else found, part)
    return solver_of(found)


def serve(source: str, name: str) -> None:
    inputs = [pickle.loads(bytes.fromhex(line)) for line in sys.stdin]
    sys.path.insert(0, os.getcwd())  # only now, so that the user's files shadow none of ours
    channel = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # whatever the candidate prints
    try:
        solver = _load(source, name)
    except (Exception, SystemExit) as error:
        message = f"cannot load {name} from {source}: {_describe(error)}"
        print(json.dumps([message, None, None, None, 0]), file=channel)
    else:
        solver = taking(solver, inputs[0][0])
        for _, point in inputs:
            print(_encode(ask(solver, point)), file=channel)
    os._exit(0)  # without waiting for threads that the candidate left running
