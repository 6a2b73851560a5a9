// The ranked list: choosing a cut, nudging it, and the verdicts.
import { call, fetchPicture, pictureAddress, sign } from "./daemon.js";
import { $, element, fileName, guarded } from "./dom.js";
import * as player from "./player.js";

const NUDGE_REST_MILLISECONDS = 90;
const VERDICT_WORDS = { keep: "Kept", reject: "Rejected" };

/** Every cut that has been kept while this page was open, with the audition that it came from. */
export const keepers = new Map();
export const changes = new EventTarget();

let shown = { cuts: [], chosen: 0 };
let judging = Promise.resolve();

const keyOf = ({ pair: { a, b, kind } }) => [a.media_id, a.frame, b.media_id, b.frame, kind].join();
const sideOf = (cut, side) => ({ ...cut.pair[side], frame: cut.pair[side].frame + cut[`nudge_${side}`] });

/** Results as this list takes them. `details` may have `query`, `label`, `playback` and `audition`. */
export async function withVerdicts(pairs, details, signal) {
  sign(pairs.flatMap((pair) => [pair.a, pair.b]));
  return { ...details, cuts: pairs.length ? (await call("Recall", { pairs }, { signal })).cuts : [], chosen: 0 };
}

export function show(results) {
  shown = results;
  $("#list").replaceChildren(...shown.cuts.map(row));
  shown.cuts.forEach(refresh);
  return choose(shown.chosen);
}

export const move = (rows) => shown.cuts[shown.chosen + rows] && choose(shown.chosen + rows);

/** A second press takes the verdict back. Otherwise the next cut comes up. */
export async function judge(verdict) {
  const cut = shown.cuts[shown.chosen];
  if (!cut) return;
  const isNew = cut.verdict !== verdict;
  await Promise.all([store(cut, () => ({ verdict: isNew ? verdict : "" })), isNew && move(1)]);
}

export async function nudge(side, frames) {
  const cut = shown.cuts[shown.chosen];
  if (!cut) return;
  await store(cut, () => ({ [`nudge_${side}`]: cut[`nudge_${side}`] + frames }));
  if (cut === shown.cuts[shown.chosen]) await choose(shown.chosen, NUDGE_REST_MILLISECONDS);
}

/** Resolves once every verdict so far is stored. */
export const settled = () => judging;

/** In turn, so that quick presses add up. */
function store(cut, change) {
  const results = shown;
  const storing = judging.then(async () => {
    Object.assign(cut, await call("Judge", { ...cut, ...change() }));
    if (results === shown) refresh(cut, shown.cuts.indexOf(cut));
    else noteKeeper(cut, results);
  });
  judging = storing.catch(() => {});
  return storing;
}

async function choose(index, delay = 0) {
  const cut = shown.cuts[(shown.chosen = index)];
  [...$("#list").children].forEach((one, at) => (one.ariaCurrent = at === index));
  $("#list").children[index]?.scrollIntoView({ block: "nearest" });
  for (const button of document.querySelectorAll("#keep, #reject, .nudge button")) button.disabled = !cut;
  caption("a", cut?.pair.a ?? shown.query, cut?.timecode_a, cut?.nudge_a);
  caption("b", cut?.pair.b, cut?.timecode_b, cut?.nudge_b);
  await player.load(cut ? sideOf(cut, "a") : shown.query, cut && sideOf(cut, "b"), shown.playback, delay);
  const next = shown.cuts[index + 1];
  if (next) fetchPicture("preview", [sideOf(next, "a"), sideOf(next, "b")], shown.playback).catch(() => {});
}

function caption(side, position, timecode = position?.timecode, nudged = 0) {
  const isStill = position?.media_id.startsWith("still-");
  $(`#side-${side} strong`).textContent = isStill ? "The timeline's picture" : fileName(position?.path ?? "");
  $(`#side-${side} output`).textContent = isStill ? "" : (timecode ?? "") + (nudged ? ` (${nudged > 0 ? "+" : ""}${nudged})` : "");
  if (isStill) for (const button of document.querySelectorAll(`#side-${side} button`)) button.disabled = true;
}

function row({ pair }, index) {
  const sides = shown.query ? [pair.b] : [pair.a, pair.b];
  const images = sides.map((side) => {
    const image = element("img", { alt: "", loading: "lazy" });
    pictureAddress("thumbnail", [side]).then((address) => (image.src = address), () => {});
    return image;
  });
  const name = element("strong", { title: pair.b.path }, sides.map((side) => fileName(side.path)).join(" → "));
  const heading = element("div", { className: "heading" }, name, element("span", { className: "score" }, pair.score.toFixed(2)));
  const words = element("div", { className: "words" }, heading, element("div", { className: "timecode" }), element("div", { className: "why" }, pair.why));
  return element("li", { onclick: guarded(() => choose(index)) }, ...images, words);
}

function refresh(cut, index) {
  const listed = $("#list").children[index];
  listed.dataset.verdict = cut.verdict;
  const verdict = element("span", { className: "verdict" }, VERDICT_WORDS[cut.verdict] ?? "");
  listed.querySelector(".timecode").replaceChildren(shown.query ? "" : `${cut.timecode_a} → `, cut.timecode_b, cut.pair.b.offline ? " (offline)" : "", verdict);
  noteKeeper(cut, shown);
}

function noteKeeper(cut, { audition }) {
  if (cut.verdict === "keep") keepers.set(keyOf(cut), { cut, audition: audition?.id ?? keepers.get(keyOf(cut))?.audition });
  else keepers.delete(keyOf(cut));
  changes.dispatchEvent(new Event("keepers"));
}

$("#keep").onclick = guarded(() => judge("keep"));
$("#reject").onclick = guarded(() => judge("reject"));
for (const button of document.querySelectorAll("[data-nudge]")) {
  const [side, frames] = button.dataset.nudge.split(" ");
  button.onclick = guarded(() => nudge(side, Number(frames)));
}
