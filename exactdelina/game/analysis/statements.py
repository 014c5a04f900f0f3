"""`Statements`: what statements do to variables and boxes."""

import ast
from abc import ABC
from collections.abc import Hashable
from typing import Any, NamedTuple

from exactdelina.game.analysis.expressions import Expressions, class_attribute
from exactdelina.game.analysis.values import (
    ANY,
    INTEGERS,
    NOTHING,
    UNKNOWN,
    WHOLE,
    Box,
    Const,
    Flow,
    Kind,
    Position,
    Stale,
    Tag,
    bare,
    boxes,
    constant,
    constants,
    kind_of,
    kinds,
    union,
)
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.alike import Operation
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.questions import Question


class Addition(NamedTuple):
    """A statement adds an integer to a cell of a container or an object.

    If it `has_default`, it is spelled with `get`, and so needs no entry to be there.
    """

    target: ast.Subscript | ast.Attribute
    amount: ast.expr
    has_default: bool = False


def as_addition(node: ast.stmt) -> Addition | None:
    match node:
        case ast.AugAssign(ast.Subscript() | ast.Attribute() as target, ast.Add() | ast.Sub()):
            is_slice = isinstance(getattr(target, "slice", None), ast.Slice)
            return None if is_slice else Addition(target, node.value)
        case ast.Assign([ast.Subscript() | ast.Attribute() as target], ast.BinOp(old, ast.Add())):
            if any(isinstance(x, ast.Call | ast.NamedExpr | ast.Slice) for x in ast.walk(target)):
                return None
            amount = node.value.right  # type: ignore[attr-defined]
            match old, target:
                case ast.Call(ast.Attribute(base, "get"), [key, ast.Constant(0)], []), (
                    ast.Subscript(same, same_key)
                ):
                    is_same = ast.unparse(base) == ast.unparse(same)
                    if is_same and ast.unparse(key) == ast.unparse(same_key):
                        return Addition(target, amount, True)
            if ast.unparse(old) == ast.unparse(target):
                return Addition(target, amount)
    return None


class Statements(Expressions, ABC):
    """`additions` has, for each `Addition`, what it adds to, or None if that may be no integer."""

    additions: dict[Position, set[tuple[Box, bool] | None]]
    _loop_key: tuple[str, Box] | None = None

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
        box.is_resized = box.is_drawn_from = True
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
        self.bind(name.id, Flow([box]))
        return True

    def shuffle(self, node: ast.AST, box: Box) -> None:
        box.is_shuffled = box.is_resized = True
        self.receivers[self.at(node)] |= {box}
        box.changes.add(self.at(node))
        self.effects += 1
        self.draws += 1
        self.put(box, self.tag(node, box.items))

    def _statement(self, node: ast.stmt) -> None:
        frame = self.frame
        if (addition := as_addition(node)) and self._added(node, addition):
            return
        match node:
            case ast.Assign(targets, value):
                flow = self.value(value)
                self._tag_new_lists(value, flow)
                for target in targets:
                    self.assign(target, flow, value)
            case ast.AugAssign():
                self._augmented(node)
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
                    before[name] = before.get(name, NOTHING) | flow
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
        outer, exits = self._loop_key, self.frame.exits
        is_keyed = isinstance(node.target, ast.Name) and node.target.id not in syntax.writes_in(
            node.body
        )
        self._loop_key = (node.target.id, view) if is_keyed and not outer else None  # type: ignore[attr-defined]
        with self.turns(view):
            self.assign(node.target, view.items, node.target)
            self.block(node.body)
            self.widen(totals)
            self.effects += not all(
                kinds(self.frame.values.get(x, UNKNOWN)) <= WHOLE for x in totals
            )
            if totals:
                view.asked[Question.COUNTS].add(None)
        self._loop_key = outer
        self.frame.exits = exits + any(isinstance(x, ast.Return) for x in ast.walk(node))
        self.widen(written)
        self.block(node.orelse)
        self.widen(syntax.writes(node))

    def assign(self, target: ast.expr, flow: Flow, node: ast.AST, is_own: bool = False) -> None:
        match target:
            case ast.Name(name):
                self.note(target, flow)
                self.bind(name, flow, is_own)
            case ast.Tuple(parts) | ast.List(parts):
                self._unpack(parts, flow, node, is_own)
            case ast.Subscript(base, index, ast.Store()) if not isinstance(index, ast.Slice):
                container, key = self.value(base), self.value(index)
                self.set_item(target, container, key, flow)
                for box in boxes(container):
                    self._store(box, self.indexed(box, key) if self.can_index(box, key) else [ANY])
                self.effects += not self._is_own_entry(container, index)
            case ast.Attribute(base, name, ast.Store()):
                self._set_attribute(target, self.value(base), flow)
                self.effects += 1
            case ast.Subscript(base, index, ast.Del()):
                self._delete(target, self.value(base), index)
            case _:
                self.assigned_attributes.add(name := getattr(target, "attr", ""))
                self.loosen(name)
                self.unknown(flow, self.opaque(target))

    def _is_late(self, box: Box) -> bool:
        return bool(self.loops) or box in self.counted

    def _store(self, box: Box, keys: list[Hashable]) -> None:
        (box.late_stores if self._is_late(box) else box.stores).update(keys)

    def _is_own_entry(self, container: Flow, index: ast.expr) -> bool:
        """Tell whether each turn of the loop assigns to another key of a dict."""
        name, view = self._loop_key or ("", None)
        is_dict = all(type(x) is Box and x.form == "dict" and not x.additions for x in container)
        return bool(view and view.is_distinct and is_dict and getattr(index, "id", None) == name)

    def _delete(self, target: ast.expr, container: Flow, index: ast.expr) -> None:
        key = self.opaque(index) if isinstance(index, ast.Slice) else self.value(index)
        for value in container:
            if type(value) is Box and value.form == "list":
                self.reordered(target, value)
                self.use(key)
            elif type(value) is Box and value.form in ("dict", "counter"):
                self.cell(value, [ANY], target)
                value.late_stores.update(self.indexed(value, key))
            else:
                self.unknown(Flow([value]), key)
        self.unknown()

    def reordered(self, node: ast.AST, box: Box) -> None:
        """Note a change that moves a list's items, or takes some out."""
        self.ask(box, Question.ORDER)
        self.cell(box, [ANY], node)
        box.changes.add(self.at(node))
        box.is_resized = True
        self.effects += 1

    def _set_attribute(self, target: ast.Attribute, base: Flow, flow: Flow) -> None:
        tree, name = self.frame.tree, target.attr
        is_making = (
            isinstance(tree, ast.FunctionDef)
            and tree.name in ("__init__", "__post_init__")
            and ast.unparse(target.value) in syntax.parameters(tree.args)[:1]
        )
        if not is_making:
            self.assigned_attributes.add(name)
        for value in base:
            is_object = type(value) is Box and value.form == "object"
            if is_object and not hasattr(class_attribute(value.cls, name), "__set__"):
                self.put(value, flow, Const(name))
                self._store(value, [] if is_making and not self._is_late(value) else [Const(name)])
                if self.methods_named(name) or name.startswith("__"):
                    self.unknown(Flow([value]), flow)
            else:
                self.loosen(name)
                self.unknown(Flow([value]), flow)

    def loosen(self, name: str) -> None:
        """Note that an attribute of anything may be assigned."""
        self.has_grown |= name not in self.loose_attributes
        self.loose_attributes.add(name)

    def _unpack(self, parts: list[ast.expr], flow: Flow, node: ast.AST, is_own: bool) -> None:
        self.risks += 1
        is_spread = any(isinstance(x, ast.Starred) for x in parts)
        tuples = [x for x in boxes(flow) if x.form == "tuple" and not is_spread]
        tags = NOTHING if is_spread else flow - bare(flow)
        for tag in tags:
            self.observe(tag, Operation(tuple), Operation(len))
        rest = flow.difference(tuples, tags)
        items = self.in_order(node, rest) if rest else NOTHING
        for box in tuples:
            self.ask(box, Question.ORDER)
        for place, part in enumerate(parts):
            if isinstance(part, ast.Starred):
                self.put(box := self.box(part, "list"), items)
                box.sizes.add(None)
                self.assign(part.value, Flow([box]), part, is_own)
                continue
            cells = union(self.cell(box, [Const(place)], node) for box in tuples)
            picked = self.carried(tags, Operation(_unpacked, (), (Const(place),)))
            self.assign(part, items | cells | picked, part, is_own)

    def _added(self, node: ast.stmt, addition: Addition) -> bool:
        """Follow an addition of integers to a cell. That does not count as reading it."""
        target, found = addition.target, self.additions.setdefault(self.at(node), set())
        base, amount = self.value(target.value), self.value(addition.amount)
        is_item = isinstance(target, ast.Subscript)
        index = self.value(target.slice) if isinstance(target, ast.Subscript) else NOTHING
        cells = list[tuple[Box, list[object]]]()
        for box in base:
            if type(box) is not Box or box.has_escaped or (box.form == "object") == is_item:
                break
            if isinstance(target, ast.Attribute):
                default = class_attribute(box.cls, target.attr)
                if default is not syntax.UNKNOWN and type(default) is not int:
                    break
                self.assigned_attributes.add(target.attr)
                cells.append((box, [Const(target.attr)]))
            elif box.form != "tuple" and self.can_index(box, index):
                cells.append((box, [*self.indexed(box, index)]))
        olds = union(self.cell(box, keys, None) for box, keys in cells)
        is_whole = kinds(olds) <= WHOLE and kinds(amount) <= INTEGERS
        if len(cells) < len(base) or not is_whole or None in found:
            found.add(None)
            return False
        is_rising = all(
            kind_of(x) is Kind.BOOL or (type(x) is Const and x.value >= 0) for x in bare(amount)
        )
        is_rising &= not isinstance(getattr(node, "op", None), ast.Sub)
        counts = (x for x in olds if type(x) is Tag and x.source.is_count and not x.operations)
        self.escape(olds.difference(counts if is_rising else ()) | amount)
        self.sources[self.at(node)].is_count = True
        new = self.tag(node, WHOLE)
        self.escape(NOTHING if is_rising else new)
        self.risks += 1
        for box, keys in cells:
            found.add((box, addition.has_default))
            box.additions.add(addition.has_default)
            self.counted.add(box)
            for loop in self.loops:
                self.counting[loop].add(box)
            self.added_cells[self.at(node)].update((box, key) for key in keys)
            if is_item:
                self.set_item(target, Flow([box]), index, new)
            else:
                self.put(box, new, keys[0])
                self.added_to.append((box, "tally"))
        return True

    def _augmented(self, node: ast.AugAssign) -> None:
        target = node.target
        loaded = syntax.copied(target, lambda x: None if x is target else x)
        loaded.ctx = ast.Load()
        loaded = self.made.setdefault((node, "old"), loaded)
        old, amount = self.value(loaded), self.value(node.value)
        own = [x for x in boxes(old) if x.form in ("list", "set") and not x.has_escaped]
        grows: dict[str, Any] = {
            "list": ast.Add,
            "set": ast.BitOr | ast.BitAnd | ast.BitXor | ast.Sub,
        }
        if own and all(isinstance(node.op, grows[x.form]) for x in own):
            for box in own:
                self.extend(node, box, self.viewed(node.value, amount))
                self.effects += not isinstance(node.op, ast.Add | ast.BitOr)
            rest = old.difference(own)
            new = old | (self.unknown(rest, amount) if rest else NOTHING)
        elif boxes(old) or not kinds(old).isdisjoint(UNKNOWN):  # it may change in place
            self.in_order(node.value, Flow(boxes(amount))) if isinstance(node.op, ast.Add) else None
            new = self.unknown(old, amount) | self.binary(node, node.op, kinds(old), kinds(amount))
        else:
            new = self.binary(node, node.op, old, amount)
        self.assign(target, new, node)

    def extend(self, node: ast.AST, box: Box, view: Box) -> None:
        self.links.add((box, view, "copy" if box.form == "list" else "distinct"))
        self.append(node, box, view.items)

    def append(self, node: ast.AST, box: Box, flow: Flow) -> None:
        box.changes.add(self.at(node))
        box.is_resized = True
        self.added_to.append((box, "map"))
        self.put(box, flow)
        if box.form == "set":
            self.hashed(box.items | flow)


def is_same_place(a: ast.expr, b: ast.expr) -> bool:
    """Tell whether two expressions are the same variable, or the same attribute of one."""
    is_plain = all(isinstance(x, ast.Name | ast.Attribute | ast.Load) for x in ast.walk(a))
    return is_plain and ast.unparse(a) == ast.unparse(b)


def _unpacked(value: object, place: int) -> object:
    return tuple(value)[place]  # type: ignore[arg-type]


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
