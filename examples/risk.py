"""Risk. Does the attacker wipe the defender out?

Up to three dice attack and up to two defend. The highest are paired off, and ties go to the
defender. Every army fights.

    exactdelina solve examples/risk.py attackers=2..10..2 defenders=2..10..2
"""

import random


def losses(attack_dice, defence_dice):
    attack = sorted((random.randint(1, 6) for _ in range(attack_dice)), reverse=True)
    defence = sorted((random.randint(1, 6) for _ in range(defence_dice)), reverse=True)
    wins = [a > d for a, d in zip(attack, defence, strict=False)]
    return wins.count(False), wins.count(True)


def battle(attackers=10, defenders=10):
    while attackers and defenders:
        lost, killed = losses(min(attackers, 3), min(defenders, 2))
        attackers -= lost
        defenders -= killed
    return attackers > 0
