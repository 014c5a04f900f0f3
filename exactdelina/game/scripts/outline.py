"""A script's statements and functions, and which of them is the game."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import decode_source
from pathlib import Path

from exactdelina.base.encodings import wide_encoding
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.layout import words
from exactdelina.game.steps import syntax

Definition = ast.FunctionDef | ast.ClassDef
MAX_BYTES = 10**7
_DRAWS = {
    *words("random randint randrange choice choices sample shuffle uniform getrandbits"),
    *words("integers binomial permutation rand multinomial geometric hypergeometric"),
    *words("binomialvariate random_sample random_integers randbelow gauss normal poisson"),
}
_OUR_DRAWS = {"roll", "pool", "deal", "tally", "choose"}
_TRIALS = re.compile(r"trial|sim|games|iter|runs|experiment|samples|times", re.IGNORECASE)
_RUNS_TRIALS = re.compile(r"sim.*s$|simN|trials")
_MANY = 500
_AS_MAIN = "__name__ == '__main__'", "'__main__' == __name__"
_TEMPLATE = """write one that plays a single trial and returns its result, such as

    def play():
        total = random.randint(1, 6) + random.randint(1, 6)
        return total >= 8

If the trial is the body of a loop, move that body into the function"""


def text_of(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}; give a Python file") from None
    if len(data) > MAX_BYTES:
        raise LimitError(
            f"{path} is over {MAX_BYTES // 10**6} MB; put the game in a file of its own"
        )
    if path.endswith(".ipynb"):
        raise InputError(
            f"{path} is a notebook; call Game(function) inside it, or export it as .py"
        )
    try:
        if name := wide_encoding(data):
            data = data.decode(name).encode()
        return decode_source(data)
    except (SyntaxError, UnicodeError, LookupError):
        raise InputError(
            f"{path} is not UTF-8, and names no encoding that fits; save it as UTF-8"
        ) from None


class Outline:
    """`statements` are those at the top, with the block for `__main__` opened out."""

    def __init__(self, path: str) -> None:
        self.path, self.text = path, text_of(path)
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(self.text, path, "exec", dont_inherit=True)
                self.tree = ast.parse(self.text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            where = f", line {error.lineno}" if getattr(error, "lineno", None) else ""  # type: ignore[union-attr]
            message = getattr(error, "msg", None) or error
            raise InputError(f"{path}{where}: this is not valid Python 3: {message}") from None
        self.statements = list(_opened(self.tree.body))
        self.definitions: dict[str, list[Definition]] = {}
        for node in self.statements:
            if isinstance(node, Definition):
                self.definitions.setdefault(node.name, []).append(node)
        self._draw_names = set(_DRAWS | _OUR_DRAWS) - self.definitions.keys()
        for found in ast.walk(self.tree):
            if isinstance(found, ast.alias) and found.asname and found.name in _DRAWS | _OUR_DRAWS:
                self._draw_names.add(found.asname)
        self.uses = cache(_globals_used)
        self.functions = dict(_functions(self.statements))

    def reach(self, node: ast.AST) -> tuple[set[str], list[ast.AST]]:
        """The globals that running it may use, and it with the definitions that it may run."""
        names, nodes = set[str](), [node]
        for found in nodes:
            for name in self.uses(found) - names:
                names.add(name)
                nodes += self.definitions.get(name, ())
        return names, nodes

    def draws(self, node: ast.AST) -> bool:
        return any(self.is_draw(x) for found in self.reach(node)[1] for x in ast.walk(found))

    def is_draw(self, node: ast.AST) -> bool:
        match node:
            case ast.Call(ast.Name(name)):
                return name in self._draw_names
            case ast.Call(ast.Attribute(_, name)):
                return name in _DRAWS | _OUR_DRAWS
        return False

    def asks(self, node: ast.AST) -> bool:
        names, nodes = self.reach(node)
        attributes = {x.attr for n in nodes for x in ast.walk(n) if isinstance(x, ast.Attribute)}
        return bool({"input", "argv"} & names or {"argv", "parse_args", "stdin"} & attributes)

    def named(self, name: str) -> str:
        """The full name of a function, such as `Board.play` for `play`."""
        found = [x for x in self.functions if x.endswith(f".{name}")]
        if name in self.functions or any(name in syntax.writes(x) for x in self.statements):
            return name
        if len(found) == 1:
            return found[0]
        choices = ", ".join(found or self.functions) or "none"
        raise InputError(
            f"{self.path} has no one function named {name}; its functions are: {choices}"
        )

    def obvious(self) -> str:
        """The one function that draws and returns, and neither runs trials nor is a mere helper."""
        drawing = {name: node for name, node in self.functions.items() if self.draws(node)}
        games = {
            name: node
            for name, node in drawing.items()
            if _returns(node) and not self.asks(node) and not self._runs_trials(node, drawing)
        }
        helpers = {x for name, node in games.items() for x in _called(node, drawing) if x != name}
        for _ in drawing:
            helpers |= {x for name in helpers for x in _called(drawing[name], drawing) if x != name}
        found = [name for name in games if name not in helpers]
        # Methods are told apart by name alone, which is too little to choose one by.
        methods = [x for x in drawing if "." in x and x.partition(".")[0] not in self.functions]
        methods = [name for name in methods if _returns(drawing[name])]
        found = [name for name in found if name not in methods]
        if len(found) == 1:
            return found[0]
        if listed := found or methods or [name for name, node in drawing.items() if _returns(node)]:
            hint = (
                ""
                if found or methods
                else "; one that runs many trials is a game if you give it just 1"
            )
            raise InputError(
                f"name the function that plays one trial, as in {self.path}:{listed[0]}; "
                f"these draw and return: {', '.join(listed)}{hint}"
            )
        raise InputError(
            f"{self.path} has no function that draws and returns a result; {_TEMPLATE}"
        )

    def _runs_trials(self, function: ast.FunctionDef, drawing: Iterable[str]) -> bool:
        """A guess, from a drawing loop's bound and the function's name."""
        divides = any(isinstance(node, ast.Div) for node in ast.walk(function))
        is_named_so = bool(_RUNS_TRIALS.search(function.name))
        for node in ast.walk(function):
            calls = bool(_called(node, drawing))
            for loop in node.generators if isinstance(node, syntax.Comprehension) else [node]:
                match loop:
                    case ast.For(_, ast.Call(ast.Name("range")) as bound):
                        is_count = True
                    case ast.comprehension(_, ast.Call(ast.Name("range")) as bound):
                        is_count = True
                    case ast.While(test) if calls:
                        bound, is_count = test, False  # type: ignore[assignment]
                    case _:
                        continue
                parts = list(ast.walk(bound))
                is_many = any(_TRIALS.search(getattr(x, "id", "")) for x in parts)
                is_many |= is_count and any((syntax.whole_constant(x) or 0) >= _MANY for x in parts)
                is_many |= is_count and calls and (is_named_so or divides)
                if is_many and (calls or self.draws(node)):
                    return True
        return function.name == "main"


def _opened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.If) and ast.unparse(node.test) in _AS_MAIN:
            yield from _opened(node.body)
        else:
            yield node


def _functions(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    for node in body:
        if isinstance(node, ast.FunctionDef):
            yield prefix + node.name, node
        if isinstance(node, Definition) and not prefix:
            yield from _functions(node.body, f"{node.name}.")


def _returns(function: ast.FunctionDef) -> bool:
    parts = (part for statement in function.body for part in syntax.in_scope(statement))
    return any(isinstance(part, ast.Return) and part.value for part in parts)


def _called(node: ast.AST, functions: Iterable[str]) -> set[str]:
    names = {getattr(x, "id", None) or getattr(x, "attr", None) for x in ast.walk(node)}
    return {
        name
        for name in functions
        if name.rpartition(".")[2] in names or name.removesuffix(".__init__") in names
    }


def declared_global(node: ast.AST) -> set[str]:
    return {name for part in ast.walk(node) if isinstance(part, ast.Global) for name in part.names}


def _globals_used(node: ast.AST) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        own = set(syntax.parameters(node.args)) | syntax.writes_in(node.body)
        outside = (node.args, *node.decorator_list, *filter(None, [node.returns]))
        inside = set[str]().union(*map(_globals_used, node.body)) - own
        return inside.union(declared_global(node), *map(_globals_used, outside))
    if any(isinstance(part, ast.FunctionDef) for part in ast.walk(node)):
        return set[str]().union(*map(_globals_used, ast.iter_child_nodes(node)))
    return {name.id for name in syntax.reads(node)}
