/** The built site on a server of the tests' own, a visitor to it, and the native command. */

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Browser, test as base, expect, type Page } from "@playwright/test";
import sirv from "sirv";
import { ROOT, WEB } from "../build/sources";

const FOLDER = "/any/path/";
const COMMAND = process.env.EXACTDELINA ?? join(ROOT, ".venv", "bin", "exactdelina");

export interface Site {
  url: string;
  /** The path of each request so far. */
  requests: string[];
  close(): void;
}

export async function served(): Promise<Site> {
  const [files, requests] = [sirv(join(WEB, "dist")), [] as string[]];
  const server = createServer((request, response) => {
    const path = request.url ?? "";
    requests.push(path);
    request.url = path.startsWith(FOLDER) ? path.slice(FOLDER.length - 1) : "/elsewhere";
    files(request, response);
  });
  server.on("upgrade", ({ url }, socket) => {
    requests.push(url ?? "");
    socket.destroy();
  });
  await new Promise<void>((done) => server.listen(0, "127.0.0.1", done));
  const { port } = server.address() as { port: number };
  return { url: `http://127.0.0.1:${port}${FOLDER}`, requests, close: () => server.close() };
}

/** Give what the command prints, in a folder that has those files. */
export function native(words: string[], files: Record<string, string> = {}): string {
  const cwd = mkdtempSync(join(tmpdir(), "exactdelina-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const env = { ...process.env, COLUMNS: "400", PYTHONUTF8: "1" };
  const { stdout, stderr, error } = spawnSync(COMMAND, words, { cwd, env, encoding: "utf8" });
  rmSync(cwd, { recursive: true });
  expect(stdout, `${error ?? stderr}`).toBeTruthy();
  return stdout;
}

export function example(name: string): string {
  return readFileSync(join(ROOT, "examples", `${name}.py`), "utf8");
}

/** Give the words of a report, without its bars and its layout. */
export function wordsOf(text: string): string {
  return text.replace(/[█▌:]/g, "").replace(/\s+/g, " ").trim();
}

export class Visitor {
  constructor(readonly page: Page) {}

  static async arriving(browser: Browser, url: string, options = {}): Promise<Visitor> {
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await (await browser.newContext({ permissions, ...options })).newPage();
    await page.goto(url);
    return new Visitor(page);
  }

  get message() {
    return this.page.locator(".message");
  }

  async turnTo(tab: string): Promise<void> {
    await this.page.getByRole("navigation").getByRole("button", { name: tab }).click();
  }

  async press(name: string | RegExp): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  async fill(label: string, text: string): Promise<void> {
    await this.page.getByLabel(label, { exact: true }).fill(text);
  }

  /** Paste over all of the editor's text, which solves it. */
  async paste(source: string): Promise<void> {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), source);
    await this.page.locator(".cm-content").press("ControlOrMeta+a");
    await this.page.keyboard.press("ControlOrMeta+v");
  }

  /** Wait for the answer, and give its words. */
  async answer(): Promise<string> {
    await expect(this.page.locator(".answer")).toHaveAttribute("aria-busy", "false");
    expect(await this.message.innerText()).toBe("");
    const parts = this.page.locator(".report > :not(.chart, footer, .note)");
    return wordsOf((await parts.allInnerTexts()).join(" "));
  }

  async downloaded(name: string): Promise<string> {
    const coming = this.page.waitForEvent("download");
    await this.press(name);
    return readFileSync(await (await coming).path(), "utf8");
  }

  copied(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

/** Starting an engine is slow, so the tests that can do so share one visitor. */
export const test = base.extend<object, { site: Site; visitor: Visitor }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
    async ({}, use) => {
      const site = await served();
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],
  visitor: [
    async ({ browser, site }, use) => use(await Visitor.arriving(browser, site.url)),
    { scope: "worker" },
  ],
});
