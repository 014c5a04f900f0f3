/** The function that is solved, and an input for each of its arguments. */

import { ARGUMENT, type Field, IDENTIFIER, type Values } from "../jobs/job";
import type { Inputs } from "../protocol";
import { element, withCode } from "./dom";

export class Arguments {
  readonly root = element("div", { className: "arguments" });
  private readonly boxes = new Map<string, HTMLLabelElement>();
  private readonly menu = element("select");
  private readonly chooser: HTMLElement;
  private readonly help: HTMLElement;

  constructor(
    private readonly field: Field,
    private readonly values: Values,
    private readonly set: (name: string, value: string) => void,
  ) {
    this.menu.ariaLabel = field.label;
    this.menu.onchange = () => set(field.name, this.menu.value);
    this.chooser = element(
      "label",
      { className: "field" },
      element("span", {}, field.label),
      this.menu,
    );
    this.help = element("p", { className: "help" }, ...withCode(field.help ?? ""));
    this.root.append(this.chooser, this.help);
    this.offer({ functions: [], values: [] });
  }

  /** An argument that has a value keeps its input, so that all that is asked can be seen. */
  offer({ functions, values }: Inputs): void {
    const chosen = this.values[this.field.name] ?? "";
    const names = new Set(["", ...functions.filter((x) => IDENTIFIER.test(x)), chosen]);
    this.menu.replaceChildren(...[...names].map((x) => new Option(x || "The whole script", x)));
    this.menu.value = chosen;
    this.chooser.hidden = names.size < 3 && !chosen;

    const hints = new Map(
      values.filter((x) => IDENTIFIER.test(x.name)).map((x) => [x.name, x.now]),
    );
    for (const [key, value] of Object.entries(this.values)) {
      const name = key.slice(ARGUMENT.length);
      if (key.startsWith(ARGUMENT) && value && !hints.has(name)) hints.set(name, "");
    }
    for (const [name, box] of this.boxes) box.hidden = !hints.has(name);
    for (const [name, hint] of hints) {
      const input = this.box(name).lastChild as HTMLInputElement;
      input.placeholder = hint || "needs a value";
    }
    this.help.hidden = !hints.size;
  }

  private box(name: string): HTMLLabelElement {
    let box = this.boxes.get(name);
    if (!box) {
      const value = this.values[ARGUMENT + name] ?? "";
      const input = element("input", { value, spellcheck: false, autocapitalize: "off" });
      input.oninput = () => this.set(ARGUMENT + name, input.value);
      box = element("label", { className: "field" }, element("code", {}, name), input);
      this.boxes.set(name, box);
      this.help.before(box);
    }
    return box;
  }
}
