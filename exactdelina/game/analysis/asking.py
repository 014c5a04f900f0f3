"""What must be asked of a container, to answer the questions about those made from it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from exactdelina.game.analysis.store import Link
from exactdelina.game.analysis.values import (
    BOOL,
    INTEGERS,
    NUMBERS,
    REAL,
    TEXT,
    UNKNOWN,
    WHOLE,
    Box,
    kinds,
)
from exactdelina.game.runtime.questions import OF_MEMBERS, OF_SIZE, ORDERED, Question


def questions_of(box: Box) -> set[Question]:
    return {question for question, askers in box.asked.items() if askers}


def shows_order(box: Box) -> bool:
    return not ORDERED.isdisjoint(questions_of(box))


def pass_back(
    every: Sequence[Box], links: Collection[tuple[Box, Box, Link]], is_strict: bool
) -> None:
    """Ask of each container what is needed for the answers about those that are made from it.

    If it `is_strict`, order also counts where it only affects rounding, or breaks a tie.
    """
    sources = Counter(made for made, _, _ in links)
    for box in every:
        if box.has_escaped:
            box.asked[Question.ORDER].add(None)
    is_new = True
    while is_new:
        is_new = False
        for box in every:  # which item comes first depends on which of its copies is left
            if box.loses_items and box.asked[Question.FIRSTS]:
                box.asked[Question.ORDER].add(None)
        for made, source, how in links:
            is_mixed = how in ("map", "entries") or (
                how == "copy" and made.form != "view" and (sources[made] > 1 or bool(made.changes))
            )
            if made.form == "set" and not is_strict:  # its own order is checked where it is seen
                continue
            is_exact = not (is_strict and is_mixed) or _is_exact(made, source)
            for question, askers in _needed(made, source, how, is_exact):
                if not askers <= source.asked[question]:
                    source.asked[question] |= askers
                    is_new = True


def _is_exact(made: Box, source: Box) -> bool:
    """Tell whether the answers about the items are the same in any order, down to their types."""
    found, asked = kinds(made.items), questions_of(made) - OF_SIZE
    if not asked or (source.keeps_items and not made.changes):
        return True
    return found in (WHOLE, BOOL, TEXT) or (found <= INTEGERS and asked <= {Question.SUM})


def _needed(
    made: Box, source: Box, how: Link, is_exact: bool
) -> Iterator[tuple[Question, set[Any]]]:
    """Give the questions for a source, with the code that asks them."""
    asked, anyone = questions_of(made), {None}
    is_ordered = not is_exact or not ORDERED.isdisjoint(asked)
    by_members = Question.MEMBERS if asked <= OF_MEMBERS else Question.COUNTS
    if how == "copy" or how == "array":
        for question in asked:
            is_moved = question in (Question.LAST, Question.PLACES)
            is_moved |= question is Question.PATTERNS and made.form != "view"
            is_converted = (
                how == "array" and question is Question.SUM and kinds(made.items) != WHOLE
            )
            kept = Question.ORDER if is_moved else Question.COUNTS if is_converted else question
            yield kept, made.asked[question] if made.form == "view" and how == "copy" else anyone
        if how == "array" and asked <= OF_SIZE:
            yield Question.MEMBERS, anyone
        if not is_exact:
            yield Question.ROUNDING if kinds(made.items) <= NUMBERS else Question.ORDER, anyone
    elif how in ("map", "entries"):
        # Each turn may make a new object, which equals no other.
        is_distinct = made.form in ("set", "dict", "counter") and UNKNOWN.isdisjoint(
            kinds(made.items)
        )
        yield (
            Question.ORDER if is_ordered else Question.MEMBERS if is_distinct else by_members,
            anyone,
        )
    elif how == "distinct":
        yield Question.FIRSTS if is_ordered and not made.is_sorted else Question.MEMBERS, anyone
    elif how == "sorted":
        yield by_members, anyone
        if kinds(made.items) >= REAL:
            yield Question.RANKS, anyone
    elif how == "tally" and made.form in ("dict", "counter") and is_ordered:
        yield Question.FIRSTS if source.keeps_items else Question.ORDER, anyone
    elif how == "part" and source.starts and is_ordered:
        yield Question.ORDER, anyone
