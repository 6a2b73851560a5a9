"""Analysing single frames in a worker, as indexing would have if they had been moments."""

from concurrent.futures import ThreadPoolExecutor

from segue.analysis.cleaning import cleaned
from segue.analysis.contents import contents, contents_of_region
from segue.analysis.frames import sample_renderer, sampled
from segue.analysis.letterbox import Crop
from segue.analysis.networks import Networks
from segue.arrays import Array
from segue.errors import MediaError
from segue.media.video import Video
from segue.service.jobs import Sight


def inspect(sights: tuple[Sight, ...], networks: Networks, cores: int) -> list[dict[str, Array]]:
    def look(sight: Sight) -> dict[str, Array]:
        footage = sight.footage
        assert footage.path
        try:
            with Video(footage.path) as video:
                decoded = video.frame(sight.frame, footage.seekable)
                sample = sampled(sample_renderer(video.geometry).rgb(decoded), Crop(*footage.crop), footage.grade)
        except MediaError:
            return {}
        picture = cleaned(sample, footage.grade).rgb
        return contents_of_region(picture, networks, sight.region) if sight.region else contents([picture], networks)

    with ThreadPoolExecutor(cores) as threads:
        return list(threads.map(look, sights))
