"""Analysing single frames in a worker, as indexing would have if they had been moments."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np

from segue.analysis.cleaning import cleaned
from segue.analysis.contents import colours_of, contents, contents_of_region
from segue.analysis.frames import Sample, sample_renderer, sampled
from segue.analysis.grading import graded
from segue.analysis.letterbox import Crop
from segue.analysis.networks import Networks
from segue.analysis.painting import painted_out
from segue.arrays import Array
from segue.errors import MediaError
from segue.media.video import Video
from segue.service.jobs import Footage, Sight


def inspect(sights: tuple[Sight, ...], networks: Networks, cores: int) -> list[dict[str, Array]]:
    def look(sight: Sight) -> dict[str, Array]:
        try:
            samples = _samples(sight.footage, sight.light_frames or range(sight.frame, sight.frame + 1))
        except MediaError:
            return {}
        first = cleaned(samples[0], sight.footage.grade)
        if sight.light_frames:
            pictures = (painted_out(graded(one.rgb, sight.footage.grade), first.hidden) for one in samples)
            return {"colours": np.stack(list(map(colours_of, pictures)))}
        if sight.region:
            return contents_of_region(first.rgb, networks, sight.region)
        return contents([first.rgb], networks)

    with ThreadPoolExecutor(cores) as threads:
        return list(threads.map(look, sights))


def _samples(footage: Footage, frames: range) -> list[Sample]:
    assert footage.path
    samples: list[Sample] = []
    with Video(footage.path) as video, closing(video.pictures_from(frames.start, footage.seekable)) as pictures:
        renderer = sample_renderer(video.geometry)
        for picture in pictures:
            sample = sampled(renderer.rgb(picture.decoded), Crop(*footage.crop), footage.grade)
            samples += [sample] * (min(picture.frames.stop, frames.stop) - frames.start - len(samples))
            if len(samples) == len(frames):
                break
    return samples
