import { command, DIGITS, extra, type Field, flags, type Job, SECONDS, trimmed } from "./job";

const fields: Field[] = [
  {
    name: "threshold",
    label: "Rolls again on",
    kind: "slider",
    range: (values) => [1, Number(values.sides) || 20],
    help: "This or more. The card says 15.",
  },
  {
    name: "guides",
    label: "Pixie Guides at the start",
    kind: "slider",
    range: () => [0, 20],
    help: "Each adds a die, and the highest counts.",
  },
  { ...DIGITS, hint: "50", isExtra: false },
  extra("sides", "Sides", "20"),
  extra("copies", "Copies a roll", "1"),
  { ...SECONDS, hint: "600" },
  { ...extra("stops", "The chance of stopping"), kind: "switch" },
];

export const delina: Job = {
  name: "delina",
  title: "Delina",
  lead: "In Magic, Delina rolls a d20, copies a Pixie Guide, and may roll again. Will she roll forever?",
  fields,
  example: { threshold: "15", guides: "1" },
  question(values) {
    const numbers = [trimmed(values, "threshold"), trimmed(values, "guides")];
    if (!numbers.every(Boolean)) return "Give a threshold, and a number of Guides.";
    return { words: command("forever", numbers, flags(fields, values)), files: {} };
  },
};
