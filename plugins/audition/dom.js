// Building elements. Names and notes only ever become text.

const BRIEF_MILLISECONDS = 1500;

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const download = (blob, name) => element("a", { href: URL.createObjectURL(blob), download: name }).click();

export const fileName = (path) => path.split(/[\\/]/).pop();

/** Explorer's "Copy as path" puts it in quotes. */
export const typedPath = (input) => input.value.trim().replace(/^(["'])(.*)\1$/, "$2");

export function say(sentence, isProblem = false) {
  Object.assign($("#notice"), { textContent: sentence, hidden: !sentence, className: isProblem ? "problem" : "" });
}

/** For an event handler: a failure becomes a sentence on the page. */
export function guarded(work) {
  return async (...values) => {
    try {
      await work(...values);
    } catch (error) {
      // Running into the end of a clip needs no more than a moment's notice.
      if (error.code === "out_of_range") setTimeout(() => $("#notice").textContent === error.message && say(""), BRIEF_MILLISECONDS);
      if (error.name !== "AbortError") say(error.message, true);
    }
  };
}

/** Gives a function that abandons whatever was last started with it, and gives the signal for the next. */
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
