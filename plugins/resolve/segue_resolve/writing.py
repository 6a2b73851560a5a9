"""Changing the project. Resolve fails in silence, so everything is read back."""

from typing import Any, Dict, Iterable, Optional, Sequence

from segue_resolve.daemon import Json, Refusal
from segue_resolve.reading import pool_clips

ROLES = ("mark", "keep", "conform")
_PICTURE_ONLY = 1


def add_marker(owner: Any, marker: Json) -> None:
    """A frame holds one marker. The editor's is stepped around, and Segue's keepers add up in one note."""
    role, existing = marker["metadata"]["segue"]["role"], _markers(owner)
    places = map(int, marker["metadata"]["segue"]["positions"])
    frame = next((at for at in places if at not in existing or _role(existing[at]) in ("mark", role)), None)
    if frame is None:
        raise Refusal("Your own markers fill those frames, so move one and try again.")
    old, (*lines, tag) = existing.get(frame), marker["comment"].split("\n")
    look = {"color": marker["color"].title(), "name": marker["name"], "duration": 1}
    if old and _role(old) == "keep":
        look, lines = old, [*(line for line in old["note"].splitlines() if line != tag), *lines]
    note = "\n".join([*dict.fromkeys(lines), tag])
    if old and old["note"] == note:
        return
    if old:
        owner.DeleteMarkerAtFrame(frame)
    owner.AddMarker(frame, look["color"], look["name"], note, look["duration"], "segue:" + role)
    if _markers(owner).get(frame, {}).get("note") != note:
        if old:
            owner.AddMarker(frame, old["color"], old["name"], old["note"], old["duration"], old["customData"])
        raise Refusal("Resolve did not take a marker, so close any open dialog and try again.")


def remove_markers(owners: Iterable[Any], roles: Sequence[str]) -> int:
    removed = 0
    for owner in owners:
        for frame in [frame for frame, marker in _markers(owner).items() if _role(marker) in roles]:
            if not owner.DeleteMarkerAtFrame(frame) or frame in _markers(owner):
                raise Refusal("Resolve did not remove a marker, so unlock its track or close any open dialog.")
            removed += 1
    return removed


def pool_clip(project: Any, item_id: str, path: str) -> Any:
    """Imported, into the current bin, if the project does not have it."""
    for clip in pool_clips(project):
        if clip.GetUniqueId() == item_id if item_id else clip.GetClipProperty("File Path") == path:
            return clip
    imported = project.GetMediaPool().ImportMedia([path])
    if not imported:
        raise Refusal(f"Resolve could not import {path}, so check that its drive is connected.")
    return imported[0]


def place(project: Any, timeline: Any, clip: Any, placement: Json) -> None:
    """Appending overwrites nothing. Where something is in the way, it gives back an item that is not there."""
    track, record_frame = placement["video_track"] + 1, int(placement["record_in"])
    if track > timeline.GetTrackCount("video"):
        timeline.AddTrack("video")
    wish = {
        "mediaPoolItem": clip,
        "startFrame": int(placement["source_in"]),
        "endFrame": int(placement["source_out"]),
        "mediaType": _PICTURE_ONLY,
        "trackIndex": track,
        "recordFrame": record_frame,
    }
    appended = project.GetMediaPool().AppendToTimeline([wish])
    starts = [item.GetStart() for item in timeline.GetItemListInTrack("video", track) or []]
    if not (appended and appended[0].GetDuration() and record_frame in starts):
        raise Refusal(f"Resolve did not place the clip on V{track}, so check that the track is free and unlocked.")


def _markers(owner: Any) -> Dict[int, Json]:
    return {int(frame): marker for frame, marker in (owner.GetMarkers() or {}).items()}


def _role(marker: Json) -> Optional[str]:
    """A marker that came in with an OTIO file has only a line of its note to show for it."""
    lines = (marker.get("note") or "").splitlines()
    return next((one for one in ROLES if marker.get("customData") == "segue:" + one or f"[Segue {one}]" in lines), None)
