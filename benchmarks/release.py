"""This tree beside an earlier commit: python benchmarks/release.py COMMIT

It takes some of the slower rows for dice, Delina, auditing, simulation and games, and three
heavy exploding rolls.
"""

import compileall
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import duration, header, race, row, times

IMPORTS = (
    f"sys.path.append({str(Path(__file__).parents[1] / 'tests/game')!r})\n"
    f"EXAMPLES = {str(Path(__file__).parents[1] / 'examples')!r} + '/'\n"
    "from reference import *\nfrom large import *\nfrom natural import *\n"
    "from exactdelina import Game, Loop, cross_check, distribution, simulate\n"
    "from exactdelina.cli.main import main\n"
    "import contextlib, io, re\n"
    "def command(line):\n"
    "    with contextlib.redirect_stdout(io.StringIO()) as out: main(line.split())\n"
    # The figures must agree. The text around them may be laid out otherwise.
    "    labels = 'Mean|median|Variance|deviation|At least 100:'\n"
    "    figures = re.findall(rf'(?:{labels})\\s+([\\d.]+)', out.getvalue())\n"
    "    assert len(figures) == 5, out.getvalue()\n"
    "    return figures"
)
WORK = [
    *(f"command('dice {roll} --at-least 100')" for roll in ("d6!*d%", "d1000!-d999!", "3000d6!")),
    "distribution('+'.join(['4d6kh3'] * 100)).mean()",
    "distribution('100d20kh50').mean()",
    "distribution('200d100').mean()",
    "distribution('10d6!').beats(distribution('8d8!'))",
    "distribution('10d10!!kh5').mean()",
    "Loop(15, 1).forever().digits(10**5)",
    "Loop(20, 1).forever().digits(10**5)",
    "Loop(20, 1).forever().digits(10**6)",
    "Loop(10**6, 10**6, sides=10**6).forever().digits(1000)",
    "cross_check(lambda t, g: 0.5).ok",
    "simulate('adv(dis(d20))', 10**6, 1).agrees",
    "Game(snakes).mean().exact",
    "Game(risk, 200, 200).probability(True).digits(50)",
    "Game(damage, 2000).mean().digits(50)",
    "Game(grid, 60).mean().digits(50)",
    "Game(ruin, 5000, 10_000).probability(True).digits(50)",
    "Game(board).mean().digits(50)",
    "Game(every_face).at_most(20).digits(50)",
    "Game(rolemaster).at_least(150).digits(50)",
    *(f"Game({name}).mean().digits(20)" for name in ("duel", "hold_at_20", "lookup")),
    "Game(pulls).at_most(600).digits(20)",
    "Game(pulls).mean().digits(20)",
    "Game(biased_coins, 200).mean().digits(20)",
    "Game(largest_set, '100d10').mean().exact",
    "Game(EXAMPLES + 'pig.py').minimize().mean().exact",
    "Game(EXAMPLES + 'yahtzee.py').maximize().mean().exact",
    "Game(EXAMPLES + 'amoeba.py').forever().digits(50)",
]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as old:
        archive = ["git", "archive", sys.argv[1], "exactdelina"]
        tar = subprocess.run(
            archive, cwd=Path(__file__).parents[1], capture_output=True, check=True
        )
        subprocess.run(["tar", "-x", "-C", old], input=tar.stdout, check=True)
        # As pip does. Otherwise an import made on demand would be compiled inside the timed call.
        compileall.compile_dir(old, quiet=1)
        header("Work", "Now", sys.argv[1], "Ratio")
        for work in WORK[int(sys.argv[2]) if sys.argv[2:] else 0 :]:
            now, then = race((IMPORTS, work), (f"sys.path.insert(0, {old!r})\n{IMPORTS}", work))
            assert now.result == then.result, work
            cells = duration(now.seconds), duration(then.seconds), times(then.seconds / now.seconds)
            row(f"`{work}`", *cells)
