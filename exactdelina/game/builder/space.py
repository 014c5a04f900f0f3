"""`StateSpace`: a game that is set up to run, from its root call."""

import ast
import inspect
from collections.abc import Callable, Collection, Container, Sequence
from types import FunctionType

from exactdelina.base.layout import words
from exactdelina.chains.exploring import Explorer
from exactdelina.chains.model import RewardStructure
from exactdelina.game.analysis.facts.facts import Facts
from exactdelina.game.analysis.solving import analysed
from exactdelina.game.builder import callees
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.generator import Generators
from exactdelina.game.builder.leftovers import Leftovers
from exactdelina.game.builder.long_run import LongRunGenerator
from exactdelina.game.builder.overflow import Overflow
from exactdelina.game.builder.program import ControlFlowGraph, Program
from exactdelina.game.builder.runs import MustInlineError, Workspace
from exactdelina.game.builder.starts import Starts
from exactdelina.game.builder.states import States
from exactdelina.game.frontend.scope import Scope, WholeProgram
from exactdelina.game.frontend.syntax import Scoped
from exactdelina.game.reductions import guards, unguarded_sets
from exactdelina.game.runtime import support
from exactdelina.game.runtime.alike import is_written
from exactdelina.game.runtime.assumptions import Assumptions, IsReward, Premise, Reduction
from exactdelina.game.runtime.context import Deoptimisation, ExecutionContext, Refusal, following
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.origins import Line, owner

# Compiled code may treat what is not exactly a list in another way, without raising.
_TESTS_FOR_LISTS = words("json _json pickle _pickle marshal csv _csv pprint reprlib")


class StateSpace:
    """A state space is made and used inside the game's heap, with draws intercepted."""

    _facts: Facts | None
    _has_symmetry = False

    def __init__(
        self,
        heap: Heap,
        call: Call,
        context: ExecutionContext,
        assumptions: Assumptions,
        must_stop: Callable[[], bool],
        long_run: Line | None,
    ) -> None:
        """If the call is a long-run game, `long_run` is the line that a message is to name."""
        self._heap, self._context, self._long_run = heap, context, long_run
        self._assumptions, self._must_stop = assumptions, must_stop
        context.has_deck, context.is_heap_changed = False, heap.changed
        context.keeps_identity = heap.constants.keeps_identity
        if not heap.reach.homes.isdisjoint(_TESTS_FOR_LISTS):
            assumptions.drop(Reduction.LAZY_LISTS)
        self._set_up()
        self.start(call)

    def _set_up(self) -> None:
        """Begin with no code and no summaries."""
        heap, context = self._heap, self._context
        survey = WholeProgram(heap.reach)
        for cached, line in heap.reach.caches:
            if survey.may_draw(cached.__wrapped__):
                raise Refusal("a cache remembers this function's draws; leave the cache out", line)
        self.program = program = Program(survey, context, self._assumptions)
        states = States(heap, program.locations, context)
        checks = Overflow(survey), Leftovers(heap)
        self.workspace = Workspace(heap, program, states, context, {}, set(), set(), *checks)
        self.generators = Generators(self.workspace, self._must_stop)
        self.summaries, self._facts = self.generators.summaries, None

    def start(self, call: Call) -> None:
        """Begin a new chain. The helpers that have been solved stay so, where that is right."""
        call, self.graph = self._root([Call(*self._heap.made_ideal(call))], ())
        root = call, self.graph
        self.generator = (
            LongRunGenerator(self.generators, root, self._long_run, self._must_stop)
            if self._long_run
            else self.generators.of_game(root)
        )
        self.explorer = Explorer(self.generator)
        self.is_whole = False  # every state has been found and checked
        self.has_many_starts = bool(self._long_run)
        self.why_unproved = ""  # no argument covers the states far out

    def start_all(self, calls: Sequence[Call], varied: Collection[str]) -> None:
        """Begin one chain with a start for each call. They differ only in those plain keywords."""
        if self._has_symmetry and len(calls) > 1:  # which may hold only for each call by itself
            raise MustInlineError
        ideal = [Call(*self._heap.made_ideal(call)) for call in calls]
        self.graph = self._root(ideal, varied)[1]
        self.generator = self.generators.of_game((ideal[0], self.graph))
        starts = Starts(self.generator, list(map(callees.unwrapped, ideal)), self.graph)
        self.explorer, self.is_whole = Explorer(starts), False
        self.has_many_starts = True

    def _root(
        self, calls: Sequence[Call], varied: Collection[str]
    ) -> tuple[Call, ControlFlowGraph | None]:
        """Analyse the game for these calls, and give the first with its graph."""
        self._context.substitution.use({})
        inner = [callees.unwrapped(call) for call in calls]
        function, scope = inner[0].callee, _scope(inner[0], self.program, varied)
        starts = [(call.args, dict(call.options)) for call in inner]
        may_commute = self._assumptions.holds(Premise.NOTHING_RAISES)
        root, survey = (function, scope, starts), self.program.survey
        keeps_values = self.program.keeps_values
        facts = Facts(analysed(self._heap, survey, root, may_commute, keeps_values), keeps_values)
        if self._facts and not self._may_reuse(self._facts, facts, scope):
            self._set_up()
            return self._root(calls, varied)
        self._facts = self.program.facts = facts
        self.program.root = scope
        self._has_symmetry |= facts.has_symmetry
        self._context.may_hide_an_error = facts.may_hide_an_error
        survey.step_through(facts.stepped_lines())
        self._guard(facts, inner[0])
        graph = scope and self.program.graph(scope)
        return (inner[0], graph) if graph else (calls[0], None)

    def _may_reuse(self, old: Facts, new: Facts, root: Scope | None) -> bool:
        """Tell whether the helpers, as they were lowered and solved, are right for a new start."""
        lines: Container[int] = ()
        if root and id(root.function) not in self._heap.reach.met_twice:
            has_inner = any(isinstance(x, Scoped) for x in list(ast.walk(root.tree))[1:])
            lines = () if has_inner else range(root.tree.lineno, (root.tree.end_lineno or 0) + 1)
        file = root and root.code.co_filename
        return (
            old.stepped_lines() == new.stepped_lines()
            and old.guarded_lines == new.guarded_lines
            and new.agrees_with(old, lambda at: at[0] != file or at[1] not in lines)
        )

    def _guard(self, facts: Facts, call: Call) -> None:
        """Keep the order of sets where it may be seen, and guard what no state can keep."""
        constants = self._heap.constants
        is_on = self._assumptions.holds(Reduction.UNORDERED_SETS)
        constants.keeps_set_order |= facts.shows_order_of_sets or not is_on
        reach, survey = self._heap.reach, self.program.survey
        own = [
            x
            for x in reach.functions
            if owner(x.__code__.co_filename) == "user"
            and (is_written(x) or not x.__name__.startswith("__"))  # as `dataclass` makes them
        ]
        unread = [x for x in own if facts.has_given_up or not _is_analysed(survey.scope(x))]
        unguarded_sets.require_none_in(unread, reach, [*call.args, *dict(call.options).values()])
        self._context.printing = facts.printing
        codes = {x: guards.in_own_code(x, survey.scope(x), facts) for x in own}
        self._context.substitution.use({x: code for x, code in codes.items() if code})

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


def _is_analysed(scope: Scope | None) -> bool:
    """The analysis does not go into a class that a function defines."""
    return bool(scope and not any(isinstance(x, ast.ClassDef) for x in ast.walk(scope.tree)))


def _scope(call: Call, program: Program, varied: Collection[str]) -> Scope | None:
    """Give the scope for the root's call.

    The root's arguments are the same in every state, unless it rebinds them.
    """
    function, survey = call.callee, program.survey
    if type(function) is not FunctionType or not (tree := survey.definition(function)):
        name = getattr(function, "__name__", "the function")
        program.replayed[name] = "its source cannot be read; put it in a file"
        return None
    if function is support.construct:
        return survey.scope(function)
    signature = inspect.signature(function, follow_wrapped=False)
    bound = signature.bind(*call.args, **dict(call.options))
    bound.apply_defaults()
    constants = {
        name: value
        for name, value in bound.arguments.items()
        if signature.parameters[name].kind != inspect.Parameter.VAR_KEYWORD
        and name not in varied
        and not (survey.shuffles and type(value) is list)
    }
    return Scope(survey, function, tree, True, constants)
