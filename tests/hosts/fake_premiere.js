// Premiere's UXP API over a scene, with the faults that people have measured in the real one, and UXP's `require`.
// `window.fake` holds the state and the switches. `readFile` and `exportStill` are the test's own.
window.startPremiere = (scene, sources, manifest) => {
  const SECOND = 254016000000n;
  const fake = (window.fake = {
    ...scene, // frameTicks, playhead, video, audio, items: all times are strings of ticks
    version: parseFloat(manifest.host.minVersion), hasProject: true, hasSequence: true, guid: "sequence-1", markers: [],
    undo: [], stills: 0, stillMode: "doubled", lastMarksWin: false, ignoresMarks: false, dropsEdits: false,
    monitor: { item: null, position: null, loadsAt: 0 }, refusesHttp: true,
  });
  let [epoch, owesStaleError, isLocked, guids] = [0, false, false, 0];
  const history = [];
  fake.pressUndo = () => { Object.assign(fake, history.pop()); fake.undo.pop(); epoch++; };
  const Constants = { TrackItemType: { CLIP: 1, TRANSITION: 2 }, MediaType: { VIDEO: {}, AUDIO: {} } };
  const fail = (message) => { throw new Error(message); };
  const floorTo = (ticks, step) => (BigInt(ticks) / BigInt(step)) * BigInt(step);
  const time = (ticks) => ({ ticks: String(ticks), seconds: Number(ticks) / Number(SECOND), isTime: true });
  const ticksOf = (value) => (value?.isTime ? BigInt(value.ticks) : fail("Illegal Parameter type"));
  const later = (value) => async () => value;
  const action = (apply) => (isLocked ? { apply } : fail("Requires locked access"));

  // A new wrapper on each read, which dies at the next commit.
  const handle = (members, born = epoch) =>
    new Proxy(members, {
      get(target, name) {
        if (typeof target[name] !== "function") return target[name];
        return (...values) => (born === epoch ? target[name](...values) : fail("The script object is no longer valid"));
      },
    });

  const plainItem = (item) => handle({ raw: item, name: item.name, type: item.children ? 2 : 1, getId: () => item.id });
  const folder = (children) => handle({ getItems: async () => children().map(plainItem) });
  const binsUnder = (path) => {
    const inside = fake.items.filter((item) => path.every((name, depth) => item.bin[depth] === name));
    const names = new Set(inside.map((item) => item.bin[path.length]).filter(Boolean));
    const bins = [...names].map((name) => ({ id: [...path, name].join("/"), name, children: () => binsUnder([...path, name]) }));
    return [...inside.filter((item) => item.bin.length === path.length), ...bins];
  };
  const clipItem = (item) =>
    handle({
      raw: item, isCast: true, name: item.name,
      getMediaFilePath: later(item.path), hasProxy: later(Boolean(item.proxy)), getProxyPath: later(item.proxy),
      isSequence: later(item.type === "Compound"), isMulticamClip: later(item.type === "Multicam"), isMergedClip: later(false),
      isOffline: later(item.offline),
      getFootageInterpretation: later({ getFrameRate: () => item.rate }),
      getInPoint: async (type) => (type === Constants.MediaType.VIDEO ? time(item.marks?.[0] ?? 0) : fail("Illegal Parameter type")),
      getOutPoint: async () => time(item.marks?.[1] ?? item.duration),
      createSetInOutPointsAction: (start, end) => {
        const marks = [ticksOf(start), ticksOf(end)].map(String);
        return Object.assign(action(() => fake.ignoresMarks || (item.marks = marks)), { setsMarks: true });
      },
    });

  const parameter = (value) => ({ getStartValue: later({ value: { value } }), isTimeVarying: () => false });
  const component = ([name, values]) => ({
    getMatchName: later(name), getParamCount: () => values.length, getParam: (index) => parameter(values[index]),
  });
  const trackItem = (clip) => {
    const effects = [
      ["AE.ADBE Opacity", [clip.opacity ?? 100, clip.screened ? 22 : 18]],
      ["AE.ADBE Motion", [{ x: 0.5, y: 0.5 }, 100 * (clip.zoom ?? 1), 100, true, 0, { x: 0.5, y: 0.5 }]],
      ...(clip.flopped ? [["PR.ADBE Horizontal Flip", []]] : []),
    ];
    const item = fake.items.find((one) => one.id === clip.item);
    return handle({
      getName: later(clip.name), isDisabled: later(Boolean(clip.disabled)), isAdjustmentLayer: later(item?.type === "Adjustment"),
      getStartTime: later(time(clip.start)), getEndTime: later(time(clip.end)),
      getInPoint: later(time(clip.in)), getOutPoint: later(time(clip.out)),
      getSpeed: later(Math.abs(clip.speed ?? 1)), isSpeedReversed: later(Number(clip.speed < 0)),
      getProjectItem: async () => (item ? plainItem(item) : null),
      getComponentChain: later({ getComponentCount: () => effects.length, getComponentAtIndex: (index) => component(effects[index]) }),
    });
  };
  const track = (state) =>
    handle({
      isMuted: later(Boolean(state.muted)),
      getTrackItems: (type) => state.clips.map((clip) => (type === Constants.TrackItemType.CLIP ? trackItem(clip) : null)),
    });
  const sequence = () =>
    handle({
      raw: fake, guid: { toString: () => fake.guid },
      getZeroPoint: later(time(3600n * SECOND)), getPlayerPosition: async () => time(fake.playhead),
      getFrameSize: later({ width: 1920, height: 1080 }),
      getSettings: later(fake.version >= 26.2 ? { getVideoFrameRate: () => ({ ticksPerFrame: Number(fake.frameTicks) }) } : {}),
      getVideoTrackCount: later(fake.video.length), getVideoTrack: async (index) => track(fake.video[index]),
      getAudioTrackCount: later(fake.audio.length), getAudioTrack: async (index) => track(fake.audio[index]),
    });

  const marker = (state) =>
    handle({
      raw: state, guid: fake.version >= 26.3 ? { toString: () => state.guid } : undefined,
      getName: () => state.name, getComments: () => state.comments, getStart: () => time(state.start), getColorIndex: () => state.colour,
      createSetCommentsAction: (comments) => action(() => (state.comments = comments)),
      createSetColorByIndexAction: (colour) => action(() => (state.colour = colour)),
    });
  const markers = (owner) =>
    handle({
      getMarkers: () => [...owner.markers].sort((first, second) => Number(BigInt(first.start) - BigInt(second.start))).map(marker),
      createRemoveMarkerAction: ({ raw }) => action(() => (owner.markers = owner.markers.filter((one) => one !== raw))),
      createAddMarkerAction: (name, type, start, duration, comments) => {
        if (/[\u2013\u2014\u2018\u2019\u201c\u201d\u2026]/.test(name + comments)) fail("An error dialog");
        const state = { name, comments, start: String(ticksOf(start)), colour: 0, guid: `marker-${guids++}` };
        return action(() => owner.markers.push(state));
      },
    });

  const overwrite = (item, at, videoIndex, audioIndex) => {
    const [marked, out] = item.marks ?? [0, item.duration];
    const start = floorTo(marked, fake.frameTicks);
    const end = at + floorTo(BigInt(out) - start, fake.frameTicks);
    const tracks = [fake.video[Math.min(videoIndex, fake.video.length - 1)], ...fake.audio.slice(audioIndex, audioIndex + item.channels)];
    for (const state of tracks.filter((one) => !one.locked)) {
      state.clips = state.clips.filter((clip) => BigInt(clip.end) <= at || end <= BigInt(clip.start));
      state.clips.push({ item: item.id, name: item.name, start: String(at), end: String(end), in: String(start), out: String(start + end - at) });
    }
  };

  const project = () =>
    handle({
      getActiveSequence: async () => (fake.hasSequence ? sequence() : null),
      getRootItem: async () => folder(() => binsUnder([])),
      importFiles: async ([path], _suppressUi, _bin, asNumberedStills = false) => {
        const known = fake.importable.find((item) => item.path === path && asNumberedStills === (item.type === "Images"));
        if (known) fake.items.push(known);
        epoch++;
        return true;
      },
      lockedAccess(work) {
        isLocked = true;
        try { work(); } finally { isLocked = false; }
      },
      executeTransaction(work, label) {
        if (!isLocked) fail("Requires locked access");
        const actions = [];
        if (work({ addAction: (one) => actions.push(one) })?.then || !actions.length || fake.dropsEdits) return true;
        const [marks, others] = [true, false].map((wanted) => actions.filter((one) => Boolean(one.setsMarks) === wanted));
        history.push(structuredClone({ video: fake.video, audio: fake.audio, items: fake.items, markers: fake.markers }));
        for (const one of fake.lastMarksWin ? [...marks, ...others] : [...others, ...marks]) one.apply();
        fake.undo.push(label);
        [epoch, owesStaleError] = [epoch + 1, true];
        return true;
      },
    });

  const isLoaded = () => fake.monitor.item && Date.now() >= fake.monitor.loadsAt;
  const ppro = {
    Constants,
    TickTime: { createWithTicks: (ticks) => (typeof ticks === "string" ? time(BigInt(ticks)) : fail("Illegal Parameter type")), TIME_ZERO: time(0) },
    Project: {
      async getActiveProject() {
        const born = owesStaleError ? -1 : epoch;
        owesStaleError = false;
        return fake.hasProject ? handle(project(), born) : null;
      },
    },
    ProjectItem: { TYPE_CLIP: 1, TYPE_BIN: 2 },
    FolderItem: { cast: ({ raw }) => (raw.children ? folder(raw.children) : null) },
    ClipProjectItem: { cast: ({ raw }) => (raw.children ? fail("Illegal Parameter type") : clipItem(raw)) },
    Marker: { MARKER_TYPE_COMMENT: "Comment" },
    Markers: { getMarkers: async (owner) => (owner.isCast || owner.raw === fake ? markers(owner.raw) : fail("Illegal Parameter type")) },
    SequenceEditor: {
      getEditor: () => ({
        createOverwriteItemAction: (item, at, video, audio) =>
          item.isCast ? fail("Illegal Parameter type") : action(() => overwrite(item.raw, ticksOf(at), video, audio)),
      }),
    },
    SourceMonitor: {
      openProjectItem: async ({ raw }) => Boolean((fake.monitor = { item: raw.id, position: "0", loadsAt: Date.now() + 120 })),
      getPosition: async () => time(isLoaded() ? fake.monitor.position : -400000n * SECOND),
      ...(fake.version >= 26.3 && { setPosition: async (to) => (isLoaded() && (fake.monitor.position = to.ticks), true) }),
    },
    Exporter: {
      async exportSequenceFrame(_, at, name, folder) {
        fake.stills++;
        if (fake.stillMode === "false" || /[:/\\]/.test(name) || !/[/\\]$/.test(folder)) return false;
        const frame = Number(ticksOf(at) / BigInt(fake.frameTicks));
        if (fake.stillMode !== "absent") window.exportStill(frame, folder + name + (fake.stillMode === "doubled" ? ".png" : ""));
        return true;
      },
    },
  };

  const RealSocket = window.WebSocket;
  window.WebSocket = function (address) {
    if (manifest.requiredPermissions.network.domains !== "all") fail(`Permission denied to the url ${address}. Manifest entry not found.`);
    return new RealSocket(address);
  };
  const realFetch = window.fetch;
  window.fetch = (...values) => (fake.refusesHttp ? Promise.reject(new Error("Network request failed")) : realFetch(...values));
  window.TextDecoder = undefined;

  const modules = {
    premierepro: ppro,
    uxp: { entrypoints: { setup: (points) => (fake.panels = Object.keys(points.panels)) } },
    fs: { readFile: (path) => window.readFile(path) },
  };
  window.require = (name) => {
    if (!(name in modules)) {
      const module = {};
      new Function("module", sources[name.replace("./", "")])(module);
      modules[name] = module.exports;
    }
    return modules[name];
  };
};
