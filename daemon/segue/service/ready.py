"""Making a frame that is decoded again ready exactly as indexing would. It loads torch, so it is for workers."""

import functools

from av import VideoFrame

from segue.analysis.cleaning import Cleaned, cleaned
from segue.analysis.frames import Sample, sample_renderer, sampled
from segue.analysis.letterbox import Crop
from segue.media.render import Geometry
from segue.service.jobs import Footage

_renderer = functools.lru_cache(4)(sample_renderer)


def ready_frame(decoded: VideoFrame, geometry: Geometry, footage: Footage) -> Cleaned:
    return cleaned(ready_sample(decoded, geometry, footage), footage.grade)


def ready_sample(decoded: VideoFrame, geometry: Geometry, footage: Footage) -> Sample:
    """Enough for flow, at a fraction of the cost."""
    return sampled(_renderer(geometry).rgb(decoded), Crop(*footage.crop), footage.grade)
