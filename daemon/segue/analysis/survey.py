"""Choosing a file's grade from a few of its key frames, before it is analysed.

One grade for the whole file cannot flicker, and one misty shot does not make a graded film pass for log.
"""

import contextlib
import itertools
from collections.abc import Generator, Iterable
from pathlib import Path

import av
import numpy as np
from av import VideoFrame

from segue.analysis.burn_ins import find_overlays
from segue.analysis.cards import is_card
from segue.analysis.flatness import judge
from segue.analysis.frames import sample_renderer, sampled
from segue.analysis.grade import FLAT_BESIDE_A_LUT, Grade, Lut, Tone
from segue.analysis.grading import graded
from segue.analysis.letterbox import Crop, find_crop
from segue.analysis.painting import painted_out
from segue.arrays import Bytes
from segue.errors import unreadable
from segue.media import probe
from segue.media.video import Video

_SECONDS_A_LOOK = 4
_PLACES = (0.5, 0.2, 0.8, 0.35, 0.65, 0.05, 0.95)
_PIXEL_STEP = 5
_LEAST_SPREAD = 3
_LONGEST_WAIT_FRAMES = 60


def choose_grade(path: Path, video: Video, lut: Lut | None = None) -> Grade:
    """It leaves `video` unread."""
    seconds = float(video.clock.seconds(video.declared_frames))
    places = _PLACES[: 1 + 2 * int(seconds / _SECONDS_A_LOOK / 2)]
    renderer = sample_renderer(video.geometry)
    with contextlib.closing(_key_frames(path, [seconds * place for place in places])) as frames:
        verdicts = _verdicts(map(renderer.rgb, frames), len(places))
    if not verdicts:  # its only key frames are black, or a slate
        with Video(path) as again:
            each_second = itertools.islice(again.pictures(), 0, again.clock.frames_in(12), again.clock.frames_in(1))
            verdicts = _verdicts((renderer.rgb(picture.decoded) for picture in each_second), 1)
    grade = grade_of(verdicts)
    return Grade(grade.flatness, grade.tone, lut.table) if lut and lut.suits(grade.flatness) else grade


def grade_of(verdicts: list[tuple[float, Tone]]) -> Grade:
    """A file is as flat as two thirds of its pictures are."""
    if not verdicts:
        return Grade()
    flattest = sorted(verdicts)[len(verdicts) // 3 :]
    return Grade(flattest[0][0], Tone(*np.median([tone for _, tone in flattest], axis=0).tolist()))


def verdict_on(rgb: Bytes) -> tuple[float, Tone] | None:
    """None for a blank frame or a card, which say nothing of the footage."""
    picture = sampled(rgb, find_crop(rgb[..., 1], Crop(), is_flat=True), Grade()).rgb
    overlays = find_overlays(picture)
    sparse = np.s_[::_PIXEL_STEP, ::_PIXEL_STEP]
    pixels = picture[sparse].reshape(-1, 3) if overlays.hidden is None else picture[sparse][~overlays.hidden[sparse]]
    if len(pixels) < 100 or pixels[:, 1].std() < _LEAST_SPREAD:
        return None
    flatness, tone = judge(pixels)
    # A dark log picture is as plain as a card until it is graded.
    painted = painted_out(graded(picture, Grade(flatness, tone)), overlays.hidden)
    return None if is_card(painted, overlays) else (flatness, tone)


def _verdicts(pictures: Iterable[Bytes], wanted: int) -> list[tuple[float, Tone]]:
    verdicts = []
    for verdict in filter(None, map(verdict_on, pictures)):
        verdicts.append(verdict)
        if len(verdicts) == wanted or sum(flatness < FLAT_BESIDE_A_LUT for flatness, _ in verdicts) > wanted // 3:
            break
    return verdicts


def _key_frames(path: Path, times_seconds: list[float]) -> Generator[VideoFrame]:
    """The one before each time, once each. What cannot be sought or decoded is left for the analysis to report."""
    with probe.open_container(path) as container:
        stream, seen = probe.picture_stream(container), set()
        for seconds in times_seconds:
            try:
                if stream.time_base and stream.duration != 1:
                    container.seek((stream.start_time or 0) + int(seconds / stream.time_base), stream=stream)
                following = itertools.islice(container.decode(stream), _LONGEST_WAIT_FRAMES)
                frame = next((one for one in following if one.key_frame), None)
            except av.FFmpegError:
                continue
            except OSError as error:
                raise unreadable(error) from error
            if frame and frame.pts not in seen:
                seen.add(frame.pts)
                yield frame
