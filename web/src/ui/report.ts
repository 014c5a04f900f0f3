/** The blocks of a report, as text and tables. */

import type { Block } from "../protocol";
import { element } from "./dom";
import { copy } from "./saving";

/** A whole fraction, or a long decimal. One that is cut short with dots is neither. */
const FIGURE = /((?<![\w./])-?(?:\d+\/\d+|\d+\.\d{9,}(?:e[-+]?\d+)?)(?![\w/]|\.[\d.]))/;
const MOST_LINES = 2000;
const MOST_CELLS = 50_000;

/** Give text in which each figure can be copied. Only the first of a table is a stop for Tab. */
function withFigures(text: string, tabIndex = 0): (string | HTMLElement)[] {
  return text.split(FIGURE, 200).map((part, place) => {
    if (place % 2 === 0) return part;
    return element("span", { className: "figure", role: "button", title: "Copy", tabIndex }, part);
  });
}

function table({ title, rows, left, bars }: Block & { kind: "grid" }): HTMLElement {
  const [header = [], ...body] = rows;
  const longest = bars.reduce((a, b) => Math.max(a, b), 0) || 1;
  const className = (column: number) => (left.includes(column) ? "left" : "");
  const fitting = body.slice(0, Math.ceil(MOST_CELLS / header.length));
  const lines = fitting.map((row, place) => {
    const cells = row.map((x, i) =>
      element("td", { className: className(i) }, ...withFigures(x, -1)),
    );
    const bar = element("div");
    bar.style.width = `${(100 * (bars[place] ?? 0)) / longest}%`;
    return element("tr", {}, ...cells, bars.length > 0 && element("td", { className: "bar" }, bar));
  });
  const names = header.map((x, i) => element("th", { className: className(i), scope: "col" }, x));
  const made = element(
    "table",
    { className: bars.length ? "barred" : "" },
    title && element("caption", {}, title.replace(/:$/, "")),
    element("thead", {}, element("tr", {}, ...names, bars.length > 0 && element("td"))),
    element("tbody", {}, ...lines),
  );
  made.querySelector(".figure")?.setAttribute("tabindex", "0");
  const rest = fitting.length < body.length && element("p", {}, "The CSV has the rest.");
  return element("div", { className: "grid" }, made, rest);
}

export function shown(block: Block): HTMLElement {
  if (block.kind === "grid") return table(block);
  const lines = block.lines.slice(0, MOST_LINES).map((x) => element("p", {}, ...withFigures(x)));
  const rest = lines.length < block.lines.length && element("p", {}, "… The JSON has the rest.");
  // Lines that are spaced into columns scroll, where others wrap.
  const isAligned = block.lines.some((x) => /\S {2,}\S/.test(x));
  return element(
    "div",
    { className: `${block.kind}${isAligned ? " aligned" : ""}` },
    ...lines,
    rest,
  );
}

/** Let the figures in there be copied by a click or by Enter, and be reached by the arrow keys. */
export function offerFigures(root: HTMLElement): void {
  const act = (event: Event, key: string) => {
    const figure = event.target as HTMLElement;
    if (!figure.matches(".figure")) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const all = [...root.querySelectorAll<HTMLElement>(".figure")];
    const text = figure.textContent ?? "";
    if (step) all[all.indexOf(figure) + step]?.focus();
    else if (key === "Enter" || key === " ") copy(text, text.includes("/") ? "Fraction" : "Digits");
    else return;
    event.preventDefault();
  };
  root.onclick = (event) => act(event, "Enter");
  root.onkeydown = (event) => act(event, event.key);
}
