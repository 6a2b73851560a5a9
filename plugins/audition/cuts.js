// The ranked list: choosing a cut, nudging it, and the verdicts.
import { call, fetchPicture, isReframed } from "./daemon.js";
import { $, fileName, guarded } from "./dom.js";
import * as list from "./list.js";
import * as player from "./player.js";
import { family, matchSide, refined } from "./rows.js";

const NUDGE_REST_MILLISECONDS = 90;

/** Every cut that has been kept while this page was open, with the audition that it came from. */
export const keepers = new Map();
export const changes = new EventTarget();

let shown = { rows: [] };
let playing = "";
let wantsReframing = true;
let judging = Promise.resolve();

const keyOf = ({ pair: { a, b, kind } }) => [a.media_id, a.frame, b.media_id, b.frame, kind].join();
const actions = { choose: guarded(choose), toggleTakes: guarded(toggleTakes) };

/** `results` has `rows`, and may have `query`, `choices`, `speed` and `audition`. It is given `chosen`. */
export function show(results) {
  [shown, playing, wantsReframing] = [results, "", true];
  shown.chosen ??= shown.rows[0];
  draw();
  list.reveal(shown.chosen);
  return play();
}

/** Takes in a better answer to the same search. */
export function refine(results, rows) {
  results.rows = refined(results, rows);
  results.chosen ??= results.rows[0];
  if (results !== shown) return;
  draw();
  return play({ isVariant: true });
}

export function move(rows) {
  const next = neighbour(rows);
  return next && choose(next);
}

/** A second press takes the verdict back. Otherwise the next cut comes up. */
export async function judge(verdict) {
  if (!shown.chosen) return;
  const isNew = shown.chosen.cut.verdict !== verdict;
  await Promise.all([store(shown.chosen, () => ({ verdict: isNew ? verdict : "" })), isNew && move(1)]);
}

export async function nudge(side, frames) {
  const row = shown.chosen;
  if (!row) return;
  await store(row, (cut) => ({ [`nudge_${side}`]: cut[`nudge_${side}`] + frames }));
  if (row === shown.chosen) await play({ delay: NUDGE_REST_MILLISECONDS });
}

export function toggleTakes(row = shown.rows.find((one) => family(one).includes(shown.chosen))) {
  if (!row?.takes.length) return;
  row.isOpen = !row.isOpen;
  return row.takes.includes(shown.chosen) ? choose(row) : draw();
}

export function toggleReframing() {
  if ($("#reframe").hidden) return;
  wantsReframing = !wantsReframing;
  return play({ isVariant: true });
}

/** Resolves once every verdict so far is stored. */
export const settled = () => judging;

/** In turn, so that quick presses add up. */
function store(row, change) {
  const results = shown;
  row.isTouched = results.hasStarted = true;
  const storing = judging.then(async () => {
    row.cut = await call("Judge", { ...row.cut, ...change(row.cut) });
    noteKeepers([row], results);
    draw();
  });
  judging = storing.catch(() => {});
  return storing;
}

function neighbour(rows) {
  const all = list.visible(shown.rows);
  return all[all.indexOf(shown.chosen) + rows];
}

function choose(row) {
  Object.assign(shown, { chosen: row, hasStarted: true });
  [playing, wantsReframing] = ["", true];
  draw();
  list.reveal(row);
  return play();
}

function draw() {
  list.draw(shown, actions);
  noteKeepers(shown.rows.flatMap(family), shown);
}

/** The player is left alone if it has these very pictures already. */
async function play(how) {
  const { chosen, query, choices, speed } = shown;
  const [cut, into] = [chosen?.cut, Boolean(choices?.into)];
  const sides = cut ? sidesOf(cut, wantsReframing) : into ? [undefined, query] : [query, undefined];
  for (const button of document.querySelectorAll("#keep, #reject, .nudge button")) button.disabled = !cut;
  ["a", "b"].forEach((side, at) => caption(side, sides[at], cut?.[`timecode_${side}`], cut?.[`nudge_${side}`]));
  Object.assign($("#reframe"), { hidden: !(cut && isReframed(cut.pair[matchSide(cut.pair)])), ariaPressed: wantsReframing });
  if (playing === JSON.stringify(sides)) return;
  playing = JSON.stringify(sides);
  await player.load(...sides, { speed, into }, how);
  const next = neighbour(1);
  if (next) fetchPicture("preview", sidesOf(next.cut, true), { speed, into }).catch(() => {});
}

function sidesOf(cut, withReframing) {
  return ["a", "b"].map((side) => {
    const { media_id, path, frame, reframing } = cut.pair[side];
    const isAsShot = !withReframing && side === matchSide(cut.pair);
    return { media_id, path, frame: frame + cut[`nudge_${side}`], reframing: isAsShot ? null : reframing };
  });
}

function caption(side, position, timecode = position?.timecode, nudged = 0) {
  const isStill = position?.media_id.startsWith("still-");
  $(`#side-${side} strong`).textContent = isStill ? "The timeline's picture" : fileName(position?.path ?? "");
  $(`#side-${side} output`).textContent = isStill ? "" : (timecode ?? "") + (nudged ? ` (${nudged > 0 ? "+" : ""}${nudged})` : "");
  if (isStill) for (const button of document.querySelectorAll(`#side-${side} button`)) button.disabled = true;
}

function noteKeepers(rows, { audition }) {
  for (const { cut } of rows) {
    if (cut.verdict === "keep") keepers.set(keyOf(cut), { cut, audition: audition?.id ?? keepers.get(keyOf(cut))?.audition });
    else keepers.delete(keyOf(cut));
  }
  changes.dispatchEvent(new Event("keepers"));
}

$("#keep").onclick = guarded(() => judge("keep"));
$("#reject").onclick = guarded(() => judge("reject"));
$("#reframe").onclick = guarded(toggleReframing);
for (const button of document.querySelectorAll("[data-nudge]")) {
  const [side, frames] = button.dataset.nudge.split(" ");
  button.onclick = guarded(() => nudge(side, Number(frames)));
}
