import { PROGRAM } from "../protocol";
import {
  DEPTH,
  extra,
  type Field,
  flags,
  type Job,
  namedValues,
  SECONDS,
  trimmed,
  type Values,
} from "./job";
import { AIM, ARGUMENTS, SOURCE, specOf } from "./python";

const TABLE = `Total, Chance
2, 2.78%
3, 5.56%
4, 8.33%
5, 11.11%
6, 13.98%
7, 16.67%
8, 13.89%
9, 11.11%
10, 8.33%
11, 5.56%
12, 2.78%
`;
const DATA = "pasted.txt";

const isTable = (values: Values) => !values.holds;
const ofDice = (values: Values) => !values.against;
const ofGame = (values: Values) => values.against === "python";
const asksOfGame = (values: Values) => ofGame(values) && isTable(values);

const fields: Field[] = [
  {
    name: "holds",
    label: "I have",
    kind: "buttons",
    options: [
      ["", "A table of answers"],
      ["log", "A log of rolls"],
    ],
  },
  {
    name: "data",
    label: "Pasted here",
    kind: "lines",
    rows: 13,
    help: "From a spreadsheet, a CSV file, Markdown or AnyDice.",
  },
  {
    name: "against",
    label: "Check it against",
    kind: "buttons",
    options: [
      ["", "Dice"],
      ["python", "Python"],
      ["delina", "Delina"],
    ],
  },
  { name: "dice", label: "Roll", kind: "text", flag: "--dice", hint: "2d6", when: ofDice },
  { ...SOURCE, when: ofGame },
  { ...ARGUMENTS, help: "A table may give the arguments itself.", when: ofGame },
  { ...AIM, when: (values) => ofGame(values) && AIM.when?.(values) === true },
  extra("column", "Column", "found by its name"),
  {
    ...extra("kind", "The chances are of", "", (x) => isTable(x) && x.against !== "delina"),
    kind: "choice",
    options: [
      ["", "what the header says"],
      ["exact", "exactly that"],
      ["at-least", "that or more"],
      ["at-most", "that or less"],
      ["more-than", "more than that"],
      ["less-than", "less than that"],
    ],
  },
  extra("chance-of", "The game's chance of", "its mean", asksOfGame),
  extra("at-least", "Or of at least", "", asksOfGame),
  extra("part", "Part of the result", "", ofGame),
  extra("abs", "Largest error", "each printed digit", isTable),
  extra("rel", "Largest relative error", "", isTable),
  extra("risk", "Risk of a false alarm", "0.001", (x) => !isTable(x)),
  { ...DEPTH, when: ofDice },
  SECONDS,
];

export const check: Job = {
  name: "check",
  title: "Check",
  lead: "Is a published table right? Is a dice roller fair?",
  fields,
  example: { data: TABLE, dice: "2d6" },
  spec: (values) => (ofGame(values) ? specOf(values) : undefined),
  question(values) {
    if (!trimmed(values, "data")) return "Paste a table, or a log of rolls.";
    if (ofDice(values) && !trimmed(values, "dice")) return "Type the roll that it should match.";
    if (ofGame(values) && !trimmed(values, "source")) return "Paste the game that it should match.";
    if (values.against === "delina" && !isTable(values)) return "A log needs dice, or a game.";
    const files: Values = { [DATA]: values.data ?? "" };
    const words = [
      "audit",
      isTable(values) ? "--table" : "--samples",
      DATA,
      ...flags(fields, values),
    ];
    if (isTable(values) && !trimmed(values, "abs") && !trimmed(values, "rel"))
      words.push("--printed");
    if (ofGame(values)) {
      files[PROGRAM] = values.source ?? "";
      if (values.aim) words.push(`--${values.aim}`);
      words.push("--game", specOf(values), ...namedValues(values));
    }
    return { words, files };
  },
};
