"""`Calls`: what each call of an ideal run is: a draw, a seed, a plot, or a use of results."""

import ast
from collections.abc import Callable, Sequence
from types import FunctionType, MethodType
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.guard import SCRIPT_MARK
from exactdelina.game.runtime.origins import Line, owner_of_module
from exactdelina.game.scripts import handfuls
from exactdelina.game.scripts.ideal.bookkeeping import CLOCKS
from exactdelina.game.scripts.ideal.functions import is_array, numpy_side
from exactdelina.game.scripts.ideal.laws import Origin
from exactdelina.game.scripts.ideal.samples import Sample, Size, Unzipped
from exactdelina.game.scripts.ideal.terms import Term
from exactdelina.game.scripts.ideal.unknown import Clock, Display, Unknown
from exactdelina.game.scripts.ideal.uses import REAL, Uses, is_from, is_ideal
from exactdelina.game.scripts.lookup import DRAWS, is_draw
from exactdelina.game.scripts.loops import SOME, names_trials
from exactdelina.game.scripts.modules import DISPLAYS
from exactdelina.game.scripts.sources import Source

_SEEDING = words("seed setstate set_state default_rng Random RandomState")


class Calls:
    """`on_draw` is told of each real draw. `drawn_at` is the first draw for all trials at once."""

    def __init__(self, uses: Uses, on_draw: Callable[[], None]) -> None:
        self.uses, self._on_draw = uses, on_draw
        self.drawn_at: Line | None = None
        self.has_results, self._seedings, self._origins = False, 0, 0

    def new_origin(self, line: Line | None = None, trials: Size = 0) -> Origin:
        self.has_results, self._origins = True, self._origins + 1
        self.drawn_at = self.drawn_at or line
        return Origin(self._origins, self._seedings, line, trials)

    def note_seed(self) -> None:
        self._seedings += 1

    def result(
        self,
        callee: Any,
        args: Sequence[Any],
        options: dict[str, Any],
        node: ast.Call,
        source: Source,
    ) -> Any:
        """Give the ideal result of a call, or REAL."""
        if isinstance(callee, Unknown | Display) or _is_own(callee):
            return REAL
        name = getattr(callee, "__name__", "")
        if any(callee is x for x in CLOCKS):
            return Clock()
        if name in _SEEDING and (args or options):
            self.note_seed()
            return callee() if any(isinstance(x, Clock) for x in args) else REAL
        if is_draw(callee) or (name in DRAWS and is_from(callee, "library")):
            return self._drawn(callee, args, options, node, source)
        if name != "partial" and any(map(is_draw, args)):
            self._on_draw()
        if str(getattr(callee, "__module__", "")).partition(".")[0] in DISPLAYS:
            return Display(name)
        if not self.has_results and not any(isinstance(x, Unknown) for x in args):
            return REAL
        if args and type(args[0]) is Unzipped:
            return iter(args[0])
        is_lazy = (callee is zip or callee is enumerate) and any(
            map(is_ideal, map(self.uses.seen, args))
        )
        if is_lazy and isinstance(source.parent.get(node), ast.Assign | ast.Return):
            return Unknown("an iterator over the results must be used where it is made")
        match name, source.parent.get(node):
            case "most_common", ast.Subscript(_, ast.Constant(int(place))) if not args:
                args = [place + 1]  # so that a tie there is noticed
        return self.uses.result(callee, args, options, node)

    def _drawn(
        self,
        callee: Any,
        args: Sequence[Any],
        options: dict[str, Any],
        node: ast.Call,
        source: Source,
    ) -> Any:
        given = [*map(self.uses.seen, args), *map(self.uses.seen, options.values())]
        is_shuffle = getattr(callee, "__name__", "") in ("shuffle", "permutation", "permuted")
        if any(isinstance(x, Unknown | Sample) or (is_shuffle and is_array(x)) for x in given):
            return self.uses.unfollowed(callee, given)
        is_numpys = type(getattr(callee, "__self__", None)).__module__.startswith("numpy")
        at, scope = source.line(node), source.scope_of(node)
        if is_numpys:
            draw = numpy_side().Draw(callee, args, options)
            long = [n for n, size in enumerate(draw.shape) if float(size) >= SOME]
            if any(map(is_array, given)) or handfuls.are_trials(node, scope, draw.shape):
                axis = _axis_of_trials(node, draw.shape, long)
                return draw.made(axis, self.new_origin(at, 0 if axis is None else draw.shape[axis]))
        elif patches.draw_name(callee) == "choices" and handfuls.are_trials(
            node, scope, [options.get("k", 1)]
        ):
            rest = {k: x for k, x in options.items() if k != "k"}
            fields = ", ".join(["{}"] * len(args) + [f"{k}={{}}" for k in rest])
            tables = [x and tuple(x) for x in (*args, *rest.values())]
            term = Term.of_draw(
                f"{{}}({fields})[0]", [callee, *tables], self.new_origin(at, options["k"])
            )
            return Sample(term, options["k"]).as_list()
        if any(map(is_array, given)):
            return self.uses.unfollowed(callee, given)
        self._on_draw()
        return REAL


def _is_own(callee: Any) -> bool:
    """Tell whether it is the script's code, whose own calls are followed in turn."""
    function = callee.__func__ if type(callee) is MethodType else callee
    if type(function) is FunctionType:
        return SCRIPT_MARK in function.__globals__
    cls = callee if isinstance(callee, type) else type(callee)
    return owner_of_module(cls.__module__) == "user"


def _axis_of_trials(call: ast.Call, shape: Sequence[Any], long: Sequence[int]) -> int | None:
    """Of several long axes, take one whose length is named as trials, or else the first."""
    lists = (x.elts for x in ast.walk(call) if isinstance(x, ast.Tuple | ast.List))
    sizes = [x for x in (call.args, *lists) if len(x) == len(shape)][-1:]
    named = [n for x in sizes for n in long if names_trials(x[n])]
    return [*named, *long, None][0]
