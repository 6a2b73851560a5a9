// Asking the daemon. Each search gives its answers as results for the list: the quick one, and then any that are more exact.
import { call } from "./daemon.js";
import { fileName } from "./dom.js";
import { rowsOf } from "./rows.js";

const TOP = 24;

const optionsOf = ({ kind, length, flop, region }, exact) => ({ kind, length, flop, region, exact, top: TOP });
const heading = (into, label) => `${into ? "Into" : "From"} ${label}`;
const noteOf = ({ note, failed }) => [note, ...failed.slice(0, 1).map(({ path, reason }) => `${fileName(path)}: ${reason}.`)].join(" ").trim();

export async function resultsOf(audition, signal) {
  const { pairs, query, label, approximate, note, speed, kind, length, flop, region, into, within, whole_library, unused_only } = audition;
  const choices = { kind, length, flop, region, into, within, whole_library, unused_only };
  return { audition, query, note, speed, choices, label: heading(into, label + (approximate ? " (approximate frame)" : "")), rows: await rowsOf(pairs, signal) };
}

/** From an audition's frame. The daemon remembers the choices for the next Find Match. */
export function fromAudition({ id }, choices, exact, listeners) {
  const { into, within, whole_library, unused_only } = choices;
  const request = { audition: id, options: optionsOf(choices, exact), into, within, whole_library, unused_only, for_page: true };
  return answers("FindAtPlayhead", request, listeners, ({ audition }) => resultsOf(audition, listeners.signal));
}

/** From a position in the library, or from the middle of any file that has only a `path`. */
export function fromFrame({ media_id, frame, path }, choices, exact, listeners) {
  const { into, within } = choices;
  const request = { ...(media_id ? { media_id, at: `${frame}f` } : { path }), into, within, options: optionsOf(choices, exact) };
  return answers("Find", request, listeners, async (answer) => {
    const { query } = answer;
    const pairOf = ({ kind, score, parts, why, takes, ...match }) => {
      const [a, b] = into ? [match, query] : [query, match];
      return { a, b, kind, score, parts, why, into, takes: takes.map(pairOf) };
    };
    const rows = await rowsOf(answer.matches.map(pairOf), listeners.signal);
    return { query, choices, rows, note: noteOf(answer), label: heading(into, `${fileName(query.path)} ${query.timecode}`) };
  });
}

export function bestPairs(choices, listeners) {
  const request = { paths: choices.within, options: { kind: choices.kind, length: choices.length, top: TOP } };
  return answers("Pairs", request, listeners, async (answer) => {
    return { choices, note: noteOf(answer), label: "The library's best pairs", rows: await rowsOf(answer.pairs, listeners.signal) };
  });
}

/** `onResults` hears them in the order that they came, although each takes a call to prepare. */
async function answers(method, request, { signal, onProgress, onResults }, prepare) {
  let turn = Promise.resolve();
  const take = (answer) => {
    turn = turn.then(async () => {
      const results = await prepare(answer);
      signal.throwIfAborted();
      onResults(results);
    });
    turn.catch(() => {}); // it is thrown below
  };
  take(await call(method, request, { signal, onProgress, onDraft: take }));
  await turn;
}
