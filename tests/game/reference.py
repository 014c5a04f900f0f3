"""Games with values that are known from elsewhere, written as a user would write them."""

import random

JUMPS = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100, 16: 6, 47: 26}
JUMPS |= {49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}


def two_sixes():
    rolls = streak = 0
    while streak < 2:
        streak = streak + 1 if random.randint(1, 6) == 6 else 0
        rolls += 1
    return rolls


def every_face():
    seen, rolls = set(), 0
    while len(seen) < 6:
        seen.add(random.randint(1, 6))
        rolls += 1
    return rolls


def death_saves():
    successes = failures = 0
    while successes < 3 and failures < 3:
        die = random.randint(1, 20)
        if die == 20:
            return "up"
        if die >= 10:
            successes += 1
        else:
            failures += 2 if die == 1 else 1
    return "stable" if successes >= 3 else "dead"


def attack():
    die = random.randint(1, 20)
    if die < 8:
        return 0
    return sum(random.randint(1, 8) for _ in range(2 if die == 20 else 1)) + 4


def ironsworn():
    action = random.randint(1, 6) + 2
    return sum(action > random.randint(1, 10) for _ in range(2))


def usage_die():
    uses = 0
    for sides in [20, 12, 10, 8, 6, 4]:
        uses += _until_low(sides)
    return uses


def _until_low(sides):
    uses = 1
    while random.randint(1, sides) > 2:
        uses += 1
    return uses


def _risk_round(attackers, defenders):
    attack = sorted([random.randint(1, 6) for _ in range(min(3, attackers))], reverse=True)
    defence = sorted([random.randint(1, 6) for _ in range(min(2, defenders))], reverse=True)
    lost = killed = 0
    for a, d in zip(attack, defence, strict=False):
        if a > d:
            killed += 1
        else:
            lost += 1
    return lost, killed


def risk(attackers, defenders):
    while attackers > 0 and defenders > 0:
        lost, killed = _risk_round(attackers, defenders)
        attackers -= lost
        defenders -= killed
    return defenders == 0


def snakes():
    square = turns = 0
    while square != 100:
        turns += 1
        step = random.randint(1, 6)
        if square + step <= 100:
            square = JUMPS.get(square + step, square + step)
    return turns


def damage(health):
    rounds = 0
    while health > 0:
        rounds += 1
        die = random.randint(1, 20)
        if die == 20:
            health -= sum(random.randint(1, 6) for _ in range(4)) + 3
        elif die >= 9:
            health -= random.randint(1, 6) + random.randint(1, 6) + 3
    return rounds


def ruin(money, goal):
    while 0 < money < goal:
        money += 1 if random.randint(1, 37) <= 18 else -1
    return money == goal


def ruin_by_floats(money, goal, p=18 / 37):
    while 0 < money < goal:
        money += 1 if random.random() < p else -1
    return money == goal


def haddad_monmege(n):
    x = n
    while 0 < x < 2 * n:
        if x == n:
            x += -1 if random.random() < 0.7 else 1
        elif random.randint(0, 1):
            x += 1 if x > n else -1
        else:
            x = n
    return x == 0


def grid(n):
    x, y, steps = n // 3, n // 2, 0
    while 1 <= x <= n and 1 <= y <= n:
        die = random.randint(1, 6)
        steps += 1
        if die <= 2:
            x += 1 if die == 1 else -1
        elif die <= 4:
            y += 1 if die == 3 else -1
        elif die == 5:
            x += 1 if (x * x + 3 * y) % 7 < 3 else -1
        else:
            y += 1 if (x + y * y) % 5 < 2 else -1
    return steps


def board():
    x, steps = 1, 0
    while x != 0:
        x = (x * x // 7 + random.randint(1, 100)) % 300
        steps += 1
    return steps


def chase():
    gap, turns = 50, 0
    while gap:
        moves = random.choices([-1, 0, 1], weights=[1, 4, 1], k=2)
        gap = (gap + moves[0] - moves[1]) % 100
        turns += 1
    return turns


def sugoroku():
    dice, square, rolls = [3, 1, 2, 1], 0, 0
    while square < 4:
        square += random.randint(0, dice[square])
        rolls += 1
    return rolls


def _open_ended():
    die = random.randint(1, 100)
    return die + _open_ended() if die >= 96 else die


def rolemaster():
    die = random.randint(1, 100)
    if die >= 96:
        return die + _open_ended()
    return die - _open_ended() if die <= 5 else die
