// Playing one event beside its source.
import { blobOf, call, showBlob } from "./daemon.js";
import { $, latestOnly } from "./dom.js";

const PICTURES = 3;

const video = $("#glass video");
const slider = $("#comparison-frame");
const nextLoad = latestOnly();
let loaded = null;
let isPlaying = false;
let opensAt = 0;

const frameNow = () => Math.min(Math.floor(video.currentTime / loaded.frame_seconds), loaded.timecodes.length - 1);

/** `request` is for Compare, or null for nothing. Another source of the same event opens at the same frame. */
export async function load(request, { caveat = "", keepsPlace = false } = {}) {
  const signal = nextLoad();
  if (loaded || !keepsPlace) opensAt = keepsPlace ? frameNow() : 0;
  loaded = null;
  showBlob(video, null);
  video.load();
  showTimecodes();
  tell(request ? "Making the preview…" : "");
  if (!request) return;
  try {
    loaded = await call("Compare", request, { signal });
  } finally {
    if (!signal.aborted) tell(caveat);
  }
  slider.max = loaded.timecodes.length - 1;
  showBlob(video, blobOf(loaded.content, "video/mp4"));
}

export function play(isWanted = !isPlaying) {
  $("#comparison-play").ariaPressed = isPlaying = isWanted;
  if (isPlaying) video.play().catch(() => {});
  else video.pause();
}

export function step(frames) {
  play(false);
  if (loaded) seek(frameNow() + frames);
}

export function toggleDifference() {
  $("#difference").ariaPressed = $("#glass").classList.toggle("difference");
}

function seek(frame) {
  video.currentTime = (Math.min(Math.max(frame, 0), loaded.timecodes.length - 1) + 0.5) * loaded.frame_seconds;
  showTimecodes();
}

function tell(sentence) {
  Object.assign($("#glass p"), { textContent: sentence, hidden: !sentence });
}

function showTimecodes() {
  slider.value = loaded ? frameNow() : 0;
  $("#event-side output").value = loaded?.timecodes[frameNow()] ?? "";
  $("#source-side output").value = loaded?.source_timecodes[frameNow()] ?? "";
}

function tick() {
  if (!video.paused) showTimecodes();
  requestAnimationFrame(tick);
}

video.onloadedmetadata = () => {
  video.style.setProperty("--aspect", video.videoWidth / PICTURES / video.videoHeight);
  seek(opensAt);
  play(isPlaying);
};
video.onpause = showTimecodes;
slider.oninput = () => loaded && step(slider.valueAsNumber - frameNow());
$("#comparison-play").onclick = video.onclick = () => play();
$("#difference").onclick = toggleDifference;
requestAnimationFrame(tick);
