/** The page: its tabs, and the links that open and share them. */

import { lastShown, lastTab, noteOpened, noteTab } from "./drafts";
import { type Built, Engine } from "./engine/engine";
import { dice } from "./jobs/dice";
import { type Example, JOBS, jobNamed, type State } from "./jobs/jobs";
import { fragmentOf, LinkError, stateIn } from "./links";
import { button, byId } from "./ui/dom";
import { gallery } from "./ui/gallery";
import { copy } from "./ui/saving";
import { Workbench } from "./workbench";

/** The build fills this in. */
declare const BUILT: Built & { gallery: Example[] };

const GALLERY = { name: "gallery", title: "Gallery" };
const NOT_KEPT = "This browser's storage is full or blocked, so a reload would lose what you type.";

const engine = new Engine(BUILT, (step, share) => {
  const meter = byId("loading-meter") as HTMLProgressElement;
  byId("loading").hidden = !step;
  byId("loading-step").textContent = step;
  if (share === null) meter.removeAttribute("value");
  else meter.value = share;
});
const workbench = new Workbench(engine, (isKept) => {
  dropLink();
  warn(isKept ? "" : NOT_KEPT);
});
/** What each tab shows. Storage has that too, but may be blocked. */
const states = new Map<string, State>();
const tabs = new Map(
  [...JOBS, GALLERY].map((x) => [x.name, button(x.title, () => turnTo(x.name))]),
);

function warn(text: string): void {
  byId("warning").textContent = text;
}

/** The address has a link only while that is what the page shows. */
function dropLink(): void {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

function show(name: string, given?: State, isReload = false): void {
  const job = jobNamed(name);
  states.set(workbench.state.job, workbench.state);
  for (const [key, tab] of tabs) tab.ariaCurrent = key === name ? "page" : null;
  noteTab(name);
  byId("share").hidden = !job;
  byId("main").replaceChildren(job ? workbench.root : gallery(BUILT.gallery, openExample));
  if (job) {
    const state = given ?? states.get(name) ?? lastShown(name);
    const isOld = isReload || (!given && !states.has(name));
    workbench.open(job, state?.values ?? job.example, isOld && Boolean(state));
  } else workbench.leave();
}

function turnTo(name: string): void {
  dropLink();
  warn("");
  show(name);
}

function openExample(state: State): void {
  noteOpened(state);
  show(state.job, state);
  scrollTo(0, 0);
  byId("main").focus({ preventScroll: true });
}

/** Open the address's link, and tell whether that could be done. */
async function openLink(isReload: boolean): Promise<boolean> {
  if (location.hash.length < 2) return false;
  try {
    const state = await stateIn(location.hash);
    noteOpened(state);
    warn("");
    show(state.job, state, isReload);
    return true;
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    warn(error.message);
    return false;
  }
}

async function share(): Promise<void> {
  try {
    history.replaceState(null, "", await fragmentOf(workbench.state));
    await copy(location.href, "Link");
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    warn(error.message);
  }
}

byId("tabs").append(...tabs.values());
byId("share").onclick = share;
self.onhashchange = () => openLink(false);
const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
openLink(arrival?.type === "reload").then((isOpen) => {
  const tab = lastTab() ?? "";
  if (!isOpen) show(tabs.has(tab) ? tab : dice.name);
  engine.start(workbench.state.job === "python");
});
