// The library: its clips, and a scrubber to search from any frame of one.
import { call, fetchPicture, pictureAddress, showBlob, sign } from "./daemon.js";
import { $, element, fileName, guarded, latestOnly, say, typedPath } from "./dom.js";

const PAGE = 200;
const REST_MILLISECONDS = 120;

const slider = $("#scrubber input");
const [nextListing, nextFrame] = [latestOnly(), latestOnly()];
let chosen = null;
let offset = 0;

/** The frame in the scrubber, if a clip is there. */
export const position = () => chosen && { ...chosen.poster, frame: slider.valueAsNumber };

export async function browse(isMore = false) {
  offset = isMore ? offset + PAGE : 0;
  const { media, total } = await call("Browse", { words: $("#words").value, offset }, { signal: nextListing() });
  sign(media.map((entry) => entry.poster));
  $("#clips")[isMore ? "append" : "replaceChildren"](...media.map(tile));
  const isEmpty = !total && !$("#words").value;
  $("#count").textContent = isEmpty ? "Nothing is indexed yet. Name a folder, or run Index Bins." : `${total} clip${total === 1 ? "" : "s"}`;
  $("#more").hidden = offset + PAGE >= total;
}

export function step(frames) {
  if (!chosen) return;
  slider.valueAsNumber += frames;
  return showFrame();
}

export function move(tiles) {
  const all = [...$("#clips").children];
  const next = all[all.findIndex((one) => one.ariaPressed === "true") + tiles];
  next?.click();
  next?.scrollIntoView({ block: "nearest" });
}

export function offerLibraries({ current, known }) {
  const options = ["", ...known].map((value) => element("option", { value, defaultSelected: value === current }, value || "Default library"));
  $("#title").replaceChildren(...options);
  $("#title").hidden = !known.length;
}

export function showFailures(failed) {
  $("#failures").replaceChildren(...failed.map(({ path, reason }) => element("li", {}, `${path && `${path}: `}${reason}.`)));
}

function tile(entry) {
  const { poster, frames, seconds } = entry;
  const image = element("img", { alt: "", loading: "lazy" });
  let frame = poster.frame;
  const showThumbnail = guarded(async () => (image.src = await pictureAddress("thumbnail", [{ ...poster, frame }])));
  showThumbnail();
  image.onpointermove = ({ offsetX }) => {
    frame = Math.min(Math.max(Math.floor((offsetX / image.clientWidth) * frames), 0), frames - 1);
    if (image.complete) showThumbnail();
  };
  const length = `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
  const detail = element("span", { className: "timecode" }, (frames > 1 ? length : "Still") + (poster.offline ? " (offline)" : ""));
  const button = element("button", { title: poster.path }, image, element("strong", {}, fileName(poster.path)), detail);
  button.ariaPressed = chosen?.poster.media_id === poster.media_id;
  button.onclick = guarded(() => {
    for (const other of $("#clips").children) other.ariaPressed = other === button;
    chosen = entry;
    Object.assign(slider, { max: frames - 1, value: frame });
    $("#scrubber").hidden = false;
    $("#scrubber strong").textContent = fileName(poster.path);
    return showFrame();
  });
  return button;
}

/** The nearest thumbnail at once, and the frame itself when the hand comes to rest. */
async function showFrame() {
  const [signal, at] = [nextFrame(), position()];
  for (const picture of ["thumbnail", "frame"]) {
    const { blob, header } = await fetchPicture(picture, [at], {}, signal);
    showBlob($("#scrubber img"), blob);
    $("#scrubber output").textContent = header("Timecode");
    await new Promise((resolve) => setTimeout(resolve, REST_MILLISECONDS));
  }
}

slider.oninput = guarded(showFrame);
$("#words").oninput = guarded(() => browse());
$("#title").onchange = guarded(({ target }) => {
  const folder = target.value;
  target.value = target.querySelector("[selected]").value; // until the daemon says otherwise
  return call("ChooseLibrary", { action: "open", folder });
});
$("#more").onclick = guarded(() => browse(true));
$("#add").onsubmit = guarded(async (event) => {
  event.preventDefault();
  say((await call("QueueIndex", { paths: [typedPath($("#add input"))] })).summary);
  $("#add").reset();
});
