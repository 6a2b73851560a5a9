// The list of matches, or of sources.
const { picture } = require("./daemon.js");
const { matchOf, refined } = require("./rows.js");
const { add, byId } = require("./view.js");

const STRIP_FRAMES = 16;

/** @typedef {import("./rows.js").Row} Row */

const list = byId("matches");
/** @type {Map<Row, {group: HTMLElement, shows: string}>} */
const drawn = new Map();
/** @type {Row[]} */
let rows = [];
/** @type {{speed: number, buttons: Record<string, (pair: any) => void>}} */
let setting = { speed: 1, buttons: {} };
let isPointedAt = false;

/** @param {any} audition @param {typeof setting.buttons} buttons by label */
function show(audition, buttons) {
  list.textContent = "";
  drawn.clear();
  [rows, setting] = [[], { speed: audition?.speed, buttons }];
  refine(audition?.pairs ?? []);
}

/** In place of the matches. @param {any[]} sources @param {(source: any, how: "Open" | "Marker" | "Place") => void} keep */
function showSources(sources, keep) {
  show(null, {});
  for (const source of sources) {
    const { position, choice, remark } = source;
    const row = add(list, "div", choice ? "match take" : "match");
    const image = add(add(row, "div", "frame"), "img", "still");
    picture({ picture: "frame", a: position }).then((drawn) => image.setAttribute("src", drawn), () => {});
    const words = add(row, "div", "words");
    add(words, "div", "name", position.path.split(/[\\/]/).pop()).title = position.path;
    add(words, "div", "faint", position.timecode + (position.offline ? " (offline)" : ""));
    add(words, "div", "why", remark);
    const tools = add(words, "div", "tools");
    for (const how of /** @type {const} */ (["Open", "Marker", "Place"])) {
      add(tools, "button", "", how).addEventListener("click", () => keep(source, how));
    }
  }
}

/** Takes in a better answer to the same search. @param {any[]} pairs */
function refine(pairs) {
  rows = refined([...drawn.keys()], pairs);
  rows.forEach(draw);
  // No row moves from under a pointer that is on its way to a button.
  if (!isPointedAt) arrange();
}

function arrange() {
  rows = [...new Set([...rows, ...[...drawn.keys()].filter((row) => row.isHeld)])];
  const before = new Map(drawn);
  if (rows.length === before.size && [...before.keys()].every((row, at) => row === rows[at])) return;
  drawn.clear();
  for (const row of rows) drawn.set(row, /** @type {{group: HTMLElement, shows: string}} */ (before.get(row)));
  for (const { group } of before.values()) list.removeChild(group);
  for (const { group } of drawn.values()) list.appendChild(group);
}

/** @param {Row} row */
function draw(row) {
  const { pair, isOpen } = row;
  const [old, shows] = [drawn.get(row), JSON.stringify([pair, isOpen])];
  if (old?.shows === shows) return;
  const group = old?.group ?? add(list, "div", "group");
  drawn.set(row, { group, shows });
  group.textContent = "";
  const tools = addMatch(add(group, "div", "match"), pair, row);
  if (!pair.takes.length) return;
  const label = isOpen ? "Hide takes" : `${pair.takes.length} other take${pair.takes.length === 1 ? "" : "s"}`;
  add(tools, "button", "", label).addEventListener("click", () => draw(Object.assign(row, { isOpen: !isOpen, isHeld: true })));
  for (const take of isOpen ? pair.takes : []) addMatch(add(group, "div", "match take"), take, row);
}

/** Gives the place for its buttons. @param {HTMLElement} parent @param {any} pair @param {Row} row */
function addMatch(parent, pair, row) {
  const [match, frame] = [matchOf(pair), add(parent, "div", "frame")];
  const { zoom, across, down, flopped } = match.reframing;
  // A thumbnail is as shot, and UXP's transforms cannot be relied on, so the daemon draws a reframed frame.
  const kind = zoom > 1 || across || down || flopped ? "frame" : "thumbnail";
  const image = add(frame, "img", "still");
  picture({ picture: kind, a: match }).then((source) => image.setAttribute("src", source), () => {});
  scrubOnHover(frame, { picture: "strip", a: pair.a, b: pair.b, speed: setting.speed, into: pair.into });
  const words = add(parent, "div", "words");
  const heading = add(words, "div", "heading");
  add(heading, "div", "name", match.path.split(/[\\/]/).pop());
  add(heading, "div", "kind", pair.kind);
  add(heading, "div", "score", pair.score.toFixed(2));
  add(words, "div", "faint", match.timecode + (match.offline ? " (offline)" : ""));
  add(words, "div", "why", pair.why);
  const tools = add(words, "div", "tools");
  for (const [label, press] of Object.entries(setting.buttons)) {
    add(tools, "button", "", label).addEventListener("click", () => {
      row.isHeld = true;
      press(pair);
    });
  }
  return tools;
}

/** The left half of the frame plays into the cut, and the right half out of it. @param {HTMLElement} frame @param {object} request */
function scrubOnHover(frame, request) {
  const [strip, cut] = [add(frame, "img", "strip"), add(frame, "div", "cut")];
  let isAsked = false;
  frame.addEventListener("mousemove", (event) => {
    if (!isAsked) picture(request).then((source) => strip.setAttribute("src", source), () => (isAsked = false));
    isAsked = true;
    const { left, width } = frame.getBoundingClientRect();
    const index = Math.min(Math.max(Math.floor(((event.clientX - left) / width) * STRIP_FRAMES), 0), STRIP_FRAMES - 1);
    strip.style.left = `${-100 * index}%`;
    strip.style.display = cut.style.display = strip.getAttribute("src") ? "block" : "none";
  });
  frame.addEventListener("mouseleave", () => (strip.style.display = cut.style.display = "none"));
}

list.addEventListener("mouseenter", () => (isPointedAt = true));
list.addEventListener("mouseleave", () => {
  isPointedAt = false;
  arrange();
});

module.exports = { refine, show, showSources };
