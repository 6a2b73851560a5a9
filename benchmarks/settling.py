"""How often an exported still settles the right frame: python -m benchmarks.settling FOOTAGE...

Stills are random frames, graded, watermarked and sometimes matted. The host's guess is up to three frames out, and the
whole file is searched.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from benchmarks.harness import run_segue, scratch_home
from segue.analysis.frames import still_signatures
from segue.arrays import Bytes
from segue.cli.client import stop_daemon
from segue.library.catalogue import Library
from segue.matching.settle import settle
from segue.media.render import Renderer
from segue.media.video import Video

STILLS_EACH = 30


def exported(rgb: Bytes, random: np.random.Generator) -> Bytes:
    graded = (rgb / 255) ** random.uniform(0.7, 1.3) * random.uniform(0.85, 1.15, 3)
    still = (255 * (0.5 + (graded - 0.5) * random.uniform(0.8, 1.2))).clip(0, 255).astype(np.uint8)
    cv2.putText(still, "PROPERTY OF THE STUDIO", (60, len(still) // 4), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (230,) * 3, 2)
    if random.random() < 0.3:
        still[: len(still) // 8] = still[-(len(still) // 8) :] = 0
    return still


def measure(library: Library, folder: Path) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    random = np.random.default_rng(0)
    for media in library.all_media():
        location, info = library.places.locate(media.id), media.info
        if not location or info.is_still:
            continue
        with Video(location.path) as video, library.arrays(media.id) as record:
            renderer = Renderer(video.geometry, video.geometry.size_of_area(1280 * 720))
            for frame in random.integers(info.frames, size=STILLS_EACH).tolist():
                still = exported(renderer.rgb(video.frame(frame, info.seekable)), random)
                cv2.imwrite(str(path := folder / "still.png"), still[..., ::-1])
                guess = frame + int(random.integers(-3, 4))
                found = settle(still_signatures(path, False), record, range(info.frames), guess)
                if found is None:
                    outcomes["approximate: not settled"] += 1
                else:
                    error = {0: "the right frame", 1: "one frame out"}.get(abs(found.frame - frame), "further out")
                    outcomes[f"{'exact' if found.is_exact else 'approximate'}: {error}"] += 1
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", nargs="+", type=Path)
    with scratch_home() as home, tempfile.TemporaryDirectory() as folder:
        run_segue(home, "index", *parser.parse_args().footage)
        stop_daemon(home)
        outcomes = measure(Library(home.library), Path(folder))
    for outcome, count in sorted(outcomes.items()):
        print(f"{outcome}: {count} of {outcomes.total()}")


if __name__ == "__main__":
    main()
