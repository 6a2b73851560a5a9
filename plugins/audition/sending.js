// Where keepers go: to the Resolve script that is listening, or into a file.
import * as cuts from "./cuts.js";
import { blobOf, call } from "./daemon.js";
import { $, download, guarded, say } from "./dom.js";

const placed = new Set();
let bridge = {};

const sendable = () => [...cuts.keepers.values()].filter((one) => one.audition === bridge.audition).map((one) => one.cut);

/** `audition` is the id of the one whose keepers may be sent now, if any. */
export function offer(audition, canPlace) {
  bridge = { audition, canPlace };
  showButtons();
}

export async function send(place) {
  await cuts.settled();
  const { audition } = bridge;
  if (!audition) return say("Resolve is not listening for these. Press Find Match there, or save them as OTIO.");
  const placing = ({ pair, timecode_a, timecode_b }) => [audition, pair.a.media_id, pair.b.media_id, timecode_a, timecode_b].join();
  const sent = sendable().filter((cut) => !place || !placed.has(placing(cut)));
  if (place && !sent.length) return say("They are all placed. To place them again, press Find Match first.");
  say("Sending…");
  const { outcome, done } = await call("Send", { audition, cuts: sent, place });
  if (place && done) for (const cut of sent) placed.add(placing(cut));
  say(outcome, !done);
}

async function save() {
  await cuts.settled();
  const { otio } = await call("Export", { cuts: [...cuts.keepers.values()].map((one) => one.cut) });
  download(blobOf(otio), "Segue keepers.otio");
}

function showButtons() {
  const count = sendable().length;
  Object.assign($("#send"), { hidden: !bridge.audition, disabled: !count, textContent: `Mark ${count || "keepers"} in Resolve` });
  Object.assign($("#place"), { hidden: !(bridge.audition && bridge.canPlace), disabled: !count });
  Object.assign($("#save"), { disabled: !cuts.keepers.size, textContent: `Save ${cuts.keepers.size || "keepers"} as OTIO` });
}

$("#send").onclick = guarded(() => send(false));
$("#place").onclick = guarded(() => send(true));
$("#save").onclick = guarded(save);
cuts.changes.addEventListener("keepers", showButtons);
