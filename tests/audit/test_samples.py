"""Testing samples: its power, its rate of false alarms, and the logs that it reads."""

import itertools
import json
import random
import tracemalloc
from fractions import Fraction
from math import factorial, prod

import pytest

from exactdelina import Distribution, ExactDelinaError, Game, InputError, check_samples, roll

WELDON = dict(enumerate([185, 1149, 3265, 5475, 6114, 5194, 3067, 1331, 403, 105, 14, 4, 0]))


def drawn(count, play, seed=1):
    generator = random.Random(seed)
    return [play(generator) for _ in range(count)]


@pytest.mark.parametrize("seed", range(5))
def test_a_d20_with_19_faces(seed):
    check = check_samples("d20", drawn(1000, lambda x: x.randrange(1, 20), seed))
    assert not check.ok
    assert "20 never comes up" in check.diagnosis


def test_weldons_dice():
    check = check_samples("12d6cs>=5", WELDON)
    assert (check.ok, check.checked) == (False, 26_306)
    assert "run high" in str(check)


@pytest.mark.parametrize("risk", [Fraction(1, 2), Fraction(1, 1000)])
@pytest.mark.parametrize(("weights", "count"), [((1, 1), 60), ((1, 2, 3), 18), ((1, 9999, 3), 12)])
@pytest.mark.slow_without_gmp
def test_the_chance_of_a_false_alarm_summed_over_every_tally(weights, count, risk):
    chances = [Fraction(x, sum(weights)) for x in weights]
    die, alarm = Distribution(dict(enumerate(chances))), Fraction(0)
    for tally in itertools.product(range(count + 1), repeat=len(weights)):
        if sum(tally) == count and not check_samples(die, dict(enumerate(tally)), risk=risk):
            terms = (p**k / factorial(k) for p, k in zip(chances, tally, strict=True))
            alarm += factorial(count) * prod(terms)
    assert 0 < alarm <= risk


@pytest.mark.parametrize("notation", ["d6!", "4d6kh3", "d3000", "d6! - d6!", "7"])
def test_sound_samples_pass(notation):
    random.seed(2)
    assert check_samples(notation, (roll(notation) for _ in range(2000))).ok


def test_a_pass_bounds_the_bias_that_it_may_miss(cli, tmp_path):
    (path := tmp_path / "tally.csv").write_text("face,count\n1,5050\n2,4950\n")
    status, out, _ = cli("audit", "--dice", "d2", "--samples", path, "--json")
    assert status == 0
    assert 0.02 < float(json.loads(out)["missed_bias"]) < 0.03  # about 4 deviations of 0.005


def test_an_impossible_sample_ends_an_endless_stream():
    check = check_samples("d6!", itertools.chain([1, 7, 6], itertools.repeat(1)))
    assert repr(check) == "<FAIL: d6! cannot give 6 (sample 3)>"


def flip():
    return random.choice(["heads", "tails", "tails"])


def waiting():
    count = 1
    while random.randint(1, 6) < 6:
        count += 1
    return count


def test_games(tmp_path):
    random.seed(3)
    assert check_samples(Game(waiting), [waiting() for _ in range(3000)]).ok
    assert not check_samples(Game(waiting), [waiting() + 1 for _ in range(3000)]).ok
    assert not check_samples(Game(waiting), [0]).ok
    assert not check_samples(Game(flip), {"heads": 500, "tails": 500}).ok
    (path := tmp_path / "log").write_text("My coin\n" + "heads\ntails\ntails\n" * 50)
    assert check_samples(Game(flip), path).checked == 150


@pytest.mark.parametrize("text", ["edge\nedge\nheads\n", "edge,5\nheads,9\n", "(0, 1)\nheads\n"])
def test_an_impossible_result_is_not_taken_for_a_title(tmp_path, text):
    (path := tmp_path / "log").write_text(text)
    assert "(line 1)" in repr(check_samples(Game(flip), path))


def test_a_numbered_log_is_not_a_tally(tmp_path):
    (path := tmp_path / "log").write_text("".join(f"{i + 1}. {i % 6 + 1}\n" for i in range(60)))
    assert (check := check_samples("d6", path)).ok
    assert check.checked == 60
    with pytest.raises(InputError, match="head the columns"):
        check_samples("d100", path)


ROLLS = [3, 1, 6, 6, 2, 4, 5, 3]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "".join(f"{x}\n" for x in ROLLS),
        "Würfel, Dienstag\r\n\r\nroll\r\n" + "".join(f"{x}\r\n" for x in ROLLS),
        ", ".join(map(str, ROLLS)),
        str(ROLLS),
        "# my die\n3 1 6\n6 2 4\n5 3\n",
        "time,player,result\n" + "".join(f"12:0{x},Zoë,{x}\n" for x in ROLLS),
        "2026,my dice\nwho,roll\n" + "".join(f"Al,{x}\n" for x in ROLLS) + "Total,30\n",
        ",0\n" + "".join(f"{i},{x}\n" for i, x in enumerate(ROLLS)),
        "face,expected count,seen\n" + "".join(f"{x},9,{ROLLS.count(x)}\n" for x in range(1, 7)),
        "n;roll\n" + "".join(f"{i};{x}\n" for i, x in enumerate(ROLLS, 1)),
        "face\tcount\n1\t1\n2\t1\n3\t2\n4\t1\n5\t1\n6\t2\nTotal\t8\n",
        "1: 1\n2: 1\n3: 2\n4: 1\n5: 1\n6: 2\n",
        "| value | count |\n|---|---|\n"
        "| 1 | 1 |\n| 2 | 1 |\n| 3 | 2 |\n| 4 | 1 |\n| 5 | 1 |\n| 6 | 2 |",
    ],
)
def test_logs_as_people_save_them(cli, tmp_path, text, encoding):
    (path := tmp_path / "log.csv").write_bytes(text.encode(encoding))
    status, out, err = cli("audit", "--dice", "d6", "--samples", path, "--json")
    assert status == 0, err
    assert [x["seen"] for x in json.loads(out)["outcomes"]] == [1, 1, 2, 1, 1, 2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\n2\nthree\n4\n", "line 3"),
        ("1\n2.5\n", "line 2"),
        ("a,b\n1,2\n3,4\n", "line 1: .*column=NAME"),
        ("1,2\n1,3\n4,4\n", "line 1: .*head the columns"),
        ("roll,count\n1,5\n2,-1\n", "line 3: .*negative"),
        ("roll,count\n1,5\n2\n", "line 3"),
        (",count\n,5\n,4\n", "line 1: .*no values"),
        ("face,actual\n1,300\n2,60\n3,60\n", "line 1: 'face' never repeats"),
        ("face,count\n1,\n2,\n", "line 2: its count is missing"),
        ("nothing here\n", "line 1"),
        ("face,count\nn/a,102\n2,95\n3,99\n", "line 2: 'n/a'"),
        ("face,count\n#DIV/0!,102\n2,95\n3,99\n", "line 2: '#DIV/0!'"),
        ("face,count\n1,102\n#N/A,95\n3,99\n", "line 3: '#N/A'"),
        ("# rolls\n1\n#VALUE!\n4\n", "line 3: '#VALUE!'"),
    ],
)
def test_unclear_logs(tmp_path, text, cause):
    (path := tmp_path / "log.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        check_samples("d6", path)


@pytest.mark.parametrize("gap", ["\n", ","])
@pytest.mark.slow
def test_memory_does_not_grow_with_the_log(tmp_path, monkeypatch, gap):
    monkeypatch.setattr("exactdelina.audit.files.text._CHUNK", 2**16)
    peaks = []
    for copies in 25_000, 75_000:
        (path := tmp_path / "log").write_text(f"1{gap}2{gap}3{gap}4{gap}" * copies)
        tracemalloc.start()
        assert check_samples("d4", path).checked == 4 * copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


@pytest.mark.parametrize(
    ("samples", "options", "cause"),
    [
        ([], {}, "no samples"),
        ({1: 0.5}, {}, "cross_check_dice"),
        (["a"], {}, "not a number"),
        (7, {}, "list of results"),
        ([1], {"risk": 1}, "risk"),
    ],
)
def test_bad_requests(samples, options, cause):
    with pytest.raises(ExactDelinaError, match=cause):
        check_samples("d6", samples, **options)


def test_a_word_at_the_top_may_be_a_heading_or_an_impossible_result(tmp_path):
    (path := tmp_path / "log").write_text("edge\nheads\ntails\n")
    with pytest.raises(InputError, match="'edge' is no result"):
        check_samples(Game(flip), path)
    assert check_samples(Game(flip), path, column="edge").checked == 2
