"""One half's footage: the takes that edits are cut from, and the files that go in its library."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from training.recuts.encoding import encode
from training.recuts.halves import File, Role
from training.recuts.reels import Reel

_SHORTEST_TAKE = 8


@dataclass(frozen=True)
class Take:
    name: str
    frames: range
    role: Role


class Stock:
    """Files go by their names, without folders."""

    def __init__(self, footage: Path, files: list[File], cache: Path) -> None:
        self._footage, self._files, self._cache = footage, files, cache
        self.reels = {Path(file.path).name: Reel(footage / file.path, cache, file.usable[-1].stop) for file in files}

    def library_files(self) -> list[Path]:
        held = (file for file in self._files if file.role is Role.COPY)
        return [self._head(file) if file.library_frames else self._footage / file.path for file in held]

    def any_take(self, role: Role, random: Generator) -> Take:
        """A file's chance goes with the root of its length, so that one long film does not crowd out the rest."""
        takes = [take for take in self._takes if take.role is role]
        seconds = np.array([len(take.frames) / float(self.reels[take.name].rate) for take in takes])
        files = np.unique([take.name for take in takes], return_inverse=True)[1]
        chances = seconds / np.sqrt(np.bincount(files, seconds))[files]
        return takes[random.choice(len(takes), p=chances / chances.sum())]

    @functools.cached_property
    def _takes(self) -> list[Take]:
        takes = []
        for file in self._files:
            name, head = Path(file.path).name, file.library_frames
            reel = self.reels[name]
            parts = [(range(len(reel))[part.start : part.stop], file.role) for part in file.usable]
            if head:
                parts = [(range(head), Role.COPY), (range(head + round(reel.rate), len(reel)), Role.OTHER_TAKE)]
            takes += [Take(name, shot, role) for frames, role in parts for shot in reel.shots(frames)]
        return [take for take in takes if len(take.frames) >= _SHORTEST_TAKE]

    def _head(self, file: File) -> Path:
        path = self._cache / "heads" / Path(file.path).name
        if not path.exists():
            reel = self.reels[path.name]
            encode(map(reel.rgb, range(file.library_frames)), path, reel.rate, (reel.width, reel.height), crf=14)
        return path
