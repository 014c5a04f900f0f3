/** The browser's side of `benchmarks/page.py`. It prints its measurements as JSON. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { gallery } from "../build/gallery";
import { WEB } from "../build/sources";
import config from "../playwright.config";
import { inputsQuestion } from "../src/jobs/jobs";
import { python } from "../src/jobs/python";
import type { Question } from "../src/protocol";
import { served, Visitor } from "./site";

const KEYS = 30;
const SPARE_MS = 3500; // for the next engine to start

/** Give the milliseconds from an act to the frame that shows its answer. */
const timed = (act: string) =>
  visitor.page.evaluate<number>(`new Promise((done) => {
    const start = performance.now();
    ${act};
    const panel = document.querySelector(".answer");
    new MutationObserver(() => {
      if (panel.ariaBusy === "false") requestAnimationFrame(() => done(performance.now() - start));
    }).observe(panel, { attributes: true });
  })`);

function gzipped(paths: string[]): number {
  const names = new Set(paths.map((path) => path.split("/").at(-1) || "index.html"));
  const sizes = [...names].map((name) => gzipSync(readFileSync(join(WEB, "dist", name))).length);
  return sizes.reduce((a, b) => a + b);
}

const [site, browser] = [await served(), await chromium.launch(config.use?.launchOptions)];
const start = performance.now();
const visitor = await Visitor.arriving(browser, site.url);
await visitor.answer();
const paint = performance.now() - start;
const firstPaint = gzipped(site.requests.filter((x) => !/\.bin$|sandbox/.test(x)));
await visitor.fill("Rolls", "d6");
await visitor.answer();
const [roll, firstRoll] = [performance.now() - start, gzipped(site.requests)];

// With an option, this is not the worked example, whose answer the page has in advance.
await visitor.page.getByText("More options").click();
await visitor.fill("Time limit", "600");
await visitor.answer();
const keys: number[] = [];
for (let n = 0; n < KEYS; n++) {
  keys.push(
    await timed(`const field = document.getElementById("field-rolls");
      field.value = "4d6kh3";
      field.dispatchEvent(new Event("input"))`),
  );
}

const games = [];
const examples = gallery().filter((x) => x.job === "python" && !x.values.seconds);
for (const [place, { title, values }] of [...examples.slice(-1), ...examples].entries()) {
  await visitor.turnTo("Gallery");
  await visitor.page.waitForTimeout(SPARE_MS);
  const ms = await timed(`[...document.querySelectorAll(".card strong")]
    .find((x) => x.textContent === ${JSON.stringify(title)}).click()`);
  await visitor.answer();
  const view = { ...(python.question(values) as Question), form: "view" };
  const [questions, json] = [
    [inputsQuestion(python, values), view],
    await visitor.downloaded("JSON"),
  ];
  if (place) games.push({ title, ms, questions, json }); // the first only warms the page
}
console.log(JSON.stringify({ paint, firstPaint, roll, firstRoll, keys, games }));
await browser.close();
site.close();
