"""Code for a function from an edited copy of its source, which can take the place of its own."""

import ast
from itertools import pairwise
from types import CodeType

from exactdelina.game.frontend import source, syntax
from exactdelina.game.runtime.heap.names import nested


def recompiled(old: CodeType, edited: source.Definition) -> CodeType | None:
    """Compile a copy of the code's definition, or give None if its names would mean other things.

    It is put in a function that has its free variables, and in a class that is named as its own
    is. So private names are spelled as before, and neither name becomes a free variable.
    """
    edited.args.defaults, edited.args.kw_defaults = [], [None] * len(edited.args.kwonlyargs)
    name, free = _class_around(old), old.co_freevars
    declared = "pass" if name in free else f"global {name}"
    outer = f"def _ed_outer({', '.join(free)}):\n {declared}\n class {name}: _ed_body"
    body = [edited] if isinstance(edited, ast.FunctionDef) else edited
    module = ast.Module(syntax.statements(outer, edited, _ed_body=body), [])
    in_class = source.only_code(
        source.only_code(source.compiled(module, old.co_filename, old.co_flags))
    )
    new = next(x for x in list(nested(in_class))[1:] if x.co_name == old.co_name)
    return new if new.co_freevars == old.co_freevars else None


def _class_around(code: CodeType) -> str:
    """Name the innermost class around the code. With none, "_" leaves private names as they are."""
    steps = pairwise(code.co_qualname.split("."))
    classes = [name for name, after in steps if name.isidentifier() and after != "<locals>"]
    return classes[-1] if classes else "_"
