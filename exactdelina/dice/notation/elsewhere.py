"""What other rollers mean: notes on forms that we read otherwise, and advice on those we refuse."""

from collections.abc import Sequence
from dataclasses import replace

from exactdelina.base.errors import NotationError
from exactdelina.dice.notation import modifiers, offers
from exactdelina.dice.notation.offers import AMBIGUOUS, Offer, refusal
from exactdelina.dice.notation.spelling import spell
from exactdelina.dice.notation.tokens import Tokens
from exactdelina.dice.notation.tree import (
    BOUNDS,
    Chain,
    Condition,
    Count,
    Dice,
    Explode,
    Group,
    Keep,
    Node,
    Repeat,
    parts,
)

_MOST_NOTES, _LONGEST = 5, 200


def first_few(notes: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(notes))[:_MOST_NOTES]


def _note(tokens: Tokens, ours: str, theirs: str, rewrite: Node | None) -> None:
    text = spell(rewrite) if rewrite is not None and offers.is_sound(rewrite) else ""
    how = f"write {text}" if 0 < len(text) < _LONGEST else offers.AS_A_GAME
    tokens.notes.append(f"Here {ours}. {theirs}; for that, {how}.")


def may_mark_criticals(pool: Dice | Group) -> bool:
    return isinstance(pool, Dice) and pool.faces == 20 and pool.number in (1, 2)


def after_dice(tokens: Tokens, dice: Dice, start: int) -> None:
    if isinstance(dice.faces, str):
        return
    if tokens.at_letter_x() and tokens.glued():
        _of_an_x(tokens, dice, start)
    if (how := dice.explode) and tokens.has_taken("e", start):
        once = replace(dice, explode=how._replace(once=True))
        ours = f"{tokens.written(start, tokens.index)} explodes without limit"
        _note(tokens, ours, "In Dice Maiden, e explodes only once", once)
    if dice.success and may_mark_criticals(dice):
        ours = f"{tokens.written(start, tokens.index)} counts the dice that match"
        _note(tokens, ours, "In Roll20, cs only marks a critical", replace(dice, success=None))
    if dice.faces in (66, 666) and dice == Dice(dice.number, dice.faces):
        terms: list[Node] = [Chain(x, (("*", Dice(1, 6)),)) for x in (100, 10)[dice.faces == 66 :]]
        digits: Node = Chain(terms[0], tuple(("+", x) for x in [*terms[1:], Dice(1, 6)]))
        digits = digits if dice.number == 1 else Repeat(dice.number, digits)
        ours = f"d{dice.faces} has {dice.faces} faces"
        _note(tokens, ours, "Many games roll a d6 for each digit", digits)
    if tokens.next == "-" and tokens.glued() and tokens.glued(1):
        _of_a_range(tokens, dice, start)


def _of_an_x(tokens: Tokens, dice: Dice, start: int) -> None:
    after, face = tokens.ahead(1), tokens.number_ahead(1)

    def on(condition: Condition | None) -> list[Offer]:
        how = Explode(False, None, dice.keep is not None)
        made = None if dice.explode or dice.success else modifiers.exploding(dice, how, condition)
        return [(made, "to explode")]

    if after in ("+", "-") or (face is not None and tokens.glued(1) and dice.has_face(face)):
        ours, theirs = f"the x after {tokens.written(start, tokens.index)} is times", ""
        condition = None if after in ("+", "-") or face is None else Condition("=", face)
        if condition and tokens.ahead(2) in BOUNDS and tokens.glued(2):
            theirs = f", at most {face} times in all"
        rewrite = None if theirs else on(condition)[0][0]
        _note(tokens, ours, f"In Foundry it explodes the dice{theirs}", rewrite)
    elif after in ("", ")", ",", "}", "k", "kh", "kl", "dh", "dl", "cs", *BOUNDS):
        at, _ = tokens.index, tokens.take()
        ways = on(None)
        if after in BOUNDS and (face := tokens.number_ahead(1)) is not None:
            ways = offers.either_way(after, face, on)
        raise refusal(tokens, "here x is times, and in Foundry it explodes", ways, at)


def _of_a_range(tokens: Tokens, dice: Dice, start: int) -> None:
    reroll, last = dice.reroll, tokens.number_ahead(1)
    if not reroll or dice != Dice(dice.number, dice.faces, reroll) or last is None:
        return
    relation, first = reroll.condition
    if relation == "=" and first < last and dice.has_face(last):
        from exactdelina.dice.notation.faces import relabelled  # on demand, for start-up

        runs = dice.runs()
        size = sum((high - low + 1) * n for low, high, n in runs)
        again = sum(max(min(high, last) - max(low, first) + 1, 0) * n for low, high, n in runs)
        stands, anew = (size, again) if reroll.once else (1, 0)
        faces = relabelled(dice, times=lambda x: anew + stands * (not first <= x <= last))
        rewrite = Dice(dice.number, faces) if faces else None
        if first == runs[0][0]:
            rewrite = replace(dice, reroll=reroll._replace(condition=Condition("<=", last)))
        ours = f"{tokens.written(start, tokens.index + 2)} takes {last} off the total"
        _note(tokens, ours, f"It may mean to reroll {first} to {last}", rewrite)


def after_group(tokens: Tokens, group: Group, start: int) -> None:
    relation, target = tokens.next, tokens.number_ahead(1)
    if relation not in BOUNDS or target is None or group.success:
        return
    if group.keep and group.keep.kept(sum(count for _, count in group.counted())) == 1:
        return
    counted: Dice | Group = group
    if len(group.members) == 1:
        only = group.members[0]
        if not isinstance(only, Dice) or only.success or only == only.one():
            return
        if only.explode and only.explode.after_keep:
            return
        counted = only
    rewrite = replace(
        counted, success=Count(Condition(relation[0] + "=" * (relation != "="), target))
    )
    ours = f"the total of {tokens.written(start, tokens.index)} is compared"
    what = "members" if counted is group else "dice"
    _note(tokens, ours, f"Roll20 counts the {what} that match", rewrite)


def note_keeping_matches(tokens: Tokens, dice: Dice) -> None:
    """After a bare k, before a comparison."""
    relation, target = tokens.next, tokens.number_ahead(1)
    if target is not None and tokens.glued():
        rewrite = _only(dice, Condition(relation, target), True)
        ours = f"k{relation}{target} keeps the highest die, and compares it"
        _note(tokens, ours, "In the d20 package it keeps the dice that match", rewrite)


def _only(dice: Dice, condition: Condition, matching: bool) -> Dice | None:
    """The other faces count as 0."""
    from exactdelina.dice.notation.faces import relabelled  # on demand, for start-up

    faces = relabelled(dice, lambda x: x * (condition.matches(x) == matching))
    return Dice(dice.number, faces) if faces and dice == Dice(dice.number, dice.faces) else None


def note_division(tokens: Tokens, start: int, product: Chain) -> None:
    if len(tokens.notes) < _MOST_NOTES and any(type(x) is Dice for x in parts(product)):
        text = tokens.written(start, tokens.index)
        tokens.notes.append(
            f"Here each division in {text} rounds down at once. Other rollers keep the remainder; "
            "for that, put floor(…) or ceil(…) round the whole roll."
        )


def refuse_foreign(tokens: Tokens, pool: Dice | Group) -> None:
    """The modifiers that have no reading here."""
    at, mark = tokens.index, tokens.next
    if mark == "d" and tokens.ahead(1) == "f" and tokens.glued():
        mark = tokens.take() + "f"
    if mark == "i" and tokens.ahead(1) == "e" and tokens.glued(1) and isinstance(pool, Dice):
        raise tokens.error(
            "in Dice Maiden, ie explodes without limit; here that is e, so leave out the i", at
        )
    if mark not in ("p", "cf", "f", "df"):
        return
    tokens.take()
    relation = tokens.take() if tokens.next in BOUNDS else "="
    if (face := tokens.number_ahead(0)) is None:
        relation, face = "=", 1
    ways: list[Offer]
    if mark == "p":
        problem = "in the d20 package, p drops the dice that match"
        zeroed = _only(pool, Condition(relation, face), False) if isinstance(pool, Dice) else None
        ways = [(zeroed, "to count those as 0")]
    elif mark == "cf":
        problem = "Roll20 only marks a fumble with cf, and Foundry counts"
        ways = offers.either_way(
            relation, face, lambda x: [(replace(pool, success=Count(x)), "to count the fumbles")]
        )
        ways.insert(0, (replace(pool, success=None), "for Roll20's roll"))
    elif count := pool.success:
        problem = "Foundry takes 1 off for each failure with df" if mark == "df" else "f comes once"
        ways = offers.either_way(
            relation, face, lambda x: [(replace(pool, success=Count(count.hit, x)), "for that")]
        )
    else:
        raise tokens.error(
            f"{mark} takes 1 off a count of successes for each failure; count them first, as in "
            "5d10cs>=6f1",
            at,
        )
    raise refusal(tokens, problem, ways, at)


def of_a_bare_repeat(tokens: Tokens, number: Node, roll: Node, at: int) -> NotationError:
    ways: list[Offer] = [(Repeat(number, roll), "for the total of that many rolls")]
    if isinstance(roll, Dice) and isinstance(roll.number, int) and isinstance(number, int):
        size, is_plain = roll.number, roll == replace(roll.one(), number=roll.number)
        keep = Keep(True, True, number - 1, size - number) if number > 1 else Keep(False, True, 1)
        if is_plain and size > 1 and 0 < number <= size:
            ways.append((replace(roll, keep=keep), "for the die of that rank, as in AnyDice"))
    problem = AMBIGUOUS if len(ways) > 1 else "the roll after @ needs parentheses"
    return refusal(tokens, problem, ways, at)


def of_a_decimal(tokens: Tokens) -> NotationError | None:
    if tokens.next == "." and tokens.glued() and tokens.ahead(1).isdigit():
        return tokens.error("every number here is whole; write a ratio, as in floor(d6 * 3 / 2)")
    return None
