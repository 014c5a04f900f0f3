/** The worker inside the sandbox. It has no network, so the page hands it every file. */

// @ts-expect-error: Emscripten's module has no types.
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import type { News, Order } from "../protocol";
import { gunzipped, unpacked } from "./packs";
import { EMPTY_ZIP, Python } from "./python";

const WASM = "pyodide.asm.wasm";

async function started(packs: Blob[], awaited: string[]): Promise<Python> {
  const files = new Map((await Promise.all(packs.map(gunzipped))).flatMap((x) => [...unpacked(x)]));
  const [wasm, usual] = [files.get(WASM), fetch];
  files.delete(WASM);
  globalThis.fetch = async (url) =>
    new Response((`${url}`.endsWith(WASM) ? wasm : EMPTY_ZIP) as BodyInit, {
      headers: { "content-type": "application/wasm" },
    });
  const python = await Python.start(files, awaited, { indexURL: "pack:/", createPyodideModule });
  globalThis.fetch = usual;
  // The first key that is typed should not have to wait for imports. More than the core is
  // given only where a program is likely to come.
  python.ask({ words: ["dice", "2d6kh1"], files: {}, form: "view" });
  if (packs.length > 1) python.pyodide.runPython("import exactdelina.cli.solve");
  return python;
}

self.onmessage = ({ ports: [port] }) => {
  if (!port) return;
  const tell: (news: News) => void = port.postMessage.bind(port);
  let python: Python;

  async function obey(order: Order): Promise<string> {
    if (order.kind === "ask") {
      return python.ask(order.question, (step, share) =>
        tell({ kind: "progress", step, share: share ?? null }),
      );
    }
    if (order.kind === "install") python.install(unpacked(await gunzipped(order.pack)));
    else python = await started(order.packs, order.awaited);
    return "";
  }

  port.onmessage = ({ data }) =>
    obey(data).then(
      (text) => tell({ kind: "done", text }),
      (error) => tell({ kind: "crashed", why: `${error?.message ?? error}` }),
    );
};
