"""The broken stick. Do its three pieces make a triangle?

Break a stick at two points, each anywhere along it. They do if no piece is as long as half of it.

    exactdelina solve examples/broken_stick.py
"""

import random


def triangle():
    a, b = sorted([random.random(), random.random()])
    return max(a, b - a, 1 - b) < 0.5
