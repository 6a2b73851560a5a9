// The four views, the keys, and following the daemon.
import * as choices from "./choices.js";
import * as comparison from "./comparison.js";
import * as cuts from "./cuts.js";
import { call, signIn } from "./daemon.js";
import { $, guarded, latestOnly, say, typedPath } from "./dom.js";
import * as library from "./library.js";
import * as player from "./player.js";
import * as region from "./region.js";
import * as searches from "./searches.js";
import * as sending from "./sending.js";
import * as sources from "./sources.js";

const placeholder = (label, note) => ({ rows: [], choices: choices.PLAIN, label, note });

const results = { audition: placeholder("No search yet", "Press Find Match in Resolve, or choose a frame in the library."), pairs: null };
const nextSearch = { audition: latestOnly(), pairs: latestOnly() };
/** By view: the search that is under way, with its `progress` and whether it `isRefining`. */
const searching = {};
let daemon = { revision: 0, work: [] };

const view = () => document.body.dataset.view;

async function showView(name) {
  document.body.dataset.view = name;
  for (const button of document.querySelectorAll("nav button")) button.ariaPressed = button.dataset.view === name;
  showState();
  comparison.play(name === "sources");
  if (name === "library" || name === "sources") {
    player.shuttle(0);
    return name === "library" ? library.browse() : sources.refresh();
  }
  const shown = results[name] ?? placeholder("Best pairs", "Searching…");
  $("#subject").textContent = shown.label;
  $("#index-project").hidden = !shown.audition?.unindexed || shown.choices.within.length > 0;
  showNote(shown);
  choices.show(shown);
  player.showOnion(false);
  player.shuttle(1);
  await Promise.all([cuts.show(shown), region.show(shown.query, shown.choices.region), results[name] || findPairs(choices.PLAIN)]);
}

function showNote({ note }) {
  $("#note span").textContent = note;
  $("#note").hidden = !note;
}

/** The first answer becomes the view's list, unless it is `refining` one already, and the rest refine that. */
async function search(name, ask, refining) {
  const state = (searching[name] = { isRefining: Boolean(refining) });
  const onProgress = (progress) => ((state.progress = progress), showState());
  const onResults = guarded((answer) => {
    state.progress = null;
    if (!refining) {
      [refining, results[name], state.isRefining] = [answer, answer, true];
      if (name === "audition") say("");
      return (name === "audition" || view() === name) && showView(name);
    }
    const playing = cuts.refine(refining, answer.rows);
    // An empty answer's note would deny the rows that the editor is still using.
    if (answer.rows.length || !refining.rows.length) refining.note = answer.note;
    if (view() === name) showNote(refining);
    showState();
    return playing;
  });
  showState();
  try {
    await ask({ signal: nextSearch[name](), onProgress, onResults });
  } finally {
    if (searching[name] === state) searching[name] = null;
    showState();
  }
}

/** `from` has an `audition` or a `query`. */
function findMatches(from, chosen, refining) {
  const [ask, source] = from.audition ? [searches.fromAudition, from.audition] : [searches.fromFrame, from.query];
  return source && search("audition", (listeners) => ask(source, chosen, choices.wantsExact(), listeners), refining);
}

const findFrom = (query) => findMatches({ query }, { ...choices.PLAIN, kind: $("#library-kind").value });
const findPairs = (chosen) => search("pairs", (listeners) => searches.bestPairs(chosen, listeners));
const refine = () => findMatches(results.audition, results.audition.choices, results.audition);

async function searchAgain(changes) {
  if (view() === "pairs") return findPairs(choices.read());
  try {
    await findMatches(results.audition, { ...results.audition.choices, ...choices.read(), ...changes });
  } catch (error) {
    if (error.name !== "AbortError" && view() === "audition") await region.show(results.audition.query, results.audition.choices.region);
    throw error;
  }
}

async function showAudition(audition) {
  const signal = nextSearch.audition();
  results.audition = await searches.resultsOf(audition, signal);
  await Promise.all([guarded(showView)("audition"), choices.wantsExact() && !audition.exact && refine()]);
}

function showState() {
  const progress = searching.audition?.progress ?? searching.pairs?.progress ?? searching.sources?.progress ?? daemon.work.at(-1);
  $("#work").hidden = !progress;
  $("#work span").textContent = progress ? `${progress.stage} ${progress.activity}` : "";
  $("#work progress").value = progress?.fraction ?? 0;
  $("#refining").hidden = !(view() === "audition" && searching.audition?.isRefining && choices.wantsExact());
  const isCurrent = view() === "audition" && daemon.listening && results.audition.audition?.id === daemon.audition?.id;
  sending.offer(isCurrent ? daemon.audition?.id : undefined, daemon.can_place);
  sources.offerSending(daemon.listening ? daemon.finding?.id : undefined, daemon.can_place);
}

async function conform(path) {
  const state = (searching.sources = {});
  try {
    await sources.conform(path, (progress) => ((state.progress = progress), showState()));
  } finally {
    if (searching.sources === state) searching.sources = null;
    showState();
  }
}

function follow(before) {
  const hasChanged = (field) => JSON.stringify(before[field]) !== JSON.stringify(daemon[field]);
  // Other changes to the audition are the answers to this page's own calls.
  const idOf = ({ audition, finding }) => (audition ?? finding)?.id;
  // A page that was opened at a reference stays there, whatever was last searched.
  const isNew = Boolean(idOf(daemon)) && idOf(before) !== idOf(daemon) && !(view() === "sources" && !before.revision);
  if (before.libraries && before.libraries.current !== daemon.libraries.current) return location.reload();
  if (hasChanged("libraries")) library.offerLibraries(daemon.libraries);
  if (hasChanged("kinds")) choices.offerKinds(daemon.kinds);
  if (hasChanged("notice") || isNew) say(daemon.notice, true);
  if (hasChanged("failed")) library.showFailures(daemon.failed);
  if (hasChanged("media")) results.pairs = null;
  if (hasChanged("has_taste") && view() !== "pairs") results.pairs = null;
  $("#reset-taste").hidden = !daemon.has_taste;
  $("#watched").textContent = daemon.watched_folder;
  showState();
  if (isNew && daemon.audition) return showAudition(daemon.audition);
  if (isNew) return sources.choose(daemon.finding.id, daemon.finding), showView("sources");
  if (hasChanged("media") && view() === "library") return showView("library");
  // Once the project's clips are in, the list that lacked them is out of date.
  const isLacking = view() === "audition" && results.audition.audition?.unindexed && !searching.audition;
  if (isLacking && before.work.length && !daemon.work.length) return searchAgain();
}

const VIEW_KEYS = { 1: () => showView("audition"), 2: () => showView("library"), 3: () => showView("pairs"), 4: () => showView("sources") };
const LIBRARY_KEYS = {
  arrowleft: (event) => library.step(event.shiftKey ? -10 : -1),
  arrowright: (event) => library.step(event.shiftKey ? 10 : 1),
  arrowup: () => library.move(-1),
  arrowdown: () => library.move(1),
  enter: () => findFrom(library.position()),
};
const SOURCE_KEYS = {
  arrowup: () => sources.move(-1),
  arrowdown: () => sources.move(1),
  arrowleft: () => comparison.step(-1),
  arrowright: () => comparison.step(1),
  home: () => comparison.step(-Infinity),
  end: () => comparison.step(Infinity),
  " ": () => comparison.play(),
  d: comparison.toggleDifference,
  a: (event) => sources.nextChoice(event.shiftKey ? -1 : 1),
  s: () => sources.send(false),
};
const CUT_KEYS = {
  arrowup: () => cuts.move(-1),
  arrowdown: () => cuts.move(1),
  arrowleft: () => player.step(-1),
  arrowright: () => player.step(1),
  " ": player.togglePlay,
  j: () => player.shuttleTowards(-1),
  k: () => player.shuttle(0),
  l: () => player.shuttleTowards(1),
  o: () => player.showOnion(),
  r: cuts.toggleReframing,
  t: () => cuts.toggleTakes(),
  m: player.toggleSound,
  "[": () => cuts.nudge("a", -1),
  "]": () => cuts.nudge("a", 1),
  ",": () => cuts.nudge("b", -1),
  ".": () => cuts.nudge("b", 1),
  enter: () => cuts.judge("keep"),
  x: () => cuts.judge("reject"),
  s: () => sending.send(false),
};

document.onkeydown = (event) => {
  const isTyping = event.target.matches("input:not([type=range], [type=checkbox]), select");
  // A control that was reached with Tab keeps its own keys.
  const isPressing = event.target.matches("button, summary, [type=checkbox]") && [" ", "Enter"].includes(event.key);
  const action = { ...VIEW_KEYS, ...({ library: LIBRARY_KEYS, sources: SOURCE_KEYS }[view()] ?? CUT_KEYS) }[event.key.toLowerCase()];
  if (!action || isTyping || isPressing || event.metaKey || (event.ctrlKey && !event.altKey)) return;
  event.preventDefault();
  guarded(action)(event);
};
document.onclick = (event) => event.detail && event.target.closest("button, summary")?.blur();
for (const button of document.querySelectorAll("nav button")) button.onclick = guarded(() => showView(button.dataset.view));
$("#choices").onchange = guarded(({ target }) => (target.blur(), target.id === "exact" && target.checked ? refine() : searchAgain()));
$("#choices").onsubmit = (event) => event.preventDefault();
region.changes.addEventListener("region", guarded((event) => searchAgain({ region: event.region })));
$("#library-kind").onchange = ({ target }) => target.blur();
$("#scrubber button").onclick = guarded(LIBRARY_KEYS.enter);
$("#from-file").onclick = guarded(() => $("#add").reportValidity() && findFrom({ path: typedPath($("#add input")) }));
$("#index-project").onclick = guarded(async () => say((await call("QueueIndex", { audition: results.audition.audition.id })).summary));
$("#conform").onsubmit = guarded((event) => (event.preventDefault(), document.activeElement.blur(), conform(typedPath($("#conform input")))));
$("#reset-taste").onclick = guarded(async () => {
  await call("ReviewTaste", { reset: true });
  return searchAgain();
});
window.onhashchange = () => location.reload();

guarded(async () => {
  const reference = await signIn();
  document.body.dataset.view = "library";
  if (reference) sources.choose(reference), guarded(showView)("sources");
  for (;;) {
    const before = daemon;
    daemon = await call("Watch", { revision: before.revision, from_page: true });
    guarded(follow)(before);
  }
})();
