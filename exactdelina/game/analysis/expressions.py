"""`Expressions`: the flow of an expression."""

import ast
import enum
from abc import ABC, abstractmethod
from types import ModuleType
from typing import Any

from exactdelina.game.analysis.frames import Frames
from exactdelina.game.analysis.lookups import keys_of
from exactdelina.game.analysis.store import is_generator
from exactdelina.game.analysis.values import (
    ANY,
    BOOL,
    FEW_DRAWS,
    INTEGERS,
    NOTHING,
    NUMBERS,
    TEXT,
    UNKNOWN,
    Box,
    Closure,
    Const,
    Flow,
    Form,
    bare,
    constant,
    constants,
    kinds,
    only_integer,
    union,
)
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.alike import CONSTRUCTORS, Operation, attribute, hooks_of, method
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.heap.constants import is_immutable
from exactdelina.game.runtime.origins import owner_of_module
from exactdelina.game.runtime.questions import Question

_FORMS: dict[type, Form] = {
    **{ast.List: "list", ast.ListComp: "list", ast.Set: "set", ast.SetComp: "set"},
    **{ast.Tuple: "tuple", ast.DictComp: "dict", ast.GeneratorExp: "iterator"},
}


def is_namespace(value: Any) -> bool:
    """Tell whether it is a module or a generator, whose attributes are looked up as constants."""
    return isinstance(value, ModuleType) or is_generator(value)


def class_attribute(cls: type, name: str) -> Any:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), syntax.UNKNOWN)


class Expressions(Frames, ABC):
    drained: set[ast.AST]  # the iterators that are used up at once

    remakes_objects = False  # a constructor may be called again, on an object that is in use
    loose_attributes: set[str]  # those that are assigned on what is not known to be an object

    @abstractmethod
    def call(self, node: ast.Call) -> Flow:
        """Give the flow of a call."""

    @abstractmethod
    def apply(self, node: ast.AST, callee: Flow, args: list[Flow]) -> Flow:
        """Give the flow of a call that the source does not spell out."""

    @abstractmethod
    def assign(self, target: ast.expr, flow: Flow, node: ast.AST, is_own: bool = False) -> None:
        """Assign the value of a node to a target."""

    def value(self, node: ast.expr) -> Flow:
        if type(node) is ast.Constant:
            return constant(node.value)
        flow = self.load(node) if type(node) is ast.Name else self._compound(node)
        self.note(node, flow)
        return flow

    def note(self, node: ast.AST, flow: Flow) -> None:
        old = self.flows.get(at := self.at(node))
        if old is None or not flow <= old:
            self.flows[at] = flow | old if old else flow

    def _compound(self, node: ast.expr) -> Flow:
        value = self.value
        match node:
            case ast.Call():
                return self.call(node)
            case ast.Compare(left, ops, rest):
                pairs = [(x, value(x)) for x in (left, *rest)]
                found = [self.compared(node, op, pairs[i : i + 2]) for i, op in enumerate(ops)]
                for flow in found[:-1]:
                    self.truth(flow)
                return union(found)
            case ast.BinOp(left, op, right):
                return self.binary(node, op, value(left), value(right))
            case ast.Attribute(base, name):
                return self.attribute(node, value(base), name)
            case ast.Subscript(base, ast.Slice(low, high, step)):
                return self.sliced(
                    node, value(base), [value(x) if x else None for x in (low, high, step)]
                )
            case ast.Subscript(base, index):
                return self.item(node, value(base), value(index))
            case ast.UnaryOp(op, inner):
                return self._unary(op, value(inner))
            case ast.BoolOp(_, parts):
                found = [value(part) for part in parts]
                self.truth(union(found[:-1]))
                return union(found)
            case ast.IfExp(test, yes, no):
                self.truth(value(test))
                return value(yes) | value(no)
            case ast.NamedExpr(ast.Name(name), inner):
                flow = value(inner)
                self.bind(name, flow | self.frame.values.get(name, NOTHING))
                self.effects += 1
                self.widen({name})
                return flow
            case ast.List() | ast.Tuple() | ast.Set():
                return self._display(node)
            case ast.Dict():
                return self._dict(node)
            case ast.Lambda():
                return self.closure(node)
            case ast.JoinedStr(parts):
                self.use(*map(value, parts))
                return TEXT
            case ast.FormattedValue(inner, _, form):
                self.spoken(inner, flow := value(inner))
                self.use(flow, value(form) if form else NOTHING)
                return TEXT
        if isinstance(node, syntax.Comprehension):
            return self._comprehension(node)
        return self.opaque(node)

    def opaque(self, node: ast.AST) -> Flow:
        """Let all that some code uses escape, and all that it assigns be unknown."""
        for part in ast.iter_child_nodes(node):
            if isinstance(part, ast.Starred) and isinstance(part.ctx, ast.Load):
                self.spoken(part.value, flow := self.value(part.value))
                self.unknown(flow)
            elif isinstance(getattr(part, "ctx", None), ast.Store | ast.Del):
                self.assign(part, UNKNOWN, part)  # type: ignore[arg-type]
            elif isinstance(part, ast.expr):
                self.unknown(flow := self.value(part))
                if isinstance(node, ast.Call | ast.keyword | ast.YieldFrom):
                    self.spoken(part, flow)
            else:
                self.opaque(part)
        return self.unknown()

    def _unary(self, op: ast.unaryop, flow: Flow) -> Flow:
        if isinstance(op, ast.Not):
            return self.truth(flow)
        if isinstance(op, ast.USub) and (number := only_integer(flow)) is not None:
            self.escape(flow)
            return constant(-number)
        self.use(flow)
        if kinds(flow) <= NUMBERS:
            return self.binary(op, ast.Mult(), kinds(flow), kinds(flow)) | (kinds(flow) & BOOL)
        return UNKNOWN

    def _display(self, node: ast.List | ast.Tuple | ast.Set) -> Flow:
        parts = [
            self.in_order(x.value, self.value(x.value))
            if isinstance(x, ast.Starred)
            else self.value(x)
            for x in node.elts
        ]
        is_spread = any(isinstance(x, ast.Starred) for x in node.elts)
        literals = [x.value for x in node.elts if isinstance(x, ast.Constant)]
        if isinstance(node, ast.Tuple) and len(literals) == len(parts):
            return constant(tuple(literals))
        box = self.box(node, _FORMS[type(node)])
        whole = len(literals) == len(parts) and self.whole_domain(box, node, literals)
        self.put(box, whole or union(parts))
        box.sizes.add(None)
        if isinstance(node, ast.Set):
            self.hashed(box.items)
        elif isinstance(node, ast.Tuple):
            for place, part in enumerate(parts):
                self.put(box, part, ANY if is_spread else Const(place))
        return Flow([box])

    def _dict(self, node: ast.Dict) -> Flow:
        if None in node.keys:
            return self.opaque(node)
        box = self.box(node, "dict")
        for key, part in zip(filter(None, node.keys), node.values, strict=True):
            self.enter(box, self.value(key), self.value(part))
        return Flow([box])

    def enter(self, box: Box, key: Flow, flow: Flow) -> None:
        """Put an entry in a dict as it is made."""
        self.put(box, key)
        self.hashed(box.items)
        for cell in keys_of(key):
            self.put(box, flow, cell)

    def _comprehension(self, node: Any) -> Flow:
        box, values = self.box(node, _FORMS[type(node)]), self.frame.values
        hidden = {name: values.get(name) for name in syntax.targets_of(node)}
        draws = self.draws
        self._loops(node, box, node.generators)
        for name, flow in hidden.items():
            values.pop(name, None)
            values.update({} if flow is None else {name: flow})
        loop, *others = node.generators
        found = constants(self.flows.get(self.at(loop.iter), UNKNOWN)) or []
        is_even = not (others or loop.ifs or self.draws > draws or isinstance(node, ast.DictComp))
        is_even = is_even and hidden.keys().isdisjoint(x.id for x in syntax.reads(node.elt))
        is_even = is_even and not any(isinstance(x, ast.Call) for x in ast.walk(node.elt))
        sizes = [len(x.value) if type(x.value) is range else None for x in found if is_even]
        box.sizes.update(sizes or [None])
        is_few = bool(found) and all(
            type(x.value) is range and not x.value[FEW_DRAWS:] for x in found
        )
        box.has_draws |= self.draws > draws and not is_few
        if isinstance(node, ast.GeneratorExp):  # it runs later, as its items are taken
            self.effects += any(x.id in self.frame.shared for x in syntax.reads(node))
        return Flow([box])

    def _loops(self, node: Any, box: Box, loops: list[ast.comprehension]) -> None:
        if not loops:
            if isinstance(node, ast.DictComp):
                key = self.value(node.key)
                self.enter(box, key, self.value(node.value))
                if not _is_target(node.key, node):  # the last of several values would count
                    self.effects += 1
            else:
                flow = self.value(node.elt)
                self.put(box, self.tag(node, flow) if box.form == "list" else flow)
                if box.form == "set":
                    self.hashed(box.items)
            return
        loop, *rest = loops
        view = self.viewed(loop.iter, self.value(loop.iter))
        with self.turns(view, box.form == "iterator" and node not in self.drained) as made:
            self.assign(loop.target, view.items, loop.target, is_own=True)
            self.effects += loop.is_async
            for test in loop.ifs:
                self.truth(self.value(test))
            self._loops(node, box, rest)
            made.append(box)
        view.keeps_items = not isinstance(node, ast.DictComp) and _is_target(node.elt, node)

    def closure(self, node: ast.FunctionDef | ast.Lambda) -> Flow:
        arguments = node.args
        names = [x.arg for x in (*arguments.posonlyargs, *arguments.args)]
        pairs = [
            *zip(names[::-1], arguments.defaults[::-1], strict=False),
            *zip((x.arg for x in arguments.kwonlyargs), arguments.kw_defaults, strict=True),
        ]
        made = self.made.setdefault((node, self.calls), Closure(node, self.frame, {}))
        for name, default in pairs:
            if default:
                flow = made.defaults[name] = self.hold((made, name), self.value(default))
                self.lasting |= flow
        return Flow([made])

    def attribute(self, node: ast.AST, base: Flow, name: str) -> Flow:
        """Give an attribute that is not called at once."""
        found, tags = list[Flow](), base - bare(base)
        self.risks += 1
        self.note_name(name)
        is_foreign = all(type(x) is Const and is_namespace(x.value) for x in base)
        if not is_foreign and (codes := self.methods_named(name)):
            if (
                all(type(x) is property for x in codes)
                and name not in self.survey.names.set_attributes
            ):
                self.select(tags, name)
                found += (self.apply(node, self.abstract(x.fget), [base]) for x in codes)
            else:  # a bound method takes its object along
                return self.unknown(base, union(map(constant, codes)))
        else:
            found.append(self.carried(tags, Operation(attribute, (), (Const(name),))))
        for value in bare(base):
            if type(value) is Box and value.cls and not value.has_escaped:
                found.append(self._of_object(node, value, name))
            elif type(value) is Box and value.form == "array" and name == "size":
                self.ask(value, Question.LEN)
                found.append(INTEGERS - BOOL)
            elif type(value) is Const:
                found.append(self._of_constant(value.value, name))
            else:
                self.effects += self.survey.has_hooks
                found.append(self.by_name(name) | self.escape(Flow([value])))
        return union(found)

    def note_name(self, name: str) -> None:
        """Note the use of an attribute, in case it is a constructor and this is not in one."""
        if name in CONSTRUCTORS and getattr(self.frame.tree, "name", "") not in CONSTRUCTORS:
            self.has_grown |= not self.remakes_objects
            self.remakes_objects = True

    def select(self, tags: Flow, name: str) -> None:
        """Observe which of the user's methods the tagged values have under a name."""
        for tag in tags:
            self.observe(tag, Operation(method, (), (Const(name),)))

    def by_name(self, name: str) -> Flow:
        """Let what any of the user's modules has under a name escape."""
        for holder, _ in self.reach.spaces.values() if self.reach.has_module else ():
            if type(holder) is dict and name in holder:
                self.escape(self.abstract(holder[name]))
        return UNKNOWN

    def _of_object(self, node: ast.AST, box: Box, name: str) -> Flow:
        if box.form == "tuple" and name in getattr(box.cls, "_fields", ()):
            return self.cell(box, [Const(box.cls._fields.index(name))], node)
        if box.form != "object" or name.startswith("__"):
            return self.unknown(Flow([box]))
        own, default = self.cell(box, [Const(name)], node), class_attribute(box.cls, name)
        if default is syntax.UNKNOWN or type(default) is property:
            return own
        if is_immutable(default) and not self._is_set_on_a_class(name):
            return own | constant(default)
        return own | (self.unknown(Flow([box])) if hasattr(type(default), "__get__") else UNKNOWN)

    def _is_set_on_a_class(self, name: str) -> bool:
        return self.reach.goes_by_name or name in self.loose_attributes

    def _of_constant(self, value: Any, name: str) -> Flow:
        scope = self.frame.scope
        if isinstance(value, ModuleType) and name in vars(value):
            is_data = type(vars(value)[name]) in (list, dict, set)
            if scope.is_steady_attribute(name) and (
                not is_data or owner_of_module(value.__name__) == "user"
            ):
                return self.abstract(vars(value)[name])
        elif is_generator(value):
            if patches.draw_name(found := getattr(value, name, None)):
                return constant(found)
        elif isinstance(value, enum.EnumMeta) and name in value.__members__:
            return constant(value[name])
        elif name not in self.survey.names.set_attributes and not isinstance(value, type):
            try:
                if not hooks_of(type(value)) and is_immutable(found := attribute(value, name)):
                    return constant(found)
            except Exception:
                pass
        elif isinstance(value, type) and not self._is_set_on_a_class(name):
            found = class_attribute(value, name)
            if is_immutable(found) or value is dict:
                return constant(getattr(value, name, None))
        self.effects += self.survey.has_hooks
        return self.by_name(name) | self.escape(constant(value))


def _is_target(part: ast.expr, node: Any) -> bool:
    target = node.generators[0].target
    is_named = isinstance(part, ast.Name) and isinstance(target, ast.Name)
    return is_named and part.id == target.id and len(node.generators) == 1  # type: ignore[attr-defined]
