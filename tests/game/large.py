"""Questions about pools far too large to list, as plain loops."""

from exactdelina import tally


def longest_straight(dice):
    run = best = 0
    for _, count in tally(dice):
        run = run + 1 if count else 0
        best = max(best, run)
    return best


def largest_set(dice):
    best = 0
    for _, count in tally(dice):
        best = max(best, count)
    return best


def uncancelled(dice, others):
    left = 0
    for _, mine, theirs in tally(dice, others):
        left += max(mine - theirs, 0)
    return left


def longest_suit(cards):
    return max(count for _, count in tally(dict.fromkeys("SHDC", 13), cards=cards))
