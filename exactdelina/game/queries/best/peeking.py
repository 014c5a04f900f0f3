"""Refusing best play that rests on something which the player may not be meant to see."""

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from types import FunctionType
from typing import Any

from exactdelina.game.checkers.results import by_value
from exactdelina.game.queries.best.holders import Holders, name_of, results_of_calls
from exactdelina.game.queries.best.play import Play
from exactdelina.game.queries.best.situations import Situations, Variable, parts_of
from exactdelina.game.runtime.context import Refusal
from exactdelina.game.runtime.origins import Line


class _Secrets:
    """It knows the names that hold a draw at each decision, and give it no options."""

    def __init__(self, play: Play) -> None:
        self._holders, read = Holders(play.scopes), {scope.code for scope in play.scopes}
        shown = {line: self._holders.shown_at(line) for line in play.lines}
        self._always = defaultdict(set, {k: self._holders.names - x for k, x in shown.items()})
        for line, code in {(x.saw.line, x.saw.code) for x in play.decisions.values() if x.saw}:
            if code not in read:
                self._always[line] |= results_of_calls(code)
        self._at_first = defaultdict[Line, set[str]](set)
        for line, names in shown.items():
            self._at_first[line] = self._always[line] | (self._holders.at_first(line) - names)
        self._shown, self.enclosed = shown, {x for code in read for x in code.co_cellvars}
        waiting, self._first = [0], {0}
        for node in (x for x in waiting if x not in play.decisions):
            waiting += (new := set(play.targets[node]) - self._first)
            self._first |= new

    def at(self, node: int, line: Line) -> set[str]:
        return (self._at_first if node in self._first else self._always)[line]

    def is_hidden(self, label: str, names: set[str], line: Line) -> bool:
        """Tell whether a label is one of the names, or an unchanging part of one."""
        try:
            tree = ast.parse(label.partition(" in ")[0].removeprefix("shared "), mode="eval").body
        except SyntaxError:
            return False
        if isinstance(tree, ast.Call) and tree.args:
            if name_of(tree.func) == "len":  # how many draws there have been is no secret
                return False
            tree = tree.args[0]
        if (last := name_of(tree)) in names:
            return True
        is_own = last in self._shown.get(line, ()) or self._holders.is_updated(last)
        return not is_own and any(name_of(x) in names for x in ast.walk(tree))


def require_no_peeking(play: Play) -> None:
    """Refuse if situations that the player should not tell apart have no best option in common."""
    if not play.best:
        return
    situations, secrets = Situations(play), _Secrets(play)
    groups = defaultdict[Hashable, dict[int, dict[str, Any]]](dict)
    for node in play.best.policy:
        decision, line = play.decisions[node], play.line_of(node)
        names = secrets.at(node, line)
        if decision.seen is not None:
            if play.players == 1:
                continue
        elif not names or not (names & secrets.enclosed or situations.may_hold(node, names)):
            continue
        situation = situations.of(node, is_whole=True)
        values = {x.label: _key(x.value) for whole in situation.variables for x in _parts(whole)}
        if decision.seen is None:
            unseen = {k: x for k, x in values.items() if secrets.is_hidden(k, names, line)}
            known: Any = situation.calls, *(x for x in values.items() if x[0] not in unseen)
        else:
            unseen, known = values, by_value(decision.seen)
        groups[line, decision.player, known, _key(list(decision.options))][node] = unseen
    for group in groups.values():
        _require_one_option(play, group)


def _parts(variable: Variable) -> Iterator[Variable]:
    """Give a variable's parts, which for a closure are the variables that it holds."""
    yield from parts_of(variable)
    if type(variable.value) is FunctionType:
        names, cells = variable.value.__code__.co_freevars, variable.value.__closure__ or ()
        for name, cell in zip(names, cells, strict=True):
            with suppress(ValueError):  # the cell is empty
                yield from parts_of(
                    Variable(f"{name} in {variable.label}", cell.cell_contents, None)
                )


def _key(value: Any) -> Hashable:
    """Give a key by value, in which functions that are made anew in each run are alike."""
    return by_value([getattr(x, "__code__", x) for x in value] if type(value) is list else value)


def _require_one_option(play: Play, group: dict[int, dict[str, Any]]) -> None:
    assert play.best
    policy, ties, first = play.best.policy, play.best.ties, next(iter(group))
    if len({policy[node] for node in group}) == 1:
        return
    common = set.intersection(*(set(ties[node]) for node in group))
    if common and not play.best.can_stall:
        policy.update(dict.fromkeys(group, min(common)))
        return
    others = (x for x in group if policy[x] != policy[first])
    differing = (
        [k for k, x in group[first].items() if group[other].get(k) != x] for other in others
    )
    names = min(differing, key=lambda found: len(found) or 1000)
    listed = " and ".join(f"`{x}`" for x in names if not x.startswith("unnamed "))
    if play.decisions[first].seen is not None:
        reason = (
            f"best play depends on {listed or 'what has gone before'}, which is not in `sees`, and "
            "two players can have no hidden draws; if both can see it, add it there"
        )
    elif names:
        reason = (
            f"best play depends on {listed}, which holds a draw. If the player can see it, write "
            f"choose(…, sees={names[0].partition(' in ')[0]}); if not, list what they can see, or "
            "write sees=()"
        )
    else:
        return
    raise Refusal(reason, play.line_of(first))
