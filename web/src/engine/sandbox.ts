/** One Python, in a worker, in a frame that has no origin, no storage and no network. */

import * as v from "valibot";
import { NEWS, type Order } from "../protocol";

export type Progress = (step: string, share: number | null) => void;

const MOST_NEWS_A_SECOND = 2000;

/** The engine ended in the middle of an order. */
export class Crash extends Error {}

export class Sandbox {
  /** The visitor's code that has run here. Nothing else may be asked after it. */
  program = "";
  isReady = false;
  isClosed = false;
  readonly installed = new Set<string>();
  readonly ready: Promise<void>;

  private readonly frame = document.createElement("iframe");
  private readonly channel = new MessageChannel();
  private readonly closing = new AbortController();
  private pending?: { end(text: string): void; fail(error: Error): void; progress?: Progress };
  private heard = { second: 0, count: 0 };

  /** `parts` gives the worker's script and the order that starts it, once they have come. */
  constructor(parts: Promise<[Blob, Order]>) {
    const { frame, channel, closing } = this;
    frame.sandbox.add("allow-scripts");
    frame.hidden = true;
    frame.title = "The engine";
    frame.src = "sandbox.html";
    const loaded = new Promise((done) => frame.addEventListener("load", done));
    document.body.append(frame);
    channel.port1.onmessage = ({ data }) => this.hear(data);
    addEventListener(
      "message",
      ({ source, data }) => source === frame.contentWindow && this.close(`${data}`),
      { signal: closing.signal },
    );
    this.ready = Promise.all([parts, loaded]).then(async ([[script, start]]) => {
      frame.contentWindow?.postMessage(script, "*", [channel.port2]);
      await this.order(start);
      this.isReady = true;
    });
    this.ready.catch(() => this.close("it could not start"));
  }

  /** Give the text that ends the order. There is one order at a time. */
  order(order: Order, progress?: Progress): Promise<string> {
    return new Promise((end, fail) => {
      if (this.isClosed) throw new Crash("it was closed");
      this.pending = { end, fail, progress };
      this.channel.port1.postMessage(order);
    });
  }

  /** Removing the frame ends its worker, whatever that is doing. */
  close(why = "it was closed"): void {
    this.isClosed = true;
    this.closing.abort();
    this.channel.port1.close();
    this.frame.remove();
    this.pending?.fail(new Crash(why));
  }

  private hear(data: unknown): void {
    const second = Math.floor(performance.now() / 1000);
    this.heard = { second, count: second === this.heard.second ? this.heard.count + 1 : 1 };
    const news = v.safeParse(NEWS, data);
    if (!news.success || this.heard.count > MOST_NEWS_A_SECOND) {
      this.close("it sent something that is no answer");
    } else if (news.output.kind === "progress") {
      this.pending?.progress?.(news.output.step, news.output.share);
    } else if (news.output.kind === "done") {
      this.pending?.end(news.output.text);
      this.pending = undefined;
    } else {
      this.close(news.output.why);
    }
  }
}
