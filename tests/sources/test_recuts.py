"""The truth of a made edit is true of its pictures."""

from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest

import segue
from segue.media.video import Video
from segue.sources.panes import part_of
from training.recuts.cutting import SHORTEST_FRAMES, STYLES, Style, plan
from training.recuts.halves import HALVES, File, Role
from training.recuts.stock import Stock
from training.recuts.truth import Truth

DEMO = Path(segue.__file__).parent / "demo"
HEAD = 110


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    files = [File(f"{name}.mp4", usable=(range(130),)) for name in ("cockatoo", "cup", "towers")]
    files += [File("box.mp4", usable=(range(200),), library_frames=HEAD), File("plant.mp4", Role.WITHHELD)]
    return Stock(DEMO, files, tmp_path_factory.mktemp("reels"))


def test_the_halves_share_no_file():
    paths = [file.path for files in HALVES.values() for file in files]
    assert len(paths) == len(set(paths))


@pytest.mark.parametrize("number", range(len(STYLES)))
def test_shots_follow_on_and_only_copies_are_in_the_library(stock, number):
    shots = plan(stock, 0, number, 12).truth.shots
    assert all(one.frames.stop == other.frames.start for one, other in pairwise(s for s in shots if not s.track))
    for shot in shots:
        if span := shot.origin:
            seen = (
                span.source_frame(shot.frames.start - shot.head.handle),
                span.source_frame(shot.frames[-1] + shot.tail.handle),
            )
            assert len(shot.frames) >= SHORTEST_FRAMES
            assert 0 <= min(seen) <= max(seen) < len(stock.reels[span.media_id])
            is_withheld = span.media_id == "plant.mp4" or (span.media_id == "box.mp4" and max(seen) >= HEAD)
            assert (shot.span is None) == is_withheld


def test_a_seed_gives_one_edit(stock):
    assert plan(stock, 1, 0, 4).truth == plan(stock, 1, 0, 4).truth != plan(stock, 2, 0, 4).truth


def likeness(one, other):
    small = [cv2.resize(rgb, (96, 54), interpolation=cv2.INTER_AREA).mean(axis=2).ravel() for rgb in (one, other)]
    return np.corrcoef(small)[0, 1]


@pytest.mark.soak
def test_a_saved_edit_shows_the_frames_that_its_truth_names(stock, tmp_path):
    recut = plan(stock, 30, 0, 8, Style(is_trailer=True, caption_share=0))
    recut.save(tmp_path)
    truth = Truth.load(tmp_path / f"{recut.name}.json")
    assert truth == recut.truth
    assert {"flop", "reverse", "punch-in", "another rate"} <= {name for shot in truth.shots for name in shot.changes}
    with Video(tmp_path / f"{recut.name}.mp4") as video:
        pictures = [picture.decoded for picture in video.pictures()]
        assert (video.info().frames, video.clock.rate) == (truth.frames, truth.rate)
    for shot in truth.shots:
        if (span := shot.origin) and shot.is_moving:
            frame = shot.frames[-1] - shot.tail.frames
            shown = part_of(pictures[frame].to_ndarray(format="rgb24"), span.pane)[:, :: -1 if span.is_flopped else 1]
            named, reel = span.source_frame(frame), stock.reels[span.media_id]
            near = {one: likeness(shown, part_of(reel.rgb(one), span.window)) for one in (named - 1, named, named + 1)}
            assert near[named] == max(near.values()) > 0.97
