"""`StateSpace`: a game that is set up to run, from its root call."""

import inspect
from collections.abc import Callable, Collection, Sequence
from types import FunctionType

from exactdelina.base.layout import words
from exactdelina.chains.exploring import Explorer
from exactdelina.chains.model import RewardStructure
from exactdelina.game.builder import callees
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.generator import Generators
from exactdelina.game.builder.leftovers import Leftovers
from exactdelina.game.builder.overflow import Overflow
from exactdelina.game.builder.program import ControlFlowGraph, Program
from exactdelina.game.builder.runs import Workspace
from exactdelina.game.builder.starts import Starts
from exactdelina.game.builder.states import States
from exactdelina.game.frontend.scope import Scope, WholeProgram
from exactdelina.game.runtime import support
from exactdelina.game.runtime.assumptions import Assumptions, IsReward, Reduction
from exactdelina.game.runtime.context import Deoptimisation, ExecutionContext, Refusal, following
from exactdelina.game.runtime.heap import sets
from exactdelina.game.runtime.heap.roots import Heap

# Compiled code may treat what is not exactly a list in another way, without raising.
_TESTS_FOR_LISTS = words("json _json pickle _pickle marshal csv _csv pprint reprlib")


class StateSpace:
    """A state space is made and used inside the game's heap, with draws intercepted."""

    def __init__(
        self,
        heap: Heap,
        call: Call,
        context: ExecutionContext,
        assumptions: Assumptions,
        must_stop: Callable[[], bool],
    ) -> None:
        heap.constants.keeps_set_order = not assumptions.holds(Reduction.UNORDERED_SETS)
        survey, context.has_deck, context.is_heap_changed = (
            WholeProgram(heap.reach),
            False,
            heap.changed,
        )
        context.keeps_identity = heap.constants.keeps_identity
        if not heap.reach.homes.isdisjoint(_TESTS_FOR_LISTS):
            assumptions.drop(Reduction.LAZY_SHUFFLES)
        if any(type(x) is set and len(x) > 1 for x in heap.reach.objects):
            with following(context):
                for value in heap.reach.objects if heap.constants.sets_show_order() else ():
                    sets.note_order_of(value if type(value) is set else ())
        for cached, line in heap.reach.caches:
            if survey.may_draw(cached.__wrapped__):
                raise Refusal("a cache remembers this function's draws; leave the cache out", line)
        self.program = program = Program(survey, context, assumptions)
        states = States(heap, program.locations, context)
        checks = Overflow(survey), Leftovers(heap)
        self.workspace = Workspace(heap, program, states, context, {}, set(), set(), *checks)
        self.generators = Generators(self.workspace, must_stop)
        self.summaries = self.generators.summaries
        self.start(call)

    def start(self, call: Call) -> None:
        """Begin a new chain. The helpers that have been solved stay so."""
        call, self.graph = _root(Call(*self.workspace.heap.made_ideal(call)), self.program)
        self.generator = self.generators.of_game((call, self.graph))
        self.explorer = Explorer(self.generator)
        self.is_whole = False  # every state has been found and checked
        self.has_many_starts = False
        self.why_unproved = ""  # no argument covers the states far out

    def start_all(self, calls: Sequence[Call], varied: Collection[str]) -> None:
        """Begin one chain with a start for each call. They differ only in those plain keywords."""
        ideal = [Call(*self.workspace.heap.made_ideal(call)) for call in calls]
        self.graph = _root(ideal[0], self.program, varied)[1]
        self.generator = self.generators.of_game((ideal[0], self.graph))
        starts = Starts(self.generator, list(map(callees.unwrapped, ideal)), self.graph)
        self.explorer, self.is_whole = Explorer(starts), False
        self.has_many_starts = True

    def check_script(self) -> None:
        """Refuse a script's game whose runs so far show that it is not what the user meant."""
        with following(self.workspace.context):
            self.workspace.leftovers.check(self.generator, self.explorer.is_closed)
        words, errors = self.workspace.heap.words, self.workspace.messages
        if not words or not errors:
            return
        explorer = self.explorer
        returns = any(explorer.states[node].kind == "result" for node in explorer.absorbing)
        for terminal, message in errors.items():
            if terminal.detail[0] in ("TypeError", "AttributeError") or (
                explorer.is_closed and not returns
            ):
                name, word = next(iter(words.items()))
                raise Refusal(
                    f"{name}={word} passes the text {str(word)!r}, and the game then raises "
                    f"{terminal.detail[0]} ({message}); give a number, a Python literal, or the "
                    "name of a global of the script",
                    terminal.detail[1],
                )

    def check_rewards(self, structures: Callable[[], set[RewardStructure]]) -> None:
        """Start again if a part of the result to which a chain adds has not been an integer."""
        if self.workspace.spoiled:
            for structure in self.workspace.spoiled & (structures() | self.workspace.added):
                raise Deoptimisation(IsReward(structure))

    def check_after_growing(self, explorer: Explorer) -> None:
        """Check the game's own chain, or one built on it, as far as it has been explored."""
        self.check_rewards(explorer.structures)
        self.check_script()
        self.is_whole |= explorer is self.explorer and explorer.is_closed

    @property
    def may_repeat(self) -> bool:
        """Tell whether the code that has run has a recursion, or a loop with no last turn."""
        is_recursive = self.summaries.is_recursive or self.workspace.overflow.recursive
        return bool(is_recursive) or self.program.has_endless_loop


def _root(
    call: Call, program: Program, varied: Collection[str] = ()
) -> tuple[Call, ControlFlowGraph | None]:
    """Give the root's call and its graph.

    The root's arguments are the same in every state, unless it rebinds them.
    """
    inner, survey = callees.unwrapped(call), program.survey
    function = inner.callee
    if type(function) is not FunctionType or (scope := survey.scope(function)) is None:
        name = getattr(function, "__name__", "the function")
        program.replayed[name] = "its source cannot be read; put it in a file"
        return call, None
    if function is not support.construct:
        signature = inspect.signature(function, follow_wrapped=False)
        bound = signature.bind(*inner.args, **dict(inner.options))
        bound.apply_defaults()
        constants = {
            name: value
            for name, value in bound.arguments.items()
            if signature.parameters[name].kind != inspect.Parameter.VAR_KEYWORD
            and name not in varied
            and not (survey.shuffles and type(value) is list)
        }
        scope = Scope(survey, function, scope.tree, True, constants)
    graph = program.graph(scope)
    return (inner, graph) if graph else (call, None)
