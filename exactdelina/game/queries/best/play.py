"""`Play`: every state of a game with choices, and the best edge at each decision."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from math import inf
from typing import Any

from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.rationals import from_mpq
from exactdelina.base.spelling import Option
from exactdelina.bignum import mpq
from exactdelina.chains import graph
from exactdelina.chains.exploring import Explorer
from exactdelina.chains.mdp import aims
from exactdelina.chains.mdp.beliefs import Beliefs, EndlessBeliefsError
from exactdelina.chains.mdp.iteration import Optimum, UnboundedError
from exactdelina.chains.mdp.process import Mdp, can_reach, end_components
from exactdelina.chains.mdp.two_players import best_for_both
from exactdelina.chains.model import CHANCE, RewardStructure, Row
from exactdelina.game.builder.builder import Builder
from exactdelina.game.builder.mixtures import joint_in
from exactdelina.game.builder.states import Absorbing
from exactdelina.game.checkers.checker import Checker
from exactdelina.game.checkers.explicit import ExplicitChecker
from exactdelina.game.checkers.results import (
    Counted,
    Refine,
    by_value,
    fixed_part,
    plain,
    with_floats,
)
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.queries import views
from exactdelina.game.queries.branches import branches
from exactdelina.game.runtime.assumptions import IsReward
from exactdelina.game.runtime.context import Deoptimisation, following
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.origins import Line, owner
from exactdelina.game.runtime.uniform.joint import joint_of
from exactdelina.game.runtime.uniform.numbers import ContinuousDraw
from exactdelina.real.number import Real

NO_CHOICE = "The player never has a choice to make."


def play_of(builder: Builder) -> "Play":
    """Give the best play for a builder that has an aim."""
    return builder.derived(Play)


class Play:
    """It holds a game's MDP and its best policy.

    `best` is None if the mean is unbounded. It, `targets` and `decisions` are in terms of what the
    players can tell apart: the game's own nodes, or else those of its `beliefs`. As a `Model`, it
    is the game under that policy.
    """

    start, absorbing_type, extra_work = (0, 0), Absorbing, 0

    def __init__(self, builder: Builder) -> None:
        assert builder.aim
        self.builder, self.aim, explorer = builder, builder.aim, builder.space.explorer
        self.whole = ExplicitChecker(builder, explorer)
        self._find_every_state()
        found = builder.space.generator.decisions.found
        self.decisions = {node: found[explorer.states[node]] for node in explorer.players}
        self.targets: Sequence[Sequence[int]] = explorer.targets
        self.players = 1 + any(explorer.players.values())
        self.has_sights = any(x.seen for x in self.decisions.values())
        self.beliefs: Beliefs | None = None
        edges = cache(range)
        options = {node: edges(len(self.targets[node])) for node in self.decisions}
        self.is_chance, self._varying = False, dict[RewardStructure, bool]()
        self.gaining_at: int | None = None
        self._is_continuous = False
        try:
            self.best: Optimum | None = self._best(Mdp(self.targets, explorer.weights, {}, options))
        except UnboundedError as error:
            self.best, self.gaining_at = None, error.args[0]

    def _find_every_state(self) -> None:
        if self.whole.close():
            return
        if not self.builder.space.generator.decisions.found:
            raise InputError(
                "the states go on, and no `choose` was met in them; solve the game without an aim"
            )
        why, is_short = self.builder.why_open(), self.builder.pace.is_short
        more = "" if is_short else f" If they do end, {Option.SECONDS} looks further."
        raise LimitError(
            f"best play needs finitely many states, and {why}. Put a limit in the game, such as a "
            f"target score or a last turn.{more}"
        )

    def _best(self, mdp: Mdp) -> Optimum:
        scores = self._scores()
        are_flags = all(type(x) is not Counted and x in (0, 1) for x in scores.values())
        self.is_chance = bool(scores and are_flags and not self._is_continuous)
        mdp = mdp._replace(rewards=self._rewards(mdp, scores))
        if self.players > 1:
            return self._for_two(mdp, scores)
        if self.has_sights:
            mdp, scores = self._by_beliefs(mdp, scores)
        if self.is_chance:
            wins = [node for node, x in scores.items() if x == (self.aim.sign > 0)]
            return aims.best_win(mdp, wins, scores)
        if best := aims.best_mean(mdp, self._payoffs(scores)):
            return best
        chance = Real(from_mpq(aims.best_chance(mdp._replace(rewards={}), scores).values[0]))
        ways = " or ".join([*self._errors(self.whole)[:1], "never end"])
        raise InputError(
            f"however it is played, the game may {ways}, so no strategy has a mean: it returns "
            f"with chance {chance.digits(6)} at best. Return a score in those cases too"
        )

    def _payoffs(self, scores: Mapping[int, Any]) -> dict[int, mpq]:
        return {node: self.aim.sign * mpq(_payoff(x)) for node, x in scores.items()}

    def _for_two(self, mdp: Mdp, scores: Mapping[int, Any]) -> Optimum:
        """Not returning counts as the worst result for player 0, so a count must be known there."""
        payoffs = self._payoffs(scores)
        if mdp.rewards:
            inner = [node for node, row in enumerate(mdp.targets) if row]
            if len(inner) + len(scores) < len(mdp.targets) or end_components(mdp, inner):
                counted = next(x for x in scores.values() if type(x) is Counted)
                raise Deoptimisation(IsReward(counted.structure))
        else:
            worst = min(self.aim.sign, 0) if self.is_chance else min(payoffs.values(), default=0)
            payoffs = {node: x - worst for node, x in payoffs.items()}
        opponents = {node for node, x in self.decisions.items() if x.player}
        return best_for_both(mdp, opponents, payoffs)

    def _by_beliefs(self, mdp: Mdp, scores: Mapping[int, Any]) -> tuple[Mdp, dict[int, Any]]:
        self._sights: dict[int, Hashable] = {
            node: (self.line_of(node), by_value([x.seen, list(x.options)])) if x.seen else node
            for node, x in self.decisions.items()
        }
        try:
            beliefs = Beliefs(mdp, self._sights, self.builder.pace.must_stop)
        except EndlessBeliefsError as error:
            raise LimitError(
                f"after {error.args[0]:,} states of the player's knowledge there are still more, "
                "as what they see or choose keeps changing the odds; put a limit on the turns"
            ) from None
        self.decisions = {node: self.decisions[x] for node, x in beliefs.examples.items()}
        self.beliefs, self.targets = beliefs, beliefs.mdp.targets
        return beliefs.mdp, {node: scores[x] for x, node in beliefs.sinks.items() if x in scores}

    def _scores(self) -> dict[int, Fraction | Counted]:
        """Give for each absorbing state with a result the number that the aim is about."""
        whole, context = self.whole, self.builder.context
        nodes = [node for node in whole.absorbing if whole.terminal(node).kind == "result"]
        drawn = [x for x in nodes if joint_in(whole.terminal(x), self.builder.heap.constants)]
        nodes = sorted(set(nodes) - set(drawn))
        context.begin()
        try:
            with following(context):
                values = views.seen_through(self.aim.view, list(map(whole.result, nodes)))
                nodes, values = nodes + drawn, values + list(map(self._mean_at, drawn))
        except Refine as need:  # the aim is not linear in a total, so the states must hold it
            raise Deoptimisation(IsReward(need.structure)) from None
        scores: dict[int, Fraction | Counted] = {}
        for node, value in zip(nodes, map(plain, values), strict=True):
            if type(value) is Counted:
                if self._may_be_a_win_or_a_loss(value):
                    raise Deoptimisation(IsReward(value.structure))
                scores[node] = value
            elif (number := meant(value, context.notes)) is not None:
                scores[node] = number
            else:
                raise InputError(
                    f"best play needs a number, or True or False, to aim at, and one result is "
                    f"{views.named(value)}; take one part of it with {Option.PART}, "
                    "or return a score"
                )
        return scores

    def _mean_at(self, node: int) -> Any:
        """Give the mean score of a result with uniform draws, or a score that is no number."""

        def score() -> Any:
            return plain(views.seen_through(self.aim.view, [self.whole.result(node)])[0])

        total = Fraction(0)
        for branch, value in branches(self.builder, self.aim.view, node, score):
            if type(value) is Counted:
                raise Deoptimisation(IsReward(value.structure))
            if type(value) is ContinuousDraw:
                value = from_mpq(joint_of([value.terms]).moment(1))
            if (number := meant(value, self.builder.context.notes)) is None:
                return with_floats(value)
            total, self._is_continuous = total + from_mpq(branch.share) * number, True
        return total

    def _may_be_a_win_or_a_loss(self, score: Counted) -> bool:
        """Tell whether a total is always 0 or 1. Two paths to one state often show otherwise."""
        if score.structure not in self._varying:
            amounts = self.whole.explorer.amounts(score.structure)
            self._varying[score.structure] = graph.totals_differ(self.targets, amounts, by=2)
        ends = () if self._varying[score.structure] else self.whole.extent(score.structure)
        return bool(ends) and all(score.scale * x + score.shift in (0, 1) for x in ends)

    def _rewards(self, mdp: Mdp, scores: Mapping[int, Any]) -> dict[int, list[int]]:
        """Give the MDP's rewards. Each must count the same in every result that can follow it."""
        counted = {x.structure for x in scores.values() if type(x) is Counted}
        factors = {structure: _factors(mdp, scores, structure) for structure in counted}
        rewards: dict[int, list[int]] = {}
        for node, labels in self.whole.explorer.rewards.items():
            for edge, label in enumerate(labels):
                for structure, amount in label:
                    if structure in factors:
                        if (factor := factors[structure](self.targets[node][edge])) is None:
                            raise Deoptimisation(IsReward(structure))
                        row = rewards.setdefault(node, [0] * len(labels))
                        row[edge] += self.aim.sign * factor * amount
        return rewards

    def checker(self) -> ExplicitChecker:
        if not self.best:
            raise InputError(f"{self.why_unbounded()}, so it has no best strategy; limit the turns")
        explorer = Explorer(self)
        explorer.grow(inf, lambda: False)
        return ExplicitChecker(self.builder, explorer)

    def expand(self, state: tuple[int, int]) -> Row[int]:
        """A state is one of the game's nodes, and the node of the beliefs that it has come from."""
        assert self.best
        (node, after), explorer = state, self.whole.explorer
        targets, weights = explorer.targets[node], explorer.weights[node]
        rewards = explorer.rewards.get(node, ())
        if self.beliefs and node in self._sights:
            belief = self.beliefs.following[after][self._sights[node]]
            after = self.targets[belief][self.best.policy[belief]]
        if node in explorer.players:
            pick = self.best.policy[belief if self.beliefs else node]
            targets, rewards, weights = (targets[pick],), rewards[pick : pick + 1], (1,)
        states = explorer.states
        found = [states[x] if type(states[x]) is Absorbing else (x, after) for x in targets]
        return found, weights, rewards, CHANCE

    def state_of(self, node: int) -> Any:
        """Give the game's state at a decision, or one of those that it may be."""
        return self.whole.state(self.beliefs.examples[node] if self.beliefs else node)

    def line_of(self, node: int) -> Line:
        if saw := self.decisions[node].saw:
            return saw.line
        return self.builder.space.generator.runner.line_of(self.state_of(node)) or self.builder.line

    @property
    def lines(self) -> set[Line]:
        """Give the lines that have decisions."""
        places = {
            x.saw.line if x.saw else self.state_of(node)[: 1 + (self.state_of(node)[0] < 0)]: node
            for node, x in self.decisions.items()
        }
        return set(map(self.line_of, places.values()))

    @property
    def scopes(self) -> list[Scope]:
        survey = self.builder.space.program.survey
        own = (x for x in survey.reach.functions if owner(x.__code__.co_filename) == "user")
        return list(filter(None, map(survey.scope, own)))

    def why_unbounded(self) -> str:
        assert self.gaining_at is not None
        return (
            f"the best mean is {'infinite' if self.aim.sign > 0 else 'minus infinity'}: at "
            f"{self.line_of(self.gaining_at)}, the player can go on until the result is as "
            f"{'high' if self.aim.sign > 0 else 'low'} as they like"
        )

    def notes(self, played: Checker) -> list[str]:
        if not self.decisions:
            return [NO_CHOICE]
        avoided = [x for x in self._errors(self.whole) if x not in self._errors(played)]
        notes = [f"Other play could {x}; best play avoids that." for x in avoided[:3]]
        if (self.is_chance or self.players > 1) and (played.never or self._errors(played)):
            worst = self.aim.sign < 0 if self.is_chance else "the worst result for player 0"
            notes.append(f"For the aim, not returning counts as {worst}.")
        return notes

    def _errors(self, checker: Checker) -> list[str]:
        absorbing = (x for x in map(checker.terminal, checker.absorbing) if x.kind == "error")
        return [f"raise {x.detail[0]} at {x.detail[1] or self.builder.line}" for x in absorbing]


def _factors(
    mdp: Mdp, scores: Mapping[int, Any], structure: RewardStructure
) -> Callable[[int], Any]:
    """Give a function for how a total counts in the results that a node leads to.

    It gives None if they differ.
    """
    absorbing: dict[int, list[int]] = {}
    for node, score in scores.items():
        counts = type(score) is Counted and score.structure == structure
        absorbing.setdefault(score.scale if counts else 0, []).append(node)
    if len(absorbing) == 1:
        return lambda _: next(iter(absorbing))
    found: dict[int, int | None] = {}
    for factor, nodes in absorbing.items():
        found |= {node: None if node in found else factor for node in can_reach(mdp, nodes)}
    return lambda node: found.get(node, 0)


def _payoff(score: Any) -> Any:
    return fixed_part(score) if type(score) is Counted else score
