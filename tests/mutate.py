"""Halve each bound and flip each rounding in turn, and list those that no test notices.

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
    "real/interval.py": [
        ('exponent, bits, "f")', 'exponent, bits, "c")'),
        ('exponent, bits, "c")', 'exponent, bits, "f")'),
        ('int(low[1]), bits, "f")', 'int(low[1]), bits, "c")'),
        ('int(high[1]), bits, "c")', 'int(high[1]), bits, "f")'),
        ("whole + bool(rest)", "whole"),
        ("-floor_shift(-high,", "floor_shift(high,"),
        ("floor_shift(low,", "-floor_shift(-low,"),
    ],
    "real/functions.py": [
        ("RoundDown", "RoundUp"),
        ("low + bool(low)", "low"),
        ("2 * (ceiling - floor)", "(ceiling - floor)"),
        ("(1 << bits) + 1, -bits", "1 << bits, -bits"),
        ("low) + spread", "low) + spread / 2"),
        ("-bits, bits) + tail", "-bits, bits) + tail / 2"),
        ("(n - 1) * (slack + 1)", "(n - 1) * (slack + 1) // 2"),
    ],
    "real/rounding.py": [
        ('mode == "up" and', 'mode == "down" and'),
        ("rest == 2 and whole & 1", "rest == 2"),
        ("| bool(rest), places - 1", ", places - 1"),
        ("- 1) | 1", "- 0) | 1"),
        ('"up" if away else "down"', '"down" if away else "up"'),
    ],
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


def noticed(folder, name):
    tests = {"real": "tests/real", "series": "tests/series/test_bounds.py"}
    target = tests.get(name.partition("/")[0], "tests/test_verify.py")
    command = [sys.executable, "-B", "-m", "pytest", "-xq", target]
    try:
        return subprocess.run(command, cwd=folder, capture_output=True, timeout=30).returncode == 1
    except subprocess.TimeoutExpired:
        return True


def main():
    survivors = 0
    with tempfile.TemporaryDirectory() as folder:
        for part in ("exactdelina", "tests"):
            shutil.copytree(ROOT / part, Path(folder, part), ignore=lambda *_: ["__pycache__"])
        shutil.copy(ROOT / "pyproject.toml", folder)
        for name in sys.argv[1:] or MUTANTS:
            path = Path(folder, "exactdelina", name)
            source = path.read_text()
            # Tests that fail or time out by themselves would seem to notice every mutant.
            assert not noticed(folder, name), f"the tests of {name} do not pass unmutated"
            for old, new in MUTANTS[name]:
                assert old in source, (name, old)
                path.write_text(source.replace(old, new, 1))
                if not noticed(folder, name):
                    survivors += 1
                    print(f"survived: {name}: {old!r} -> {new!r}", flush=True)
            path.write_text(source)
    print(f"{survivors} survived")
    return bool(survivors)


if __name__ == "__main__":
    sys.exit(main())
