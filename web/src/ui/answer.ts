/** The panel that shows an answer, the work towards one, or why there is none. */

import type { Chart, Reply } from "../protocol";
import { drawn } from "./chart";
import { button, element } from "./dom";
import { offerFigures, shown } from "./report";
import { copy, download, shellLine } from "./saving";

const QUIET_MS = 400; // work that ends sooner shows no progress
const FILE_WIDTH = 800;
const dark = matchMedia("(prefers-color-scheme: dark)");

export interface AnswerEvents {
  stop(): void;
  save(form: "csv" | "json"): void;
}

export class Answer {
  readonly root: HTMLElement;
  private readonly message = element("div", { className: "message", role: "status" });
  private readonly body = element("div", { className: "report" });
  private readonly figure = element("div", { className: "chart" });
  private readonly step = element("span");
  private readonly meter = element("progress", { ariaLabel: "Progress" });
  private readonly work: HTMLElement;
  private chart: Chart | null = null;
  private drawnFor = "";
  private timer = 0;

  constructor(private readonly events: AnswerEvents) {
    const stop = button("Stop", events.stop);
    this.work = element("div", { className: "work", hidden: true }, this.step, this.meter, stop);
    this.root = element(
      "section",
      { className: "answer", ariaLabel: "Answer" },
      this.work,
      this.message,
      this.body,
    );
    offerFigures(this.body);
    new ResizeObserver(() => this.draw()).observe(this.root);
    dark.onchange = () => this.draw();
  }

  clear(): void {
    this.say("");
    this.body.replaceChildren();
  }

  /** Show that work has begun. If it is for a new question, the answer in view is out of date. */
  begin(isNew: boolean): void {
    clearTimeout(this.timer);
    this.root.ariaBusy = "true";
    this.body.inert ||= isNew;
    this.progress("Working", null);
    this.timer = window.setTimeout(() => {
      this.work.hidden = false;
      this.message.replaceChildren();
    }, QUIET_MS);
  }

  progress(step: string, share: number | null): void {
    this.step.textContent = `${step.slice(0, 40)}…`;
    if (share === null) this.meter.removeAttribute("value");
    else this.meter.value = share;
  }

  end(): void {
    clearTimeout(this.timer);
    this.root.ariaBusy = "false";
    this.work.hidden = true;
  }

  /** Show words in the place of an answer. Any earlier one stays, faded and out of reach. */
  say(text: string, isError = false): void {
    this.end();
    const [first = "", ...rest] = text.slice(0, 10_000).split("\n");
    const parts = [
      element("p", {}, first),
      ...(rest.length ? [element("pre", {}, rest.join("\n"))] : []),
    ];
    this.message.replaceChildren(...(text ? parts : []));
    this.message.classList.toggle("error", isError);
    this.body.inert = true;
  }

  /** `isCheck` if a status of 0 says that something has passed. */
  show(view: Reply<"view">, words: string[], isCheck: boolean): void {
    this.say("");
    const parts = view.blocks.slice(0, 200).map(shown);
    const firstTable = view.blocks.findIndex((block) => block.kind === "grid");
    if (view.chart) parts.splice(firstTable < 0 ? parts.length : firstTable, 0, this.figure);
    const notes = view.notes.slice(0, 20).map((x) => element("p", { className: "note" }, x));
    this.body.replaceChildren(...notes, ...parts, this.footer(view, words));
    parts[0]?.classList.add("lead");
    this.body.dataset.verdict = view.status === 1 ? "fail" : isCheck && !view.status ? "pass" : "";
    this.body.inert = false;
    [this.chart, this.drawnFor] = [view.chart, ""];
    this.draw();
  }

  private footer({ chart, has_rows }: Reply<"view">, words: string[]): HTMLElement {
    const line = shellLine(words);
    const saveChart = (chart: Chart) => {
      const svg = new XMLSerializer().serializeToString(drawn(chart, FILE_WIDTH, false, true));
      download("exactdelina.svg", "image/svg+xml", svg);
    };
    return element(
      "footer",
      {},
      element(
        "div",
        { className: "downloads" },
        element("span", {}, "Download"),
        has_rows && button("CSV", () => this.events.save("csv")),
        button("JSON", () => this.events.save("json")),
        chart && button("Chart", () => saveChart(chart)),
      ),
      Object.assign(
        button(line, () => copy(line, "Command"), "command"),
        { title: "Copy the command" },
      ),
    );
  }

  private draw(): void {
    const width = this.figure.clientWidth;
    const key = `${width} ${dark.matches}`;
    if (!this.chart || !width || key === this.drawnFor) return;
    this.drawnFor = key;
    this.figure.replaceChildren(drawn(this.chart, width, dark.matches));
  }
}
