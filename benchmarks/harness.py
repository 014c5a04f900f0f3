"""Run each side of a comparison in fresh processes, and print the ratios as a Markdown table."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

_CHILD = """
import gc, json, resource, sys, time
{setup}
def work():
    return {work}
gc.collect()  # or what the imports left would be charged to the work
start = time.process_time()
result = work()
seconds = time.process_time() - start
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
json.dump([seconds, peak, str({shown})], sys.stdout)
"""


@dataclass
class Run:
    seconds: float
    megabytes: float
    result: str


def race(*sides, timeout=900):
    """Each side's least CPU time for its first call, or None if that never ends.

    A side is (setup, work) or (setup, work, shown). The sides take turns, so that a change in the
    machine's speed falls on them all.
    """
    runs, running = [[] for _ in sides], dict(enumerate(sides))
    for _ in range(20):
        for i, side in list(running.items()):
            if run := _run(timeout, *side):
                runs[i].append(run)
            if not run or sum(run.seconds for run in runs[i]) >= 4:
                del running[i]
    return [fastest(side) for side in runs]


def fastest(runs):
    return min(filter(None, runs), key=lambda run: run.seconds, default=None)


def _run(timeout, setup, work, shown="result"):
    try:
        done = subprocess.run(
            [sys.executable, "-c", _CHILD.format(setup=setup, work=work, shown=shown)],
            stdout=subprocess.PIPE,
            check=True,
            timeout=timeout,
            cwd=Path(__file__).parent,
        )
    except subprocess.TimeoutExpired:
        return None
    return Run(*json.loads(done.stdout))


def duration(seconds):
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def times(ratio):
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.2f}×" if ratio < 2 else f"{ratio:.1f}×"


def against(ratio, target):
    return "" if target is None else f"≥ {target}×" + " **missed**" * (ratio < target)


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main(sections):
    """Run the sections named on the command line, or all of them."""
    named = {section.__name__: section for section in sections}
    for name in sys.argv[1:] or named:
        named[name]()
