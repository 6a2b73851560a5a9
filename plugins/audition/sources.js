// The Sources view: the references, and the events of one of them or of the last Find Source.
import * as comparison from "./comparison.js";
import { blobOf, call, pictureAddress, sign } from "./daemon.js";
import { $, download, element, fileName, guarded, latestOnly, say } from "./dom.js";

const NOTHING_YET = "Nothing has been conformed yet. Name a finished video below, or press Find Source in Resolve.";

const [nextListing, nextConform] = [latestOnly(), latestOnly()];
let wanted = "";
let finding = null;
let bridge = {};
/** `result` is a ConformResult. `at` is the chosen event's place in it, and `choice` which of its sources plays. */
let shown = { result: null, at: 0, choice: 0 };

const spansOf = (event) => (event?.source ? [event.source, ...event.alternatives] : []);
const chosenEvent = () => shown.result?.events[shown.at];
const isFinding = () => Boolean(finding) && shown.result === finding.excerpt;
const nameOf = ({ path, offline }) => fileName(path) + (offline ? " (offline)" : "");

/** What `refresh` is to show: a reference, or a new finding. */
export function choose(id, newFinding = finding) {
  [wanted, finding] = [id, newFinding];
}

export async function refresh() {
  const signal = nextListing();
  const { references } = await call("ListReferences", {}, { signal });
  const options = references.map((one) => [one.id, `${nameOf(one)} · ${new Date(one.conformed).toLocaleString()} · ${one.method}`]);
  if (finding) options.unshift([finding.id, `Find Source in ${fileName(finding.excerpt.reference.path)}`]);
  if (!options.some(([id]) => id === wanted)) wanted = options[0]?.[0];
  $("#references").replaceChildren(...options.map(([value, label]) => element("option", { value, selected: value === wanted }, label)));
  $("#references").hidden = !options.length;
  const result = wanted && (wanted === finding?.id ? finding.excerpt : await call("OpenReference", { id: wanted }, { signal }));
  if (!result || JSON.stringify(result) !== JSON.stringify(shown.result)) await show(result);
}

export async function conform(path, onProgress) {
  const { reference, note, failed } = await call("Conform", { path }, { signal: nextConform(), onProgress });
  say([note, ...failed.map((one) => `${fileName(one.path)}: ${one.reason}.`)].join(" ").trim());
  $("#conform").reset();
  choose(reference.id);
  await refresh();
}

export function move(events) {
  return shown.result?.events[shown.at + events] && select(shown.at + events);
}

export function nextChoice(step) {
  const count = spansOf(chosenEvent()).length;
  return count > 1 && select(shown.at, (shown.choice + step + count) % count);
}

/** `id` is that of the finding whose sources may be sent now, if any. */
export function offerSending(id, canPlace) {
  bridge = { id, canPlace };
  showButtons();
}

export async function send(place) {
  if ($("#send-source").hidden) return;
  const source = finding.sources.find((one) => one.track === chosenEvent().track && one.choice === shown.choice);
  if (place && source.isPlaced) return say("It is placed already. To place it again, press Find Source first.");
  say("Sending…");
  const { track, choice, position, item } = source;
  const { outcome, done } = await call("Send", { audition: finding.id, source: { track, choice, position, item }, place });
  source.isPlaced ||= place && done;
  say(outcome, !done);
}

function show(result) {
  const events = result?.events ?? [];
  shown = { result, at: 0, choice: 0 };
  sign(events.flatMap((event) => event.source ?? []));
  $("#tally").textContent = isFinding() ? finding.summary : (result?.summary ?? NOTHING_YET);
  $("#events").replaceChildren(...events.map(row));
  $("#outline").replaceChildren(...events.map(stretch));
  $("#outline").style.setProperty("--tracks", 1 + events.reduce((most, event) => Math.max(most, event.track), 0));
  return select(0);
}

function select(at, choice = 0) {
  const keepsPlace = at === shown.at && choice !== shown.choice;
  Object.assign(shown, { at, choice });
  const [event, reference] = [chosenEvent(), shown.result?.reference];
  const [spans, source] = [spansOf(event), spansOf(event)[choice]];
  for (const list of [$("#events"), $("#outline")]) [...list.children].forEach((item, place) => (item.ariaCurrent = place === at));
  $("#events").children[at]?.scrollIntoView({ block: "nearest" });
  Object.assign($("#event-side strong"), { textContent: reference ? nameOf(reference) : "", title: reference?.path ?? "" });
  Object.assign($("#source-side strong"), { textContent: source ? nameOf(source) : "None", title: source?.path ?? "" });
  $("#remark").textContent = source ? [`Score ${source.score.toFixed(2)}`, source.changes, event.why].filter(Boolean).join(" · ") : "";
  $("#alternative").hidden = spans.length < 2;
  $("#alternative span").textContent = `Source ${choice + 1} of ${spans.length}`;
  showButtons();
  const request = event && { reference: reference.id, track: event.track, start_frame: event.start_frame, choice };
  const away = [reference, source].filter((one) => one?.offline).map((one) => fileName(one.path));
  return comparison.load(request, { keepsPlace, caveat: away.length ? `Offline: ${away.join(" and ")}` : "" });
}

function row(event, at) {
  const { source, alternatives, status, why, track, dissolve_frames: dissolve } = event;
  const part = (className, ...children) => element("div", { className }, ...children);
  const image = element("img", { alt: "", loading: "lazy" });
  if (source) {
    const frame = Math.floor((source.source_start_frame + source.source_end_frame - 1) / 2);
    pictureAddress("thumbnail", [{ media_id: source.media_id, frame }]).then((address) => (image.src = address), () => {});
  }
  const places = alternatives.map((one) => `${nameOf(one)} ${one.source_start_timecode}`);
  const others = places.length && `${status === "exact" ? "also in" : "or"} ${places.join(", ")}`;
  const remarks = [track && `split screen, part ${track + 1}`, source?.changes, dissolve && `${dissolve}-frame dissolve in`, why, others];
  const name = element("strong", { title: source?.path ?? "" }, source ? nameOf(source) : "No source");
  const heading = part("heading", part("number", `${at + 1}`), name, part("kind", status));
  const times = `${event.start_timecode} to ${event.end_timecode}${source ? ` ← ${source.source_start_timecode}` : ""}`;
  const words = part("words", heading, part("timecode", times), part("why", remarks.filter(Boolean).join("; ")));
  return choosing(at, status, element("li", {}, part("thumbnail", image), words));
}

function stretch({ start_frame: start, end_frame: end, track, status }, at) {
  const share = (frames) => `${(100 * frames) / shown.result.reference.frames}%`;
  const bar = element("div");
  Object.assign(bar.style, { left: share(start), width: share(end - start), bottom: `${12 * track}px` });
  return choosing(at, status, bar);
}

function choosing(at, status, item) {
  item.dataset.status = status;
  item.onclick = guarded(() => select(at));
  return item;
}

function showButtons() {
  $("#send-source").hidden = !(isFinding() && bridge.id === finding.id && chosenEvent()?.source);
  $("#place-source").hidden = $("#send-source").hidden || !bridge.canPlace;
  for (const button of document.querySelectorAll("[data-export]")) button.hidden = !shown.result || isFinding();
}

async function save(format) {
  const { reference, exports } = await call("OpenReference", { id: shown.result.reference.id, [format]: true });
  download(blobOf(exports[format]), `${fileName(reference.path).replace(/\.[^.]*$/, "")} conformed.${format}`);
}

$("#references").onchange = guarded(({ target }) => (target.blur(), choose(target.value), refresh()));
$("#alternative").onclick = guarded(() => nextChoice(1));
$("#send-source").onclick = guarded(() => send(false));
$("#place-source").onclick = guarded(() => send(true));
for (const button of document.querySelectorAll("[data-export]")) button.onclick = guarded(() => save(button.dataset.export));
