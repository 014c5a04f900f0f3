"""What a call comes to, once methods, partials and classes are seen through."""

import functools
import random
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from exactdelina.base.errors import ExactDelinaError
from exactdelina.dice.distribution import Distribution
from exactdelina.game.builder.program import ControlFlowGraph, Program
from exactdelina.game.frontend.hoisting import Outlined
from exactdelina.game.runtime import support
from exactdelina.game.runtime.context import MAX_OPTIONS
from exactdelina.game.runtime.draws import explosions, patches, pools
from exactdelina.game.runtime.draws.cards import Pending
from exactdelina.game.runtime.draws.choices import Turn, options_of, turn_of
from exactdelina.game.runtime.draws.rolls import read_in_play, roll
from exactdelina.game.runtime.draws.turns import Turns
from exactdelina.game.runtime.heap.constants import is_immutable
from exactdelina.game.runtime.origins import Line, current_line
from exactdelina.game.runtime.symbolic import dice_loops
from exactdelina.game.runtime.symbolic.pools import FarText

Options = tuple[tuple[str, Any], ...]
_COLLECTIONS = list, tuple, range, str, set, frozenset, dict


class Call(NamedTuple):
    callee: Any
    args: tuple[Any, ...]
    options: Options

    def with_options(self, values: dict[str, Any]) -> "Call":
        return self._replace(options=tuple((dict(self.options) | values).items()))

    @property
    def framing(self) -> tuple[Any, ...]:
        return self.args, self.options, *self.options

    def made(self) -> Any:
        return self.callee(*self.args, **dict(self.options))


def unwrapped(call: Call) -> Call:
    callee, args, options = call
    if type(callee) in (FunctionType, Outlined) or patches.draw_name(callee):
        return call
    if type(callee) is MethodType:
        return unwrapped(Call(callee.__func__, (callee.__self__, *args), options))
    if type(callee) is functools.partial:
        merged = tuple((callee.keywords | dict(options)).items())
        return unwrapped(Call(callee.func, (*callee.args, *args), merged))
    method = next(
        (vars(x)["__call__"] for x in type(callee).__mro__ if "__call__" in vars(x)), None
    )
    if type(method) is FunctionType:
        return Call(method, (callee, *args), options)
    makers = [getattr(callee, name, None) for name in ("__new__", "__init__")]
    if isinstance(callee, type) and makers[0] is object.__new__ and type(makers[1]) is FunctionType:
        return Call(support.construct, (callee, *args), options)
    return call


def line_of(call: Call) -> Line:
    """Give the first line of the function that is called, or else the user's line now."""
    code = getattr(unwrapped(call).callee, "__code__", None)
    found = Line(code.co_filename, code.co_firstlineno) if code else current_line(None)
    return found or Line("the game", 1)


def prepared(call: Call, program: Program) -> tuple[Call, ControlFlowGraph | None]:
    """Give the unwrapped call, with the callee's steps if it has any and may draw."""
    if type(call.callee) is Outlined:
        return call, program.graph(call.callee)
    inner, survey = unwrapped(call), program.survey
    subject = inner.args[0] if inner.callee is support.construct else inner.callee
    if type(inner.callee) is not FunctionType or not survey.may_draw(subject):
        return inner, None
    scope = survey.scope(inner.callee)
    graph = scope and program.graph(scope)
    if not graph or graph.bound(*inner) is None:
        return inner, None
    args = list(inner.args)
    for place, (arg, ceiling) in enumerate(zip(args, graph.ceilings, strict=False)):
        if ceiling is not None and type(arg) is int:
            args[place] = min(arg, ceiling)
    return inner._replace(args=tuple(args)), graph


def called_at(frame: Sequence[Any], program: Program) -> tuple[Call, ControlFlowGraph | None]:
    """Give the call that a frame is about to make, as `prepared` does."""
    return prepared(spelled_out(Call(*program.locations[frame[0]].operands(frame, None))), program)


def spelled_out(call: Call) -> Call:
    if len(call.args) != 1 or call.options:
        return call
    if type(call.args[0]) is FarText and (call.callee is roll or call.callee is pools.pool):
        return Call(*dice_loops.as_loop(call.args[0], call.callee is pools.pool), ())
    if call.callee is roll:
        dice = call.args[0]
        dice = dice.notation if type(dice) is Distribution and dice.depth is None else dice
        with suppress(ExactDelinaError):  # `roll` raises it again
            if type(dice) is str and (terms := explosions.terms_of(dice)) and read_in_play(dice):
                return Call(explosions.added_up, (terms,), ())
    return call


def faces(call: Call) -> range | None:
    """Give the outcomes of a valid `randint` or `randrange`."""
    callee, args, options = call
    if (
        type(callee) is MethodType
        and type(callee.__self__) is random.Random
        and not options
        and all(type(x) is int for x in args)
        and 1 <= len(args) <= 2
    ):
        found = range(0)
        if callee.__func__ is random.Random.randrange:
            found = range(*args)
        elif callee.__func__ is random.Random.randint and len(args) == 2:
            found = range(args[0], args[1] + 1)
        return found if 0 < found.stop - found.start <= MAX_OPTIONS else None
    return None


def sampling(call: Call) -> tuple[Sequence[Any], int] | None:
    """Give the population and the size of a valid `sample` of distinct integers or strings."""
    if type(call.callee) is not MethodType or patches.draw_name(call.callee) != "sample":
        return None
    match *call.args, *(x if name == "k" else None for name, x in call.options):
        case list() | tuple() | range() as values, int(count):
            is_plain = type(values) in _COLLECTIONS and len(values) <= MAX_OPTIONS
            is_plain = is_plain and set(map(type, values)) in ({int}, {str})
            if is_plain and 0 <= count <= len(values) == len(set(values)):
                return values, count
    return None


def listing(call: Call, program: Program) -> pools.Listing | None:
    """Give the outcomes of a call that can list its own, if its arguments are valid."""
    listers: dict[Any, Any] = {pools.pool: pools.pools_of, pools.deal: pools.deals_of}
    if call.callee is Turns.turn:
        return program.turns.listing(call.args[1])
    if call.callee is Pending.draw:
        return call.args[0].values, call.args[0].weights
    # Any other deck may draw, or change, as it is read.
    kinds = set(map(type, (*call.args, *dict(call.options).values())))
    if type(call.callee) is FunctionType and kinds <= {int, str, list, tuple, dict, Counter}:
        with suppress(KeyError, TypeError, ExactDelinaError):
            return Call(listers[call.callee], *call[1:]).made()  # type: ignore[no-any-return]
    return None


def plain_choice(call: Call) -> tuple[list[Any], Turn] | None:
    """Give the options and the turn of a `choose`, if it is valid and all is plain data."""
    named = dict(call.options)
    is_plain = named.keys() <= {"player", "sees"} and all(map(is_immutable, named.values()))
    if len(call.args) == 1 and is_plain and type(call.args[0]) in _COLLECTIONS:
        with suppress(ExactDelinaError):
            options = options_of(call.args[0])
            return (options, turn_of(**named)) if all(map(is_immutable, options)) else None
    return None


def list_to_shuffle(call: Call) -> list[Any] | None:
    if (
        len(call.args) == 1
        and type(call.args[0]) is list
        and not call.options
        and patches.draw_name(call.callee) == "shuffle"
    ):
        return call.args[0]
    return None
