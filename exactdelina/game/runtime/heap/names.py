"""What compiled code refers to, and what it may assign."""

import dis
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

_ITEM_STORES = "STORE_SUBSCR", "DELETE_SUBSCR", "STORE_SLICE"


class Names(NamedTuple):
    """These are the names in some code and in all that is nested in it.

    A name comes with its first line. `operations` has "item" if the code assigns or deletes an
    item, "set" if it spells a set out, and "merge" if it uses `|=` or `^=`. `compared` has what
    follows each `is`: a global with any attributes, or () for the rest.
    """

    globals: dict[str, int]
    attributes: dict[str, int]
    imports: dict[str, int]
    set_globals: set[str]
    set_attributes: set[str]
    set_cells: set[str]
    operations: set[str]
    compared: set[tuple[str, ...]]

    @staticmethod
    def empty() -> "Names":
        return Names({}, {}, {}, set(), set(), set(), set(), set())

    def add(self, other: "Names") -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine.update(theirs)  # type: ignore[attr-defined]


def names_of(code: CodeType) -> Names:
    return _names_of(code, code.co_filename)


@lru_cache(maxsize=4096)
def _names_of(code: CodeType, file: str) -> Names:
    """Give the names in one code object.

    The file is a part of the key, as code objects from two files may compare equal.
    """
    found = Names.empty()
    for inner in nested(code):
        line, last, path = inner.co_firstlineno, "", tuple[str, ...]()
        for op in dis.get_instructions(inner):
            line = (op.positions and op.positions.lineno) or line
            changes = op.opname.startswith(("STORE", "DELETE"))
            if op.opname.endswith(("_GLOBAL", "LOAD_NAME")):
                if not op.argval.startswith("@"):  # pytest's helpers for `assert`
                    found.globals.setdefault(op.argval, line)
                found.set_globals.update([op.argval] * changes)
            elif op.opname.endswith(("_ATTR", "LOAD_METHOD", "IMPORT_FROM")):
                found.attributes.setdefault(op.argval, line)
                found.set_attributes.update([op.argval] * changes)
            elif op.opname == "IMPORT_NAME":
                found.imports.setdefault(op.argval, line)
            elif changes and op.opname.endswith("_DEREF") and op.argval in inner.co_freevars:
                found.set_cells.add(op.argval)
            elif op.opname in _ITEM_STORES:
                found.operations.add("item")
            elif op.opname == "BUILD_SET":
                found.operations.add("set")
            elif op.opname == "BINARY_OP" and op.argrepr in ("|=", "^="):
                found.operations.add("merge")
            elif op.opname == "IS_OP" and not last.endswith(("_CONST", "_CONSTANT", "__class__")):
                found.compared.add(path * (not op.is_jump_target))
            is_onward = op.opname == "LOAD_ATTR" and not op.is_jump_target
            last = str(op.argval) if is_onward and op.argval == "__class__" else op.opname
            start = (op.argval,) * (op.opname == "LOAD_GLOBAL")
            path = (*path, op.argval) if is_onward and path else start
    return found


def nested(code: CodeType) -> Iterator[CodeType]:
    """Give the code, and that of each function, class and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)
