"""Games that keep their state in lists, dicts and objects, or that count a long run of tries."""

import random
from dataclasses import dataclass

FACES = {row: [1, 2, 3, 4, 5, 6] for row in range(500)}
WEAPONS = {"sword": (5, 1, 8), "maul": (3, 2, 6)}


def d(sides):
    return random.randint(1, sides)


def lookup():
    total = 0
    for _ in range(20):
        total += random.choice(FACES[total % 5])
    return total


@dataclass
class Fighter:
    weapon: str
    health: int = 30

    def strike(self, other):
        bonus, dice, sides = WEAPONS[self.weapon]
        if d(20) + bonus >= 14:
            other.health -= sum(d(sides) for _ in range(dice)) + 2


def duel():
    first, second = Fighter("sword"), Fighter("maul")
    order = [first, second]
    random.shuffle(order)
    while first.health > 0 and second.health > 0:
        order[0].strike(order[1])
        order.reverse()
    return first.health > 0


def hold_at_20():
    scores, player = [0, 0], 0
    while True:
        turn = 0
        while turn < 20 and scores[player] + turn < 100:
            die = d(6)
            if die == 1:
                turn = 0
                break
            turn += die
        scores[player] += turn
        if scores[player] >= 100:
            return player == 0
        player = 1 - player


def pulls(copies=7):
    total = pity = got = 0
    guaranteed = False
    while got < copies:
        total += 1
        pity += 1
        if random.random() < (6 + 60 * max(0, pity - 73)) / 1000:
            pity = 0
            if guaranteed or random.random() < 0.5:
                got, guaranteed = got + 1, False
            else:
                guaranteed = True
    return total


def biased_coins(count=2000):
    heads = 0
    for coin in range(count):
        if random.random() < (coin + 1) / (count + 1):
            heads += 1
    return heads > count // 2


def in_locals(health):
    mine = theirs = health
    while mine > 0 and theirs > 0:
        die = random.randint(1, 6)
        if die <= 3:
            mine -= die
        else:
            theirs -= die - 2
    return mine > 0


def in_a_list(health):
    sides = [health, health]
    while sides[0] > 0 and sides[1] > 0:
        die = random.randint(1, 6)
        if die <= 3:
            sides[0] -= die
        else:
            sides[1] -= die - 2
    return sides[0] > 0


def in_a_dict(health):
    sides = {"mine": health, "theirs": health}
    while sides["mine"] > 0 and sides["theirs"] > 0:
        die = random.randint(1, 6)
        if die <= 3:
            sides["mine"] -= die
        else:
            sides["theirs"] -= die - 2
    return sides["mine"] > 0


@dataclass
class Sides:
    mine: int
    theirs: int


def in_an_object(health):
    sides = Sides(health, health)
    while sides.mine > 0 and sides.theirs > 0:
        die = random.randint(1, 6)
        if die <= 3:
            sides.mine -= die
        else:
            sides.theirs -= die - 2
    return sides.mine > 0
