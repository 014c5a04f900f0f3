/** Links and drafts, and how the page behaves with no engine. */

import { deflateSync } from "node:zlib";
import { expect } from "@playwright/test";
import links from "./links.json" with { type: "json" };
import { test, Visitor } from "./site";

const linkOf = (data: unknown) => `#v1=${deflateSync(JSON.stringify(data)).toString("base64url")}`;

/** This visitor's engine never comes, which also keeps these tests quick. */
const offline = test.extend<{ guest: Visitor }>({
  guest: async ({ browser, site }, use) => {
    const guest = await Visitor.arriving(browser, "about:blank");
    await guest.page.context().route(/\.bin$/, () => {});
    await guest.page.goto(site.url);
    await use(guest);
    await guest.page.context().close();
  },
});

offline("the worked examples show while the engine loads", async ({ guest }) => {
  await expect(guest.page.locator("#loading")).toContainText("Loading the engine");
  expect(await guest.answer()).toContain("Mean 12.2446 (15869/1296)");
  await guest.turnTo("Python");
  await expect(guest.page.locator(".cm-content")).toContainText("def rounds_to_win");
  expect(await guest.answer()).toContain("Over in five 0.2270647265625");
  await guest.turnTo("Delina");
  expect(await guest.answer()).toContain("0.14105299128211794439");
});

offline("an engine that cannot be fetched gets a message", async ({ guest }) => {
  await guest.page.route(/\.bin$/, (route) => route.fulfill({ status: 404, body: "" }));
  await guest.page.reload();
  await guest.fill("Rolls", "d7");
  await expect(guest.message).toContainText("could not be loaded");
});

offline("each stored link opens whole, and is shared again", async ({ guest, site }) => {
  const { page } = guest;
  for (const { fragment, shows, source } of links) {
    for (const url of [site.url + fragment, undefined]) {
      await guest.turnTo("Gallery");
      await page.goto(url ?? (await guest.copied()));
      for (const [label, value] of Object.entries(shows)) {
        const field = page.getByLabel(label, { exact: true });
        await (value === true ? expect(field).toBeChecked() : expect(field).toHaveValue(value));
      }
      if (source) await expect(page.locator(".cm-line")).toHaveText(source);
      await page.evaluate(() => navigator.clipboard.writeText(""));
      await guest.press("Share");
      await expect.poll(() => guest.copied()).toContain("#v1=");
    }
  }
});

offline("a link that is broken, too large or too new says so", async ({ guest, site }) => {
  const good = linkOf({ job: "dice", values: { rolls: "d20 + 2d6" } });
  for (const [fragment, words] of [
    [good.slice(0, -5), "is broken"],
    [linkOf({ job: "dice", values: { rolls: "1".repeat(3_000_000) } }), "too large"],
    [linkOf({ job: "python", values: { aim: "plot=x" } }), "is broken"],
    [`#v1=${"A".repeat(100_001)}`, "too large"],
    [linkOf({ job: "python", values: { "arg.--plot": "x" } }), "is broken"],
    [good.replace("v1", "v2"), "newer version"],
    ["#%E0%A4%A", "is broken"],
  ]) {
    await guest.turnTo("Dice");
    await guest.page.goto(site.url + fragment);
    await expect(guest.page.getByRole("alert")).toContainText(words as string);
    await expect(guest.page.getByLabel("Rolls")).toHaveValue("4d6kh3");
  }
});

offline("what was typed survives a reload, a link and an example", async ({ guest, site }) => {
  const [{ page }, editor] = [guest, guest.page.locator(".cm-content")];
  await guest.turnTo("Python");
  await guest.paste("def mine():\n    return 1");
  await page.keyboard.type("# more");
  await page.reload();
  await expect(editor).toContainText("# more");
  await expect(guest.message).toContainText("Press Solve");

  await page.goto(site.url + linkOf({ job: "python", values: { source: "def theirs(): ..." } }));
  await expect(editor).toHaveText("def theirs(): ...");
  await editor.pressSequentially("#");
  await expect(page).toHaveURL(site.url);
  await guest.turnTo("Gallery");
  await guest.press(/^Craps/);
  await guest.turnTo("Gallery");
  await guest.press(/^mine/);
  await expect(editor).toContainText("# more");

  await editor.pressSequentially("# last");
  for (const key of ["ControlOrMeta+a", "Delete"]) await editor.press(key);
  await editor.pressSequentially("def another(): ...");
  expect(await page.evaluate(() => JSON.stringify(localStorage))).toContain("# last");

  const other = await page.context().newPage();
  await other.goto(site.url);
  await expect(other.locator(".cm-content")).toContainText("another");
});

offline("no tab is wider than a phone", async ({ guest }) => {
  await guest.page.setViewportSize({ width: 340, height: 700 });
  for (const tab of ["Python", "Delina", "Check", "Dice", "Gallery"]) {
    await guest.turnTo(tab);
    if (tab !== "Gallery") await guest.answer();
    expect(await guest.page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThan(341);
  }
});
