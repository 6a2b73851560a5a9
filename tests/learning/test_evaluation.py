"""`segue evaluate netflix`, on made-up labels in Netflix's form."""

import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from segue.analysis.pacing import FRAME, MOTION, pacing
from segue.errors import WrongCallError
from segue.learning.evaluation import evaluate
from segue.learning.netflix import Labels
from segue.learning.precision import average_precision
from tests.learning.made_labels import SPLITS, film_id

SPANS = st.tuples(st.floats(0, 1e4), st.floats(0, 1e3)).map(lambda span: np.array([np.cumsum(span)]))


def rows_of(folder):
    return {(row.task, row.method): row for row in evaluate(Labels(folder))}


def rewrite(path, change):
    path.write_text(json.dumps(list(map(change, json.loads(path.read_text())))))


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=30))
def test_average_precision_is_scikit_learns_with_ties(rows):
    labels, scores = map(np.array, zip((True, 2), *rows, strict=True))
    assert average_precision(labels, scores) == pytest.approx(average_precision_score(labels, scores))


@given(SPANS, SPANS, st.sampled_from([FRAME, MOTION]))
def test_priors_cost_a_bounded_share_whichever_shot_is_first(first, second, prior):
    factors = np.array(prior.factors(pacing(first, second)))
    assert ((factors > 0.54) & (factors <= 1)).all()
    assert factors == pytest.approx(np.array(prior.factors(pacing(second, first))))


def test_the_command_gives_the_papers_rows_beside_ours_and_draws_curves(segue, labels, tmp_path):
    answer = segue.json("evaluate", "netflix", labels.parent, "--curves", tmp_path / "curves.png")
    rows = {(row["task"], row["method"]): row for row in answer["rows"]}
    assert len({tuple(row) for row in rows.values()}) == 1
    assert [method for _, method in rows if "+" not in method] == "random h1 h2 h3 random h4 h5".split()
    tested = [
        (entry["majority_label"], entry["source_info"][0]["score"])
        for entry in json.loads((labels / "dataset-motion.json").read_text())
        if entry["imdb_id"] in map(film_id, SPLITS["test"]) and entry["source_info"][0]["source_name"] == "heuristic 4"
    ]
    plain, helped = rows["motion", "h4"], rows["motion", "h4+priors"]
    assert plain["test_ap"] == pytest.approx(average_precision_score(*zip(*tested, strict=True)))
    assert (plain["paper_test_ap"], helped["paper_test_ap"]) == (0.163, None)
    assert rows["frame", "h3+priors"]["test_ap"] > rows["frame", "h3"]["test_ap"] + 0.1
    assert cv2.imread(str(tmp_path / "curves.png")).std() > 10
    assert "h3+priors" in segue.run("evaluate", "netflix", labels).stdout
    assert "has no train.txt" in segue.refusal("evaluate", "netflix", tmp_path)


def test_priors_know_neither_the_other_films_nor_who_proposed_a_pair(labels, own_labels):
    def changed(entry):
        is_held_out = entry["imdb_id"] not in map(film_id, SPLITS["train"])
        source = entry["source_info"][0] | {"source_name": f"heuristic {1 + entry['clip1_index'] % 2}"}
        return entry | {"source_info": [source]} | ({"majority_label": True, "clip1_start": -99} if is_held_out else {})

    rewrite(own_labels / "dataset-frame.json", changed)
    assert rows_of(own_labels)["frame", "h3+priors"].prior == rows_of(labels)["frame", "h3+priors"].prior


def test_labels_that_a_spreadsheet_has_saved_give_the_same_rows(labels, own_labels):
    table = (labels / "heuristic3-scores.csv").read_text().replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    (own_labels / "heuristic3-scores.csv").write_text(f"Scores;;;\r\n\r\n{table.upper()}\r\n;;;", "utf-16", newline="")
    (own_labels / "test.txt").write_text((labels / "test.txt").read_text(), "utf-8-sig", newline="\r\n")
    first, second = (rows_of(folder)["frame", "h3"] for folder in (labels, own_labels))
    assert (first.scores == second.scores).all() and (first.splits == second.splits).all()


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("dataset-frame.json", lambda text: text[:-9], "is not JSON"),
        ("dataset-motion.json", lambda text: text.replace("false", '"false"'), "missing or wrong field"),
        ("heuristic3-scores.csv", lambda text: text.rpartition("\n")[0], "no score for 1 of"),
        ("heuristic3-scores.csv", lambda text: f"{text}x", "line 1201"),
        ("test.txt", lambda text: text + film_id(0), "two splits"),
        ("test.txt", lambda text: "", "none of the three lists"),
    ],
)
def test_damaged_labels_are_refused_by_name(own_labels, name, change, words):
    (own_labels / name).write_text(change((own_labels / name).read_text()))
    with pytest.raises(WrongCallError, match=words):
        rows_of(own_labels)
