"""The two kinds of best play: for the chance of a win, and for a mean."""

from collections.abc import Collection, Mapping

from gmpy2 import mpq

from exactdelina.chains.choices.arena import Arena, can_reach, surely_reach
from exactdelina.chains.choices.iteration import Best, best_means


def best_chance(arena: Arena, goals: Collection[int]) -> Best:
    """Of getting to one of these sinks.

    Where no goal is in reach the chance is 0, and play may as well end. From any other node, play
    can be made to end in a goal or such a node, so never ending is no better than ending.
    """
    nodes = range(len(arena.targets))
    hopeless = set(nodes) - can_reach(arena, goals)
    found = best_means(arena.ending_at(hopeless), dict.fromkeys(goals, mpq(1)), nodes)
    for node in hopeless & arena.options.keys():
        found.ties[node] = list(arena.options[node])
        found.picks[node] = found.ties[node][0]
    return found


def best_win(arena: Arena, wins: Collection[int], results: Collection[int]) -> Best:
    """Among the ties for winning, it picks those that are likeliest to give any result."""
    found = best_chance(arena, wins)
    if all(len(edges) == 1 for edges in found.ties.values()):
        return found
    finishing = best_chance(arena._replace(options=found.ties), results)
    return found._replace(picks=finishing.picks, can_stall=found.can_stall or finishing.can_stall)


def best_mean(arena: Arena, payoffs: Mapping[int, mpq]) -> Best | None:
    """Over the strategies that surely get to a sink with a payoff. None if there are none."""
    region = surely_reach(arena, payoffs)
    if 0 not in region:
        return None
    outside = set(range(len(arena.targets))) - region
    return best_means(arena.inside(region).ending_at(outside), payoffs, [0])
