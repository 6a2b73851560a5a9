// Ties the view to the actions.
const { entrypoints } = require("uxp");
const actions = require("./actions.js");
const { call } = require("./daemon.js");
const list = require("./list.js");
const query = require("./query.js");
const { pause } = require("./reading.js");
const view = require("./view.js");

const FOLLOW_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 3000;
const ANY_KIND = ["auto", "Any kind"];

let isShown = true;
let isBusy = false;
let searchedAt = "";
let libraries = "";
/** @type {import("./actions.js").Found | null} */
let shown = null;

entrypoints.setup({ panels: { segue: { show: () => (isShown = true), hide: () => (isShown = false) } } });

/** @param {object} [region] */
const choice = (region) => ({
  options: { kind: view.byId("kind").value, length: Number(view.byId("length").value), flop: view.byId("flop").checked, region },
  scope: view.byId("scope").value,
  into: Boolean(view.byId("direction").value),
  unused_only: view.byId("unused").checked,
});

/** @param {unknown} error */
const sentenceOf = (error) => (error instanceof Error ? error.message : String(error));

/** One at a time, since each reads the project and then changes it. @param {() => Promise<string>} action */
async function perform(action) {
  if (isBusy) return;
  isBusy = true;
  document.body.className = "busy";
  try {
    view.say(await action());
  } catch (error) {
    view.say(sentenceOf(error), true);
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

function clearResults() {
  shown = null;
  query.show(null, () => {});
  list.show(null, {});
}

/** A region belongs to its frame, so it outlasts a change of choices and no more. */
async function findMatch(keepsRegion = false) {
  const [before, key] = [shown?.audition, searchedAt];
  clearResults();
  searchedAt = await actions.playheadKey();
  const isSameFrame = keepsRegion && searchedAt === key && before?.into === choice().into;
  const found = await actions.findMatch(choice(isSameFrame ? before.region : undefined), view.showProgress);
  offerBins();
  return show(found);
}

async function findSource() {
  clearResults();
  searchedAt = await actions.playheadKey();
  const traced = await actions.findSource(view.showProgress);
  list.showSources(traced.finding.sources, (source, how) => perform(() => actions.keepSource(traced, source, how)));
  return traced.finding.summary;
}

/** Gives the search's note. @param {import("./actions.js").Found} found */
function show(found) {
  shown = found;
  query.show(found.audition, (region) => perform(async () => show(await actions.findAgain(found, { region }))));
  list.show(found.audition, {
    Open: (pair) => perform(() => actions.openMatch(found, pair)),
    Marker: (pair) => perform(() => actions.markMatch(found, pair)),
    Place: (pair) => perform(() => actions.placeMatch(found, pair)),
    Reject: (pair) => perform(() => call("Judge", { pair, verdict: "reject" }).then(() => "Rejected. The ranking learns from that.")),
  });
  if (view.byId("exact").checked) refine(found);
  return found.audition.note;
}

/** It reads nothing of the project, so the buttons work meanwhile. @param {import("./actions.js").Found} found */
async function refine(found) {
  const take = (/** @type {any} */ audition) => {
    if (shown !== found) return false;
    Object.assign(found.audition.items, audition.items);
    list.refine(audition.pairs);
    if (view.byId("status").textContent === found.audition.note) view.say(audition.note);
    found.audition.note = audition.note;
    return true;
  };
  view.byId("query").className = "refining";
  try {
    take((await actions.findAgain(found, { exact: true }, take)).audition);
  } catch (error) {
    if (shown === found) view.say(sentenceOf(error), true);
  } finally {
    if (shown === found) view.byId("query").className = "";
  }
}

/** The count is of limits that would otherwise be forgotten while the options are folded away. */
function labelOptions() {
  const { options, scope, unused_only } = choice();
  const count = [options.length, options.flop, scope, unused_only].filter(Boolean).length;
  view.byId("more").textContent = count ? `Options (${count})` : "Options";
}

/** Premiere has no event for the playhead, and a panel can have no shortcut. It is parked when two looks agree. */
async function followPlayhead() {
  for (let seen = ""; ; await pause(FOLLOW_MILLISECONDS)) {
    const key = isShown && view.byId("follow").checked ? await actions.playheadKey().catch(() => "") : "";
    if (key && key === seen && key !== searchedAt) await perform(findMatch);
    seen = key;
  }
}

/** Another library's matches are not this one's. @param {{current: string, known: string[]}} listed */
function offerLibraries(listed) {
  if (libraries === JSON.stringify(listed)) return;
  if (libraries && JSON.parse(libraries).current !== listed.current) clearResults();
  libraries = JSON.stringify(listed);
  view.offer("library", [["", "Default library"], ...listed.known.map((folder) => [folder, folder])]);
  view.byId("library").value = listed.current;
  view.byId("libraries").style.display = listed.known.length ? "flex" : "none";
}

async function chooseLibrary() {
  const folder = view.byId("library").value;
  view.byId("library").value = JSON.parse(libraries).current;
  offerLibraries(await call("ChooseLibrary", { action: "open", folder }));
  return `Segue now searches, and indexes into, ${folder || "the default library"}.`;
}

async function watchIndexing() {
  for (let revision = 0, failures = Infinity, hasKinds = false; ; ) {
    const state = await call("Watch", { revision }).catch(() => pause(RETRY_MILLISECONDS));
    if (state) offerLibraries(state.libraries);
    view.byId("reset").style.display = state?.has_taste ? "block" : "none";
    if (state?.kinds.length && !hasKinds) view.offer("kind", state.kinds.map((/** @type {string} */ kind) => (kind === "auto" ? ANY_KIND : [kind, `By ${kind}`])));
    [revision, hasKinds] = [state?.revision ?? 0, Boolean(state?.kinds.length)];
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
  source: findSource,
  index: () => actions.indexBins(choice()),
  mark: () => actions.markTimeline(choice(), view.showProgress),
  clear: actions.clearMarkers,
  reset: () => call("ReviewTaste", { reset: true }).then(() => "The next search is ranked by score again."),
};
for (const [id, action] of Object.entries(buttons)) view.byId(id).addEventListener("click", () => perform(action));
for (const id of ["direction", "kind", "length", "scope", "exact", "flop", "unused"]) {
  view.byId(id).addEventListener("change", () => {
    labelOptions();
    if (id === "exact" && shown && view.byId(id).checked) refine(shown);
    else if (searchedAt) perform(() => findMatch(true));
  });
}
view.byId("library").addEventListener("change", () => perform(chooseLibrary));
view.byId("more").addEventListener("click", () => {
  const { style } = view.byId("options");
  style.display = style.display === "block" ? "none" : "block";
});
view.offer("direction", [["", "Cut from it"], ["into", "Cut into it"]]);
view.offer("kind", [ANY_KIND]);
view.offer("length", [["0", "Any length"], ...["1", "2", "4"].map((seconds) => [seconds, `${seconds} s or more`])]);
offerBins();
followPlayhead();
watchIndexing();
