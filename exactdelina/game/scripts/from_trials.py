"""The game as the script's own trials play it: their call, with their arguments."""

import ast
from collections.abc import Iterator
from typing import Any, NoReturn

from exactdelina.base.errors import InputError
from exactdelina.game.frontend import syntax
from exactdelina.game.scripts import calls, remaking
from exactdelina.game.scripts.aftermath import combining
from exactdelina.game.scripts.calls import Trial
from exactdelina.game.scripts.changes import closure_variables_set_by, possible_changes
from exactdelina.game.scripts.course import Course
from exactdelina.game.scripts.execution import Execution
from exactdelina.game.scripts.lookup import Code, block, parts_of
from exactdelina.game.scripts.loops import Loop
from exactdelina.game.scripts.obvious import TEMPLATE, drawing_functions
from exactdelina.game.scripts.request import Request, pin, require_known
from exactdelina.game.scripts.sources import last_name, locals_of
from exactdelina.game.scripts.taking import VARIED, Taking
from exactdelina.game.scripts.varying import varied_at


class FromTrials:
    def __init__(
        self, run: Execution, request: Request, course: Course, loop: Loop, trial: Trial
    ) -> None:
        self._run, self._request, self._course = run, request, course
        self._loop, self._trial, self._line = loop, trial, loop.source.line(loop.node)
        self._parameters = remaking.parameters_of(trial)
        self._name = getattr(trial.function, "name", "") or last_name(trial.call.func) or "game"
        in_closures = closure_variables_set_by(trial.pieces) & locals_of(trial.code.scope)
        self._assigned = syntax.writes_in(loop.body) | in_closures  # by each turn
        own = dict.fromkeys(self._assigned | loop.indices, loop.node.lineno)
        varied = varied_at(course) | own
        self._varied = {name: line for name, line in varied.items() if name not in run.pinned_names}

    def take(self) -> NoReturn:
        run, request, course = self._run, self._request, self._course
        options = request.options(run, self._parameters)
        variables = request.values.keys() - options.keys()
        # A variable that is passed may also be one from which the game's other inputs come.
        passed = {k for k, x in remaking.arguments_of(self._trial) if last_name(x) == k}
        passed &= request.values.keys()
        others = remaking.inputs_of(remaking.without(self._trial, options)) - {
            last_name(self._trial.call.func)
        }
        pin(run, variables | passed if others else variables, course.scopes)
        if not request.named:
            self._require_one_game()
        options = request.by_position(self._parameters) | options
        trial = self._with_pins(remaking.without(self._trial, self._replaced(options)))
        inputs = remaking.inputs_of(trial) - {last_name(trial.call.func)}
        is_chosen = request.named and isinstance(trial.call.func, ast.Name)
        self._require_steady(inputs if is_chosen else remaking.inputs_of(trial))
        self._require_no_fixed_seed()
        self._require_no_closure_on_the_turn()
        run.repin()
        call, spelling = remaking.as_call(trial, options)
        taking = Taking(run, call, self._name, trial.function, trial)
        pin(run, passed if taking.has_data() else (), course.scopes)
        require_known(run, variables, self._parameters, self._name, taking.reach)
        self._require_clean(remaking.inputs_of(trial), taking)
        taking.require_unchanged_by([trial.code.at(block(trial.rest))], "is changed between trials")
        taking.note_changes_to_results(trial.code.at(block(trial.rest)))
        if isinstance(node := self._loop.node, ast.For):  # its index may be a global
            index = syntax.statements("T = 0", node, T=node.target)
            taking.require_unchanged_by([trial.code.at(block(index))], VARIED)
        taking.require_unchanged_by(map(self._unprepared, course.around()), VARIED)
        taking.require_own_turns(x._replace(rest=self._unprepared(x.rest)) for x in course.picked())
        later = map(self._unprepared, course.before_later_trials())
        taking.require_unchanged_by(later, "is set again for later trials")
        if not request.named:
            self._require_whole_trials()
        taking.finish(self._line, request.values, spelling)

    def _with_pins(self, trial: Trial) -> Trial:
        """Put each value that was given in the place of the assignment that prepares it."""
        run, pinned = self._run, self._run.pinned_names
        assignments = (x for x in trial.preparing if isinstance(x, ast.Assign))
        replaced = [x for x in assignments if set(map(ast.unparse, x.targets)) <= pinned]
        kept = [x for x in trial.preparing if x not in replaced]
        pieces = run.lookup.run_by([trial.code.at(block(kept))])
        changed = {x.text for x in possible_changes(pieces, pieces)} | syntax.writes_in(kept)
        for name in sorted(changed & pinned):
            raise InputError(
                f"{self._line}: each of these trials sets `{name}` for itself, so a value cannot "
                "be given; change it in the script, or make it an argument"
            )
        values = {name: run.pinned(name) for name in syntax.writes_in(replaced)}
        names = {**trial.code.names, **values}
        return trial._replace(preparing=kept, code=trial.code._replace(names=names))

    def _require_no_fixed_seed(self) -> None:
        """A seed differs from turn to turn only if it comes from the turn, or from a draw."""
        trial, lookup = self._trial, self._run.lookup
        for code in lookup.run_by([trial.code], but=[trial.function]):
            own = self._varied.keys() if code.scope is trial.code.scope else locals_of(code.scope)
            for call in parts_of(code.node):
                if not isinstance(call, ast.Call) or last_name(call.func) != "seed":
                    continue
                seed, *_ = *call.args, *(x.value for x in call.keywords), ast.Constant(None)
                is_fresh = ast.unparse(seed) == "None" or "urandom" in ast.unparse(seed)
                if not (is_fresh or _names_in(seed) & own or lookup.draws(code.at(seed))):
                    raise InputError(
                        f"{code.source.line(call)}: this may give each trial the same seed, so "
                        "that they are all the same; seed once, before the loop"
                    )

    def _require_no_closure_on_the_turn(self) -> None:
        """An inner function would not see what a turn assigns, as that is moved into the game."""
        loop, scope = self._loop, self._trial.code.scope
        assigned = syntax.writes(loop.node) & locals_of(scope)
        for code in self._trial.pieces:
            around = list(code.source.ancestors(code.node))
            if scope in around and loop.node not in around:
                for name in sorted(assigned & _names_in(code.node) - locals_of(code.node)):
                    raise InputError(
                        f"{self._line}: each of these trials sets `{name}`, which an inner "
                        "function reads; pass it as an argument, or set it inside that function"
                    )

    def _unprepared(self, code: Code) -> Code:
        """Leave out the statements that are a part of the game, as they prepare each trial."""
        own = set(map(ast.unparse, self._trial.preparing))
        found = {x for x in parts_of(code.node) if isinstance(x, ast.stmt) and own}
        found = {x for x in found if ast.unparse(x) in own}
        return code.at(syntax.copied(code.node, lambda x: ast.Pass() if x in found else None))

    def _later_trials(self) -> Iterator[tuple[Loop, Trial | None]]:
        """Give the other loops that seem to run trials, apart from any inside the game."""
        inside = {code.node for code in self._trial.pieces}
        for _, loops in self._course.later:
            for loop, code in loops:
                if loop is not self._loop and loop.scope not in inside:
                    yield loop, calls.trial_of(loop, code, self._run.lookup)

    def _require_whole_trials(self) -> None:
        if line := combining(self._course, self._loop, self._trial):
            raise InputError(
                f"{line}: the results of {self._name} are played on or combined here, so each is "
                f"only a part of a trial. For {self._name} alone, give "
                f"{self._request.path}:{self._name}; for the whole, {TEMPLATE}"
            )

    def _require_one_game(self) -> None:
        lookup, trial = self._run.lookup, self._trial
        functions = drawing_functions(self._run.source, lookup)
        runners = {loop.scope for _, loops in self._course.later for loop, _ in loops}
        reached = {x.node for x in lookup.run_by(code for code, _ in self._course.later)}
        reached -= {code.node for code in trial.pieces}
        others = [
            name
            for name, code in functions.items()
            if code.node in reached and runners.isdisjoint(x.node for x in lookup.run_by([code]))
        ]
        if others or any(
            not x or x.function is not trial.function for _, x in self._later_trials()
        ):
            own = next((k for k, x in functions.items() if x.node is trial.function), self._name)
            listing = f"; these draw and return: {', '.join([own, *others])}" * bool(others)
            raise InputError(
                f"{self._line}: this script runs trials of more than "
                "one game; name the function that plays one trial, as in "
                f"{self._request.path}:{own}{listing}"
            )

    def _replaced(self, options: dict[str, Any]) -> set[str]:
        """Give the parameters whose arguments are not the script's, and add any to the options."""
        trial, replaced = self._trial, set(options)
        passed, inputs = dict(remaking.arguments_of(trial)), remaking.inputs_of(trial)
        varied = {
            name: self._varied[x.id]
            for name, arg in passed.items()
            for x in syntax.reads(arg)
            if x.id in self._varied and x.id in inputs
        }
        for _, other in self._later_trials():
            if other and other.function is trial.function:
                spelled = {(name, ast.unparse(arg)) for name, arg in remaking.arguments_of(other)}
                spelled ^= {(name, ast.unparse(arg)) for name, arg in passed.items()}
                varied |= {name: other.call.lineno for name, _ in spelled}
                if other.code.scope is not trial.code.scope:  # its names are other variables
                    own = locals_of(other.code.scope) | locals_of(trial.code.scope)
                    local = (k for k, arg in passed.items() if own & _names_in(arg))
                    varied |= dict.fromkeys(local, other.call.lineno)
                if _preparation(other) != _preparation(trial):
                    raise InputError(
                        f"{self._line}: these trials and those at line {other.call.lineno} play "
                        f"{self._name} on different objects; keep one of them"
                    )
        for name in sorted(varied.keys() & self._parameters.keys() - replaced):
            if all(x.id != name for x in syntax.reads(trial.function)):
                options[name] = None  # it is never read, as when `map` passes an index
            else:
                reads = {x.id for x in syntax.reads(passed.get(name, ast.Pass()))}
                self._require_steady(reads & inputs & self._assigned)
                raise InputError(f"`{name}` {VARIED}, from line {varied[name]}; give {name}=VALUE")
            replaced.add(name)
        return replaced

    def _require_steady(self, names: set[str]) -> None:
        for name in sorted(names & self._varied.keys()):
            if name in self._assigned - self._loop.indices:
                raise InputError(
                    f"{self._line}: these trials carry state: each "
                    f"passes `{name}` on to the next; solve the whole script for its long run, or "
                    "put the loop in a function that plays one whole game"
                )
            value = self._trial.code.names.get(name)
            sweeps = (x for _, x in self._course.sweeps() if x.node.lineno == self._varied[name])
            indices = [x for loop in sweeps for x in loop.all_indices - self._run.pinned_names]
            advice = f"give {indices[0] if len(indices) == 1 else name}=VALUE"
            if name == "self" or callable(value):
                advice = "name one function, give the values that differ, or keep one experiment"
            raise InputError(f"`{name}` {VARIED}, from line {self._varied[name]}; {advice}")

    def _require_clean(self, names: set[str], taking: Taking) -> None:
        """Require that neither these variables nor the game's heap is tainted."""
        tracker = self._run.taint
        running = list(tracker.running(self._course.frames[0]))
        for activation, frame in running:  # a loop that is under way has had its effects too
            statement, cause = activation.statement, activation.cause
            if cause and isinstance(statement, ast.For | ast.While):
                if statement is self._loop.node:
                    continue
                tracker.taint_effects(statement, cause, activation, frame)
        activation, frame = running[0]
        for name in sorted(names - self._run.pinned_names):
            is_data = name in locals_of(activation.scope) and not callable(frame.f_locals.get(name))
            control = activation.control if is_data else None
            cause = tracker.of_name(name, activation, frame) or control
            if cause and self._trial.function not in cause.within:
                taking.refuse(name, cause)
        taking.require_clean()


def _names_in(node: ast.AST) -> set[str]:
    return {x.id for x in syntax.reads(node)}


def _preparation(trial: Trial) -> list[str]:
    """Give all of a trial's text but its arguments and the name of its function."""
    holder = [trial.call.func.value] if isinstance(trial.call.func, ast.Attribute) else []
    return list(map(ast.unparse, (*trial.preparing, *holder)))
