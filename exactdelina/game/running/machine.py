"""`Machine`: a game that is set up to run, from its root call."""

import inspect
from collections.abc import Callable, Collection, Sequence
from types import FunctionType

from exactdelina.base.layout import words
from exactdelina.chains.exploring import Explorer
from exactdelina.game.assumptions import Assumptions, IsReward, Reduction
from exactdelina.game.draws.trail import Lesson, Refusal, Trail, following
from exactdelina.game.running import callees
from exactdelina.game.running.callees import Call
from exactdelina.game.running.helpers import Helpers
from exactdelina.game.running.leftovers import Leftovers
from exactdelina.game.running.overflow import Overflow
from exactdelina.game.running.rules import Rules
from exactdelina.game.running.runs import Context
from exactdelina.game.running.starts import Starts
from exactdelina.game.running.states import START, Ending, States
from exactdelina.game.states.world import World
from exactdelina.game.steps import runtime
from exactdelina.game.steps.counters import Channel
from exactdelina.game.steps.routine import Graph, Program
from exactdelina.game.steps.scope import Scope, Survey

# Compiled code may treat what is not exactly a list in another way, without raising.
_TESTS_FOR_LISTS = words("json _json pickle _pickle marshal csv _csv pprint reprlib")


class Machine:
    """It must be made, and used, inside the world and with draws intercepted."""

    def __init__(
        self,
        world: World,
        call: Call,
        trail: Trail,
        assumptions: Assumptions,
        must_stop: Callable[[], bool],
    ) -> None:
        world.constants.keeps_set_order = not assumptions.holds(Reduction.UNORDERED_SETS)
        survey, trail.has_deck, trail.is_world_changed = Survey(world.reach), False, world.changed
        trail.keeps_identity = world.constants.keeps_identity
        if not world.reach.homes.isdisjoint(_TESTS_FOR_LISTS):
            assumptions.drop(Reduction.LAZY_SHUFFLES)
        for cached, line in world.reach.caches:
            if survey.may_draw(cached.__wrapped__):
                raise Refusal("a cache remembers this function's draws; leave the cache out", line)
        self.program = program = Program(survey, trail, assumptions)
        states = States(world, program.places)
        checks = Overflow(survey), Leftovers(world)
        self.context = Context(world, program, states, trail, {}, set(), set(), *checks)
        self.helpers = Helpers(self.context, must_stop)
        self.start(call)

    def start(self, call: Call) -> None:
        """Begin a new chain. The helpers that have been solved stay so."""
        self.helpers.at_light_states.clear()
        call, self.graph = _root(Call(*self.context.world.made_ideal(call)), self.program)
        self.rules = Rules(self.helpers, (call, self.graph))
        self.explorer = Explorer(self.rules, START, Ending)

    def start_all(self, calls: Sequence[Call], varied: Collection[str]) -> None:
        """Begin one chain with a start for each call. They differ only in those plain keywords."""
        self.helpers.at_light_states.clear()
        ideal = [Call(*self.context.world.made_ideal(call)) for call in calls]
        self.graph = _root(ideal[0], self.program, varied)[1]
        self.rules = Rules(self.helpers, (ideal[0], self.graph))
        starts = Starts(self.rules, list(map(callees.unwrapped, ideal)), self.graph)
        self.explorer = Explorer(starts, START, Ending)

    def check_script(self) -> None:
        """Refuse a script's game whose runs so far show that it is not what the user meant."""
        with following(self.context.trail):
            self.context.leftovers.check(self.rules, self.explorer.is_closed)
        words, errors = self.context.world.words, self.context.messages
        if not words or not errors:
            return
        explorer = self.explorer
        returns = any(explorer.states[node].kind == "result" for node in explorer.endings)
        for ending, message in errors.items():
            if ending.detail[0] in ("TypeError", "AttributeError") or (
                explorer.is_closed and not returns
            ):
                name, word = next(iter(words.items()))
                raise Refusal(
                    f"{name}={word} passes the text {str(word)!r}, and the game then raises "
                    f"{ending.detail[0]} ({message}); give a number, a Python literal, or the name "
                    "of a global of the script",
                    ending.detail[1],
                )

    def check_counters(self, channels: Callable[[], set[Channel]]) -> None:
        """`channels` gives those that a chain adds to."""
        if self.context.spoiled:
            for channel in self.context.spoiled & (channels() | self.context.added):
                raise Lesson(IsReward(channel))


def channels_of(explorer: Explorer) -> set[Channel]:
    """Those that its edges add to."""
    labels = {id(row): row for row in explorer.labels.values()}
    return {channel for row in labels.values() for label in row for channel, _ in label}


def _root(call: Call, program: Program, varied: Collection[str] = ()) -> tuple[Call, Graph | None]:
    """The root's arguments are the same in every state, unless it rebinds them."""
    inner, survey = callees.unwrapped(call), program.survey
    function = inner.callee
    if type(function) is not FunctionType or (scope := survey.scope(function)) is None:
        name = getattr(function, "__name__", "the function")
        program.replayed[name] = "its source cannot be read; put it in a file"
        return call, None
    if function is not runtime.construct:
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
