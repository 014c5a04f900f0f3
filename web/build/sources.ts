/** The files of Python's library, of ours and of the wheels, by their paths inside Pyodide. */

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { unzipSync } from "fflate";
import type { Files } from "../src/engine/packs";
import { LIBRARY, PACKAGES } from "../src/engine/python";

export const WEB = fileURLToPath(new URL("..", import.meta.url));
export const ROOT = join(WEB, "..");
export const CACHE = join(WEB, ".cache");
export const PYODIDE = join(WEB, "node_modules", "pyodide");

const PLATFORM = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"];
const UNUSED = /\/(tests|benchmarks|f2py|distutils)\/|\.(pyi|pxd|h|a|c|csv)$/;

export function digest(...parts: (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part);
  return hash.digest("hex").slice(0, 12);
}

function unzipped(zip: string, folder: string): Files {
  const filter = ({ name }: { name: string }) => !name.endsWith("/") && !UNUSED.test(`/${name}`);
  const found = Object.entries(unzipSync(readFileSync(zip), { filter }));
  return new Map(found.map(([name, bytes]) => [`${folder}/${name}`, bytes]));
}

export function standardLibrary(): Files {
  return unzipped(join(PYODIDE, "python_stdlib.zip"), LIBRARY);
}

export function ourLibrary(): Files {
  const folder = join(ROOT, "exactdelina");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  return new Map(
    names
      .filter((name) => /\.pyi?$/.test(name))
      .map((name) => [
        `${PACKAGES}/exactdelina/${name.replaceAll(sep, "/")}`,
        readFileSync(join(folder, name)),
      ]),
  );
}

/** Give the files of each package in `wheels.txt`. pip fetches them, from wherever it is set to. */
export function wheels(): Map<string, Files> {
  const list = join(WEB, "wheels.txt");
  const folder = join(CACHE, `wheels-${digest(readFileSync(list))}`);
  if (!existsSync(folder)) {
    const python = process.env.PYTHON ?? (process.platform === "win32" ? "py" : "python3");
    const flags = ["-qq", "--no-deps", "--only-binary=:all:", "--require-hashes", ...PLATFORM];
    try {
      execFileSync(
        python,
        ["-m", "pip", "download", ...flags, "-r", list, "-d", `${folder}.part`],
        {
          stdio: "inherit",
        },
      );
    } catch {
      console.error(
        `The build needs ${python} with pip, to fetch wheels.txt; PYTHON names another.`,
      );
      process.exit(1);
    }
    renameSync(`${folder}.part`, folder);
  }
  return new Map(
    readdirSync(folder).map((name) => [
      name.split("-")[0] ?? "",
      unzipped(join(folder, name), PACKAGES),
    ]),
  );
}
