"""Recursive descent from notation to its syntax tree."""

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputTypeError, LimitError
from exactdelina.dice.notation import modifiers
from exactdelina.dice.notation.tokens import MAX_DIGITS, Tokens
from exactdelina.dice.notation.tree import (
    FUDGE,
    RELATIONS,
    SYMBOLIC,
    Call,
    Chain,
    Compare,
    Dice,
    Group,
    Negate,
    Node,
    constant,
)

MAX_NESTING = 64


def parse(text: str, *, symbolic: bool = False) -> Node:
    """`symbolic` admits `dS`, a die with any number of sides."""
    if not isinstance(text, str):
        raise InputTypeError(f"dice notation is a string such as '3d6', not {shown(text)}")
    tokens = Tokens(text)
    tree = _Parser(tokens, symbolic).expression()
    if tokens.next:
        raise tokens.expected("an operator or the end")
    return tree


class _Parser:
    __slots__ = ("depth", "symbolic", "tokens")

    def __init__(self, tokens: Tokens, symbolic: bool) -> None:
        self.tokens, self.symbolic, self.depth = tokens, symbolic, -1

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"the expression nests past the limit of {MAX_NESTING} levels")

    def expression(self) -> Node:
        self.descend()
        tokens = self.tokens
        node = self.sum()
        if tokens.next in RELATIONS:
            at = tokens.column()
            node = Compare(node, tokens.take(), self.sum(), at=at)
            if tokens.next in RELATIONS:
                raise tokens.error("comparisons do not chain; put one in parentheses")
        self.depth -= 1
        return node

    def sum(self) -> Node:
        at, first, rest = self.tokens.column(), self.product(), []
        while self.tokens.next in ("+", "-"):
            rest.append((self.tokens.take(), self.product()))
        return Chain(first, tuple(rest), at=at) if rest else first

    def product(self) -> Node:
        at, first, rest = self.tokens.column(), self.operand(), []
        while self.tokens.next in ("*", "/"):
            rest.append((self.tokens.take(), self.operand()))
        return Chain(first, tuple(rest), at=at) if rest else first

    def operand(self) -> Node:
        tokens = self.tokens
        token, start = tokens.next, tokens.index
        if token == "d":
            return self.dice(1, start)
        if token in ("adv", "dis", "max", "min"):
            return self.call()
        if token == "{":
            return self.group()
        if token in ("+", "-"):
            tokens.take()
            self.descend()
            node = self.operand()
            self.depth -= 1
            return Negate(node, at=tokens.column(start)) if token == "-" else node
        if token != "(":
            number = tokens.number("dice or a number, such as 3d6")
            return self.dice(number, start) if tokens.next == "d" else number
        tokens.take()
        node = self.expression()
        tokens.expect(")")
        if tokens.next == "d":
            folded = self.folded(node, start)
            return self.dice(node if folded is None else folded, start)
        if tokens.next in ("!", "!!"):
            if not (isinstance(node, Dice) and node.keep) or node.explode or node.success:
                raise tokens.error("only dice explode, as in 2d6! or, after keeping, (4d6kh3)!")
            return modifiers.exploded(tokens, node)
        return node

    def folded(self, node: Node, start: int) -> int | None:
        """The value of constant arithmetic that counts dice or sides."""
        try:
            value = constant(node)
        except ZeroDivisionError:
            raise self.tokens.error("this divides by 0", start) from None
        if value is not None and not 0 <= value < 10**MAX_DIGITS:
            problem = "is negative" if value < 0 else f"has over {MAX_DIGITS} digits"
            raise self.tokens.error(f"this counts dice or sides, but it {problem}", start)
        return value

    def amount(self, what: str = "a number") -> int:
        tokens = self.tokens
        if tokens.next != "(":
            return tokens.number(what)
        start = tokens.index
        tokens.take()
        value = self.folded(self.expression(), start)
        tokens.expect(")")
        if value is None:
            raise tokens.error("only arithmetic on numbers may stand here, not dice", start)
        return value

    def dice(self, number: Node, first: int) -> Dice:
        tokens = self.tokens
        tokens.take()
        start = tokens.index
        faces: int | tuple[int, ...] | str
        if tokens.next == "s" and not self.symbolic:
            raise tokens.error("dS is for formulas only; give the number of sides, as in d20")
        if tokens.next in ("%", "f", "s"):
            faces = 100 if tokens.next == "%" else FUDGE if tokens.next == "f" else SYMBOLIC
            tokens.take()
        elif tokens.next == "{":
            listed: list[int] = []
            while not listed or tokens.next == ",":
                tokens.take()
                listed.append(tokens.signed_number("a face, as in d{1,1,2,3}"))
            tokens.expect("}")
            faces = tuple(sorted(listed))
        elif not (faces := self.amount("the number of sides, as in 2d6")):
            raise tokens.error("a die needs at least 1 side", start)
        dice = Dice(number, faces, at=tokens.column(first))
        return modifiers.modified_dice(tokens, dice, self.amount)

    def call(self) -> Call:
        tokens = self.tokens
        start, name = tokens.index, tokens.take()
        tokens.expect("(")
        arguments = [self.expression()]
        while tokens.next == ",":
            tokens.take()
            arguments.append(self.expression())
        tokens.expect(")")
        if name in ("adv", "dis") and len(arguments) > 1:
            raise tokens.error(f"{name} takes one roll; max and min take several", start)
        if name in ("max", "min") and len(arguments) < 2:
            raise tokens.error(f"{name} takes two or more rolls; for a pool use kh1 or kl1", start)
        return Call(name, tuple(arguments), at=tokens.column(start))

    def group(self) -> Group:
        tokens = self.tokens
        start = tokens.index
        tokens.take()
        members = [self.expression()]
        joiner = "&" if tokens.next == "&" else ","
        while tokens.next == joiner:
            tokens.take()
            members.append(self.expression())
        tokens.expect("}")
        if joiner == "&" and not all(map(_is_plain_dice, members)):
            raise tokens.error("& joins fixed numbers of dice, with only ro, rr or !!", start)
        group = Group(tuple(members), joiner == "&", None, None, at=tokens.column(start))
        return modifiers.selected(tokens, group, self.amount)


def _is_plain_dice(node: Node) -> bool:
    return (
        isinstance(node, Dice)
        and isinstance(node.number, int)
        and not (node.keep or node.success)
        and (node.explode is None or node.explode.compound)
    )
