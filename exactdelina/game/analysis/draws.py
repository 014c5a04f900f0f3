"""`Draws`: the flows that `random`, NumPy's generators and our own draws give."""

import ast
from abc import ABC
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.analysis.entering import Arguments
from exactdelina.game.analysis.methods import Methods
from exactdelina.game.analysis.values import (
    ANY,
    NONE,
    NOTHING,
    NUMBERS,
    REAL,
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
    is_list,
    kinds,
    only_integer,
    union,
)
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.questions import Question

_UNIFORM = words("random rand random_sample ranf")


class Draws(Methods, ABC):
    """`handfuls` has the draws of several values that could as well be made one at a time."""

    handfuls: dict[Position, bool]

    def rounded(self, node: ast.AST, flow: Flow) -> Flow:
        """Give the atom for `int(random() * n)`, written in one piece."""
        match list(bare(flow)), getattr(node, "args", None):
            case [Uniform(scale)], [ast.BinOp() as product] if any(
                isinstance(x, ast.Call) and any(self.is_draw(x.func, name) for name in _UNIFORM)
                for x in (product.left, product.right)
            ):
                self.escape(flow)
                return self._die(node, range(scale))
        return NOTHING

    def _die(self, node: ast.AST, faces: range) -> Flow:
        self.draws += 1
        domain = domain_of(faces)
        return Flow([Atom(self.symmetry(node), domain)]) if domain else WHOLE

    def of_ours(self, name: str, args: Arguments) -> Flow | None:
        if (
            len(args.flows) != 1
            or args.options.keys() - {"player"}
            or (args.options and name != "choose")
        ):
            return None
        self.draws += 1
        self.risks += 1
        if name == "choose":
            self.use(*args.options.values())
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

    def of_random(self, name: str, args: Arguments) -> Flow | None:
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
            case "shuffle", [flow] if all(is_list(x) for x in bare(flow)):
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
        if not all(is_no_mapping(x) and getattr(x, "form", "") != "set" for x in bare(population)):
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

    def of_numpy(self, name: str, args: Arguments) -> Flow | None:
        if name in ("default_rng", "RandomState") and not args.every:
            return constant(patches.arrays().made(name))
        if name == "shuffle":
            return self.of_random(name, args)
        if name == "permutation" and len(args.flows) == 1 and not args.options:
            if not kinds(args.every) <= WHOLE:
                return None
            self.use(args.every)
            self.box(args.node, "array").is_sample = True
            return self._handful(args, "array", WHOLE, False)
        flows, options = list(args.flows), dict(args.options)
        place = {"randint": 2, "integers": 2, "uniform": 2, "choice": 1}.get(name, 0)
        size = options.pop("size", None) or (flows.pop(place) if len(flows) == place + 1 else None)
        items: Flow | None = None
        if size and not kinds(size) <= WHOLE:
            return None
        self.use(size or NOTHING)
        is_alike = True
        if name in _UNIFORM and not flows and not options:
            items, is_alike = Flow([Uniform(1)]) if not size else REAL, False
        elif name == "uniform" and options.keys() <= {"low", "high"}:
            if kinds(given := union([*flows, *options.values()])) <= NUMBERS:
                self.use(given)
                self.risks += 1
                items, is_alike = REAL, False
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


def is_no_mapping(value: Any) -> bool:
    if type(value) is Box:
        return value.form not in ("dict", "counter", "object") and not value.has_escaped
    return value is Kind.TEXT or (
        type(value) is Const and type(value.value) in (list, tuple, range, str)
    )
