"""`Operations`: what Python's operators do with flows."""

import ast
import enum
import operator
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import Any

from exactdelina.game.analysis.store import Link, Store
from exactdelina.game.analysis.values import (
    ANY,
    BOOL,
    INTEGERS,
    NOTHING,
    NUMBERS,
    REAL,
    TEXT,
    UNKNOWN,
    WHOLE,
    Atom,
    Box,
    Const,
    Flow,
    Form,
    Kind,
    Tag,
    Uniform,
    bare,
    boxes,
    constant,
    constants,
    kind_of,
    kinds,
    only_integer,
    union,
)
from exactdelina.game.runtime.alike import Operation, hooks_of
from exactdelina.game.runtime.questions import Question

_Function = Callable[[Any, Any], Any]
_ARITHMETIC: dict[type, _Function] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Div: operator.truediv},
    **{ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor},
}
_RELATIONS: dict[type, _Function] = {
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Is: operator.is_},
    **{ast.IsNot: operator.is_not, ast.Lt: operator.lt, ast.LtE: operator.le},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge},
}
_EQUALITIES = operator.eq, operator.ne, operator.is_, operator.is_not
_TABLES = tuple, list, dict, range, str, frozenset, enum.EnumMeta
SEQUENCES, MAPPINGS = ("list", "array"), ("dict", "counter")
_FEW_OPERANDS = 3


class Operations(Store):
    def unknown(self, *flows: Flow) -> Flow:
        """Give the result of an operation that is not understood."""
        self.effects += 1
        self.risks += 1
        return self.escape(union(flows))

    def use(self, *flows: Flow) -> None:
        """Note that the values are looked at as they are, which for plain ones changes nothing."""
        flow = union(flows)
        if Kind.UNKNOWN in kinds(flow):
            self.risks += 1
            self.effects += self.survey.has_hooks
        self.escape(flow)

    def truth(self, flow: Flow) -> Flow:
        for value in flow:
            if type(value) is Tag:
                self.observe(value, Operation(bool, limit=0))
            elif type(value) is Atom:
                self.meet(Flow([value, Const(0), Const("")]))
            elif type(value) is Box and value.form not in ("object", "array"):
                self.ask(value, Question.EMPTY)
            elif type(value) is not Box or value.form == "array" or hooks_of(value.cls):
                self.use(Flow([value]))
        return BOOL

    def made_from(self, node: ast.AST, form: Form, view: Box, how: Link = "copy") -> Box:
        """Give a new box with the items of a view."""
        box = self.box(node, form)
        self.put(box, bare(view.items) if form == "counter" else view.items)
        if form == "counter":
            self.tallied[box] |= view.items - bare(view.items)
        self.links.add((box, view, how))
        box.sizes.add(None)
        if form in ("set", *MAPPINGS):
            self.hashed(box.items)
        if form == "tuple":
            self.put(box, view.items, ANY)
        return box

    def hashed(self, flow: Flow) -> None:
        self.meet(flow)
        self.use(Flow(x for x in flow if type(x) is not Atom and type(x) is not Const))

    def viewed(self, node: ast.AST, flow: Flow) -> Box:
        """Give the view for a pass over the node's value. Questions are asked of that."""
        view, items = self.box(node, "view"), list[Flow]()
        for value in flow:
            if type(value) is Box and value.form != "object":
                items.append(value.items)
                self.links.add((view, value, "copy"))
                self.looked.append(value)
                view.is_distinct &= value.form in ("set", *MAPPINGS)
                self.effects += value.has_escaped or (
                    value.form == "iterator" and value.position != view.position
                )
            elif type(value) is Const and isinstance(table := value.value, _TABLES):
                whole = None if type(table) is frozenset else self.whole_domain(view, node, table)
                view.is_distinct &= bool(whole) or type(table) in (frozenset, dict, range)
                items.append(whole or (WHOLE if type(table) is range else self.of_table(table)))
            elif type(value) is Tag:
                self.observe(value)
            elif kind_of(value) is Kind.TEXT:
                self.escape(Flow([value]))
                view.is_distinct = False
                items.append(TEXT)
            else:
                view.is_distinct = False
                items.append(self.unknown(Flow([value])))
        view.items = self.joined(view.items, union(items))
        return view

    def spoken(self, node: ast.AST, flow: Flow) -> None:
        """Note that a value goes to code which may show the order of any set in it."""
        self.spoken_at[self.at(node)] |= flow

    def in_order(self, node: ast.AST, flow: Flow) -> Flow:
        """Give the items of a pass that sees their order."""
        self.ask(view := self.viewed(node, flow), Question.ORDER)
        return view.items

    def binary(self, node: ast.AST, op: ast.operator, left: Flow, right: Flow) -> Flow:
        if isinstance(op, ast.Mod) and isinstance(node, ast.BinOp):
            self.spoken(node.right, right)
        if boxes(left | right) or any(_is_table(x) for x in left | right):
            return self._of_containers(node, op, left, right)
        function, both = _ARITHMETIC.get(type(op)), kinds(left | right)
        if both <= NUMBERS:
            is_whole = both <= INTEGERS and function not in (None, operator.truediv)
            found = WHOLE if is_whole else REAL
            found |= both & BOOL if isinstance(op, ast.BitAnd | ast.BitOr | ast.BitXor) else NOTHING
            is_total = isinstance(op, ast.Add | ast.Sub | ast.Mult) or only_integer(right)
            self.risks += not (is_whole and is_total)
        else:
            is_text = both <= TEXT | WHOLE and isinstance(op, ast.Add | ast.Mult)
            found = TEXT | (kinds(left) & kinds(right)) if is_text else UNKNOWN
            self.use(Flow(x for x in bare(left | right) if kind_of(x) is Kind.UNKNOWN))
            self.risks += 1
            self.has_unknown_set_operation |= (
                Kind.UNKNOWN in both and not self.reach.used_names.isdisjoint(["keys", "items"])
            )
        if function is None:
            self.escape(left | right)
            return found
        tags = self.mapped(function, left, right, False) | self.mapped(function, right, left, True)
        return tags | (self._exactly(op, function, left, right) or found)

    def mapped(self, function: _Function, flow: Flow, other: Flow, is_second: bool) -> Flow:
        """Give the flow's tags after an operation whose other operand must be a constant."""
        tags, found = flow - bare(flow), constants(other)
        if not tags:
            return NOTHING
        if found is None or len(found) > _FEW_OPERANDS or not kinds(other) <= NUMBERS | TEXT:
            self.escape(tags)
            return NOTHING
        carried = []
        for x in found:
            is_whole = type(x.value) is int
            scales = function is operator.mul or (function is operator.floordiv and not is_second)
            shifts = function is operator.add or (function is operator.sub and not is_second)
            rises = is_whole and (shifts or (scales and x.value > 0)) and kinds(flow) == WHOLE
            operation = Operation.beside(function, x, is_second)._replace(rises=rises)
            carried.append(self.carried(tags, operation))
        return union(carried)

    def _exactly(self, op: ast.operator, function: _Function, left: Flow, right: Flow) -> Flow:
        """Give a constant, a shifted atom or a scaled uniform, if the result is one."""
        if isinstance(op, ast.Add | ast.Mult) and only_integer(left) is not None:
            left, right = right, left
        if (number := only_integer(right)) is not None and len(bare(left)) == 1:
            match next(iter(bare(left))), op:
                case Atom(symmetry, range() as domain, False, is_listed), ast.Add() | ast.Sub():
                    shifted = range(function(domain.start, number), function(domain.stop, number))
                    return Flow([Atom(symmetry, shifted, True, is_listed)])
                case Uniform(1), ast.Mult():
                    return Flow([Uniform(number)])
                case Const(value=int(value)), _ if max(abs(value), abs(number)) < 2**64:
                    with suppress(ArithmeticError):
                        return constant(function(value, number))
        self.escape(bare(left | right))
        return NOTHING

    def _of_containers(self, node: Any, op: ast.operator, left: Flow, right: Flow) -> Flow:
        forms = [forms_of(left), forms_of(right)]
        operands = (node.left, node.right) if type(node) is ast.BinOp else (node.target, node.value)
        pairs = list(zip(operands, (left, right), strict=True))
        if isinstance(op, ast.Mult) and {"list"} in forms:
            pairs = pairs if forms[0] == {"list"} else pairs[::-1]
            if kinds(pairs[1][1]) <= INTEGERS:
                self.escape(pairs[1][1])
                box = self.box(node, "list")
                self.put(box, (view := self.viewed(*pairs[0])).items)
                self.links.add((box, view, "copy"))
                parts = pairs[0][0].elts if isinstance(pairs[0][0], ast.List) else []
                is_single = len(parts) == 1 and not isinstance(parts[0], ast.Starred)
                box.sizes.add(only_integer(pairs[1][1]) if is_single else None)
                return Flow([box])
        is_sum = isinstance(op, ast.Add) and forms[0] in ({"list"}, {"tuple"})
        is_of_sets = isinstance(op, ast.BitOr | ast.BitAnd | ast.BitXor | ast.Sub)
        if forms[0] == forms[1] and (is_sum or (is_of_sets and forms[0] == {"set"})):
            form: Any = next(iter(forms[0]))
            views = [self.viewed(*pair) for pair in pairs]
            for view in views * is_of_sets:
                self.ask(view, Question.MEMBERS)
            made = [self.made_from(node, form, x, "copy" if is_sum else "distinct") for x in views]
            return Flow(made)
        self.has_unknown_set_operation |= is_of_sets and "iterator" in forms[0] | forms[1]
        return self._by_element(node, pairs, lambda a, b: self.binary(node, op, a, b))

    def _by_element(self, node: ast.AST, pairs: Any, apply: Callable[[Flow, Flow], Flow]) -> Flow:
        """Give the array that an operator makes of an array and a number."""
        flows = [flow for _, flow in pairs]
        for place in 0, 1:
            if forms_of(flows[place]) == {"array"} and kinds(flows[1 - place]) <= NUMBERS:
                view = self.viewed(*pairs[place])
                if kinds(view.items) <= NUMBERS:
                    flows[place], box = view.items, self.box(node, "array")
                    found = apply(*flows)
                    self.escape(found - bare(found))  # NumPy's arithmetic is not Python's
                    self.put(box, bare(found))
                    self.links.add((box, view, "map"))
                    box.sizes.add(None)
                    return Flow([box])
        return self.unknown(*flows)

    def compared(self, node: Any, op: ast.cmpop, pairs: list[tuple[ast.expr, Flow]]) -> Flow:
        (_, left), (container, right) = pairs
        if isinstance(op, ast.In | ast.NotIn):
            return self.contains(container, right, left)
        function = _RELATIONS[type(op)]
        if isinstance(op, ast.Is | ast.IsNot):
            left, right = (Flow(x for x in y if type(x) is not Box) or WHOLE for y in (left, right))
            found = constants(right)
            if not found or not all(isinstance(x.value, enum.Enum | bool | None) for x in found):
                self.escape(left | right)
        elif boxes(left | right):
            forms = [forms_of(left), forms_of(right)]
            if "array" in forms[0] | forms[1]:
                return self._by_element(node, pairs, lambda a, b: self.related(function, a, b))
            if forms[0] != forms[1] or forms[0] not in ({"set"}, {"list"}):
                return self.unknown(left, right) | BOOL
            views = [self.viewed(*pair) for pair in pairs]
            for view in views:
                question = Question.MEMBERS if forms[0] == {"set"} else Question.ORDER
                self.ask(view, question, self.at(node))
            function = operator.eq if forms[0] == {"set"} else function
            left, right = (view.items for view in views)
            self.escape((left | right) - bare(left | right))
        return self.related(function, left, right)

    def related(self, function: _Function, left: Flow, right: Flow) -> Flow:
        """Give the result of comparing two values that are not containers."""
        for flow, other, is_second in (left, right, False), (right, left, True):
            if not (tags := [x for x in flow if type(x) is Tag and not x.source.is_seen]):
                continue
            found = constants(other, of_atoms=True)
            if found is None or any(hooks_of(type(x.value)) for x in found):
                self.escape(Flow(tags))
            for x in found or ():
                limit = x.value if kind_of(x) in NUMBERS else None
                operation = Operation.beside(function, x, is_second)._replace(limit=limit)
                for tag in tags:
                    self.observe(tag, operation)
        values, both = bare(left | right), kinds(left | right)
        if function in _EQUALITIES:
            self.meet(values)
            values = Flow(x for x in values if type(x) is not Atom)
        else:
            self.risks += not (both <= NUMBERS or both == TEXT)
        if function in (operator.is_, operator.is_not):
            return BOOL
        is_plain = not self.survey.has_hooks and Kind.UNKNOWN not in values
        self.escape(values) if is_plain else self.use(values)
        return BOOL | UNKNOWN if Kind.UNKNOWN in values and self.survey.may_override else BOOL

    def contains(self, node: ast.expr, container: Flow, probe: Flow) -> Flow:
        tables = [x for x in container if type(x) is Const and isinstance(x.value, _TABLES)]
        for table in tables:
            self.escape(NOTHING if type(table.value) is dict else Flow([table]))
            for value in probe:
                if type(value) is Tag and not isinstance(table.value, enum.EnumMeta):
                    self.observe(value, Operation(operator.contains, (table,)))
                elif type(value) is Atom and type(table.value) in (tuple, list):
                    self.meet(Flow([value, *map(Const, table.value)]))
                else:
                    self.use(Flow([value]))
            self.risks += type(table.value) is str
            self.effects += self.survey.has_hooks
        tags = container - bare(container)
        for x in (found := constants(probe)) or ():
            for tag in tags:
                self.observe(tag, Operation(operator.contains, (), (x,)))
        self.escape(tags if found is None else NOTHING)
        if rest := bare(container).difference(tables):
            view = self.viewed(node, rest)
            self.ask(view, Question.MEMBERS)
            self.related(operator.eq, probe, view.items)
            if len(boxes(rest)) < len(rest) or any(x.has_escaped for x in boxes(rest)):
                self.use(probe)
                self.risks += 1
        return BOOL

    def ranked(self, flow: Flow) -> Flow:
        """Give values of which `max`, `min` or a sort picks some, by comparing them."""
        tags = Flow(x for x in flow if type(x) is Tag)
        self.use(values := bare(flow))
        for tag in tags:
            if tag.is_shifted and kinds(values) == WHOLE:
                tag.source.is_ranked = True
            else:
                self.observe(tag)
        return flow

    def methods_named(self, name: str) -> list[Any]:
        """Give what the user's classes have under a name that is code."""
        forms = FunctionType, property, classmethod, staticmethod
        return [x for x in self.survey.methods.get(name, ()) if isinstance(x, forms)]


def _is_table(value: Any) -> bool:
    return type(value) is Const and type(value.value) in (tuple, list, dict, frozenset)


def forms_of(flow: Flow) -> set[str]:
    """Give the forms of container that a flow may have, with "" for anything else."""
    names: dict[Any, str] = {list: "list", tuple: "tuple", frozenset: "set"}
    return {
        ("" if x.has_escaped else x.form)
        if type(x) is Box
        else names.get(type(x.value), "")
        if type(x) is Const
        else ""
        for x in bare(flow)
    }
