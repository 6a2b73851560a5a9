"""What Netflix's editors' labels say of a cut, whatever its pictures. docs/learning.md has the figures."""

import numpy as np

from segue.analysis.pacing import FRAME, MOTION, pacing
from segue.arrays import Integers
from segue.matching.corpus import Corpus
from segue.matching.kind import Kind, Parts

CAVEATS = {"novelty": "perhaps the same scene", "length": "awkward shot lengths", "distance": "from the same file"}
_NEARLY_THE_SETUP, _SAME_PLACE = (-0.22, -0.05), 0.7


def priors(corpus: Corpus, kind: Kind, query_moments: Integers, moments: Integers) -> Parts:
    """The labels are of pairs within one film, and a rush's length says nothing of how it will be cut."""
    closeness = np.where(query_moments < 0, -1, corpus.closeness(query_moments, moments))
    is_one_file = corpus.in_one_clip(query_moments, moments)
    is_one_film = is_one_file & corpus.is_edited(moments)
    shots = np.broadcast_arrays(corpus.shot_spans(query_moments), corpus.shot_spans(moments))
    length, distance = (MOTION if kind.needs_time else FRAME).factors(pacing(*shots))
    return {
        # Those that are surely the same set-up are listed only on request, and then as they are.
        "novelty": np.where(closeness < 0, np.interp(closeness, _NEARLY_THE_SETUP, (1, _SAME_PLACE)), 1),
        "length": np.where(is_one_film, length, 1),
        "distance": np.where(is_one_film, distance, 1) * np.where(is_one_file, kind.within_one_file, 1),
    }
