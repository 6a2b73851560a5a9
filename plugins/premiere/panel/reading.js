// What Premiere has open, reported raw.
const ppro = require("premierepro");

/** @typedef {import("@adobe/premierepro").Project} Project */
/** @typedef {import("@adobe/premierepro").Sequence} Sequence */
/** @typedef {import("@adobe/premierepro").ProjectItem} ProjectItem */
/** @typedef {import("@adobe/premierepro").VideoClipTrackItem} VideoItem */

const STALE_TRIES = 4;
const PARAMETERS = 5;

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Handles die when the project changes, and fresh ones can fail once after that. So `work` fetches all of its own.
 * @template T
 * @param {(project: Project) => Promise<T>} work
 * @returns {Promise<T>}
 */
async function withProject(work) {
  for (let tries = 1; ; tries++) {
    try {
      const project = await ppro.Project.getActiveProject();
      if (!project) throw new Error("No project is open, so open one and try again.");
      return await work(project);
    } catch (error) {
      if (tries === STALE_TRIES || !String(error).includes("no longer valid")) throw error;
      await pause(50 * tries);
    }
  }
}

/**
 * @param {Project} project
 * @param {string} [guid] of the sequence that must still be the open one
 */
async function openSequence(project, guid) {
  const sequence = await project.getActiveSequence();
  if (!sequence) throw new Error("No sequence is open, so open one and try again.");
  if (guid && sequence.guid.toString() !== guid) {
    throw new Error("These results are for another sequence, so open that one or search again.");
  }
  return sequence;
}

/** @param {ProjectItem | null} item */
function asClip(item) {
  try {
    return item && ppro.ClipProjectItem.cast(item);
  } catch {
    return null;
  }
}

/**
 * Every item that is not a bin, with the ids and names of the bins around it, outermost first.
 * @param {Project} project
 */
async function binItems(project) {
  /** @type {{item: ProjectItem, bins: {id: string, name: string}[]}[]} */
  const found = [];
  const folders = [{ folder: await project.getRootItem(), bins: found[0]?.bins ?? [] }];
  for (const { folder, bins } of folders) {
    for (const item of await folder.getItems()) {
      if (item.type !== ppro.ProjectItem.TYPE_BIN) found.push({ item, bins });
      else folders.push({ folder: ppro.FolderItem.cast(item), bins: [...bins, { id: item.getId(), name: item.name }] });
    }
  }
  return found;
}

/** The ids of the items that the open sequence shows. @param {Project} project */
async function usedItems(project) {
  const sequence = await project.getActiveSequence();
  const items = [];
  for (let index = 0, count = sequence ? await sequence.getVideoTrackCount() : 0; index < count; index++) {
    items.push(...(await sequence.getVideoTrack(index)).getTrackItems(ppro.Constants.TrackItemType.CLIP, false));
  }
  return new Set(await Promise.all(items.map(async (item) => (await item.getProjectItem())?.getId())));
}

/** @param {Project} project */
async function projectItems(project) {
  const used = await usedItems(project);
  const described = (await binItems(project)).map(async ({ item, bins }) => {
    const clip = asClip(item);
    const path = clip ? await clip.getMediaFilePath() : "";
    const proxy = clip && path && (await clip.hasProxy()) ? await clip.getProxyPath() : "";
    return { id: item.getId(), name: item.name, path, proxy_path: proxy, on_timeline: used.has(item.getId()), bins };
  });
  return (await Promise.all(described)).filter((item) => item.path);
}

/**
 * A sequence as the daemon takes it: every clip's place, and details for those that it asks about.
 * @param {Sequence} sequence
 * @param {{details?: (id: string) => boolean, audio?: boolean}} wanted
 */
async function report(sequence, { details = () => false, audio = false }) {
  const { width, height } = await sequence.getFrameSize();
  const raw = {
    width,
    height,
    host: "HOST_PREMIERE",
    // Adobe's types and those who have run it disagree on which of these are promises.
    rate: String((await (await sequence.getSettings()).getVideoFrameRate()).ticksPerFrame),
    playhead: (await sequence.getPlayerPosition()).ticks,
    video_tracks: /** @type {object[]} */ ([]),
    audio_tracks: /** @type {object[]} */ ([]),
  };
  for (let index = 0, count = await sequence.getVideoTrackCount(); index < count; index++) {
    const track = await sequence.getVideoTrack(index);
    const clips = track.getTrackItems(ppro.Constants.TrackItemType.CLIP, false).map(async (item) => {
      const place = await placeOf(item);
      const id = `${index}:${place.start}`;
      return { ...place, id, premiere: details(id) ? await describe(item) : null };
    });
    raw.video_tracks.push({ disabled: await track.isMuted(), clips: await Promise.all(clips) });
  }
  for (let index = 0, count = audio ? await sequence.getAudioTrackCount() : 0; index < count; index++) {
    const items = (await sequence.getAudioTrack(index)).getTrackItems(ppro.Constants.TrackItemType.CLIP, false);
    raw.audio_tracks.push({ clips: await Promise.all(items.map(placeOf)) });
  }
  return raw;
}

/** @param {VideoItem | import("@adobe/premierepro").AudioClipTrackItem} item */
async function placeOf(item) {
  return { start: (await item.getStartTime()).ticks, end: (await item.getEndTime()).ticks };
}

/** @param {VideoItem} item */
async function describe(item) {
  const clip = asClip(await item.getProjectItem());
  const path = clip ? await clip.getMediaFilePath() : "";
  return {
    name: await item.getName(),
    disabled: await item.isDisabled(),
    adjustment_layer: await item.isAdjustmentLayer(),
    in_point: (await item.getInPoint()).ticks,
    out_point: (await item.getOutPoint()).ticks,
    speed: await item.getSpeed(),
    speed_reversed: Boolean(await item.isSpeedReversed()),
    effects: await effectsOf(item),
    ...(clip && {
      media_file_path: path,
      composite: (await clip.isSequence()) || (await clip.isMulticamClip()) || (await clip.isMergedClip()),
      offline: await clip.isOffline(),
      proxy_path: path && (await clip.hasProxy()) ? await clip.getProxyPath() : "",
      frame_rate: path ? (await clip.getFootageInterpretation()).getFrameRate() : 0,
    }),
  };
}

/** @param {VideoItem} item */
async function effectsOf(item) {
  const chain = await item.getComponentChain();
  const effects = [];
  for (let index = 0; index < (chain?.getComponentCount() ?? 0); index++) {
    const component = chain.getComponentAtIndex(index);
    const effect = { match_name: await component.getMatchName(), values: /** @type {unknown[]} */ ([]) };
    const count = /ADBE (Motion|Opacity)$/.test(effect.match_name) ? component.getParamCount() : 0;
    for (let number = 0; number < Math.min(count, PARAMETERS); number++) {
      const parameter = component.getParam(number);
      const value = parameter.isTimeVarying() ? null : ((await parameter.getStartValue())?.value.value ?? null);
      const point = /** @type {import("@adobe/premierepro").PointF | null} */ (value);
      effect.values.push(point?.x === undefined ? value : [point.x, point.y]);
    }
    effects.push(effect);
  }
  return effects;
}

/**
 * The daemon waits for the file, which may come late or under a doubled suffix.
 * @param {Sequence} sequence
 * @param {{at: string, folder: string, name: string}} order
 */
async function exportStill(sequence, { at, folder, name }) {
  const { width, height } = await sequence.getFrameSize();
  return ppro.Exporter.exportSequenceFrame(sequence, ppro.TickTime.createWithTicks(at), name, folder, width, height);
}

module.exports = { asClip, binItems, exportStill, openSequence, pause, projectItems, report, withProject };
