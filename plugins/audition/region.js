// The query's picture, on which the editor points at a person or draws a box.
import { fetchPicture, showBlob } from "./daemon.js";
import { $, latestOnly } from "./dom.js";

// A shorter drag is a click.
const LEAST_SHARE = 0.04;

export const changes = new EventTarget();

const picture = $("#picture");
const nextPicture = latestOnly();
let start = null;
let [shownQuery, shownRegion] = ["", undefined];

export async function show(query, region) {
  outline((shownRegion = region));
  $("#whole").hidden = !region;
  $("#hint").hidden = !query || Boolean(region);
  if (!query || shownQuery === JSON.stringify(query)) return;
  shownQuery = JSON.stringify(query);
  showBlob($("#picture img"), null);
  showBlob($("#picture img"), (await fetchPicture("frame", [query], {}, nextPicture())).blob);
}

function outline(region) {
  $("#region").hidden = !region;
  if (!region) return;
  const { left, top, right, bottom } = region;
  $("#region").className = left === right ? "point" : "";
  $("#region").style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
}

function placeOf({ clientX, clientY }) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
}

function regionTo(event) {
  const [[x, y], [toX, toY]] = [start, placeOf(event)];
  if (Math.min(Math.abs(toX - x), Math.abs(toY - y)) < LEAST_SHARE) return { left: x, top: y, right: x, bottom: y };
  return { left: Math.min(x, toX), top: Math.min(y, toY), right: Math.max(x, toX), bottom: Math.max(y, toY) };
}

const announce = (region) => changes.dispatchEvent(Object.assign(new Event("region"), { region }));

picture.onpointerdown = (event) => {
  if (event.button) return;
  start = placeOf(event);
  picture.setPointerCapture(event.pointerId);
};
picture.onpointermove = (event) => start && outline(regionTo(event));
picture.onpointercancel = () => ((start = null), outline(shownRegion));
picture.onpointerup = (event) => {
  if (!start) return;
  const region = regionTo(event);
  start = null;
  outline(region);
  announce(region);
};
$("#whole").onclick = () => announce(undefined);
