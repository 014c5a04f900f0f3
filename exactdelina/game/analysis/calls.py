"""`Calls`: which function, method or class a call reaches, and with what arguments."""

import ast
import dataclasses
import inspect
from abc import ABC, abstractmethod
from types import FunctionType, MethodType
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.analysis.entering import Arguments, Entering
from exactdelina.game.analysis.expressions import class_attribute, is_namespace
from exactdelina.game.analysis.store import is_plain_class
from exactdelina.game.analysis.values import (
    BLIND,
    NONE,
    NOTHING,
    Box,
    Closure,
    Const,
    Flow,
    Tag,
    bare,
    boxes,
    constant,
    union,
)
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.alike import hooks_of, is_written

_DRAINING = words("sum max min sorted list tuple set frozenset Counter")


class Calls(Entering, ABC):
    @abstractmethod
    def standard(self, callee: Any, args: Arguments) -> Flow | None:
        """Give the flow of a call of a function of Python's or NumPy's, if it is understood."""

    @abstractmethod
    def of_container(self, receiver: Flow, name: str, args: Arguments) -> Flow:
        """Give the flow of a call of a method that is not the user's."""

    @abstractmethod
    def printed(self, node: ast.Call) -> bool:
        """Follow a call if it is a `print`."""

    def apply(self, node: ast.AST, callee: Flow, args: list[Flow]) -> Flow:
        part = self.made.setdefault((node, "argument"), syntax.placed(ast.Pass(), node))
        return self._called(callee, Arguments(node, [part] * len(args), args, {}))

    def call(self, node: ast.Call) -> Flow:
        func = node.func
        if self.printed(node):
            return NONE
        if getattr(func, "id", "") in _DRAINING:
            self.drained.update(node.args[:1])
        elif getattr(func, "id", "") == "super":
            self.escape(union(self.frame.values.values()))
        receiver = self.value(func.value) if isinstance(func, ast.Attribute) else None
        callee = self.value(func) if receiver is None else NOTHING
        if any(isinstance(x, ast.Starred) for x in node.args) or not all(
            x.arg for x in node.keywords
        ):
            if isinstance(func, ast.Attribute):
                callee = self.value(func)
            return self.unknown(callee, self.opaque(ast.Call(ast.Pass(), node.args, node.keywords)))  # type: ignore[arg-type]
        before = self.draws
        flows = [self.value(x) for x in node.args]
        options = {str(x.arg): self.value(x.value) for x in node.keywords}
        args, draws = Arguments(node, [*node.args], flows, options), self.draws
        if receiver is not None and isinstance(func, ast.Attribute):
            if func.attr == "append":
                self.receivers[self.at(node)] |= receiver
                for box in boxes(receiver):
                    box.has_draws |= draws > before
            found = self._method(receiver, func, args)
        else:
            found = self._called(callee, args)
        is_scalar = not any(type(x) is Box and x.form != "tuple" for x in found)
        return self.tag(node, found) if self.draws > draws and is_scalar else found

    def _method(self, receiver: Flow, func: ast.Attribute, args: Arguments) -> Flow:
        name, found = func.attr, list[Flow]()
        codes, tags = self.methods_named(name), receiver - bare(receiver)
        self.note_name(name)
        own = dict[Any, None]()
        rest = []
        for value in bare(receiver):
            is_constant = type(value) is Const
            cls = value.cls if type(value) is Box else type(value.value) if is_constant else None
            if is_constant and isinstance(value.value, type) and codes:
                code = class_attribute(value.value, name)
                if type(code) is classmethod:
                    found.append(self._called(self.abstract(code.__func__), args.after(receiver)))
                else:
                    found.append(self._called(self._unbound(code), args))
            elif (
                cls
                and type(code := class_attribute(cls, name)) in (FunctionType, staticmethod)
                and (
                    code in codes
                    and name not in self.survey.names.set_attributes
                    and Const(name) not in getattr(value, "cells", ())
                )
            ):
                own[code] = None
            elif (is_constant and _has_callables(value.value)) or (
                type(value) is Box and value.form == "object"
            ):
                found.append(self._called(self.attribute(func, Flow([value]), name), args))
            else:
                rest.append(value)
        if codes and any(not isinstance(x, Box) or x.has_escaped for x in rest):
            own.update(dict.fromkeys(codes))
        for code in own:
            if type(code) is FunctionType:
                found.append(self._called(self.abstract(code), args.after(receiver)))
            elif type(code) is staticmethod:
                found.append(self._called(self.abstract(code.__func__), args))
            else:
                found.append(self.unknown(constant(code), receiver, args.every))
        if own:
            self.select(tags, name)
        if rest or not own:
            found.append(self.of_container(Flow(rest) | (NOTHING if own else tags), name, args))
        return union(found)

    def _unbound(self, code: Any) -> Flow:
        if type(code) is staticmethod:
            return self.abstract(code.__func__)
        return self.abstract(code) if type(code) is FunctionType else self.escape(constant(code))

    def _called(self, callee: Flow, args: Arguments) -> Flow:
        found = []
        for value in callee:
            flow = None
            if type(value) is Closure:
                flow = self.enter_closure(value, args)
            elif type(value) is Const:
                flow = self._of_code(value.value, args)
            if flow is None:
                self.hand_over(args, value)
                flow = self.unknown(Flow([value]), args.every)
                self.draws += 1
            found.append(flow)
        return union(found)

    def hand_over(self, args: Arguments, callee: Any) -> None:
        """Note that the arguments go to a function, or a named method, that is not followed."""
        code = getattr(callee, "value", None)
        name = callee if type(callee) is str else getattr(code, "__name__", "")
        is_read = type(code) is FunctionType and is_written(code) and self.survey.definition(code)
        is_users = is_read or (isinstance(code, type) and code in self.reach.classes)
        if name not in BLIND and not is_users and type(callee) not in (Closure, Tag):
            for node, arg in zip(args.nodes, args.flows, strict=True):
                self.spoken(node, arg)

    def _of_code(self, callee: Any, args: Arguments) -> Flow | None:
        if (found := self.standard(callee, args)) is not None:
            return found
        if type(callee) is FunctionType and callee in self.reach.functions:
            return self.enter_function(callee, args)
        if type(callee) is MethodType and type(callee.__func__) is FunctionType:
            self.obtained.add(id(callee.__func__))
            return self._of_code(callee.__func__, args.after(self.abstract(callee.__self__)))
        if isinstance(callee, type) and callee in self.reach.classes:
            return self._constructed(callee, args)
        return None

    def _constructed(self, cls: Any, args: Arguments) -> Flow | None:
        if issubclass(cls, tuple) and hasattr(cls, "_fields") and not hooks_of(cls):
            given = dict(zip(cls._fields, args.flows, strict=False)) | args.options
            if is_written(cls.__new__) or given.keys() != set(cls._fields):
                return None
            box = self.box(args.node, "tuple", cls)
            for place, name in enumerate(cls._fields):
                self.put(box, given[name], Const(place))
                self.put(box, given[name])
            return Flow([box])
        if not is_plain_class(cls):
            return None
        made = Flow([box := self.box(args.node, "object", cls)])
        start = cls.__init__
        if type(start) is FunctionType and is_written(start):
            effects = self.effects
            self._called(self.abstract(start), args.after(made))
            self.effects = max(self.effects, effects + 1)
        elif "__dataclass_fields__" in vars(cls) and cls.__dataclass_params__.init:
            if not self._fill(box, args):
                return None
            if after := getattr(cls, "__post_init__", None):
                self.apply(args.node, self.abstract(after), [made])
        elif start is not object.__init__:
            return None
        return made

    def _fill(self, box: Box, args: Arguments) -> bool:
        """Do what a dataclass's own `__init__` does."""
        fields = dataclasses.fields(box.cls)
        names = list(inspect.signature(box.cls.__init__).parameters)[1:]
        given = dict(zip(names, args.flows, strict=False)) | args.options
        if not given.keys() <= {x.name for x in fields} or len(args.flows) > len(names):
            return False
        if any(hasattr(class_attribute(box.cls, x.name), "__set__") for x in fields):
            return False
        for field in fields:
            if field.name in given:
                flow = given[field.name]
            elif field.default_factory is not dataclasses.MISSING:
                node = self.made.setdefault(
                    (args.node, field), syntax.placed(ast.Pass(), args.node)
                )
                flow = self.apply(node, self.abstract(field.default_factory), [])
            else:
                flow = (
                    NOTHING
                    if field.default is dataclasses.MISSING
                    else self.abstract(field.default)
                )
            self.put(box, flow, Const(field.name))
        return True


def _has_callables(value: Any) -> bool:
    return is_namespace(value) or isinstance(value, type)
