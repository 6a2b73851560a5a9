"""An open project's media, as far as the library knows it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from segue.media.names import may_have_picture
from segue.media.sequence import first_image
from segue.service.indexing.indexer import Indexer
from segue.timeline.paths import native_path
from segue.v1 import segue_pb2 as api


@dataclass
class Project:
    paths: dict[str, Path] = field(default_factory=dict)
    """By media id."""
    items: dict[tuple[str, Path], str] = field(default_factory=dict)
    """By media id and path. An item's proxy stands for it too."""
    searched: set[str] = field(default_factory=set)
    unindexed: int = 0

    @classmethod
    async def of(cls, items: Sequence[api.ProjectItem], indexer: Indexer) -> "Project":
        files = [(item, picture_files(item)) for item in items]
        known = await indexer.recognise({path for _, paths in files for path in paths})
        project, unindexed, proxies = cls(), set(), dict[tuple[str, Path], str]()
        # A subclip shares its master's file, and the master usually still has the file's name.
        for item, paths in sorted(files, key=lambda one: one[0].name != Path(one[0].path).name):
            if found := [known[path] for path in paths if path in known]:
                media_id, path = found[0]
                project.paths.setdefault(media_id, path)
                project.items.setdefault(found[0], item.id)
                proxies |= dict.fromkeys(found[1:], item.id)
                project.searched.update(() if item.left_out else [media_id])
            elif paths and not item.left_out:
                unindexed.add(paths[0])
        project.items, project.unindexed = proxies | project.items, len(unindexed)
        return project

    def item_at(self, media_id: str, path: Path | str) -> str:
        """Empty if the project has no such item, or if its file has since been replaced by another."""
        return self.items.get((media_id, Path(path)), "")


def timeline_files(items: Sequence[api.ProjectItem]) -> list[Path]:
    return [path for item in items if item.on_timeline for path in picture_files(item)]


def picture_files(item: api.ProjectItem) -> list[Path]:
    """The original, and then its proxy. Sound files and titles have neither."""
    paths = (Path(first_image(native_path(spelling))) for spelling in (item.path, item.proxy_path))
    return [path for path in paths if path.is_absolute() and may_have_picture(path)]
