/** Taking things away from the page: the clipboard, files, and a command for a terminal. */

import { byId, element } from "./dom";

const TOAST_MS = 2200;
const NUMBER = /^[-+]?(\d+\.?\d*(e[-+]?\d+)?|\d+\/\d+|inf)$/i;
let toastTimer = 0;

export function toast(text: string): void {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => byId("toast").replaceChildren(), TOAST_MS);
}

export async function copy(text: string, what: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast(`${what} copied`);
  } catch {
    prompt("The browser would not copy this, so copy it from here.", text);
  }
}

export function download(name: string, type: string, content: string): void {
  const href = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The library keeps a cell from being run as a formula, but a link's code could undo that. */
export function csvOf(rows: string[][]): string {
  const cell = (text: string) => {
    const safe = /^\s*[-+=@]/.test(text) && !NUMBER.test(text) ? `'${text}` : text;
    return /["\r\n,;\t]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  return rows.map((row) => `${row.map(cell).join(",")}\n`).join("");
}

/** Give the command for a POSIX shell. It is made here, and never taken from a reply. */
export function shellLine(words: string[]): string {
  const quoted = (word: string) =>
    /^[\w@%+=:,./-]+$/.test(word)
      ? word
      : `'${word.replace(/\p{Cc}/gu, " ").replaceAll("'", "'\\''")}'`;
  return ["exactdelina", ...words.map(quoted)].join(" ");
}
