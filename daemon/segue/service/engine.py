"""What every handler works with."""

import asyncio
from pathlib import Path

from segue.errors import MediaError, OutOfRangeError
from segue.home import Home
from segue.library.catalogue import Library
from segue.matching.clip import Clip
from segue.matching.corpus import Corpus
from segue.matching.find import Search
from segue.matching.kinds import kinds_named
from segue.matching.match import Answer, Query, Wish
from segue.matching.scope import Scope
from segue.media.scan import existing_file
from segue.service.analyser import Analyser
from segue.service.indexer import Indexer, OnProgress, Outcome
from segue.service.pool import Pool
from segue.service.results import Results
from segue.service.shelf import Shelf
from segue.v1 import segue_pb2 as api

DEFAULT_TOP = 10
MOST_RESULTS = 500


class Engine:
    def __init__(self, home: Home, pool: Pool) -> None:
        self.home, self.pool = home, pool
        self.library, self.corpus = Library(home.library), Corpus(home.library / "cues")
        self.analyser = Analyser(home, pool)
        self.indexer = Indexer(self.library, self.corpus, self.analyser)
        self.shelf = Shelf(self.library, self.corpus, home.stills)

    async def index_one(self, named: Path, on_progress: OnProgress) -> tuple[Clip, Outcome]:
        path = await asyncio.to_thread(existing_file, named)
        outcome = await self.indexer.index([path], on_progress, for_query=True)
        if path not in outcome.media_ids:
            raise MediaError(f"{path}: {outcome.failures[path]}.")
        return self.corpus.clip(outcome.media_ids[path]), outcome

    def matches(self, query: Query, wish: Wish, scope: Scope, results: Results) -> Answer:
        return Search(self.corpus, query, wish, scope, self.shelf.arrays, results.is_listable).run()


def wish_of(options: api.SearchOptions, default_top: int = DEFAULT_TOP) -> Wish:
    if not 0 <= options.top <= MOST_RESULTS:
        raise OutOfRangeError(f"Ask for 1 to {MOST_RESULTS} results, not {options.top}.")
    return Wish(kinds_named(options.kind), options.top or default_top, options.all, options.flop)
