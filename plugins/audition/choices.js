// The controls above a list. Choices have the names that they have in an Audition.
import { $, element, fileName, typedPath } from "./dom.js";

export const PLAIN = { kind: "auto", length: 0, flop: false, into: false, within: [], whole_library: false, unused_only: false };

/** It belongs to the page, and not to one search. */
export const wantsExact = () => $("#exact").checked;

export function read() {
  return {
    kind: $("#kind").value,
    length: Number($("#length").value),
    flop: $("#flop").checked,
    into: Boolean($("#direction").value),
    within: [typedPath($("#within"))].filter(Boolean),
    whole_library: Boolean($("#scope").value),
    unused_only: $("#unused").checked,
  };
}

/** Only the controls that these results can take are offered. */
export function show(results) {
  const { kind, length, flop, into, within, whole_library, unused_only } = results.choices;
  for (const control of document.querySelectorAll("[data-needs]")) control.hidden = !results[control.dataset.needs];
  $("#kind").value = kind;
  $("#length").value = length;
  $("#flop").checked = flop;
  $("#direction").value = into ? "into" : "";
  $("#within").value = within[0] ?? "";
  $("#scope").value = whole_library ? "library" : "";
  $("#scope").disabled = within.length > 0;
  $("#unused").checked = unused_only;
  // They hold for later searches, so they must not be forgotten while the options are folded away.
  const place = within.length ? `within ${fileName(within[0]) || within[0]}` : whole_library && "whole library";
  const limits = [length && `${length} s or more`, place, unused_only && "unused only", flop && "flops"].filter(Boolean);
  $("#limits").textContent = limits.length ? ` · ${limits.join(", ")}` : "";
}

export function offerKinds(kinds) {
  for (const select of [$("#kind"), $("#library-kind")]) {
    select.replaceChildren(...kinds.map((kind) => element("option", { value: kind }, kind === PLAIN.kind ? "Any kind" : `By ${kind}`)));
  }
}
