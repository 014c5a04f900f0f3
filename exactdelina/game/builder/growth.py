"""Saying what makes the states of a game differ."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from exactdelina.game.builder.program import Location
from exactdelina.game.builder.runs import Workspace
from exactdelina.game.builder.states import BOXED, REPLAY, State, location_number
from exactdelina.game.frontend.syntax import PREFIX
from exactdelina.game.runtime.draws.explosions import added_up
from exactdelina.game.runtime.heap.kinds import Namespace
from exactdelina.game.runtime.heap.snapshots import WRITE

_SAMPLE, _MOST_NAMED = 3000, 3


def explained(states: Sequence[Any], workspace: Workspace, notes: Sequence[str]) -> str:
    program = workspace.program
    sample = states[:: len(states) // _SAMPLE + 1]
    seen = defaultdict[str, set[Any]](set)
    for state in sample:
        for name, value in _parts(state, workspace):
            seen[name].add(value)
    ranked = sorted(seen, key=lambda name: -len(seen[name]))[:_MOST_NAMED]
    named = [name for name in ranked if len(seen[name]) * 20 > len(seen[ranked[0]])]
    text = f"the states differ most in {' and '.join(named)}" if named else "the states go on"
    if any(name.startswith("the draws") for name in named):
        reasons = [*notes, *(f"{name}: {why}" for name, why in program.replayed.items())]
        text += ", which are replayed and cannot merge" + "".join(f" ({x})" for x in reasons[:1])
    return text


def _parts(state: State, workspace: Workspace) -> list[tuple[str, Any]]:
    head, heap, locations = state[0], workspace.heap, workspace.program.locations
    if head == REPLAY:
        number = location_number(state[1])
        where = f" from {locations[number].line}" if number is not None else ""
        return [(f"the draws{where}", state[3]), *_parts(state[1], workspace)]
    if type(head) is not int or (head < 0 and head != BOXED):
        return []
    number, values = workspace.states.snapshot_of(state)
    location = locations[number]
    writes = [x for x in values if type(x) is tuple and x[0] == WRITE]
    own = [x for x in values if not any(x is write for write in writes)]
    names = [*(_spoken(name, location) for name in location.held), "the calls under way"]
    parts = list(zip(names, own, strict=False))
    for _, (is_own, number), contents in writes:
        target = None if is_own else heap.constants.values[number]
        if isinstance(target, Namespace):
            parts += zip((f"`{x}`" for x in target.names), contents, strict=True)
        else:
            parts.append((heap.reach.labels.get(id(target), "a shared variable"), contents))
    return parts


def _spoken(name: str, location: Location) -> str:
    kind, _, inner = name.removeprefix(PREFIX).partition("_")
    if location.routine.scope.function is added_up:
        return "an exploding roll"
    if not name.startswith(PREFIX):
        return f"`{name}`"
    if kind in ("len", "sum", "cell"):
        return f"`{inner}`" if kind == "cell" else f"`{kind}({inner})`"
    return f"a value in use at {location.line}"
