"""What every handler works with."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from segue.errors import MediaError, OutOfRangeError, WrongCallError
from segue.home import Home
from segue.library.catalogue import Library
from segue.library.verdicts import Verdicts
from segue.matching.clip import Clip
from segue.matching.corpus import Corpus
from segue.matching.find import Search
from segue.matching.kinds import kinds_named
from segue.matching.match import Answer, Query, Wish
from segue.matching.scope import Scope
from segue.media.scan import existing_file, real_path
from segue.media.spelling import on_disk
from segue.service.analyser import Analyser
from segue.service.indexing.indexer import Indexer
from segue.service.indexing.intake import Works
from segue.service.indexing.outcome import OnProgress, Outcome, Purpose
from segue.service.indexing.stock import Stock
from segue.service.pool import Pool
from segue.service.results import Results
from segue.service.shelf import Shelf
from segue.service.tutor import Tutor
from segue.sources.references import References
from segue.v1 import segue_pb2 as api

DEFAULT_TOP = 10
MOST_RESULTS = 500
_WITHHELD = "a reference: it has been conformed, so it is no source or match. Name it to `segue index` to make it one"


class Engine:
    def __init__(self, home: Home, pool: Pool, library: Library, verdicts: Verdicts, references: References) -> None:
        self.home, self.pool, self.library, self.verdicts = home, pool, library, verdicts
        self.references = references
        self.tutor = Tutor(verdicts)
        self.corpus = Corpus(home.library / "cues")
        self.stock, self.analyser = Stock(library, self.corpus), Analyser(pool, library)
        self.indexer = Indexer(Works(library, self.corpus, self.stock, self.analyser, pool))
        self.shelf = Shelf(library.places, self.corpus, self.stock, references, home.stills)

    async def close(self) -> None:
        await self.indexer.close()
        await self.analyser.close()
        self.corpus.close()

    async def index_one(self, named: Path, on_progress: OnProgress) -> tuple[Clip, Outcome]:
        offline, _ = await self.indexer.offline([named])
        if [path.suffix for path in offline] == [named.suffix]:  # it is no folder, and may be spelt otherwise
            ((path, media_id),) = offline.items()
            return self.shelf.clip(media_id, path), Outcome(media_ids=offline)
        path = await asyncio.to_thread(existing_file, named)
        outcome = await self.indexer.index([path], on_progress, Purpose.QUERY)
        if path not in outcome.media_ids:
            raise MediaError(f"{path}: {outcome.failures.get(path, 'it is part of the library itself')}.")
        return self.shelf.clip(outcome.media_ids[path], path), outcome

    def note_named(self, paths: Iterable[Path], outcome: Outcome) -> None:
        """A file that is itself named to be indexed is offered, even if it is a reference or becomes one."""
        real = (real_path(on_disk(path)) for path in paths)
        self.references.name([outcome.media_ids[path] for path in real if path in outcome.media_ids])

    def withheld(self, outcome: Outcome, paths: Iterable[Path]) -> dict[Path, str]:
        """What to tell the user of those files that have been indexed and are not offered."""
        media_ids = {path: outcome.media_ids.get(path) for path in paths}
        return {path: _WITHHELD for path, one in media_ids.items() if one and self.references.is_withheld(one)}

    def matches(self, query: Query, wish: Wish, scope: Scope, results: Results) -> Answer:
        return Search(self.corpus, query, wish, scope, self.shelf.arrays, results.is_listable).run()


def wish_of(options: api.SearchOptions, default_top: int = DEFAULT_TOP) -> Wish:
    if options.method:
        raise WrongCallError("Only Find and Pairs take a method.")
    if not 0 <= options.top <= MOST_RESULTS:
        raise OutOfRangeError(f"Ask for 1 to {MOST_RESULTS} results, not {options.top}.")
    kinds = kinds_named(options.kind)
    if options.HasField("region"):
        kinds = tuple(kind for kind in kinds if kind.suits_a_region) or kinds
    return Wish(kinds, options.top or default_top, options.all, options.flop)
