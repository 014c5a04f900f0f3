"""A flawed solver of the countdown: past n = 50, it takes the mean to be a straight line."""


def throws(n):
    if n > 50:
        return 2 * n / 7 + 10 / 21
    means = [0.0] * 6
    for _ in range(n):
        means.append(1 + sum(means[-6:]) / 6)
    return means[-1]
