"""The canonical spelling of a tree. Parsing it gives the same tree."""

from typing import assert_never

from exactdelina.dice.notation.tree import (
    FUDGE,
    Call,
    Chain,
    Compare,
    Condition,
    Dice,
    Group,
    Negate,
    Node,
)

_COMPARISON, _SUM, _PRODUCT, _OPERAND = range(4)  # how tightly each binds


def spell(node: Node) -> str:
    match node:
        case int():
            return str(node)
        case Dice():
            return _dice(node)
        case Call(name, arguments):
            return f"{name}({', '.join(map(spell, arguments))})"
        case Group(members, pooled):
            return f"{{{(' & ' if pooled else ', ').join(map(spell, members))}}}{_selection(node)}"
        case Negate(operand):
            return "-" + _operand(operand, _OPERAND)
        case Compare(left, relation, right):
            # Parentheses show that the total is meant, not each die.
            first = f"({spell(left)})" if _ends_in_pool(left) else _operand(left, _SUM)
            return f"{first} {relation} {_operand(right, _SUM)}"
        case Chain(head, rest):
            level = _level(node) + 1
            return _operand(head, level) + "".join(f" {s} {_operand(x, level)}" for s, x in rest)
        case _:
            assert_never(node)


def _last_operand(node: Node) -> Node:
    while isinstance(node, Chain | Negate):
        node = node.rest[-1][1] if isinstance(node, Chain) else node.operand
    return node


def _ends_in_pool(node: Node) -> bool:
    last = _last_operand(node)
    if isinstance(last, Dice):
        return last != Dice(1, last.faces)
    return isinstance(last, Group)


def _level(node: Node) -> int:
    if isinstance(node, Chain):
        return _SUM if node.is_sum() else _PRODUCT
    return _COMPARISON if isinstance(node, Compare) else _OPERAND


def _operand(node: Node, level: int) -> str:
    return spell(node) if _level(node) >= level else f"({spell(node)})"


def _dice(node: Dice) -> str:
    number, faces, reroll, explode = node.number, node.faces, node.reroll, node.explode
    if isinstance(faces, tuple):
        faces = "F" if faces == FUDGE else f"{{{','.join(map(str, faces))}}}"
    if isinstance(number, int):
        text = f"d{faces}" if number == 1 else f"{number}d{faces}"
    else:
        text = f"({spell(number)})d{faces}"
    if reroll:
        text += ("ro" if reroll.once else "rr") + _condition(reroll.condition)
    if not explode:
        return text + _selection(node)
    mark = "!!" if explode.compound else "!"
    mark += _condition(explode.condition) if explode.condition else ""
    if explode.after_keep:
        return f"({text}{_selection(node)}){mark}"
    return text + mark + _selection(node)


def _selection(node: Dice | Group) -> str:
    text = ""
    if keep := node.keep:
        text = f"{'d' if keep.drop else 'k'}{'h' if keep.highest else 'l'}{keep.amount}"
    if success := node.success:
        text += f"cs{success.relation}{success.target}"
    return text


def _condition(condition: Condition) -> str:
    relation, target = condition
    return str(target) if relation == "=" and target >= 0 else f"{relation}{target}"
