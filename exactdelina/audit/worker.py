"""A Python candidate in a process of its own, where a crash or a hang cannot end the audit.

It reads `T G` lines, and writes a line of JSON for each.
"""

import importlib
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from exactdelina.audit import answers
from exactdelina.audit.answers import Answer
from exactdelina.base.errors import InputError, InputTypeError
from exactdelina.base.rationals import coprime_fraction

Solver = Callable[[int, int], object]


def solver_of(candidate: Any) -> Solver:
    """A function, or a class or an object with `getProbability`."""
    if isinstance(candidate, type) and hasattr(candidate, "getProbability"):
        return lambda t, g: candidate().getProbability(t, g)
    solver: Solver = getattr(candidate, "getProbability", candidate)
    if not callable(solver):
        raise InputTypeError(
            f"the candidate is a {type(candidate).__name__}, not a function of T and G or a class "
            "with getProbability"
        )
    return solver


def ask(solver: Solver, threshold: int, guides: int) -> Answer:
    try:
        return answers.of_result(solver(threshold, guides))
    except (Exception, SystemExit) as error:
        return Answer(f"raised {_describe(error)}")


def decode(line: str) -> Answer:
    try:
        text, ratio, place, binary = json.loads(line)
    except (ValueError, TypeError):
        return Answer("wrote over the channel that carries its answers")
    if binary is None:
        raise InputError(text)
    return Answer(text, ratio and coprime_fraction(*(int(n, 16) for n in ratio)), place, binary)


def _encode(answer: Answer) -> str:
    ratio = None if answer.value is None else [hex(n) for n in answer.value.as_integer_ratio()]
    return json.dumps([answer.text, ratio, answer.place, answer.binary])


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


def _serve(source: str, name: str) -> None:
    inputs = [[int(word) for word in line.split()] for line in sys.stdin]
    channel = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # whatever the candidate prints
    try:
        solver = _load(source, name)
    except (Exception, SystemExit) as error:
        message = f"cannot load {name} from {source}: {_describe(error)}"
        print(json.dumps([message, None, None, None]), file=channel)
    else:
        for threshold, guides in inputs:
            print(_encode(ask(solver, threshold, guides)), file=channel)
    os._exit(0)  # without waiting for threads that the candidate left running


if __name__ == "__main__":
    _serve(*sys.argv[1:])
