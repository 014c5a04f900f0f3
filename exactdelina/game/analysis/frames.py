"""`Frames`: the variables of the function that the analysis is in, and the turns of its loops."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from exactdelina.game.analysis.lookups import Lookups
from exactdelina.game.analysis.values import (
    NOTHING,
    UNKNOWN,
    Box,
    Flow,
    Stale,
    bare,
)
from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import PREFIX
from exactdelina.game.runtime.questions import Question


@dataclass(eq=False)
class Frame:
    """A frame is one function in one chain of calls. `values` follow its statements in order.

    The variables that an inner function may use at any time are `shared`. For those, all that was
    ever assigned counts.
    """

    scope: Scope
    tree: ast.AST
    calls: tuple[ast.AST, ...]
    locals: set[str]
    shared: set[str]
    outer: "Frame | None" = None
    values: dict[str, Flow] = field(default_factory=dict)
    is_repeated: bool = False  # it may be entered more than once in a game
    exits: int = 0  # the `break` and `return` statements that have been passed


class Frames(Lookups):
    """`may_commute` is false if a loop whose turns can raise must keep their order."""

    frame: Frame
    may_commute = True
    unordered_risks: set[Box]

    def load(self, node: ast.Name) -> Flow:
        name, frame = node.id, self.frame
        is_loose = name in frame.shared and name in frame.locals
        flow = frame.values[name] if name in frame.values and not is_loose else self._ever(node)
        if stale := [x for x in flow if type(x) is Stale]:
            for mark in stale:
                self.ask(mark.loop, Question.ORDER)
            return flow.difference(stale)
        return flow

    def _ever(self, node: ast.Name) -> Flow:
        """Give all that a name is ever assigned, in this frame or in one around it.

        A comprehension's variable in a frame on the way may be the one that is meant.
        """
        found, frame = NOTHING, self._holder(node.id)
        inner: Frame | None = self.frame
        while inner and inner is not frame:
            if inner is not self.frame:
                found |= self.held.get((inner.tree, inner.calls, node.id), NOTHING)
            inner = inner.outer
        if frame is None:
            return found | self._global(node)
        return found | self.held.get((frame.tree, frame.calls, node.id), NOTHING)

    def _holder(self, name: str) -> Frame | None:
        frame: Frame | None = self.frame
        while frame and name not in frame.locals:
            frame = frame.outer
        return frame

    def _global(self, node: ast.Name) -> Flow:
        value = self.frame.scope.resolve(node)
        return UNKNOWN if value is syntax.UNKNOWN else self.abstract(value)

    def bind(self, name: str, flow: Flow, is_own: bool = False) -> None:
        """Assign to a variable, or if it `is_own` to a comprehension's."""
        frame = self.frame
        self.name(bare(flow) if name.startswith(PREFIX) else flow)
        if not is_own and name not in frame.locals:
            self.effects += 1
            holder = self._holder(name)
            if holder is None:
                self.escape(flow)
                return
            frame = holder
        else:
            frame.values[name] = flow
        if name in frame.shared:
            self.effects += not is_own
            self.lasting |= flow
        self.hold((frame.tree, frame.calls, name), flow)

    def widen(self, names: set[str], more: Flow = NOTHING) -> None:
        """Let the variables have any value that they are ever given, as where paths meet."""
        frame = self.frame
        for name in names & frame.locals:
            ever = self.hold((frame.tree, frame.calls, name), more)
            frame.values[name] = frame.values.get(name, NOTHING) | ever

    def _under(self, view: Box) -> list[Box]:
        """Give the containers that a pass goes on reading as it runs, through any iterators."""
        found = [view]
        for box in found:
            if box.form in ("view", "iterator"):
                found += (x for made, x, _ in self.links if made is box and x not in found)
        return found

    @contextmanager
    def turns(self, view: Box, stops_early: bool = False) -> Iterator[list[Box]]:
        """Follow one turn of a pass, and ask for the view's order unless the turns commute.

        They do if each only adds to containers that none of them looks at. Put any other boxes that
        get an item for each turn in the list. The order can still decide which error comes first.
        That is guarded at run time, which only sees an error if every turn is taken.
        """
        effects, risks, draws, exits = (
            self.effects - self.excused[view],
            self.risks,
            self.draws,
            self.frame.exits,
        )
        looked, added, made = len(self.looked), len(self.added_to), list[Box]()
        view.is_stepped = True
        self.loops = *self.loops, view.position
        yield made
        self.loops = self.loops[:-1]
        targets = self.added_to[added:]
        grown = {box for box, _ in targets}
        is_risky, has_drawn = self.risks > risks, self.draws > draws
        if (
            self.effects - self.excused[view] > effects
            or self.frame.exits > exits
            or (grown and not grown.isdisjoint([*self.looked[looked:], *self._under(view)]))
            or (stops_early and grown)
            or (is_risky and (stops_early or not self.may_commute))
        ):
            self.ask(view, Question.ORDER)
        elif is_risky:
            self.unordered_risks.add(view)
        is_counted = has_drawn or any(how == "tally" for _, how in targets)
        view.asked[Question.COUNTS if is_counted else Question.MEMBERS].add(None)
        self.links.update((box, view, how) for box, how in (*targets, *((x, "map") for x in made)))
        if has_drawn:  # a state may be made when only a part of a domain has been passed
            self.escape(Flow(x for x in view.items if getattr(x, "is_listed", False)))
