/**
 * The engine, run once at build time. That gives the replies for the worked examples, and the
 * bytecode of the modules that are used, which a browser would otherwise compile at every start.
 */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Files, PROGRAMS } from "../src/engine/packs";
import { EMPTY_ZIP, LIBRARY, PACKAGES, Python } from "../src/engine/python";
import { delina } from "../src/jobs/delina";
import { dice } from "../src/jobs/dice";
import type { Job } from "../src/jobs/job";
import { inputsQuestion, JOBS } from "../src/jobs/jobs";
import { keyOf, type Question } from "../src/protocol";
import { CACHE, PYODIDE } from "./sources";

const UNCHECKED_HASH = 1; // the flags of a .pyc that is used whatever the date of its source
const COMPILE_LOADED = `
import compileall, sys
for module in list(sys.modules.values()):
    if str(file := getattr(module, "__dict__", {}).get("__file__")).endswith(".py"):
        compileall.compile_file(file, quiet=2)
`;

export async function started(files: Files): Promise<Python> {
  const stdLibURL = join(CACHE, "empty.zip");
  writeFileSync(stdLibURL, EMPTY_ZIP);
  return Python.start(files, [], { indexURL: PYODIDE, stdLibURL, stderr: console.error });
}

/** Give the name of the module or package that a file belongs to, if that can be left for later. */
function unitOf(path: string): string | undefined {
  const ours = path.match(/\/exactdelina\/(\w+)\//)?.[1];
  const name = path.slice(LIBRARY.length).match(/^\/(\w+)(\/|\.py$)/)?.[1];
  return ours ? `exactdelina.${ours}` : name;
}

/**
 * Add the bytecode to the packs, and move what rolls do not use from the core to a pack of its own.
 * Give the replies by their keys, and for each module that is not in the core, its pack.
 */
export async function rehearse(packs: Map<string, Files>) {
  const python = await started(new Map([...packs.values()].flatMap((pack) => [...pack])));
  const replies: Record<string, unknown> = {};
  const [core, later] = [packs.get("core") as Files, new Map()];
  const answer = ({ title, question, example }: Job, extra?: Question) => {
    for (const asked of [{ ...(question(example) as Question), form: "view" } as const, extra]) {
      const reply = asked && JSON.parse(python.ask(asked));
      if (reply?.error) throw new Error(`The example of ${title} fails: ${reply.error}`);
      if (asked) replies[keyOf(asked)] = reply;
    }
  };
  answer(dice);
  answer(delina);
  const names = python.pyodide.runPython(`
import sys, exactdelina.cli.compare, exactdelina.dice.explosions
" ".join(sys.modules)`);
  const loaded = new Set(names.split(" "));
  python.pyodide.runPython(COMPILE_LOADED);
  for (const [path, bytes] of bytecode(python, core)) core.set(path, bytes);

  for (const job of JOBS) answer(job, inputsQuestion(job, job.example));
  python.pyodide.runPython(`
import numpy.random, statistics, tqdm, exactdelina.symbolic.games
compileall.compile_dir("${PACKAGES}/exactdelina", quiet=1)${COMPILE_LOADED}`);
  for (const pack of packs.values()) {
    for (const [path, bytes] of bytecode(python, pack)) {
      if (!pack.has(path)) (pack === core ? later : pack).set(path, bytes);
    }
  }
  const awaited = Object.fromEntries([...packs.keys()].map((name) => [name, name]));
  delete awaited.core;
  for (const [path, bytes] of core) {
    const unit = unitOf(path);
    if (!unit || loaded.has(unit) || unit === "__pycache__") continue;
    awaited[unit] = PROGRAMS;
    later.set(path, bytes);
    core.delete(path);
  }
  packs.set(PROGRAMS, later);
  return { known: replies, awaited };
}

/** Give the bytecode that has been written for the sources in a pack. */
function bytecode({ pyodide: { FS } }: Python, pack: Files): [string, Uint8Array][] {
  return [...pack.keys()]
    .filter((path) => path.endsWith(".py"))
    .map((path) => path.replace(/([^/]*)\.py$/, "__pycache__/$1.cpython-314.pyc"))
    .filter((path) => FS.analyzePath(path).exists)
    .map((path) => [path, FS.readFile(path).fill(0, 4, 16).fill(UNCHECKED_HASH, 4, 5)]);
}
