"""`Statements`: the order in which statements run, and where their paths meet."""

import ast
from abc import ABC

from exactdelina.game.analysis.assignments import Assignments, as_addition
from exactdelina.game.analysis.values import (
    ANY,
    NOTHING,
    UNKNOWN,
    WHOLE,
    Box,
    Const,
    Flow,
    Stale,
    bare,
    boxes,
    constant,
    constants,
    kinds,
    union,
)
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.questions import Question


class Statements(Assignments, ABC):
    def block(self, body: list[ast.stmt]) -> None:
        for place, node in enumerate(body):
            if not self._rearranged(body, place) and not self._removed(body[place - 1 : place + 1]):
                self._statement(node)

    def _removed(self, pair: list[ast.stmt]) -> bool:
        """Follow the removal of a card that has just been drawn, which tells no cards apart."""
        match pair:
            case [
                ast.Assign([ast.Name(card)], ast.Call(draw, [deck], [])),
                ast.Expr(ast.Call(ast.Attribute(same, "remove"), [ast.Name(drawn)], []) as call),
            ] if card == drawn and is_same_place(deck, same) and self.is_draw(draw, "choice"):
                flow, choice = self.value(same), self.sources[self.at(pair[0].value)]  # type: ignore[attr-defined]
            case _:
                return False
        if self.survey.has_hooks or not all(getattr(x, "form", "") == "list" for x in flow):
            return False
        choice.is_seen = True  # it must be the very card
        for box in flow:
            self.shortened(call, box)
            box.loses_first = True
            self.escape(Flow(x for x in bare(box.items) if type(x) is not Box or x.form == "list"))
            for part in boxes(box.items):  # which `remove` compares, field by field
                self.cell(part, [ANY], call)
                self.escape(union(part.cells.values()))
        return True

    def is_draw(self, callee: ast.expr, name: str) -> bool:
        found = constants(self.flows.get(self.at(callee)) or self.value(callee))
        return bool(found) and all(patches.draw_name(x.value) == name for x in found or ())

    def shortened(self, node: ast.AST, box: Box) -> None:
        """Note that a list loses an item, each with the same chance."""
        self.ask(box, Question.COUNTS)
        box.changes.add(self.at(node))
        self.has_grown |= not (box.is_resized and box.is_drawn_from)
        box.is_resized = box.is_drawn_from = box.loses_items = True
        self.unknown()

    def _rearranged(self, body: list[ast.stmt], place: int) -> bool:
        """Follow a sort or a shuffle of a list that has no other name, as if it made a new list."""
        match body[place]:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, "sort"), [], options) as call):
                if not all(x.arg == "reverse" and type(x.value) is ast.Constant for x in options):
                    return False
            case ast.Expr(ast.Call(callee, [ast.Name() as name], []) as call) if (
                self.frame.scope.standard_name(callee) == "shuffle" and self.frame.outer is None
            ):
                pass
            case _:
                return False
        made = _fresh_list(body[:place], name.id)
        flow = bare(self.value(name))
        if made is None or name.id in self.frame.shared or name.id not in self.frame.locals:
            return False
        if not all(
            type(x) is Box and x.form == "list" and x.position == self.at(made) for x in flow
        ):
            return False
        view = self.viewed(name, flow)
        box = self.made_from(call, "list", view, "copy" if call.args else "sorted")
        if call.args:
            self.links.remove((box, view, "copy"))
            self.ask(view, Question.COUNTS)
            self.shuffle(call, box)
        else:
            self.ranked(view.items)
            box.changes.add(self.at(call))
        self.bind(name.id, Flow([box]))
        return True

    def shuffle(self, node: ast.AST, box: Box) -> None:
        box.is_shuffled = box.is_resized = True
        self.receivers[self.at(node)] |= {box}
        self.ask(box, Question.COUNTS)  # any item may come to any place
        box.changes.add(self.at(node))
        self.effects += 1
        self.draws += 1
        self.put(box, self.tag(node, box.items))

    def _statement(self, node: ast.stmt) -> None:
        frame = self.frame
        if (addition := as_addition(node)) and self.added(node, addition):
            return
        match node:
            case ast.Assign(targets, value):
                flow = self.value(value)
                self._tag_new_lists(value, flow)
                for target in targets:
                    self.assign(target, flow, value)
            case ast.AugAssign():
                self.augmented(node)
            case ast.AnnAssign(target, _, value):
                if value:
                    self.assign(target, self.value(value), value)
            case ast.Expr(value):
                self.value(value)
            case ast.Return(value):
                flow = self.value(value) if value else constant(None)
                self.name(bare(flow))
                self.hold((frame.tree, frame.calls), flow)
                frame.exits += 1
            case ast.If(test, yes, no):
                self.truth(self.value(test))
                before = dict(frame.values)
                self.block(yes)
                after, frame.values = frame.values, before
                self.block(no)
                for name, flow in after.items():
                    frame.values[name] = frame.values.get(name, NOTHING) | flow
            case ast.For():
                self._for(node)
            case ast.While(test, body, otherwise):
                self.widen(written := syntax.writes(node))
                self.risks += 1
                self.loops = *self.loops, self.at(test)
                self.truth(self.value(test))
                for part in body, otherwise:
                    self.block(part)
                    self.widen(written)
                self.loops = self.loops[:-1]
            case ast.Break():
                frame.exits += 1
            case ast.Pass() | ast.Continue() | ast.Global() | ast.Nonlocal():
                pass
            case ast.Assert(test, message):
                self.risks += 1
                self.truth(self.value(test))
                self.use(self.value(message) if message else NOTHING)
            case ast.FunctionDef() if not node.decorator_list:
                self.bind(node.name, self.closure(node))
            case _:
                self._other(node)

    def _tag_new_lists(self, node: ast.expr, flow: Flow) -> None:
        """Make a source of the items of a new list that is drawn from, once that is known."""
        for box in boxes(flow):
            if box.is_drawn_from and box.changes and box.position == self.at(node):
                self.put(box, self.tag(node, box.items))

    def _other(self, node: ast.stmt) -> None:
        """Follow a statement whose blocks may stop or start anywhere, or that is not understood."""
        self.has_handlers |= isinstance(node, ast.Try | ast.TryStar | ast.With)
        written = syntax.writes(node)
        blocks = list[list[ast.stmt]]()
        if isinstance(node, ast.FunctionDef):
            self.escape(self.closure(node))
            self.opaque(ast.Tuple(node.decorator_list, ast.Load()))
        elif isinstance(node, ast.ClassDef | ast.AsyncFunctionDef):
            self.hidden_code(node)
        else:
            self.widen(written)
            self.opaque(_without_blocks(node, blocks))
        inner = union(Flow(syntax.writes_in(block)) for block in blocks)
        for name in syntax.writes(_without_blocks(node, [])) if blocks else written - inner:
            self.bind(name, UNKNOWN)
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                self.by_name(alias.name)
        for block in blocks:
            self.widen(written)
            self.block(block)
        self.widen(written)

    has_handlers = False

    def hidden_code(self, node: ast.AST) -> None:
        """Let all escape that a class, which is defined inside a function, names."""
        for part in ast.walk(node):
            if isinstance(part, ast.Name):
                self.unknown(self.load(part))
            elif isinstance(part, ast.Nonlocal):
                for name in part.names:
                    self.bind(name, UNKNOWN)
            elif isinstance(part, ast.Attribute):
                self.assigned_attributes.add(part.attr)
                self.loosen(part.attr)
                self.escape(
                    self.by_name(part.attr).union(map(Const, self.methods_named(part.attr)))
                )

    def _for(self, node: ast.For) -> None:
        view = self.viewed(node.iter, self.value(node.iter))
        written = syntax.writes_in([node.target, *node.body])
        totals = {name for name in written if _is_only_added_to(name, node)}
        self.widen(totals)
        self.widen(written - totals, Flow([Stale(view)]))
        outer, exits = self.loop_key, self.frame.exits
        is_keyed = isinstance(node.target, ast.Name) and node.target.id not in syntax.writes_in(
            node.body
        )
        self.loop_key = (node.target.id, view) if is_keyed else None  # type: ignore[attr-defined]
        with self.turns(view):
            self.assign(node.target, view.items, node.target)
            self.block(node.body)
            self.widen(totals)
            self.effects += not all(
                kinds(self.frame.values.get(x, UNKNOWN)) <= WHOLE for x in totals
            )
            if totals:
                view.asked[Question.COUNTS].add(None)
        self.loop_key = outer
        self.frame.exits = exits + any(isinstance(x, ast.Return) for x in ast.walk(node))
        self.widen(written)
        self.block(node.orelse)
        self.widen(syntax.writes(node))


def is_same_place(a: ast.expr, b: ast.expr) -> bool:
    """Tell whether two expressions are the same variable, or the same attribute of one."""
    is_plain = all(isinstance(x, ast.Name | ast.Attribute | ast.Load) for x in ast.walk(a))
    return is_plain and ast.unparse(a) == ast.unparse(b)


def _is_only_added_to(name: str, loop: ast.For) -> bool:
    parts = [x for line in (loop.target, *loop.body) for x in ast.walk(line)]
    added = [
        x.target for x in parts if isinstance(x, ast.AugAssign) and type(x.op) in (ast.Add, ast.Sub)
    ]
    mentions = [x for x in parts if isinstance(x, ast.Name) and x.id == name]
    return bool(mentions) and all(x in added for x in mentions)


def _fresh_list(before: list[ast.stmt], name: str) -> ast.expr | None:
    """Give what was last assigned to a variable, if nothing since can have kept that value."""
    for statement in reversed(before):
        match statement:
            case ast.Assign([ast.Name(same)], value) if same == name:
                return None if isinstance(value, ast.Name | ast.NamedExpr) else value
        parts = list(ast.walk(statement))
        harmless = [
            x.func.value
            for x in parts
            if isinstance(x, ast.Call)
            and isinstance(x.func, ast.Attribute)
            and x.func.attr in ("append", "extend")
        ]
        harmless += (x.target for x in parts if isinstance(x, ast.AugAssign))
        if any(isinstance(x, ast.Name) and x.id == name and x not in harmless for x in parts):
            return None
    return None


def _without_blocks(node: ast.stmt, blocks: list[list[ast.stmt]]) -> ast.stmt:
    """Give a statement with its blocks moved to a list, and its expressions as they are."""

    def emptied(part: ast.AST) -> object:
        if isinstance(part, ast.expr):
            return part
        if isinstance(part, ast.stmt) and part is not node:
            return []
        for block in vars(part).values():
            if isinstance(block, list) and block and isinstance(block[0], ast.stmt):
                blocks.append(block)
        return None

    return syntax.copied(node, emptied)
