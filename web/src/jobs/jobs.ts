/** All of the jobs, and the check on a state that comes from outside. */

import * as v from "valibot";
import { PROGRAM, type Question } from "../protocol";
import { check } from "./check";
import { delina } from "./delina";
import { dice } from "./dice";
import { ARGUMENT, IDENTIFIER, type Job, type Values } from "./job";
import { python } from "./python";

export const JOBS = [dice, python, delina, check];

/** All that a link or a draft holds. A field that is left out is empty. */
export interface State {
  job: string;
  values: Values;
}

export interface Example extends State {
  title: string;
  about: string;
}

const STATE = v.object({ job: v.string(), values: v.record(v.string(), v.string()) });

export function jobNamed(name: string): Job | undefined {
  return JOBS.find((job) => job.name === name);
}

/** Give the state, if each of its values is one that its form can show. */
export function asState(data: unknown): State | undefined {
  const state = v.safeParse(STATE, data);
  const job = state.success && jobNamed(state.output.job);
  if (!job) return undefined;
  const fits = ([name, value]: [string, string]) => {
    if (name.startsWith(ARGUMENT)) return job.spec && IDENTIFIER.test(name.slice(ARGUMENT.length));
    const field = job.fields.find((x) => x.name === name);
    return field && (field.options?.some(([option]) => option === value) ?? true);
  };
  return Object.entries(state.output.values).every(fits) ? state.output : undefined;
}

/** Give the question for the names that a job's program has, if it has a program. */
export function inputsQuestion(job: Job, values: Values) {
  const [spec, source] = [job.spec?.(values), values.source];
  if (!spec || !source?.trim()) return undefined;
  return { words: [spec], files: { [PROGRAM]: source }, form: "inputs" } satisfies Question;
}
