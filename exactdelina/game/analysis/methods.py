"""`Methods`: what the methods of lists, sets, dicts, arrays and strings do with flows."""

import ast
import operator
from abc import ABC
from types import MethodType
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.analysis.arrays import Arrays
from exactdelina.game.analysis.entering import Arguments
from exactdelina.game.analysis.statements import is_same_place
from exactdelina.game.analysis.values import (
    ANY,
    BOOL,
    INTEGERS,
    NONE,
    TEXT,
    UNKNOWN,
    WHOLE,
    Box,
    Const,
    Flow,
    Kind,
    bare,
    constant,
    constants,
    kind_of,
    kinds,
    union,
)
from exactdelina.game.runtime.alike import Operation
from exactdelina.game.runtime.questions import Question

_OF_TEXT = {
    **dict.fromkeys(words("startswith endswith isdigit isalpha isupper islower isnumeric"), BOOL),
    **dict.fromkeys(words("lower upper title strip lstrip rstrip replace capitalize"), TEXT),
    **dict.fromkeys(words("count index find"), WHOLE),
    "split": UNKNOWN,
}
_SET_MAKERS = words("union intersection difference symmetric_difference")
_SET_CHANGERS = words("difference_update intersection_update")
_SET_TESTS = words("issubset issuperset isdisjoint")


def _called_on(value: Any, name: str, *args: Any) -> Any:
    if type(value) not in (str, tuple):
        raise TypeError
    found = getattr(value, name)(*args)
    return tuple(found) if type(found) is list else found


class Methods(Arrays, ABC):
    def of_container(self, receiver: Flow, name: str, args: Arguments) -> Flow:
        found, tags = list[Flow](), receiver - bare(receiver)
        known = [constants(x) for x in args.flows]
        if name in _OF_TEXT and not args.options and all(x and len(x) == 1 for x in known):
            after = Const(name), *(x[0] for x in known if x)
            found.append(self.carried(tags, Operation(_called_on, (), after)))
            if name == "split":  # the list can be changed
                self.escape(found.pop())
        else:
            self.escape(tags)
        for value in bare(receiver):
            flow = None
            if type(value) is Box and not value.has_escaped and not args.options.keys() - {"axis"}:
                flow = self._of_box(value, name, args)
            elif type(value) is Const and type(value.value) in (list, tuple, dict, frozenset):
                flow = self._of_table(value, name, args)
            elif kind_of(value) is Kind.TEXT:
                flow = self._of_text(Flow([value]), name, args)
            if flow is None:
                if name == "pop" and not args.flows:  # it may be a set's
                    self.ask(self.viewed(args.node.func.value, Flow([value])), Question.ORDER)
                if not self.methods_named(name):
                    self.hand_over(args, name * (getattr(value, "form", "") != "counter"))
                flow = self.unknown(Flow([value]), args.every, self.by_name(name))
                self.draws += self.survey.method_may_draw(name)
            found.append(flow)
        return union(found)

    def _of_text(self, text: Flow, name: str, args: Arguments) -> Flow | None:
        if name == "join" and len(args.flows) == 1:
            view = self.viewed(args.nodes[0], args.flows[0])
            self.use(text, view.items)
            self.looked.append(view)
            self.joins.add((view, source := self.sources[self.at(args.node)]))
            source.is_seen |= text != constant("")
            return self.tag(args.node, TEXT)
        if name not in _OF_TEXT:
            return None
        self.use(text, args.every)
        self.risks += name == "index"
        return _OF_TEXT[name]

    def _of_table(self, table: Const, name: str, args: Arguments) -> Flow | None:
        flow, node = Flow([table]), args.node
        if args.options:
            return None
        if type(table.value) is not dict:
            if name in ("index", "count") and len(args.flows) == 1:
                self.use(bare(args.every), flow)
                self.risks += 1
                function = operator.indexOf if name == "index" else operator.countOf
                return WHOLE | self.carried(args.every, Operation(function, (table,)))
            view = self.viewed(node.func.value, flow)
            return Flow([self.made_from(node, "list", view)]) if name == "copy" else None
        values = self.of_table(table.value, values=True)
        if name == "get" and 1 <= len(args.flows) <= 2:
            key, default = (*args.flows, NONE)[:2]
            self.use(bare(key))
            if (found := constants(default)) and len(found) == 1:
                return (
                    values | default | self.carried(key, Operation(dict.get, (table,), (*found,)))
                )
            self.escape(key)
            return values | default
        copy = self.box(node.func, "dict")
        self.put(copy, self.of_table(table.value))
        self.put(copy, values, ANY)
        is_read = name in ("keys", "values", "items", "copy")
        return self._of_dict(copy, name, args) if is_read else None

    def _of_box(self, box: Box, name: str, args: Arguments) -> Flow | None:
        own, node = Flow([box]), args.node
        if box.form == "array":
            return self.reduced(name, args.after(own)._replace(nodes=[node.func.value]))
        if args.options:
            return None
        match box.form, name, args.flows:
            case "list" | "tuple", "count", [probe]:
                self._matched(node.func.value, own, probe, Question.COUNTS)
                return WHOLE
            case "list" | "tuple", "index", [probe]:
                self._matched(node.func.value, own, probe, Question.ORDER)
                self.risks += 1
                return WHOLE
            case "list" | "set", "copy", []:
                return Flow([self.made_from(node, box.form, self.viewed(node.func.value, own))])
            case "list" | "set" | "dict" | "counter", "clear", []:
                box.changes.add(self.at(node))
                box.late_stores.add(ANY)
                box.is_resized = True
                self.effects += 1
                return NONE
            case "list", _, _:
                return self._of_list(box, name, args)
            case "set", _, _:
                return self._of_set(box, name, args)
            case "dict" | "counter", _, _:
                return self._of_dict(box, name, args)
        return None

    def _matched(self, node: Any, container: Flow, probe: Flow, question: Question) -> None:
        """Note that a container's items are tested for being equal to a value."""
        self.ask(view := self.viewed(node, container), question)
        self.related(operator.eq, probe, view.items)

    def _of_list(self, box: Box, name: str, args: Arguments) -> Flow | None:
        node = args.node
        match name, args.flows:
            case "append", [flow]:
                self.append(node, box, self.tag(node, flow))
            case "extend", [flow]:
                self.extend(node, box, self.viewed(args.nodes[0], flow))
            case "remove", [probe]:
                self._matched(node.func.value, Flow([box]), probe, Question.COUNTS)
                box.changes.add(self.at(node))
                box.is_resized = box.loses_items = True
                self.unknown()
            case "pop", [_] if self._is_any_place(node.args[0], node.func.value):
                self.use(args.every)
                self.shortened(node, box)
                return box.items
            case "pop", [] | [_]:
                self.use(args.every)
                self.reordered(node, box)
                self.draws += box.is_shuffled
                return box.items
            case "insert", [index, flow]:
                self.use(index)
                self.reordered(node, box)
                self.put(box, flow)
            case "reverse" | "sort", []:
                self.reordered(node, box)
                if name == "sort":
                    self.ranked(box.items)
            case _:
                return None
        return NONE

    def _is_any_place(self, index: ast.expr, cards: ast.expr) -> bool:
        """Tell whether an index is drawn evenly from all the places of a list."""
        match index:
            case ast.Call(draw, [size], []) if self.is_draw(draw, "randrange"):
                pass
            case ast.Call(draw, [ast.Constant(0), ast.BinOp(size, ast.Sub(), ast.Constant(1))], []):
                found = constants(self.value(draw)) or ()
                if not self.is_draw(draw, "randint") or any(
                    type(x.value) is not MethodType for x in found
                ):
                    return False
            case _:
                return False
        match size:
            case ast.Call(callee, [same], []):
                return is_same_place(cards, same) and self.value(callee) == constant(len)
        return False

    def _of_set(self, box: Box, name: str, args: Arguments) -> Flow | None:
        node = args.node
        if name == "pop" and not args.flows:
            self.in_order(node.func.value, Flow([box]))
            self.effects += 1
            return box.items
        if len(args.flows) != 1:
            return None
        if name == "add":
            self.append(node, box, args.flows[0])
            return NONE
        if name in ("discard", "remove"):
            self.hashed(box.items | args.flows[0])
            self.ask(box, Question.MEMBERS)
            self.effects += 1
            return NONE
        if name not in {"update", *_SET_MAKERS, *_SET_CHANGERS, *_SET_TESTS}:
            return None
        view = self.viewed(args.nodes[0], args.flows[0])
        if name == "update":
            self.extend(node, box, view)
            return NONE
        views = [view, self.viewed(node.func.value, Flow([box]))]
        self.hashed(box.items | view.items)
        for each in views:
            self.ask(each, Question.MEMBERS)
        self.effects += name in _SET_CHANGERS
        if name in _SET_CHANGERS:
            self.extend(node, box, view)
        if name in _SET_MAKERS:
            return Flow(self.made_from(node, "set", each, "distinct") for each in views)
        return BOOL if name in _SET_TESTS else NONE

    def _of_dict(self, box: Box, name: str, args: Arguments) -> Flow | None:
        node, own = args.node, Flow([box])
        match name, args.flows:
            case "get", [key] | [key, _]:
                return self.cell(box, self.indexed(box, key), node) | (*args.flows, NONE)[1]
            case "setdefault", [key, default]:
                self.set_item(node, own, key, default)
                self.effects += 1
                return self.cell(box, self.indexed(box, key), node)
            case "most_common", [] | [_] if box.form == "counter" and not box.cls:
                self.use(args.every, counts := self.cell(box, [ANY], node))
                self.ask(box, Question.COUNTS)
                self.put(made := self.box(node, "list"), self.row(node, [box.items, counts]))
                self.rankings.add((self.box(node, "tuple"), box))
                made.sizes.add(None)
                return Flow([made])
            case "keys", []:
                return Flow([self.made_from(node, "iterator", self.viewed(node.func.value, own))])
            case "values" | "items" | "total", []:
                values = self.cell(box, [ANY], node)
                made = self.box(node, "iterator")
                self.put(made, self.row(node, [box.items, values]) if name == "items" else values)
                self.links.add((made, box, "entries" if name == "items" else "map"))
                if name != "total":
                    return Flow([made])
                self.ask(made, Question.SUM if kinds(values) <= INTEGERS else Question.ORDER)
                self.use(values)
                return WHOLE if kinds(values) <= INTEGERS else UNKNOWN
            case "copy", []:
                made = self.made_from(node, box.form, self.viewed(node.func.value, own))
                made.cls = box.cls
                self.cell(box, [ANY], node)
                for cell, flow in list(box.cells.items()):
                    self.put(made, flow, cell)
                return Flow([made])
        return None

    def row(self, node: Any, parts: list[Flow]) -> Flow:
        """Give a tuple of these values."""
        box = self.box(node, "tuple")
        for place, part in enumerate(parts):
            self.put(box, part, Const(place))
            self.put(box, part)
        return Flow([box])
