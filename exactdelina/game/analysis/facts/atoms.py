"""`AtomFacts`: the symmetries that hold, and where their atoms are drawn and kept."""

from functools import cached_property
from typing import Any

from exactdelina.game.analysis.facts.flows import FlowFacts, recorded
from exactdelina.game.analysis.values import (
    NOTHING,
    Atom,
    Flow,
    Position,
    boxes,
    position,
    union,
)


class AtomFacts(FlowFacts):
    @cached_property
    def _symmetries(self) -> set[Any]:
        """Give the symmetries that hold, and that some container could gain from."""
        holders = (x for x in self._found.boxes if x.form not in ("view", "tuple", "object"))
        held = union(y for x in holders for y in (x.items, x.indices))
        drawn = union(x.outcomes for x in self._found.sources.values() if x.is_seen)
        roots = [{x.symmetry.root for x in flow if type(x) is Atom} for flow in (held, drawn)]
        return {x for x in roots[0] & roots[1] if not x.is_broken and not self.keeps_values}

    def has_atoms(self, flow: Flow) -> bool:
        live = self._symmetries
        return bool(live) and any(x.symmetry.root in live for x in self._found.atoms_in(flow))

    @property
    def has_symmetry(self) -> bool:
        return bool(self._symmetries)

    @recorded
    def holds_atoms(self, at: Position) -> bool:
        return self.has_atoms(self._found.flows.get(at, NOTHING))

    @cached_property
    def _atomic_functions(self) -> dict[Position, bool]:
        """Give the functions that take or give atoms, and whether each is no more than a die."""
        found, analysis = dict[Position, bool](), self._found
        callers = {calls[:-1] for _, calls in analysis.activations}
        for (tree, calls), frame in analysis.activations.items() if self._symmetries else ():
            given = union(
                x for k, x in analysis.held.items() if k[:2] == (tree, calls) and len(k) == 4
            )
            result = analysis.held.get((tree, calls), NOTHING)
            if self.has_atoms(given | result):
                at = position(frame.scope.code.co_filename, tree)
                is_die = not (self.has_atoms(given) or boxes(result) or calls in callers)
                found[at] = is_die and found.get(at, True)
        return found

    @recorded
    def passes_atoms(self, function: Position) -> bool:
        """Tell whether a function must run inside its caller, so that all atoms are in view."""
        return self._atomic_functions.get(function) is False

    @recorded
    def atom(self, at: Position) -> Atom | None:
        """Give the atom that each value of a call is, where all others can be seen."""
        source = self._found.sources.get(at)
        outcomes = list(source.outcomes) if source and self._symmetries else []
        if not outcomes or any(type(x) is not Atom for x in outcomes):
            return None
        for (file, first, _, last, _), is_die in self._atomic_functions.items():
            if is_die and file == at[0] and first <= at[1] <= (last or first):
                return None
        live = {(x.symmetry.root, x.domain) for x in outcomes}
        return outcomes[0] if len(live) == 1 and live.pop()[0] in self._symmetries else None
