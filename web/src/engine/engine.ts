/**
 * Questions, answered one at a time, in sandboxes that are replaced when they must be.
 *
 * A sandbox that has run a program answers only about that same program. So no code can change the
 * answer to another question. A spare is started once it may be needed, so that few have to wait.
 */

import * as v from "valibot";
import {
  type Form,
  keyOf,
  type Order,
  PROGRAM,
  type Question,
  REPLIES,
  type Reply,
} from "../protocol";
import { Downloads, type Manifest } from "./downloads";
import { PROGRAMS } from "./packs";
import { Crash, type Progress, Sandbox } from "./sandbox";

const LONG_MS = 1500; // work that has taken this long may well be stopped
const GRACE_MS = 200; // for a question that is no longer wanted, before its sandbox is given up
const OUTCOME = v.object({ error: v.optional(v.string()), needs: v.optional(v.string()) });

/** What the build has made for the engine. */
export interface Built {
  manifest: Manifest;
  /** The pack of each module that is not in the core. */
  awaited: Record<string, string>;
  /** Replies that were worked out in advance, by the keys of their questions. */
  known: Record<string, unknown>;
}

/** The library's own message about a question that it will not answer. */
export class Refusal extends Error {}

export class Engine {
  private readonly downloads: Downloads;
  private readonly needed = new Set<string>();
  private current?: Sandbox;
  private spare?: Sandbox;
  private turn: Promise<unknown> = Promise.resolve();
  private share: number | null = null;
  private hasStarted = false;

  /** `loading` is told what is being loaded. */
  constructor(
    private readonly built: Built,
    private readonly loading: Progress,
  ) {
    this.downloads = new Downloads(built.manifest, (share) => {
      this.share = share;
      this.tellLoading();
    });
  }

  start(forPrograms: boolean): void {
    this.current ??= this.made(forPrograms);
  }

  /** Give the reply. Once `signal` is aborted, the work ends as soon as that is cheap. */
  async ask<F extends Form>(
    question: Question & { form: F },
    signal: AbortSignal,
    progress: Progress = () => {},
  ): Promise<Reply<F>> {
    let reply = this.built.known[keyOf(question)];
    if (!reply) {
      const asked = this.turn.then(() => this.replied(question, signal, progress));
      this.turn = asked.catch(() => {});
      reply = await asked;
    }
    signal.throwIfAborted();
    return this.checked(REPLIES[question.form], reply) as Reply<F>;
  }

  /** End at once the work that is under way. */
  stop(): void {
    if (this.current?.isReady) this.current.close();
    this.prepareSpare();
  }

  private checked<S extends v.GenericSchema>(schema: S, reply: unknown): v.InferOutput<S> {
    const result = v.safeParse(schema, reply);
    if (result.success) return result.output;
    this.current?.close();
    throw new Crash("it sent something that is no answer");
  }

  private async replied(question: Question, signal: AbortSignal, progress: Progress) {
    const program = question.files[PROGRAM] ?? "";
    signal.throwIfAborted();
    if (Object.keys(question.files).length) this.needed.add(PROGRAMS);
    const sandbox = this.fitFor(program);
    await sandbox.ready;
    for (;;) {
      for (const name of [...this.needed].filter((x) => !sandbox.installed.has(x))) {
        const pack = await this.downloads.get(name).catch((error) => {
          this.needed.delete(name);
          throw error;
        });
        await sandbox.order({ kind: "install", pack });
        sandbox.installed.add(name);
      }
      signal.throwIfAborted();
      sandbox.program = program;
      const reply = JSON.parse(await this.worked(sandbox, question, signal, progress));
      const { error, needs } = this.checked(OUTCOME, reply);
      const pack = Object.entries(this.built.awaited).find(([name]) => name === needs)?.[1];
      if (pack && !sandbox.installed.has(pack)) {
        this.needed.add(pack);
        continue;
      }
      if (program && question.form !== "inputs") this.prepareSpare();
      if (error !== undefined) throw new Refusal(error);
      return reply;
    }
  }

  private async worked(sandbox: Sandbox, question: Question, signal: AbortSignal, on: Progress) {
    const start = performance.now();
    const watch = setInterval(() => {
      if (signal.aborted || performance.now() > start + LONG_MS) this.prepareSpare();
      if (signal.aborted && this.spare?.isReady) sandbox.close();
    }, GRACE_MS);
    try {
      return await sandbox.order({ kind: "ask", question }, on);
    } finally {
      clearInterval(watch);
    }
  }

  private fitFor(program: string): Sandbox {
    if (this.current?.isClosed === false && ["", program].includes(this.current.program)) {
      return this.current;
    }
    this.current?.close();
    this.current = this.spare?.isClosed === false ? this.spare : this.made(Boolean(program));
    this.spare = undefined;
    return this.current;
  }

  private prepareSpare(): void {
    this.spare ??= this.made(this.needed.has(PROGRAMS));
  }

  private made(forPrograms: boolean): Sandbox {
    const [awaited, downloads] = [Object.keys(this.built.awaited), this.downloads];
    const names = ["worker", "core", ...(forPrograms ? [PROGRAMS] : [])];
    const parts = Promise.all(names.map((name) => downloads.get(name))).then(
      ([script, ...packs]): [Blob, Order] => [script as Blob, { kind: "start", packs, awaited }],
    );
    const sandbox = new Sandbox(parts);
    if (forPrograms) sandbox.installed.add(PROGRAMS);
    const settled = () => {
      this.hasStarted = true;
      this.tellLoading();
    };
    sandbox.ready.then(settled, settled);
    return sandbox;
  }

  private tellLoading(): void {
    if (this.share !== null) {
      this.loading(this.hasStarted ? "Loading a package" : "Loading the engine", this.share);
    } else this.loading(this.hasStarted ? "" : "Starting the engine", null);
  }
}
