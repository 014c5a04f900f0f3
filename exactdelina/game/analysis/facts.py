"""`Facts`: what the flow analysis has proved, by position in the source."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

from exactdelina.game.analysis.calls import TooComplexError
from exactdelina.game.analysis.solving import Analysis, Start, questions_of, shows_order
from exactdelina.game.analysis.values import (
    ANY,
    NOTHING,
    NUMBERS,
    REAL,
    UNKNOWN,
    WHOLE,
    Atom,
    Box,
    Const,
    Flow,
    Kind,
    Position,
    bare,
    boxes,
    constants,
    kinds,
    position,
    union,
)
from exactdelina.game.frontend.scope import Scope, WholeProgram
from exactdelina.game.runtime.alike import Alike, attribute
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.questions import OF_SIZE, Asked, Question

_Method = TypeVar("_Method", bound=Callable[..., Any])
_LISTS = "list", "array", "iterator", "set"
_FEW_FACES, _FEW_ITEMS = 3, 3


class Growth(NamedTuple):
    """These are the positions of the code that changes some lists, and that asks each question."""

    changes: frozenset[Any]
    askers: frozenset[tuple[Question, Any]]


class Cell(NamedTuple):
    """A cell of integers is only added to, and read, by the code at these positions."""

    reads: frozenset[Any]
    additions: frozenset[Any]
    loops: frozenset[Any]  # by the positions of their tests, or of what they go over
    is_assigned: bool  # before any addition


def _recorded(method: _Method) -> _Method:
    """Keep each answer, so that it can be compared with that of other facts."""

    @wraps(method)
    def recording(self: "Facts", at: Position, *args: Hashable) -> Any:
        if (key := (method.__name__, at, *args)) not in self.given:
            self.given[key] = method(self, at, *args)
        return self.given[key]

    return recording  # type: ignore[return-value]


class Facts:
    """Each answer holds for all runs from the starts. None or False means that nothing is proved.

    With `keeps_values`, a strategy must be able to name what each variable holds.
    """

    def __init__(
        self,
        heap: Heap,
        survey: WholeProgram,
        root: tuple[Any, Scope | None, Sequence[Start]],
        keeps_values: bool,
        may_commute: bool,
    ) -> None:
        self.keeps_values, self.given = keeps_values, dict[tuple[Any, ...], Any]()
        self._found = found = Analysis(heap, survey, may_commute)
        try:
            found.run(*root)
        except (TooComplexError, RecursionError):
            self._found = found = Analysis(heap, survey, may_commute)
            found.is_partial = True
        self.is_partial = found.is_partial
        self._made = defaultdict[Any, list[Box]](list)
        for box in found.boxes:
            self._made[box.position].append(box)
        self._variables = defaultdict[tuple[Position, str], Flow](Flow)
        for key, flow in found.held.items():
            if len(key) == 3 and (frame := found.activations.get(key[:2])):
                self._variables[position(frame.scope.code.co_filename, frame.tree), key[2]] |= flow
        if keeps_values:
            self._ask_alike_under_one_name()

    def agrees_with(self, old: "Facts", is_relevant: Callable[[Position], bool]) -> bool:
        """Tell whether code that was made from the old facts is right for these too."""
        asked = ((key, answer) for key, answer in old.given.items() if is_relevant(key[1]))
        return all(getattr(self, key[0])(*key[1:]) == answer for key, answer in asked)

    def flow(self, at: Position) -> Flow | None:
        return self._found.flows.get(at)

    def variable(self, function: Position, name: str) -> Flow | None:
        return self._variables.get((function, name))

    @_recorded
    def kinds(self, at: Position) -> Flow:
        return kinds(self._found.flows.get(at, UNKNOWN))

    @_recorded
    def is_constant(self, at: Position) -> bool:
        """Tell whether the value is a constant, or a display of them that is never changed."""
        return all(
            type(x) is Const or (type(x) is Box and x.lists_domain and not x.changes)
            for x in bare(self._found.flows.get(at, UNKNOWN))
        )

    @_recorded
    def is_steady_list(self, at: Position) -> bool:
        """Tell whether the value is a list of plain values that never changes once it is made."""
        return all(
            (type(x) is Const and type(x.value) is list)
            or (_is_list(x) and not x.changes and Kind.UNKNOWN not in kinds(x.items))
            for x in bare(self._found.flows.get(at, UNKNOWN))
        )

    @_recorded
    def alike(self, at: Position) -> Alike | None:
        """Give the classes of the values that a call, a shuffle or a list's growth gives."""
        found, source = self._found, self._found.sources.get(at)
        if source is None or source.is_seen or (self.keeps_values and source.is_named):
            return None
        is_loose = found.reach.has_library or found.reach.goes_by_name
        for operation in (x for observation in source.observations for x in observation):
            if operation.function is attribute and (
                is_loose or operation.after[0].value in found.assigned_attributes
            ):
                return None
        return Alike(frozenset(source.observations), source.is_ranked)

    @_recorded
    def alike_cards(self, at: Position) -> Alike | None:
        """Give the classes of the cards of a deck, if any shuffle has found some."""
        decks = [x for x in boxes(self._found.flows.get(at, NOTHING)) if x.is_shuffled]
        places = (place for place, flow in self._found.receivers.items() if flow.issuperset(decks))
        return next(filter(None, map(self.alike, places)), None) if len(decks) == 1 else None

    def _asked(self, lists: Sequence[Box], at: Position, answered: frozenset[Any]) -> Asked | None:
        if not lists or any(x.has_escaped or x.position is None for x in lists):
            return None
        questions = {q for x in lists for q, askers in x.asked.items() if askers - answered}
        if any(x.form == "set" for x in lists):
            questions = {Question.FIRSTS if any(map(shows_order, lists)) else Question.MEMBERS}
        patterns = frozenset[str]().union(*(x.patterns for x in lists))
        asked = Asked(frozenset(questions), max(x.last for x in lists), self.alike(at), patterns)
        if not self.keeps_values:
            return asked
        if not self._inside_others.isdisjoint(lists):
            return None
        return _nameable(asked)

    @_recorded
    def asked(self, at: Position) -> Asked | None:
        """Give all the questions about the list that an expression makes."""
        return self._asked([x for x in self._made[at] if x.form in _LISTS], at, frozenset())

    @_recorded
    def asked_of_deck(self, at: Position) -> Asked | None:
        """Give the questions about a new list from which cards are taken at random."""
        is_deck = any(x.is_drawn_from and x.changes for x in self._made[at])
        return self.asked(at) if is_deck else None

    @_recorded
    def asked_of_receiver(self, at: Position, answered: frozenset[Any]) -> Asked | None:
        """Give the questions about the list that a call appends to, but for those `answered`."""
        flow = bare(self._found.receivers.get(at, UNKNOWN))
        return self._asked(boxes(flow), at, answered) if all(map(_is_list, flow)) else None

    @_recorded
    def asked_of_variable(self, function: Position, name: str, answered: frozenset[Any]) -> Any:
        lists = [x for x in self.variable(function, name) or () if _is_list(x)]
        return self._asked(lists, function, answered)

    @_recorded
    def growth(self, function: Position, name: str) -> Growth | None:
        flow = bare(self.variable(function, name) or UNKNOWN)
        if not all(map(_is_list, flow)):
            return None
        askers = ((q, at) for x in flow for q, found in x.asked.items() for at in found)
        return Growth(frozenset().union(*(x.changes for x in flow)), frozenset(askers))

    @cached_property
    def _inside_others(self) -> set[Any]:
        holders = (x for x in self._found.boxes if x.form != "view")
        return set(union(y for x in holders for y in (x.items, *x.cells.values())))

    def _ask_alike_under_one_name(self) -> None:
        """Keep as much of each list as of the others that a variable can hold."""
        groups = [boxes(flow) for flow in self._variables.values()]
        groups, is_new = [group for group in groups if len(group) > 1], True
        while is_new:
            is_new = False
            for group in groups:
                asked, last = set().union(*map(questions_of, group)), max(x.last for x in group)
                for box in group:
                    is_new |= questions_of(box) != asked or box.last != last
                    box.last = last
                    for question in asked - questions_of(box):
                        box.asked[question].add(None)

    # ---- Lazy lists

    @cached_property
    def _made_from(self) -> dict[Box, list[tuple[Box, str]]]:
        found = defaultdict[Box, list[tuple[Box, str]]](list)
        for made, source, how in self._found.links:
            found[source].append((made, how))
        return found

    def _readings(self, box: Box, depth: int = 3) -> int | None:
        """Count the places that read a list's items one by one, or give None if any needs all."""
        derived = self._made_from.get(box, [])
        count = len(
            set().union(*box.reads.values()) - box.changes - {x.position for x, _ in derived}
        )
        for made, how in derived:
            if how == "part" and depth and self._readings(made, depth - 1) is not None:
                count += not box.starts
            elif how == "copy" and made.is_stepped:
                count += 1
            else:
                return None
        return None if box.has_escaped else count

    @_recorded
    def is_read_once(self, at: Position) -> bool:
        """Guess whether no item is read twice, of the list that is made or shuffled here."""
        lists = [x for x in self._made[at] if x.form in ("list", "array")]
        lists = lists or boxes(self._found.receivers.get(at, NOTHING))
        return (
            bool(lists)
            and not self.keeps_values
            and all(
                (x.form == "list" or x.is_sample) and self._readings(x) == 1 and x.position
                for x in lists
            )
        )

    @_recorded
    def stream_changers(self, at: Position) -> frozenset[Any] | None:
        """Give the code that changes a list of draws which is read by one loop alone."""
        flow = bare(self._found.flows.get(at, UNKNOWN))
        for x in flow:
            is_drawn = _is_list(x) and x.has_draws and x.position and not x.is_shuffled
            if not is_drawn or x.reads or self._readings(x) != 1 or self.keeps_values:
                return None
        return frozenset().union(*(x.changes for x in flow))

    @cached_property
    def _lazy(self) -> set[Box]:
        """Give the lists that may be dealt from lazily, and the iterators over them."""
        found = [
            x
            for x in self._found.boxes
            if x.is_shuffled
            or self._is_long_sample(x)
            or (x.form == "list" and x.has_draws and self._readings(x) == 1)
        ]
        for box in found:
            made = self._made_from.get(box, ())
            found += (x for x, how in made if how in ("copy", "part", "steps") and x not in found)
        return set(found)

    def _is_long_sample(self, box: Box) -> bool:
        """Tell whether it is a sample whose items are read one by one, and in their order."""
        if not box.is_sample or self.keeps_values or self.has_atoms(box.items):
            return False
        is_listlike = box.form == "list" or not box.changes
        return is_listlike and shows_order(box) and self._readings(box) is not None

    @_recorded
    def is_dealt_lazily(self, at: Position) -> bool:
        lists = [x for x in self._made[at] if x.form in ("list", "array")]
        return bool(lists) and all(map(self._is_long_sample, lists))

    @_recorded
    def may_be_lazy(self, at: Position) -> bool:
        return not self._lazy.isdisjoint(self._found.flows.get(at, ()))

    @_recorded
    def is_drawn_one_by_one(self, at: Position) -> bool:
        """Tell whether a call's independent draws are better made in a loop."""
        source, asked = self._found.sources.get(at), self.asked(at)
        if not (self._found.handfuls.get(at) and source and asked):
            return False
        faces = constants(source.outcomes, of_atoms=True)
        is_wide = faces is None or len(faces) > _FEW_FACES
        return (asked.is_short and is_wide) or self.is_read_once(at) or bool(self.atom(at))

    @_recorded
    def is_uniform_handful(self, at: Position) -> bool:
        """Tell whether a call gives uniform numbers whose order is never seen."""
        source, asked = self._found.sources.get(at), self.asked(at)
        is_uniform = at in self._found.handfuls and source and source.outcomes == REAL
        return bool(is_uniform and asked and not asked.shows_order)

    # ---- Atoms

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

    @_recorded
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

    @_recorded
    def passes_atoms(self, function: Position) -> bool:
        """Tell whether a function must run inside its caller, so that all atoms are in view."""
        return self._atomic_functions.get(function) is False

    @_recorded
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

    # ---- Cells

    @_recorded
    def keys_read(self, at: Position) -> frozenset[Any] | None:
        """Give the only keys that are ever read of what a statement adds to."""
        found, keys = self._found.additions.get(at), set[Any]()
        if not found or None in found or self.keeps_values:
            return None
        for box, _ in filter(None, found):
            if not _has_separate_cells(box) or (len(box.additions) > 1 and box.form == "dict"):
                return None
            makes_entries = True in box.additions or box.form == "counter"
            if makes_entries and (questions_of(box) or (box.form == "dict" and box.reads)):
                return None
            keys.update(key.value for key, readers in box.reads.items() if readers)
        return frozenset(keys)

    @_recorded
    def ceiling(self, at: Position) -> int | None:
        """Give the count beyond which it is all the same, of the cells that a statement adds to."""
        is_tally = any(key is ANY for _, key in self._found.added_cells.get(at, ()))
        alike = is_tally and self.adds_integers(at) and not self.keeps_values and self.alike(at)
        return alike.ceiling() if alike else None

    @_recorded
    def needs_no_entry(self, at: Position) -> bool:
        found = self._found.additions.get(at) or [None]
        return all(x and (x[1] or x[0].form == "counter") for x in found)

    @_recorded
    def cell(self, at: Position, key: str | int) -> Cell | None:
        """Describe a cell of the container or object that an expression makes."""
        flow = bare(self._found.flows.get(at, UNKNOWN))
        return (
            self._cell(flow, key) if all(getattr(x, "position", None) == at for x in flow) else None
        )

    @_recorded
    def cell_of_parameter(self, function: Position, name: str, key: str | int) -> Cell | None:
        """Describe a cell of an argument, if the function is called at most once in a game."""
        frames = self._found.activations.values()
        own = [x for x in frames if position(x.scope.code.co_filename, x.tree) == function]
        flow = bare(self.variable(function, name) or UNKNOWN)
        is_once = len(own) == 1 and not own[0].is_repeated
        return (
            self._cell(flow, key)
            if is_once and all(getattr(x, "position", None) for x in flow)
            else None
        )

    def _cell(self, flow: Flow, key: str | int) -> Cell | None:
        found, names = self._found, [Const(key), ANY]
        for box in flow:
            if box.form == "tuple" or box.is_resized or not _has_separate_cells(box):
                return None
            if not box.late_stores.isdisjoint(names) or (
                box.form == "counter" and questions_of(box)
            ):
                return None
            if kinds(found.cell(box, names[:1], None)) != WHOLE:
                return None
        own = {(box, name) for box in flow for name in names}
        return Cell(
            frozenset().union(*(x.reads.get(names[0], ()) for x in flow)),
            frozenset(at for at, cells in found.added_cells.items() if cells & own),
            frozenset(at for at, counted in found.counting.items() if counted & flow),
            any(x.stores.intersection(names) for x in flow),
        )

    @_recorded
    def adds_integers(self, at: Position) -> bool:
        found = self._found.additions.get(at)
        return bool(found and None not in found)

    # ---- Sets

    @cached_property
    def _has_hidden_sets(self) -> bool:
        """Tell whether a set may be where the analysis only sees an unknown value."""
        found, reach = self._found, self._found.reach
        makers = found.has_escaped(Const(set)) or found.has_escaped(Const(frozenset))
        return (
            self.is_partial
            or reach.has_library
            or makers
            or found.has_unknown_set_operation
            or any(isinstance(x, set) and id(x) not in found.made for x in reach.objects)
            or any(x.form == "set" and x.has_escaped for x in found.boxes)
        )

    @property
    def shows_order_of_sets(self) -> bool:
        is_ordered = any(x.form == "set" and shows_order(x) for x in self._found.boxes)
        return is_ordered or self._has_hidden_sets or self._found.reach.has_frozenset

    @cached_property
    def _ordered_sets(self) -> set[Position]:
        found = set[Any]()
        for view in self._found.ordered_views:
            flow = self._found.flows.get(view.position, NOTHING)
            is_known = any(
                getattr(x, "form", "") == "set" or type(getattr(x, "value", 0)) is frozenset
                for x in flow
            )
            is_hidden = Kind.UNKNOWN in flow and (
                self._has_hidden_sets or self._found.reach.has_frozenset
            )
            if (
                (is_known or is_hidden)
                and not view.has_ties_checked
                and not kinds(view.items) <= NUMBERS
            ):
                found.add(view.position)
        return found

    @_recorded
    def may_order_a_set(self, at: Position) -> bool:
        """Tell whether the value may be a set of strings whose order then matters."""
        return at in self._ordered_sets

    def stepped_lines(self) -> set[tuple[str, int]]:
        """Give the lines that deal from a lazy list, or that need a guard."""
        places = [
            *self._ordered_sets,
            *(x.position for x in self._lazy if x.form == "view" and x.is_stepped),
        ]
        places += (at for x in self._lazy for found in x.reads.values() for at in found)
        places += (
            at for at in self._found.additions if self.keys_read(at) is not None and self._drops(at)
        )
        places += (at for at in self._found.additions if self.ceiling(at) is not None)
        return {at[:2] for at in places if at}

    def _drops(self, at: Position) -> bool:
        keys, cells = self.keys_read(at), self._found.added_cells[at]
        return any(key is ANY or key.value not in (keys or ()) for _, key in cells)

    @property
    def may_hide_an_error(self) -> bool:
        """Tell whether a loop that can raise is taken in any order, which may change the error."""
        return any(not shows_order(view) for view in self._found.unordered_risks)


def _is_list(value: Any) -> bool:
    return type(value) is Box and value.form == "list" and not value.has_escaped


def _has_separate_cells(box: Box) -> bool:
    """Tell whether each reading of the box's contents names its cell with a constant."""
    is_whole = box.form in ("list", "array") and questions_of(box) - OF_SIZE - {Question.PLACES}
    return not (box.has_escaped or box.reads.get(ANY) or is_whole)


def _nameable(asked: Asked) -> Asked:
    """Give questions whose answers can be shown to a player as one value."""
    questions = set(asked.questions)
    if questions & {Question.FIRSTS, Question.PATTERNS} or (
        asked.form == "last" and Question.LEN in questions
    ):
        questions.add(Question.ORDER)
    if Question.LEN in questions and asked.form != "none":
        questions.add(Question.COUNTS)
    return Asked(frozenset(questions), asked.last)
