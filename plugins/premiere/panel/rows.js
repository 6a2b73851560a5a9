// The rows of the list, and how a refined answer takes the place of a quicker one.

// Refining moves a match by less than a second.
const SAME_MATCH_FRAMES = 60;

/** @typedef {{pair: any, isHeld?: boolean, isOpen?: boolean}} Row One is held once the editor has used it or its takes. */

/** @param {any} pair */
const matchOf = (pair) => (pair.into ? pair.a : pair.b);

/** @param {Row} row @param {any} pair */
function framesBetween(row, pair) {
  const { media_id, frame } = matchOf(pair);
  const family = [row.pair, ...row.pair.takes].map(matchOf).filter((one) => one.media_id === media_id);
  return Math.min(...family.map((one) => Math.abs(one.frame - frame)));
}

/** Rows keep their identity, and a held one its pair, even if the answer drops it. @param {Row[]} rows @param {any[]} pairs */
function refined(rows, pairs) {
  const unclaimed = new Set(rows);
  const ranked = pairs.map((pair) => {
    const near = [...unclaimed].filter((row) => framesBetween(row, pair) <= SAME_MATCH_FRAMES);
    const [old] = near.sort((first, second) => framesBetween(first, pair) - framesBetween(second, pair));
    if (!unclaimed.delete(old)) return /** @type {Row} */ ({ pair });
    return old.isHeld ? old : Object.assign(old, { pair });
  });
  for (const row of unclaimed) if (row.isHeld) ranked.splice(rows.indexOf(row), 0, row);
  return ranked;
}

module.exports = { matchOf, refined };
