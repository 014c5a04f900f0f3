"""The canonical spelling of a tree. Parsing it gives the same tree."""

from typing import assert_never

from exactdelina.dice.notation.tree import (
    FUDGE,
    Absolute,
    Call,
    Chain,
    Compare,
    Condition,
    Dice,
    Explode,
    Faces,
    Group,
    Negate,
    Node,
    Repeat,
    Weighted,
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
        case Absolute(operand):
            return f"abs({spell(operand)})"
        case Repeat(number, roll):
            return f"{number if isinstance(number, int) else f'({spell(number)})'}@({spell(roll)})"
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
    number, reroll, explode = node.number, node.reroll, node.explode
    text = "" if number == 1 else str(number) if isinstance(number, int) else f"({spell(number)})"
    text += f"d{_faces(node.faces)}"
    if reroll:
        text += ("ro" if reroll.once else "rr") + _condition(reroll.condition)
    for name, end in zip(("mi", "ma"), node.clamp or (), strict=False):
        text += "" if end is None else f"{name}{end}"
    if explode and explode.after_keep:
        return f"({text}{_selection(node)}){_explosion(explode)}"
    return text + (_explosion(explode) if explode else "") + _selection(node)


def _faces(faces: Faces) -> str:
    if isinstance(faces, Weighted):
        runs = (f"{x}" + f"..{y}" * (y > x) + f":{n}" * (n > 1) for x, y, n in faces.runs)
        return f"{{{','.join(runs)}}}"
    if isinstance(faces, tuple):
        return "F" if faces == FUDGE else f"{{{','.join(map(str, faces))}}}"
    return str(faces)


def _explosion(explode: Explode) -> str:
    mark = "xo" if explode.once else "!" + "!" * explode.compound + "p" * explode.penetrates
    if not (condition := explode.condition):
        return mark
    # After a mark, both `=` and `-` would start something else.
    is_negative = condition.relation == "=" and condition.target < 0
    return mark + (f"({condition.target})" if is_negative else _condition(condition))


def _selection(node: Dice | Group) -> str:
    text = ""
    if keep := node.keep:
        text = f"{'d' if keep.drop else 'k'}{'h' if keep.highest else 'l'}{keep.amount}"
        text += f"dl{keep.also}" * bool(keep.also)
    if success := node.success:
        text += f"cs{success.hit.relation}{success.hit.target}"
        text += f"f{_condition(success.miss)}" if success.miss else ""
    return text


def _condition(condition: Condition) -> str:
    relation, target = condition
    return str(target) if relation == "=" and target >= 0 else f"{relation}{target}"
