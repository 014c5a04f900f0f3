"""`Lookups`: what indexing and slicing do with flows."""

import ast
import operator
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from exactdelina.game.analysis.operations import MAPPINGS, SEQUENCES, Operations, forms_of
from exactdelina.game.analysis.values import (
    ANY,
    INTEGERS,
    NOTHING,
    TEXT,
    WHOLE,
    Box,
    Const,
    Flow,
    Kind,
    bare,
    constants,
    kind_of,
    kinds,
    only_integer,
    union,
)
from exactdelina.game.runtime.alike import Operation
from exactdelina.game.runtime.questions import Question


def keys_of(index: Flow) -> list[Hashable]:
    """Give the cells that an index can name."""
    found = constants(index)
    is_plain = found is not None and all(type(x.value) in (str, int) for x in found)
    return list(found or ()) if is_plain else [ANY]


class Lookups(Operations):
    def cell(self, box: Box, keys: list[Hashable], node: ast.AST | None) -> Flow:
        """Give what some cells of a box hold, and note any node as reading them."""
        for key in keys if node else ():
            box.reads[key].add(node and self.at(node))
            self.looked.append(box)
        if box.form in SEQUENCES:
            return box.items
        return union(
            box.cells.get(x, NOTHING) for x in (box.cells if ANY in keys else [*keys, ANY])
        )

    def indexed(self, box: Box, index: Flow) -> list[Hashable]:
        """Note that a box is looked up, and give the cells that this can reach."""
        if box.form in MAPPINGS:
            self.hashed(box.items | index)
            return keys_of(index)
        self.escape(index - bare(index))
        number = only_integer(index)
        if box.form in SEQUENCES:
            box.indices = self.joined(box.indices, bare(index))
        else:
            self.escape(index)
        if number is not None and number < 0 and box.form == "list":
            box.last = max(box.last, -number)
            box.asked[Question.LAST].add(None)
        else:
            box.asked[Question.PLACES].add(None)
        is_plain = all(type(x.value) is int and x.value >= 0 for x in _known(index))
        return keys_of(index) if is_plain else [ANY]

    def can_index(self, box: Box, index: Flow) -> bool:
        is_sequence = box.form in (*SEQUENCES, "tuple") and kinds(index) <= INTEGERS
        is_mask = box.form == "array" and Kind.BOOL in kinds(index)
        return not box.has_escaped and not is_mask and (is_sequence or box.form in MAPPINGS)

    def item(self, node: ast.AST, container: Flow, index: Flow) -> Flow:
        self.risks += 1
        found = [self.mapped(operator.getitem, container, index, False)]
        for value in bare(container):
            if type(value) is Box and self.can_index(value, index):
                found.append(self.cell(value, self.indexed(value, index), node))
                if value.cls and value.form == "counter":  # a defaultdict gains the key
                    self.put(value, index)
                    self.added_to.append((value, "tally"))
            elif type(value) is Const and type(value.value) in (tuple, list, dict, range, str):
                found.append(self._looked_up(value, index))
            elif kind_of(value) is Kind.TEXT:
                self.use(Flow([value]), index)
                found.append(TEXT)
            else:
                found.append(self.unknown(Flow([value]), index))
        return union(found)

    def _looked_up(self, table: Const, index: Flow) -> Flow:
        tags = self.carried(index, Operation(operator.getitem, (table,)))
        self.use(bare(index))
        if (keys := constants(index)) is not None and not self.survey.has_hooks:
            with suppress(LookupError, TypeError):
                return tags | self.of_values([table.value[key.value] for key in keys])
        if not kinds(index) <= INTEGERS | TEXT and type(table.value) is not dict:
            return self.unknown(Flow([table]), tags)  # the index may be a slice
        is_range = type(table.value) is range
        return tags | (WHOLE if is_range else self.of_table(table.value, type(table.value) is dict))

    def sliced(self, node: ast.Subscript, container: Flow, ends: list[Flow | None]) -> Flow:
        self.use(*filter(None, ends))
        numbers = [None if x is None else only_integer(x) for x in ends]
        is_known = all(x is None or n is not None for x, n in zip(ends, numbers, strict=True))
        tags = container - bare(container)
        found = [self.carried(tags, Operation(_cut, (), (*map(Const, numbers),)))] * is_known
        self.escape(NOTHING if is_known else tags)
        start = numbers[0] if is_known and ends[1:] == [None, None] else None
        for value in bare(container):
            if kind_of(value) is Kind.TEXT:
                self.escape(Flow([value]))
                found.append(TEXT)
            elif not (forms := forms_of(Flow([value])) & {"list", "tuple"}):
                found.append(self.unknown(Flow([value])))
            elif ends == [None] * 3 or type(value) is Const:
                view = self.viewed(node.value, Flow([value]))
                found.append(Flow([self.made_from(node, forms.pop(), view)]))  # type: ignore[arg-type]
                if ends != [None] * 3:
                    self.ask(view, Question.ORDER)
            else:
                found.append(self._part(node, value, start))
        return union(found)

    def _part(self, node: ast.Subscript, box: Box, start: int | None) -> Flow:
        made = self.box(node, box.form)
        self.put(made, box.items)
        if box.form == "tuple":
            self.put(made, box.items, ANY)
        made.sizes.add(None)
        self.links.add((made, box, "part"))
        self.looked.append(box)
        if start is not None and start < 0:
            box.last = max(box.last, -start)
            self.ask(box, Question.LAST)
        elif start is not None:
            box.starts.add(start)
            self.ask(box, Question.PLACES)
            self.cell(box, [ANY], node)
        else:
            self.ask(box, Question.ORDER)
        return Flow([made])

    def set_item(self, node: ast.AST, container: Flow, index: Flow, flow: Flow) -> None:
        self.risks += 1
        for value in container:
            if type(value) is not Box or value.form == "tuple" or not self.can_index(value, index):
                self.unknown(Flow([value]), index, flow)
                continue
            keys = self.indexed(value, index)
            value.changes.add(self.at(node))
            if value.form in SEQUENCES:
                value.asked[Question.PLACES].add(None)
            self.added_to.append((value, "tally"))
            if value.form == "array":  # it converts the value to its own type
                self.use(flow)
                self.put(value, kinds(value.items))
            elif value.form == "list":
                self.put(value, flow)
            else:
                self.put(value, index)
                for key in keys:
                    self.put(value, flow, key)


def _cut(value: Any, *ends: int | None) -> Any:
    return value[slice(*ends)]


def _known(flow: Flow) -> list[Const]:
    return [x for x in flow if type(x) is Const]
