import {
  command,
  DEPTH,
  DIGITS,
  EXACT,
  type Field,
  flags,
  type Job,
  SECONDS,
  trimmed,
  type Values,
} from "./job";

const TARGET_FLAGS: Values = { "": "--chance-of", at_least: "--at-least", at_most: "--at-most" };
const isTable = (values: Values) => /\{(?![dD][\dfF])[A-Za-z_]\w*\}/.test(values.rolls ?? "");

const fields: Field[] = [
  {
    name: "rolls",
    label: "Rolls",
    kind: "lines",
    rows: 3,
    hint: "3d6 + 2",
    help: "One to a line, to compare them. Try `adv(d20) + 5`, `d6!`, `8d10cs>=7`, `axe = d12` or `{n}d6`.",
  },
  {
    name: "for",
    label: "Values for each {name}",
    kind: "text",
    hint: "n=1..10",
    when: isTable,
  },
  {
    name: "question",
    label: "The chance of",
    kind: "buttons",
    options: [
      ["", "Exactly"],
      ["at_least", "At least"],
      ["at_most", "At most"],
    ],
  },
  {
    name: "targets",
    label: "These outcomes",
    kind: "text",
    hint: "1..5, or none for the mean",
    when: isTable,
  },
  EXACT,
  DIGITS,
  DEPTH,
  SECONDS,
];

export const dice: Job = {
  name: "dice",
  title: "Dice",
  lead: "Type a roll, and see its exact chances.",
  fields,
  example: { rolls: "4d6kh3" },
  question(values) {
    const rolls = (values.rolls ?? "").split("\n").flatMap((x) => x.trim() || []);
    if (!rolls.length) return "Type a roll, such as 3d6 + 2.";
    const options = flags(fields, values);
    if (isTable(values)) {
      const ranges = trimmed(values, "for").split(/[\s,;]+(?=\w+\s*=)/);
      options.push(...ranges.filter(Boolean).map((x) => `--for=${x.replace(/\s*=\s*/, "=")}`));
      const targets = trimmed(values, "targets");
      if (targets) options.push(`${TARGET_FLAGS[values.question ?? ""]}=${targets}`);
    }
    const words = command(rolls.length > 1 ? "compare" : "dice", rolls, options);
    return { words, files: {}, question: values.question || "probability" };
  },
};
