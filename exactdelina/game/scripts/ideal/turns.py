"""`Turn`: one turn of a loop as a function, whose result has what it adds to each total."""

import ast
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from types import FunctionType
from typing import Any

from exactdelina.game.builder import long_run
from exactdelina.game.builder.builder import heap_of
from exactdelina.game.builder.callees import Call
from exactdelina.game.frontend import generated, syntax
from exactdelina.game.runtime.heap.constants import Constants, is_immutable
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.runtime.heap.names import Names, names_of
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.scripts import calls
from exactdelina.game.scripts.changes import mutations
from exactdelina.game.scripts.execution import Execution
from exactdelina.game.scripts.flow import exposed_names, header_of
from exactdelina.game.scripts.ideal import laws, places
from exactdelina.game.scripts.ideal.bookkeeping import Bookkeeping, NeededError
from exactdelina.game.scripts.ideal.numbers import Ideal
from exactdelina.game.scripts.ideal.places import Place, holder_text
from exactdelina.game.scripts.ideal.repetitions import ITEM, Repetition
from exactdelina.game.scripts.ideal.shared_totals import SharedTotal, shared_totals
from exactdelina.game.scripts.ideal.totals import Total
from exactdelina.game.scripts.ideal.unknown import Unknown, stop
from exactdelina.game.scripts.ideal.updates import updates_in
from exactdelina.game.scripts.lookup import block

_FIRST_SHARED = 1000  # in the numbers of the totals' variables
KEPT = "_kept"  # the list of a comprehension's items


class Turn:
    """It raises `NeededError` if the trial uses the loop's index, unless that `hides_index`.

    `carried` are the variables that a turn may read before it assigns them. `inputs` are the
    function's variables that it only reads.
    """

    def __init__(self, run: Execution, loop: Repetition, hides_index: bool) -> None:
        self._run, self.loop, self._code = run, loop, loop.code
        self.line = loop.loop.source.line(loop.loop.node)
        self._declared, self._shared = set[str](), list[SharedTotal]()
        self._hidden: dict[str, Any] = {}
        banned = set[str]()
        while True:
            indices = loop.indices - self._hidden.keys()
            try:
                self.books = Bookkeeping(
                    loop.body, self._code, run.lookup, indices, loop.slots, banned
                )
                self._trial = self.books.trial
                if self._is_apart_from_its_callees():
                    break
            except NeededError as error:
                (text,) = error.args
                if text in indices and hides_index:
                    self._hidden[text] = Unknown(f"the trials differ by their index, `{text}`")
                elif text in indices or text in banned or text in (x.name for x in loop.slots):
                    raise
                banned.add(text)
        definitions = [self._definition([], {})]
        definitions += (x.node for f in self._running for x in run.lookup.definitions(f, 0))
        self._shared = shared_totals(definitions, self.reach, self._code, _FIRST_SHARED)
        self._declared |= {x.name for x in self._shared if isinstance(x.place.node, ast.Name)}

    @property
    def totals(self) -> list[Total]:
        return [*self.books.totals, *self._shared]

    @property
    def parts(self) -> dict[str, str]:
        """Give the variables that it returns, by their names."""
        return {name: x for total in self.totals for name, x in total.parts().items()}

    @property
    def written(self) -> set[str]:
        return syntax.writes_in(self.books.trial) & syntax.writes_in(self.loop.body)

    @property
    def carried(self) -> set[str]:
        own = {x.amount for x in self.loop.slots}
        return self.written & exposed_names(self.books.trial) - self._declared - own

    @property
    def seems_to_carry(self) -> bool:
        """Tell whether a variable is read above all its assignments, or a `try` could hide that."""
        trial = self.books.trial
        if self.carried and any(isinstance(x, ast.Try) for y in trial for x in ast.walk(y)):
            return True
        seen = set[str]()
        for statement in trial:
            if {
                x.id for head in header_of(statement) for x in syntax.reads(head)
            } & self.carried - seen:
                return True
            seen |= syntax.writes(statement)
        return False

    @property
    def inputs(self) -> dict[str, Any]:
        read = {x.id for statement in self.books.trial for x in syntax.reads(statement)}
        found = (places.variable(x, self._code) for x in sorted(read - self.written))
        own = {x.key: x.value for x in found if x.holder is None and x.value is not UNBOUND}
        return {k: x for k, x in own.items() if k not in self._hidden}

    def _is_apart_from_its_callees(self) -> bool:
        """Tell whether the turn's variables are its own. If its callees share some, declare those.

        Any of the bookkeeping that the trial can reach under another name is needed.
        """
        function = self.function([], {})
        self.reach = reach = Reach([function], Constants(), self.line, is_strict=False)
        self._callees = [x for x in reach.functions if x is not function]
        self.names = names = Names.empty()  # in all but `__init__`, which sets those of new objects
        self._running = _may_run(reach)
        for callee in (x for x in self._running if x.__name__ != "__init__"):
            names.add(names_of(callee.__code__))
        if "__init__" in names.attributes | names_of(function.__code__).attributes:  # as a reset
            for callee in self._running:
                names.add(names_of(callee.__code__))
        theirs = self._names_of_callees()
        for place in *(x.place for x in self.books.totals), *self.books.lost.values():
            if self._is_reached(place, theirs):
                raise NeededError(self.books.origins[holder_text(place.node)])
        for name in sorted(self.loop.indices & theirs):
            raise NeededError(name)
        own = {x for x in self.written & theirs if places.variable(x, self._code).holder is None}
        for name in sorted(own | self.inputs.keys() & reach.names.set_cells & theirs):
            stop(f"`{name}` is shared with an inner function, and changes; pass it as an argument")
        is_apart = self.written & theirs <= self._declared
        self._declared |= self.written & theirs
        return is_apart

    def _names_of_callees(self) -> set[str]:
        """Give the variables of the loop's scope that other functions may use."""
        code, found = self._code, set[str]()
        for callee in self._callees:
            if callee.__globals__ is code.shared:
                used = names_of(callee.__code__).globals
                found.update(x for x in used if places.variable(x, code).holder is not None)
                found.update(x for x in callee.__code__.co_freevars if x in code.names)
        return found

    def _is_reached(self, place: Place, theirs: Collection[str]) -> bool:
        reach, spine = self.reach, list(ast.walk(place.node))
        is_plain = is_immutable(place.value) or isinstance(place.value, Ideal | Unknown)
        if not is_plain and id(place.value) in reach.labels:
            return True
        if isinstance(place.node, ast.Name):
            return place.key in theirs
        is_moved = any(getattr(x, "attr", "") in self.names.set_attributes for x in spine)
        is_moved |= any(getattr(x, "id", "") in self.names.set_globals for x in spine)
        if isinstance(place.node, ast.Subscript) or id(place.holder) not in reach.labels:
            return id(place.holder) in reach.labels or (is_moved and len(spine) > 4)
        return is_moved or reach.goes_by_name or place.key in self.names.attributes

    def compared_shares(self) -> list[Ideal]:
        """Give the ideal numbers of earlier trials that it compares with something."""
        nodes = (x for statement in self.books.trial for x in ast.walk(statement))
        sides = (
            x for test in nodes if type(test) is ast.Compare for x in (test.left, *test.comparators)
        )
        return [x for x in map(self._code.without(self.written).value, sides) if type(x) is Ideal]

    def call_for_a_count(self) -> ast.Call | None:
        """Give the call that makes all of a turn's draws, if it seems to return an endless count.

        Solved by itself, that count is a reward, and the rest of the turn is a map of it.
        """
        trial, lookup = self.books.trial, self._run.lookup
        code = self._code.at(block(trial)).without(self.written)
        if self._shared or self._declared or len(found := lookup.drawing_calls(code)) != 1:
            return None
        earlier, (call,) = calls.before(found[0], trial), found
        parts = [x for statement in earlier or () for x in ast.walk(statement)]
        if earlier is None or any(isinstance(x, ast.Call | ast.Continue | ast.Try) for x in parts):
            return None
        is_apart = {x.id for x in syntax.reads(call)}.isdisjoint(syntax.writes_in(trial))
        is_apart &= not mutations(block(earlier)) and len(self.parts) > 0
        pieces = lookup.definitions(code.value(call.func), 0)
        return call if is_apart and any(_returns_a_count(x.node) for x in pieces) else None

    def _body(self, is_last: bool) -> list[ast.stmt]:
        parts = self.parts
        entries = ", ".join(f"{name!r}: {variable}" for name, variable in parts.items())
        result = next(iter(parts.values())) if len(parts) == 1 else f"{{{entries}}}"
        ending = [x for total in self.totals for x in total.closing()]
        ending.append(f"return {result}" if is_last else "continue")

        def ended(node: ast.AST) -> Any:
            if isinstance(node, ast.For | ast.While):
                made = syntax.copied(node)
                made.orelse = syntax.copied(block(node.orelse), ended).body
                return made
            return list(map(generated.line, ending)) if isinstance(node, ast.Continue) else None

        opening = [generated.line(x) for total in self.totals for x in total.opening()]
        return [*opening, *syntax.copied(block([*self._trial, ast.Continue()]), ended).body]

    def _definition(self, first: list[str], state: dict[str, Any] | None, item: str = "") -> Any:
        """With `state`, it is a long-run game that starts from those values."""
        head = [f"global {', '.join(sorted(self._declared))}"] * bool(self._declared)
        earlier, last = ([*map(generated.line, first), *self._body(x)] for x in (False, True))
        if state:
            head += (f"{name} = _first_{name}" for name in state if name)
            last = long_run.repeated(earlier, last)
        return generated.definition_of("_trial", item, [*map(generated.line, head), *last])

    def function(
        self,
        first: list[str],
        state: dict[str, Any],
        item: str = "",
        is_bare: bool = False,
        **more: Any,
    ) -> Any:
        free = {k: _exact(x) for k, x in self.inputs.items()} | self._hidden | more
        free |= {f"_first_{name}": x for name, x in state.items() if name}
        free |= {k: x for total in self._shared for k, x in total.names.items()}
        free |= long_run.TOSS if state else {}
        definition = self._definition(first, state, item)
        definition.body = self._trial if is_bare else definition.body
        return generated.function_from(definition, self._code.shared, free, self.line)

    def as_map(self, call: ast.Call | None = None) -> tuple[FunctionType, Heap]:
        """Give the function of a sample's item, or else of a call's result, with its heap."""
        changes = {call: syntax.expression(ITEM, call)} if call else {}
        self._trial = syntax.copied(block(self.books.trial), changes.get).body
        function, self._trial = self.function([], {}, ITEM), self.books.trial
        return function, self._heap(function)

    def as_call(self, call: ast.Call) -> tuple[Call, Heap]:
        """Give the game of one of its calls."""
        self._trial = syntax.statements("return X", call, X=call)
        function, self._trial = self.function([], {}, is_bare=True), self.books.trial
        return Call(function, (), ()), self._heap(function)

    def as_game(self, is_long_run: bool) -> tuple[Call, Heap]:
        found = (places.variable(name, self._code) for name in sorted(self.carried))
        state = {"": None} | {x.key: x.value for x in found if x.value is not UNBOUND}
        sample = self.loop.sample
        first, more = (
            ([f"{ITEM} = {laws.DRAW}"], sample.law.names_for_a_draw()) if sample else ([], {})
        )
        function = self.function(first, state if is_long_run else {}, **more)
        return Call(function, (), ()), self._heap(function)

    def _heap(self, function: FunctionType) -> Heap:
        with self._as_between_turns(), self._run.plain_code(self._callees) as setting:
            heap = heap_of(Call(function, (), ()), self.line, [*self._run.settings(), setting])
        for total in self._shared:
            if total.resting is None and id(total.place.value) in heap.reach.labels:
                stop(f"the trials use `{total.name}` under another name too")
        return heap

    @contextmanager
    def _as_between_turns(self) -> Iterator[None]:
        """Empty the shared totals, and make each ideal global exact, for the length of a block."""
        shared = self._code.shared
        used = (
            places.variable(x, self._code) for x in self.reach.spaces.get(id(shared), (0, ()))[1]
        )
        changes = [(x, _exact(x.value)) for x in used if type(x.value) is Ideal and x.holder]
        with ExitStack() as stack:
            for place, value in *changes, *((x.place, x.resting) for x in self._shared):
                place.store(value, {})
                stack.callback(place.store, place.value, {})
            yield

    def laws_of(self, law: laws.Law, variables: Sequence[str]) -> laws.Law:
        """Give the law of a tuple of its variables, from that of its result."""
        names = {variable: name for name, variable in self.parts.items()}
        if len(names) == 1:
            return law.map(lambda result: (result,))
        return law.map(lambda result: tuple(result[names[x]] for x in variables))


def _may_run(reach: Reach) -> list[FunctionType]:
    """Give the functions that a turn can reach, but for the properties that none of them names."""
    getters = {
        id(x.fget): k for cls in reach.classes for k, x in vars(cls).items() if type(x) is property
    }
    found = [x for x in reach.functions if id(x) not in getters or reach.goes_by_name]
    for function in found:
        named = names_of(function.__code__).attributes
        found += (x for x in reach.functions if getters.get(id(x)) in named and x not in found)
    return found


def _returns_a_count(function: ast.AST) -> bool:
    loops = (x for x in ast.walk(function) if isinstance(x, ast.While))
    counts = {
        ast.unparse(x.target) for loop in loops for _, x in updates_in(loop.body) if x.kind == "add"
    }
    ends = [x.value for x in ast.walk(function) if isinstance(x, ast.Return) and x.value]
    return any(ast.unparse(x) in counts for end in ends for x in getattr(end, "elts", [end]))


def _exact(value: Any) -> Any:
    return (
        (value.value.exact if value.value.exact is not None else value)
        if type(value) is Ideal
        else value
    )
