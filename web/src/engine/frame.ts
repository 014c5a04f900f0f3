/**
 * The one script of the sandbox's frame. It starts the worker, which inherits the frame's policy
 * and its null origin, and joins that to the page. No code of a visitor runs in the frame itself.
 */

import { gunzipped } from "./packs";

self.onmessage = async ({ source, data, ports }) => {
  if (source !== parent) return;
  self.onmessage = null;
  const script = new Blob([await gunzipped(data)], { type: "text/javascript" });
  const worker = new Worker(URL.createObjectURL(script));
  worker.onerror = ({ message }) => parent.postMessage(message ?? "it could not start", "*");
  worker.postMessage(null, [...ports]);
};
