"""For the tests of both the page and the panel."""

import json

BOX = {"left": 0.2, "top": 0.1, "right": 0.8, "bottom": 0.9}


def requests_to(page, method):
    """A list that grows as the page calls that method."""
    sent = []

    def listen(socket):
        if socket.url.endswith(f"/{method}"):
            socket.on("framesent", lambda text: sent.append(json.loads(text)["request"]))

    page.on("websocket", listen)
    return sent


def drag(page, picture, *places):
    """Places are in shares of the picture. One alone is a click."""
    page.wait_for_function("picture => document.querySelector(`${picture} img`).naturalWidth", arg=picture)
    box = page.locator(picture).bounding_box()
    for number, (x, y) in enumerate(places):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if not number:
            page.mouse.down()
    page.mouse.up()
