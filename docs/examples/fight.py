import random


def rounds_to_win(health=30, armour=14):
    rounds = 0
    while health > 0:
        rounds += 1
        if random.randint(1, 20) + 5 >= armour:
            health -= random.randint(1, 8) + 3
    return rounds


fights = [rounds_to_win() for _ in range(100_000)]
print("Mean rounds:", sum(fights) / len(fights))
print("Over in five:", sum(n <= 5 for n in fights) / len(fights))
