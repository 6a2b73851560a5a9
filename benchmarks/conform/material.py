"""One half's edits, library and scans. Each is made once, and kept in the work folder."""

import functools
import hashlib
import pickle
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.harness import run_segue
from segue.cli.client import stop_daemon
from segue.home import Home
from segue.media.info import MediaInfo
from segue.sources.methods import Method
from segue.sources.spans import Source
from training.recuts.cutting import plan
from training.recuts.halves import HALVES
from training.recuts.indexed import sources_in
from training.recuts.stock import Stock
from training.recuts.truth import Truth

if TYPE_CHECKING:
    from segue.analysis.networks import Networks

EDITS = {"tuning": 10, "report": 25}
_SHOTS_AN_EDIT = 32


class Material:
    def __init__(self, footage: Path, work: Path, half: str) -> None:
        self._footage, self._half, self.folder = footage.resolve(), half, work.resolve() / half

    @functools.cached_property
    def stock(self) -> Stock:
        return Stock(self._footage, HALVES[self._half], self.folder / "reels")

    @functools.cached_property
    def home(self) -> Path:
        return self.indexed("home", self.stock.library_files())

    @functools.cached_property
    def library(self) -> tuple[list[Source], dict[str, str]]:
        return sources_in(self.home)

    def indexed(self, name: str, files: list[Path]) -> Path:
        home = Home(self.folder / name, Home.of_user().models)
        try:
            run_segue(home, "index", *files)
        finally:
            stop_daemon(home)
        return home.folder

    def edits(self, seed: int) -> dict[Path, Truth]:
        edits = {}
        for number in range(EDITS[self._half]):
            recut = plan(self.stock, seed, number, _SHOTS_AN_EDIT)
            saved = self.folder / f"seed-{seed}" / f"{recut.name}.json"
            if not saved.exists() or Truth.load(saved) != recut.truth:
                recut.save(saved.parent)
            edits[saved.with_suffix(".mp4")] = recut.truth
        return edits

    def scan(self, method: Method, video: Path) -> tuple[Path, MediaInfo]:
        key = hashlib.sha256(method.maker.encode() + video.read_bytes()).hexdigest()[:16]
        scan, info = (self.folder / "scans" / f"{video.stem}-{key}.{kind}" for kind in ("npz", "pickle"))
        if not info.exists():
            scan.parent.mkdir(exist_ok=True)
            info.write_bytes(pickle.dumps(method.scan(video, None, scan, _networks(), lambda _: None)))
        return scan, pickle.loads(info.read_bytes())


@functools.cache
def _networks() -> "Networks":
    """Imported late, as timing shares this module and has FAISS in its process."""
    from segue.analysis.device import best_device
    from segue.analysis.networks import Networks

    return Networks(Home.of_user().models, best_device())
