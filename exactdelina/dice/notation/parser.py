"""Recursive descent from notation to its syntax tree."""

from typing import NamedTuple

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputTypeError, LimitError, NotationError
from exactdelina.dice.notation import elsewhere, modifiers, selections
from exactdelina.dice.notation.offers import refusal
from exactdelina.dice.notation.tokens import MAX_DIGITS, Tokens
from exactdelina.dice.notation.tree import (
    FUDGE,
    REAL,
    RELATIONS,
    SYMBOLIC,
    Absolute,
    Call,
    Chain,
    Compare,
    Dice,
    Faces,
    Group,
    Negate,
    Node,
    Repeat,
    constant,
    parts,
)

MAX_NESTING = 64
_STRAY_DIVISION = "inside floor or ceil, / keeps its remainder, which this cannot use; write //"
_DIE = "d", "w"  # German dice are Würfel


class Reading(NamedTuple):
    tree: Node
    notes: tuple[str, ...]


def read(text: str) -> Reading:
    """Notation, perhaps with the words that were pasted with it."""
    try:
        tokens = Tokens(_checked(text))
        return Reading(_Parser(tokens, False).whole(), elsewhere.first_few(tokens.notes))
    except NotationError:
        from exactdelina.dice.notation.pasted import Pasted  # on demand, for start-up

        if (pasted := Pasted(text)).notation == text:
            raise
    tree = _Parser(tokens := Tokens(pasted.notation, text), False).whole()
    return Reading(tree, (*pasted.notes(tree), *elsewhere.first_few(tokens.notes)))


def parse(text: str, *, symbolic: bool = False) -> Node:
    """Bare notation. `symbolic` admits `dS`, a die with any number of sides."""
    return _Parser(Tokens(_checked(text)), symbolic).whole()


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise InputTypeError(f"dice notation is a string such as '3d6', not {shown(text)}")
    return text


class _Parser:
    __slots__ = ("depth", "divisions", "is_rounding", "symbolic", "tokens")

    def __init__(self, tokens: Tokens, symbolic: bool) -> None:
        self.tokens, self.symbolic, self.depth = tokens, symbolic, -1
        self.is_rounding = False  # inside floor or ceil, where / keeps its remainder
        self.divisions = 0  # those written as /, outside them

    def whole(self) -> Node:
        tree = self.expression()
        if self.tokens.next:
            raise elsewhere.of_a_decimal(self.tokens) or self.tokens.expected(
                "an operator or the end"
            )
        return tree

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
        tokens, start, before = self.tokens, self.tokens.index, self.divisions
        first, rest, is_fed = self.operand(), list[tuple[str, Node]](), False
        while tokens.next in ("*", "/", "//"):
            sign = tokens.take()
            self.divisions += sign == "/" and not self.is_rounding
            rest.append((REAL if sign == "/" and self.is_rounding else sign[0], self.operand()))
            is_fed |= sign == "*" and self.divisions > before
        if not rest:
            return first
        node = Chain(first, tuple(rest), at=tokens.column(start))
        if is_fed:
            elsewhere.note_division(tokens, start, node)
            self.divisions = before
        return node

    def operand(self) -> Node:
        tokens, start = self.tokens, self.tokens.index
        node = self.single()
        if tokens.next != "@":
            return node
        tokens.take()
        number = node if (folded := self.folded(node, start)) is None else folded
        has_brackets, inner = tokens.next == "(", tokens.index
        self.descend()
        roll = self.operand()
        self.depth -= 1
        if not has_brackets:
            raise elsewhere.of_a_bare_repeat(tokens, number, roll, inner)
        return Repeat(number, roll, at=tokens.column(start))

    def single(self) -> Node:
        tokens = self.tokens
        token, start = tokens.next, tokens.index
        if token in _DIE:
            return self.dice(1, start)
        if token in ("adv", "dis", "max", "min"):
            return self.call()
        if token in ("floor", "ceil", "round", "abs"):
            return self.function()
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
            return self.dice(number, start) if tokens.next in _DIE else number
        tokens.take()
        node = self.expression()
        if tokens.next != ")" and (error := elsewhere.of_a_decimal(tokens)):
            raise error
        tokens.expect(")")
        if tokens.next in _DIE:
            folded = self.folded(node, start)
            return self.dice(node if folded is None else folded, start)
        if tokens.next in ("!", "!!", "xo"):
            if not (isinstance(node, Dice) and node.keep) or node.explode or node.success:
                raise tokens.error("only dice explode, as in 2d6! or, after keeping, (4d6kh3)!")
            return modifiers.exploded(tokens, node)
        return node

    def folded(self, node: Node, start: int) -> int | None:
        """The value of constant arithmetic that counts dice or sides."""
        if self.is_rounding and REAL in parts(node):
            raise self.tokens.error(_STRAY_DIVISION, start)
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
        faces: Faces
        if tokens.next == "s" and not self.symbolic:
            raise tokens.error("dS is for formulas only; give the number of sides, as in d20")
        if tokens.next in ("%", "f", "s"):
            faces = 100 if tokens.next == "%" else FUDGE if tokens.next == "f" else SYMBOLIC
            tokens.take()
        elif tokens.next == "{":
            from exactdelina.dice.notation.faces import listed  # on demand, for start-up

            faces = listed(tokens)
        elif not (faces := self.amount("the number of sides, as in 2d6")):
            raise tokens.error("a die needs at least 1 side", start)
        dice = Dice(number, faces, at=tokens.column(first))
        dice = selections.selected(tokens, modifiers.modified(tokens, dice), self.amount)
        elsewhere.after_dice(tokens, dice, first)
        return dice

    def function(self) -> Node:
        tokens, was_rounding = self.tokens, self.is_rounding
        start, name = tokens.index, tokens.take()
        tokens.expect("(")
        self.is_rounding |= name != "abs"
        node = self.expression()
        self.is_rounding = was_rounding
        tokens.expect(")")
        if name == "abs":
            return Absolute(node, at=tokens.column(start))
        from exactdelina.dice.notation import rounding  # on demand, for start-up

        if not (ratio := rounding.as_ratio(node)):
            raise tokens.error(_STRAY_DIVISION, start)
        if name == "round":
            offer = rounding.nearest(ratio), "to round a half up, as Roll20 does"
            raise refusal(tokens, "rollers round a half differently", [offer], start)
        return rounding.floor(ratio) if name == "floor" else rounding.ceiling(ratio)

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
        if joiner == "&" and not all(map(selections.can_join, members)):
            raise tokens.error(
                "& joins fixed numbers of dice, with only ro, rr, mi, ma or !!", start
            )
        group = Group(tuple(members), joiner == "&", None, None, at=tokens.column(start))
        group = selections.selected(tokens, group, self.amount)
        elsewhere.after_group(tokens, group, start)
        return group
