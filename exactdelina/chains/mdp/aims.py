"""The two kinds of best play: for the chance of a win, and for a mean."""

from collections.abc import Collection, Mapping

from exactdelina.bignum import mpq
from exactdelina.chains.mdp.iteration import Optimum, best_means
from exactdelina.chains.mdp.process import Mdp, almost_surely_reach, can_reach


def best_chance(mdp: Mdp, goals: Collection[int]) -> Optimum:
    """Give the highest chance of reaching one of these sinks, and a policy for it.

    Where no goal is in reach the chance is 0, and play may as well end. From any other node, play
    can be made to end in a goal or such a node, so never ending is no better than ending.
    """
    nodes = range(len(mdp.targets))
    hopeless = set(nodes) - can_reach(mdp, goals)
    found = best_means(mdp.ending_at(hopeless), dict.fromkeys(goals, mpq(1)), nodes)
    for node in hopeless & mdp.options.keys():
        found.ties[node] = list(mdp.options[node])
        found.policy[node] = found.ties[node][0]
    return found


def best_win(mdp: Mdp, wins: Collection[int], results: Collection[int]) -> Optimum:
    """Give the highest chance of a win.

    Among the ties for winning, it picks those that are likeliest to give any result.
    """
    found = best_chance(mdp, wins)
    if all(len(edges) == 1 for edges in found.ties.values()):
        return found
    finishing = best_chance(mdp._replace(options=found.ties), results)
    return found._replace(policy=finishing.policy, can_stall=found.can_stall or finishing.can_stall)


def best_mean(mdp: Mdp, payoffs: Mapping[int, mpq]) -> Optimum | None:
    """Give the highest mean over the policies that surely reach a payoff, or None if none does."""
    region = almost_surely_reach(mdp, payoffs)
    if 0 not in region:
        return None
    outside = set(range(len(mdp.targets))) - region
    return best_means(mdp.inside(region).ending_at(outside), payoffs, [0])
