"""Following the list of all the trials' results, to any use of their order or of two at once."""

import ast
from collections.abc import Container, Iterator

from exactdelina.base.layout import words
from exactdelina.game.frontend import syntax
from exactdelina.game.scripts import totals
from exactdelina.game.scripts.calls import changes_outside
from exactdelina.game.scripts.changes import mutations
from exactdelina.game.scripts.lookup import Code, Lookup, parts_of
from exactdelina.game.scripts.loops import Loop, is_loop, loop_at
from exactdelina.game.scripts.sources import (
    arguments_for,
    is_call_of,
    last_name,
    returns_a_value,
    root_name,
    scope_parts,
)

_WRAPPERS = words("array asarray list tuple iter enumerate Series DataFrame")
_GROUPING = words("reshape zip groupby pairwise diff batched array_split")
_TAKING = words("reshape diff pop popleft")
_PAIRING = words("maximum minimum map")
_SIZES = words("size shape")
_DEEPEST = 4


def changed_by(statement: ast.AST) -> set[str]:
    return syntax.writes(statement) | {root_name(x.target) for x in mutations(statement)}


class ResultLists:
    """It follows a list through variables, attributes, returns and helpers, a few calls deep."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup, self._seen = lookup, set[ast.AST]()

    def misused(self, loop: Loop, code: Code) -> Iterator[Code]:
        own = set(ast.walk(loop.node))
        if isinstance(loop.node, ast.ListComp | ast.GeneratorExp | ast.Call):
            yield from self._of_value(code.at(loop.node), _DEEPEST)
        elif any(isinstance(x, ast.Yield) for x in parts_of(loop.node)):
            yield from self._of_calls(loop.scope, _DEEPEST)
        for node in (x for line in loop.body for x in parts_of(line)):
            match node:
                case ast.Call(ast.Attribute(holder, "append")):
                    yield from self._of_place(holder, code, _DEEPEST, own)
                case ast.Subscript(holder, ast.Name(index), ast.Store()) if index in loop.indices:
                    yield from self._of_place(holder, code, _DEEPEST, own)
                case ast.AugAssign(ast.Name(name) as text) if code.value(text) == "":
                    yield from self._of_text(name, code)

    def _of_text(self, name: str, code: Code) -> Iterator[Code]:
        """Give each search for a pattern in the text that the results are added to."""
        for node in scope_parts(code.scope):
            match node:
                case ast.Call(ast.Attribute(ast.Name(same)), [ast.Constant(str(pattern))]) | (
                    ast.Compare(ast.Constant(str(pattern)), [ast.In()], [ast.Name(same)])
                ):
                    yield from [code.at(node)] * (same == name and len(pattern) > 1)

    def _of_place(
        self, place: ast.expr, code: Code, depth: int, but: Container[ast.AST] = ()
    ) -> Iterator[Code]:
        """Follow each reading of a variable, of a table with that column, or of an attribute."""
        while isinstance(place, ast.Subscript):
            place = place.value
        is_attribute = isinstance(place, ast.Attribute)
        for piece in self._lookup.pieces() if is_attribute else [code]:
            for node in parts_of(piece.node) if is_attribute else scope_parts(code.scope):
                is_same = type(node) is type(place) and last_name(node) == last_name(place)
                if is_same and isinstance(vars(node)["ctx"], ast.Load) and node not in but:
                    yield from self._of_value(piece.at(node), depth)

    def _of_calls(self, function: ast.AST, depth: int) -> Iterator[Code]:
        for piece in self._lookup.pieces():
            for node in parts_of(piece.node):
                if is_call_of(function, node):
                    yield from self._of_value(piece.at(node), depth - 1)

    def _of_value(self, code: Code, depth: int) -> Iterator[Code]:
        node, source = code.node, code.source
        if node in self._seen or not depth or node not in source.parent:
            return
        self._seen.add(node)
        around = source.parent[node]
        outer, onward = source.parent.get(around), self._of_value(code.at(around), depth)
        match around:
            case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as place]):
                yield from self._of_place(place, code, depth)
            case ast.Tuple(parts) if isinstance(outer, ast.Assign):
                places = getattr(outer.targets[0], "elts", ())
                for place, part in zip(places, parts, strict=False):
                    if part is node and isinstance(place, ast.Name):
                        yield from self._of_place(place, code, depth)
            case ast.Return():
                yield from self._of_calls(code.scope, depth)
            case ast.Attribute(_, name) if name in _TAKING:
                yield code
            case ast.Attribute(_, name) if not isinstance(outer, ast.Call) and name not in _SIZES:
                yield from onward
            case ast.Dict() | ast.Subscript(_, ast.Constant(str())):
                yield from onward
            case ast.Subscript(value, index, ast.Load()) if value is node:
                if self._is_beside_another(code.at(around)):
                    yield code
                yield from onward if isinstance(index, ast.Slice) else ()
            case ast.ListComp(item) if item is node:  # several such lists
                holders = source.parent[around]
                for name in syntax.writes(holders) if isinstance(holders, ast.Assign) else ():
                    yield from self._of_rows(name, code)
            case ast.BinOp(a, _, b) | ast.Compare(a, _, [b]):
                yield from [code] * self._is_drawn(code.at(b if a is node else a))
            case ast.For(_, items) if items is node and loop_at(around, source).carries_state:
                yield code
            case ast.For(target, items) | ast.comprehension(target, items) if items is node:
                yield from self._verdicts(
                    code.at(around if type(around) is ast.For else outer or around), target
                )
            case ast.Call(_, args) if node in args:
                yield from self._of_argument(code, around, depth)

    def _verdicts(self, loop: Code, target: ast.expr) -> Iterator[Code]:
        """Give each call by which a second pass has a function of the script's judge a result."""
        names = syntax.writes(target)
        shown = {y for x in parts_of(loop.node) if totals.only_shows(x) for y in ast.walk(x)}
        for call in (x for x in parts_of(loop.node) if isinstance(x, ast.Call) and x not in shown):
            is_used = not isinstance(loop.source.parent[call], ast.Expr)
            if is_used and any(x.id in names for arg in call.args for x in syntax.reads(arg)):
                pieces = self._lookup.run_by([loop.at(call.func)])[1:2]
                judges = (x.node for x in pieces if not changes_outside(x.node, call, names))
                yield from (loop.at(call) for x in judges if returns_a_value(x))

    def _of_rows(self, name: str, code: Code) -> Iterator[Code]:
        for node in scope_parts(code.scope):
            match node:
                case ast.Call(ast.Name("zip"), [ast.Starred(ast.Name(same))]) if same == name:
                    yield code.at(node)

    def _of_argument(self, code: Code, call: ast.Call, depth: int) -> Iterator[Code]:
        name, around = last_name(call.func), code.source.parent[call]
        if name in _WRAPPERS:
            yield from self._of_value(code.at(call), depth)
        elif name == "zip":  # it may only number the results, or print them with labels
            is_printed = isinstance(around, ast.For) and all(map(totals.only_shows, around.body))
            is_numbered = any(
                last_name(getattr(x, "func", x)) in ("range", "count") for x in call.args
            )
            yield from () if is_printed or is_numbered else [code]
        elif name == "join":
            is_searched = isinstance(around, ast.Attribute | ast.Compare)
            yield from [code] * (
                is_searched or not totals.only_shows(code.source.statement_of(call))
            )
        elif name in _GROUPING:
            yield code
        elif name in _PAIRING:
            others = (x for x in call.args[name == "map" :] if x is not code.node)
            yield from (code for x in others if self._is_drawn(code.at(x)))
        for piece in self._lookup.pieces():
            if isinstance(function := piece.node, ast.FunctionDef) and is_call_of(function, call):
                for parameter in syntax.parameters(function.args):
                    if code.node in arguments_for(parameter, function, call):
                        inside = piece.at(function.body[0])
                        yield from self._of_place(ast.Name(parameter), inside, depth - 1)

    def _is_beside_another(self, code: Code) -> bool:
        """Tell whether a loop reads this item or run with other results, or with a state."""
        loops = [loop_at(x, code.source) for x in code.source.ancestors(code.node) if is_loop(x)]
        index = vars(code.node)["slice"]
        if not loops or loops[0].all_indices.isdisjoint(x.id for x in syntax.reads(index)):
            return False
        if all(map(totals.only_shows, loops[0].body)):
            return False
        if isinstance(index, ast.Slice):
            return bool(index.lower and index.upper and isinstance(index.upper, ast.BinOp))
        items = (x for x in ast.walk(loops[0].node) if isinstance(x, ast.Subscript))
        others = (x for x in items if ast.unparse(x) != ast.unparse(code.node))
        reads = (
            x
            for x in others
            if isinstance(x.ctx, ast.Load) and isinstance(x.slice, ast.Name | ast.BinOp)
        )
        own = ast.unparse(vars(code.node)["value"])
        return loops[0].carries_state or any(
            ast.unparse(x.value) == own or self._is_drawn(code.at(x)) for x in reads
        )

    def _is_drawn(self, code: Code) -> bool:
        """Tell whether an operand is another list of draws, or a part of one."""
        node = code.node
        while isinstance(node, ast.Call) and last_name(node.func) in _WRAPPERS and node.args:
            node = node.args[0]
        if not isinstance(node, ast.Name | ast.Subscript | ast.Attribute):
            return self._lookup.draws(code.at(node))
        lines = (x for x in scope_parts(code.scope) if isinstance(x, ast.Assign | ast.Expr))
        own = (x for x in lines if root_name(node) in changed_by(x))
        return any(self._lookup.draws(code.at(x.value)) for x in own)
