"""Small clips, and quick looks at a daemon's library."""

import functools
from pathlib import Path

import cv2

from segue.v1 import segue_pb2 as api
from tests import footage
from tests.driver import wait_until

PATIENCE_SECONDS = 240


@functools.cache
def _picture(sample):
    return footage.sample_frames(f"{sample}.mp4")[0]


def clip(path, sample="towers", speed=(2, 0), frames=24, width=320, timecode=None, reel=None, has_sound=False, rate=24):
    """A pan over a demo clip's first frame. Its width changes nothing but its size."""
    path.parent.mkdir(parents=True, exist_ok=True)
    size = (width, width * 9 // 16)
    pictures = (
        cv2.resize(one, size, interpolation=cv2.INTER_AREA) for one in footage.pan(_picture(sample), speed, frames)
    )
    target = path.with_name(f".silent{path.suffix}") if has_sound else path

    def label(stream):
        stream.metadata.update({name: value for name, value in (("timecode", timecode), ("reel_name", reel)) if value})

    footage.encode(target, footage.from_arrays(pictures, rate), rate=rate, prepare=label)
    if has_sound:
        footage.remux(target, path, tone_seconds=frames / rate)
        target.unlink()
    return path


def browsed(segue, folder):
    """The entries of the media under it, by file name."""
    entries = segue.client().call("Browse", api.BrowseRequest()).media
    paths = ((Path(one.poster.path), one) for one in entries)
    return {path.relative_to(folder).as_posix(): one for path, one in paths if path.is_relative_to(folder)}


def bin_at(segue, folder):
    return next(one for one in segue.client().call("Bins", api.BinsRequest()).bins if one.path == str(folder))


def analyses(segue):
    """It changes whenever anything is analysed."""
    return {path.name: path.stat().st_mtime_ns for path in segue.home.library.glob("arrays/*")}


def eventually(condition):
    wait_until(condition, PATIENCE_SECONDS, pause=0.2)
