// Calling the daemon. Everything goes by WebSocket, pictures too, because macOS may refuse a panel plain HTTP.
const fs = require("fs");
const settings = require("./settings.js");

const NOT_RUNNING = "Segue is not running, so log out and in again or run `segue doctor`.";
// The manifest has to allow every domain, since Premiere rejects a list that names loopback.
const LOOPBACK = /^127\.0\.0\.1:\d+$/;

/** @typedef {(progress: {stage: string, activity: string, fraction: number}) => void} OnProgress */

/**
 * @param {string} method
 * @param {object} request
 * @param {OnProgress} [onProgress]
 * @param {(draft: any) => boolean} [onDraft] gives false to end the call, with that draft as its answer
 * @returns {Promise<any>}
 */
async function call(method, request, onProgress, onDraft) {
  const endpoint = await fs.readFile(settings.endpoint, { encoding: "utf-8" }).then(JSON.parse).catch(() => ({}));
  if (!LOOPBACK.test(endpoint.http_address)) throw new Error(NOT_RUNNING);
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(`ws://${endpoint.http_address}/segue.v1.Segue/${method}`);
    socket.onopen = () => socket.send(JSON.stringify({ token: endpoint.token, request }));
    socket.onerror = socket.onclose = () => reject(new Error(NOT_RUNNING));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.progress) onProgress?.(message.progress);
      else if (message.error) reject(new Error(message.error.message));
      else if (!message.draft) resolve(message.result ?? message);
      else if (onDraft && !onDraft(message.draft)) {
        resolve(message.draft);
        socket.close();
      }
    };
  });
}

/** @param {object} request */
async function picture(request) {
  const drawn = await call("Draw", request);
  return `data:${drawn.content_type};base64,${drawn.content}`;
}

module.exports = { call, picture };
