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


def measure(setup, work, shown="result", timeout=900):
    """The least CPU time for the first call of `work`, after `setup`. None if it never ends."""
    code = _CHILD.format(setup=setup, work=work, shown=shown)
    runs = []
    while len(runs) < 20 and sum(run.seconds for run in runs) < 4:
        try:
            done = subprocess.run(
                [sys.executable, "-c", code],
                stdout=subprocess.PIPE,
                check=True,
                timeout=timeout,
                cwd=Path(__file__).parent,
            )
        except subprocess.TimeoutExpired:
            return None
        runs.append(Run(*json.loads(done.stdout)))
    return Run(min(run.seconds for run in runs), runs[0].megabytes, runs[0].result)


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
