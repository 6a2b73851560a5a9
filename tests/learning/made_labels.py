"""A folder in the form of Netflix's, with made-up films."""

import json

import numpy as np

SPLITS = {"train": range(6), "validation": range(6, 8), "test": range(8, 10)}
SHOTS, SORTS = 40, 4


def film_id(film):
    return f"tt{film:07}"


def write_labels(folder, seed=0):
    """Shots match when they are of one sort and neither is brief. The heuristics see the sort, dimly."""
    random, files = np.random.default_rng(seed), {"frame": [], "motion": [], "random-negatives": []}
    ious = ["imdb_id,shot1_idx,shot2_idx,iiou_score"]
    (folder / "embeddings").mkdir(parents=True)
    for split, films in SPLITS.items():
        (folder / f"{split}.txt").write_text("".join(f"{film_id(film)}\n" for film in films))
    for film in map(film_id, range(10)):
        lengths = random.choice([0.7, 6, 8, 10], SHOTS)
        ends, sorts = np.cumsum(lengths), np.arange(SHOTS) % SORTS
        pairs = random.permutation(np.column_stack(np.triu_indices(SHOTS, 1))).tolist()
        for number, shots in enumerate(pairs[:130]):
            entry, is_alike = {"imdb_id": film}, len(set(sorts[shots])) == 1
            for side, shot in enumerate(shots, 1):
                times = {"index": shot, "start": ends[shot] - lengths[shot], "end": ends[shot]}
                entry |= {f"clip{side}_{name}": value for name, value in times.items()}
            if number >= 120:
                files["random-negatives"] += [entry] * (not is_alike)
                continue
            entry["majority_label"], score = (
                bool(is_alike and min(lengths[shots]) > 1),
                is_alike + random.normal(0, 0.5),
            )
            for task, sources in (("frame", (1, 2)), ("motion", (4, 5))):
                source = sources[number % 2]
                proposal = {
                    "source_name": f"heuristic {source}",
                    "rank": number,
                    "score": 1.0 if source == 1 else score,
                }
                files[task].append(entry | {"source_info": [proposal]})
            ious.append(f"{film},{shots[0]},{shots[1]},{score}")
        write_vectors(folder / "embeddings" / f"clip-{film}.json", sorts, random)
    for name, entries in files.items():
        (folder / f"dataset-{name}.json").write_text(json.dumps(entries))
    (folder / "heuristic3-scores.csv").write_text("\n".join(ious))
    return folder


def write_vectors(path, sorts, random):
    """Half of the 512 numbers show the sort, faintly. The rest are loud, and vary together."""
    quiet = np.random.default_rng(0).normal(size=(SORTS, 256))[sorts] + random.normal(0, 0.5, (len(sorts), 256))
    loud = random.normal(0, 5, (len(sorts), 2)) @ np.random.default_rng(1).normal(size=(2, 256))
    path.write_text(json.dumps(dict(enumerate(np.hstack([quiet, loud]).round(2).tolist()))))
