import { PROGRAM } from "../protocol";
import {
  DIGITS,
  EXACT,
  extra,
  type Field,
  flags,
  type Job,
  namedValues,
  SECONDS,
  trimmed,
  type Values,
} from "./job";

const SCRIPT = `import random


def rounds_to_win(health=30, armour=14):
    rounds = 0
    while health > 0:
        rounds += 1
        if random.randint(1, 20) + 5 >= armour:
            health -= random.randint(1, 8) + 3
    return rounds


fights = [rounds_to_win() for _ in range(100_000)]
print("Mean rounds:", sum(fights) / len(fights))
print("Over in five:", sum(n <= 5 for n in fights) / len(fights))
`;

const isFormula = (values: Values) => Boolean(trimmed(values, "symbols"));
const isNumeric = (values: Values) => !isFormula(values);
const isOneGame = (values: Values) =>
  !namedValues(values).some((x) => /\.\.|,/.test(x.replace(/[[({"'].*[\])}"']/, "")));

export const SOURCE: Field = { name: "source", label: "Python", kind: "code" };
export const ARGUMENTS: Field = {
  name: "function",
  label: "Function",
  kind: "arguments",
  help: "A range such as `1..20` or `2,4,8` gives a chart, and two give a heat map.",
};
export const AIM: Field = {
  name: "aim",
  label: "Best play",
  kind: "buttons",
  options: [
    ["", "None"],
    ["maximize", "Maximize"],
    ["minimize", "Minimize"],
  ],
  when: (values) => Boolean(values.aim) || /\bchoose\b/.test(values.source ?? ""),
};

const fields: Field[] = [
  SOURCE,
  ARGUMENTS,
  AIM,
  extra("chance-of", "Chance of", "True"),
  extra("at-least", "At least", "10, or 1..5"),
  extra("at-most", "At most"),
  { ...extra("quantile", "Quantile", "90%"), when: isNumeric },
  extra("part", "Part of the result", "0"),
  extra("given", "Given the result"),
  { name: "symbols", label: "A formula in", kind: "text", hint: "p", isExtra: true },
  { ...DIGITS, when: isNumeric },
  SECONDS,
  { ...extra("long-run", "In the long run"), kind: "switch" },
  { ...EXACT, isExtra: true, when: isNumeric },
];

export function specOf(values: Values): string {
  return PROGRAM + (values.function ? `:${values.function}` : "");
}

export const python: Job = {
  name: "python",
  title: "Python",
  lead: "Paste your simulation: a function, or a whole script.",
  fields,
  example: { source: SCRIPT },
  spec: specOf,
  question(values) {
    if (!trimmed(values, "source")) return "Paste a function or a script that draws at random.";
    const files = { [PROGRAM]: values.source ?? "" };
    const options = [...flags(fields, values), ...(values.aim ? [`--${values.aim}`] : [])];
    if (isFormula(values)) {
      const symbols: string[] = values.symbols?.match(/[\p{L}\d_]+/gu) ?? [];
      const fixed = namedValues(values).filter((x) => !symbols.includes(x.split("=")[0] ?? ""));
      return {
        words: ["formula", "--game", specOf(values), ...symbols, ...fixed, ...options],
        files,
      };
    }
    if (values.aim && isOneGame(values)) options.push("--strategy");
    return { words: ["solve", specOf(values), ...namedValues(values), ...options], files };
  },
};
