"""A script's loops, in one form, and what their shape says of whether they run trials."""

import ast
import math
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.frontend import syntax
from exactdelina.game.scripts import totals
from exactdelina.game.scripts.changes import mutations
from exactdelina.game.scripts.flow import exposed_names, header_of
from exactdelina.game.scripts.lookup import Code, block
from exactdelina.game.scripts.sources import (
    Source,
    last_name,
    returns_a_value,
    root_name,
    scope_parts,
)

# The fewer its turns, the more plainly a loop must show that they are trials.
FEW, SOME, MANY = 10, 100, 1000
TURN = "_turn"  # the index of a loop that has no name for it
_MEANS = words("mean fmean average nanmean hist histogram value_counts")
_MAPS = words("map imap imap_unordered")
_SAYS_WINS = re.compile(r"win|won|succe|hit|count|correct|trial|simul", re.IGNORECASE)
_RUNS_TRIALS = re.compile(r"sim.*(s$|N|_n)|trials|[mM]onte_?[cC]arlo|count_?[wW]ins")
_SAYS_TRIALS = re.compile(r"trial|sim|games|iter|runs|experiment|samples|rep(s|e)", re.IGNORECASE)


class Loop:
    """A loop is a `for`, a `while`, a comprehension or a `map`, with the `body` of each turn.

    `count` is what it goes over, or for a `while` the test.
    """

    def __init__(self, node: Any, source: Source) -> None:
        self.node, self.source, self.scope = node, source, source.scope_of(node)
        self.indices: set[str] = set()
        self.count: ast.expr
        self.body: list[ast.stmt]
        if isinstance(node, ast.While):
            self.count, self.body = node.test, node.body
            self.indices = {x.id for x in syntax.reads(node.test) if _is_stepped(x.id, node.body)}
        elif isinstance(node, ast.For):
            self.count, self.body, self.indices = node.iter, node.body, syntax.writes(node.target)
        elif isinstance(node, ast.Call):
            self.count, self.indices = node.args[1], {TURN}
            is_filter = last_name(node.func) == "filter"
            test = TURN if ast.unparse(node.args[0]) == "None" else f"F({TURN})"
            text = f"if {test}: _kept.append({TURN})" if is_filter else f"_kept.append(F({TURN}))"
            self.body = syntax.statements(text, node, F=node.args[0])
        else:
            last = node.generators[-1]
            self.count, self.indices = last.iter, syntax.writes(last.target)
            kept = node.value if isinstance(node, ast.DictComp) else node.elt
            self.body = syntax.statements("_kept.append(X)", kept, X=kept)
            for test in reversed(last.ifs):
                self.body = syntax.statements("if T: B", test, T=test, B=self.body)

    @cached_property
    def all_indices(self) -> set[str]:
        """Give its own, with those of a comprehension's other loops."""
        return self.indices | syntax.writes_in(
            x.target for x in getattr(self.node, "generators", ())
        )

    @cached_property
    def uses_index(self) -> bool:
        """Tell whether it hands its index to a call, other than to show it."""
        uses = (x for name in self.indices for x in totals.statements_using(name, self.body))
        heads = (y for x in uses for y in header_of(x))
        calls = (x for head in heads for x in ast.walk(head) if isinstance(x, ast.Call))
        handed = (x for x in calls if last_name(x.func) not in ("print", "append", "format"))
        return any(x.id in self.indices - {TURN} for call in handed for x in syntax.reads(call))

    @cached_property
    def fresh(self) -> list[str]:
        """Give the names that each turn assigns before it reads them."""
        return sorted(syntax.writes_in(self.body) - exposed_names(self.body))

    @cached_property
    def _lists(self) -> set[str]:
        """Give the names of the containers in which it keeps its results."""
        targets = (x.target for x in mutations(self.node))
        found = {root_name(x) for x in targets if type(self.source.parent[x]) is not ast.AugAssign}
        statement = self.source.statement_of(self.node)
        is_list = isinstance(self.node, ast.ListComp) and isinstance(statement, ast.Assign)
        holder = self.source.parent[self.node]
        is_list &= holder is statement or last_name(getattr(holder, "func", holder)) == "array"
        return found | syntax.writes(statement) if is_list else found

    @cached_property
    def _is_one_game(self) -> bool:
        """Tell whether its results are used in their order, or against each other."""
        for call in (x for x in scope_parts(self.scope) if isinstance(x, ast.Call)):
            around = self.source.parent[call]
            roots, name = [root_name(x) for x in call.args], last_name(call.func)
            if self._lists.isdisjoint(roots) and self.node not in call.args:
                continue
            is_sum = name in ("cumsum", "accumulate") and not isinstance(around, ast.BinOp)
            is_zip = name == "zip" and not any(isinstance(x, ast.Call) for x in call.args)
            is_size = name == "set" and last_name(getattr(around, "func", around)) == "len"
            if is_sum or is_zip or is_size or name in ("groupby", "diff", "pairwise"):
                return True
        return False

    @cached_property
    def _says_wins(self) -> bool:
        parts = ast.walk(self.source.statement_of(self.node))
        return any(_SAYS_WINS.search(last_name(x)) for x in parts)

    @cached_property
    def _counts(self) -> bool:
        """Tell whether it counts or keeps its results, and does not merely add them up."""
        parts = list(ast.walk(self.source.statement_of(self.node)))
        if self._says_wins:
            return True
        if isinstance(self.node, syntax.Comprehension):
            is_sum = any(last_name(x) == "sum" for x in parts)
            return not is_sum or any(isinstance(x, ast.Compare) for x in parts)
        added = (x.value for x in parts if isinstance(x, ast.AugAssign))
        return all(syntax.whole_constant(x) is not None for x in added)

    def runs_trials(self, turns: float, is_averaged: bool) -> bool:
        """Tell whether that many turns of it are trials, if they draw."""
        return (
            self.counts_as_trials(turns, is_averaged)
            and self.is_repetition
            and not self._is_one_game
        )

    def counts_as_trials(self, turns: float, is_averaged: bool, is_asked: bool = False) -> bool:
        """Tell whether its count and its names suggest trials, whatever its turns do.

        A count that `is_asked` of the user may as well be one of dice or of steps.
        """
        is_plain = (
            is_averaged or self.says_trials or self._says_wins or self.scope is self.source.tree
        )
        if turns < FEW or (is_asked and not is_plain):
            return False
        if returns_a_value(self.scope):  # which may be the result of one game
            if turns >= MANY:
                return is_averaged or self.says_trials or self._says_wins
            return turns >= SOME and self.says_trials and is_averaged
        return (
            turns >= MANY or is_averaged or (turns >= SOME and (self.says_trials or self._counts))
        )

    @cached_property
    def is_repetition(self) -> bool:
        """Tell whether each turn is alike: nothing but totals passes from one to the next."""
        return self._only_keeps_totals(exposed_names(self.body))

    @cached_property
    def carries_state(self) -> bool:
        """Tell whether something other than its index and totals passes from turn to turn."""
        return not self._only_keeps_totals(exposed_names(self.body) - self.indices)

    def _only_keeps_totals(self, exposed: set[str]) -> bool:
        filled = {root_name(x.target) for x in mutations(block(self.body)) if not x.name}
        changed = syntax.writes_in(self.body) | self.indices
        for name in exposed:
            uses = list(totals.statements_using(name, self.body))
            is_tally = name in filled and any(_adds_to(name, x) for x in uses)
            if (name in changed or is_tally) and not all(
                self._is_bookkeeping(name, x) for x in uses
            ):
                return False
        return True

    def _is_bookkeeping(self, name: str, statement: ast.AST) -> bool:
        read = {x.id for part in self.body for x in syntax.reads(part)}

        def is_note(part: ast.AST) -> bool:
            targets = part.targets if isinstance(part, ast.Assign) else [part]
            return all(isinstance(x, ast.Name) and x.id not in read for x in targets)

        if totals.only_shows(statement) or totals.only_updates(statement, name):
            return True
        if isinstance(statement, ast.If) and not statement.orelse:  # it may keep a record
            own = [x for x in statement.body if not is_note(x)]
            if own and all(totals.only_updates(x, name) for x in own):
                return True
        if name in self.indices and is_note(statement):
            return True
        heads = [x for head in header_of(statement) for x in ast.walk(head)]
        if any(isinstance(getattr(x, "op", None), ast.Div) for x in heads):  # a running average
            return True
        if name not in self.indices:
            return False
        # An index may pick the slot for a result, be handed on, or say when to report.
        allowed: list[ast.AST]
        allowed = [x.slice for x in heads if isinstance(x, ast.Subscript) and _is_store(x)]
        allowed += (x.left for x in heads if isinstance(x, ast.BinOp) and type(x.op) is ast.Mod)
        for call in (x for x in heads if isinstance(x, ast.Call)):
            allowed += (*call.args, *call.keywords) * (last_name(call.func) != "range")
        inside = {part for node in allowed for part in ast.walk(node)}
        return all(x in inside for x in heads if last_name(x) == name)

    def is_averaged(self, code: Code | None = None, turns: float = math.nan) -> bool:
        """Tell whether its scope, or else the scope of that code, divides by its count."""
        scope = code.scope if code else self.scope
        own = {
            _text(x)
            for x in ast.walk(self.count)
            if isinstance(x, ast.Name | ast.Constant | ast.Attribute)
        }
        own -= {"range", "self", "0", "1", "len", "int", "True"}
        for part in scope_parts(scope):
            if isinstance(part, ast.Call) and last_name(part.func) in _MEANS:
                return True
            if isinstance(getattr(part, "op", None), ast.Div):
                below = list(ast.walk(getattr(part, "right", None) or part.value))
                values = (code.value(x) for x in below if code)
                if any(type(x) in (int, float) and x == turns for x in values):
                    return True
                if any(_text(x) in own or last_name(x) == "len" for x in below):
                    return True
        return False

    @cached_property
    def has_constant_count(self) -> bool:
        return all(x.id == "range" or x.id in self.indices for x in syntax.reads(self.count))

    @cached_property
    def names_trials(self) -> bool:
        is_runner = _RUNS_TRIALS.search(getattr(self.scope, "name", ""))
        is_named = names_trials(self.count) or any(map(_SAYS_TRIALS.search, self.indices))
        return bool(is_runner) or is_named

    @cached_property
    def says_trials(self) -> bool:
        """Tell whether its names call it trials, or its function returns all of the results."""
        returned = [x.value for x in scope_parts(self.scope) if isinstance(x, ast.Return)]
        returned += (
            x.args[0]
            for x in list(returned)
            if isinstance(x, ast.Call) and x.args and last_name(x.func) in ("Counter", "array")
        )
        is_returned = any(
            x is self.node or (type(x) is ast.Name and x.id in self._lists) for x in returned
        )
        return is_returned or self.names_trials

    def expected_turns(self, code: Code) -> float | None:
        """Give the turns that it will have, if the values that its names have now show that."""
        names = (
            x
            for x in syntax.reads(self.count)
            if x.id not in ("range", "trange", "tqdm", "len", "int")
        )
        sizes = [x for part in ast.walk(self.count) if (x := number_of(part, code)) is not None]
        is_known = all(number_of(x, code) is not None or x.id in self.indices for x in names)
        return max(sizes, default=0) if is_known or max(sizes, default=0) >= MANY else None

    def seems_trials(self, code: Code, is_asked: bool = False) -> bool:
        """Guess, before it has begun, whether it will be taken for trials if it draws.

        A count that `is_asked` of the user is likelier to be one of trials.
        """
        if (turns := self.expected_turns(code)) is not None:
            return self.runs_trials(turns, self.is_averaged())
        is_counted = isinstance(self.count, ast.Call | ast.Compare)
        is_plain = self.is_averaged() or self.says_trials or (is_asked and self._says_wins)
        return is_counted and is_plain and self.runs_trials(MANY, self.is_averaged())

    def turns_of_while(self, code: Code) -> float:
        """Give the turns that a `while` has left, where a counter or a clock ends it; or else 0."""
        parts = [x for statement in self.body for x in syntax.in_scope(statement)]
        match self.count:
            case ast.Constant(True | 1):
                return 0 if any(isinstance(x, ast.Break | ast.Return) for x in parts) else math.inf
            case ast.Compare(left, [_], [right]):
                if any(
                    "time" in last_name(x).lower()
                    for x in ast.walk(self.count)
                    if type(x) is ast.Attribute
                ):
                    return math.inf
                ends = number_of(left, code), number_of(right, code)
                if self.indices and ends[0] is not None and ends[1] is not None:
                    return abs(ends[0] - ends[1])
        return 0


def names_trials(node: ast.AST) -> bool:
    """Tell whether some name in an expression speaks of trials."""
    return any(_SAYS_TRIALS.search(last_name(x)) for x in ast.walk(node))


def number_of(node: ast.AST, code: Code) -> int | None:
    """Give about the size of a count, if the values that its names have now show that."""
    match node:
        case ast.Call(ast.Name("len"), [items]) if type(found := code.value(items)) is list:
            return len(found)
        case ast.Call(ast.Name("int"), [inner]):
            return number_of(inner, code)
        case ast.BinOp(left, ast.Pow() | ast.Mult() | ast.Add() | ast.Sub() as op, right):
            a, b = number_of(left, code), number_of(right, code)
            if a is None or b is None:
                return None
            is_power = isinstance(op, ast.Pow)
            return a ** min(abs(b), 30) if is_power else a * b if isinstance(op, ast.Mult) else a
    value = code.value(node)
    return int(value) if type(value) in (int, float) and math.isfinite(value) else None


def _text(node: ast.AST) -> str:
    return ast.unparse(node) if isinstance(node, ast.Name | ast.Constant | ast.Attribute) else ""


def _adds_to(name: str, statement: ast.AST) -> bool:
    """An attribute of an object is left to the game, which may well use the object itself."""
    changed = (x.target for x in mutations(statement) if root_name(x.target) == name)
    has_attribute = any(isinstance(part, ast.Attribute) for x in changed for part in ast.walk(x))
    return totals.only_updates(statement, name) and not has_attribute


def _is_store(node: ast.Subscript) -> bool:
    return isinstance(node.ctx, ast.Store)


def _is_stepped(name: str, body: Sequence[ast.stmt]) -> bool:
    """Tell whether each turn moves it by one, or appends to it."""
    steps = [f"{name} {sign}= 1" for sign in "+-"] + [f"{name} = {name} {x} 1" for x in "+-"]
    return any(x in steps or x.startswith(f"{name}.append(") for x in map(ast.unparse, body))


def is_loop(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        is_plain = len(node.args) == 2 and not any(type(x) is ast.Starred for x in node.args)
        return last_name(node.func) in _MAPS and is_plain
    return isinstance(node, ast.For | ast.While | syntax.Comprehension)


loop_at = lru_cache(maxsize=4096)(Loop)
