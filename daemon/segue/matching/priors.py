"""What Netflix's editors' labels say of a cut, whatever its pictures. docs/matching.md has the figures."""

import numpy as np

from segue.arrays import Integers
from segue.matching.corpus import Corpus
from segue.matching.kind import Kind, Parts

CAVEATS = {"novelty": "perhaps the same scene", "length": "a brief shot", "distance": "from the same file"}
_SHOT_SECONDS = (0.5, 2)
_BRIEFEST_MOVE, _BRIEFEST_PICTURE = 0.7, 0.9
_SECONDS_APART, _SAME_SCENE = (30, 60), 0.85
_NEARLY_THE_SETUP, _SAME_PLACE = (-0.22, -0.05), 0.7


def priors(corpus: Corpus, kind: Kind, query_moments: Integers, moments: Integers) -> Parts:
    briefest = _BRIEFEST_MOVE if kind.needs_time else _BRIEFEST_PICTURE
    closeness = np.where(query_moments < 0, -1, corpus.setups(moments).closeness(corpus.setups(query_moments)))
    apart = corpus.seconds_apart(query_moments, moments)
    return {
        # Those that are surely the same set-up are listed only on request, and then as they are.
        "novelty": np.where(closeness < 0, np.interp(closeness, _NEARLY_THE_SETUP, (1, _SAME_PLACE)), 1),
        "length": np.interp(corpus.shot_seconds(moments), _SHOT_SECONDS, (briefest, 1)),
        "distance": np.interp(apart, _SECONDS_APART, (_SAME_SCENE, 1))
        * np.where(apart < np.inf, kind.within_one_file, 1),
    }
