// What the panel's buttons do. Each gives a sentence for the editor, or throws one.
const { call } = require("./daemon.js");
const { exportStill, openSequence, projectItems, report, withProject } = require("./reading.js");
const { matchOf } = require("./rows.js");
const writing = require("./writing.js");

/**
 * @typedef {object} Choice
 * @property {{kind: string, length: number, flop: boolean, region?: object}} options
 * @property {string} scope a bin's id, "" for every bin, or "library"
 * @property {boolean} into
 * @property {boolean} unused_only
 */
/** @typedef {Parameters<typeof call>[2]} OnProgress */
/** @typedef {{audition: any, sequence: string}} Found */
/** @typedef {{finding: any, sequence: string}} Traced */

/** @param {Choice} choice */
async function scopeOf({ options, scope }) {
  const isWide = !scope || scope === "library";
  const items = await withProject(projectItems);
  const project = items.map(({ bins, ...item }) => ({ ...item, left_out: !isWide && !bins.some((bin) => bin.id === scope) }));
  return { project, whole_library: scope === "library", options };
}

/** Every bin that has footage in or under it. */
async function listBins() {
  /** @type {Map<string, string>} */
  const names = new Map();
  for (const { bins } of await withProject(projectItems)) {
    bins.forEach((bin, depth) => names.set(bin.id, bins.slice(0, depth + 1).map((one) => one.name).join(" / ")));
  }
  return [...names].sort((first, second) => first[1].localeCompare(second[1]));
}

/** Changes when the playhead moves, or another sequence is opened. */
function playheadKey() {
  return withProject(async (project) => {
    const sequence = await openSequence(project);
    return `${sequence.guid.toString()} ${(await sequence.getPlayerPosition()).ticks}`;
  });
}

/** `read` reports the open sequence as it was parked, with the details of those clips and of all asked for before. */
async function parkedSequence() {
  const { sequence, playhead } = await withProject(async (project) => {
    const open = await openSequence(project);
    return { sequence: open.guid.toString(), playhead: (await open.getPlayerPosition()).ticks };
  });
  const wanted = new Set();
  const read = (/** @type {string[]} */ ids = []) => {
    for (const id of ids) wanted.add(id);
    return withProject(async (project) => ({
      ...(await report(await openSequence(project, sequence), { details: (id) => wanted.has(id) })),
      playhead,
    }));
  };
  return { sequence, read };
}

/** @param {Choice} choice @param {OnProgress} onProgress @returns {Promise<Found>} */
async function findMatch(choice, onProgress) {
  const { sequence, read } = await parkedSequence();
  const { into, unused_only } = choice;
  const request = { ...(await scopeOf(choice)), into, unused_only, timeline: await read(), still: "", still_failed: false };
  for (;;) {
    const { audition, wanted_details: details, wanted_still: order } = await call("FindAtPlayhead", request, onProgress);
    if (audition) return { audition, sequence };
    if (details) {
      request.timeline = await read(details.ids);
    } else {
      request.still = order.name;
      request.still_failed = !(await withProject(async (project) => exportStill(await openSequence(project, sequence), order)));
    }
  }
}

/**
 * From the same frame and by the same choices, wherever the playhead has gone.
 * @param {Found} found
 * @param {{exact?: boolean, region?: object}} changes
 * @param {(audition: any) => boolean} [onDraft] gives false once no more are wanted
 * @returns {Promise<Found>}
 */
async function findAgain({ audition, sequence }, changes, onDraft) {
  const { id, kind, length, flop, region, whole_library, into, unused_only } = audition;
  const request = { audition: id, whole_library, into, unused_only, options: { kind, length, flop, region, ...changes } };
  const answer = await call("FindAtPlayhead", request, undefined, onDraft && ((draft) => onDraft(draft.audition)));
  return { audition: answer.audition, sequence };
}

/** @param {OnProgress} onProgress @returns {Promise<Traced>} */
async function findSource(onProgress) {
  const { sequence, read } = await parkedSequence();
  const project = (await withProject(projectItems)).map(({ bins, ...item }) => item);
  for (let ids = []; ; ) {
    const { finding, wanted_details: details } = await call("FindSource", { project, timeline: await read(ids) }, onProgress);
    if (finding) return { finding, sequence };
    ids = details.ids;
  }
}

/** @param {Choice} choice */
async function indexBins(choice) {
  return (await call("QueueIndex", { project: (await scopeOf(choice)).project })).summary;
}

/** @param {Choice} choice @param {OnProgress} onProgress */
async function markTimeline(choice, onProgress) {
  const { sequence, timeline } = await withProject(async (project) => {
    const open = await openSequence(project);
    return { sequence: open.guid.toString(), timeline: await report(open, { details: () => true }) };
  });
  const edits = await call("MarkClips", { ...(await scopeOf(choice)), unused_only: choice.unused_only, timeline }, onProgress);
  await writing.addMarkers(edits.markers, { sequence, replacing: "mark" });
  return edits.summary;
}

async function clearMarkers() {
  return `Removed ${await writing.clearMarkers()} of Segue's markers from this sequence and the bins.`;
}

/** @param {string} sequence */
const tracksOf = (sequence) => withProject(async (project) => report(await openSequence(project, sequence), { audio: true }));

/** @param {Found} found @param {any} pair @param {boolean} [isPlaced] */
async function keep({ audition, sequence }, pair, isPlaced = false) {
  await withProject((project) => openSequence(project, sequence));
  const match = matchOf(pair);
  const item = audition.items[match.media_id] ?? (await writing.importedId(match.path, Boolean(match.image_range)));
  const edits = await call("Keep", {
    audition: audition.id,
    cuts: [{ pair }],
    frame_rates: { [match.media_id]: await writing.frameRateOf(item) },
    timeline: isPlaced ? await tracksOf(sequence) : null,
  });
  return { item, edits };
}

/** @param {Found} found @param {any} pair */
async function openMatch(found, pair) {
  const { item, edits } = await keep(found, pair);
  await writing.openInSourceMonitor(item, edits.placements[0].source_frame);
  return `The Source Monitor is at ${matchOf(pair).timecode}.`;
}

/** @param {Found} found @param {any} pair */
async function markMatch(found, pair) {
  const { item, edits } = await keep(found, pair);
  await writing.addMarkers(edits.markers, { sequence: found.sequence, item });
  await call("Judge", { pair, verdict: "keep" });
  return edits.summary;
}

/** @param {Found} found @param {any} pair */
async function placeMatch(found, pair) {
  const { item, edits } = await keep(found, pair, true);
  await writing.place(found.sequence, item, edits.placements[0]);
  await call("Judge", { pair, verdict: "keep" });
  return `Placed on V${edits.placements[0].video_track + 1}.`;
}

/** @param {Traced} traced @param {any} source @param {"Open" | "Marker" | "Place"} how */
async function keepSource({ finding, sequence }, source, how) {
  await withProject((project) => openSequence(project, sequence));
  const { path, image_range, timecode } = source.position;
  const item = source.item || (await writing.importedId(path, Boolean(image_range)));
  const timeline = how === "Place" ? await tracksOf(sequence) : null;
  const edits = await call("KeepSource", { finding: finding.id, source, frame_rate: await writing.frameRateOf(item), timeline });
  if (how === "Marker") await writing.addMarkers(edits.markers, { sequence, item });
  else if (how === "Place") await writing.place(sequence, item, edits.placements[0]);
  else await writing.openInSourceMonitor(item, edits.placements[0].source_frame);
  return how === "Open" ? `The Source Monitor is at ${timecode}.` : edits.summary;
}

module.exports = {
  clearMarkers, findAgain, findMatch, findSource, indexBins, keepSource, listBins, markMatch, markTimeline, openMatch, placeMatch, playheadKey,
};
