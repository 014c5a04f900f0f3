/** Making elements. Text goes in only as text nodes, so nothing here can become markup. */

type Child = Node | string | false | null | undefined;
type Tags = HTMLElementTagNameMap;

export function element<K extends keyof Tags>(
  tag: K,
  properties: Partial<Omit<Tags[K], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): Tags[K] {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) made.append(child);
  return made;
}

export function button(label: string, onclick: () => unknown, className = ""): HTMLButtonElement {
  return element("button", { type: "button", className, onclick }, label);
}

export function byId(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

/** Give our own sentence, with what is in backticks as code. */
export function withCode(text: string): Child[] {
  return text.split("`").map((part, place) => (place % 2 ? element("code", {}, part) : part));
}
