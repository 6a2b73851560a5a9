"""What the paper's methods have made of each shot. A piece of media has a folder, and each batch of shots a file."""

import contextlib
import hashlib
import io
import shutil
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from segue.arrays import Array
from segue.seal import write_whole


class ShotStore:
    """Rows are by shot number. `recipe` stands for all else that they depend on."""

    def __init__(self, folder: Path, is_known: Callable[[str], bool]) -> None:
        self._folder, self._is_known = folder, is_known
        self._lock = threading.Lock()

    def rows(self, media_id: str, name: str, recipe: str) -> dict[int, Array]:
        """What is damaged is left out, and so is made again."""
        rows: dict[int, Array] = {}
        for path in self._place(media_id, name, recipe).glob("*.npz"):
            with contextlib.suppress(Exception), path.open("rb") as file, np.load(file) as kept:
                rows.update(zip(kept["shots"].tolist(), kept["rows"], strict=True))
        return rows

    def add(self, media_id: str, name: str, recipe: str, shots: Sequence[int], rows: Array) -> None:
        """In place of what any other recipe made. Nothing is kept of media that has been forgotten meanwhile."""
        place, packed = self._place(media_id, name, recipe), io.BytesIO()
        np.savez_compressed(packed, allow_pickle=False, shots=np.array(shots), rows=rows)
        with self._lock:
            if self._is_known(media_id):
                self._folder.mkdir(mode=0o700, exist_ok=True)
                place.mkdir(parents=True, exist_ok=True)
                for stale in set(place.parent.iterdir()) - {place}:
                    shutil.rmtree(stale, ignore_errors=True)
                write_whole(place / f"{shots[0]}.npz", packed.getvalue())

    def remove(self, media_id: str) -> None:
        with self._lock, contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self._folder / media_id)

    def _place(self, media_id: str, name: str, recipe: str) -> Path:
        return self._folder / media_id / name / hashlib.sha256(recipe.encode()).hexdigest()[:16]
