"""What pictures show, as rows of the stored arrays."""

import numpy as np

from segue.analysis.networks import Networks
from segue.analysis.people import label_people, mark_heads
from segue.analysis.record import PEOPLE_SIZE
from segue.arrays import Array, Bytes


def contents(pictures: list[Bytes], networks: Networks) -> dict[str, Array]:
    descriptions = networks.describe(pictures)
    people = [label_people(one.person_chance, one.person_tags, PEOPLE_SIZE) for one in descriptions]
    return {
        "embeddings": np.array([one.embedding for one in descriptions], np.float16),
        "people": np.array(people),
        "heads": np.array([mark_heads(one.head_chance, map_) for one, map_ in zip(descriptions, people, strict=True)]),
    }
