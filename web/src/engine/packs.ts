/**
 * A pack is many files as one: the length of an index, the index as JSON, and then the contents.
 * It is gzipped whole, which is smaller than a zip and needs nothing of the host.
 */

export type Files = Map<string, Uint8Array>;

/** The pack that has all of Python's library, and of ours, that rolls do not need. */
export const PROGRAMS = "programs";

export function packed(files: Files): Blob {
  const sizes = [...files].map(([path, bytes]) => [path, bytes.length]);
  const index = new TextEncoder().encode(JSON.stringify(sizes));
  return new Blob([new Uint32Array([index.length]), index, ...files.values()] as BlobPart[]);
}

export function unpacked(buffer: ArrayBuffer): Files {
  let place = 4;
  const take = (size: number) => {
    place += size;
    return new Uint8Array(buffer, place - size, size);
  };
  const index = take(new DataView(buffer).getUint32(0, true));
  const sizes: [string, number][] = JSON.parse(new TextDecoder().decode(index));
  return new Map(sizes.map(([path, size]) => [path, take(size)]));
}

export function gunzipped(blob: Blob): Promise<ArrayBuffer> {
  return new Response(blob.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
