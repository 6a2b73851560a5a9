"""Examples from the user's own library: a list of labelled pairs, or the editor's verdicts."""

import asyncio
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segue.errors import SegueError, WrongCallError
from segue.learning.examples import Examples, Pairs, Split, split_by_film
from segue.learning.pair_list import read_pair_list
from segue.matching.clip import Clip, Point
from segue.service.engine import Engine
from segue.service.indexing.outcome import OnProgress, Purpose
from segue.service.representations import vectors_at


class Labelled(NamedTuple):
    a: Point
    b: Point
    is_match: bool


async def listed_pairs(engine: Engine, path: Path, on_progress: OnProgress) -> list[Labelled]:
    """Their files are indexed first if need be."""
    listed = await asyncio.to_thread(read_pair_list, path)
    files = list(dict.fromkeys(file for row in listed for file, _ in row.sides))
    await engine.indexer.index(
        await asyncio.to_thread(lambda: list(filter(Path.is_file, files))), on_progress, Purpose.QUERY
    )
    clips: dict[Path, Clip] = {}

    async def point(file: Path, at: str) -> Point:
        if file not in clips:
            clips[file], _ = await engine.index_one(file, on_progress)
        info = clips[file].media.info
        if not at and len(clips[file].shot_edges) > 2:
            raise WrongCallError(f"{file} has several shots. Give a time in the one that is meant, under a_at or b_at.")
        return Point(clips[file], info.clock.locate(at, info.frames) if at else 0)

    pairs = []
    for row in listed:
        try:
            pairs.append(Labelled(await point(*row.sides[0]), await point(*row.sides[1]), row.is_match))
        except SegueError as error:
            raise type(error)(f"{row.place}: {error}") from None
    return pairs


async def judged_pairs(engine: Engine) -> list[Labelled]:
    """But for those with a host's still, which is in no shot."""
    await engine.indexer.loaded()
    corpus = engine.corpus
    return [
        Labelled(Point(corpus.clip(cut.media_a), cut.frame_a), Point(corpus.clip(cut.media_b), cut.frame_b), is_kept)
        for cut, is_kept in (await asyncio.to_thread(engine.verdicts.judged)).items()
        if cut.media_a in corpus and cut.media_b in corpus
    ]


async def own_examples(
    engine: Engine, labelled: list[Labelled], encoder: str, on_progress: OnProgress
) -> tuple[Examples, list[str]]:
    """With the ids of the training films. Each piece of media counts as a film."""
    if not labelled:
        raise WrongCallError("There are no labelled pairs. List some in a CSV file, or keep and reject some matches.")
    points, pairs = await asyncio.to_thread(_numbered, labelled)
    vectors = await vectors_at(engine, encoder, points, on_progress)
    return Examples(vectors, pairs), sorted({points[shot].clip.media.id for shot in pairs.of(Split.TRAIN).shots.flat})


def _numbered(labelled: list[Labelled]) -> tuple[list[Point], Pairs]:
    """Two shots are one pair however often they are labelled, and a match if they ever are."""
    clips = dict(sorted({point.clip.media.id: point.clip for *points, _ in labelled for point in points}.items()))
    counts = [len(clip.shot_edges) - 1 for clip in clips.values()]
    firsts = dict(zip(clips, np.cumsum([0, *counts[:-1]]).tolist(), strict=True))
    labels: dict[tuple[int, ...], bool] = {}
    for *points, is_match in labelled:
        shots = tuple(firsts[one.clip.media.id] + int(one.clip.shots_of(np.array([one.frame]))[0]) for one in points)
        key = shots[::-1] if shots[::-1] in labels else shots
        labels[key] = labels.get(key, False) or is_match
    films = np.repeat(np.arange(len(clips)), counts)
    used, pairs = split_by_film(np.array(list(labels)), np.array(list(labels.values())), films).renumbered()
    pairs.check()
    every = [Point(clip, start) for clip in clips.values() for start in clip.shot_edges[:-1].tolist()]
    return [every[shot] for shot in used], pairs
