"""Weaken each bound, rounding and kernel in turn, and list those that no test notices.

Run `python tests/mutate.py` after changing a bound. It works on a copy, and takes some minutes.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]

# For each file, the text to find and what to put in its place.
MUTANTS = {
    "polytopes/polynomials.py": [
        ("share * (i - power) / max(i, 1)", "0"),
        ("form = low, *(0,) * place, high - low", "form = low, *(0,) * place, 1"),
    ],
    "polytopes/polytope.py": [
        ("corners[x] & kept | {row}", "corners[x] & kept"),
        ("sum(map(common.issubset, corners.values())) == 2", "True"),
    ],
    "polytopes/density.py": [("1 / abs(mpq(form[place + 1]))", "mpq(1)")],
    "game/unbounded/domination.py": [
        (
            "_RHO >= sum((found := self._covering(alive)).values())",
            "_RHO and (found := self._covering(alive))",
        ),
        ("prod(ratio for _, ratio in parts)", "1"),
        ("(covers.largest[size.structure] * covers.steps) ** 2", "covers.steps**2"),
    ],
    "dice/endless/reshaping.py": [
        ("poly.degree(rising) + 2", "1"),
        ("max(regular, 0) // m", "0"),
        ("near.affine(-1, divisor - 1)", "near.affine(-1, 0)"),
    ],
    "chains/mdp/two_players.py": [
        ("abs(x - best) <= 2 * self.error + 2", "x == best"),
        ("return self._sweep(nodes, False)", "return True"),
        ("local.ending_at(closed_part(local, inner))", "local"),
    ],
    "chains/parametric.py": [
        ("top.size.bit_length() + 2", "top.size.bit_length() // 4 + 2"),
        ("minor * sum(rights, zero)", "minor"),
    ],
    "chains/mdp/iteration.py": [
        ("self._check_no_gamble(part)", "pass"),
        ("/= 1 - back[hub]", "/= 1"),
        ("if before == [self.values[hub] for hub in hubs]:", "if True:"),
    ],
    "chains/mdp/aims.py": [
        ("policy=finishing.policy, ", ""),
        ("mdp.inside(region).ending_at", "mdp.ending_at"),
    ],
    "real/interval.py": [
        ('exponent, bits, "f")', 'exponent, bits, "c")'),
        ('exponent, bits, "c")', 'exponent, bits, "f")'),
        ('int(low[1]), bits, "f")', 'int(low[1]), bits, "c")'),
        ('int(high[1]), bits, "c")', 'int(high[1]), bits, "f")'),
        ("whole + bool(rest)", "whole"),
        ("-floor_shift(-high,", "floor_shift(high,"),
        ("floor_shift(low,", "-floor_shift(-low,"),
        ("-(-whole // 10) if upper else whole // 10", "whole // 10"),
        ("high) <= 0 else -x", "high) >= 0 else -x"),
    ],
    "bignum/gmp.py": [
        ("gmpy2.RoundUp, gmpy2.RoundDown", "gmpy2.RoundDown, gmpy2.RoundUp"),
        ("low + bool(low)", "low"),
    ],
    "bignum/floats.py": [
        ("whole << 1 | bool(rest)", "whole << 1"),
        ("if side > 0 else mantissa", "if side < 0 else mantissa"),
        ("(1 if y > 0 else -1), high", "0, high"),
        ("-side if is_negative else side", "side"),
    ],
    "bignum/functions.py": [
        ("abs(weight) * (odd // 2 + 1)", "0"),
        ("low + 4 * count + 8", "low"),
        ("one // high, -(-one // low)", "one // low, -(-one // high)"),
        ("one + -one * one // least", "least - one"),
    ],
    "real/functions.py": [
        ("2 * (ceiling - floor)", "(ceiling - floor)"),
        ("(1 << bits) + 1, -bits", "1 << bits, -bits"),
        ("bits), bits) + spread", "bits), bits) + spread / 2"),
        ("-bits, bits) + tail", "-bits, bits) + tail / 2"),
        ("(n - 1) * (slack + 1)", "(n - 1) * (slack + 1) // 2"),
    ],
    "real/rounding.py": [
        ('mode == "up" and', 'mode == "down" and'),
        ("rest == 2 and whole & 1", "rest == 2"),
        ("| bool(rest), places - 1", ", places - 1"),
        ("- 1) | 1", "- 0) | 1"),
        ("places) | 1)", "places) + 2 | 1)"),
        ('"down": "up", "up": "down"', '"down": "down", "up": "up"'),
    ],
    "real/terms.py": [
        ("_sum(a_low, _negated(b_high))", "_sum(a_low, _negated(b_low))"),
        ("b_high and 1 / b_high, 1 / b_low if", "b_high and 2 / b_high, 1 / b_low if"),
        ("a_high * b_high", "a_high * b_high / 2"),
        ("a_high <= 1", "a_high <= 2"),
    ],
    "real/gathering.py": [
        ("if share or doubtful[i]", "if share"),
        ("constant + share, terms.from_one", "constant, terms.from_one"),
    ],
    "chains/flow.py": [
        ("error += rest", "error += 0"),
        ("error += sum(map(abs, residual))", "error += 0"),
        ("-(-totals[node] // pivots[node]) for", "1 for"),
        ("self.error += abs(source.get(hub, 0) + back - total)", "pass"),
        ("steps += part.longest_stay(", "steps += 0 * part.longest_stay("),
        ("visits[node] *= owed", "visits[node] *= factor"),
    ],
    "chains/moments.py": [
        ("flow.error * self.solver.longest_stay", "flow.error"),
        ("ways * largest**power", "ways"),
        ("error=error + flow.error", "error=flow.error"),
        ("largest * flow.error", "flow.error"),
        ("largest * error", "error"),
    ],
    "game/runtime/draws/deck.py": [
        ("current().stop(Deoptimisation(card.guess))", "card = 0"),
        ("current().stop(Deoptimisation(guess))", "return None, 0"),
        ("dealt = self.forgets or Pile(pile.kinds, counts)", "dealt = found[0]"),
    ],
    "game/runtime/support.py": [
        ("if context.may_hide_an_error:", "if False:"),
        ("if not amount >= 0:", "if False:"),
        ("and key < 0", "and False"),
        ("if type(found) is not int:", "if False:"),
        ("if type(value) is not str:", "if False:"),
        (
            "if type(value) not in WHOLE_TYPES and type(value) not in (bool, ContinuousDraw):",
            "if False:",
        ),
    ],
    "game/frontend/appends.py": [("name == same and name in spare", "name == same")],
    "game/runtime/alike.py": [("and self._is_run(last, value)", "")],
    "game/analysis/frames.py": [
        ("or (stops_early and grown)", ""),
        ("(stops_early or not self.may_commute)", "not self.may_commute"),
        ("self.effects - self.excused[view] > effects", "False"),
        ("self.ask(mark.loop, Question.ORDER)", "pass"),
    ],
    "game/analysis/store.py": [
        ("root.is_broken |= value.domain != domain", "pass"),
        ("root.pins.add(domain.index(value.value))", "pass"),
        ('value.form == "iterator"', "False"),
    ],
    "game/analysis/solving.py": [
        ("domain.start >= max(box.starts, default=0)", "True"),
        ("size is not None and size >= domain.stop", "True"),
        ("if box.loses_first and", "if False and"),
        ("if questions_of(box) or box.reads.get(ANY)", "if box.reads.get(ANY)"),
        ('if box.form in ("set", "dict", "counter") or', "if"),
    ],
    "game/builder/space.py": [("if code})", "if False})")],
    "game/runtime/heap/identity.py": [("are_literals and a is b", "a is b")],
    "game/analysis/asking.py": [
        ("if box.loses_items and", "if False and"),
        ("is_exact = not (is_strict and is_mixed) or", "is_exact = True or"),
    ],
    "game/analysis/statements.py": [
        ("self.ask(box, Question.COUNTS)  # any", "# any"),
    ],
    "game/analysis/assignments.py": [("is_rising &= not", "is_rising |= not not")],
    "game/analysis/facts/flows.py": [
        ("in found.assigned_attributes", "in ()"),
        ("found.remakes_objects or", ""),
    ],
    "game/analysis/facts/cells.py": [
        ("if any(self.ceiling(at) is not None for at in additions):", "if False:"),
        ("not box.late_stores.isdisjoint(names)", "False"),
    ],
    "game/analysis/facts/atoms.py": [("self._atomic_functions.get(function) is False", "False")],
    "game/reductions/counts.py": [
        ("found.factors.get(a, 0) + found.factors.get(b, 0) == 0", "True")
    ],
    "game/reductions/texts.py": [("len(text) < last", "False")],
    "game/queries/measures.py": [
        ("least = mpq(-1)", "least = mpq(0)"),
        ("low - beyond, high + beyond", "low, high"),
        ("(found + unsure) * least", "0"),
        ("(found + unsure) * most", "found * most / 2"),
    ],
    "chains/recursive/newton.py": [
        ("if rises and self._shrinks(up, low, precision)", "if rises"),
        ("if rises and self._shrinks(up, low, precision)", "if self._shrinks(up, low, precision)"),
        ("all(a < b for a, b in zip(up.at(high), high, strict=True))", "True"),
        ("if at_root.is_regular or at_root.is_critical", "if True"),
        ("if f.at(x) != x:", "if False:"),
    ],
    "chains/recursive/equations.py": [
        ("others = (self.low[x]", "others = (2 * self.low[x]"),
        ("self.high if side > 0 else self.low", "self.low"),
    ],
    "chains/elimination.py": [("not pivot > 0", "pivot == 0")],
    "chains/rounds.py": [
        ("one // leaving[self.nodes[0]] + 2", "1"),
        ("one if i == hub else one - leaving[i]", "one"),
    ],
    "chains/transient.py": [
        ("self.error + flow.error", "flow.error"),
        ("chance * factor", "chance"),
        ("bits & (beyond - 1) | beyond", "bits & (beyond - 1)"),
    ],
    "game/checkers/capped.py": [
        ("(low - 1) // unit", "low // unit"),
        ("error = 2 * largest", "error = 0 * largest"),
    ],
    "game/checkers/unfolding.py": [
        ("futures[0][node] > high - total", "futures[0][node] >= high - total"),
        ("futures[1][node] < low - total", "futures[1][node] <= low - total"),
    ],
    "chains/repeating.py": [
        ("mpq(max(left), self.unit**block)", "mpq(max(left), 2 * self.unit**block)"),
        ("range(1, self.size + 2)", "range(1, 3)"),
    ],
    "game/runtime/symbolic/counters.py": [
        ("math.floor(tie) + 1", "math.floor(tie)"),
        ("self.threshold = max(self.threshold, level)", "pass"),
    ],
    "game/runtime/symbolic/pools.py": [
        ("low < other or (low == other and relation(0, 0) != relation(1, 0))", "low < other"),
        ("x <= known[0] if is_top", "x < known[0] if is_top"),
    ],
    "game/unbounded/escape.py": [
        ("level - self._dips[phase]", "level"),
        ("len(self.system.phases) * block", "block"),
        ("steps / (1 - ratio)", "steps"),
        ("throw.turns(floor) // block", "throw.turns(floor) // block + 1"),
        ("*leaving, *_stalling(rises, len(phases))", "*leaving"),
        ("*leaving, *_stalling(rises, len(phases))", "*_stalling(rises, len(phases))"),
        ("2 * (len(self.system.phases) * m", "(len(self.system.phases) * m"),
    ],
    "game/unbounded/growing_checker.py": [
        ("0) * risk", "0) * risk * 0"),
        ("total += 3 * risk", "total += 0 * risk"),
    ],
    "game/checkers/explicit.py": [
        ("return value - error, value + error", "return value, value + error"),
        ("return value - error, value + error", "return value - error, value"),
        ("falls |= sign * amount < 0", "falls |= False"),
    ],
    "dice/packing.py": [("width - 1", "width - 3")],
    "dice/polynomials.py": [
        ("height(p) + height(q) + 2", "height(p) + 2"),
        ("(n + 1) * j - k", "n * j - k"),
    ],
    "dice/finite/sums.py": [
        ("total.bit_length()  #", "total.bit_length() // 2 + 1  #"),
        ("(far - k)", "(far - k + 1)"),
        ("outcome - margin", "outcome"),
    ],
    "dice/finite/pools.py": [
        ("comb(n - a - 1, dropped)", "comb(n - a, dropped)"),
        ("(k - a) * place", "(k - a - 1) * place"),
    ],
    "dice/endless/expansion.py": [
        ("lead ** (power + end // gap)", "lead ** (power + end // gap // 2)"),
        ("initial=before * lift", "initial=before"),
    ],
    "dice/endless/recurrences.py": [
        ("b[j - 1] + j * a[j]", "b[j - 1]"),
        ("poly.power(difference, power)", "difference"),
    ],
    "dice/endless/poles.py": [("m + n - 1", "min(m, n)")],
    "dice/endless/pools.py": [("k * max(regular, 1) + 1", "max(regular, 1) // 2")],
    "series/product.py": [
        ("return (top << bits) // bottom", "return -(-(top << bits) // bottom)"),
        ("return power >> guard", "return -(-power >> guard)"),
        ("x * top // bottom", "-(-x * top // bottom)"),
        ("x * factor >> bits", "-(-x * factor >> bits)"),
        (".bit_length() + 1\n\n    def decay", ".bit_length()\n\n    def decay"),
    ],
    "series/cauchy.py": [
        ("8 * n * n", "4 * n * n"),
        ("// total + 1", "// total"),
        (
            "t_div(term * above, (one - y) * (one - x))",
            "-(-term * above // ((one - y) * (one - x)))",
        ),
    ],
    "series/euler.py": [
        ("total - term, total", "total - term // 2, total"),
        ("total, total + term", "total, total + term // 2"),
        ("(n + 1) * short", "(n + 1) * short // 2"),
    ],
    "series/splitting.py": [
        ("mpz(1), mpz(1), 1", "mpz(2), mpz(1), 2"),
        ("// below + 2", "// below // 2 + 2"),
        ("// below + 2", "// below + 1"),
    ],
    "series/pentagonal.py": [
        ("shifted(head, 1)", "shifted(head, 0)"),
        ("6 * len(blocks)", "3 * len(blocks)"),
    ],
    "series/logarithm.py": [
        ("short + tail,", "short + tail // 2,"),
        ("terms * short +", "terms * short // 2 +"),
        ("t_div(x << work, n * (one - y))", "-((-x << work) // (n * (one - y)))"),
    ],
    "series/modular.py": [
        ("total - pair, total", "total - pair // 2, total"),
        ("total, total + pair", "total, total + pair // 2"),
        ("(2 * n + 1) // 2", "(2 * n + 1) // 4"),
    ],
    "series/maclaurin.py": [
        ("up_to(term)", "up_to(term / 2)"),
        ("-(-highs[-1] * high >> bits)", "highs[-1] * high >> bits"),
        ("lows[-1] * low >> bits", "-(-lows[-1] * low >> bits)"),
    ],
    "series/factors.py": [
        ("6 * count * count", "3 * count * count"),
        ("short = 4 * count", "short = 2 * count"),
        ("mantissa >>= excess", "mantissa = -(-mantissa >> excess)"),
    ],
    "series/mean.py": [
        ("up_to(reached * a", "up_to(reached / 2 * a"),
        ("up_to(term", "up_to(term / 2"),
    ],
    "verify.py": [
        ("outward = up if upward else down", "outward = down if upward else up"),
        ("rounded = up if failing_high else down", "rounded = down if failing_high else up"),
        ("up.divide(x, down.subtract(ONE, ratio))", "up.divide(x, 2 * down.subtract(ONE, ratio))"),
    ],
}


TESTS = {
    "bignum": ["tests/test_bignum.py"],
    "real": ["tests/real"],
    "series": ["tests/series/test_bounds.py"],
    "dice": [
        "tests/dice/test_endless_forms.py",
        "tests/dice/test_exploding.py",
        "tests/dice/test_finite.py",
        "tests/dice/test_packing.py",
    ],
    **dict.fromkeys(
        ["polytopes", "game/unbounded/domination.py"], ("tests/uniform/test_bounds.py",)
    ),
    "chains/mdp/two_players.py": ["tests/game/test_opponents.py"],
    "chains/parametric.py": ["tests/symbolic/test_game_formulas.py"],
    "chains/mdp": ["tests/game/test_strategies.py", "tests/game/test_choices.py"],
    "chains": ["tests/chains", "tests/game/test_walks.py", "tests/game/test_growing_pools.py"],
    **dict.fromkeys(
        [
            *(f"game/runtime/{x}.py" for x in ("draws/deck", "support", "alike")),
            *["game/analysis", "game/reductions", "game/frontend"],
        ],
        ("tests/game/test_guards.py",),
    ),
    **dict.fromkeys(
        ["game/builder/space.py", "game/runtime/heap/identity.py"], ("tests/game/test_meaning.py",)
    ),
    "game": [
        f"tests/game/test_{x}.py"
        for x in ("quantiles", "growing_pools", "walks", "endless", "reference")
    ],
    "verify.py": ["tests/test_verify.py"],
}


def suite_of(name):
    return next(part for part in TESTS if name.startswith(part))


def outcome(folder, name):
    """Only a test that fails has noticed. One that never ends has shown nothing."""
    # Hypothesis would take minutes to shrink a failure.
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "--hypothesis-profile=mutants"]
    try:
        done = subprocess.run(
            [*command, *TESTS[suite_of(name)]], cwd=folder, capture_output=True, timeout=180
        )
    except subprocess.TimeoutExpired:
        return "timed out"
    return {0: "survived", 1: "noticed"}.get(done.returncode, "broke the run")


def main():
    survivors, passing = 0, set()
    with tempfile.TemporaryDirectory() as folder:
        for part in ("exactdelina", "examples", "tests"):
            shutil.copytree(ROOT / part, Path(folder, part), ignore=lambda *_: ["__pycache__"])
        shutil.copy(ROOT / "pyproject.toml", folder)
        for name in sys.argv[1:] or MUTANTS:
            path = Path(folder, "exactdelina", name)
            source = path.read_text()
            # Tests that fail by themselves would seem to notice every mutant.
            if (part := suite_of(name)) not in passing:
                assert outcome(folder, name) == "survived", f"the tests of {name} do not pass"
                passing.add(part)
            for old, new in MUTANTS[name]:
                assert old in source, (name, old)
                path.write_text(source.replace(old, new, 1))
                if (result := outcome(folder, name)) != "noticed":
                    survivors += 1
                    print(f"{result}: {name}: {old!r} -> {new!r}", flush=True)
            path.write_text(source)
    print(f"{survivors} not noticed")
    return bool(survivors)


if __name__ == "__main__":
    sys.exit(main())
