/** The gallery: some rolls, and each game in `examples`, with the command that it opens with. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ARGUMENT, type Values } from "../src/jobs/job";
import { asState, type Example } from "../src/jobs/jobs";
import { ROOT } from "./sources";

const ROLLS: [string, string, Values][] = [
  ["Ability scores", "Drop the lowest of four, or just roll three?", { rolls: "4d6kh3\n3d6" }],
  [
    "Advantage of disadvantage",
    "Or the other way round? It depends on the target.",
    { rolls: "d20\nadv(dis(d20))\ndis(adv(d20))", question: "at_least" },
  ],
  ["Greatsword or greataxe", "Which hits harder?", { rolls: "greatsword = 2d6\ngreataxe = d12" }],
  ["Exploding dice", "Savage Worlds' trait and wild die, never cut.", { rolls: "{d8!!, d6!!}kh1" }],
  [
    "A pool of successes",
    "How many dice for how many successes?",
    { rolls: "{n}d10cs>=8", for: "n=1..12", question: "at_least", targets: "1..5" },
  ],
];

function game(title: string, file: string): Example {
  const source = readFileSync(join(ROOT, "examples", file), "utf8").replaceAll("\r\n", "\n");
  const [line = "", command = ""] = source.match(/\n\n +exactdelina solve \S+(.*)\n/) ?? [];
  const values: Values = {
    source: source.replace(line, "\n").replace(/\n.*`exactdelina .*\n/, ""),
  };
  for (const [, name, value, flag = "", given = ""] of command.matchAll(
    /(\w+)=(\S+)|--([a-z-]+)(?: (?!--)(\S+))?/g,
  )) {
    if (name && value) values[ARGUMENT + name] = value;
    else if (/^m..imize$/.test(flag)) values.aim = flag;
    else if (flag !== "strategy") values[flag] = given;
  }
  const about = source.match(/^"""(?:.*?\. )?(.*)/)?.[1] ?? "";
  return { job: "python", values, title, about };
}

export function gallery(): Example[] {
  const listed = readFileSync(join(ROOT, "docs", "gallery.md"), "utf8");
  const games = [...listed.matchAll(/^\| \[(.+?)\]\(\.\.\/examples\/(\w+\.py)\)/gm)];
  const examples = [
    ...ROLLS.map(([title, about, values]) => ({ job: "dice", values, title, about })),
    ...games.map(([, title = "", file = ""]) => game(title, file)),
  ];
  for (const example of examples.filter((x) => !asState(x))) {
    throw new Error(`The form cannot show the command of "${example.title}".`);
  }
  return examples;
}
