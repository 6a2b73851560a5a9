"""Made-up analyses, for exact figures and for libraries larger than a test can index."""

from contextlib import nullcontext
from fractions import Fraction

import numpy as np

from segue.analysis.palettes import palette_of
from segue.analysis.pose import LAYOUT_SHAPE
from segue.analysis.record import pack_flow
from segue.arrays import unit_rows
from segue.library.catalogue import Media
from segue.matching.clip import Clip, Point, Side
from segue.matching.corpus import Corpus
from segue.matching.find import Search
from segue.matching.kind import product
from segue.matching.match import Query
from segue.matching.reel import Reel
from segue.matching.scope import Scope
from segue.media.info import MediaInfo
from segue.media.timecode import Clock

ACROSS, DOWN = np.meshgrid((np.arange(32) + 0.5) / 32 - 0.5, (np.arange(18) + 0.5) / 18 - 0.5)


def figures(*boxes):
    """A map of people, each given by its left edge, width and top in cells of 48 by 96."""
    labels = np.zeros((48, 96), np.uint8)
    for label, (left, width, top) in enumerate(boxes, start=1):
        labels[top:, left : left + width] = label
    return labels


class Take:
    """One shot with a moment a second. Takes with the same `setup` look alike, and are no copies of each other."""

    edition = 0

    def __init__(self, people=None, name="take", setup=0, seconds=3, size=(1920, 1080), turn=0.0, flow=None, **rows):
        """`turn` runs from -1, facing left, to 1, and None shows the back. `flow` gives the field at each second."""
        people = figures() if people is None else people
        self.media = Media(name, MediaInfo(Clock(Fraction(24)), 24 * seconds, *size, True, ""))
        heads, points = np.zeros(people.shape, bool), np.zeros((3, 17, 3))
        for label in np.unique(people[people > 0])[:3]:
            down, across = np.nonzero(people == label)
            heads[down.min() : down.min() + 10] |= people[down.min() : down.min() + 10] == label
            if turn is not None:
                points[label - 1, :3] = (across.mean() + turn * across.std()) / 96, (down.min() + 4) / 48, 1
        own = np.random.default_rng(list(name.encode())).normal(size=384)
        moment = {
            "crops": np.zeros(2),
            "people": people,
            "heads": heads,
            "points": points,
            "layouts": np.ones((3, *LAYOUT_SHAPE), np.int8),
            "objects": people == 1,
            "colours": np.full((18, 32, 3), 128, np.uint8),
            "embeddings": unit_rows(np.random.default_rng(setup).normal(size=384) + 0.25 * own),
        }
        moment["palettes"] = palette_of(rows.get("colours", moment["colours"]))
        camera = rows.pop("camera", (0, 0))
        fields = [np.broadcast_to(flow((at + 0.5) / 6) if flow else 0, (18, 32, 2)) for at in range(6 * seconds - 1)]
        self.arrays = {
            **{name: np.repeat(row[None], seconds, axis=0) for name, row in (moment | rows).items()},
            "shot_starts": np.array([0]),
            "marks": np.zeros(24 * seconds, np.uint8),
            "moment_frames": 24 * np.arange(seconds),
            "flow": pack_flow(np.array(fields, float)),
            "cameras": np.tile([camera, (0, 0), (0, 0)], (len(fields), 1, 1)),
            "flow_known": np.ones(len(fields), bool),
        }

    def rows(self, name, start=0, stop=None):
        return self.arrays.get(name, np.empty(0))[start:stop]

    def detail(self, kind, side=Side.INCOMING, frame=24, **playback):
        return kind.cues(Reel(Clip.read(self.media, self), self, **playback), np.array([frame]), side).details


def details(kind, outgoing, incoming):
    return outgoing.detail(kind, Side.OUTGOING), incoming.detail(kind)


def parts(kind, outgoing, incoming):
    return {name: float(part[0]) for name, part in kind.parts(*details(kind, outgoing, incoming)).items()}


def why(kind, outgoing, incoming):
    return kind.why(outgoing, incoming, {name: float(part[0]) for name, part in kind.parts(outgoing, incoming).items()})


def score(kind, outgoing, incoming):
    return float(product(kind.calibrated_parts(*details(kind, outgoing, incoming)))[0])


class Library:
    def __init__(self, *takes, folder=None):
        self.corpus, self.takes = Corpus(folder), {take.media.id: take for take in takes}
        restored, new = [], []
        for take in takes:
            if (kept := self.corpus.kept(take.media)) and kept.entry.clip.edition == take.edition:
                restored.append(kept)
            else:
                new.append(take)
        self.corpus.restore(restored)
        for take in new:
            self.add(take)

    def add(self, take):
        self.takes[take.media.id] = take
        self.corpus.add(take.media, take)

    def open(self, name):
        return nullcontext(self.takes[name])

    def find(self, name, wish, frame=24):
        query = Query(Point(self.corpus.clip(name), frame))
        return Search(self.corpus, query, wish, Scope(), self.open, lambda _: True).run().matches
