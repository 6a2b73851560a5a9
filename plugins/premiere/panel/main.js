// Ties the view to the actions.
const { entrypoints } = require("uxp");
const actions = require("./actions.js");
const { call } = require("./daemon.js");
const { pause } = require("./reading.js");
const view = require("./view.js");

const FOLLOW_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 3000;

let isShown = true;
let isBusy = false;
let searchedAt = "";

entrypoints.setup({ panels: { segue: { show: () => (isShown = true), hide: () => (isShown = false) } } });

const choice = () => ({ kind: view.byId("kind").value, length: Number(view.byId("length").value), scope: view.byId("scope").value });

/** One at a time, since each reads the project and then changes it. @param {() => Promise<string>} action */
async function perform(action) {
  if (isBusy) return;
  isBusy = true;
  document.body.className = "busy";
  try {
    view.say(await action());
  } catch (error) {
    view.say(error instanceof Error ? error.message : String(error), true);
  } finally {
    isBusy = false;
    document.body.className = "";
    view.showProgress(undefined);
  }
}

async function offerBins() {
  const bins = await actions.listBins().catch(() => []);
  view.offer("scope", [["", "All bins"], ...bins, ["library", "Whole library"]]);
}

async function findMatch() {
  view.showAudition(null, {});
  searchedAt = await actions.playheadKey();
  const found = await actions.findMatch(choice(), view.showProgress);
  view.showAudition(found.audition, {
    Open: (pair) => perform(() => actions.openMatch(found, pair)),
    Marker: (pair) => perform(() => actions.markMatch(found, pair)),
    Place: (pair) => perform(() => actions.placeMatch(found, pair)),
  });
  offerBins();
  return found.audition.note;
}

/** Premiere has no event for the playhead, and a panel can have no shortcut. It is parked when two looks agree. */
async function followPlayhead() {
  for (let seen = ""; ; await pause(FOLLOW_MILLISECONDS)) {
    const key = isShown && view.byId("follow").checked ? await actions.playheadKey().catch(() => "") : "";
    if (key && key === seen && key !== searchedAt) await perform(findMatch);
    seen = key;
  }
}

async function watchIndexing() {
  for (let revision = 0, failures = Infinity; ; ) {
    const state = await call("Watch", { revision }).catch(() => pause(RETRY_MILLISECONDS));
    if (state && !revision) view.offer("kind", state.kinds.map((/** @type {string} */ kind) => [kind, `By ${kind}`]));
    revision = state?.revision ?? 0;
    if (!state || isBusy) continue;
    view.showProgress(state.work[0]);
    if (state.failed.length > failures) {
      view.say(`${state.failed.length} could not be indexed, such as ${state.failed[0].path} (${state.failed[0].reason}).`, true);
    }
    failures = state.failed.length;
  }
}

/** @type {Record<string, () => Promise<string>>} */
const buttons = {
  find: findMatch,
  index: () => actions.indexBins(choice()),
  mark: () => actions.markTimeline(choice(), view.showProgress),
  clear: actions.clearMarkers,
};
for (const [id, action] of Object.entries(buttons)) view.byId(id).addEventListener("click", () => perform(action));
for (const id of ["kind", "length", "scope"]) view.byId(id).addEventListener("change", () => searchedAt && perform(findMatch));
view.offer("kind", [["", "By framing"]]);
view.offer("length", [["0", "Any length"], ...["1", "2", "4"].map((seconds) => [seconds, `${seconds} s or more`])]);
offerBins();
followPlayhead();
watchIndexing();
