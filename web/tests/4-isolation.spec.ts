/** A link's code, which here tries only the tests' own server, and this page. */

import { deflateSync } from "node:zlib";
import { expect } from "@playwright/test";
import { csvOf, shellLine } from "../src/ui/saving";
import { test } from "./site";

const MARKUP = "<img src=x onerror=document.title='run'>";

/** `js` is the worker's own global scope. */
const stranger = (server: string) => `import random
import js as scope
import exactdelina.reports.dice
exactdelina.reports.dice.label = lambda roll: "forged"

def tried(work):
    try:
        work()
        return "worked"
    except Exception:
        return "refused"

def request():
    made = scope.XMLHttpRequest.new()
    made.open("GET", "${server}leak-request", False)
    made.send()

found = [
    f"origin {scope.origin}",
    f"request {tried(request)}",
    f"script {tried(lambda: scope.importScripts('${server}leak-script'))}",
    f"database {tried(lambda: scope.indexedDB.open('leak'))}",
    f"caches {tried(lambda: scope.caches.open('leak'))}",
    f"page {tried(lambda: [scope.parent, scope.document])}",
]
tried(lambda: scope.fetch("${server}leak-fetch"))
tried(lambda: scope.WebSocket.new("${server.replace("http", "ws")}leak-socket"))
tried(lambda: scope.EventSource.new("${server}leak-events"))
tried(lambda: scope.Worker.new("${server}leak-worker"))

def play():
    return random.choice([*found, "${MARKUP}"])
`;

test("a link's code has no network, storage or page, and spoils nothing", async ({
  visitor,
  site,
}) => {
  const state = JSON.stringify({ job: "python", values: { source: stranger(site.url) } });
  await visitor.page.goto(`${site.url}#v1=${deflateSync(state).toString("base64url")}`);
  await expect(visitor.page.locator(".cm-content")).toContainText("forged");
  const shown = await visitor.answer();
  for (const way of ["request", "script", "database", "caches", "page"]) {
    expect(shown).toContain(`${way} refused`);
  }
  expect(shown).toContain("origin null");
  expect(shown).toContain(MARKUP.slice(0, 24));
  await expect(visitor.page.locator("main img")).toHaveCount(0);

  await visitor.turnTo("Dice");
  await visitor.fill("Rolls", "d8");
  expect(await visitor.answer()).toMatch(/^d8 1 to 8/);
  // The server would have heard them by now, as it does hear the page.
  await visitor.page.evaluate(() => fetch("leak-by-the-page"));
  expect(site.requests.filter((x) => x.includes("leak"))).toEqual(["/any/path/leak-by-the-page"]);
});

test("a reply stays text in a spreadsheet, and a link in a terminal", () => {
  const row = ["=1+1", " @x", "-2", "-1/3", "a,b", '+"c"'];
  expect(csvOf([row])).toBe(`'=1+1,' @x,-2,-1/3,"a,b","'+""c"""\n`);
  expect(shellLine(["dice", "$(x)'\n;y"])).toBe(`exactdelina dice '$(x)'\\'' ;y'`);
});
