"""`Library`: what Python's and NumPy's functions do with flows."""

import ast
import collections
import random
from collections.abc import Callable
from types import FunctionType
from typing import Any

from exactdelina.game.analysis.draws import Draws, is_no_mapping
from exactdelina.game.analysis.entering import Arguments
from exactdelina.game.analysis.prints import Prints
from exactdelina.game.analysis.values import (
    ANY,
    BLIND,
    BOOL,
    INTEGERS,
    NONE,
    NOTHING,
    NUMBERS,
    REAL,
    TEXT,
    UNKNOWN,
    WHOLE,
    Box,
    Closure,
    Const,
    Flow,
    Form,
    bare,
    boxes,
    constant,
    is_list,
    kinds,
    only_integer,
    union,
)
from exactdelina.game.frontend.scope import standard_name_of
from exactdelina.game.runtime import support
from exactdelina.game.runtime.alike import Operation
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.questions import Question

_CONVERSIONS: dict[str, tuple[Callable[[Any], Any], Flow]] = {
    **{"int": (int, WHOLE), "str": (str, TEXT), "float": (float, REAL), "ord": (ord, WHOLE)},
}
_CONTAINERS: dict[str, Form] = {
    **{"list": "list", "tuple": "tuple", "set": "set", "frozenset": "set", "Counter": "counter"},
}


class Library(Draws, Prints):
    def standard(self, callee: Any, args: Arguments) -> Flow | None:
        if name := patches.draw_name(callee):
            is_numpy = type(patches.ideal(callee)).__name__ == "IdealMethod"
            self.draws += 1
            return (self.of_numpy if is_numpy else self.of_random)(name, args)
        if callee is support.array:
            return self.reduced("array", args)
        if callee is random.Random or callee is random.SystemRandom:
            return None if args.every else constant(random._inst)
        if getattr(callee, "__qualname__", "") == "dict.fromkeys":
            return self._from_keys(args)
        is_median = (
            getattr(callee, "__module__", "") == "statistics" and callee.__name__ == "median"
        )
        if is_median and len(args.flows) == 1 and not args.options:
            view = self.viewed(args.nodes[0], args.flows[0])
            return self.middle(view) if kinds(view.items) == REAL else None
        name = standard_name_of(callee)
        if name.startswith("numpy."):
            return self._of_array(name.removeprefix("numpy."), args)
        if getattr(callee, "__module__", "") == "math":
            return self._of_math(name, args)
        if name in ("max", "min", "sorted"):
            return self._ranking(name, args)
        if name in ("roll", "pool", "choose"):
            return self.of_ours(name, args)
        if (name, *args.options) in (("zip", "strict"), ("enumerate", "start")):
            self.use(*args.options.values())
            return self._stepped(name, args)
        return None if args.options else self._builtin(name, callee, args)

    def _builtin(self, name: str, callee: Any, args: Arguments) -> Flow | None:
        node, nodes = args.node, args.nodes
        match name, args.flows:
            case "range", _:
                self.use(args.every)
                numbers = [only_integer(x) for x in args.flows]
                if None not in numbers and 0 < len(numbers) <= 3 and numbers[2:] != [0]:
                    return constant(range(*numbers))  # type: ignore[arg-type]
                self.risks += not kinds(args.every) <= INTEGERS or len(numbers) > 2
                self.put(box := self.box(node, "tuple"), WHOLE)
                self.put(box, WHOLE, ANY)
                return Flow([box])
            case "len", [flow]:
                return self._length(nodes[0], flow)
            case "bool", [flow]:
                return self.truth(flow)
            case "int", [flow] if atom := self.rounded(node, flow):
                return atom
            case "abs" | "round", [flow] if kinds(flow) <= NUMBERS:
                self.use(flow)
                return WHOLE if name == "round" or kinds(flow) <= INTEGERS else REAL
            case "int" | "str" | "float" | "ord", [flow]:
                function, kind = _CONVERSIONS[name]
                self.spoken(nodes[0], flow)
                self.use(bare(flow))
                self.risks += name != "str" and not kinds(flow) <= INTEGERS
                return kind | self.carried(flow, Operation(function))
            case "int" | "float", []:
                return constant(callee())
            case "isinstance", [flow, classes] if all(map(_is_builtin_class, classes)):
                for tag in flow - bare(flow):
                    self.observe(tag, Operation(type))
                self.escape(Flow(x for x in boxes(flow) if x.form == "array"))  # it may be lazy
                return BOOL
            case "sum", [flow]:
                view = self.viewed(nodes[0], flow)
                self.use(view.items)
                self.ask(view, Question.SUM, self.at(nodes[0]))
                found = kinds(view.items)
                self.risks += not found <= NUMBERS
                return (
                    WHOLE if found <= INTEGERS else WHOLE | (REAL if found <= NUMBERS else UNKNOWN)
                )
            case "any" | "all", [flow]:
                self.ask(view := self.viewed(nodes[0], flow), Question.MEMBERS)
                return self.truth(view.items)
            case "list" | "tuple" | "set" | "frozenset" | "Counter", [] | [_]:
                return self._collected(_CONTAINERS[name], args)
            case "dict", []:
                return Flow([self.box(node, "dict")])
            case "defaultdict", [factory] if factory == constant(int):
                self.put(box := self.box(node, "counter", collections.defaultdict), WHOLE, ANY)
                return Flow([box])
            case "copy" | "deepcopy", [flow] if all(map(_is_flat_list, bare(flow))):
                return Flow([self.made_from(node, "list", self.viewed(nodes[0], flow))])
            case "zip" | "enumerate" | "reversed" | "iter", [_, *_]:
                return self._stepped(name, args)
            case "next", [flow] | [flow, _]:
                self.effects += 1
                return self.in_order(nodes[0], flow) | union(args.flows[1:])
            case "map" | "filter", [function, flow] if function != NONE:
                view, made = self.viewed(nodes[1], flow), self.box(node, "iterator")
                if not all(_is_free_of_order(x) for x in function):
                    self.spoken(nodes[1], flow)
                with self.turns(view, node not in self.drained) as targets:
                    result = self.apply(node, function, [view.items])
                    if name == "filter":
                        self.truth(result)
                    self.put(made, result if name == "map" else view.items)
                    targets.append(made)
                view.keeps_items = name == "filter"
                return Flow([made])
        return None

    def _length(self, node: ast.AST, flow: Flow) -> Flow:
        found = [self.carried(flow, Operation(len))]
        for value in bare(flow):
            if type(value) is Box and value.form != "object":
                self.ask(value, Question.LEN, self.at(node))
            elif type(value) is Const and type(value.value) in (list, tuple, dict, str):
                found.append(constant(len(value.value)))
                continue
            else:
                self.use(Flow([value]))
            found.append(WHOLE)
        return union(found)

    def _collected(self, form: Form, args: Arguments) -> Flow | None:
        if not args.flows:
            box = self.box(args.node, form)
            box.sizes.add(None)
        elif form == "counter" and not all(map(is_no_mapping, bare(args.flows[0]))):
            return None
        else:
            view = self.viewed(args.nodes[0], args.flows[0])
            box = self.made_from(
                args.node, form, view, "distinct" if form in ("set", "counter") else "copy"
            )
            if form == "counter":
                self.ask(view, Question.COUNTS)
        if form == "counter":
            self.put(box, WHOLE, ANY)
        return Flow([box])

    def _from_keys(self, args: Arguments) -> Flow | None:
        if args.options or not 1 <= len(args.flows) <= 2:
            return None
        view = self.viewed(args.nodes[0], args.flows[0])
        self.put(
            box := self.made_from(args.node, "dict", view, "distinct"), (*args.flows, NONE)[1], ANY
        )
        return Flow([box])

    def _stepped(self, name: str, args: Arguments) -> Flow | None:
        """Give an iterator that takes the items of its arguments in order, one at a time."""
        passed = len(args.flows) if name == "zip" else 1
        if name == "iter" and len(args.flows) > 1:
            return None
        self.use(*args.flows[passed:])
        views = [self.viewed(*pair) for pair in zip(args.nodes[:passed], args.flows, strict=False)]
        made = self.box(args.node, "iterator")
        for view in views:
            self.ask(view, Question.ORDER)
            self.links.add((made, view, "steps"))
            view.is_stepped = True
        parts = [WHOLE] * (name == "enumerate") + [view.items for view in views]
        self.put(made, self.row(args.node, parts) if name in ("zip", "enumerate") else parts[0])
        return Flow([made])

    def _ranking(self, name: str, args: Arguments) -> Flow | None:
        node, options = args.node, dict(args.options)
        key, default = options.pop("key", None), options.pop("default", NOTHING)
        self.truth(options.pop("reverse", NOTHING))
        if options or not args.flows or (len(args.flows) > 1 and (key or name == "sorted")):
            return None
        if len(args.flows) > 1:
            self.risks += not kinds(args.every) <= NUMBERS
            return self._bounded(name, args.flows)
        view = self.viewed(args.nodes[0], args.flows[0])
        self.risks += 1
        if key:
            with self.turns(view):
                self.use(self.apply(node, key, [view.items]))
            self.ask(view, Question.ORDER)
            view.has_ties_checked = True
        else:
            self.ranked(view.items)
        if name == "sorted":
            return Flow([self.made_from(node, "list", view, "sorted")])
        self.ask(view, Question.MAX if name == "max" else Question.MIN)
        return view.items | default

    def _bounded(self, name: str, flows: list[Flow]) -> Flow:
        """Give `max` or `min` of several values. With one integer, it is a plain operation."""
        for flow, other in (flows, flows[::-1]) if len(flows) == 2 else ():
            if (number := only_integer(other)) is not None and other == bare(other):
                function = max if name == "max" else min
                operation = Operation.beside(
                    function, Const(number), flow is not flows[0]
                )._replace(rises=kinds(flow) == WHOLE, limit=number if name == "min" else None)
                self.use(bare(flow))
                return (
                    kinds(flow) | WHOLE | self.carried(flow, operation)
                    if kinds(flow) <= NUMBERS
                    else self.unknown(flow)
                )
        return self.ranked(union(flows))

    def _of_math(self, name: str, args: Arguments) -> Flow:
        if name == "floor" and (atom := self.rounded(args.node, args.every)):
            return atom
        if not kinds(args.every) <= NUMBERS:
            return self.unknown(args.every)
        self.use(args.every)
        self.risks += 1
        return WHOLE if name in ("floor", "ceil") else NUMBERS

    def _of_array(self, name: str, args: Arguments) -> Flow | None:
        if name in ("zeros", "ones") and len(args.flows) == 1 and kinds(args.flows[0]) <= WHOLE:
            types = {constant(int): WHOLE, constant(bool): BOOL, constant(float): REAL}
            items = types.get(args.options.get("dtype", constant(float)))
            if items and args.options.keys() <= {"dtype"}:
                self.use(args.flows[0])
                self.put(box := self.box(args.node, "array"), items)
                box.sizes.add(only_integer(args.flows[0]))
                return Flow([box])
        return self.reduced(name, args)


def _is_free_of_order(function: Any) -> bool:
    """Tell whether a function is the user's, or is blind to the order of a set."""
    code = getattr(function, "value", None)
    return (
        type(function) is Closure or type(code) is FunctionType or standard_name_of(code) in BLIND
    )


def _is_builtin_class(value: Any) -> bool:
    if type(value) is Box and value.form == "tuple":
        return all(map(_is_builtin_class, value.items))
    return type(value) is Const and type(value.value) is type


def _is_flat_list(value: Any) -> bool:
    return is_list(value) and kinds(value.items) <= NUMBERS | TEXT
