"""`segue conform`, and what becomes of a reference."""

import csv
import io
import os
import shutil
from pathlib import Path

import opentimelineio as otio
import pytest

from segue.errors import SegueError
from segue.library.cache import Cache
from segue.v1 import segue_pb2 as api
from tests.bins.shelves import browsed, eventually
from tests.bins.test_forgetting import traces
from tests.conform.edit import pictures, save, scaled, title
from tests.footage import remux

DESIGN_KEYS = "start_frame end_frame status path source_start_frame source_end_frame speed flipped".split()


@pytest.fixture
def own(cutting_room, tmp_path):
    """That daemon, with an empty library."""
    client = cutting_room.client()
    client.call("ChooseLibrary", api.ChooseLibraryRequest(action="new", folder=str(tmp_path / "title")))
    cutting_room.title = tmp_path / "title"
    yield cutting_room
    client.call("ChooseLibrary", api.ChooseLibraryRequest(action="open"))
    cutting_room.title = None


def conform(segue, video, *within, on_progress=lambda _: None):
    request = api.ConformRequest(path=str(video), within=map(str, within))
    return segue.client().stream("Conform", request, on_progress)


def index(segue, *paths, **options):
    return segue.client().stream("Index", api.IndexRequest(paths=map(str, paths), **options))


def sources(result):
    return [Path(event.source.path).name for event in result.events]


def scans(segue):
    return {path.name: path.stat().st_ino for path in segue.home.library.glob("scans/*")}


def test_a_cut_is_traced_to_its_originals_in_json_a_timeline_and_a_report(cutting_room, edit, tmp_path):
    timeline, report = tmp_path / "cut.otio", tmp_path / "cut.csv"
    answer = cutting_room.json("conform", edit.cut, "-o", timeline, "--csv", report)
    cockatoo, cup, box = (str(edit.rushes / f"{name}.mov") for name in ("cockatoo", "cup", "box"))
    assert [[event[key] for key in DESIGN_KEYS] for event in answer["events"]] == [
        [0, 30, "exact", cockatoo, 30, 60, 1, False],
        [30, 42, "missing", None, None, None, None, None],
        [42, 72, "exact", cup, 20, 50, 1, True],
        [72, 96, "exact", box, 10, 58, 2, False],
    ]
    assert len({tuple(sorted(event)) for event in answer["events"]}) == 1
    assert [answer["events"][2][key] for key in ("start_timecode", "source_start_timecode")] == [
        *("10:00:01:18", "02:00:00:20")
    ]
    rebuilt = otio.adapters.read_from_file(str(timeline))
    assert [clip.source_range.start_time.to_timecode() for clip in rebuilt.find_clips()] == [
        *("01:00:01:06", "02:00:00:20", "03:00:00:10", "10:00:00:00")
    ]
    rows = list(csv.DictReader(io.StringIO(report.read_text(encoding="utf-8-sig"))))
    assert [(row["Clip"], row["Changes"]) for row in rows] == [
        *(("cockatoo.mov", ""), ("", ""), ("cup.mov", "flopped"), ("box.mov", "200% speed"))
    ]

    before = scans(cutting_room)
    table = cutting_room.run("conform", edit.cut, "-o", timeline, "--csv", report).stdout.splitlines()
    assert table[3].split() == "3 10:00:01:18 10:00:03:00 exact cup.mov 02:00:00:20 02:00:02:02 flopped".split()
    assert table[-1] == "4 events: 3 exact, 1 missing." and scans(cutting_room) == before


def test_the_papers_method_has_a_scan_of_its_own_and_its_events_cover_the_video(cutting_room, edit, tmp_path):
    video = save(tmp_path / "long shot.mov", scaled(pictures("cockatoo"), (256, 144)))
    conform(cutting_room, video)
    before, client = scans(cutting_room), cutting_room.client()
    result = client.stream("Conform", api.ConformRequest(path=str(video), method="sam"))
    assert (result.reference.method, len(scans(cutting_room))) == ("sam", len(before) + 1)
    assert sum(event.end_frame - event.start_frame for event in result.events) == 96
    assert set(filter(None, sources(result))) == {"cockatoo.mov"}
    uses = client.stream("Uses", api.UsesRequest(path=str(edit.rushes / "cockatoo.mov"))).uses
    assert [use.event.status for use in uses if use.reference.path == str(video)] == ["exact"]
    assert cutting_room.run("conform", "--list").stdout.splitlines()[1].split()[-4:-2] == ["96", "sam"]
    client.call("Forget", api.ForgetRequest(paths=[str(video)]))


def test_sources_are_limited_to_a_folder_or_to_selects_and_a_proxy_leads_to_its_original(cutting_room, edit, tmp_path):
    assert sources(conform(cutting_room, edit.cut, edit.rushes / "Proxy")) == ["", "", "cup.mov", ""]

    def select(name, start):
        used = otio.opentime.TimeRange(*(otio.opentime.RationalTime(frames, 24) for frames in (start, 20)))
        return otio.schema.Clip(name, otio.schema.ExternalReference(str(edit.rushes / name)), used)

    track = otio.schema.Track(children=[select("cockatoo.mov", 86_400 + 35), select("cup.mov", 2 * 86_400 + 70)])
    otio.adapters.write_to_file(otio.schema.Timeline("", [track]), str(selects := tmp_path / "selects.otio"))
    assert list(filter(None, sources(conform(cutting_room, edit.cut, selects)))) == ["cockatoo.mov"]


def test_an_offline_original_is_still_linked_and_its_uses_are_listed_by_either_file(cutting_room, edit, tmp_path):
    away = (edit.rushes / "cup.mov").rename(tmp_path / "cup.mov")
    try:
        cup = conform(cutting_room, edit.cut).events[2].source
        assert (Path(cup.path).name, cup.offline, cup.source_start_timecode) == ("cup.mov", True, "02:00:00:20")
    finally:
        away.rename(edit.rushes / "cup.mov")
    (use,) = cutting_room.json("conform", "--uses", edit.rushes / "Proxy" / "cup_Proxy.mov")["uses"]
    assert (use["reference"]["path"], use["start_timecode"], use["source_start_timecode"]) == (
        *(str(edit.cut), "10:00:01:18", "00:00:00:20"),
    )
    row = cutting_room.run("conform", "--uses", edit.rushes / "cup.mov").stdout.splitlines()[1]
    assert row.split() == "1 cut.mov 10:00:01:18 10:00:03:00 exact 02:00:00:20 02:00:02:02 flopped".split()


def test_footage_that_came_later_is_looked_for_in_the_references_even_offline_ones(cutting_room, edit, tmp_path):
    result = conform(cutting_room, edit.cut)
    request = api.UsesRequest(path=str(save(tmp_path / "later.mov", scaled(pictures("cup")[12:60], (256, 144)))))
    away, client = edit.cut.rename(tmp_path / "away.mov"), cutting_room.client()
    try:
        (use,) = client.stream("Uses", request).uses
        assert (use.reference.offline, use.event.start_frame, use.event.source.source_start_frame) == (True, 42, 8)
        assert client.call("OpenReference", api.OpenReferenceRequest(id=result.reference.id)).events == result.events
        shutil.rmtree(cutting_room.home.library / "scans")
        assert [Path(one.path) for one in client.stream("Uses", request).failed] == [edit.cut]
    finally:
        away.rename(edit.cut)
        client.call("Forget", api.ForgetRequest(paths=[request.path]))


def test_bad_input_is_refused_and_nothing_of_the_users_is_replaced(cutting_room, edit, tmp_path):
    for name in ("mine.otio", "mine.csv", "wreck.mov"):
        (tmp_path / name).write_text("mine")
    for output in (["-o", tmp_path / "mine.otio"], ["--csv", tmp_path / "mine.csv"], ["-o", edit.cut]):
        assert "replaces only its own" in cutting_room.refusal("conform", edit.cut, *output)
    assert "--uses CLIP alone" in cutting_room.refusal("conform", edit.cut, "--uses", edit.cut)
    assert "wreck.mov: unreadable" in cutting_room.refusal("conform", tmp_path / "wreck.mov", status=1)
    still = save(tmp_path / "still.mov", title(1))
    for path, words in ((tmp_path / "no.mov", "does not exist"), (tmp_path, "is a folder"), (still, "is a still")):
        with pytest.raises(SegueError, match=words):
            conform(cutting_room, path)
    with pytest.raises(SegueError, match="Choose segue or sam"):
        cutting_room.client().stream("Conform", api.ConformRequest(path=str(edit.cut), method="os:system"))


def test_a_video_that_breaks_off_is_traced_as_far_as_it_goes_and_counts_as_failed(cutting_room, edit, tmp_path):
    whole = remux(edit.cut, tmp_path / "whole.mp4", muxer={"movflags": "+faststart"}).read_bytes()
    (half := tmp_path / "half.mp4").write_bytes(whole[: len(whole) // 2])
    before, answer = scans(cutting_room), cutting_room.json("conform", half, status=1)
    assert answer["events"][0]["source_start_frame"] == 30 and answer["events"][-1]["end_frame"] < 96
    assert answer["failed"][0]["reason"].startswith("incomplete") and scans(cutting_room) == before
    cutting_room.client().call("Forget", api.ForgetRequest(paths=[str(half)]))


def test_a_damaged_scan_is_made_again(cutting_room, edit):
    events = conform(cutting_room, edit.cut).events
    for scan in cutting_room.home.library.glob("scans/*"):
        scan.write_bytes(scan.read_bytes()[:999] + bytes(99) + scan.read_bytes()[1098:])
    assert conform(cutting_room, edit.cut).events == events


def test_a_reference_is_no_source_or_match_until_it_is_named_and_forgetting_leaves_nothing(own, edit, tmp_path):
    with pytest.raises(SegueError, match="Index the sources first"):
        conform(own, edit.cut)
    bin_ = tmp_path / "bin"
    source = save(bin_ / "secret source.mov", pictures("cockatoo"))
    early = save(bin_ / "early trailer.mov", pictures("cockatoo")[30:60])
    index(own, bin_, watch=True)
    alone = conform(own, renamed := shutil.copy(source, tmp_path / "renamed.mov"), source)
    assert "has renamed.mov itself, as secret source.mov" in alone.note
    assert [(one.start_frame, one.end_frame, one.status) for one in alone.events] == [(0, 96, "missing")]
    assert "Nothing in what was named is a source" in alone.note and "no longer offered" in alone.note
    assert own.client().call("Browse", api.BrowseRequest()).total == 1
    index(own, source)
    Path(renamed).unlink()

    first = conform(own, early)
    assert sources(first) == [source.name] and not first.events[0].alternatives and "no longer offered" in first.note
    late = save(tmp_path / "late trailer.mov", pictures("cockatoo")[36:56])
    conform(own, late)
    shutil.copy(late, bin_)
    eventually(lambda: own.client().call("Watch", api.WatchRequest()).media == 3)
    assert "early trailer.mov is a reference" in index(own, bin_).warning
    teaser = save(tmp_path / "teaser.mov", pictures("cockatoo")[40:52])

    def offered():
        (event,) = conform(own, teaser).events
        request = api.FindRequest(path=str(source), options={"kind": "light", "all": True, "top": 99})
        found = [*own.client().stream("Find", request).matches, event.source, *event.alternatives]
        return {Path(one.path).name for one in found}

    assert offered() == {source.name}
    assert "a reference" in conform(own, teaser, early).failed[0].reason
    assert conform(own, teaser).coverage.searched == 1
    index(own, early)
    assert offered() == {source.name, early.name}
    uses = own.client().stream("Uses", api.UsesRequest(path=str(early))).uses
    starts = [(Path(use.reference.path).name, use.event.source.source_start_frame) for use in uses]
    assert starts == [(teaser.name, 10), (late.name, 6), ("renamed.mov", 0)]

    for folder in ("", own.title):
        own.client().call("ChooseLibrary", api.ChooseLibraryRequest(action="open", folder=str(folder)))
    assert offered() == {source.name, early.name} and own.json("conform", "--list")["references"][0]["frames"] == 12
    assert own.json("forget", late)["kept"] == [str(bin_ / late.name)] and late.name not in browsed(own, bin_)
    listed = [one.path for one in own.client().call("ListReferences", api.ListReferencesRequest()).references]
    assert str(bin_ / late.name) in listed and str(late) not in listed
    source_id, teaser_id = first.events[0].source.media_id, uses[0].reference.id
    assert traces(own, source_id) and len(traces(own, teaser_id)) >= 2
    assert own.json("forget", source, teaser)["forgotten"] == 2
    assert traces(own, source_id, "secret", teaser_id, "teaser") == []
    (event,) = own.client().call("OpenReference", api.OpenReferenceRequest(id=first.reference.id)).events
    assert (event.status, event.why) == ("missing", "its source is no longer in the library")


def test_a_cancelled_conform_ends_its_scan_and_keeps_nothing(cutting_room, long_take):
    def leave(progress):
        if progress.stage == "scanning":
            raise KeyboardInterrupt

    before = scans(cutting_room)
    with pytest.raises(KeyboardInterrupt):
        conform(cutting_room, long_take, on_progress=leave)
    eventually(lambda: not list(cutting_room.home.library.glob("drafts/*")))
    listed = cutting_room.client().call("ListReferences", api.ListReferencesRequest())
    assert scans(cutting_room) == before and str(long_take) not in str(listed)


def test_the_scans_that_were_used_longest_ago_make_room(tmp_path):
    cache = Cache(tmp_path / "scans")
    for age, name in enumerate("abcd"):
        (path := cache.folder() / f"{name}.npz").write_bytes(bytes(10))
        os.utime(path, (99 - age, 99 - age))
    cache.trim(25, spared=[path])
    assert sorted(one.stem for one in cache.folder().iterdir()) == ["a", "d"]
