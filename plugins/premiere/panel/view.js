// The panel's elements. Names and notes only ever become text.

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

module.exports = { add, byId, offer, say, showProgress };
