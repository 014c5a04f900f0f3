/** Fetching the engine's parts from beside the page, each once. */

export type Manifest = Record<string, { url: string; size: number }>;

export class Downloads {
  private readonly blobs = new Map<string, Promise<Blob>>();
  private readonly underWay = new Map<string, number>();

  /** `changed` is told the share of the bytes that have come, or null when none are awaited. */
  constructor(
    readonly manifest: Manifest,
    private readonly changed: (share: number | null) => void,
  ) {}

  get(name: string): Promise<Blob> {
    const blob = this.blobs.get(name) ?? this.fetched(name);
    this.blobs.set(name, blob);
    return blob;
  }

  private async fetched(name: string): Promise<Blob> {
    const { url, size } = this.manifest[name] ?? { url: name, size: 0 };
    let bytes = 0;
    const counting = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, onward) => {
        bytes += chunk.length;
        this.note(name, bytes);
        onward.enqueue(chunk);
      },
    });
    try {
      this.note(name, 0);
      const { ok, body } = await fetch(url);
      const blob = await new Response(body?.pipeThrough(counting)).blob();
      if (!ok || blob.size !== size) throw new Error(url);
      return blob;
    } catch {
      this.blobs.delete(name); // so that the next question tries again
      throw new Error("The engine could not be loaded. Check the connection, or reload the page.");
    } finally {
      this.note(name, null);
    }
  }

  private note(name: string, bytes: number | null): void {
    if (bytes === null) this.underWay.delete(name);
    else this.underWay.set(name, bytes);
    let [come, all] = [0, 0];
    for (const [part, count] of this.underWay) {
      come += count;
      all += this.manifest[part]?.size ?? 0;
    }
    this.changed(all ? come / all : null);
  }
}
