/** The library, running in Pyodide. The worker uses this, and so does the build. */

import { loadPyodide, type PyodideAPI } from "pyodide";
import type { Question } from "../protocol";
import type { Files } from "./packs";

export const LIBRARY = "/lib/python3.14";
export const PACKAGES = `${LIBRARY}/site-packages`;
/** Python's library is unpacked as plain files, so the zip that Pyodide asks for is empty. */
export const EMPTY_ZIP = new Uint8Array([80, 75, 5, 6, ...new Array(18).fill(0)]);

const SIGALRM = 14;
const TICK_MS = 50;
const LOOKS_A_READING = 32;

type Settings = Parameters<typeof loadPyodide>[0];
type Progress = (step: string, share: number | undefined) => void;

export class Python {
  private constructor(readonly pyodide: PyodideAPI) {}

  /** `awaited` are the packages that an import may ask for. */
  static async start(files: Files, awaited: string[], settings: Settings): Promise<Python> {
    const pyodide = await loadPyodide({
      lockFileContents: { info: { abi_version: "2026_0", arch: "wasm32" }, packages: {} } as never,
      env: { PYTHONPATH: LIBRARY },
      stdin: () => null,
      stdout: () => {},
      stderr: () => {},
      fsInit: async (system) => write(system, files),
      ...settings,
    });
    pyodide.setInterruptBuffer(ticking());
    pyodide.runPython(`
from exactdelina.page.answers import answer
from exactdelina.page.packages import Awaited
awaited = Awaited(${JSON.stringify(awaited)})
def reply(text, progress):
    return awaited.reply(lambda: answer(text, progress))
`);
    return new Python(pyodide);
  }

  install(files: Files): void {
    write(this.pyodide.FS, files);
    this.pyodide.runPython("import importlib; importlib.invalidate_caches()");
  }

  /** Give the reply, as JSON. */
  ask(question: Question, progress: Progress = () => {}): string {
    return this.pyodide.globals.get("reply")(JSON.stringify(question), progress);
  }
}

function write(system: PyodideAPI["FS"], files: Files): void {
  for (const [path, bytes] of files) {
    system.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    system.writeFile(path, bytes, { canOwn: true });
  }
}

/**
 * Python reads this "buffer" every few instructions, and takes its value for a signal. So it serves
 * as the timer of `exactdelina/base/ticks.py`, with no thread and no special headers.
 */
function ticking(): Int32Array {
  let looks = 0;
  let due = 0;
  return {
    get 0() {
      if (++looks % LOOKS_A_READING || performance.now() < due) return 0;
      due = performance.now() + TICK_MS;
      return SIGALRM;
    },
    set 0(_) {},
  } as unknown as Int32Array;
}
