"""`Assignments`: what assigning, adding and deleting do to variables and boxes."""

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
    Tag,
    bare,
    boxes,
    kind_of,
    kinds,
    union,
)
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.alike import CONSTRUCTORS, Operation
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


class Assignments(Expressions, ABC):
    """`additions` has, for each `Addition`, what it adds to, or None if that may be no integer."""

    additions: dict[Position, set[tuple[Box, bool] | None]]
    loop_key: tuple[str, Box] | None = None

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
                self.effects += 1
                if self.loop_key and self._is_own_entry(container, index):
                    self.excused[self.loop_key[1]] += 1
            case ast.Attribute(base, name, ast.Store()):
                self._set_attribute(target, self.value(base), flow)
                self.effects += 1
            case ast.Subscript(base, index, ast.Del()):
                self._delete(target, self.value(base), index)
            case _:
                self.assigned_attributes.add(name := getattr(target, "attr", ""))
                self.loosen(name)
                self.spoken(node, flow)
                self.unknown(flow, self.opaque(target))

    def _is_late(self, box: Box) -> bool:
        return bool(self.loops) or box in self.counted

    def _store(self, box: Box, keys: list[Hashable]) -> None:
        (box.late_stores if self._is_late(box) else box.stores).update(keys)

    def _is_own_entry(self, container: Flow, index: ast.expr) -> bool:
        """Tell whether each turn of the loop assigns to another key of a dict."""
        name, view = self.loop_key or ("", None)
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
            and tree.name in CONSTRUCTORS
            and not self.remakes_objects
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

    def added(self, node: ast.stmt, addition: Addition) -> bool:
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

    def augmented(self, node: ast.AugAssign) -> None:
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
            if isinstance(node.op, ast.Add):
                self.in_order(node.value, amount)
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


def _unpacked(value: object, place: int) -> object:
    return tuple(value)[place]  # type: ignore[arg-type]
