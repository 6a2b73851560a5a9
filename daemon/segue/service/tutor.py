"""Keeps the ranking in step with the editor's verdicts."""

import dataclasses
import threading
from dataclasses import dataclass

from segue.arrays import Floats
from segue.learning.taste import MOST_LESSONS, NEEDED_EVIDENCE, Reranker, Taste, learn
from segue.library.verdicts import Lesson, Verdicts
from segue.matching.kind import Parts, product
from segue.matching.kinds import KINDS
from segue.matching.match import Ranking, Wish
from segue.service.results import counted
from segue.v1 import segue_pb2 as api


@dataclass(frozen=True)
class Learned(Ranking):
    reranker: Reranker
    note: str

    def worth(self, kind: str, parts: Parts) -> Floats:
        return self.reranker.chances(kind, parts, product(parts))


class Tutor:
    """Nothing learned is stored: it is worked out from the verdicts, and so goes when they do."""

    def __init__(self, verdicts: Verdicts) -> None:
        self._verdicts, self._lock, self._taste = verdicts, threading.Lock(), Taste()
        self._lessons: list[Lesson] = []
        self.relearn()

    def relearn(self) -> None:
        with self._lock:
            lessons = [one for one in self._verdicts.lessons(MOST_LESSONS) if one.kind in KINDS]
            if lessons != self._lessons:  # a nudge changes none
                self._taste, self._lessons = learn(lessons), lessons

    def reset(self) -> None:
        self._verdicts.reset_lessons()
        self.relearn()

    def applied(self, wish: Wish) -> Wish:
        if (taste := self._taste).reranker is None:
            return wish
        return dataclasses.replace(wish, ranking=Learned(taste.reranker, _summary(taste)))

    def describe(self) -> api.Taste:
        taste = self._taste
        return api.Taste(
            in_use=taste.reranker is not None,
            keeps=taste.keeps,
            rejects=taste.rejects,
            evidence=float(f"{taste.evidence:.3g}"),
            needed_evidence=NEEDED_EVIDENCE,
            summary=_summary(taste),
        )


def _summary(taste: Taste) -> str:
    verdicts = f"{counted(taste.keeps, 'keep')} and {counted(taste.rejects, 'reject')}"
    if taste.reranker:
        return f"Ranked by your taste, as learned from {verdicts}."
    return f"Ranked by score. Your verdicts ({verdicts}) have yet to teach a better order."
