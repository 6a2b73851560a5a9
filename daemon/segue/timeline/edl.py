"""CMX 3600 EDLs, through OTIO's adapter.

The adapter ignores FCM, drops a speed that leaves an event's length alone, and lets an event whose source and record
lengths differ push the rest of the reel out of sync. So each event is given to it with its speed spelt out.
"""

import contextlib
import re
from dataclasses import dataclass, field
from fractions import Fraction

import opentimelineio as otio

from segue.errors import RateError, TimelineError, WrongCallError
from segue.media.timecode import Clock
from segue.timeline.limits import LONGEST_EDL_LINE, MOST_EDL_LINES, check_extent

_TIMECODE = re.compile(r"\d\d[:;]\d\d[:;]\d\d[:;]\d\d")
_MOTION = re.compile(r"M2\s.*?\s(-?\d+(?:\.\d*)?)\s+\d\d[:;]")
_BASES = (24, 25, 30, 50, 60)
_SPEED_NOTE = "SEGUE SPEED "


@dataclass
class _Entry:
    """An event's last line, which for a transition is its incoming side, and the comments after it."""

    lines: list[str]
    timecodes: list[str] = field(default_factory=list)

    @property
    def frames_a_second(self) -> Fraction | None:
        speeds = [match[1] for match in map(_MOTION.match, self.lines) if match]
        return Fraction(speeds[-1]) if speeds else None

    def lengths(self, rate: Fraction) -> tuple[int, int]:
        """In the source, and on the timeline."""
        counts = [Clock.starting_at(rate, timecode).start_count for timecode in self.timecodes]
        return counts[1] - counts[0], counts[3] - counts[2]


def read_edl(text: str, rate: Fraction | None) -> otio.schema.Timeline:
    if rate is None:
        raise RateError("is an EDL, which does not state its frame rate.")
    lines = text.splitlines()
    # The adapter's time grows with the square of each.
    if len(lines) > MOST_EDL_LINES or max(map(len, lines), default=0) > LONGEST_EDL_LINE:
        raise TimelineError(
            f"has over {MOST_EDL_LINES:,} lines, or a line of over {LONGEST_EDL_LINE:,} characters. Export it in reels."
        )
    entries = _entries(lines)
    events = [entry for entry in entries if entry.timecodes]
    check_extent(len(events))
    if not events:
        raise TimelineError("has no events. Export it again as a CMX 3600 EDL.")
    _check_rate(events, rate)
    for entry in events:
        _spell_out_speed(entry, rate)
    tidied = "\n".join(line for entry in entries for line in entry.lines)
    timeline = otio.adapters.read_from_string(tidied, "cmx_3600", rate=float(rate))
    for clip in timeline.find_clips():
        _restore_speed(clip)
    return timeline


def _entries(lines: list[str]) -> list[_Entry]:
    entries = [_Entry([])]
    modes: list[bool] = []
    number = None
    for line in filter(None, (line.strip(" \t\x1a") for line in lines)):
        if line.startswith("FCM"):
            modes.append("NON" not in line.upper())
        elif line[0].isdigit():
            timecodes = _TIMECODE.findall(line)[-4:]
            if len(timecodes) == 4:
                # The first FCM speaks for the timeline, and each later one for the sources that follow it.
                drops = [modes[-1]] * 2 + [modes[0]] * 2 if modes else [False] * 4
                timecodes = [
                    f"{one[:8]};{one[9:]}" if drop else one for one, drop in zip(timecodes, drops, strict=True)
                ]
                line = " ".join([*line.split()[:-4], *timecodes])
            if line.split()[0] != number:
                entries.append(_Entry([]))
            number = line.split()[0]
            entries[-1].lines.append(line)
            entries[-1].timecodes = timecodes if len(timecodes) == 4 else []
        elif number or line.startswith("TITLE:"):  # the adapter refuses any other line ahead of the first event
            keyword, colon, value = line.partition(":")  # an EDL that was pasted from an email has no-break spaces
            entries[-1].lines.append(keyword.replace("\xa0", " ") + colon + value)
    return entries


def _check_rate(events: list[_Entry], rate: Fraction) -> None:
    """At a wrong rate, events' source and record lengths stop agreeing."""
    misfits = {}
    for trial in (rate, *map(Fraction, _BASES), Fraction(30000, 1001)):
        with contextlib.suppress(WrongCallError):  # a frame number that this rate does not have
            misfits[trial] = sum(len(set(one.lengths(trial))) > 1 for one in events if one.frames_a_second is None)
    if not misfits:
        raise TimelineError("has a timecode that is right at no frame rate. Export it again.")
    best = min(misfits, key=misfits.__getitem__)
    is_drop_frame = any(";" in timecode for event in events for timecode in event.timecodes)
    if is_drop_frame and rate not in (Fraction(30000, 1001), Fraction(60000, 1001)):
        raise RateError(f"is drop-frame, so it is at 29.97 or 59.94 fps and not {float(rate):.5g}.")
    if rate not in misfits or misfits[rate] > misfits[best] + len(events) / 10:
        raise RateError(f"does not add up at {float(rate):.5g} fps, and does at {float(best):.5g}.")


def _spell_out_speed(entry: _Entry, rate: Fraction) -> None:
    source, record = entry.lengths(rate)
    if (stated := entry.frames_a_second) is not None:
        # M2 counts timecode frames, so 24.0 is normal speed at 23.976 too.
        speed = float(stated) / round(rate)
    elif source != record and record > 0:
        speed = max(source, 0) / record
    else:
        return
    entry.lines += ["M2 AX 0.0 00:00:00:00", f"* {_SPEED_NOTE}{speed}"]


def _restore_speed(clip: otio.schema.Clip) -> None:
    notes = clip.metadata.get("cmx_3600", {})
    comments = list(notes.get("comments", ()))
    if not comments or not comments[-1].startswith(_SPEED_NOTE):
        return
    speed = float(comments.pop().removeprefix(_SPEED_NOTE))
    notes["comments"] = comments
    if not comments:
        del notes["comments"]
    if not notes:
        del clip.metadata["cmx_3600"]
    if not any(isinstance(effect, otio.schema.FreezeFrame) for effect in clip.effects):
        is_retimed = speed != 1 and not isinstance(clip.media_reference, otio.schema.GeneratorReference)
        clip.effects[:] = [otio.schema.LinearTimeWarp(time_scalar=speed)] if is_retimed else []
