"""What simulated editors teach the ranking: python -m benchmarks.taste HOME

HOME is a SEGUE_HOME whose daemon is stopped, and a copy of its library is used. Each editor with a taste judges the top
ten of five searches, through the daemon, and precision is then measured on searches from other shots.
"""

import argparse
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.harness import scratch_home
from segue.cli.client import Client, connect
from segue.learning.taste import features_of, foretell, trial
from segue.library.verdicts import Lesson
from segue.v1 import segue_pb2 as api

TOP, SEARCHES_JUDGED, SEARCHES_MEASURED, QUERIES = 10, 5, 10, 50
RANDOM_VERDICTS = 200

Likes = Callable[[api.Match], bool]


def for_some_kinds(seen: Sequence[api.Match], random: np.random.Generator) -> Likes:
    kinds = sorted({match.kind for match in seen})
    liked = set(random.choice(kinds, len(kinds) // 2, replace=False))
    return lambda match: match.kind in liked


def for_two_parts(seen: Sequence[api.Match], random: np.random.Generator) -> Likes:
    """It keeps the better half of what the default ranking shows, by those two alone."""
    spreads = {name: np.std([match.parts[name] for match in seen]) for name in sorted(seen[0].parts)}
    names = random.choice([name for name, spread in spreads.items() if spread > 0.05], 2, replace=False).tolist()

    def worth(match: api.Match) -> float:
        return float(sum(match.parts[name] / spreads[name] for name in names))

    middle = float(np.median(list(map(worth, seen))))
    return lambda match: worth(match) > middle


def find(client: Client, query: api.Position, kind: str) -> api.FindResult:
    """With weak matches too, since a small library has fewer than ten good ones to put in order."""
    options = api.SearchOptions(kind=kind, top=TOP, all=True)
    return client.stream("Find", api.FindRequest(media_id=query.media_id, at=f"{query.frame}f", options=options))


def judge(client: Client, query: api.Position, match: api.Match, is_kept: bool) -> None:
    found = api.Position(media_id=match.media_id, frame=match.frame)
    pair = api.Pair(a=query, b=found, kind=match.kind, score=match.score, parts=match.parts)
    client.call("Judge", api.Cut(pair=pair, verdict="keep" if is_kept else "reject"))


def default_answers(client: Client, kind: str) -> list[api.FindResult]:
    """From different shots, each with a full list."""
    client.call("ReviewTaste", api.ReviewTasteRequest(reset=True))
    queries = [
        api.Position(media_id=entry.poster.media_id, frame=(shot.start_frame + shot.end_frame) // 2)
        for entry in client.call("Browse", api.BrowseRequest()).media
        for shot in client.stream("Shots", api.ShotsRequest(path=entry.poster.path)).shots
    ]
    answers = []
    for place in np.random.default_rng(1).permutation(len(queries)):
        if len((answer := find(client, queries[place], kind)).matches) == TOP:
            answers.append(answer)
        if len(answers) == QUERIES:
            break
    return answers


def sitting(
    client: Client, answers: list[api.FindResult], kind: str, likes: Likes, slips: float, random: np.random.Generator
) -> tuple[bool, float, float]:
    """Whether the reranker took over, and the precision before and after."""
    client.call("ReviewTaste", api.ReviewTasteRequest(reset=True))
    shuffled = [answers[place] for place in random.permutation(len(answers))]
    for answer in shuffled[:SEARCHES_JUDGED]:
        for match in find(client, answer.query, kind).matches:
            judge(client, answer.query, match, likes(match) != (random.random() < slips))
    before = shuffled[SEARCHES_JUDGED:][:SEARCHES_MEASURED]
    after = [find(client, answer.query, kind) for answer in before]
    first, second = (np.mean([likes(match) for one in some for match in one.matches]) for some in (before, after))
    return client.call("ReviewTaste", api.ReviewTasteRequest()).in_use, float(first), float(second)


def is_ever_misled(lessons: list[Lesson]) -> bool:
    """After any of them. What is foretold of a verdict does not depend on later ones, so it is worked out once."""
    names, features = features_of(lessons)
    kept = np.array([lesson.is_kept for lesson in lessons])
    foretold = foretell(names, features, kept)
    return any(trial(foretold[:seen], features[:seen, 0], kept[:seen])[1] for seen in range(2, len(kept) + 1))


def random_lessons(seen: Sequence[api.Match], random: np.random.Generator, follows_score: bool) -> list[Lesson]:
    scores, keenness = np.array([match.score for match in seen]), random.uniform(0.1, 0.9)
    chances = 1 / (1 + np.exp(-2 * (scores - scores.mean()) / scores.std())) if follows_score else keenness
    kept = random.random(len(seen)) < chances
    places = random.permutation(len(seen))[:RANDOM_VERDICTS]
    return [Lesson(seen[one].kind, kept[one], seen[one].score, dict(seen[one].parts)) for one in places]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--editors", type=int, default=20, help="Of each taste.")
    parser.add_argument("--random-editors", type=int, default=250, help="Of each of the two sorts.")
    arguments = parser.parse_args()
    with scratch_home() as home:
        shutil.copytree(arguments.home / "library", home.library, ignore=shutil.ignore_patterns("watching.json"))
        client = connect(home)
        answers = {kind: default_answers(client, kind) for kind in ("auto", "framing")}
        seen = {kind: [match for one in some for match in one.matches] for kind, some in answers.items()}
        for kind, taste, slips in (
            ("auto", for_some_kinds, 0),
            ("framing", for_two_parts, 0),
            ("framing", for_two_parts, 0.1),
        ):
            generators = [np.random.default_rng([1, seed]) for seed in range(arguments.editors)]
            sittings = [sitting(client, answers[kind], kind, taste(seen[kind], one), slips, one) for one in generators]
            in_use, before, after = np.array(sittings).T
            print(
                f"{kind}, {taste.__name__}, {slips:.0%} slips: took over for {in_use.sum():.0f} of {len(in_use)}; "
                f"precision {before.mean():.2f} to {after.mean():.2f} (standard error of the gain "
                f"{(after - before).std(ddof=1) / np.sqrt(len(after)):.2f}); worse for {(after < before).sum()}",
                flush=True,
            )
    for follows_score in (False, True):
        generators = [np.random.default_rng([2, seed]) for seed in range(arguments.random_editors)]
        misled = sum(is_ever_misled(random_lessons(seen["auto"], one, follows_score)) for one in generators)
        sort = "that follow the score" if follows_score else "at random"
        print(f"{RANDOM_VERDICTS} verdicts {sort}: ever took over for {misled} of {len(generators)}")


if __name__ == "__main__":
    main()
