"""The packed panel, running in Chromium against the fake Premiere."""

import io
import json
import threading
import zipfile
from fractions import Fraction
from pathlib import Path

from segue.setup.bridges import panel_package

TICKS = 254_016_000_000


def ticks(frames, rate):
    return str(int(Fraction(frames) / rate * TICKS))


def _item(media):
    return {
        "id": str(id(media)),
        "name": media.name,
        "path": str(media.path or ""),
        "proxy": str(media.proxy or ""),
        "type": media.type,
        "offline": media.is_offline and media.type != "Sequence",
        "rate": float(media.rate),
        "duration": ticks(media.frames, media.rate),
        "channels": media.channels,
        "bin": media.bin,
        "markers": [],
    }


def _clip(scene, clip):
    source_in = int(ticks(clip.source_in / (abs(clip.speed) or 1), clip.media.rate)) if clip.media else 3600 * TICKS
    used = clip.length * (abs(clip.speed) if clip.is_ramped else 1)
    return {
        "item": clip.media and str(id(clip.media)),
        "name": clip.name,
        "start": ticks(clip.start, scene.rate),
        "end": ticks(clip.end, scene.rate),
        "in": str(source_in * int(abs(clip.speed)) if clip.quirk == "unscaled" else source_in),
        "out": str(source_in + int(ticks(used, scene.rate))),
        "speed": 1 if clip.is_ramped else float(clip.speed),
        "disabled": not clip.is_enabled,
        "zoom": clip.zoom,
        "flopped": clip.is_flopped,
        "opacity": clip.opacity,
        "screened": clip.is_screened,
    }


class Panel:
    def __init__(self, page, home, scene, folder, importable=(), is_plain=True):
        """A plain one has its options open, and asks for quick framing matches, which stay as they are listed."""
        self.page, self.scene = page, scene
        with zipfile.ZipFile(io.BytesIO(panel_package(home))) as package:
            package.extractall(folder)
        sources = {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.js")}
        manifest = json.loads((folder / "manifest.json").read_bytes())

        def tracks(rows):
            return [
                {
                    "muted": not one.is_enabled,
                    "locked": one.is_locked,
                    "clips": [_clip(scene, clip) for clip in one.clips],
                }
                for one in rows
            ]

        used = [clip.media for track in scene.tracks for clip in track.clips if clip.media]
        state = {
            "frameTicks": ticks(1, scene.rate),
            "playhead": ticks(scene.playhead, scene.rate),
            "video": tracks(scene.tracks),
            "audio": tracks(scene.audio),
            "items": list(map(_item, dict.fromkeys([*scene.pool, *used]))),
            "importable": list(map(_item, importable)),
        }
        page.expose_function(
            "readFile", lambda path: Path(path).read_text(encoding="utf-8") if Path(path).exists() else ""
        )
        page.expose_function("exportStill", self._export_still)
        fake = Path(__file__).with_name("fake_premiere.js").read_text(encoding="utf-8")
        page.add_init_script(f"{fake}\nstartPremiere(...{json.dumps([state, sources, manifest])})")
        page.goto((folder / manifest["main"]).as_uri())
        if is_plain:
            page.click("#more")
            page.uncheck("#exact")
            page.evaluate("kind.add(new Option('', 'framing', true, true))")  # ahead of the daemon's list

    def _export_still(self, frame, path):
        """Half of it at once, and the rest late."""
        content = self.scene.still(frame)
        Path(path).write_bytes(content[: len(content) // 2])
        threading.Timer(0.05, Path(path).write_bytes, [content]).start()

    def state(self, expression):
        return self.page.evaluate(f"fake.{expression}")

    def set(self, **switches):
        self.page.evaluate("switches => { Object.assign(fake, switches) }", switches)

    def item(self, media):
        return self.state(f"items.find(item => item.id === '{id(media)}')")

    def press(self, label):
        """Gives the panel's sentence."""
        self.page.get_by_role("button", name=label, exact=True).first.click()
        return self.sentence()

    def sentence(self):
        self.page.wait_for_selector("body:not(.busy)")
        return self.page.text_content("#status")

    def choose(self, control, value):
        """Gives the panel's sentence, once any refining is over."""
        (self.page.set_checked if isinstance(value, bool) else self.page.select_option)(control, value)
        self.sentence()
        self.page.wait_for_selector("#query:not(.refining)", state="attached")
        return self.sentence()

    @property
    def match_frame(self):
        *_, seconds, frames = map(int, self.page.text_content(".match .faint").split(":"))
        return 25 * seconds + frames

    @property
    def query(self):
        return self.page.text_content("#query .caption")
