/**
 * What the page asks the engine, and what comes back; `exactdelina/page` is the other side.
 * A reply may have been made up by a link's code, so nothing uses one before it fits its schema.
 */

import * as v from "valibot";

export interface Question {
  /** The command's words, as after `exactdelina`. */
  words: string[];
  /** The text of each file that those name. */
  files: Record<string, string>;
  form: "view" | "csv" | "json" | "inputs";
  /** For rolls, the chance to list and chart. */
  question?: string;
}

/** The file that holds a visitor's Python. A question that has it runs that code. */
export const PROGRAM = "game.py";

const MOST_CELLS = 1_000_000;
const texts = v.pipe(v.array(v.string()), v.maxLength(MOST_CELLS));
const real = v.pipe(v.number(), v.finite());
const rows = v.pipe(
  v.array(texts),
  v.check((x) => x.reduce((sum, row) => sum + row.length, 0) <= 2 * MOST_CELLS),
);

const block = v.variant("kind", [
  v.object({ kind: v.picklist(["lines", "prose"]), lines: texts }),
  v.object({
    kind: v.literal("grid"),
    title: v.string(),
    rows,
    left: v.array(v.number()),
    bars: v.array(real),
  }),
]);

const chart = v.object({
  kind: v.picklist(["bars", "lines", "heat"]),
  title: v.string(),
  across: v.string(),
  up: v.string(),
  down: v.string(),
  is_chance: v.boolean(),
  labels: texts,
  places: v.nullable(v.array(real)),
  series: v.array(v.object({ name: v.string(), heights: v.array(v.nullable(real)), texts })),
});

export const REPLIES = {
  view: v.object({
    status: v.number(),
    blocks: v.array(block),
    chart: v.nullable(chart),
    notes: texts,
    has_rows: v.boolean(),
  }),
  csv: v.object({ rows }),
  json: v.object({ text: v.string() }),
  inputs: v.object({
    inputs: v.object({
      functions: texts,
      values: v.array(v.object({ name: v.string(), now: v.string() })),
    }),
  }),
};

export type Form = keyof typeof REPLIES;
export type Reply<F extends Form> = v.InferOutput<(typeof REPLIES)[F]>;
export type Block = v.InferOutput<typeof block>;
export type Chart = v.InferOutput<typeof chart>;
export type Inputs = Reply<"inputs">["inputs"];

/** From the page to the worker. Each order is ended by one `done` or `crashed`. */
export type Order =
  | { kind: "start"; packs: Blob[]; awaited: string[] }
  | { kind: "install"; pack: Blob }
  | { kind: "ask"; question: Question };

/** From the worker to the page. */
export const NEWS = v.variant("kind", [
  v.object({ kind: v.literal("progress"), step: v.string(), share: v.nullable(real) }),
  v.object({ kind: v.literal("done"), text: v.pipe(v.string(), v.maxLength(100_000_000)) }),
  v.object({ kind: v.literal("crashed"), why: v.string() }),
]);
export type News = v.InferOutput<typeof NEWS>;

/** Give the key under which the reply to a question is known in advance. */
export function keyOf({ words, files, form, question }: Question): string {
  return JSON.stringify([words, files, form, question ?? ""]);
}
