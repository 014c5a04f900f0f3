/**
 * What a visitor has typed, kept in the browser. Only the visitor deletes a draft.
 *
 * Each window remembers what it shows, and which draft that is. Opening something else, or another
 * window, starts a new draft at the next edit, so nothing is written over.
 */

import { asState, type State } from "./jobs/jobs";

const DRAFT = "exactdelina:1:draft:";
const SHOWN = "exactdelina:1:shown:";
const TAB = "exactdelina:1:tab";

export interface Draft extends State {
  id: string;
  time: number;
}

/** Storage may be blocked or full. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function read(storage: () => Storage, key: string): Draft | undefined {
  const draft = attempt(() => JSON.parse(storage().getItem(key) ?? ""));
  return asState(draft) && draft;
}

/** Give the drafts, the newest first. */
export function allDrafts(): Draft[] {
  return (attempt(() => Object.keys(localStorage)) ?? [])
    .flatMap((key) => (key.startsWith(DRAFT) && read(() => localStorage, key)) || [])
    .sort((a, b) => b.time - a.time);
}

export function lastShown(job: string): State | undefined {
  return read(() => sessionStorage, SHOWN + job) ?? allDrafts().find((x) => x.job === job);
}

export function lastTab(): string | undefined {
  return attempt(() => sessionStorage.getItem(TAB)) ?? allDrafts()[0]?.job;
}

export function noteTab(name: string): void {
  attempt(() => sessionStorage.setItem(TAB, name));
}

/** Note that this is shown, and is no edit of what was shown before. */
export function noteOpened({ job, values }: State): void {
  attempt(() => sessionStorage.setItem(SHOWN + job, JSON.stringify({ job, values })));
}

/** Keep an edit, and tell whether that could be done. */
export function keep({ job, values }: State): boolean {
  const time = Date.now();
  // A duplicated window has the same id, so a draft is ours only while it is as we left it.
  const own = read(() => sessionStorage, SHOWN + job);
  const stored = own && read(() => localStorage, DRAFT + own.id);
  const isOurs = stored && JSON.stringify(stored) === JSON.stringify(own);
  const id = isOurs ? own.id : `${time}-${Math.random()}`;
  const text = JSON.stringify({ job, values, id, time });
  const kept = attempt(() => {
    sessionStorage.setItem(SHOWN + job, text);
    localStorage.setItem(DRAFT + id, text);
    return true;
  });
  return kept ?? false;
}

export function forget({ id }: Draft): void {
  attempt(() => localStorage.removeItem(DRAFT + id));
}
