"""The syntax tree that a function was compiled from, where that can be proved."""

import __future__

import ast
import dis
import linecache
import sys
import warnings
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache, partial
from types import CodeType, FunctionType
from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

from exactdelina.game.runtime.heap.names import nested

Definition = ast.FunctionDef | ast.Lambda
FUTURE = __future__.annotations.compiler_flag
_FRAMING = ("RESUME", "RETURN_VALUE", "COPY_FREE_VARS", "MAKE_CELL", "NOP")


class _Origin(NamedTuple):
    """Some code is known to come from this text. Code that compares equal means the same."""

    text: str
    first: "ref[CodeType]"


_origins: WeakKeyDictionary[CodeType, _Origin] = WeakKeyDictionary()
_followers: dict[int, object] = {}  # by the id of a later, equal code


def compiled(tree: ast.Module, file: str, flags: int) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        flags = flags & FUTURE | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        code: CodeType = compile(tree, file, "exec", flags, dont_inherit=True)
    return code


def only_code(code: CodeType) -> CodeType:
    return next(x for x in code.co_consts if isinstance(x, CodeType))


def with_constants(code: CodeType, values: Mapping[str, object]) -> CodeType:
    """Give a copy in which each value has taken the place of its key, a constant string."""

    def changed(constant: object) -> object:
        if isinstance(constant, CodeType):
            return with_constants(constant, values)
        return values.get(constant, constant) if type(constant) is str else constant

    return code.replace(co_consts=tuple(map(changed, code.co_consts)))


def trust(code: CodeType, origin: str | CodeType) -> None:
    """Note that the code was compiled from parts of a text, or of some other code's text."""
    text = origin if isinstance(origin, str) else _origins[origin].text
    for part in nested(code):
        _note(part, text)


def _note(code: CodeType, text: str) -> None:
    """Keep the text for as long as the code lives.

    Equal codes share an entry, which goes when the first of them does. So each keeps that alive.
    """
    first = _origins[code].first if code in _origins else ref(code)
    _origins[code] = _Origin(text, first)
    if first() is not code and id(code) not in _followers:
        _followers[id(code)] = first(), ref(code, partial(_followers.pop, id(code)))


class _Text:
    def __init__(self, text: str, file: str) -> None:
        with warnings.catch_warnings(action="ignore"):
            self.tree, self.text, self.file = ast.parse(text), text, file

    @cached_property
    def whole(self) -> set[CodeType]:
        return set(nested(compiled(self.tree, self.file, 0)))

    def gives(self, code: CodeType, statement: ast.stmt) -> bool:
        """Tell whether compiling the text gives this code.

        The file may have been edited since. A notebook compiles statement by statement.
        """
        if (code in _origins and _origins[code].text == self.text) or code in self.whole:
            return True
        if code in nested(compiled(ast.Module([statement], []), self.file, code.co_flags)):
            return True
        return "@pytest_ar" in {x for part in nested(code) for x in part.co_names} and (
            code in self.under_pytest
        )

    @cached_property
    def under_pytest(self) -> set[CodeType]:
        """Give the code that pytest would have compiled from the text.

        pytest compiles each `assert` to code that means the same, with a longer message.
        """
        rewriting, tree = sys.modules["_pytest.assertion.rewrite"], ast.parse(self.text)
        with warnings.catch_warnings(action="ignore"):
            rewriting.rewrite_asserts(tree, self.text.encode(), self.file)
        return set(nested(compiled(tree, self.file, 0)))

    def definition(self, code: CodeType) -> Definition | None:
        for statement in self.tree.body:
            if _first_line(statement) <= code.co_firstlineno <= (statement.end_lineno or 0):
                found = list(_candidates(statement, code))
                # Of lambdas in each other, the walk comes to the innermost last.
                if found and self.gives(code, statement):
                    return found[-1]
        return None


_parsed = lru_cache(maxsize=32)(_Text)


def definition(function: FunctionType) -> Definition | None:
    """Give the function's syntax tree, or None.

    The tree is shared, so the caller must copy it to change it.
    """
    file = function.__code__.co_filename
    for text in _texts(file, function):
        try:
            if found := _parsed(text, file).definition(function.__code__):
                _note(function.__code__, text)
                return found
        except (SyntaxError, ValueError):
            continue
    return None


def _texts(file: str, function: FunctionType) -> Iterator[str]:
    if function.__code__ in _origins:
        yield _origins[function.__code__].text
    yield "".join(linecache.getlines(file, function.__globals__))
    linecache.checkcache(file)
    yield "".join(linecache.getlines(file, function.__globals__))
    if by_code := getattr(linecache, "_getlines_from_code", None):  # the prompt, from Python 3.13
        yield "".join(by_code(function.__code__))
    if file == "<string>" and "-c" in sys.orig_argv[:-1]:
        yield sys.orig_argv[sys.orig_argv.index("-c") + 1]


def _first_line(node: ast.AST) -> int:
    return min(getattr(x, "lineno", 0) for x in (node, *getattr(node, "decorator_list", ())))


def is_definition_of(node: Definition, code: CodeType) -> bool:
    """Tell whether it has the code's name and place. A lambda around the right one has too."""
    if _first_line(node) != code.co_firstlineno:
        return False
    if isinstance(node, ast.FunctionDef):
        return node.name == code.co_name
    return code.co_name == "<lambda>" and _holds(node.body, code)


def _candidates(statement: ast.stmt, code: CodeType) -> Iterator[Definition]:
    nodes = (node for node in ast.walk(statement) if isinstance(node, Definition))
    return (node for node in nodes if is_definition_of(node, code))


def _holds(body: ast.expr, code: CodeType) -> bool:
    start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    spans = [
        ((at.lineno, at.col_offset), (at.end_lineno, at.end_col_offset))
        for op in dis.get_instructions(code)
        if (at := op.positions) and at.end_col_offset and op.opname not in _FRAMING
    ]
    return bool(spans) and all(start <= a and b <= end for a, b in spans)
