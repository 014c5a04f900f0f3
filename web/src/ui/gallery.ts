/** The gallery of examples, and the visitor's own drafts. */

import { allDrafts, type Draft, forget } from "../drafts";
import { type Example, jobNamed, type State } from "../jobs/jobs";
import { button, element } from "./dom";

type Open = (state: State) => void;

function card(title: string, about: string, onclick: () => void): HTMLElement {
  const parts = [element("strong", {}, title), element("span", {}, about)];
  return element(
    "li",
    {},
    element("button", { type: "button", className: "card", onclick }, ...parts),
  );
}

function nameOf({ job, values }: Draft): string {
  const { rolls, source, data, threshold, guides } = values;
  const defined = source?.match(/^(?:def|class) (\w+)/gm)?.map((x) => x.split(" ")[1]);
  const text =
    job === "delina"
      ? `${threshold ?? ""} or more, ${guides ?? ""} Guides`
      : (rolls ?? data ?? defined?.join("\n") ?? source);
  return text?.slice(0, 80).trim().replaceAll("\n", ", ") || "Empty";
}

function draftCard(draft: Draft, open: Open): HTMLElement {
  const when = new Date(draft.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const made = card(nameOf(draft), `${jobNamed(draft.job)?.title} · ${when}`, () => open(draft));
  const remove = () => {
    if (!confirm(`Delete the draft "${nameOf(draft)}"?`)) return;
    forget(draft);
    made.remove();
  };
  made.append(
    Object.assign(button("×", remove, "remove"), { ariaLabel: `Delete ${nameOf(draft)}` }),
  );
  return made;
}

export function gallery(examples: Example[], open: Open): HTMLElement {
  const of = (job: string) =>
    examples.filter((x) => x.job === job).map((x) => card(x.title, x.about, () => open(x)));
  const groups: [string, HTMLElement[]][] = [
    ["Rolls", of("dice")],
    ["Games in Python", of("python")],
    ["Your drafts, kept in this browser", allDrafts().map((draft) => draftCard(draft, open))],
  ];
  const sections = groups
    .filter(([, cards]) => cards.length)
    .flatMap(([title, cards]) => [element("h2", {}, title), element("ul", {}, ...cards)]);
  return element(
    "div",
    { className: "gallery" },
    element("h1", {}, "Start from an example."),
    ...sections,
  );
}
