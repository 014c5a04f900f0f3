import random


def flip():
    return random.random() < 0.5


def best_of(games):
    return sum(flip() for _ in range(games)) >= 6


print(sum(best_of(7) for _ in range(100_000)) / 100_000)
