"""`Library`: what Python's and NumPy's functions, and the draws, do with flows."""

import ast
import collections
import random
import re
from collections.abc import Callable
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.analysis.calls import Arguments
from exactdelina.game.analysis.methods import Methods
from exactdelina.game.analysis.values import (
    ANY,
    BOOL,
    INTEGERS,
    NONE,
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
    Position,
    Uniform,
    bare,
    boxes,
    constant,
    domain_of,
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
_UNIFORM = words("random rand random_sample ranf")
_ROUNDING = words("int floor")


class Library(Methods):
    """`handfuls` has the draws of several values that could as well be made one at a time."""

    handfuls: dict[Position, bool]

    def printed(self, node: ast.Call) -> bool:
        is_print = isinstance(node.func, ast.Name) and node.func.id == "print"
        if not is_print or any(x.arg not in ("sep", "end", "flush") for x in node.keywords):
            return False
        if self.value(node.func) != constant(print):
            return False
        for part in node.args:
            self._shown(part)
        self.use(*(self.value(x.value) for x in node.keywords))
        return True

    def _shown(self, node: ast.expr) -> None:
        """Follow what is only printed. Its value does not matter, unless that can raise or act."""
        match node:
            case ast.JoinedStr(parts):
                for part in parts:
                    self._shown(part)
            case ast.FormattedValue(inner, _, None) | ast.Starred(inner):
                self._shown(inner)
                if isinstance(node, ast.Starred):
                    self.ask(self.viewed(inner, self.value(inner)), Question.LEN)
            case ast.Call(ast.Name("str") as callee, [inner], []) if self.value(callee) == constant(
                str
            ):
                self._shown(inner)
            case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), values, []) if (
                not re.search(r"{[^}]*[:.[]", text)
            ):
                for value in values:
                    self._shown(value)
            case ast.BinOp(left, ast.Add(), right) if _is_text(left) and _is_text(right):
                self._shown(left)
                self._shown(right)
            case _:
                flow = self.value(node)
                if self.survey.defines("__str__", "__repr__", "__format__"):
                    self.use(flow) if not kinds(flow) <= NUMBERS | TEXT else None

    def standard(self, callee: Any, args: Arguments) -> Flow | None:
        if name := patches.draw_name(callee):
            is_numpy = type(patches.ideal(callee)).__name__ == "IdealMethod"
            self.draws += 1
            return (self._of_numpy if is_numpy else self._of_random)(name, args)
        if callee is support.array:
            return self.reduced("array", args)
        if callee is random.Random or callee is random.SystemRandom:
            return None if args.every else constant(random._inst)
        if getattr(callee, "__qualname__", "") == "dict.fromkeys":
            return self._from_keys(args)
        name = standard_name_of(callee)
        if name.startswith("numpy."):
            return self._of_array(name.removeprefix("numpy."), args)
        if getattr(callee, "__module__", "") == "math":
            return self._of_math(name, args)
        if name in ("max", "min", "sorted"):
            return self._ranking(name, args)
        if name in ("roll", "pool", "choose"):
            return self._of_ours(name, args)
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
            case "int", [flow] if atom := self._rounded(node, flow):
                return atom
            case "abs" | "round", [flow] if kinds(flow) <= NUMBERS:
                self.use(flow)
                return WHOLE if name == "round" or kinds(flow) <= INTEGERS else REAL
            case "int" | "str" | "float" | "ord", [flow]:
                function, kind = _CONVERSIONS[name]
                self.spoken(nodes[0], bare(flow))
                self.risks += name != "str" and not kinds(flow) <= INTEGERS
                return kind | self.carried(flow, Operation(function))
            case "int" | "float", []:
                return constant(callee())
            case "isinstance", [flow, classes] if all(map(_is_builtin_class, classes)):
                for tag in flow - bare(flow):
                    self.observe(tag, Operation(type))
                return BOOL
            case "sum", [flow]:
                view = self.viewed(nodes[0], flow)
                self.use(view.items)
                self.ask(view, Question.SUM, self.at(nodes[0]))
                found = kinds(view.items)
                self.risks += not found <= NUMBERS
                view.is_inexact = Kind.REAL in found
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
                with self.turns(view, node not in self.drained) as targets:
                    result = self.apply(node, function, [view.items])
                    self.truth(result) if name == "filter" else None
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
        elif form == "counter" and not all(map(_is_no_mapping, bare(args.flows[0]))):
            return None
        else:
            view = self.viewed(args.nodes[0], args.flows[0])
            box = self.made_from(
                args.node, form, view, "distinct" if form in ("set", "counter") else "copy"
            )
            self.ask(view, Question.COUNTS) if form == "counter" else None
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
        if name == "floor" and (atom := self._rounded(args.node, args.every)):
            return atom
        if not kinds(args.every) <= NUMBERS:
            return self.unknown(args.every)
        self.use(args.every)
        self.risks += 1
        return WHOLE if name in ("floor", "ceil") else NUMBERS

    def _rounded(self, node: ast.AST, flow: Flow) -> Flow:
        """Give the atom for `int(random() * n)`, written in one piece."""
        match list(bare(flow)), getattr(node, "args", None):
            case [Uniform(scale)], [ast.BinOp() as product] if any(
                isinstance(x, ast.Call) for x in (product.left, product.right)
            ):
                self.escape(flow)
                return self._die(node, range(scale))
        return NOTHING

    def _die(self, node: ast.AST, faces: range) -> Flow:
        self.draws += 1
        domain = domain_of(faces)
        return Flow([Atom(self.symmetry(node), domain)]) if domain else WHOLE

    def _of_ours(self, name: str, args: Arguments) -> Flow | None:
        if len(args.flows) != 1 or args.options:
            return None
        self.draws += 1
        self.risks += 1
        if name == "choose":
            view = self.viewed(args.nodes[0], args.flows[0])
            self.ask(view, Question.ORDER)
            view.has_ties_checked = True
            self.unknown(view.items)
            return bare(view.items)
        self.use(args.every)
        if name == "roll":
            return WHOLE
        self.put(box := self.box(args.node, "tuple"), WHOLE)
        self.put(box, WHOLE, ANY)
        return Flow([box])

    def _of_random(self, name: str, args: Arguments) -> Flow | None:
        node, flows, options = args.node, args.flows, dict(args.options)
        match name, flows:
            case "randint" | "randrange", _ if not options:
                return self._integer(args, flows, name == "randint")
            case "random", []:
                return Flow([Uniform(1)])
            case "uniform" | "getrandbits" | "binomialvariate", _:
                self.use(args.every)
                self.risks += 1
                return REAL if name == "uniform" else WHOLE
            case "shuffle", [flow] if all(_is_list(x) for x in bare(flow)):
                self.escape(flow - bare(flow))
                for box in boxes(flow):
                    self.shuffle(node, box)
                return NONE
            case "choice", [_] if not options:
                return self._one_of(args)
            case "sample", [_] | [_, _] if options.keys() <= {"k"}:
                self.use(*flows[1:], *options.values())
                self.box(node, "list").is_sample = True
                return self._handful(args, "list", self._one_of(args), False)
            case "choices", [_] | [_, _]:
                count, weights = options.pop("k", WHOLE), [*flows[1:], *options.values()]
                self.use(count)
                items = self._one_of(args, weights)
                return self._handful(args, "list", items, kinds(count) == WHOLE)
        return None

    def _integer(self, args: Arguments, ends: list[Flow], is_closed: bool) -> Flow:
        self.use(*ends)
        numbers = [x for x in map(only_integer, ends) if x is not None]
        if not 1 + is_closed <= len(numbers) == len(ends) <= 2:
            self.risks += 1
            return WHOLE
        numbers[-1] += is_closed
        self.risks += not range(*numbers)
        return self._die(args.node, range(*numbers))

    def _one_of(self, args: Arguments, weights: list[Flow] | None = None) -> Flow | None:
        """Give an item that is drawn from the first argument."""
        population = args.flows[0]
        if not all(_is_no_mapping(x) and getattr(x, "form", "") != "set" for x in bare(population)):
            return None
        view = self.viewed(args.nodes[0], population)
        self.ask(view, Question.ORDER if weights else Question.COUNTS)
        for flow in weights or ():
            self.use(self.in_order(args.node.func, flow) if flow != NONE else NOTHING)
        self.risks += bool(boxes(population) or weights)
        return Flow(x._replace(is_listed=False) if type(x) is Atom else x for x in view.items)

    def _handful(
        self, args: Arguments, form: Form, items: Flow | None, is_alike: bool
    ) -> Flow | None:
        """Give a list or an array of draws, which if `is_alike` are independent."""
        if items is None:
            return None
        box, at = self.box(args.node, form), self.at(args.node)
        self.put(box, self.tag(args.node, items))
        box.sizes.add(None)
        box.has_draws = is_alike
        self.risks += 1
        self.handfuls[at] = is_alike and self.handfuls.get(at, True)
        return Flow([box])

    def _of_numpy(self, name: str, args: Arguments) -> Flow | None:
        if name in ("default_rng", "RandomState") and not args.every:
            return constant(patches.arrays().made(name))
        if name == "shuffle":
            return self._of_random(name, args)
        if name == "permutation" and len(args.flows) == 1 and not args.options:
            if not kinds(args.every) <= WHOLE:
                return None
            self.use(args.every)
            self.box(args.node, "array").is_sample = True
            return self._handful(args, "array", WHOLE, False)
        flows, options = list(args.flows), dict(args.options)
        place = {"randint": 2, "integers": 2, "choice": 1}.get(name, 0)
        size = options.pop("size", None) or (flows.pop(place) if len(flows) == place + 1 else None)
        items: Flow | None = None
        if size and not kinds(size) <= WHOLE:
            return None
        self.use(size or NOTHING)
        is_alike = True
        if name in _UNIFORM and not flows and not options:
            items, is_alike = Flow([Uniform(1)]) if not size else REAL, False
        elif name in ("randint", "integers") and options.keys() <= {"low", "high"}:
            ends = [*flows, *(options[x] for x in ("low", "high") if x in options)]
            if kinds(union(ends)) <= WHOLE and (flows or "low" in options):
                items = self._integer(args, ends, False)
        elif name == "choice" and len(flows) == 1 and options.keys() <= {"replace", "p"}:
            is_alike = "replace" not in options or options["replace"] == constant(True)
            self.use(options.get("replace", NOTHING))
            if kinds(flows[0]) <= WHOLE and "p" not in options:
                items = self._integer(args, flows, False)
            elif (found := self._one_of(args, [options["p"]] if "p" in options else None)) and (
                kinds(found) == WHOLE
            ):
                self.escape(found - bare(found))
                items = bare(found)
        return self._handful(args, "array", items, is_alike) if size else items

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


def _is_text(node: ast.expr) -> bool:
    match node:
        case ast.Constant(str()) | ast.JoinedStr() | ast.Call(ast.Name("str")):
            return True
        case ast.BinOp(left, ast.Add(), right):
            return _is_text(left) and _is_text(right)
    return False


def _is_builtin_class(value: Any) -> bool:
    if type(value) is Box and value.form == "tuple":
        return all(map(_is_builtin_class, value.items))
    return type(value) is Const and type(value.value) is type


def _is_list(value: Any) -> bool:
    return type(value) is Box and value.form == "list" and not value.has_escaped


def _is_flat_list(value: Any) -> bool:
    return _is_list(value) and kinds(value.items) <= NUMBERS | TEXT


def _is_no_mapping(value: Any) -> bool:
    if type(value) is Box:
        return value.form not in ("dict", "counter", "object") and not value.has_escaped
    return value is Kind.TEXT or (
        type(value) is Const and type(value.value) in (list, tuple, range, str)
    )
