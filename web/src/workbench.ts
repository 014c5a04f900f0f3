/** One job at work: its form, its questions to the engine, and their answers. */

import { keep, noteOpened } from "./drafts";
import { type Engine, Refusal } from "./engine/engine";
import { Crash } from "./engine/sandbox";
import { ARGUMENT, type Job, type Values } from "./jobs/job";
import { inputsQuestion, type State } from "./jobs/jobs";
import { keyOf, PROGRAM, type Question } from "./protocol";
import { Answer } from "./ui/answer";
import { element } from "./ui/dom";
import { Form } from "./ui/form";
import { csvOf, download } from "./ui/saving";

const PAUSE_MS = 350; // in typing, before slow work is begun or a mistake is pointed out

export class Workbench {
  readonly root = element("div", { className: "workbench" });
  state: State = { job: "", values: {} };
  private readonly answer = new Answer({ stop: () => this.stop(), save: (x) => this.save(x) });
  private job!: Job;
  private form?: Form;
  private work = new AbortController();
  private offered = "";

  /** `edited` is told of each edit, and whether it could be kept. */
  constructor(
    private readonly engine: Engine,
    private readonly edited: (isKept: boolean) => void,
  ) {}

  /** A program that `mayCrash` waits to be asked for, so that a reload cannot crash again. */
  open(job: Job, values: Values, mayCrash = false): void {
    [this.job, this.state, this.offered] = [job, { job: job.name, values: { ...values } }, ""];
    this.form?.editor?.destroy();
    this.form = new Form(job, this.state.values, {
      edited: (name) => this.afterEdit(name),
      pasted: (source) => queueMicrotask(() => this.afterPaste(source)),
      run: () => this.run(),
    });
    this.root.dataset.job = job.name;
    this.root.replaceChildren(this.form.root, this.answer.root);
    this.answer.clear();
    if (mayCrash && job.spec?.(values) && values.source) this.wait("Press Solve for the answer.");
    else this.run();
  }

  leave(): void {
    this.work.abort();
  }

  private restarted(): AbortSignal {
    this.work.abort();
    this.work = new AbortController();
    return this.work.signal;
  }

  private wait(text: string): void {
    this.work.abort();
    this.answer.say(text);
  }

  private stop(): void {
    this.wait("Stopped.");
    this.engine.stop();
  }

  private afterEdit(name: string): void {
    // Whoever clears a whole text is about to begin another, and the last stays as a draft.
    if (["source", "data"].includes(name) && !this.state.values[name]) noteOpened(this.state);
    this.edited(keep(this.state));
    if (name === "source") this.wait("Press Solve for the answer.");
    else this.run(true);
  }

  /** The old program stays as a draft. Its arguments and options do not belong to the new one. */
  private afterPaste(source: string): void {
    const { job, values } = this.state;
    const isOwn = ([name]: [string, string]) => name === "function" || name.startsWith(ARGUMENT);
    const others = job === "python" ? [] : Object.entries(values).filter((x) => !isOwn(x));
    noteOpened(this.state);
    this.open(this.job, { ...Object.fromEntries(others), source });
    this.form?.editor?.focus();
    this.edited(keep(this.state));
  }

  private async run(isTyping = false): Promise<void> {
    const question = this.job.question(this.state.values);
    if (typeof question === "string") return this.wait(question);
    const [signal, { answer, form }] = [this.restarted(), this];
    const paused = new Promise((done) => setTimeout(done, isTyping ? PAUSE_MS : 0));
    answer.begin(true);
    try {
      if (Object.keys(question.files).length) await paused;
      await this.offerInputs(signal);
      const view = await this.ask({ ...question, form: "view" }, signal);
      answer.show(view, question.words, this.job.name === "check");
      const lines = view.blocks.flatMap((block) => (block.kind === "grid" ? [] : block.lines));
      form?.editor?.mark(
        lines.filter((x) => /^(Raises|\[\d+\]|The script's own)/.test(x)),
        "warning",
      );
    } catch (error) {
      await paused;
      if (!signal.aborted) this.fail(error, PROGRAM in question.files);
    }
  }

  private async offerInputs(signal: AbortSignal): Promise<void> {
    const question = inputsQuestion(this.job, this.state.values);
    if (!question || keyOf(question) === this.offered) return;
    const { inputs } = await this.ask(question, signal);
    this.offered = keyOf(question);
    this.form?.arguments?.offer(inputs);
  }

  private async save(form: "csv" | "json"): Promise<void> {
    const question = this.job.question(this.state.values) as Question;
    const signal = this.restarted();
    this.answer.begin(false);
    try {
      const reply = await this.ask({ ...question, form }, signal);
      if ("rows" in reply) download("exactdelina.csv", "text/csv", csvOf(reply.rows));
      else download("exactdelina.json", "application/json", reply.text);
      this.answer.end();
    } catch (error) {
      if (!signal.aborted) this.fail(error, PROGRAM in question.files);
    }
  }

  private ask<F extends Question["form"]>(question: Question & { form: F }, signal: AbortSignal) {
    return this.engine.ask(question, signal, (step, share) => {
      if (!signal.aborted) this.answer.progress(step, share);
    });
  }

  private fail(error: unknown, hasProgram: boolean): void {
    const { message } = error as Error;
    const cause = hasProgram
      ? "Very deep recursion can do that in a browser, or a"
      : "That may be a";
    const crash = `The engine stopped: ${message.split("\n")[0]}. ${cause} lack of memory. Your text is kept, and the next question gets a new engine.`;
    if (hasProgram) this.answer.clear();
    this.answer.say(error instanceof Crash ? crash : message, true);
    this.form?.editor?.mark(error instanceof Refusal ? [message] : [], "error");
  }
}
