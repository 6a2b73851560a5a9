"""Draws blind sheets of Segue's top five shuffled with the paper's: python -m benchmarks.judging FOOTAGE... WORK

Then write WORK/usable.json, such as {"3": "adf"}: each sheet's number and its usable cuts. A second run counts them.
Queries are seeded, and at most one comes from a set-up. Both top fives include weak matches, and drop
near-duplicates by one rule. What Segue lists by default is shuffled in too, and counted apart.
"""

import argparse
import json
import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.quality import paper
from segue.analysis.contents import contents
from segue.analysis.frames import sample_renderer
from segue.analysis.letterbox import Crop, find_crop
from segue.analysis.paper.sampling import FLOW_STEP
from segue.arrays import Array, Bytes
from segue.cli.client import Client, connect, stop_daemon
from segue.home import Home
from segue.matching.overlap import instance_iou
from segue.media.scan import list_media
from segue.media.video import Video
from segue.service.previews import at_height, centred
from segue.v1 import segue_pb2 as api

QUERIES = {"framing": 18, "motion": 14}
TOP = 5
_NEAR_DUPLICATE = 0.72
_LEAST_PEOPLE, _LEAST_FLOW_PIXELS = 0.04, 2
_TILE = 150, 320

Place = tuple[Path, int]


@dataclass(frozen=True, eq=False)
class Shot:
    path: Path
    frames: range
    embedding: Array
    descriptions: dict[str, Array]
    speed_at_end: float

    def frame_for(self, kind: str, is_query: bool) -> int:
        return self.frames[len(self.frames) // 2 if kind == "framing" else -1 if is_query else 0]


def pictures(path: Path, frames: range) -> Iterator[Bytes]:
    with Video(path) as video:
        renderer, crop = sample_renderer(video.geometry), None
        for picture in video.pictures_from(frames.start):
            if picture.frames.start >= frames.stop:
                return
            if any(frame in frames for frame in picture.frames):
                rgb = renderer.rgb(picture.decoded)
                yield (crop := crop or find_crop(rgb[..., 1], Crop())).apply(rgb)


def shots_of(client: Client, path: Path) -> Iterator[Shot]:
    for shot in client.stream("Shots", api.ShotsRequest(path=str(path))).shots:
        frames = range(shot.start_frame, shot.end_frame)
        if len(sampled := list(pictures(path, frames[::FLOW_STEP]))) >= 3:
            seen = contents([sampled[len(sampled) // 2]], paper.networks())
            descriptions = {"framing": seen["people"][0], "motion": paper.mean_flow(sampled)}
            speed = float(np.linalg.norm(paper.mean_flow(sampled[-3:]), axis=2).mean())
            yield Shot(path, frames, seen["embeddings"][0].astype(np.float32), descriptions, speed)


def distinct(shots: list[Shot], count: int, apart_from: list[Shot]) -> list[Shot]:
    kept: list[Shot] = []
    for shot in shots:
        if len(kept) < count and all(shot.embedding @ one.embedding < _NEAR_DUPLICATE for one in kept + apart_from):
            kept.append(shot)
    return kept


def tile(kind: str, place: Place, is_query: bool, label: str) -> Bytes:
    """For motion, the two ends of the half second beside the cut, with Farnebäck's arrows."""
    path, frame = place
    start = max(frame - 12, 0) if is_query and kind == "motion" else frame
    shown = list(pictures(path, range(start, start + (13 if kind == "motion" else 1), FLOW_STEP)))
    ends = [at_height(one, _TILE[0]).copy() for one in (shown[0], shown[-1])[: 1 + (kind == "motion")]]
    if len(shown) > 1:
        field = cv2.resize(paper.mean_flow(shown), (10, 6), interpolation=cv2.INTER_AREA)
        for row, column in np.ndindex(6, 10):
            tail = np.array([(column + 0.5) / 10, (row + 0.5) / 6]) * ends[0].shape[1::-1]
            head = tail + 3 * field[row, column]
            cv2.arrowedLine(
                ends[0], tail.astype(int).tolist(), head.astype(int).tolist(), (255, 255, 0), 1, tipLength=0.3
            )
    drawn = np.vstack([np.pad(centred(one, _TILE[1]), ((2, 2), (2, 2), (0, 0))) for one in ends])
    cv2.putText(drawn, label, (6, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (0, 255, 0), 2)
    return drawn


def _found(client: Client, place: Place, options: api.SearchOptions) -> list[Place]:
    request = api.FindRequest(path=str(place[0]), at=f"{place[1]}f", options=options)
    return [(Path(one.path), one.frame) for one in client.stream("Find", request).matches]


def draw(client: Client, footage: list[Path], work: Path) -> dict[str, dict[str, str]]:
    """Gives each sheet's kind, and the letters of each method's cuts."""
    random = np.random.default_rng(2)
    key: dict[str, dict[str, str]] = {}
    client.stream("Index", api.IndexRequest(paths=map(str, footage)))
    shots = [shot for path in list_media(footage).files for shot in shots_of(client, path)]
    for kind, compare in (("framing", instance_iou), ("motion", paper.cosine)):
        apt = [
            one
            for one in (shots[rank] for rank in random.permutation(len(shots)))
            if (
                (one.descriptions[kind] > 0).mean() >= _LEAST_PEOPLE
                if kind == "framing"
                else one.speed_at_end >= _LEAST_FLOW_PIXELS
            )
        ]
        for query in distinct(apt, QUERIES[kind], []):
            asked = query.path, query.frame_for(kind, is_query=True)
            listed, everything = (
                _found(client, asked, api.SearchOptions(kind=kind, top=top, all=top > TOP)) for top in (TOP, 100)
            )
            shown = {
                one: place for place in everything for one in shots if one.path == place[0] and place[1] in one.frames
            }
            ranked = sorted(shots, key=lambda one: -compare(query.descriptions[kind], one.descriptions[kind]))
            lists = {
                "Segue": [shown[one] for one in distinct(list(shown), TOP, [query])],
                "Segue by default": listed,
                "paper": [(one.path, one.frame_for(kind, is_query=False)) for one in distinct(ranked, TOP, [query])],
            }
            places = sorted({place for one in lists.values() for place in one})
            letters = dict(
                zip((places[rank] for rank in random.permutation(len(places))), string.ascii_lowercase, strict=False)
            )
            number = str(len(key) + 1)
            key[number] = {"kind": kind} | {name: "".join(map(letters.__getitem__, one)) for name, one in lists.items()}
            tiles = [tile(kind, asked, True, number), *(tile(kind, one, False, letters[one]) for one in letters)]
            tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % 6)
            cv2.imwrite(
                str(work / f"{number}.png"),
                np.vstack([np.hstack(tiles[at : at + 6]) for at in range(0, len(tiles), 6)])[..., ::-1],
            )
    return key


def count(key: dict[str, dict[str, str]], usable: dict[str, str]) -> None:
    for kind in QUERIES:
        for method in ("Segue", "Segue by default", "paper"):
            lists = [(sheet[method], usable[number]) for number, sheet in key.items() if sheet["kind"] == kind]
            verdicts = Counter(letter in good for letters, good in lists for letter in letters)
            served = sum(any(letter in good for letter in letters) for letters, good in lists)
            print(
                f"{kind}, {method}: {verdicts[True]} of {verdicts.total()} usable, for {served} of {len(lists)} queries"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", nargs="+", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    work = options.work.resolve()
    if (work / "usable.json").exists():
        count(*(json.loads((work / name).read_bytes()) for name in ("key.json", "usable.json")))
        return
    home = Home(work / "home", Home.of_user().models)
    try:
        key = draw(connect(home), [path.resolve() for path in options.footage], work)
    finally:
        stop_daemon(home)
    (work / "key.json").write_text(json.dumps(key), encoding="utf-8")


if __name__ == "__main__":
    main()
