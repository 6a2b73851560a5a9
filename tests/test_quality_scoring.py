"""The quality suite's arithmetic."""

import pytest

from benchmarks.quality.cases import Case, CaseSet, Filmed
from benchmarks.quality.scoring import Results, figures, table

POOL = ["a", "b", "c", "d", "e", "marked"]
CASES = [
    Case("", "query 0", "planted 0", True, ["reversed"], ["take"], {}, ["a", "planted 1"]),
    Case("", "query 1", "planted 1", True, [], [], {}, []),
    Case("", "query 2", "planted 2", False, [], [], {}, []),
]
SHOTS = {name: Filmed(0, 60, 30, 0, name == "marked") for name in [*POOL, *(case.planted for case in CASES)]}
CASE_SET = CaseSet("motion", CASES, POOL, SHOTS)
NOTHING = [[], [], []]


def rows(*names):
    return [(name, 0) for name in names]


def test_rivals_are_not_searched():
    assert CASE_SET.scope(CASES[0]) == ["planted 0", "reversed", "planted 2", *POOL[1:]]


def test_a_case_set_survives_saving(tmp_path):
    CASE_SET.save(tmp_path / "motion.json")
    assert CaseSet.load(tmp_path / "motion.json") == CASE_SET


def test_only_the_planted_shot_counts():
    found = [rows("planted 0"), rows(*POOL[:4], "planted 1"), rows(*POOL[:5], "planted 2")]
    column = figures(CASE_SET, Results(found, paper=[[], ["planted 0"], ["a", "planted 2"]]))
    assert (column["first"], column["top five"]) == ("33% (1/3)", "67% (2/3)")
    assert (column["paper: first"], column["paper: top five"]) == ("0% (0/3)", "33% (1/3)")
    assert column["first, behind 50 takes"] == "100% (1/1)"
    assert "33% (1/3)" in table({"motion": column})


@pytest.mark.parametrize(
    ("listed", "share"), [([("planted 1", 29)], "100%"), ([("planted 1", 32)], "50%"), ([], "50%")]
)
def test_the_exact_frame_may_be_one_out(listed, share):
    exact = [[("a", 0), ("planted 0", 31)], listed, [("planted 2", 0)]]
    column = figures(CASE_SET, Results(NOTHING, exact=exact, exact_seconds=[1, 2, 4]))
    assert column["exact: within a frame"].startswith(share)
    assert column["exact: median, worst s"] == "2.0, 4.0"


def test_copies_keep_shots_in_any_order():
    top_ten = {"clean": ["a", "b", "c"], "log": ["c", "b", "a"], "burnt-in": ["marked", "a", "d"]}
    column = figures(CASE_SET, Results(NOTHING, top_tens=[top_ten]))
    assert (column["log: top ten kept"], column["burnt-in: top ten kept"]) == ("3.0 of 3", "1.0 of 3")
    assert (column["burnt-in: watermarked first"], column["clean: watermarked first"]) == ("100% (1/1)", "0% (0/1)")
