// Drawing the rows. Each keeps its element, so that a refined answer loads only the thumbnails that have changed.
import { isReframed, pictureAddress } from "./daemon.js";
import { $, element, fileName } from "./dom.js";
import { matchSide } from "./rows.js";

const VERDICT_WORDS = { keep: "Kept", reject: "Rejected" };

const items = new WeakMap();

export const visible = (rows) => rows.flatMap((row) => [row, ...(row.isOpen ? row.takes : [])]);
export const reveal = (row) => items.get(row)?.scrollIntoView({ block: "nearest" });

/** `actions` has `choose` and `toggleTakes`, which are given a row. */
export function draw({ rows, chosen, query }, actions) {
  const listed = visible(rows).map((row) => {
    const sides = query ? [matchSide(row.cut.pair)] : ["a", "b"];
    if (!items.has(row)) items.set(row, blank(row, sides, actions));
    const item = fill(items.get(row), row, sides);
    item.ariaCurrent = row === chosen;
    item.classList.toggle("take", !rows.includes(row));
    return item;
  });
  const before = $("#list").children;
  if (listed.length !== before.length || listed.some((item, at) => item !== before[at])) $("#list").replaceChildren(...listed);
}

function blank(row, sides, { choose, toggleTakes }) {
  const part = (className, ...children) => element("div", { className }, ...children);
  const takes = element("button", { className: "takes", onclick: (event) => (event.stopPropagation(), event.detail && takes.blur(), toggleTakes(row)) });
  const words = part("words", part("heading", element("strong"), part("kind"), part("score")), part("timecode"), part("why"), takes);
  const thumbnails = sides.map(() => part("thumbnail", element("img", { alt: "", loading: "lazy" })));
  return element("li", { onclick: () => choose(row) }, ...thumbnails, words);
}

function fill(item, { cut, takes, isOpen }, sides) {
  const { pair } = cut;
  const write = (selector, ...content) => item.querySelector(selector).replaceChildren(...content);
  const bySide = (describe) => sides.map(describe).join(" → ");
  item.dataset.verdict = cut.verdict;
  item.querySelectorAll("img").forEach((image, at) => showThumbnail(image, pair[sides[at]]));
  item.querySelector("strong").title = bySide((side) => pair[side].path);
  write("strong", bySide((side) => fileName(pair[side].path)));
  write(".kind", pair.kind);
  write(".score", pair.score.toFixed(2));
  const verdict = element("span", { className: "verdict" }, VERDICT_WORDS[cut.verdict] ?? "");
  write(".timecode", bySide((side) => cut[`timecode_${side}`] + (pair[side].offline ? " (offline)" : "")), verdict);
  write(".why", pair.why);
  write(".takes", `${isOpen ? "▾" : "▸"} ${takes.length} other take${takes.length === 1 ? "" : "s"}`);
  Object.assign(item.querySelector(".takes"), { hidden: !takes.length, ariaExpanded: Boolean(isOpen) });
  return item;
}

/** The daemon's thumbnails are as shot. */
function showThumbnail(image, position) {
  const { media_id, frame, reframing: how } = position;
  image.style.transform = isReframed(position) ? `translate(${100 * how.across}%, ${100 * how.down}%) scale(${how.flopped ? -how.zoom : how.zoom}, ${how.zoom})` : "";
  if (image.dataset.shows === `${media_id}/${frame}`) return;
  image.dataset.shows = `${media_id}/${frame}`;
  pictureAddress("thumbnail", [{ media_id, frame }]).then((address) => (image.src = address), () => {});
}
