"""The page and the panel teach the ranking, say when it has learned, and reset it."""

import pytest
from playwright.sync_api import expect

from segue.v1 import segue_pb2 as api
from tests.hosts.page import search_from


def review(suite, reset=False):
    return suite.client().call("ReviewTaste", api.ReviewTasteRequest(reset=reset))


@pytest.fixture
def taught(suite, media):
    """That the eyes are what matters, by cuts that no search gives."""
    client = suite.client()
    side = api.Position(media_id=client.stream("Find", api.FindRequest(path=str(media.match.path))).query.media_id)
    review(suite, reset=True)
    for frame in range(24):
        other, eyes = api.Position(media_id=side.media_id, frame=frame), (0.6, 0.9)[frame % 2]
        pair = api.Pair(a=side, b=other, kind="framing", score=0.5, parts={"eyes": eyes})
        client.call("Judge", api.Cut(pair=pair, verdict=("reject", "keep")[frame % 2]))
    yield
    review(suite, reset=True)


def test_the_panel_rejects_says_what_ranks_and_resets(taught, suite, open_panel, media):
    panel = open_panel(media.scene())
    assert "Ranked by your taste, as learned from 12 keeps and 12 rejects." in panel.press("Find Match")
    panel.press("Reject")
    assert review(suite).rejects == 13
    panel.press("Reset Ranking")
    expect(panel.page.locator("#reset")).to_be_hidden()
    assert "taste" not in panel.press("Find Match")


def test_the_page_says_what_ranks_and_resets(taught, suite, page):
    page.goto(suite.json("audition")["address"])
    page.get_by_role("button", name="Library").click()
    search_from(page, 60)
    expect(page.locator("#note")).to_contain_text("Ranked by your taste")
    page.get_by_role("button", name="Reset ranking").click()
    expect(page.locator("#note")).to_be_hidden()
    assert not review(suite).in_use


def test_best_pairs_are_found_again_once_the_ranking_has_changed(taught, suite, page):
    page.goto(suite.json("audition")["address"])
    page.get_by_role("button", name="Best pairs").click()
    expect(page.locator("#note")).to_contain_text("Ranked by your taste")
    page.get_by_role("button", name="Library").click()
    review(suite, reset=True)
    expect(page.locator("#reset-taste")).to_have_attribute("hidden", "")
    page.get_by_role("button", name="Best pairs").click()
    expect(page.locator("#note")).not_to_contain_text("Ranked by your taste")
