"""The web page: its size, a key's answer, and the gallery beside native Python.

It needs the built page and Chromium: `npm ci && npm run build` in `web`.
"""

import json
import re
import statistics
import subprocess
import sys
from pathlib import Path

from harness import duration, header, row, times

WEB = Path(__file__).parents[1] / "web"
# The same questions as the page asks, after the same imports, and on the wall clock as there.
NATIVE = """
import json, sys, time, exactdelina.cli.solve
from exactdelina.page.answers import answer
questions, start = json.load(sys.stdin), time.perf_counter()
for question in questions:
    answer(json.dumps(question))
seconds = time.perf_counter() - start
print(json.dumps([seconds, json.loads(answer(json.dumps(question | {"form": "json"})))["text"]]))
"""


def output(command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options)
    return json.loads(done.stdout)


def without_folders(text):
    return re.sub(r'"file": ".*?"', "", text)


found = output(["npx", "tsx", "tests/measure.ts"], cwd=WEB)
header("From a server on this machine", "Gzipped", "Target", "Time")
row("First paint", f"{found['firstPaint'] / 1e3:.0f} KB", "400 KB", duration(found["paint"] / 1e3))
row("First roll", f"{found['firstRoll'] / 1e6:.2f} MB", "9 MB", duration(found["roll"] / 1e3))
header("From a key to its frame", "Median", "Slowest", "Target")
keys = [ms / 1e3 for ms in found["keys"]]
row("`4d6kh3`", duration(statistics.median(keys)), duration(max(keys)), "100 ms")

header("Gallery", "In the page", "Native", "Ratio")
for game in sorted(found["games"], key=lambda x: x["ms"]):
    seconds, text = output([sys.executable, "-c", NATIVE], input=json.dumps(game["questions"]))
    assert without_folders(text) == without_folders(game["json"]), f"{game['title']} differs"
    row(
        game["title"],
        duration(game["ms"] / 1e3),
        duration(seconds),
        times(game["ms"] / 1e3 / seconds),
    )
