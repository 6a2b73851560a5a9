"""DaVinci Resolve's scripting API over a Scene, with the faults that people have measured in the real one."""

import csv
import math
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import opentimelineio as otio

from segue.media.sequence import Numbered, first_image
from tests.hosts.scenes import NTSC, Clip, Media, Track

COLOURS = "Blue Cyan Green Yellow Red Pink Purple Fuchsia Rose Lavender Sky Mint Lemon Sand Cocoa Cream".split()
SINCE = {"GetSpeed": (21, 1)}
_ANSWER_UNDER_A_DIALOG = ("GetProjectManager", "GetProductName")


class Remote:
    """Every name exists, and only dir() tells the truth."""

    def __init__(self, target):
        self._target = target

    def __dir__(self):
        return list(filter(self._has, dir(self._target)))

    def _has(self, name):
        return name[0].isupper() and self._target.app.version >= SINCE.get(name, (0, 0))

    def __getattr__(self, name):
        member = getattr(self._target, name, None) if self._has(name) else None
        if not callable(member):
            return member

        def call(*arguments):
            app = self._target.app
            if (app.has_dialog and name not in _ANSWER_UNDER_A_DIALOG) or name in app.refused:
                return None
            return _remote(member(*map(_local, arguments)))

        return call


def _remote(value):
    if isinstance(value, list):
        return list(map(_remote, value))
    return Remote(value) if hasattr(value, "app") else value


def _local(value):
    if isinstance(value, list):
        return list(map(_local, value))
    if isinstance(value, dict):
        return {key: _local(item) for key, item in value.items()}
    return value._target if isinstance(value, Remote) else value


class Marked:
    def __init__(self, app):
        self.app, self.markers = app, {}

    def AddMarker(self, frame, colour, name, note, duration, custom_data=""):
        """Any frame is taken, however far past the end."""
        if frame in self.markers or colour not in COLOURS or not name or duration < 1:
            return False
        self.markers[frame] = {
            "color": colour,
            "name": name,
            "note": note,
            "duration": duration,
            "customData": custom_data,
        }
        return True

    def GetMarkers(self):
        return {float(frame): dict(marker) for frame, marker in self.markers.items()}

    def DeleteMarkerAtFrame(self, frame):
        return self.markers.pop(frame, None) is not None

    def DeleteMarkerByCustomData(self, data):
        return self.DeleteMarkerAtFrame(
            next((at for at, one in self.markers.items() if one["customData"] == data), None)
        )

    def GetUniqueId(self):
        return str(id(self))


class PoolItem(Marked):
    def __init__(self, app, media):
        super().__init__(app)
        self.media = media

    def GetClipProperty(self, key=None):
        media = self.media
        properties = {
            "Clip Name": media.name,
            "File Path": str(media.path or ""),
            "FPS": round(float(media.rate), 3),
            "Frames": str(media.frames),
            "Start": "0",
            "Online Status": "Offline" if media.is_offline and media.type != "Sequence" else "Online",
            "Proxy Media Path": str(media.proxy or ""),
            "Type": "Still" if media.type == "Overlay" else media.type,
        }
        return properties.get(key, "") if key else properties


class Folder:
    def __init__(self, app):
        self.app, self.clips, self.children = app, [], {}

    def GetClipList(self):
        return self.clips

    def GetSubFolderList(self):
        return list(self.children.values())


class Item(Marked):
    def __init__(self, app, clip):
        super().__init__(app)
        self.clip, self.scene = clip, app.scene

    def GetName(self):
        return self.clip.name

    def GetStart(self):
        return self.scene.start_count + self.clip.start

    def GetEnd(self):
        return self.scene.start_count + self.clip.end

    def GetDuration(self):
        return self.clip.length

    def GetClipEnabled(self):
        return self.clip.is_enabled

    def GetMediaPoolItem(self):
        return self.app.item_of(self.clip.media) if self.clip.media else None

    def GetLeftOffset(self):
        return int(self.clip.source_in / (abs(self.clip.speed) or 1))

    def GetSourceStartFrame(self):
        return self._source_ends()[0]

    def GetSourceEndFrame(self):
        return self._source_ends()[1]

    def GetSpeed(self):
        return {"Percentage": float(100 * self.clip.speed)}

    def GetProperty(self):
        clip = self.clip
        return {
            "ZoomX": clip.zoom,
            "ZoomY": clip.zoom,
            "Pan": 0.0,
            "FlipX": clip.is_flopped,
            "Opacity": clip.opacity,
            "CompositeMode": 5 * clip.is_screened,
        }

    def _source_ends(self):
        clip = self.clip
        if clip.quirk == "from XML" or not clip.media:
            return 0, 0
        is_inclusive = clip.media.rate != self.scene.rate
        used = math.floor(clip.length * abs(clip.speed) * clip.media.rate / self.scene.rate) - is_inclusive
        ends = clip.source_in - (clip.quirk == "one low"), clip.source_in + used
        return ends[:: -1 if clip.speed < 0 else 1]


class DeadItem:
    def __init__(self, app):
        self.app = app

    def GetDuration(self):
        return None


class Timeline(Marked):
    def __init__(self, app):
        super().__init__(app)
        self.scene, self.items = app.scene, {}

    def item_of(self, clip):
        return self.items.setdefault(clip, Item(self.app, clip))

    def GetSetting(self, name):
        rate = self.scene.rate
        return {"timelineFrameRate": "29.97 DF" if rate == NTSC else round(float(rate), 3)}.get(name, "")

    def GetStartFrame(self):
        return self.scene.start_count

    def GetCurrentTimecode(self):
        return None if self.app.page in ("media", "fusion") else self.scene.timecode(self.scene.playhead)

    def SetCurrentTimecode(self, timecode):
        frames = [
            at
            for at in range(max(self.scene.playhead - 99, 0), self.scene.playhead + 99)
            if self.scene.timecode(at) == timecode
        ]
        self.scene.playhead = frames[0] if frames else self.scene.playhead
        return bool(frames)

    def GetTrackCount(self, kind):
        return len(self.scene.tracks)

    def GetItemListInTrack(self, kind, number):
        return list(map(self.item_of, self.scene.tracks[number - 1].clips))

    def GetIsTrackEnabled(self, kind, number):
        return self.scene.tracks[number - 1].is_enabled

    def GetIsTrackLocked(self, kind, number):
        return self.scene.tracks[number - 1].is_locked

    def AddTrack(self, kind):
        self.scene.tracks.append(Track())
        return True

    def Export(self, path, kind, subtype):
        if (kind, subtype) != (Resolve.EXPORT_OTIO, Resolve.EXPORT_NONE) or not Path(path).parent.is_dir():
            return False
        Path(path).write_text(otio.adapters.write_to_string(as_otio(self.scene)), encoding="utf-8")
        return True


class MediaPool:
    def __init__(self, app):
        self.app, self.root, self.items = app, Folder(app), {}
        self.current = self.root

    def add(self, media, folder=None):
        folder = folder or self.root
        for name in media.bin:
            folder = folder.children.setdefault(name, Folder(self.app))
        folder.clips.append(self.items.setdefault(media, PoolItem(self.app, media)))
        return self.items[media]

    def GetRootFolder(self):
        return self.root

    def SetCurrentFolder(self, folder):
        self.current = folder
        return True

    def SetSelectedClip(self, clip):
        if self.app.page == "media" and clip in self.current.clips:
            self.app.viewer = clip
        return True

    def ImportMedia(self, paths):
        return [self.add(Media(Path(path)), self.current) for path in paths if Path(first_image(path)).exists()]

    def ExportMetadata(self, path):
        if not Path(path).parent.is_dir():
            return False
        with Path(path).open("w", encoding="utf-16", newline="") as file:
            rows = [(one.name, one.path.parent if one.path else "") for one in self.items]
            csv.writer(file).writerows([("File Name", "Clip Directory"), *rows])
        return True

    def AppendToTimeline(self, wishes):
        (wish,), scene = wishes, self.app.scene
        frames = [wish[key] for key in ("startFrame", "endFrame", "recordFrame")]
        if wish["trackIndex"] > len(scene.tracks) or any(isinstance(frame, float) for frame in frames):
            return []
        track, media = scene.tracks[wish["trackIndex"] - 1], wish["mediaPoolItem"].media
        length = math.floor((frames[1] - frames[0] + self.app.end_is_inclusive) * scene.rate / media.rate)
        clip = Clip(media, frames[2] - scene.start_count, length, frames[0])
        if track.is_locked:
            return []
        if any(other.start < clip.end and clip.start < other.end for other in track.clips):
            return [DeadItem(self.app)]
        track.clips.append(clip)
        return [self.app.timeline.item_of(clip)]


class Project:
    def __init__(self, app):
        self.app = app

    def GetCurrentProject(self):
        return self if self.app.has_project else None

    def GetCurrentTimeline(self):
        return self.app.timeline

    def GetMediaPool(self):
        return self.app.pool

    def ExportCurrentFrameAsStill(self, path):
        self.app.stills += 1
        return bool(Path(path).write_bytes(self.app.scene.still(self.app.scene.playhead)))


class Resolve:
    """It has no call that undoes, and the viewer loads only as a side effect on the Media page."""

    EXPORT_OTIO, EXPORT_NONE = 15.0, -1.0

    def __init__(self, scene, version=(20, 3), is_studio=False):
        self.app, self.scene, self.version, self.is_studio = self, scene, version, is_studio
        self.has_project, self.has_dialog, self.end_is_inclusive, self.page = True, False, False, "edit"
        self.refused, self.stills, self.windows, self.viewer = set(), 0, [], None
        self.pool, self.timeline = MediaPool(self), Timeline(self)
        for media in scene.pool:
            self.pool.add(media)

    def item_of(self, media):
        return self.pool.items.get(media) or self.pool.add(media)

    def OpenPage(self, page):
        self.page = page
        return True

    def GetProductName(self):
        return "DaVinci Resolve Studio" if self.is_studio else "DaVinci Resolve"

    def GetProjectManager(self):
        return Project(self)

    def script_globals(self):
        app = self

        class Fusion:
            @property
            def UIManager(self):
                app.has_dialog |= not app.is_studio
                widgets = dict.fromkeys(("TextEdit", "Button", "VGroup"), lambda settings: settings)
                return SimpleNamespace(**widgets) if app.is_studio else None

        def add_window(_, widgets):
            events = SimpleNamespace(Segue=SimpleNamespace(), Done=SimpleNamespace())
            return SimpleNamespace(
                On=events, Show=lambda: app.windows.append(widgets[0]["PlainText"]), Hide=lambda: None
            )

        dispatcher = SimpleNamespace(AddWindow=add_window, RunLoop=lambda: None)
        return {"resolve": Remote(self), "fusion": Fusion(), "bmd": SimpleNamespace(UIDispatcher=lambda _: dispatcher)}


def as_otio(scene):
    """As Resolve writes it: bare paths, and source times at the timeline's rate with the embedded timecode in them."""

    def span(start, length, rate):
        return otio.opentime.TimeRange(
            *(otio.opentime.RationalTime(float(one), float(rate)) for one in (start, length))
        )

    def effect(name, changed):
        parameters = [{"Parameter ID": key, "Parameter Value": value} for key, value in changed.items() if value]
        settings = {"Effect Name": name, "Enabled": True, "Parameters": parameters}
        return otio.schema.Effect("", "Resolve Effect", {"Resolve_OTIO": settings})

    timeline = otio.schema.Timeline("", global_start_time=span(scene.start_count, 0, scene.rate).start_time)
    for track in scene.tracks:
        timeline.tracks.append(row := otio.schema.Track())
        row.enabled, end = track.is_enabled, 0
        for clip in sorted(track.clips, key=lambda one: one.start):
            if clip.start > end:
                row.append(otio.schema.Gap(source_range=span(0, clip.start - end, scene.rate)))
            media, end = clip.media or Media(None, type="Generator"), clip.end
            reference = (
                otio.schema.GeneratorReference() if media.type == "Generator" else otio.schema.MissingReference()
            )
            if media.type == "Sequence":
                reference = otio.schema.ImageSequenceReference(str(media.path.parent))
            elif media.type == "Images":
                first = Numbered.parse(first_image(media.name))
                reference = otio.schema.ImageSequenceReference(
                    str(media.path.parent), first.prefix, first.suffix, first.number, frame_zero_padding=first.digits
                )
                reference.rate, reference.available_range = float(media.rate), span(0, media.frames, media.rate)
            elif media.path:
                reference = otio.schema.ExternalReference(
                    str(media.path), span(media.start_count, media.frames, media.rate)
                )
            source_start = Fraction(media.start_count + clip.source_in) / media.rate * scene.rate
            row.append(item := otio.schema.Clip(clip.name, reference, span(source_start, clip.length, scene.rate)))
            item.enabled = clip.is_enabled
            item.effects.append(
                effect(
                    "Transform",
                    {"transformationZoomX": clip.zoom != 1 and clip.zoom, "transformationFlipX": clip.is_flopped},
                )
            )
            item.effects.append(
                effect("Composite", {"opacity": clip.opacity != 100, "composite mode": clip.is_screened})
            )
            if clip.is_ramped:
                item.effects.append(otio.schema.TimeEffect())
            elif clip.speed != 1:
                item.effects.append(otio.schema.LinearTimeWarp(time_scalar=float(clip.speed)))
    return timeline
