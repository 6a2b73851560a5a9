"""Times `segue index` over a bin in which nothing has changed: python -m benchmarks.rescanning [--files 50000]

One tiny clip is analysed. Its arrays are then entered again for each of `--media` variants of it, whose copies fill
card folders, a sidecar beside each. Every second card has a LUT, which is weighed for each of its clips.
"""

import argparse
import hashlib
import os
import shutil
import statistics
import tempfile
from pathlib import Path

import av

from benchmarks.harness import run_segue, scratch_home, seconds_for
from segue.analysis.record import MAKERS
from segue.cli.client import connect, stop_daemon
from segue.cli.demo import SAMPLES
from segue.library.catalogue import Library, Media
from segue.library.places import Place
from segue.media.identity import Stamp, fingerprint
from segue.v1 import segue_pb2 as api

FILES_A_CARD = 100
RUNS = 5
IDENTITY_LUT = "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n"


def tiny_clip(path: Path) -> Path:
    with av.open(str(SAMPLES / "plant.mp4")) as source, av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", rate=24)
        stream.width, stream.height = 96, 54
        for _, frame in zip(range(12), source.decode(video=0), strict=False):
            frame.pts = None
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


def fill(library: Library, clip: Path, bin_: Path, files: int, media: int) -> None:
    (analysed,), content, places = library.all_media(), clip.read_bytes(), []
    for number in range(files):
        card, take = divmod(number, FILES_A_CARD)
        folder = bin_ / f"Day {card // 10:02}" / f"Card {card:03}" / "CLIP"
        if not take:
            folder.mkdir(parents=True)
            if card % 2:
                (folder.parent / "show.cube").write_text(IDENTITY_LUT)
        variant = content + b"\0\0\0\x0cfree" + (number % media).to_bytes(4)
        (path := folder / f"C{take:04}.MP4").write_bytes(variant)
        (folder / f"C{take:04}M01.XML").touch()
        media_id, stamp = hashlib.sha256(variant).hexdigest(), Stamp.of(path)
        if number < media:
            with library.draft() as draft:
                shutil.copy(library.array_file(analysed.id), draft)
                library.add(Media(media_id, analysed.info), draft, MAKERS)
        places.append(Place(str(path), media_id, stamp, fingerprint(path, stamp)))
    library.place(places)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--media", type=int, default=2000, help="how many of the files differ (default: %(default)s)")
    parser.add_argument("--folder", type=Path, help="where to make the bin, such as on a share")
    options = parser.parse_args()
    with scratch_home() as home, tempfile.TemporaryDirectory(dir=options.folder) as folder:
        bin_ = Path(os.path.realpath(folder))
        run_segue(home, "index", clip := tiny_clip(home.folder / "tiny.mp4"))
        stop_daemon(home)
        fill(library := Library(home.library), clip, bin_, options.files, options.media)
        library.close()
        print(
            f"Starting, with every cue to work out, and scanning: {seconds_for(run_segue, home, 'index', bin_):.1f} s"
        )
        result = connect(home).stream("Index", api.IndexRequest(paths=[str(bin_)]))
        if result != api.IndexResult(reused=options.files):
            raise SystemExit(f"Not every file was known: {result}")
        times = [seconds_for(run_segue, home, "index", bin_) for _ in range(RUNS)]
        print(f"{options.files:,} unchanged files: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")
        print(f"segue bins: {seconds_for(run_segue, home, 'bins'):.2f} s")


if __name__ == "__main__":
    main()
