"""An open-ended roll in Rolemaster. How high can it go?

Roll d100. On 96 or more add another, and on 5 or less subtract another. Each further d100 goes
on in the same way on 96 or more.

    exactdelina solve examples/rolemaster.py --at-least 100,150,200
"""

from exactdelina import roll


def further():
    die = roll("d100")
    return die + further() if die >= 96 else die


def open_ended():
    die = roll("d100")
    if die >= 96:
        return die + further()
    if die <= 5:
        return die - further()
    return die
