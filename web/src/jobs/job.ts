/** A job is one tab: a form of named texts, and the command that they make. */

import type { Question } from "../protocol";

/** The names and values of fields are in links and drafts, and so are a stored format. */
export type Values = Record<string, string>;

export interface Field {
  name: string;
  label: string;
  /** A `switch` is "on" or empty. `arguments` stands for the values named `arg.NAME`. */
  kind: "text" | "lines" | "code" | "switch" | "choice" | "buttons" | "slider" | "arguments";
  /** The command's flag, which is shown so that the library's advice can be followed. */
  flag?: string;
  /** Shown while it is empty. */
  hint?: string;
  help?: string;
  /** The values that it may have, with their labels. The first is the empty one. */
  options?: [string, string][];
  range?: (values: Values) => [number, number];
  rows?: number;
  /** It is under "More options". */
  isExtra?: boolean;
  /** While this is false it is hidden, and has no part in the command. */
  when?: (values: Values) => boolean;
}

export interface Job {
  name: string;
  title: string;
  lead: string;
  fields: Field[];
  example: Values;
  /** Give what to ask, or a prompt for what is still missing. */
  question(values: Values): Omit<Question, "form"> | string;
  /** Give the words that name the function whose arguments the form offers. */
  spec?(values: Values): string | undefined;
}

export const ARGUMENT = "arg.";
export const IDENTIFIER = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;

/** Give a field under "More options", for the flag of its name. */
export function extra(name: string, label: string, hint = "", when?: Field["when"]): Field {
  return { name, label, kind: "text", flag: `--${name}`, hint, isExtra: true, when };
}

export const SECONDS = extra("seconds", "Time limit", "60");
export const DIGITS = extra("digits", "Digits");
export const DEPTH = extra("depth", "Cut explosions at", "never");
export const EXACT: Field = {
  name: "exact",
  label: "Fractions, however long",
  kind: "switch",
  flag: "--exact",
};

export function trimmed(values: Values, name: string): string {
  return values[name]?.trim() ?? "";
}

/** Give the flags of the fields that have one, are shown, and are filled in. */
export function flags(fields: Field[], values: Values): string[] {
  return fields.flatMap(({ name, kind, flag, when }) => {
    const text = trimmed(values, name);
    if (!flag || !text || when?.(values) === false) return [];
    if (kind === "switch") return [flag];
    return text.startsWith("-") ? [`${flag}=${text}`] : [flag, text];
  });
}

/** Give the NAME=VALUES words of a game's arguments. */
export function namedValues(values: Values): string[] {
  return Object.keys(values)
    .filter((key) => key.startsWith(ARGUMENT) && trimmed(values, key))
    .map((key) => `${key.slice(ARGUMENT.length)}=${trimmed(values, key)}`);
}

/** Give a command's words, in which no text of a visitor can be taken for a flag. */
export function command(name: string, operands: string[], options: string[]): string[] {
  const needsFence = operands.some((x) => x.startsWith("-"));
  return needsFence ? [name, ...options, "--", ...operands] : [name, ...operands, ...options];
}
