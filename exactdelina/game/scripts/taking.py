"""Taking a game out of a script that has stopped, once it is sure to be the script's own game."""

import ast
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple, NoReturn

from exactdelina.base.errors import InputError
from exactdelina.base.literals import Word
from exactdelina.game.builder import leftovers
from exactdelina.game.builder.builder import heap_of
from exactdelina.game.builder.callees import Call, line_of
from exactdelina.game.runtime.heap.constants import Constants, is_fixed, is_immutable
from exactdelina.game.runtime.heap.kinds import Namespace
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.heap.roots import Heap, Repeated
from exactdelina.game.runtime.origins import Line
from exactdelina.game.scripts import calls, remaking, totals
from exactdelina.game.scripts.changes import (
    ANYTHING,
    Change,
    changes_to_unknowns,
    closure_variables_set_by,
    possible_changes,
)
from exactdelina.game.scripts.course import PickedTurn
from exactdelina.game.scripts.execution import Execution, Stop
from exactdelina.game.scripts.flow import settled_names
from exactdelina.game.scripts.history import Undoing
from exactdelina.game.scripts.lookup import Code
from exactdelina.game.scripts.marks import CELLS, Taint
from exactdelina.game.scripts.sources import first_line, locals_of

VARIED = "is set as the trials run"


class Loaded(NamedTuple):
    """This is a script's game.

    `spelling` is its call as the script has it, if values cannot show that.
    """

    call: Call
    heap: Heap
    name: str
    spelling: str
    is_doubtful: bool = False  # no trials of it were found, though the script drew
    only_defines: bool = False  # the script ran to its end, and drew nothing


class Taking:
    """These are the checks on one call.

    Each raises an error that says what to give or to change.
    """

    def __init__(
        self,
        run: Execution,
        call: Call,
        name: str,
        function: ast.AST | None,
        trial: calls.Trial | None,
    ) -> None:
        """`trial` has the script's statements that make the call, which are a part of the game."""
        self._run, self._call, self._name, self._function = run, call, name, function
        self._was_played = False  # the setup has played the game, and has left it changed
        self._through_results: dict[str | None, str] = {}
        self._drawn: dict[int, str] = {}
        self._needs_totals = False  # a change by the script was passed over, as one to a total
        self.reach = self._reach_of(call)
        if absent := self.reach.names.imports.keys() - sys.modules.keys():
            for module in absent:
                with suppress(Exception):  # the game will meet the error itself
                    import_module(module)
            self.reach = self._reach_of(call)
        # The game also depends on whatever its arguments come out of, as in `play(*seats)`.
        self._written = (
            self._reach_of([*call, *remaking.as_written(trial, {})]) if trial else self.reach
        )
        found = (x.node for f in self._written.functions for x in run.lookup.definitions(f, 0))
        self._nodes = [*found, *(trial.statements if trial else ())]

    def _reach_of(self, roots: Iterable[Any]) -> Reach:
        return Reach(roots, Constants(), line_of(self._call), is_strict=False)

    def has_data(self) -> bool:
        """Tell whether the game uses any value that the setup has made, other than code."""
        spaces = self.reach.spaces.values()
        values = (x.get(name) for x, names in spaces if type(x) is dict for name in names)
        has_cells = any(x.__closure__ or x.__defaults__ for x in self.reach.functions)
        return has_cells or any(x is not None and _is_data(x) for x in values)

    def refuse(self, name: str, cause: Taint) -> NoReturn:
        name = cause.origin or (name if name != self._name else f"a default of {name}")
        shown = name if name.startswith("a default") else f"`{name}`"
        is_variable = name.isidentifier() and not callable(vars(self._run.main).get(name))
        advice = f"give {name}=VALUE, or set it" if is_variable else "do that"
        raise InputError(f"{shown} {cause.reason}; {advice} inside {self._name}")

    def require_own(self, name: str, causes: Iterable[Taint]) -> None:
        """What the game itself left behind, as the setup played it, is judged as for its trials."""
        for cause in sorted(causes, key=lambda x: x[:3]):
            if self._function not in cause.within:
                self.refuse(name, cause)
            self._was_played = True

    def require_clean(self) -> None:
        """Require that nothing which the game uses comes from a draw in setup, or from input."""
        tracker = self._run.taint
        for change, causes in tracker.marks:
            if change.is_seen_by(self.reach):
                self.require_own(change.text, causes)
                name, assigned = change.text.rpartition(".")[2], self.reach.names
                is_replaced = name in assigned.set_attributes | assigned.set_globals
                is_harmless = self._is_given(change, name) or self._is_total(name)
                if change.name is None and not (is_replaced or is_harmless):
                    self._drawn[id(change.holder)] = change.text
        for name in sorted({x for f in self.reach.functions for x in f.__code__.co_freevars}):
            self.require_own(name, tracker.marks.on(CELLS, name))

    def require_unchanged_by(
        self, codes: Iterable[Code], reason: str, counts: Callable[[Change], bool] = bool
    ) -> None:
        """Require that the code, apart from the game's own, changes nothing that the game uses."""
        cells = {x for f in self._written.functions for x in f.__code__.co_freevars}
        for code in codes:
            pieces = self._run.lookup.run_by([code], but=filter(None, [self._function]))
            shared = cells & closure_variables_set_by(pieces)
            for name in sorted(shared):
                change = Change(CELLS, name, name, adds=True)
                if counts(change) and not self._is_excused(change, name):
                    self.refuse(name, Taint(f"{reason}, from line {first_line(code.node)}"))
            for change in filter(counts, possible_changes(pieces, pieces)):
                name = change.name or re.findall(r"\w*$", change.text.partition("[")[0])[0]
                if change.is_seen_by(self._written) and not self._is_excused(change, name):
                    self.refuse(change.text, Taint(f"{reason}, from line {first_line(code.node)}"))

    def note_changes_to_results(self, rest: Code) -> None:
        """Note what the rest of a turn may change in a result, which may be the game's own data."""
        for target, name, _ in changes_to_unknowns(self._run.lookup.run_by([rest])):
            if name is None or (name in self.reach.names.attributes and not self._is_total(name)):
                self._through_results[name] = ast.unparse(target) + f".{name}" * bool(name)

    def require_own_turns(self, turns: Iterable[PickedTurn]) -> None:
        """Require that the turns which were left out of these sweeps would have left nothing."""
        for turn in turns:
            self.require_unchanged_by([turn.plain], VARIED, partial(_lasts, turn.settled, True))
            self.require_unchanged_by([turn.rest], VARIED, partial(_lasts, turn.settled, False))

    def _is_excused(self, change: Change, name: str) -> bool:
        if self._is_given(change, name):
            return True
        self._needs_totals = True
        return self._is_total(name)

    def _is_given(self, change: Change, name: str) -> bool:
        """Tell whether it is to a variable that was given a value. An attribute never is."""
        is_global = change.name is not None and type(change.holder) is dict
        is_variable = is_global or (change.holder is not ANYTHING and "." not in change.text)
        return is_variable and name in self._run.pinned_names

    def _is_total(self, name: str) -> bool:
        """Tell whether it is a total of the game's, on which no trial depends."""
        is_attribute = name in self._written.names.attributes
        users = [x for x in self._nodes if is_attribute or name not in locals_of(x)]
        is_used = any(True for _ in totals.statements_using(name, users))
        return is_used and not self.reach.goes_by_name and totals.is_total(name, users)

    def _repeated(self, line: Line, undoing: Undoing | None) -> Repeated:
        reach = self.reach
        holders = [x for x in reach.spaces.values() if type(x[0]) is dict or x[0] in reach.classes]
        instances = [x for x in reach.objects if type(x).__dictoffset__ and not callable(x)]
        named, assigned = reach.names.attributes.keys(), reach.names.set_attributes
        modules = {id(holder) for holder, _ in holders if type(holder) is dict}
        holders += ((vars(x), vars(x).keys() & named | assigned) for x in instances)
        changing = set(filter(self._is_total, {x for _, names in holders for x in names}))
        or_given = changing | self._run.pinned_names
        spaces = [
            Namespace(holder, sorted(names & (or_given if id(holder) in modules else changing)))
            for holder, names in holders
        ]
        tallies = [x for space in spaces for x in space.read() if _is_data(x)]
        tallies = [x for x in tallies if not is_immutable(x) and id(x) not in reach.met_twice]
        for value in tallies:
            inner = value.values() if isinstance(value, dict) else value
            found = (
                (x for x in inner if type(x) in (list, dict)) if type(value) in (list, dict) else ()
            )
            tallies += (x for x in found if id(x) not in reach.met_twice)
        firsts = [(x, x.read()) for x in spaces if x.names]
        keepers: Any = {id(x): found for x in instances if (found := vars(x).keys() & changing)}
        return Repeated(
            line,
            firsts,
            set(map(id, tallies)),
            keepers,
            self._needs_totals,
            undoing,
            self._drawn,
            self._through_results,
        )

    def finish(self, trials: Line | None, values: Mapping[str, Any], spelling: str) -> NoReturn:
        """End the run with the game. `trials` is the line of the loop that plays it, if any."""
        run, line = self._run, line_of(self._call)
        self._require_no_twin_classes(values)
        self._require_as_forked()
        if isinstance(function := self._function, ast.FunctionDef):
            for name in sorted(settled_names(function.body) - locals_of(function)):
                if name in run.pinned_names:
                    raise InputError(
                        f"{self._name} sets `{name}` for itself, so a value cannot be given; "
                        "change it in the script, or make it an argument"
                    )
        run.make_plain(self.reach.functions)
        heap = heap_of(self._call, line, run.settings())
        undoing = run.history.changed_by(self._function)
        is_late = run.has_ended and trials
        for name in undoing.changes_to_constants(heap) if undoing and is_late else ():
            if name.strip("`") not in run.pinned_names:
                raise InputError(
                    f"{name} is changed after the script has played {self._name} many times; "
                    "give the value that you mean, as NAME=VALUE, or leave that change out"
                )
        if (
            undoing
            or self._drawn
            or self._through_results
            or (heap.can_change and (trials or self._was_played))
        ):
            heap.repeated = self._repeated(trials or line, undoing)
            leftovers.watch_totals(heap)
        heap.pinned = run.pinned_names
        words = {name: x for name, x in values.items() if type(x) is Word}
        heap.words = {name: x for name, x in words.items() if type(run.meaning(x)) is str}
        raise Stop(Loaded(self._call, heap, self._name, spelling))

    def _require_as_forked(self) -> None:
        """Require that the game's globals are those that any worker processes were started with."""
        shared = vars(self._run.main)
        names = self.reach.spaces.get(id(shared), (None, set[str]()))[1] - self._run.pinned_names
        for forked in self._run.forks.values():
            for name in sorted(x for x in names if forked.get(x) is not shared.get(x)):
                raise InputError(
                    f"`{name}` is set after the pool of workers is made, so they may not see that; "
                    "set it before, or pass it as an argument"
                )

    def _require_no_twin_classes(self, values: Mapping[str, Any]) -> None:
        """A value of the caller's may be of a class that the script has made afresh for itself."""
        modules = self._run.modules
        again = modules.hidden.keys() & modules.loaded.keys() - {"__main__"}
        for cls in self._reach_of(values.values()).classes:
            if cls.__module__ in again:
                raise InputError(
                    f"an argument holds a {cls.__name__}, but the script gets its own copy of the "
                    f"module {cls.__module__}; import the function, and give that to Game"
                )


def _lasts(settled: set[str], is_made_each_turn: bool, change: Change) -> bool:
    return change.text not in settled and (change.adds or not is_made_each_turn)


def _is_data(value: Any) -> bool:
    return not callable(value) and (is_immutable(value) or not is_fixed(value))
