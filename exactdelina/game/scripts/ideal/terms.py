"""`Term`: one trial's value of an expression over all the trials, such as an item of an array."""

import copy
import math
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

from exactdelina.game.frontend import generated
from exactdelina.game.runtime.origins import Line
from exactdelina.game.scripts.ideal import laws
from exactdelina.game.scripts.ideal.laws import Law, Origin
from exactdelina.game.scripts.ideal.numbers import Ideal
from exactdelina.game.scripts.ideal.unknown import stop


class Term:
    """Its `template` is Python with a field for each operand, which is a term or a constant.

    A leaf either has a `source`, whose value it is, or an `origin`, and is then a fresh draw.
    """

    source: Law | None = None
    origin: Origin | None = None
    line = Line("", 0)  # of a leaf

    def __init__(self, template: str, *operands: Any) -> None:
        self.template, self.operands = template, operands
        self._groups: dict[int, list[Term]] = {}

    @staticmethod
    def of_law(law: Law) -> "Term":
        made = Term("")
        made.source, made.line = law, law.questions.builder.line
        return made

    @staticmethod
    def of_draw(template: str, operands: Sequence[Any], origin: Origin) -> "Term":
        made = Term(template, *operands)
        made.origin, made.line = origin, origin.line or made.line
        return made

    @staticmethod
    def listing(brackets: str, terms: Sequence[Any]) -> "Term":
        """Give the term for some others between brackets, which have a `*` for them."""
        return Term(brackets.replace("*", "{}, " * len(terms)), *terms)

    def parts(self) -> Iterator["Term"]:
        """Give each term that it is made of once, as late as it can come, and itself last."""
        seen, path = {self}, [(self, iter(self.operands))]
        while path:
            new = next((x for x in path[-1][1] if type(x) is Term and x not in seen), None)
            if new is None:
                yield path.pop()[0]
            else:
                seen.add(new)
                path.append((new, iter(new.operands)))

    def in_groups(self, size: int) -> list["Term"]:
        """Give its values in that many trials in a row, where it is made of fresh draws alone."""
        if size not in self._groups:
            for term in (x for x in self.parts() if size not in x._groups):
                if term.source:
                    stop("regrouping these results is not followed")
                term._groups[size] = copies = [copy.copy(term) for _ in range(size)]
                for place, made in enumerate(copies):
                    vars(made).pop("law", None)
                    own = (x._groups[size][place] if type(x) is Term else x for x in term.operands)
                    made.operands, made._groups = tuple(own), {}
        return self._groups[size]

    @cached_property
    def law(self) -> Law:
        return self.source or _Writer(list(self.parts())).law()


class _Writer:
    """It writes the function that works out some terms in turn, and returns the last."""

    def __init__(self, terms: list[Term]) -> None:
        self._terms, self._variables = terms, {x: f"v{n}" for n, x in enumerate(terms)}
        self._names: dict[str, Any] = {"np": sys.modules.get("numpy")}
        self._sources = [x for x in terms if x.source]
        self._line = next(x.line for x in terms if x.source or x.origin)

    def law(self) -> Law:
        groups: dict[object, list[Term]] = {}
        for term in self._sources:
            groups.setdefault(term.law.questions.builder, []).append(term)
        joints = [laws.jointly([x.law for x in group]) or _apart() for group in groups.values()]
        targets = ["".join(f"{self._variables[x]}, " for x in group) for group in groups.values()]
        lines = [f"{self._variables[x]} = {self._text(x)}" for x in self._terms if not x.source]
        lines.append(f"return {self._variables[self._terms[-1]]}")
        drawn = frozenset(x.origin for x in self._terms if x.origin)
        if len(joints) == 1 and not drawn:
            body = list(map(generated.line, [f"{targets[0]} = item", *lines]))
            definition = generated.definition_of("term", "item", body)
            return joints[0].map(generated.function_from(definition, self._names, {}, self._line))
        every = [drawn, *(x.origins for x in joints)]
        origins = drawn.union(*every)
        is_related = any(a & b for a, b in combinations(every, 2))
        is_related |= len({x.seedings for x in origins}) > 1  # the same seed may have been set
        if is_related or sum(not x.is_independent for x in joints) > 1:
            _apart()
        for place, (target, joint) in enumerate(zip(targets, joints, strict=True)):
            if target.count(",") == 1:  # a continuous value can be drawn by itself, not in a tuple
                target, joint = target.removesuffix(", "), joint.part(0)
            self._names |= {f"t{place}{k}": x for k, x in joint.names_for_a_draw().items()}
            lines.insert(0, f"{target} = {laws.DRAW.replace('_', f't{place}_')}")
        is_independent = all(x.is_independent for x in joints)
        body = list(map(generated.line, lines))
        return laws.law_of_code(body, self._names, self._line, origins, is_independent)

    def _text(self, term: Term) -> str:
        return term.template.format(*map(self._operand, term.operands))

    def _operand(self, value: Any) -> str:
        if type(value) is Term:
            return self._variables[value]
        if type(value) is Ideal:
            value = value.value.exact
            value = stop("this total has no known fraction") if value is None else value
        if type(value) in (int, bool, str) or (type(value) is float and math.isfinite(value)):
            return f"({value!r})"
        self._names[name := f"c{len(self._names)}"] = value
        return name


def _apart() -> Any:
    stop("this pairs up results that depend on each other in a way that is not followed")
