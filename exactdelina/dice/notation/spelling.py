"""The canonical spelling of a tree. Parsing it gives the same tree."""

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


def spell(node: Node) -> str:
    if isinstance(node, Dice):
        return _dice(node)
    if isinstance(node, int):
        return str(node)
    if isinstance(node, Call):
        return f"{node.name}({', '.join(map(spell, node.arguments))})"
    if isinstance(node, Group):
        members = (" & " if node.pooled else ", ").join(map(spell, node.members))
        return f"{{{members}}}{_selection(node)}"
    if isinstance(node, Negate):
        return "-" + _operand(node.operand, 3)
    if isinstance(node, Compare):
        # Parentheses show that the total is meant, not each die.
        left = _operand(node.left, 9 if _ends_in_pool(node.left) else 1)
        return f"{left} {node.relation} {_operand(node.right, 1)}"
    level = _level(node) + 1
    rest = "".join(f" {sign} {_operand(operand, level)}" for sign, operand in node.rest)
    return _operand(node.first, level) + rest


def last_operand(node: Node) -> Node:
    while isinstance(node, Chain | Negate):
        node = node.rest[-1][1] if isinstance(node, Chain) else node.operand
    return node


def _ends_in_pool(node: Node) -> bool:
    last = last_operand(node)
    if isinstance(last, Dice):
        return last != Dice(1, last.faces)
    return isinstance(last, Group)


def _level(node: Node) -> int:
    if isinstance(node, Chain):
        return 1 if node.is_sum() else 2
    return 0 if isinstance(node, Compare) else 3


def _operand(node: Node, level: int) -> str:
    return spell(node) if _level(node) >= level else f"({spell(node)})"


def _dice(node: Dice) -> str:
    number, faces, reroll, explode = node[:4]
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
