"""Games beside Storm and icepool: CPU time from source to answer. The answers must agree.

Our side is `tests/game/reference.py`, which draws with `random.randint`. Storm is given each
round's chances ready-made.
"""

import sys
import tempfile
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

from harness import against, duration, header, main, race, row, times

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests/game"))
from reference import JUMPS  # noqa: E402

OURS = f"""
sys.path.append({str(ROOT / "tests/game")!r})
from reference import *
from natural import *
from first_drafts import *
from exactdelina import Game
from exactdelina.base.rationals import whole_text
import exactdelina.chains.refinement, exactdelina.game.game
"""
STORM = """
import stormpy
def storm(path, question, exact=True):
    program = stormpy.parse_prism_program(path)
    query = stormpy.parse_properties(question, program)
    build = stormpy.build_model[stormpy.Rational] if exact else stormpy.build_model
    model = build(program, query)
    mode = stormpy.environments.exact() if exact else stormpy.environments.sound()
    result = stormpy.model_checking(model, query[0], only_initial_states=True, environment=mode)
    return result[model.initial_states[0]]
"""
ICEPOOL = f"""
import icepool
from icepool import d6
JUMPS = {JUMPS}
def risk(attackers, defenders):
    def fought(attack, defence):
        wins = [a > d for a, d in zip(attack[::-1], defence[::-1])]
        return wins.count(False), wins.count(True)
    rounds = {{
        (a, d): icepool.map(fought, d6.pool(a).expand(), d6.pool(d).expand()).simplify()
        for a in (1, 2, 3) for d in (1, 2)
    }}
    def step(a, d):
        if not (a and d):
            return a, d
        return rounds[min(a, 3), min(d, 2)].map(lambda lost, killed: (a - lost, d - killed))
    end = icepool.Die([(attackers, defenders)]).map(step, repeat=400)
    return end.map(lambda a, d: d == 0).probability(True)
def snakes():
    def step(square, die):
        return JUMPS.get(square + die, square + die) if square + die <= 100 else square
    return icepool.Die([0]).mean_time_to_absorb(step, d6)
"""
WINS, STEPS = 'P=? [F "won"]', 'R=? [F "done"]'
_FOLDER = tempfile.TemporaryDirectory()


def _model(variables, commands, done, won="false"):
    """Each command is a guard, and the weight of each update."""
    lines = ["dtmc", "module game", *(f"{x};" for x in variables)]
    for guard, weights in commands:
        total = sum(weights.values())
        updates = " + ".join(f"{Fraction(w, total)}: {x}" for x, w in weights.items())
        lines.append(f"[] !({done}) & {guard} -> {updates};")
    lines += [f"[] {done} -> true;", "endmodule", f'label "done" = {done};']
    lines += [f'label "won" = {won};', f"rewards !({done}): 1; endrewards"]
    path = Path(_FOLDER.name, f"{len(list(Path(_FOLDER.name).iterdir()))}.prism")
    path.write_text("\n".join(lines))
    return str(path)


def _throws(count):
    return product(range(1, 7), repeat=count)


def _risk(n):
    commands = []
    for a, d in product((1, 2, 3), (1, 2)):
        weights = Counter()
        for dice in _throws(a + d):
            pairs = zip(sorted(dice[:a])[::-1], sorted(dice[a:])[::-1], strict=False)
            wins = [x > y for x, y in pairs]
            weights[f"(a'=a-{wins.count(False)}) & (d'=d-{wins.count(True)})"] += 1
        commands.append((f"min(a, 3)={a} & min(d, 2)={d}", weights))
    return _model([f"{x}: [0..{n}] init {n}" for x in "ad"], commands, "a=0 | d=0", "d=0")


def _damage(n):
    weights = Counter({0: 8 * 6**4})
    for count, weight in (2, 11 * 36), (4, 1):
        for dice in _throws(count):
            weights[sum(dice) + 3] += weight
    updates = {f"(h'=max(h-{dealt}, 0))": weight for dealt, weight in weights.items()}
    return _model([f"h: [0..{n}] init {n}"], [("true", updates)], "h=0")


def _ruin(n):
    commands = [("true", {"(m'=m+1)": 18, "(m'=m-1)": 19})]
    return _model([f"m: [0..{n}] init {n // 2}"], commands, f"m=0 | m={n}", f"m={n}")


def _grid(n):
    moves = ["(x'=x+1)", "(x'=x-1)", "(y'=y+1)", "(y'=y-1)"]
    moves += ["(x'=x+(mod(x*x+3*y, 7)<3 ? 1 : -1))", "(y'=y+(mod(x+y*y, 5)<2 ? 1 : -1))"]
    variables = [f"x: [0..{n + 1}] init {n // 3}", f"y: [0..{n + 1}] init {n // 2}"]
    return _model(variables, [("true", dict.fromkeys(moves, 1))], f"x=0 | y=0 | x>{n} | y>{n}")


def _board():
    moves = {f"(x'=mod(floor(x*x/7)+{die}, 300))": 1 for die in range(1, 101)}
    return _model(["x: [0..299] init 1"], [("true", moves)], "x=0")


def _pig(goal):
    done, rolls = f"s+t>={goal}", " + ".join(f"1/6: (t'=t+{die})" for die in range(2, 7))
    lines = ["mdp", "module game", f"s: [0..{goal}] init 0;", f"t: [0..{goal + 6}] init 0;"]
    lines += [f"[roll] !({done}) -> 1/6: (t'=0) + {rolls};", f"[] {done} -> true;"]
    lines += [f"[hold] !({done}) & t>0 -> (s'=s+t) & (t'=0);", "endmodule"]
    lines += [f'label "done" = {done};', "rewards [roll] t=0: 1; endrewards"]
    (path := Path(_FOLDER.name, f"pig{goal}.prism")).write_text("\n".join(lines))
    return str(path)


def _ours(work):
    return OURS, f"{work}.exact", "whole_text(result)"


def _storm(path, question):
    return STORM, f"storm({path!r}, {question!r})", "str(result).split()[0]"


def _icepool(work):
    return ICEPOOL, work, "'%s/%s' % (result.numerator, result.denominator)"


def exact():
    header("Game, as a fraction", "Ours", "Memory", "Peer", "Its time", "Ratio", "Target")
    for name, work, peers in [
        (
            "Risk, 200 v 200",
            "Game(risk, 200, 200).probability(True)",
            [("Storm", _storm(_risk(200), WINS), 4), ("icepool", _icepool("risk(200, 200)"), 5)],
        ),
        ("2,000 damage", "Game(damage, 2000).mean()", [("Storm", _storm(_damage(2000), STEPS), 5)]),
        (
            "Ruin, 10,000 states",
            "Game(ruin, 5000, 10_000).probability(True)",
            [("Storm", _storm(_ruin(10_000), WINS), 30)],
        ),
        ("Uneven grid, 30", "Game(grid, 30).mean()", [("Storm", _storm(_grid(30), STEPS), 50)]),
        ("Snakes and Ladders", "Game(snakes).mean()", [("icepool", _icepool("snakes()"), 5)]),
        ("The d100 board", "Game(board).mean()", [("Storm", _storm(_board(), STEPS), None)]),
    ]:
        mine, *theirs = race(_ours(work), *(side for _, side, _ in peers), timeout=120)
        for (peer, _, target), run in zip(peers, theirs, strict=True):
            assert run is None or run.result == mine.result, name
            ratio = (run.seconds if run else 120) / mine.seconds
            cells = (
                (duration(run.seconds), times(ratio)) if run else ("> 120 s", f"> {times(ratio)}")
            )
            memory = f"{mine.megabytes:.0f} MB"
            row(name, duration(mine.seconds), memory, peer, *cells, against(ratio, target))


def digits():
    header("Game, to 50 digits", "Ours", "Memory", "Beside", "Its time", "Ours ÷ its", "Target")
    mine, storm = race(
        (OURS, "Game(grid, 60).mean().digits(50)"),
        (STORM, f"storm({_grid(60)!r}, {STEPS!r}, exact=False)", "str(result).split()[0]"),
    )
    assert abs(float(storm.result) / float(mine.result) - 1) < 1e-5
    large, small = race(
        *((OURS, f"Game(risk, {n}, {n}).probability(True).digits(50)") for n in (1000, 200))
    )
    for name, run, beside, other, most, megabytes in [
        ("Uneven grid, 60", mine, "Storm's sound mode, 6 digits", storm, 2, None),
        ("Risk, 1,000 v 1,000", large, "our 200 v 200", small, 40, 1500),
    ]:
        ratio = run.seconds / other.seconds
        is_missed = ratio > most or run.megabytes > (megabytes or run.megabytes)
        target = f"≤ {most}×" + ", 1.5 GB" * bool(megabytes) + " **missed**" * is_missed
        cells = f"{run.megabytes:.0f} MB", beside, duration(other.seconds), times(ratio), target
        row(name, duration(run.seconds), *cells)


def containers():
    header("One game, with its state in", "Time", "In local variables", "Ratio", "Target")
    kinds = "locals", "a_list", "a_dict", "an_object"
    plain, *others = race(
        *((OURS, f"Game(in_{x}, 130).probability(True).digits(50)") for x in kinds)
    )
    for name, run in zip(kinds[1:], others, strict=True):
        assert run.result == plain.result, name
        ratio = run.seconds / plain.seconds
        cells = duration(run.seconds), duration(plain.seconds), times(ratio)
        row(name.replace("_", " ").capitalize(), *cells, "≤ 2×" + " **missed**" * (ratio > 2))


TAILS = """
def tails():
    game = Game(pulls)
    return game.quantile(0.9), [game.at_most(k).digits(20) for k in range(900, 0, -1)]
"""


def counts():
    header("A count, to 20 digits", "Time", "Memory", "Beside its mean", "Target")
    mean, point, tails = race(
        (OURS, "Game(pulls).mean().digits(20)"),
        (OURS, "Game(pulls).quantile(0.9)"),
        (OURS + TAILS, "tails()", "result[0]"),
    )
    assert point.result == tails.result == "801"
    for name, run in ("Pulls: the 90% point", point), ("Pulls: that, and each tail to 900", tails):
        ratio = run.seconds / mean.seconds
        target = "≤ 3×, or 1 s" + " **missed**" * (ratio > 3 and run.seconds > 1)
        row(name, duration(run.seconds), f"{run.megabytes:.0f} MB", times(ratio), target)
    (run,) = race((OURS, "Game(biased_coins).probability(True).digits(20)"))
    target = "the default budget" + " **missed**" * (run.seconds > 60)
    row("Most of 2,000 coins", duration(run.seconds), f"{run.megabytes:.0f} MB", "", target)


TIMED_NET = """
from exactdelina.game.queries import self_check
spent, check = [], self_check.check
def timed(*args):
    start = time.process_time()
    check(*args)
    spent.append(time.process_time() - start)
self_check.check = timed
"""


def self_check():
    """The check is timed inside each run, as it is less than the noise between two runs."""
    header("Game, to 50 digits", "In all", "The self-check", "Added", "Target")
    for name, work in [
        ("Two sixes", "Game(two_sixes).mean()"),
        ("Snakes and Ladders", "Game(snakes).mean()"),
        ("The amoeba, which may not end", f"Game({str(ROOT / 'examples/amoeba.py')!r}).forever()"),
        ("Risk, 200 v 200", "Game(risk, 200, 200).probability(True)"),
        ("Ruin, 10,000 states", "Game(ruin, 5000, 10_000).probability(True)"),
        ("Risk, 500 v 500", "Game(risk, 500, 500).probability(True)"),
    ]:
        (run,) = race((OURS + TIMED_NET, f"{work}.digits(50)", "sum(spent)"))
        added = float(run.result)
        share = added / (run.seconds - added)
        target = "≤ 10% or 20 ms" + " **missed**" * (share > 0.1 and added > 0.02)
        row(name, duration(run.seconds), duration(added), f"{share:.0%}", target)


def _stickers(kinds, size):
    """Give the game with a flag for each sticker. A step is one sticker, and a pack earns 1."""
    flags, full = [f"s{i}" for i in range(kinds)], " & ".join(f"s{i}" for i in range(kinds))
    done, weights = (
        f"n=0 & {full}",
        (f"1/{kinds}: ({x}'=true) & (n'=mod(n+1, {size}))" for x in flags),
    )
    lines = ["dtmc", "module game", f"n: [0..{size - 1}] init 0;"]
    lines += (f"{x}: bool init false;" for x in flags)
    lines += [f"[] !({done}) -> {' + '.join(weights)};", f"[] {done} -> true;", "endmodule"]
    lines += [f'label "done" = {done};', f"rewards n=0 & !({full}): 1; endrewards"]
    (path := Path(_FOLDER.name, f"stickers{kinds}.prism")).write_text("\n".join(lines))
    return str(path)


def first_drafts():
    header("As first written, to 20 digits", "Time", "Rewritten by hand", "Ratio", "Target")
    for name in "birthday", "coupons", "first_ace", "volley":
        draft, hand = race(
            *((OURS, f"Game({x}).mean().digits(20)") for x in (name, f"{name}_by_hand"))
        )
        assert draft.result == hand.result, name
        ratio = draft.seconds / hand.seconds
        cells = duration(draft.seconds), duration(hand.seconds), times(ratio)
        row(f"`{name}`", *cells, "≤ 5×" + " **missed**" * (ratio > 5))
    header("Others, to 20 digits", "Time", "Target")
    for name, question in QUESTIONS.items():
        (run,) = race((OURS, f"Game({name}).{question}.digits(20)"))
        most = 1 if name == "savage_worlds" else 10
        row(
            f"`{name}`", duration(run.seconds), f"≤ {most} s" + " **missed**" * (run.seconds > most)
        )


QUESTIONS = dict.fromkeys(
    [
        "three_share",
        "sticker_packs",
        "first_six",
        "hats",
        "both_colours",
        "modifier_deck",
        "face_to_face",
        "rising",
        "worst_of_best",
        "crowds",
        "logged_countdown",
        "shootout",
        "savage_worlds",
    ],
    "mean()",
) | {"free_throws": "at_least(20)", "umbrellas": "probability(True)", "race": "maximize().mean()"}


def stickers():
    """Storm's size is raised until it takes over a minute."""
    header("Packs of 4, as a fraction", "Ours", "Storm", "Ratio", "Target")
    for kinds in range(14, 30):
        mine, storm = race(
            _ours(f"Game(sticker_packs, {kinds}).mean()"),
            _storm(_stickers(kinds, 4), STEPS),
            timeout=60,
        )
        if storm is None:
            break
        assert mine.result == storm.result
        ratio = storm.seconds / mine.seconds
        cells = duration(mine.seconds), duration(storm.seconds), times(ratio), against(ratio, 100)
    row(f"{kinds - 1} stickers", *cells)


def best_play():
    header("Best play, as a fraction", "Ours", "Memory", "Storm", "Ratio", "Target")
    for goal, target in (100, 2), (300, None):
        mine, storm = race(
            _ours(f"Game({str(ROOT / 'examples/pig.py')!r}, goal={goal}).minimize().mean()"),
            _storm(_pig(goal), 'Rmin=? [F "done"]'),
        )
        assert mine.result == storm.result
        ratio = storm.seconds / mine.seconds
        cells = duration(storm.seconds), times(ratio), against(ratio, target)
        row(f"Pig to {goal}", duration(mine.seconds), f"{mine.megabytes:.0f} MB", *cells)
    (mine,) = race(_ours(f"Game({str(ROOT / 'examples/yahtzee.py')!r}).maximize().mean()"))
    row("A Yahtzee in three rolls", duration(mine.seconds), f"{mine.megabytes:.0f} MB", "", "", "")


FLOAT_PIG = """
def pig(goal):
    wins = {(a, b, t): 0.0 for a in range(goal) for b in range(goal) for t in range(goal - a)}
    def worth(a, b, t):
        return 1.0 if a + t >= goal else wins[a, b, t]
    change = 1.0
    while change > 1e-12:
        change = 0.0
        for (a, b, t), old in reversed(wins.items()):
            roll = (1 - worth(b, a, 0) + sum(worth(a, b, t + die) for die in range(2, 7))) / 6
            wins[a, b, t] = new = max(roll, 1 - worth(b, a + t, 0))
            change = max(change, abs(new - old))
    return wins[0, 0, 0]
"""


def two_players():
    def ours(goal):
        game = f"Game({str(ROOT / 'examples/pig_for_two.py')!r}, goal={goal})"
        return OURS, f"{game}.maximize().probability(True).digits(20)"

    header("Pig for two, to 20 digits", "Ours", "Memory", "Floats", "Ours ÷ its", "Target")
    mine, floats = race(ours(40), (FLOAT_PIG, "pig(40)"))
    assert abs(float(mine.result) - float(floats.result)) < 1e-10
    ratio = mine.seconds / floats.seconds
    cells = duration(floats.seconds), times(ratio), "≤ 10×" + " **missed**" * (ratio > 10)
    row("To 40", duration(mine.seconds), f"{mine.megabytes:.0f} MB", *cells)
    (mine,) = race(ours(100))
    assert mine.result.startswith("0.5305927")
    target = "5 min, 4 GB" + " **missed**" * (mine.seconds > 300 or mine.megabytes > 4000)
    row("To 100", duration(mine.seconds), f"{mine.megabytes:.0f} MB", "", "", target)


if __name__ == "__main__":
    sections = [exact, digits, containers, counts, first_drafts, stickers, self_check]
    main([*sections, best_play, two_players])
