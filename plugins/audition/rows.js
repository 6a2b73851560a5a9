// The rows of a list, and how a refined answer takes the place of a quicker one.
import { call, sign } from "./daemon.js";

// Refining moves a match by less than a second.
const SAME_MATCH_FRAMES = 60;

export const matchSide = (pair) => (pair.into ? "a" : "b");
export const family = (row) => [row, ...row.takes];

const isJudged = ({ cut, isTouched }) => Boolean(isTouched || cut.verdict || cut.nudge_a || cut.nudge_b);

/** Each has a `cut`, with its stored verdict, and `takes`, which are rows too. */
export async function rowsOf(pairs, signal) {
  const all = pairs.flatMap((pair) => [pair, ...pair.takes]).map((pair) => ({ ...pair, takes: [] }));
  sign(all.flatMap((pair) => [pair.a, pair.b]));
  const cuts = all.length ? (await call("Recall", { pairs: all }, { signal })).cuts : [];
  const next = () => ({ cut: cuts.shift(), takes: [] });
  return pairs.map((pair) => {
    const row = { ...next(), takes: pair.takes.map(next) };
    return { ...row, isOpen: row.takes.some((take) => take.cut.verdict === "keep") };
  });
}

/**
 * Rows keep their identity, and a judged one its cut. Those that the editor is using stay even if the answer drops them.
 * Once the editor has started down the list, nothing moves above the chosen row, where it would never be seen.
 */
export function refined({ rows, chosen, hasStarted }, answer) {
  const isInUse = (row) => row.isOpen || family(row).some((one) => one === chosen || isJudged(one));
  const unclaimed = new Set(rows);
  const ranked = answer.map((fresh) => {
    const gap = (row) => Math.min(...family(row).map((one) => framesBetween(one, fresh)));
    const [old] = [...unclaimed].filter((row) => gap(row) <= SAME_MATCH_FRAMES).sort((first, second) => gap(first) - gap(second));
    if (!unclaimed.delete(old)) return fresh;
    if (!isInUse(old)) return Object.assign(old, fresh);
    if (!isJudged(old) && framesBetween(old, fresh) === gap(old)) old.cut = fresh.cut;
    return old;
  });
  for (const row of [...unclaimed].filter(isInUse)) ranked.splice(rows.indexOf(row), 0, row);
  const passed = hasStarted ? rows.slice(0, rows.findIndex((row) => family(row).includes(chosen)) + 1) : [];
  return [...new Set([...passed, ...ranked])];
}

function framesBetween(...rows) {
  const [first, second] = rows.map(({ cut: { pair } }) => pair[matchSide(pair)]);
  return first.media_id === second.media_id ? Math.abs(first.frame - second.frame) : Infinity;
}
