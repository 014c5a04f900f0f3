"""`Prints`: what is only printed is not seen, as a game's output is never shown."""

import ast
import re
from abc import ABC

from exactdelina.game.analysis.methods import Methods
from exactdelina.game.analysis.values import (
    NUMBERS,
    TEXT,
    constant,
    kinds,
)
from exactdelina.game.runtime.questions import Question


class Prints(Methods, ABC):
    def printed(self, node: ast.Call) -> bool:
        is_print = isinstance(node.func, ast.Name) and node.func.id == "print"
        if not is_print or any(x.arg not in ("sep", "end", "flush") for x in node.keywords):
            return False
        if self.value(node.func) != constant(print):
            return False
        self.printing.add(self.at(node))
        for part in node.args:
            self._shown(part)
        self.use(*(self.value(x.value) for x in node.keywords))
        return True

    def _shown(self, node: ast.expr) -> None:
        """Follow what is only printed. Its value does not matter, unless that can raise or act."""
        match node:
            case ast.JoinedStr(parts):
                self.printing.update(self.at(x) for x in (node, *parts))
                for part in parts:
                    self._shown(part)
            case ast.FormattedValue(inner, _, None) | ast.Starred(inner):
                self._shown(inner)
                if isinstance(node, ast.Starred):
                    self.ask(self.viewed(inner, self.value(inner)), Question.LEN)
            case ast.Call(ast.Name("str") as callee, [inner], []) if self.value(callee) == constant(
                str
            ):
                self.printing.add(self.at(node))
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
                is_written = self.survey.defines("__str__", "__repr__", "__format__")
                if is_written and not kinds(flow) <= NUMBERS | TEXT:
                    self.use(flow)


def _is_text(node: ast.expr) -> bool:
    match node:
        case ast.Constant(str()) | ast.JoinedStr() | ast.Call(ast.Name("str")):
            return True
        case ast.BinOp(left, ast.Add(), right):
            return _is_text(left) and _is_text(right)
    return False
