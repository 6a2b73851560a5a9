"""A traced video as a CSV report. A file's name must stay text in it, whatever a spreadsheet would make of that."""

import csv
import io
import re
from pathlib import Path

from segue.media.timecode import Clock
from segue.seal import sealed
from segue.timeline.conformed import Conformed, Excerpt, Shot

_SOURCE_HEADINGS = ("Clip", "Source in", "Source out", "Source rate", "Speed %", "Changes", "Score %", "Path")
_HEADINGS = (
    *("Event", "Track", "Record in", "Record out", "Frames", "Status", *_SOURCE_HEADINGS),
    *("Dissolve frames", "Pane", "Why", "Alternatives", "Checked"),
)
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Where lists are written with semicolons, a spreadsheet starts a cell at each one, in quotes or not.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_NUMBER_OR_DATE = re.compile(r"[\d\s.,:/%()-]+(?:e[+-]?\d+)?|[a-z]{3,9}[ ./-]?\d+|\d+[ ./-]?[a-z]{3,9}", re.IGNORECASE)


def spreadsheet(video: Conformed) -> bytes:
    """The last column is left for the reader to fill, and so the seal, which is blank, can lie in its last cell."""
    content = io.StringIO()
    csv.writer(content, quoting=csv.QUOTE_ALL).writerow(_HEADINGS)
    rows = (_row(number, shot, video.info.clock) for number, shot in enumerate(video.shots, 1))
    csv.writer(content, quoting=csv.QUOTE_NONNUMERIC, lineterminator=",\r\n").writerows(rows)
    # Without its byte order mark, Excel takes UTF-8 for the system's code page.
    return sealed(f"{content.getvalue().rstrip()} ".encode("utf-8-sig", errors="replace"))


def _row(number: int, shot: Shot, clock: Clock) -> list[object]:
    record = clock.timecode(shot.frames.start), clock.timecode(shot.frames.stop), len(shot.frames)
    source = _source_cells(shot.source) if shot.source else [""] * len(_SOURCE_HEADINGS)
    others = " | ".join(one.label for one in shot.alternatives)
    words = map(_text, (shot.pane, shot.why, others))
    return [number, f"V{shot.track + 1}", *record, shot.status, *source, shot.dissolve_frames, *words]


def _source_cells(source: Excerpt) -> list[object]:
    """A reverse is among its changes, so that no cell starts with a minus."""
    rate, speed = f"{float(source.info.clock.rate):.5g} fps", round(100 * abs(source.speed), 2)
    figures = [rate, int(speed) if speed % 1 == 0 else speed, source.changes, round(100 * source.score)]
    return [_text(Path(source.whole_path).name), *source.timecodes, *figures, _text(source.whole_path)]


def _text(words: str) -> str:
    text = _CONTROL_CHARACTERS.sub(" ", words)
    return _FORMULA.sub("'", f"'{text}" if _NUMBER_OR_DATE.fullmatch(text) else text)
