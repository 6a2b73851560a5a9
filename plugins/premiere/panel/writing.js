// Changing the project. A transaction reports success even when it does nothing, so everything is read back.
const ppro = require("premierepro");
const { asClip, binItems, openSequence, pause, projectItems, withProject } = require("./reading.js");

/** @typedef {import("@adobe/premierepro").Project} Project */
/** @typedef {import("@adobe/premierepro").Action} Action */
/** @typedef {{name: string, comment: string, metadata: {segue: {role: string, owner: string, positions: string[]}}}} OtioMarker */

const MONITOR_TRIES = 20;
const MARK_TOLERANCE_SECONDS = 0.1;

/** @param {string} ticks */
const time = (ticks) => ppro.TickTime.createWithTicks(ticks);

/** A marker has no hidden field, so Segue's are known by a line of their comments. @param {string} comments */
const roleOf = (comments) => comments.match(/^\[Segue (mark|keep|conform)\]$/m)?.[1];

/**
 * One undo step. `prepare` awaits whatever it must read, and gives a function that makes the actions under the lock.
 * @param {string} label
 * @param {(project: Project) => Promise<(() => Action[]) | null>} prepare
 */
function transact(label, prepare) {
  return withProject(async (project) => {
    const makeActions = await prepare(project);
    if (!makeActions) return;
    let failure;
    project.lockedAccess(() => {
      try {
        project.executeTransaction((compound) => makeActions().forEach((action) => compound.addAction(action)), label);
      } catch (error) {
        failure = error;
      }
    });
    if (failure) throw failure;
  });
}

/** @param {Project} project @param {string} id */
async function itemWithId(project, id) {
  const item = (await binItems(project)).find((one) => one.item.getId() === id)?.item;
  const clip = asClip(item ?? null);
  if (!item || !clip) throw new Error("That clip has left the project, so press Find Match again.");
  return { item, clip };
}

/**
 * The id of the project's item for a file, which is imported if there is none.
 * @param {string} path @param {boolean} isSequence
 */
async function importedId(path, isSequence) {
  const before = await withProject(projectItems);
  const plain = (/** @type {string} */ spelling) => spelling.replace(/^\\\\\?\\/, "").replace(/\\/g, "/");
  const known = before.find((item) => plain(item.path) === plain(path));
  if (known) return known.id;
  await withProject((project) => project.importFiles([path], true, undefined, isSequence));
  const added = (await withProject(projectItems)).find((item) => !before.some((old) => old.id === item.id));
  if (!added) throw new Error(`Premiere could not import ${path}, so check that its drive is connected.`);
  return added.id;
}

/** @param {string} id */
function frameRateOf(id) {
  return withProject(async (project) => (await (await itemWithId(project, id)).clip.getFootageInterpretation()).getFrameRate());
}

/**
 * Keepers at one time add up in one marker. They stay green, since a colour would cost a second undo step.
 * @param {OtioMarker[]} markers
 * @param {{sequence: string, item?: string, replacing?: string}} where `replacing` is a role to clear first
 */
async function addMarkers(markers, { sequence, item = "", replacing }) {
  /** @param {Project} project */
  const survey = async (project) => {
    const timeline = await markersOf(await openSequence(project, sequence));
    const media = item ? await markersOf((await itemWithId(project, item)).clip) : timeline;
    const wishes = markers.map((marker) => {
      const { owner, role, positions } = marker.metadata.segue;
      const { collection, listed } = owner === "media" ? media : timeline;
      const old = listed.find((one) => one.getStart().ticks === positions[0] && roleOf(one.getComments()) === role);
      const oldLines = old?.getComments().split(/\r\n?|\n/) ?? [];
      const missing = marker.comment.split("\n").filter((line) => !oldLines.includes(line));
      return { marker, collection, old, missing, merged: [...oldLines.filter((line) => !roleOf(line)), ...missing, ...oldLines.filter(roleOf)] };
    });
    return { timeline, wishes };
  };
  await transact("Add Segue markers", async (project) => {
    const { timeline, wishes } = await survey(project);
    const outdated = timeline.listed.filter((one) => replacing && roleOf(one.getComments()) === replacing);
    const changes = wishes.filter(({ missing }) => replacing || missing.length);
    if (!changes.length && !outdated.length) return null;
    return () => [
      ...outdated.map((one) => timeline.collection.createRemoveMarkerAction(one)),
      ...changes.map(({ marker, collection, old, merged }) => {
        if (old && !replacing) return old.createSetCommentsAction(merged.join("\n"));
        const start = time(marker.metadata.segue.positions[0]);
        const type = ppro.Marker.MARKER_TYPE_COMMENT;
        return collection.createAddMarkerAction(marker.name, type, start, ppro.TickTime.TIME_ZERO, marker.comment);
      }),
    ];
  });
  if ((await withProject(survey)).wishes.some(({ missing }) => missing.length)) {
    throw new Error("Premiere did not take a marker, so try again.");
  }
}

/** @param {Parameters<typeof ppro.Markers.getMarkers>[0]} owner */
async function markersOf(owner) {
  const collection = await ppro.Markers.getMarkers(owner);
  return { collection, listed: await collection.getMarkers() };
}

/** From the open sequence and from every clip in the bins. Gives their number. */
async function clearMarkers() {
  /** @param {Project} project */
  const segues = async (project) => {
    const sequence = await openSequence(project);
    const clips = (await binItems(project)).map(({ item }) => asClip(item));
    const owners = [await markersOf(sequence)];
    for (const clip of clips) if (clip && (await clip.getMediaFilePath())) owners.push(await markersOf(clip));
    const found = owners.flatMap(({ collection: owner, listed }) => listed.map((marker) => ({ owner, marker })));
    // A subclip shows its master's markers.
    const once = new Map(found.map((one) => [one.marker.guid.toString(), one]));
    return [...once.values()].filter(({ marker }) => roleOf(marker.getComments()));
  };
  let count = 0;
  await transact("Clear Segue markers", async (project) => {
    const found = await segues(project);
    count = found.length;
    return count ? () => found.map(({ owner, marker }) => owner.createRemoveMarkerAction(marker)) : null;
  });
  if ((await withProject(segues)).length) throw new Error("Premiere did not remove every marker, so try again.");
  return count;
}

/** The monitor ignores a seek until the clip has loaded. @param {string} id @param {string} ticks */
async function openInSourceMonitor(id, ticks) {
  await withProject(async (project) => ppro.SourceMonitor.openProjectItem((await itemWithId(project, id)).item));
  for (let tries = 0; tries < MONITOR_TRIES; tries++) {
    await ppro.SourceMonitor.setPosition(time(ticks));
    if ((await ppro.SourceMonitor.getPosition()).ticks === ticks) return;
    await pause(50);
  }
  throw new Error("The Source Monitor did not go to the frame, so try again.");
}

/**
 * Premiere places the range between a clip's marks, and only if an earlier transaction set them.
 * @param {string} sequence
 * @param {string} id
 * @param {{source_in: string, source_out: string, record_in: string, video_track: number, audio_track: number}} placement
 */
async function place(sequence, id, { source_in, source_out, record_in, video_track, audio_track }) {
  await transact("Mark the Segue match", async (project) => {
    const { clip } = await itemWithId(project, id);
    return () => [clip.createSetInOutPointsAction(time(source_in), time(source_out))];
  });
  await transact("Place the Segue match", async (project) => {
    const { item, clip } = await itemWithId(project, id);
    const marks = [await clip.getInPoint(ppro.Constants.MediaType.VIDEO), await clip.getOutPoint(ppro.Constants.MediaType.VIDEO)];
    // Without its marks the whole clip would be placed, over whatever follows the free stretch.
    if ([source_in, source_out].some((ticks, end) => Math.abs(marks[end].seconds - time(ticks).seconds) > MARK_TOLERANCE_SECONDS)) {
      throw new Error("Premiere did not take the clip's in and out points, so nothing was placed.");
    }
    const editor = ppro.SequenceEditor.getEditor(await openSequence(project, sequence));
    return () => [editor.createOverwriteItemAction(item, time(record_in), video_track, audio_track)];
  });
  await withProject(async (project) => {
    const track = await (await openSequence(project, sequence)).getVideoTrack(video_track);
    const starts = await Promise.all(track.getTrackItems(ppro.Constants.TrackItemType.CLIP, false).map((one) => one.getStartTime()));
    if (!starts.some((start) => start.ticks === record_in)) {
      throw new Error(`Premiere did not place the picture, so undo, unlock V${video_track + 1} and try again.`);
    }
  });
}

module.exports = { addMarkers, clearMarkers, frameRateOf, importedId, openInSourceMonitor, place };
