"""The shots that cut well from one frame, or into it: recall, rerank, and one row for each set-up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from segue.analysis.geometry import WHOLE_PICTURE, Reframing
from segue.analysis.record import Mark
from segue.arrays import Flags, Floats, Integers
from segue.matching.clip import Clip, Point
from segue.matching.corpus import Corpus, OpenRecord
from segue.matching.kind import Cues, Kind, product
from segue.matching.match import NO_MEDIA, Answer, Match, Query, Wish, no_good_matches
from segue.matching.priors import priors
from segue.matching.recall import CueIndex
from segue.matching.reel import Reel
from segue.matching.scope import Scope
from segue.matching.setups import Setups

_FIRST_RECALL = 400
_WIDEST_RECALL = 12_800
# A region's vector is compared with whole pictures', so it recalls less surely.
_WIDER_FOR_A_REGION = 8
_TAIL = 24
_MOST_TAKES = 12
_NO_PICTURE = (
    "This frame is black, blank, colour bars, a title card or a slate, so nothing can match it. Try another frame."
)
NO_MOMENT = "This shot is too brief, or is all dissolve, to be matched. Try a frame in another shot."
_NO_CUES = "Nothing in this frame can be matched on. Try another frame."
_NOTHING_IN_REGION = "That region holds nothing to match in this way. Point elsewhere, or try another kind."


@dataclass
class _Lead:
    """One kind's search."""

    kind: Kind
    cues: Cues
    is_flopped: bool
    index: CueIndex
    count: int
    rows: Integers = field(init=False)
    worths: Floats = field(init=False)
    is_crowded: bool = False
    may_have_more: bool = False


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
        own_setups, pending = list(self._own_setups()), leads
        while pending:
            for lead in pending:
                self._recall(lead, own_setups)
            groups = self._choose(leads)
            # Many takes of a few set-ups can fill a recall. While its far end is still good, more may lie beyond.
            pending = [one for one in leads if one.may_have_more and (one.is_crowded or len(groups) < wish.top)]
            for lead in pending:
                lead.count = min(4 * lead.count, _WIDEST_RECALL)
        matches = [
            replace(self._match(*best), takes=tuple(self._match(*take) for take in takes)) for best, *takes in groups
        ]
        return Answer(matches, wish.ranking.note) if matches else no_good_matches(wish, self._scope.goes_by_frame)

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

    def _leads(self) -> Iterator[_Lead]:
        query, count = self._query, max(_FIRST_RECALL, 8 * self._wish.top)
        for point in dict.fromkeys(map(query.point_for, self._wish.kinds)):
            with self._open_record(point.clip.media.id) as record:
                reel = query.reel(point, record)
                for kind in self._wish.kinds:
                    if query.point_for(kind) != point or (kind.is_picture and _has_no_moment(point)):
                        continue
                    # A flopped candidate matches the query as the candidate matches a flopped query.
                    for seen in (reel, reel.flopped())[: 1 + (self._wish.may_flop and kind.is_picture)]:
                        if cues := kind.cues(seen, np.array([point.frame]), query.side):
                            index = self._corpus.index(kind, self._side, self._open_record, self._scope.media)
                            width = 1 if reel.region == WHOLE_PICTURE else _WIDER_FOR_A_REGION
                            yield _Lead(kind, cues, seen is not reel, index, min(count * width, _WIDEST_RECALL))

    def _own_setups(self) -> Iterator[Setups]:
        if self._moment[0] >= 0:
            yield self._corpus.setups(self._moment)
        shown = self._query.shown
        if self._corpus.moment_near(shown) < 0 and not _has_no_moment(shown):
            with self._open_record(shown.clip.media.id) as record:
                embeddings = record.rows("embeddings", 0, 1).astype(np.float32)
                yield Setups(embeddings, embeddings, record.rows("palettes", 0, 1).astype(np.float32))

    def _recall(self, lead: _Lead, own_setups: list[Setups]) -> None:
        corpus, wish, index = self._corpus, self._wish, lead.index
        rows = index.nearest(lead.cues.vectors, lead.count, corpus.offered(index.moments.rows, self._scope.media))[
            0
        ].rows
        moments = index.moments.rows[rows]
        if not len(rows):
            lead.rows, lead.worths, lead.may_have_more = rows, np.empty(0), False
            return
        parts = lead.kind.calibrated_parts(lead.cues.details, index.details.rows[rows])
        scores, worths = product(parts), np.zeros(len(rows))
        hopeful = scores >= wish.least_score
        parts = {name: np.broadcast_to(part, len(rows))[hopeful] for name, part in parts.items()}
        parts |= priors(corpus, lead.kind, self._moment, moments[hopeful])
        scores[hopeful], worths[hopeful] = product(parts), wish.ranking.worth(lead.kind.name, parts)
        is_good = scores >= wish.least_score
        is_other = (corpus.shots(moments) != corpus.shots(self._moment)) | (self._moment < 0)
        if not wish.everything:
            setups = corpus.setups(moments[is_good])
            for own in own_setups:
                is_other[is_good] &= ~setups.same_as(own)
        lead.may_have_more = len(rows) == lead.count < _WIDEST_RECALL and bool(is_good[-_TAIL:].any())
        lead.is_crowded = len(np.unique(corpus.shots(moments[is_other]))) < _FIRST_RECALL // 16
        wanted = is_good & is_other
        if self._scope.goes_by_frame:
            wanted[wanted] = [self._scope.admits(corpus.point(index, row), self._side) for row in rows[wanted]]
        # A flop is a last resort.
        lead.rows, lead.worths = rows[wanted], worths[wanted] - 0.02 * lead.is_flopped

    def _choose(self, leads: list[_Lead]) -> list[list[tuple[_Lead, int]]]:
        """The best row of each shot and, unless everything is wanted, those of one set-up together."""
        corpus, found = self._corpus, [(lead, row) for lead in leads for row in lead.rows.tolist()]
        if not found:
            return []
        moments = np.concatenate([lead.index.moments.rows[lead.rows] for lead in leads])
        ranked = np.argsort(-np.concatenate([lead.worths for lead in leads]), kind="stable")
        ranked = ranked[np.sort(np.unique(corpus.shots(moments[ranked]), return_index=True)[1])]
        setups, free = corpus.setups(moments[ranked]), np.ones(len(ranked), bool)

        def is_listable(place: int) -> bool:
            lead, row = found[ranked[place]]
            return self._is_listable(corpus.point(lead.index, row).clip)

        groups = []
        for place in range(len(ranked)):
            if free[place] and is_listable(place):
                alike = (
                    np.zeros_like(free) if self._wish.everything else free & setups.same_as(setups[place : place + 1])
                )
                free &= ~alike
                groups.append([found[ranked[one]] for one in _takes(place, alike, setups, is_listable)])
                if len(groups) == self._wish.top:
                    break
        return groups

    def _match(self, lead: _Lead, row: int) -> Match:
        kind, query = lead.kind, self._query
        points = query.point_for(kind), self._corpus.point(lead.index, row)
        details = lead.cues.details, lead.index.details.rows[row : row + 1]
        if lead.is_flopped:
            points = points[0], replace(points[1], reframing=Reframing(is_flopped=True))
            with (
                self._open_record(points[0].clip.media.id) as ours,
                self._open_record(points[1].clip.media.id) as theirs,
            ):
                asked = kind.cues(query.reel(points[0], ours), np.array([points[0].frame]), query.side)
                flopped = kind.cues(Reel(points[1].clip, theirs).flopped(), np.array([points[1].frame]), self._side)
            if asked and flopped:
                details = asked.details, flopped.details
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
