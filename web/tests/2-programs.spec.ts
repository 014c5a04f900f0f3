/** Python, beside the native command. Each program costs a new engine, so they are few. */

import { expect } from "@playwright/test";
import { native, test, wordsOf } from "./site";

const DUEL = `import random

def duel(p, lives=2):
    while lives:
        if random.random() < p:
            return True
        lives -= 1
    return 1 // (lives + (p > 0)) == 0
`;
const SCRIPT = `import matplotlib.pyplot as plt
import random
from tqdm import tqdm

totals = [sum(random.randint(1, 6) for _ in range(3)) for _ in tqdm(range(100_000))]
print(sum(totals) / len(totals), sum(x >= 15 for x in totals) / len(totals))
plt.hist(totals)
`;
const GRID = `import random

def steps(x=5, y=8):
    taken = 0
    while 0 < x < 20 and 0 < y < 20:
        taken += 1
        x += random.randint(-1, 1 + (x * y % 3 == 0))
        y += random.randint(-1, 1)
    return taken
`;
const STUCK = `import functools, random

@functools.cache
def depth(n):
    return n and depth(n - 1) + 1

def waiting(turns):
    while turns:
        yield 0

def play(turns=-1, deep=1):
    return random.randint(1, 6) + sum(waiting(turns)) + depth(deep)
`;

test("a function's arguments become inputs, and ranges a chart or a map", async ({ visitor }) => {
  const [{ page }, files] = [visitor, { "game.py": DUEL }];
  await visitor.turnTo("Python");
  await visitor.paste(DUEL);
  await expect(visitor.message).toContainText("missing a required argument: 'p'");
  await expect(page.getByLabel("lives", { exact: true })).toHaveAttribute("placeholder", "2");

  await visitor.fill("p", "0");
  expect(await visitor.answer()).toContain("Raises ZeroDivisionError");
  await expect(page.locator(".cm-line:has(.marked)")).toHaveText(/return 1 \/\//);

  await visitor.fill("p", "0.1..0.5..0.1");
  expect(await visitor.answer()).toBe(
    wordsOf(native(["solve", "game.py", "p=0.1..0.5..0.1"], files)),
  );
  await expect(page.locator(".chart circle")).toHaveCount(5);
  await expect(page.locator(".marked")).toHaveCount(0);

  await visitor.fill("lives", "1..3");
  await visitor.answer();
  await expect(page.locator(".chart rect")).toHaveCount(15);
  const words = ["solve", "game.py", "p=0.1..0.5..0.1", "lives=1..3", "--csv"];
  expect(await visitor.downloaded("CSV")).toBe(native(words, files));
});

test("sympy is loaded for a formula", async ({ visitor, site }) => {
  expect(site.requests.join()).not.toContain("sympy");
  await visitor.fill("lives", "");
  await visitor.page.getByText("More options").click();
  await visitor.fill("A formula in", "p");
  const words = ["formula", "--game", "game.py", "p"];
  expect(await visitor.answer()).toBe(wordsOf(native(words, { "game.py": DUEL })));
});

test("a whole script", async ({ visitor, site }) => {
  expect(site.requests.join()).not.toContain("numpy");
  await visitor.paste(SCRIPT);
  const shown = await visitor.answer();
  expect(shown).toContain("prints 10.5 0.0925925925925925");
  expect(shown).toBe(wordsOf(native(["solve", "game.py"], { "game.py": SCRIPT })));
});

test("NumPy is loaded for a wide chain", async ({ visitor, site }) => {
  await visitor.paste(GRID);
  expect(await visitor.answer()).toBe(wordsOf(native(["solve", "game.py"], { "game.py": GRID })));
  expect(site.requests.join()).toContain("numpy");
});

test("a product that would wrap round in NumPy is refused", async ({ visitor }) => {
  await visitor.paste("import numpy as np\n\ndef f():\n    return np.array([6] * 15).prod()\n");
  await expect(visitor.message).toContainText("line 1: NumPy's integers have 32 bits");
});

test("best play, from the gallery", async ({ visitor }) => {
  await visitor.turnTo("Gallery");
  await visitor.press(/^Keep a die/);
  const shown = await visitor.answer();
  const source = (await visitor.page.locator(".cm-line").allTextContents()).join("\n");
  const words = ["solve", "game.py", "--maximize", "--strategy"];
  expect(shown).toBe(wordsOf(native(words, { "game.py": source })));
  expect(shown).toContain("situations");
});

test("an error is marked on its line", async ({ visitor }) => {
  await visitor.paste("import random\n\ndef play(:\n    return 1\n");
  await expect(visitor.message).toContainText("line 3: this is not valid Python");
  await expect(visitor.page.locator(".cm-line:has(.marked)")).toHaveText("def play(:");
});

test("long work is stopped, by hand or by its limit, and a crash loses nothing", async ({
  visitor,
}) => {
  const { page } = visitor;
  await visitor.paste(STUCK);
  await expect(page.locator(".work")).toContainText("Solving");
  await visitor.press("Stop");
  await expect(visitor.message).toHaveText("Stopped.");

  await page.getByText("More options").click();
  await visitor.fill("Time limit", "1");
  await expect(visitor.message).toContainText("does not fit in");

  await visitor.fill("Time limit", "");
  await visitor.fill("deep", "100000");
  await visitor.fill("turns", "0");
  await expect(visitor.message).toContainText("The engine stopped");
  await visitor.fill("deep", "3");
  expect(await visitor.answer()).toContain("Mean 6.5 (13/2)");
});
