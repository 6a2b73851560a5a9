"""Analysing single frames in a worker, as indexing would have if they had been moments."""

from concurrent.futures import ThreadPoolExecutor

from segue.analysis.contents import contents, contents_of_region
from segue.analysis.letterbox import Crop
from segue.analysis.networks import Networks
from segue.arrays import Array
from segue.errors import MediaError
from segue.media.render import Renderer
from segue.media.video import Video
from segue.service.jobs import Sight


def inspect(sights: tuple[Sight, ...], networks: Networks, cores: int) -> list[dict[str, Array]]:
    def look(sight: Sight) -> dict[str, Array]:
        assert sight.footage.path
        try:
            with Video(sight.footage.path) as video:
                picture = Crop(*sight.footage.crop).apply(
                    Renderer(video.geometry, video.geometry.size_of_area(448 * 252)).rgb(
                        video.frame(sight.frame, sight.footage.seekable)
                    )
                )
        except MediaError:
            return {}
        return contents_of_region(picture, networks, sight.region) if sight.region else contents([picture], networks)

    with ThreadPoolExecutor(cores) as threads:
        return list(threads.map(look, sights))
