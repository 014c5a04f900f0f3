"""What a script is in the middle of as a loop begins, and what it has still to run."""

import ast
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from types import FrameType
from typing import NamedTuple

from exactdelina.base.layout import words
from exactdelina.game.frontend import syntax
from exactdelina.game.scripts.calls import turn_of
from exactdelina.game.scripts.execution import Execution
from exactdelina.game.scripts.flow import settled_names
from exactdelina.game.scripts.lookup import Code, block, in_frame, parts_of
from exactdelina.game.scripts.loops import Loop, is_loop, loop_at
from exactdelina.game.scripts.sources import is_call_of, last_name, locals_of

_LAZY, _EAGER = ast.GeneratorExp | ast.Call, ast.ListComp | ast.SetComp | ast.DictComp
_TAKERS = words(
    "sum fsum mean fmean median list tuple set sorted min max any all Counter fromiter "
    "extend update"
)


class PickedTurn(NamedTuple):
    """One turn of a sweep is run without those before it. That is sound only if they leave nothing.

    `plain` are the simple statements on the way to the place, and `rest` is all else in the loop.
    The names in `settled` are sure to be assigned afresh on that way.
    """

    plain: Code
    rest: Code
    settled: set[str]


def picked_turn(at: Code, loop: Loop) -> PickedTurn:
    way = [at.node, *at.source.ancestors(at.node)]
    earlier = [
        statement
        for inner, outer in reversed(list(pairwise(way[: way.index(loop.node) + 1])))
        for body in vars(outer).values()
        if isinstance(body, list) and inner in body and isinstance(inner, ast.stmt)
        for statement in body[: body.index(inner)]
    ]
    plain = [x for x in earlier if not hasattr(x, "body")]
    rest = syntax.copied(loop.node, lambda x: ast.Pass() if x in plain else None)
    settled = settled_names(earlier) | loop.all_indices
    return PickedTurn(at.at(block(plain)).without(settled), at.at(rest).without(settled), settled)


class Course:
    """A course is how far a script has got.

    `places` has the node that each of the script's frames is at, from the inside out.
    """

    def __init__(
        self, run: Execution, stack: Sequence[tuple[FrameType, int]], first: ast.AST | None
    ) -> None:
        self.run, self._lookup, self.frames = run, run.lookup, [x for x, _ in stack]
        self.places: list[Code] = []
        for frame, offset in stack:
            source = run.lookup.modules[frame.f_code.co_filename][0]
            node = first if first and not self.places else source.at(frame.f_code, offset)
            self.places.append(in_frame(node, source, frame))

    @cached_property
    def scopes(self) -> list[ast.AST]:
        return [place.scope for place in self.places]

    @cached_property
    def remaining(self) -> list[Code]:
        """Give what may still run, or might have run instead, apart from further turns of loops."""
        begun = {x for at in self.places for x in (at.node, *at.source.ancestors(at.node))}
        begun.update(ast.walk(self.places[0].node))
        found: list[Code] = []
        for at, frame in zip(self.places, self.frames, strict=True):
            if at.node is at.source.tree:
                continue
            statement = at.source.statement_of(at.node)
            heads = (x for x in ast.iter_child_nodes(statement) if isinstance(x, ast.expr))
            others = (x for head in heads for x in ast.walk(head) if x not in begun)
            found += [at.at(x) for x in others if isinstance(x, ast.Call) or is_loop(x)]
            found += self._not_taken(at, frame, begun)
            if not isinstance(at.scope, ast.Lambda):
                found += [at.at(block([x])) for x in at.source.after(statement)]
        return found

    def _not_taken(self, at: Code, frame: FrameType, begun: set[ast.AST]) -> Iterator[Code]:
        """Give the other branches, where a tainted test or a turn of a loop has chosen this one."""
        activation = self.run.taint.active.get(id(frame))
        control, cause = (activation.control, activation.cause) if activation else (None, None)
        around = list(at.source.ancestors(at.node))
        loops = [n for n, x in enumerate(around) if isinstance(x, ast.For | ast.While)]
        for node in around if control else around[: max(loops, default=0)]:
            for part in ast.iter_child_nodes(node):
                is_branch = isinstance(node, ast.If | ast.Match) or any(
                    isinstance(x, ast.Return) for x in syntax.in_scope(part)
                )
                if control and isinstance(part, ast.ExceptHandler):
                    others = [*node.body, *node.orelse] if part in begun else part.body  # type: ignore[attr-defined]
                    yield at.at(block(others))
                elif (
                    is_branch and part not in begun and isinstance(part, ast.stmt | ast.match_case)
                ):
                    yield at.at(block([part]))
        if cause and isinstance(at.node, ast.Call) and isinstance(at.node.func, ast.Subscript):
            yield at.at(at.node.func)  # a menu

    def trial_loops(self, code: Code) -> list[tuple[Loop, Code]]:
        """Give the loops that the code may run, and that seem to be trials."""
        found = []
        for piece in self._lookup.run_by([code]):
            for node in filter(is_loop, parts_of(piece.node)):
                loop = loop_at(node, piece.source)
                called = (x.func for x in ast.walk(node) if isinstance(x, ast.Call))
                # A function that is handed in may be the one that draws.
                is_handed = any(getattr(x, "id", "") in locals_of(piece.scope) for x in called)
                if loop is not self._own and not loop.seems_trials(piece):
                    continue
                if is_handed or self._lookup.draws(turn_of(loop, piece)):
                    found.append((loop, piece))
        return found

    @cached_property
    def _own(self) -> Loop | None:
        at = self.places[0]
        return loop_at(at.node, at.source) if is_loop(at.node) else None

    @cached_property
    def later(self) -> list[tuple[Code, list[tuple[Loop, Code]]]]:
        """Give each piece of the remaining code that seems to run trials, with those loops."""
        found = ((code, self.trial_loops(code)) for code in self.remaining)
        return [(code, loops) for code, loops in found if loops]

    def is_in_later_trials(self, loop: Loop) -> bool:
        """Tell whether a loop is a part of the game that some later trials play."""
        if loop.scope is loop.source.tree:
            return False
        later = (turn_of(*x) for _, loops in self.later for x in loops if x[0] is not loop)
        return any(x.node is loop.scope for turn in later for x in self._lookup.run_by([turn]))

    def before_later_trials(self) -> list[Code]:
        """Give the remaining code, up to the last that seems to run trials."""
        if not self.later:
            return []
        last = next(n for n, code in enumerate(self.remaining) if code is self.later[-1][0])
        return self.remaining[: last + 1]

    def sweeps(self) -> Iterator[tuple[Code, Loop]]:
        """Give the loops that are around this one, each with its place."""
        for at in self.places:
            for node in filter(is_loop, (at.node, *at.source.ancestors(at.node))):
                loop = loop_at(node, at.source)
                is_own = loop is self._own and loop.all_indices == loop.indices
                is_head = at.node in ast.walk(loop.count) and not isinstance(node, ast.While)
                if not is_own and not is_head:
                    yield at, loop

    def is_pinned(self, loop: Loop) -> bool:
        """Tell whether the user has picked one turn of it, by giving its index."""
        indices = loop.all_indices - loop.indices if loop is self._own else loop.all_indices
        return bool(indices) and indices <= self.run.pinned_names

    def around(self) -> list[Code]:
        """Give the loops that will come back to this place, and what runs meanwhile."""
        loops = [at.at(loop.node) for at, loop in self.sweeps() if not self.is_pinned(loop)]
        return [*loops, *self.meanwhile]

    @cached_property
    def meanwhile(self) -> list[Code]:
        """Give what may run before or between the turns of a generator expression or a `map`.

        That is all that follows it, unless its own statement uses it up.
        """
        found: list[Code] = []
        for at in self.places if isinstance(self.places[0].node, _LAZY) and self._own else ():
            if at.node is at.source.tree:
                continue
            statement, inner = at.source.statement_of(at.node), at.node
            for outer in at.source.ancestors(at.node):
                parts = [x for x in ast.iter_child_nodes(outer) if x is not inner]
                if isinstance(outer, _EAGER) or last_name(getattr(outer, "func", outer)) in _TAKERS:
                    return found + [at.at(x) for x in parts]
                found += [at.at(block([x]) if isinstance(x, ast.stmt) else x) for x in parts]
                if (inner := outer) is statement:
                    break
            found += [at.at(block([x])) for x in at.source.after(statement)]
        return found

    def picked(self) -> list[PickedTurn]:
        return [picked_turn(at, loop) for at, loop in self.sweeps() if self.is_pinned(loop)]

    def is_called_back(self, caller: Code, callee: Code) -> bool:
        """Tell whether a library's code makes the call, as `map` does, perhaps again and again."""
        call = caller.node
        if not isinstance(call, ast.Call) or is_call_of(callee.scope, call):
            return isinstance(call, ast.For)
        return len(self._lookup.run_by([caller.at(call.func)])) == 1
