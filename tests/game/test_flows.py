"""The flow analysis covers every value that an expression has in real plays of a program."""

import ast
import contextlib
import io
import random

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from exactdelina.game.analysis.values import Atom, Box, Const, Kind, bare, kind_of, position
from exactdelina.game.game import questions_of
from tests.game import test_lazy_programs, test_programs
from tests.game.brute import defined, game_of

FORMS = {"list": "list", "ndarray": "array", "set": "set", "dict": "dict", "Counter": "counter"}


class Watching(ast.NodeTransformer):
    """It passes the value of each name, call and operator to `seen`, with its node's number."""

    def __init__(self):
        self.nodes = []

    def visit(self, node):
        is_watched = isinstance(node, ast.Name | ast.Call | ast.BinOp | ast.Subscript | ast.Compare)
        if isinstance(node, ast.pattern | ast.JoinedStr):
            return node
        if isinstance(node, ast.Expr):  # its value is dropped, so a rewrite may reuse its position
            self.generic_visit(node.value)
            return node
        self.generic_visit(node)
        if not is_watched or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return node
        self.nodes.append(node)
        return ast.Call(ast.Name("seen", ast.Load()), [ast.Constant(len(self.nodes) - 1), node], [])


def covers(abstract, value):
    if abstract is Kind.UNKNOWN:
        return True
    if type(abstract) is Box:
        return abstract.form == FORMS.get(type(value).__name__, abstract.form) and (
            type(value) not in (int, bool, str, float, type(None))
        )
    if type(abstract) is Const:
        return type(value) not in (int, bool, str) or repr(abstract.value) == repr(value)
    if type(abstract) is Atom:
        return type(value) not in (bool, list) and value in abstract.domain
    return type(value) not in (int, bool, str, float, list) or (
        kind_of(abstract) is kind_of(Const(value))
    )


def check(source, names):
    builder = questions_of(game_of(source, **names)).builder
    facts = builder.ask(lambda: builder.space.program.facts)
    file, watching, missed = builder.line.file, Watching(), set()
    tree = watching.visit(ast.parse(source))

    def seen(number, value):
        flow = facts.flow(position(file, node := watching.nodes[number]))
        if (
            flow is not None
            and not hasattr(value, "__next__")
            and not any(covers(x, value) for x in bare(flow))
        ):
            missed.add((node.lineno, node.col_offset, repr(value)))
        return value

    code = compile(ast.fix_missing_locations(tree), "watched", "exec")
    for seed in range(30):
        scope = defined("", seen=seen, **names) | {"random": random.Random(seed)}
        exec(code, scope)
        with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
            scope["play"]()
    assert not missed


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(st.randoms(use_true_random=True))
def test_every_value_is_covered(rng):
    check(test_programs.program(rng), {})
    check(test_lazy_programs.program(rng), test_lazy_programs.NAMES)
