// The panel's elements. Names and notes only ever become text.
const { picture } = require("./daemon.js");

const STRIP_FRAMES = 16;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement & {value: string, checked: boolean}} */ (document.getElementById(id));

/** @param {HTMLElement} parent @param {string} tag @param {string} className */
function add(parent, tag, className, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.className = className;
  child.textContent = text;
  return child;
}

/** @param {string} sentence @param {boolean} [isProblem] */
function say(sentence, isProblem = false) {
  byId("status").textContent = sentence;
  byId("status").className = isProblem ? "problem" : "";
}

/** @param {{stage: string, activity: string, fraction: number} | undefined} progress */
function showProgress(progress) {
  byId("progress").style.display = progress ? "block" : "none";
  if (!progress) return;
  byId("activity").textContent = `${progress.stage} ${progress.activity}`;
  byId("bar").style.width = `${Math.round(100 * progress.fraction)}%`;
}

/** Keeps the editor's choice if it is still on offer. @param {string} id @param {string[][]} options value and label */
function offer(id, options) {
  const select = byId(id);
  const chosen = options.some(([value]) => value === select.value) ? select.value : options[0][0];
  select.textContent = "";
  for (const [value, label] of options) add(select, "option", "", label).setAttribute("value", value);
  select.value = chosen;
}

/** @param {HTMLElement} frame @param {object} request */
function addPicture(frame, request) {
  const image = add(frame, "img", "still");
  picture(request).then((source) => image.setAttribute("src", source), () => {});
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

/** @param {any} audition @param {Record<string, (pair: any) => void>} buttons by label */
function showAudition(audition, buttons) {
  const [query, list] = [byId("query"), byId("matches")];
  query.textContent = list.textContent = "";
  if (!audition) return;
  const { speed, flopped } = audition;
  addPicture(add(query, "div", "frame"), { picture: "frame", a: audition.query, flopped });
  const caption = add(query, "div", "words");
  add(caption, "div", "faint", audition.approximate ? "Cutting from (approximate frame)" : "Cutting from");
  add(caption, "div", "name", audition.label);
  for (const pair of audition.pairs) {
    const row = add(list, "div", "match");
    const frame = add(row, "div", "frame");
    addPicture(frame, { picture: "thumbnail", a: pair.b });
    scrubOnHover(frame, { picture: "strip", a: pair.a, b: pair.b, speed, flopped });
    const words = add(row, "div", "words");
    const heading = add(words, "div", "heading");
    add(heading, "div", "name", pair.b.path.split(/[\\/]/).pop());
    add(heading, "div", "score", pair.score.toFixed(2));
    add(words, "div", "faint", pair.b.timecode + (pair.b.offline ? " (offline)" : ""));
    add(words, "div", "why", pair.why);
    const tools = add(words, "div", "tools");
    for (const [label, press] of Object.entries(buttons)) add(tools, "button", "", label).addEventListener("click", () => press(pair));
  }
}

module.exports = { byId, offer, say, showAudition, showProgress };
