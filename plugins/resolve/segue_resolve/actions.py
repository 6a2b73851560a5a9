"""The entries of Workspace > Scripts > Segue."""

import threading
import webbrowser
from typing import Any, Callable, Dict, Tuple

from segue_resolve import reading, writing
from segue_resolve.daemon import Daemon, DaemonIsDown, Json, Refusal

# From what the page has sent to the daemon's edits, and the pool's clip for each media id in them.
_EditsFor = Callable[[Any, Daemon, str, Json, Any], Tuple[Json, Json]]


def run(action: str, host: Dict[str, Any], settings: Json) -> None:
    """`host` is a menu script's globals."""
    try:
        sentence = _ACTIONS[action](host["resolve"], Daemon(settings))
    except Refusal as refusal:
        sentence = str(refusal)
    if sentence:
        _say(host, sentence)


def find_match(resolve: Any, daemon: Daemon) -> str:
    project = reading.open_project(resolve)
    timeline = reading.open_timeline(project)
    report = reading.Report(timeline)
    _show_page(daemon)
    request = {"timeline": report.raw, "project": reading.project_items(project), "for_page": True}
    while True:
        result = daemon.call("FindAtPlayhead", **request)
        if "audition" in result:
            break
        for clip_id in result.get("wanted_details", {}).get("ids", []):
            report.describe(clip_id)
        if "wanted_still" in result:
            is_exported = reading.export_still(project, timeline, result["wanted_still"])
            request.update(still=result["wanted_still"]["name"], still_failed=not is_exported)
    _listen(resolve, daemon, result["audition"]["id"], timeline.GetUniqueId(), _cuts_edits)
    return ""


def find_source(resolve: Any, daemon: Daemon) -> str:
    project = reading.open_project(resolve)
    timeline = reading.open_timeline(project)
    report = reading.Report(timeline)
    _show_page(daemon)
    request = {"timeline": report.raw, "project": reading.project_items(project), "for_page": True}
    result = daemon.call("FindSource", **request)
    while "finding" not in result:
        for clip_id in result["wanted_details"]["ids"]:
            report.describe(clip_id)
        result = daemon.call("FindSource", **request)
    print(result["finding"]["summary"])
    _listen(resolve, daemon, result["finding"]["id"], timeline.GetUniqueId(), _source_edits)
    return ""


def index_bins(resolve: Any, daemon: Daemon) -> str:
    items = reading.project_items(reading.open_project(resolve))
    _show_page(daemon)
    return daemon.call("QueueIndex", project=items)["summary"]


def mark_timeline(resolve: Any, daemon: Daemon) -> str:
    project = reading.open_project(resolve)
    timeline = reading.open_timeline(project)
    report = reading.Report(timeline)
    for clip_id in report.items:
        report.describe(clip_id)
    _show_page(daemon)
    edits = daemon.call("MarkClips", timeline=report.raw, project=reading.project_items(project), for_page=True)
    writing.remove_markers([timeline, *report.items.values()], ["mark"])
    for marker in edits["markers"]:
        place = marker["metadata"]["segue"]
        writing.add_marker(report.items[place["id"]] if place["owner"] == "clip" else timeline, marker)
    return edits["summary"]


def clear_markers(resolve: Any, daemon: Daemon) -> str:
    project = reading.open_project(resolve)
    timeline = reading.open_timeline(project)
    items = [item for _, track in reading.video_tracks(timeline) for item in track]
    removed = writing.remove_markers([timeline, *items, *reading.pool_clips(project)], writing.ROLES)
    return f"Removed {removed} of Segue's markers from this timeline and the bins."


_ACTIONS = {action.__name__: action for action in (find_match, find_source, index_bins, mark_timeline, clear_markers)}


def _show_page(daemon: Daemon) -> None:
    """It shows the progress and then the results, and opens while the search is still under way."""
    try:
        invitation = daemon.call("Invite")
    except DaemonIsDown:
        print("Segue is not running, so it is being started.")
        daemon.start()
        invitation = daemon.call("Invite")
    if not invitation["page_is_open"]:
        threading.Thread(target=webbrowser.open, args=[invitation["address"]]).start()


def _listen(resolve: Any, daemon: Daemon, audition: str, timeline_id: str, edits_for: _EditsFor) -> None:
    outcome, is_done = "", False
    while True:
        try:
            heard = daemon.call("Listen", audition=audition, outcome=outcome, done=is_done)
        except DaemonIsDown:
            return
        if heard["over"]:
            return
        outcome, is_done = "", True
        try:
            if heard["cuts"] or "source" in heard:
                project, timeline = _open_at(resolve, timeline_id)
                tracks = reading.Report(timeline).raw if heard["place"] else None
                edits, clips = edits_for(project, daemon, audition, heard, tracks)
                outcome = _apply(project, timeline, edits, clips, heard["place"])
        except Refusal as refusal:
            outcome, is_done = str(refusal), False


def _open_at(resolve: Any, timeline_id: str) -> Tuple[Any, Any]:
    project = reading.open_project(resolve)
    timeline = reading.open_timeline(project)
    if timeline.GetUniqueId() != timeline_id:
        raise Refusal("These are for another timeline, so open that one in Resolve and send them again.")
    return project, timeline


def _cuts_edits(project: Any, daemon: Daemon, audition: str, keepers: Json, tracks: Any) -> Tuple[Json, Json]:
    found = (cut["pair"]["a" if cut["pair"]["into"] else "b"] for cut in keepers["cuts"])
    matches = {one["media_id"]: one for one in found}
    clips = {
        media_id: writing.pool_clip(project, keepers["items"].get(media_id, ""), one["image_range"] or one["path"])
        for media_id, one in matches.items()
    }
    edits = daemon.call(
        "Keep",
        audition=audition,
        cuts=keepers["cuts"],
        frame_rates={media_id: clip.GetClipProperty("FPS") or 0 for media_id, clip in clips.items()},
        timeline=tracks,
    )
    return edits, clips


def _source_edits(project: Any, daemon: Daemon, finding: str, kept: Json, tracks: Any) -> Tuple[Json, Json]:
    source, at = kept["source"], kept["source"]["position"]
    clip = writing.pool_clip(project, source["item"], at["image_range"] or at["path"])
    rate = clip.GetClipProperty("FPS") or 0
    edits = daemon.call("KeepSource", finding=finding, source=source, frame_rate=rate, timeline=tracks)
    return edits, {at["media_id"]: clip}


def _apply(project: Any, timeline: Any, edits: Json, clips: Json, is_placed: bool) -> str:
    for marker in edits["markers"]:
        place = marker["metadata"]["segue"]
        writing.add_marker(clips[place["id"]] if place["owner"] == "media" else timeline, marker)
    if is_placed:
        for placement in edits["placements"]:
            writing.place(project, timeline, clips[placement["media_id"]], placement)
    return edits["summary"]


def _say(host: Dict[str, Any], sentence: str) -> None:
    """In the Console and, on Studio, in a window. Asking the free edition for a window opens its upgrade dialog."""
    print(sentence)
    is_studio = "Studio" in (host["resolve"].GetProductName() or "")
    ui = is_studio and host.get("fusion") and host["fusion"].UIManager
    if not ui:
        return
    dispatcher = host["bmd"].UIDispatcher(ui)
    # Not a label, which would take a file's name for HTML.
    text = ui.TextEdit({"PlainText": sentence, "ReadOnly": True})
    window = dispatcher.AddWindow(
        {"ID": "Segue", "WindowTitle": "Segue", "Geometry": [400, 300, 460, 130]},
        ui.VGroup([text, ui.Button({"ID": "Done", "Text": "OK", "Weight": 0})]),
    )
    window.On.Segue.Close = window.On.Done.Clicked = lambda _: dispatcher.ExitLoop()
    window.Show()
    dispatcher.RunLoop()
    window.Hide()
