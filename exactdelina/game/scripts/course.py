"""What a script is in the middle of as a loop begins, and what it has still to run."""

import ast
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from types import FrameType

from exactdelina.game.scripts import changes
from exactdelina.game.scripts.calls import turn_of
from exactdelina.game.scripts.execution import Execution
from exactdelina.game.scripts.lookup import Code, block, in_frame, parts_of
from exactdelina.game.scripts.loops import Loop, is_loop, loop_at
from exactdelina.game.scripts.sources import last_name, locals_of
from exactdelina.game.steps import syntax


class Course:
    """`places` has the node that each of the script's frames is at, from the inside out."""

    def __init__(
        self, run: Execution, stack: Sequence[tuple[FrameType, int]], first: ast.AST | None
    ) -> None:
        self._run, self._lookup, self.frames = run, run.lookup, [x for x, _ in stack]
        self.places: list[Code] = []
        for frame, offset in stack:
            source = run.lookup.modules[frame.f_code.co_filename][0]
            node = first if first and not self.places else source.at(frame.f_code, offset)
            self.places.append(in_frame(node, source, frame))

    @cached_property
    def scopes(self) -> list[ast.AST]:
        return [place.scope for place in self.places]

    def _under_way(self) -> set[ast.AST]:
        return {x for at in self.places for x in (at.node, *at.source.ancestors(at.node))}

    @cached_property
    def remaining(self) -> list[Code]:
        """Give what may still run, apart from further turns of the loops that are under way."""
        found, begun = [], self._under_way()
        inside = set(ast.walk(self.places[0].node))
        for at in self.places:
            if at.node is at.source.tree:
                continue
            statement = at.source.statement_of(at.node)
            heads = (x for x in ast.iter_child_nodes(statement) if isinstance(x, ast.expr))
            others = (x for head in heads for x in ast.walk(head) if x not in begun | inside)
            found += [at.at(x) for x in others if isinstance(x, ast.Call) or is_loop(x)]
            if not isinstance(at.scope, ast.Lambda):
                found += [at.at(block([x])) for x in at.source.after(statement)]
        return found

    def trial_loops(self, code: Code) -> list[tuple[Loop, Code]]:
        """Give the loops that the code may run, and that seem to be trials."""
        found = []
        for piece in self._lookup.run_by([code]):
            for node in filter(is_loop, parts_of(piece.node)):
                loop = loop_at(node, piece.source)
                called = (x.func for x in ast.walk(node) if isinstance(x, ast.Call))
                # A function that is handed in may be the one that draws.
                is_handed = any(getattr(x, "id", "") in locals_of(piece.scope) for x in called)
                if not loop.seems_trials(piece):
                    continue
                if is_handed or self._lookup.draws(turn_of(loop, piece)):
                    found.append((loop, piece))
        return found

    @cached_property
    def later(self) -> list[tuple[Code, list[tuple[Loop, Code]]]]:
        """Give each piece of the remaining code that seems to run trials, with those loops."""
        found = ((code, self.trial_loops(code)) for code in self.remaining)
        return [(code, loops) for code, loops in found if loops]

    def before_later_trials(self) -> list[Code]:
        """Give the remaining code, up to the last that seems to run trials."""
        if not self.later:
            return []
        last = next(n for n, code in enumerate(self.remaining) if code is self.later[-1][0])
        return self.remaining[: last + 1]

    def _sweeps(self) -> Iterator[tuple[int, Loop]]:
        """Give the loops that are around this one, each with its depth. A pin picks one turn."""
        for depth, at in enumerate(self.places):
            for node in filter(is_loop, (at.node, *at.source.ancestors(at.node))):
                loop = loop_at(node, at.source)
                indices = loop.indices | _other_indices(node)
                is_own = node is self.places[0].node and not _other_indices(node)
                is_head = at.node in ast.walk(loop.count) and not isinstance(node, ast.While)
                if not (is_own or is_head) and not (indices and indices <= self._run.pinned_names):
                    yield depth, loop

    def around(self) -> list[Code]:
        """Give the loops that will come back to this place."""
        return [self.places[depth].at(loop.node) for depth, loop in self._sweeps()]

    def varied_locals(self) -> dict[str, int]:
        """Give the variables that may differ when this loop next begins, each with a line."""
        sweeps, pinned = list(self._sweeps()), self._run.pinned_names
        again = [
            code
            for code, loops in self.later
            if any(x.node is self.places[0].node for x, _ in loops)
        ]
        varied: dict[str, int] = {}
        for depth, at in reversed(list(enumerate(self.places))):
            caller = self.places[depth + 1] if depth + 1 < len(self.places) else at
            if caller.scope is not at.scope:  # else this is a comprehension of the same scope
                varied = self._passed_on(varied, caller, at, again)
            for loop in (x for place, x in sweeps if place == depth):
                names = syntax.writes(loop.node) | loop.indices | _other_indices(loop.node)
                varied |= dict.fromkeys(names, loop.node.lineno)
            varied = _derived({k: x for k, x in varied.items() if k not in pinned}, at, pinned)
        return varied

    def _passed_on(
        self, varied: dict[str, int], caller: Code, callee: Code, again: Sequence[Code]
    ) -> dict[str, int]:
        function, call = callee.scope, caller.node
        if not isinstance(function, ast.FunctionDef):
            return varied if isinstance(function, ast.Lambda) else {}
        pieces = self._lookup.run_by(again)
        others = [
            part
            for code in pieces
            for part in parts_of(code.node)
            if isinstance(part, ast.Call) and last_name(part.func) == function.name
        ]
        is_direct = isinstance(call, ast.Call) and last_name(call.func) == function.name
        found = {k: x for k, x in varied.items() if k not in locals_of(function)}
        for name in syntax.parameters(function.args):
            if not (is_direct and isinstance(call, ast.Call)):
                lines = [*varied.values(), *(x.lineno for x in others)]
            else:
                given = changes.arguments_for(name, function, call)
                lines = [varied[x.id] for arg in given for x in syntax.reads(arg) if x.id in varied]
                spelled = list(map(ast.unparse, given))
                for other in others:
                    if (
                        list(map(ast.unparse, changes.arguments_for(name, function, other)))
                        != spelled
                    ):
                        lines.append(other.lineno)
            found |= {name: lines[0]} if lines else {}
        return found


def _other_indices(node: ast.AST) -> set[str]:
    """Give those of a comprehension's loops other than its last."""
    return syntax.writes_in(x.target for x in getattr(node, "generators", [])[:-1])


def _derived(varied: dict[str, int], at: Code, pinned: Collection[str]) -> dict[str, int]:
    """Add the locals that are worked out from varied ones, before the place that the code is at."""
    body = at.scope.body if isinstance(at.scope, ast.FunctionDef) else []
    for statement in (x for x in body if (x.end_lineno or 0) < getattr(at.node, "lineno", 0)):
        lines = [varied[x.id] for x in syntax.reads(statement) if x.id in varied]
        changed = {x.id for node, _ in changes.mutations(statement) for x in syntax.reads(node)}
        for name in (syntax.writes(statement) | changed) - set(pinned) if lines else ():
            varied.setdefault(name, lines[0])
    return varied
