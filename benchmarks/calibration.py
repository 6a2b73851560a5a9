"""Prints the `strictness` at which 1 in 200 other set-ups is a good match: python -m benchmarks.calibration HOME

HOME is a SEGUE_HOME whose daemon is stopped. Queries are frames of its own library at which the kind sees something.
"""

import argparse
from pathlib import Path

import numpy as np

from segue.home import Home
from segue.library.catalogue import Library
from segue.matching.clip import Side
from segue.matching.corpus import Corpus
from segue.matching.kind import product
from segue.matching.kinds import KINDS
from segue.matching.match import GOOD_SCORE

RARITY = 200
QUERIES = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    library, corpus = Library(Home(parser.parse_args().home, Path()).library), Corpus()
    for media in library.all_media():
        with library.arrays(media.id) as record:
            corpus.add(media, record)
    random = np.random.default_rng(0)
    for kind in KINDS.values():
        outgoing, incoming = (corpus.index(kind, side) for side in Side)
        queries, rows = (
            np.concatenate([corpus.cues_of(clip, kind, side)[0] for clip in corpus.clips()]) for side in Side
        )
        moments, details = incoming.moments.rows[rows], incoming.details(rows)
        order = random.permutation(queries)
        one_a_shot = order[np.unique(corpus.shots(outgoing.moments.rows[order]), return_index=True)[1]]
        setups, shots, bests = corpus.setups(moments), corpus.shots(moments), []
        for row in random.permutation(one_a_shot)[:QUERIES]:
            own = outgoing.moments.rows[row : row + 1]
            others = ~setups.same_as(corpus.setups(own)) & (shots != corpus.shots(own))
            others &= (kind.within_one_file == 1) | ~corpus.in_one_clip(own, moments)
            parts = kind.parts(outgoing.details(np.array([row])), details[others])
            best = np.zeros(shots.max() + 1)
            np.maximum.at(best, shots[others], product({name: part.clip(0, 1) for name, part in parts.items()}))
            bests.append(best[np.unique(shots[others])])
        if bests:
            rare = np.quantile(np.concatenate(bests), 1 - 1 / RARITY)
            print(
                f"{kind.name}: {np.log(GOOD_SCORE) / np.log(rare):.2f}, and is {kind.strictness} ({len(bests)} queries)"
            )


if __name__ == "__main__":
    main()
