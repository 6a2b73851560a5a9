// The frame that is searched from, on which the editor points at a person or draws a box.
const { picture } = require("./daemon.js");
const { add, byId } = require("./view.js");

// A shorter drag is a click.
const LEAST_SHARE = 0.04;

/** @typedef {{left: number, top: number, right: number, bottom: number}} Region */

/** @param {any} audition @param {(region: Region | undefined) => void} onRegion */
function show(audition, onRegion) {
  const query = byId("query");
  query.textContent = query.className = "";
  if (!audition) return;
  const frame = add(query, "div", "picture");
  const image = add(frame, "img", "");
  picture({ picture: "frame", a: audition.query }).then((source) => image.setAttribute("src", source), () => {});
  pickRegion(frame, audition.region, onRegion);
  const words = add(query, "div", "words");
  const caption = add(words, "div", "caption");
  add(caption, "div", "faint", `Cutting ${audition.into ? "into" : "from"}${audition.approximate ? " (approximate frame)" : ""}`);
  add(caption, "div", "name", audition.label);
  add(words, "div", "hint pending", "Refining…");
  if (audition.region) add(words, "button", "", "Match the whole picture").addEventListener("click", () => onRegion(undefined));
  else add(words, "div", "hint advice", "Click a person or drag a box to match on that alone.");
}

/** @param {HTMLElement} frame @param {Region | undefined} current @param {(region: Region) => void} onRegion */
function pickRegion(frame, current, onRegion) {
  const box = add(frame, "div", "region");
  /** @type {number[] | null} */
  let start = null;
  /** @param {MouseEvent} event */
  const placeOf = ({ clientX, clientY }) => {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
  };
  /** @param {MouseEvent} event */
  const finish = (event) => {
    if (!start) return;
    const region = between(start, placeOf(event));
    start = null;
    outline(box, current); // until a search has taken it
    onRegion(region);
  };
  outline(box, current);
  frame.addEventListener("mousedown", (event) => {
    event.preventDefault();
    start = event.button ? null : placeOf(event);
  });
  frame.addEventListener("mousemove", (event) => start && outline(box, between(start, placeOf(event))));
  // Without pointer capture, a drag ends where it leaves the picture.
  frame.addEventListener("mouseleave", finish);
  frame.addEventListener("mouseup", finish);
}

/** @param {number[]} from @param {number[]} to @returns {Region} */
function between([x, y], [toX, toY]) {
  if (Math.min(Math.abs(toX - x), Math.abs(toY - y)) < LEAST_SHARE) return { left: x, top: y, right: x, bottom: y };
  return { left: Math.min(x, toX), top: Math.min(y, toY), right: Math.max(x, toX), bottom: Math.max(y, toY) };
}

/** @param {HTMLElement} box @param {Region | undefined} region */
function outline(box, region) {
  box.style.display = region ? "block" : "none";
  if (!region) return;
  const { left, top, right, bottom } = region;
  box.className = left === right ? "region point" : "region";
  [box.style.left, box.style.top, box.style.width, box.style.height] = [left, top, right - left, bottom - top].map((share) => `${100 * share}%`);
}

module.exports = { show };
