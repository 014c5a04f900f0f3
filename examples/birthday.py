"""The birthday problem. Do two people in the room share one?

Each birthday is equally likely to be on any day of the year.

    exactdelina solve examples/birthday.py people=10,23,50 --chance-of True
"""

import random


def shared(people=23, days=365):
    birthdays = [random.randint(1, days) for _ in range(people)]
    return len(set(birthdays)) < people
