// Calling the daemon that served this page.

const STOPPED = "Segue has stopped. Press Find Match in Resolve, or run `segue audition`, for a new page.";
const KEY_MILLISECONDS = 20 * 60 * 1000;

const keys = new Map();

/** The address carries a ticket that is good once. The token that it buys lasts as long as this tab. Gives the reference that it names. */
export async function signIn() {
  const { ticket, reference } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  history.replaceState(null, "", "/");
  if (ticket || !sessionStorage.token) {
    const answer = await (await fetch("/ticket", { method: "POST", body: JSON.stringify({ ticket }) })).json();
    if (!answer.token && !sessionStorage.token) throw new Error(answer.message);
    sessionStorage.token = answer.token ?? sessionStorage.token;
  }
  return reference;
}

export function call(method, request = {}, { signal, onProgress, onDraft } = {}) {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(`ws://${location.host}/segue.v1.Segue/${method}`);
    const updates = { error: (error) => reject(Object.assign(new Error(), error)), progress: onProgress, draft: onDraft, result: resolve };
    signal?.addEventListener("abort", () => (reject(signal.reason), socket.close()));
    socket.addEventListener("open", () => socket.send(JSON.stringify({ token: sessionStorage.token, request })));
    socket.addEventListener("close", () => reject(new Error(STOPPED)));
    socket.addEventListener("message", (event) => {
      const message = JSON.parse(event.data);
      const kind = Object.keys(updates).find((name) => name in message);
      return kind ? updates[kind]?.(message[kind]) : resolve(message);
    });
  });
}

/** Asks for many keys at once, ahead of the addresses that will need them. */
export function sign(positions) {
  const stale = positions.map((one) => one.media_id).filter((id) => !(keys.get(id)?.until > Date.now()));
  if (!stale.length) return;
  const signing = call("Sign", { media_ids: stale });
  for (const id of stale) keys.set(id, { until: Date.now() + KEY_MILLISECONDS, signing });
}

export const isReframed = ({ reframing: how }) => Boolean(how && (how.zoom > 1 || how.across || how.down || how.flopped));

export async function pictureAddress(picture, positions, { speed = 1, into = false } = {}) {
  sign(positions);
  const sides = positions.map(async ({ media_id: id, frame }) => `${(await keys.get(id).signing).keys[id]}/${frame}`);
  const query = new URLSearchParams({ speed, ...(into && { into }) });
  positions.forEach((one, side) => isReframed(one) && query.set("ab"[side], JSON.stringify(one.reframing)));
  return `/media/${picture}/${(await Promise.all(sides)).join("/")}?${query}`;
}

export async function fetchPicture(picture, positions, playback, signal) {
  const response = await fetch(await pictureAddress(picture, positions, playback), { signal });
  if (!response.ok) throw new Error((await response.json()).message);
  const blob = await response.blob();
  signal?.throwIfAborted();
  return { blob, header: (name) => response.headers.get(`Segue-${name}`) };
}

/** Bytes as JSON carries them. */
export const blobOf = (base64, type) => new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], { type });

/** Shows a blob in an image or a video, and lets go of the last. */
export function showBlob(target, blob) {
  URL.revokeObjectURL(target.src);
  if (blob) target.src = URL.createObjectURL(blob);
  else target.removeAttribute("src");
}
