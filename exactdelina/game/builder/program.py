"""A function as locations, each with the steps that leave it. All of it is made on demand."""

import ast
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from types import CellType, CodeType, FunctionType
from typing import Any

from exactdelina.chains.model import Rewards, RewardStructure
from exactdelina.game.analysis.facts.facts import Facts
from exactdelina.game.analysis.values import Atom, position
from exactdelina.game.frontend import codegen, source, syntax
from exactdelina.game.frontend.detaching import UnsupportedError
from exactdelina.game.frontend.hoisting import Hoister, Outlined
from exactdelina.game.frontend.liveness import Liveness
from exactdelina.game.frontend.lowering import Node, lowered
from exactdelina.game.frontend.scope import Scope, WholeProgram
from exactdelina.game.frontend.syntax import PREFIX, statements
from exactdelina.game.frontend.usage import Usage
from exactdelina.game.reductions import ceilings, guards
from exactdelina.game.reductions.editing import Editor
from exactdelina.game.reductions.rewards import WHOLE, Mode, RewardAnalysis
from exactdelina.game.reductions.rewriting import rewritten
from exactdelina.game.runtime import support
from exactdelina.game.runtime.alike import Alike
from exactdelina.game.runtime.assumptions import Assumptions, Reduction, SavableAt
from exactdelina.game.runtime.context import ExecutionContext
from exactdelina.game.runtime.draws.turns import Turns
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.runtime.origins import Line
from exactdelina.game.runtime.questions import Asked

CELL = f"{PREFIX}cell_"
_OPERATORS = "__radd__", "__rsub__", "__iadd__", "__isub__", "__add__", "__sub__"


class Program:
    """A program has all the locations of a game, by number.

    `facts` are set before any function is lowered, and `root` is the scope of the game's own.
    """

    facts: Facts
    root: Scope | None

    def __init__(
        self, survey: WholeProgram, context: ExecutionContext, assumptions: Assumptions
    ) -> None:
        self.survey, self.assumptions, self.holds = survey, assumptions, assumptions.holds
        # A strategy names the values that the player has, so none may stand for another.
        self.keeps_values = context.may_choose
        self.locations: list[Location] = []
        self.replayed: dict[str, str] = {}  # functions that have no steps, and why
        self.turns = turns = Turns()
        names = support.NAMES | {"taken": context.taken, "tally": turns.start, "turn": turns.turn}
        self.objects: list[Any] = []  # those that the reductions' code refers to
        names |= {"turns": turns.taken, "objects": self.objects}
        self.cells = {PREFIX + name: CellType(value) for name, value in names.items()}
        self.has_rewards = self.holds(Reduction.REWARDS) and not survey.defines(*_OPERATORS)
        self._graphs: dict[Scope | Outlined, ControlFlowGraph | None] = {}

    @property
    def has_endless_loop(self) -> bool:
        """Tell whether any function that has run so far has a loop with no fixed last turn."""
        graphs = filter(None, self._graphs.values())
        return any(node.kind == "endless loop" for graph in graphs for node in graph.nodes)

    def graph(self, subject: Scope | Outlined) -> "ControlFlowGraph | None":
        if subject not in self._graphs:
            try:
                self._graphs[subject] = ControlFlowGraph(self, subject)
            except UnsupportedError as error:
                assert isinstance(subject, Scope)
                self._graphs[subject], self.replayed[subject.code.co_name] = None, str(error)
        return self._graphs[subject]


class ControlFlowGraph:
    def __init__(self, program: Program, subject: Scope | Outlined) -> None:
        self.program, self.is_outlined = program, isinstance(subject, Outlined)
        self.scope = scope = subject.scope if isinstance(subject, Outlined) else subject
        self.parameters = subject.parameters
        top, self.cells = None, scope.cells
        if isinstance(subject, Outlined):
            top, self.cells = syntax.copied(subject.value), []
            body = statements("return X", top, X=top)
        else:
            is_root = scope is program.root
            body = rewritten(Editor(scope, program.facts, program.holds, program.objects, is_root))
        hoister = Hoister(scope, top)
        self.nodes = lowered(body, hoister)
        bound = frozenset(() if top else self.parameters) & scope.variables
        self.liveness = Liveness(self.nodes, scope.variables, bound)
        parts = {name: CellType(part) for name, part in hoister.outlined.items()}
        self._outer = program.cells | scope.fixed | parts
        self._routines: dict[Mode, Routine] = {}

    def routine(self, mode: Mode) -> "Routine":
        if mode not in self._routines:
            self._routines[mode] = Routine(self, mode)
        return self._routines[mode]

    @property
    def passes_atoms(self) -> bool:
        """Tell whether it must run inside its caller, as its draws may meet the caller's atoms."""
        program, function = self.program, position(self.scope.code.co_filename, self.scope.tree)
        is_on = program.holds(Reduction.ATOMS) and not self.is_outlined
        return is_on and program.facts.passes_atoms(function)

    @cached_property
    def ceilings(self) -> list[int | None]:
        """Give for each positional parameter a value to which larger integers can be lowered."""
        scope, arguments = self.scope, self.scope.tree.args
        if (
            self.is_outlined
            or self.program.keeps_values
            or not self.program.holds(Reduction.CEILINGS)
        ):
            return []
        usage = Usage(scope, scope.body)
        return [ceilings.ceiling(x.arg, usage) for x in (*arguments.posonlyargs, *arguments.args)]

    def function(
        self,
        body: list[ast.stmt],
        parameters: str = "_ed_state, _ed_value",
        constants: Mapping[str, Any] | None = None,
    ) -> Callable[..., Any]:
        """Compile code in the function's own scope. Any cells are the last items of the state."""
        scope, at, cell_count = self.scope, body[0], len(self.cells)
        known = self._outer | {name: CellType(x) for name, x in (constants or {}).items()}
        text = f"def _ed_outer({', '.join([*known, *self.cells])}):\n def _ed_step({parameters}):\n"
        text += "".join(f"  global {name}\n" for name in sorted(scope.globals))
        text += "".join(f"  nonlocal {name}\n" for name in (*scope.fixed, *self.cells))
        module = ast.Module(syntax.unplaced([f"{text}  pass"], at), [])
        module.body[0].body[0].body[-1:] = body  # type: ignore[attr-defined]
        made = source.compiled(module, scope.code.co_filename, scope.code.co_flags)
        source.trust(made := guards.linked(made), scope.code)
        code, names = source.only_code(source.only_code(made)), scope.function.__globals__
        if not cell_count:
            return FunctionType(code, names, closure=tuple(map(known.get, code.co_freevars)))  # type: ignore[arg-type]

        def with_cells(state: Any, value: Any) -> Any:
            cells = known | dict(zip(self.cells, state[-cell_count:], strict=True))
            closure = tuple(cells[name] for name in code.co_freevars)
            return FunctionType(code, names, closure=closure)(state, value)

        return with_cells

    @cached_property
    def _binder(self) -> CodeType:
        """Give code that takes what the function takes, and returns its parameters."""
        at = self.scope.tree
        made = syntax.expression(f"lambda: ({''.join(f'{x}, ' for x in self.parameters)})", at)
        assert isinstance(made, ast.Lambda)
        made.args = syntax.copied(
            at.args, lambda x: syntax.placed(ast.arg(x.arg), x) if type(x) is ast.arg else None
        )
        made.args.defaults, made.args.kw_defaults = [], [None] * len(at.args.kwonlyargs)
        return source.only_code(source.compiled(ast.Module(statements("X", at, X=made), []), "", 0))

    def bound(self, callee: Any, args: Sequence[Any], options: Any) -> dict[str, Any] | None:
        """Give the variables and cells on entry, or None if the arguments do not fit."""
        if self.is_outlined:
            return dict(zip(self.parameters, args, strict=True))
        binder = FunctionType(self._binder, {}, argdefs=callee.__defaults__)
        binder.__kwdefaults__ = callee.__kwdefaults__
        try:
            values = dict(zip(self.parameters, binder(*args, **dict(options)), strict=True))
        except TypeError:
            return None
        closure = dict(zip(callee.__code__.co_freevars, callee.__closure__ or (), strict=True))
        for name in self.cells:
            own = CellType(values[name]) if name in values else CellType()
            values[CELL + name] = closure.get(name, own)
        return values


class Routine:
    """A routine is a control-flow graph, for one use of what it returns."""

    def __init__(self, graph: ControlFlowGraph, mode: Mode) -> None:
        self.graph, self.scope, self.liveness = graph, graph.scope, graph.liveness
        self.program = program = graph.program
        # `:=` may rebind a name in the middle of a sum.
        variables = self.scope.variables - self.scope.reassigned
        self.counters = RewardAnalysis(
            graph.nodes, self.liveness, variables, mode, program.assumptions.dropped
        )
        self._locations: dict[Node, Location] = {}
        self.start = self.location(graph.nodes[0])

    def location(self, node: Node) -> "Location":
        if node not in self._locations:
            self._locations[node] = Location(self, node, len(self.program.locations))
            self.program.locations.append(self._locations[node])
        return self._locations[node]

    def site(self, node: Node) -> SavableAt:
        at = node.code
        return SavableAt(self.scope.code, node.kind, (at.lineno, at.col_offset, at.end_col_offset))

    def is_cut(self, node: Node) -> bool:
        return self.program.holds(self.site(node))

    def number(self, node: Node) -> int:
        return self.location(node).number

    def held(self, node: Node) -> list[str]:
        return [*sorted(self.liveness.live[node]), *(CELL + x for x in self.graph.cells)]

    def factors(self, node: Node, name: str) -> Rewards | None:
        return self.counters.factors(node, name) if self.program.has_rewards else None

    def counted(self, node: Node) -> tuple[RewardStructure, ...]:
        return self.counters.counted(node)


class Location:
    """A location is the start of a function, the head of a loop, or the moment before a call."""

    def __init__(self, routine: Routine, node: Node, number: int) -> None:
        self.routine, self.node, self.number = routine, node, number
        self.held, self.is_call = routine.held(node), node.kind == "call"
        self.line = Line(routine.scope.code.co_filename, node.code.lineno)
        # What the analysis has found of the call's value.
        marks = vars(node.code.whole) if self.is_call else {}
        self.is_pending, self.forgets = "is_pending" in marks, marks.get("forgets")
        is_direct = self.is_call and node.code.whole is node.code.call
        self.alike: Alike | None = marks.get("alike")
        self.asked: Asked | None = marks.get("asked") if is_direct else None
        self.atom: Atom | None = marks.get("atom")
        self._steps: dict[codegen.Start, Callable[[Any, Any], Any]] = {}

    def step(self, start: codegen.Start = "value") -> Callable[[Any, Any], Any]:
        if start not in self._steps:
            graph = self.routine.graph
            body = codegen.Step(self.routine, self.node, start).body()
            self._steps[start] = graph.function(body)
        return self._steps[start]

    def entered(self, variables: dict[str, Any]) -> tuple[Any, ...]:
        return self.number, *(variables.get(name, UNBOUND) for name in self.held)

    @cached_property
    def operands(self) -> Callable[[Any, Any], Any]:
        """Give a function for the callee, its arguments, and its options as pairs."""
        call, graph = self.node.code.call, self.routine.graph
        packed = ast.Call(
            syntax.expression("_ed_operands", call), [call.func, *call.args], call.keywords
        )
        body = codegen.unpacking(self.routine, self.node, call is not self.node.code.whole)
        body += statements("return X", call, X=syntax.placed(packed, call))
        return graph.function(body)

    @cached_property
    def outlives_call(self) -> list[bool]:
        """Tell for each item of a state whether it is needed once the call has returned."""
        later = self.routine.liveness.live_after(self.node)
        return [True, *(name in later or name.startswith(CELL) for name in self.held)]

    @cached_property
    def callee_mode(self) -> Mode:
        """Say what becomes of the call's value.

        Under a handler it is no reward, as that could undo the counting of it.
        """
        node = self.node
        assert node.next
        factors = self.routine.factors(node.next, node.code.target)
        if node.handler or factors is None or any(abs(n) > 1 for _, n in factors):
            return "used"
        return factors

    def as_tail(self, state: Sequence[Any]) -> tuple[Mode, Rewards] | None:
        """Give the callee's mode and the rewards, if the caller has nothing left to do but add."""
        counters, mode = self.routine.counters, self.callee_mode
        if self.node not in counters.tails or not self.routine.program.holds(Reduction.TAIL_CALLS):
            return None
        rest = counters.tails[self.node][1]
        if rest is None:
            return counters.mode, ()
        values = (x for x, needed in zip(state[1:], self.outlives_call[1:], strict=True) if needed)
        if isinstance(mode, str) or not mode or any(type(x) is not int or x for x in values):
            return None
        if counters.mode == "result" and mode != ((WHOLE, 1),):
            return None
        return mode, tuple((structure, times * rest.constant) for structure, times in mode)
