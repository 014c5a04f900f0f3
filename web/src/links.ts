/**
 * A link holds one job's state, in its fragment, which a browser never sends to a server.
 * Version 1 is `#v1=` and then JSON, deflated by zlib, in base64url. zlib's checksum shows damage.
 */

import { asState, type State } from "./jobs/jobs";

const VERSION = 1;
const MOST_CHARACTERS = 100_000;
const MOST_BYTES = 2_000_000;

export class LinkError extends Error {}

export async function fragmentOf({ job, values }: State): Promise<string> {
  const filled = Object.fromEntries(Object.entries(values).filter(([, value]) => value));
  const text = new Blob([JSON.stringify({ job, values: filled })]);
  const deflated = new Response(text.stream().pipeThrough(new CompressionStream("deflate")));
  const bytes = new Uint8Array(await deflated.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const fragment = `#v${VERSION}=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  if (fragment.length > MOST_CHARACTERS || text.size > MOST_BYTES) {
    throw new LinkError("This is too long for a link. Share it as a file, or shorten it.");
  }
  return fragment;
}

export async function stateIn(fragment: string): Promise<State> {
  if (fragment.length > MOST_CHARACTERS) throw tooLarge();
  const [, version, base64 = ""] = fragment.match(/^#v(\d+)=(.*)$/s) ?? [];
  if (Number(version) > VERSION) {
    throw new LinkError(
      "This link was made by a newer version of the page. Reload, and try again.",
    );
  }
  let state: State | undefined;
  try {
    const binary = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
    state = asState(JSON.parse(await inflated(Uint8Array.from(binary, (x) => x.charCodeAt(0)))));
  } catch (error) {
    if (error instanceof LinkError) throw error;
  }
  if (state && Number(version) === VERSION) return state;
  throw new LinkError(
    "This link is broken, perhaps cut short when it was copied. Ask for it again.",
  );
}

/** It stops at the limit, as a short link can inflate a thousandfold. */
async function inflated(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const [reader, parts] = [stream.getReader(), [] as BlobPart[]];
  let size = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    size += next.value.length;
    if (size > MOST_BYTES) throw tooLarge();
    parts.push(next.value);
  }
  return new Blob(parts).text();
}

function tooLarge(): LinkError {
  return new LinkError("This link is too large to open. Ask for its text as a file.");
}
