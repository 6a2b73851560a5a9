"""Making a video's scan."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from segue.analysis.burn_ins import Overlays, find_overlays
from segue.analysis.cards import is_card
from segue.analysis.edits import marked_blocks
from segue.analysis.frames import Frame, Sample, sample_renderer, shrink, shrink_to_area
from segue.analysis.letterbox import Crop, find_crop
from segue.analysis.networks import Networks
from segue.analysis.painting import painted_out
from segue.analysis.record import NO_PICTURE, SIGNATURE_SIZE, Mark, sample_step
from segue.analysis.signatures import contrast, structure, unlikeness
from segue.arrays import Array, Bytes
from segue.library.arrayfile import ArrayWriter
from segue.media.video import Video
from segue.sources.methods import Report
from segue.sources.panes import area, find_splits, part_of

# A quarter of the frame then has four pixels for each cell of its source's signature.
_LUMA_PIXELS = 128 * 72
_PANE_PIXELS = 320 * 180
_TINY_SIZE = (64, 36)
_SAMPLES_A_VIEW = 3
_ANOTHER_PICTURE = 0.8
_MOST_VIEWS = 17


def write_scan(video: Video, frames: range | None, path: Path, networks: Networks, report: Report) -> None:
    wanted = frames or range(video.declared_frames)
    with ArrayWriter(path) as writer:
        writer.append("first", np.array([wanted.start]))
        for block, marks in marked_blocks(_frames(video, frames, writer), video.clock):
            for name, rows in _described(block, marks, networks).items():
                writer.append(name, rows)
            report(min((block[-1].number - wanted.start) / max(len(wanted), 1), 1))


def _frames(video: Video, wanted: range | None, writer: ArrayWriter) -> Iterator[Frame]:
    renderer, step = sample_renderer(video.geometry), sample_step(video.clock)
    first, crop = wanted.start if wanted else 0, Crop()
    for picture in video.pictures_from(first) if wanted else video.pictures():
        if wanted and picture.frames.start >= wanted.stop:
            return
        rgb = renderer.rgb(picture.decoded)
        luma = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)
        small = shrink_to_area(luma, _LUMA_PIXELS)
        # Bars are the same on both sides of a cut, and would hide it.
        crop = find_crop(small, crop)
        tiny, signature = (
            shrink(crop.apply(rgb[::2, ::2]).copy(), _TINY_SIZE),
            shrink(crop.apply(small), SIGNATURE_SIZE),
        )
        for number in picture.frames:
            if not wanted or number in wanted:
                writer.append("signatures", small[None])
                sample = None if (number - first) % step else Sample(rgb, luma, Crop())
                yield Frame(number, tiny, signature, structure(signature), sample)


def _described(block: list[Frame], marks: Bytes, networks: Networks) -> dict[str, Array]:
    samples = {place: frame.sample for place, frame in enumerate(block) if frame.sample}
    overlays = {place: find_overlays(sample.rgb) for place, sample in samples.items()}
    views, pictures, marks = [], [], marks.copy()
    for run in _runs(block, marks):
        lumas = np.stack([shrink_to_area(samples[place].luma, _PANE_PIXELS) for place in run])
        for piece in np.array_split(np.arange(len(run)), -(-len(run) // _SAMPLES_A_VIEW)):
            places = [run[one] for one in piece]
            place = max(places, key=lambda one: (not marks[one] & Mark.BLEND, contrast(block[one].structure)))
            painted = painted_out(samples[place].rgb, overlays[place].hidden)
            middle = run.index(place)
            panes = [pane for pane, _ in find_splits(lumas[max(middle - 1, 0) : middle + 2])]
            if is_card(painted, overlays[place]):
                marks[places[0] : places[-1] + 1] |= Mark.CARD.value
                del panes[1:]
            for pane in sorted(panes, key=area, reverse=True)[:_MOST_VIEWS]:
                views.append((block[place].number, *pane))
                pictures.append(part_of(painted, pane))
    return {
        "marks": marks,
        "hidden": np.array([_hidden(overlays[place], sample) for place, sample in samples.items()]),
        "views": np.array(views, np.float64),
        "embeddings": np.array(networks.embed(pictures), np.float16),
    }


def _runs(block: list[Frame], marks: Bytes) -> list[list[int]]:
    """The samples that show a picture, parted wherever there is a cut, a blank or quite another picture."""
    shown = [place for place, frame in enumerate(block) if frame.sample and not marks[place] & NO_PICTURE]
    is_new = (marks & (Mark.CUT.value | NO_PICTURE)) > 0
    for before, place in itertools.pairwise(shown):
        is_new[place] |= unlikeness(block[before].structure, block[place].structure) > _ANOTHER_PICTURE
    return [list(run) for _, run in itertools.groupby(shown, np.cumsum(is_new).__getitem__)]


def _hidden(overlays: Overlays, sample: Sample) -> Bytes:
    hidden = np.zeros_like(sample.luma) if overlays.hidden is None else 255 * overlays.hidden.view(np.uint8)
    return (shrink_to_area(hidden, _LUMA_PIXELS) > 30).view(np.uint8)
