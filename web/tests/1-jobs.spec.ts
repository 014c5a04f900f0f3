/** Each job that needs no code, beside the native command. */

import { expect } from "@playwright/test";
import { native, test, wordsOf } from "./site";

test("a roll is answered as it is typed, by the core alone", async ({ visitor, site }) => {
  await visitor.turnTo("Dice");
  const before = site.requests.length;
  await visitor.fill("Rolls", "");
  await visitor.page.keyboard.type("3d6!kh2 + 1");
  expect(await visitor.answer()).toBe(wordsOf(native(["dice", "3d6!kh2 + 1"])));
  await expect(visitor.page.locator(".chart rect").first()).toBeVisible();
  expect(site.requests.slice(before).join()).not.toMatch(/numpy|sympy|programs/);
});

test("at least and at most", async ({ visitor }) => {
  await visitor.fill("Rolls", "2d4");
  for (const [label, flag] of [
    ["At least", "--at-least"],
    ["At most", "--at-most"],
  ] as const) {
    await visitor.page.getByLabel(label).check();
    const shown = await visitor.answer();
    const { asked } = JSON.parse(native(["dice", "2d4", flag, "2..8", "--json"]));
    expect(asked).toHaveLength(7);
    for (const { target, chance } of asked) expect(shown).toContain(` ${target} ${chance.exact} `);
  }
});

test("rolls side by side, with the notes on how they were read", async ({ visitor }) => {
  await visitor.page.getByLabel("At least").check();
  await visitor.fill("Rolls", "sword = 2d6\n\n1d12 fire");
  expect(await visitor.answer()).toBe(wordsOf(native(["compare", "sword = 2d6", "1d12 fire"])));
  const { notes } = JSON.parse(native(["dice", "1d12 fire", "--json"]));
  expect(notes).not.toEqual([]);
  expect(await visitor.page.locator(".note").allInnerTexts()).toEqual(notes);
  await expect(visitor.page.locator(".chart")).toContainText("● sword");
});

test("a mistake is pointed at, and the old answer is out of reach", async ({ visitor }) => {
  await visitor.fill("Rolls", "4d6kq3");
  await expect(visitor.message).toContainText("column 5");
  await expect(visitor.page.locator(".report")).toHaveAttribute("inert");
  await visitor.fill("Rolls", "--help");
  await expect(visitor.message).toContainText("  --help");
});

test("a fraction is copied, by keyboard too, and files are saved", async ({ visitor }) => {
  await visitor.page.getByLabel("Exactly").check();
  await visitor.fill("Rolls", "3d6");
  await visitor.answer();
  await visitor.press("35/4");
  expect(await visitor.copied()).toBe("35/4");
  for (const key of ["Tab", "ArrowDown", "ArrowDown", "Enter"]) {
    await visitor.page.keyboard.press(key);
  }
  expect(await visitor.copied()).toBe("1/36");
  expect(await visitor.downloaded("CSV")).toBe(native(["dice", "3d6", "--csv"]));
  expect(await visitor.downloaded("JSON")).toBe(native(["dice", "3d6", "--json"]));
  const chart = await visitor.downloaded("Chart");
  expect(chart).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg".*>3d6</s);
  expect(chart.match(/<rect/g)).toHaveLength(16);
});

test("Delina, to more digits than Python will print", async ({ visitor }) => {
  await visitor.turnTo("Delina");
  await visitor.fill("Rolls again on", "18");
  await visitor.fill("Pixie Guides at the start", "3");
  await visitor.fill("Digits", "5000");
  expect(await visitor.answer()).toBe(wordsOf(native(["forever", "18", "3", "--digits", "5000"])));
});

test("a table and a log are checked", async ({ visitor }) => {
  await visitor.turnTo("Check");
  const table = { "pasted.txt": "Roll\tChance\n1\t25%\n2\t25%\n3\t25%\n4\t26%\n" };
  await visitor.fill("Pasted here", table["pasted.txt"]);
  await visitor.fill("Roll", "d4");
  const words = ["audit", "--dice", "d4", "--table", "pasted.txt", "--printed"];
  expect(await visitor.answer()).toBe(wordsOf(native(words, table)));
  await expect(visitor.page.locator(".report")).toHaveAttribute("data-verdict", "fail");

  const log = { "pasted.txt": "1 2 3 4 4 4 4 4\n".repeat(30) };
  await visitor.page.getByLabel("A log of rolls").check();
  await visitor.fill("Pasted here", log["pasted.txt"]);
  const shown = await visitor.answer();
  expect(shown).toBe(wordsOf(native(["audit", "--dice", "d4", "--samples", "pasted.txt"], log)));
  expect(shown).toMatch(/^FAIL/);
});
