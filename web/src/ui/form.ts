/** A job's form. */

import type { Field, Job, Values } from "../jobs/job";
import { PROGRAM } from "../protocol";
import { Arguments } from "./arguments";
import { button, element, withCode } from "./dom";
import { Editor } from "./editor";

export interface FormEvents {
  /** One of the values has been changed. */
  edited(name: string): void;
  /** A whole new program has been pasted over the old one. */
  pasted(source: string): void;
  run(): void;
}

const PLAIN = { spellcheck: false, autocapitalize: "off", autocomplete: "off" } as const;

export class Form {
  readonly root: HTMLElement;
  editor?: Editor;
  arguments?: Arguments;
  private readonly refreshers: (() => void)[] = [];

  /** It writes each edit into `values`. */
  constructor(
    job: Job,
    private readonly values: Values,
    private readonly events: FormEvents,
  ) {
    const extras = job.fields.filter((field) => field.isExtra);
    const more = element(
      "details",
      { open: extras.some((field) => values[field.name]) },
      element("summary", {}, "More options"),
      element("div", { className: "extras" }, ...extras.map((field) => this.made(field))),
    );
    const main = job.fields.filter((field) => !field.isExtra).map((field) => this.made(field));
    this.root = element("div", { className: "form" }, element("h1", {}, job.lead), ...main, more);
    this.root.onkeydown = (event) => {
      const isInput = event.target instanceof HTMLInputElement;
      const isChord = (event.ctrlKey || event.metaKey) && !event.defaultPrevented;
      if (event.key === "Enter" && (isInput || isChord)) events.run();
    };
    this.refresh();
  }

  private refresh(): void {
    for (const refresher of this.refreshers) refresher();
  }

  private set(name: string, value: string): void {
    this.values[name] = value;
    this.refresh();
    this.events.edited(name);
  }

  private made(field: Field): HTMLElement {
    const made = this.control(field);
    if (field.help && field.kind !== "arguments") {
      made.append(element("p", { className: "help" }, ...withCode(field.help)));
    }
    this.refreshers.push(() => {
      made.hidden = field.when?.(this.values) === false;
    });
    return made;
  }

  private control(field: Field): HTMLElement {
    switch (field.kind) {
      case "code":
        return this.code(field);
      case "arguments":
        this.arguments = new Arguments(field, this.values, (name, value) => this.set(name, value));
        return this.arguments.root;
      case "buttons":
        return this.buttons(field);
      case "slider":
        return this.slider(field);
      case "switch": {
        const input = element("input", { type: "checkbox", checked: !!this.values[field.name] });
        input.oninput = () => this.set(field.name, input.checked ? "on" : "");
        return element("label", { className: "switch" }, input, field.label);
      }
      default:
        return labelled(field, this.input(field));
    }
  }

  private input({ name, kind, hint = "", rows, options = [] }: Field) {
    const input =
      kind === "choice"
        ? element("select", {}, ...options.map(([value, label]) => new Option(label, value)))
        : kind === "lines"
          ? element("textarea", { ...PLAIN, rows, placeholder: hint, wrap: "off" })
          : element("input", { ...PLAIN, placeholder: hint });
    input.id = `field-${name}`;
    input.value = this.values[name] ?? "";
    input.oninput = () => this.set(name, input.value);
    return input;
  }

  private slider(field: Field): HTMLElement {
    const number = Object.assign(this.input(field), { inputMode: "numeric" });
    const slider = element("input", { type: "range", tabIndex: -1, ariaHidden: "true" });
    slider.oninput = () => {
      number.value = slider.value;
      this.set(field.name, slider.value);
    };
    this.refreshers.push(() => {
      const [min, max] = field.range?.(this.values) ?? [];
      Object.assign(slider, { min, max, value: number.value });
    });
    return labelled(field, element("div", { className: "slider" }, number, slider));
  }

  private buttons({ name, label, options = [] }: Field): HTMLElement {
    const choices = options.map(([value, text]) => {
      const checked = value === (this.values[name] ?? "");
      const oninput = () => this.set(name, value);
      return element(
        "label",
        {},
        element("input", { type: "radio", name, checked, oninput }),
        text,
      );
    });
    const row = element("div", { className: "buttons" }, ...choices);
    return element("fieldset", { className: "field" }, element("legend", {}, label), row);
  }

  private code({ name }: Field): HTMLElement {
    const { run, pasted } = this.events;
    const holder = element("div");
    this.editor = new Editor(holder, this.values[name] ?? "", {
      changed: (text, isNew) => (isNew ? pasted(text) : this.set(name, text)),
      run,
    });
    const keys = element("kbd", {}, /Mac/.test(navigator.platform) ? "⌘ Enter" : "Ctrl Enter");
    const bar = element(
      "div",
      {},
      element("code", {}, PROGRAM),
      keys,
      button("Solve", run, "main"),
    );
    return element("div", { className: "editor" }, bar, holder);
  }
}

function labelled({ name, label, flag, isExtra }: Field, control: HTMLElement): HTMLElement {
  const text = element("label", { htmlFor: `field-${name}` }, label);
  const heading = element("span", {}, text, isExtra && flag && element("code", {}, flag));
  return element("div", { className: "field" }, heading, control);
}
