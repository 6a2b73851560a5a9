// The looping preview of one cut, its shuttle, and the onion skin.
import { fetchPicture, showBlob } from "./daemon.js";
import { $, latestOnly } from "./dom.js";

const FASTEST = 8;

const video = $("video");
const nextLoad = latestOnly();
let speed = 1;
let frameSeconds = 1 / 24;
let cutSeconds = 0;
let wantsSound = true;
let lastTick = 0;
let reverseTime = 0;
let opensAt = null;

/** Shows a cut between two positions, or only the one that is given. A variant of the last cut plays on from where that was. */
export async function load(a, b, playback, { delay = 0, isVariant = false } = {}) {
  const signal = nextLoad();
  // While a nudge key is held, only the frame that it stops on is drawn.
  if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
  signal.throwIfAborted();
  const isCut = Boolean(a && b);
  $("#ruler").style.visibility = isCut ? "" : "hidden";
  if (!(isVariant && isCut)) {
    showBlob(video, null);
    video.poster = "";
    video.load();
  }
  $("#drawing").hidden = !isCut;
  const show = async (side, position) => {
    const blob = position && (await fetchPicture("frame", [position], {}, signal)).blob;
    for (const image of [$(`#side-${side} img`), $(`#onion-${side}`)]) showBlob(image, blob);
    if (blob && !isCut) video.poster = $(`#onion-${side}`).src;
  };
  const frames = () => Promise.all([show("a", a), show("b", b)]);
  // The preview decodes both frames anyway, so they come second unless they are what is being looked at.
  if (!isCut || !$("#onion").hidden) await frames();
  if (!isCut) return;
  try {
    const { blob, header } = await fetchPicture("preview", [a, b], playback, signal);
    const pastCut = video.duration ? video.currentTime - cutSeconds : null;
    [cutSeconds, frameSeconds] = [header("Cut-Seconds"), header("Frame-Seconds")].map(Number);
    opensAt = pastCut === null ? null : Math.max(cutSeconds + pastCut, 0);
    showBlob(video, blob);
    shuttle(speed);
  } finally {
    if (!signal.aborted) $("#drawing").hidden = true;
  }
  await frames();
}

export function shuttle(to) {
  speed = to;
  $("#play").ariaPressed = speed !== 0;
  reverseTime = video.currentTime;
  if (speed <= 0) return video.pause();
  video.playbackRate = speed;
  // A browser plays sound only after the first key or click.
  video.muted = !wantsSound || !navigator.userActivation?.hasBeenActive;
  video.play().catch(() => {});
}

/** Each press in one direction doubles the speed, as in an NLE. */
export function shuttleTowards(direction) {
  showOnion(false);
  shuttle(Math.sign(speed) === direction ? direction * Math.min(2 * Math.abs(speed), FASTEST) : direction);
}

export function togglePlay() {
  showOnion(false);
  shuttle(speed ? 0 : 1);
}

export function step(frames) {
  showOnion(false);
  shuttle(0);
  const last = Math.round(video.duration / frameSeconds) - 1;
  const frame = Math.min(Math.max(Math.floor(video.currentTime / frameSeconds) + frames, 0), last);
  if (frame >= 0) video.currentTime = (frame + 0.5) * frameSeconds;
}

export function showOnion(isShown = $("#onion").hidden) {
  $("#onion").hidden = $("#mix").hidden = !isShown;
  $("#skin").ariaPressed = isShown;
  if (isShown) shuttle(0);
}

export function toggleSound() {
  wantsSound = !wantsSound;
  video.muted = !wantsSound;
  $("#sound").ariaPressed = wantsSound;
}

function tick(now) {
  if (video.duration) {
    // No browser plays backwards by itself.
    if (speed < 0) {
      reverseTime = (reverseTime + (speed * (now - lastTick)) / 1000 + FASTEST * video.duration) % video.duration;
      if (!video.seeking) video.currentTime = Math.abs(reverseTime);
    }
    $("#head").style.left = `${(100 * video.currentTime) / video.duration}%`;
    $("#outgoing").style.width = `${(100 * cutSeconds) / video.duration}%`;
  }
  lastTick = now;
  requestAnimationFrame(tick);
}

function scrub(event) {
  if (!event.buttons || !video.duration) return;
  const { left, width } = $("#ruler").getBoundingClientRect();
  $("#ruler").setPointerCapture(event.pointerId);
  showOnion(false);
  shuttle(0);
  video.currentTime = Math.min(Math.max((event.clientX - left) / width, 0), 0.999) * video.duration;
}

$("#ruler").onpointerdown = $("#ruler").onpointermove = scrub;
$("#play").onclick = video.onclick = togglePlay;
$("#skin").onclick = () => showOnion();
$("#sound").onclick = toggleSound;
$("#sound").ariaPressed = true;
$("#mix").oninput = ({ target }) => ($("#onion-b").style.opacity = target.value);
$("#onion-a").onload = ({ target }) => $("#onion").style.setProperty("--aspect", target.naturalWidth / target.naturalHeight);
// Paused, a new cut opens on its first incoming frame.
video.onloadedmetadata = () => (reverseTime = video.currentTime = opensAt ?? (speed ? 0 : cutSeconds + frameSeconds / 2));
requestAnimationFrame(tick);
