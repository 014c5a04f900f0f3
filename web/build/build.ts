/** Write `dist`: the page, its sandbox, and the engine's packs. Every address in it is relative. */

import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { type BuildOptions, buildSync } from "esbuild";
import type { Manifest } from "../src/engine/downloads";
import { type Files, packed } from "../src/engine/packs";
import { JOBS } from "../src/jobs/jobs";
import { gallery } from "./gallery";
import { rehearse } from "./rehearsal";
import { CACHE, digest, ourLibrary, PYODIDE, standardLibrary, WEB, wheels } from "./sources";

const DIST = join(WEB, "dist");
const WASM = "pyodide.asm.wasm";

function bundled(entry: string, options: BuildOptions = {}): string {
  const entryPoints = [join(WEB, "src", entry)];
  const common = { bundle: true, minify: true, legalComments: "eof", write: false } as const;
  return buildSync({ entryPoints, ...common, ...options }).outputFiles?.[0]?.text ?? "";
}

/** Write a file under a name that changes with it, so that no cache mixes two builds. */
function published(folder: string, name: string, content: string | Uint8Array) {
  const url = name.replace(".", `-${digest(content)}.`);
  writeFileSync(join(folder, url), content);
  return { url, size: Buffer.byteLength(content) };
}

/** Give a folder with the packs and what the page must know of them. It is kept for next time. */
async function engine(): Promise<string> {
  const ours = ourLibrary();
  const recipe = ["package-lock.json", "wheels.txt", "build/rehearsal.ts", "build/sources.ts"];
  const examples = JSON.stringify(JOBS.map((job) => job.question(job.example)));
  const key = digest(...ours.values(), examples, ...recipe.map((x) => readFileSync(join(WEB, x))));
  const folder = join(CACHE, `engine-${key}`);
  if (existsSync(folder)) return folder;
  for (const old of readdirSync(CACHE).filter((x) => x.startsWith("engine-"))) {
    rmSync(join(CACHE, old), { recursive: true });
  }
  const packs = wheels();
  const core: Files = new Map([...standardLibrary(), ...ours]);
  for (const name of ["mpmath", "lazy_loader"]) {
    for (const file of packs.get(name) ?? []) core.set(...file);
    packs.delete(name);
  }
  packs.set("core", core);
  const rehearsed = await rehearse(packs);
  core.set(WASM, readFileSync(join(PYODIDE, WASM)));
  const [part, manifest] = [`${folder}.part`, {} as Manifest];
  mkdirSync(part);
  for (const [name, files] of packs) {
    const bytes = gzipSync(await packed(files).arrayBuffer(), { level: name === "core" ? 9 : 6 });
    // A host may take a name that ends in .gz to say how the file is sent, and not what it is.
    manifest[name] = published(part, `${name}.bin`, bytes);
  }
  writeFileSync(join(part, "engine.json"), JSON.stringify({ manifest, ...rehearsed }));
  renameSync(part, folder);
  return folder;
}

function page(name: string, blanks: Record<string, string>): void {
  const template = readFileSync(join(WEB, "src", name), "utf8");
  writeFileSync(
    join(DIST, name),
    template.replace(/\{\{(\w+)\}\}/g, (_, blank) => blanks[blank] ?? ""),
  );
}

mkdirSync(CACHE, { recursive: true });
const folder = await engine();
rmSync(DIST, { recursive: true, force: true });
cpSync(folder, DIST, { recursive: true, filter: (name) => !name.endsWith(".json") });
const built = JSON.parse(readFileSync(join(folder, "engine.json"), "utf8"));

const worker = bundled("engine/worker.ts", {
  external: ["node:*", "ws"],
  define: { "import.meta.url": '"pack:/"' },
});
built.manifest.worker = published(DIST, "worker.bin", gzipSync(worker));
const frame = bundled("engine/frame.ts");
page("sandbox.html", { frame, hash: createHash("sha256").update(frame).digest("base64") });
const BUILT = JSON.stringify({ ...built, gallery: gallery() });
page("index.html", {
  script: published(DIST, "page.js", bundled("main.ts", { define: { BUILT } })).url,
  style: published(DIST, "page.css", bundled("style/page.css")).url,
});
console.log(`Wrote ${DIST}`);
