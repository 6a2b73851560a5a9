"""A bank from copies made of real footage: python -m training.sam.copies FOOTAGE WORK BANK"""

import argparse
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from segue.analysis.geometry import Region
from segue.arrays import Bytes, Floats
from segue.library.arrayfile import ArrayReader
from segue.sources.panes import part_of
from segue.sources.sam.grid import resampled, source_grid
from segue.sources.sam.scanning import footage
from segue.sources.spans import Source, Span
from training.recuts import framing
from training.recuts.halves import HALVES, Role
from training.recuts.indexed import sources_in
from training.recuts.looks import Grade, Logo, words
from training.recuts.recut import Layer, Recut, Screen
from training.recuts.stock import Stock
from training.recuts.truth import Shot
from training.sam.bank import MOBILENET, Bank, Describer, Strip

_ROLES = {Role.COPY: 0.82, Role.OTHER_TAKE: 0.14, Role.WITHHELD: 0.04}
_SPEEDS = {1: 0.8, 0.5: 0.08, 0.75: 0.04, 1.25: 0.04, 1.5: 0.04}


def reference(source: Source, describer: Describer) -> Floats:
    """From what the library stored, as tracing has it."""
    with ArrayReader(source.arrays) as record:
        thumbnails = [_decoded(np.frombuffer(jpeg, np.uint8)) for jpeg in record.rows("thumbnails")]
        others = np.split(describer.other_kinds(thumbnails), [MOBILENET.stop - MOBILENET.start], axis=1)
        return np.hstack([source_grid(source), *(resampled(one, record, source.info) for one in others)])


class Copier:
    """Makes strips: one stretch of footage with one set of changes, at a frame a second."""

    def __init__(self, stock: Stock, sources: dict[str, Source], describer: Describer, random: Generator) -> None:
        self._stock, self._sources, self._describer, self._random = stock, sources, describer, random

    def strip(self) -> Strip:
        random = self._random
        is_plain = random.random() < 0.2
        is_tall, is_split, has_timecode, has_logo, has_caption, is_trimmed = (
            random.random(6) < (0.2, 0.08, 0.2, 0.2, 0.2, 0.4)
        ) & (not is_plain)
        size = framing.TALL if is_tall else framing.WIDE
        seconds = int(random.integers(3, 11) if random.random() < 0.975 else random.integers(30, 140))
        panes = framing.split(size, 4, random) if is_split else [None]
        layers = [self._layer(seconds, size, pane, is_plain) for pane in panes]
        layers.sort(key=lambda layer: len(layer.shot.frames))  # the first sets the screen's length
        recut = Recut(
            self._stock,
            "",
            Fraction(1),
            size,
            0,
            float(random.choice((0.08, 0.9))) if has_timecode else None,
            Logo.any(random) if has_logo else None,
            [Screen(layers, caption=words(random) if has_caption else "")],
        )
        origin, quality = layers[0].shot.origin, int(random.choice((12, 30, 60, 60, 85)))
        pane = origin.pane if origin and (is_trimmed or is_plain) else Region()
        layers = layers[:1] if pane != Region() else layers
        compressed = (cv2.imencode(".jpg", rgb, (cv2.IMWRITE_JPEG_QUALITY, quality))[1] for rgb in recut.pictures())
        pictures = [part_of(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), pane) for jpeg in compressed]
        descriptors = self._describer([footage(rgb) for rgb in pictures])
        copies = [
            (row, list(self._sources).index(span.media_id), self._column(span, row))
            for span in (layer.shot.span for layer in layers)
            for row in np.flatnonzero(descriptors.any(axis=1)).tolist()
            if span
        ]
        return Strip(descriptors, np.reshape(copies, (-1, 3)))

    def _column(self, span: Span, row: int) -> float:
        return (span.source_frame(row) + 0.5) / float(self._stock.reels[span.media_id].rate) - 0.5

    def _layer(self, seconds: int, size: framing.Size, pane: Region | None, is_plain: bool) -> Layer:
        """A copy runs on over its source's own cuts."""
        random, framed = self._random, None
        while not framed:
            take = self._stock.any_take(list(_ROLES)[random.choice(len(_ROLES), p=list(_ROLES.values()))], random)
            reel, matte = self._stock.reels[take.name], str(random.choice(("", *framing.MATTES), p=(0.85, 0.1, 0.05)))
            if pane:
                framed = framing.part_of_split(reel, size, pane, random)
            else:
                framed = framing.whole_frame(reel, size, matte, is_plain, random)
        within = range(min(self._sources[take.name].info.frames, len(reel))) if take.role is Role.COPY else take.frames
        step = float(reel.rate) * random.choice(list(_SPEEDS), p=list(_SPEEDS.values()))
        around = random.uniform(take.frames.start, take.frames.stop - 1)
        positions = around + step * (np.arange(seconds) - random.integers(seconds))
        positions = positions[(positions >= within.start) & (positions < within.stop - 1e-3)]
        is_graded, is_flopped = ((random.random(2) < (0.3, 0.15)) & (not is_plain)).tolist()
        frames = range(len(positions))
        span = Span(frames, take.name, positions[0], step, 1, framed.pane, framed.window, is_flopped)
        return Layer(Shot(frames, take.role, span), Grade.any(random) if is_graded else None)


def _decoded(jpeg: Bytes) -> Bytes:
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path, help="a folder with films/ and clips/")
    parser.add_argument("work", type=Path, help="the conform benchmark's folder for that half, with reels/ and home/")
    parser.add_argument("bank", type=Path, help="the .npz file to write")
    parser.add_argument("--half", choices=HALVES, default="tuning", help="`report` is for comparing, not training")
    parser.add_argument("--pictures", type=int, default=5000)
    options, describer = parser.parse_args(), Describer()
    stock = Stock(options.footage, HALVES[options.half], options.work / "reels")
    found, names = sources_in(options.work / "home")
    sources = {names[source.media_id]: source for source in sorted(found, key=lambda source: names[source.media_id])}
    bank = Bank([reference(source, describer) for source in sources.values()], [])
    copier = Copier(stock, sources, describer, np.random.default_rng(1))
    while sum(len(strip.descriptors) for strip in bank.strips) < options.pictures:
        bank.strips.append(copier.strip())
    bank.save(options.bank)


if __name__ == "__main__":
    main()
