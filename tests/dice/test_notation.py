import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import ExactDelinaError, InputError, NotationError, budget, distribution
from exactdelina.dice.notation.parser import parse, read


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        (" +1D20\u00a0–\u202f2 ", "d20 - 2"),
        ("2 × 4 d 6 K 3", "2 * 4d6kh3"),
        ("10d10 cs ≥ 8", "10d10cs>=8"),
        ("2d20kh", "2d20kh1"),
        ("4d6d1", "4d6dl1"),
        ("Advantage(d%)", "adv(d100)"),
        ("d20+5>=15", "d20 + 5 >= 15"),
        ("2d20kh1>=15", "(2d20kh1) >= 15"),
        ("2d6>=7", "(2d6) >= 7"),
        ("5d10 >= 7", "(5d10) >= 7"),
        ("2d6 != 3", "(2d6) != 3"),
        ("10d6! >= 100", "(10d6!) >= 100"),
        ("d{3,1,-2}", "d{-2,1,3}"),
        ("d6e6 + d6e5 + d{1,5,9}e>=6", "d6! + d6!5 + d{1,5,9}!>=9"),
        ("d{-3,-2,3}e-2", "d{-3,-2,3}!(-2)"),
        ("3d6pl1ph1", "3d6dh1dl1"),
        ("d6!max6min2", "d6mi2ma6!"),
        ("d{1..3, 2:2}", "d{1,2,2,2,3}"),
        ("d{0:99, 5..9, 10..30}", "d{0:99,5..30}"),
        ("floor(d6/2) + d6//2", "d6 / 2 + d6 / 2"),
        ("ceil(d6/2)", "(d6 + 1) / 2"),
        ("d4 @ (d6!P)", "(d4)@(d6!p)"),
    ],
)
def test_harmless_spellings(text, canonical):
    assert distribution(text).notation == canonical


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("2d6r1", "2d6ro1", "2d6rr1"),
        ("2d6ro<2", "2d6ro<=2", "2d6ro<=1"),
        ("d10!>8", "d10!>=8", "d10!>=9"),
        ("d10! >= 9", "d10!>=9", "(d10!) >= 9"),
        ("5d10cs>7", "5d10cs>=7", "5d10cs>=8"),
        ("5d10>=7", "5d10cs>=7", "(5d10) >= 7"),
        ("5d10>7", "5d10cs>=7", "(5d10) > 7"),
        ("8d4kh4!", "8d4!kh4", "(8d4kh4)!"),
        ("2d6!=3", "2d6!3", "(2d6) != 3"),
    ],
)
def test_ambiguous_forms_offer_two_readings_that_work(text, first, second):
    with pytest.raises(NotationError, match=f"{re.escape(first)} .*{re.escape(second)} "):
        distribution(text)
    assert distribution(first) != distribution(second)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "column 1: expected dice"),
        ("d0", "at least 1 side"),
        ("2d", "column 3: expected the number of sides"),
        ("4d6kh5", "cannot keep 5 of 4"),
        ("{4d6}kh1", "group of one.* 4d6kh1"),
        ("d{3..1}", "backward"),
        ("d{1:0}", "weights"),
        ("d6mi4ma2", "swap"),
        ("3d6dh2dl2", "cannot drop 4 of 3"),
        ("5d10cs>=6f6", "both a success and a failure"),
        ("5d10f1", "count them first"),
        ("ceil(max(d6/2, 1))", "write //"),
        ("floor(d6/d4 + 1)", "write //"),
        ("floor(d6/0)", "can be 0"),
        ("d6 * 1.5", "ratio"),
        ("(dF)@(d6)", "can be negative"),
        ("d6rr<=6", "every face is rerolled"),
        ("d6/(d2-1)", "divisor can be 0"),
        ("(1/0)d6", "divides by 0"),
        ("(dF)d6", "can be negative"),
        ("8d6 d6", "may be missing"),
        ("4d6kh3rr1", "in the order"),
        ("1.5d6", "column 2"),
        ("d٦", "column 2"),
        ("1 < 2 < 3", "do not chain"),
        ("__import__('os')", "column 1"),
    ],
)
def test_errors_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        distribution(text)


PIECES = "d d d6 2d4 d2 0 1 2 3 99999999999 + - * / ( ) { } , & ! !! kh kl dl dh ro rr r cs F % S"
PIECES += " p e x xo mi ma pl ph f cf df k s W @ // .. : floor( ceil( round( abs( [ ] # axe half <"
soup = st.lists(
    st.sampled_from([*PIECES.split(), " ", ">=", "<=", "=", ">", "!=", "adv(", "max("]), max_size=9
)


@settings(max_examples=830)
@given(
    st.text(max_size=12) | soup.map("".join) | soup.map(lambda s: "3d4" + "".join(s[:4])),
    st.sampled_from([None, 2]),
)
def test_any_text_gives_a_result_or_our_error(text, depth):
    with budget(seconds=0.05):
        try:
            roll = distribution(text, depth=depth)
        except ExactDelinaError:
            return
    assert parse(roll.notation) == read(text).tree


def test_nodes_compare_by_kind_and_not_by_place():
    near, far = parse("-d6"), parse("     -d6")
    assert (near, hash(near), near.at, far.at) == (far, hash(far), 0, 5)
    assert near != (near.operand,)
