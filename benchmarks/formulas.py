"""Formulas for games, beside Storm's parametric mode. The two must agree at p = 3/5."""

import random
import tempfile
from pathlib import Path

from harness import against, duration, header, main, race, row, times

OURS = """
from fractions import Fraction
from formulas import ruin, tennis_set
from sympy import Symbol
from exactdelina import Game, game_formula
import exactdelina.symbolic.games
"""
STORM = """
from fractions import Fraction
import stormpy
def storm(path):
    program = stormpy.parse_prism_program(path)
    (query,) = stormpy.parse_properties('P=? [F "won"]', program)
    model = stormpy.build_model[stormpy.RationalFunction](program, [query])
    return stormpy.model_checking(model, query, only_initial_states=True)[model.initial_states[0]]
"""
RUIN = """dtmc
const double p;
module ruin
  m: [0..200] init 100;
  [] m>0 & m<200 -> p: (m'=m+1) + (1-p): (m'=m-1);
  [] m=0 | m=200 -> true;
endmodule
label "won" = m=200;
"""
# Storm is told to go back to deuce, and who serves changes nothing.
SET = """dtmc
const double p;
formula goal = a=6 & b=6 ? 7 : 4;
formula over = a=7 | b=7 | (a=6 & b<5) | (b=6 & a<5);
formula ended = max(x, y)>=goal & (x-y>1 | y-x>1);
module tennis
  a: [0..7]; b: [0..7]; x: [0..8]; y: [0..8];
  [] !over & !ended & min(x, y)<goal -> p: (x'=x+1) + (1-p): (y'=y+1);
  [] !over & min(x, y)=goal -> (x'=x-1) & (y'=y-1);
  [] !over & ended & x>y -> (a'=a+1) & (x'=0) & (y'=0);
  [] !over & ended & x<y -> (b'=b+1) & (x'=0) & (y'=0);
  [] over -> true;
endmodule
label "won" = over & a>b;
"""


def ruin(p):
    money = 100
    while 0 < money < 200:
        money += 1 if random.random() < p else -1
    return money == 200


def first_to(goal, p):
    mine = yours = 0
    while max(mine, yours) < goal or abs(mine - yours) < 2:
        if random.random() < p:
            mine += 1
        else:
            yours += 1
    return mine > yours


def tennis_set(p):
    mine = yours = 0
    while max(mine, yours) < 6 or abs(mine - yours) < 2:
        if mine == yours == 6:
            return first_to(7, p)
        if first_to(4, p):
            mine += 1
        else:
            yours += 1
    return mine > yours


def formulas():
    header("Formula in p", "Ours", "Storm", "Ratio", "Target")
    for name, game, model in ("A set of tennis", "tennis_set", SET), ("Ruin to 200", "ruin", RUIN):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "game.prism")).write_text(model)
            evaluated = "eval(str(result).replace('^', '**'), {'p': Fraction(3, 5)})"
            mine, storm = race(
                (OURS, f"game_formula(Game({game}, Symbol('p')))", "result.at(Fraction(3, 5))"),
                (STORM, f"storm({str(path)!r})", evaluated),
            )
        assert mine.result == storm.result, name
        ratio = storm.seconds / mine.seconds
        row(name, duration(mine.seconds), duration(storm.seconds), times(ratio), against(ratio, 1))


if __name__ == "__main__":
    main([formulas])
