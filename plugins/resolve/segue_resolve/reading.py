"""What Resolve has open, reported raw. Any call may answer None or False, and never says why."""

from typing import Any, Dict, Iterator, List, Tuple

from segue_resolve.daemon import Json, Refusal


def open_project(resolve: Any) -> Any:
    manager = resolve.GetProjectManager()
    project = manager and manager.GetCurrentProject()
    if not project:
        raise Refusal("No project is open, or a dialog is in the way.")
    return project


def open_timeline(project: Any) -> Any:
    timeline = project.GetCurrentTimeline()
    if not timeline:
        raise Refusal("No timeline is open, so open one and try again.")
    return timeline


def pool_clips(project: Any) -> Iterator[Any]:
    pool = project.GetMediaPool()
    folders = [pool and pool.GetRootFolder()]
    for folder in filter(None, folders):
        yield from folder.GetClipList() or []
        folders += folder.GetSubFolderList() or []


def project_items(project: Any) -> List[Json]:
    described = ((clip.GetUniqueId(), clip.GetClipProperty() or {}) for clip in pool_clips(project))
    timeline = project.GetCurrentTimeline()
    shown = (item.GetMediaPoolItem() for _, items in (video_tracks(timeline) if timeline else ()) for item in items)
    used = {clip.GetUniqueId() for clip in shown if clip}
    return [
        {
            "id": id_,
            "name": one.get("Clip Name"),
            "path": one["File Path"],
            "proxy_path": one.get("Proxy Media Path"),
            "on_timeline": id_ in used,
        }
        for id_, one in described
        if one.get("File Path")
    ]


def video_tracks(timeline: Any) -> Iterator[Tuple[int, List[Any]]]:
    for number in range(1, (timeline.GetTrackCount("video") or 0) + 1):
        yield number, timeline.GetItemListInTrack("video", number) or []


class Report:
    """A timeline as the daemon takes it: every clip's place, and details for those that it asks about."""

    def __init__(self, timeline: Any) -> None:
        self.items: Dict[str, Any] = {}
        self._clips: Dict[str, Json] = {}
        self.raw: Json = {
            "host": "HOST_RESOLVE",
            "rate": str(timeline.GetSetting("timelineFrameRate")),
            "start": str(timeline.GetStartFrame()),
            "playhead": timeline.GetCurrentTimecode() or "",
            "video_tracks": [
                {
                    "disabled": not timeline.GetIsTrackEnabled("video", number),
                    "locked": bool(timeline.GetIsTrackLocked("video", number)),
                    "clips": [self._outline(item) for item in items],
                }
                for number, items in video_tracks(timeline)
            ],
        }

    def describe(self, clip_id: str) -> None:
        item = self.items[clip_id]
        media = item.GetMediaPoolItem()
        # hasattr is true for every name.
        speed = item.GetSpeed() if "GetSpeed" in dir(item) else None
        self._clips[clip_id]["resolve"] = {
            "name": item.GetName(),
            "disabled": item.GetClipEnabled() is False,
            "left_offset": item.GetLeftOffset() or 0,
            "source_start_frame": item.GetSourceStartFrame() or 0,
            "source_end_frame": item.GetSourceEndFrame() or 0,
            "speed_percentage": (speed or {}).get("Percentage"),
            "properties": item.GetProperty() or None,
            "clip_properties": (media and media.GetClipProperty()) or None,
        }

    def _outline(self, item: Any) -> Json:
        clip_id = str(len(self.items))
        self.items[clip_id] = item
        self._clips[clip_id] = {"id": clip_id, "start": str(item.GetStart()), "end": str(item.GetEnd())}
        return self._clips[clip_id]


def export_still(project: Any, timeline: Any, order: Json) -> bool:
    """Resolve exports only the frame under the playhead, so that is moved and put back."""
    parked = timeline.GetCurrentTimecode()
    try:
        if parked != order["at"]:
            timeline.SetCurrentTimecode(order["at"])
        is_there = timeline.GetCurrentTimecode() == order["at"]
        return is_there and bool(project.ExportCurrentFrameAsStill(order["folder"] + order["name"]))
    finally:
        if parked != order["at"]:
            timeline.SetCurrentTimecode(parked)
