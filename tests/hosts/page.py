"""Working the audition page."""

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def search_from(page, frame):
    """For quick framing matches, which stay as they are listed."""
    page.locator("#clips button", has_text="take 25").click()
    page.evaluate("() => { document.querySelector('#exact').checked = false }")
    page.select_option("#library-kind", "framing")
    page.locator("#scrubber input").fill(str(frame))
    page.keyboard.press("Enter")
    wait_for_video(page, "video.currentTime > 0")


def wait_for_video(page, condition):
    page.wait_for_function(f"() => {{ const video = document.querySelector('video'); return {condition}; }}")
