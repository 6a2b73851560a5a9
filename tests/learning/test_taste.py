"""Learning from the editor's keeps and rejects."""

import contextlib

import cv2
import numpy as np
import pytest

from benchmarks.taste import default_answers, find, is_ever_misled, judge, sitting
from segue.cli.learning import _evidence_in_words
from segue.learning.precision import average_precision
from segue.learning.taste import learn
from segue.library.database import open_database
from segue.library.verdicts import CutKey, Judgement, Lesson, Verdicts
from segue.v1 import segue_pb2 as api
from tests.driver import Segue
from tests.footage import encode, from_arrays

PARTS = ("silhouettes", "people", "eyes", "facing", "pose", "layout")


def lessons(random, count, keeps):
    drawn = [dict(zip(PARTS, random.uniform(0.6, 1, len(PARTS)), strict=True)) for _ in range(count)]
    return [Lesson("framing", keeps(parts), np.prod([*parts.values()]), parts) for parts in drawn]


def chances(taste, some):
    parts = {name: np.array([one.parts[name] for one in some]) for name in PARTS}
    return taste.reranker.chances("framing", parts, np.array([one.score for one in some]))


def minds_eyes(parts):
    return parts["eyes"] > 0.8


@pytest.mark.parametrize("seed", range(10))
def test_fifty_consistent_verdicts_rank_new_matches_better(seed):
    taste = learn(lessons(random := np.random.default_rng(seed), 50, minds_eyes))
    new = lessons(random, 200, minds_eyes)
    kept, scores = np.array([(one.is_kept, one.score) for one in new]).T
    assert average_precision(kept, chances(taste, new)) > average_precision(kept, scores) + 0.1


@pytest.mark.parametrize(
    "chance",
    [lambda _: 0.5, lambda _: 0.1, lambda parts: np.prod([*parts.values()]) * 2],
    ids=["even", "fussy", "score"],
)
def test_verdicts_that_add_nothing_to_the_score_leave_it_in_place_after_each_one(chance):
    random = np.random.default_rng(0)
    assert not any(
        is_ever_misled(lessons(random, 60, lambda parts: random.random() < chance(parts))) for _ in range(15)
    )


def test_a_match_far_worse_than_any_judged_is_not_put_first():
    taste = learn(lessons(np.random.default_rng(0), 50, minds_eyes))
    junk, fair = (dict.fromkeys(PARTS, rest) | {"eyes": eyes} for rest, eyes in ((0.2, 1), (0.8, 0.85)))
    first, second = chances(taste, [Lesson("framing", True, np.prod([*one.values()]), one) for one in (junk, fair)])
    assert first < second


def test_verdicts_of_the_first_format_teach_and_a_reset_outlasts_a_nudge(tmp_path):
    cuts = [CutKey("a", frame, "b", 0, "light") for frame in range(3)]
    with contextlib.closing(open_database(tmp_path / "verdicts.sqlite", "verdicts.sql")) as old, old:
        old.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, 'keep', 0, 0, 0.1, '{}', datetime())", cuts[2])
    with contextlib.closing(Verdicts(tmp_path)) as verdicts:
        verdicts.store(cuts[1], Judgement("reject"), 0.2, {})
        verdicts.store(cuts[0], Judgement("", 1), 0.3, {})
        assert verdicts.lessons(9) == [("light", True, 0.1, {}), ("light", False, 0.2, {})]
        verdicts.reset_lessons()
        verdicts.store(cuts[2], Judgement("keep", 1), 0.1, {})
        verdicts.store(cuts[1], Judgement("keep"), 0.2, {})
        assert verdicts.lessons(9) == [("light", True, 0.2, {})]
        assert verdicts.judged() == {cuts[1]: True, cuts[2]: True}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Forty brief clips, lit from the left, each with its own tint and exposure."""
    folder, random = tmp_path_factory.mktemp("taste"), np.random.default_rng(0)
    (folder / "clips").mkdir()
    for number in range(40):
        light = cv2.resize(np.linspace(1, 0.2, 4) + random.normal(0, 0.15, (3, 4)), (160, 90))
        picture = (light[..., None] * random.uniform(0.4, 1, 3) * random.uniform(90, 255)).clip(0, 255).astype(np.uint8)
        encode(folder / "clips" / f"{number}-lit.mp4", from_arrays([picture] * 4))
    driver = Segue(folder / "home")
    driver.run("index", folder / "clips")
    yield driver, default_answers(driver.client(), "light")
    driver.stop()


def test_random_verdicts_change_no_answer(library):
    (segue, answers), random = library, np.random.default_rng(0)
    assert not sitting(segue.client(), answers, "light", lambda _: True, 0.5, random)[0]
    assert find(segue.client(), answers[0].query, "light") == answers[0]
    assert "Ranked by score" in segue.run("taste").stdout


def test_a_taste_takes_over_says_so_outlasts_the_daemon_and_is_reset(library):
    segue, answers = library
    middle = np.median([match.parts["exposure"] for one in answers for match in one.matches])
    taught = sitting(
        segue.client(), answers, "light", lambda one: one.parts["exposure"] > middle, 0, np.random.default_rng(0)
    )
    assert taught[0] and taught[2] > taught[1] + 0.2
    assert segue.json("status")["taste"]["in_use"]
    path = answers[0].query.path
    for command in (("find", path), ("find", path, "--exact", "--top", 2), ("pairs",)):
        assert "Ranked by your taste" in segue.run(*command, "--by", "light", "--all").stdout
    segue.stop()
    assert segue.json("taste")["in_use"]
    assert not segue.json("taste", "--reset")["in_use"]
    assert find(segue.client(), answers[0].query, "light") == answers[0]


@pytest.mark.parametrize(
    ("evidence", "words"),
    [(2.5e-14, "score foretells your verdicts as well"), (1500, "were 1,500 times"), (1e304, "over a million times")],
)
def test_the_evidence_is_told_in_words(evidence, words):
    assert words in _evidence_in_words(api.Taste(evidence=evidence, needed_evidence=20))


def test_what_was_learned_from_forgotten_media_goes_with_it(library):
    segue, (first, *_) = library
    (client := segue.client()).call("ReviewTaste", api.ReviewTasteRequest(reset=True))
    for match in find(client, first.query, "light").matches:
        judge(client, first.query, match, True)
    assert client.call("ReviewTaste", api.ReviewTasteRequest()).keeps == 10
    client.call("Forget", api.ForgetRequest(paths=[first.query.path]))
    assert client.call("ReviewTaste", api.ReviewTasteRequest()).keeps == 0
