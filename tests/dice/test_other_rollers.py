"""Notation as other rollers write it: what is read, what gets a note, and what is offered."""

import json
import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import (
    ExactDelinaError,
    Game,
    LimitError,
    NoExactMethodError,
    NotationError,
    budget,
    cross_check_dice,
    distribution,
    pool,
    roll,
    simulate,
)
from exactdelina.dice.notation.parser import read

MEANS = {
    "10 (2d6 + 3) slashing damage": "10",
    "Hit: 10 (2d6 + 3) slashing damage.": "10",
    "/r 2d6+3 # axe": "10",
    "Greataxe [[2d6[fire]+3]]": "10",
    "2d6[fire] + 3": "10",
    "2d6 fire + 3 cold // the dragon's bite": "10",
    "2W6+3": "10",
    "2d6s+3": "10",
    "d6!p": "4",
    "d6e6": "21/5",
    "d6xo": "49/12",
    "d6mi2": "11/3",
    "d6max5": "10/3",
    "3d6dh1dl1": "7/2",
    "4d6pl1": "15869/1296",
    "5d10cs>=6f1": "2",
    "5d10!cs>=6f1": "20/9",
    "d6ro<=6": "7/2",
    "floor(d6/2)": "3/2",
    "d6//2": "3/2",
    "ceil(d6/2)": "2",
    "abs(d4-d4)": "5/4",
    "d{1..6}": "7/2",
    "d{0:2, 3:1}": "1",
    "d{0:999999999999, 5}": "1/200000000000",
    "8@(adv(d20) >= 18)": "111/50",
    "2@(d6!p - 1)": "6",
}


@pytest.mark.parametrize("text", MEANS)
def test_each_form_works_everywhere(text, cli):
    mean = Fraction(MEANS[text])
    assert distribution(text).mean() == Game(lambda: roll(text)).mean() == mean
    assert simulate(text, 3000, seed=1).agrees
    assert cli("compare", text, "d6")[0] == 0
    assert cross_check_dice(text, distribution(distribution(text).notation)).ok


def test_pools_take_the_new_dice():
    middle = Game(lambda: sum(pool("5d6mi2dh1dl2 # stats")))
    assert middle.distribution() == distribution("5d6mi2dh1dl2")
    assert "Passed over '# stats'" in str(middle)


def test_what_is_passed_over_is_said(cli):
    status, out, err = cli("dice", "/r 2d6[fire] + 3 to the ogre", "--json")
    note = "Passed over '/r', '[fire]', 'to the ogre'."
    assert (status, json.loads(out)["notes"], err) == (0, [note], f"exactdelina: note: {note}\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("d20 + 5 with advantage", "'advantage' could change"),
        ("1d20 adv", "'adv' could change"),
        ("8d6 fire, half on a save", "'half' could change"),
        ("2d6 # reroll ones", "'reroll' could change"),
        ("2d6[doubled]", "'doubled' could change"),
        *((f"4d6 {x}", "could change") for x in ("disadv", "halves", "drops low", "aces", "½")),
        ("eight d6", "'eight' could change"),
        ("d8 per level", "'per' could change"),
        ("7 (1d8 + 3) piercing plus 3 (1d6) fire", "'plus' could change"),
        ("d20 [and 1d4]", "these dice"),
        ("d20 + STR + 2", "found 'STR'"),
        ("STR + d6", "found 'STR'"),
        ("3 attacks d6", "found 'attacks'"),
        ("2d6 in 3 turns", "found 'in'"),
        ("2 (2d6 + 3)", "2 is not it"),
        ("3(d6)", r"found '\('"),
        ("Longsword 5", "no dice"),
        ("5d10[pool]>=7", "ambiguous"),
    ],
)
def test_text_that_may_matter_is_refused(text, cause):
    with pytest.raises(NotationError, match=cause):
        distribution(text)


@pytest.mark.parametrize(
    ("text", "ours", "theirs"),
    [
        ("5d10x10", "275", "275/9"),
        ("1d10x+2", "11", "55/9"),
        ("1d20cs20+5", "101/20", "21/2"),
        ("{5d6!!}>8", None, "25/36"),
        ("{4d6+2d8, 3d20+3}>40", None, None),
        ("4d6k>3", "15/16", "10"),
        ("5d6ro2-5", "55/4", "35/2"),
        ("d66", "67/2", "77/2"),
    ],
)
def test_a_note_gives_the_other_reading(text, ours, theirs):
    [note] = (found := distribution(text)).notes
    other = distribution(re.search(r"write (.*)\.$", note)[1])
    assert other != found
    assert ours is None or found.mean() == Fraction(ours)
    assert theirs is None or other.mean() == Fraction(theirs)


def test_a_division_that_feeds_a_product():
    assert "floor(" in distribution("d6/2*2").notes[0]
    assert distribution("floor(d6/2*2)").mean() == Fraction(7, 2)
    assert "floor(" in str(Game(lambda: roll("2*(d6/2)")))


@pytest.mark.parametrize(
    "text",
    [
        "d20+5",
        "4d6kh3",
        "4d6k3",
        "2d20kh1",
        "8d6/2",
        "2*d6/2",
        "d6//2*2",
        "d6x10",
        "d%",
        "5d20cs>=11",
        "2d6ro1-1",
        "{d6,d8}kh1>=4",
    ],
)
def test_common_rolls_get_no_note(text):
    assert distribution(text).notes == ()


def offered(error):
    advice = str(error).split("\n")[0].partition(": write ")[2]
    ways = [] if advice.startswith("it as a game") else re.split(", or ", advice)
    return [re.split(" (?:to|for|if) ", way)[0] for way in ways if way]


@pytest.mark.parametrize(
    ("text", "rewrites"),
    [
        ("2d10r<2", ["2d10ro<=2", "2d10rr<=2", "2d10ro<=1", "2d10rr<=1"]),
        ("d7!>7", ["d7!>=7"]),
        ("{4d6+3d8}k4", ["{4d6 & 3d8}kh4"]),
        ("{d4+d6+d8}dh1dl1", ["{d4 & d6 & d8}dh1dl1"]),
        ("4d6!!>=7", ["(4d6!!) >= 7", "4d6!!cs>=7"]),
        ("5d12k1!", ["5d12!kh1", "(5d12kh1)!", "5d12!!kh1"]),
        ("1d20cs>19", ["d20", "d20cs>=19", "d20cs>=20"]),
        ("d{-3,-2,3}!=-2", ["d{-3,-2,3}!(-2)", "(d{-3,-2,3}) != -2"]),
        ("5d10>6f1", ["5d10cs>=6f1", "5d10cs>=7f1"]),
        ("5d10>=6f<2", ["5d10cs>=6f<=2", "5d10cs>=6f<=1"]),
        ("d20cs>=19cf<=2", ["d20", "d20cs<=2"]),
        ("3d6x", ["3d6!"]),
        ("3d6x>=5", ["3d6!>=5"]),
        ("4d6p1", ["4d{0,2,3,4,5,6}"]),
        ("5d10cs>=6df=1", ["5d10cs>=6f1"]),
        ("3d6cf1", ["3d6", "3d6cs=1"]),
        ("round(d6/2)", ["(d6 + 1) / 2"]),
        ("2@5d10", ["2@(5d10)", "5d10dh1dl3"]),
        ("d6ma5!5", ["d{1,2,3,4,5,5}!5"]),
    ],
)
def test_what_is_offered(text, rewrites):
    with pytest.raises(NotationError) as caught:
        distribution(text)
    expected = [read(x).tree for x in rewrites]
    assert [read(x).tree for x in offered(caught.value)] == expected


STARTS = "d1 d2 3d4 2d20 4dF d{-3,-2,3} (d3)d3 {2d4+d6} {d4,2d3} {d4&2d3} round(d6/3) 2@3d4 (3d4k2)"
MARKS = "r ro rr ! !! !p e x xo mi ma k kh dl dh1dl p cs cf f df - /2*"
marks = st.tuples(
    st.sampled_from(MARKS.split()),
    st.sampled_from(["", "", "<", ">", "=", ">=", "<=", " >= "]),
    st.sampled_from(["", "-2", "0", "1", "2", "3", "4", "20"]),
).map("".join)


@settings(max_examples=830)
@given(st.sampled_from(STARTS.split()), st.lists(marks, max_size=3))
def test_every_rewrite_that_is_offered_is_accepted(start, modifiers):
    try:
        notes = read(start + "".join(modifiers)).notes
        rewrites = re.findall(r"(?m)write (?!it as)(.*)\.$", "\n".join(notes))
    except NotationError as error:
        rewrites = offered(error)
    for text in rewrites:
        try:
            with budget(seconds=0.05):
                found = distribution(text)
        except (LimitError, NoExactMethodError):
            found = distribution(text, depth=1)
        assert found.notation == text


@pytest.mark.parametrize(
    "text",
    [
        "1d4mi2ma3",
        "2d3pl1",
        "3d2ph2",
        "1d5ro<4",
        "2d3//2",
        "1d4[fire]+1",
        "2d3kh1mi2",
        "2d3mi2kl1",
        "1d4e4",
        "2d3e3kh1",
    ],
)
def test_against_the_d20_package(text, monkeypatch):
    d20 = pytest.importorskip("d20")
    monkeypatch.setattr(d20.Die, "__hash__", lambda die: 0)  # it goes through sets of dice
    ours = text.replace("<4", "<=3").replace("kh1mi2", "mi2kh1")
    if "e" not in text.partition("[")[0]:
        assert Game(lambda: d20.roll(text).total).distribution() == distribution(ours)
        return

    def short():
        try:
            return d20.Roller(d20.RollContext(max_rolls=4)).roll(text).total
        except d20.TooManyRolls:
            return None

    theirs = Game(short)
    cut = theirs.probability(None).exact
    for outcome in range(1, 12):
        gap = distribution(ours).probability(outcome) - theirs.probability(outcome).exact
        assert 0 <= gap <= (cut if outcome > 1 else 0)


@pytest.mark.parametrize("piece", ["[a]", "a ", "d6 ab+", "d6/2*", "d66+", "2d6s+", " ", "a:"])
def test_long_text_gets_short_notes(piece):
    notes = read(piece * (30_000 // len(piece)) + "d6 axe").notes
    assert 0 < len(" ".join(notes)) < 300


@pytest.mark.parametrize("piece", ["[", "(", "// ", "#", "a-", "ka"])
def test_long_text_gets_a_short_error(piece):
    with pytest.raises(ExactDelinaError) as caught:
        read(piece * (30_000 // len(piece)) + "d6 axe")
    assert len(str(caught.value)) < 300


def test_moments_without_a_listing(cli):
    status, out, _ = cli("dice", "((((d4)d6)d8)d12)d20", "--json")
    found = json.loads(out)
    assert (status, found["variance"]["exact"]) == (0, "2464129395/1024")
    assert found["probabilities"] is None
    assert "There is no listing" in cli("dice", "1000000000d6! - d1000000000")[1]
    assert cli("dice", "1000000000d6", "--at-least", 3)[0] == 2
    assert cli("dice", "1000000000d6kh500000000")[0] == 2


def test_dice_maidens_explosions():
    with pytest.raises(NotationError, match="leave out the i"):
        distribution("10d2ie2k3")
    assert "Dice Maiden" in distribution("10d2e2k3").notes[0]
    assert not distribution("10d2!kh3").notes
