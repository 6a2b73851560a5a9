"""The shots that cut well from one frame, or into it: recall, rerank, and one row for each set-up."""

import bisect
import functools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from segue.analysis.geometry import WHOLE_PICTURE, Reframing
from segue.analysis.record import Mark
from segue.arrays import Flags, Integers
from segue.matching.clip import Clip, Point
from segue.matching.corpus import Corpus, OpenRecord
from segue.matching.kind import parts_where, product
from segue.matching.lead import Lead
from segue.matching.match import NO_MEDIA, Answer, Match, Query, Wish, no_good_matches
from segue.matching.priors import priors
from segue.matching.reel import Reel
from segue.matching.scope import Scope
from segue.matching.setups import Setups

# Where several kinds share the list, each starts with half.
_FIRST_RECALL = 400
_WIDENING, _DEEP_RECALL, _WIDEST_RECALL = 3, 2000, 12_800
_FAR_DOWN = 0.3
# A region's vector is compared with whole pictures', so it recalls less surely.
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
        if obstacle := self._obstacle():
            return Answer([], obstacle)
        if not (leads := list(self._leads())):
            return Answer([], self._lack_of_cues())
        pending = leads
        while pending:
            for lead in pending:
                self._rerank(lead)
            groups = self._choose(leads)
            pending = [lead for lead in leads if self._is_worth_widening(lead, groups)]
            for lead in pending:
                lead.count = min(_WIDENING * lead.count, _WIDEST_RECALL)
        matches = [
            replace(self._match(*best), takes=tuple(self._match(*take) for take in takes)) for best, *takes in groups
        ]
        return Answer(matches, wish.ranking.note) if matches else no_good_matches(wish, self._scope.goes_by_frame)

    def _is_worth_widening(self, lead: Lead, groups: list[list[tuple[Lead, int]]]) -> bool:
        # Many takes of a few set-ups can fill a recall. While its far end is still good, more may lie beyond.
        if lead.may_have_more and (lead.is_crowded or len(groups) < self._wish.top):
            return True
        # If what is listed came from far down the recall, what lies further down may be as good.
        deepest = max((lead.depths[place] for (one, place), *_ in groups if one is lead), default=0)
        return lead.is_cut_short and lead.count < _DEEP_RECALL and deepest > _FAR_DOWN * lead.count

    def _obstacle(self) -> str:
        point = self._query.point_for(self._wish.kinds[0])
        with self._open_record(point.clip.media.id) as record:
            is_empty = (
                record.rows("marks", point.frame, point.frame + 1)[0] & (Mark.BLANK | Mark.BARS | Mark.CARD).value
            )
        if is_empty and self._wish.kinds[0].is_picture:
            return _NO_PICTURE
        return NO_MOMENT if _has_no_moment(point) and self._wish.kinds[0].is_picture else ""

    def _lack_of_cues(self) -> str:
        if self._query.region != WHOLE_PICTURE:
            return _NOTHING_IN_REGION
        return self._wish.kinds[0].nothing_here if len(self._wish.kinds) == 1 else _NO_CUES

    def _leads(self) -> Iterator[Lead]:
        query, count = self._query, max(_FIRST_RECALL // min(len(self._wish.kinds), 2), 8 * self._wish.top)
        for point in dict.fromkeys(map(query.point_for, self._wish.kinds)):
            with self._open_record(point.clip.media.id) as record:
                reel = query.reel(point, record)
                for kind in self._wish.kinds:
                    if query.point_for(kind) != point or (kind.is_picture and _has_no_moment(point)):
                        continue
                    # A flopped candidate matches the query as the candidate matches a flopped query.
                    for seen in (reel, reel.flopped())[: 1 + (self._wish.may_flop and kind.is_picture)]:
                        if cues := kind.cues(seen, np.array([point.frame]), query.side):
                            index = self._corpus.index(kind, self._side)
                            width = kind.breadth(cues.details) if reel.region == WHOLE_PICTURE else _WIDER_FOR_A_REGION
                            yield Lead(kind, cues, seen is not reel, index, min(count * width, _WIDEST_RECALL))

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
        corpus, wish, index = self._corpus, self._wish, lead.index
        lead.rows, lead.worths, lead.may_have_more = np.empty(0, np.intp), np.empty(0), False
        if not len(recalled := self.recalled(lead)):
            return
        is_other = self._is_other(index.moments.rows[recalled])
        rows = recalled[is_other]
        lead.is_crowded = len(np.unique(corpus.shots(index.moments.rows[rows]))) < _FEW_SHOTS
        parts = lead.kind.calibrated_parts(lead.cues.details, details := index.details(rows)) if len(rows) else {}
        is_good = product(parts) >= wish.least_score if len(rows) else np.zeros(0, bool)
        is_promising = ~is_other
        is_promising[is_other] = is_good
        lead.is_cut_short = len(recalled) == lead.count < _WIDEST_RECALL
        lead.may_have_more = lead.is_cut_short and bool(is_promising[-_TAIL:].any())
        if not is_good.any():
            return
        rows, details, parts = rows[is_good], details[is_good], parts_where(parts, is_good)
        parts |= priors(corpus, lead.kind, self._moment, index.moments.rows[rows])
        wanted = product(parts) >= wish.least_score
        if self._scope.goes_by_frame:
            wanted[wanted] = [self._scope.admits(corpus.point(index, row), self._side) for row in rows[wanted]]
        lead.rows, lead.details, lead.parts = rows[wanted], details[wanted], parts_where(parts, wanted)
        lead.depths = np.flatnonzero(is_other)[is_good][wanted]
        lead.worths = wish.ranking.worth(lead.kind.name, lead.parts) - _COST_OF_A_FLOP * lead.is_flopped

    def _choose(self, leads: list[Lead]) -> list[list[tuple[Lead, int]]]:
        """The best row of each shot and, unless everything is wanted, those of one set-up together."""
        corpus, starts = self._corpus, np.cumsum([0, *(len(lead.rows) for lead in leads)]).tolist()
        if not starts[-1]:
            return []
        moments = np.concatenate([lead.index.moments.rows[lead.rows] for lead in leads])
        ranked = np.argsort(-np.concatenate([lead.worths for lead in leads]), kind="stable")
        ranked = ranked[np.sort(np.unique(corpus.shots(moments[ranked]), return_index=True)[1])]
        setups, free = corpus.setups(moments[ranked]), np.ones(len(ranked), bool)

        def found(place: int) -> tuple[Lead, int]:
            number = bisect.bisect(starts, ranked[place]) - 1
            return leads[number], ranked[place] - starts[number]

        def is_listable(place: int) -> bool:
            lead, own = found(place)
            return self._is_listable(corpus.point(lead.index, lead.rows[own]).clip)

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

    def _match(self, lead: Lead, place: int) -> Match:
        kind, query = lead.kind, self._query
        points = query.point_for(kind), self._corpus.point(lead.index, lead.rows[place])
        details = lead.cues.details, lead.details[place : place + 1].copy()
        if not lead.is_flopped:
            parts = {name: float(part[place]) for name, part in lead.parts.items()}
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
