"""The Match Cutting paper's way: Instance IoU of centre frames, and the cosine of whole shots' mean flow.

Segue's networks stand in for Mask R-CNN. Bars are cropped off first, which the paper does not do and only helps it.
"""

import functools
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np

from benchmarks.quality.cases import Case, CaseSet, Filmed
from segue.analysis.contents import contents
from segue.analysis.device import best_device
from segue.analysis.networks import Networks
from segue.analysis.paper import flow
from segue.analysis.paper.sampling import FLOW_STEP
from segue.analysis.record import MAKERS
from segue.arrays import Array, Bytes, cosines
from segue.home import Home
from segue.matching.overlap import instance_iou

KINDS = ("framing", "motion", "action")
_FLOW_SIZE = (256, 144)


def rankings(case_set: CaseSet, folder: Path) -> Iterator[list[str]]:
    """For each case. Every shot of the query's own photo is dropped as a near-duplicate."""
    is_framing = case_set.kind == "framing"
    describe, compare = (_centre_people, instance_iou) if is_framing else (_shot_flow, cosine)
    kept = folder / "paper" / (f"people {zlib.crc32(MAKERS['people'].encode()):08x}" if is_framing else "flow")

    @functools.cache
    def described(name: str) -> Array:
        path = (kept / name).with_suffix(".npy")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, describe(folder / name, case_set.shots[name]))
        return np.load(path)

    def ranking(case: Case) -> list[str]:
        source = case_set.shots[case.query].source
        others = [name for name in case_set.scope(case) if case_set.shots[name].source != source]
        scores = {name: compare(described(case.query), described(name)) for name in others}
        return sorted((name for name in others if scores[name] > 0), key=lambda name: -scores[name])

    return map(ranking, case_set.cases)


def cosine(one: Array, other: Array) -> float:
    return float(cosines(one.ravel(), other.ravel()))


@functools.cache
def networks() -> Networks:
    return Networks(Home.of_user().models, best_device())


def _pictures(path: Path, shot: Filmed, numbers: range) -> Iterator[Bytes]:
    with av.open(str(path)) as container:
        for number, frame in zip(range(numbers.stop), container.decode(video=0), strict=False):
            if number in numbers:
                yield frame.to_ndarray(format="rgb24")[shot.bar_rows : frame.height - shot.bar_rows].astype(np.uint8)


def _centre_people(path: Path, shot: Filmed) -> Array:
    centre = shot.frames // 2
    return contents(list(_pictures(path, shot, range(centre, centre + 1))), networks())["people"][0]


def _shot_flow(path: Path, shot: Filmed) -> Array:
    return mean_flow(_pictures(path, shot, range(0, shot.frames, FLOW_STEP)))


def mean_flow(pictures: Iterable[Bytes]) -> Array:
    return flow.mean_flow(pictures, size=_FLOW_SIZE)
