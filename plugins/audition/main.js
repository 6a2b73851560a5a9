// The three views, the keys, and following the daemon.
import * as cuts from "./cuts.js";
import { call, signIn } from "./daemon.js";
import { $, element, fileName, guarded, latestOnly, say } from "./dom.js";
import * as library from "./library.js";
import * as player from "./player.js";

const TOP = 24;
const NOTHING_YET = { cuts: [], chosen: 0, label: "No search yet", note: "Press Find Match in Resolve, or choose a frame in the library." };

const results = { audition: NOTHING_YET, pairs: null };
const placed = new Set();
const nextSearch = latestOnly();
let daemon = { revision: 0, work: [] };
let searching = null;

const view = () => document.body.dataset.view;
const options = () => ({ kind: $("#kind").value, length: Number($("#length").value), top: TOP });
const sendable = () => [...cuts.keepers.values()].filter((one) => one.audition === daemon.audition?.id).map((one) => one.cut);

async function showView(name) {
  document.body.dataset.view = name;
  for (const button of document.querySelectorAll("nav button")) button.ariaPressed = button.dataset.view === name;
  if (name === "library") {
    player.shuttle(0);
    return library.browse();
  }
  const shown = results[name] ?? { cuts: [], chosen: 0, label: "Best pairs", note: "Searching…" };
  $("#subject").textContent = $("#subject").title = shown.label;
  $("#note span").textContent = shown.note;
  $("#note").hidden = !shown.note;
  $("#kind").value = shown.kind ?? $("#kind").value;
  $("#length").value = shown.length ?? 0;
  $("#scope").hidden = !shown.audition;
  $("#scope").value = shown.audition?.whole_library ? "library" : "";
  $("#index-project").hidden = !shown.audition?.unindexed;
  showButtons();
  player.showOnion(false);
  player.shuttle(1);
  await Promise.all([cuts.show(shown), results[name] || findPairs()]);
}

async function showAudition(audition) {
  const { pairs, query, label, approximate, note, kind, length, speed, flopped } = audition;
  const heading = `From ${label}${approximate ? " (approximate frame)" : ""}`;
  const details = { audition, query, note, kind, length, label: heading, playback: { speed, flopped } };
  results.audition = await cuts.withVerdicts(pairs, details, nextSearch());
  await showView("audition");
}

async function findFrom(position, { kind, length } = { kind: $("#library-kind").value, length: 0 }) {
  if (!position) return;
  const signal = nextSearch();
  const { query, matches, note } = await call("Find", { media_id: position.media_id, at: `${position.frame}f`, options: { kind, length, top: TOP } }, { signal });
  const pairs = matches.map(({ kind, score, parts, why, ...b }) => ({ a: query, b, kind, score, parts, why }));
  const label = `From ${fileName(query.path)} ${query.timecode}`;
  results.audition = await cuts.withVerdicts(pairs, { query, note, label, kind, length }, signal);
  say("");
  await showView("audition");
}

async function findPairs() {
  const signal = nextSearch();
  const onProgress = (progress) => showWork((searching = progress));
  const { pairs, note } = await call("Pairs", { options: options() }, { signal, onProgress }).finally(() => onProgress(null));
  results.pairs = await cuts.withVerdicts(pairs, { note, label: "The library's best pairs", ...options() }, signal);
  if (view() === "pairs") await showView("pairs");
}

async function searchAgain() {
  const { audition, query } = results.audition;
  if (view() === "pairs") return findPairs();
  if (!audition) return findFrom(query, options());
  const request = { audition: audition.id, options: options(), whole_library: Boolean($("#scope").value), for_page: true };
  const answer = await call("FindAtPlayhead", request, { signal: nextSearch() });
  // The daemon's own news brings the answer, unless a later Find Match has taken this one's place there.
  if (daemon.audition?.id !== audition.id) await showAudition(answer.audition);
}

async function send(place) {
  await cuts.settled();
  if ($("#send").hidden) return say("Resolve is not listening for these. Press Find Match there, or save them as OTIO.");
  const audition = daemon.audition.id;
  const placing = (cut) => [audition, cut.pair.b.media_id, cut.timecode_a, cut.timecode_b].join();
  const sent = sendable().filter((cut) => !place || !placed.has(placing(cut)));
  if (place && !sent.length) return say("They are all placed. To place them again, press Find Match first.");
  say("Sending…");
  const { outcome, done } = await call("Send", { audition, cuts: sent, place });
  if (place && done) for (const cut of sent) placed.add(placing(cut));
  say(outcome, !done);
}

async function save() {
  await cuts.settled();
  const { otio } = await call("Export", { cuts: [...cuts.keepers.values()].map((one) => one.cut) });
  const href = URL.createObjectURL(new Blob([Uint8Array.from(atob(otio), (letter) => letter.charCodeAt(0))]));
  element("a", { href, download: "Segue keepers.otio" }).click();
}

function showButtons() {
  const [count, isCurrent] = [sendable().length, view() === "audition" && results.audition.audition?.id === daemon.audition?.id];
  Object.assign($("#send"), { hidden: !(isCurrent && daemon.listening), disabled: !count, textContent: `Mark ${count || "keepers"} in Resolve` });
  Object.assign($("#place"), { hidden: $("#send").hidden || !daemon.can_place, disabled: !count });
  Object.assign($("#save"), { disabled: !cuts.keepers.size, textContent: `Save ${cuts.keepers.size || "keepers"} as OTIO` });
}

function showWork() {
  const progress = searching ?? daemon.work.at(-1);
  $("#work").hidden = !progress;
  $("#work span").textContent = progress ? `${progress.stage} ${progress.activity}` : "";
  $("#work progress").value = progress?.fraction ?? 0;
}

function follow(before) {
  const hasChanged = (field) => JSON.stringify(before[field]) !== JSON.stringify(daemon[field]);
  for (const select of hasChanged("kinds") ? [$("#kind"), $("#library-kind")] : []) {
    select.replaceChildren(...daemon.kinds.map((kind) => element("option", { value: kind }, `By ${kind}`)));
  }
  if (hasChanged("notice") || hasChanged("audition")) say(daemon.notice, true);
  if (hasChanged("failed")) library.showFailures(daemon.failed);
  if (hasChanged("media")) results.pairs = null;
  $("#watched").textContent = daemon.watched_folder;
  showWork();
  showButtons();
  if (hasChanged("audition")) return showAudition(daemon.audition);
  if (hasChanged("media") && view() === "library") return showView("library");
  // Once the project's clips are in, the list that lacked them is out of date.
  const isLacking = view() === "audition" && results.audition.audition?.unindexed;
  if (isLacking && before.work.length && !daemon.work.length) return searchAgain();
}

const VIEW_KEYS = { 1: () => showView("audition"), 2: () => showView("library"), 3: () => showView("pairs") };
const LIBRARY_KEYS = {
  arrowleft: (event) => library.step(event.shiftKey ? -10 : -1),
  arrowright: (event) => library.step(event.shiftKey ? 10 : 1),
  arrowup: () => library.move(-1),
  arrowdown: () => library.move(1),
  enter: () => findFrom(library.position()),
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
  m: player.toggleSound,
  "[": () => cuts.nudge("a", -1),
  "]": () => cuts.nudge("a", 1),
  ",": () => cuts.nudge("b", -1),
  ".": () => cuts.nudge("b", 1),
  enter: () => cuts.judge("keep"),
  x: () => cuts.judge("reject"),
  s: () => send(false),
};

document.onkeydown = (event) => {
  const isTyping = event.target.matches("input:not([type=range]), select");
  // A button that was reached with Tab keeps its own keys.
  const isPressing = event.target.matches("button") && [" ", "Enter"].includes(event.key);
  const action = { ...VIEW_KEYS, ...(view() === "library" ? LIBRARY_KEYS : CUT_KEYS) }[event.key.toLowerCase()];
  if (!action || isTyping || isPressing || event.metaKey || (event.ctrlKey && !event.altKey)) return;
  event.preventDefault();
  guarded(action)(event);
};
document.onclick = (event) => event.detail && event.target.closest("button")?.blur();
for (const button of document.querySelectorAll("nav button")) button.onclick = guarded(() => showView(button.dataset.view));
$("#kind").onchange = $("#length").onchange = $("#scope").onchange = guarded(({ target }) => (target.blur(), searchAgain()));
$("#library-kind").onchange = ({ target }) => target.blur();
$("#scrubber button").onclick = guarded(LIBRARY_KEYS.enter);
$("#index-project").onclick = guarded(async () => say((await call("QueueIndex", { audition: results.audition.audition.id })).summary));
$("#send").onclick = guarded(() => send(false));
$("#place").onclick = guarded(() => send(true));
$("#save").onclick = guarded(save);
cuts.changes.addEventListener("keepers", showButtons);
window.onhashchange = () => location.reload();

guarded(async () => {
  await signIn();
  document.body.dataset.view = "library";
  for (;;) {
    const before = daemon;
    daemon = await call("Watch", { revision: before.revision, from_page: true });
    guarded(follow)(before);
  }
})();
