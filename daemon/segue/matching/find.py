"""The shots that cut well from one frame, or into it: recall, rerank, and one row for each set-up."""

import bisect
import contextlib
import functools
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from segue.analysis.geometry import WHOLE_PICTURE, Reframing
from segue.analysis.record import NO_FOOTAGE, Record
from segue.arrays import Flags, Integers
from segue.matching.clip import Clip, Point
from segue.matching.corpus import Corpus, OpenRecord
from segue.matching.kind import parts_where, product
from segue.matching.lead import Candidates, Choice, Lead
from segue.matching.match import NO_MEDIA, Answer, Match, Query, Wish, no_good_matches
from segue.matching.priors import priors
from segue.matching.reel import Reel
from segue.matching.scope import Scope
from segue.matching.setups import Setups

# Where several kinds share the list, each starts with half.
_FIRST_RECALL = 400
_WIDENING, _DEEP_RECALL, _WIDEST_RECALL = 3, 2000, 12_800
_FAR_DOWN = 0.3
_SCORED_AT_ONCE = 512  # more would not stay in the processor's cache
# A region's code is compared with whole pictures', so it recalls less surely.
_WIDER_FOR_A_REGION = 8
_TAIL, _FEW_SHOTS = 24, 25
_COST_OF_A_FLOP = 0.02
_MOST_TAKES = 12
_NO_PICTURE = (
    "This frame is black, blank, colour bars, a title card or a slate, so nothing can match it. Try another frame."
)
NO_MOMENT = "This shot is too brief, or is all dissolve, to be matched. Try a frame in another shot."
_NO_CUES = "Nothing in this frame can be matched on. Try another frame."
_NOTHING_IN_REGION = "That region holds nothing to match in this way. Point elsewhere, or try another kind."


class Search:
    """`is_listable` is asked only about clips that would otherwise be listed, so it may look at the disk."""

    def __init__(
        self,
        corpus: Corpus,
        query: Query,
        wish: Wish,
        scope: Scope,
        open_record: OpenRecord,
        is_listable: Callable[[Clip], bool],
    ) -> None:
        self._corpus, self._query, self._wish, self._scope = corpus, query, wish, scope
        self._open_record, self._is_listable = open_record, is_listable
        self._side, self._moment = query.side.other, np.array([corpus.moment_near(query.point)])

    def run(self) -> Answer:
        wish = self._wish
        if self._scope.media is not None and not self._scope.media:
            return NO_MEDIA
        with contextlib.ExitStack() as stack:
            # Opening a feature's arrays takes as long as a kind's whole search.
            record_of = functools.cache(lambda media_id: stack.enter_context(self._open_record(media_id)))
            if obstacle := self._obstacle(record_of):
                return Answer([], obstacle)
            if not (leads := list(self._leads(record_of))):
                return Answer([], self._lack_of_cues())
        pending = leads
        while pending:
            # FAISS and SQLite let go of Python's lock, and they take about half of the time.
            with ThreadPoolExecutor(2) as threads:
                list(threads.map(self._rerank, pending))
            groups = self._choose(leads)
            pending = [lead for lead in leads if self._is_worth_widening(lead, groups)]
            for lead in pending:
                lead.count = min(_WIDENING * lead.count, _WIDEST_RECALL)
        matches = [replace(self._match(best), takes=tuple(map(self._match, takes))) for best, *takes in groups]
        return Answer(matches, wish.ranking.note) if matches else no_good_matches(wish, self._scope.goes_by_frame)

    def _is_worth_widening(self, lead: Lead, groups: list[list[Choice]]) -> bool:
        # Many takes of a few set-ups can fill a recall. While its far end is still good, more may lie beyond.
        if lead.may_have_more and (lead.is_crowded or len(groups) < self._wish.top):
            return True
        # If what is listed came from far down the recall, what lies further down may be as good.
        deepest = max((best.batch.depths[best.place] for best, *_ in groups if best.lead is lead), default=0)
        return lead.is_cut_short and lead.count < _DEEP_RECALL and deepest > _FAR_DOWN * lead.count

    def _obstacle(self, record_of: Callable[[str], Record]) -> str:
        point = self._query.point_for(self._wish.kinds[0])
        is_empty = record_of(point.clip.media.id).rows("marks", point.frame, point.frame + 1)[0] & NO_FOOTAGE
        if is_empty and self._wish.kinds[0].is_picture:
            return _NO_PICTURE
        return NO_MOMENT if _has_no_moment(point) and self._wish.kinds[0].is_picture else ""

    def _lack_of_cues(self) -> str:
        if self._query.region != WHOLE_PICTURE:
            return _NOTHING_IN_REGION
        return self._wish.kinds[0].nothing_here if len(self._wish.kinds) == 1 else _NO_CUES

    def _leads(self, record_of: Callable[[str], Record]) -> Iterator[Lead]:
        query, wish = self._query, self._wish
        count = max(_FIRST_RECALL // min(len(wish.kinds), 2), 8 * wish.top)
        for kind in wish.kinds:
            if _has_no_moment(point := query.point_for(kind)) and kind.is_picture:
                continue
            reel = query.reel(point, record_of(point.clip.media.id))
            # A flopped candidate matches the query as the candidate matches a flopped query.
            for seen in (reel, reel.flopped())[: 1 + (wish.may_flop and kind.is_picture)]:
                if cues := kind.cues(seen, np.array([point.frame]), query.side):
                    breadth = kind.breadth(cues.details) if reel.region == WHOLE_PICTURE else _WIDER_FOR_A_REGION
                    index = self._corpus.index(kind, self._side)
                    yield Lead(kind, cues, seen is not reel, index, min(count * breadth, _WIDEST_RECALL))

    def recalled(self, lead: Lead) -> Integers:
        allowed = self._corpus.allowed(lead.kind, self._side, self._scope.media)
        return lead.index.nearest(lead.cues.details, lead.count, allowed)

    @functools.cached_property
    def _shown_setup(self) -> Setups | None:
        """A still's, since it is not among the library's moments."""
        shown = self._query.shown
        if self._corpus.moment_near(shown) >= 0 or _has_no_moment(shown):
            return None
        with self._open_record(shown.clip.media.id) as record:
            embeddings = record.rows("embeddings", 0, 1).astype(np.float32)
            return Setups(embeddings, embeddings, record.rows("palettes", 0, 1).astype(np.float32))

    def _is_other(self, moments: Integers) -> Flags:
        """Than the query's shot and, unless everything is wanted, than its set-up."""
        corpus = self._corpus
        distinct, places = np.unique(moments, return_inverse=True)
        is_other = (corpus.shots(distinct) != corpus.shots(self._moment)) | (self._moment < 0)
        if not self._wish.everything and self._moment[0] >= 0:
            is_other &= corpus.closeness(self._moment, distinct) < 0
        if not self._wish.everything and self._shown_setup:
            is_other &= ~corpus.setups(distinct).same_as(self._shown_setup)
        return is_other[places]

    def _rerank(self, lead: Lead) -> None:
        """It scores only what it has not recalled before."""
        earlier, lead.recalled = lead.recalled, self.recalled(lead)
        lead.is_cut_short = len(lead.recalled) == lead.count < _WIDEST_RECALL
        if not len(moments := lead.index.moments.rows[lead.recalled]):
            lead.may_have_more = False
            return
        is_promising = ~(is_other := self._is_other(moments))
        depths = np.flatnonzero(is_other & ~np.isin(lead.recalled, earlier))
        for start in range(0, len(depths), _SCORED_AT_ONCE):
            is_promising[self._score(lead, depths[start : start + _SCORED_AT_ONCE])] = True
        lead.is_crowded = len(np.unique(self._corpus.shots(moments[is_other]))) < _FEW_SHOTS
        lead.may_have_more = lead.is_cut_short and bool(is_promising[-_TAIL:].any())

    def _score(self, lead: Lead, depths: Integers) -> Integers:
        """Gives those that are good, but for the priors and the scope."""
        corpus, wish, index = self._corpus, self._wish, lead.index
        parts = lead.kind.calibrated_parts(lead.cues.details, details := index.details(lead.recalled[depths]))
        good = product(parts) >= wish.least_score
        if len(depths := depths[good]):
            rows, details = lead.recalled[depths], details[good]
            parts = parts_where(parts, good) | priors(corpus, lead.kind, self._moment, index.moments.rows[rows])
            wanted = product(parts) >= wish.least_score
            if self._scope.goes_by_frame:
                wanted[wanted] = [self._scope.admits(corpus.point(index, row), self._side) for row in rows[wanted]]
            parts = parts_where(parts, wanted)
            worths = wish.ranking.worth(lead.kind.name, parts) - _COST_OF_A_FLOP * lead.is_flopped
            lead.batches.append(Candidates(rows[wanted], depths[wanted], details[wanted], parts, worths))
        return depths

    def _choose(self, leads: list[Lead]) -> list[list[Choice]]:
        """The best row of each shot and, unless everything is wanted, those of one set-up together."""
        corpus, batches = self._corpus, [(lead, batch) for lead in leads for batch in lead.batches]
        if not (starts := np.cumsum([0, *(len(batch.rows) for _, batch in batches)]).tolist())[-1]:
            return []
        moments = np.concatenate([lead.index.moments.rows[batch.rows] for lead, batch in batches])
        ranked = np.argsort(-np.concatenate([batch.worths for _, batch in batches]), kind="stable")
        ranked = ranked[np.sort(np.unique(corpus.shots(moments[ranked]), return_index=True)[1])]
        setups, free = corpus.setups(moments[ranked]), np.ones(len(ranked), bool)

        def found(place: int) -> Choice:
            number = bisect.bisect(starts, ranked[place]) - 1
            return Choice(*batches[number], ranked[place] - starts[number])

        def is_listable(place: int) -> bool:
            choice = found(place)
            return self._is_listable(corpus.point(choice.lead.index, choice.row).clip)

        groups = []
        for place in range(len(ranked)):
            if free[place] and is_listable(place):
                alike = (
                    np.zeros_like(free) if self._wish.everything else free & setups.same_as(setups[place : place + 1])
                )
                free &= ~alike
                groups.append(list(map(found, _takes(place, alike, setups, is_listable))))
                if len(groups) == self._wish.top:
                    break
        return groups

    def _match(self, choice: Choice) -> Match:
        lead, batch, place = choice
        kind, query = lead.kind, self._query
        points = query.point_for(kind), self._corpus.point(lead.index, choice.row)
        details = lead.cues.details, batch.details[place : place + 1].copy()
        if not lead.is_flopped:
            parts = {name: float(part[place]) for name, part in batch.parts.items()}
            return Match.found_for(kind, points, details, parts, self._side)
        points = points[0], replace(points[1], reframing=Reframing(is_flopped=True))
        with self._open_record(points[0].clip.media.id) as ours, self._open_record(points[1].clip.media.id) as theirs:
            asked = kind.cues(query.reel(points[0], ours), np.array([points[0].frame]), query.side)
            flopped = kind.cues(Reel(points[1].clip, theirs).flopped(), np.array([points[1].frame]), self._side)
        details = (asked.details, flopped.details) if asked and flopped else details
        return Match.scored(self._corpus, kind, points, details, self._side)


def _has_no_moment(point: Point) -> bool:
    return bool(point.clip.moments_near(np.array([point.frame]))[0] < 0)


def _takes(best: int, alike: Flags, setups: Setups, is_listable: Callable[[int], bool]) -> list[int]:
    """The best, and then the others of its set-up that are no copies of one before them."""
    takes = [best]
    for place in (np.flatnonzero(alike[best + 1 :]) + best + 1).tolist():
        if not setups[np.array(takes)].repeat(setups[place : place + 1]).any() and is_listable(place):
            takes.append(place)
            if len(takes) > _MOST_TAKES:
                break
    return takes
